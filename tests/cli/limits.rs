//! Input past a stated limit is refused in little memory, and a repository that cannot be written can be read.

use std::os::unix::fs::MetadataExt;
use std::os::unix::process::CommandExt;

use serde_json::json;

use crate::world::{Output, Repo};

/// With the heap capped at 512 MiB. Endless input shows that the refusal does not wait for its end.
fn capped(repo: &Repo, script: &str) -> Output {
    repo.run(
        "bash",
        &["-c", &format!("ulimit -d 524288; endless() {{ printf %s \"$1\"; yes \"$2\" | tr -d '\\n'; }}; {script}")],
        "",
    )
}

#[test]
fn input_past_a_limit_is_refused_under_a_memory_cap() {
    let repo = Repo::project();
    repo.write(
        "line",
        format!("{}\n", json!({"subject": "s", "predicate": "p", "object": "x".repeat(300_000)})),
    );
    repo.write("long.js", "x;\n".repeat(500));
    capped(&repo, "truncate -s 3G huge.md huge.jsonl huge.js").success();
    let refs = repo.all_refs();
    for (script, cause) in [
        (r#"endless '{"object": "' xxxxxxxx | git-lore write --batch"#, "line 1: it is over 4 MiB"),
        (
            "while cat line; do :; done | git-lore write --batch",
            "line 1: the object has 300000 bytes",
        ),
        (r#"endless '{"source": "' xxxxxxxx | git-lore sessions push"#, "over 64 MiB"),
        ("git-lore import huge.md", "MiB"),
        ("git-lore import huge.jsonl", "MiB"),
        ("git-lore import --from instructions huge.md", "MiB"),
        ("git-lore write s p o --file huge.js:1-1", "huge.js"),
        ("git-lore write s p o --file long.js:1-401", "400"),
        ("git-lore write $(printf %02000d 0) p o", "limit of 1024"),
    ] {
        capped(&repo, script).explains(cause);
    }
    for (start, repeated) in [("{\"a\": \"", "xxxxxxxx"), ("{\"a\": [", "0,0,0,0,")] {
        assert!(
            capped(&repo, &format!("endless '{start}' {repeated} | git-lore hook"))
                .success()
                .stdout
                .contains("over 4 MiB")
        );
    }
    assert_eq!(repo.all_refs(), refs);
}

#[test]
fn a_read_only_repository_can_be_read() {
    const NOBODY: u32 = 65534;
    for is_indexed in [false, true] {
        let repo = Repo::project();
        repo.teach("server port 3000 --file src/server.js:1-1");
        if is_indexed {
            repo.ask("search port", "id");
        }
        repo.write_batch(
            (0..140).map(
                |n| json!({"subject": format!("later {n}"), "predicate": "port", "object": "1"}),
            ),
        )
        .success();
        repo.git(&["config", "--global", "safe.directory", "*"]);
        let (top, program) = (repo.dir.parent().unwrap(), repo.home().dir.join("git-lore"));
        // By another process: a file that this one has open for writing cannot be run.
        repo.run("cp", &[env!("CARGO_BIN_EXE_git-lore"), program.to_str().unwrap()], "").success();
        repo.run("chmod", &["-R", "a+rX,a-w", top.to_str().unwrap()], "").success();
        let run = |args: &[&str]| {
            let mut command = repo.command(program.to_str().unwrap());
            // Root may write anywhere.
            if program.metadata().unwrap().uid() == 0 {
                command.uid(NOBODY).gid(NOBODY);
            }
            let output = command.args(args).output().unwrap();
            (
                output.status.code(),
                String::from_utf8([output.stdout, output.stderr].concat()).unwrap(),
            )
        };
        let answers = [
            ["search", "server"],
            ["search", "later"],
            ["context", "port"],
            ["blame", "server"],
            ["list", "--all"],
        ]
        .map(|args| run(&args));
        let refusal = run(&["write", "a", "b", "c"]);
        repo.run("chmod", &["-R", "u+w", top.to_str().unwrap()], "").success();
        assert!(
            answers
                .iter()
                .all(|(code, said)| *code == Some(0)
                    && said.contains("active") | said.contains("3000")),
            "{answers:?}"
        );
        assert!(refusal.0 == Some(1) && refusal.1.contains("permissions"), "{refusal:?}");
    }
}

#[test]
fn a_file_that_cannot_be_read_as_text_is_never_written_over() {
    let repo = Repo::project();
    repo.teach("server port 3000");
    for name in ["AGENTS.md", "notes.md"] {
        repo.write(name, b"My own caf\xe9\n");
        repo.refuses(&["export", "--force", "--out", name], "not UTF-8");
        repo.run("truncate", &["-s", "65M", name], "").success();
        repo.refuses(&["export", "--force", "--out", name], "over the limit of 64 MiB");
        assert_eq!(repo.run("head", &["-c", "6", name], "").stdout, "My own");
    }
    repo.run("truncate", &["-s", "65M", ".lore.md"], "").success();
    for command in ["export", "import", "propose"] {
        repo.refuses(&[command], "over the limit of 64 MiB");
    }
    repo.typed("export --force").success();
    assert!(repo.read(".lore.md").contains("3000"));
}

#[test]
fn what_import_cannot_read_does_not_count_as_deleted() {
    let repo = Repo::project();
    repo.teach("server port 3000");
    repo.typed("export --out notes.md").success();
    repo.commit_all("Export");
    repo.run("sh", &["-ec", "mv notes.md aside; ln -s nowhere notes.md"], "").success();
    repo.refuses(&["import", "--force", "notes.md"], "leads nowhere");

    repo.run("mv", &["aside", "notes.md"], "").success();
    lose_blob(&repo, "HEAD:notes.md");
    let output = repo.typed("import notes.md").exits(1);
    assert!(output.stderr.contains("notes.md in commit"), "{output}");
    assert_eq!(repo.live(), ["server port 3000 active"]);
}

fn lose_blob(repo: &Repo, name: &str) {
    let blob = repo.git(&["rev-parse", name]);
    std::fs::remove_file(repo.dir.join(".git/objects").join(&blob[..2]).join(&blob[2..])).unwrap();
}

#[test]
fn a_claim_whose_evidence_cannot_be_read_does_not_lose_a_merge() {
    let repo = Repo::project();
    repo.write("src/other.js", "const PORT = 4000;\n");
    repo.commit_all("Add another server");
    repo.as_agent("scout").teach("server port 3000 --file src/server.js:1-1");
    repo.as_agent("builder").teach("server port 4000 --file src/other.js:1-1");
    repo.change("promote scout");
    lose_blob(&repo, "HEAD:src/server.js");
    repo.typed("promote builder").exits(2);
    assert_eq!(repo.live(), ["server port 3000 active"]);
}

#[test]
fn the_merge_driver_takes_no_missing_side_for_an_empty_one() {
    let repo = Repo::project();
    repo.teach("server port 3000");
    repo.typed("export").success();
    let before = repo.read(".lore.md");
    repo.refuses(&["merge-file", ".lore.md", ".lore.md", "absent"], "cannot read absent");
    assert_eq!(repo.read(".lore.md"), before);
}
