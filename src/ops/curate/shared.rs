//! The notes that several of a person's projects share, which may belong in their global store.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use crate::error::Result;
use crate::git::project_of;
use crate::memory::{Change, Memory, Scope};
use crate::model::Claim;
use crate::ops::notes;
use crate::ops::notes::write::Request;
use crate::ops::usage::feedback::open_project;
use crate::search::fulltext::Analyzer;
use crate::search::index::{ALIKE_NOTES, Catalog, overlap, terms_of};
use crate::sessions::Store;

const LEAST_PROJECTS: usize = 3;
/// Of each project. Every note is compared with every other.
const MOST_NOTES: usize = 500;

#[derive(Serialize)]
pub struct Offer {
    pub subject: String,
    pub predicate: String,
    pub object: String,
    pub projects: Vec<String>,
}

/// The projects are those of the stored sessions, and the current one.
pub fn offers(global: &Memory) -> Result<Vec<Offer>> {
    global.caller.require_person("curate --global")?;
    let mut projects = BTreeSet::from_iter(Store::open_or_empty()?.project_folders()?);
    projects.extend(project_of(&global.current_dir).map(|top| top.to_string_lossy().into_owned()));
    let mut analyzer = Analyzer::new();
    let mut terms = |claim: &Claim| terms_of(&mut analyzer, claim);
    let mut notes = Vec::new();
    let mut origins = BTreeMap::new();
    for project in &projects {
        let Some(memory) = open_project(project, global.now)? else { continue };
        let view = memory.view(&Scope::default())?;
        if view.base.is_none() {
            continue;
        }
        let origin = memory.git.config("remote.origin.url");
        origins.insert(project, origin.unwrap_or_else(|| project.clone()));
        let catalog = Catalog::open(&view)?;
        let accepted =
            notes::notes(&view, &catalog, MOST_NOTES, |_, note| note.state.is_accepted())?;
        for note in accepted {
            notes.push((project, terms(&note.claim), note.claim));
        }
    }
    // What the person has taken out of the global store is not offered again.
    let mut known = Vec::new();
    for key in global.view(&Scope::default())?.scan()? {
        known.extend(key?.standings.iter().map(|note| terms(&note.claim)));
    }
    let is_alike = |one: &_, other: &_| overlap(one, other) >= ALIKE_NOTES;
    let mut offers = Vec::new();
    for (_, own, claim) in &notes {
        let twins = notes.iter().filter(|(_, theirs, _)| is_alike(own, theirs));
        let holders: BTreeSet<&String> = twins.map(|(project, _, _)| *project).collect();
        // Clones of one repository share every note, and count as one project.
        let memories: BTreeSet<_> = holders.iter().map(|project| &origins[project]).collect();
        if memories.len() >= LEAST_PROJECTS && !known.iter().any(|old| is_alike(own, old)) {
            let Claim { subject, predicate, object } = claim.as_ref().clone();
            offers.push(Offer {
                subject,
                predicate,
                object,
                projects: holders.into_iter().cloned().collect(),
            });
            known.push(own.clone());
        }
    }
    Ok(offers)
}

pub fn accept(global: &Memory, Offer { subject, predicate, object, .. }: Offer) -> Result<Change> {
    notes::write(global, vec![Request { subject, predicate, object, ..Request::default() }])
}
