use super::prelude::*;
use crate::ops::work::measures::Metric;
use crate::ops::work::retro::evolve::{self, Complaint};
use crate::ops::work::templates::{Role, Terms};
use crate::support::text::{count, excerpt, one_line};

/// List agents' complaints, or change a role's template (people only)
///
/// An addition needs a failing score in the last `retro`, or a complaint that was accepted earlier.
/// It is then on trial: half of the tasks get it, and at the horizon it stays only if it has met
/// its threshold. The change is written to a file, and counts once that is committed.
#[derive(clap::Args)]
pub struct Args {
    /// Whose template
    #[arg(default_value = "worker")]
    role: Role,
    /// Accept a complaint that three work items have made
    #[arg(long, value_name = "TOPIC", group = "change")]
    accept: Option<String>,
    /// Put this text on trial
    #[arg(long, value_name = "TEXT", group = "change", allow_hyphen_values = true)]
    #[arg(requires_all = ["metric", "threshold", "horizon"])]
    add: Option<Text>,
    /// What the addition is to improve
    #[arg(long, requires = "add")]
    metric: Option<Metric>,
    /// The figure that it must reach
    #[arg(long, value_name = "N", requires = "add")]
    threshold: Option<f64>,
    /// After how many tasks with the addition
    #[arg(long, value_name = "TASKS", requires = "add")]
    horizon: Option<usize>,
    /// The accepted complaint that it answers
    #[arg(long = "for", value_name = "TOPIC", requires = "add")]
    topic: Option<String>,
    /// Take this passage out
    #[arg(long, value_name = "TEXT", group = "change", allow_hyphen_values = true)]
    remove: Option<Text>,
    #[command(flatten)]
    dry_run: DryRun,
}

pub fn run(ui: &mut Terminal, args: Args) -> Result<Exit> {
    let memory = args.dry_run.open(ui)?;
    let terms = args.metric.zip(args.threshold).zip(args.horizon);
    let path = if let Some(topic) = &args.accept {
        return Ok(render::change(ui, &memory, &evolve::accept(&memory, args.role, topic)?));
    } else if let Some((text, ((metric, threshold), horizon))) = args.add.zip(terms) {
        evolve::add(
            &memory,
            args.role,
            text.get("addition")?,
            Terms { metric, threshold, horizon },
            args.topic.as_deref(),
        )?
    } else if let Some(text) = args.remove {
        evolve::remove(&memory, args.role, text.get("passage")?)?
    } else {
        let complaints = evolve::complaints(&memory)?;
        ui.report(&serde_json::json!({ "complaints": complaints }), |ui, _| {
            match complaints.is_empty() {
                true => ui.line("No agent has filed a suggestion."),
                false => print_complaints(ui, &complaints),
            }
        });
        return Ok(Exit::Done);
    };
    let verb = if memory.dry_run { "Would write" } else { "Wrote" };
    ui.report(&serde_json::json!({ "path": path }), |ui, _| {
        ui.line(format_args!("{verb} {path}; it counts once it is committed"))
    });
    Ok(Exit::Done)
}

pub fn print_complaints(ui: &mut Terminal, complaints: &[Complaint]) {
    for Complaint { role, topic, items, texts, accepted } in complaints {
        let (items, mark) =
            (count(items.len(), "work item"), if *accepted { ", accepted" } else { "" });
        ui.line(format_args!(
            "Complaint about the {}: {} ({items}{mark})",
            one_line(role),
            ui.paint(terminal::STRONG, one_line(topic))
        ));
        texts
            .iter()
            .rev()
            .take(3)
            .for_each(|text| ui.line(format_args!("    {}", excerpt(text, 200))));
    }
}
