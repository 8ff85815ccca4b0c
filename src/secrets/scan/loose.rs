//! Rules that only redact transcripts, where a false alarm costs a word and the text is far less
//! careful.

use super::Rule;
use super::frozen::{is_placeholder, looks_random};

pub const RULES: [Rule; 6] = [
    Rule {
        name: "a Google token",
        triggers: &["ya29."],
        pattern: r"ya29\.[A-Za-z0-9_.-]{20,}",
        is_secret: looks_random,
    },
    Rule {
        name: "a password in a URL",
        triggers: &["://"],
        pattern: r"://[A-Za-z0-9._%+-]*:([!#-.0-~]{6,})@[A-Za-z0-9]",
        is_secret: looks_random,
    },
    Rule {
        name: "a secret value",
        triggers: &["passw", "accesskey", "accountkey", "key-data", "\"auth\""],
        pattern: concat!(
            r#"(?i)(?:passw(?:or)?d|accesskey|accountkey|key-data|"auth")\\?["']? *"#,
            r#"(?::|=>|=|>) *\\?["']?([!#-&*+\-/0-:=?-Z^-z|~]{8,})"#,
        ),
        is_secret: looks_random,
    },
    Rule {
        name: "a login header",
        triggers: &["authorization:", "cookie:"],
        pattern: r"(?i)(?:authorization: *(?:basic|token) +|cookie: *)([ !#-&(-~]{12,})",
        is_secret: looks_random,
    },
    Rule {
        name: "a secret variable",
        triggers: &["_pass", "passw", "_pwd", "secret", "token", "_key", "credential"],
        pattern: concat!(
            r"(?:_PASS|PASSW(?:OR)?D|_PWD|SECRET|TOKEN|_KEY|_KEY_BASE|CREDENTIALS?)",
            r#"(?:\x1b\[[0-9;]*[mK])*(?:=|: |\n +value: )["']?([!#-&(-~]{8,})"#,
        ),
        is_secret: is_literal,
    },
    Rule {
        name: "a password",
        triggers: &["curl ", "mysql", "--password", "machine "],
        pattern: concat!(
            r#"(?:curl [^\n]*?(?:-u|--user) +["']?[\w.@-]+:|mysql[^\n]*? -p|--password[ =]"#,
            r#"|machine \S+\s+login \S+\s+password )["']?([!#-&(-~]{6,})"#,
        ),
        is_secret: is_literal,
    },
];

/// Whether it is a value at all, and not a path or code that fetches one.
fn is_literal(value: &str) -> bool {
    let is_code = ["process.env", "os.", "env(", "env.", "self.", "config.", "settings."]
        .iter()
        .any(|start| value.starts_with(start));
    !is_placeholder(value) && !is_code && !value.starts_with(['/', '~', '.', '=', '-'])
}
