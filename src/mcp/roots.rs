//! Asking the client which folder is open, for a server that was started outside any project.
#![expect(
    deprecated,
    reason = "editors with the older handshake tell their folder in no other way"
)]

use std::path::PathBuf;
use std::time::Duration;

use rmcp::RoleServer;
use rmcp::service::RequestContext;

const PATIENCE: Duration = Duration::from_secs(2);

/// `None` if the client has none, or does not say.
pub async fn first(context: &RequestContext<RoleServer>) -> Option<PathBuf> {
    context.client_capabilities()?.roots?;
    let listed = tokio::time::timeout(PATIENCE, context.peer.list_roots()).await.ok()?.ok()?;
    listed.roots.iter().filter_map(|root| folder(&root.uri)).find(|folder| folder.is_dir())
}

fn folder(uri: &str) -> Option<PathBuf> {
    let path = uri.strip_prefix(if cfg!(windows) { "file:///" } else { "file://" })?;
    Some(percent_encoding::percent_decode_str(path).decode_utf8().ok()?.as_ref().into())
}
