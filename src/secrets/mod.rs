//! Recognising credentials, which must never enter shared and permanent history.

mod rules;

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use aho_corasick::{AhoCorasick, MatchKind};

use self::rules::{PLAIN_VALUE_RULES, RULES, Rule, SURE_RULES};
use crate::error::{Error, Result};

static COMPILED: [OnceLock<Option<regex::bytes::Regex>>; RULES.len()] = [const { OnceLock::new() }; RULES.len()];

/// Refuses text that looks like a credential. The message never repeats the text.
pub fn refuse(place: &str, text: &str) -> Result<()> {
    match find(text) {
        None => Ok(()),
        Some((name, _)) => Err(Error::input(format!("{place} holds what looks like a credential ({name})"))
            .with_hint("memory is shared and permanent: say where the secret is kept, and leave its value out")),
    }
}

/// The kind and place of a credential in the text.
pub fn find(text: &str) -> Option<(&'static str, Range<usize>)> {
    find_all(text, SURE_RULES).next()
}

/// The text with a note in the place of each credential, and how many there were.
pub fn redact(text: &str) -> (Cow<'_, str>, usize) {
    let mut found: Vec<_> = find_all(text, RULES.len()).collect();
    if found.is_empty() {
        return (Cow::Borrowed(text), 0);
    }
    found.sort_by_key(|(_, place)| place.start);
    let (mut redacted, mut done, mut count) = (String::with_capacity(text.len()), 0, 0);
    for (name, place) in found {
        if place.start >= done {
            redacted.extend([&text[done..place.start], "[redacted: ", name, "]"]);
            count += 1;
        }
        done = done.max(place.end);
    }
    (Cow::Owned(redacted + &text[done..]), count)
}

fn find_all(text: &str, rules: usize) -> impl Iterator<Item = (&'static str, Range<usize>)> {
    let triggered = triggered_rules(text);
    (0..rules).filter(move |at| triggered[*at]).flat_map(|at| {
        let (rule, is_secret) = (&RULES[at], if at < PLAIN_VALUE_RULES { looks_random } else { is_literal });
        let patterns = COMPILED[at].get_or_init(|| compile(rule)).iter();
        patterns.flat_map(|pattern| pattern.captures_iter(text.as_bytes())).filter_map(move |found| {
            match found.get(1) {
                Some(value) => {
                    is_secret(&String::from_utf8_lossy(value.as_bytes())).then(|| (rule.name, value.range()))
                }
                None => Some((rule.name, found.get(0)?.range())),
            }
        })
    })
}

fn triggered_rules(text: &str) -> [bool; RULES.len()] {
    // One pass finds every trigger. Building its searcher pays only once this much text has gone by.
    const WORTH_A_SEARCHER: usize = 64 << 10;
    static BYTES_SEEN: AtomicUsize = AtomicUsize::new(0);
    static SEARCHER: OnceLock<Option<(AhoCorasick, Vec<u64>)>> = OnceLock::new();
    let build = || {
        let mut owners: BTreeMap<&str, u64> = BTreeMap::new();
        for (at, rule) in RULES.iter().enumerate() {
            rule.triggers.iter().for_each(|trigger| *owners.entry(trigger).or_default() |= 1 << at);
        }
        let searcher = AhoCorasick::builder().match_kind(MatchKind::LeftmostFirst).build(owners.keys()).ok()?;
        Some((searcher, owners.into_values().collect()))
    };
    let lowered = text.to_ascii_lowercase();
    let is_bulk = BYTES_SEEN.fetch_add(text.len(), Ordering::Relaxed) + text.len() > WORTH_A_SEARCHER;
    let Some((searcher, owners)) = is_bulk.then(|| SEARCHER.get_or_init(build).as_ref()).flatten() else {
        return RULES.each_ref().map(|rule| rule.triggers.iter().any(|trigger| lowered.contains(trigger)));
    };
    let (mut triggered, mut from) = (0, 0);
    // Triggers can overlap, so each search starts just after the start of the last.
    while let Some(found) = searcher.find(&lowered.as_bytes()[from..]) {
        triggered |= owners[found.pattern()];
        from += found.start() + 1;
    }
    std::array::from_fn(|at| triggered >> at & 1 == 1)
}

fn compile(rule: &Rule) -> Option<regex::bytes::Regex> {
    regex::bytes::RegexBuilder::new(rule.pattern).unicode(false).build().ok()
}

/// Tells a real value from a placeholder, a variable or a name in code.
fn looks_random(value: &str) -> bool {
    let is_constant_name = value.contains('_') && !value.contains(|c: char| c.is_ascii_lowercase());
    !is_placeholder(value)
        && !is_constant_name
        && value.contains(|c: char| c.is_ascii_digit())
        && value.contains(|c: char| c.is_ascii_alphabetic())
}

