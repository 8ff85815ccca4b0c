//! `git lore sessions`: the store, incremental indexing, and search.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use jiff::Timestamp;
use serde_json::{Value, json};

use crate::shorthand::columns;
use crate::transcript::{Transcript, append};
use crate::world::{Repo, World};

fn debugging(repo: &Repo) -> Transcript {
    Transcript::new(repo, "s1")
        .user("Why do the uploads hang?")
        .tool(
            "Bash",
            json!({"command": "npm test"}),
            "TimeoutError in retryWithBackoff at src/net/upload.ts",
        )
        .say("The pool is too small.")
}

fn files_below(directory: &Path) -> Vec<PathBuf> {
    walkdir::WalkDir::new(directory).into_iter().map(|entry| entry.unwrap().into_path()).collect()
}

fn is_on_disk(repo: &Repo, text: &str) -> bool {
    let holds = |file: &PathBuf| {
        memchr::memmem::find(&fs::read(file).unwrap_or_default(), text.as_bytes()).is_some()
    };
    files_below(&repo.session_store()).iter().any(holds)
}

fn push(repo: &Repo, sessions: impl ToString) -> crate::world::Output {
    repo.run("git-lore", &["sessions", "push"], sessions.to_string())
}

#[test]
fn a_hit_leads_to_its_conversation() {
    let repo = Repo::project();
    debugging(&repo).save();
    let refs = repo.all_refs();
    insta::assert_snapshot!(repo.typed("sessions index"), @r"
    Files: 1 new
    Stored 4 new messages in 1 session
    ");
    insta::assert_snapshot!(repo.typed("sessions search backoff"), @r"
    bcf1d1c260dda769 2026-01-01T00:00:02Z tool result Bash; claude-code session s1; score 0.77
        TimeoutError in retryWithBackoff at src/net/upload.ts
    ");
    let id = &repo.hits("upload.ts", "message_id")[0];
    insta::assert_snapshot!(repo.typed(&format!("sessions context {} -B1", &id[..6])), @r"
    session s1 2026-01-01 claude-code, 4 messages, in $WORLD/project

    20d3248751b46bc9 2026-01-01T00:00:01Z assistant call Bash
        command: npm test

    bcf1d1c260dda769 2026-01-01T00:00:02Z tool result Bash  <--
        TimeoutError in retryWithBackoff at src/net/upload.ts

    843ddfe5ce8f976e 2026-01-01T00:00:03Z assistant
        The pool is too small.
    ");
    insta::assert_snapshot!(repo.typed("sessions list"), @r"
    s1 2026-01-01 claude-code, 4 messages, in $WORLD/project
        Why do the uploads hang?
    ");
    insta::assert_snapshot!(repo.typed("sessions timeline"), @"2026-01-01      4 messages in s1");
    let around = repo.sessions(&format!("show s1 --around {id} -n3"));
    assert_eq!(columns(&around["messages"], "kind"), ["call", "result", "text"]);
    assert_eq!(repo.sessions("show s --limit=3")["next_offset"], 3);
    assert_eq!(repo.hits("npm", "kind tool"), ["call Bash"]);
    assert_eq!(repo.all_refs(), refs);
}

#[test]
fn the_store_is_private_and_outlives_transcript_and_index() {
    let repo = Repo::project();
    assert_eq!(repo.sessions("search pool")["count"], 0);
    assert_eq!(repo.sessions("index")["messages"], 0);
    let path = debugging(&repo).save();
    assert_eq!(repo.sessions("index --dry-run")["messages"], 4);
    assert!(!repo.session_store().exists());
    repo.sessions("index");
    #[cfg(unix)]
    for path in files_below(&repo.session_store()) {
        assert_eq!(
            std::os::unix::fs::MetadataExt::mode(&path.metadata().unwrap()) & 0o077,
            0,
            "{path:?}"
        );
    }
    let before = repo.sessions("search pool");
    fs::remove_file(path).unwrap();
    let index = repo.session_store().join("index");
    let segments = || {
        files_below(&index)
            .into_iter()
            .filter(|file| file.extension().is_some_and(|end| end == "idx"))
    };
    let damages: [&dyn Fn(); 4] = [
        &|| drop(repo.sessions("index --rebuild")),
        &|| fs::remove_dir_all(&index).unwrap(),
        &|| segments().for_each(|file| fs::write(file, "junk").unwrap()),
        &|| segments().for_each(|file| fs::remove_file(file).unwrap()),
    ];
    for damage in damages {
        damage();
        assert_eq!(repo.sessions("search pool"), before);
    }
}

#[test]
fn a_newer_or_damaged_store_is_left_alone() {
    let repo = Repo::project();
    debugging(&repo).save();
    repo.sessions("index");
    let path = repo.session_store().join("sessions.db");
    rusqlite::Connection::open(&path).unwrap().execute_batch("PRAGMA user_version = 3").unwrap();
    for (cause, damage) in [("format 3", None), ("not a database", Some("junk".repeat(100)))] {
        damage.into_iter().for_each(|bytes| fs::write(&path, bytes).unwrap());
        let before = fs::read(&path).unwrap();
        for command in ["sessions index", "sessions search pool", "sessions forget s1"] {
            repo.typed(command).explains(cause);
        }
        assert_eq!(fs::read(&path).unwrap(), before);
    }
}

#[test]
fn a_store_of_format_1_opens_whole() {
    let repo = World::new().dir("anywhere");
    fs::create_dir_all(repo.session_store()).unwrap();
    let store = rusqlite::Connection::open(repo.session_store().join("sessions.db")).unwrap();
    store.execute_batch(include_str!("../../fixtures/sessions-1.sql")).unwrap();
    assert_eq!(
        repo.conversation("s1"),
        [
            "user text: Why do uploads hang?",
            "assistant call Bash: npm test",
            "tool result Bash: timeout"
        ]
    );
    let again = json!({"source": "own", "session_id": "s1", "messages": [{"id": "1", "role": "user", "text": "Why do uploads hang?"}]});
    assert!(push(&repo, again).stdout.contains("0 new messages"), "ids must not change");
    assert_eq!(repo.hits("upload", "role"), ["user"]);
}

#[test]
fn only_what_is_new_is_read() {
    let repo = Repo::project();
    let index = || {
        let report = repo.sessions("index");
        let files = report["files"].as_object().unwrap().iter().filter(|(_, count)| **count == 1);
        format!(
            "{} +{} ~{}",
            files.map(|(name, _)| name.as_str()).collect::<String>(),
            report["messages"],
            report["updated"]
        )
    };
    let transcript = debugging(&repo);
    let path = transcript.save();
    assert_eq!([index(), index()], ["new +4 ~0", "unchanged +0 ~0"]);
    let ids = columns(&repo.sessions("show s1")["messages"], "message_id");

    let longer = transcript.user("Raise it.").say("Done.");
    let (start, end) = longer.lines[4].split_at(40);
    append(&path, start);
    assert_eq!(
        repo.sessions("index")["skipped"],
        json!({"half-written last line, left for the next run": 1})
    );
    append(&path, &format!("{}{}", end.trim_end(), longer.lines[5].trim_end()));
    assert_eq!(index(), "grown +2 ~0");
    append(&path, "\nnot json\n{\"type\":\"hologram\"}\n{\"type\":\"progress\"}\n");
    let skipped = json!({"bookkeeping record": 1, "line that is not JSON": 1, "unknown record `hologram`": 1});
    assert_eq!(repo.sessions("index")["skipped"], skipped);

    // The same length, with a change in the middle.
    fs::write(&path, fs::read_to_string(&path).unwrap().replace("pool", "heap")).unwrap();
    assert_eq!(index(), "rewritten +0 ~1");
    assert_eq!(
        (repo.hits("pool", "text").len(), repo.hits("heap", "message_id")),
        (0, vec![ids[3].clone()])
    );
    fs::write(&path, &longer.lines[5]).unwrap();
    assert_eq!(index(), "rewritten +0 ~0");
    assert_eq!(columns(&repo.sessions("show s1")["messages"], "message_id")[..4], ids);
    assert_eq!(repo.conversation("s1").len(), 6);
}

#[test]
fn a_run_that_ends_before_its_index_is_saved_leaves_no_dead_hit() {
    let repo = Repo::project();
    Transcript::new(&repo, "s1").user("pool").say("the pool is too small").save();
    repo.sessions("index");
    let index = repo.session_store().join("index");
    let before: Vec<_> = files_below(&index)
        .into_iter()
        .filter_map(|file| Some((fs::read(&file).ok()?, file)))
        .collect();
    Transcript::new(&repo, "s1").user("heap").say("the pool is too small").save();
    // The last step of a run clears this table, so a failure there leaves the store as a kill would.
    let store = rusqlite::Connection::open(repo.session_store().join("sessions.db")).unwrap();
    store
        .execute_batch("CREATE TRIGGER kill BEFORE DELETE ON withdrawn BEGIN SELECT RAISE(ABORT, 'killed'); END")
        .unwrap();
    repo.typed("sessions index").explains("killed");
    store.execute_batch("DROP TRIGGER kill").unwrap();
    fs::remove_dir_all(&index).and_then(|()| fs::create_dir(&index)).unwrap();
    before.into_iter().for_each(|(bytes, file)| fs::write(file, bytes).unwrap());
    assert_eq!(repo.hits("pool -n1", "role"), ["assistant"]);
}

#[test]
fn a_long_number_keeps_its_digits() {
    let repo = Repo::project();
    Transcript::new(&repo, "s1")
        .tool("Get", json!({"id": 1_234_567_890_123_456_789_u64}), "")
        .save();
    repo.sessions("index");
    assert_eq!(repo.hits("1234567890123456789", "text"), ["id: 1234567890123456789"]);
}

#[test]
fn a_transcript_reads_the_same_however_it_was_saved() {
    let clean = debugging(&World::new().dir("x").in_dir("/work")).lines.concat();
    let variants = [
        clean.clone().into_bytes(),
        format!("\u{feff}{}", clean.replace('\n', "\r\n\r\n")).into_bytes(),
        clean.replace('\n', "").into_bytes(),
        zstd::encode_all(clean.as_bytes(), 1).unwrap(),
    ];
    let read = variants.map(|bytes| {
        let dir = World::new().dir("files");
        dir.write("a.jsonl", bytes);
        assert_eq!(dir.sessions("index .")["skipped"], json!({}));
        dir.sessions("show s1")
    });
    assert!(read.iter().all(|one| *one == read[0]) && read[0]["session"]["message_count"] == 4);
}

#[test]
fn huge_records_are_cut_and_counted() {
    let repo = Repo::project();
    let long = format!("{} needle {}", "hay ".repeat(5000), "é ".repeat(5000));
    let path = Transcript::new(&repo, "s1")
        .user(&long)
        .say(&format!("image {}", "A".repeat(20 << 20)))
        .save();
    append(&path, &format!("[{}0]\n", format!("\"{}\",", "B".repeat(200_000)).repeat(90)));
    let skipped =
        json!({"end of a long string in a record over 4 MiB": 1, "record over 16 MiB": 1});
    assert_eq!(repo.sessions("index")["skipped"], skipped);
    assert_eq!(repo.hits("image", "role"), ["assistant"]);

    let hit = &repo.sessions("search needle")["hits"][0];
    assert!(
        hit["text"].as_str().is_some_and(|text| text.contains("needle") && text.len() <= 400),
        "{hit}"
    );
    let id = hit["message_id"].as_str().unwrap();
    assert!(hit["cut"]["hint"].as_str().unwrap().contains(&format!("sessions get {id} --full")));
    assert_eq!(repo.sessions(&format!("get {id} --full"))["messages"][0]["text"], long);
    let mut pieced = String::new();
    while pieced.len() < long.len() {
        pieced +=
            repo.sessions(&format!("get {id} --offset={}", pieced.chars().count()))["messages"][0]
                ["text"]
                .as_str()
                .unwrap();
    }
    assert_eq!(pieced, long);
}

#[test]
fn credentials_are_redacted_unless_asked() {
    let token = format!("ghp_{}", "a1b2c3d4e5".repeat(4));
    for (command, is_kept) in [("index", false), ("index --no-redact", true)] {
        let repo = Repo::project();
        Transcript::new(&repo, "s1")
            .user(&format!("use {token}"))
            .tool("Bash", json!({"env": {"T": token}}), &token)
            .save();
        assert_eq!(repo.sessions(command)["redacted"], if is_kept { 0 } else { 3 });
        assert_eq!(is_on_disk(&repo, &token[4..]), is_kept);
        assert_eq!(
            repo.conversation("s1")[0] == "user text: use [redacted: a GitHub token]",
            !is_kept
        );
    }
}

#[test]
fn a_forgotten_session_leaves_no_byte_and_stays_away() {
    let repo = Repo::project();
    debugging(&repo).save();
    let private =
        Transcript::new(&repo, "s2").user("zzqxprivate plans").say(&"zzqxprivate ".repeat(5000));
    private.save();
    repo.sessions("index");
    repo.typed("sessions forget s").explains("claude-code:s2");
    repo.sessions("forget s2 --dry-run");
    assert!(is_on_disk(&repo, "zzqxprivat"));
    assert_eq!(repo.sessions("forget s2")["session"]["message_count"], 2);
    assert!(!is_on_disk(&repo, "zzqxprivat"));
    private.user("more zzqxprivate").save();
    assert_eq!(
        repo.sessions("index --rebuild")["skipped"],
        json!({"message of a forgotten session": 1})
    );
    assert!(!is_on_disk(&repo, "zzqxprivat"));
    assert_eq!(columns(&repo.sessions("list")["sessions"], "session_id"), ["s1"]);
    assert_eq!(repo.hits("pool", "session_id"), ["s1"]);
    repo.typed("sessions show s2").explains("no stored session");
}

#[test]
fn filters_narrow_search_and_list_alike() {
    let repo = Repo::project();
    let other = repo.world.repo("other");
    repo.git(&["worktree", "add", "-q", "../side"]);
    let day = |day: u8| format!("2026-02-{day:02}T12:00:00Z").parse().unwrap();
    let session = |repo: &Repo, name: &str, on: u8| Transcript::new(repo, name).at(day(on));
    session(&repo.in_dir("src"), "plain", 1).user("cache").save();
    session(&repo.in_dir("../side"), "branch", 2)
        .with(json!({"gitBranch": "side"}))
        .say("cache")
        .save();
    session(&repo, "agent", 3)
        .with(json!({"isSidechain": true, "agentId": "a7"}))
        .user("cache")
        .save();
    session(&repo, "skill", 4)
        .with(json!({"attributionSkill": "tdd"}))
        .tool("Grep", json!({}), "cache")
        .save();
    session(&other, "far", 5).user("cache").save();
    repo.sessions("index");
    let messages = json!([{"role": "system", "text": "cache", "timestamp": "2026-02-06T00:00:00Z", "model": "m2"}]);
    push(
        &repo,
        json!({"source": "own", "session_id": "pushed", "cwd": repo.dir, "messages": messages}),
    )
    .success();
    for (filter, expected) in [
        ("-n9", "agent branch plain pushed skill"),
        ("--all-projects", "agent branch far plain pushed skill"),
        ("--project ../other", "far"),
        ("--project other", "far"),
        ("--session fa", "far"),
        ("--source own", "pushed"),
        ("--source codex", ""),
        ("--branch side", "branch"),
        ("--agent a7", "agent"),
        ("--skill tdd", "skill"),
        ("--tool grep", "skill"),
        ("--role user", "plain"),
        ("--role system --agent a7", "agent"),
        ("--model m2", "pushed"),
        ("--since 2026-02-02 --until 2026-02-03", "agent branch"),
    ] {
        let listed = columns(&repo.sessions(&format!("list {filter}"))["sessions"], "session_id");
        for mut found in [repo.hits(&format!("cache {filter}"), "session_id"), listed] {
            found.sort();
            assert_eq!(found.join(" "), expected, "{filter}");
        }
    }
    assert_eq!(repo.home().hits("cache", "session_id").len(), 6);
    assert_eq!(
        columns(&repo.sessions("timeline --role user")["buckets"], "start message_count"),
        ["2026-02-01T00:00:00Z 1"]
    );
    assert_eq!(
        columns(
            &repo.sessions("timeline --role system --agent a7")["buckets"],
            "start message_count"
        ),
        ["2026-02-03T00:00:00Z 1"]
    );
    repo.typed("sessions search cache --source nope").explains("not a source");
    repo.typed("sessions search cache --since soon").explains("not a date");
    assert!(other.typed("sessions search nothing").success().stderr.contains("--all-projects"));
}

#[test]
fn the_line_numbers_of_a_file_that_was_read_are_not_searched() {
    let repo = Repo::project();
    Transcript::new(&repo, "s1")
        .tool("Read", json!({}), "   404→send(500)\n   405\t}")
        .tool("Bash", json!({}), "405\tfailed")
        .save();
    repo.sessions("index");
    assert_eq!(
        ["404", "405", "500"].map(|number| repo.hits(number, "tool").concat()),
        ["", "Bash", "Read"]
    );
}

#[test]
fn recency_can_outweigh_a_slightly_better_match() {
    let repo = Repo::project();
    Transcript::new(&repo, "old")
        .at("2020-01-01T00:00:00Z".parse().unwrap())
        .user("flaky test")
        .save();
    Transcript::new(&repo, "new").at(Timestamp::now()).user("flaky test again").save();
    repo.sessions("index");
    assert_eq!(repo.hits("flaky -n1", "session_id"), ["old"]);
    assert_eq!(repo.hits("flaky -n1 --relevant", "session_id"), ["new"]);
    for query in ["\"flaky", "flaky*:(^", "-flaky"] {
        assert_eq!(repo.hits(query, "session_id").len(), 2, "{query}");
    }
}

#[test]
fn push_stores_all_or_nothing_and_only_once() {
    let repo = World::new().dir("anywhere");
    let session =
        |messages: Value| json!({"source": "own", "session_id": "1", "messages": messages});
    let good = session(
        json!([{"role": "user", "text": "yes\u{1b}[2J"}, {"role": "user", "text": "yes\u{1b}[2J"}]),
    );
    for (bad, cause) in [
        (session(json!([{"role": "robot", "text": "x"}])), "unknown variant `robot`"),
        (session(json!([{"role": "user"}])), "missing field `text`"),
        (session(json!([{"role": "user", "text": "x", "timestamp": "noon"}])), "the timestamp"),
        (
            session(
                json!([{"role": "user", "text": "x", "id": "a"}, {"role": "user", "text": "y", "id": "a"}]),
            ),
            "two messages",
        ),
        (json!({"source": "My Tool", "session_id": "1", "messages": []}), "session 2: `source`"),
        (json!(7), "expected an object"),
    ] {
        push(&repo, format!("{good}\n{bad}")).explains(cause);
        assert!(!repo.session_store().exists());
    }
    insta::assert_snapshot!(push(&repo, &good), @"Stored 2 new messages in 1 session");
    let again = push(&repo, format!("\u{feff}{good:#}\r\n"));
    insta::assert_snapshot!(again, @"Stored 0 new messages in 0 sessions");
    let shown = repo.typed("sessions show 1").masking(r"\d{4}-\d\d-\S+", "[NOW]");
    insta::assert_snapshot!(shown.masking("[0-9a-f]{16}", "[ID]"), @r"
    session 1 [NOW] own, 2 messages

    [ID] [NOW] user
        yes\u{1b}[2J

    [ID] [NOW] user
        yes\u{1b}[2J
    ");
}

#[test]
fn sample_describes_a_format_without_quoting_it() {
    let dir = World::new().dir("logs");
    dir.write(
        "a.ndjson",
        "{\"type\":\"ask\",\"body\":{\"parts\":[\"private\"]}}\n{\"type\":\"tell\",\"n\":1}\n",
    );
    rusqlite::Connection::open(dir.dir.join("b.db"))
        .unwrap()
        .execute_batch("CREATE TABLE turns (id, body)")
        .unwrap();
    insta::assert_snapshot!(dir.typed("sessions sample ."), @r"
    *.db: 1 file, 8192 bytes
      table turns (id, body)
    *.ndjson: 1 file, 66 bytes, 2 records sampled
           1 .body: object
           1 .body.parts: list
           1 .body.parts[]: string
           1 .n: number
           2 .type: string (ask, tell)
    --- stderr
    note: no adapter reads these; convert them for `git lore sessions push`
    ");
    assert!(dir.typed("sessions index .").success().stderr.contains("sessions sample"));
    dir.typed("sessions index missing").explains("missing");
}

#[test]
fn parallel_indexers_store_each_message_once() {
    let repo = Repo::project();
    let at = |minute: i64| Timestamp::from_second(60 * minute).unwrap();
    (1..9).for_each(|n| {
        drop(Transcript::new(&repo, &format!("s{n}")).at(at(n)).user("cache").say("yes").save())
    });
    let stored: u64 = std::thread::scope(|scope| {
        let runs: Vec<_> = (0..4)
            .map(|_| scope.spawn(|| repo.sessions("index")["messages"].as_u64().unwrap()))
            .collect();
        runs.into_iter().map(|run| run.join().unwrap()).sum()
    });
    assert_eq!((stored, repo.hits("cache", "role").len()), (16, 8));
}

#[test]
fn the_hook_has_the_live_transcript_indexed_without_waiting_for_it() {
    let repo = Repo::project();
    let hook = |event: &str, transcript: &Transcript| {
        let payload = json!({"hook_event_name": event, "session_id": "s1", "transcript_path": transcript.save()});
        repo.run("git-lore", &["hook", "claude-code"], payload.to_string()).success().json()
    };
    let wait_for = |word: &str| {
        let started = Instant::now();
        while !repo.typed(&format!("sessions search {word}")).stdout.contains(word) {
            assert!(started.elapsed() < Duration::from_secs(120), "`{word}` was not indexed");
            std::thread::sleep(Duration::from_millis(50));
        }
    };
    let transcript = debugging(&repo);
    let subagent = Transcript::new(&repo, "s1")
        .with(json!({"isSidechain": true, "agentId": "a1"}))
        .say("delegated");
    repo.home().write(".claude/projects/p/s1/subagents/agent-a1.jsonl", subagent.lines.concat());
    hook("PreCompact", &transcript);
    wait_for("delegated");

    // While the store is locked no indexer can finish, and the hook returns all the same.
    let lock = fs::File::open(repo.session_store().join("write.lock")).unwrap();
    lock.lock().unwrap();
    assert_eq!(hook("SessionEnd", &transcript.say("farewell")), json!({}));
    assert_eq!(repo.sessions("search farewell")["count"], 0);
    drop(lock);
    wait_for("farewell");
}

#[test]
fn setup_offers_the_first_index() {
    let repo = Repo::project();
    debugging(&repo).save();
    assert!(
        repo.typed("setup")
            .success()
            .stderr
            .contains("`git lore sessions index` makes the 1 transcript")
    );
    assert!(
        repo.read(".claude/settings.json").contains("SessionEnd") && !repo.session_store().exists()
    );
    assert!(repo.typed("setup --index").success().stdout.contains("Stored 4 new messages"));
    assert!(!repo.typed("setup").success().stderr.contains("sessions index"));
}
