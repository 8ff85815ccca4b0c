//! Which expressions are routers, where the file mounts them, and so the full path of each route.

use std::collections::HashMap;
use std::ops::Range;

use tree_sitter::Node;

use super::{Meaning, SourceFile, identifiers, parts};

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Framework {
    /// Mounting copies a router's routes, and so misses those added later.
    pub copies_routes: bool,
    /// The route `/` of a mounted router is its prefix, with no slash after it.
    pub trims_root: bool,
}

pub enum RouterStep<'a> {
    /// It makes a router, with this prefix.
    New(Framework, &'a str),
    /// It gives the router that the node gives.
    Same(Node<'a>),
    /// The same, for routes under a longer prefix.
    Under(Node<'a>, &'a str),
}

#[derive(Clone)]
pub struct Router {
    pub framework: Framework,
    pub prefix: String,
    /// The node that made it.
    origin: usize,
}

struct Mount {
    /// The parent's origin and the prefix there, if the file shows both.
    place: Option<(usize, String)>,
    /// The code that runs after it.
    afterwards: Range<usize>,
}

/// A route as its own router has it, before that is mounted anywhere.
struct Route<'a> {
    router: Router,
    method: &'static str,
    path: &'a str,
    at: Node<'a>,
}

#[derive(Default)]
pub struct Routes<'a> {
    routers: HashMap<usize, Option<Router>>,
    mounts: HashMap<usize, Vec<Mount>>,
    /// Code whose routes end up under a prefix that cannot be worked out.
    obscured: Vec<Range<usize>>,
    found: Vec<Route<'a>>,
}

/// The method as claims spell it, for a word that names one.
pub fn http_method(word: &str) -> Option<&'static str> {
    ["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS", "TRACE"]
        .into_iter()
        .find(|method| method.eq_ignore_ascii_case(word))
}

pub const ANY_METHOD: &str = "ANY";

impl Router {
    /// The router that the node makes.
    pub fn new(framework: Framework, at: Node) -> Self {
        Self { framework, prefix: String::new(), origin: at.id() }
    }
}

impl<'a> SourceFile<'a> {
    /// The router that the expression provably gives.
    pub fn router(&mut self, mut node: Node<'a>) -> Option<Router> {
        let mut chain = Vec::new();
        let mut router = loop {
            if let Some(known) = self.routes.routers.get(&node.id()) {
                break known.clone()?;
            }
            // Until proved otherwise, which also ends a cycle.
            self.routes.routers.insert(node.id(), None);
            let step = match node.kind() {
                "identifier" => match self.meaning(node)? {
                    Meaning::Value(value) => RouterStep::Same(*value),
                    _ => return None,
                },
                "parenthesized_expression" => RouterStep::Same(*parts(node).first()?),
                _ if let Some(value) = self.field_value(node) => RouterStep::Same(value),
                _ => (self.language.step)(self, node)?,
            };
            let (inner, prefix) = match step {
                RouterStep::New(framework, prefix) => {
                    chain.push((node.id(), prefix));
                    break Router::new(framework, node);
                }
                RouterStep::Same(inner) => (inner, ""),
                RouterStep::Under(inner, prefix) => (inner, prefix),
            };
            chain.push((node.id(), prefix));
            node = inner;
        };
        for (id, prefix) in chain.into_iter().rev() {
            router.prefix = extended(&router.prefix, prefix)?;
            self.routes.routers.insert(id, Some(router.clone()));
        }
        Some(router)
    }

    pub fn route(&mut self, router: &Router, method: &'static str, path: &'a str, at: Node<'a>) {
        self.routes.found.push(Route { router: router.clone(), method, path, at });
    }

    /// A route whose whole path is known, in pieces with or without their slashes.
    pub fn serves(&mut self, method: &str, pieces: &[&str], at: Node) {
        let steps =
            pieces.iter().flat_map(|piece| piece.split('/')).filter(|step| !step.is_empty());
        let subject = format!("route:{method} /{}", steps.collect::<Vec<_>>().join("/"));
        self.state([&subject, "routed_in", self.path], at);
    }

