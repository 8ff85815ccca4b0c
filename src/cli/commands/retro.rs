use super::prelude::*;
use crate::ops::work::retro::holdout::Comparison;
use crate::ops::work::retro::{self, Score};
use crate::support::text::count;

/// Score the worker's template, and show whether memory helps (people only)
///
/// The worst figure decides whether a version passes, is weak or fails. Under 10 tasks it abstains.
/// With `lore.holdout`, sessions that got nothing from the hook are compared with the others.
#[derive(clap::Args)]
pub struct Args {}

pub fn run(ui: &mut Terminal, _: Args) -> Result<Exit> {
    let retro = retro::retro(&open(ui)?)?;
    ui.report(&retro, |ui, retro| {
        for score in &retro.templates {
            print_score(ui, score);
        }
        if let Some(state) = retro.trial {
            ui.line(format_args!("The addition on trial is {state}."));
        }
        super::evolve::print_complaints(ui, &retro.complaints);
        if let Some(comparison) = &retro.holdout {
            print_comparison(ui, comparison);
        }
    });
    Ok(Exit::Done)
}

fn print_score(ui: &mut Terminal, score: &Score) {
    let version = ui.paint(terminal::ID, &score.version);
    let mark = if score.current { " (current)" } else { "" };
    let grade = format!("{:?}", score.grade).to_lowercase();
    let mut line = format!("worker {version}{mark}: {grade}; {}", count(score.tasks, "task"));
    for (metric, figure) in &score.figures {
        line += &format!(", {} {figure:.2}", metric.name());
    }
    ui.line(line);
}

fn print_comparison(ui: &mut Terminal, Comparison { served, held_out, measures }: &Comparison) {
    ui.line(format_args!(
        "With memory ({}) against without ({held_out}):",
        count(*served, "session")
    ));
    for effect in measures {
        let ratio = match effect.ratio {
            Some([ratio, least, most]) => {
                format!("{ratio:.2} times as many, from {least:.2} to {most:.2}")
            }
            None => "each group needs 10 indexed sessions".into(),
        };
        ui.line(format_args!("  {}: {} ({ratio})", effect.measure, effect.verdict));
    }
}
