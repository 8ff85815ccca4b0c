//! Anchors following their code, and `verify`.

use crate::origin::Origin;
use crate::shorthand::{columns, words};
use crate::world::Repo;

const POOL: &str =
    "function connect(url) {\n  const pool = createPool(url, { max: 10 });\n  return pool;\n}\n";
const OTHER: &str = "function unrelated() {\n  log('hello');\n}\n";

fn with_pool(cited: &str) -> Repo {
    let repo = Repo::project();
    repo.write("src/db.js", format!("{OTHER}\n{POOL}"));
    repo.commit_all("Add a pool");
    repo.teach(&format!("pool max 10 --file {cited}"));
    repo
}

/// The only claim's freshness and evidence.
fn whereabouts(repo: &Repo) -> String {
    let claim = &repo.json(&["list"])["claims"][0];
    format!(
        "{} {}",
        claim["freshness"].as_str().unwrap(),
        columns(&claim["evidence"], "path start end").join(", ")
    )
}

#[test]
fn a_span_follows_reformatting_renames_and_moves() {
    let repo = with_pool("src/db.js:6-7");
    repo.write("src/db.js", "function connect(url) {\r\n    const pool = createPool(url, {\r\n        max: 10,\r\n    })\r\n    return pool\r\n}\r\n");
    assert_eq!(whereabouts(&repo), "fresh src/db.js 2 5");
    repo.git(&words("mv src/db.js src/database.ts"));
    assert_eq!(whereabouts(&repo), "fresh src/database.ts 2 5");
    repo.commit_all("Rename");
    repo.write("src/database.ts", OTHER);
    repo.write("src/pool.js", POOL);
    assert_eq!(whereabouts(&repo), "fresh src/pool.js 2 3");
    repo.write("src/pool.js", POOL.replace("10", "20"));
    assert_eq!(whereabouts(&repo), "stale src/db.js 6 7");
}

#[test]
fn a_surviving_twin_hides_no_edit() {
    let twin = POOL.replace("connect", "reconnect");
    for is_in_same_file in [true, false] {
        let repo = Repo::project();
        let write = |cited: &str, twin: &str| match is_in_same_file {
            true => repo.write("src/db.js", format!("{cited}{twin}")),
            false => [("src/db.js", cited), ("src/twin.js", twin)]
                .into_iter()
                .for_each(|(path, text)| repo.write(path, text)),
        };
        write(POOL, &twin);
        repo.commit_all("Add twins");
        repo.teach("pool max 10 --file src/db.js:2-3");
        write(POOL, &twin.replace("10", "20"));
        assert_eq!(whereabouts(&repo), "fresh src/db.js 2 3");
        write(&POOL.replace("10", "20"), &format!("// touched\n{twin}"));
        assert_eq!(whereabouts(&repo), "stale src/db.js 2 3");
    }
}

#[test]
fn a_symbol_anchors_its_whole_definition_in_each_language() {
    for (path, symbol, source, grown) in [
        (
            "a.rs",
            "Pool::max",
            "impl Pool {\n    fn max() -> u8 {\n        10\n    }\n}\n",
            ("        10", "        return 1;\n        10"),
        ),
        (
            "a.py",
            "Pool.max",
            "class Pool:\n    def max(self):\n        x = 10\n\ny = 1\n",
            ("10\n", "10\n        y = 1\n"),
        ),
        (
            "a.js",
            "max",
            "const pool = {\n  max: () => {\n    return 10;\n  },\n};\n",
            ("return", "stop();\n    return"),
        ),
        (
            "a.ts",
            "max",
            "class Pool {\n  max(): number {\n    return 10;\n  }\n}\n",
            ("  max", "  @cached\n  max"),
        ),
        (
            "a.go",
            "Pool.Max",
            "package a\nfunc (p *Pool) Max() int {\n\treturn 10\n}\n",
            ("10", "11"),
        ),
    ] {
        let repo = Repo::project();
        repo.write(path, source);
        repo.teach(&format!("pool max 10 --file {path}#{symbol}"));
        assert_eq!(repo.ask("list", "tier freshness"), ["1 fresh"], "{path}");
        repo.write(path, format!("\n\n{source}"));
        assert!(whereabouts(&repo).starts_with(&format!("fresh {path} 4")), "{path}");
        repo.write(path, source.replace(grown.0, grown.1));
        assert_eq!(repo.ask("list", "freshness"), ["stale"], "{path}");
        repo.refuses(
            &words(&format!("write a b c --file {path}#missing")),
            "does not define `missing`",
        );
    }
}

