//! The pull request as the approval.

use crate::export::changed_lines;
use crate::origin::Origin;
use crate::shorthand::words;
use crate::world::Repo;

/// An author whose agent has proposed three claims on a pushed branch, and a reviewer on that branch.
fn open_pull_request() -> (Origin, Repo, Repo) {
    let (origin, author) = Origin::start();
    author.git(&words("config lore.autoPropose false"));
    author.teach("db engine mysql");
    author.typed("export").success();
    author.commit_all("Export");
    author.git(&words("push -q"));
    let reviewer = origin.join("reviewer");
    let scout = author.as_agent("scout");
    scout.teach("other branch idea");
    author.teach("not exported yet");

    author.git(&words("switch -qc feature"));
    scout.teach("server port 3000 --file src/server.js:1");
    scout.teach("db engine postgres");
    scout.teach("Retries gotcha thrice");
    scout.typed("propose").success();
    let expected = [
        "-* **db**: mysql",
        "+* **db**: postgres",
        "+### Gotcha",
        "+* **Retries**: thrice",
        "+### Port",
        "+* **server**: 3000",
        "+  * _Cites:_ `src/server.js:1`",
    ];
    assert_eq!(changed_lines(&author), expected);
    author.commit_all("Propose");
    author.git(&words("push -q origin feature"));
    reviewer.git(&words("fetch -q"));
    reviewer.git(&words("switch -q feature"));
    (origin, author, reviewer)
}

fn merge(reviewer: &Repo, how: &str) {
    reviewer.commit_all("Review");
    reviewer.git(&words("switch -q main"));
    reviewer.git(&["merge", "-q", how, "--no-commit", "feature"]);
    reviewer.commit_all("Merge the feature");
    reviewer.git(&words("push -q origin main"));
}

fn served(repo: &Repo) -> Vec<String> {
    let mut objects = repo.ask("search server db retries", "object");
    objects.sort();
    objects
}

#[test]
fn proposals_are_served_to_nobody_until_they_are_merged() {
    let (_origin, author, reviewer) = open_pull_request();
    reviewer.typed("import").success();
    reviewer.typed("approve --all-drafts").success();
    assert_eq!(served(&reviewer), ["mysql"]);
    assert_eq!(served(&reviewer.as_agent("scout")), ["mysql"]);
    assert!(author.json(&["propose"])["commit"].is_null());
    reviewer.typed("export").success();
    insta::assert_snapshot!(reviewer.read(".lore.md"), @r#"
    <!-- Managed by git lore. These notes are for coding agents. Edit, add or delete entries: merging the change accepts it. -->

    ## Long-term Knowledge

    ### Engine

    <!-- lore:0c728941-21be-896e-882c-570d5670d24e -->
    * **db**: postgres
    <!-- git-lore: {"id":"f98e53b1","agent":"scout","session":"scout"} -->

    ### Exported

    <!-- lore:d327a3c8-a384-8299-8ed5-422d7ba711c9 -->
    * **not**: yet

    ### Gotcha

    <!-- lore:8be523d3-c929-8eac-81d8-61918bb97496 -->
    * **Retries**: thrice
    <!-- git-lore: {"id":"7790cc2f","agent":"scout","session":"scout"} -->

    ### Port

    <!-- lore:aee487a7-22df-82f2-aa73-0b16358d1226 -->
    * **server**: 3000
      * _Cites:_ `src/server.js:1`
    <!-- git-lore: {"id":"249ccb59","agent":"scout","session":"scout","hashes":{"src/server.js:1":"lines=1:8153ec2b7af791ed79e4fdea9bb24d09 shape=1:4:b902f53c4242b7df:0:b026a4aa:td"}} -->
    "#);

    merge(&reviewer, "--no-ff");
    author.typed("sync").success();
    assert_eq!(served(&author), ["3000", "postgres", "thrice"]);
    assert_eq!(author.ask("search server", "tier freshness"), ["1 fresh"]);
    reviewer.typed("sync").success();
    reviewer.typed("export --check").success();
    let events = &reviewer.json(&words("blame server"))["claims"][0]["events"];
    assert_eq!((&events[0]["session"], &events[1]["kind"]), (&"scout".into(), &"approved".into()));
}

#[test]
fn what_a_reviewer_deleted_or_edited_holds_with_any_kind_of_merge() {
    for how in ["--no-ff", "--squash"] {
        let (origin, author, reviewer) = open_pull_request();
        let text = reviewer
            .read(".lore.md")
            .replace("* **Retries**: thrice", "")
            .replace("**: 3000", "**: 3000 by default");
        reviewer.write(".lore.md", text);
        merge(&reviewer, how);
        let newcomer = origin.join("newcomer");
        newcomer.typed("sync").success();
        assert_eq!(served(&newcomer), ["3000 by default", "postgres"], "{how}");
        let edited = &newcomer.json(&words("blame server"))["claims"][0];
        assert_eq!(
            (&edited["events"][0]["session"], &edited["evidence"][0]["path"]),
            (&"scout".into(), &"src/server.js".into())
        );

        author.git(&words("fetch -q"));
        author.git(&words("reset -q --hard origin/main"));
        let scout = author.as_agent("scout");
        assert_eq!(scout.json(&["propose"])["entries"], serde_json::json!([]));
        assert_eq!(served(&scout), ["3000 by default", "postgres"], "{how}");
        scout.refuses(&words("write Retries gotcha thrice"), "deleted from .lore.md");
    }
}

#[test]
fn a_deleted_proposal_is_not_proposed_again_unless_asked() {
    let (_origin, author, _) = open_pull_request();
    author.git(&words("reset -q --hard main"));
    let again = author.typed("propose").success();
    assert!(
        again.stderr.contains("3 notes proposed before") && changed_lines(&author).is_empty(),
        "{again}"
    );
    author.typed("propose --again").success();
    assert_eq!(changed_lines(&author).len(), 7);
}

#[test]
fn a_proposal_that_memory_has_overtaken_is_a_conflict() {
    let (_origin, _author, reviewer) = open_pull_request();
    reviewer.git(&words("config lore.autoPropose false"));
    reviewer.teach("db engine sqlite");
    merge(&reviewer, "--squash");
    reviewer.typed("sync").exits(2);
    assert_eq!(reviewer.ask("list --state contested", "object"), ["postgres", "sqlite"]);
}
