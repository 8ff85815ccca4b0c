//! Code that the remote cannot read.

use super::{push_code, teammate_of};
use crate::origin::{Origin, traces};
use crate::shorthand::words;
use crate::world::Repo;

const CHECK: &str = "function check(user) {\n  // MARK-old: an empty token passed\n  return Boolean(user.token);\n}\n";

/// Stores every `secret.*` in rot13.
fn encrypt_secrets(repo: &Repo) {
    for step in ["clean", "smudge"] {
        repo.git(&["config", &format!("filter.rot.{step}"), "tr A-Za-z N-ZA-Mn-za-m"]);
    }
    repo.write(".gitattributes", "secret.* filter=rot\n");
}

#[test]
fn no_cited_line_leaves_and_its_writer_still_sees_what_changed() {
    let (origin, ann) = Origin::start();
    encrypt_secrets(&ann);
    ann.write("secret.js", CHECK);
    ann.write(".env", "LOGIN=changeme\n");
    ann.commit_all("Add settings");
    ann.write(".env", "LOGIN=MARK-local\n");
    ann.write("new.js", CHECK);
    for (title, file) in [("A", ".env:1-1"), ("B", "secret.js"), ("C", "new.js#check")] {
        ann.teach(&format!("{title} gotcha Text --file {file}"));
    }
    push_code(&ann);
    assert!(!origin.serves("MARK"));
    teammate_of(&origin, &ann, "bob");
    assert_eq!(ann.ask("list", "freshness"), ["fresh"; 3]);

    ann.write("new.js", CHECK.replace("MARK-old", "new"));
    let verified = ann.typed("verify --verbose").stdout;
    assert!(verified.contains("MARK-old"), "{verified}");
}

#[test]
fn an_unpushed_branch_is_not_named() {
    let (origin, ann) = Origin::start();
    ann.git(&words("switch -qc MARK-branch"));
    ann.write("auth.js", CHECK);
    ann.commit_all("Check tokens");
    let id = ann.teach("Tokens gotcha Text --file auth.js:1-4");
    ann.typed(&format!("supersede {id} Reworded")).success();
    ann.typed("ingest").success();
    ann.typed("work start item").success();
    ann.git(&words("switch -q main"));
    push_code(&ann);
    assert!(!origin.serves("MARK"), "{}", origin.served());
    assert!(ann.typed("blame Tokens").success().stdout.contains("MARK-branch"));
    let bob = origin.join("bob");
    assert!(bob.ask("list", "subject freshness").contains(&"Tokens elsewhere".into()));
    assert!(!bob.typed("blame Tokens").success().stdout.contains('~'));

    ann.git(&words("push -q origin MARK-branch"));
    bob.git(&words("fetch -q"));
    assert!(bob.typed("blame Tokens").success().stdout.contains("MARK-branch"));
    assert!(bob.typed("work show item").success().stdout.contains("MARK-branch"));
}

#[test]
fn derived_names_leave_with_their_code_and_never_from_behind_a_filter() {
    let (origin, ann) = Origin::start();
    encrypt_secrets(&ann);
    ann.write("secret.js", "const key = process.env.MARK_FILTERED;\n");
    ann.write("public.js", "const key = process.env.PUBLIC;\n");
    ann.commit_all("Read settings");
    ann.write("later.js", "const key = process.env.LATER;\n");
    ann.typed("ingest").success();
    push_code(&ann);
    let bob = origin.join("bob");
    assert_eq!(bob.ask("list", "subject"), ["env:PUBLIC"]);
    assert!(ann.typed("sync").success().stderr.contains("kept back until"));

    ann.commit_all("Read another");
    ann.git(&words("push -q"));
    bob.typed("sync").success();
    assert_eq!(bob.ask("list", "subject"), ["env:LATER", "env:PUBLIC"]);
    assert!(!origin.serves("MARK"));
}

#[test]
fn a_teammate_sees_what_changed_after_a_squash_merge() {
    let (origin, ann) = Origin::start();
    ann.git(&words("switch -qc work"));
    ann.write("auth.js", CHECK);
    let id = ann.teach("Tokens gotcha Text --file auth.js:2-3");
    ann.write("auth.js", format!("// Tokens\n\n{CHECK}"));
    ann.commit_all("Check tokens");
    ann.git(&words("switch -q main"));
    ann.git(&words("merge -q --squash work"));
    ann.commit_all("Squash");
    ann.git(&words("branch -qD work"));
    ann.write("auth.js", CHECK.replace("Boolean(user.token)", "user.token !== ''"));
    ann.commit_all("Be strict");
    ann.git(&words("push -q"));

    let bob = origin.join("bob");
    assert_eq!(bob.ask("list", "freshness"), ["stale"]);
    let review = bob.run("git-lore", &["review"], "").stdout;
    assert!(review.contains("Boolean(user.token)") && review.contains("!== ''"), "{review}");
    bob.typed(&format!("verify --accept {id}")).success();
    assert_eq!(bob.ask("list", "freshness"), ["fresh"]);
}