#[test]
fn a_note_is_anchored_to_the_names_that_resolve() {
    for is_imported in [false, true] {
        let repo = Repo::project();
        repo.write("src/db.js", POOL);
        let body = "Call `connect()` before src/server.js starts; `neverThere` and lib/gone.js are made up.";
        if is_imported {
            repo.write(".lore.md", format!("### Gotcha\n\n* **Order**: {body}\n"));
            repo.commit_all("Add notes");
            repo.typed("import").success();
        } else {
            repo.learn(&["Order", "gotcha", body]);
        }
        assert_eq!(whereabouts(&repo), "fresh src/db.js 1 1, src/server.js null null");
        repo.write("src/db.js", "connect();\n");
        repo.write("src/pool.js", "\nexport const connect = (options) => {};\n");
        assert_eq!(whereabouts(&repo), "fresh src/pool.js 2 2, src/server.js null null");
        repo.write("src/pool.js", "");
        repo.lore(&["write", "Order", "gotcha", body]).success();
        assert!(repo.typed("verify -v").stdout.contains("connect (the symbol is gone)"));
        repo.typed("verify --accept").success();
        assert_eq!(whereabouts(&repo), "fresh src/server.js null null");
    }
}

#[test]
fn an_unmerged_branch_fails_no_gate_and_hides_no_true_fact() {
    let (origin, author) = Origin::start();
    author.teach("server port 3000 --file src/server.js:1");
    author.git(&words("switch -qc feature"));
    author.write("src/server.js", "const PORT = 4000;\n");
    author.teach("server port 4000 --file src/server.js:1");
    author.commit_all("Change the port");
    author.git(&words("switch -q main"));
    author.typed("sync").success();
    let checkouts = |name: &str| {
        [origin.join(name), origin.plain_clone(&format!("{name}-ci"), &["--depth=1"])]
            .map(|repo| (repo.typed("sync").success(), repo).1)
    };
    for repo in checkouts("before").iter().chain([&author]) {
        assert_eq!(repo.ask("list", "object freshness"), ["4000 elsewhere"]);
        assert_eq!(repo.ask("search port", "object stands_in"), ["3000 true"]);
        assert!(repo.typed("export -").stdout.contains("* **server**: 3000\n"));
        repo.typed("verify --strict").success();
        repo.typed("status --strict").success();
    }

    author.git(&words("merge -q --squash feature"));
    author.commit_all("Squash");
    author.git(&words("branch -qD feature"));
    assert_eq!(author.ask("search port", "object freshness"), ["4000 fresh"]);
    author.git(&words("push -q origin main main:base"));
    author.write("src/server.js", "const PORT = 5000;\n");
    author.commit_all("Change it again");
    author.git(&words("push -q"));
    let [full, shallow] = checkouts("after");
    assert_eq!(full.ask("list", "freshness"), ["stale"]);
    shallow.git(&words("fetch -q --depth=1 origin base"));
    shallow.typed("verify --strict --base FETCH_HEAD").exits(3);
}

#[test]
fn a_sparse_checkout_is_judged_by_its_index() {
    let repo = with_pool("src/db.js:6");
    repo.git(&words("sparse-checkout set docs"));
    assert!(!repo.dir.join("src").exists());
    assert_eq!(whereabouts(&repo), "fresh src/db.js 6 6");
}

