//! Credentials that their form gives away, or the command that they stand in.

use super::Rule;
use super::values::{is_hex, is_key_body, is_password, is_random};

pub const RULES: [Rule; 14] = [
    Rule {
        name: "a private key",
        triggers: &["private key"],
        pattern: concat!(
            r#"-----BEGIN [A-Z0-9 ]*PRIVATE KEY[A-Z ]*-----(?:[\s>"'`+,|*#]|\\[nr]|[0-9]+"#,
            r"(?:\t|\xe2\x86\x92)|[A-Za-z-]+: [^\n]*\n)*([A-Za-z0-9+/=]{16,})",
        ),
        // The first line of a real key can be mostly one letter.
        is_secret: |line| line.starts_with("b3BlbnNzaC1rZXkt") || is_key_body(line),
    },
    Rule {
        name: "an AWS access key",
        triggers: &["akia", "asia"],
        pattern: r"((?:AKIA|ASIA)[A-Z0-9]{16})\b",
        is_secret: is_key_body,
    },
    Rule {
        name: "a JSON web token",
        triggers: &["eyj"],
        pattern: r"eyJ[A-Za-z0-9_-]{10,}\.eyJ[A-Za-z0-9_-]{8,}\.([A-Za-z0-9_-]{16,})",
        is_secret: is_key_body,
    },
    Rule {
        name: "a Slack webhook",
        triggers: &["hooks.slack.com"],
        pattern: concat!(
            r"hooks\.slack\.com/(?:services|workflows|triggers)/(?:[A-Z0-9]+/){2,3}",
            r"([A-Za-z0-9]{20,})",
        ),
        is_secret: is_key_body,
    },
    Rule {
        name: "a Discord webhook",
        triggers: &["/api/webhooks/"],
        pattern: r"discord(?:app)?\.com/api/webhooks/[0-9]+/([A-Za-z0-9_-]{40,})",
        is_secret: is_key_body,
    },
    Rule {
        name: "a Telegram token",
        triggers: &[":aa"],
        pattern: r"[0-9]{8}:AA([A-Za-z0-9_-]{32,33})\b",
        is_secret: is_key_body,
    },
    Rule {
        name: "an Azure client secret",
        triggers: &["q~"],
        pattern: r"\b([A-Za-z0-9_~.]{3}[0-9]Q~[A-Za-z0-9_~.-]{31,34})",
        is_secret: is_key_body,
    },
    Rule {
        name: "a password in a URL",
        triggers: &["://"],
        pattern: r"://[A-Za-z0-9._%+-]*:([!#-.0-9;-?A-~]{6,})@",
        is_secret: |value| value.matches('%').count() * 5 < value.len() && is_password(value, 6),
    },
    Rule {
        name: "a token in a URL",
        triggers: &["@github.com", "@gitlab.", "@dev.azure.com"],
        pattern: r"https?://([A-Za-z0-9_-]{20,})@",
        is_secret: |value| is_random(value, 20),
    },
    Rule {
        name: "a secret value",
        triggers: &["s the password", "s the token", "s the secret", "s the api key"],
        pattern: r#"([!#-&+-_a-~]{10,})[`"'*]* (?:is|as) the (?i:password|token|secret|api key)"#,
        is_secret: |value| !is_hex(value) && is_random(value, 13),
    },
    Rule {
        name: "a bearer token",
        triggers: &["bearer "],
        pattern: r#"(?i)\bbearer +[`"']?([A-Za-z0-9._~+/=-]{20,})"#,
        is_secret: |value| is_random(value, 20),
    },
    Rule {
        name: "a login header",
        triggers: &["authorization"],
        pattern: concat!(
            r#"(?i)authorization[`"'*]*[:=,] *[`"']?(?:(?:basic|token|bot|api-?key) +)?"#,
            r"([A-Za-z0-9._+/=-]{16,})",
        ),
        is_secret: |value| is_random(value, 16),
    },
    Rule {
        name: "a password",
        triggers: &["curl "],
        pattern: concat!(
            r#"curl (?:[^\n]|\\\n)*?(?:-[A-Za-z]*u|--user|--proxy-user)[ =]*["']?[\w.@${}/-]*:"#,
            r"([!#-&(-_a-~]{6,})",
        ),
        is_secret: |value| is_password(value, 8),
    },
    Rule {
        name: "a password",
        triggers: &[
            "mysql",
            "mariadb",
            "sshpass ",
            "redis-cli ",
            " login ",
            "mongo",
            "sqlcmd ",
            "identified by ",
        ],
        pattern: concat!(
            r"(?:(?:mysql|mariadb)[^\n]*? -p|(?:sshpass|mongo[a-z]*|(?:docker|podman|az",
            r"|oc) login)(?: [^\n]*?)? -p ?|sqlcmd[^\n]*? -P ?|redis-cli[^\n]*? -a |",
            r#"(?i:identified by ))["']?([!#-&(-_a-~]{8,})"#,
        ),
        is_secret: |value| !value.starts_with('-') && is_password(value, 8),
    },
];
