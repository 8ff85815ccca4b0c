//! Calling the server and the hook as a harness will, through `git` on the path.

use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use serde::Serialize;
use serde_json::{Value, json};

use crate::harness::payload::PROBE_FIELD;
use crate::harness::{Harness, answer};
use crate::hook::FAILURE;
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
    prove(top, "git lore mcp", |peer| {
        let client = json!({"name": "git-lore-setup", "version": env!("CARGO_PKG_VERSION")});
        let hello =
            json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client});
        peer.request(1, "initialize", hello)?;
        peer.send(&json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
        let listing = peer.request(2, "tools/list", json!({}))?;
        let tools = listing["tools"]
            .as_array()
            .filter(|tools| tools.iter().any(|tool| tool["name"] == "memory_search"));
        Ok(format!(
            "lists {}",
            count(tools.ok_or("it does not list `memory_search`")?.len(), "tool")
        ))
    })
}

pub fn hook(top: &Path, harness: &Harness) -> Proof {
    prove(top, &harness.hook_command(), |peer| {
        peer.send(
            &json!({"hook_event_name": "SessionStart", "source": "startup", PROBE_FIELD: true}),
        );
        match answer::context_in(harness, &peer.receive()?) {
            Some(text) if text.starts_with(FAILURE) => Err(text.to_owned()),
            Some(text) => Ok(format!(
                "answers a session start with {}",
                count(text.chars().count(), "character")
            )),
            None => Err("its answer holds no briefing".to_owned()),
        }
    })
}

fn prove(
    top: &Path,
    command: &str,
    talk: impl FnOnce(&mut Peer) -> Result<String, String>,
) -> Proof {
    let outcome =
        Peer::start(top, command).map_err(|cause| cause.to_string()).and_then(|mut peer| {
            let outcome = talk(&mut peer);
            let complaint = peer.finish();
            outcome.map_err(|problem| {
                if complaint.is_empty() { problem } else { format!("{problem}: {complaint}") }
            })
        });
    Proof {
        command: command.to_owned(),
        ok: outcome.is_ok(),
        detail: excerpt(&outcome.unwrap_or_else(|why| why), 400),
    }
}

/// A child process that reads and writes lines of JSON.
struct Peer {
    child: Child,
    lines: Receiver<String>,
    complaint: Receiver<String>,
}

impl Peer {
    fn start(top: &Path, command_line: &str) -> std::io::Result<Self> {
        let mut command = Command::new("git");
        command.args(command_line.split(' ').skip(1)).current_dir(top);
        let mut child = process::spawn_group(
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()),
        )?;
        let ((line_sender, lines), (complaint_sender, complaint)) =
            (mpsc::channel(), mpsc::channel());
        if let Some((stdout, mut stderr)) = child.stdout.take().zip(child.stderr.take()) {
            std::thread::spawn(move || {
                BufReader::new(stdout)
                    .lines()
                    .map_while(Result::ok)
                    .try_for_each(|line| line_sender.send(line))
            });
            std::thread::spawn(move || {
                let mut text = String::new();
                let _ = stderr.read_to_string(&mut text);
                complaint_sender.send(text)
            });
        }
        Ok(Self { child, lines, complaint })
    }

    /// A child that has stopped reading shows itself by not answering.
    fn send(&mut self, message: &Value) {
        let _ = self
            .child
            .stdin
            .as_mut()
            .map(|stdin| stdin.write_all(format!("{message}\n").as_bytes()));
    }

    fn receive(&self) -> Result<Value, String> {
        let line = self.lines.recv_timeout(PATIENCE).map_err(|_| "no answer")?;
        serde_json::from_str(&line).map_err(|_| format!("its answer is not JSON: {line}"))
    }

    fn request(&mut self, id: u32, method: &str, params: Value) -> Result<Value, String> {
        self.send(&json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params}));
        loop {
            let reply = self.receive()?;
            if reply["id"] == id {
                return reply
                    .get("result")
                    .cloned()
                    .ok_or_else(|| format!("`{method}` failed: {}", reply["error"]));
            }
        }
    }

    /// Ends the child, and returns what it wrote to stderr.
    fn finish(mut self) -> String {
        drop(self.child.stdin.take());
        let _ = process::wait_at_most(self.child, Duration::from_secs(2));
        self.complaint.recv_timeout(Duration::from_secs(1)).unwrap_or_default().trim().to_owned()
    }
}
