use super::prelude::*;
use crate::cli::args::scale_parser;
use crate::model::Scale;
use crate::ops::recall;
use crate::ops::recall::search::{DEFAULT_LIMIT, Hit, Request};

use crate::support::text::count;

/// Find claims by their words
///
/// The query is plain text: no character has a special meaning. Names in code are found whole and
/// by their parts. Hits are active and contested claims that are not stale, and an agent's own
/// drafts.
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    query: QueryArgs,
    /// The most hits to give
    #[arg(long, short = 'n', value_name = "N", default_value_t = DEFAULT_LIMIT)]
    limit: usize,
    /// Rank higher the claims that cite this file or directory
    #[arg(long, value_name = "PATH")]
    files: Vec<String>,
    /// Only claims of this scale; abstract claims and preferences always pass
    #[arg(long = "scale", value_name = "S", value_parser = scale_parser())]
    scales: Vec<Scale>,
    /// Include everyone's drafts
    #[arg(long)]
    drafts: bool,
    /// Include stale claims, and those about code on other branches
    #[arg(long)]
    stale: bool,
    /// Show the factors of each score
    #[arg(long)]
    explain: bool,
    #[command(flatten)]
    scope: ScopeArgs,
}

pub fn run(ui: &mut Ui, args: Args) -> Result<Exit> {
    let memory = open(ui)?;
    let query = Request {
        query: args.query.text()?,
        limit: args.limit,
        files: args.files,
        scales: args.scales,
        drafts: args.drafts,
        stale: args.stale,
    };
    let hits = recall::search(&memory, &args.scope.into(), &query)?;
    ui.notices(&hits.notices);
    ui.page(&memory);

    ui.report(&hits, |ui, hits| {
        for (position, hit) in hits.claims.iter().enumerate() {
            if position > 0 {
                ui.line("");
            }
            let factors = if args.explain { factors(hit) } else { String::new() };
            render::card(ui, &hit.claim, &format!("; score {:.2}{factors}", hit.score));
        }
        if hits.stale_left_out > 0 {
            ui.notice(format!(
                "left out {}; add `--stale` to include stale claims",
                count(hits.stale_left_out, "stale claim")
            ));
        } else if hits.claims.is_empty() && query.limit > 0 {
            ui.notice(if hits.has_unread_agents {
                "no claim matches; `--drafts` and `--all-agents` search what nobody has approved \
                    or promoted"
            } else {
                "no claim matches"
            });
        }
    });
    Ok(Exit::Done)
}

fn factors(Hit { score_parts: parts, .. }: &Hit) -> String {
    format!(
        " = bm25 {:.2} × trust {:.2} × tier {:.2} × files {:.2}",
        parts.bm25, parts.trust, parts.tier, parts.files
    )
}
