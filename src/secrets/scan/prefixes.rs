//! Keys that their providers mark with a prefix.

use super::values::is_key_body;
use super::{Finding, place_in};

/// What a key's body holds besides letters and digits.
const PLAIN: &str = "";
const URL_SAFE: &str = "_-";
const DOTTED: &str = "_-.";
const BASE64: &str = "+/=_-";

/// No key below is shorter, with its prefix.
const SHORTEST: usize = 20;

/// The kind of key, its prefixes, the marks in its body, and the least length of that.
const PROVIDERS: &[(&str, &[&str], &str, usize)] = &[
    ("a GitHub token", &["ghp_", "gho_", "ghu_", "ghs_", "ghr_"], PLAIN, 30),
    ("a GitHub token", &["github_pat_"], "_", 30),
    (
        "a GitLab token",
        &[
            "glpat-", "gldt-", "glrt-", "glptt-", "glcbt-", "gloas-", "glsoat-", "glagent-",
            "glft-", "glimt-", "glffct-",
        ],
        URL_SAFE,
        20,
    ),
    ("an Atlassian token", &["ATATT", "ATCTT"], BASE64, 40),
    ("a Bitbucket password", &["ATBB"], PLAIN, 28),
    (
        "an API key",
        &["sk-ant-", "sk-proj-", "sk-svcacct-", "sk-admin-", "sk-or-", "sk-lf-", "sk-None-"],
        URL_SAFE,
        24,
    ),
    ("an API key", &["sk-", "sk_"], PLAIN, 32),
    ("a Groq key", &["gsk_"], PLAIN, 32),
    ("an xAI key", &["xai-"], PLAIN, 32),
    ("a Perplexity key", &["pplx-"], PLAIN, 32),
    ("a Replicate token", &["r8_"], PLAIN, 30),
    ("a Cerebras key", &["csk-"], PLAIN, 32),
    ("a Fireworks key", &["fw_"], PLAIN, 22),
    ("a Together key", &["tgp_v1_"], URL_SAFE, 32),
    ("an NVIDIA key", &["nvapi-"], URL_SAFE, 32),
    ("a Pinecone key", &["pcsk_"], "_", 32),
    ("a LangSmith key", &["lsv2_pt_", "lsv2_sk_"], "_", 32),
    ("a Tavily key", &["tvly-"], "-", 28),
    ("a Hugging Face token", &["hf_", "api_org_"], PLAIN, 34),
    ("an Amazon Bedrock key", &["ABSK", "bedrock-api-key-"], BASE64, 80),
    ("a Google API key", &["AIza"], URL_SAFE, 35),
    ("a Google client secret", &["GOCSPX-"], URL_SAFE, 24),
    ("a Google token", &["ya29.", "1//0"], DOTTED, 30),
    ("an Alibaba access key", &["LTAI"], PLAIN, 16),
    ("a DigitalOcean token", &["dop_v1_", "doo_v1_", "dor_v1_"], PLAIN, 40),
    ("a Cloudflare token", &["cfut_", "cfat_", "cfk_"], PLAIN, 40),
    ("a Heroku key", &["HRKU-"], URL_SAFE, 32),
    ("a Fly.io token", &["fo1_", "fm1a_", "fm1r_", "fm2_"], BASE64, 40),
    ("a Netlify token", &["nfp_", "nfc_", "nfo_", "nfu_"], PLAIN, 32),
    ("a Vercel token", &["vcp_", "vci_", "vca_", "vcr_", "vck_"], PLAIN, 24),
    ("a Render key", &["rnd_"], PLAIN, 26),
    ("a Supabase key", &["sbp_", "sb_secret_"], URL_SAFE, 28),
    ("a Neon key", &["napi_"], PLAIN, 40),
    ("a PlanetScale secret", &["pscale_tkn_", "pscale_pw_", "pscale_oauth_"], DOTTED, 30),
    ("a Databricks token", &["dapi"], PLAIN, 32),
    ("a Tailscale key", &["tskey-"], "-", 24),
    ("a Vault token", &["hvs.", "hvb.", "hvr."], URL_SAFE, 24),
    ("a Terraform token", &["atlasv1."], URL_SAFE, 40),
    ("a Pulumi token", &["pul-"], PLAIN, 40),
    ("a Doppler token", &["dp.pt.", "dp.st.", "dp.sa.", "dp.ct."], DOTTED, 36),
    ("a 1Password token", &["ops_eyJ"], BASE64, 40),
    ("an age key", &["AGE-SECRET-KEY-1"], PLAIN, 50),
    ("an OpenShift token", &["sha256~"], URL_SAFE, 43),
    ("an npm token", &["npm_"], PLAIN, 36),
    ("a PyPI token", &["pypi-Ag"], URL_SAFE, 40),
    ("a RubyGems key", &["rubygems_"], PLAIN, 40),
    ("a Docker token", &["dckr_pat_", "dckr_oat_"], URL_SAFE, 24),
    ("an Artifactory key", &["AKCp", "cmVmdGtu"], PLAIN, 50),
    ("a CircleCI token", &["CCIPAT_", "CCIPRJ_"], "_", 40),
    ("a Buildkite token", &["bkua_"], PLAIN, 40),
    ("a SonarQube token", &["squ_", "sqp_", "sqa_"], PLAIN, 40),
    ("a Sourcegraph token", &["sgp_"], "_", 40),
    ("a Sentry token", &["sntrys_", "sntryu_"], BASE64, 40),
    ("a Grafana token", &["glsa_", "glc_"], BASE64, 32),
    ("a New Relic key", &["NRAK-", "NRII-"], URL_SAFE, 27),
    ("a Dynatrace token", &["dt0c01."], ".", 60),
    ("a PostHog key", &["phx_"], PLAIN, 40),
    ("a Postman key", &["PMAK-"], "-", 50),
    ("a Linear key", &["lin_api_", "lin_oauth_"], PLAIN, 32),
    ("a Notion token", &["ntn_", "secret_"], PLAIN, 40),
    ("a Figma token", &["figd_"], URL_SAFE, 32),
    ("a HubSpot token", &["pat-na1-", "pat-eu1-"], "-", 36),
    (
        "a Slack token",
        &["xoxa-", "xoxb-", "xoxc-", "xoxe-", "xoxp-", "xoxr-", "xoxs-", "xapp-"],
        "-",
        15,
    ),
    ("a SendGrid key", &["SG."], DOTTED, 51),
    ("a Brevo key", &["xkeysib-", "xsmtpsib-"], "-", 60),
    ("a Mapbox token", &["sk.eyJ"], DOTTED, 40),
    ("a Stripe key", &["sk_live_", "rk_live_", "sk_test_", "rk_test_", "whsec_"], PLAIN, 16),
    ("a Square token", &["sq0atp-", "sq0csp-"], URL_SAFE, 22),
    ("a Shopify token", &["shpat_", "shpca_", "shppa_", "shpss_"], PLAIN, 32),
];

