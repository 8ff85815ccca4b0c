//! Answering a harness's hook: a payload in, and in time one JSON object out.

mod files;
mod notes;
mod reply;
mod triggers;

use std::io::{BufRead, Read, Take};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use serde_json::{Value, json};

use crate::error::{Error, Result};
use crate::harness::answer::{FAILURE, shaped};
use crate::harness::payload::Payload;
use crate::harness::{self, Shell};
use crate::ops::delivery::{Call, Registration};
use crate::support::text::{excerpt, for_agent, without_lone_surrogates};

/// Below the ten seconds that the set-up gives a hook, so that the harness hears why there is no
/// answer.
const TIME_LIMIT: Duration = Duration::from_secs(8);
const PAYLOAD_LIMIT: u64 = 4 << 20;
const SHORT_PAYLOAD: usize = 64 << 10;
/// As much as the main thread has.
const STACK_SIZE: usize = 8 << 20;

/// A failure is passed to `report`, and is also what the answer says.
pub fn answer(registration: Registration, report: impl FnOnce(&Error)) -> Value {
    if harness::job::is_inside() || harness::is_memory_off() {
        return json!({});
    }
    let call = Arc::new(OnceLock::new());
    let text = reply_in_time(registration, &call).unwrap_or_else(|error| {
        report(&error);
        let hint = error.hint().map(|hint| format!(" Hint: {hint}.")).unwrap_or_default();
        excerpt(&format!("{FAILURE}: {error}.{hint}"), 1000)
    });
    let text = for_agent(&text);
    match call.get() {
        Some(call) => shaped(call.harness, &call.payload, &text),
        None => json!({"systemMessage": text}),
    }
}

/// On a thread of its own, neither a panic nor a long wait can keep the answer from being printed.
fn reply_in_time(registration: Registration, call: &Arc<OnceLock<Call>>) -> Result<String> {
    let (sender, receiver) = mpsc::channel();
    let shared = Arc::clone(call);
    // A thread that cannot start drops the sender, which is reported below.
    let _ = std::thread::Builder::new().stack_size(STACK_SIZE).spawn(move || {
        let reply =
            read_call(registration).and_then(|call| reply::answer(shared.get_or_init(|| call)));
        sender.send(reply)
    });
    match (receiver.recv_timeout(TIME_LIMIT), call.get()) {
        (Ok(reply), _) => reply,
        (Err(RecvTimeoutError::Disconnected), _) => {
            Err(Error::repository("it stopped on an internal error"))
        }
        (_, None) => Err(Error::input("no payload came on stdin")),
        (_, Some(call)) => {
            // The usual cause is a first build of the search index, which this finishes.
            call.in_background(&["context"])?;
            Err(Error::repository("reading memory took too long")
                .with_hint("run `git lore context` in a moment"))
        }
    }
}

/// Reads one object and no further, since a harness need not close the pipe.
fn read_call(registration: Registration) -> Result<Call> {
    let stdin = crate::support::text::utf8_stream(std::io::stdin().lock());
    let unusable = |why: &str| {
        Error::input(format!("the payload on stdin {why}"))
            .with_hint("to read the briefing, run `git lore context`")
    };
    let payload = match first_value(stdin.take(PAYLOAD_LIMIT)) {
        Ok(object) if object.is_object() => Payload(object),
        Ok(_) => return Err(unusable("is not a JSON object")),
        Err(problem) => return Err(unusable(&problem)),
    };
    let harness = harness::sender_of(&payload, registration.harness)
        .ok_or_else(|| unusable("is from no known harness"))?;
    Ok(Call { harness, registration, payload, agent_name: Shell::current().agent_name })
}

fn first_value(mut input: Take<impl BufRead>) -> Result<Value, String> {
    let mut bytes = Vec::new();
    loop {
        let chunk = input.fill_buf().map_err(|cause| format!("cannot be read: {cause}"))?;
        let length = chunk.len();
        bytes.extend_from_slice(chunk);
        input.consume(length);
        let is_at_end = length == 0;
        let may_be_whole = is_at_end || bytes.trim_ascii_end().ends_with(b"}");
        // Parsing again after each chunk of a long payload would take the square of its length.
        if !may_be_whole && bytes.len() > SHORT_PAYLOAD {
            continue;
        }
        let text = String::from_utf8_lossy(&bytes);
        // A pipe of PowerShell adds a byte order mark to the one that it was given.
        let text = without_lone_surrogates(text.trim_start_matches('\u{feff}'));
        match serde_json::Deserializer::from_str(&text).into_iter().next() {
            Some(Err(cause)) if cause.is_eof() && !is_at_end => {}
            Some(Err(_)) if input.limit() == 0 => return Err("is over 4 MiB".into()),
            Some(Err(cause)) => return Err(format!("is not JSON: {cause}")),
            Some(Ok(value)) => return Ok(value),
            None => return Ok(Value::Null),
        }
    }
}
