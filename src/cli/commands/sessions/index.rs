use std::path::PathBuf;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

use crate::cli::commands::prelude::*;
use crate::ops::usage::feedback;
use crate::sessions::indexing::{self, Found, Options, Report, Request};
use crate::sessions::{Totals, sources};
use crate::support::text::count;

/// How long a harness may take to write what came before its hook.
const TRANSCRIPT_LAG: Duration = Duration::from_secs(2);

/// Read what is new in the transcripts of every known harness, or in a given folder
#[derive(clap::Args)]
pub struct Args {
    /// A transcript, or a folder of them; by default, the places where each harness keeps them
    path: Option<PathBuf>,
    /// claude-code, codex, gemini, cursor, opencode, openclaw or hermes; by default, each file's content decides
    #[arg(long, value_name = "S")]
    source: Option<String>,
    /// Read only the files and database rows that bear this session's id
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    /// Make the search index again from the stored text
    #[arg(long)]
    rebuild: bool,
    /// The harness is still writing: look once more after a moment
    #[arg(long, hide = true)]
    live: bool,
    #[command(flatten)]
    storing: StoringArgs,
}

#[derive(clap::Args)]
pub(super) struct StoringArgs {
    /// Store credentials as they are
    #[arg(long)]
    pub no_redact: bool,
    /// Show what would be stored, and store nothing
    #[arg(long)]
    pub dry_run: bool,
}

pub fn run(ui: &mut Ui, args: Args) -> Result<Exit> {
    let source = args.source.as_deref().map(sources::named).transpose()?;
    let request = Request { path: args.path.as_deref(), source, session: args.session.as_deref() };
    let options = Options {
        redacts: !args.storing.no_redact,
        dry_run: args.storing.dry_run,
        rebuild: args.rebuild,
    };
    let found = indexing::find(&request)?;
    let stamp = args.live.then(|| found.stamp());
    let report = with_progress(&found, options)?;
    if let Some(stamp) = stamp {
        std::thread::sleep(TRANSCRIPT_LAG);
        if let Some(later) = indexing::find(&request)
            .ok()
            .filter(|later| later.count() > 0 && later.stamp() != stamp)
        {
            with_progress(&later, options)?;
        }
    }
    ui.report(&report, |ui, report| print(ui, report, options.dry_run));
    if found.count() == 0 && !args.rebuild {
        ui.notice(match args.path {
            Some(_) => "found no transcript there; `git lore sessions sample PATH` describes what is",
            None => "found no transcript in the usual places; name a folder with `git lore sessions index PATH`",
        });
    }
    Ok(Exit::Done)
}

/// The bar shows only on a terminal.
pub fn with_progress(found: &Found, options: Options) -> Result<Report> {
    let style =
        ProgressStyle::with_template("Indexing {wide_bar} {bytes} of {total_bytes}, {eta} left");
    let bar = ProgressBar::new(found.bytes())
        .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
    let mut shown = 0;
    let outcome = found.index(options, &std::env::current_dir().unwrap_or_default(), &mut |done| {
        if done >= shown + (1 << 20) {
            shown = done;
            bar.set_position(done);
        }
    });
    bar.finish_and_clear();
    let (store, report) = outcome?;
    if !options.dry_run {
        feedback::assess_changed(&store, jiff::Timestamp::now())?;
    }
    Ok(report)
}

pub fn print(ui: &mut Ui, report: &Report, dry_run: bool) {
    let files = &report.files;
    let outcomes = [
        (files.new, "new"),
        (files.grown, "grown"),
        (files.rewritten, "read again"),
        (files.unchanged, "unchanged"),
        (files.unrecognized, "not a transcript"),
        (report.unreadable.len(), "unreadable"),
    ];
    let outcomes: Vec<String> =
        outcomes.iter().filter(|(n, _)| *n > 0).map(|(n, word)| format!("{n} {word}")).collect();
    if !outcomes.is_empty() {
        ui.line(format_args!("Files: {}", outcomes.join(", ")));
    }
    print_totals(ui, &report.totals, dry_run);
    for file in &report.unreadable {
        ui.notice(format!(
            "could not read {}: {}; the next run tries again",
            file.path, file.cause
        ));
    }
}

pub(super) fn print_totals(ui: &mut Ui, totals: &Totals, dry_run: bool) {
    let mut line = format!(
        "{} {} in {}",
        if dry_run { "Would store" } else { "Stored" },
        count(totals.messages, "new message"),
        count(totals.sessions, "session")
    );
    line.extend((totals.updated > 0).then(|| format!(", {} updated", totals.updated)));
    line.extend(
        (totals.redacted > 0)
            .then(|| format!(", {} redacted", count(totals.redacted, "credential"))),
    );
    ui.line(line);
    if !totals.skipped.is_empty() {
        ui.line("Skipped:");
    }
    totals.skipped.iter().for_each(|(reason, number)| ui.line(format_args!("{number:8} {reason}")));
}
