//! A purged secret stays out, and a purge takes nothing but the secret.

use serde_json::json;

use crate::origin::{MAIN, Origin, assert_sound, traces};
use crate::world::Repo;

const STRONG: &str = "k7Qp2xVb9LmT4wZr";
const WEAK: &str = "red fox runs";

fn say(repo: &Repo, session: &str, text: &str) {
    let pushed = json!({
        "source": "h", "session_id": session, "cwd": repo.dir,
        "messages": [{"role": "user", "text": text}],
    });
    repo.run("git-lore", &["sessions", "push"], pushed.to_string()).success();
}

fn note(repo: &Repo, subject: &str, text: &str) -> String {
    repo.learn(&[subject, "gotcha", text])
}

fn purge_named(repo: &Repo, id: &str, secret: &str) -> crate::world::Output {
    let args = ["purge", id, "--yes", "--sessions", "--secret-from", "-"];
    repo.run("git-lore", &args, format!("{secret}\n"))
}

#[test]
fn no_kind_of_write_stores_it_again_and_its_other_words_stay_usable() {
    let (origin, repo) = Origin::start();
    let other = note(&repo, "Deploys", "Deploy from main.");
    let id = note(&repo, "Seed", &format!("Seed x86_64-unknown-linux-gnu with {STRONG} first."));
    repo.typed("sync").success();
    repo.lore(&["purge", &id, "--yes"]).success();

    let text = format!("Log in with -p{STRONG}");
    repo.write("login.txt", format!("{text}\n"));
    for writer in [&repo, &repo.as_agent("scout"), &origin.join("newcomer")] {
        writer.refuses(&["write", "Login", "gotcha", &text], "purged");
        writer.refuses(&["write", &text, "gotcha", "It is needed."], "purged");
        writer.refuses(&["write", "Login", "gotcha", "It is needed.", "--when", &text], "purged");
        writer.refuses(&["talk", &other, &text], "purged");
    }
    repo.refuses(&["retract", &other, "--reason", &text], "purged");
    repo.refuses(&["write", "Login", "gotcha", "See it.", "--file", "login.txt:1-1"], "purged");
    let tasks = json!([{"id": "a", "deliverable": text, "files": ["login.txt"]}]);
    repo.run("git-lore", &["work", "plan", "up", "--tasks", "-"], tasks.to_string())
        .explains("purged");
    repo.write(
        "rules.md",
        format!("# Login\n\n{text} each day.\n\n# Tests\n\nRun all the tests.\n"),
    );
    repo.typed("import --from instructions rules.md").success();
    assert!(repo.typed("list").stdout.contains("Run all the tests"));

    note(&repo, "Seed", "Seed x86_64-unknown-linux-gnu with the value from the vault first.");
    repo.typed("sync").success();
    assert!(!origin.serves(STRONG));
    assert_eq!(traces(&repo, STRONG), [""; 0]);
    assert_sound(&repo);
}

#[test]
fn a_weak_secret_is_refused_without_a_hash_of_it_on_the_remote() {
    let (origin, repo) = Origin::start();
    let id = note(&repo, "Door", "The PIN is 4921");
    repo.typed("sync").success();
    let teammate = origin.join("teammate");
    repo.lore(&["purge", &id, "--yes"]).success();
    teammate.typed("sync").success();
    assert!(!origin.bare.git(&["ls-tree", "-r", "--name-only", MAIN]).contains("purged-secrets"));
    for clone in [&repo, &teammate] {
        clone.refuses(&["write", "Gate", "gotcha", "Type 4921."], "purged");
        note(clone, "Gate", "The PIN is in the vault, and port 49210 is open.");
    }
    origin.join("newcomer").refuses(&["write", "Door", "gotcha", "The PIN is 4921."], "purged");
}

#[test]
fn sessions_lose_a_secret_of_any_shape_and_nothing_else() {
    for (before, secret) in [
        ("The x86_64-unknown-linux-gnu builder runs as", STRONG),
        ("Seed as deploy with", "tulip-Marble-otter-Canyon"),
        ("The passphrase is", "correct horse battery staple"),
        ("Pin python311, since the PIN is", "4921"),
        ("The password is", "hunter2"),
    ] {
        let repo = Repo::project();
        let rest = "x86_64-unknown-linux-gnu, python311, 1.4921 and 49210 stay";
        say(&repo, "one", &format!("Use {secret}; {rest}"));
        let id = note(&repo, "Seed", &format!("{before} {secret} for now."));
        repo.lore(&["purge", &id, "--dry-run"])
            .success()
            .notes(&format!("taken for the secret: \"{secret}\";"))
            .notes("one, in ");
        repo.typed("sessions show one").says(&format!("Use {secret};"));
        repo.lore(&["purge", &id, "--yes", "--sessions"]).success();
        say(&repo, "later", &format!("Use {secret}; {rest}"));
        for session in ["one", "later"] {
            repo.lore(&["sessions", "show", session])
                .says(&format!("Use [redacted: purged]; {rest}"));
        }
    }
}