/// Whether it is a value at all, and not a path or code that fetches one.
fn is_literal(value: &str) -> bool {
    let is_code = ["process.env", "os.", "env(", "env.", "self.", "config.", "settings."]
        .iter()
        .any(|start| value.starts_with(start));
    !is_placeholder(value) && !is_code && !value.starts_with(['/', '~', '.', '=', '-'])
}

fn is_placeholder(value: &str) -> bool {
    let lowered = value.to_ascii_lowercase();
    value.starts_with(['$', '<', '{', '%', '[', '*'])
        || ["your", "placeholder", "changeme", "redacted", "xxxx"].iter().any(|word| lowered.contains(word))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_rule_compiles() {
        for rule in &RULES {
            assert!(compile(rule).is_some(), "{}", rule.name);
        }
    }

    #[test]
    fn no_trigger_hides_another_that_starts_with_it() {
        let triggers = || RULES.iter().flat_map(|rule| rule.triggers);
        assert!(triggers().all(|one| triggers().all(|other| one == other || !other.starts_with(one))));
    }

    #[test]
    fn a_transcript_loses_more_than_a_claim_is_refused_for() {
        for shape in [
            "DB_PASS=VALUE",
            "MYSQL_PWD='a$(x)&VALUE'",
            "APP_KEY=base64:VALUE",
            "name: DB_PASSWORD\n  value: VALUE",
            "\x1b[31mAPI_KEY\x1b[m=VALUE",
            r#""SecretAccessKey": "VALUE""#,
            r#"{\"password\":\"VALUE\"}"#,
            "'password' => 'VALUE'",
            "<password>VALUE</password>",
            "Authorization: Basic VALUE",
            "Cookie: a=b; id=VALUE",
            "curl -s -u admin:VALUE host",
            "mysql -u a -pVALUE",
            "mysqldump -pVALUE a | mysql -pVALUE b",
            "curl -u a:VALUE one && curl -u b:VALUE two",
            "login --password VALUE",
            "ya29.VALUEVALUE",
            "machine h login me password VALUE",
            "postgres://app:p@VALUE@db/app",
        ] {
            let text = shape.replace("VALUE", "q7Wm2Zr9Lk4T");
            assert!(!redact(&text).0.contains("Wm2Z"), "{shape}");
        }
        assert_eq!(redact("DB_PASSWORD=correcthorse").1, 1);
        for harmless in [
            "API_KEY=process.env.API_KEY",
            "SSH_KEY=/home/a/id",
            "TOKEN=${GITHUB_TOKEN}",
            "password = read_password()",
            "password: string;",
        ] {
            assert_eq!(redact(harmless).1, 0, "{harmless}");
        }
    }

    #[test]
    fn credentials_are_found() {
        let random = "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8";
        for (text, name) in [
            (format!("use ghp_{random} here"), "a GitHub token"),
            (format!("AKIA{}", "Q3ZX7W2MPL5RT6YB"), "an AWS access key"),
            (format!("-----BEGIN RSA {}-----\n{random}", "PRIVATE KEY"), "a private key"),
            (format!("sk-ant-api03-{random}"), "an API key"),
            (format!("postgres://app:{}@db/app", &random[..10]), "a password in a URL"),
            (format!("Authorization: Bearer {random}"), "a bearer token"),
            (format!("AWS_SECRET_ACCESS_KEY={random}"), "a secret value"),
            (format!("\"password\": \"{}\"", &random[..12]), "a password"),
        ] {
            assert_eq!(find(&text).map(|(name, _)| name), Some(name), "{text}");
            let in_bulk = format!("{}{text}", "é ".repeat(30_000));
            assert_eq!(find(&in_bulk).map(|(name, _)| name), Some(name), "{text}");
        }
    }

    #[test]
    fn redaction_takes_out_every_credential_and_nothing_else() {
        let random = "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8";
        let text = format!("é token=ghp_{random}, then ghp_{random}.");
        assert_eq!(redact(&text), ("é token=[redacted: a GitHub token], then [redacted: a GitHub token].".into(), 2));
        let numbered = format!("  1→-----BEGIN {}-----\n  2→{random}\n  3→{random}\n  4→-----END", "PRIVATE KEY");
        assert_eq!(redact(&numbered).0, "  1→[redacted: a private key]-----END");
    }

    #[test]
    fn talk_about_credentials_passes() {
        for text in [
            "fixed in 66d991e3a0c1b2d3e4f5a6b7c8d9e0f1a2b3c4d5",
            "write :_authToken=${NPM_TOKEN} to the file",
            "wrap it in -----BEGIN PRIVATE KEY----- armor",
            "postgres://postgres:postgres@localhost:5432/test",
            "https://user:${PASSWORD1}@host",
            "const token = readTokenFromTheEnvironment()",
            "token: GITHUB_APP_INSTALLATION_TOKEN_V2",
            "the task-runner-configuration-for-release-builds-2024 script",
        ] {
            assert_eq!(find(text), None, "{text}");
        }
    }
}
