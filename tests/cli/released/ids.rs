//! Test vectors for everything that the stored format computes from text.
//!
//! `fixtures/ids-1.txt` is what release 0.1.0 gives for these inputs. Never change a line of it.

use serde_json::{Value, json};

use crate::transcript::Transcript;
use crate::world::{Repo, World};

const VECTORS: &str = include_str!("../../../fixtures/ids-1.txt");
/// New anchors in the later languages have shapes of version 2, and an imported rule cites its lines.
const LATER_VECTORS: &str = include_str!("../../../fixtures/ids-2.txt");
/// White space of several kinds, what only looks like it, what needs an escape, and text that NFC changes.
const AWKWARD: &str =
    "Cafe\u{301}\u{a0}\u{3000}\u{200b}\u{1b}\u{85}\u{202e}\u{feff}\u{ad} \"設定\" \\ ΟΔΟΣ\u{212b}";
const SOURCE: &str = "def f(é, $x,):\n    y = (\n\u{a0}       'a\\'b' + `c${d}`  # one  two\n    )\n\
    r = /['x]/; g(r#\"z\"#, (1,), \"\"\"q\"\"\"); /* three\n * four */ // five\nlet s = (x) => 名(x,);\n";

type Vectors = Vec<(String, String)>;

/// Every character above ASCII in the planes that Unicode has begun to fill, in runs that fit a cited span.
fn all_characters() -> Vec<(String, String)> {
    let starts = (0x80..0x34000).step_by(0x3000).chain([0xe0000]);
    starts
        .map(|start| {
            (
                format!("U+{start:04X}.."),
                (start..start + 0x3000).filter_map(char::from_u32).collect(),
            )
        })
        .collect()
}

/// The names of the entries that main has gained, without their folders.
fn added_by(repo: &Repo, change: impl FnOnce()) -> Vec<String> {
    let before = repo.tip("refs/lore/main");
    change();
    let paths = repo.git(&["diff-tree", "-r", "--name-only", &before, "refs/lore/main"]);
    paths.lines().map(|path| path.rsplit('/').next().unwrap().to_owned()).collect()
}

fn stored(repo: &Repo, name: &str) -> String {
    repo.git(&[
        "cat-file",
        "blob",
        &format!("refs/lore/main:keys/{}/{}/{name}", &name[..2], &name[2..3]),
    ])
}

fn events(repo: &Repo, names: &[String]) -> Vec<Value> {
    names
        .iter()
        .filter(|name| name.ends_with(".event"))
        .map(|name| toml::from_str(&stored(repo, name)).unwrap())
        .collect()
}

fn short_hash(text: &str) -> String {
    blake3::hash(text.as_bytes()).to_hex()[..16].to_owned()
}

/// The id of each claim, and the hash of its blob.
fn claims(repo: &Repo) -> Vectors {
    let edges = ('\u{1}'..='\u{a0}')
        .chain('\u{2000}'..='\u{206f}')
        .chain("\u{1680}\u{180e}\u{3000}\u{feff}".chars());
    let mut texts = vec![
        ("awkward text".to_owned(), AWKWARD.to_owned()),
        ("line ends".to_owned(), "a\r\nb\rc\r\r\nd\n\re\u{85}f\u{2028}g".to_owned()),
        ("quotes".to_owned(), "\"a\"\n\"\"\"\t\\\"".to_owned()),
        ("ASCII".to_owned(), ('\u{1}'..='\u{7f}').flat_map(|c| [c, ' ']).collect()),
    ];
    texts.extend(all_characters());
    let batch = |objects: Vec<(String, String)>| {
        let lines = objects
            .iter()
            .map(|(name, text)| json!({"subject": name, "predicate": "is", "object": text}));
        let names = added_by(repo, || drop(repo.write_batch(lines).success()));
        names.into_iter().filter(|name| name.ends_with(".claim")).collect::<Vec<_>>()
    };
    let mut vectors = Vectors::new();
    for name in batch(texts) {
        let blob = stored(repo, &name);
        vectors.push((
            format!("claim {}", blob.split('"').nth(1).unwrap()),
            format!("{name} {}", short_hash(&blob)),
        ));
    }
    let trimmed =
        batch(edges.map(|c| (format!("{:X}", u32::from(c)), format!("{c}x{c}"))).collect());
    vectors.push(("claims with each character at both ends".into(), short_hash(&trimmed.concat())));
    vectors
}

