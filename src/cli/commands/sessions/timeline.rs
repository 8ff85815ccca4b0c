use super::*;

const NAMED_SESSIONS: usize = 3;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Period {
    Day,
    Hour,
}

impl Period {
    fn seconds(self) -> i64 {
        match self {
            Self::Day => 86_400,
            Self::Hour => 3600,
        }
    }
}

/// Show how much was said on each day, and in which sessions
#[derive(clap::Args)]
pub struct Args {
    /// The stretch of time for each line, in UTC
    #[arg(long, default_value = "day")]
    by: Period,
    #[command(flatten)]
    filter: FilterRequest,
}

pub fn run(ui: &mut Terminal, args: Args) -> Result<Exit> {
    follow_config(ui);
    ui.report(&sessions::timeline(args.filter, args.by.seconds())?, |ui, timeline| {
        for bucket in &timeline.buckets {
            let start =
                if args.by == Period::Day { dates::day(&bucket.start) } else { &bucket.start };
            let mut names: Vec<String> = bucket
                .sessions
                .iter()
                .take(NAMED_SESSIONS)
                .map(|id| ui.paint(terminal::ID, one_line(id)))
                .collect();
            let more = bucket.sessions.len() - names.len();
            if more > 0 {
                names.push(format!("and {more} more"));
            }
            ui.line(format_args!(
                "{start} {:>15} in {}",
                count(bucket.message_count, "message"),
                names.join(", ")
            ));
        }
        if timeline.buckets.is_empty() {
            explain_nothing(ui, timeline.project.as_deref());
        }
    });
    Ok(Exit::Done)
}
