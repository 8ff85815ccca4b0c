//! Adding our server to a TOML settings file and taking it out, around the user's own text.

use serde_json::Value;
use toml_edit::{Array, DocumentMut, Item, Table, value};

use super::json::from_table;
use super::{SERVER_NAME, foreign_server, runs_our_server};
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
    match servers.get_mut(SERVER_NAME) {
        Some(entry) if is_our_server(entry) => {
            let is_changed = add_variables(entry, server);
            return Ok(if is_changed { print(&document, text) } else { text.to_owned() });
        }
        Some(_) => return Err(foreign_server()),
        None => {}
    }
    let mut entry = Table::new();
    for (name, field) in from_table(server.entry).as_object().into_iter().flatten() {
        entry[name] = match field {
            Value::Array(words) => value(words.iter().filter_map(Value::as_str).collect::<Array>()),
            word => value(word.as_str().unwrap_or_default()),
        };
    }
    servers.insert(SERVER_NAME, Item::Table(entry));
    Ok(print(&document, text))
}

/// An entry that is there keeps its own settings, and gains the variables that it lacks. Says
/// whether it gained any.
fn add_variables(entry: &mut Item, server: &Server) -> bool {
    let our_entry = from_table(server.entry);
    let Some(wanted) = our_entry["env_vars"].as_array() else { return false };
    let Some(entry) = entry.as_table_like_mut() else { return false };
    let names = entry.entry("env_vars").or_insert(value(Array::new()));
    let Some(names) = names.as_array_mut() else { return false };
    let mut is_changed = false;
    for name in wanted.iter().filter_map(Value::as_str) {
        if !names.iter().any(|listed| listed.as_str() == Some(name)) {
            names.push(name);
            is_changed = true;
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
