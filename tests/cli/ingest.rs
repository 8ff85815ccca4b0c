//! Deriving claims from the code, and what a checkout may retract.

use crate::world::{Repo, World};

const OLD: &str = "go.mod depends_on example.com/a v1.0.0 active";
const NEW: &str = "go.mod depends_on example.com/a v2.0.0 active";

fn with_files(files: &[(&str, &str)]) -> Repo {
    let repo = World::new().repo("project");
    files.iter().for_each(|(path, text)| repo.write(path, text));
    repo.commit_all("Start");
    repo
}

fn require(repo: &Repo, version: u32) {
    repo.write("go.mod", format!("module m\nrequire example.com/a v{version}.0.0\n"));
}

fn ingested() -> Repo {
    let repo = with_files(&[]);
    require(&repo, 1);
    repo.commit_all("Require a");
    repo.lore(&["init", "--ingest"]).success();
    assert_eq!(repo.live(), [OLD]);
    repo
}

fn ingest(repo: &Repo) -> Vec<String> {
    repo.lore(&["ingest"]).success();
    repo.live()
}

#[track_caller]
fn assert_yields(files: &[(&str, &str)], expected: &[&str]) {
    let mut expected: Vec<String> =
        expected.iter().map(|claim| format!("{claim} active")).collect();
    let mut live = ingest(&with_files(files));
    expected.sort();
    live.sort();
    assert_eq!(live, expected);
}

#[test]
fn manifests_of_a_monorepo_do_not_collide() {
    let cargo = "[workspace]\nmembers = ['c']\n[dependencies]\nx = { package = 'y', version = '1', optional = true }\n";
    assert_yields(
        &[
            (
                "package.json",
                r#"{"workspaces": ["a"], "devDependencies": {"zod": "^3"}, "scripts": {"test": "jest"}}"#,
            ),
            (
                "a/package.json",
                r#"{"main": "i.js", "dependencies": {"zod": "^4"}, "scripts": {"test": "tap"}}"#,
            ),
            ("Cargo.toml", cargo),
            (
                "pyproject.toml",
                "[project]\ndependencies = ['flask[async]>=3']\nscripts.go = 'app:main'\n",
            ),
            (
                "requirements-dev.txt",
                "# no\n-r x.txt\n./lib\ngit+https://example.com/x\nruff==1 \\\n --hash=a # why\n",
            ),
            (
                "go.mod",
                "require (\n\ta.io/b v1.2.0 // indirect\n)\nexclude (\n\ta.io/c v1.0.0\n)\n",
            ),
        ],
        &[
            "package.json has_workspace_member a",
            "package.json depends_on zod ^3 (dev)",
            "script:package.json#test runs_command jest",
            "a/package.json has_entry_point i.js",
            "a/package.json depends_on zod ^4",
            "script:a/package.json#test runs_command tap",
            "Cargo.toml has_workspace_member c",
            "Cargo.toml depends_on y 1 (optional)",
            "pyproject.toml depends_on flask[async] >=3",
            "script:pyproject.toml#go has_entry_point app:main",
            "requirements-dev.txt depends_on ruff ==1",
            "go.mod depends_on a.io/b v1.2.0 (indirect)",
        ],
    );
}

