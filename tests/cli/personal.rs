//! Personal notes: every agent of one person gets them, and nobody else does.

use serde_json::{Value, json};

use crate::hook::{start, told, tool};
use crate::mcp::Client;
use crate::shorthand::{columns, words};
use crate::tasks::task;
use crate::team::Team;
use crate::world::{Repo, World};

/// It stands in personal text and nowhere else.
const MARK: &str = "quokka";
const NOTE: &str = "Ask the quokka before a deploy.";
const STORES: &str = ".local/share/git-lore/personal";

/// The user tells an agent something.
fn tell(repo: &Repo, more: &str) -> String {
    let args = [&["Deploys", "gotcha", NOTE, "--told"], &words(more)[..]].concat();
    let args: Vec<&str> = args.into_iter().filter(|word| !word.is_empty()).collect();
    repo.as_agent("claude-code").learn(&args)
}

fn has_note(repo: &Repo) -> bool {
    repo.as_agent("codex").ask("search deploy", "object personal") == [format!("{NOTE} true")]
}

/// Every object of the repository, whether or not a ref leads to it.
fn objects(repo: &Repo) -> String {
    repo.plain("cat-file --batch-all-objects --batch")
}

fn stores(repo: &Repo) -> Vec<std::path::PathBuf> {
    let entries = std::fs::read_dir(repo.home().dir.join(STORES)).into_iter().flatten();
    let paths = entries.map(|entry| entry.unwrap().path());
    paths.filter(|path| path.is_dir()).collect()
}

/// The same clone on a machine without this user's data.
fn for_teammate(repo: &Repo) -> Repo {
    repo.with_env("XDG_DATA_HOME", repo.world.dir("elsewhere").dir.to_str().unwrap())
}

fn line(subject: &str, object: &str, flags: &[&str]) -> Value {
    let mut line = json!({"subject": subject, "predicate": "is", "object": object});
    for flag in flags {
        line[flag] = true.into();
    }
    line
}

#[test]
fn what_the_user_told_one_agent_reaches_the_others_at_once_and_for_good() {
    let repo = Repo::project();
    let before = repo.all_refs();
    let written =
        repo.as_agent("claude-code").lore(&["write", "Deploys", "gotcha", NOTE, "--told"]);
    written.success().says("] Write Deploys (gotcha)").says("[personal]").notes("`--shared`");
    assert_eq!(repo.all_refs(), before);

    repo.typed("gc").success();
    repo.typed("gc --personal").success();
    for reader in [repo.clone(), repo.as_agent("codex")] {
        assert_eq!(reader.ask("list", "state tier personal"), ["active 3 true"]);
        assert!(has_note(&reader));
        reader.typed("context typo").success().says("(gotcha, personal): Ask the quokka");
    }
    for harness in ["claude-code", "codex"] {
        let briefing = told(&repo, harness, start("startup"));
        assert!(briefing.contains("## What the user told you") && briefing.contains(NOTE));
    }
    let status = repo.json(&["status", "--strict"]);
    assert_eq!(columns(&json!([status]), "active draft personal expiring"), ["0 0 1 0"]);
    assert!(!has_note(&for_teammate(&repo)));
}

