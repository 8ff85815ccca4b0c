//! Recognising credentials, which must never enter shared and permanent history.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use aho_corasick::{AhoCorasick, MatchKind};

use crate::error::{Error, Result};

struct Rule {
    name: &'static str,
    /// The pattern is compiled only once one of these is seen, which keeps clean writes fast.
    triggers: &'static [&'static str],
    /// Group 1, where present, is a value that must also look random.
    pattern: &'static str,
}

const RULES: [Rule; 18] = [
    Rule {
        name: "a private key",
        triggers: &["private key"],
        // A tool that shows a file may put a number and a tab or an arrow before each line.
        pattern: r"-----BEGIN [A-Z0-9 ]*PRIVATE KEY[A-Z ]*-----(?:\s|\\[nr]|[0-9]+(?:\t|\xe2\x86\x92)|[A-Za-z-]+: [^\n]*\n)*[A-Za-z0-9+/=]{16}(?:[A-Za-z0-9+/=\s\\]|\xe2\x86\x92)*",
    },
    Rule { name: "an AWS access key", triggers: &["akia", "asia"], pattern: r"(?:AKIA|ASIA)[A-Z0-9]{16}\b" },
    Rule {
        name: "a GitHub token",
        triggers: &["ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"],
        pattern: r"gh[pousr]_[A-Za-z0-9]{30,}|github_pat_[A-Za-z0-9_]{30,}",
    },
    Rule { name: "a GitLab token", triggers: &["glpat-"], pattern: r"glpat-[A-Za-z0-9_-]{20,}" },
    Rule {
        name: "a Slack token",
        triggers: &["xox", "xapp-"],
        pattern: r"(?:xox[abeprs]|xapp)-[0-9][A-Za-z0-9-]{10,}",
    },
    Rule {
        name: "a Slack webhook",
        triggers: &["hooks.slack.com"],
        pattern: r"hooks\.slack\.com/services/[A-Z0-9]+/[A-Z0-9]+/[A-Za-z0-9]{20,}",
    },
    Rule {
        name: "an API key",
        triggers: &["sk-"],
        pattern: r"\bsk-(?:(?:ant|proj|svcacct|admin|or)-[A-Za-z0-9_-]{24,}|[A-Za-z0-9]{32,})",
    },
    Rule { name: "a Stripe key", triggers: &["k_live_", "whsec_"], pattern: r"(?:[sr]k_live|whsec)_[A-Za-z0-9]{16,}" },
    Rule { name: "a Google API key", triggers: &["aiza"], pattern: r"AIza[A-Za-z0-9_-]{35}" },
    Rule { name: "an npm token", triggers: &["npm_"], pattern: r"npm_[A-Za-z0-9]{36}" },
    Rule { name: "a PyPI token", triggers: &["pypi-ag"], pattern: r"pypi-Ag[A-Za-z0-9_-]{40,}" },
    Rule { name: "a Hugging Face token", triggers: &["hf_"], pattern: r"\bhf_[A-Za-z0-9]{34,}" },
    Rule { name: "a SendGrid key", triggers: &["sg."], pattern: r"\bSG\.[A-Za-z0-9_-]{20,}\.[A-Za-z0-9_-]{30,}" },
    Rule {
        name: "a JSON web token",
        triggers: &["eyj"],
        pattern: r"eyJ[A-Za-z0-9_-]{10,}\.eyJ[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_-]{16,}",
    },
    Rule { name: "a password in a URL", triggers: &["://"], pattern: r"://[A-Za-z0-9._%+-]*:([!-.0-9;-?A-~]{6,})@" },
    Rule { name: "a bearer token", triggers: &["bearer "], pattern: r"(?i)\bbearer +([A-Za-z0-9._~+/=-]{24,})" },
    Rule {
        name: "a secret value",
        triggers: &["secret", "token", "api_key", "apikey", "api-key", "access_key"],
        pattern: r#"(?i)(?:secret|token|api[_-]?key|access_key)(?:_key)?["']? *[:=] *["']?([A-Za-z0-9+/_=-]{20,})"#,
    },
    Rule {
        name: "a password",
        triggers: &["passw"],
        pattern: r#"(?i)passw(?:or)?d["']? *[:=] *["']?([A-Za-z0-9+/_=!@#%^&*-]{10,})"#,
    },
];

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
    find_all(text).next()
}

/// The text with a note in the place of each credential, and how many there were.
pub fn redact(text: &str) -> (Cow<'_, str>, usize) {
    let mut found: Vec<_> = find_all(text).collect();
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

fn find_all(text: &str) -> impl Iterator<Item = (&'static str, Range<usize>)> {
    let triggered = triggered_rules(text);
    let rules = RULES.iter().zip(&COMPILED).zip(triggered).filter(|(_, is_triggered)| *is_triggered);
    rules.flat_map(|((rule, compiled), _)| {
        let patterns = compiled.get_or_init(|| compile(rule)).iter();
        patterns.flat_map(|pattern| pattern.captures_iter(text.as_bytes())).filter_map(|found| match found.get(1) {
            Some(value) => looks_random(value.as_bytes()).then(|| (rule.name, value.range())),
            None => Some((rule.name, found.get(0)?.range())),
        })
    })
}

fn triggered_rules(text: &str) -> [bool; RULES.len()] {
    // One pass finds every trigger. Building its searcher pays only once this much text has gone by.
    const WORTH_A_SEARCHER: usize = 64 << 10;
    static BYTES_SEEN: AtomicUsize = AtomicUsize::new(0);
    static SEARCHER: OnceLock<Option<(AhoCorasick, Vec<usize>)>> = OnceLock::new();
    let build = || {
        let owned =
            RULES.iter().enumerate().flat_map(|(at, rule)| rule.triggers.iter().map(move |trigger| (*trigger, at)));
        let (triggers, owners): (Vec<&str>, Vec<usize>) = owned.unzip();
        Some((AhoCorasick::builder().match_kind(MatchKind::LeftmostFirst).build(triggers).ok()?, owners))
    };
    let lowered = text.to_ascii_lowercase();
    let is_bulk = BYTES_SEEN.fetch_add(text.len(), Ordering::Relaxed) + text.len() > WORTH_A_SEARCHER;
    let Some((searcher, owners)) = is_bulk.then(|| SEARCHER.get_or_init(build).as_ref()).flatten() else {
        return RULES.each_ref().map(|rule| rule.triggers.iter().any(|trigger| lowered.contains(trigger)));
    };
    let (mut triggered, mut from) = ([false; RULES.len()], 0);
    // Triggers can overlap, so each search starts just after the start of the last.
    while let Some(found) = searcher.find(&lowered.as_bytes()[from..]) {
        triggered[owners[found.pattern()]] = true;
        from += found.start() + 1;
    }
    triggered
}

fn compile(rule: &Rule) -> Option<regex::bytes::Regex> {
    regex::bytes::RegexBuilder::new(rule.pattern).unicode(false).build().ok()
}

/// Tells a real value from a placeholder, a variable or a name in code.
fn looks_random(value: &[u8]) -> bool {
    let value = String::from_utf8_lossy(value);
    let lowered = value.to_ascii_lowercase();
    let is_placeholder = value.starts_with(['$', '<', '{', '%', '[', '*'])
        || ["your", "placeholder", "changeme", "redacted", "xxxx"].iter().any(|word| lowered.contains(word));
    let is_constant_name = value.contains('_') && !value.contains(|c: char| c.is_ascii_lowercase());
    !is_placeholder
        && !is_constant_name
        && value.contains(|c: char| c.is_ascii_digit())
        && value.contains(|c: char| c.is_ascii_alphabetic())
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