#[test]
fn the_person_can_name_the_secret_before_or_after_the_purge() {
    let repo = Repo::project();
    say(&repo, "one", &format!("Say {WEAK} to build7host9, or else open sesame"));
    let id = note(&repo, "Door", &format!("Say {WEAK} to build7host9, or else open sesame."));
    purge_named(&repo, &id, "red fox walks").exits(1).notes("does not hold");
    purge_named(&repo, &id, "").exits(1).notes("3 characters");
    assert!(!purge_named(&repo, &id, WEAK).success().stderr.contains(WEAK));
    repo.typed("sessions show one").says("Say [redacted: purged] to build7host9, or else open");
    repo.refuses(&["write", "Gate", "gotcha", "It is Red-Fox-Runs."], "purged");
    note(&repo, "Host", "It is build7host9.");

    purge_named(&repo, &id, "open sesame").success();
    repo.typed("sessions show one").says("or else [redacted: purged]");
    repo.refuses(&["write", "Gate", "gotcha", "Say open sesame."], "purged");
}

#[test]
fn a_claim_that_already_quotes_it_can_still_be_retracted() {
    let repo = Repo::project();
    let copy = note(&repo, &format!("About {STRONG}"), "It is old.");
    repo.lore(&["purge", "--yes", &note(&repo, "Seed", &format!("Use {STRONG}."))]).success();
    repo.lore(&["retract", &copy, "--reason", "it has the secret"]).success();
    assert!(!repo.git(&["log", "-1", "--format=%B", MAIN]).contains(STRONG));
}

#[test]
fn every_export_that_holds_it_is_named() {
    let repo = Repo::project();
    repo.git(&["worktree", "add", "-q", "../linked"]);
    repo.write("AGENTS.md", "# Rules\n");
    repo.typed("export --out clean.md").success();
    let id = note(&repo, "Seed", &format!("Use {STRONG}."));
    for export in ["", "--out AGENTS.md", "--pages wiki", "--format jsonl --out ../backup"] {
        repo.typed(format!("export {export}").trim()).success();
    }
    repo.write("../linked/.lore.md", repo.read(".lore.md"));
    repo.write("piped.jsonl", repo.typed("export --format jsonl").stdout);
    let beside = |name: &str| format!("$WORLD/{name}");
    let expected = json!([
        beside("backup"),
        beside("linked/.lore.md"),
        ".lore.md",
        "AGENTS.md",
        "piped.jsonl",
        "wiki/Seed.md"
    ]);
    assert_eq!(repo.json(&["purge", "--yes", &id])["files"], expected);
    assert_eq!(repo.json(&["purge", "--yes", &id])["files"], expected);
}

#[test]
fn a_weak_secret_that_a_teammate_writes_again_is_named_when_it_arrives() {
    let (origin, repo) = Origin::start();
    let id = note(&repo, "Door", "The word is plumtreefalcon here");
    purge_named(&repo, &id, "plumtreefalcon").success();
    let other = origin.join("other");
    let again = note(&other, "Gate", "Try plumtreefalcon");
    other.typed("sync").success();
    repo.typed("sync").success().notes(&again[..10]).notes("purge");
}

#[test]
fn personal_and_global_copies_are_named() {
    let repo = Repo::project();
    let text = "The PIN is 49217733.";
    let id = note(&repo, "Door", text);
    let own = repo.learn(&["Mine", "gotcha", "Type 49217733 here.", "--personal"]);
    assert_eq!(repo.learn(&["Door", "gotcha", text, "--global"]), id);
    assert_eq!(repo.json(&["purge", &own, "--dry-run"])["copies"], json!([id, id]));
    for _ in 0..2 {
        let purged = repo.lore(&["purge", &id, "--yes", "--json"]).success();
        assert_eq!(purged.json()["copies"], json!([own, id]));
        purged.notes("1 personal note").notes("`--global`");
    }
    repo.lore(&["purge", "--personal", &own, "--yes"]).success();
    repo.lore(&["purge", "--global", &id, "--yes"]).success();
    assert!(repo.ask("search 49217733", "id").is_empty());
}

#[test]
fn what_was_written_before_the_purge_does_not_send_the_secret_back() {
    let (origin, ann) = Origin::start();
    let id = note(&ann, "Door", "The PIN is 49217733.");
    let other = note(&ann, "Gate", "It is locked.");
    ann.typed("sync").success();
    let bob = origin.join("bob");
    bob.lore(&["edit", &id, "--replace", "The PIN", "Front PIN"]).success();
    bob.lore(&["talk", &other, "Try 49217733"]).success();
    bob.lore(&["edit", &other, "--when", "Typing 49217733"]).success();
    note(&bob, "Lift", "It is slow.");
    let own = bob.learn(&["Mine", "gotcha", "Type 49217733 here.", "--personal"]);
    let edited = bob.ask("search Front", "id").remove(0);
    note(&ann, "Shed", "It takes 49217733 too.");
    ann.lore(&["purge", &id, "--yes"]).success();
    assert!(!origin.serves("49217733"));

    let kept_back = format!("purged secret: {}", &edited[..10]);
    bob.typed("sync").success().notes(&kept_back).notes(&other[..10]).notes(&own[..10]);
    assert!(origin.serves("It is slow.") && !origin.serves("49217733"));
    bob.lore(&["supersede", &edited, "Ask for the PIN."]).success();
    assert!(!bob.typed("sync").success().stderr.contains("kept back"));
    assert!(!origin.serves("49217733"));
    for copy in [&edited, &own] {
        bob.lore(&["purge", copy, "--yes"]).success();
    }
    let carol = origin.join("carol");
    assert_eq!(carol.ask("list", "object"), ["Ask for the PIN.", "It is locked.", "It is slow."]);
    assert_sound(&carol);
    assert_sound(&bob);
}
