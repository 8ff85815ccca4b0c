//! JSON, TOML, XML and YAML as one kind of tree that knows its lines.

use std::collections::HashSet;

use saphyr::{MarkedYaml, Scalar, YamlData};
use serde_json::Value as Json;
use toml::de::{DeTable, DeValue};

use super::{LineIndex, Lines, Parsed};
use crate::support::yaml;

#[derive(Debug, Default, Clone)]
pub struct Node {
    /// Its name in the table that holds it.
    pub name: String,
    pub lines: Lines,
    value: Content,
}

#[derive(Debug, Default, Clone)]
enum Content {
    Text(String),
    List(Vec<Node>),
    Table(Vec<Node>),
    #[default]
    Other,
}

/// No manifest has anything of interest below this, and the parser recurses.
const XML_DEPTH_LIMIT: usize = 100;

static MISSING: Node = Node { name: String::new(), lines: (1, 1), value: Content::Other };

impl Node {
    pub fn json(text: &str) -> Parsed<Self> {
        let value = serde_json::from_str(text).map_err(|error| error.to_string())?;
        Ok(JsonWalk { text, index: LineIndex::of(text), at: 0 }.node("", &value))
    }

    pub fn toml(text: &str) -> Parsed<Self> {
        let index = LineIndex::of(text);
        let table = DeTable::parse(text).map_err(|error| toml_fault(text, &error))?;
        Ok(from_toml("", &DeValue::Table(table.into_inner()), (1, 1), &index))
    }

    /// The root element. Its attributes and its elements are both entries.
    pub fn xml(text: &str) -> Parsed<Self> {
        if is_nested_too_deeply(text) {
            return Err("it is nested too deeply".into());
        }
        let document = roxmltree::Document::parse(text).map_err(|error| error.to_string())?;
        Ok(from_xml(document.root_element(), &LineIndex::of(text)))
    }

    /// The last document, since a GitLab pipeline may follow a header.
    pub fn yaml(text: &str) -> Parsed<Self> {
        let documents = yaml::documents(text)?;
        Ok(documents.last().map(|document| from_yaml("", document)).unwrap_or_default())
    }

    /// The entry of that name, or an empty node.
    pub fn get(&self, name: &str) -> &Self {
        self.entries().iter().find(|entry| entry.name == name).unwrap_or(&MISSING)
    }

    pub fn text(&self) -> Option<&str> {
        if let Content::Text(text) = &self.value { Some(text) } else { None }
    }

    /// Its own text, or that of the entry which its long form has for it.
    pub fn text_or(&self, name: &str) -> Option<&str> {
        self.text().or_else(|| self.get(name).text())
    }

    pub fn entries(&self) -> &[Self] {
        if let Content::Table(entries) = &self.value { entries } else { &[] }
    }

    pub fn items(&self) -> &[Self] {
        if let Content::List(items) = &self.value { items } else { &[] }
    }

    /// Its own text, or the texts of its list.
    pub fn texts(&self) -> impl Iterator<Item = (&str, Lines)> {
        std::iter::once(self)
            .chain(self.items())
            .filter_map(|node| Some((node.text()?, node.lines)))
    }
}

/// The cause and its line, without the file's text, which may hold anything.
pub fn toml_fault(text: &str, error: &toml::de::Error) -> String {
    let line = error.span().map_or(1, |span| LineIndex::of(text).lines(span).0);
    format!("{} at line {line}", error.message())
}

fn is_nested_too_deeply(xml: &str) -> bool {
    let mut depth = 0_usize;
    for tag in xml.split('<').skip(1).filter_map(|rest| rest.split('>').next()) {
        if tag.starts_with('/') {
            depth = depth.saturating_sub(1);
        } else if !tag.starts_with(['!', '?']) && !tag.ends_with('/') {
            depth += 1;
        }
        if depth > XML_DEPTH_LIMIT {
            return true;
        }
    }
    false
}

/// serde_json keeps order but no places, so each string is looked for after the one before it.
struct JsonWalk<'a> {
    text: &'a str,
    index: LineIndex,
    at: usize,
}