#[test]
fn a_shallow_clone_follows_moved_lines_and_renews_none_that_it_never_saw() {
    let (origin, ann) = Origin::start();
    ann.write("auth.js", format!("{CHECK}const LIMIT = 5;\nstart();\n"));
    ann.commit_all("Check tokens");
    ann.teach("Moved gotcha Text --file auth.js:1-4");
    let changed = ann.teach("Changed gotcha Text --file auth.js:5-5");
    ann.write("auth.js", "const LIMIT = 6;\nstart();\n");
    ann.write("check.js", CHECK);
    ann.commit_all("Split");
    ann.git(&words("push -q"));
    let shallow = origin.plain_clone("shallow", &["--depth=1"]);
    shallow.typed("init").success();
    assert_eq!(shallow.ask("list", "subject freshness"), ["Changed stale", "Moved fresh"]);
    shallow.refuses(&["verify", "--accept", &changed], "history lacks the cited lines");
}

#[test]
fn a_purge_takes_the_lines_that_were_kept_for_its_claim() {
    let (_, ann) = Origin::start();
    ann.write("auth.js", CHECK);
    let id = ann.teach("Tokens gotcha Text --file auth.js:1-4");
    assert_ne!(traces(&ann, "MARK-old"), [""; 0]);
    ann.typed(&format!("purge --yes {id}")).success();
    assert_eq!(traces(&ann, "MARK-old"), [""; 0]);
}

#[test]
fn a_note_on_uncommitted_lines_is_elsewhere_for_a_teammate_until_they_arrive() {
    let (origin, ann) = Origin::start();
    let bob = origin.join("bob");
    ann.write("src/server.js", CHECK);
    ann.teach("Tokens gotcha Text --file src/server.js#check");
    for clone in [&ann, &bob] {
        clone.typed("sync").success();
    }
    assert_eq!(bob.ask("list", "freshness"), ["elsewhere"]);
    ann.commit_all("Check tokens");
    ann.git(&words("push -q"));
    bob.git(&words("pull -q"));
    assert_eq!(bob.ask("list", "freshness"), ["fresh"]);
    bob.write("src/server.js", CHECK.replace("Boolean", "String"));
    assert_eq!(bob.ask("list", "freshness"), ["stale"]);
}

#[test]
fn an_items_plan_is_shown_before_its_branch_is_pushed() {
    let (origin, ann) = Origin::start();
    ann.git(&words("switch -qc MARK"));
    ann.typed("work start item --plan Planned").success();
    let tasks = r#"[{"id": "a", "deliverable": "Do it", "files": ["a.js"]}]"#;
    ann.run("git-lore", &words("work plan item --tasks -"), tasks).success();
    ann.typed("sync").success();
    assert!(origin.join("bob").typed("work show item").success().stdout.contains("Planned"));
    assert!(!origin.serves("MARK"));
}

#[test]
fn no_verdict_takes_its_quote_along() {
    let (origin, ann) = Origin::start();
    let id = ann.teach("Port gotcha Fixed --file src/server.js:1");
    ann.write("src/server.js", "const PORT = 3000 + MARK;\n");
    let job = ann.json(&["judge", "--print", &id])["job"]["id"].take();
    let answer = r#"{"verdicts": [{"case": 1, "verdict": "no", "quote": "PORT = 3000 + MARK"}]}"#;
    let args = ["judge", "--answer", job.as_str().unwrap()];
    ann.run("git-lore", &args, answer).success().says("3000 + MARK");
    // As an earlier release stored it.
    ann.as_agent("judge").lore(&["talk", &id, "Judge: it holds: \"3000 + MARK\""]).success();
    ann.change("promote judge");
    ann.typed("sync --agent judge").success();
    assert!(!origin.serves("MARK"));
    teammate_of(&origin, &ann, "bob").lore(&["talk", &id]).says("it does not hold");
}
