use super::prelude::*;
use crate::cli::args::scale_parser;
use crate::cli::render::Detail;
use crate::model::Scale;
use crate::ops::recall::search::{Alike, DEFAULT_LIMIT, Hit, Request};
use crate::ops::{Score, recall};

use crate::support::text::{count, one_line};

/// Find notes by their words and their meaning
///
/// The query is plain text, and "double quotes" find a phrase. Names in code are found whole and by
/// their parts. Hits are active and contested notes that are not stale, an agent's own drafts,
/// and unreviewed drafts if the team reviews afterwards.
/// Meaning counts once `git lore embeddings install` has run.
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    query: QueryArgs,
    /// The most hits to give
    #[arg(long, short = 'n', value_name = "N", default_value_t = DEFAULT_LIMIT)]
    limit: usize,
    /// Skip this many hits
    #[arg(long, value_name = "N", default_value_t = 0)]
    offset: usize,
    /// Rank higher the notes that cite this file or directory
    #[arg(long, value_name = "PATH")]
    files: Vec<String>,
    /// Only notes of this scale; abstract notes and preferences always pass
    #[arg(long = "scale", value_name = "S", value_parser = scale_parser())]
    scales: Vec<Scale>,
    /// Include everyone's drafts
    #[arg(long)]
    drafts: bool,
    /// Include stale notes, and those about code on other branches
    #[arg(long)]
    stale: bool,
    /// Show the factors of each score
    #[arg(long)]
    explain: bool,
    #[command(flatten)]
    scope: FilterArgs,
}

pub fn run(ui: &mut Terminal, args: Args) -> Result<Exit> {
    let memory = open(ui)?;
    let query = Request {
        query: args.query.text()?,
        limit: args.limit,
        offset: args.offset,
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
            print(ui, hit, args.explain);
        }
        if hits.stale_left_out > 0 {
            ui.notice(format!(
                "left out {}; add `--stale` to include stale notes",
                count(hits.stale_left_out, "stale note")
            ));
        } else if hits.claims.is_empty() && query.limit > 0 {
            ui.notice(if query.offset > 0 {
                "there are no more hits"
            } else if hits.has_unread_agents {
                "no note matches; `--drafts` and `--all-agents` search what nobody has approved \
                    or promoted"
            } else {
                "no note matches"
            });
        }
    });
    Ok(Exit::Done)
}

fn print(ui: &mut Terminal, hit: &Hit, explain: bool) {
    let factors = if explain { factors(hit) } else { String::new() };
    let digits = if hit.score < 0.05 { 4 } else { 2 };
    let detail = if explain { Detail::Tier } else { Detail::Plain };
    render::card(ui, &hit.claim, &format!("; score {:.digits$}{factors}", hit.score), detail);
    if let Some(section) = &hit.section {
        ui.line(format_args!("  section: {}", one_line(section)));
    }
    for Alike { id, subject } in &hit.alike {
        ui.line(format_args!(
            "  alike: {} {}",
            ui.paint(terminal::ID, id.short()),
            one_line(subject)
        ));
    }
}

fn factors(Hit { score_parts: parts, .. }: &Hit) -> String {
    let Score { bm25, meaning, trust, tier, files, derived, unreviewed, churned } = parts;
    let fit = match meaning {
        Some(meaning) => format!("(bm25 {bm25:.2} + meaning {meaning:.2})"),
        None => format!("bm25 {bm25:.2}"),
    };
    let mut text = format!(" = {fit} × trust {trust:.2} × tier {tier:.2} × files {files:.2}");
    if let Some(factor) = derived {
        text += &format!(" × derived {factor:.2}");
    }
    if let Some(factor) = churned {
        text += &format!(" × churned {factor:.2}");
    }
    if let Some(factor) = unreviewed {
        text += &format!(" × unreviewed {factor:.2}");
    }
    text
}
