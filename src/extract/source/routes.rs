//! Which expressions are routers, where the file mounts them, and so the full path of each route.

use std::collections::HashMap;
use std::ops::Range;

use tree_sitter::Node;

use super::file::{File, Meaning};
use super::{identifiers, parts};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Framework {
    Express,
    Hono,
    Flask,
    FastApi,
    Axum,
    NetHttp,
}

pub enum Step<'a> {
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
    /// The code that runs after it. Some frameworks copy the routes, and so miss those added there.
    afterwards: Range<usize>,
}

pub struct Routes<'a> {
    step: fn(&File<'a>, Node<'a>) -> Option<Step<'a>>,
    routers: HashMap<usize, Option<Router>>,
    mounts: HashMap<usize, Vec<Mount>>,
    /// Code whose routes end up under a prefix that cannot be worked out.
    obscured: Vec<Range<usize>>,
    found: Vec<(Router, String, &'a str, Node<'a>)>,
}

/// The method as claims spell it, for a word that names one.
pub fn http_method(word: &str) -> Option<&'static str> {
    ["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS", "TRACE"]
        .into_iter()
        .find(|method| method.eq_ignore_ascii_case(word))
}

pub const ANY_METHOD: &str = "ANY";

impl<'a> Routes<'a> {
    pub fn new(step: fn(&File<'a>, Node<'a>) -> Option<Step<'a>>) -> Self {
        Self {
            step,
            routers: HashMap::new(),
            mounts: HashMap::new(),
            obscured: Vec::new(),
            found: Vec::new(),
        }
    }

    /// A router that no expression names, and so nothing mounts.
    pub fn unmounted(framework: Framework, at: Node<'_>) -> Router {
        Router { framework, prefix: String::new(), origin: at.id() }
    }

    /// The router that the expression provably gives.
    pub fn router(&mut self, file: &File<'a>, mut node: Node<'a>) -> Option<Router> {
        let mut chain = Vec::new();
        let mut router = loop {
            if let Some(known) = self.routers.get(&node.id()) {
                break known.clone()?;
            }
            // Until proved otherwise, which also ends a cycle.
            self.routers.insert(node.id(), None);
            let step = match node.kind() {
                "identifier" => match file.meaning(node)? {
                    Meaning::Value(value) => Step::Same(*value),
                    _ => return None,
                },
                "parenthesized_expression" => Step::Same(*parts(node).first()?),
                _ => (self.step)(file, node)?,
            };
            let (inner, prefix) = match step {
                Step::New(framework, prefix) => {
                    chain.push((node.id(), prefix));
                    break Router { framework, prefix: String::new(), origin: node.id() };
                }
                Step::Same(inner) => (inner, ""),
                Step::Under(inner, prefix) => (inner, prefix),
            };
            chain.push((node.id(), prefix));
            node = inner;
        };
        for (id, prefix) in chain.into_iter().rev() {
            router.prefix = extended(&router.prefix, prefix)?;
            self.routers.insert(id, Some(router.clone()));
        }
        Some(router)
    }

    pub fn add(&mut self, router: &Router, method: &str, path: &'a str, at: Node<'a>) {
        self.found.push((router.clone(), method.to_owned(), path, at));
    }

    /// The child serves under the parent at the prefix. Without either, its routes are left out.
    pub fn mount(
        &mut self,
        file: &File<'a>,
        child: Node<'a>,
        parent: Option<&Router>,
        prefix: Option<&str>,
    ) {
        if let Some(router) = self.router(file, child) {
            let place = parent.zip(prefix).and_then(|(parent, prefix)| {
                Some((parent.origin, extended(&parent.prefix, prefix)?))
            });
            let function = std::iter::successors(child.parent(), Node::parent)
                .find(|outer| outer.kind().contains("function"));
            let afterwards =
                child.end_byte()..function.map_or(usize::MAX, |function| function.end_byte());
            return self.mounts.entry(router.origin).or_default().push(Mount { place, afterwards });
        }
        // It may wrap or build any router that it mentions.
        let mut pending = vec![child];
        while let Some(code) = pending.pop() {
            if self.obscured.contains(&code.byte_range()) {
                continue;
            }
            self.obscured.push(code.byte_range());
            let is_local = |node: Node<'_>| {
                node.kind() != "scoped_identifier" || file.text(node).starts_with("Self::")
            };
            for name in identifiers(code, is_local) {
                if let Some(router) = self.router(file, name) {
                    self.mounts
                        .entry(router.origin)
                        .or_default()
                        .push(Mount { place: None, afterwards: 0..0 });
                } else if let Some(Meaning::Value(source) | Meaning::Function(source)) =
                    file.meaning(name)
                {
                    pending.push(*source);
                }
            }
        }
    }

    pub fn report(&self, file: &File<'a>) {
        use Framework::{Axum, Express, FastApi, Hono};
        // Bounds the work on routers that are mounted in a cycle.
        const MOST_MOUNTS: usize = 64;
        for (router, method, path, at) in &self.found {
            if self.obscured.iter().any(|code| code.contains(&at.start_byte())) {
                continue;
            }
            let is_missed = |mount: &Mount| {
                matches!(router.framework, Hono | FastApi | Axum)
                    && mount.afterwards.contains(&at.start_byte())
            };
            let mut pending = vec![(router.origin, router.prefix.clone())];
            for _ in 0..MOST_MOUNTS {
                let Some((origin, prefix)) = pending.pop() else { break };
                if let Some(mounts) = self.mounts.get(&origin) {
                    let places = mounts
                        .iter()
                        .filter(|mount| !is_missed(mount))
                        .filter_map(|mount| mount.place.as_ref());
                    pending.extend(
                        places.map(|(parent, outer)| (*parent, format!("{outer}{prefix}"))),
                    );
                } else if !prefix.is_empty()
                    && (path.is_empty()
                        || *path == "/" && matches!(router.framework, Express | Hono | Axum))
                {
                    file.routes(method, &prefix, *at);
                } else if path.starts_with('/') {
                    file.routes(method, &format!("{prefix}{path}"), *at);
                }
            }
        }
    }
}

fn extended(prefix: &str, more: &str) -> Option<String> {
    (more.is_empty() || more.starts_with('/'))
        .then(|| format!("{prefix}{}", more.trim_end_matches('/')))
}
