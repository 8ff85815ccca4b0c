//! `GIT_LORE_TRACE=1`: each step of a command and its time, on stderr.
//!
//! A span's fields are printed, so none may hold a claim's text or a URL's password.

use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::fmt::{self, format::FmtSpan};
use tracing_subscriber::prelude::*;

/// Without the variable nothing listens, and a span then evaluates none of its fields.
pub fn init() {
    if std::env::var_os("GIT_LORE_TRACE").is_none_or(|value| value != "1") {
        return;
    }
    let lines = fmt::layer()
        .with_writer(std::io::stderr)
        .with_span_events(FmtSpan::CLOSE)
        .with_timer(fmt::time::uptime())
        .with_level(false)
        .with_target(false);
    // The MCP library would log whole requests.
    let ours = Targets::new().with_target(env!("CARGO_CRATE_NAME"), Level::TRACE);
    // A program that has a subscriber of its own keeps it.
    let _ = tracing_subscriber::registry().with(lines).with(ours).try_init();
}
