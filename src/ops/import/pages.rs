//! Memory as a folder of Markdown pages, one for each subject, for reading in Obsidian.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use serde::Serialize;

use crate::code::anchors::Freshness;
use crate::error::{Error, Result};
use crate::memory::{ClaimReport, Memory, Scope};
use crate::model::State;
use crate::model::links::links_in;
use crate::ops::lorefile::OnLoss;
use crate::ops::notes;
use crate::step::Step;
use crate::support::files::{self, OnPath};
use crate::support::text::one_line;

/// The hash of the rest of the page follows, which shows whether somebody has edited it.
const OPENING: &str = "---\ngit-lore: ";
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
        let (path, text) =
            (folder.join(format!("{}.md", names[subject.as_str()])), page(subject, claims, &names));
        match files::read_if_present(&path).on("read", &path)? {
            Some(old) if old == text.as_bytes() => {}
            Some(old) if !is_unedited(&old) && on_loss == OnLoss::Refuse => {
                return Err(Error::input(format!("{} has text of your own", memory.shown(&path)))
                    .with_steps("move it away, or overwrite it with {}", [Step::Flag("force")]));
            }
            _ => changed.push((path, text)),
        }
    }
    let current: HashSet<&str> = names.values().map(String::as_str).collect();
    let is_outdated = |path: &std::path::PathBuf| {
        let name = path.file_name().and_then(|name| name.to_str()?.strip_suffix(".md"));
        name.is_some_and(|it| !current.contains(it))
            && std::fs::read(path).is_ok_and(|it| is_unedited(&it))
    };
    // A folder that cannot be listed fails below, when it is written to.
    let present = std::fs::read_dir(folder).into_iter().flatten().flatten().map(|it| it.path());
    let outdated: Vec<_> = present.filter(is_outdated).collect();
    if !memory.dry_run {
        std::fs::create_dir_all(folder).on("create", folder)?;
        outdated.iter().try_for_each(|path| std::fs::remove_file(path).on("remove", path))?;
        changed.iter().try_for_each(|(path, text)| files::save(path, text).on("write", path))?;
    }
    Ok(Pages { pages: names.len(), written: changed.len(), removed: outdated.len() })
}

/// Distinct even where case is not.
fn page_names<'a>(subjects: impl Iterator<Item = &'a String>) -> BTreeMap<&'a str, String> {
    let mut taken = HashSet::new();
    let name = |subject: &'a String| {
        let plain = one_line(subject).replace(|c| FORBIDDEN.contains(c), "-");
        let plain = plain[..plain.floor_char_boundary(NAME_BYTES)].trim_matches(['.', ' ']);
        let name = match !plain.is_empty() && taken.insert(plain.to_lowercase()) {
            true => plain.to_owned(),
            false => format!("{plain} {}", &blake3::hash(subject.as_bytes()).to_hex()[..8])
                .trim()
                .to_owned(),
        };
        (subject.as_str(), name)
    };
    subjects.map(name).collect()
}

fn page(subject: &str, claims: &[ClaimReport], names: &BTreeMap<&str, String>) -> String {
    let title = one_line(subject);
    let mut rest = format!("aliases: [{}]\n---\n", serde_json::Value::from(title.as_str()));
    for group in claims.chunk_by(|one, next| one.predicate == next.predicate) {
        rest += &format!("\n## {}\n", one_line(&group[0].predicate));
        for claim in group {
            let mut marks = vec![claim.id.short(), claim.tier.to_string()];
            marks.extend((claim.state != State::Active).then(|| claim.state.to_string()));
            marks.extend((claim.freshness == Freshness::Stale).then(|| "**stale**".into()));
            marks.extend(claim.evidence.iter().map(|it| format!("`{}`", one_line(&it.path))));
            marks.dedup();
            rest += &format!("\n{}\n\n> {}\n", relinked(&claim.object, names), marks.join(" · "));
        }
    }
    format!("{OPENING}{}\n{rest}", digest(&rest))
}

/// A link leads to its page even if the page's name had to differ from the subject.
fn relinked(text: &str, names: &BTreeMap<&str, String>) -> String {
    let mut relinked = text.to_owned();
    for link in links_in(text).iter().rev() {
        let readings = link.readings();
        let known = readings.iter().find_map(|it| names.get_key_value(it));
        let Some((subject, name)) = known.filter(|(subject, name)| *subject != name) else {
            continue;
        };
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

fn digest(text: &str) -> String {
    blake3::hash(text.as_bytes()).to_hex()[..16].to_owned()
}

fn is_unedited(page: &[u8]) -> bool {
    let text = String::from_utf8_lossy(page).replace("\r\n", "\n");
    let parts = text.strip_prefix(OPENING).and_then(|rest| rest.split_once('\n'));
    parts.is_some_and(|(hash, rest)| hash == digest(rest))
}