#[test]
fn code_in_a_submodule_is_elsewhere_until_that_is_checked_out() {
    let repo = Repo::project();
    let library = repo.world.repo("library");
    library.write("db.js", POOL);
    library.commit_all("Add a pool");
    repo.git(&words("-c protocol.file.allow=always submodule add ../library lib"));
    repo.commit_all("Use the library");
    repo.teach("pool max 10 --file lib/db.js:2");
    repo.git(&words("worktree add -q ../side"));
    assert_eq!(whereabouts(&repo.in_dir("../side")), "elsewhere lib/db.js 2 2");
    assert_eq!(whereabouts(&repo), "fresh lib/db.js 2 2");
    repo.write("lib/db.js", OTHER);
    assert_eq!(whereabouts(&repo), "stale lib/db.js 2 2");
}

#[test]
fn verify_shows_old_and_new_lines_and_gates_on_what_this_change_did() {
    let repo = with_pool("src/db.js:6-7");
    repo.teach("server port 3000 --file src/server.js:1");
    repo.write("src/db.js", POOL.replace("(url, {", "(url, { min: 1,"));
    insta::assert_snapshot!(repo.typed("verify --strict -v").exits(3).stdout.lines().skip(3).collect::<Vec<_>>().join("\n"), @r"
      10
    active, T1 observed, stale
    evidence: src/db.js:6-7 (the lines changed)
           cited                                                      now
         6   const pool = createPool(url, { max: 10 });        |    2   const pool = createPool(url, { min: 1, max: 10 })
                                                               | ;
         7   return pool;                                           3   return pool;
    ");
    repo.typed("verify --strict --max-stale 50%").success();
    repo.typed("verify --strict --base HEAD").exits(3);
    repo.commit_all("Add a minimum");
    repo.typed("verify --strict --base HEAD").success();

    repo.write("src/server.js", "const PORT = 4000;\n");
    assert!(repo.typed("verify --accept").success().stderr.contains("no longer state"));
    assert_eq!(repo.ask("list", "object tier freshness"), ["10 1 fresh", "3000 1 stale"]);
    let port = &repo.ask("list", "id")[1];
    assert!(repo.as_agent("scout").json(&["verify", port, "--accept"])["commit"].is_null());
    repo.json(&["verify", port, "--accept"]);
    assert_eq!(repo.ask("list", "object tier freshness"), ["10 1 fresh", "3000 2 fresh"]);
}

#[test]
fn witnesses_move_trust_and_rank() {
    let repo = Repo::project();
    let anchored = repo.teach("first port 3000 --file src/server.js:1 --falsifier curl-fails");
    let loose = repo.teach("second port 9000");
    assert_eq!(repo.ask("search port", "object"), ["3000", "9000"]);
    for _ in 0..2 {
        repo.json(&["verify", &anchored, "--contradicted", "--reason", "refused"]);
        repo.json(&["verify", &loose, "--held"]);
    }
    assert_eq!(
        repo.ask("search port", "object trust"),
        [format!("9000 {}", 0.5 / 1.5), format!("3000 {}", -2.0 / 3.0)]
    );
    assert!(repo.typed("search first").stdout.contains("wrong if: curl-fails"));
}

#[test]
fn only_allowed_checks_are_run_again_and_within_a_limit() {
    let repo = Repo::project();
    let check = "touch ran; test ! -f broken && { test ! -f slow || sleep 60; }";
    repo.learn(&["build", "is", "green", "--test", check]);
    std::fs::remove_file(repo.dir.join("ran")).unwrap();
    assert_eq!(repo.ask("verify --run --strict", "check"), ["not allowed"]);
    assert!(!repo.dir.join("ran").exists());
    repo.lore(&["allow", check]).success();
    assert_eq!(repo.ask("verify --run --strict", "check"), ["passed"]);
    repo.git(&words("config lore.checkTimeout 1"));
    repo.write("slow", "");
    assert!(repo.typed("verify --run --strict").exits(3).stdout.contains("ran past the limit"));
}

#[test]
fn the_remembered_stale_count_follows_code_and_memory() {
    let repo = Repo::project();
    let source: String = (0..60).map(|n| format!("const value{n} = {n};\n")).collect();
    repo.write("values.js", &source);
    repo.commit_all("Add values");
    let claim = |n: usize| serde_json::json!({ "subject": format!("value{n}"), "predicate": "is", "object": n.to_string(), "files": [format!("values.js:{}", n + 1)] });
    repo.write_batch((0..60).map(claim)).success();
    let stale = || [0, 1].map(|_| repo.json(&["status"])["stale"].as_u64().unwrap());
    assert_eq!(stale(), [0, 0]);
    repo.write("values.js", source.replace("= 7;", "= 8;"));
    assert_eq!(stale(), [1, 1]);
    repo.write("values.js", source.replace("= 7;", "= 8;").replace("= 9;", "= 8;"));
    assert_eq!(stale(), [2, 2]);
    repo.teach("value7 is 8 --file values.js:8");
    assert_eq!(stale(), [1, 1]);
}

#[test]
fn a_whole_file_may_gain_a_heading_but_not_an_ending() {
    let repo = with_pool("src/db.js");
    let source = repo.read("src/db.js");
    repo.write("src/db.js", format!("// Licence\n{source}"));
    assert_eq!(whereabouts(&repo), "fresh src/db.js 2 9");
    repo.write("src/db.js", format!("{source}connect = null;\n"));
    assert_eq!(whereabouts(&repo), "stale src/db.js 1 8");
}

#[test]
fn a_stand_in_is_gated_and_can_be_retracted() {
    let repo = Repo::project();
    let old = repo.teach("server port 3000 --file src/server.js:1");
    repo.git(&words("switch -qc feature"));
    repo.write("src/server.js", "const PORT = 4000;\n");
    repo.commit_all("Change the port");
    let new = repo.teach("server port 4000 --file src/server.js:1");
    repo.git(&words("switch -q main"));
    assert!(repo.lore(&["retract", &new, "--dry-run"]).stderr.contains("no longer served"));
    repo.write("src/server.js", "const PORT = 1;\n");
    repo.typed("verify --strict --base HEAD").exits(3);
    repo.json(&["retract", &old]);
    repo.typed("verify --strict --base HEAD").success();
}

#[test]
fn a_note_reworded_in_the_file_keeps_its_evidence() {
    let repo = Repo::project();
    repo.teach("Ports gotcha fixd --file src/server.js:1-2 --falsifier configurable");
    repo.typed("export").success();
    repo.write(".lore.md", repo.read(".lore.md").replace("fixd", "fixed"));
    repo.typed("import").success();
    assert_eq!(repo.ask("list", "object falsifier"), ["fixed configurable"]);
    assert_eq!(whereabouts(&repo), "fresh src/server.js 1 2");
}

#[test]
fn a_name_in_a_nested_example_is_no_anchor() {
    let repo = Repo::project();
    repo.write("app.py", "def load_settings():\n    return 1\n");
    repo.commit_all("Add settings");
    let example = "Like this:\n\n````markdown\n```python\nload_settings()\n```\n````";
    repo.lore(&["write", "Examples", "pattern", example]).success();
    assert_eq!(repo.ask("list", "freshness"), ["unanchored"]);
}

#[test]
#[cfg(feature = "more-languages")]
fn a_name_in_java_is_stale_once_its_definition_is_commented_out() {
    let repo = Repo::project();
    let method = "  void loadSettings() {}\n";
    repo.write("App.java", format!("class App {{\n{method}}}\n"));
    repo.commit_all("Add settings");
    repo.lore(&["write", "Start", "gotcha", "Call loadSettings first."]).success();
    assert_eq!(repo.ask("list", "freshness"), ["fresh"]);
    repo.write("App.java", format!("class App {{\n/*\n{method}*/\n}}\n"));
    assert_eq!(repo.ask("list", "freshness"), ["stale"]);
}
