use super::prelude::*;
use crate::cli::side_by_side::side_by_side;
use crate::ops::review::verify::{Action, Check, Outcome, Request, Verification, Verified};
use crate::ops::{Freshness, parse_share, review};
use crate::support::text::count;

/// Say which notes are stale and why, or record what you found
///
/// Without ids, every note with evidence, an end date or a check is looked at, and each that fails
/// gets one line.
/// Notes about code on a branch that this checkout has not got are `elsewhere`, and fail no gate.
#[derive(clap::Args)]
#[command(group(clap::ArgGroup::new("action").conflicts_with_all(["strict", "agent", "all_agents", "rev", "as_of"])))]
pub struct Args {
    /// The notes; any unique prefix will do
    #[arg(value_name = "ID", conflicts_with = "all")]
    ids: Vec<String>,
    /// Every live note
    #[arg(long)]
    all: bool,
    /// Exit 3 if a note is stale or a check fails
    #[arg(long)]
    strict: bool,
    /// Let --strict pass with up to this share of anchored notes stale; the default is
    /// `lore.maxStale`
    #[arg(long, value_name = "PERCENT", value_parser = parse_share)]
    max_stale: Option<f64>,
    /// Count only what has gone stale since this commit of the code, and no derived note
    #[arg(long, value_name = "REV")]
    base: Option<String>,
    /// Run the notes' check commands again, if they are on this clone's allow-list
    #[arg(long)]
    run: bool,
    /// Run the checks, and exit 3 if one is skipped because this clone does not allow it
    #[arg(long, conflicts_with = "action")]
    require_checks: bool,
    /// Show each failing note in full, with its lines as they were and as they are
    #[arg(long, short = 'v', conflicts_with = "action")]
    verbose: bool,
    /// Anchor stale notes to the lines as they are now. For an agent, this is a renewal
    #[arg(long, group = "action")]
    accept: bool,
    /// Record that you checked the notes and they hold
    #[arg(long, group = "action")]
    held: bool,
    /// Record that you found the notes wrong; they sink in search
    #[arg(long, group = "action")]
    contradicted: bool,
    /// What you saw, for --held and --contradicted
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    reason: Option<Text>,
    #[command(flatten)]
    dry_run: DryRun,
    #[command(flatten)]
    scope: ScopeArgs,
}

impl Args {
    fn action(&self) -> Option<Action> {
        if self.accept {
            Some(Action::Accept)
        } else if self.held {
            Some(Action::Held)
        } else if self.contradicted {
            Some(Action::Contradicted)
        } else {
            None
        }
    }
}

pub fn run(ui: &mut Terminal, args: Args) -> Result<Exit> {
    let action = args.action();
    let request = Request {
        ids: args.ids,
        action,
        reason: owned_text(args.reason, "reason")?,
        base: args.base,
        run: args.run || args.require_checks,
        require_checks: args.require_checks,
        all: args.all,
        max_stale: args.max_stale,
    };
    if let Err(error) = request.check_usage() {
        ui.error(&error);
        return Ok(Exit::Usage);
    }
    let scope = args.scope.into();
    let memory = args.dry_run.open(ui)?;
    if args.strict || args.require_checks {
        require_teams_memory(ui, &memory)?;
    }
    let memory = memory.holding(&scope, &request.ids)?;
    let verification = match review::verify(&memory, &scope, &request)? {
        Outcome::Recorded(change) if args.accept => {
            return Ok(render::learned(ui, &memory, change));
        }
        Outcome::Recorded(change) => return Ok(render::change(ui, &memory, &change)),
        Outcome::Checked(verification) => verification,
    };
    ui.page(&memory);
    ui.report(&verification, |ui, verification| print(ui, verification, &request, args.verbose));
    ui.notices(&verification.notices);
    let is_incomplete = args.require_checks && verification.skipped_checks > 0;
    Ok(if is_incomplete || args.strict && !verification.passes {
        Exit::GateFailed
    } else {
        Exit::Done
    })
}

