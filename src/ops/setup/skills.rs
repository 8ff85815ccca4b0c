//! The skills that teach an agent the commands and the work loop.

use crate::harness::{Harness, Support};

const SKILLS: [(&str, &str); 6] = [
    ("git-lore", include_str!("skills/git-lore.md")),
    ("lore-spec", include_str!("skills/spec.md")),
    ("lore-implement", include_str!("skills/implement.md")),
    ("lore-remember", include_str!("skills/remember.md")),
    ("lore-review", include_str!("skills/review.md")),
    ("lore-retro", include_str!("skills/retro.md")),
];

/// Each gap in a skill, with its words for a harness with subagents and for one without.
const GAPS: [[&str; 3]; 3] = [
    [
        "{research}",
        "Give them to one subagent for each question.",
        "Follow them yourself, for one question at a time.",
    ],
    [
        "{work}",
        "Start a subagent for each task that is ready, up to four at once. Tell each to run\n   `git lore work next SLUG --take` once, and to do as it says. If `git lore work next SLUG` names a model, use that.",
        "Take one task at a time with `git lore work next SLUG --take`, and do it yourself.",
    ],
    [
        "{review}",
        "Give that output to a subagent that did not write the change.",
        "Read the change through each lens yourself.",
    ],
];

/// Each skill's path and text. `first` is the path of the skill `git-lore`.
pub fn for_harness(harness: &Harness, first: &str) -> impl Iterator<Item = (String, String)> {
    let column = if harness.abilities.subagent == Support::None { 2 } else { 1 };
    SKILLS.iter().map(move |(name, text)| {
        let text =
            GAPS.iter().fold((*text).to_owned(), |text, gap| text.replace(gap[0], gap[column]));
        (first.replace("/git-lore/", &format!("/{name}/")), text)
    })
}
