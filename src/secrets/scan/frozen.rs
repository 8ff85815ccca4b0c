//! The first release's rules. They are part of the stored format: **never change them.**
//!
//! Whatever they accept may be in a team's history, and so must still be admitted.

use super::Rule;

pub const RULES: [Rule; 18] = [
    Rule {
        name: "a private key",
        triggers: &["private key"],
        // A tool that shows a file may put a number and a tab or an arrow before each line.
        pattern: r"-----BEGIN [A-Z0-9 ]*PRIVATE KEY[A-Z ]*-----(?:\s|\\[nr]|[0-9]+(?:\t|\xe2\x86\x92)|[A-Za-z-]+: [^\n]*\n)*[A-Za-z0-9+/=]{16}(?:[A-Za-z0-9+/=\s\\]|\xe2\x86\x92)*",
        is_secret: looks_random,
    },
    Rule {
        name: "an AWS access key",
        triggers: &["akia", "asia"],
        pattern: r"(?:AKIA|ASIA)[A-Z0-9]{16}\b",
        is_secret: looks_random,
    },
    Rule {
        name: "a GitHub token",
        triggers: &["ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"],
        pattern: r"gh[pousr]_[A-Za-z0-9]{30,}|github_pat_[A-Za-z0-9_]{30,}",
        is_secret: looks_random,
    },
    Rule {
        name: "a GitLab token",
        triggers: &["glpat-"],
        pattern: r"glpat-[A-Za-z0-9_-]{20,}",
        is_secret: looks_random,
    },
    Rule {
        name: "a Slack token",
        triggers: &["xox", "xapp-"],
        pattern: r"(?:xox[abeprs]|xapp)-[0-9][A-Za-z0-9-]{10,}",
        is_secret: looks_random,
    },
    Rule {
        name: "a Slack webhook",
        triggers: &["hooks.slack.com"],
        pattern: r"hooks\.slack\.com/services/[A-Z0-9]+/[A-Z0-9]+/[A-Za-z0-9]{20,}",
        is_secret: looks_random,
    },
    Rule {
        name: "an API key",
        triggers: &["sk-"],
        pattern: r"\bsk-(?:(?:ant|proj|svcacct|admin|or)-[A-Za-z0-9_-]{24,}|[A-Za-z0-9]{32,})",
        is_secret: looks_random,
    },
    Rule {
        name: "a Stripe key",
        triggers: &["k_live_", "whsec_"],
        pattern: r"(?:[sr]k_live|whsec)_[A-Za-z0-9]{16,}",
        is_secret: looks_random,
    },
    Rule {
        name: "a Google API key",
        triggers: &["aiza"],
        pattern: r"AIza[A-Za-z0-9_-]{35}",
        is_secret: looks_random,
    },
    Rule {
        name: "an npm token",
        triggers: &["npm_"],
        pattern: r"npm_[A-Za-z0-9]{36}",
        is_secret: looks_random,
    },
    Rule {
        name: "a PyPI token",
        triggers: &["pypi-ag"],
        pattern: r"pypi-Ag[A-Za-z0-9_-]{40,}",
        is_secret: looks_random,
    },
    Rule {
        name: "a Hugging Face token",
        triggers: &["hf_"],
        pattern: r"\bhf_[A-Za-z0-9]{34,}",
        is_secret: looks_random,
    },
    Rule {
        name: "a SendGrid key",
        triggers: &["sg."],
        pattern: r"\bSG\.[A-Za-z0-9_-]{20,}\.[A-Za-z0-9_-]{30,}",
        is_secret: looks_random,
    },
    Rule {
        name: "a JSON web token",
        triggers: &["eyj"],
        pattern: r"eyJ[A-Za-z0-9_-]{10,}\.eyJ[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_-]{16,}",
        is_secret: looks_random,
    },
    Rule {
        name: "a password in a URL",
        triggers: &["://"],
        pattern: r"://[A-Za-z0-9._%+-]*:([!-.0-9;-?A-~]{6,})@",
        is_secret: looks_random,
    },
    Rule {
        name: "a bearer token",
        triggers: &["bearer "],
        pattern: r"(?i)\bbearer +([A-Za-z0-9._~+/=-]{24,})",
        is_secret: looks_random,
    },
    Rule {
        name: "a secret value",
        triggers: &["secret", "token", "api_key", "apikey", "api-key", "access_key"],
        pattern: r#"(?i)(?:secret|token|api[_-]?key|access_key)(?:_key)?["']? *[:=] *["']?([A-Za-z0-9+/_=-]{20,})"#,
        is_secret: looks_random,
    },
    Rule {
        name: "a password",
        triggers: &["passw"],
        pattern: r#"(?i)passw(?:or)?d["']? *[:=] *["']?([A-Za-z0-9+/_=!@#%^&*-]{10,})"#,
        is_secret: looks_random,
    },
];

