//! AGENTS.md and the other rules files: one note for each rule or section.

use std::ops::Range;

use pulldown_cmark::{HeadingLevel, Tag};

use super::markdown::{at_depth, between_rules, blocks, plain};
use super::{Note, Reading, Remark};
use crate::harness::instructions::{
    SCOPE_LINE, is_for_its_folder, mentioned_files, project_of_rule,
};
use crate::loremd::section::{BEGIN_PREFIX, END};
use crate::model::frozen;
use crate::support::front_matter::FrontMatter;
use crate::support::markdown::FencedBlocks;
use crate::support::text::LineIndex;

const CATEGORY: &str = "convention";

/// How much of a bullet goes into its title.
const TITLE_WORDS: usize = 8;
const TITLE_CHARACTERS: usize = 80;
const HEADING_CHARACTERS: usize = 120;

const GLOB_SETTINGS: [&str; 3] = ["globs", "paths", "applyTo"];
const MOST_GLOBS: usize = 32;

pub fn read(file: &str, text: &str, reading: &mut Reading) {
    let mut lines: Vec<&str> = text.lines().collect();
    let settings = FrontMatter::take(&mut lines).settings;
    let fences = FencedBlocks::of(&lines.join("\n"));
    blank_own_sections(file, &mut lines, &fences, reading);
    let imports = blank_imports(&mut lines, &fences, &mentioned_files(text));
    let text = with_plain_markers(&lines, &fences);
    let index = LineIndex::of(&text);
    let globs = globs(file, &settings);
    let applies_to = if globs.is_empty() {
        String::new()
    } else {
        format!("{SCOPE_LINE}`{}`.", globs.join("`, `"))
    };
    let scope = scope(file, &globs);
    let remarks = remarks(&settings);

    let passages = passages(file, &text);
    if passages.is_empty() && imports == 0 {
        reading.notices.push(format!("{file} holds no rule or section"));
    }
    for Passage { title, body, bytes } in passages {
        let source = &text[bytes.clone()];
        let first = index.line(bytes.end - source.trim_start().len());
        let last = index.line(bytes.start + source.trim_end().len());
        reading.notes.push(Note {
            file: file.to_owned(),
            lines: Some((first, last)),
            title,
            category: CATEGORY.into(),
            body: format!("{}{applies_to}", body.trim_end()),
            remarks: remarks.clone(),
            scope: scope.clone(),
            ..Note::default()
        });
    }
}

/// A section or a bullet, which becomes one note.
struct Passage {
    title: String,
    body: String,
    /// Where it stands in its file.
    bytes: Range<usize>,
}

fn passages(file: &str, text: &str) -> Vec<Passage> {
    let mut passages = Vec::new();
    for (heading, whole) in sections(file, text) {
        let bytes = shifted(between_rules(&text[whole.clone()]), whole.start);
        let section = &text[bytes.clone()];
        let bullets = bullets(section);
        if bullets.is_empty() {
            let body = section.trim_matches('\n').to_owned();
            passages.push(Passage { title: heading, body, bytes });
            continue;
        }
        for bullet in bullets {
            passages.push(bullet_passage(&heading, text, shifted(bullet, bytes.start)));
        }
    }
    passages.retain(|passage| !passage.body.trim().is_empty());
    passages
}

fn shifted(range: Range<usize>, by: usize) -> Range<usize> {
    range.start + by..range.end + by
}

/// The settings that have no field of their own.
fn remarks(settings: &[(String, String)]) -> Vec<Remark> {
    settings
        .iter()
        .filter(|(name, value)| !GLOB_SETTINGS.contains(&name.as_str()) && !value.is_empty())
        .map(|(name, value)| Remark::comment(format!("{name}: {value}"), Default::default()))
        .collect()
}

/// What `export` wrote came from memory, and must not go back in as new notes.
fn blank_own_sections(
    file: &str,
    lines: &mut [&str],
    fences: &FencedBlocks,
    reading: &mut Reading,
) {
    let mut opened_on = None;
    for (number, line) in (1..).zip(lines) {
        let is_example = fences.contains(number) || line.starts_with("    ");
        if opened_on.is_none() && !is_example && line.trim_start().starts_with(BEGIN_PREFIX) {
            opened_on = Some(number);
        }
        if opened_on.is_some() {
            if line.trim_end().ends_with(END) {
                opened_on = None;
            }
            *line = "";
        }
    }
    if let Some(line) = opened_on {
        reading.notices.push(format!("{file}:{line}: skipped the rest, since `{END}` is missing"));
    }
}