/// The shape of each cited span, the digest of each file, and the version that a witness gives it.
fn evidence(repo: &Repo) -> Vectors {
    let kinds = "rs py pyi js mjs cjs jsx ts mts cts tsx go yml yaml mk sass pug haml coffee txt java c rb sh";
    let mut files: Vec<(String, Vec<u8>)> =
        kinds.split(' ').map(|kind| (format!("a.{kind}"), SOURCE.into())).collect();
    files.extend(["Makefile", "justfile"].map(|name| (name.to_owned(), SOURCE.into())));
    files.extend(
        all_characters()
            .into_iter()
            .map(|(name, text)| (format!("{name}rs"), format!("// {text}").into())),
    );
    let marked = format!("\u{feff}\u{2003}a\r\n\u{200b}b\r{AWKWARD}\u{3000}\r\r\n\u{1a}");
    files.push(("utf-16le.txt".into(), marked.encode_utf16().flat_map(u16::to_le_bytes).collect()));
    files.push((
        "utf-32be.txt".into(),
        marked.chars().flat_map(|c| u32::from(c).to_be_bytes()).collect(),
    ));
    files.push(("utf-8.txt".into(), marked.into()));
    files.push(("latin-1.txt".into(), b"caf\xe9\r\nb\r".into()));
    files.iter().for_each(|(path, content)| repo.write(path, content));
    let mut citations: Vec<String> = files.into_iter().map(|(path, _)| path).collect();
    citations
        .extend(["a.py:2-4", "a.ts:7-7", "a.yml:2-3", "src/server.js#PORT"].map(str::to_owned));

    let lines = citations.iter().map(
        |file| json!({"subject": file, "predicate": "is", "object": "cited", "files": [file]}),
    );
    let added = added_by(repo, || drop(repo.write_batch(lines).success()));
    repo.commit_all("Add files");
    quote_as_in_format_1(repo, &added);
    let observed = events(repo, &added);
    let ids = observed.iter().map(|event| event["claim"].as_str().unwrap());
    let args: Vec<&str> = ["verify", "--held"].into_iter().chain(ids).collect();
    let held = events(repo, &added_by(repo, || drop(repo.lore(&args).success())));
    let vector = |(observed, held): (&Value, &Value)| {
        let anchor = &observed["evidence"][0];
        let values = [&anchor["shape"], &anchor["digest"], &held["version"]]
            .map(|value| value.as_str().unwrap_or("-"));
        (
            format!(
                "evidence {}:{}-{}",
                anchor["path"].as_str().unwrap(),
                anchor["start"],
                anchor["end"]
            ),
            values.join(" "),
        )
    };
    observed.iter().zip(&held).map(vector).collect()
}

/// Repeats each observation with its lines in place of their hash. A witness's version is of those.
fn quote_as_in_format_1(repo: &Repo, names: &[String]) {
    for name in names.iter().filter(|name| name.ends_with(".event")) {
        let blob = stored(repo, name);
        let event: Value = toml::from_str(&blob).unwrap();
        let hash = event["evidence"][0]["lines_hash"].as_str().unwrap();
        let kept = format!(".git/lore/withheld/{}", &blake3::hash(hash.as_bytes()).to_hex()[..32]);
        let lines = if repo.has(&kept) { repo.read(&kept) } else { "const PORT = 3000;".into() };
        let (key, id) = name.trim_end_matches(".event").split_once('.').unwrap();
        let quoted = format!("parents = [\"{id}\"]\n{blob}\nsnippet = {}\n", json!(lines));
        let new_id = blake3::hash(quoted.as_bytes());
        let path = format!("keys/{}/{}/{key}.{new_id}.event", &key[..2], &key[2..3]);
        repo.commit_by_hand("refs/lore/main", &[(&path, Some(&quoted))]);
    }
}

