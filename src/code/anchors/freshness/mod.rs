//! Whether a claim still holds for the code at hand.

mod arrival;
mod churn;
mod cited_lines;
mod judge;
mod judgement;

use std::borrow::Cow;
use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeSet, HashMap};

use jiff::Timestamp;

pub use self::judge::MOST_RENEWALS;
pub use self::judgement::{AnchorKind, Freshness, Located};
use super::packages::Packages;
use super::prose::Resolver;
use super::reach::Revisions;
use super::{Code, locate};
use crate::git::Oid;
use crate::model::policy::Review;
use crate::model::{Anchor, Claim, ClaimId, Event, Key, Observed, Standing, lines};
use crate::store::View;
use crate::store::origin::Origins;

pub struct Checker<'a> {
    code: Code<'a>,
    now: Timestamp,
    revisions: Revisions<'a>,
    names: Resolver,
    packages: Packages,
    origins: RefCell<Option<Origins<'a>>>,
    /// The cited lines that have been looked for.
    lines_by_hash: RefCell<HashMap<String, Option<String>>>,
    source_of_lines: Option<Oid>,
    /// Without one, no renewal counts.
    reader: Option<Reader>,
}

/// Who is served, which decides whose renewals count.
struct Reader {
    agent: Option<String>,
    email: OnceCell<Option<String>>,
    review: OnceCell<Review>,
}

impl<'a> Checker<'a> {
    pub fn new(code: Code<'a>, now: Timestamp) -> Self {
        Self {
            code,
            now,
            revisions: Revisions::default(),
            names: Resolver::default(),
            packages: Packages::default(),
            origins: RefCell::default(),
            lines_by_hash: RefCell::default(),
            source_of_lines: None,
            reader: None,
        }
    }

    /// Judges as a person is served, or else as the named agent of this clone's user is.
    pub fn for_reader(self, agent: Option<String>) -> Self {
        let reader = Reader { agent, email: OnceCell::new(), review: OnceCell::new() };
        Self { reader: Some(reader), ..self }
    }

    /// The team's policy. Memory that cannot be read has the strict one.
    pub fn review(&self) -> Review {
        let Some(reader) = &self.reader else { return Review::Before };
        let read =
            || View::of_main(self.code.git).and_then(|main| main.review()).unwrap_or_default();
        *reader.review.get_or_init(read)
    }

    /// Whether the reader is the agent that made the event, and runs for the same person.
    pub fn is_readers_own(&self, event: &Event) -> bool {
        let Some(reader) = &self.reader else { return false };
        if reader.agent.is_none() || reader.agent != event.writer.agent {
            return false;
        }
        let read_email = || self.code.git.identity().ok().map(|(author, _)| author.email);
        let email = reader.email.get_or_init(read_email);
        email.as_ref().is_some_and(|email| event.is_authored_by(email))
    }

    /// Whether all of the event's evidence holds.
    pub fn holds(&self, event: &Event, claim: ClaimId) -> bool {
        event.evidence().iter().all(|anchor| self.locate(anchor, event, claim).holds)
    }

    /// Where each piece of the event's evidence is now.
    pub fn locate_all(&self, event: &Event, claim: ClaimId) -> Vec<Located> {
        event.evidence().iter().map(|anchor| self.locate(anchor, event, claim)).collect()
    }

    pub fn code(&self) -> &Code<'a> {
        &self.code
    }

    /// The packages that the claim is about, by the names that they have now.
    pub fn packages_of(&self, key: &Key, standing: &Standing) -> Vec<String> {
        if !key.traits.has_packages {
            return Vec::new();
        }
        let whereabouts = key.whereabouts(standing);
        if !whereabouts.is_confined() {
            return Vec::new();
        }
        let now = |old: &&str| self.code.renamed_folder(old).unwrap_or_else(|| old.to_string());
        Vec::from_iter(BTreeSet::from_iter(whereabouts.packages().iter().map(now)))
    }

    /// The package that all of the paths lie in, if they do.
    pub fn package_of<'p>(&self, paths: impl IntoIterator<Item = &'p str>) -> Option<String> {
        let top = self.code.git.work_tree()?;
        let mut packages = paths.into_iter().map(|path| self.packages.of(top, path));
        let first = packages.next()??;
        if packages.all(|other| other == Some(first)) { Some(first.to_owned()) } else { None }
    }

    /// Anchors for the paths and symbols that the claim names and the code has.
    pub fn prose_anchors(&self, claim: &Claim) -> Vec<Anchor> {
        self.names.anchors(&self.code, claim)
    }

    /// Notes where the default branch is, and which anchors it has too. Once the event's own branch
    /// is gone, or in a shallow clone, nothing else can show that.
    pub fn relate_to_default(&self, event: &mut Event<Observed>, claim: ClaimId) {
        let git = self.code.git;
        if event.body.evidence.is_empty() && event.body.scope.is_empty() {
            return;
        }
        let Some(default) = self.revisions.default_branch(&self.code) else { return };
        if self.code.branch.as_ref() == Some(&default.name) {
            return;
        }
        let there = self.revisions.at(&self.code, Some(default.tip));
        for anchor in &mut event.body.evidence {
            anchor.shared = locate::in_own_file(&there, anchor, claim).is_ok();
        }
        let local = git.read_ref(&format!("refs/heads/{}", default.name)).ok().flatten();
        let ahead = local.filter(|local| self.revisions.is_ancestor(git, default.tip, *local));
        event.code.base = Some(ahead.unwrap_or(default.tip).to_string());
    }

    /// The anchor at its file's new path. What is derived names its old one, and so stays.
    fn in_renamed_folder(&self, anchor: &Anchor) -> Option<Anchor> {
        if anchor.derived {
            return None;
        }
        let path = self.code.moved_path(&anchor.path)?;
        self.code.finder.note_found(&path);
        Some(Anchor { path, ..anchor.clone() })
    }

    fn locate(&self, anchor: &Anchor, event: &Event, claim: ClaimId) -> Located {
        let mut moved = None;
        let found = locate::in_own_file(&self.code, anchor, claim).or_else(|mut problem| {
            self.code.finder.reads.borrow_mut().history = true;
            moved = self.in_renamed_folder(anchor);
            if let Some(moved) = &moved {
                match locate::in_own_file(&self.code, moved, claim) {
                    Ok(location) => return Ok(location),
                    Err(problem_there) => problem = problem_there,
                }
            }
            let cited_commit = self.code.git.known_commit(event.cited_at().commit);
            let then = self.revisions.at(&self.code, cited_commit);
            let anchor = match anchor.lines_hash {
                Some(_) => self.with_lines(anchor, event, claim),
                None => Cow::Borrowed(anchor),
            };
            locate::in_other_files(&self.code, &then, &anchor, claim).ok_or(problem)
        });
        let (path, (start, end)) = match &found {
            Ok(location) => (&location.path, location.lines.unzip()),
            Err(_) => (&moved.as_ref().unwrap_or(anchor).path, (anchor.start, anchor.end)),
        };
        let snippet = match start.zip(end) {
            Some(span) if found.is_ok() && anchor.lines_hash.is_some() => {
                self.code.read(path).map(|text| lines::slice(&text, span).to_owned())
            }
            Some(_) if found.is_ok() => anchor.quoted_lines().map(str::to_owned),
            _ => self.with_lines(anchor, event, claim).quoted_lines().map(str::to_owned),
        };
        Located {
            path: path.clone(),
            start,
            end,
            holds: found.is_ok(),
            kind: AnchorKind::of(anchor),
            symbol: anchor.symbol.clone(),
            problem: found.err(),
            snippet,
        }
    }
}
