//! The command that a hint advises works in the state that caused the hint.

use std::path::Path;

use regex::Regex;

use crate::origin::{MAIN, assert_sound};
use crate::shorthand::words;
use crate::world::{Output, Repo, World};

/// Runs the command that the output quotes and that holds `sign`, as a shell would.
#[track_caller]
fn follow(repo: &Repo, output: &Output, sign: &str) -> Output {
    follow_and_answer(repo, output, sign, "")
}

#[track_caller]
pub fn follow_and_answer(repo: &Repo, output: &Output, sign: &str, answers: &str) -> Output {
    let said = output.to_string();
    let command = said.split('`').skip(1).step_by(2).find(|quoted| quoted.contains(sign));
    let command = command.unwrap_or_else(|| panic!("no advice to `{sign}` in:\n{said}"));
    let world = repo.dir.parent().unwrap().to_str().unwrap();
    repo.run("sh", &["-c", &command.replace("$WORLD", world)], answers).success()
}

#[test]
fn every_kind_of_command_leads_from_a_damaged_ref_to_its_repair() {
    let repo = Repo::project();
    repo.teach("server port 3000");
    let code = repo.git(&words("rev-parse HEAD"));
    for (command, content) in
        [("list", ""), ("write a b c", "garbage"), ("status", &code), ("log", &"1".repeat(40))]
    {
        repo.write(".git/refs/lore/main", content);
        follow(&repo, &repo.typed(command).exits(1), "doctor");
        assert_eq!(repo.live(), ["server port 3000 active"]);
    }
}

#[test]
fn advice_about_the_global_store_acts_on_it() {
    let repo = Repo::project();
    repo.teach("--global editor is vim");
    for (command, code) in
        [("--global list", 1), ("--global fsck", 1), ("search editor", 0), ("context", 0)]
    {
        repo.home().write(".local/share/git-lore/global.git/refs/lore/main", "");
        follow(&repo, &repo.typed(command).exits(code), "--global doctor");
        assert_eq!(repo.ask("search editor", "object"), ["vim"]);
    }
}

#[test]
fn a_history_that_breaks_the_rules_has_a_way_back() {
    let repo = Repo::project();
    repo.teach("server port 3000");
    repo.commit_by_hand(MAIN, &[(&repo.stored_path(MAIN, ".event"), None)]);
    repo.teach("api owner ops");
    let output = repo.typed("doctor --fix").exits(1);
    assert!(output.stdout.contains("give up the last 2 commits of main"), "{output}");
    follow(&repo, &output, "update-ref");
    assert_eq!(repo.live(), ["server port 3000 active"]);
    repo.typed("doctor").success();
    assert_sound(&repo);
}

#[test]
fn advice_about_an_exported_file_names_that_file() {
    let repo = Repo::project();
    repo.teach("server port 3000");
    repo.as_agent("scout").teach("admin port 8080 --file src/server.js:2-2");
    let check = ["export", "--check", "--out", "my notes.md", "--agent", "scout"];
    follow(&repo, &repo.lore(&check).exits(3), "export");
    repo.lore(&check).success();

    repo.typed("export --out other.md").success();
    repo.write("other.md", "");
    follow(&repo, &repo.typed("import other.md").exits(1), "export");
    assert!(repo.read("other.md").contains("3000") && !repo.dir.join(".lore.md").exists());
    repo.write("other.md", "");
    follow(&repo, &repo.typed("import other.md").exits(1), "import");
    assert_eq!(repo.live(), [""; 0]);
}

#[test]
fn a_claim_on_an_agents_ref_can_be_reached_by_whoever_asked() {
    let repo = Repo::project();
    let id = repo.as_agent("scout").teach("admin port 8080 --file src/server.js:2-2");
    for (asker, take) in [(repo.as_agent("builder"), "merge"), (repo.clone(), "promote")] {
        let output = asker.lore(&["show", &id]).exits(1);
        assert!(follow(&asker, &output, "--agent").stdout.contains("8080"));
        follow(&asker, &output, take);
        asker.lore(&["show", &id]).success();
    }
}

