//! CI fails a pull request only for a note that it made stale and did not deal with.

use super::{BURSTS, LIMITER, Project, without};
use crate::shorthand::words;
use crate::world::{Output, Repo};

const SCRIPT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/contrib/ci/check.sh");

impl Project {
    /// Runs the recipe on the merge that a host makes of the open pull request.
    pub(super) fn check(&self) -> Output {
        self.host.git(&words("fetch -q"));
        self.host.git(&words("switch -q --detach origin/main"));
        self.host.git(&words("merge -q --no-ff --no-edit origin/pr"));
        self.host.git(&words("push -qf origin HEAD:refs/pull/1/merge"));
        self.job("pull_request", "refs/pull/1/merge")
    }

    fn job(&self, event: &str, source: &str) -> Output {
        let job = self.host.world.dir("job");
        job.git(&words("init -q"));
        job.git(&[
            "remote",
            "add",
            "origin",
            &format!("file://{}", self.origin.bare.dir.display()),
        ]);
        job.git(&["fetch", "-q", "--depth=1", "origin", source]);
        job.git(&words("checkout -q --detach FETCH_HEAD"));
        let output = job.with_env("EVENT", event).run("sh", &[SCRIPT], "");
        std::fs::remove_dir_all(&job.dir).unwrap();
        output
    }
}

fn without_comments(text: String) -> String {
    text.split_inclusive('\n').filter(|line| !line.contains("git-lore:")).collect()
}

/// A teammate who never runs the program changes the cited lines.
fn lower_the_limit(project: &Project) -> Repo {
    let carol = project.clone("carol");
    carol.write("lim.py", format!("import os\n\n{}", LIMITER.replace("100", "5")));
    project.open(&carol);
    carol
}

#[test]
fn a_teammate_without_the_program_deals_with_a_stale_note_in_the_file() {
    type Edit = fn(String) -> String;
    let edits: [(Edit, &[&str]); 3] = [
        (|text| text.replace("One-hundred", "Few"), &["Few-hits. fresh"]),
        (|text| without(&text, "Bursts"), &[]),
        (without_comments, &["One-hundred-hits. fresh"]),
    ];
    for (edit, expected) in edits {
        for how in ["--squash", "--no-ff"] {
            let project = Project::with_note();
            let bob = project.clone("bob");
            bob.typed("list").success();
            lower_the_limit(&project);
            project.check().exits(3).says("Bursts").notes("find its entry in .lore.md");
            project.review(edit);
            project.check().success();
            project.merge(how);
            project.job("push", "refs/heads/main").success();

            bob.git(&words("pull -q"));
            let carol = project.clone("late");
            for clone in [&bob, &carol] {
                assert_eq!(
                    clone.ask("list", "object freshness"),
                    expected,
                    "{how} {}",
                    clone.dir.display()
                );
                clone.write("lim.py", LIMITER.replace("100", "7"));
                assert_eq!(clone.ask("list", "freshness"), vec!["stale"; expected.len()]);
            }
        }
    }
}

#[test]
fn a_note_that_was_stale_or_gone_before_fails_no_later_pull_request() {
    let project = Project::with_note();
    super::back_to_main(&project.ann);
    project.ann.typed("sync").success();
    let carol = project.clone("first");
    carol.git(&words("switch -qc work"));
    carol.write(".lore.md", without(&carol.read(".lore.md"), "Bursts"));
    project.land(&carol);
    lower_the_limit(&project);
    project.check().success();

    let project = Project::with_note();
    lower_the_limit(&project);
    project.merge("--squash");
    let dan = project.clone("dan");
    dan.write("lim.py", LIMITER.replace("100", "6"));
    project.open(&dan);
    project.check().success();
}

#[test]
fn a_proposal_that_its_own_pull_request_made_stale_fails() {
    let project = Project::new();
    let cloud = project.throw_away("cloud");
    cloud.write("lim.py", LIMITER.replace("100", "50"));
    cloud.as_agent("bot").teach(BURSTS);
    project.open(&cloud);
    project.check().success();
    cloud.write("lim.py", LIMITER.replace("100", "5"));
    project.open(&cloud);
    project.check().exits(3).says("Bursts");
}

#[test]
fn a_file_that_git_converts_is_judged_as_it_is_checked_out() {
    let project = Project::new();
    let ann = &project.ann;
    ann.git(&words("switch -qc work"));
    ann.write(
        ".gitattributes",
        ann.read(".gitattributes") + "*.ini working-tree-encoding=ISO-8859-1\n",
    );
    ann.write("app.ini", b"name = caf\xe9\nport = 1\n");
    ann.as_agent("bot").teach("Name gotcha Text --file app.ini:1-2");
    project.land(ann);
    ann.write("app.ini", b"name = caf\xe9\nport = 2\n");
    project.open(ann);
    project.check().exits(3).says("Name");
}

#[test]
fn a_note_that_somebody_vouches_for_is_served_though_nothing_like_its_lines_is_left() {
    for (code, expected) in [("a = 1\nb = 2\nc = 3\nd = 4\n", "fresh"), ("a = 1\n", "unanchored")] {
        let project = Project::with_note();
        let bob = project.clone("bob");
        bob.typed("list").success();
        let carol = project.clone("carol");
        carol.write("lim.py", code);
        project.open(&carol);
        project.review(without_comments);
        project.check().success();
        project.merge("--squash");
        bob.git(&words("pull -q"));
        for clone in [&bob, &project.clone("late")] {
            assert_eq!(clone.ask("list", "freshness"), [expected]);
        }
    }
}

#[test]
fn a_stale_note_is_reported_where_an_earlier_merge_has_moved_its_file() {
    let project = Project::with_note();
    let carol = project.clone("carol");
    carol.git(&words("switch -qc work"));
    carol.git(&words("mv lim.py limits.py"));
    project.land(&carol);
    carol.write("limits.py", LIMITER.replace("100", "5"));
    project.open(&carol);
    project.check().exits(3).says("limits.py:3-4: the lines changed");
}
