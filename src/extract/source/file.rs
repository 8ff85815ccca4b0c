//! One source file: what its names mean where, and the facts found so far.

use std::cell::RefCell;
use std::collections::HashMap;
use std::ops::Range;

use tree_sitter::Node;

use super::{Fact, arguments, field, identifiers, member, parts};
use crate::lang::syntax::Language;
use crate::model::Claim;

pub enum Meaning<'a> {
    /// A module or one of its members, joined by dots.
    Imported(String),
    Value(Node<'a>),
    Function(Node<'a>),
    /// A parameter or the like, which hides outer names.
    Unknown,
}

struct Binding<'a> {
    scope: Range<usize>,
    /// Where it takes effect.
    from: usize,
    meaning: Meaning<'a>,
}

pub struct File<'a> {
    pub language: Language,
    path: &'a str,
    text: &'a str,
    scopes: Vec<Range<usize>>,
    bindings: HashMap<&'a str, Vec<Binding<'a>>>,
    facts: RefCell<Vec<Fact>>,
}

impl<'a> File<'a> {
    pub fn new(language: Language, path: &'a str, text: &'a str) -> Self {
        Self {
            language,
            path,
            text,
            scopes: Vec::new(),
            bindings: HashMap::new(),
            facts: RefCell::default(),
        }
    }

    pub fn into_facts(self) -> Vec<Fact> {
        self.facts.into_inner()
    }

