use std::ffi::OsString;
use std::io::{BufRead, Read};
use std::sync::{Arc, OnceLock, mpsc};
use std::time::Duration;

use serde_json::{Value, json};

use super::prelude::*;
use crate::error::Error;
use crate::harness::payload::Payload;
use crate::harness::{Harness, answer};
use crate::hook::{Call, describe_failure};

/// Below the ten seconds that the set-up gives a hook, so that the harness hears why there is no answer.
const TIME_LIMIT: Duration = Duration::from_secs(8);
const PAYLOAD_LIMIT: u64 = 4 << 20;
/// As much as the main thread has.
const STACK_SIZE: usize = 8 << 20;

/// Answer a harness's hook: its payload on stdin, one JSON object on stdout
///
/// It briefs the agent at the start of a session and after compaction, shows the claims on a file that is
/// being edited, and says when an edit makes one stale. At compaction and at the end of a session it has the
/// transcript indexed in the background. It always exits 0, and never waits on the network. `git lore setup` registers it.
#[derive(clap::Args)]
pub struct Args {
    /// The harness that is calling; by default, the one that the payload looks like
    #[arg(allow_hyphen_values = true)]
    harness: Option<OsString>,
    // Bad usage would exit 129.
    #[arg(hide = true, allow_hyphen_values = true)]
    more_words: Vec<OsString>,
}

pub fn run(ui: &mut Ui, args: Args) -> Result<Exit> {
    let words: Vec<_> =
        args.harness.iter().chain(&args.more_words).map(|word| word.to_string_lossy()).collect();
    let named = words.iter().find_map(|word| Harness::named(word));
    if named.is_none() && !words.is_empty() {
        ui.notice(format!("`{}` names no harness, so the payload decides", words.join(" ")));
    }
    // On a thread of its own, neither a panic nor a long wait can keep the answer from being printed.
    let call = Arc::new(OnceLock::new());
    let (sender, receiver) = mpsc::channel();
    let shared = Arc::clone(&call);
    let _ = std::thread::Builder::new().stack_size(STACK_SIZE).spawn(move || {
        sender.send(read_call(named).and_then(|call| shared.get_or_init(|| call).respond()))
    });
    let outcome =
        receiver.recv_timeout(TIME_LIMIT).unwrap_or_else(|cause| match (cause, call.get()) {
            (mpsc::RecvTimeoutError::Disconnected, _) => {
                Err(Error::repository("it stopped on an internal error"))
            }
            (_, None) => Err(Error::input("no payload came on stdin")),
            (_, Some(call)) => {
                // The usual cause is a first build of the search index, which this finishes.
                call.in_background(&["context"])?;
                Err(Error::repository("reading memory took too long")
                    .with_hint("run `git lore context` in a moment"))
            }
        });
    let text = outcome.unwrap_or_else(|error| {
        ui.error(&error);
        describe_failure(&error)
    });
    let answer = match call.get() {
        Some(call) => answer::shaped(call.harness, &call.payload, &text),
        None => json!({"systemMessage": text}),
    };
    ui.json = true;
    ui.report(&answer, |_, _| {});
    let _ = ui.flush();
    Ok(Exit::Done)
}

/// Reads one object and no further, since a harness need not close the pipe.
fn read_call(named: Option<&'static Harness>) -> Result<Call> {
    let mut stdin = std::io::stdin().lock();
    if stdin.fill_buf().is_ok_and(|start| start.starts_with("\u{feff}".as_bytes())) {
        stdin.consume(3);
    }
    let unusable = |why: &str| {
        Error::input(format!("the payload on stdin {why}"))
            .with_hint("to read the briefing, run `git lore context`")
    };
    let mut stdin = stdin.take(PAYLOAD_LIMIT);
    let payload =
        match serde_json::Deserializer::from_reader(&mut stdin).into_iter::<Value>().next() {
            Some(Err(_)) if stdin.limit() == 0 => return Err(unusable("is over 4 MiB")),
            Some(Ok(object)) if object.is_object() => Payload(object),
            Some(Err(cause)) => return Err(unusable(&format!("is not JSON: {cause}"))),
            _ => return Err(unusable("is not a JSON object")),
        };
    let variable = |name: &str| {
        std::env::var_os(name)
            .map(|value| value.to_string_lossy().into_owned())
            .filter(|value| !value.trim().is_empty())
    };
    let harness = payload.harness(named, |name| variable(name).is_some());
    let harness = harness.ok_or_else(|| unusable("is from no known harness"))?;
    Ok(Call { harness, registered_for: named, payload, agent_name: variable("LORE_SESSION") })
}
