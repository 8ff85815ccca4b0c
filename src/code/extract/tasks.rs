//! The targets of make and just, and their commands.

use super::{FoundFacts, Lines, Parsed, joined_lines};

const CONDITIONALS: [&str; 6] = ["ifeq", "ifneq", "ifdef", "ifndef", "else", "endif"];
/// Of just. The longer come first.
const QUOTES: [&str; 6] = ["'''", "\"\"\"", "```", "'", "\"", "`"];

/// Targets, with the lines of their recipe.
#[derive(Default)]
struct BuildRule {
    targets: Vec<String>,
    commands: Vec<String>,
    lines: Lines,
}

impl BuildRule {
    fn start(targets: Vec<String>, lines: Lines, found: &mut FoundFacts) -> Self {
        for target in &targets {
            found.about_file("has_target", target, lines);
        }
        Self { targets, commands: Vec::new(), lines }
    }

    fn push(&mut self, command: &str, lines: Lines) {
        if !command.trim().is_empty() && !command.trim().starts_with('#') {
            self.commands.push(command.to_owned());
            self.lines.1 = lines.1;
        }
    }

    fn finish(&mut self, found: &mut FoundFacts) {
        let Self { targets, commands, lines } = std::mem::take(self);
        let indent =
            commands.first().map_or("", |first| &first[..first.len() - first.trim_start().len()]);
        let recipe: Vec<&str> =
            commands.iter().map(|line| line.strip_prefix(indent).unwrap_or(line)).collect();
        for target in targets {
            found.add(&found.part("target", &target), "runs_command", &recipe.join("\n"), lines);
        }
    }
}

fn is_plain(name: &str) -> bool {
    !name.is_empty()
        && !name.starts_with('.')
        && name.chars().all(|c| c.is_alphanumeric() || "_-./+".contains(c))
}

pub fn makefile(text: &str, found: &mut FoundFacts) -> Parsed {
    let mut rule = BuildRule::default();
    let mut open_definitions = 0_u32;
    for (line, lines) in joined_lines(text, '\\') {
        let code = line.split('#').next().unwrap_or_default();
        let first =
            code.split([' ', '\t', '(']).find(|word| !matches!(*word, "" | "override" | "export"));
        match first {
            _ if line.starts_with('\t') && open_definitions == 0 => rule.push(&line, lines),
            None => {}
            Some("define") => open_definitions += 1,
            Some("endef") => open_definitions = open_definitions.saturating_sub(1),
            _ if open_definitions > 0 => {}
            // Which lines of such a recipe run is known only to make.
            Some(word) if CONDITIONALS.contains(&word) => rule = BuildRule::default(),
            _ => {
                rule.finish(found);
                if let Some(next) = make_rule(&line, first, lines, found) {
                    rule = next;
                }
            }
        }
    }
    rule.finish(found);
    Ok(())
}

/// The rule that the line starts, if it starts one.
fn make_rule(
    line: &str,
    first_word: Option<&str>,
    lines: Lines,
    found: &mut FoundFacts,
) -> Option<BuildRule> {
    let (names, rest) = line.split('#').next()?.split_once(':')?;
    let sets_variable =
        rest.split(';').next().is_some_and(|prerequisites| prerequisites.contains('='));
    let is_directive =
        matches!(first_word, Some("vpath" | "include" | "-include")) && names.trim().contains(' ');
    if sets_variable || is_directive || names.contains(['=', '$', '\\']) {
        return None;
    }
    let targets = names.split_whitespace().filter(|name| is_plain(name)).map(str::to_owned);
    let mut rule = BuildRule::start(targets.collect(), lines, found);
    if rest.contains(';')
        && let Some((_, command)) = line.split_once(';')
    {
        rule.push(&format!("\t{}", command.trim()), lines);
    }
    Some(rule)
}

pub fn justfile(text: &str, found: &mut FoundFacts) -> Parsed {
    let mut rule = BuildRule::default();
    let mut quote = None;
    for (line, lines) in joined_lines(text, '\\') {
        let in_string = quote.is_some();
        let is_command = line.starts_with([' ', '\t']) && !rule.targets.is_empty();
        if !in_string && (line.is_empty() || is_command) {
            rule.push(&line, lines);
            continue;
        }
        rule.finish(found);
        let code = outside_strings(&line, &mut quote);
        if in_string {
            continue;
        }
        let Some((head, rest)) = code.split_once(':') else { continue };
        let name = head.trim_start_matches('@').split(' ').next().unwrap_or_default();
        if is_plain(name) && !rest.starts_with('=') {
            rule = BuildRule::start(vec![name.to_owned()], lines, found);
        }
    }
    rule.finish(found);
    match quote {
        Some(quote) => Err(format!("a string that starts with {quote} has no end")),
        None => Ok(()),
    }
}

/// The line less its strings and comment. `quote` is that of a string which is still open.
fn outside_strings(mut line: &str, quote: &mut Option<&'static str>) -> String {
    let mut code = String::new();
    while let Some(c) = line.chars().next() {
        let mut step = c.len_utf8();
        match *quote {
            Some(open) if line.starts_with(open) => {
                step = open.len();
                *quote = None;
            }
            Some("\"" | "\"\"\"") if c == '\\' => {
                step += line[1..].chars().next().map_or(0, char::len_utf8)
            }
            Some(_) => {}
            None if c == '#' => break,
            None => {
                *quote = QUOTES.into_iter().find(|mark| line.starts_with(mark));
                match quote {
                    Some(mark) => step = mark.len(),
                    None => code.push(c),
                }
            }
        }
        line = &line[step..];
    }
    code
}