#[test]
fn the_hook_gives_a_personal_note_for_a_prompt_a_failure_and_a_file() {
    let repo = Repo::project();
    for number in 0..8 {
        repo.learn(&[&format!("Filler {number}"), "note", "Nothing of interest.", "--personal"]);
    }
    let text = "The quokka proxy refuses the connection until it is restarted.";
    repo.learn(&["Proxy", "gotcha", text, "--personal", "--file", "src/server.js:1-1"]);
    let in_session = |name: &str, mut payload: Value| {
        payload["session_id"] = name.into();
        told(&repo, "claude-code", payload)
    };
    let symptom = "the quokka proxy refuses the connection";
    let prompt = json!({"hook_event_name": "UserPromptSubmit", "prompt": symptom});
    let mut failure = tool("PostToolUseFailure", "Bash", json!({"command": "make"}));
    failure["error"] = format!("Exit code 1\nError: {symptom}").into();
    let file = json!({"file_path": repo.dir.join("src/server.js")});
    for (name, payload, marks) in [
        ("prompt", prompt, "Proxy (gotcha, personal)"),
        ("failure", failure, "Proxy (gotcha, personal)"),
        ("edit", tool("PreToolUse", "Edit", file.clone()), "lines 1-1, personal] Proxy"),
    ] {
        let answer = in_session(name, payload);
        assert!(answer.contains(marks) && answer.contains(text), "{name}: {answer}");
    }
    repo.write("src/server.js", "const PORT = 4000;\n");
    let answer = in_session("edit", tool("PostToolUse", "Edit", file));
    assert!(
        answer.contains("made 1 note stale") && answer.contains("personal, stale]"),
        "{answer}"
    );
}

#[test]
fn an_old_note_that_bears_on_the_task_is_not_crowded_out_by_later_ones() {
    let repo = Repo::project();
    tell(&repo, "");
    let later = (0..10).map(|number| line(&format!("name{number}"), "filler", &["told"]));
    repo.as_agent("codex").write_batch(later).success();
    repo.as_agent("codex").typed("context deploy").success().says(NOTE);
}

#[test]
fn no_push_export_or_report_holds_personal_text() {
    let team = Team::new();
    let dev = team.member("ann");
    dev.typed("policy review after").success();
    dev.git(&["config", "--global", "lore.remote", &team.remote.url()]);
    dev.teach("--global style preference quokka-style");
    dev.plain("switch -qc topic");
    let id = tell(&dev, "--file src/server.js:1-1");
    dev.learn(&["Naming", "convention", "Name it quokka.", "--personal", "--file", "src/"]);
    dev.write("src/server.js", "const PORT = 3000;\nlisten();\n");
    dev.commit_all("Listen");

    let agent = dev.as_agent("claude-code");
    dev.plan("w", &[task("a", "src/server.js", &[])]).success();
    let taken = agent.take("w");
    assert!(taken["briefing"].as_str().unwrap().contains(MARK));
    assert_eq!(taken["conventions"], json!([]));
    agent.teach("server port 3000 --file src/server.js:1-1");
    for command in [
        "propose",
        "promote claude-code --approve",
        "approve --all-drafts",
        "export --force",
        "export --out AGENTS.md",
        "export --pages pages",
        "export --format jsonl --all-agents --out all.jsonl",
        "context --base main",
        "verify --base main --all --json",
        "sync",
    ] {
        let output = dev.typed(command).success();
        assert!(!output.to_string().contains(MARK), "{command}: {output}");
    }
    for command in ["context --base main", "verify --base main"] {
        for store in ["--personal", "--global"] {
            dev.refuses(&words(&format!("{command} {store}")), "only the team's notes");
        }
    }
    dev.refuses(&["verify", &id, "--base", "main"], "only the team's notes");
    for command in ["export", "export --out AGENTS.md", "export --pages pages"] {
        dev.refuses(&words(&format!("{command} --personal")), "never enter .lore.md");
    }
    for command in ["sync", "fetch origin", "init", "propose", "ingest", "work list", "policy"] {
        dev.refuses(&words(&format!("--personal {command}")), "for the team's memory");
    }
    // A purge pushes to the memory remote, which the user's own settings name here.
    let mistake = dev.teach("--personal typo is quokka-typo");
    dev.lore(&["purge", &mistake, "--yes"]).success();
    dev.typed("doctor --fix --personal").success();

    dev.commit_all("Export");
    dev.plain("push -q --mirror origin");
    assert!(objects(&team.remote).contains("const PORT"));
    for repo in [&dev, &team.remote] {
        let stored = objects(repo);
        assert!(!stored.contains(MARK) && !stored.contains(&id));
    }
    assert!(has_note(&dev));
}

