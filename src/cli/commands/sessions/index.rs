use super::*;
use crate::ops::sessions::index::{Report, Request, index};
use crate::ops::sessions::{Options, Totals};
use crate::ops::{TroubleKind, curate, jobs};

/// The bar moves only after this many bytes.
const PROGRESS_STEP: u64 = 1 << 20;

/// Read what is new in the transcripts of every known harness, or in a given folder
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    request: Request,
    /// For the hook, at the end of a session
    #[arg(long, hide = true, value_name = "SESSION", allow_hyphen_values = true)]
    then_curate: Option<String>,
}

pub fn run(ui: &mut Terminal, Args { request, then_curate }: Args) -> Result<Exit> {
    let report = with_progress(&request);
    note_outcome(&request, &report);
    let report = report?;
    if !request.options.dry_run {
        look_for_jobs();
    }
    if let Some(session) = then_curate {
        let memory = crate::cli::open(ui)?;
        if let Some(model) = memory.model_command() {
            let run = jobs::wait_for_turn(&memory)
                .and_then(|()| curate::run(&memory, model, Some(&session), &|_| {}));
            crate::cli::commands::jobs::note_background_run(&memory, &run);
            run?;
        }
    }
    ui.report(&report, |ui, report| print(ui, report, request.options));
    if report.sources.is_empty() && !request.rebuild {
        ui.notice(match request.path {
            Some(_) => {
                "found no transcript there; \
                `git lore sessions sample PATH` describes what is"
            }
            None => {
                "found no transcript in the usual places; \
                name a folder with `git lore sessions index PATH`"
            }
        });
    }
    Ok(Exit::Done)
}

/// Outside a project there are none, and `curate` tells of what fails here.
pub(super) fn look_for_jobs() {
    if let Ok((memory, _)) = Opening::as_is().open(|_| Caller::Person) {
        let _ = curate::look_for_jobs(&memory);
    }
}

/// The hook's run has no reader, so its project keeps a failure. Outside one, there is no place.
fn note_outcome(request: &Request, report: &Result<Report>) {
    let Ok((memory, _)) = Opening::as_is().open(|_| Caller::Person) else { return };
    match report {
        Ok(_) => memory.note_success(TroubleKind::Sessions),
        Err(error) if request.live => memory.note_failure(TroubleKind::Sessions, error),
        Err(_) => {}
    }
}

pub fn with_progress(request: &Request) -> Result<Report> {
    let bar = terminal::progress_bar("Indexing {wide_bar} {bytes} of {total_bytes}, {eta} left");
    let outcome = index(request, &mut |done, total| {
        if done >= bar.position() + PROGRESS_STEP {
            bar.set_length(total);
            bar.set_position(done);
        }
    });
    bar.finish_and_clear();
    outcome
}

pub fn print(ui: &mut Terminal, report: &Report, options: Options) {
    let files = &report.files;
    let counts = [
        (files.new, "new"),
        (files.grown, "grown"),
        (files.rewritten, "read again"),
        (files.unchanged, "unchanged"),
        (files.unrecognized, "not a transcript"),
        (report.unreadable.len(), "unreadable"),
    ];
    let mut outcomes = Vec::new();
    for (number, outcome) in counts {
        if number > 0 {
            outcomes.push(format!("{number} {outcome}"));
        }
    }
    if !outcomes.is_empty() {
        ui.line(format_args!("Files: {}", outcomes.join(", ")));
    }
    print_totals(ui, &report.totals, options);
    for file in &report.unreadable {
        ui.notice(format!(
            "could not read {}: {}; the next run tries again",
            file.path, file.cause
        ));
    }
}

pub(super) fn print_totals(ui: &mut Terminal, totals: &Totals, options: Options) {
    let mut line = format!(
        "{} {} in {}",
        if options.dry_run { "Would store" } else { "Stored" },
        count(totals.messages, "new message"),
        count(totals.sessions, "session")
    );
    if totals.updated > 0 {
        line.push_str(&format!(", {} updated", totals.updated));
    }
    if totals.redacted > 0 {
        line.push_str(&format!(", {} redacted", count(totals.redacted, "credential")));
    }
    ui.line(line);
    if totals.expired > 0 {
        let sessions = count(totals.expired, "session");
        ui.line(format_args!("Erased {sessions} older than lore.keepSessions allows"));
    }
    if !totals.skipped.is_empty() {
        ui.line("Skipped:");
    }
    for (reason, number) in &totals.skipped {
        ui.line(format_args!("{number:8} {reason}"));
    }
}
