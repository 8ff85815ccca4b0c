use super::*;

#[test]
fn a_transcript_loses_more_than_a_claim_is_refused_for() {
    for shape in [
        "DB_PASS=VALUE",
        "MYSQL_PWD='a$(x)&VALUE'",
        "APP_KEY=base64:VALUE",
        "name: DB_PASSWORD\n  value: VALUE",
        "\x1b[31mAPI_KEY\x1b[m=VALUE",
        r#""SecretAccessKey": "VALUE""#,
        r#"{\"password\":\"VALUE\"}"#,
        "'password' => 'VALUE'",
        "<password>VALUE</password>",
        "Authorization: Basic VALUE",
        "Cookie: a=b; id=VALUE",
        "curl -s -u admin:VALUE host",
        "mysql -u a -pVALUE",
        "mysqldump -pVALUE a | mysql -pVALUE b",
        "curl -u a:VALUE one && curl -u b:VALUE two",
        "login --password VALUE",
        "ya29.VALUEVALUE",
        "machine h login me password VALUE",
        "postgres://app:p@VALUE@db/app",
    ] {
        let text = shape.replace("VALUE", "q7Wm2Zr9Lk4T");
        assert!(!redact(&text).0.contains("Wm2Z"), "{shape}");
    }
    assert_eq!(redact("DB_PASSWORD=correcthorse").1, 1);
    for harmless in [
        "API_KEY=process.env.API_KEY",
        "SSH_KEY=/home/a/id",
        "TOKEN=${GITHUB_TOKEN}",
        "password = read_password()",
        "password: string;",
    ] {
        assert_eq!(redact(harmless).1, 0, "{harmless}");
    }
}

#[test]
fn credentials_are_found() {
    let random = "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8";
    for (text, name) in [
        (format!("use ghp_{random} here"), "a GitHub token"),
        (format!("AKIA{}", "Q3ZX7W2MPL5RT6YB"), "an AWS access key"),
        (format!("-----BEGIN RSA {}-----\n{random}", "PRIVATE KEY"), "a private key"),
        (format!("sk-ant-api03-{random}"), "an API key"),
        (format!("postgres://app:{}@db/app", &random[..10]), "a password in a URL"),
        (format!("Authorization: Bearer {random}"), "a bearer token"),
        (format!("AWS_SECRET_ACCESS_KEY={random}"), "a secret value"),
        (format!("\"password\": \"{}\"", &random[..12]), "a password"),
    ] {
        assert_eq!(find(&text), Some(name), "{text}");
        let in_bulk = format!("{}{text}", "é ".repeat(30_000));
        assert_eq!(find(&in_bulk), Some(name), "{text}");
    }
}

#[test]
fn redaction_takes_out_every_credential_and_nothing_else() {
    let random = "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8";
    let text = format!("é token=ghp_{random}, then ghp_{random}.");
    assert_eq!(
        redact(&text),
        ("é token=[redacted: a GitHub token], then [redacted: a GitHub token].".into(), 2)
    );
    let numbered =
        format!("  1→-----BEGIN {}-----\n  2→{random}\n  3→{random}\n  4→-----END", "PRIVATE KEY");
    assert_eq!(redact(&numbered).0, "  1→[redacted: a private key]-----END");
}

#[test]
fn talk_about_credentials_passes() {
    for text in [
        "fixed in 66d991e3a0c1b2d3e4f5a6b7c8d9e0f1a2b3c4d5",
        "write :_authToken=${NPM_TOKEN} to the file",
        "wrap it in -----BEGIN PRIVATE KEY----- armor",
        "postgres://postgres:postgres@localhost:5432/test",
        "https://user:${PASSWORD1}@host",
        "const token = readTokenFromTheEnvironment()",
        "token: GITHUB_APP_INSTALLATION_TOKEN_V2",
        "the task-runner-configuration-for-release-builds-2024 script",
    ] {
        assert_eq!(find(text), None, "{text}");
    }
}

const BASE62: &str = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";

fn random(alphabet: &str, length: usize, chance: &mut fastrand::Rng) -> String {
    (0..length).map(|_| char::from(alphabet.as_bytes()[chance.usize(..alphabet.len())])).collect()
}

