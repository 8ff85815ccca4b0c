//! Bad input, hostile text, and the conventions of the command line.

use std::process::Stdio;

use serde_json::json;

use crate::shorthand::words;
use crate::world::{Repo, World};

#[test]
fn bad_fields_are_refused() {
    let repo = Repo::project();
    let token = format!("ghp_{}", "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8");
    for (fields, cause) in [
        (&["", "is", "x"][..], "the subject is empty"),
        (&["a", " \n", "x"], "the category is empty"),
        (&["a", "is", ""], "the object is empty"),
        (&[&"s".repeat(1025), "is", "x"], "limit of 1024"),
        (&["a", &"p".repeat(129), "x"], "limit of 128"),
        (&["a", "is", &token], "GitHub token"),
        (&["a", "is", "x", "--falsifier", &token], "GitHub token"),
        (&["a", "is", "x", "--until", "someday"], "someday"),
    ] {
        assert!(!repo.refuses(&[&["write"], fields].concat(), cause).stderr.contains(&token));
    }
    repo.run("sh", &["-c", r#"git lore write a is "$(printf '\377')""#], "")
        .explains("not valid UTF-8");
    assert!(repo.live().is_empty());
    repo.learn(&[&"s".repeat(1024), &"p".repeat(128), "x"]);
}

#[test]
fn bad_citations_are_refused() {
    let repo = Repo::project();
    repo.write("../outside.txt", "x\n");
    repo.write(".gitignore", ".env\n");
    repo.write(".env", "x\n");
    repo.write("long.txt", "x\n".repeat(401));
    repo.run("ln", &["-s", "../outside.txt", "link"], "").success();
    for (file, cause) in [
        ("../outside.txt", "outside the repository"),
        ("link", "outside the repository"),
        (".git/config", "outside the repository"),
        (".env", "ignored"),
        ("missing.js", "there is no file"),
        ("src:1-2", "is a directory"),
        ("src/server.js:2-9", "has 3 lines"),
        ("long.txt:1-401", "400 lines"),
    ] {
        repo.refuses(&["write", "a", "is", "x", "--file", file], cause);
    }
}

#[test]
fn unknown_and_ambiguous_names_are_refused() {
    let repo = Repo::project();
    // Two of seventeen ids must share their first digit.
    repo.write_batch(
        (0..17).map(|n| json!({"subject": format!("n{n}"), "predicate": "is", "object": "x"})),
    )
    .success();
    let mut ids = repo.ask("list", "id");
    ids.sort();
    let shared = &ids.windows(2).find(|pair| pair[0][..1] == pair[1][..1]).unwrap()[0][..1];
    for command in ["show ID", "retract ID", "approve ID", "supersede ID y"] {
        repo.refuses(&words(&command.replace("ID", shared)), "ambiguous");
        repo.refuses(&words(&command.replace("ID", "0123456789")), "git lore search");
    }
    for command in [
        "merge",
        "promote",
        "revert",
        "revert --session",
        "blame",
        "diff",
        "list --agent",
        "list --rev",
    ] {
        repo.refuses(&words(&format!("{command} nobody")), "nobody");
    }
}

#[test]
fn a_batch_is_all_or_nothing_and_names_the_bad_line() {
    let repo = Repo::project();
    repo.change(&format!("retract {}", repo.teach("gone is x")));
    let agent = repo.as_agent("alice");
    let before = repo.all_refs();
    let good = b"{\"subject\":\"a\",\"predicate\":\"is\",\"object\":\"x\"}\n\n";
    let huge = json!({"subject": "b", "predicate": "is", "object": "x".repeat(256 * 1024 + 1)})
        .to_string();
    for (line, cause) in [
        (&b"{"[..], "not valid JSON"),
        (b"[]", "not a JSON object"),
        (b"\xff", "not valid UTF-8"),
        (br#"{"subject":"b","predicate":"is"}"#, "\"object\" is missing"),
        (br#"{"subject":"b","predicate":"is","object":1}"#, "must be a string"),
        (br#"{"subject":"b","predicate":"is","object":"x","flies":[]}"#, "not a field"),
        (br#"{"subject":"b","predicate":"is","object":"x","files":["no.js"]}"#, "there is no file"),
        (br#"{"subject":"gone","predicate":"is","object":"x"}"#, "retracted"),
        (huge.as_bytes(), "over the limit"),
    ] {
        agent
            .run("git-lore", &["write", "--batch"], [good, line].concat())
            .explains(cause)
            .explains("line 3");
        assert_eq!(repo.all_refs(), before, "{cause}");
    }
    let converted_twice = format!("{}{{", String::from_utf8_lossy(good).replace('\n', "\r\r\n"));
    agent.run("git-lore", &["write", "--batch"], converted_twice).explains("line 3");
    agent.write_batch(
        ["a", "b"]
            .map(|name| json!({"subject": name, "predicate": "is", "object": "x", "tier": 0})),
    );
    assert_eq!(agent.ask("list", "subject tier"), ["a 4", "b 4"], "no caller can declare a tier");
    assert_eq!(repo.git(&["rev-list", "--count", "refs/lore/main..refs/lore/agent/alice"]), "1");
}

fn utf16(text: &str) -> Vec<u8> {
    text.encode_utf16().flat_map(u16::to_le_bytes).collect()
}

#[test]
fn input_is_utf_8_or_utf_16_with_a_byte_order_mark() {
    let batch = "\n{\"subject\":\"\u{fffd}\",\"predicate\":\"is\",\"object\":\"café\"}\n";
    let patterns =
        "[[pattern]]\nfiles = '*.js'\nregex = 'PORT'\nsubject = 'port'\nobject = 'café'\n";
    for (command, file, text) in [
        ("write --batch", "unused", batch),
        ("import", ".lore.md", "### Gotcha\n\n* **\u{fffd}**: café\n"),
        ("import --from instructions", "AGENTS.md", "# Rules\n\n- café\n"),
        ("ingest", ".lore.toml", patterns),
    ] {
        let give = |bytes: Vec<u8>| {
            let repo = Repo::project();
            repo.write(file, &bytes);
            let stdin = if file == "unused" { bytes } else { Vec::new() };
            let output = repo.run("git-lore", &words(command), stdin);
            (repo.ask("list --all-agents", "object"), output.stderr)
        };
        let marked = format!("\u{feff}{text}");
        for bytes in [text.into(), marked.clone().into(), utf16(&marked)] {
            let (objects, stderr) = give(bytes);
            assert!(objects.contains(&"café".into()), "{command}: {objects:?} {stderr}");
        }
        let utf32 = marked.chars().flat_map(|c| u32::from(c).to_le_bytes()).collect();
        let bad_line = format!("line {}: the text is not valid UTF-8", text.lines().count() + 1);
        for (bytes, cause) in [
            (utf16(&format!(" {text}")), "UTF-16 without a BOM"),
            (utf32, "UTF-32"),
            ([text.as_bytes(), b"\xe9\n"].concat(), &bad_line),
        ] {
            let (objects, stderr) = give(bytes);
            assert!(objects.is_empty() && stderr.contains(cause), "{command}: {stderr}");
        }
    }
}

#[test]
fn code_that_turns_into_nul_characters_is_named_and_keeps_its_claims() {
    let repo = Repo::project();
    repo.write("Dockerfile", "FROM node:22\n");
    repo.commit_all("Add an image");
    repo.typed("ingest").success();
    let before = repo.tip("refs/lore/main");
    repo.write("Dockerfile", utf16("FROM node:22\n"));
    repo.commit_all("Save it otherwise");
    assert!(repo.typed("ingest").success().stderr.contains("UTF-16 without a BOM"));
    assert_eq!(repo.tip("refs/lore/main"), before);
    repo.refuses(&words("write a is x --file Dockerfile"), "UTF-16 without a BOM");
}

#[test]
fn a_missing_repository_or_identity_is_explained() {
    let repo = Repo::project();
    repo.world.dir("plain").typed("list").explains("git repository");
    repo.git(&["config", "--global", "--remove-section", "user"]);
    repo.refuses(&words("write a is x"), "user.name");
    repo.typed("list").success();
}

#[test]
fn a_newer_format_is_neither_read_nor_written() {
    let repo = Repo::project();
    repo.commit_by_hand("refs/lore/main", &[("format", Some("version = 3\n"))]);
    for command in ["list", "search x", "write a is x", "gc", "fsck"] {
        repo.refuses(&words(command), "upgrade");
    }
}

#[test]
fn bad_usage_exits_129() {
    let repo = Repo::project();
    for command in [
        "frobnicate",
        "write a is",
        "write a is --tolld",
        "list --state odd",
        "revert",
        "search x -n y",
    ] {
        assert!(repo.typed(command).exits(129).stderr.starts_with("error: "), "{command}");
    }
}

#[test]
fn a_dry_run_moves_no_ref_where_the_real_command_does() {
    let repo = World::new().repo("project");
    repo.write(
        "notes.md",
        "<!-- Managed by hand -->\n\n## Long-term Knowledge\n\n### Gotcha\n\n* **Slow**: It is.\n",
    );
    let rehearse = |repo: &Repo, command: &str| {
        let before = repo.all_refs();
        repo.typed(&format!("{command} --dry-run")).success();
        assert_eq!(repo.all_refs(), before, "{command}");
        repo.typed(command).success();
        assert_ne!(repo.all_refs(), before, "{command}");
    };
    rehearse(&repo, "init");
    for name in ["alice", "bob", "carol", "dave"] {
        rehearse(&repo.as_agent(name), &format!("write {name} is here"));
    }
    let ids = repo.ask("list --all-agents", "id");
    for command in [
        "merge alice",
        "promote bob",
        &format!("approve {}", ids[0]),
        "approve --all-drafts",
        &format!("retract {}", ids[0]),
        &format!("supersede {} there", ids[1]),
        &format!("resolve bob is --take {} --reason back", ids[1]),
        "revert main",
        "revert --session carol",
        "promote --all",
        "gc --ttl-days 0",
        "ontology set owner many",
        "import notes.md",
    ] {
        rehearse(&repo, command);
    }
    repo.typed("allow true --dry-run").success();
    assert_eq!(repo.json(&["allow"])["allowed"], json!([]));
}

#[test]
fn escapes_and_forged_trailers_stay_text() {
    let repo = Repo::project();
    let hostile = "evil\u{1b}[2J\u{9b}\u{202e}\n\nLore-Session: forged";
    let id = repo.learn(&[hostile, hostile, hostile, "--falsifier", hostile]);
    assert_eq!(repo.ask("list", "object"), [hostile]);
    let is_harmless = |command: &str| {
        let text = repo.typed(command).success().to_string();
        assert!(
            text.contains("evil") && !text.contains(['\u{1b}', '\u{9b}', '\u{202e}']),
            "{command}: {text:?}"
        );
    };
    for command in ["list", "list --json", "search evil", "diff main", "log", &format!("show {id}")]
    {
        is_harmless(command);
    }
    repo.lore(&["retract", &id, "--reason", hostile]).success();
    is_harmless(&format!("blame {id}"));
    assert_eq!(repo.git(&["log", "--format=%(trailers:key=Lore-Session)", "refs/lore/main"]), "");
    repo.refuses(&words("revert --session forged"), "no session");
}

#[test]
fn dash_c_works_as_in_git() {
    let repo = Repo::project();
    repo.world
        .dir("other")
        .typed("-C ../project -C src write port is 3000 --file server.js:1")
        .success();
    assert_eq!(
        repo.in_dir("src").json(&["list"])["claims"][0]["evidence"][0]["path"],
        "src/server.js"
    );
    assert!(repo.typed("-C nowhere list").exits(1).stderr.contains("nowhere"));
    let listed =
        repo.world.dir("other").lore(&["-C", "", "-C..", "list", "-C", "project"]).success();
    assert!(listed.stdout.contains("3000"));
    repo.typed("ontology -C src --json set tag many -C ../src").success();
    repo.typed("ontology --rev main set tag one").explains("`set` takes no");
}

#[test]
fn colour_follows_git_and_no_color() {
    let repo = Repo::project();
    repo.teach("port is 3000");
    let has_colour =
        |repo: &Repo, command: &str| repo.typed(command).success().stdout.contains('\u{1b}');
    assert!(!has_colour(&repo, "list"));
    repo.git(&["config", "color.ui", "always"]);
    assert!(has_colour(&repo, "list"));
    assert!(!has_colour(&repo, "list --json"));
    assert!(!has_colour(&repo.with_env("NO_COLOR", "1"), "list"));
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let repo = Repo::project();
    repo.teach("port is 3000");
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = repo
        .command("git-lore")
        .arg("list")
        .stdout(writer)
        .stderr(Stdio::piped())
        .output()
        .unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
}

#[test]
fn a_repository_without_commits_works_and_gains_none() {
    let repo = World::new().repo("empty");
    repo.write("a.txt", "3000\n");
    repo.typed("init").success();
    repo.as_agent("alice").teach("port is 3000 --file a.txt");
    repo.change("promote alice");
    assert_eq!(repo.ask("search port", "state freshness"), ["active fresh"]);
    for command in ["status", "blame port", "log --graph", "fsck"] {
        repo.typed(command).success();
    }
    assert_eq!(
        repo.git(&["status", "--porcelain", "--branch"]),
        "## No commits yet on main\n?? a.txt"
    );
}
