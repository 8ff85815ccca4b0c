//! `audit`: instructions that name what is gone.

use crate::shorthand::columns;
use crate::world::{Repo, World};

const INSTRUCTIONS: &str = "\
Start in lib/old.js or `lib/kept.js`, never in lib/imagined.js.
`Server.listen()` calls parseArgs, `moved` and `imagined`.
Run `npm run lint`, `npm run build` and `npm run imagined`.
Then `make docs`, `make all` and `just ship`. The output is in dist/app.js.
";

fn outdated() -> Repo {
    let repo = World::new().repo("project");
    repo.write("AGENTS.md", INSTRUCTIONS);
    repo.write("lib/old.js", "function parseArgs() {}\nfunction moved() {}\n");
    repo.write("lib/kept.js", "class Server {\n  listen() {}\n}\n");
    repo.write("dist/app.js", "");
    repo.write("package.json", r#"{"scripts": {"lint": "a", "build": "b"}}"#);
    repo.write("Makefile", "all docs:\n\ttrue\n");
    repo.write("justfile", "ship where='x':\n  true\n");
    repo.commit_all("Start");
    repo.lore(&["audit", "--strict"]).success();

    repo.git(&["rm", "-q", "lib/old.js", "justfile", "dist/app.js"]);
    repo.write(".gitignore", "dist/\n");
    repo.write(
        "lib/kept.js",
        "// parseArgs is no more\nclass Client {\n  listen() {}\n}\nfunction moved() {}\n",
    );
    repo.write("package.json", r#"{"scripts": {"build": "lint"}}"#);
    repo.write("Makefile", ".PHONY: docs\ndocs := 1\nall:\n\ttrue\n");
    repo
}

fn findings(repo: &Repo, args: &[&str]) -> Vec<String> {
    let audit = repo.json(&[&["audit"], args].concat());
    let shown = |found: &serde_json::Value| {
        format!("{}:{} {} {}", found["file"], found["line"], found["kind"], found["name"])
    };
    audit["findings"]
        .as_array()
        .unwrap()
        .iter()
        .map(|found| shown(found).replace('"', ""))
        .collect()
}

#[test]
fn only_what_once_existed_is_reported_before_and_after_the_commit() {
    let repo = outdated();
    let expected = [
        "AGENTS.md:1 path lib/old.js",
        "AGENTS.md:2 symbol Server.listen",
        "AGENTS.md:2 symbol parseArgs",
        "AGENTS.md:3 script lint",
        "AGENTS.md:4 target docs",
        "AGENTS.md:4 target ship",
    ];
    assert_eq!(findings(&repo, &[]), expected);
    repo.commit_all("Tidy");
    assert_eq!(findings(&repo, &[]), expected);

    let commit = repo.git(&["rev-parse", "--short=7", "HEAD"]);
    let line = format!(
        "AGENTS.md:2: symbol parseArgs is gone (was in lib/old.js, removed in {})\n",
        commit.trim()
    );
    assert!(repo.lore(&["audit", "--strict"]).exits(3).stdout.contains(&line));
}

#[test]
fn paths_count_from_the_document_and_files_can_be_named() {
    let repo = outdated();
    repo.write("lib/README.md", "See [this](./old.js) and ../Makefile.\n");
    repo.git(&["add", "lib/README.md"]);
    repo.git(&["commit", "-qm", "Describe", "lib/README.md"]);
    repo.write("notes.txt", "lib/old.js\n");
    repo.commit_all("Tidy");
    assert_eq!(findings(&repo, &[]).last().unwrap(), "lib/README.md:1 path old.js");
    assert_eq!(findings(&repo.in_dir("lib"), &["../notes.txt"]), ["notes.txt:1 path lib/old.js"]);
    assert!(repo.lore(&["audit", "absent.md"]).exits(1).stderr.contains("cannot read absent.md"));
}

#[test]
fn a_removal_that_came_by_a_merge_is_found() {
    let repo = outdated();
    repo.git(&["switch", "-qc", "tidy"]);
    repo.commit_all("Tidy");
    repo.git(&["switch", "-q", "-"]);
    repo.git(&["merge", "-q", "--no-ff", "-m", "Merge", "tidy"]);
    assert_eq!(findings(&repo, &[]).len(), 6);
}

#[test]
fn a_shallow_clone_says_what_it_cannot_see() {
    let repo = outdated();
    repo.commit_all("Tidy");
    repo.git(&[
        "clone",
        "-q",
        "--depth=1",
        &format!("file://{}", repo.dir.display()),
        "../shallow",
    ]);
    let output = repo.in_dir("../shallow").lore(&["audit", "--strict"]).success();
    assert!(output.stderr.contains("git fetch --unshallow"), "{output}");
    assert_eq!(repo.json(&["audit"])["shallow"], false);
}

#[test]
fn a_general_word_counts_only_if_it_was_written_while_the_thing_was_there() {
    let repo = Repo::project();
    repo.write(
        "old.py",
        "def perf(): pass\ndef render(): pass\ndef fetch_note(): pass\ndef old_way(): pass\n",
    );
    repo.write("samples/report.json", "{}");
    repo.write(".claude/skills/a/SKILL.md", "Call `render`.\n");
    repo.write("app.min.js", "function fetchUserList() {}");
    repo.commit_all("Start");
    repo.plain("rm -qr samples app.min.js");
    repo.write("old.py", "NAME = 'fetch_note'\n");
    repo.commit_all("Tidy");
    let rules = "Prefix `perf`. Write `report.json`. Use the `fetch_note` tool, and fetchUserList.
        `old_way` was removed.\nDo NOT use `old_way`.\nCall `old_way`.\n";
    repo.write(".cursor/rules/a.mdc", rules);
    repo.commit_all("Add rules");
    assert_eq!(
        findings(&repo, &[]),
        [".claude/skills/a/SKILL.md:1 symbol render", ".cursor/rules/a.mdc:4 symbol old_way"]
    );
}

#[test]
fn a_name_that_is_a_small_step_from_one_real_file_is_found() {
    let repo = World::new().repo("project");
    for path in ["src/pr-review-state.js", "src/settings.tsx", "src/parser.js", "src/step1.js"] {
        repo.write(path, "");
    }
    let names =
        "src/review-state.js src/settings.ts `src/parser.test.js` src/step2.js src/other.js";
    repo.write("AGENTS.md", format!("Read {names} first.\n"));
    repo.commit_all("Start");
    assert_eq!(
        columns(&repo.json(&["audit"])["findings"], "name nearest"),
        ["src/review-state.js src/pr-review-state.js", "src/settings.ts src/settings.tsx"]
    );
}

#[test]
fn a_deleted_folder_is_found_by_the_end_of_its_path() {
    let repo = World::new().repo("project");
    repo.write("cmd/tool/strategy/manual/plan.go", "package manual\n");
    repo.write("cmd/tool/strategy/auto/plan.go", "package auto\n");
    repo.write("AGENTS.md", "Plans are made in `strategy/manual/` and `strategy/auto/`.\n");
    repo.commit_all("Start");
    repo.git(&["rm", "-qr", "cmd/tool/strategy/auto"]);
    repo.commit_all("Drop one");
    assert_eq!(columns(&repo.json(&["audit"])["findings"], "was_in"), ["cmd/tool/strategy/auto"]);
}
