//! Putting an entry's details into an observation.

use crate::code::anchors::{Citation, Code, scope};
use crate::loremd::{Cite, Details, Origin};
use crate::memory::Memory;
use crate::model::caller::Agent;
use crate::model::{Anchor, Area, Byline, Observed};
use crate::ops::notes::batch::parse_scale;
use crate::support::dates;

/// Sets all but the cue. `old` is what the observation says so far, and `code` what the entry is about.
pub fn details(
    memory: &Memory,
    code: &Code<'_>,
    observed: &mut Observed,
    old: &Details,
    new: &Details,
) {
    let date = |date: &Option<String>| dates::to_stored(date.as_deref()?).ok();
    observed.valid_from = date(&new.valid_from);
    observed.until = date(&new.until);
    observed.falsifier.clone_from(&new.falsifier);
    observed.on.clone_from(&new.on);
    observed.test.clone_from(&new.test);
    observed.scale =
        new.origin.scale.as_deref().and_then(|scale| parse_scale(scale).ok()).or(observed.scale);
    observed.package = new.origin.package.clone().or(observed.package.take());
    if new.scope != old.scope {
        observed.scope = new.scope.iter().map(|pattern| area(code, pattern)).collect();
    }
    if new.cites != old.cites {
        observed.evidence =
            new.cites.iter().filter_map(|cite| anchor(memory, code, cite)).collect();
        observed.carry_from(Default::default());
    } else if !new.scope.is_empty() {
        observed.evidence.retain(|anchor| !anchor.named);
    }
}

/// A place that somebody has typed is cited as the code has it. One that is not there cites nothing.
fn anchor(memory: &Memory, code: &Code<'_>, cite: &Cite) -> Option<Anchor> {
    if let Some(anchor) = cite.anchor() {
        return Some(anchor);
    }
    let citation = Citation::parse(&memory.git, code, memory.top(), &cite.place).ok()?;
    Some(citation.anchor)
}

fn area(code: &Code<'_>, pattern: &str) -> Area {
    let example = code.listing().iter().find(|file| scope::covers(pattern, &file.path));
    let example = example.map_or(pattern, |file| &file.path);
    Area { pattern: pattern.to_owned(), example: example.to_owned() }
}

/// Names the agent that wrote the entry, so that its session can be blamed and reverted.
pub fn writer(byline: &mut Byline, origin: &Origin) {
    let Some(name) = &origin.agent else { return };
    let agent = Agent::new(name, origin.session.as_deref(), None);
    byline.agent = Some(agent.name);
    byline.session = Some(agent.session);
}
