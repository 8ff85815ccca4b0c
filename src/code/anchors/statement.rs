//! Whether lines state a claim: that they hold its value, and give it to its key and no other.

use super::drift::tokens;
use crate::model::{Claim, canonical};

/// Values that many lines have, so that only the key's name ties one to a claim.
const BARE: [&str; 12] =
    ["true", "false", "yes", "no", "on", "off", "null", "none", "nil", "0", "1", "-1"];
/// Words of a subject or a predicate that name nothing.
const GENERIC: [&str; 12] =
    ["default", "value", "is", "has", "set", "to", "of", "the", "in", "by", "use", "equal"];
const SEPARATORS: [&str; 4] = [",", ";", "(", "{"];
/// How many words of a subject, and of a predicate, have a bit in [`Words`].
const MOST_WORDS: usize = 24;
/// The bits that stand for the subject and for the predicate, each as one token.
const WHOLE: [Words; 2] = [1 << 62, 1 << 63];

/// Whether the object stands as whole tokens in the text.
pub(super) fn states(text: &str, object: &str) -> bool {
    let wanted = tokens(object);
    let has_word = wanted.iter().any(|token| token.contains(char::is_alphanumeric));
    has_word && tokens(&canonical(text)).windows(wanted.len()).any(|run| run == wanted)
}

/// Whether some of the old texts stated the claim, and none of the new ones does.
pub fn is_unsaid(claim: &Claim, old: &[&str], new: &[&str]) -> bool {
    let was_lost = |says: &dyn Fn(&&str) -> bool| old.iter().any(says) && !new.iter().any(says);
    let mut figures = numbers(&claim.object);
    was_lost(&|text| states(text, &claim.object))
        || was_lost(&|text| assigns(text, claim))
        || figures.any(|figure| was_lost(&|text| numbers(text).any(|number| number == figure)))
}

/// Without 0 and 1, which prose and code share by chance.
fn numbers(text: &str) -> impl Iterator<Item = String> {
    tokens(text)
        .into_iter()
        .filter(|token| token.starts_with(|c: char| c.is_ascii_digit()) && !BARE.contains(token))
        .map(|number| number.replace('_', ""))
}

/// Whether the text holds the value in a place that no other names the key better than.
pub fn assigns(text: &str, claim: &Claim) -> bool {
    let wanted = tokens(&claim.object);
    let is_phrase = claim.object.contains(char::is_whitespace)
        || wanted.iter().any(|token| SEPARATORS.contains(token));
    let is_stated = states(text, &claim.object);
    if is_phrase || !is_stated {
        return is_stated;
    }
    // The first line keeps its indentation, or it would seem to enclose its neighbours.
    let indent = text[..text.len() - text.trim_start().len()].rsplit('\n').next();
    let text = indent.unwrap_or_default().to_owned() + &canonical(text);
    let name = KeyName::of(claim);
    let is_bare = BARE.iter().any(|bare| claim.object.eq_ignore_ascii_case(bare));
    let clauses = name.clauses(&text, &wanted);
    let rivals = rivals_among(&clauses);

    clauses.iter().any(|clause| {
        let Some(named) = clause.value else { return false };
        let is_outdone = rivals.iter().any(|rival| rival.outdoes(clause, named));
        let is_named = match clause.binds {
            // Of `[mypy] strict = true`, the heading alone says nothing about another option.
            Some(_) if is_bare && clause.is_foreign => name.has_last_part(named),
            Some(_) if name.is_constant => name.is_whole(named),
            _ => !is_bare || name.is_whole(named),
        };
        !is_outdone && is_named
    })
}

/// A clause that names some of the key, and assigns another value.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct RivalClause {
    named: Words,
    opens_call: bool,
}

impl RivalClause {
    /// Whether it names the key better than a clause that holds the value does.
    fn outdoes(&self, clause: &Clause, named: Words) -> bool {
        let names_as_much = self.named & named == named;
        let is_better = self.named != named || clause.is_comment;
        // `server = create(app)` says nothing against `app.listen(3000)`.
        let is_comparable = clause.binds.is_some() || !self.opens_call;
        names_as_much && is_better && is_comparable
    }
}

fn rivals_among(clauses: &[Clause]) -> Vec<RivalClause> {
    let mut rivals = Vec::new();
    for clause in clauses.iter().filter(|clause| clause.value.is_none() && !clause.is_comment) {
        if let Some(named) = clause.binds
            && named != 0
        {
            rivals.push(RivalClause { named, opens_call: clause.opens_call });
        }
    }
    rivals.sort_unstable();
    rivals.dedup();
    rivals
}

/// A set of the words of a [`KeyName`], one bit for each.
type Words = u64;

/// What a key is called: the words of its subject and predicate, and each of them whole.
struct KeyName {
    words: Vec<String>,
    whole: [String; 2],
    parts: [Words; 2],
    /// The subject is spelled as code spells a constant.
    is_constant: bool,
}

