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
/// A copy holds what the file held.
const COPY_ENDINGS: [&str; 6] = [".bak", ".old", ".orig", ".backup", ".local", "~"];
const ENV_STARTS: [&str; 3] = [".env.", ".env-", ".env_"];
const SSH_KEY_STARTS: [&str; 4] = ["id_rsa", "id_dsa", "id_ecdsa", "id_ed25519"];
/// They count only for a file of data.
const DATA_DIRECTORIES: [&str; 3] = ["secrets", "credentials", ".docker"];

/// Whether a path, with forward slashes, names an `.env` or its like.
pub fn is_credential_file(path: &str) -> bool {
    let path = path.to_ascii_lowercase();
    let (directory, mut name) = path.rsplit_once('/').unwrap_or(("", &path));
    for ending in COPY_ENDINGS {
        name = name.trim_end_matches(ending);
    }
    let undotted = name.trim_start_matches('.');
    let (stem, extension) = undotted.rsplit_once('.').unwrap_or((undotted, ""));
    let starts_with_any = |starts: &[&str]| starts.iter().any(|start| name.starts_with(start));
    let is_in = |wanted: &[&str]| directory.split('/').any(|directory| wanted.contains(&directory));

    if SHARED.contains(&extension) {
        return false;
    }
    if NAMES.contains(&name) || starts_with_any(&ENV_STARTS) {
        return true;
    }
    if SOURCE.contains(&extension) {
        return false;
    }
    let has_secret_extension = name.split('.').skip(1).any(|part| EXTENSIONS.contains(&part));
    if has_secret_extension || starts_with_any(&SSH_KEY_STARTS) || is_in(&DIRECTORIES) {
        return true;
    }
    if !DATA.contains(&extension) {
        return false;
    }
    WORDS.iter().any(|word| stem.contains(word))
        || stem.ends_with("token")
        || is_in(&DATA_DIRECTORIES)
}
