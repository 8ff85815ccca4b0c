//! The settings between `---` lines at the top of a Markdown file.

use std::collections::HashSet;

use saphyr::{MarkedYaml, Scalar, YamlData};

use super::yaml;

#[derive(Debug, Default)]
pub struct FrontMatter {
    /// Names and values, in order. A list is joined by commas, and a nested name by dots.
    pub settings: Vec<(String, String)>,
}

impl FrontMatter {
    /// Reads the front matter and blanks its lines, so that line numbers stay.
    pub fn take(lines: &mut [&str]) -> Self {
        let Some((mut found, mut end)) = block(lines) else { return Self::default() };
        // Cursor puts a block of its own above the one that a rule came with.
        if let Some((second, length)) = block(&lines[end..])
            && (found.says_nothing() || found.shares_a_name_with(&second))
        {
            found.override_with(second);
            end += length;
        }
        lines[..end].fill("");
        found
    }

    /// The value of a setting, unless it is empty.
    pub fn get(&self, wanted: &str) -> Option<&str> {
        let (_, value) = self.settings.iter().find(|(name, _)| name == wanted)?;
        if value.is_empty() { None } else { Some(value) }
    }

    fn says_nothing(&self) -> bool {
        self.settings.iter().all(|(_, value)| matches!(value.as_str(), "" | "false"))
    }

    fn shares_a_name_with(&self, other: &Self) -> bool {
        let names: HashSet<&String> = self.settings.iter().map(|(name, _)| name).collect();
        other.settings.iter().any(|(name, _)| names.contains(name))
    }

    fn override_with(&mut self, mut later: Self) {
        later.settings.retain(|(_, value)| !value.is_empty());
        let names: HashSet<&String> = later.settings.iter().map(|(name, _)| name).collect();
        self.settings.retain(|(name, _)| !names.contains(name));
        self.settings.append(&mut later.settings);
    }
}

/// The block that the lines start with, and how many lines it takes.
fn block(lines: &[&str]) -> Option<(FrontMatter, usize)> {
    let opening = lines.iter().position(|line| !without_padding(line).is_empty())?;
    if without_padding(lines[opening]) != "---" {
        return None;
    }
    let below = &lines[opening + 1..];
    let length = below.iter().position(|line| matches!(line.trim_end(), "---" | "..."))?;
    let settings = settings_in(&below[..length])?;
    Some((FrontMatter { settings }, opening + length + 2))
}

fn without_padding(line: &str) -> &str {
    line.trim_start_matches('\u{feff}').trim_end()
}

/// `None` for Markdown that only stands between two rules.
fn settings_in(lines: &[&str]) -> Option<Vec<(String, String)>> {
    if lines.iter().all(|line| line.trim().is_empty()) {
        return Some(Vec::new());
    }
    if let Some(settings) = read_as_yaml(lines) {
        let (first_name, _) = settings.first()?;
        return if is_name(first_name) { Some(settings) } else { None };
    }
    // Cursor leaves globs such as `*.ts` unquoted. That must not spoil the settings beside them.
    let first = lines.iter().position(|line| !without_comment(line).is_empty())?;
    if ends_in_prose(lines) {
        return None;
    }
    let mut settings = Vec::new();
    for setting in lines[first..].chunk_by(|_, next| name_and_value(next).is_none()) {
        name_and_value(setting[0])?;
        settings.extend(read_as_yaml(setting).or_else(|| read_leniently(setting))?);
    }
    Some(settings)
}

/// Whether a paragraph of its own follows the last line that looks like a setting.
fn ends_in_prose(lines: &[&str]) -> bool {
    let Some(last) = lines.iter().rposition(|line| name_and_value(line).is_some()) else {
        return true;
    };
    let awaits_list = without_comment(lines[last]).ends_with(':');
    let is_prose = |line: &&str| {
        let is_list = awaits_list && line.starts_with("- ");
        !line.is_empty() && !line.starts_with([' ', '\t', '#']) && !is_list
    };
    lines[last..].iter().skip_while(|line| !line.trim().is_empty()).any(is_prose)
}