/// A piece of a line between separators.
struct Clause {
    /// If it assigns something: the words in its left side and in what encloses it.
    binds: Option<Words>,
    /// If it holds the value: the words that lead up to that.
    value: Option<Words>,
    /// What it assigns to has a word that the key lacks.
    is_foreign: bool,
    opens_call: bool,
    is_comment: bool,
}

impl KeyName {
    fn of(claim: &Claim) -> Self {
        let subject = claim.subject.rsplit([':', '.', '#']).next().unwrap_or_default();
        let whole = [subject, &claim.predicate].map(str::to_lowercase);
        let mut words: Vec<String> = Vec::new();
        let parts = [subject, &claim.predicate].map(|text| add_words(text, &mut words));
        let is_constant = subject.contains(char::is_uppercase)
            && subject.chars().all(|c| c.is_uppercase() || c.is_ascii_digit() || c == '_');
        Self { words, whole, parts, is_constant: is_constant && parts[0] != 0 }
    }

    /// Whether the words are all of the predicate's, or of the subject's if the predicate has none.
    fn has_last_part(&self, named: Words) -> bool {
        self.parts.iter().rfind(|part| **part != 0).is_some_and(|part| named & part == *part)
    }

    fn is_foreign(&self, left_side: &[&str]) -> bool {
        let target = left_side.iter().rfind(|token| token.contains(char::is_alphabetic));
        let words = target.map(|target| words_in(target)).unwrap_or_default();
        words.iter().any(|word| !is_generic(word) && !self.words.contains(word))
    }

    /// Whether the words are all of the subject's, or all of the predicate's.
    fn is_whole(&self, named: Words) -> bool {
        self.parts.iter().any(|part| *part != 0 && named & part == *part)
    }

    fn named_in(&self, tokens: &[&str]) -> Words {
        let mut named = 0;
        for token in tokens {
            if !token.starts_with(|c: char| c.is_alphabetic() || c == '_') {
                continue;
            }
            for word in words_in(token) {
                if let Some(at) = self.words.iter().position(|own| *own == word) {
                    named |= 1 << at;
                }
            }
            let token = token.to_lowercase();
            let is_whole = |part: &usize| self.parts[*part] != 0 && self.whole[*part] == token;
            if let Some(part) = (0..WHOLE.len()).find(is_whole) {
                named |= WHOLE[part];
            }
        }
        named
    }

    fn clauses(&self, text: &str, value: &[&str]) -> Vec<Clause> {
        let mut clauses = Vec::new();
        // What the last `[heading]` names.
        let mut section = 0;
        // The lines that enclose this one, by their indentation.
        let mut outer: Vec<(usize, Words)> = Vec::new();
        for line in text.lines().filter(|line| !line.trim().is_empty()) {
            let all = tokens(line);
            let code = line.trim_start();
            let is_comment = ["#", "//", "/*", "* "].iter().any(|mark| code.starts_with(mark));
            let indent = line.len() - code.len();
            if !is_comment {
                while outer.pop_if(|(above, _)| *above >= indent).is_some() {}
            }
            if indent == 0 && all.first() == Some(&"[") && all.last() == Some(&"]") {
                section = self.named_in(&all);
            }
            let enclosing = section | outer.last().map_or(0, |(_, named)| *named);
            self.add_clauses(&all, value, enclosing, is_comment, &mut clauses);
            if !is_comment {
                outer.push((indent, enclosing | self.named_in(&all)));
            }
        }
        clauses
    }

    fn add_clauses(
        &self,
        line: &[&str],
        value: &[&str],
        mut enclosing: Words,
        is_comment: bool,
        clauses: &mut Vec<Clause>,
    ) {
        let mut previous = 0;
        for clause in line.split_inclusive(|token| SEPARATORS.contains(token)) {
            let sign = clause.iter().position(|token| matches!(*token, "=" | ":"));
            let sign = sign.filter(|at| *at > 0 && at + 1 < clause.len());
            let own = self.named_in(clause);
            let found = clause.windows(value.len()).position(|run| run == value);
            clauses.push(Clause {
                binds: sign.map(|at| enclosing | self.named_in(&clause[..at])),
                value: found.map(|at| match sign {
                    Some(sign) if sign < at => enclosing | self.named_in(&clause[..at]),
                    // As in `get("debug", true)`.
                    _ => enclosing | previous | own,
                }),
                is_foreign: sign.is_some_and(|at| self.is_foreign(&clause[..at])),
                opens_call: clause.last() == Some(&"("),
                is_comment,
            });
            if matches!(clause.last(), Some(&("(" | "{"))) {
                enclosing |= own;
            }
            previous = own;
        }
    }
}

