//! Files that exist to hold credentials, known by their names.

const NAMES: [&str; 20] = [
    ".envrc",
    ".flaskenv",
    ".dev.vars",
    ".npmrc",
    ".yarnrc",
    ".yarnrc.yml",
    ".netrc",
    "_netrc",
    ".pypirc",
    ".pgpass",
    ".my.cnf",
    ".htpasswd",
    ".dockercfg",
    ".s3cfg",
    ".boto",
    ".terraformrc",
    "auth.json",
    "local.settings.json",
    "local.properties",
    "wp-config.php",
];
/// They count anywhere after a dot, so that `.env.local` and `prod.tfvars.json` do too.
const EXTENSIONS: [&str; 16] = [
    "env",
    "envrc",
    "tfvars",
    "tfstate",
    "pem",
    "key",
    "p8",
    "p12",
    "pfx",
    "ppk",
    "jks",
    "keystore",
    "kubeconfig",
    "ovpn",
    "secret",
    "secrets",
];
/// They count in the name of a file of data, and not in that of source code or prose.
const WORDS: [&str; 14] = [
    "credential",
    "creds",
    "secret",
    "password",
    "passwd",
    "kubeconfig",
    "service-account",
    "service_account",
    "serviceaccount",
    "adminsdk",
    "apikey",
    "api_key",
    "api-key",
    "private_key",
];
const DATA: [&str; 12] =
    ["", "json", "yml", "yaml", "toml", "ini", "cfg", "conf", "xml", "txt", "csv", "properties"];
const SOURCE: [&str; 14] =
    ["rs", "go", "py", "rb", "js", "mjs", "cjs", "jsx", "ts", "tsx", "java", "kt", "cs", "md"];
const DIRECTORIES: [&str; 7] = [".ssh", ".aws", ".kube", ".gnupg", ".secrets", ".env", ".envs"];
/// These mark a file that is made to be shared, or a key's public half.
const SHARED: [&str; 5] = ["example", "sample", "template", "dist", "pub"];

/// Whether a path, with forward slashes, names an `.env` or its like.
pub fn is_credential_file(path: &str) -> bool {
    let path = path.to_ascii_lowercase();
    let (directory, name) = path.rsplit_once('/').unwrap_or(("", &path));
    let name = [".bak", ".old", ".orig", ".backup", ".local", "~"]
        .iter()
        .fold(name, |name, copy| name.trim_end_matches(copy));
    let (stem, extension) =
        name.trim_start_matches('.').rsplit_once('.').unwrap_or((name.trim_start_matches('.'), ""));
    let is_source = SOURCE.contains(&extension);
    let is_in = |wanted: &[&str]| directory.split('/').any(|directory| wanted.contains(&directory));
    !SHARED.contains(&extension)
        && (NAMES.contains(&name)
            || [".env.", ".env-", ".env_"].iter().any(|start| name.starts_with(start))
            || !is_source && name.split('.').skip(1).any(|part| EXTENSIONS.contains(&part))
            || !is_source
                && ["id_rsa", "id_dsa", "id_ecdsa", "id_ed25519"]
                    .iter()
                    .any(|key| name.starts_with(key))
            || !is_source && is_in(&DIRECTORIES)
            || DATA.contains(&extension)
                && (WORDS.iter().any(|word| stem.contains(word))
                    || stem.ends_with("token")
                    || is_in(&["secrets", "credentials", ".docker"])))
}