fn read_as_yaml(lines: &[&str]) -> Option<Vec<(String, String)>> {
    let text = lines.join("\n");
    let documents = yaml::documents(&text).ok()?;
    let source: Vec<char> = text.chars().collect();
    flattened(documents.first()?, &source)
}

/// The settings of a mapping, and of those nested in it.
fn flattened(mapping: &MarkedYaml, source: &[char]) -> Option<Vec<(String, String)>> {
    let YamlData::Mapping(entries) = &mapping.data else { return None };
    let mut settings = Vec::new();
    for (name, value) in entries {
        let name = as_text(name, source)?;
        if value.data.is_mapping() {
            for (inner, text) in flattened(value, source)? {
                settings.push((format!("{name}.{inner}"), text));
            }
        } else {
            settings.push((name, as_text(value, source)?));
        }
    }
    Some(settings)
}

fn as_text(node: &MarkedYaml, source: &[char]) -> Option<String> {
    match &node.data {
        YamlData::Value(Scalar::Null) => Some(String::new()),
        YamlData::Value(Scalar::String(text)) => Some(text.trim().to_owned()),
        // As it is written, since a version `1.10` is not `1.1`.
        YamlData::Value(_) => {
            let written = source.get(node.span.start.index()..node.span.end.index())?;
            Some(written.iter().collect())
        }
        YamlData::Sequence(items) => {
            let texts: Option<Vec<String>> =
                items.iter().map(|item| as_text(item, source)).collect();
            Some(texts?.join(", "))
        }
        YamlData::Mapping(_) => {
            let settings = flattened(node, source)?.into_iter();
            let texts: Vec<String> =
                settings.map(|(name, text)| format!("{name}: {text}")).collect();
            Some(texts.join(", "))
        }
        // What YAML takes for a tag is a glob such as `!*.md`.
        _ => None,
    }
}

/// One setting that is not valid YAML, with the lines that carry it on.
fn read_leniently(lines: &[&str]) -> Option<Vec<(String, String)>> {
    let (name, first_value) = name_and_value(without_comment(lines.first()?))?;
    let mut settings = vec![(name.to_owned(), first_value.to_owned())];
    for line in &lines[1..] {
        let line = without_comment(line).trim_start();
        let (_, value) = settings.last_mut()?;
        if let Some(item) = line.strip_prefix("- ") {
            let separator = if value.is_empty() { "" } else { ", " };
            value.extend([separator, without_quotes(item.trim())]);
        } else if first_value.is_empty()
            && let Some((inner, text)) = name_and_value(line)
        {
            settings.push((format!("{name}.{inner}"), text.to_owned()));
        } else if !line.is_empty() {
            value.extend([" ", line]);
        }
    }
    for (_, value) in &mut settings {
        let text = value.trim();
        let list = text.strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
        *value = list.unwrap_or(without_quotes(text)).trim().to_owned();
    }
    Some(settings)
}

fn name_and_value(line: &str) -> Option<(&str, &str)> {
    let (name, value) = line.split_once(':')?;
    let is_address = value.starts_with("//");
    if is_name(name.trim_end()) && !is_address {
        Some((name.trim_end(), value.trim()))
    } else {
        None
    }
}

fn is_name(text: &str) -> bool {
    text.starts_with(|c: char| c.is_alphanumeric() || c == '_')
        && text.chars().all(|c| c.is_alphanumeric() || "_-.".contains(c))
}

/// As in YAML, a comment starts at a `#` that opens its line or follows white space.
fn without_comment(line: &str) -> &str {
    let mut marks = line.match_indices('#').map(|(at, _)| at);
    let start = marks.find(|at| *at == 0 || line[..*at].ends_with([' ', '\t']));
    line[..start.unwrap_or(line.len())].trim_end()
}

