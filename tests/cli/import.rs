//! Hand edits of `.lore.md`, and what they do to memory.
#![expect(clippy::print_stdout, reason = "the output of a failed test names the case")]

use serde_json::{Value, json};

use crate::origin::{MAIN, Origin, assert_sound};
use crate::shorthand::words;
use crate::world::{Repo, samples};

const FILE: &str = ".lore.md";
const CACHE: &str = "Cache decision Lives on disk. active";
const EDITED: &str = "Cache decision Lives in memory. active";
const RETRIES: &str = "Retries gotcha Stop at three. active";
const MARKER: &str = "019e0000-0000-7000-8000-00000000000a";

fn export_two_notes(repo: &Repo) {
    repo.learn(&["Cache", "decision", "Lives on disk."]);
    repo.learn(&["Retries", "gotcha", "Stop at three."]);
    repo.typed("export").success();
}

fn project() -> Repo {
    let repo = Repo::project();
    export_two_notes(&repo);
    repo.commit_all("Export");
    repo
}

/// Two clones that share the two notes and their file.
fn team() -> (Origin, Repo, Repo) {
    let (origin, first) = Origin::start();
    export_two_notes(&first);
    publish(&first);
    first.typed("sync").success();
    let second = origin.join("second");
    (origin, first, second)
}

fn publish(repo: &Repo) {
    commit_as_reviewer(repo);
    repo.git(&words("push -q --no-verify origin main"));
}

fn commit_as_reviewer(repo: &Repo) -> String {
    repo.with_env("GIT_AUTHOR_NAME", "Reviewer").commit_all("Change the file");
    repo.git(&words("rev-parse HEAD"))
}

/// Runs the case on an uncommitted edit, on a committed one, and on an export that was never committed.
fn in_every_state(case: impl Fn(&Repo, &dyn Fn())) {
    println!("uncommitted");
    case(&project(), &|| ());
    println!("committed");
    let repo = project();
    case(&repo, &|| drop(commit_as_reviewer(&repo)));
    println!("never committed");
    let repo = Repo::project();
    export_two_notes(&repo);
    case(&repo, &|| ());
}

#[track_caller]
fn edit(repo: &Repo, from: &str, to: &str) {
    let text = repo.read(FILE);
    assert!(text.contains(from), "{text}");
    repo.write(FILE, text.replace(from, to));
}

fn append(repo: &Repo, text: &str) {
    repo.write(FILE, format!("{}\n{text}\n", repo.read(FILE)));
}

fn delete(repo: &Repo, title: &str) {
    let text = repo.read(FILE);
    repo.write(
        FILE,
        text.split("\n\n").filter(|block| !block.contains(title)).collect::<Vec<_>>().join("\n\n"),
    );
}

#[track_caller]
fn assert_live(repo: &Repo, expected: &[&str]) {
    let mut live = repo.live();
    live.sort();
    assert_eq!(live, expected);
}

#[track_caller]
fn assert_import_is_idle(repo: &Repo) {
    let before = repo.all_refs();
    let output = repo.typed("import").success();
    assert_eq!(repo.all_refs(), before, "{output}");
}

#[track_caller]
fn assert_imports(repo: &Repo, expected: &[&str]) {
    repo.typed("import").success();
    assert_live(repo, expected);
    assert_import_is_idle(repo);
}

fn last_event(repo: &Repo, target: &str, kind: &str) -> Value {
    let blamed = repo.json(&["blame", target]);
    let events = blamed["claims"][0]["events"].as_array().unwrap();
    events.iter().rfind(|event| event["kind"] == kind).unwrap_or_else(|| panic!("{blamed}")).clone()
}

fn id_of(repo: &Repo, object: &str) -> String {
    repo.ask("list", "id object")
        .iter()
        .find(|row| row.ends_with(object))
        .map(|row| words(row)[0].into())
        .unwrap()
}

#[test]
fn a_new_bullet_becomes_a_t2_claim() {
    in_every_state(|repo, save| {
        append(repo, &format!("* **Bare**: One.\n\n<!-- lore:{MARKER} -->\n* **Marked**: Two."));
        save();
        assert_imports(
            repo,
            &["Bare gotcha One. active", CACHE, "Marked gotcha Two. active", RETRIES],
        );
        assert_eq!(last_event(repo, "Bare", "observed")["tier"], 2);
        assert_eq!(last_event(repo, "Marked", "observed")["tier"], 2);
        repo.typed("export").success();
        assert!(repo.read(FILE).contains(MARKER));
    });
}

