//! Adding our server to a TOML settings file and taking it out, around the user's own text.

use serde_json::{Map, Value};
use toml_edit::{Array, DocumentMut, InlineTable, Item, Table, TableLike, value};

use super::json::from_table;
use super::{SERVER_NAME, additions, foreign_server, runs_our_server};
use crate::error::{Error, Result};
use crate::harness::Server;

pub fn add_server(text: &str, server: &Server) -> Result<String> {
    let mut document = parse(text)?;
    let mut parent = Table::new();
    parent.set_implicit(true);
    let servers = document.entry(server.key).or_insert(Item::Table(parent));
    let servers = servers
        .as_table_like_mut()
        .ok_or_else(|| Error::input(format!("`{}` is not a table", server.key)))?;
    let mut is_changed = false;
    if !servers.contains_key(SERVER_NAME) {
        let mut entry = Table::new();
        let fields = from_table(server.entry).as_object().cloned().unwrap_or_default();
        is_changed = fill(&mut entry, &fields);
        servers.insert(SERVER_NAME, Item::Table(entry));
    }
    let entry = servers.get_mut(SERVER_NAME).filter(|entry| is_our_server(entry));
    let entry = entry.and_then(Item::as_table_like_mut).ok_or_else(foreign_server)?;
    is_changed |= fill(entry, &additions(server));
    Ok(if is_changed { print(&document, text) } else { text.to_owned() })
}

/// Adds the fields and the items of lists that are missing, and says whether any were. A value that
/// is there stays.
fn fill(table: &mut dyn TableLike, wanted: &Map<String, Value>) -> bool {
    let mut is_changed = false;
    for (name, field) in wanted {
        if !table.contains_key(name) {
            let start = match field {
                Value::Object(_) => value(InlineTable::new()),
                Value::Array(_) => value(Array::new()),
                word => value(word.as_str().unwrap_or_default()),
            };
            table.insert(name, start);
            is_changed = true;
        }
        let Some(item) = table.get_mut(name) else { continue };
        if let Value::Object(wanted) = field
            && let Some(inner) = item.as_table_like_mut()
        {
            is_changed |= fill(inner, wanted);
        }
        if let Value::Array(words) = field
            && let Some(list) = item.as_array_mut()
        {
            for word in words.iter().filter_map(Value::as_str) {
                if !list.iter().any(|listed| listed.as_str() == Some(word)) {
                    list.push(word);
                    is_changed = true;
                }
            }
        }
    }
    is_changed
}

pub fn remove_server(text: &str, server: &Server) -> Result<String> {
    let mut document = parse(text)?;
    let servers = document.get_mut(server.key).and_then(Item::as_table_like_mut);
    let Some(servers) = servers else { return Ok(text.to_owned()) };
    if !servers.get(SERVER_NAME).is_some_and(is_our_server) {
        return Ok(text.to_owned());
    }
    // Comments above the table's header would go with it.
    let removed = servers.remove(SERVER_NAME);
    let above = removed.as_ref().and_then(|entry| entry.as_table()?.decor().prefix()?.as_str());
    if let Some(comments) = above.filter(|above| above.contains('#')) {
        let trailing = format!("{comments}{}", document.trailing().as_str().unwrap_or_default());
        document.set_trailing(trailing);
    }
    Ok(print(&document, text))
}

fn is_our_server(entry: &Item) -> bool {
    let field = |name: &str| entry.get(name).map(Item::to_string).unwrap_or_default();
    runs_our_server(&format!("{} {}", field("command"), field("args")))
}

fn parse(text: &str) -> Result<DocumentMut> {
    text.parse().map_err(|cause: toml_edit::TomlError| {
        let before = cause.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
        Error::input(format!(
            "not valid TOML: {} on line {}",
            cause.message(),
            before.matches('\n').count() + 1
        ))
    })
}

/// `toml_edit` ends every line with a bare line feed.
fn print(document: &DocumentMut, old: &str) -> String {
    let text = document.to_string();
    if old.contains("\r\n") { text.replace("\r\n", "\n").replace('\n', "\r\n") } else { text }
}
