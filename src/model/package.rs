//! Which package of a monorepo a value is about. Values about different packages are no rivals.

use super::{Cardinality, Event, Key, Observed, Standing};

/// The package of a note that is about the whole of a monorepo.
pub const TOP: &str = ".";

/// What observations say about where their claim applies.
pub struct Whereabouts<'a> {
    packages: Vec<&'a str>,
    /// What those without a package cite.
    paths: Vec<&'a str>,
}

impl<'a> Whereabouts<'a> {
    pub fn of(observations: impl IntoIterator<Item = &'a Observed>) -> Self {
        let mut packages = Vec::new();
        let mut paths = Vec::new();
        for observed in observations {
            match &observed.package {
                Some(package) => packages.push(package.as_str()),
                None => paths.extend(observed.cited_paths()),
            }
        }
        Self { packages, paths }
    }

    /// A value that says nothing of its place is apart from none.
    fn is_apart_from(&self, other: &Self) -> bool {
        let is_unknown = |side: &Self| side.packages.is_empty() && side.paths.is_empty();
        let both_lie_outside = !self.paths.is_empty() && !other.paths.is_empty();
        !(is_unknown(self)
            || is_unknown(other)
            || both_lie_outside
            || self.has_part_of(other)
            || other.has_part_of(self))
    }

    fn has_part_of(&self, other: &Self) -> bool {
        self.packages.iter().any(|package| {
            other.packages.contains(package) || other.paths.iter().any(|path| holds(package, path))
        })
    }

    /// Whether it is about nothing but its packages.
    pub fn is_confined(&self) -> bool {
        self.paths.is_empty() && !self.packages.contains(&TOP)
    }

    pub fn packages(&self) -> &[&'a str] {
        &self.packages
    }
}

pub fn holds(package: &str, path: &str) -> bool {
    package == TOP || path.strip_prefix(package).is_some_and(|rest| rest.starts_with('/'))
}

impl Key {
    pub fn whereabouts<'a>(&'a self, standing: &'a Standing) -> Whereabouts<'a> {
        Whereabouts::of(self.basis(standing).filter_map(Event::observed))
    }

    /// Whether two values of a `one` key are about different packages.
    pub fn are_apart(&self, one: &Standing, other: &Standing) -> bool {
        self.traits.has_packages
            && self.cardinality == Cardinality::One
            && self.whereabouts(one).is_apart_from(&self.whereabouts(other))
    }

    /// The same, for a value and a new observation.
    pub fn is_apart(&self, standing: &Standing, new: &Observed) -> bool {
        (self.traits.has_packages || new.package.is_some())
            && self.cardinality == Cardinality::One
            && self.whereabouts(standing).is_apart_from(&Whereabouts::of([new]))
    }
}