#[test]
fn build_files_and_documents_yield_only_what_they_declare() {
    let docker = "FROM node:22 AS base\nRUN <<EOF\nfrom os import path\nEOF\nFROM base\n# EXPOSE 1\nEXPOSE 80\n";
    let agents =
        "# Rules\n```\n# code\n```\n<!-- git-lore:begin -->\n## Ours\n<!-- git-lore:end -->\n";
    assert_yields(
        &[
            (
                "Makefile",
                "A := b\nU = http://x\ndefine T\nno: x\nendef\n.PHONY: all\n%.o: %.c\n\tcc\nall: x\n\techo a: b\n",
            ),
            (
                "justfile",
                "set shell := ['sh']\nt := '''\nno:\n'''\nlint fix='a:b':\n  ruff check\n",
            ),
            ("Dockerfile", docker),
            (
                "compose.yaml",
                "services:\n  db:\n    image: postgres:17\n    ports: ['5433:5432']\n",
            ),
            (".github/workflows/ci.yml", "jobs:\n  test:\n    steps:\n      - run: make all\n"),
            (
                ".gitlab-ci.yml",
                ".base:\n  script: [hidden]\nvariables:\n  A: b\nunit:\n  script: [tox]\n",
            ),
            ("AGENTS.md", agents),
            ("CHANGELOG.md", "# 1.0\n"),
            ("docs/deep.md", "# Deep\n"),
        ],
        &[
            "Makefile has_target all",
            "target:Makefile#all runs_command echo a: b",
            "justfile has_target lint",
            "target:justfile#lint runs_command ruff check",
            "Dockerfile uses_image node:22",
            "Dockerfile has_target base",
            "Dockerfile exposes_port 80",
            "service:compose.yaml#db uses_image postgres:17",
            "service:compose.yaml#db exposes_port 5433:5432",
            ".github/workflows/ci.yml has_target test",
            "job:.github/workflows/ci.yml#test runs_command make all",
            ".gitlab-ci.yml has_target unit",
            "job:.gitlab-ci.yml#unit runs_command tox",
            "AGENTS.md has_section Rules",
        ],
    );
}

#[test]
fn foreign_files_and_credentials_are_skipped() {
    let secret = format!("a:\n\tlogin ghp_{}\n", "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0iL3oR6");
    assert_yields(
        &[
            (".gitignore", "out/\n"),
            (".gitattributes", "ext/** linguist-vendored\n"),
            ("out/Makefile", "a:\n"),
            ("ext/Makefile", "a:\n"),
            ("vendor/x/Makefile", "a:\n"),
            ("made/Makefile", "# Generated. DO NOT EDIT.\na:\n"),
            ("binary/Makefile", "a:\n\0\0\0"),
            ("Makefile", &secret),
        ],
        &["Makefile has_target a"],
    );
}

#[test]
fn patterns_derive_the_teams_own_claims() {
    let settings =
        "[[pattern]]\nfiles = 'rules/**/*.txt'\nregex = '^id: (\\w+)'\nsubject = 'rule:$1'\n";
    let repo =
        with_files(&[(".lore.toml", settings), ("rules/a.txt", "id: R1\n"), ("b.txt", "id: R2\n")]);
    assert_eq!(ingest(&repo), ["rule:R1 declared_in rules/a.txt active"]);
    repo.write(".lore.toml", settings.replace("$1", "$2"));
    repo.commit_all("Break the pattern");
    let output = repo.lore(&["ingest"]).success();
    assert!(output.stderr.contains("pattern 1: the regex has no group `2`"), "{output}");
    assert_eq!(repo.live().len(), 1);
}

#[test]
fn a_second_run_commits_nothing_and_parses_only_what_changed() {
    let repo = with_files(&[("Makefile", "a:\n"), ("README.md", "# Title\n")]);
    assert!(repo.json(&["ingest", "--dry-run"])["commit"].is_null());
    assert!(repo.json(&["ingest"])["commit"].is_string());
    repo.write("Makefile", "# A comment\na:\n");
    let again = repo.json(&["ingest"]);
    assert_eq!(
        (again["commit"].is_null(), &again["files"], &again["parsed"]),
        (true, &2.into(), &1.into())
    );
}

