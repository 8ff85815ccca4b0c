//! Calling the server and the hook as a harness will, through `git` on the path.

use std::io::{self, Seek, Write};
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use serde::Serialize;
use serde_json::{Value, json};
use tempfile::NamedTempFile;

use crate::harness::payload::PROBE_FIELD;
use crate::harness::{Harness, answer};
use crate::support::process;
use crate::support::text::{count, excerpt};

const PATIENCE: Duration = Duration::from_secs(30);

#[derive(Debug, Serialize)]
pub struct Proof {
    pub command: String,
    pub ok: bool,
    pub detail: String,
}

pub fn server(top: &Path) -> Proof {
    let client = json!({"name": "git-lore-setup", "version": env!("CARGO_PKG_VERSION")});
    let hello = json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client});
    let input = [
        json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello}),
        json!({"jsonrpc": "2.0", "method": "notifications/initialized"}),
        json!({"jsonrpc": "2.0", "id": 2, "method": "tools/list", "params": {}}),
    ];
    prove(top, "git lore mcp", &input, |replies| {
        let result = |id: u32, method: &str| {
            let reply = replies.iter().find(|reply| reply["id"] == id).ok_or("no answer")?;
            reply.get("result").ok_or_else(|| format!("`{method}` failed: {}", reply["error"]))
        };
        result(1, "initialize")?;
        match result(2, "tools/list")?["tools"].as_array() {
            Some(tools) if tools.iter().any(|tool| tool["name"] == "memory_search") => {
                Ok(format!("lists {}", count(tools.len(), "tool")))
            }
            _ => Err("it does not list `memory_search`".into()),
        }
    })
}

pub fn hook(top: &Path, harness: &Harness) -> Proof {
    let start = json!({"hook_event_name": "SessionStart", "source": "startup", PROBE_FIELD: true});
    prove(top, &harness.hook_command(), &[start], |replies| {
        let reply = replies.first().ok_or("no answer")?;
        let text = answer::context_in(harness, reply).ok_or("its answer holds no briefing")?;
        if text.starts_with(answer::FAILURE) {
            return Err(text.into());
        }
        Ok(format!("answers a session start with {}", count(text.chars().count(), "character")))
    })
}

fn prove(
    top: &Path,
    command: &str,
    input: &[Value],
    judge: impl FnOnce(Vec<Value>) -> Result<String, String>,
) -> Proof {
    // Whatever cannot be run has that as its complaint.
    let (stdout, complaint) =
        run(top, command, input).unwrap_or_else(|cause| (String::new(), cause.to_string()));
    // The line says more than its parser would.
    let parse =
        |line| serde_json::from_str(line).map_err(|_| format!("its answer is not JSON: {line}"));
    let replies: Result<Vec<Value>, String> = stdout.lines().map(parse).collect();
    let verdict = replies.and_then(judge);
    let ok = verdict.is_ok();
    let detail = match verdict {
        Ok(finding) => finding,
        Err(problem) if complaint.trim().is_empty() => problem,
        Err(problem) => format!("{problem}: {complaint}"),
    };
    Proof { command: command.into(), ok, detail: excerpt(&detail, 400) }
}

/// Gives stdout and stderr. They go to files, which a child that hangs cannot keep us waiting on.
fn run(top: &Path, command_line: &str, input: &[Value]) -> io::Result<(String, String)> {
    let mut stdin = tempfile::tempfile()?;
    for message in input {
        writeln!(stdin, "{message}")?;
    }
    stdin.rewind()?;
    let stdout = NamedTempFile::new()?;
    let stderr = NamedTempFile::new()?;
    let mut git = Command::new("git");
    git.args(command_line.split(' ').skip(1)).current_dir(top);
    git.stdin(stdin).stdout(stdout.reopen()?).stderr(stderr.reopen()?);
    process::wait_at_most(process::spawn_group(&mut git)?, PATIENCE)?;
    Ok((io::read_to_string(stdout)?, io::read_to_string(stderr)?))
}
