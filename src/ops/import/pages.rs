//! Memory as a folder of Markdown pages, one for each subject, for reading in Obsidian.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use serde::Serialize;

use crate::code::anchors::Freshness;
use crate::error::{Error, Result};
use crate::memory::purge::exports;
use crate::memory::{ClaimReport, Memory, Scope};
use crate::model::State;
use crate::model::links::links_in;
use crate::ops::lorefile::OnLoss;
use crate::ops::notes;
use crate::step::Step;
use crate::support::files::{self, OnPath};
use crate::support::text::{for_agent, one_line, short_hash};

/// The hash of the rest of the page follows, which shows whether somebody has edited it.
const OPENING: &str = "---\ngit-lore: ";
const HASH_DIGITS: usize = 16;
/// File systems or Obsidian's links cannot hold these.
const FORBIDDEN: &str = "*\"\\/<>:|?#^[]%";
const NAME_BYTES: usize = 150;

#[derive(Serialize)]
pub struct Pages {
    pub pages: usize,
    pub written: usize,
    pub removed: usize,
}

pub fn export_pages(
    memory: &Memory,
    scope: &Scope,
    folder: &Path,
    on_loss: OnLoss,
) -> Result<Pages> {
    let states = [State::Active, State::Contested];
    let mut subjects: BTreeMap<String, Vec<ClaimReport>> = BTreeMap::new();
    for claim in notes::list(memory, scope, &states)?.claims {
        subjects.entry(claim.subject.clone()).or_default().push(claim);
    }
    let names = page_names(subjects.keys());
    let mut changed = Vec::new();
    for (subject, claims) in &subjects {
        let path = folder.join(format!("{}.md", names[subject.as_str()]));
        let text = page(subject, claims, &names);
        match files::read_if_present(&path).on("read", &path)? {
            Some(old) if old == text.as_bytes() => {}
            Some(old) if !is_unedited(&old) && on_loss == OnLoss::Refuse => {
                return Err(Error::input(format!("{} has text of your own", memory.shown(&path)))
                    .with_steps("move it away, or overwrite it with {}", [Step::Flag("force")]));
            }
            _ => changed.push((path, text)),
        }
    }
    let outdated = outdated_pages(folder, &names);
    if !memory.dry_run {
        std::fs::create_dir_all(folder).on("create", folder)?;
        for path in &outdated {
            std::fs::remove_file(path).on("remove", path)?;
        }
        for (path, text) in &changed {
            files::save(path, text).on("write", path)?;
        }
        exports::note(memory, folder);
    }
    Ok(Pages { pages: names.len(), written: changed.len(), removed: outdated.len() })
}

/// The pages of subjects that are gone, unless somebody has edited them.
fn outdated_pages(folder: &Path, names: &BTreeMap<&str, String>) -> Vec<PathBuf> {
    // A folder that cannot be listed fails later, when it is written to.
    let Ok(listing) = std::fs::read_dir(folder) else { return Vec::new() };
    let current: HashSet<&str> = names.values().map(String::as_str).collect();
    let is_outdated = |path: &PathBuf| {
        let name = path.file_name().and_then(|name| name.to_str()?.strip_suffix(".md"));
        name.is_some_and(|name| !current.contains(name))
            && std::fs::read(path).is_ok_and(|page| is_unedited(&page))
    };
    listing.flatten().map(|entry| entry.path()).filter(is_outdated).collect()
}

/// Distinct even where case is not.
fn page_names<'a>(subjects: impl Iterator<Item = &'a String>) -> BTreeMap<&'a str, String> {
    let mut taken = HashSet::new();
    let mut names = BTreeMap::new();
    for subject in subjects {
        let plain = one_line(subject).replace(|c| FORBIDDEN.contains(c), "-");
        let plain = plain[..plain.floor_char_boundary(NAME_BYTES)].trim_matches(['.', ' ']);
        let name = if !plain.is_empty() && taken.insert(plain.to_lowercase()) {
            plain.to_owned()
        } else {
            format!("{plain} {}", short_hash(subject, 8)).trim().to_owned()
        };
        names.insert(subject.as_str(), name);
    }
    names
}

fn page(subject: &str, claims: &[ClaimReport], names: &BTreeMap<&str, String>) -> String {
    let title = one_line(subject);
    let mut rest = format!("aliases: [{}]\n---\n", serde_json::Value::from(title.as_str()));
    for group in claims.chunk_by(|one, next| one.predicate == next.predicate) {
        rest += &format!("\n## {}\n", one_line(&group[0].predicate));
        for claim in group {
            let text = unlike_marks(&relinked(&claim.object, names));
            rest += &format!("\n{text}\n\n> {}\n", marks_of(claim));
        }
    }
    let rest = for_agent(&rest);
    format!("{OPENING}{}\n{rest}", short_hash(rest.as_bytes(), HASH_DIGITS))
}

/// The text with an escape before each line that could pass for a line of marks.
fn unlike_marks(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for line in text.split_inclusive('\n') {
        if line.trim_start().starts_with('>') && line.contains('·') {
            escaped += &line.replacen('>', "\\>", 1);
        } else {
            escaped += line;
        }
    }
    escaped
}

/// The line below a claim's text.
fn marks_of(claim: &ClaimReport) -> String {
    let mut marks = vec![claim.id.short(), claim.tier.to_string()];
    if claim.state != State::Active {
        marks.push(claim.state.to_string());
    }
    if claim.freshness == Freshness::Stale {
        marks.push("**stale**".into());
    }
    marks.extend(claim.marks().map(|mark| format!("**{mark}**")));
    marks.extend(claim.evidence.iter().map(|cited| format!("`{}`", one_line(&cited.path))));
    marks.dedup();
    marks.join(" · ")
}

/// A link leads to its page even if the page's name had to differ from the subject.
fn relinked(text: &str, names: &BTreeMap<&str, String>) -> String {
    let mut relinked = text.to_owned();
    for link in links_in(text).iter().rev() {
        let readings = link.readings();
        let known = readings.iter().find_map(|reading| names.get_key_value(reading));
        let Some((subject, name)) = known else { continue };
        if *subject == name {
            continue;
        }
        let tail = &readings[0][subject.len()..];
        let label = if tail.contains('|') {
            String::new()
        } else {
            format!("|{}", subject.replace(['|', ']'], " "))
        };
        relinked.replace_range(
            link.start..link.start + readings[0].len(),
            &format!("{name}{tail}{label}"),
        );
    }
    relinked
}

fn is_unedited(page: &[u8]) -> bool {
    let text = String::from_utf8_lossy(page).replace("\r\n", "\n");
    let parts = text.strip_prefix(OPENING).and_then(|rest| rest.split_once('\n'));
    parts.is_some_and(|(hash, rest)| hash == short_hash(rest, HASH_DIGITS))
}
