//! The command that a hint advises works in the state that caused the hint.

use crate::origin::{MAIN, assert_sound};
use crate::shorthand::words;
use crate::world::{Output, Repo};

/// Runs the command that the output quotes and that holds `sign`, as a shell would.
#[track_caller]
fn follow(repo: &Repo, output: &Output, sign: &str) -> Output {
    let said = output.to_string();
    let command = said.split('`').skip(1).step_by(2).find(|quoted| quoted.contains(sign));
    let command = command.unwrap_or_else(|| panic!("no advice to `{sign}` in:\n{said}"));
    let world = repo.dir.parent().unwrap().to_str().unwrap();
    repo.run("sh", &["-c", &command.replace("$WORLD", world)], "").success()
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