    /// The child serves under the parent at the prefix. Without either, its routes are left out.
    pub fn mount(&mut self, child: Node<'a>, parent: Option<&Router>, prefix: Option<&str>) {
        let Some(router) = self.router(child) else { return self.obscure(child) };
        let place = parent
            .zip(prefix)
            .and_then(|(parent, prefix)| Some((parent.origin, extended(&parent.prefix, prefix)?)));
        let function = std::iter::successors(child.parent(), Node::parent)
            .find(|outer| outer.kind().contains("function"));
        let afterwards =
            child.end_byte()..function.map_or(usize::MAX, |function| function.end_byte());
        self.routes.add_mount(&router, Mount { place, afterwards });
    }

    /// Mounted code that is not itself a router may wrap or build any router that it mentions.
    fn obscure(&mut self, mounted: Node<'a>) {
        let mut pending = vec![mounted];
        while let Some(code) = pending.pop() {
            if self.routes.obscured.contains(&code.byte_range()) {
                continue;
            }
            self.routes.obscured.push(code.byte_range());
            let is_local = |node: Node| {
                node.kind() != "scoped_identifier" || self.text(node).starts_with("Self::")
            };
            for name in identifiers(code, is_local) {
                if let Some(router) = self.router(name) {
                    self.routes.add_mount(&router, Mount { place: None, afterwards: 0..0 });
                } else if let Some(Meaning::Value(source) | Meaning::Function(source)) =
                    self.meaning(name)
                {
                    pending.push(*source);
                }
            }
        }
    }

    pub(super) fn report_routes(&mut self) {
        let routes = std::mem::take(&mut self.routes);
        for route in &routes.found {
            for prefix in routes.prefixes_of(route) {
                if let Some(path) = route.path_below(&prefix) {
                    let subject = format!("route:{} {prefix}{path}", route.method);
                    self.state([&subject, "routed_in", self.path], route.at);
                }
            }
        }
    }
}

impl Routes<'_> {
    fn add_mount(&mut self, router: &Router, mount: Mount) {
        self.mounts.entry(router.origin).or_default().push(mount);
    }

    /// The whole prefix for each way in which the route's router is known to be mounted.
    fn prefixes_of(&self, route: &Route) -> Vec<String> {
        // Bounds the work on routers that are mounted in a cycle.
        const MOST_MOUNTS: usize = 64;
        let position = route.at.start_byte();
        if self.obscured.iter().any(|code| code.contains(&position)) {
            return Vec::new();
        }
        let mut prefixes = Vec::new();
        let mut pending = vec![(route.router.origin, route.router.prefix.clone())];
        for _ in 0..MOST_MOUNTS {
            let Some((origin, prefix)) = pending.pop() else { break };
            let Some(mounts) = self.mounts.get(&origin) else {
                prefixes.push(prefix);
                continue;
            };
            for Mount { place, afterwards } in mounts {
                let is_too_late =
                    route.router.framework.copies_routes && afterwards.contains(&position);
                if let Some((parent, outer)) = place
                    && !is_too_late
                {
                    pending.push((*parent, format!("{outer}{prefix}")));
                }
            }
        }
        prefixes
    }
}

impl Route<'_> {
    /// What follows the prefix. `None` if that is no path.
    fn path_below(&self, prefix: &str) -> Option<&str> {
        let is_root = self.path.is_empty() || self.path == "/" && self.router.framework.trims_root;
        if is_root && !prefix.is_empty() {
            Some("")
        } else if self.path.starts_with('/') {
            Some(self.path)
        } else {
            None
        }
    }
}

fn extended(prefix: &str, more: &str) -> Option<String> {
    if !more.is_empty() && !more.starts_with('/') {
        return None;
    }
    Some(format!("{prefix}{}", more.trim_end_matches('/')))
}