impl JsonWalk<'_> {
    fn pass(&mut self, string: &str) {
        let quoted = Json::from(string).to_string();
        self.at += self.text[self.at..].find(&quoted).map_or(0, |offset| offset + quoted.len());
    }

    fn node(&mut self, name: &str, json: &Json) -> Node {
        let value = match json {
            Json::String(text) => {
                self.pass(text);
                Content::Text(text.clone())
            }
            Json::Array(items) => {
                Content::List(items.iter().map(|item| self.node("", item)).collect())
            }
            Json::Object(entries) => {
                let entry = |(name, json): (&String, _)| {
                    self.pass(name);
                    self.node(name, json)
                };
                Content::Table(entries.iter().map(entry).collect())
            }
            _ => Content::Other,
        };
        Node { name: name.to_owned(), lines: self.index.lines(self.at..self.at), value }
    }
}

fn from_toml(name: &str, toml: &DeValue, lines: Lines, index: &LineIndex) -> Node {
    let child = |name: &str, value: &toml::Spanned<DeValue>| {
        from_toml(name, value.get_ref(), index.lines(value.span()), index)
    };
    let value = match toml {
        DeValue::String(text) => Content::Text(text.to_string()),
        DeValue::Boolean(flag) => Content::Text(flag.to_string()),
        DeValue::Array(items) => Content::List(items.iter().map(|item| child("", item)).collect()),
        DeValue::Table(table) => {
            Content::Table(table.iter().map(|(name, value)| child(name.get_ref(), value)).collect())
        }
        _ => Content::Other,
    };
    Node { name: name.to_owned(), lines, value }
}

fn from_xml(element: roxmltree::Node, index: &LineIndex) -> Node {
    let lines = index.lines(element.range());
    let text = |name: &str, text: &str| Node {
        name: name.into(),
        lines,
        value: Content::Text(text.trim().into()),
    };
    let mut entries: Vec<Node> =
        element.attributes().map(|attribute| text(attribute.name(), attribute.value())).collect();
    for child in element.children().filter(|child| child.is_element()) {
        entries.push(from_xml(child, index));
    }
    let leaf = text(element.tag_name().name(), element.text().unwrap_or_default());
    if entries.is_empty() { leaf } else { Node { value: Content::Table(entries), ..leaf } }
}

/// A table's own entries, then those of the tables that `<<` merges into it.
fn merged(entries: impl Iterator<Item = Node>) -> Vec<Node> {
    let (merges, mut all): (Vec<_>, Vec<_>) = entries.partition(|entry| entry.name == "<<");
    let mut names: HashSet<String> = all.iter().map(|entry| entry.name.clone()).collect();
    let tables = merges.iter().flat_map(|merge| [merge].into_iter().chain(merge.items()));
    for entry in tables.flat_map(Node::entries) {
        if names.insert(entry.name.clone()) {
            all.push(entry.clone());
        }
    }
    all
}

fn from_yaml(name: &str, yaml: &MarkedYaml) -> Node {
    let value = match &yaml.data {
        // Compose has `!override`, and `!reset` to take a value away.
        YamlData::Tagged(tag, inner) if tag.suffix == "override" => from_yaml(name, inner).value,
        YamlData::Value(Scalar::String(text)) => Content::Text(text.to_string()),
        YamlData::Value(Scalar::Integer(number)) => Content::Text(number.to_string()),
        YamlData::Sequence(items) => {
            Content::List(items.iter().map(|item| from_yaml("", item)).collect())
        }
        YamlData::Mapping(entries) => Content::Table(merged(
            entries.iter().filter_map(|(name, value)| entry_from_yaml(name, value)),
        )),
        _ => Content::Other,
    };
    let start = yaml.span.start.line().max(1) as u32;
    // A block's span runs on to the next token, so its length is taken from its text.
    // It starts on the line of the `|`, before its text.
    let more = match &value {
        Content::Text(text) => text.trim_end().matches('\n').count() as u32 + 1,
        _ => 0,
    };
    let end = (start + more).min(yaml.span.end.line() as u32).max(start);
    Node { name: name.to_owned(), lines: (start, end), value }
}

/// An entry starts at its name, which for a table or a list is on the line before the value.
fn entry_from_yaml(name: &MarkedYaml, value: &MarkedYaml) -> Option<Node> {
    let mut entry = from_yaml(name.data.as_str()?, value);
    entry.lines.0 = entry.lines.0.min(name.span.start.line().max(1) as u32);
    Some(entry)
}