/// Adds the text's telling words to those that are known, and gives their bits.
fn add_words(text: &str, known: &mut Vec<String>) -> Words {
    let mut set = 0;
    for word in words_in(text).into_iter().filter(|word| !is_generic(word)).take(MOST_WORDS) {
        let at = known.iter().position(|other| *other == word).unwrap_or(known.len());
        if at == known.len() {
            known.push(word);
        }
        set |= 1 << at;
    }
    set
}

pub(super) fn is_generic(word: &str) -> bool {
    GENERIC.iter().any(|generic| generic.trim_end_matches('s') == word)
}

/// In lower case and without a final `s`, split at marks and where a capital follows a small letter.
pub(super) fn words_in(text: &str) -> Vec<String> {
    let mut spaced = String::new();
    for c in text.chars() {
        if c.is_uppercase() && spaced.ends_with(char::is_lowercase) {
            spaced.push(' ');
        }
        spaced.push(if c.is_alphanumeric() { c } else { ' ' });
    }
    spaced
        .split_whitespace()
        .map(|word| word.to_lowercase().trim_end_matches('s').to_owned())
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn earns(key: &str, value: &str, text: &str) -> bool {
        let (subject, predicate) = key.split_once(' ').unwrap();

        assigns(text, &Claim::new(subject, predicate, value).unwrap())
    }

    #[test]
    fn only_whole_tokens_state_an_object() {
        let text = "const PORT = 3000; // node 18.2\nuse(  'pg' )";
        for object in ["3000", "PORT = 3000", "pg", "use('pg')", "18.2"] {
            assert!(states(text, object), "{object}");
        }
        for object in ["300", "POR", "port", "18", "=", "3000 node"] {
            assert!(!states(text, object), "{object}");
        }
    }

    #[test]
    fn a_value_is_stated_where_its_key_is_given_it() {
        for (key, value, text) in [
            ("server port", "3000", "app.listen(3000)"),
            ("server port", "3000", "const server = create(app)\napp.listen(3000)"),
            ("server port", "3000", "const port = 3000\nconst server = app"),
            ("server port", "3000", "[server]\nhost = 'a'\nport = 3000"),
            ("SECURE default", "False", "HTTPONLY = True\nSECURE = False"),
            ("SECURE default", "False", "SECURE = (\n    False\n)"),
            ("env:DEBUG default", "true", "const on = get('DEBUG', true)"),
            ("cookie secure", "true", "cookie({ httpOnly: false, secure: true })"),
            ("retries default", "0", "def retries():\n    return 0"),
            ("debug enabled", "true", "DEBUG = true"),
            ("mypy strict", "true", "[tool.mypy]\nstrict = true"),
            ("client maxRetries", "0", "MAX_RETRIES = 0"),
            ("db image", "postgres:16", "db:\n  image: postgres:16"),
            ("tests command", "npm run test, twice", "# npm run test, twice"),
        ] {
            assert!(earns(key, value, text), "{key} {value} in {text:?}");
        }
    }

    #[test]
    fn prose_is_unsaid_by_lines_that_have_lost_its_figure() {
        let note =
            Claim::new("Lifetime", "gotcha", "Sessions last 31 days, 1000 at most.").unwrap();
        let old = ["life = days(31); most = 1_000"];
        assert!(is_unsaid(&note, &old, &["life = days(7); most = 1_000"]));
        assert!(is_unsaid(&note, &old, &["life = days(31); most = 2_000"]));
        assert!(!is_unsaid(&note, &old, &["life: int = days(31); most = 1000; retries = 5"]));
    }

    #[test]
    fn a_value_of_a_neighbour_is_not() {
        for (key, value, text) in [
            ("SECURE default", "True", "HTTPONLY = True\nSECURE = False"),
            ("SECURE default", "True", "HTTPONLY = True"),
            ("SECURE default", "True", "# secure cookies\nHTTPONLY = True  # unlike SECURE"),
            ("COOKIE_SECURE default", "True", "COOKIE_HTTPONLY = True"),
            ("cookie secure", "true", "cookie({ httpOnly: true, secure: false })"),
            ("TIMEOUT default", "30", "RETRIES = 30\nTIMEOUT = int(env('T', 5))"),
            ("MAX_SIZE default", "20", "MAX_SIZE = 10\nMAX_SIZE_HARD = 20"),
            ("db port", "80", "web:\n  port: 80\ndb:\n  port: 5432"),
            ("server port", "3000", "# the port was 3000\nport = 4000"),
            ("server port", "300", "port = 3000"),
            ("workers count", "0", "return 0"),
            ("DEBUG default", "False", "    'DEBUG': None,\n    'TESTING': False,"),
            ("mypy warn_unreachable", "true", "[tool.mypy]\nstrict = true"),
            ("MAX_FORM_PARTS default", "500", "'MAX_FORM_MEMORY_SIZE': 500,"),
            ("session_cookie secure", "True", "'SESSION_COOKIE_HTTPONLY': True,"),
        ] {
            assert!(!earns(key, value, text), "{key} {value} in {text:?}");
        }
    }
}
