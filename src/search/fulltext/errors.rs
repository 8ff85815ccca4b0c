//! Whether a text quotes an error, and is not merely about the same things.

use std::collections::HashSet;

/// So many words in a row make a quotation, if enough of them are not those of any error.
const RUN: usize = 3;
const LONG_RUN: usize = 4;
const SHORTEST_CODE: usize = 4;

const WORDS_OF_ANY_ERROR: &str = "a after all an and any are arguments as at be been before build \
    but by call can cannot code command compile could did directory do does e err error errors \
    exception exist exit exited expect expected fail failed failing fails failure failures fatal \
    file files find for found from go got has have if in invalid is it its last line missing module \
    most must name no not npm of ok on only open or package pass passed path problem problems read \
    recent run script setup should status such t task test tests that the this to traceback type \
    unable undefined unexpected unknown use used value warning warnings was were when with";
/// Codes that errors of every kind have.
const CODES_OF_ANY_ERROR: [&str; 4] = ["ENOENT", "ELIFECYCLE", "ERROR", "ERRORS"];

pub fn is_of_any_error(word: &str) -> bool {
    WORDS_OF_ANY_ERROR.split(' ').any(|common| common == word)
}

/// What sets an error apart from others: its codes, and runs of its words.
pub struct Distinctive {
    codes: HashSet<String>,
    runs: HashSet<String>,
}

impl Distinctive {
    /// `rules` are the names of the linter's rules that the lines break.
    pub fn of<'a>(lines: &[String], rules: impl Iterator<Item = &'a str>) -> Self {
        let mut codes: HashSet<String> = rules.flat_map(last_names).map(str::to_owned).collect();
        let mut runs = HashSet::new();
        for line in lines {
            codes.extend(names(line).filter(|name| is_code(name)).map(str::to_owned));
            let words = words(line);
            for (length, least_own) in [(RUN, 2), (LONG_RUN, 1)] {
                for run in words.windows(length) {
                    if run.iter().filter(|word| !is_of_any_error(word)).count() >= least_own {
                        runs.insert(run.join(" "));
                    }
                }
            }
        }
        Self { codes, runs }
    }

    pub fn is_empty(&self) -> bool {
        self.codes.is_empty() && self.runs.is_empty()
    }

    pub fn is_in(&self, text: &str) -> bool {
        let words = words(text);
        let mut runs = words.windows(RUN).chain(words.windows(LONG_RUN));
        names(text).any(|name| self.codes.contains(name))
            || runs.any(|run| self.runs.contains(&run.join(" ")))
    }
}

fn names(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_' && c != '-')
}

/// A rule is called by its own name, without that of its plugin. A plain word would be a topic.
fn last_names(rule: &str) -> Option<&str> {
    names(rule).last().filter(|name| !is_of_any_error(name))
}

/// As `EADDRINUSE`, `ERR_REQUIRE_ESM`, `TS2540` or `ModuleNotFoundError`.
fn is_code(name: &str) -> bool {
    let capitals = name.chars().filter(char::is_ascii_uppercase).count();
    let digits = name.chars().filter(char::is_ascii_digit).count();
    let is_errno = name.starts_with('E') && capitals == name.len() || name.starts_with("ERR_");
    let is_numbered =
        digits >= 3 && capitals + digits == name.len() && name.starts_with(char::is_alphabetic);
    let is_class = capitals >= 3 && (name.ends_with("Error") || name.ends_with("Exception"));
    name.len() >= SHORTEST_CODE
        && (is_errno || is_numbered || is_class)
        && !CODES_OF_ANY_ERROR.contains(&name)
}

/// A path is one word, or every note that names it would quote the error.
fn words(text: &str) -> Vec<String> {
    let bare =
        text.split_whitespace().map(|word| word.trim_matches(|c: char| !c.is_alphanumeric()));
    bare.filter(|word| word.contains(char::is_alphabetic)).map(str::to_lowercase).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_note_must_quote_the_error() {
        let lines = [
            "Error: listen EADDRINUSE: address already in use :::3000".to_owned(),
            "open src/db/pool.ts: no such file or directory".to_owned(),
        ];
        let error = Distinctive::of(&lines, ["@typescript-eslint/no-unused-vars"].into_iter());
        for note in
            ["On `EADDRINUSE`, wait", "If it says \"Address already in use\"", "no-unused-vars"]
        {
            assert!(error.is_in(note), "{note}");
        }
        for note in ["The address to listen on is in src/db/pool.ts", "No such file or directory"] {
            assert!(!error.is_in(note), "{note}");
        }
    }
}
