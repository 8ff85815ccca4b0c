//! What a harness sends to a hook, in any harness's spelling.

use std::borrow::Cow;
use std::path::PathBuf;

use serde_json::Value;

/// Set by the set-up's proof, whose call belongs to no session.
pub const PROBE_FIELD: &str = "lore_probe";

const PATH_FIELDS: [&str; 7] =
    ["file_path", "filePath", "path", "notebook_path", "absolute_path", "target_file", "files"];
pub(super) const PATCH_FIELDS: [&str; 4] = ["command", "input", "patch", "patchText"];
const SHELL_WORDS: [&str; 4] = ["bash", "shell", "terminal", "exec_command"];
const PATCH_HEADERS: [&str; 3] = ["*** Update File: ", "*** Delete File: ", "*** Add File: "];
const EDITING_WORDS: [&str; 7] =
    ["edit", "write", "replace", "patch", "create", "insert", "delete"];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Moment {
    Start,
    SubagentStart,
    Prompt,
    BeforeTool,
    AfterTool,
    /// The agent is about to hand its turn back.
    Finish,
    BeforeCompaction,
    End,
    PermissionRequest,
    Other,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Tool {
    Edit,
    Read,
    Shell,
    Other,
}

#[derive(Debug, Clone, Default)]
pub struct Payload(pub Value);

impl Payload {
    fn text(&self, fields: &[&str]) -> Option<&str> {
        fields.iter().find_map(|field| self.0[field].as_str().filter(|text| !text.is_empty()))
    }

    /// The Copilot runtime names no event in some of its camel-case payloads.
    pub fn event(&self) -> &str {
        let unnamed = match (&self.0["source"], &self.0["agentName"]) {
            (Value::String(_), _) => "SessionStart",
            (_, Value::String(_)) if !self.has("stopReason") => "SubagentStart",
            _ => "",
        };
        self.text(&["hook_event_name", "hookEventName", "hookName"]).unwrap_or(unnamed)
    }

    pub fn moment(&self) -> Moment {
        match self.event().to_lowercase().as_str() {
            "sessionstart" => Moment::Start,
            "subagentstart" => Moment::SubagentStart,
            "beforetool" if self.is_delegation() => Moment::SubagentStart,
            "permissionrequest" => Moment::PermissionRequest,
            "beforeagent" | "userpromptsubmit" => Moment::Prompt,
            "pretooluse" | "beforetool" => Moment::BeforeTool,
            "posttooluse" | "posttoolusefailure" | "aftertool" => Moment::AfterTool,
            "precompact" | "precompress" => Moment::BeforeCompaction,
            "stop" | "afteragent" => Moment::Finish,
            "sessionend" => Moment::End,
            _ => Moment::Other,
        }
    }

    pub fn follows_compaction(&self) -> bool {
        self.0["source"] == "compact"
    }

    pub fn follows_clear(&self) -> bool {
        self.0["source"] == "clear"
    }

    pub fn follows_resume(&self) -> bool {
        self.0["source"] == "resume"
    }

    /// Without what Gemini CLI puts before it for other hooks.
    pub fn prompt(&self) -> Option<&str> {
        self.text(&["prompt"])?.rsplit("</hook_context>").next()
    }

    /// Gemini CLI has no event for a subagent, only the tool that runs one.
    pub fn is_delegation(&self) -> bool {
        self.tool_name() == "invoke_agent"
    }

    pub fn is_probe(&self) -> bool {
        self.0[PROBE_FIELD] == true
    }

    pub fn session(&self) -> Option<&str> {
        let session = self.text(&["conversation_id", "session_id", "sessionId"]);
        // Copilot CLI gives a subagent's own id as its session.
        if session == self.subagent() {
            return self.text(&["parent_agent_id"]).or(session);
        }
        session
    }

    /// A subagent shares its parent's session, but not its context.
    pub fn subagent(&self) -> Option<&str> {
        self.text(&["agent_id"])
    }

    pub fn directory(&self) -> Option<PathBuf> {
        let named =
            [&self.0["cwd"], &self.0["workspace_roots"][0]].into_iter().filter_map(Value::as_str);
        named.map(PathBuf::from).find(|directory| directory.is_dir())
    }

    pub fn transcript(&self) -> Option<&str> {
        self.text(&["transcript_path", "transcriptPath"])
    }

    /// Zero if there is none that can be read.
    pub fn transcript_size(&self) -> u64 {
        self.transcript().and_then(|path| std::fs::metadata(path).ok()).map_or(0, |file| file.len())
    }

    pub fn tool_name(&self) -> &str {
        self.text(&["tool_name", "toolName"]).unwrap_or_default()
    }

    pub fn tool(&self) -> Tool {
        let name = self.tool_name().to_lowercase();
        match name.as_str() {
            "read" | "read_file" | "view" => Tool::Read,
            _ if name.starts_with("mcp") || name.starts_with("lore") => Tool::Other,
            _ if SHELL_WORDS.iter().any(|word| name.contains(word)) => Tool::Shell,
            _ if EDITING_WORDS.iter().any(|word| name.contains(word)) => Tool::Edit,
            _ => Tool::Other,
        }
    }

    /// The files that the tool is used on.
    pub fn files(&self) -> Vec<String> {
        let mut files = Vec::new();
        self.each_input_text(|field, text| {
            if PATH_FIELDS.contains(&field) {
                files.push(text.to_owned());
            } else if PATCH_FIELDS.contains(&field) {
                files.extend(files_of_patch(text));
            }
        });
        files.sort();
        files.dedup();
        files
    }

    /// Visits each text of the tool's input, with the name of its field.
    pub(super) fn each_input_text(&self, mut visit: impl FnMut(&str, &str)) {
        for input in self.tool_inputs() {
            // An input that is bare text is a patch.
            each_leaf(&input, "patch", &mut |field, value| {
                if let Value::String(text) = value {
                    visit(field, text);
                }
            });
        }
    }

    pub(super) fn tool_inputs(&self) -> impl Iterator<Item = Cow<'_, Value>> {
        ["tool_input", "toolArgs"].into_iter().map(|field| decoded(&self.0[field]))
    }

    pub fn has(&self, field: &str) -> bool {
        self.0.get(field).is_some()
    }
}

/// Some harnesses send an object as the text of its JSON.
pub(super) fn decoded(value: &Value) -> Cow<'_, Value> {
    if let Some(text) = value.as_str()
        && let Ok(object @ Value::Object(_)) = serde_json::from_str(text)
    {
        return Cow::Owned(object);
    }
    Cow::Borrowed(value)
}

/// Whether the hook was given this variable.
pub fn is_set(name: &str) -> bool {
    std::env::var_os(name).is_some_and(|value| !value.to_string_lossy().trim().is_empty())
}

/// Visits each value that is no list or object, with the name of the nearest field around it.
pub(super) fn each_leaf(value: &Value, field: &str, visit: &mut impl FnMut(&str, &Value)) {
    match value {
        Value::Array(elements) => {
            for element in elements {
                each_leaf(element, field, visit);
            }
        }
        Value::Object(fields) => {
            for (name, content) in fields {
                each_leaf(content, name, visit);
            }
        }
        leaf => visit(field, leaf),
    }
}

fn files_of_patch(patch: &str) -> impl Iterator<Item = String> {
    let path_in = |line: &str| {
        let path = PATCH_HEADERS.iter().find_map(|header| line.strip_prefix(header))?;
        Some(path.trim().to_owned())
    };
    patch.lines().filter_map(path_in)
}
