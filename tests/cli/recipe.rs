//! The CI recipe of contrib/ci, run in the kind of checkout that CI makes.

use serde_json::json;

use crate::team::Team;
use crate::world::{Output, Repo};

const PULL_REQUEST: &str = "refs/pull/1/merge";

const SCRIPTS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/contrib/ci");

/// Stands in for GitHub's client, and shows what is sent. As there, a bot may not ask for `user`.
const GH: &str = r#"for filter; do :; done
case "$2,$AUTHOR" in
user,*bot]) echo '{"status": "403"}'; exit 1;;
user,*) jq -rn "{login: env.AUTHOR} | $filter";;
graphql,*) jq -rn "{data: {viewer: {login: env.AUTHOR}}} | $filter";;
--paginate,*) jq -r "$filter" ../comments.json;;
*) echo "$*"; cat;;
esac"#;

/// A team whose developer is on a new branch.
fn on_a_branch() -> Team {
    let team = Team::new();
    team.dev.plain("switch -q -c feature");
    team
}

/// Commits the branch, and publishes its merge with a default branch that has moved on, as a host does.
fn open_pull_request(dev: &Repo) {
    dev.commit_all("Change the branch");
    dev.plain("switch -q main");
    dev.commit_all("Move on");
    dev.plain("push -q origin main feature");
    // This clone has no hook to send its proposals along.
    dev.sync();
    dev.plain("switch -q --detach");
    dev.plain("merge -q --no-ff --no-edit feature");
    dev.plain(&format!("push -q origin HEAD:{PULL_REQUEST}"));
}

fn edit_file(dev: &Repo, from: &str, to: &str) {
    let text = dev.read(".lore.md");
    assert!(text.contains(from), "{text}");
    dev.write(".lore.md", text.replace(from, to));
}

/// Runs the recipe at depth 1, detached, with no identity, and with a remote that refuses pushes.
fn run_job(team: &Team, event: &str, source: &str) -> Output {
    run_script(team, event, source, &format!("{SCRIPTS}/check.sh"))
}

fn run_script(team: &Team, event: &str, source: &str, script: &str) -> Output {
    team.root.write("job.gitconfig", "[user]\nuseConfigOnly = true\n");
    let root = team
        .root
        .with_env("GIT_CONFIG_GLOBAL", team.root.dir.join("job.gitconfig").to_str().unwrap());
    root.plain("init -q job");
    let job = root.in_dir("job").with_env("EVENT", event);
    let tracking = source
        .replace("refs/heads/", "refs/remotes/origin/")
        .replace("refs/pull/", "refs/remotes/pull/");
    job.git(&["remote", "add", "origin", &team.remote.url()]);
    job.plain(&format!("fetch -q --depth=1 origin +{source}:{tracking}"));
    job.plain(&format!("checkout -q --detach {tracking}"));
    team.remote.script("hooks/pre-receive", "exit 1");
    assert_eq!(job.plain("rev-list --count HEAD"), "1");
    job.try_plain("var GIT_AUTHOR_IDENT").exits(128);
    job.try_plain("push origin HEAD:refs/heads/job").exits(1).notes("declined");

    let output = job.traced().run("sh", &["-c", script], "");

    assert_eq!(job.traced_pushes(), 0, "{output}");
    assert_eq!(job.plain("status --porcelain"), "", "{output}");
    std::fs::remove_dir_all(&job.dir).unwrap();
    std::fs::remove_file(team.remote.dir.join("hooks/pre-receive")).unwrap();
    output.notes("fetched the team's memory")
}

fn check_pull_request(team: &Team) -> Output {
    open_pull_request(&team.dev);
    assert_eq!(team.remote.tip(&format!("{PULL_REQUEST}^2")), team.dev.tip("feature"));
    run_job(team, "pull_request", PULL_REQUEST)
}

fn check_default_branch(team: &Team) -> Output {
    run_job(team, "push", "refs/heads/main")
}

fn propose_a_claim(team: &Team) {
    team.dev.as_agent("scout").teach("server port 3000 --file src/server.js:1-1");
    team.dev.sync();
}

#[test]
fn a_pull_request_with_proposals_passes() {
    let team = on_a_branch();
    propose_a_claim(&team);
    check_pull_request(&team).success().says("can be imported");
}

