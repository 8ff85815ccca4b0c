//! What ships beside the binary: man pages, completions, the tour and the fixture of the stored format.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::Value;

use crate::world::{Repo, World};

const CHECKOUT: &str = env!("CARGO_MANIFEST_DIR");
const BASH_COMPLETION: &str = "/usr/share/bash-completion/bash_completion";

fn files_in(directory: &Path) -> BTreeMap<String, Vec<u8>> {
    let entries = std::fs::read_dir(directory).unwrap().map(Result::unwrap);
    entries
        .map(|entry| {
            (entry.file_name().into_string().unwrap(), std::fs::read(entry.path()).unwrap())
        })
        .collect()
}

#[test]
fn man_pages_and_completions_are_up_to_date() {
    let scratch = World::new().dir("scratch");
    scratch.lore(&["install-help", "--to", "."]).success();
    for directory in ["man", "completions"] {
        let (generated, committed) = (
            files_in(&scratch.dir.join(directory)),
            files_in(&Path::new(CHECKOUT).join(directory)),
        );
        let differing = generated
            .keys()
            .chain(committed.keys())
            .find(|name| generated.get(*name) != committed.get(*name));
        if let Some(name) = differing {
            panic!(
                "{directory}/{name} is out of date; run `rm -r man completions && cargo run -- install-help --to .`"
            );
        }
    }
}

fn tour_with(binary: &str) -> crate::world::Output {
    // The tour plays a person too, so it must shed an agent's variables.
    let shell =
        World::new().dir("scratch").with_env("CLAUDECODE", "1").with_env("GIT_LORE", binary);
    shell.run("bash", &[&format!("{CHECKOUT}/examples/tour.sh")], "")
}

#[test]
fn the_tour_runs() {
    let tour = tour_with(env!("CARGO_BIN_EXE_git-lore")).success();
    assert!(tour.stdout.ends_with("every step did what it said.\n"), "{tour}");
}

#[test]
fn the_tour_fails_when_the_tool_does_nothing() {
    let idle = World::new().dir("idle");
    idle.write("git-lore", "#!/bin/sh\n");
    idle.run("chmod", &["+x", "git-lore"], "").success();
    let tour = tour_with(idle.dir.join("git-lore").to_str().unwrap()).exits(1);
    assert!(tour.stderr.contains("expected the output to match"), "{tour}");
}

/// The value without the fields that `model` lacks: later versions may add to the JSON.
fn limited_to(value: &Value, model: &Value) -> Value {
    match (value, model) {
        (Value::Object(_), Value::Object(fields)) => fields
            .iter()
            .map(|(name, field)| (name.clone(), limited_to(&value[name], field)))
            .collect(),
        (Value::Array(items), Value::Array(models)) if items.len() == models.len() => {
            items.iter().zip(models).map(|(item, model)| limited_to(item, model)).collect()
        }
        _ => value.clone(),
    }
}

#[test]
fn the_format_1_bundle_opens_with_its_expected_claims() {
    let bundle = format!("{CHECKOUT}/fixtures/format-1.bundle");
    let repo = World::new().repo("clone");
    repo.git(&["pull", "-q", &bundle, "main"]);
    repo.git(&["fetch", "-q", &bundle, "refs/lore/*:refs/lore/*"]);

    let expected: Value =
        serde_json::from_str(include_str!("../../fixtures/format-1.json")).unwrap();
    for (view, scope) in [("main", &[][..]), ("scout", &["--agent", "scout"])] {
        let listed = repo.json(&[&["list", "--all"], scope].concat());
        assert_eq!(limited_to(&listed, &expected[view]), expected[view], "in the view of {view}");
    }
    repo.lore(&["fsck"]).success();
    repo.git(&["fsck", "--strict"]);
}

#[test]
fn the_test_vector_of_the_format_page_is_what_gets_stored() {
    let repo = Repo::project();
    repo.learn(&["server", "port", "3000"]);
    let paths = repo.git(&["ls-tree", "-r", "--name-only", "refs/lore/main"]);
    let claim_path = paths.lines().find(|path| path.ends_with(".claim")).unwrap();
    assert!(include_str!("../../docs/reference/format.md").contains(claim_path), "{claim_path}");
}

/// What bash offers for a TAB at the end of the line, through git's own completion.
fn bash_offers(shell: &Repo, line: &str) -> String {
    let script = r#"
        . "$1"
        _completion_loader git
        COMP_LINE=$2 COMP_POINT=${#2} COMP_WORDS=($2)
        COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
        __git_wrap__git_main
        printf '%s' "${COMPREPLY[@]}"
    "#;
    shell.run("bash", &["-c", script, "bash", BASH_COMPLETION, line], "").success().stdout
}

#[test]
#[ignore = "needs the package bash-completion"]
fn bash_completes_git_lore_after_install_help() {
    assert!(Path::new(BASH_COMPLETION).exists(), "install bash-completion");
    let shell = World::new().dir("shell");
    // Man pages go beside the first git-lore on the path, which has to lie inside this world.
    shell.write("bin/git-lore", "");
    let installer = shell.with_env("PATH", shell.dir.join("bin").to_str().unwrap());
    installer.run(env!("CARGO_BIN_EXE_git-lore"), &["install-help"], "").success();
    assert!(shell.read("share/man/man1/git-lore.1").contains("git\\-lore\\-search"));

    for (line, offer) in [
        ("git lore sea", "search "),
        ("git lore search --expl", "--explain "),
        ("git -C . lore list --state dr", "draft "),
        ("git lore ontology se", "set "),
    ] {
        assert_eq!(bash_offers(&shell, line), offer, "for `{line}`");
    }
}
