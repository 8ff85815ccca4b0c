//! Asking the client which folders are open, for a server that was started outside any project.
#![expect(deprecated, reason = "editors tell their folders in no other way")]

use std::path::PathBuf;
use std::time::Duration;

use rmcp::RoleServer;
use rmcp::model::{
    CallToolRequestParams, InputRequest, InputRequiredResult, InputResponses, ListRootsRequest,
    ListRootsResult,
};
use rmcp::service::RequestContext;
use serde::Deserialize;

use crate::ops::delivery::identity;

const PATIENCE: Duration = Duration::from_secs(2);
/// The name of our question, and the state by which a repeated call is known.
const QUESTION: &str = "roots";

/// For the revisions with a handshake. `None` if the client has no folder, or does not say.
pub async fn ask(context: &RequestContext<RoleServer>) -> Option<PathBuf> {
    context.client_capabilities()?.roots?;
    if !has_handshake(context) {
        return None;
    }
    best(&tokio::time::timeout(PATIENCE, context.peer.list_roots()).await.ok()?.ok()?)
}

/// The later revisions let a server send no request. It replies to a call with its question, and
/// the client repeats the call with the answer.
pub fn question(
    context: &RequestContext<RoleServer>,
    call: &CallToolRequestParams,
) -> Option<InputRequiredResult> {
    context.client_capabilities()?.roots?;
    if has_handshake(context) || call.request_state.is_some() {
        return None;
    }
    let requests = [(QUESTION.to_owned(), InputRequest::ListRoots(ListRootsRequest::default()))];
    Some(InputRequiredResult::new(Some(requests.into()), Some(QUESTION.to_owned())))
}

pub fn answered(answers: &InputResponses) -> Option<PathBuf> {
    best(&ListRootsResult::deserialize(answers.get(QUESTION)?).ok()?)
}

fn has_handshake(context: &RequestContext<RoleServer>) -> bool {
    context.protocol_version().is_none_or(|version| version.has_initialize())
}

fn best(listed: &ListRootsResult) -> Option<PathBuf> {
    identity::best_root(listed.roots.iter().filter_map(|root| folder(&root.uri)))
}

/// `None` unless the URI names something on this machine. A root may be a file.
fn folder(uri: &str) -> Option<PathBuf> {
    let (scheme, rest) = uri.split_once(':')?;
    let (host, path) = match rest.strip_prefix("//") {
        Some(rest) => rest.split_at(rest.find('/')?),
        None => ("", rest),
    };
    let is_local = host.is_empty() || host.eq_ignore_ascii_case("localhost");
    if !scheme.eq_ignore_ascii_case("file") || !is_local {
        return None;
    }
    // Some clients encode nothing, so a `%`, `?` or `#` may be part of the name.
    let spellings = [decoded(path), native(path.into()), decoded(path.split(['?', '#']).next()?)];
    let path = spellings.into_iter().flatten().find(|path| path.is_absolute() && path.exists())?;
    if path.is_dir() { Some(path) } else { Some(path.parent()?.to_owned()) }
}

fn decoded(path: &str) -> Option<PathBuf> {
    native(percent_encoding::percent_decode_str(path).collect())
}

fn native(path: Vec<u8>) -> Option<PathBuf> {
    let path = String::from_utf8(path).ok()?;
    // A drive's letter follows the slash.
    Some(if cfg!(windows) { path.strip_prefix('/')?.into() } else { path.into() })
}