#[test]
fn a_damaged_copy_of_the_exported_file_can_be_dropped() {
    let repo = Repo::project();
    repo.teach("server port 3000");
    repo.typed("export").success();
    repo.run("sh", &["-c", r"printf '\377' >>$(ls .git/lore/bases/*)"], "").success();
    follow(&repo, &repo.refuses(&["import"], "its last export"), "rm ");
    repo.typed("import").success();
    assert_eq!(repo.live(), ["server port 3000 active"]);
}

#[test]
fn a_damaged_session_store_can_be_started_anew() {
    let repo = Repo::project();
    let push = |text: &str| {
        let session = serde_json::json!({"source": "mine", "session_id": "one", "messages": [{"role": "user", "text": text}]});
        repo.run("git-lore", &words("sessions push"), session.to_string()).success();
    };
    push("walrus");
    let store = ".local/share/git-lore/sessions/sessions.db";
    repo.home().write(store, "garbage ".repeat(1000));
    let output = repo.typed("sessions list").explains(store);
    repo.home().run("mv", &[store, "aside"], "").success();
    follow(&repo, &output, "sessions index");
    push("narwhal");
    assert_eq!(repo.json(&words("sessions search narwhal --all-projects"))["count"], 1);
    assert_eq!(repo.json(&words("sessions search walrus --all-projects"))["count"], 0);
}

#[test]
fn a_person_can_carry_out_what_an_agent_is_told_waits() {
    for store in ["", "--global "] {
        let repo = Repo::project();
        let scout = repo.as_agent("Scout 2");
        let list = format!("{store}list");
        let id = repo.teach(&format!("{store}Bursts gotcha hundred"));
        let renamed = scout.typed(&format!("{store}rename {id} Limits")).success();
        follow(&repo, &renamed, "approve");
        assert_eq!(repo.ask(&list, "subject state"), ["Limits active"]);

        let id = &repo.ask(&list, "id")[0];
        scout.typed(&format!("{store}retract {id}")).success();
        let asked_again = scout.typed(&format!("{store}retract {id}")).success();
        follow(&repo, &asked_again, "approve");
        assert_eq!(repo.ask(&list, "subject"), [""; 0]);
    }
}

#[test]
fn rival_drafts_can_both_be_approved_as_the_hint_says() {
    let repo = Repo::project();
    let ids = ["one", "two"].map(|name| repo.as_agent(name).teach(&format!("api owner {name}")));
    for name in ["one", "two"] {
        repo.as_agent(name).typed("propose").success();
    }
    let approve = ["approve", &ids[0], &ids[1]];
    follow(&repo, &repo.lore(&approve).exits(1), "ontology");
    repo.lore(&approve).success();
    assert_eq!(repo.live()[..2], ["api owner one active", "api owner two active"]);
}

/// The words of each `Step::Run` that is written out in a file below the folder.
fn steps_below(folder: &Path, found: &mut Vec<String>) {
    let step = Regex::new(r#"\bRun\((?:format!\()?"([a-z][^"]*)""#).unwrap();
    for entry in std::fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        if path.is_dir() {
            steps_below(&path, found);
        } else {
            let text = std::fs::read_to_string(path).unwrap();
            found.extend(step.captures_iter(&text).map(|words| words[1].to_owned()));
        }
    }
}

#[test]
fn every_command_that_a_hint_names_is_complete() {
    let mut steps = Vec::new();
    steps_below(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src"), &mut steps);
    assert!(steps.len() > 60, "only {} steps were found", steps.len());
    let place = World::new().dir("empty");
    let value = Regex::new(r"\{[a-z]*\}").unwrap();
    let mut refused = Vec::new();
    for step in steps {
        let chosen = step
            .replace("one|many", "one")
            .replace("HARNESS", "codex")
            .replace("role {}", "role worker");
        // The words are parsed, and then the missing folder keeps the command from running.
        let output = place.typed(&format!("-C missing {}", value.replace_all(&chosen, "x")));
        let is_help = step.ends_with(" -h") && output.code == 0;
        if !is_help && !output.stderr.contains("cannot change to missing") {
            refused.push(format!("{step}: {output}"));
        }
    }
    assert!(refused.is_empty(), "{refused:#?}");
}
