//! Memory as the text of a `.lore.md`.

use std::io::Write;
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::{ClaimReport, Lore, Scope};
use crate::error::{Error, IoContext, Result};
use crate::evidence::Freshness;
use crate::loremd::{self, Dialect, Item, Section, marker};
use crate::model::{Actor, ClaimId, Key, Standing, State};
use crate::store::View;
use crate::store::refs::Line;
use crate::text::{count, excerpt};

#[derive(Debug, Serialize)]
pub struct Export {
    pub entries: usize,
    /// Whether the file differed from memory.
    pub changed: bool,
    #[serde(skip)]
    pub old: String,
    #[serde(skip)]
    pub new: String,
}

impl Lore {
    /// The project's `.lore.md`.
    pub fn lore_file(&self) -> Result<PathBuf> {
        let top = self
            .git
            .work_tree()
            .ok_or_else(|| Error::repository("a bare repository has no .lore.md").with_hint("name the file to use"))?;
        Ok(top.join(loremd::FILE_NAME))
    }

    /// Works out the text of the file, or of a new file if there is no path.
    pub fn export(&self, scope: &Scope, path: Option<&Path>, derived: bool) -> Result<Export> {
        // The file speaks for the team, so an agent's own ref is in it only when asked for.
        let is_default = scope.agent.is_none() && !scope.all_agents && scope.rev.is_none() && scope.as_of.is_none();
        let view =
            if is_default { View::new(&self.git, Line::Main.tip(&self.git)?, Vec::new()) } else { self.view(scope)? };
        let checker = self.checker_for(scope)?;
        let mut items = Vec::new();
        for key in view.scan()? {
            let key = key?;
            let shown: Vec<&Standing> =
                key.live().filter(|live| live.state.is_accepted() && (derived || !is_derived(&key, live))).collect();
            let mut markers = marker::assign(&key, &shown.iter().map(|standing| standing.id).collect::<Vec<ClaimId>>());
            items.extend(shown.into_iter().map(|standing| {
                item(
                    standing,
                    &ClaimReport::new(&key, standing, &checker),
                    markers.remove(&standing.id).unwrap_or_default(),
                )
            }));
        }
        let old = path.map(read_if_present).transpose()?.flatten().unwrap_or_default();
        let dialect = loremd::parse_bytes(&old).map_or(Dialect::Own, |document| document.dialect);
        let (entries, new) = (items.len(), loremd::render(items, dialect));
        Ok(Export { entries, changed: old != new.as_bytes(), old: String::from_utf8_lossy(&old).into_owned(), new })
    }

    /// Writes the export over the file, unless that would lose text which memory has not got.
    pub fn write_export(&self, export: &Export, path: &Path, force: bool) -> Result<()> {
        if !export.changed {
            return Ok(());
        }
        if !force {
            let document = loremd::parse_bytes(&read_if_present(path)?.unwrap_or_default())
                .map_err(|error| error.at(path.display()))?;
            let view = self.view(&Scope::everyone())?;
            let mut unknown = document.strays.len();
            for entry in &document.entries {
                unknown += usize::from(!view.log(entry.claim.key())?.claims.contains_key(&entry.claim.id()));
            }
            if unknown > 0 {
                return Err(Error::input(format!(
                    "{} has {} that memory has not got",
                    path.display(),
                    count(unknown, "passage")
                ))
                .with_hint("run `git lore import` first, or overwrite the file with `--force`"));
            }
        }
        if self.dry_run { Ok(()) } else { replace_file(path, &export.new) }
    }
}

fn is_derived(key: &Key, standing: &Standing) -> bool {
    standing.supports.iter().all(|id| key.event(id).by == Some(Actor::Tool))
}

fn item(standing: &Standing, report: &ClaimReport, marker: String) -> Item {
    let mut paths: Vec<&str> = report.evidence.iter().map(|located| located.path.as_str()).collect();
    paths.sort_unstable();
    paths.dedup();
    let details = [
        Some(report.tier.to_string()),
        (report.state == State::Contested).then(|| "contested".to_owned()),
        (!paths.is_empty()).then(|| format!("evidence: {}", paths.join(", "))),
        report.falsifier.as_ref().map(|falsifier| format!("wrong if: {}", excerpt(falsifier, 300))),
    ];
    let section = match report.state {
        _ if report.freshness == Freshness::Stale => Section::Stale,
        State::Contested => Section::Contested,
        _ => Section::Current,
    };
    Item {
        section,
        marker,
        claim: standing.claim.as_ref().clone(),
        details: details.into_iter().flatten().collect::<Vec<_>>().join("; "),
    }
}

/// The file's bytes, or as many as show that it is over the limit.
pub(super) fn read_if_present(path: &Path) -> Result<Option<Vec<u8>>> {
    use std::io::Read;
    let mut bytes = Vec::new();
    match std::fs::File::open(path).and_then(|file| file.take(loremd::SIZE_LIMIT as u64 + 1).read_to_end(&mut bytes)) {
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => Ok(None),
        read => read.map(|_| Some(bytes)).doing(|| format!("read {}", path.display())),
    }
}

/// Replaces the file in one step, so that a crash leaves the old text or the new.
fn replace_file(path: &Path, text: &str) -> Result<()> {
    let write = || -> std::io::Result<()> {
        let Ok(existing) = path.metadata() else { return std::fs::write(path, text) };
        let real = path.canonicalize()?;
        let mut file = tempfile::NamedTempFile::new_in(real.parent().unwrap_or(&real))?;
        file.write_all(text.as_bytes())?;
        file.as_file().set_permissions(existing.permissions())?;
        file.as_file().sync_data()?;
        file.persist(real).map(drop).map_err(|error| error.error)
    };
    write().doing(|| format!("write {}", path.display()))
}
