use super::prelude::*;
use crate::model::policy::Review;
use crate::ops::review::policy::{self, Policy, Switch};
use crate::support::text::one_line;

/// Show or set when the team reviews, and what it derives
///
/// A policy is a person's note on main, so it travels, blames and reverts. It counts only if a
/// person set it with this command or approved it.
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    setting: Option<Setting>,
}

#[derive(clap::Subcommand)]
enum Setting {
    /// Choose whether a person sees agents' notes before the team's agents do, or after
    ///
    /// With `before`, a note is served to the team once a person has promoted and approved it. With
    /// `after`, a note that cites lines or a symbol in a tracked file is served at once, marked as
    /// unreviewed. Whatever would replace or retract a person's note still waits.
    Review {
        /// Leave it out to print the policy
        #[arg(value_parser = ["before", "after"])]
        when: Option<String>,
        #[command(flatten)]
        dry_run: DryRun,
    },
    /// Switch a kind of derived note off, or on again
    Derive {
        /// The predicate, such as imports
        kind: String,
        /// Off also retracts the notes that were derived
        #[arg(value_parser = ["on", "off"])]
        switch: String,
        #[command(flatten)]
        dry_run: DryRun,
    },
}

pub fn run(ui: &mut Terminal, args: Args) -> Result<Exit> {
    match args.setting {
        Some(Setting::Review { when: Some(when), dry_run }) => {
            let review = if when == "after" { Review::After } else { Review::Before };
            let memory = dry_run.open(ui)?;
            Ok(render::change(ui, &memory, &policy::set_review(&memory, review)?))
        }
        Some(Setting::Derive { kind, switch, dry_run }) => {
            let switch = if switch == "on" { Switch::On } else { Switch::Off };
            let memory = dry_run.open(ui)?;
            Ok(render::change(ui, &memory, &policy::set_derived(&memory, &kind, switch)?))
        }
        asked => {
            let policy = policy::policy(&open(ui)?)?;
            ui.report(&policy, |ui, policy| match asked {
                Some(_) => ui.line(policy.review),
                None => print(ui, policy),
            });
            if policy.contested {
                ui.notice(
                    "the policy is contested, so `before` holds; set it again to settle that",
                );
            }
            Ok(Exit::Done)
        }
    }
}

fn print(ui: &mut Terminal, policy: &Policy) {
    ui.line(format_args!("review {}", policy.review));
    for kind in &policy.not_derived {
        ui.line(format_args!("derive {} off", one_line(kind)));
    }
    for note in &policy.pinned {
        let name = render::key_name(&note.subject, &note.predicate);
        ui.line(format_args!("pinned {} {name}", ui.paint(terminal::ID, note.id.short())));
    }
}