fn print(ui: &mut Terminal, verification: &Verification, request: &Request, verbose: bool) {
    summary(ui, verification);
    let is_named = !request.ids.is_empty();
    let is_detailed = is_named || verbose;
    for verified in &verification.claims {
        let is_skipped = request.require_checks && verified.check == Some(Check::NotAllowed);
        let fails = verified.counts || verified.check_failure.is_some() || is_skipped;
        if !is_named && !fails {
            continue;
        }
        if is_detailed {
            in_full(ui, verified);
        } else {
            in_brief(ui, verified);
        }
    }
    if verification.claims.iter().any(|verified| verified.has_entry) {
        ui.notice(
            "to deal with a note by hand, find its entry in .lore.md. If it is wrong now, correct \
            its text or delete it. If it still holds, delete the `<!-- git-lore:` line below it",
        );
    }
    if verification.stale > 0 {
        let detail = if is_detailed { "" } else { "`--verbose` shows what changed; " };
        ui.notice(format!(
            "{detail}if a note still holds, run `git lore verify --accept ID`; if not, \
            `supersede` or `retract` it"
        ));
    }
}

fn in_brief(ui: &mut Terminal, Verified { claim, check, check_failure, .. }: &Verified) {
    let broken = claim.evidence.iter().find_map(|cited| {
        let problem = cited.problem?;
        Some(format!("{}: {problem}", render::place(&cited.path, cited.start, cited.end)))
    });
    let problem = match (check_failure, broken) {
        (Some(failure), _) => format!("its check {}", failure.lines().next().unwrap_or_default()),
        (None, Some(broken)) => broken,
        _ if *check == Some(Check::NotAllowed) && !claim.expired => {
            "its check is not allowed".to_owned()
        }
        _ => "its date has passed".to_owned(),
    };
    let name = render::key_name(&claim.subject, &claim.predicate);
    ui.line(format_args!(
        "  {} {name}: {}",
        ui.paint(terminal::ID, claim.id.short()),
        ui.paint(terminal::BAD, problem)
    ));
}

fn in_full(ui: &mut Terminal, verified: &Verified) {
    ui.line("");
    render::card(ui, &verified.claim, "", render::Detail::Tier);
    for change in &verified.changes {
        side_by_side(ui, change);
    }
    if let Some(outcome) = verified.check {
        let outcome = match outcome {
            Check::Passed => "passed",
            Check::Failed => "failed",
            Check::NotAllowed => "not allowed",
        };
        ui.line(format_args!("  the check: {outcome}"));
        if let Some(failure) = &verified.check_failure {
            render::indented(ui, "    | ", failure);
        }
    }
}

fn summary(ui: &mut Terminal, verification: &Verification) {
    let having = |freshness: Freshness| {
        verification.claims.iter().filter(|verified| verified.claim.freshness == freshness).count()
    };
    let tally = [Freshness::Fresh, Freshness::Stale, Freshness::Elsewhere, Freshness::Unanchored]
        .map(|freshness| format!("{} {freshness}", having(freshness)));
    ui.line(format_args!(
        "Checked {}: {}",
        count(verification.claims.len(), "note"),
        tally.join(", ")
    ));
    if having(Freshness::Stale) > verification.stale {
        ui.line(format_args!(
            "Of the stale ones, {} did not come from this change, or are dealt with",
            having(Freshness::Stale) - verification.stale
        ));
    }
    let checks = verification
        .claims
        .iter()
        .filter(|verified| matches!(verified.check, Some(Check::Passed | Check::Failed)))
        .count();
    if checks > 0 {
        ui.line(format_args!(
            "Ran the checks of {}: {} failed",
            count(checks, "note"),
            verification.failed_checks
        ));
    }
    if verification.skipped_checks > 0 {
        ui.line(format_args!(
            "Skipped the checks of {}, which this clone does not allow",
            count(verification.skipped_checks, "note")
        ));
    }
}
