//! Credentials stay out, and ordinary notes get in.

use std::os::unix::fs::symlink;

use crate::team::{MAIN, Team};
use crate::world::Repo;

/// Built from pieces, so that no scanner takes this file for a leak.
pub fn random_value() -> String {
    ["q7Wm2Zr9", "Lk4TbX0v", "Hn5JcY3d"].concat()
}

/// Only the frozen rules take it for a key.
fn placeholder() -> String {
    format!("Put sk-ant-api03-{} in .env", "x".repeat(24))
}

fn holds(repo: &Repo, rev: &str, text: &str) -> bool {
    !repo.git(&["log", "--format=%h", "--text", "-S", text, rev]).is_empty()
}

#[test]
fn a_claim_is_judged_whole_and_through_markdown() {
    let (repo, value) = (Repo::project(), random_value());
    insta::assert_snapshot!(repo.lore(&["write", "prod db", "password", &value]), @r"
    --- stderr
    error: the claim holds what looks like a credential (a password)
    hint: memory is shared and permanent: say where the secret is kept, and leave its value out
    --- exit 1
    ");
    repo.lore(&["write", "db", "note", &format!("**API key**: `{value}`")]).exits(1);
    let id = repo.learn(&["db", "password", "in the vault, as prod/db/main-2024"]);
    repo.lore(&["supersede", &id, &value]).exits(1);
    let id = repo.learn(&["build", "value", &value]);
    repo.lore(&["rename", &id, "DB_PASSWORD"]).exits(1);
    repo.lore(&["export"]).success();
    repo.write(
        ".lore.md",
        repo.read(".lore.md") + &format!("\n* **db**: the password is {value}\n"),
    );
    assert!(repo.lore(&["import"]).exits(1).stderr.contains("looks like a credential"));
    assert_eq!(repo.live().len(), 2);
}

#[test]
fn a_file_for_credentials_is_quoted_only_once_it_is_committed() {
    let repo = Repo::project();
    repo.write(
        ".lore.toml",
        "[[pattern]]\nfiles = \"*.env\"\nregex = 'HOST=(\\w+)'\nsubject = \"$1\"\n",
    );
    repo.commit_all("Add a pattern");
    for path in [".env", "deploy/prod.env", "prod.tfvars", "local"] {
        repo.write(path, "HOST=backstage\n");
    }
    symlink(".env", repo.dir.join("settings")).unwrap();
    symlink("local", repo.dir.join(".envrc")).unwrap();
    insta::assert_snapshot!(repo.lore(&["write", "a", "b", "c", "--file", ".env:1"]), @r"
    --- stderr
    error: .env is a file for credentials that is not committed, so it is never quoted
    hint: cite the code that reads the setting, or write the note without `--file`
    --- exit 1
    ");
    for path in ["deploy/prod.env", "prod.tfvars", "settings", ".envrc"] {
        assert!(
            repo.lore(&["write", "a", "b", "c", "--file", path])
                .exits(1)
                .stderr
                .contains("never quoted")
        );
    }
    repo.lore(&["ingest"]).success();
    repo.lore(&["import", "--from", "instructions", "settings"]).success();
    assert!(!holds(&repo, MAIN, "backstage"));

    repo.commit_all("Share the settings");
    let id = repo.learn(&["a", "b", "c", "--file", ".env"]);
    repo.git(&["rm", "-q", "--cached", ".env"]);
    repo.git(&["commit", "-qm", "Keep the settings private"]);
    repo.write(".env", "HOST=backstage\nPIN=private\n");
    assert!(repo.lore(&["verify", "--accept", &id]).exits(1).stderr.contains("never quoted"));
    assert!(!holds(&repo, MAIN, "PIN="));
}

#[test]
fn a_placeholder_reaches_the_team_by_every_route() {
    let team = Team::new();
    let dev = &team.dev;
    let agent = dev.as_agent("scout");
    dev.typed("policy review after").success();
    dev.write("Makefile", format!("key:\n\techo {}\n", placeholder()));
    dev.write(".lore.md", dev.read(".lore.md") + &format!("\n* **hand**: {}\n", placeholder()));
    dev.commit_all("Add by hand");
    dev.git(&["push", "-q", "origin", "main"]);
    agent.learn(&["shared", "note", &format!("So: {}", placeholder()), "--file", "Makefile:2"]);
    dev.git(&["switch", "-qc", "topic"]);
    agent.learn(&["proposed", "note", &placeholder()]);
    for (who, command) in [(dev, "ingest"), (&agent, "propose"), (&agent, "sync --agent scout")] {
        if command.starts_with("sync") {
            dev.commit_all("Propose");
            dev.git(&["push", "-q", "origin", "topic"]);
        }
        let output = who.typed(command).success();
        assert!(!output.stderr.contains("credential"), "{output}");
    }
    team.remote.git(&["rev-parse", "--verify", "refs/lore/agent/scout"]);
    let known = team.member("new").live();
    for title in ["hand", "shared", "proposed", "Makefile"] {
        let has_it = |claim: &String| claim.contains(title) && claim.contains("sk-ant");
        assert!(known.iter().any(has_it), "{title}: {known:#?}");
    }
}

#[test]
fn a_committed_file_that_the_release_accepted_starts_a_clone() {
    let team = Team::unshared();
    let entry = format!("\n* **db**: the password is {}\n", random_value());
    team.dev.write(".lore.md", team.dev.read(".lore.md") + &entry);
    team.dev.commit_all("Add by hand");
    assert!(team.dev.lore(&["import"]).success().stderr.contains("git lore purge"));
    team.dev.git(&["push", "-q", "origin", "main"]);
    assert_eq!(team.plain_clone("fresh").live().len(), 2);
}