#[test]
fn a_jobs_model_reads_no_personal_note() {
    let repo = Repo::project();
    repo.teach("server port 3000 --file src/server.js:1-1");
    let id = tell(&repo, "--file src/server.js:1-1");
    repo.write("src/server.js", "const PORT = 4000;\n");
    repo.commit_all("Move");
    let model = format!(
        "{{ cat; git lore list; git lore context; git lore --personal list; git lore show {id}; }} \
         >../seen 2>&1; echo '{{\"verdicts\": []}}'"
    );
    repo.git(&["config", "lore.modelCommand", &model]);
    repo.typed("judge").success();
    let seen = repo.read("../seen");
    assert!(seen.contains("server (port)") && !seen.contains(MARK), "{seen}");
}

#[test]
fn every_clone_and_worktree_of_the_project_finds_the_notes() {
    let team = Team::new();
    let first = team.plain_clone("first");
    tell(&first, "");
    first.plain("worktree add -q ../linked");
    assert!(has_note(&team.root.in_dir("linked")));
    team.plain_clone("unused");
    team.root.plain("clone -q unused of-a-clone");
    assert!(has_note(&team.root.in_dir("of-a-clone")));

    for gone in ["first", "linked", "unused", "of-a-clone"] {
        std::fs::remove_dir_all(team.root.dir.join(gone)).unwrap();
    }
    let fresh = team.plain_clone("fresh");
    assert!(told(&fresh, "codex", start("startup")).contains(NOTE));
    assert!(has_note(&fresh));
    assert_eq!(stores(&fresh).len(), 1);
}

#[test]
fn a_project_is_known_after_a_move_by_a_later_remote_and_by_either_spelling_of_it() {
    let repo = Repo::project();
    let root = repo.world.dir("");
    tell(&repo, "");
    std::fs::rename(&repo.dir, repo.dir.with_file_name("moved")).unwrap();
    let moved = repo.world.dir("moved");
    assert!(has_note(&moved));

    // No command of ours runs in the first clone once it has the remote.
    moved.plain("remote add origin git@example.invalid:team/app.git");
    root.plain("clone -q moved second");
    let second = root.in_dir("second");
    second.plain("remote set-url origin https://example.invalid/team/app");
    assert!(has_note(&second));

    // Another disk gives the git directory another mark.
    let alone = Repo::project();
    tell(&alone, "");
    alone.run("cp", &["-R", ".", "../copied"], "").success();
    std::fs::remove_dir_all(&alone.dir).unwrap();
    assert!(has_note(&alone.world.dir("copied")));
}

#[test]
fn projects_from_one_template_share_no_notes() {
    let world = World::new();
    let template = world.repo("template");
    template.commit_all("Start");
    let [one, other] = ["one", "other"].map(|name| {
        world.dir("").plain(&format!("clone -q template {name}"));
        let project = world.dir(name);
        project.plain("remote remove origin");
        project.commit_all(name);
        project
    });
    tell(&one, "");
    assert!(has_note(&one) && !has_note(&other) && !has_note(&template));
    std::fs::remove_dir_all(&one.dir).unwrap();
    assert!(!has_note(&other));
}

#[test]
fn only_a_write_makes_a_store_and_parallel_ones_make_one() {
    let repo = Repo::project();
    for command in ["list", "status", "log", "fsck", "search a", "write a is b --dry-run"] {
        repo.typed(&format!("--personal {command}")).success();
    }
    told(&repo, "codex", start("startup"));
    repo.refuses(&words("write --personal a is b --file nowhere.js:1"), "nowhere.js");
    repo.refuses(&words("--personal ontology set is many"), "no personal notes");
    assert!(!repo.home().dir.join(STORES).exists());

    std::thread::scope(|threads| {
        for number in 0..6 {
            let agent = repo.as_agent(&format!("agent{number}"));
            threads.spawn(move || agent.teach(&format!("name{number} is set --told")));
        }
    });
    assert_eq!(repo.live().len(), 6);
    assert_eq!(stores(&repo).len(), 1);
    repo.typed("fsck --personal").success();
    repo.in_dir(&stores(&repo)[0]).plain("fsck --strict");
}

