//! Telling a secret value from a placeholder, a name, a path or code.

/// For each letter from a to z, the letters that often follow it in English words and in
/// identifiers.
const FOLLOWERS: [&str; 26] = [
    "bcdfgiklmnprstuvwxy",
    "aeijlorsuy",
    "acehiklortuy",
    "abdeilmorsuy",
    "abcdefgilmnpqrstuvwxy",
    "aefilortuy",
    "aeghilnorsu",
    "aeimortu",
    "abcdefglmnoprstvxz",
    "aeosuw",
    "eins",
    "adefilostuy",
    "abdeimopsuy",
    "acdefgiklnostuvy",
    "abcdfgiklmnoprstuvwx",
    "aehiloprstu",
    "lu",
    "acdefgiklmnorstuvy",
    "acehiklopqstuwy",
    "acehiloprstuy",
    "abcdefgilmnprst",
    "aeio",
    "aehinors",
    "aceipt",
    "elmnpst",
    "aeio",
];

const PLACEHOLDER_WORDS: [&str; 13] = [
    "example",
    "your",
    "placeholder",
    "changeme",
    "redacted",
    "xxxx",
    "dummy",
    "sample",
    "fake",
    "replace",
    "insert",
    "deadbeef",
    "foobar",
];

/// Words that make a readable value the name or the description of a secret, or a stand-in for one.
const TALK_WORDS: [&str; 44] = [
    "pass",
    "pwd",
    "secret",
    "token",
    "key",
    "cred",
    "test",
    "user",
    "foo",
    "vault",
    "prod",
    "staging",
    "hash",
    "sha1",
    "sha2",
    "sha5",
    "sha-",
    "md5",
    "argon",
    "crypt",
    "pbkdf",
    "base32",
    "base64",
    "utf",
    "auth",
    "aes",
    "rsa",
    "rfc",
    "char",
    "byte",
    "string",
    "value",
    "field",
    "input",
    "invalid",
    "wrong",
    "bitwarden",
    "25519",
    "x509",
    "scram",
    "config",
    "option",
    "ticket",
    "env",
];

/// A shorter key can read as words by chance.
const SHORTEST_READABLE_BODY: usize = 20;
/// From this share in words on, a key's body is a stand-in, and any other value is not random.
const WORDS_IN_STAND_IN: f64 = 0.75;
const WORDS_IN_READABLE: f64 = 0.55;
const BREAKS_IN_RANDOM: f64 = 0.36;
/// From this length on, a random value counts even with one of [`TALK_WORDS`] in it.
const LONGER_THAN_TALK: usize = 14;

pub fn is_placeholder(value: &str) -> bool {
    // A random key can hold a short word by chance, but hardly in one case throughout.
    let has_word = |word: &&str| {
        let title = word[..1].to_ascii_uppercase() + &word[1..];
        value.contains(word) || value.contains(&word.to_ascii_uppercase()) || value.contains(&title)
    };
    let repeats = value.as_bytes().windows(2).filter(|pair| pair[0] == pair[1]).count();
    is_template(value)
        || ["...", "…", "***", "${", "{{", "#{", "%["].iter().any(|mark| value.contains(mark))
        || repeats * 2 > value.len()
        || PLACEHOLDER_WORDS.iter().any(has_word)
}

/// `$NAME`, `%NAME%`, `<name>`, `{name}` and their like, and a hash such as `$2b$12$…`.
fn is_template(value: &str) -> bool {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "$_./=,:+-".contains(c);
    value.starts_with(['<', '{', '[', '('])
        || value.starts_with("$(")
        || (value.starts_with('$') && value.chars().all(is_plain))
        || value.starts_with("%(")
        || (value.starts_with('%') && value.ends_with('%'))
}

/// What follows a provider's prefix. The prefix says much, so anything but a stand-in counts.
pub fn is_key_body(body: &str) -> bool {
    !is_placeholder(body)
        && (body.len() < SHORTEST_READABLE_BODY || share_in_words(body) < WORDS_IN_STAND_IN)
}

/// A value that a machine made, of at least `least` characters.
pub fn is_random(value: &str, least: usize) -> bool {
    let has = |class: fn(&u8) -> bool| value.as_bytes().iter().any(class);
    let has_letter = has(u8::is_ascii_alphabetic);
    let least = if has(u8::is_ascii_digit) { least } else { least + 4 };
    if value.len() < least || !has_letter || !is_literal(value) {
        return false;
    }
    is_hex(value)
        || (share_in_words(value) < WORDS_IN_READABLE && share_of_breaks(value) >= BREAKS_IN_RANDOM)
}

/// A value that a person may have chosen as a password: words are fine, if digits come with them.
pub fn is_password(value: &str, least: usize) -> bool {
    let lowered = value.to_ascii_lowercase();
    let is_talk = !has_symbol(value) && TALK_WORDS.iter().any(|word| lowered.contains(word));
    if is_talk {
        return value.len() >= LONGER_THAN_TALK && is_random(value, least.max(8));
    }
    is_random(value, least.max(8)) || is_chosen(value, least)
}