fn without_quotes(text: &str) -> &str {
    let inside = |quote| text.strip_prefix(quote)?.strip_suffix(quote);
    inside('"').or_else(|| inside('\'')).unwrap_or(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The settings that have a value, and what is left of the text.
    fn read(text: &str) -> (String, String) {
        let mut lines: Vec<&str> = text.lines().collect();
        let mut settings = FrontMatter::take(&mut lines).settings;
        settings.retain(|(_, value)| !value.is_empty());
        let shown: Vec<String> =
            settings.iter().map(|(name, value)| format!("{name}={value}")).collect();
        (shown.join("; "), lines.join("\n").trim_start().to_owned())
    }

    #[test]
    fn settings_are_yaml_or_what_cursor_writes() {
        for (block, expected) in [
            ("", ""),
            ("# Why\nglobs: src/*.js # and no more", "globs=src/*.js"),
            ("a: \"x: #1 \\\"y\\\"\"\n'b': 'it''s'", "a=x: #1 \"y\"; b=it's"),
            ("paths:\n  - 'a/**' # one\n  # none\n  - b", "paths=a/**, b"),
            ("paths: [\"[id]/a\",\n  \"b/[x]\"]", "paths=[id]/a, b/[x]"),
            ("a: >\n  one\n\n  two\nb: |\n  ---\n  # c", "a=one\ntwo; b=---\n# c"),
            ("é: ü\nversion: 1.10\non: true\nnone: null", "é=ü; version=1.10; on=true"),
            ("metadata: { type: user }", "metadata.type=user"),
            ("a: \"x #1\"\nglobs: *.ts, **/*.{c,h} # why", "a=x #1; globs=*.ts, **/*.{c,h}"),
            ("globs: [*.ts, *.js]", "globs=*.ts, *.js"),
            ("globs: !test/**", "globs=!test/**"),
            ("globs:*.ts", "globs=*.ts"),
            ("a: When: one,\n\nor two\nglobs: *.ts", "a=When: one, or two; globs=*.ts"),
            ("paths:\n\n- *.ts", "paths=*.ts"),
            ("paths:\n- **/*.ts # one\n- \"b\"", "paths=**/*.ts, b"),
            ("a: Use when: ever\nit fits\nb: c", "a=Use when: ever it fits; b=c"),
            ("metadata:\n  why: a: b\n  type: user", "metadata.why=a: b; metadata.type=user"),
        ] {
            let text = format!("---\n{block}\n---\nBody");
            let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
            for text in [text, windows] {
                assert_eq!(read(&text), (expected.into(), "Body".into()), "{text:?}");
            }
        }
    }

    #[test]
    fn a_second_block_overrides_the_first() {
        for (text, expected) in [
            (
                "---\na:\nglobs:\non: false\n---\n---\nglobs: *.ts\non: true\n---",
                "globs=*.ts; on=true",
            ),
            ("---\n---\n\n---\nglobs: a\n...", "globs=a"),
            ("---\na: 1\nglobs: a\n---\n---\na: 2\nglobs:\n---", "globs=a; a=2"),
        ] {
            assert_eq!(
                read(&format!("{text}\nBody")),
                (expected.into(), "Body".into()),
                "{text:?}"
            );
        }
    }

    #[test]
    fn markdown_between_rules_is_no_front_matter() {
        for body in [
            "---\nJust prose.\n---",
            "---\n# Title\n---",
            "---\n- One\n- Two\n---",
            "---\nRead this: it matters.\n---",
            "---\nhttps://example.com\n---",
            "---\nNote: take care.\n\nMore prose.\n\n---",
            "---\nnever: closed",
            "Text\n\n---\na: b\n---",
        ] {
            assert_eq!(read(body), (String::new(), body.into()));
            assert_eq!(read(&format!("---\nx: y\n---\n{body}")), ("x=y".into(), body.into()));
        }
        let body = "---\nNote: take care.\n---";
        assert_eq!(read(&format!("---\nx: y\n---\n{body}")), ("x=y".into(), body.into()));
    }

    #[test]
    fn deep_nesting_is_read_as_text() {
        let deep = "- ".repeat(50_000);
        assert_eq!(read(&format!("---\na:\n{deep}b\n---\nBody")).1, "Body");
    }
}
