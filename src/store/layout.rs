//! Where things stand in a memory tree, and reading them from there.

use std::sync::Arc;

use crate::error::{Error, Result};
use crate::git::{Git, Leaf, Oid};
use crate::model::{Claim, ClaimId, Event, EventId, KeyId, KeyLog};

/// What a write raises a tree to. Every lower version is read too.
pub const FORMAT_VERSION: u32 = 2;
pub const FORMAT_PATH: &[u8] = b"format";
pub const KEYS_DIRECTORY: &str = "keys";

/// An entry that this version knows.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Item {
    Claim(ClaimId),
    Event(EventId),
    /// A copy of the event without some of its text, and the start of that copy's own hash.
    Redacted(EventId, u64),
}

impl Item {
    pub fn redacted(original: EventId, blob: &[u8]) -> Self {
        let [a, b, c, d, e, f, g, h, ..] = *blake3::hash(blob).as_bytes();
        Self::Redacted(original, u64::from_be_bytes([a, b, c, d, e, f, g, h]))
    }

    /// The event that it is, or is a copy of.
    pub fn event(self) -> Option<EventId> {
        match self {
            Self::Claim(_) => None,
            Self::Event(id) | Self::Redacted(id, _) => Some(id),
        }
    }
}

pub fn format_blob() -> Vec<u8> {
    format!("version = {FORMAT_VERSION}\n").into_bytes()
}

/// The format version of a tree, or `None` if it is not a memory tree.
pub fn format_version(git: &Git, tree: Oid) -> Result<Option<u32>> {
    #[derive(serde::Deserialize)]
    struct Format {
        version: u32,
    }

    let Some(entry) = git.entry_at(tree, FORMAT_PATH)?.filter(|entry| entry.mode.is_blob()) else {
        return Ok(None);
    };
    Ok(toml::from_slice::<Format>(&git.blob(entry.id)?).ok().map(|format| format.version))
}

fn directory(key: &str) -> String {
    format!("{KEYS_DIRECTORY}/{}/{}", &key[..2], &key[2..3])
}

pub fn path(key: KeyId, item: Item) -> Vec<u8> {
    let key = key.to_string();
    let (id, kind) = match item {
        Item::Claim(id) => (id.to_string(), ".claim"),
        Item::Event(id) => (id.to_string(), ".event"),
        Item::Redacted(id, hash) => (format!("{id}.{hash:016x}"), ".redacted"),
    };
    [KEYS_DIRECTORY, "/", &key[..2], "/", &key[2..3], "/", &key, ".", &id, kind]
        .concat()
        .into_bytes()
}

/// What the path names, if this version knows it.
pub fn parse_path(path: &[u8]) -> Option<(KeyId, Item)> {
    let (fan_out, name) =
        path.strip_prefix(KEYS_DIRECTORY.as_bytes())?.split_at_checked("/ab/c/".len())?;
    let parsed = parse_name(name)?;
    let is_in_place = *fan_out == [b'/', name[0], name[1], b'/', name[2], b'/'];
    if is_in_place { Some(parsed) } else { None }
}

fn parse_name(name: &[u8]) -> Option<(KeyId, Item)> {
    let mut parts = name.splitn(3, |byte| *byte == b'.');
    let key = KeyId::from_hex(parts.next()?)?;
    let id = parts.next()?;
    match parts.next()? {
        b"claim" => Some((key, Item::Claim(ClaimId::from_hex(id)?))),
        b"event" => Some((key, Item::Event(EventId::from_hex(id)?))),
        rest => {
            let digits = std::str::from_utf8(rest.strip_suffix(b".redacted")?).ok()?;
            let hash = u64::from_str_radix(digits, 16).ok()?;
            let is_canonical = format!("{hash:016x}") == digits;
            if is_canonical {
                Some((key, Item::Redacted(EventId::from_hex(id)?, hash)))
            } else {
                None
            }
        }
    }
}

/// The key's known entries in one tree.
pub fn items(git: &Git, tree: Oid, key: KeyId) -> Result<Vec<(Item, Oid)>> {
    items_starting_with(git, tree, &key.to_string())
}

/// The entries in which the tree has the event: whole, redacted, or both.
pub fn forms_of(git: &Git, tree: Oid, key: KeyId, event: EventId) -> Result<Vec<(Item, Oid)>> {
    items_starting_with(git, tree, &format!("{key}.{event}"))
}

fn items_starting_with(git: &Git, tree: Oid, start: &str) -> Result<Vec<(Item, Oid)>> {
    let Some(leaf) =
        git.entry_at(tree, directory(start).as_bytes())?.filter(|entry| entry.mode.is_tree())
    else {
        return Ok(Vec::new());
    };
    let known = |(name, entry): (&[u8], Leaf)| {
        let (_, item) = parse_name(name)?;
        if entry.mode.is_blob() { Some((item, entry.id)) } else { None }
    };
    Ok(git.tree(leaf.id)?.starting_with(start.as_bytes()).filter_map(known).collect())
}

/// Adds to the log what the tree holds of the key.
pub fn read_into(git: &Git, tree: Oid, key: KeyId, log: &mut KeyLog) -> Result<()> {
    for (item, blob) in items(git, tree, key)? {
        match item {
            Item::Claim(id) if !log.claims.contains_key(&id) => {
                log.claims.insert(id, Arc::new(parsed(git, blob, Claim::from_blob)?));
            }
            Item::Event(id) if !log.has_whole(&id) => {
                log.add_event(id, Arc::new(parsed(git, blob, Event::from_blob)?));
            }
            Item::Redacted(id, hash) if !log.has_whole(&id) => {
                let (copy, length) =
                    parsed(git, blob, |bytes| Ok((Event::from_blob(bytes)?, bytes.len())))?;
                log.add_redacted(id, Arc::new(copy), (length, hash));
            }
            _ => {}
        }
    }
    log.drop_circular_copies();
    Ok(())
}

pub fn any_claim(git: &Git, tree: Oid, key: KeyId) -> Result<Option<Claim>> {
    let first = items(git, tree, key)?.into_iter().find(|(item, _)| matches!(item, Item::Claim(_)));
    first.map(|(_, blob)| parsed(git, blob, Claim::from_blob)).transpose()
}

fn parsed<T>(git: &Git, blob: Oid, parse: fn(&[u8]) -> Result<T, String>) -> Result<T> {
    parse(&git.blob(blob)?)
        .map_err(|cause| Error::damaged(format!("cannot read the blob {blob}: {cause}")))
}

pub fn read(git: &Git, tree: Oid, key: KeyId) -> Result<KeyLog> {
    let mut log = KeyLog::default();
    read_into(git, tree, key, &mut log)?;
    Ok(log)
}
