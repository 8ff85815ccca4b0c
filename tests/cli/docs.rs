//! The commands that the README and the manual show are run as they stand, with no step added.

use std::path::{Path, PathBuf};

use crate::world::{Repo, World};

const TOP: &str = env!("CARGO_MANIFEST_DIR");
const README: &str = include_str!("../../README.md");
const CONCEPTS: &str = include_str!("../../docs/concepts.md");

/// Blocks that build or install, which `.ci/install` and `release/try` run.
const RUN_ELSEWHERE: [&str; 3] = ["cargo ", "pipx ", "tar -x"];

/// Every page below `docs/`.
fn pages() -> Vec<PathBuf> {
    let files = walkdir::WalkDir::new(Path::new(TOP).join("docs")).into_iter();
    files.map(|file| file.unwrap().into_path()).filter(|path| path.is_file()).collect()
}

/// The page's fenced blocks in that language, in order.
fn blocks<'a>(page: &'a str, language: &str) -> Vec<&'a str> {
    let fence = format!("```{language}\n");
    page.split(&fence).skip(1).map(|rest| rest.split("```").next().unwrap()).collect()
}

/// Runs a page's `sh` blocks in order, and returns how many there were.
fn run_examples(shell: &Repo, name: &str, page: &str) -> usize {
    let mut scripts = blocks(page, "sh");
    scripts.retain(|script| !RUN_ELSEWHERE.iter().any(|sign| script.contains(sign)));
    for script in &scripts {
        let output = shell.run("bash", &["-o", "pipefail", "-exc", script], "");
        assert_eq!(output.code, 0, "{name}:\n{output}");
    }
    scripts.len()
}

/// The example project, as the first block of `concepts.md` makes it.
fn example_project() -> Repo {
    let folder = World::new().dir("example");
    folder.run("bash", &["-ec", blocks(CONCEPTS, "sh")[0]], "").success();
    folder.in_dir("shop")
}

#[test]
fn every_shell_block_runs() {
    let [_make, set_up] = blocks(CONCEPTS, "sh")[..] else {
        panic!("concepts.md should make the example project and set it up, and no more");
    };
    let mut count = 0;
    for path in pages().into_iter().filter(|path| !path.ends_with("concepts.md")) {
        let page = std::fs::read_to_string(&path).unwrap();
        let name = path.display().to_string();
        let has_transcript = !blocks(&page, "console").is_empty();
        assert_eq!(has_transcript, path.ends_with("tutorial.md"), "no test compares {name}");
        if blocks(&page, "sh").is_empty() {
            continue;
        }
        let project = example_project();
        project.run("bash", &["-ec", set_up], "").success();
        count += run_examples(&project, &name, &page);
    }
    assert!(count > 50, "only {count} blocks were found");
}

#[test]
fn the_note_of_the_readme_reaches_a_teammates_running_agent() {
    let [set_up, learn, _install] = blocks(README, "sh")[..] else {
        panic!("the README has a block that no test runs");
    };
    let ann = example_project();
    ann.run("bash", &["-ec", set_up], "").success();

    // "A teammate" with "their running agent".
    ann.plain("clone -q ../origin.git ../teammate");
    let bob = ann.in_dir("../teammate");
    crate::hook::told(&bob, "claude-code", crate::hook::start("startup"));

    ann.run("bash", &["-ec", learn], "").success();
    assert!(ann.plain("diff").contains(blocks(README, "diff")[0]));

    // "After the merge, a teammate pulls and asks".
    ann.commit_all("Fix the tests");
    ann.plain("push -q origin HEAD:main");
    bob.plain("pull -q");
    let prompt = README.split("running agent \"").nth(1).unwrap().split('"').next().unwrap();
    let payload = serde_json::json!({"hook_event_name": "UserPromptSubmit", "prompt": prompt});
    let expected = blocks(README, "text")[0].trim_end();
    assert_eq!(crate::hook::told(&bob, "claude-code", payload), expected);
}

/// The world's clock ticks once for each command, so even the commit ids on the page are checked.
#[test]
fn the_tutorial_shows_what_its_commands_print() {
    let page = include_str!("../../docs/tutorial.md");
    let mut shell = World::new().dir("tutorial");
    let mut count = 0;
    let mut wrong = String::new();
    for block in blocks(page, "console") {
        let mut transcript = String::new();
        for command in block.lines().filter_map(|line| line.strip_prefix("$ ")) {
            transcript.push_str(&format!("$ {command}\n"));
            count += 1;
            if let Some(folder) = command.strip_prefix("cd ") {
                shell = shell.in_dir(folder);
                continue;
            }
            // A terminal shows both streams, in the order in which they were written.
            let script = format!("exec 2>&1; {command}");
            let output = shell.run("bash", &["-c", &script], "");
            let code = if output.stdout.starts_with("error: ") { 1 } else { 0 };
            assert_eq!(output.code, code, "$ {command}\n{output}");
            transcript.push_str(&output.stdout);
        }
        if transcript != block {
            wrong += &format!("the page shows:\n{block}\nbut this comes:\n{transcript}\n");
        }
    }
    assert!(wrong.is_empty(), "{wrong}");
    assert!(count > 30, "only {count} commands were found");
}

#[test]
fn every_link_between_pages_leads_somewhere() {
    let at_the_top = ["README.md", "CHANGELOG.md"].map(|name| Path::new(TOP).join(name));
    for page in pages().into_iter().chain(at_the_top) {
        let text = std::fs::read_to_string(&page).unwrap();
        for link in text
            .split("](")
            .skip(1)
            .filter_map(|rest| rest.split(')').next())
            .filter(|link| !link.contains("://"))
        {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = std::fs::read(if file.is_empty() {
                page.clone()
            } else {
                page.with_file_name(file)
            });
            let slug = |heading: &str| {
                heading
                    .to_lowercase()
                    .replace(' ', "-")
                    .replace(|c: char| !c.is_alphanumeric() && c != '-', "")
            };
            let has_anchor = |text: Vec<u8>| {
                String::from_utf8_lossy(&text).lines().any(|line| {
                    line.starts_with('#') && slug(line.trim_start_matches(['#', ' '])) == anchor
                })
            };
            assert!(
                target.is_ok_and(|text| anchor.is_empty() || has_anchor(text)),
                "{}: {link}",
                page.display()
            );
        }
    }
}
