use super::FilterArgs;
use crate::cli::commands::prelude::*;
use crate::support::text::{count, one_line};

const NAMED_SESSIONS: usize = 3;

/// Show how much was said on each day, and in which sessions
#[derive(clap::Args)]
pub struct Args {
    /// The stretch of time for each line, in UTC
    #[arg(long, value_parser = ["day", "hour"], default_value = "day")]
    by: String,
    #[command(flatten)]
    filter: FilterArgs,
}

pub fn run(ui: &mut Ui, args: Args) -> Result<Exit> {
    let store = super::open_to_read(ui)?;
    let is_daily = args.by == "day";
    let timeline =
        store.timeline(&args.filter.resolve(&store)?, if is_daily { 86_400 } else { 3600 })?;
    ui.report(&timeline, |ui, timeline| {
        for bucket in &timeline.buckets {
            let start =
                if is_daily { crate::support::dates::day(&bucket.start) } else { &bucket.start };
            let mut names: Vec<String> = bucket
                .sessions
                .iter()
                .take(NAMED_SESSIONS)
                .map(|id| ui.paint(ui::ID, one_line(id)))
                .collect();
            names.extend(
                (bucket.sessions.len() > names.len())
                    .then(|| format!("and {} more", bucket.sessions.len() - names.len())),
            );
            ui.line(format_args!(
                "{start} {:>15} in {}",
                count(bucket.message_count, "message"),
                names.join(", ")
            ));
        }
        if timeline.buckets.is_empty() {
            super::explain_nothing(ui, &store, timeline.project.as_deref());
        }
    });
    Ok(Exit::Done)
}
