//! Values that follow the name of a secret, in code, prose or Markdown.

use super::values::{has_long_word, has_symbol, is_hex, is_password, is_random, words_of};
use super::{Finding, place_in};

/// What a name says about its value.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Name {
    Password,
    /// A user's name may come before the password.
    Login,
    Token,
    /// A key of no stated kind. Most are no secret.
    Key,
}

/// How firmly the text ties a value to a name.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Tie {
    /// It only stands nearby, as a hash or a commit id might.
    Beside,
    /// Assigned without quotes, so that it may be an identifier.
    Assigned,
    /// Stated in prose, or as a string.
    Stated,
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
/// These say that a value follows.
const VERBS: [&str; 8] = ["is", "was", "are", "be", "equals", "value", "becomes", "remains"];
/// These may stand between a name and its value.
const FILLERS: [&str; 22] = [
    "we",
    "now",
    "currently",
    "still",
    "just",
    "set",
    "to",
    "as",
    "has",
    "been",
    "changed",
    "rotated",
    "reset",
    "it",
    "use",
    "will",
    "should",
    "the",
    "str",
    "string",
    "always",
    "current",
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

fn is_among(words: &[&str], word: &str) -> bool {
    words.iter().any(|known| known.eq_ignore_ascii_case(word))
}

fn is_in_name(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_' || c == '-'
}

impl Name {
    /// What the last words of the text name.
    pub fn ending(text: &str) -> Option<Self> {
        let mut words: Vec<&str> = words_of(text).collect();
        while words.pop_if(|word| is_among(&QUALIFIERS, word)).is_some() {}
        let last = words.pop()?;
        let (word, before) = (last.to_ascii_lowercase(), words.last().copied().unwrap_or_default());
        let ends = |ends: &[&str]| ends.iter().any(|end| word.ends_with(end));
        let is_variable =
            !last.contains(char::is_lowercase) && text[..place_in(text, last).start].ends_with('_');
        Some(match word.as_str() {
            _ if ends(&["password", "passwd", "passphrase", "passcode"]) => {
                (!is_among(&["hashed", "hash", "encrypted", "encoded"], before))
                    .then_some(Self::Password)?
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

    pub fn kind(self) -> &'static str {
        if matches!(self, Self::Password | Self::Login) { "a password" } else { "a secret value" }
    }

    pub fn fits(self, value: &str, tie: Tie) -> bool {
        // A password that a person chose mostly ends in a number or has a symbol.
        // An identifier seldom does.
        let is_no_identifier = || {
            has_symbol(value)
                || !value.contains(['_', '-'])
                    && value.bytes().rev().take(2).all(|byte| byte.is_ascii_digit())
        };
        match (self, tie) {
            (Self::Key | Self::Login, _) | (_, Tie::Beside) if is_hex(value) => false,
            (_, Tie::Assigned) if is_member(value) => false,
            (Self::Key, _) => is_random(value, 20),
            (Self::Password, Tie::Beside) => is_random(value, 10),
            (_, Tie::Beside) | (Self::Token, Tie::Assigned) => is_random(value, 16),
            (Self::Token, _) => is_random(value, 12),
            (Self::Login, _) => is_random(value, 13) || has_symbol(value) && is_password(value, 8),
            (Self::Password, Tie::Assigned) => {
                is_password(value, 8) && (is_random(value, 10) || is_no_identifier())
            }
            (Self::Password, Tie::Stated) => is_password(value, 8),
        }
    }
}

/// Where a name may be. Tables decide it without a branch, as it runs on every byte of every text.
fn clues(text: &str) -> impl Iterator<Item = usize> {
    const CLUES: [&[u8; 3]; 9] =
        [b"pas", b"pwd", b"sec", b"tok", b"key", b"cre", b"aut", b"gin", b"\x7fpw"];
    /// For each place and byte, one bit for each clue that has the byte there, in either case.
    static FITS: [[u16; 256]; 3] = {
        let (mut fits, mut at) = ([[0; 256]; 3], 0);
        while at < CLUES.len() * 3 {
            let byte = CLUES[at / 3][at % 3] as usize;
            fits[at % 3][byte] |= 1 << (at / 3);
            fits[at % 3][byte & !0x20] |= 1 << (at / 3);
            at += 1;
        }
        fits
    };
    text.as_bytes().array_windows().enumerate().filter_map(|(at, bytes)| {
        let [first, second, third] = bytes.map(usize::from);
        (FITS[0][first] & FITS[1][second] & FITS[2][third] != 0).then_some(at)
    })
}

pub fn find(text: &str) -> impl Iterator<Item = Finding> {
    let mut done = 0;
    clues(text).filter_map(move |at| {
        if at < done {
            return None;
        }
        done = text[at..].find(|c| !is_in_name(c)).map_or(text.len(), |length| at + length);
        // Most words that name a secret are followed by nothing like one, which is the cheaper
        // thing to see.
        let after = &text[done..text.floor_char_boundary(done + REACH)];
        if !after.as_bytes().split(u8::is_ascii_whitespace).take(16).any(|word| word.len() >= 8) {
            return None;
        }
        let identifier = last_word(&text[text.ceil_char_boundary(done.saturating_sub(64))..done]);
        let start = done - identifier.len();
        // An ARN has `:secret:` before the secret's name.
        let mut neighbours =
            text[text.ceil_char_boundary(start.saturating_sub(96))..start].rsplit([' ', '\n']);
        if after.starts_with(':') && neighbours.next().is_some_and(|word| word.contains("arn:")) {
            return None;
        }
        let before =
            text[text.ceil_char_boundary(start.saturating_sub(32))..start].strip_suffix([' ', '"']);
        let with_qualifier = start - before.map_or(0, |before| last_word(before).len() + 1);
        words_of(identifier).find(|word| !is_among(&QUALIFIERS, word))?;
        let name = Name::ending(&text[with_qualifier..done])?;
        let (value, tie) = value_after(after, name)?;
        // In code, a bare `key` is nearly always that of a map.
        let is_prose = || after[..place_in(after, value).start].contains(" is ");
        if name == Name::Key && !is_prose() || !name.fits(value, tie) {
            return None;
        }
        let place = place_in(text, value);
        let is_cut = place.end == done + after.len();
        let rest = if is_cut {
            text[place.end..].bytes().take_while(u8::is_ascii_graphic).count()
        } else {
            0
        };
        done = place.end + rest;
        Some((name.kind(), place.start..done))
    })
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
    let named = |field: &str| Name::ending(field).or_else(|| Name::ending(without_aside(field)));
    let says_is = || {
        words_of(predicate).all(|word| {
            is_among(&VERBS, word) || is_among(&FILLERS, word) || is_among(&QUALIFIERS, word)
        })
    };
    let (name, is_stated) =
        match Name::ending(&format!("{subject} {predicate}")).or_else(|| named(predicate)) {
            Some(Name::Key) if words_of(subject).any(|word| is_among(&OPEN, word)) => return None,
            Some(name) => (name, true),
            None if words_of(predicate).last().is_some_and(|word| is_among(&ABOUT, word)) => {
                return None;
            }
            None => (named(subject)?, says_is()),
        };
    let text = format!(" is {}", &object[..object.floor_char_boundary(REACH)]);
    let tie = if is_stated { Tie::Stated } else { Tie::Beside };
    let first = value_after(&text, name).is_some_and(|(value, _)| name.fits(value, tie));
    // Under such a name, a random word counts wherever it stands in a short object.
    let other = || {
        text.split_whitespace().any(|word| {
            name.fits(value_at(word.trim_start_matches(is_markup)), Tie::Beside) && word.len() >= 16
        })
    };
    (first || is_stated && name != Name::Key && other()).then(|| name.kind())
}

/// "password (prod)" and "password for the db" are both "password".
pub fn without_aside(name: &str) -> &str {
    let asides = ["(", " for ", " of ", " in ", " on ", "_for_"];
    &name[..asides.iter().filter_map(|aside| name.find(aside)).min().unwrap_or(name.len())]
}

pub fn is_markup(c: char) -> bool {
    matches!(c, '`' | '"' | '\'' | '*' | '_' | '\\' | '“' | '”' | '‘' | '’')
}

/// The first thing after a name that is no markup and no small word.
fn value_after(mut rest: &str, name: Name) -> Option<(&str, Tie)> {
    let (mut tie, mut aside, mut lines, mut may_be_user) = (Tie::Beside, 0, 0, name == Name::Login);
    let whole = rest;
    loop {
        let is_gap = |c: char| c.is_whitespace() || is_markup(c) || ":=>|,])→—–".contains(c);
        let gap = &rest[..rest.find(|c| !is_gap(c))?];
        rest = &rest[gap.len()..];
        let is_quoted = gap.ends_with(['"', '\'', '`', '“', '‘']) || gap.ends_with("**");
        let is_assignment = gap.contains([':', '=', '|', '>', '→', '—', '–']);
        lines += gap.matches('\n').count();
        let is_list = gap.contains(',') && !(is_quoted && gap.starts_with(['"', '\'']));
        if gap.is_empty() || gap.contains("::") || is_list && aside == 0 || lines > 3 {
            return None;
        }
        if is_assignment {
            (tie, aside) = (if tie == Tie::Stated { tie } else { Tie::Assigned }, 0);
        }
        let token = &rest[..rest.find(char::is_whitespace).unwrap_or(rest.len())];
        let word = &rest[..rest.find(|c: char| !c.is_ascii_alphabetic()).unwrap_or(rest.len())];
        let is_word = !word.is_empty()
            && rest[word.len()..].starts_with(|c: char| c.is_whitespace() || ":=*".contains(c));
        let skipped = match token {
            _ if gap.ends_with("```")
                && rest[token.len()..].starts_with('\n')
                && token.len() < 12 =>
            {
                token
            }
            _ if matches!(token.as_bytes(), [b'b' | b'r' | b'u' | b'@', b'"' | b'\'', ..]) => {
                &token[..1]
            }
            "--body" | "--value" | "-" | "--" | "/" | "&str" | "&'static" => token,
            _ if token.starts_with("->") => "-",
            _ if token.starts_with('(') && tie == Tie::Beside => &rest[..rest.find(')')?],
            _ if is_word && is_among(&VERBS, word) => {
                (tie, aside) = (Tie::Stated, 0);
                word
            }
            _ if is_word
                && tie == Tie::Beside
                && lines == 0
                && is_among(&["for", "of", "on"], word) =>
            {
                aside = 5;
                word
            }
            _ if aside > 0 && lines == 0 && !token.ends_with('.') => {
                aside -= 1;
                token.trim_end_matches(is_gap)
            }
            _ if is_word && is_among(&FILLERS, word) => word,
            _ if may_be_user
                && tie != Tie::Beside
                && let Some(user) = user_at(rest) =>
            {
                may_be_user = false;
                user
            }
            _ => {
                let value = value_at(rest);
                let before = &whole[..place_in(whole, value).start];
                // On a later line, only a value that stands alone belongs to the name.
                let line = rest[value.len()..].lines().next().unwrap_or_default();
                let is_alone = !line.contains(char::is_alphanumeric) && !line.contains([':', '=']);
                return match (lines, tie) {
                    (0, Tie::Assigned) if is_quoted || before == "=" => Some((value, Tie::Stated)),
                    (0, _) => Some((value, tie)),
                    (_, Tie::Stated) if is_alone => Some((value, tie)),
                    _ => is_alone.then_some((value, Tie::Beside)),
                };
            }
        };
        rest = &rest[skipped.len()..];
    }
}

/// The user's name in `admin:…` or `admin / …`.
fn user_at(text: &str) -> Option<&str> {
    let user = &text[..text.find(|c: char| !is_in_name(c) && c != '@' && c != '.')?];
    let after = text[user.len()..].trim_start_matches(is_markup);
    (!user.is_empty()
        && user != "arn"
        && (after.starts_with(':') && !after.starts_with("://") || after.starts_with(" / ")))
    .then_some(user)
}

/// The value that the text starts with. It is empty if that is a call or an index.
pub fn value_at(text: &str) -> &str {
    let mut value = &text[..text
        .find(|c: char| !c.is_ascii_graphic() || "\"'`\\".contains(c))
        .unwrap_or(text.len())];
    value = value.find("</").map_or(value, |end| &value[..end]);
    // The next parameter of a URL or a connection string is no part of it.
    let starts_parameter = |at: &usize| {
        value[at + 1..]
            .split_once('=')
            .is_some_and(|(name, _)| !name.is_empty() && name.chars().all(is_in_name))
    };
    let end = value
        .match_indices(['&', ';', ','])
        .map(|(at, _)| at)
        .find(|at| *at >= 4 && starts_parameter(at));
    value = &value[..end.unwrap_or(value.len())];
    let callee = value
        .trim_start_matches(['&', '*', '!'])
        .split_once(['(', '[', '<', '{'])
        .map(|(callee, _)| callee);
    let is_code = |callee: &str| {
        let is_name =
            callee.trim_end_matches('!').chars().all(|c| is_in_name(c) || ".:?$".contains(c));
        is_name
            && (has_long_word(callee)
                || !is_random(callee, 4)
                || value
                    .trim_end_matches([';', ','])
                    .ends_with([')', '(', ']', '[', '>', '{', '}']))
    };
    if callee.is_some_and(is_code) {
        return &value[..0];
    }
    let value =
        value.trim_end_matches(['.', ',', ';', ':', ')', ']', '}', '*', '_', '|', '>', '?']);
    value.strip_prefix("base64:").unwrap_or(value)
}