#[test]
fn a_pull_request_with_hand_edits_passes() {
    let team = on_a_branch();
    edit_file(&team.dev, "**port**: 3000", "**port**: 4000\n\n* **deploy day**: Tuesday");
    insta::assert_snapshot!(check_pull_request(&team), @r"
    .lore.md can be imported.
      9726b99cc5 active     unanchored port (is): 4000
      815078b227 active     unanchored deploy day (is): Tuesday
      57e807d977 superseded unanchored port (is): 3000
    Checked 0 notes: 0 fresh, 0 stale, 0 elsewhere, 0 unanchored
    --- stderr
    note: fetched the team's memory from origin: 1 note in 2 commits
    ");
}

#[test]
fn a_pull_request_whose_file_lags_behind_memory_passes() {
    let team = on_a_branch();
    team.dev.teach("port is 4000");
    team.dev.teach("deploy day Tuesday");
    team.dev.sync();
    let output = check_pull_request(&team).success();
    assert!(output.stdout.starts_with(".lore.md can be imported.\nChecked "), "{output}");
}

#[test]
fn a_pull_request_with_conflict_markers_fails() {
    let team = on_a_branch();
    let conflict = "<<<<<<< ours\n* **port**: 4000\n=======\n* **port**: 5000\n>>>>>>> theirs";
    edit_file(&team.dev, "* **port**: 3000", conflict);
    check_pull_request(&team).exits(3).notes("line 8: the file holds conflict markers");
}

#[test]
fn only_the_pull_request_that_made_a_claim_stale_fails() {
    let team = Team::new();
    let dev = &team.dev;
    dev.teach("server port 3000 --file src/server.js:1-1");
    dev.sync();
    dev.plain("switch -q -c feature");
    dev.write("src/server.js", "const PORT = 4000;\n");
    insta::assert_snapshot!(check_pull_request(&team), @r"
    .lore.md can be imported.
    Checked 1 note: 0 fresh, 1 stale, 0 elsewhere, 0 unanchored
      249ccb59c1 server (port): src/server.js:1: the lines changed
    --- stderr
    note: fetched the team's memory from origin: 2 notes in 3 commits
    note: `--verbose` shows what changed; if a note still holds, run `git lore verify --accept ID`; if not, `supersede` or `retract` it
    --- exit 3
    ");

    // It is merged all the same, so the next pull request starts from a stale claim.
    dev.plain("switch -q -C main");
    dev.plain(&format!("push -q origin main :feature :{PULL_REQUEST}"));
    dev.plain("switch -q -C feature");
    dev.write("src/client.js", "connect();\n");
    check_pull_request(&team).success().says("Of the stale ones, 1 did not come from this change");
}

#[test]
fn a_pull_request_that_supersedes_the_claim_passes() {
    let team = Team::new();
    team.dev.teach("server port 3000 --file src/server.js:1-1");
    team.dev.plain("switch -q -c feature");
    team.dev.write("src/server.js", "const PORT = 4000;\n");
    team.dev.teach("server port 4000 --file src/server.js:1-1");
    team.dev.sync();
    check_pull_request(&team).success().says("1 fresh, 0 stale");
}

#[test]
fn the_default_branch_passes_while_the_file_lags_behind_memory() {
    let team = Team::new();
    team.dev.teach("deploy day Tuesday");
    team.dev.sync();
    check_default_branch(&team).success();
    let strict = run_script(&team, "push", "refs/heads/main", "git lore export --check");
    strict.exits(3).says("+* **deploy**: Tuesday");
}

#[test]
fn the_default_branch_passes_on_a_merged_proposal_that_nobody_has_synced() {
    let team = on_a_branch();
    propose_a_claim(&team);
    open_pull_request(&team.dev);
    team.dev.plain("push -q origin HEAD:main");
    check_default_branch(&team).success();
    run_script(&team, "push", "refs/heads/main", "git lore export --check").success();
}

#[test]
fn a_pull_request_gets_one_comment_that_names_the_stale_note() {
    let team = on_a_branch();
    team.dev.learn(&[
        "The port is fixed",
        "gotcha",
        "Proxies expect it.",
        "--file",
        "src/server.js:1-1",
    ]);
    team.dev.typed("sync").success();
    team.dev.write("src/server.js", "const PORT = 4000;\n");
    open_pull_request(&team.dev);
    team.root.script("bin/gh", GH);
    let comment = |id: u32, login: &str, body: &str| json!({"id": id, "user": {"login": login}, "body": body});
    let marked = "<!-- git-lore -->\nNotes";
    for author in ["ann", "github-actions[bot]"] {
        let mut comments = vec![
            comment(1, "bob", marked),
            comment(2, "other[bot]", marked),
            comment(3, author, "Looks good"),
        ];
        for request in ["POST repos/a/b/issues/7/comments", "PATCH repos/a/b/issues/comments/42"] {
            team.root.write("comments.json", json!(comments).to_string());
            let script = format!(
                "{SCRIPTS}/check.sh >&2; PATH=../bin:$PATH GITHUB_REPOSITORY=a/b NUMBER=7 AUTHOR='{author}' {SCRIPTS}/comment.sh"
            );
            run_script(&team, "pull_request", PULL_REQUEST, &script)
                .success()
                .says(request)
                .says("<!-- git-lore -->")
                .says("The port is fixed");
            comments.push(comment(42, author, marked));
        }
    }
}