#[test]
fn a_changed_body_title_or_category_supersedes() {
    for (from, to, expected) in [
        ("on disk", "in memory", EDITED),
        ("**Cache**", "**Caches**", "Caches decision Lives on disk. active"),
        ("### Decision", "### Architecture", "Cache architecture Lives on disk. active"),
    ] {
        in_every_state(|repo, save| {
            let old = id_of(repo, "on disk.");
            edit(repo, from, to);
            save();
            assert_imports(repo, &[expected, RETRIES]);
            assert_eq!(repo.ask(&format!("blame {old}"), "state"), ["superseded"]);
        });
    }
}

#[test]
fn an_edit_can_be_edited_back() {
    for (one, other) in [("on disk", "in memory"), ("**Cache**", "**Caches**")] {
        in_every_state(|repo, save| {
            for (from, to) in [(one, other), (other, one)] {
                edit(repo, from, to);
                save();
                repo.typed("import").success();
            }
            assert_imports(repo, &[CACHE, RETRIES]);
        });
    }
}

#[test]
fn a_deleted_entry_is_retracted_until_the_default_branch_has_it_again() {
    in_every_state(|repo, save| {
        let whole = repo.read(FILE);
        delete(repo, "**Cache**");
        save();
        assert_imports(repo, &[RETRIES]);
        assert_eq!(repo.ask("blame Cache", "state"), ["retracted"]);
        repo.write(FILE, whole);
        save();
        let is_committed = repo.git(&words("log --format=%s -- .lore.md")).lines().count() > 2;
        assert_imports(repo, if is_committed { &[CACHE, RETRIES] } else { &[RETRIES] });
    });
}

#[test]
fn blame_credits_the_files_author_and_commit() {
    for is_merged in [false, true] {
        let repo = project();
        if is_merged {
            repo.git(&words("checkout -q -b topic"));
        }
        edit(&repo, "on disk", "in memory");
        delete(&repo, "**Retries**");
        let commit = commit_as_reviewer(&repo);
        if is_merged {
            repo.git(&words("checkout -q main"));
            edit(&repo, "## Long-term Knowledge", "## Long-term Knowledge\n\nRead with care.");
            repo.commit_all("Add a banner");
            repo.git(&words("merge -q --no-ff --no-edit topic"));
        }
        assert_imports(&repo, &[EDITED]);
        for event in [
            last_event(&repo, &id_of(&repo, "memory."), "observed"),
            last_event(&repo, "Retries", "retracted"),
        ] {
            assert!(event["author"].as_str().unwrap().starts_with("Reviewer"), "{event}");
            assert_eq!(event["code_commit"], commit);
        }
    }
}

#[test]
fn a_proposal_is_approved_once_it_is_merged() {
    let repo = project();
    repo.git(&words("checkout -q -b topic"));
    repo.as_agent("scout").learn(&["Queue", "pattern", "Drains at night."]);
    repo.as_agent("scout").typed("propose").success();
    repo.commit_all("Propose");
    assert_import_is_idle(&repo);
    repo.git(&words("checkout -q main"));
    repo.git(&words("merge -q --no-ff --no-edit topic"));
    assert_imports(&repo, &[CACHE, "Queue pattern Drains at night. active", RETRIES]);
}

#[test]
fn an_old_branch_retracts_revives_and_rolls_back_nothing() {
    let repo = project();
    repo.git(&words("branch old"));
    edit(&repo, "on disk", "in memory");
    delete(&repo, "**Retries**");
    append(&repo, "* **New**: One.");
    repo.commit_all("Edit");
    repo.typed("import").success();
    repo.git(&words("checkout -q old"));
    assert_import_is_idle(&repo);
    assert_live(&repo, &[EDITED, "New gotcha One. active"]);
}

#[test]
fn discarding_an_export_retracts_nothing() {
    let repo = project();
    repo.teach("Queue pattern Drains.");
    let old = id_of(&repo, "on disk.");
    repo.lore(&["supersede", &old, "Lives in memory."]).success();
    repo.typed("export").success();
    repo.git(&["checkout", FILE]);
    assert_import_is_idle(&repo);
    edit(&repo, "three", "four");
    assert_imports(
        &repo,
        &[EDITED, "Queue pattern Drains. active", "Retries gotcha Stop at four. active"],
    );
}

#[test]
fn the_only_new_entry_is_retracted_by_deleting_it_but_not_by_git() {
    for undo in [Some("checkout .lore.md"), Some("stash"), Some("reset --hard"), None] {
        let repo = project();
        repo.teach("Queue pattern Drains.");
        repo.typed("export").success();
        match undo {
            Some(command) => drop(repo.git(&words(command))),
            None => delete(&repo, "**Queue**"),
        }
        repo.in_dir("src").typed("import").success();
        assert_eq!(
            repo.ask("blame Queue", "state"),
            [if undo.is_some() { "active" } else { "retracted" }]
        );
    }
}

