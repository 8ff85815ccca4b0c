//! Recognising, in a transcript, an agent's calls of `git lore` and its reading of files.

use std::collections::{BTreeMap, HashSet};
use std::path::PathBuf;

use crate::memory::read_log::Read;
use crate::sessions::{Kind, Stored};
use crate::support::dates;

/// How far a transcript's clock and the log's may differ, in milliseconds.
const CLOCK_SLACK: i64 = 120_000;
const SHELL_READERS: [&str; 11] =
    ["cat", "head", "tail", "sed", "nl", "less", "bat", "awk", "grep", "rg", "get-content"];
const PATH_FIELDS: [&str; 6] =
    ["file_path", "filePath", "path", "absolute_path", "target_file", "paths"];
const SEARCH_OPTIONS_WITH_VALUE: [&str; 12] = [
    "-A",
    "-B",
    "-C",
    "-m",
    "-g",
    "-t",
    "-T",
    "--glob",
    "--type",
    "--include",
    "--exclude",
    "--context",
];
const LORE_OPTIONS_WITH_VALUE: [&str; 9] =
    ["-C", "-n", "--limit", "--files", "--scale", "--agent", "--rev", "--as-of", "-c"];

/// The value of a field in a call's input, which is stored as one `name: value` a line.
fn field<'a>(call: &'a Stored, name: &str) -> Option<&'a str> {
    call.text.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(": "))
}

/// The command line of a call of a shell, which may run over several lines.
pub fn shell_command(call: &Stored) -> Option<String> {
    if let Some(command) = call.text.lines().flat_map(commands_in_script).next() {
        return Some(command);
    }
    let is_start = |line: &&str| line.starts_with("command: ") || line.starts_with("cmd: ");
    let mut lines = call.text.lines().skip_while(|line| !is_start(line));
    let (_, first) = lines.next()?.split_once(": ")?;
    let rest = lines.take_while(|line| !starts_field(line));
    let command = Vec::from_iter(std::iter::once(first).chain(rest)).join("\n");
    if is_edit(call) { None } else { Some(command) }
}

fn starts_field(line: &str) -> bool {
    let is_name = |name: &str| name.chars().all(|c| c.is_ascii_lowercase() || c == '_');
    line.split_once(": ").is_some_and(|(name, _)| is_name(name))
}

/// What an edit takes out of its file, and what it puts in.
pub fn old_and_new(edit: &Stored) -> (String, String) {
    let starts = ["\nnew_string: ", "\nnewString: ", "\nnew_str: ", "\ncontent: "];
    if let Some((old, new)) = starts.iter().find_map(|start| edit.text.split_once(start)) {
        return (old.to_owned(), new.to_owned());
    }
    let marked = |mark: char| {
        Vec::from_iter(edit.text.lines().filter_map(|line| line.strip_prefix(mark))).join("\n")
    };
    (marked('-'), marked('+'))
}

/// The words of each simple command in the text. Good enough for commands as agents write them.
fn commands(text: &str) -> Vec<Vec<String>> {
    let mut commands = Vec::new();
    let mut words = Vec::new();
    let mut word = String::new();
    for line in text.lines().flat_map(shell_texts) {
        let mut quote = None;
        for c in line.chars().chain(['\n']) {
            match (quote, c) {
                (None, '"' | '\'') => quote = Some(c),
                (Some(open), _) if open == c => quote = None,
                (None, ' ' | '\t' | ';' | '|' | '&') | (_, '\n') => {
                    if !word.is_empty() {
                        words.push(std::mem::take(&mut word));
                    }
                    let ends_command = !matches!(c, ' ' | '\t');
                    if ends_command && !words.is_empty() {
                        commands.push(std::mem::take(&mut words));
                    }
                }
                _ => word.push(c),
            }
        }
    }
    commands
}

/// What a line of a call's input gives to the shell.
fn shell_texts(line: &str) -> Vec<String> {
    let in_script = commands_in_script(line);
    if !in_script.is_empty() {
        return in_script;
    }
    let bare = line.strip_prefix("command: ").or_else(|| line.strip_prefix("cmd: "));
    vec![bare.unwrap_or(line).to_owned()]
}

/// Codex runs commands from a script, as in `tools.exec_command({cmd: "ls"})`.
fn commands_in_script(line: &str) -> Vec<String> {
    let mut commands = Vec::new();
    if !line.contains("({") {
        return commands;
    }
    for (at, name) in line.match_indices("cmd") {
        let after_name = line[at + name.len()..].trim_start_matches('"');
        let Some(quoted) = after_name.strip_prefix(':') else { continue };
        if let Some(Ok(command)) = serde_json::Deserializer::from_str(quoted).into_iter().next() {
            commands.push(command);
        }
    }
    commands
}

