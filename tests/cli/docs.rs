//! The commands that the README and the manual show are run as they stand.

use std::path::Path;

use crate::origin::Origin;
use crate::team::Team;
use crate::world::{Repo, World};

/// Blocks that build or install, which `.ci/install` and `release/try` run.
const RUN_ELSEWHERE: [&str; 3] = ["cargo ", "pipx ", "tar -x"];

/// A clone in a team, with the claim that `ID` stands for.
fn project() -> (Repo, String) {
    let team = Team::new();
    let repo = team.member("project");
    repo.write(".claude/settings.json", "{}\n");
    repo.write("AGENTS.md", "# Rules\n\nRun the tests first.\n");
    repo.commit_all("Add instructions");
    let id = repo.learn(&[
        "Releases",
        "pattern",
        "# Ship\n\nTag it.\n\n# Rollback\n\nPray.",
        "--file",
        "src/server.js:1-1",
    ]);
    (repo, id)
}

/// The block, after whatever the text around it takes for granted.
fn in_its_setting(block: &str) -> String {
    let conflict = "echo 'const ADMIN_PORT = 8080;' >>src/server.js; git commit -qam Admin
        LORE_SESSION=scout git lore write server port 3000 --file src/server.js:1-1
        LORE_SESSION=builder git lore write server port 8080 --file src/server.js:2-2
        git lore promote scout; git lore promote builder || [ $? = 2 ]";
    let settings = [("git lore resolve", conflict), ("../other", "git init -q ../other")];
    let setting =
        settings.into_iter().filter(|(sign, _)| block.contains(sign)).map(|(_, setting)| setting);
    // The tests of migration make other tools' stores, and run these.
    let lines = block.lines().filter(|line| {
        !line.contains("--from ") || line.contains("--from instructions") || line.contains("jsonl")
    });
    setting.chain(lines).map(|line| line.replace(" [PATH]", "") + "\n").collect()
}

#[test]
fn every_shell_block_runs() {
    let top = Path::new(env!("CARGO_MANIFEST_DIR"));
    let pages = std::fs::read_dir(top.join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let mut count = 0;
    for page in pages.chain([top.join("README.md")]) {
        let text = std::fs::read_to_string(&page).unwrap();
        let blocks = text.split("```sh\n").skip(1).map(|rest| rest.split("```").next().unwrap());
        for block in blocks.filter(|block| !RUN_ELSEWHERE.iter().any(|sign| block.contains(sign))) {
            let (repo, id) = project();
            let script = in_its_setting(block).replace(" ID", &format!(" {id}"));
            let output = repo.run("bash", &["-exc", &script], "yes\n");
            assert_eq!(output.code, 0, "{}:\n{output}", page.display());
            count += 1;
        }
    }
    assert!(count > 15, "only {count} blocks were found");
}

#[test]
fn the_note_of_the_readme_reaches_a_teammates_running_agent() {
    let page = include_str!("../../README.md");
    let blocks = |start: &'static str, end: &'static str| {
        page.split(start).skip(1).map(move |rest| rest.split(end).next().unwrap())
    };
    let mut scripts = blocks("```console\n", "```").map(|block| block.replace("$ ", ""));
    let origin = Origin::without_memory(World::new());
    let ann = origin.plain_clone("ann", &[]);
    ann.write("Makefile", "db:\n\tdocker compose up -d postgres\n");
    ann.write(".claude/settings.json", "{}\n");
    ann.commit_all("Add a database");
    ann.plain("push -q -u origin main");
    ann.run("bash", &["-ec", &scripts.next().unwrap()], "").success();
    let bob = origin.plain_clone("bob", &[]);
    bob.typed("list").success();
    crate::hook::told(&bob, "claude-code", crate::hook::start("startup"));

    ann.plain("switch -q -c fix");
    ann.agent().run("bash", &["-ec", &scripts.next().unwrap()], "").success();
    assert!(ann.plain("diff").contains(blocks("```diff\n", "```").next().unwrap()));
    ann.commit_all("Fix the tests");
    ann.plain("push -q origin HEAD:main");
    bob.plain("pull -q");
    let prompt = blocks("another agent \"", "\"").next().unwrap();
    let payload = serde_json::json!({"hook_event_name": "UserPromptSubmit", "prompt": prompt});
    let expected = blocks("```text\n", "\n```").next().unwrap();
    assert_eq!(crate::hook::told(&bob, "claude-code", payload), expected);
}

/// The world's clock ticks once for each command, so even the commit ids on the page are checked.
#[test]
fn the_tutorial_shows_what_its_commands_print() {
    let page = include_str!("../../docs/tutorial.md");
    let blocks = page.split("```console\n").skip(1).map(|rest| rest.split("```").next().unwrap());
    let mut shell = World::new().dir("tutorial");
    let (mut count, mut wrong) = (0, String::new());
    for block in blocks {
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
            // That clock is long past, so every draft seems old.
            let lines = output.stdout.split_inclusive('\n');
            transcript.extend(lines.filter(|line| !line.contains("(`git lore gc`)")));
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
    let top = Path::new(env!("CARGO_MANIFEST_DIR"));
    let pages = std::fs::read_dir(top.join("docs")).unwrap().map(|entry| entry.unwrap().path());
    for page in pages.chain(["README.md", "CHANGELOG.md"].map(|name| top.join(name))) {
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
