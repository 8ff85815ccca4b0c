use super::prelude::*;
use crate::ops::Memory;
use crate::ops::work::measures::Metric;
use crate::ops::work::retro::evolve::{self, Complaint};
use crate::ops::work::templates::{Role, Terms};
use crate::support::text::{count, excerpt, one_line};

const SHOWN_SUGGESTIONS: usize = 3;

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
    if let Some(topic) = &args.accept {
        let change = evolve::accept(&memory, args.role, topic)?;
        return Ok(render::change(ui, &memory, &change));
    }
    let path = if let Some(text) = &args.add
        && let Some(terms) = args.terms()
    {
        evolve::add(&memory, args.role, text.get("addition")?, terms, args.topic.as_deref())?
    } else if let Some(text) = &args.remove {
        evolve::remove(&memory, args.role, text.get("passage")?)?
    } else {
        return list_complaints(ui, &memory);
    };
    let verb = if memory.dry_run { "Would write" } else { "Wrote" };
    ui.report(&serde_json::json!({ "path": path }), |ui, _| {
        ui.line(format_args!("{verb} {path}; it counts once it is committed"))
    });
    Ok(Exit::Done)
}

impl Args {
    fn terms(&self) -> Option<Terms> {
        Some(Terms { metric: self.metric?, threshold: self.threshold?, horizon: self.horizon? })
    }
}

fn list_complaints(ui: &mut Terminal, memory: &Memory) -> Result<Exit> {
    let complaints = evolve::complaints(memory)?;
    ui.report(&serde_json::json!({ "complaints": complaints }), |ui, _| {
        if complaints.is_empty() {
            ui.line("No agent has filed a suggestion.");
        }
        print_complaints(ui, &complaints);
    });
    Ok(Exit::Done)
}

pub fn print_complaints(ui: &mut Terminal, complaints: &[Complaint]) {
    for Complaint { role, topic, items, texts, accepted } in complaints {
        let role = one_line(role);
        let topic = ui.paint(terminal::STRONG, one_line(topic));
        let items = count(items.len(), "work item");
        let mark = if *accepted { ", accepted" } else { "" };
        ui.line(format_args!("Complaint about the {role}: {topic} ({items}{mark})"));
        for text in texts.iter().rev().take(SHOWN_SUGGESTIONS) {
            ui.line(format_args!("    {}", excerpt(text, 200)));
        }
    }
}