fn is_chosen(value: &str, least: usize) -> bool {
    value.len() >= least
        && value.contains(|c: char| c.is_ascii_digit())
        && value.bytes().filter(u8::is_ascii_alphabetic).count() >= 3
        && !value.contains(['/', '.', ':', '(', '[', '=', ',', '{'])
        && is_literal(value)
}

pub fn has_symbol(value: &str) -> bool {
    value
        .trim_start_matches(['&', '*', '@', '!'])
        .contains(['!', '@', '#', '$', '%', '^', '&', '*'])
}

/// Hexadecimal digits, with dashes as in a UUID. Hashes and commit ids look the same.
pub fn is_hex(value: &str) -> bool {
    value.len() >= 16 && value.bytes().all(|byte| byte.is_ascii_hexdigit() || byte == b'-')
}

/// Whether the text is a value itself, and not a way to one or a stand-in for one.
fn is_literal(value: &str) -> bool {
    let steps =
        value.as_bytes().windows(2).filter(|pair| pair[1] == pair[0].wrapping_add(1)).count();
    // Such as `abcdef123456`.
    let is_count = steps * 5 >= value.len() * 3;
    let starts = [
        "arn:", "urn:", "~/", "./", "../", "sha1:", "sha256:", "sha256-", "sha384-", "sha512-",
        "SHA256:", "pk_", "ssh-",
    ];
    let is_reference = value.contains("://")
        || value.contains("::")
        || value.contains("->")
        || starts.iter().any(|start| value.starts_with(start));
    value.is_ascii()
        && !value.contains('\\')
        && !is_count
        && !is_reference
        && !is_path(value)
        && !is_placeholder(value)
}

/// Base64 has slashes too, but seldom a whole word between them.
fn is_path(value: &str) -> bool {
    let is_lower_word = |part: &&str| {
        part.len() >= 3
            && part.bytes().all(|byte| byte.is_ascii_lowercase())
            && is_word(part.as_bytes())
    };
    let words = || value.split(['/', '.', '@']).filter(is_lower_word).map(str::len);
    // Such as `prod/db-Xq7Zr9`, where a service has added a few characters to a name.
    let parts = || value.split(['/', '.', '-', '_']);
    let is_name = parts().next().is_some_and(|first| is_lower_word(&first))
        && parts().count() >= 3
        && parts().all(|part| part.len() < 8 || is_lower_word(&part));
    value.contains(['/', '.'])
        && (is_name || words().count() >= 2 || words().any(|length| length >= 6))
}

fn often_follows(first: u8, second: u8) -> bool {
    let followers = FOLLOWERS[usize::from(first.to_ascii_lowercase() - b'a')];
    followers.as_bytes().contains(&second.to_ascii_lowercase())
}

fn is_word(letters: &[u8]) -> bool {
    let rare = letters.windows(2).filter(|pair| !often_follows(pair[0], pair[1])).count();
    letters.len() >= 3
        && rare <= letters.len() / 6
        && letters.iter().any(|letter| b"aeiouyAEIOUY".contains(letter))
}

pub fn has_long_word(value: &str) -> bool {
    words_of(value).any(|word| word.len() >= 5 && is_word(word.as_bytes()))
}

/// The runs of letters in an identifier: `getHTTPToken2` has `get`, `HTTP` and `Token`.
pub fn words_of(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_ascii_alphabetic()).flat_map(|mut run| {
        std::iter::from_fn(move || {
            let bytes = run.as_bytes();
            let starts_word = |at: &usize| {
                bytes[*at].is_ascii_uppercase()
                    && (bytes[at - 1].is_ascii_lowercase()
                        || bytes.get(at + 1).is_some_and(u8::is_ascii_lowercase))
            };
            let end = (1..run.len()).find(starts_word).unwrap_or(run.len());
            let (word, rest) = run.split_at(end);
            run = rest;
            if word.is_empty() { None } else { Some(word) }
        })
    })
}

/// How much of the letters and digits reads as words.
fn share_in_words(value: &str) -> f64 {
    let in_words: usize =
        words_of(value).filter(|word| is_word(word.as_bytes())).map(str::len).sum();
    in_words as f64 / value.bytes().filter(u8::is_ascii_alphanumeric).count().max(1) as f64
}

/// How many neighbouring characters would be odd inside a word or a number.
fn share_of_breaks(value: &str) -> f64 {
    let is_joint = |byte: &u8| b"_-./:".contains(byte);
    let pairs = || value.as_bytes().windows(2).filter(|pair| !pair.iter().any(is_joint));
    let is_break = |pair: &&[u8]| match (pair[0], pair[1]) {
        (b'0'..=b'9', b'0'..=b'9') => false,
        (b'a'..=b'z', b'A'..=b'Z') => true,
        (first @ (b'a'..=b'z' | b'A'..=b'Z'), second @ (b'a'..=b'z' | b'A'..=b'Z')) => {
            !often_follows(first, second)
        }
        _ => true,
    };
    pairs().filter(is_break).count() as f64 / pairs().count().max(1) as f64
}
