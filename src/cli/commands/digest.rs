use super::prelude::*;
use crate::ops::usage;
use crate::support::dates;
use crate::support::text::{count, one_line};

/// Show what agents have added lately, session by session
#[derive(clap::Args)]
pub struct Args {
    /// How far back to look: 7d, 12h, 2026-03-31
    #[arg(long, value_name = "WHEN", default_value = "7d")]
    since: String,
    /// Only this agent's sessions
    #[arg(long, value_name = "NAME")]
    agent: Option<String>,
    /// Only this session; any unique prefix of its id will do
    #[arg(long, value_name = "S")]
    session: Option<String>,
}

pub fn run(ui: &mut Terminal, args: Args) -> Result<Exit> {
    let memory = open(ui)?;
    let digest =
        usage::digest(&memory, &args.since, args.agent.as_deref(), args.session.as_deref())?;
    ui.page(&memory);
    ui.report(&digest, |ui, digest| {
        for session in &digest.sessions {
            let renewals = if session.renewals > 0 {
                format!(", {}", count(session.renewals, "renewal"))
            } else {
                String::new()
            };
            ui.line(format_args!(
                "{} {}: {}, {}, {}{renewals}",
                one_line(dates::day(&session.time)),
                ui.paint(terminal::STRONG, &session.writer),
                count(session.claims.len(), "note"),
                count(session.removed.len(), "removal"),
                count(session.comments, "comment"),
            ));
            for (sign, claims) in
                [('+', &session.claims), ('-', &session.removed), ('~', &session.renewed)]
            {
                for claim in claims {
                    ui.line(format_args!("  {sign} {}", render::row(ui, claim)));
                }
            }
        }
        if digest.sessions.is_empty() {
            ui.line(format_args!("No agent has added anything since {}.", digest.since));
        }
    });
    Ok(Exit::Done)
}
