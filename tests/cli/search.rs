//! What search finds, how it ranks, and how reads judge freshness.

use serde_json::json;

use crate::shorthand::{columns, words};
use crate::world::Repo;

fn notes() -> Repo {
    let repo = Repo::project();
    let notes = [
        ("one", "The workers are running migrations"),
        ("two", "getUserById reads DATABASE_URL in foo.bar.ts"),
        ("three", "Café résumé"),
        ("four", "数据库连接超时"),
        ("five", "テストが失敗する"),
    ];
    repo.write_batch(
        notes.map(|(title, text)| json!({"subject": title, "predicate": "gotcha", "object": text})),
    )
    .success();
    repo
}

fn found(repo: &Repo, query: &str) -> Vec<String> {
    columns(&repo.json(&["search", "--", query])["claims"], "subject")
}

#[test]
fn words_code_and_other_scripts_are_found() {
    let repo = notes();
    for (subject, queries) in [
        ("one", "run migration WORKER"),
        ("two", "getUserById getuserbyid user DATABASE_URL database url foo.bar.ts bar"),
        ("three", "café cafe RESUME cafe\u{301}"),
        ("four", "数据库 超时"),
        ("five", "テスト 失敗"),
    ] {
        for query in words(queries) {
            assert_eq!(found(&repo, query), [subject], "{query}");
        }
    }
    assert_eq!(found(&repo, "the cafe"), ["three"], "a stop word matches nothing");
}

#[test]
fn any_query_is_text() {
    let repo = notes();
    for query in [
        "\"cafe",
        "(cafe",
        "-cafe",
        "NOT cafe",
        "text:cafe",
        "cafe*^~",
        "[cafe TO",
        "/cafe\\",
        "--cafe",
    ] {
        assert_eq!(found(&repo, query), ["three"], "{query}");
    }
    for query in ["", "*", "\u{1b}\n", "🦀", &"x".repeat(50_000)] {
        assert!(found(&repo, query).is_empty(), "{query}");
    }
}

#[test]
fn the_score_is_the_product_of_its_parts_and_tier_and_files_raise_it() {
    let repo = Repo::project();
    repo.teach("x1 gotcha timeout --file src/server.js:1");
    repo.teach("x2 gotcha timeout --test true --scale subsystem");
    assert_eq!(repo.ask("search timeout", "subject"), ["x2", "x1"]);
    assert_eq!(repo.ask("search timeout --scale subsystem", "subject"), ["x2"]);
    for path in ["src/server.js", "src"] {
        let hits = &repo.json(&["search", "timeout", "--files", path])["claims"];
        assert_eq!(columns(hits, "subject"), ["x1", "x2"]);
        for hit in hits.as_array().unwrap() {
            let parts = ["bm25", "trust", "tier", "files"]
                .map(|part| hit["score_parts"][part].as_f64().unwrap());
            assert!(
                (parts.iter().product::<f64>() / hit["score"].as_f64().unwrap() - 1.0).abs() < 1e-5,
                "{hit}"
            );
        }
    }
}

#[test]
fn stale_hits_do_not_shorten_the_page() {
    let repo = Repo::project();
    let stale = (0..40)
        .map(|n| json!({"subject": format!("n{n}"), "predicate": "is", "object": "cache", "files": ["src/server.js"]}));
    let fresh = (40..44).map(
        |n| json!({"subject": format!("n{n}"), "predicate": "is", "object": "a slow cold cache"}),
    );
    repo.write_batch(stale.chain(fresh)).success();
    repo.write("src/server.js", "gone\n");
    assert_eq!(repo.ask("search cache --limit 3", "freshness"), ["unanchored"; 3]);
    assert_eq!(repo.ask("search cache --limit 3 --stale", "freshness"), ["stale"; 3]);
}

#[test]
fn an_agent_finds_its_own_drafts_and_no_others() {
    let repo = Repo::project();
    for name in ["alice", "bob"] {
        repo.as_agent(name).teach(&format!("{name} suspects cache"));
    }
    repo.change("promote bob");
    assert_eq!(repo.as_agent("alice").ask("search cache", "subject state"), ["alice draft"]);
    assert!(found(&repo, "cache").is_empty());
    assert_eq!(repo.ask("search cache --drafts", "subject"), ["bob"]);
}

/// Enough claims that search keeps an index on disk.
fn indexed() -> Repo {
    let repo = Repo::project();
    let claim = |n: usize| json!({"subject": format!("n{n}"), "predicate": "is", "object": "cache ".repeat(n % 7 + 1)});
    repo.write_batch((0..600).map(claim)).success();
    assert_eq!(found(&repo, "cache").len(), 10);
    assert!(repo.dir.join(".git/lore/cache/index12/meta.json").exists());
    repo
}

#[test]
fn losing_or_damaging_the_cache_changes_no_result() {
    let repo = indexed();
    repo.teach("n6 is cache");
    let expected = repo.json(&["search", "cache"]);
    for damage in [
        "rm -r .git/lore",
        "for file in .git/lore/cache/index12/*.idx; do echo junk | dd of=$file conv=notrunc; done",
        "for file in .git/lore/cache/index12/*.term; do : > $file; done",
        "for file in $(find .git/lore -type f); do echo junk > $file; done",
    ] {
        repo.run("sh", &["-ec", damage], "").success();
        assert_eq!(repo.json(&["search", "cache"]), expected, "{damage}");
    }
}

#[test]
fn a_ref_moved_by_plain_git_is_seen_at_once() {
    let repo = indexed();
    let tip = repo.change("write queue is cache");
    for (target, query, hits) in
        [(format!("{tip}~1"), "queue", 0), (tip.clone(), "queue", 1), (tip + "~2", "cache", 0)]
    {
        repo.git(&["update-ref", "refs/lore/main", &target]);
        assert_eq!(found(&repo, query).len(), hits, "{target}");
    }
}

#[test]
fn a_claim_follows_its_lines_and_goes_stale_when_they_change() {
    let repo = Repo::project();
    repo.teach("port is 3000 --file src/server.js:1-2");
    let original = repo.read("src/server.js");
    repo.write("src/server.js", format!("// Ports.\n{original}"));
    let claim = &repo.json(&["list"])["claims"][0];
    assert_eq!(claim["freshness"], "fresh");
    assert_eq!(columns(&claim["evidence"], "path start end"), ["src/server.js 2 3"]);
    repo.typed("status --strict").success();

    repo.write("src/server.js", original.replace("3000", "4000"));
    assert_eq!(repo.ask("list", "freshness"), ["stale"]);
    assert!(found(&repo, "port").is_empty());
    assert_eq!(repo.typed("status --strict --json").exits(3).json()["stale"], 1);
}

#[test]
fn a_claim_is_stale_after_its_last_day() {
    let repo = Repo::project();
    repo.teach("a is frozen --until 2001-01-01");
    repo.teach("b is frozen --until 2999-01-01");
    assert_eq!(repo.ask("list", "freshness"), ["stale", "unanchored"]);
}
