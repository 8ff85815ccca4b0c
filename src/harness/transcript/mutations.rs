//! A document that is kept as a log of changes to it, as VS Code keeps a chat.

use std::io;
use std::path::Path;

use super::records::{Records, each_value};
use super::{Json, Reading};

/// Real paths have five steps. Without a limit, a log could nest a value without end.
const LONGEST_PATH: usize = 16;

// The kinds of change, by their numbers in the log.
const INITIAL: usize = 0;
const SET: usize = 1;
const PUSH: usize = 2;
const DELETE: usize = 3;

/// The document as it stands after the last whole line.
pub(super) fn replay(path: &Path, reading: &mut Reading) -> io::Result<Json<'static>> {
    let mut records = Records::open(path)?;
    let mut document = Json::Null;
    while let Some(line) = records.next_document()? {
        if line.is_too_long {
            return Err(io::Error::other("it has a line of over 64 MiB"));
        }
        let mut fits = true;
        let is_json = each_value(line.bytes, &mut |change| {
            fits &= apply(&mut document, change).is_some();
        });
        if !is_json && line.is_ended {
            reading.skip("line that is not JSON");
        } else if !is_json {
            reading.skip("half-written last line, left for the next run");
        } else if !fits {
            reading.skip("change that does not fit its document");
        } else if line.is_shortened {
            reading.skip_long_string();
        }
    }
    Ok(document)
}

/// `None` if the change does not fit the document.
fn apply(document: &mut Json<'static>, change: &Json) -> Option<()> {
    let path = change["k"].items();
    let kind = change["kind"].count()?;
    if path.len() > LONGEST_PATH || (path.is_empty() && kind != INITIAL) {
        return None;
    }
    let target = path.iter().try_fold(document, child)?;
    match kind {
        INITIAL | SET => *target = change["v"].owned(),
        PUSH => {
            let mut items = match std::mem::take(target) {
                Json::List(items) => items,
                _ => Vec::new(),
            };
            items.truncate(change["i"].count().unwrap_or(usize::MAX));
            items.extend(change["v"].items().iter().map(Json::owned));
            *target = Json::List(items);
        }
        DELETE => *target = Json::Null,
        _ => return None,
    }
    Some(())
}

/// What the list or object holds under this key. A place is made for a new entry.
fn child<'a>(holder: &'a mut Json<'static>, key: &Json) -> Option<&'a mut Json<'static>> {
    match (holder, key) {
        (Json::List(items), _) => {
            let at = key.count()?;
            if at == items.len() {
                items.push(Json::Null);
            }
            items.get_mut(at)
        }
        (Json::Object(fields), Json::Text(name)) => {
            let at = fields.iter().position(|(field, _)| field == name).unwrap_or_else(|| {
                fields.push((name.to_string().into(), Json::Null));
                fields.len() - 1
            });
            Some(&mut fields[at].1)
        }
        _ => None,
    }
}
