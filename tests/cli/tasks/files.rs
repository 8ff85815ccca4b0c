//! Any two spellings of one file count as shared.

use serde_json::json;

use super::{plain_report, task};
use crate::world::Repo;

fn shares(repo: &Repo, one: &str, other: &str) -> bool {
    let tasks = json!([task("a", one, &[]), task("b", other, &[])]).to_string();
    let output = repo.run("git-lore", &["work", "plan", "x", "--tasks", "-", "--dry-run"], tasks);
    if output.to_string().contains("neither comes after") {
        return true;
    }
    output.success();
    false
}

#[test]
fn every_spelling_of_a_file_is_the_same_file_whether_or_not_it_exists() {
    let repo = Repo::project();
    let top = repo.dir.display();
    for path in ["src/server.js", "lib/new.js"] {
        let (folder, name) = path.split_once('/').unwrap();
        for spelling in [
            format!("./{path}"),
            format!("{folder}//{name}"),
            format!("{folder}/../{path}"),
            format!("{top}/{path}"),
            format!("{path}:1-2"),
            format!("{path}:7:14"),
            format!("{path}#Server::listen"),
            format!("{path}::test_listen"),
            format!("{folder}\\{name}"),
            format!(".\\{folder}\\{name}:1"),
            format!(" {path} "),
            folder.to_owned(),
            format!("{folder}/"),
            format!("{folder}/*"),
            format!("{folder}/**"),
            "*.js".to_owned(),
            ".".to_owned(),
        ] {
            assert!(shares(&repo, &spelling, path), "{spelling}");
        }
    }
    let below = repo.in_dir("src");
    assert!(shares(&below, "server.js", "../src/server.js"));
    assert!(shares(&below, ".", &format!("{top}/src/new.js")));
    assert!(!shares(&below, "*.js", "../index.js"));
}

#[test]
fn folders_and_globs_share_what_could_lie_in_both() {
    let repo = Repo::project();
    repo.write("app/[id]/page.tsx", "");
    for (one, other, expected) in [
        ("src/", "**/*.js", true),
        ("src", "src/*.test.js", true),
        ("src/a*.js", "src/*z.js", true),
        ("src/**/b.js", "**/deep/*.js", true),
        ("src/[a-c].js", "src/[c-e].js", true),
        ("v1.2", "v1.2/notes.md", true),
        ("app/[id]/page.tsx", "app/\\[id\\]/", true),
        ("app/[id]/page.tsx", "app/*/page.tsx", true),
        ("new/[id].tsx", "new/[id].tsx:3", true),
        ("app/[id]/page.tsx", "app/[uid]/page.tsx", false),
        ("src/[a-c].js", "src/[d-e].js", false),
        ("src/*.js", "src/*.css", false),
        ("src/*.js", "src/deep/", false),
        ("src/", "src2/", false),
        ("src/server.js", "src/server.json", false),
        ("**/*.js", "NEW.md", false),
        ("docs/C#.md", "docs/C", false),
        ("src/Server.js", "src/server.js", false),
    ] {
        assert_eq!(shares(&repo, one, other), expected, "{one} and {other}");
        assert_eq!(shares(&repo, other, one), expected, "{other} and {one}");
    }
    repo.git(&["config", "core.ignorecase", "true"]);
    assert!(shares(&repo, "src/Server.js", "src/server.js"));
    repo.plan("x", &[task("a", "src/*.{js,ts}", &[])]).exits(1).notes("no braces");
    repo.plan("x", &[task("a", " ", &[])]).exits(1).notes("blank");
}

#[cfg(unix)]
#[test]
fn a_new_file_behind_a_link_is_the_file_that_the_link_leads_to() {
    let repo = Repo::project();
    std::os::unix::fs::symlink("src", repo.dir.join("source")).unwrap();
    assert!(shares(&repo, "source/new.js", "src/new.js"));
}

#[test]
fn a_task_stays_the_same_when_its_work_has_made_its_folder() {
    let repo = Repo::project();
    repo.plan("x", &[task("a", "lib", &[])]).success();
    repo.take("x");
    repo.write("lib/new.js", "");
    assert_eq!(repo.report("x/a", &plain_report()).json()["outside"], json!([]));
    repo.plan("x", &[task("a", "lib", &[]), task("b", "b.js", &[])]).success().says("a: done");
}