    pub fn text(&self, node: Node<'_>) -> &'a str {
        self.text.get(node.byte_range()).unwrap_or_default()
    }

    /// The value of a string that has neither escapes nor interpolation.
    pub fn literal(&self, node: Node<'_>) -> Option<&'a str> {
        let kind = node.kind();
        if !matches!(kind, "string" | "template_string") && !kind.ends_with("string_literal") {
            return None;
        }
        let mut pieces = parts(node);
        pieces.retain(|piece| !matches!(piece.kind(), "string_start" | "string_end"));
        match pieces[..] {
            [] => Some(""),
            [only]
                if only.named_child_count() == 0
                    && (only.kind().ends_with("content") || only.kind().ends_with("fragment")) =>
            {
                Some(self.text(only)).filter(|text| !text.contains(['\\', '\n']))
            }
            _ => None,
        }
    }

    /// The receiver and the name of a method call.
    pub fn method(&self, call: Node<'a>) -> Option<(Node<'a>, &'a str)> {
        member(field(call, "function")?).map(|(receiver, name)| (receiver, self.text(name)))
    }

    /// The last word of what a call calls, cheaply.
    pub fn called(&self, call: Node<'_>) -> &'a str {
        let callee = call.child(0).map_or("", |callee| self.text(callee));
        callee.rsplit(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap_or_default()
    }

    pub fn arrive_at(&mut self, node: Node<'_>, opens_scope: bool) {
        while self.scopes.pop_if(|scope| scope.end <= node.start_byte()).is_some() {}
        if opens_scope {
            self.scopes.push(node.byte_range());
        }
    }

    pub fn bind(&mut self, name: &'a str, at: Node<'_>, meaning: Meaning<'a>) {
        // A function's name belongs to the scope around it.
        let own = usize::from(matches!(meaning, Meaning::Function(_)));
        let scope = self.scopes.iter().rev().nth(own).cloned().unwrap_or(0..usize::MAX);
        self.bindings.entry(name).or_default().push(Binding {
            scope,
            from: at.end_byte(),
            meaning,
        });
    }

    /// Binds a plain name to its value, and the names in any other pattern to nothing known.
    pub fn assign(&mut self, pattern: Option<Node<'a>>, value: Option<Node<'a>>) {
        let Some(pattern) = pattern else { return };
        if let Some(value) = value.filter(|_| pattern.kind() == "identifier") {
            return self.bind(self.text(pattern), value, Meaning::Value(value));
        }
        let binds = |node: Node<'_>| {
            ![
                "expression",
                "attribute",
                "subscript",
                "call",
                "type",
                "type_annotation",
                "scoped_identifier",
            ]
            .iter()
            .any(|ending| node.kind().ends_with(ending))
        };
        for name in identifiers(pattern, binds) {
            self.bind(self.text(name), value.unwrap_or(name), Meaning::Unknown);
        }
    }

    /// What a name means where it stands. `None` if the file does not bind it there.
    pub fn meaning(&self, name: Node<'_>) -> Option<&Meaning<'a>> {
        let (at, may_shadow) = (name.start_byte(), self.language == Language::Rust);
        let visible = self.bindings.get(self.text(name))?.iter().filter(|binding| {
            let is_item = matches!(binding.meaning, Meaning::Imported(_) | Meaning::Function(_));
            binding.scope.contains(&at) && (!may_shadow || is_item || binding.from <= at)
        });
        let nearest = visible
            .clone()
            .min_by_key(|binding| (binding.scope.len(), usize::MAX - binding.from))?;
        let agrees = |other: &Binding<'_>| match (&other.meaning, &nearest.meaning) {
            (Meaning::Imported(one), Meaning::Imported(another)) => one == another,
            _ => std::ptr::eq(other, nearest),
        };
        // Of several assignments, the text does not tell which one ran.
        let is_certain =
            may_shadow || visible.filter(|other| other.scope == nearest.scope).all(agrees);
        Some(if is_certain { &nearest.meaning } else { &Meaning::Unknown })
    }

    /// The dotted name of a global or imported thing, through aliases: `os.environ.get`.
    pub fn qualified(&self, mut node: Node<'a>) -> Option<String> {
        const LONGEST: usize = 12;
        let mut names = Vec::new();
        for _ in 0..LONGEST {
            let root = match node.kind() {
                "identifier" | "meta_property" => match self.meaning(node) {
                    Some(Meaning::Value(value)) => {
                        node = *value;
                        continue;
                    }
                    Some(Meaning::Imported(name)) => name,
                    None => self.text(node),
                    Some(_) => return None,
                },
                "call_expression" => self.required(node)?.trim_start_matches("node:"),
                "generic_type" => {
                    let name = field(node, "type")?;
                    if let Some(Meaning::Imported(name)) = self.meaning(name) {
                        name
                    } else {
                        return None;
                    }
                }
                _ => {
                    let (object, name) = member(node)?;
                    names.push(self.text(name));
                    node = object;
                    continue;
                }
            };
            names.push(root);
            names.reverse();
            return Some(names.join("."));
        }
        None
    }

    /// The module that a call of CommonJS's `require` loads.
    pub fn required(&self, call: Node<'a>) -> Option<&'a str> {
        let callee = field(call, "function")
            .filter(|callee| self.language.is_script() && self.text(*callee) == "require")?;
        match self.meaning(callee) {
            Some(Meaning::Value(value)) if self.called(*value) != "createRequire" => None,
            Some(Meaning::Unknown | Meaning::Function(_)) => None,
            _ => self.literal(*arguments(call).first()?),
        }
    }

    pub fn imports(&self, module: &str, at: Node<'_>) {
        self.state(self.path, "imports", module, at);
    }

    pub fn reads(&self, variable: &str, at: Node<'_>) {
        if !variable.is_empty() && !variable.contains(char::is_whitespace) {
            self.state(&format!("env:{variable}"), "read_by", self.path, at);
        }
    }

    /// The call reads the variable that its first argument names.
    pub fn reads_argument(&self, call: Node<'a>) -> Option<()> {
        self.reads(self.literal(*arguments(call).first()?)?, call);
        Some(())
    }

    pub fn routes(&self, method: &str, path: &str, at: Node<'_>) {
        self.state(&format!("route:{method} {path}"), "routed_in", self.path, at);
    }

    fn state(&self, subject: &str, predicate: &str, object: &str, at: Node<'_>) {
        let (start, end) = (at.start_position().row as u32 + 1, at.end_position().row as u32 + 1);
        self.facts.borrow_mut().extend(Claim::new(subject, predicate, object).map(|claim| Fact {
            claim,
            start,
            end,
        }));
    }
}
