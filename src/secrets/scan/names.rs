//! Values that follow the name of a secret, in code, prose or Markdown.

use super::following::{
    FILLERS, Tie, VERBS, is_among, is_in_name, is_markup, value_after, value_at,
};
use super::values::{has_symbol, is_hex, is_password, is_random, words_of};
use super::{Finding, place_in};

/// What a name says about its value.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SecretName {
    Password,
    /// A user's name may come before the password.
    Login,
    Token,
    /// A key of no stated kind. Most are no secret.
    Key,
}

const SECRET_KEYS: [&str; 23] = [
    "api",
    "access",
    "secret",
    "private",
    "signing",
    "encryption",
    "master",
    "app",
    "application",
    "auth",
    "license",
    "account",
    "client",
    "service",
    "subscription",
    "admin",
    "deploy",
    "hmac",
    "jwt",
    "webhook",
    "shared",
    "role",
    "sas",
];
/// Before `key` or `token`, these say that it is no secret.
const OPEN: [&str; 22] = [
    "public",
    "pub",
    "publishable",
    "site",
    "cache",
    "primary",
    "foreign",
    "partition",
    "sort",
    "idempotency",
    "object",
    "host",
    "gpg",
    "pgp",
    "page",
    "next",
    "continuation",
    "cursor",
    "sync",
    "change",
    "websocket",
    "ssh",
];
/// After these, `pass` is no password.
const PASSING: [&str; 10] =
    ["tests", "checks", "builds", "ci", "all", "must", "should", "first", "second", "last"];
/// These may end a name without changing what it names.
const QUALIFIERS: [&str; 14] = [
    "value",
    "prod",
    "production",
    "staging",
    "dev",
    "live",
    "base",
    "old",
    "new",
    "is",
    "str",
    "string",
    "b",
    "v",
];
/// Predicates that say something about a secret, and do not give it.
const ABOUT: [&str; 24] = [
    "id",
    "name",
    "arn",
    "path",
    "hash",
    "sha",
    "commit",
    "digest",
    "fingerprint",
    "checksum",
    "version",
    "in",
    "at",
    "by",
    "prefix",
    "format",
    "location",
    "file",
    "owner",
    "kid",
    "from",
    "url",
    "ticket",
    "ref",
];
/// How far a value may be from its name, and how much of either is judged.
const REACH: usize = 256;
/// A value is among so many words after its name, and has at least so many bytes.
const WORDS_IN_REACH: usize = 16;
const SHORTEST_VALUE: usize = 8;
/// How many bytes are read back for a name, for the word before it, and for the start of an ARN.
const NAME_REACH: usize = 64;
const QUALIFIER_REACH: usize = 32;
const ARN_REACH: usize = 96;

impl SecretName {
    /// What the last words of the text name.
    pub fn ending(text: &str) -> Option<Self> {
        let mut words: Vec<&str> = words_of(text).collect();
        while words.pop_if(|word| is_among(&QUALIFIERS, word)).is_some() {}
        let last = words.pop()?;
        let word = last.to_ascii_lowercase();
        let before = words.last().copied().unwrap_or_default();
        let ends = |ends: &[&str]| ends.iter().any(|end| word.ends_with(end));
        let is_variable =
            !last.contains(char::is_lowercase) && text[..place_in(text, last).start].ends_with('_');
        Some(match word.as_str() {
            _ if ends(&["password", "passwd", "passphrase", "passcode"]) => {
                if is_among(&["hashed", "hash", "encrypted", "encoded"], before) {
                    return None;
                }
                Self::Password
            }
            "pass" if is_among(&PASSING, before) && !is_variable => return None,
            "pass" | "pwd" | "pw" | "passwords" | "requirepass" | "dbpass" | "sshpass"
            | "storepass" => Self::Password,
            "credential" | "credentials" | "creds" | "login" => Self::Login,
            _ if is_among(&OPEN, before) => return None,
            _ if ends(&["secret", "token", "apikey", "accesskey", "secretkey", "privatekey"]) => {
                Self::Token
            }
            "auth" if text.contains(['_', '"']) => Self::Token,
            "key" if is_among(&SECRET_KEYS, before) => Self::Token,
            "key" if is_variable => Self::Token,
            "key" => Self::Key,
            _ => return None,
        })
    }

