//! A document that is kept as a log of changes to it, as VS Code keeps a chat.

use std::io;
use std::path::Path;

use super::records::{Records, each_value};
use super::{Json, Reading};

/// Real paths have five steps. Without a limit, a log could nest a value without end.
const LONGEST_PATH: usize = 16;

/// The document as it stands after the last whole line.
pub(super) fn replay(path: &Path, reading: &mut Reading) -> io::Result<Json<'static>> {
    let (mut records, mut document) = (Records::open(path)?, Json::Null);
    while let Some(line) = records.next_document()? {
        if line.is_too_long {
            return Err(io::Error::other("it has a line of over 64 MiB"));
        }
        let mut fits = true;
        if !each_value(line.bytes, &mut |change| fits &= apply(&mut document, change).is_some()) {
            reading.skip(match line.is_ended {
                true => "line that is not JSON",
                false => "half-written last line, left for the next run",
            });
        } else if !fits {
            reading.skip("change that does not fit its document");
        } else if line.is_shortened {
            reading.skip_long_string();
        }
    }
    Ok(document)
}

fn apply(document: &mut Json<'static>, change: &Json) -> Option<()> {
    let path = Some(change["k"].items()).filter(|path| path.len() <= LONGEST_PATH)?;
    let kind = change["kind"].count().filter(|kind| *kind == 0 || !path.is_empty())?;
    let target = path.iter().try_fold(document, step)?;
    match kind {
        0 | 1 => *target = change["v"].owned(),
        2 => {
            let mut items = match std::mem::take(target) {
                Json::List(items) => items,
                _ => Vec::new(),
            };
            items.truncate(change["i"].count().unwrap_or(usize::MAX));
            items.extend(change["v"].items().iter().map(Json::owned));
            *target = Json::List(items);
        }
        3 => *target = Json::Null,
        _ => return None,
    }
    Some(())
}

fn step<'a>(holder: &'a mut Json<'static>, key: &Json) -> Option<&'a mut Json<'static>> {
    match (holder, key) {
        (Json::List(items), _) => {
            let at = key.count()?;
            items.extend((at == items.len()).then_some(Json::Null));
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