#[test]
fn a_personal_note_adds_to_the_teams_and_the_later_word_replaces_the_earlier() {
    let repo = Repo::project();
    let agent = repo.as_agent("codex");
    repo.teach("indent is spaces");
    agent.typed("write indent is spaces --told").success().notes("already holds this");
    assert!(stores(&repo).is_empty());

    repo.teach("indent is tabs --personal");
    assert_eq!(agent.live(), ["indent is spaces active", "indent is tabs active"]);
    assert_eq!(agent.ask("search indent", "object").len(), 2);
    agent.teach("indent is mixed --personal");
    assert_eq!(agent.ask("list", "object tier"), ["mixed 4", "spaces 2"]);
    assert_eq!(for_teammate(&repo).live(), ["indent is spaces active"]);

    assert_eq!(agent.ask("write width is 80 --told --shared", "state tier"), ["draft 3"]);
    repo.refuses(&words("write a is b --personal --shared"), "cannot be both");
    repo.refuses(&words("--global write a is b --personal"), "different stores");
    repo.refuses(&words("write work:w status open --personal"), "cannot be personal");
}

#[test]
fn a_value_holds_until_its_personal_replacement_starts() {
    let agent = Repo::project().as_agent("codex");
    agent.teach("desk is upstairs --told");
    agent.teach("desk is downstairs --told --valid-from 2999-01-01");
    assert_eq!(agent.ask("search desk", "object"), ["upstairs"]);
}

#[test]
fn commands_find_a_personal_note_by_its_id_and_an_agents_change_never_waits() {
    let repo = Repo::project();
    let before = repo.all_refs();
    let agent = repo.as_agent("codex");
    let mut id =
        repo.learn(&["Ports", "gotcha", "Mind it.", "--personal", "--file", "src/server.js:3"]);
    agent.typed(&format!("talk {id} Really?")).success().says("Really?");
    for change in ["edit ID --replace Mind Watch", "supersede ID Beware.", "rename ID Sockets"] {
        let changed = agent.json(&words(&change.replace("ID", &id)));
        assert_eq!(changed.get("notices"), None, "{change}");
        assert_eq!(
            agent.ask("list", "state freshness personal"),
            ["active fresh true"],
            "{change}"
        );
        id = agent.ask("list", "id").remove(0);
    }
    agent.typed(&format!("talk {id}")).success().says("Really?");
    agent.typed(&format!("show {id}")).success().says("| listen(PORT);");
    repo.typed("blame src/server.js").success().says("first taught as").says("personal");

    repo.write("src/server.js", repo.read("src/server.js").replace("(PORT)", "(PORT, HOST)"));
    assert_eq!(repo.json(&["status", "--strict"])["personal_stale"], 1);
    repo.typed("verify --strict").success();
    repo.typed("verify --strict --personal").exits(3);
    agent.change(&format!("verify --accept {id}"));
    assert_eq!(repo.as_agent("gemini").ask("list", "freshness"), ["fresh"]);

    let persons = repo.teach("editor is vim --personal");
    assert_eq!(agent.ask(&format!("retract {persons}"), "state"), ["retracted"]);
    repo.change(&format!("retract {id} --reason wrong"));
    agent.refuses(&words("write Sockets gotcha Beware. --told"), "wrong");
    assert_eq!(repo.all_refs(), before);
}