/// The forms, with `§` for the value, on which the check is not as expected.
/// `¦` parts a claim's fields.
fn misjudged<'a>(forms: &[&'a str], value: &str, is_credential: bool) -> Vec<&'a str> {
    let is_refused = |form: &str| {
        let text = form.replace('§', value);
        match text.split('¦').collect::<Vec<_>>()[..] {
            [subject, predicate, object] => {
                find_in_claim(&Claim::new(subject, predicate, object).unwrap()).is_some()
            }
            _ => find(&text).is_some(),
        }
    };
    forms.iter().copied().filter(|form| is_refused(form) != is_credential).collect()
}

#[test]
fn a_named_value_is_found_in_every_form() {
    let forms = [
        "prod db¦password¦§",
        "env:AWS_SECRET_ACCESS_KEY¦value¦§",
        "stripe¦api_key¦`§`",
        "stripe api¦key¦§",
        "prod db password¦is¦§",
        "DB_PASS¦note¦§",
        "ci¦has-token¦§ (rotated in May)",
        "db¦password (prod)¦**§**",
        "grafana¦credentials¦admin / §",
        "db¦password¦ask Ada; at present it is §",
        "mailgun¦key¦§",
        "password: `§`",
        "**API key**: §",
        "**Password:** §",
        "- `DB_PASSWORD` = `§`",
        "_token_: §",
        "| password | § |",
        "| host | Password |\n|---|---|\n| db | `§` |",
        "| a | b | c |\n|-|-|-|\n| `API_KEY` | prod | § |",
        "Password:\n\n```sh\n§\n```",
        "## API token\n\n§",
        "- password\n  - §",
        "export DB_PASS=§",
        "PGPASSWORD=§ psql",
        "ENV STRIPE_KEY §",
        "curl -u admin:§ https://h.invalid",
        "curl -sSu 'admin:§' h",
        "mysql -u a -p§",
        "sshpass -p '§' ssh h",
        "docker login -u a -p § h",
        "run --password §",
        "run --api-key=§",
        "the password is §.",
        "The password for the staging db is now \"§\"",
        "the Stripe key is §",
        "secret → §",
        "token - §",
        "const apiKey: string = '§';",
        "const TOKEN: &str = \"§\";",
        "set(\"password\", \"§\")",
        "'password' => '§',",
        "<password>§</password>",
        r#"{\"client_secret\":\"§\"}"#,
        "name: DB_PASSWORD\n  value: §",
        "APP_KEY=base64:§",
        "machine h login me password §",
        "Server=a;Pwd=§;Db=b",
        "https://h/?access_token=§&page=2",
        "X-Api-Key: §",
        "Authorization: Basic §",
        "//h/:_authToken=§",
        "SECRET_KEY_BASE=§",
        "API_KEY_PROD=§",
        "redis://:§@h",
        "CREATE USER a IDENTIFIED BY '§'",
        "os.environ['API_KEY'] = '§'",
        "db_pw=§",
        "password = b'§'",
        "`§` is the password",
        "https://§@github.com/a/b",
        "The API key we use is §",
    ];
    assert_eq!(
        misjudged(&forms, &random(BASE62, 24, &mut fastrand::Rng::with_seed(1)), true),
        [""; 0]
    );
    for stand_in in [
        "x".repeat(24).as_str(),
        "<your key>",
        "${DB_PASSWORD}",
        "YOUR_API_KEY_GOES_HERE_1",
        "q7Wm2Zr9Lk4TEXAMPLEKEY",
        "prod/db/main-2024",
    ] {
        assert_eq!(misjudged(&forms, stand_in, false), [""; 0], "{stand_in}");
    }
}

#[test]
fn a_chosen_password_is_found() {
    let forms =
        ["db¦password¦§", "password: §", "DB_PASSWORD=§", "the password is `§`", "curl -u a:§ h"];
    for value in ["Summer2031!", "Tr0ub4dor&3x", "marmalade77", "SuperSecret9!", "k#8Lq(2v]Zp9$w"] {
        assert_eq!(misjudged(&forms, value, true), [""; 0], "{value}");
    }
}

