//! Writing a Claude Code transcript, and asking about stored sessions.

use std::io::Write;
use std::path::PathBuf;

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use crate::shorthand::{columns, words};
use crate::world::Repo;

#[derive(Clone)]
pub struct Transcript {
    repo: Repo,
    session: String,
    /// The store takes a record with the id and the text of another session's for its copy.
    id_prefix: String,
    time: Timestamp,
    /// Fields for every record from here on.
    extra: Value,
    pub lines: Vec<String>,
}

impl Transcript {
    pub fn new(repo: &Repo, session: &str) -> Self {
        let time = "2026-01-01T00:00:00Z".parse().unwrap();
        Self {
            repo: repo.clone(),
            session: session.into(),
            id_prefix: "u".into(),
            time,
            extra: json!({}),
            lines: Vec::new(),
        }
    }

    /// A session that is no fork of another, though it may say the same.
    pub fn apart(repo: &Repo, session: &str) -> Self {
        Self { id_prefix: format!("{session}-"), ..Self::new(repo, session) }
    }

    pub fn at(self, time: Timestamp) -> Self {
        Self { time, ..self }
    }

    pub fn with(self, extra: Value) -> Self {
        Self { extra, ..self }
    }

    fn record(mut self, role: &str, content: Value) -> Self {
        let mut record = json!({
            "type": role, "uuid": format!("{}{}", self.id_prefix, self.lines.len()), "sessionId": self.session, "cwd": self.repo.dir,
            "gitBranch": "main", "timestamp": self.time.to_string(),
            "message": {"role": role, "content": content, "model": (role == "assistant").then_some("model-1")},
        });
        record.as_object_mut().unwrap().extend(self.extra.as_object().unwrap().clone());
        self.lines.push(format!("{record}\n"));
        self.time += SignedDuration::from_secs(1);
        self
    }

    pub fn user(self, text: &str) -> Self {
        self.record("user", json!(text))
    }

    pub fn say(self, text: &str) -> Self {
        self.record("assistant", json!([{"type": "text", "text": text}]))
    }

    pub fn tool(self, name: &str, input: Value, output: &str) -> Self {
        let id = format!("call{}", self.lines.len());
        self.record(
            "assistant",
            json!([{"type": "tool_use", "id": id, "name": name, "input": input}]),
        )
        .record("user", json!([{"type": "tool_result", "tool_use_id": id, "content": output}]))
    }

    /// Where Claude Code would keep it.
    pub fn save(&self) -> PathBuf {
        self.save_in(&self.repo)
    }

    pub fn save_in(&self, repo: &Repo) -> PathBuf {
        let name = format!(".claude/projects/p/{}.jsonl", self.session);
        repo.home().write(&name, self.lines.concat());
        repo.home().dir.join(name)
    }
}

pub fn append(path: &PathBuf, text: &str) {
    std::fs::OpenOptions::new()
        .append(true)
        .open(path)
        .unwrap()
        .write_all(text.as_bytes())
        .unwrap();
}

impl Repo {
    #[track_caller]
    pub fn sessions(&self, line: &str) -> Value {
        self.json(&words(&format!("sessions {line}")))
    }

    #[track_caller]
    pub fn hits(&self, query: &str, fields: &str) -> Vec<String> {
        columns(&self.sessions(&format!("search {query}"))["hits"], fields)
    }

    /// A session's messages as `role kind tool: text`.
    #[track_caller]
    pub fn conversation(&self, session: &str) -> Vec<String> {
        let describe = |message: &Value| {
            let labels: Vec<&str> =
                ["role", "kind", "tool"].iter().filter_map(|name| message[name].as_str()).collect();
            format!("{}: {}", labels.join(" "), message["text"].as_str().unwrap())
        };
        self.sessions(&format!("show {session} --full -n1000"))["messages"]
            .as_array()
            .unwrap()
            .iter()
            .map(describe)
            .collect()
    }

    pub fn session_store(&self) -> PathBuf {
        self.home().dir.join(".local/share/git-lore/sessions")
    }
}