/// Blanks the lines that only take in another file, and counts them.
fn blank_imports(lines: &mut [&str], fences: &FencedBlocks, mentioned: &[String]) -> usize {
    let mut imports = 0;
    for (number, line) in (1..).zip(lines) {
        let content = line.trim_start_matches(['-', '*', ' ']).trim_end();
        let Some(path) = content.strip_prefix('@') else { continue };
        let is_import = path.contains(['.', '/']) && mentioned.iter().any(|named| named == path);
        if is_import && !fences.contains(number) {
            *line = "";
            imports += 1;
        }
    }
    imports
}

/// Joins the lines. Text pasted from a web page may have a no-break space after a bullet or a
/// heading's mark, which Markdown would then not see as one.
fn with_plain_markers(lines: &[&str], fences: &FencedBlocks) -> String {
    let mut mended = Vec::new();
    for (number, line) in (1..).zip(lines) {
        let (lead, rest) = line.split_once('\u{a0}').unwrap_or_default();
        let marker = lead.trim_start();
        let is_heading = !marker.is_empty() && marker.chars().all(|c| c == '#');
        if (is_heading || matches!(marker, "-" | "*" | "+")) && !fences.contains(number) {
            mended.push(format!("{lead} {rest}"));
        } else {
            mended.push(line.to_string());
        }
    }
    mended.join("\n")
}

/// As they are written. There are none for rules that hold everywhere.
fn globs(file: &str, settings: &[(String, String)]) -> Vec<String> {
    let mut globs = Vec::new();
    // Cursor then pays no heed to the globs.
    let is_always = settings.iter().any(|(name, value)| name == "alwaysApply" && value == "true");
    let lists =
        settings.iter().filter(|(name, _)| !is_always && GLOB_SETTINGS.contains(&name.as_str()));
    for (_, list) in lists {
        for written in split_outside_braces(list) {
            let glob = written.trim().trim_matches(['"', '\'']).trim();
            if !glob.is_empty() {
                globs.push(glob.to_owned());
            }
        }
    }
    if globs.is_empty()
        && is_for_its_folder(file)
        && let Some((directory, _)) = file.rsplit_once('/')
        && !directory.starts_with('.')
    {
        globs.push(format!("{directory}/**"));
    }
    globs
}

fn split_outside_braces(list: &str) -> impl Iterator<Item = &str> {
    let mut open_braces = 0;
    list.split(move |c: char| {
        match c {
            '{' => open_braces += 1,
            '}' => open_braces -= 1,
            _ => {}
        }
        c == ',' && open_braces == 0
    })
}

/// The globs as git has them, from the top of the work tree.
fn scope(file: &str, globs: &[String]) -> Vec<String> {
    let project = project_of_rule(file).unwrap_or_default();
    let mut scope = Vec::new();
    for glob in globs.iter().flat_map(|glob| without_braces(glob)).take(MOST_GLOBS) {
        let glob = glob.trim_start_matches('/');
        let any_depth = if glob.contains('/') { "" } else { "**/" };
        scope.push(format!("{project}{any_depth}{glob}"));
    }
    scope
}

/// Git's globs have no `{a,b}`.
fn without_braces(glob: &str) -> Vec<String> {
    let mut pending = vec![glob.to_owned()];
    let mut plain = Vec::new();
    while plain.len() < MOST_GLOBS
        && let Some(glob) = pending.pop()
    {
        // The first closing brace ends an innermost pair.
        if let Some((head, after)) = glob.split_once('}')
            && let Some((before, choices)) = head.rsplit_once('{')
        {
            pending.extend(choices.rsplit(',').map(|choice| format!("{before}{choice}{after}")));
        } else {
            plain.push(glob);
        }
    }
    plain
}

/// The text below each heading, named by that heading and those above it, less the document's
/// title.
fn sections(file: &str, text: &str) -> Vec<(String, Range<usize>)> {
    let mut above: Vec<(HeadingLevel, String)> = Vec::new();
    let mut sections = vec![(file.to_owned(), 0..text.len())];
    for (tag, range) in blocks(text) {
        let Some(Tag::Heading { level, .. }) = tag else { continue };
        above.retain(|(outer, _)| *outer < level);
        above.push((level, frozen::label(&plain(&text[range.clone()]), HEADING_CHARACTERS)));
        let names: Vec<&str> = above
            .iter()
            .filter(|(outer, name)| {
                !name.is_empty() && (*outer == level || *outer != HeadingLevel::H1)
            })
            .map(|(_, name)| name.as_str())
            .collect();
        if let Some((_, previous)) = sections.last_mut() {
            previous.end = range.start;
        }
        let name = if names.is_empty() { file.to_owned() } else { names.join(" / ") };
        sections.push((name, range.end..text.len()));
    }
    sections
}

