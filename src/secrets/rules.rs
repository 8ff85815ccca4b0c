//! The shapes of credentials.

pub struct Rule {
    pub name: &'static str,
    /// The pattern is compiled only once one of these is seen, which keeps clean writes fast.
    pub triggers: &'static [&'static str],
    /// Group 1, where present, is the value, which must not be a placeholder or code.
    pub pattern: &'static str,
}

/// The rules before this are sure enough to refuse a claim. The rest only redact transcripts, where a false alarm costs
/// a word and the text is far less careful.
pub const SURE_RULES: usize = 18;
/// The rules before this also want a value to look random.
pub const PLAIN_VALUE_RULES: usize = 22;

pub const RULES: [Rule; 24] = [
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
    Rule { name: "a Google token", triggers: &["ya29."], pattern: r"ya29\.[A-Za-z0-9_.-]{20,}" },
    Rule {
        name: "a password in a URL",
        triggers: &["://"],
        pattern: r"://[A-Za-z0-9._%+-]*:([!#-.0-~]{6,})@[A-Za-z0-9]",
    },
    Rule {
        name: "a secret value",
        triggers: &["passw", "accesskey", "accountkey", "key-data", "\"auth\""],
        pattern: r#"(?i)(?:passw(?:or)?d|accesskey|accountkey|key-data|"auth")\\?["']? *(?::|=>|=|>) *\\?["']?([!#-&*+\-/0-:=?-Z^-z|~]{8,})"#,
    },
    Rule {
        name: "a login header",
        triggers: &["authorization:", "cookie:"],
        pattern: r"(?i)(?:authorization: *(?:basic|token) +|cookie: *)([ !#-&(-~]{12,})",
    },
    Rule {
        name: "a secret variable",
        triggers: &["_pass", "passw", "_pwd", "secret", "token", "_key", "credential"],
        pattern: r#"(?:_PASS|PASSW(?:OR)?D|_PWD|SECRET|TOKEN|_KEY|_KEY_BASE|CREDENTIALS?)(?:\x1b\[[0-9;]*[mK])*(?:=|: |\n +value: )["']?([!#-&(-~]{8,})"#,
    },
    Rule {
        name: "a password",
        triggers: &["curl ", "mysql", "--password", "machine "],
        pattern: r#"(?:curl [^\n]*?(?:-u|--user) +["']?[\w.@-]+:|mysql[^\n]*? -p|--password[ =]|machine \S+\s+login \S+\s+password )["']?([!#-&(-~]{6,})"#,
    },
];
