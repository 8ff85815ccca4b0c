//! What is kept to save time never changes an answer, and does not pile up.

use serde_json::{Value, json};

use crate::origin::Origin;
use crate::world::Repo;

fn facts(name: &'static str, count: usize) -> impl Iterator<Item = Value> {
    (0..count)
        .map(move |n| json!({"subject": format!("{name} {n}"), "predicate": "port", "object": format!("{}", n % 7)}))
}

/// The answers must be those of a clone with no cache, whose own cache is then thrown away.
#[track_caller]
fn assert_cache_is_unseen(repo: &Repo, lines: &[&str]) {
    let read = || {
        lines
            .iter()
            .map(|line| repo.typed(&format!("--json {line}")).success().stdout)
            .collect::<Vec<_>>()
    };
    let (cache, aside) = (repo.dir.join(".git/lore/cache"), repo.dir.join(".git/lore/aside"));
    let answers = [read(), read()];
    std::fs::rename(&cache, &aside).unwrap();
    assert_eq!(answers, [(); 2].map(|()| read()));
    let _ = std::fs::remove_dir_all(&cache);
    std::fs::rename(aside, cache).unwrap();
}

#[test]
fn an_agent_with_much_unpromoted_work_reads_through_an_index_of_its_own() {
    let repo = Repo::project();
    let agent = repo.as_agent("scout");
    let check = || {
        assert_cache_is_unseen(
            &agent,
            &["search port -n500", "search own", "status", "context own"],
        )
    };
    let has_index = || repo.has(".git/lore/cache/index12-scout");
    repo.write_batch(facts("shared", 80)).success();
    agent
        .write_batch(facts("own", 80).chain(facts("shared", 3).map(|mut fact| {
            fact["object"] = "9".into();
            fact
        })))
        .success();
    check();
    assert!(has_index());
    for (writer, line) in
        [(&agent, "write own port 1"), (&repo, "write own port 2"), (&repo, "write shared port 3")]
    {
        writer.typed(line).success();
        check();
    }
    repo.write_batch(facts("own", 2).map(|mut fact| {
        fact["object"] = "8".into();
        fact
    }))
    .success();
    check();
    repo.typed("ontology set port many").success();
    check();
    agent.write_batch(facts("later", 140)).success();
    check();
    repo.typed("promote scout").success();
    check();
    assert!(!has_index());
}

#[test]
fn a_remembered_anchor_is_judged_again_when_its_file_changes() {
    let repo = Repo::project();
    let filler = "// A line that makes the file worth remembering.\n".repeat(60);
    repo.write("src/long.js", format!("const PORT = 3000;\n{filler}"));
    repo.commit_all("Add a long file");
    repo.teach("server port 3000 --file src/long.js:1-1");
    assert!(repo.has(".git/lore/cache/sightings"));
    for (text, expected) in [
        (format!("const PORT = 4000;\n{filler}"), "stale 1"),
        (format!("{filler}const PORT = 3000;\n"), "fresh 61"),
        (format!("/*\nconst PORT = 3000;\n*/{filler}"), "stale 1"),
    ] {
        repo.write("src/long.js", text);
        for claim in [(); 2].map(|()| repo.json(&["list"])["claims"][0].take()) {
            assert_eq!(
                format!(
                    "{} {}",
                    claim["freshness"].as_str().unwrap(),
                    claim["evidence"][0]["start"]
                ),
                expected
            );
        }
    }
}

#[test]
fn blame_finds_each_commit_in_a_long_history() {
    let repo = Repo::project();
    let pad = |count: usize| {
        let commit =
            "commit refs/lore/main\ncommitter Dev <dev@example.com> 1767225600 +0000\ndata 0\n";
        repo.run(
            "git",
            &["fast-import", "--quiet"],
            format!("{commit}from refs/lore/main^0\n{}", commit.repeat(count)),
        )
        .success();
    };
    let mut commits = Vec::new();
    for (subject, padding) in [("a", 600), ("b", 20), ("c", 100)] {
        commits.push((subject, repo.change(&format!("write {subject} is 1"))));
        pad(padding);
        for (subject, commit) in &commits {
            assert_eq!(
                repo.json(&["blame", subject])["claims"][0]["events"][0]["commit"],
                **commit
            );
        }
        assert!(repo.has(".git/lore/cache/first-parents"));
    }
}

#[test]
fn writes_and_fetches_leave_no_loose_objects_and_few_packs() {
    let (origin, writer) = Origin::start();
    let reader = origin.join("reader");
    let counted = |repo: &Repo, name: &str| -> usize {
        repo.plain("count-objects -v")
            .lines()
            .find_map(|line| line.strip_prefix(name))
            .unwrap()
            .parse()
            .unwrap()
    };
    let loose = [&writer, &reader].map(|repo| counted(repo, "count: "));
    for n in 0..24 {
        writer.teach(&format!("fact{n} is new"));
        writer.sync();
        reader.sync();
    }
    assert_eq!([&writer, &reader].map(|repo| counted(repo, "count: ")), loose);
    assert!(counted(&writer, "packs: ") <= 9 && counted(&reader, "packs: ") <= 9);
}