#[test]
fn an_entry_exported_since_the_last_commit_can_be_edited_or_deleted() {
    let repo = project();
    repo.teach("Queue pattern Drains.");
    repo.teach("Zone pattern UTC.");
    repo.typed("export").success();
    edit(&repo, "Drains", "Fills");
    delete(&repo, "**Zone**");
    assert_imports(&repo, &[CACHE, "Queue pattern Fills. active", RETRIES]);
}

#[test]
fn an_edit_to_what_memory_also_changed_is_a_conflict() {
    in_every_state(|repo, save| {
        repo.git(&words("config lore.autoPropose false"));
        repo.lore(&["supersede", &id_of(repo, "on disk."), "Lives in Redis."]).success();
        edit(repo, "on disk", "in memory");
        save();
        let output = repo.typed("import");
        assert!(output.to_string().to_lowercase().contains("conflict"), "{output}");
        let rivals = [
            "Cache decision Lives in Redis. contested",
            "Cache decision Lives in memory. contested",
        ];
        assert_live(repo, &[rivals[0], rivals[1], RETRIES]);
        assert_import_is_idle(repo);
    });
}

#[test]
fn reformatting_changes_no_claim() {
    let repo = project();
    let clean = repo.read(FILE);
    let upper = |line: &str| {
        if line.starts_with("<!-- lore:") { line.to_uppercase() } else { line.to_owned() }
    };
    let forms: [Vec<u8>; 9] = [
        clean.replace("-->\n* ", "-->\n\n- ").into(),
        clean.replace("on disk", "on\n  disk").replace("at three", "at\nthree").into(),
        clean.replace('\n', "\r\n").into(),
        format!("\u{feff}{clean}").into(),
        format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        clean.lines().map(|line| upper(line) + "\n").collect::<String>().into(),
        format!("# Our notes\n\n> Read with care.\n\n{clean}").into(),
        clean.replace("**:", ":**").into(),
        clean.replace("### Gotcha", "Some prose.\n\n### Gotcha").into(),
    ];
    for form in forms {
        repo.write(FILE, &form);
        assert_import_is_idle(&repo);
        repo.commit_all("Reformat");
        assert_import_is_idle(&repo);
        let fresh = Repo::project();
        fresh.write(FILE, form);
        assert_imports(&fresh, &[CACHE, RETRIES]);
    }
    assert!(repo.typed("import").stderr.contains("is not an entry: Some prose."));
}

#[test]
fn conflict_markers_and_a_repeated_marker_change_nothing() {
    let twice =
        format!("<!-- lore:{MARKER} -->\n* **A**: One.\n<!-- lore:{MARKER} -->\n* **A**: Two.");
    for (text, offset) in
        [("<<<<<<< HEAD\n* **A**: One.\n=======\n* **A**: Two.\n>>>>>>> topic", 2), (&twice, 5)]
    {
        in_every_state(|repo, save| {
            let line = repo.read(FILE).lines().count() + offset;
            append(repo, text);
            save();
            repo.refuses(&["import"], &format!("line {line}:"));
        });
    }
}