#[test]
fn uncommitted_lines_stay_with_a_personal_note_and_behind_when_it_is_shared() {
    let repo = Repo::project();
    repo.plain("switch -qc hidden-branch");
    repo.write("src/server.js", "const PORT = unpublished(3000);\n");
    let id = tell(&repo, "--file src/server.js:1-1");
    repo.write("src/server.js", "const PORT = unpublished(4000);\n");
    repo.lore(&["verify", &id]).success().says("unpublished(3000)").says("unpublished(4000)");
    repo.lore(&["blame", &id]).success().says("on branch hidden-branch");

    assert_eq!(repo.ask(&format!("approve {id}"), "state freshness"), ["active stale"]);
    repo.lore(&["verify", &id]).success().says("unpublished(3000)");
    let stored = objects(&repo);
    assert!(stored.contains(MARK));
    assert!(!stored.contains("unpublished") && !stored.contains("hidden-branch"));
}

#[test]
fn a_purged_secret_is_refused_in_both_stores() {
    let repo = Repo::project();
    let agent = repo.as_agent("codex");
    for (secret, first, second) in
        [("k3Jx9-Qw7z", "--personal", "--shared"), ("p8Vn2-Ht5y", "--shared", "--personal")]
    {
        let id = repo.teach(&format!("door code {secret} {first}"));
        repo.write("../secret", secret);
        repo.lore(&["purge", &id, "--yes", "--secret-from", "../secret"]).success();
        agent.refuses(&["write", "gate", "code", secret, second], "purged");
    }
}

#[test]
fn many_stale_personal_notes_are_counted_by_the_projects_code() {
    let repo = Repo::project();
    let cited = (0..60).map(|number| {
        let mut note = line(&format!("name{number}"), "so", &["personal"]);
        note["files"] = json!(["src/server.js:1-1"]);
        note
    });
    repo.write_batch(cited).success();
    assert_eq!(repo.json(&["status"])["personal_stale"], 0);
    repo.write("src/server.js", "const PORT = 4000;\n");
    assert_eq!(repo.json(&["status"])["personal_stale"], 60);
}

#[test]
fn the_tools_write_find_and_change_personal_notes() {
    let repo = Repo::project();
    let mut claude = Client::named(&repo, "claude-code");
    let mut codex = Client::named(&repo, "codex");
    let id =
        claude.call("memory_write", line("mascot", MARK, &["told"]))["claims"][0]["id"].clone();
    claude.call("memory_write", line("shell", "fish", &["personal"]));
    claude.call("memory_write", line("width", "80", &["told", "shared"]));
    for flags in [["personal", "shared"], ["personal", "global"]] {
        assert!(claude.refused("memory_write", line("a", "b", &flags)).contains("personal"));
    }
    let listed = codex.call("memory_status", json!({"view": "claims"}));
    assert_eq!(columns(&listed["claims"], "subject personal"), ["mascot true", "shell true"]);
    assert!(codex.call("memory_context", json!({}))["text"].as_str().unwrap().contains(MARK));
    for (name, arguments) in [
        ("memory_search", json!({"query": "mascot"})),
        ("memory_show", json!({"id": id})),
        ("memory_blame", json!({"target": id})),
        ("memory_talk", json!({"id": id, "message": "Sure?"})),
        ("memory_verify", json!({"ids": [id], "action": "held"})),
        ("memory_edit", json!({"id": id, "when": "drawing a logo"})),
        ("memory_retract", json!({"id": id})),
    ] {
        let claims = &codex.call(name, arguments)["claims"];
        assert_eq!(columns(claims, "object personal"), ["quokka true"], "{name}");
    }
    assert_eq!(repo.live(), ["shell is fish active"]);
    assert!(!objects(&repo).contains(MARK));
}

