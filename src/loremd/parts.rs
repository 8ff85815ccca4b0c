//! Three-way merge of one entry, part by part.

use super::cite::Cite;
use super::details::{Details, Origin};
use super::likeness::is_same_text;
use super::read::{Dialect, Entry};
use crate::model::Claim;

/// Takes each part from the side that changed it, and from the first side if both did. Versions
/// come in the order base, first side, second side.
#[derive(Default)]
pub struct PartMerge {
    /// Whether both have changed a part that a reader sees, in different ways.
    pub has_conflict: bool,
}

impl PartMerge {
    /// Without a base, both sides have added the entry.
    pub(super) fn entry(
        &mut self,
        base: Option<&Entry>,
        first: &Entry,
        second: &Entry,
        dialect: Dialect,
    ) -> Entry {
        let part = |field: fn(&Entry) -> &String| {
            [base.map_or("", |base| field(base)), field(first), field(second)]
        };
        let is_same = |one: &&str, other: &&str| is_same_text(one, other, dialect);
        let claim = Claim {
            subject: self.part(part(|entry| &entry.claim.subject)).to_owned(),
            predicate: self.part(part(|entry| &entry.claim.predicate)).to_owned(),
            object: self.part_by(part(|entry| &entry.claim.object), is_same).to_owned(),
        };
        let old = base.and_then(|base| base.details.clone()).unwrap_or_default();
        // A side that cannot tell its details has changed none.
        let details = match (&first.details, &second.details) {
            (Some(first), Some(second)) => Some(self.details([&old, first, second])),
            (first, second) => first.clone().or(second.clone()),
        };
        let base = base.unwrap_or(second);
        Entry {
            id: claim.id(),
            claim,
            details,
            section: changed([base.section, first.section, second.section]),
            marker: changed([&base.marker, &first.marker, &second.marker]).clone(),
            ..first.clone()
        }
    }

    pub fn details(&mut self, versions: [&Details; 3]) -> Details {
        Details {
            when: self.part(versions.map(|own| &own.when)).clone(),
            on: self.part(versions.map(|own| &own.on)).clone(),
            cites: self.cites(versions.map(|own| &own.cites[..])).to_vec(),
            scope: self.part(versions.map(|own| &own.scope)).clone(),
            valid_from: self.part(versions.map(|own| &own.valid_from)).clone(),
            until: self.part(versions.map(|own| &own.until)).clone(),
            falsifier: self.part(versions.map(|own| &own.falsifier)).clone(),
            test: self.part(versions.map(|own| &own.test)).clone(),
            origin: origin(versions.map(|own| &own.origin)),
        }
    }

    /// Nobody could choose between two hashes of one place. If the wrong one stays, the note is stale.
    fn cites<'a>(&mut self, versions: [&'a [Cite]; 3]) -> &'a [Cite] {
        let [_, first, second] = versions.map(|cites| cites.iter().map(|cite| &cite.place));
        if first.eq(second) { changed(versions) } else { self.part(versions) }
    }

    fn part<T: PartialEq>(&mut self, versions: [T; 3]) -> T {
        self.part_by(versions, T::eq)
    }

    fn part_by<T>(&mut self, [base, first, second]: [T; 3], is_same: impl Fn(&T, &T) -> bool) -> T {
        if is_same(&first, &second) || is_same(&base, &second) {
            return first;
        }
        if is_same(&base, &first) {
            return second;
        }
        self.has_conflict = true;
        first
    }
}

/// For a part that is not worth a conflict.
fn changed<T: PartialEq>(versions: [T; 3]) -> T {
    PartMerge::default().part(versions)
}

/// The writer is that of the text.
fn origin(versions: [&Origin; 3]) -> Origin {
    let [base, first, second] = versions;
    let is_seconds_text = first.id == base.id && second.id != base.id;
    let writer = if is_seconds_text { second } else { changed(versions) };
    Origin { scale: changed(versions.map(|own| &own.scale)).clone(), ..writer.clone() }
}
