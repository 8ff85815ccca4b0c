//! A tree object, read in place. Every lookup reads a few trees for one entry of each, so none is taken apart.

use std::cmp::Ordering;

pub use gix::objs::tree::{Entry as TreeEntry, EntryKind, EntryMode as Mode};

use super::Oid;

pub struct Tree {
    bytes: Vec<u8>,
    /// In git's order.
    places: Vec<Place>,
    id_length: usize,
}

/// Where an entry's name lies. A zero byte and the id follow it.
struct Place {
    start: u32,
    end: u32,
    mode: Mode,
}

/// What a name in a tree stands for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Leaf {
    pub mode: Mode,
    pub id: Oid,
}

impl Leaf {
    pub fn file(id: Oid) -> Self {
        Self { mode: EntryKind::Blob.into(), id }
    }
}

impl Tree {
    pub(super) fn parse(bytes: Vec<u8>, id_length: usize) -> Option<Self> {
        let (mut places, mut at) = (Vec::with_capacity(bytes.len() / 28), 0);
        while let Some(rest) = bytes.get(at..).filter(|rest| !rest.is_empty()) {
            let (mode, mode_length) = match rest {
                [b'1', b'0', b'0', b'6', b'4', b'4', b' ', ..] => (EntryKind::Blob.into(), 6),
                [b'4', b'0', b'0', b'0', b'0', b' ', ..] => (EntryKind::Tree.into(), 5),
                _ => memchr::memchr(b' ', rest)
                    .and_then(|length| Some((Mode::from_bytes(&rest[..=length])?, length)))?,
            };
            let start = at + mode_length + 1;
            let end = start + memchr::memchr(0, &bytes[start..])?;
            places.push(Place { start: start.try_into().ok()?, end: end.try_into().ok()?, mode });
            at = end + 1 + id_length;
        }
        (at == bytes.len()).then_some(Self { bytes, places, id_length })
    }

    pub fn len(&self) -> usize {
        self.places.len()
    }

    pub fn entries(&self) -> impl Iterator<Item = (&[u8], Leaf)> {
        self.places.iter().map(|place| (self.name(place), self.leaf(place)))
    }

    pub fn get(&self, name: &[u8]) -> Option<Leaf> {
        self.starting_with(name).find_map(|(found, leaf)| (found == name).then_some(leaf))
    }

    pub fn starting_with(&self, prefix: &[u8]) -> impl Iterator<Item = (&[u8], Leaf)> {
        let start =
            self.places.partition_point(|place| self.order(place, prefix) == Ordering::Less);
        let matches = self.places[start..]
            .iter()
            .take_while(move |place| self.order(place, prefix) == Ordering::Equal);
        matches.map(|place| (self.name(place), self.leaf(place)))
    }

    /// The entries that the other tree lacks or has with another id, each with what it has.
    pub fn beyond<'a>(
        &'a self,
        other: &'a Self,
    ) -> impl Iterator<Item = (&'a [u8], Leaf, Option<Leaf>)> {
        let mut theirs = other.places.iter().peekable();
        self.places.iter().filter_map(move |place| {
            // Both are sorted, so nearly every entry meets its twin at once.
            if theirs.next_if(|twin| other.name_and_id(twin) == self.name_and_id(place)).is_some() {
                return None;
            }
            let (name, leaf) = (self.name(place), self.leaf(place));
            while theirs.next_if(|passed| other.name(passed) <= name).is_some() {}
            let held = other.get(name);
            held.is_none_or(|held| held.id != leaf.id).then_some((name, leaf, held))
        })
    }

    /// Compares as much of the name as the prefix is long. Git sorts a directory as if its name ended in a slash.
    fn order(&self, place: &Place, prefix: &[u8]) -> Ordering {
        let name = self.name(place);
        let Some(excess) = prefix.get(name.len()..).filter(|excess| !excess.is_empty()) else {
            return name[..prefix.len()].cmp(prefix);
        };
        let ending: &[u8] = if place.mode.is_tree() { b"/" } else { b"" };
        name.cmp(&prefix[..name.len()]).then(ending.cmp(excess))
    }

    fn name(&self, place: &Place) -> &[u8] {
        &self.bytes[place.start as usize..place.end as usize]
    }

    fn name_and_id(&self, place: &Place) -> &[u8] {
        &self.bytes[place.start as usize..place.end as usize + 1 + self.id_length]
    }

    fn leaf(&self, place: &Place) -> Leaf {
        Leaf {
            mode: place.mode,
            id: Oid::from_bytes_or_panic(&self.bytes[place.end as usize + 1..][..self.id_length]),
        }
    }
}