fn operands<'a>(words: &'a [String], options_with_value: &[&str]) -> impl Iterator<Item = &'a str> {
    let is_value = |at: usize| at > 0 && options_with_value.contains(&words[at - 1].as_str());
    let is_operand = move |(at, word): &(usize, &String)| {
        !is_value(*at) && !word.starts_with('-') && !word.contains('>')
    };
    words.iter().enumerate().filter(is_operand).map(|(_, word)| word.as_str())
}

/// Each `git lore` command that the call runs or tool that it names: its name, and its operands as
/// one text.
pub fn lore_commands(call: &Stored) -> Vec<(String, String)> {
    if call.kind != Kind::Call {
        return Vec::new();
    }
    let tool = [Some(call.tool.as_str()), field(call, "toolName"), field(call, "tool_name")];
    if let Some((_, name)) = tool.into_iter().flatten().find_map(|tool| tool.rsplit_once("memory_"))
    {
        let asked = call.text.lines().find_map(|line| Some(line.split_once("query: ")?.1));
        return vec![(name.to_owned(), asked.unwrap_or_default().to_owned())];
    }
    if !call.text.contains("lore") {
        return Vec::new();
    }
    commands(&call.text).iter().filter_map(|words| lore_command(words)).collect()
}

/// The name and the operands, if these words run `git lore`.
fn lore_command(words: &[String]) -> Option<(String, String)> {
    let words: Vec<&str> = operands(words, &LORE_OPTIONS_WITH_VALUE).collect();
    let is_ours = |at: &usize| {
        words[*at].ends_with("git-lore") || words[*at] == "lore" && words[..*at].ends_with(&["git"])
    };
    let program = (0..words.len()).find(is_ours)?;
    let (name, operands) = words[program + 1..].split_first()?;
    Some(((*name).to_owned(), operands.join(" ")))
}

pub fn runs_any(call: &Stored, names: &[&str]) -> bool {
    lore_commands(call).iter().any(|(name, _)| names.contains(&name.as_str()))
}

pub fn is_edit(call: &Stored) -> bool {
    let tool = call.tool.to_lowercase();
    !tool.contains("todo")
        && ["edit", "write", "patch", "replace"].iter().any(|word| tool.contains(word))
}

pub fn paths_named(call: &Stored) -> Vec<String> {
    let fields = PATH_FIELDS.iter().chain(&["*** Update File", "*** Add File"]);
    fields.filter_map(|name| field(call, name)).map(str::to_owned).collect()
}

/// The paths that the call reads, as it spells them.
pub fn paths_read(call: &Stored) -> Vec<String> {
    let tool = call.tool.to_lowercase();
    if ["read", "view", "grep", "open"].iter().any(|word| tool.contains(word)) {
        return paths_named(call);
    }
    let mut folder = PathBuf::from(field(call, "workdir").unwrap_or_default());
    let mut paths = Vec::new();
    for words in commands(&call.text) {
        if let [.., cd, target] = &words[..]
            && cd == "cd"
        {
            folder.push(target);
        }
        let Some(reader) =
            words.iter().position(|word| SHELL_READERS.contains(&word.to_lowercase().as_str()))
        else {
            continue;
        };
        let is_pattern_first = ["sed", "awk", "grep", "rg"].contains(&words[reader].as_str());
        let with_value: &[&str] = if is_pattern_first { &SEARCH_OPTIONS_WITH_VALUE } else { &[] };
        let operands =
            operands(&words[reader + 1..], with_value).skip(usize::from(is_pattern_first));
        paths.extend(operands.map(|path| folder.join(path).display().to_string()));
    }
    paths
}

pub fn time_of(read: &Read) -> i64 {
    dates::instant(&read.time).map_or(0, jiff::Timestamp::as_millisecond)
}

/// Some sessions, and their calls of `git lore` by time.
#[derive(Default)]
pub struct Readers {
    ids: HashSet<String>,
    calls: BTreeMap<i64, Vec<Stored>>,
}

impl Readers {
    pub fn add(&mut self, session_id: String, calls: Vec<Stored>) {
        self.ids.insert(session_id);
        for call in calls {
            self.calls.entry(call.time).or_default().push(call);
        }
    }

    /// A reader that was not told its session's id has made one up, and is known by its calls.
    pub fn made(&self, read: &Read) -> bool {
        let Some(label) = &read.session else { return false };
        if self.ids.contains(label) {
            return true;
        }
        let is_made_up = label.starts_with("mcp-") || read.agent.as_ref() == Some(label);
        if !is_made_up {
            return false;
        }
        let time = time_of(read);
        let near = time.saturating_sub(CLOCK_SLACK)..=time.saturating_add(CLOCK_SLACK);
        self.calls.range(near).flat_map(|(_, calls)| calls).any(|call| {
            runs_any(call, &[&read.kind])
                && read.query.as_ref().is_none_or(|query| call.text.contains(query))
        })
    }
}