#[test]
fn two_clones_write_the_same_objects_and_blame_knows_the_code() {
    let repo = with_files(&[("Makefile", "a b:\n\ttrue\n")]);
    repo.git(&["clone", "-q", ".", "../other"]);
    let other = repo.in_dir("../other").as_agent("scout");
    other.git(&["switch", "-qc", "topic"]);
    ingest(&other);
    ingest(&repo);
    assert_eq!(
        repo.git(&["rev-parse", "refs/lore/main:"]),
        other.git(&["rev-parse", "refs/lore/agent/scout:"])
    );
    let event = &other.json(&["blame", "Makefile"])["claims"][0]["events"][0];
    assert_eq!([&event["branch"], &event["agent"]], ["topic", "scout"]);
    assert_eq!(event["code_commit"], repo.git(&["rev-parse", "HEAD"]));
}

#[test]
fn a_file_that_will_not_parse_keeps_its_claims() {
    let repo = ingested();
    repo.write("go.mod", "require (\n");
    repo.write("Makefile", "a:\n");
    repo.write("compose.yaml", "- ".repeat(100_000) + "a");
    repo.commit_all("Break it");
    assert!(repo.lore(&["ingest"]).success().stderr.contains("warning: go.mod will not parse"));
    assert_eq!(repo.live(), ["Makefile has_target a active", OLD]);
}

#[test]
fn only_committed_code_on_the_default_branch_retracts() {
    let repo = ingested();
    require(&repo, 2);
    assert_eq!(ingest(&repo).len(), 2);
    repo.git(&["switch", "-qc", "topic"]);
    repo.commit_all("Upgrade");
    assert_eq!(ingest(&repo).len(), 2);
    repo.git(&["switch", "-q", "main"]);
    repo.git(&["merge", "-q", "topic"]);
    assert_eq!(ingest(&repo), [NEW]);
    require(&repo, 1);
    repo.commit_all("Go back");
    assert_eq!(ingest(&repo), [OLD]);
}

#[test]
fn an_older_checkout_undoes_nothing() {
    let repo = ingested();
    require(&repo, 2);
    repo.commit_all("Upgrade");
    assert_eq!(ingest(&repo), [NEW]);
    repo.git(&["reset", "-q", "--hard", "HEAD^"]);
    assert_eq!(ingest(&repo), [NEW]);
}

#[test]
fn a_branchs_claim_is_retracted_only_after_the_default_branch_had_it() {
    let repo = ingested();
    repo.git(&["switch", "-qc", "topic"]);
    repo.write("Makefile", "a:\n");
    repo.commit_all("Add a target");
    ingest(&repo);
    repo.git(&["switch", "-q", "main"]);
    assert_eq!(ingest(&repo).len(), 2);
    repo.git(&["merge", "-q", "--squash", "topic"]);
    repo.commit_all("Squash");
    repo.git(&["rm", "-q", "Makefile"]);
    repo.commit_all("Drop it");
    assert_eq!(ingest(&repo), [OLD]);
}

#[test]
fn what_a_person_removed_stays_removed() {
    let repo = ingested();
    let id = repo.json(&["list"])["claims"][0]["id"].as_str().unwrap().to_owned();
    repo.lore(&["retract", &id, "--reason", "noise"]).success();
    insta::assert_snapshot!(repo.lore(&["ingest"]), @r"
    Nothing changed.
    --- stderr
    note: skipped go.mod (depends_on): Dev retracted this note on 2026-01-01: noise
    ");
    assert!(repo.live().is_empty());
}

#[test]
fn evidence_in_yaml_covers_the_name_and_all_of_a_block() {
    let repo = Repo::project();
    let workflow = "jobs:\n  test:\n    steps:\n      - run: |\n          make\n          make check\n\n      - run: ls\n      - uses: a/b@1\n";
    repo.write(".github/workflows/ci.yml", workflow);
    let place = |claim: &serde_json::Value| {
        format!("{}-{}", claim["evidence"][0]["start"], claim["evidence"][0]["end"])
    };
    let mut places: Vec<String> =
        repo.json(&["ingest"])["claims"].as_array().unwrap().iter().map(place).collect();
    places.sort();
    assert_eq!(places, ["2-3", "4-6", "8-8", "9-9"]);
}
