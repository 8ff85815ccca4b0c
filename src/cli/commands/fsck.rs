use super::prelude::*;
use crate::ops::repair;
use crate::support::text::{count, printable};

/// Check that memory is whole
///
/// Every note and event is checked against its id, and every commit must keep all that its parents
/// held. The exit code is 1 if anything is wrong.
#[derive(clap::Args)]
pub struct Args {}

pub fn run(ui: &mut Terminal, Args {}: Args) -> Result<Exit> {
    let report = repair::fsck(&open(ui)?)?;
    ui.report(&report, |ui, report| {
        for problem in &report.problems {
            ui.line(printable(problem));
        }
        let verdict = if report.problems.is_empty() {
            "memory is whole".to_owned()
        } else {
            count(report.problems.len(), "problem")
        };
        let checked = [
            (report.refs, "ref"),
            (report.commits, "commit"),
            (report.claims, "claim"),
            (report.events, "event"),
        ];
        ui.line(format_args!(
            "Checked {}: {verdict}",
            checked.map(|(number, noun)| count(number, noun)).join(", ")
        ));
    });
    if report.problems.is_empty() {
        return Ok(Exit::Done);
    }
    ui.notice(format!("run {}", super::advice::command(ui, "doctor --fix", &Default::default())));
    Ok(Exit::Failed)
}