#[test]
fn a_file_that_is_gone_or_empty_retracts_only_by_force() {
    for is_gone in [false, true] {
        in_every_state(|repo, save| {
            repo.write(FILE, "");
            if is_gone {
                std::fs::remove_file(repo.dir.join(FILE)).unwrap();
            }
            save();
            let refusal = repo.refuses(&["import"], "\"Cache\"");
            insta::allow_duplicates! {
                insta::assert_snapshot!(refusal, @r#"
                --- stderr
                error: .lore.md has lost 2 of 2 entries, and none was retracted:
                  30ed572383 "Retries" (gotcha)
                  b0574b225e "Cache" (decision)
                hint: if that is meant, run `git lore import --force`; if not, `git lore export --force` puts them back
                --- exit 1
                "#);
            }
            repo.typed("import --force").success();
            assert_live(repo, &[]);
        });
    }
}

#[test]
fn losing_over_ten_entries_and_a_third_needs_force() {
    for (total, lost, needs_force) in [(20, 11, true), (12, 10, false), (33, 11, false)] {
        in_every_state(|repo, save| {
            let title = |n| format!("{}{n}", if n < lost { "Lost" } else { "Kept" });
            repo.write_batch(
                (0..total - 2)
                    .map(|n| json!({"subject": title(n), "predicate": "is", "object": "x"})),
            )
            .success();
            repo.typed("export").success();
            save();
            delete(repo, "**Lost");
            save();
            if needs_force {
                repo.refuses(&["import"], "\"Lost10\"");
            }
            repo.typed(if needs_force { "import --force" } else { "import" }).success();
            assert_eq!(repo.live().len(), total - lost);
        });
    }
}

#[test]
fn feeding_the_export_back_grows_nothing() {
    let repo = project();
    repo.learn(&[
        "Odd *title*",
        "gotcha",
        "A \\ <b> &amp; `a_b`\n\n- item\n\n```\n* **x**: y\n```",
    ]);
    repo.typed("export").success();
    let before = (repo.all_refs(), repo.read(FILE));
    for _ in 0..100 {
        repo.typed("import").success();
        repo.typed("export").success();
    }
    assert_eq!((repo.all_refs(), repo.read(FILE)), before);
}

#[test]
fn teammates_who_import_the_same_change_converge() {
    for is_committed in [false, true] {
        let (_origin, first, second) = team();
        for repo in if is_committed { vec![&first] } else { vec![&first, &second] } {
            edit(repo, "on disk", "in memory");
            delete(repo, "**Retries**");
        }
        if is_committed {
            publish(&first);
            second.git(&words("pull -q"));
        }
        for (repo, command) in [
            (&first, "import"),
            (&second, "import"),
            (&first, "sync"),
            (&second, "sync"),
            (&first, "sync"),
        ] {
            repo.typed(command).success();
        }
        assert_eq!(first.git(&["rev-parse", MAIN]), second.git(&["rev-parse", MAIN]));
        assert_imports(&first, &[EDITED]);
        assert_imports(&second, &[EDITED]);
        assert_sound(&first);
    }
}

#[test]
fn sync_and_a_plain_pull_import_the_default_branch() {
    for command in ["lore sync", "pull -q"] {
        let (origin, _first, second) = team();
        let reviewer = origin.plain_clone("reviewer", &[]);
        edit(&reviewer, "on disk", "in memory");
        delete(&reviewer, "**Retries**");
        publish(&reviewer);
        second.git(&words("checkout -q -b topic --track origin/main"));
        second.git(&words(command));
        assert_live(&second, &[EDITED]);
    }
}

#[test]
fn a_fresh_clone_does_not_undo_what_memory_did_later() {
    let (origin, first, _second) = team();
    edit(&first, "on disk", "in memory");
    delete(&first, "**Retries**");
    append(&first, "* **New**: One.");
    publish(&first);
    first.typed("sync").success();
    first.lore(&["supersede", &id_of(&first, "memory."), "Lives on disk."]).success();
    first.learn(&["Retries", "gotcha", "Stop at three."]);
    first.lore(&["retract", &id_of(&first, "One."), "--reason", "wrong"]).success();
    first.typed("sync").success();
    let fresh = origin.join("fresh");
    assert_imports(&fresh, &[CACHE, RETRIES]);
    assert_eq!(fresh.git(&["rev-parse", MAIN]), first.git(&["rev-parse", MAIN]));
}

#[test]
fn an_agents_import_makes_only_drafts() {
    in_every_state(|repo, save| {
        let (agent, main) = (repo.as_agent("scout"), repo.git(&["rev-parse", MAIN]));
        edit(repo, "on disk", "in memory");
        delete(repo, "**Retries**");
        append(repo, "* **New**: One.");
        save();
        assert_imports(
            &agent,
            &["Cache decision Lives in memory. draft", CACHE, "New gotcha One. draft", RETRIES],
        );
        assert_eq!(repo.git(&["rev-parse", MAIN]), main);
    });
}

#[test]
fn a_file_over_the_size_limit_is_refused() {
    let repo = project();
    std::fs::File::create(repo.dir.join(FILE)).unwrap().set_len((64 << 20) + 1).unwrap();
    repo.refuses(&["import"], "over the limit of 64 MiB");
}

#[test]
#[ignore = "needs sample files in $GIT_LORE_SAMPLES"]
fn the_sample_files_import_and_survive_a_round_trip() {
    let folder = samples("lore-md");
    let mut entries = 0;
    for sample in std::fs::read_dir(folder).unwrap() {
        let repo = Repo::project();
        repo.write(FILE, std::fs::read(sample.unwrap().path()).unwrap());
        repo.typed("import").success();
        entries += repo.live().len();
        repo.typed("export").success();
        assert_import_is_idle(&repo);
        repo.typed("export --check").success();
        let other = Repo::project();
        other.write(FILE, repo.read(FILE));
        other.typed("import").success();
        assert_eq!(other.live(), repo.live());
    }
    assert_eq!(entries, 55);
}