pub fn find(text: &str) -> impl Iterator<Item = Finding> {
    long_runs(text).flat_map(move |run| {
        let mut done = 0;
        (0..=run.len() - SHORTEST).filter_map(move |at| {
            if at < done || !starts_word(&run.as_bytes()[..at]) {
                return None;
            }
            let (name, key) = key_at(&run[at..])?;
            done = at + key.len();
            Some((name, place_in(text, key)))
        })
    })
}

/// The runs of printable ASCII that could hold a key. It looks back from where one would end, and
/// so passes over most of a text unread.
fn long_runs(text: &str) -> impl Iterator<Item = &str> {
    let bytes = text.as_bytes();
    let mut start = 0;
    std::iter::from_fn(move || {
        while let Some(gap) =
            bytes.get(start..start + SHORTEST)?.iter().rposition(|byte| !byte.is_ascii_graphic())
        {
            start += gap + 1;
        }
        let length = bytes[start..].iter().take_while(|byte| byte.is_ascii_graphic()).count();
        let run = &text[start..start + length];
        start += length;
        Some(run)
    })
}

/// Inside base64, any short prefix turns up by chance.
/// An escape such as `\n` or `%20` ends a word too.
fn starts_word(before: &[u8]) -> bool {
    !before.last().is_some_and(u8::is_ascii_alphanumeric)
        || matches!(before, [.., b'\\', _] | [.., b'%', _, _])
}

fn key_at(text: &str) -> Option<(&'static str, &str)> {
    /// For each ASCII character, the providers with a prefix that starts with it.
    const BY_INITIAL: [u128; 128] = {
        let mut table = [0; 128];
        let mut provider = 0;
        while provider < PROVIDERS.len() {
            let mut prefixes = PROVIDERS[provider].1;
            while let [prefix, others @ ..] = prefixes {
                table[prefix.as_bytes()[0] as usize] |= 1 << provider;
                prefixes = others;
            }
            provider += 1;
        }
        table
    };
    // A longer body is judged by its start, so that a text of nothing but prefixes costs no more
    // than any other.
    const JUDGED: usize = 256;
    let mut candidates = BY_INITIAL[usize::from(*text.as_bytes().first()?)];
    while candidates != 0 {
        let (name, prefixes, marks, least) = PROVIDERS[candidates.trailing_zeros() as usize];
        // Clears the lowest bit, which is that provider's.
        candidates &= candidates - 1;
        let Some(rest) = prefixes.iter().find_map(|prefix| text.strip_prefix(prefix)) else {
            continue;
        };
        let body = || rest.chars().take_while(|c| c.is_ascii_alphanumeric() || marks.contains(*c));
        let start = rest[..body().take(JUDGED).count()].trim_end_matches('.');
        if start.len() >= least && is_key_body(start) {
            let prefix_length = text.len() - rest.len();
            let key = &text[..prefix_length + body().count()];
            return Some((name, key.trim_end_matches('.')));
        }
    }
    None
}

#[test]
fn every_prefix_is_found_and_its_placeholder_is_not() {
    for (name, prefixes, _, least) in PROVIDERS {
        for prefix in *prefixes {
            let key = |run: &str| {
                format!("use {prefix}{}.", run.chars().cycle().take(*least).collect::<String>())
            };
            assert_eq!(
                find(&key("q7Wm2Zr9Lk4T")).collect::<Vec<_>>(),
                [(*name, 4..4 + prefix.len() + least)]
            );
            for stand_in in ["x", "X", "0", "YourKeyHere", "7EXAMPLE"] {
                assert_eq!(find(&key(stand_in)).next(), None, "{prefix}{stand_in}");
            }
        }
    }
}