#[test]
fn a_batch_of_both_kinds_is_checked_whole_before_any_line_is_stored() {
    let repo = Repo::project();
    let agent = repo.as_agent("codex");
    for removed in [repo.teach("old is team"), repo.teach("old is own --personal")] {
        repo.change(&format!("retract {removed}"));
    }
    let good = [line("mascot", MARK, &["told"]), line("width", "80", &["told", "shared"])];
    for bad in [
        line("old", "team", &[]),
        line("old", "own", &["personal"]),
        line("", "nameless", &["personal"]),
        line("a", "b", &["personal", "shared"]),
    ] {
        agent.write_batch(good.iter().cloned().chain([bad])).explains("line 3");
        assert_eq!(agent.live(), [""; 0]);
    }
    agent.write_batch(good).success().says("Write mascot").says("Write width");
    assert_eq!(agent.live(), ["mascot is quokka active", "width is 80 draft"]);
    assert!(!objects(&repo).contains(MARK));
}

#[test]
fn auto_memory_is_personal_unless_it_is_shared() {
    let repo = Repo::project();
    repo.write("../auto/deploys.md", format!("---\nname: Deploys\ntype: feedback\n---\n{NOTE}\n"));
    let import = "import --from auto-memory ../auto";
    repo.typed(&format!("{import} --dry-run")).success().says("[personal]");
    assert!(stores(&repo).is_empty());
    repo.as_agent("codex").typed(import).success().notes("`--shared`");
    repo.typed(import).success().says("Nothing changed.");
    assert!(has_note(&repo) && !objects(&repo).contains(MARK));
    repo.refuses(&words(&format!("{import} --shared --personal")), "cannot be both");
    repo.change(&format!("{import} --shared"));
    assert_eq!(for_teammate(&repo).ask("list", "object"), [NOTE]);
}

#[test]
fn a_person_shares_a_note_with_all_that_it_has_and_none_of_its_past() {
    let team = Team::new();
    let dev = &team.dev;
    let agent = dev.as_agent("claude-code");
    let details = "--file src/server.js:1-1 --file src/ --when launching --until 2999-01-01";
    let first = tell(dev, details);
    agent.typed(&format!("talk {first} quokka-gossip")).success();
    let id = agent.ask(&format!("supersede {first} Ask-first. --told"), "id").remove(0);
    dev.change(&format!("edit {id} --pin"));
    let evidence = dev.json(&["show", &id])["claims"][0]["evidence"].clone();
    agent.refuses(&["approve", &id], "is for people");
    let before = dev.all_refs();
    dev.lore(&["approve", &id, "--dry-run"]).success();
    assert_eq!(dev.all_refs(), before);

    dev.lore(&["approve", &id]).success().says("Share Deploys");
    assert_eq!(dev.ask("list --personal", "id"), [""; 0]);
    dev.sync();
    let bob = for_teammate(&team.member("bob"));
    let shown = bob.json(&["show", &id]);
    assert_eq!(columns(&shown["claims"], "state tier until"), ["active 2 2999-01-01"]);
    assert_eq!(shown["when"], "launching");
    let claim = &shown["claims"][0];
    assert_eq!(claim["evidence"], evidence);
    assert!(claim.get("personal").is_none() && claim.get("pinned").is_none(), "{claim}");
    bob.typed("blame Deploys").success().says("agent claude-code for Dev").says("a personal note");
    assert!(!objects(&team.remote).contains(MARK));

    // The team's retraction is no word on what one person's agents are told.
    dev.change(&format!("retract {id}"));
    assert_eq!(agent.ask("write Deploys gotcha Ask-first. --told", "state"), ["active"]);
}