/// The entries that clones write apart, and the markers that they export.
fn imports(repo: &Repo) -> Vectors {
    let entry = format!(
        "## Long-term Knowledge\n\n### İΣ Gotcha\n\n* **{AWKWARD}**: See `src/server.js`,\r\n  \\*&#27;\n"
    );
    let long = "long\u{2003}word\u{1b} ".repeat(12);
    repo.write(".lore.md", entry);
    repo.write("AGENTS.md", format!("# Rules\n\n## {long}\n\n- {long}\n- {AWKWARD}\n"));
    repo.write("Dockerfile", "\u{feff}FROM node:22\r\nEXPOSE 80\r\n");
    repo.commit_all("Add notes");
    let mut vectors = Vectors::new();
    for line in ["import", "import --from instructions", "ingest"] {
        let names = added_by(repo, || drop(repo.typed(line).success()));
        vectors.extend(names.into_iter().map(|name| (line.to_owned(), name)));
    }
    let file = repo.typed("export --all --out -").success().stdout;
    let markers =
        file.lines().filter_map(|line| line.strip_prefix("<!-- lore:")?.strip_suffix(" -->"));
    vectors.extend(markers.map(|marker| ("marker".to_owned(), marker.to_owned())));
    vectors
}

/// Each agent's ref, and the hash of its session as events and commits name it.
fn agents(repo: &Repo) -> Vectors {
    let plain =
        ["Alice", "a/b", "../x..y.lock", "\u{a0}gpt-4.1\u{3000}", "\u{212a}", "İ", "...", AWKWARD];
    let mut names: Vec<_> =
        plain.iter().map(|name| (name.escape_default().to_string(), name.to_string())).collect();
    names.push(("long".into(), "Long \u{1b}".repeat(40)));
    names.extend(all_characters().into_iter().take(11));
    let vector = |(label, name): (String, String)| {
        let commit = repo.as_agent(&name).change("write agent is here");
        let session =
            repo.git(&["log", "-1", "--format=%(trailers:key=Lore-Session,valueonly)", &commit]);
        let its_ref = repo.git(&["for-each-ref", "--format=%(refname)", "--points-at", &commit]);
        (format!("agent {label}"), format!("{its_ref} {}", short_hash(&session)))
    };
    names.into_iter().map(vector).collect()
}

fn messages(repo: &Repo) -> Vectors {
    Transcript::new(repo, "indexed")
        .user(AWKWARD)
        .tool("Bash", json!({"command": "ls"}), "src")
        .save();
    repo.sessions("index");
    let said = json!({"role": "user", "text": format!(" {AWKWARD}\r\n"), "timestamp": "2026-01-01T00:00:00Z"});
    let session = json!({"source": "own", "session_id": "pushed", "messages": [said, said]});
    repo.run("git-lore", &["sessions", "push"], session.to_string()).success();
    let ids = |session: &str| {
        crate::shorthand::columns(
            &repo.sessions(&format!("show {session}"))["messages"],
            "message_id",
        )
    };
    ["indexed", "pushed"]
        .map(|session| (format!("messages {session}"), ids(session).join(" ")))
        .into()
}

/// A repository with `src/server.js` committed, and its memory started.
fn project() -> Repo {
    let repo = World::new().repo("project");
    repo.write("src/server.js", "const PORT = 3000;\n");
    repo.commit_all("Add a server");
    repo.typed("init").success();
    repo
}

#[test]
fn this_version_gives_the_vectors() {
    let mut found = String::new();
    for kind in [claims, evidence, imports, agents, messages] {
        let mut vectors = kind(&project());
        vectors.sort();
        found.extend(vectors.iter().map(|(input, id)| format!("{input} = {id}\n")));
    }
    let applies = |line: &&str| cfg!(feature = "more-languages") || !line.starts_with("evidence");
    let later = Vec::from_iter(LATER_VECTORS.lines().filter(applies));
    // One command gives several events, which are told apart by their keys.
    let input =
        |line: &'static str| line.split(if line.ends_with(".event") { "." } else { " = " }).next();
    let vector = |line| later.iter().copied().find(|new| input(new) == input(line)).unwrap_or(line);
    let expected: String = VECTORS.lines().map(|line| format!("{}\n", vector(line))).collect();
    let diff = similar::TextDiff::from_lines(&expected, &found);
    assert!(
        found == expected,
        "\n{}",
        diff.unified_diff().context_radius(0).header("fixtures/ids-1.txt", "found")
    );
}