pub fn looks_random(value: &str) -> bool {
    let is_constant_name = value.contains('_') && !value.contains(|c: char| c.is_ascii_lowercase());
    !is_placeholder(value)
        && !is_constant_name
        && value.contains(|c: char| c.is_ascii_digit())
        && value.contains(|c: char| c.is_ascii_alphabetic())
}

pub fn is_placeholder(value: &str) -> bool {
    let lowered = value.to_ascii_lowercase();
    value.starts_with(['$', '<', '{', '%', '[', '*'])
        || ["your", "placeholder", "changeme", "redacted", "xxxx"]
            .iter()
            .any(|word| lowered.contains(word))
}

#[cfg(test)]
mod tests {
    use super::super::Scan;

    /// A text, the shortest run in the place of `#` that is refused, and its kind.
    const REFUSED: [(&str, usize, &str); 21] = [
        ("-----BEGIN RSA PRIVATE KEY-----\n#", 16, "a private key"),
        ("AKIA#", 16, "an AWS access key"),
        ("ghp_#", 30, "a GitHub token"),
        ("github_pat_#", 30, "a GitHub token"),
        ("glpat-#", 20, "a GitLab token"),
        ("xoxb-1#", 10, "a Slack token"),
        ("hooks.slack.com/services/T0/B0/#", 20, "a Slack webhook"),
        ("sk-ant-#", 24, "an API key"),
        ("sk-#", 32, "an API key"),
        ("rk_live_#", 16, "a Stripe key"),
        ("AIza#", 35, "a Google API key"),
        ("npm_#", 36, "an npm token"),
        ("pypi-Ag#", 40, "a PyPI token"),
        ("hf_#", 34, "a Hugging Face token"),
        ("SG.#.#", 30, "a SendGrid key"),
        ("eyJ#.eyJ#.#", 16, "a JSON web token"),
        ("db://app:#@host", 6, "a password in a URL"),
        ("Bearer #", 24, "a bearer token"),
        ("\"api_key\": \"#\"", 20, "a secret value"),
        ("token = #()", 20, "a secret value"),
        ("passwd=#", 10, "a password"),
    ];

    fn verdict(text: &str, run: &str, length: usize) -> Option<&'static str> {
        let run: String = run.chars().cycle().take(length).collect();
        Scan::of(&text.replace('#', &run)).frozen().next().map(|(name, _)| name)
    }

    #[test]
    fn each_rule_starts_where_it_did_in_the_release() {
        for (text, length, name) in REFUSED {
            assert_eq!(verdict(text, "Q7W2", length), Some(name), "{text}");
            assert_eq!(verdict(text, "Q7W2", length - 1), None, "{text}");
        }
    }

    #[test]
    fn only_a_named_value_can_be_a_placeholder() {
        assert_eq!(verdict("sk-ant-#", "x", 24), Some("an API key"));
        for run in [
            "xxxx1",
            "your1",
            "Placeholder1",
            "changeme1",
            "REDACTED1",
            "%a1",
            "*a1",
            "A_1",
            "abc",
            "123",
        ] {
            assert_eq!(verdict("password=#", run, 24), None, "{run}");
        }
    }

    #[test]
    fn what_the_release_missed_is_still_missed() {
        for text in [
            "password: `#`",
            "**API key**: #",
            "DB_PASS=#",
            "curl -u a:# h",
            "the password is #",
            "gsk_#",
        ] {
            assert_eq!(verdict(text, "q7W2", 52), None, "{text}");
        }
    }
}
