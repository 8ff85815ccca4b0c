//! The simple commands of a shell's command line. Nothing is run or expanded, and a line that a
//! shell would refuse still gives the commands that it seems to hold.

mod lexer;
mod pattern;

use std::path::PathBuf;

use self::lexer::Token;
use crate::support::text::file_name;

const KEYWORDS: [&str; 13] =
    ["!", "{", "}", "if", "then", "elif", "else", "fi", "while", "until", "do", "done", "esac"];
/// The words after these are names and values.
const LIST_KEYWORDS: [&str; 3] = ["for", "select", "case"];
const SHELLS: [&str; 5] = ["sh", "bash", "zsh", "dash", "ksh"];
/// Programs that run the rest of their words, each with its options that take a value.
const WRAPPERS: [(&str, &[&str]); 11] = [
    ("builtin", &[]),
    ("command", &[]),
    ("env", &["-u", "--unset", "-C", "--chdir"]),
    ("exec", &["-a"]),
    ("nice", &["-n"]),
    ("nohup", &[]),
    ("stdbuf", &["-i", "-o", "-e"]),
    ("sudo", &["-u", "--user", "-g", "--group", "-p", "-D", "--chdir"]),
    ("time", &["-f", "-o"]),
    ("timeout", &["-k", "--kill-after", "-s", "--signal"]),
    ("xargs", &["-I", "-n", "-P", "-L", "-d", "-a", "-s"]),
];
/// With these bounds, no line takes much longer than reading it does.
const MOST_SHELLS: usize = 4;
const MOST_COMMANDS: usize = 256;
const MOST_GROUPS: usize = 16;

/// One program with its arguments.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct SimpleCommand {
    /// Its name, without a folder.
    pub program: String,
    /// Without quotes and redirections. A variable or a glob stays as it was written.
    pub arguments: Vec<String>,
    /// Where `cd` has led by then, from where the line started.
    pub directory: PathBuf,
    /// The file after `<`.
    pub input: Option<String>,
    /// Its output goes into a file, or into another command's words.
    pub is_captured: bool,
    /// The line can exit 0 although this command failed, as before `|`, `;` or `||`.
    pub is_status_hidden: bool,
}

/// In the order of the line, without assignments and wrappers such as `env`, `sudo` or `bash -c`.
pub fn simple_commands(line: &str) -> Vec<SimpleCommand> {
    let mut found = Found::default();
    found.read(lexer::tokens(line), SimpleCommand::default(), 0);
    found.finish()
}

/// The same, for a command that comes as a list of words.
pub fn simple_commands_of_words(words: &[String]) -> Vec<SimpleCommand> {
    let mut found = Found::default();
    found.add(words, SimpleCommand::default(), 0);
    found.finish()
}

#[derive(Default)]
struct Found {
    commands: Vec<SimpleCommand>,
    /// How many commands lose their status if another follows.
    ended: usize,
    /// How many have lost it.
    hidden: usize,
}

impl Found {
    /// `outer` has what each command inherits. `shells` counts the `sh -c` around the tokens.
    fn read(&mut self, tokens: Vec<Token>, mut outer: SimpleCommand, shells: usize) {
        let mut around_groups = Vec::new();
        let mut words = Vec::new();
        let mut input = None;
        let mut is_captured = false;
        let mut follows_operator = false;
        for token in tokens.into_iter().chain([Token::Operator(";")]) {
            if self.commands.len() >= MOST_COMMANDS || around_groups.len() > MOST_GROUPS {
                return;
            }
            match token {
                Token::Word(word) => words.push(word),
                Token::Redirection { operator: "<", target, .. } => input = Some(target),
                Token::Redirection { stream, operator, .. } => {
                    let is_to_file = matches!(operator, ">" | ">>" | ">|" | "&>" | "&>>");
                    is_captured |= is_to_file && stream.unwrap_or(1) == 1;
                }
                Token::Substitution(inner) => {
                    self.read(inner, SimpleCommand { is_captured: true, ..outer.clone() }, shells);
                }
                Token::Operator(operator) => {
                    // A line may break after `&&`.
                    let is_continuation = follows_operator && words.is_empty();
                    if !words.is_empty() {
                        let command = SimpleCommand {
                            input: input.take(),
                            is_captured: outer.is_captured || is_captured,
                            ..outer.clone()
                        };
                        if let Some(folder) = self.add(&words, command, shells) {
                            outer.directory.push(folder);
                        }
                        words.clear();
                    }
                    input = None;
                    is_captured = false;
                    follows_operator = operator != ")";
                    match operator {
                        "(" => around_groups.push(outer.directory.clone()),
                        ")" => outer.directory = around_groups.pop().unwrap_or(outer.directory),
                        "&&" => {}
                        _ if is_continuation => {}
                        _ => self.ended = self.commands.len(),
                    }
                }
            }
        }
    }

    /// Returns the folder that the command moves the shell to.
    fn add(
        &mut self,
        words: &[String],
        mut command: SimpleCommand,
        shells: usize,
    ) -> Option<String> {
        let (program, arguments) = unwrapped(words, &mut command.directory).split_first()?;
        let program = file_name(program);
        if shells < MOST_SHELLS
            && SHELLS.contains(&program)
            && let Some(script) = script_of(arguments)
        {
            self.read(lexer::tokens(script), command, shells + 1);
            return None;
        }
        self.hidden = self.ended;
        command.program = program.to_owned();
        command.arguments = arguments.to_vec();
        self.commands.push(command);
        if !matches!(program, "cd" | "pushd") {
            return None;
        }
        Some(arguments.last().map_or("~", String::as_str).to_owned())
    }

