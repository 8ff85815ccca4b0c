use super::prelude::*;
use crate::cli::render::Detail;
use crate::ops::notes::sections::{Page, ShowRequest};
use crate::ops::{ClaimReport, Scope, notes};
use crate::support::text::{count, excerpt, one_line};

/// Show one note, with the lines that it cites
///
/// A long note with headings comes as a table of contents.
#[derive(clap::Args)]
pub struct Args {
    /// The note; any unique prefix will do
    id: String,
    /// Show only the text under this heading, given by name or number
    #[arg(long, value_name = "NAME", allow_hyphen_values = true)]
    section: Option<Text>,
    /// Show all of a long note
    #[arg(long, conflicts_with = "section")]
    full: bool,
    #[command(flatten)]
    scope: ScopeArgs,
}

pub fn run(ui: &mut Terminal, args: Args) -> Result<Exit> {
    let scope = args.scope.into();
    let memory = open(ui)?.holding(&scope, &[&args.id])?;
    let request = ShowRequest { id: args.id, section: owned_text(args.section, "section")? };
    let mut page = notes::page(&memory, &scope, &request)?;
    if args.full && !ui.json {
        page.contents.clear();
    }
    ui.page(&memory);
    ui.report(&page, |ui, page| {
        for claim in &page.claims {
            print(ui, page, claim, &scope);
        }
        if page.section.is_none()
            && let Some(cue) = &page.when
        {
            ui.line(format_args!("  when: {}", one_line(cue)));
        }
    });
    Ok(Exit::Done)
}

fn print(ui: &mut Terminal, page: &Page, claim: &ClaimReport, scope: &Scope) {
    if let Some(section) = &page.section {
        return render::indented(ui, "", &section.text);
    }
    let Some(first) = page.contents.first() else {
        return render::card(ui, claim, "", Detail::CitedLines);
    };
    let mut lines = vec![excerpt(&claim.object[..first.start], 400), "Contents:".to_owned()];
    lines.retain(|line| !line.is_empty());
    for section in &page.contents {
        let indent = "  ".repeat(section.level);
        let size = count(section.characters, "character");
        lines.push(format!("{indent}{} {} ({size})", section.number, excerpt(&section.name, 100)));
    }
    let outline = ClaimReport { object: lines.join("\n"), ..claim.clone() };
    render::card(ui, &outline, "", Detail::CitedLines);
    let show =
        super::advice::command(ui, &format!("show {} --section NAME", claim.id.short()), scope);
    ui.notice(format!("read one part with {show}, or all with `--full`"));
}
