//! Writing `.lore.md`, and merging it.

use crate::shorthand::words;
use crate::world::Repo;

fn with_notes() -> Repo {
    let repo = Repo::project();
    repo.learn(&["Zebra first", "gotcha", "Use `pool_max`.\n\nThen restart."]);
    repo.learn(&["éclair", "gotcha", "Accents sort with their letter."]);
    repo.learn(&["Cache on disk", "decision", "It survives a restart."]);
    repo.teach("server port 3000 --file src/server.js:1");
    repo.typed("export").success();
    repo
}

fn edit(repo: &Repo, old: &str, new: &str) {
    let text = repo.read(".lore.md");
    assert!(text.contains(old), "{text}");
    repo.write(".lore.md", text.replace(old, new));
}

/// The lines that differ from the last commit, without blank ones and comments.
pub fn changed_lines(repo: &Repo) -> Vec<String> {
    let diff = repo.git(&words("diff -U0 HEAD -- .lore.md"));
    let is_change = |line: &&str| {
        line.starts_with(['+', '-']) && line.len() > 1 && !line[1..].starts_with(['+', '-', '<'])
    };
    diff.lines().filter(is_change).map(str::to_owned).collect()
}

#[test]
fn the_file_is_sorted_into_sections_and_the_same_everywhere() {
    let repo = with_notes();
    repo.typed("ontology set owner many").success();
    repo.teach("api owner core");
    repo.teach("api owner web");
    repo.typed("ontology set owner one").success();
    repo.write("src/server.js", "const PORT = 4000;\n");
    let text = repo.typed("export -").success().stdout;
    let outline: Vec<&str> =
        text.lines().filter(|line| !line.is_empty() && !line.starts_with("<!--")).collect();
    insta::assert_snapshot!(outline.join("\n"), @r"
    ## Long-term Knowledge
    ### Cardinality
    * **predicate:owner**: one
    ### Decision
    * **Cache on disk**: It survives a restart.
    ### Gotcha
    * **éclair**: Accents sort with their letter.
    * **Zebra first**: Use `pool_max`.
      Then restart.
    ## Contested
    ### Owner
    * **api**: core
    * **api**: web
    ## Needs verification
    ### Port
    * **server**: 3000
      * _Cites:_ `src/server.js:1`
    ");
    assert_eq!(
        repo.with_env("TZ", "Asia/Tokyo")
            .with_env("LC_ALL", "tr_TR.UTF-8")
            .typed("export -")
            .stdout,
        text
    );
    repo.typed("export").success();
    assert!(repo.json(&["import"])["commit"].is_null());
}

#[test]
fn one_changed_claim_is_one_changed_line_under_the_same_marker() {
    let repo = with_notes();
    repo.commit_all("Export");
    let written = || repo.dir.join(".lore.md").metadata().unwrap().modified().unwrap();
    let before = written();
    repo.typed("export").success();
    assert_eq!(written(), before);

    repo.learn(&["Cache on disk", "decision", "It is shared."]);
    let check = repo.typed("export --check").exits(3);
    assert!(check.stdout.contains("+* **Cache on disk**: It is shared."), "{check}");
    assert_eq!(written(), before);
    repo.typed("export").success();
    assert_eq!(repo.git(&words("diff --numstat")), "1\t1\t.lore.md");
    repo.typed("export --check").success();
}

#[test]
fn hand_edits_are_never_overwritten() {
    for (old, new) in [
        ("It survives", "It outlives"),
        ("### Gotcha", "* **New**: entry\n\n### Gotcha"),
        ("* **éclair**: Accents sort with their letter.", ""),
    ] {
        for is_committed in [false, true] {
            let repo = with_notes();
            repo.commit_all("Export");
            edit(&repo, old, new);
            if is_committed {
                repo.commit_all("Edit");
            }
            repo.teach("db engine postgres");
            let edited = repo.read(".lore.md");
            assert!(new.lines().all(|line| edited.contains(line)), "{edited}");
            assert_eq!(edited.contains(old), new.contains(old), "{edited}");
            repo.refuses(&["export"], "memory has not got");
            assert_eq!(repo.read(".lore.md"), edited);
            repo.typed("import").success();
            repo.typed("export").success();
            assert!(repo.read(".lore.md").contains("postgres"));
        }
    }
}

#[test]
fn prose_line_ends_and_formatting_are_respected() {
    let repo = with_notes();
    edit(&repo, "<!-- Managed", "# Notes\n\n<!-- Managed");
    edit(&repo, "### Gotcha", "Ask before changing these.\n\n### Gotcha");
    edit(&repo, "* **", "- **");
    edit(&repo, "\n", "\r\n");
    repo.typed("export --check").success();
    repo.teach("db engine postgres");
    repo.typed("export").success();
    let text = repo.read(".lore.md");
    assert!(
        text.starts_with("# Notes\r\n")
            && text.contains("restart.\r\n\r\nAsk before changing these.\r\n"),
        "{text}"
    );
    assert_eq!(text.matches('\n').count(), text.matches("\r\n").count());
}

#[test]
fn a_file_shared_with_the_other_tool_keeps_its_markers_and_escaping() {
    let repo = Repo::project();
    let header = "<!-- Managed by lore (https://github.com/BYK/loreai) — manual edits are imported on next session. -->";
    let marker = "<!-- lore:019e0000-0000-7000-8000-000000000001 -->";
    repo.write(
        ".lore.md",
        format!("{header}\n\n### Decision\n\n{marker}\n* **Cache**: See \\`cache\\_dir\\`.\n"),
    );
    repo.typed("import").success();
    repo.learn(&["Cache", "decision", "Use `tmp_dir`.\n\nAlways."]);
    repo.typed("export").success();
    let text = repo.read(".lore.md");
    assert!(text.starts_with(header) && text.contains(marker), "{text}");
    assert!(text.ends_with("* **Cache**: Use \\`tmp\\_dir\\`.&#10;&#10;Always.\n"), "{text}");
    edit(&repo, "&#10;&#10;", " ");
    assert!(repo.json(&["import"])["commit"].is_null());
}

#[test]
fn only_a_marked_section_of_an_instructions_file_is_written() {
    let repo = with_notes();
    let own = "# Rules\r\n\r\n* **Mine**: not memory\r\n";
    repo.write("AGENTS.md", own);
    repo.typed("export --out AGENTS.md").success();
    repo.write("AGENTS.md", repo.read("AGENTS.md") + "Closing words");
    repo.teach("db engine postgres");
    repo.typed("export --out AGENTS.md --check").exits(3);
    repo.typed("export --out AGENTS.md").success();
    let text = repo.read("AGENTS.md");
    assert!(
        text.starts_with(own)
            && text.ends_with("<!-- git-lore:end -->\r\nClosing words")
            && text.contains("postgres"),
        "{text}"
    );
    assert_eq!(text.matches("git-lore:begin").count(), 1);

    repo.write("AGENTS.md", text.replace("postgres", "sqlite"));
    repo.refuses(&words("export --out AGENTS.md"), "memory has not got");
    assert_eq!(
        repo.ask("import AGENTS.md", "object state"),
        ["sqlite active", "postgres superseded"]
    );
}

type Edits<'a> = &'a [(&'a str, &'a str)];

fn merge_branches(ours: Edits<'_>, theirs: Edits<'_>) -> (Repo, i32) {
    let repo = with_notes();
    repo.commit_all("Export");
    for (switch, edits) in [("switch -qc theirs", theirs), ("switch -q main", ours)] {
        repo.git(&words(switch));
        edits.iter().for_each(|(old, new)| edit(&repo, old, new));
        repo.commit_all("Edit");
    }
    let code = repo.run("git", &words("merge -q --no-edit theirs"), "").code;
    (repo, code)
}

#[test]
fn git_merges_the_file_by_entry() {
    let (repo, code) = merge_branches(
        &[
            ("a restart.\n", "a reboot.\n\n* **Ours**: one\n"),
            ("### Port", "### Rule\n\n* **R**: ours\n\n### Port"),
        ],
        &[
            ("a restart.\n", "a restart.\n\n* **Theirs**: two\n"),
            ("### Port", "### Rule\n\n* **S**: theirs\n\n### Tip\n\n* **T**: new\n\n### Port"),
        ],
    );
    assert_eq!(code, 0);
    repo.git(&words("reset -q --soft HEAD~2"));
    let expected = [
        "-* **Cache on disk**: It survives a restart.",
        "+* **Cache on disk**: It survives a reboot.",
        "+* **Ours**: one",
        "+* **Theirs**: two",
        "+### Rule",
        "+* **R**: ours",
        "+* **S**: theirs",
        "+### Tip",
        "+* **T**: new",
    ];
    assert_eq!(changed_lines(&repo), expected);
}

#[test]
fn the_merge_conflicts_only_on_an_entry_that_both_sides_changed() {
    let (repo, code) = merge_branches(
        &[("It survives", "It outlives")],
        &[("It survives", "It forgets"), ("* **server**: 3000", "")],
    );
    let text = repo.read(".lore.md");
    assert_eq!(code, 1, "{text}");
    insta::assert_snapshot!(text, @r#"
    <!-- Managed by git lore. These notes are for coding agents. Edit, add or delete entries: merging the change accepts it. -->

    ## Long-term Knowledge

    ### Decision

    <<<<<<< ours
    <!-- lore:b7a69d0d-b961-8b47-9bcb-239d1abf0aac -->
    * **Cache on disk**: It outlives a restart.
    =======
    <!-- lore:b7a69d0d-b961-8b47-9bcb-239d1abf0aac -->
    * **Cache on disk**: It forgets a restart.
    >>>>>>> theirs

    ### Gotcha

    <!-- lore:af340f7a-742e-88ad-8b90-58fe0e0a531e -->
    * **éclair**: Accents sort with their letter.

    <!-- lore:ffc8fcf8-b6b8-86aa-a2ca-6251405ffb09 -->
    * **Zebra first**: Use `pool_max`.

      Then restart.
    <!-- git-lore: {"id":"b34eb3a5"} -->
    "#);
    repo.refuses(&["import"], "conflict markers");
}

#[test]
fn similar_titles_are_kept_apart_for_the_other_tool_and_read_back_as_they_were() {
    let repo = Repo::project();
    repo.write(".lore.md", "<!-- Managed by lore (https://github.com/BYK/loreai) -->\n");
    for title in [
        "Always run cargo tests before merging",
        "Never run cargo tests before merging",
        "Run tests",
    ] {
        repo.learn(&[title, "gotcha", "Text."]);
    }
    let before = repo.live();
    repo.typed("export").success();
    let titles = regex::Regex::new(
        r"(?m)^\* \*\*\w+ run cargo tests before merging · \w{4} \w{4} \w{4}\*\*",
    )
    .unwrap();
    assert_eq!(titles.find_iter(&repo.read(".lore.md")).count(), 2);
    assert!(repo.read(".lore.md").contains("**Run tests**"));
    repo.typed("import").success();
    assert_eq!(repo.live(), before);
}

#[test]
fn a_marker_that_somebody_made_up_belongs_to_its_entry() {
    let repo = Repo::project();
    let file = "<!-- lore:my-port -->\n* **Port**: 3000\n<!-- lore:new -->\n* **A**: a\n<!-- lore:new -->\n* **B**: b\n";
    repo.write(".lore.md", file);
    repo.typed("import").success();
    repo.write(".lore.md", file.replace("**Port**", "**Server port**"));
    repo.typed("import").success();
    assert_eq!(repo.ask("list", "subject"), ["A", "B", "Server port"]);
    repo.typed("export").success();
    assert!(!repo.read(".lore.md").contains("lore:my-port"));
}

#[test]
fn pages_link_to_each_other_and_never_replace_an_edit() {
    let repo = Repo::project();
    repo.learn(&["Deploy", "pattern", "Set [[env:PORT]] and [[env:PORT#a|it]], see [[Tests]]."]);
    repo.teach("env:PORT default 3000");
    let tests = repo.teach("Tests gotcha slow");
    repo.write("wiki/Mine.md", "Mine.");
    repo.typed("export --pages wiki").success().says("3 of 3 pages");
    let links = "Set [[env-PORT|env:PORT]] and [[env-PORT#a|it]], see [[Tests]].";
    assert!(repo.read("wiki/Deploy.md").contains(links));
    repo.change(&format!("retract {tests}"));
    assert_eq!(repo.json(&["export", "--pages", "wiki"])["removed"], 1);
    repo.write("wiki/env-PORT.md", repo.read("wiki/env-PORT.md") + "My remark.");
    repo.refuses(&["export", "--pages", "wiki"], "text of your own");
    assert_eq!(repo.read("wiki/Mine.md"), "Mine.");
}