#[test]
fn review_offers_each_note_of_an_agent_once_and_after_the_teams_questions() {
    let repo = Repo::project();
    let agent = repo.as_agent("codex");
    repo.teach("a is old");
    repo.teach("own is mine --personal");
    agent.teach("z is draft");
    for subject in ["a", "b", "c", "d"] {
        agent.teach(&format!("{subject} is new --told"));
    }
    let queue = repo.json(&["review"]);
    assert_eq!(columns(&queue["items"], "kind"), ["draft"]);
    assert_eq!(columns(&queue["personal"], "kind"), ["personal"; 4]);

    repo.run("git-lore", &["review"], "a\n".repeat(9))
        .success()
        .says("1 answer given, 0 skipped, 0 left");
    let teams = for_teammate(&repo);
    assert_eq!(teams.live(), ["a is old active", "z is draft active"]);

    let review = repo.run("git-lore", &["review"], "share\nk\nr\nwrong\ns\n").success();
    review.says("== Personal note").says("would replace").says("3 answers given, 1 skipped");
    assert_eq!(teams.live(), ["a is new active", "z is draft active"]);
    assert_eq!(repo.ask("list --personal", "subject"), ["b", "d", "own"]);
    let offers = &repo.json(&["review"])["personal"];
    assert_eq!(offers.as_array().unwrap().len(), 1);
    assert_eq!(offers[0]["claims"][0]["subject"], "d");
}

#[test]
fn a_revert_reaches_personal_notes_and_an_agent_undoes_only_its_own() {
    let repo = Repo::project();
    let hasty = repo.as_agent("hasty");
    let other = repo.as_agent("other");
    repo.teach("shell is fish --personal");
    hasty.teach("shell is bash --told");
    hasty.teach("width is 80");
    other.refuses(&words("revert --session hasty"), "only its own work");
    repo.change("revert --session hasty");
    assert_eq!(hasty.live(), ["shell is fish active"]);

    let commit = other.change("write editor is vim --told");
    hasty.refuses(&["revert", &commit], "only its own work");
    other.change(&format!("revert {commit}"));
    other.teach("pager is less --told");
    repo.change("revert --session other");
    assert_eq!(other.live(), ["shell is fish active"]);
    repo.refuses(&words("revert --session nobody"), "no session");
}

#[test]
fn a_purge_takes_the_personal_copy_of_a_shared_note_too() {
    let repo = Repo::project();
    let id = tell(&repo, "");
    repo.teach("editor is vim --personal");
    repo.lore(&["approve", &id]).success();
    let store = repo.in_dir(&stores(&repo)[0]);
    assert!(objects(&store).contains(MARK) && objects(&repo).contains(MARK));
    repo.lore(&["purge", &id, "--yes"]).success();
    assert!(!objects(&store).contains(MARK) && !objects(&repo).contains(MARK));
    assert_eq!(repo.live(), ["editor is vim active"]);
}

#[test]
fn an_archive_of_personal_notes_restores_them_and_never_enters_the_teams_memory() {
    let repo = Repo::project();
    tell(&repo, "");
    repo.typed("export --personal --format jsonl --out ../own.jsonl").success();
    let elsewhere = for_teammate(&repo);
    elsewhere.refuses(&words("import ../own.jsonl"), "holds personal notes");
    elsewhere.typed("import --personal ../own.jsonl").success();
    assert!(has_note(&elsewhere));
}

#[test]
fn a_damaged_personal_store_is_told_and_holds_up_nothing_of_the_teams() {
    let repo = Repo::project();
    let id = repo.teach("port is 3000");
    tell(&repo, "");
    std::fs::write(stores(&repo)[0].join("refs/lore/main"), "").unwrap();
    for command in ["search port", "list", "status", "context", "blame port", "review"] {
        let output = repo.typed(command).success().to_string();
        assert!(output.contains("`git lore --personal doctor --fix`"), "{command}: {output}");
    }
    repo.lore(&["show", &id]).success();
    repo.typed("--personal doctor --fix").success();
    assert!(has_note(&repo));
}

#[cfg(feature = "ui")]
#[test]
fn the_browser_lists_shows_and_edits_a_personal_note() {
    let repo = Repo::project();
    let id = tell(&repo, "--file src/server.js:1-1");
    let browser = crate::browser::Browser::open(&repo);
    let address = format!("/note?id={id}");
    for target in ["/browse", "/browse?q=deploy", &address] {
        let page = browser.page(target);
        assert!(page.contains(NOTE) && page.contains(">Personal<"), "{page}");
    }
    let seen = browser.field(&address, "seen");
    browser.submit(&[("action", "edit"), ("id", &id), ("seen", &seen), ("text", "Ask a quokka.")]);
    assert_eq!(repo.ask("list", "object personal"), ["Ask a quokka. true"]);
    assert!(!objects(&repo).contains(MARK));
}