    fn finish(mut self) -> Vec<SimpleCommand> {
        for command in self.commands.iter_mut().take(self.hidden) {
            command.is_status_hidden = true;
        }
        self.commands
    }
}

/// The words from the real program on. A wrapper may change its directory.
fn unwrapped<'a>(mut words: &'a [String], directory: &mut PathBuf) -> &'a [String] {
    while let [first, rest @ ..] = words {
        if KEYWORDS.contains(&first.as_str()) || is_assignment(first) {
            words = rest;
            continue;
        }
        if LIST_KEYWORDS.contains(&first.as_str()) {
            return &[];
        }
        let Some((name, valued)) = WRAPPERS.iter().find(|(name, _)| *name == file_name(first))
        else {
            break;
        };
        // It only looks a program up.
        if *name == "command" && rest.first().is_some_and(|next| next.eq_ignore_ascii_case("-v")) {
            break;
        }
        words = rest;
        while let [option, rest @ ..] = words
            && option.starts_with('-')
        {
            words = rest;
            if valued.contains(&option.as_str())
                && let [value, rest @ ..] = words
            {
                if matches!(option.as_str(), "-C" | "-D" | "--chdir") {
                    directory.push(value);
                }
                words = rest;
            }
        }
        if *name == "timeout" {
            words = words.get(1..).unwrap_or_default();
        }
    }
    words
}

fn is_assignment(word: &str) -> bool {
    let Some((name, _)) = word.split_once('=') else { return false };
    !name.is_empty() && name.chars().all(|next| next.is_ascii_alphanumeric() || next == '_')
}

/// What follows a shell's `-c`, which may stand among other letters.
fn script_of(mut arguments: &[String]) -> Option<&str> {
    let mut has_script = false;
    while let [option, rest @ ..] = arguments
        && option.starts_with(['-', '+'])
    {
        arguments = rest;
        if !option.starts_with("--") {
            has_script |= option.contains('c');
            if option.ends_with(['o', 'O']) {
                arguments = arguments.get(1..)?;
            }
        }
    }
    if has_script { arguments.first().map(String::as_str) } else { None }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn each(line: &str, show: fn(&SimpleCommand) -> String) -> String {
        simple_commands(line).iter().map(show).collect::<Vec<_>>().join(" / ")
    }

    #[test]
    fn a_line_gives_the_words_of_its_commands() {
        for (line, expected) in [
            ("a 1&&b|c 2 || d;e &\nf", "a,1 / b / c,2 / d / e / f"),
            (r#"a 'x; y' "p \" | q" r\ s '' $'t\'u'"#, r#"a,x; y,p " | q,r s,,t'u"#),
            ("A=1 sudo -u me env -i B=2 time timeout -k 1 5 /bin/gh pr diff", "gh,pr,diff"),
            ("bash -o pipefail -lc 'a \"b c\" | sh -c d'", "a,b c / d"),
            ("bash run.sh -c x; command -v gh", "bash,run.sh,-c,x / command,-v,gh"),
            ("a <<'E' | b\nc 'x\nE\nd <<-F\n\te\n\tF\nf", "a / b / d / f"),
            ("a -m \"$(b <<E\nit's ) c\nE\n)\" && d", "b / a,-m,$() / d"),
            ("a `b 1` <(c) $((1 << 2)) ${x:- ;}\nd", "b,1 / c / a,$(),$(),$(),${x:- ;} / d"),
            ("a 2>&1 >out 3 \\\n 4 # b; c\nd#e", "a,3,4 / d#e"),
            ("if a; then { b; }; else (c); fi", "a / b / c"),
            ("a 'open", "a,open"),
        ] {
            let words = |command: &SimpleCommand| {
                [vec![command.program.clone()], command.arguments.clone()].concat().join(",")
            };
            assert_eq!(each(line, words), expected, "{line}");
        }
    }

    #[test]
    fn a_command_has_its_directory_and_what_becomes_of_its_output_and_status() {
        let directory = |command: &SimpleCommand| command.directory.display().to_string();
        assert_eq!(each("cd a; (cd /b; x); sh -c 'cd /c'; y", directory), " / a / /b / a / a");
        let captured = |command: &SimpleCommand| command.is_captured.to_string();
        assert_eq!(each("a >f; b 2>f $(c)", captured), "true / true / false");
        let hidden = |command: &SimpleCommand| command.is_status_hidden.to_string();
        assert_eq!(each("a &&\n b;\n", hidden), "false / false");
        assert_eq!(each("(a) | b && c", hidden), "true / false / false");
    }

    #[test]
    fn deep_and_long_lines_end() {
        for part in ["$(", "\"$(", "(", "cd a;", "sh -c ", "env ", "<<a ", "1"] {
            assert!(simple_commands(&part.repeat(50_000)).len() <= MOST_COMMANDS, "{part}");
        }
    }

    proptest! {
        #[test]
        fn a_quoted_text_is_one_word_and_any_text_is_read(text in r#"[a1é \n'"`$(){}<>|&;#\\-]{0,40}"#) {
            prop_assert!(simple_commands(&text).len() <= text.len());
            let line = format!("a '{}'", text.replace('\'', r"'\''"));
            prop_assert_eq!(&simple_commands(&line)[0].arguments, &[text]);
        }
    }
}