/// The items of a section that is nothing but bullets. Numbered steps, and lists with prose, belong
/// together.
fn bullets(section: &str) -> Vec<Range<usize>> {
    let blocks = blocks(section);
    let covered: usize =
        blocks.iter().map(|(_, range)| section[range.clone()].split_whitespace().count()).sum();
    let is_all_bullets = blocks.iter().all(|(tag, _)| matches!(tag, None | Some(Tag::List(None))));
    if !is_all_bullets || covered != section.split_whitespace().count() {
        return Vec::new();
    }
    at_depth(section, 1).into_iter().map(|(_, range)| range).collect()
}

fn bullet_passage(heading: &str, file_text: &str, bytes: Range<usize>) -> Passage {
    let written = &file_text[bytes.clone()];
    let after_bullet = written.trim_start().get(1..).unwrap_or_default().trim_start();
    let indent = written.len() - after_bullet.len();
    let lines: Vec<&str> = after_bullet.lines().map(|line| unindented(line, indent)).collect();
    let body = lines.join("\n");

    let words = plain(&body);
    let opening = words.split(' ').take(TITLE_WORDS).collect::<Vec<_>>().join(" ");
    let label = frozen::label(opening.trim_end_matches(['.', ',', ':', ';']), TITLE_CHARACTERS);
    Passage { title: format!("{heading}: {label}"), body, bytes }
}

fn unindented(line: &str, most_spaces: usize) -> &str {
    let spaces = line.len() - line.trim_start_matches(' ').len();
    &line[spaces.min(most_spaces)..]
}

#[cfg(test)]
mod tests {
    use super::*;

    fn notes(text: &str) -> Vec<Note> {
        let mut reading = Reading::default();
        read("a.mdc", text, &mut reading);
        reading.notes
    }

    fn bodies(text: &str) -> Vec<String> {
        notes(text).into_iter().map(|note| note.body).collect()
    }

    #[test]
    fn a_marker_or_an_import_in_an_example_is_text() {
        let text =
            "@a.md\n\n- Write:\n  ```\n  <!-- git-lore:begin -->\n  @a.md\n  ```\n- Then stop.";
        assert_eq!(
            bodies(text),
            ["Write:\n```\n<!-- git-lore:begin -->\n@a.md\n```", "Then stop."]
        );
    }

    #[test]
    fn the_globs_of_a_doubled_block_count_and_comments_do_not() {
        let text = "---\ndescription:\nglobs:\nalwaysApply: false\n---\n---\ndescription: \"Flags\"\n\
            globs: src/s.js, *.{c,h} # not tests\n---\n# Flags\n\nUse lower case.\n";
        let notes = notes(text);
        let [note] = &notes[..] else { panic!("{notes:?}") };
        assert_eq!(note.body, "Use lower case.\n\nApplies to `src/s.js`, `*.{c,h}`.");
        assert_eq!(note.scope, ["src/s.js", "**/*.c", "**/*.h"]);
        assert_eq!(note.lines, Some((12, 12)));
        let remarks: Vec<&str> = note.remarks.iter().map(|remark| &*remark.text).collect();
        assert_eq!(remarks, ["alwaysApply: false", "description: Flags"]);
    }

    #[test]
    fn a_rule_between_sections_is_no_part_of_a_note() {
        let text =
            "---\n# A\n\n---\n\n## B\n- One\n- Two\n\n---\n## C\n***\nUp\n\n---\n\nDown\n\n___\n";
        assert_eq!(bodies(text), ["One", "Two", "Up\n\n---\n\nDown"]);
        assert_eq!(bodies("# A\n\n- One\n\n---\n\n- Two\n"), ["One", "Two"]);
    }

    #[test]
    fn a_no_break_space_may_follow_a_marker() {
        let text = "#\u{a0}A\n- One\n-\u{a0}Ten\u{a0}MB\n#\u{a0}B\n```\n-\u{a0}x\n```";
        assert_eq!(bodies(text), ["One", "Ten\u{a0}MB", "```\n-\u{a0}x\n```"]);
    }

    #[test]
    fn a_rule_that_always_applies_has_no_scope() {
        let mut reading = Reading::default();
        read(
            ".cursor/rules/a.mdc",
            "---\nglobs: *.ts\nalwaysApply: true\n---\nUse tabs.\n",
            &mut reading,
        );
        assert_eq!(reading.notes[0].body, "Use tabs.");
    }
}