    fn may_follow_user(self) -> bool {
        self == Self::Login
    }

    pub fn kind(self) -> &'static str {
        if matches!(self, Self::Password | Self::Login) { "a password" } else { "a secret value" }
    }

    pub fn fits(self, value: &str, tie: Tie) -> bool {
        // A password that a person chose mostly ends in a number or has a symbol.
        // An identifier seldom does.
        let is_no_identifier = || {
            let ends_in_number = value.bytes().rev().take(2).all(|byte| byte.is_ascii_digit());
            has_symbol(value) || (ends_in_number && !value.contains(['_', '-']))
        };
        match (self, tie) {
            (Self::Key | Self::Login, _) | (_, Tie::Beside) if is_hex(value) => false,
            (_, Tie::Assigned) if is_member(value) => false,
            (Self::Key, _) => is_random(value, 20),
            (Self::Password, Tie::Beside) => is_random(value, 10),
            (_, Tie::Beside) | (Self::Token, Tie::Assigned) => is_random(value, 16),
            (Self::Token, _) => is_random(value, 12),
            (Self::Login, _) => {
                is_random(value, 13) || (has_symbol(value) && is_password(value, 8))
            }
            (Self::Password, Tie::Assigned) => {
                is_password(value, 8) && (is_random(value, 10) || is_no_identifier())
            }
            (Self::Password, Tie::Stated) => is_password(value, 8),
        }
    }
}

/// Where a name may be. Tables decide it without a branch, as it runs on every byte of every text.
fn clues(text: &str) -> impl Iterator<Item = usize> {
    // Clearing the bit of case turns `\x7f` into `_`, so the last clue finds `_pw`.
    const CLUES: [&[u8; 3]; 9] =
        [b"pas", b"pwd", b"sec", b"tok", b"key", b"cre", b"aut", b"gin", b"\x7fpw"];
    /// For each place and byte, one bit for each clue that has the byte there, in either case.
    static FITS: [[u16; 256]; 3] = {
        const CASE_BIT: usize = 0x20;
        let mut fits = [[0; 256]; 3];
        let mut at = 0;
        while at < CLUES.len() * 3 {
            let clue = at / 3;
            let place = at % 3;
            let byte = CLUES[clue][place] as usize;
            fits[place][byte] |= 1 << clue;
            fits[place][byte & !CASE_BIT] |= 1 << clue;
            at += 1;
        }
        fits
    };
    text.as_bytes().array_windows().enumerate().filter_map(|(at, bytes)| {
        let [first, second, third] = bytes.map(usize::from);
        let fitting_clues = FITS[0][first] & FITS[1][second] & FITS[2][third];
        if fitting_clues == 0 { None } else { Some(at) }
    })
}

pub fn find(text: &str) -> impl Iterator<Item = Finding> {
    let mut done = 0;
    clues(text).filter_map(move |at| {
        if at < done {
            return None;
        }
        done = text[at..].find(|c| !is_in_name(c)).map_or(text.len(), |length| at + length);
        let (kind, place) = secret_after(text, done)?;
        done = place.end;
        Some((kind, place))
    })
}

/// The secret that follows, if the word that ends here names one.
fn secret_after(text: &str, name_end: usize) -> Option<Finding> {
    let after = &text[name_end..text.floor_char_boundary(name_end + REACH)];
    // Most words that name a secret are followed by nothing like one, which is the cheaper thing to
    // see.
    let mut next_words = after.as_bytes().split(u8::is_ascii_whitespace).take(WORDS_IN_REACH);
    if !next_words.any(|word| word.len() >= SHORTEST_VALUE) {
        return None;
    }
    let name = name_ending_at(text, name_end)?;
    let (value, tie) = value_after(after, name.may_follow_user())?;
    // In code, a bare `key` is nearly always that of a map.
    let is_prose = || after[..place_in(after, value).start].contains(" is ");
    if (name == SecretName::Key && !is_prose()) || !name.fits(value, tie) {
        return None;
    }
    let mut place = place_in(text, value);
    let is_cut = place.end == name_end + after.len();
    if is_cut {
        place.end += text[place.end..].bytes().take_while(u8::is_ascii_graphic).count();
    }
    Some((name.kind(), place))
}

