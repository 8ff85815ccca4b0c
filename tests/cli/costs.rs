//! What keeps costs in step with the work, checked by counts and results and never by the clock.

use serde_json::json;

use crate::origin::Origin;
use crate::shorthand::words;
use crate::world::Repo;

fn write_batch(
    repo: &Repo,
    claims: impl Iterator<Item = serde_json::Value>,
) -> crate::world::Output {
    let lines: String = claims.map(|claim| format!("{claim}\n")).collect();
    repo.run("git-lore", &["write", "--batch"], lines).success()
}

fn code(file: usize) -> String {
    (1..=10).map(|line| format!("export const k{file}_{line} = {line};\n")).collect()
}

/// How many claims are stale, and how many keys `status` judged to say so.
#[track_caller]
fn status(repo: &Repo) -> (u64, usize) {
    let output = repo.with_env("GIT_LORE_TRACE", "1").lore(&["status", "--json"]).success();
    let counts = output.stderr.lines().filter_map(|line| {
        line.split_once("judge_keys{keys=")?.1.split_once("}: close")?.0.parse::<usize>().ok()
    });
    let stale = output.json()["stale"].as_u64().unwrap();
    let listed = repo.ask("list", "freshness").iter().filter(|it| *it == "stale").count();
    assert_eq!(stale, listed as u64);
    (stale, counts.sum())
}

#[test]
fn status_judges_again_only_the_claims_that_an_edit_can_touch() {
    let repo = Repo::project();
    (0..8).for_each(|file| repo.write(&format!("f{file}.js"), code(file)));
    repo.write("docs/a.md", "A page.\n");
    repo.commit_all("Add code");
    let note = |place: String| json!({"subject": place, "predicate": "note", "object": "x", "files": [place]});
    write_batch(&repo, (0..80).map(|at| note(format!("f{}.js:{}", at / 10, at % 10 + 1))));
    repo.learn(&["Pages", "pattern", "Keep them short.", "--file", "docs/"]);
    assert_eq!(status(&repo), (0, 81));
    // A file that was just written is known by its content, and later by its date.
    let edit = |path: &str, text: &str| {
        repo.write(path, text);
        let earlier = std::time::SystemTime::now() - std::time::Duration::from_secs(60);
        std::fs::File::open(repo.dir.join(path)).unwrap().set_modified(earlier).unwrap();
        status(&repo)
    };
    assert_eq!(edit("f0.js", ""), (10, 10));
    assert_eq!(edit("f1.js", ""), (20, 10));
    assert_eq!(edit("src/server.js", "unrelated();\n"), (20, 0));
    assert_eq!(edit("src/server.js", &code(0)), (10, 10));
    assert_eq!(edit("src/server.js", "unrelated();\n"), (20, 10));
    repo.commit_all("Drop code");
    assert_eq!(status(&repo), (20, 20));
    std::fs::remove_dir_all(repo.dir.join("docs")).unwrap();
    assert_eq!(status(&repo), (21, 1));
}

#[test]
fn a_key_with_a_long_history_says_how_to_go_on() {
    let repo = Repo::project();
    let values = (0..201)
        .map(|at| json!({"subject": "build", "predicate": "status", "object": format!("v{at}")}));
    write_batch(&repo, values).notes("this title has had 201 values").notes("git lore rename");
    repo.lore(&["rename", &repo.ask("list", "id")[0], "build 2"]).success();
    assert_eq!(repo.lore(&["write", "build 2", "status", "next"]).success().stderr, "");
    assert_eq!(repo.live(), ["build 2 status next active"]);
}

#[test]
fn a_sync_that_loses_races_leaves_one_merge() {
    let (origin, loser) = Origin::start();
    let winner = origin.join("winner");
    winner.learn(&["first", "is", "theirs"]);
    winner.typed("sync").success();
    loser.learn(&["own", "is", "ours"]);
    let script = format!("n=$(cat ../races 2>/dev/null || echo 0); echo $((n + 1)) >../races
 [ $n -ge 3 ] || (unset GIT_DIR GIT_WORK_TREE GIT_CONFIG_PARAMETERS; cd {} && git lore write race$n is won && git lore sync) >&2 </dev/null
 exec git-receive-pack \"$@\"", winner.dir.display());
    loser.script("../receive", &script);
    loser.git(&["config", "remote.origin.receivepack", "../receive"]);
    loser.typed("sync").success();
    assert_eq!(loser.ask("list", "subject"), ["first", "own", "race0", "race1", "race2"]);
    assert_eq!(origin.bare.plain("rev-list --merges --count refs/lore/main"), "1");
    loser.typed("fsck").success();
    loser.typed("doctor").success();
}

