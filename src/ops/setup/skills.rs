//! The skills that teach an agent the commands and the work loop.

use std::path::Path;

use crate::harness::{self, Harness, Support};

const EVERYDAY: [(&str, &str); 2] = [
    ("git-lore", include_str!("skills/git-lore.md")),
    ("lore-remember", include_str!("skills/remember.md")),
];

const WORK: [(&str, &str); 4] = [
    ("lore-spec", include_str!("skills/spec.md")),
    ("lore-implement", include_str!("skills/implement.md")),
    ("lore-review", include_str!("skills/review.md")),
    ("lore-retro", include_str!("skills/retro.md")),
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Skills {
    Everyday,
    WithWorkLoop,
}

/// A place in a skill whose words depend on whether the harness has subagents.
struct Gap {
    mark: &'static str,
    with_subagents: &'static str,
    alone: &'static str,
}

const GAPS: [Gap; 3] = [
    Gap {
        mark: "{research}",
        with_subagents: "Give them to one subagent for each question.",
        alone: "Follow them yourself, for one question at a time.",
    },
    Gap {
        mark: "{work}",
        with_subagents: "Start a subagent for each task that is ready, up to four at once. Tell each to run\n   `git lore work next SLUG --take` once, and to do as it says. If `git lore work next SLUG` names a model, use that.",
        alone: "Take one task at a time with `git lore work next SLUG --take`, and do it yourself.",
    },
    Gap {
        mark: "{review}",
        with_subagents: "Give that output to a subagent that did not write the change.",
        alone: "Read the change through each lens yourself.",
    },
];

/// Each skill's path and text. `first` is the path of the skill `git-lore`.
pub fn for_harness(
    harness: &Harness,
    first: &str,
    skills: Skills,
) -> impl Iterator<Item = (String, String)> {
    let has_subagents = matches!(harness.abilities.subagent, Support::Full | Support::Partial);
    let work: &[_] = if skills == Skills::WithWorkLoop { &WORK } else { &[] };
    EVERYDAY.iter().chain(work).map(move |(name, template)| {
        let mut text = (*template).to_owned();
        for gap in &GAPS {
            let words = if has_subagents { gap.with_subagents } else { gap.alone };
            text = text.replace(gap.mark, words);
        }
        (path_of(name, first), text)
    })
}

fn path_of(name: &str, first: &str) -> String {
    first.replace("/git-lore/", &format!("/{name}/"))
}

/// Whether the checkout has a skill of the work loop, for any harness and from any release.
pub fn project_has_work_loop(top: &Path) -> bool {
    let has_any = |harness: &Harness| {
        WORK.iter().any(|(name, _)| top.join(path_of(name, harness.skill)).is_file())
    };
    harness::all().any(has_any)
}

/// The same for what `setup --global` writes.
pub fn user_has_work_loop() -> bool {
    let has = |harness: &Harness, name: &str| {
        let path = path_of(name, harness.user.skill);
        harness.user.locate(&path).is_some_and(|(top, rest)| top.join(rest).is_file())
    };
    harness::all().any(|harness| WORK.iter().any(|(name, _)| has(harness, name)))
}