fn name_ending_at(text: &str, end: usize) -> Option<SecretName> {
    let identifier = last_word(text_before(text, end, NAME_REACH));
    let start = end - identifier.len();
    // An ARN has `:secret:` before the secret's name.
    if text[end..].starts_with(':') {
        let attached = text_before(text, start, ARN_REACH).rsplit([' ', '\n']).next();
        if attached.is_some_and(|word| word.contains("arn:")) {
            return None;
        }
    }
    if words_of(identifier).all(|word| is_among(&QUALIFIERS, word)) {
        return None;
    }
    // The word before it counts too, as in `public key`.
    let with_qualifier = match text_before(text, start, QUALIFIER_REACH).strip_suffix([' ', '"']) {
        Some(before) => start - 1 - last_word(before).len(),
        None => start,
    };
    SecretName::ending(&text[with_qualifier..end])
}

/// At most `reach` bytes, up to `end`.
fn text_before(text: &str, end: usize, reach: usize) -> &str {
    &text[text.ceil_char_boundary(end.saturating_sub(reach))..end]
}

/// Such as `ctx.req.jwt2`.
fn is_member(value: &str) -> bool {
    value.contains('.')
        && value.split('.').all(|part| part.len() < 12 && part.starts_with(char::is_alphabetic))
}

fn last_word(text: &str) -> &str {
    &text[text.trim_end_matches(is_in_name).len()..]
}

/// The kind of credential that a claim's fields spell together, though none does alone.
pub fn across_fields(subject: &str, predicate: &str, object: &str) -> Option<&'static str> {
    let (name, tie) = name_in_key(subject, predicate)?;
    let text = format!(" is {}", &object[..object.floor_char_boundary(REACH)]);
    if value_after(&text, name.may_follow_user()).is_some_and(|(value, _)| name.fits(value, tie)) {
        return Some(name.kind());
    }
    // Under such a name, a random word counts wherever it stands in a short object.
    let is_secret = |word: &str| {
        name.fits(value_at(word.trim_start_matches(is_markup)), Tie::Beside) && word.len() >= 16
    };
    if tie == Tie::Stated && name != SecretName::Key && text.split_whitespace().any(is_secret) {
        return Some(name.kind());
    }
    None
}

/// The secret that a claim's subject and predicate name, and how firmly they tie the object to it.
fn name_in_key(subject: &str, predicate: &str) -> Option<(SecretName, Tie)> {
    let named = |field: &str| {
        SecretName::ending(field).or_else(|| SecretName::ending(without_aside(field)))
    };
    if let Some(name) =
        SecretName::ending(&format!("{subject} {predicate}")).or_else(|| named(predicate))
    {
        if name == SecretName::Key && words_of(subject).any(|word| is_among(&OPEN, word)) {
            return None;
        }
        return Some((name, Tie::Stated));
    }
    if words_of(predicate).last().is_some_and(|word| is_among(&ABOUT, word)) {
        return None;
    }
    let name = named(subject)?;
    let says_is = words_of(predicate).all(|word| {
        is_among(&VERBS, word) || is_among(&FILLERS, word) || is_among(&QUALIFIERS, word)
    });
    Some((name, if says_is { Tie::Stated } else { Tie::Beside }))
}

/// "password (prod)" and "password for the db" are both "password".
pub fn without_aside(name: &str) -> &str {
    let asides = ["(", " for ", " of ", " in ", " on ", "_for_"];
    let first_aside = asides.iter().filter_map(|aside| name.find(aside)).min();
    &name[..first_aside.unwrap_or(name.len())]
}