#[test]
fn odd_files_are_refused_with_their_cause() {
    let repo = Repo::project();
    let one_title: String = (0..1000).map(|at| format!("* **a**: v{at}\n")).collect();
    for (text, cause) in [
        (one_title, "share a title"),
        ("\n".repeat(2_000_001), "over 2000000 lines"),
        (format!("* **a**: {}", "`[".repeat(3 << 20)), "line 1: this entry is over 4 MiB"),
    ] {
        repo.write(".lore.md", text);
        repo.typed("import").exits(1).notes(cause);
    }
    repo.write("AGENTS.md", "\n".repeat(5 << 20));
    repo.typed("export --out AGENTS.md").exits(1).notes("over 2000000 lines");
    repo.typed("import --from instructions AGENTS.md")
        .exits(1)
        .notes("is too large, at over 4 MiB");
    assert!(repo.live().is_empty());
}

#[test]
fn code_too_large_to_parse_is_cited_by_its_lines() {
    let repo = Repo::project();
    let bulk = "(".repeat(5_000_001);
    repo.write("a.js", format!("let f;\n{bulk}"));
    repo.typed("write a note b --file a.js#f").exits(1).notes("too large to find symbols in");
    repo.typed("write a note b --file a.js:1").success();
    repo.write("a.js", format!("\nlet f;\n{bulk}"));
    assert_eq!(repo.ask("list", "freshness"), ["fresh"]);
    repo.write("a.js", format!("let g;\n{bulk}"));
    assert_eq!(repo.ask("list", "freshness"), ["stale"]);
}

#[test]
fn the_remembered_work_of_agents_follows_main_and_their_refs() {
    let repo = Repo::project();
    let agent = |at: usize| repo.with_env("LORE_SESSION", &format!("a{at}"));
    let waiting = || {
        let status = repo.lore(&["status", "--json"]).success().json();
        let agents = status["agents"].as_array().unwrap().iter();
        agents.map(|it| it["unpromoted"].as_u64().unwrap()).collect::<Vec<_>>()
    };
    for at in 0..6 {
        agent(at).lore(&["write", &format!("s{at}"), "is", "so"]).success();
    }
    assert_eq!(waiting(), [1; 6]);
    agent(0).typed("write other is so").success();
    repo.typed("write unrelated is so").success();
    assert_eq!(waiting(), [2, 1, 1, 1, 1, 1]);
    let before = repo.plain("rev-parse refs/lore/main");
    repo.typed("merge a0").success();
    assert_eq!(waiting(), [1; 5]);
    repo.git(&["update-ref", "refs/lore/main", &before]);
    assert_eq!(waiting(), [2, 1, 1, 1, 1, 1]);
}

#[test]
fn accepting_many_stale_notes_takes_one_commit() {
    let repo = Repo::project();
    repo.write("f.js", code(0));
    repo.commit_all("Add code");
    let note = |line| json!({"subject": format!("n{line}"), "predicate": "note", "object": "x", "files": [format!("f.js:{line}")]});
    write_batch(&repo, (1..=10).map(note));
    repo.write("f.js", code(0).replace(';', " + 1;"));
    repo.commit_all("Change it");
    assert_eq!(repo.ask("list", "freshness"), ["stale"; 10]);
    let before = repo.plain("rev-parse refs/lore/main");
    repo.typed("verify --accept").success();
    assert_eq!(repo.ask("list", "freshness"), ["fresh"; 10]);
    assert_eq!(repo.plain("rev-parse refs/lore/main~"), before);
}

#[test]
fn a_symbol_that_is_gone_is_found_again_wherever_it_comes_back() {
    let repo = Repo::project();
    let definition = "def load_rates():\n    return 1\n";
    repo.write("a.py", definition);
    repo.write("b.py", "x = 1\n");
    repo.commit_all("Add code");
    repo.learn(&["Rates", "gotcha", "Call `load_rates` first."]);
    let is_fresh = || repo.ask("list", "freshness") == ["fresh"];
    repo.git(&["rm", "a.py"]);
    repo.commit_all("Drop it");
    assert!(!is_fresh());
    let again = repo.with_env("GIT_LORE_TRACE", "1").typed("search Rates --stale").success();
    assert!(again.stdout.contains("stale") && !again.stderr.contains("ls-files"), "{again}");

    repo.write("b.py", definition);
    assert!(is_fresh());
    repo.commit_all("Bring it back");
    repo.write("b.py", "x = 2\n");
    assert!(!is_fresh());
    repo.git(&["checkout", "b.py"]);
    assert!(is_fresh());
}

#[test]
fn input_past_the_limit_is_called_too_large() {
    let repo = Repo::project();
    repo.typed("work start big").success();
    let plan = json!([{"id": "a", "title": "x".repeat(1 << 20)}]).to_string();
    repo.write("plan.json", &plan);
    for line in
        ["work plan big --tasks plan.json", "work plan big --tasks -", "curate --answer job:x"]
    {
        repo.run("git-lore", &words(line), plan.as_str()).exits(1).notes("too large");
    }
}