#[test]
fn what_a_person_removed_from_the_team_becomes_personal_only_on_a_persons_word() {
    for is_in_review in [true, false] {
        let repo = Repo::project();
        let bot = repo.as_agent("bot");
        let id = bot.teach("Bad gotcha Wrong");
        if is_in_review {
            crate::review::review(&repo, "r\nuntrue\n").success();
        } else {
            repo.change(&format!("retract {id} --agent bot --reason untrue"));
        }
        let other = bot.teach("Bad gotcha Other --personal");
        for way in ["write Bad gotcha Wrong --personal", &format!("supersede {other} Wrong")] {
            bot.typed(way).exits(1).notes("untrue");
        }
        bot.typed("write Bad gotcha Wrong --told").success().notes("tell them").notes("untrue");
        assert_eq!(bot.ask("list --personal", "object"), ["Wrong"]);
    }
}

#[test]
fn a_told_finding_is_personal_unless_it_is_shared() {
    let repo = Repo::project();
    let agent = repo.as_agent("claude-code");
    repo.plan("w", &[task("a", "src/server.js", &[])]).success();
    agent.take("w");
    let findings = [line("login", MARK, &["told"]), line("style", "tabs", &["told", "shared"])];
    let report = json!({"summary": "Done.", "no_findings": "Routine.", "findings": findings});
    let reported = agent.report("w/a", &report).success().json();
    assert_eq!(columns(&reported["claims"], "subject personal"), ["style null", "login true"]);
    let objects = objects(&repo);
    assert!(!objects.contains(MARK));
    assert!(!objects.contains(reported["claims"][1]["id"].as_str().unwrap()));
}

#[test]
fn a_told_change_reaches_the_teams_note_only_if_it_is_shared() {
    for change in [
        "edit ID --replace Staging quokka",
        "edit ID --when quokka",
        "supersede ID quokka",
        "rename ID quokka",
        "retract ID --reason quokka",
    ] {
        let repo = Repo::project();
        repo.typed("export").success();
        repo.plain("switch -qc work");
        let agent = repo.as_agent("claude-code");
        let id = agent.teach("Login gotcha Staging");
        let change = format!("{} --told", change.replace("ID", &id));
        agent.refuses(&words(&change), "is the team's").notes("--shared");

        assert_eq!(agent.teach("Login gotcha Staging --told"), id);
        let file = repo.read(".lore.md");
        agent.change(&change);
        assert!(!objects(&repo).contains(MARK), "{change}");
        assert_eq!(repo.read(".lore.md"), file, "{change}");
        agent.change(&format!("{change} --shared"));
        assert!(objects(&repo).contains(MARK), "{change}");
    }
}

#[test]
fn the_tools_keep_told_words_out_of_the_teams_note_too() {
    let repo = Repo::project();
    let id = repo.teach("Login gotcha Staging");
    let mut client = Client::new(&repo);
    let mut edit =
        json!({"id": id, "replacements": [{"old": "Staging", "new": MARK}], "told": true});
    assert!(client.refused("memory_edit", edit.clone()).contains("\"shared\": true"));
    edit["shared"] = true.into();
    client.call("memory_edit", edit);
}

#[test]
fn a_personal_note_may_link_to_the_teams_and_not_the_other_way() {
    let repo = Repo::project();
    repo.teach("Deploy pattern Steps");
    let own = repo.json(&words("write --personal Mine gotcha [[Deploy]],[[Nothing]]"));
    assert_eq!(own["dangling_links"], json!(["Nothing"]));
    assert_eq!(repo.json(&words("write Ours gotcha [[Mine]]"))["dangling_links"], json!(["Mine"]));
}