#[test]
fn nearly_every_random_value_is_found() {
    let mut chance = fastrand::Rng::with_seed(2);
    let base64 = format!("{BASE62}+/");
    let symbols = format!("{BASE62}!@#$%^&*");
    for (form, alphabet, length) in [
        ("db¦password¦§", BASE62, 16),
        ("DB_PASS=§", &symbols, 20),
        ("API key: §", BASE62, 20),
        ("API key: §", "abcdefghijklmnopqrstuvwxyz0123456789", 32),
        ("token=§", "0123456789abcdef", 32),
        ("AWS_SECRET_ACCESS_KEY¦value¦§", &base64, 40),
        ("ghp_§", BASE62, 36),
    ] {
        let is_missed =
            |_: &u32| !misjudged(&[form], &random(alphabet, length, &mut chance), true).is_empty();
        let missed = (0..2000).filter(is_missed).count();
        assert!(missed <= 40, "{form}: {missed} of 2000 values from {alphabet} were missed");
    }
}

#[test]
fn names_calls_and_hashes_pass() {
    let forms = [
        "db¦password¦in 1Password, under prod-db-2024",
        "db¦password¦hashed with argon2id",
        "db¦password¦argon2id",
        "db¦secret¦arn:aws:secretsmanager:us-east-1:123456789012:secret:prod/db-Xq7Zr9",
        "auth token¦fixed in¦§",
        "db¦secret¦projects/482910573/secrets/db/versions/3",
        "cache¦key¦§",
        "Fix login: §",
        "token = ctx.req.hdrs.xsrfTkn2",
        "password: *default_pw1",
        "ci¦note¦tests pass: §",
        "db¦secret¦prod/db-Xq7Zr9",
        "token refresh¦commit¦§",
        "API_KEY¦sha256¦§",
        "db¦password¦/run/secrets/db_password_v2",
        "ci¦token¦GITHUB_APP_TOKEN_V2",
        "token = getAccessTokenFromOauth2Provider()",
        "token = oauth2_client_credentials_v2",
        "token = self.x509Jwt256.sign(a)",
        "password = base64DecodedInput2",
        "secret: prod-db-credentials-2024",
        "secretName: tls-7f9c8d6b5x",
        "SECRET_ARN=arn:aws:secretsmanager:eu-west-1:123456789012:secret:a-Xq7Zr9",
        "token_hash = '§'",
        "the token was removed in §",
        "Fix the token §",
        "password = os.environ['DB_PASSWORD_2']",
        "key: §",
        "password: ${{ secrets.DB_PASS_2 }}",
        "password: op://dev/db2/password",
        "postgres://user:password123@h",
        "The password is base64-encoded",
        "PWD=/home/dev2/work",
        "max_tokens=4096",
        "public_key = '§'",
        "hf_hub_download_with_a_very_long_name_2",
        "sk-ant-api03-put-the-real-value-here-please",
    ];
    assert_eq!(misjudged(&forms, "66d991e3a0c1f2d7e4f5a6b7c8d9e0f1a2b3c4d5", false), [""; 0]);
}

#[test]
fn files_for_credentials_are_known_by_name() {
    for path in [
        ".env",
        "app/.env.local",
        ".env.production.js",
        "prod.env",
        ".ENV",
        ".env~",
        ".envrc",
        ".npmrc",
        ".netrc.bak",
        ".pypirc",
        ".git-credentials",
        "aws/credentials",
        "client_secret_1.json",
        "config/secrets.yml",
        "tls/server.key",
        "a.pem",
        "id_ed25519",
        "prod.auto.tfvars.json",
        "terraform.tfstate.backup",
        ".kube/config",
        "secrets/db",
        ".vault-token",
    ] {
        assert!(is_credential_file(path), "{path}");
    }
    for path in [
        ".env.example",
        "src/env.rs",
        "vite.env.ts",
        "src/secrets/mod.rs",
        "docs/reference/credentials.md",
        "id_rsa.pub",
        "tokens.json",
    ] {
        assert!(!is_credential_file(path), "{path}");
    }
}
