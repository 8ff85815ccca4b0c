//! What a source file yields: the environment variables that it reads, its imports and its routes.
//!
//! One walk gathers the file's bindings and the few nodes that may matter. They are judged
//! afterwards, when it is known what each name means. Whatever the file does not prove is left out.

mod routes;

use std::cmp::Reverse;
use std::collections::HashMap;
use std::ops::Range;

use tree_sitter::Node;

pub use routes::{ANY_METHOD, Framework, Router, RouterStep, http_method};

use super::damage::Damage;
use super::{Language, parse};
use crate::model::Claim;

/// A derived claim, and the lines that show it, counted from 1.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Fact {
    pub claim: Claim,
    pub start: u32,
    pub end: u32,
}

#[derive(Debug, Default)]
pub struct Facts {
    pub all: Vec<Fact>,
    /// The first line that the parser cannot read, and the text of all such lines.
    pub unread: Option<(u32, String)>,
}

/// The facts of a source file, in the order of its lines. Any other file has none.
pub fn facts(path: &str, text: &str) -> Result<Facts, String> {
    let Some(language) = Language::of(path) else { return Ok(Facts::default()) };
    let tree = parse(path, text).ok_or("the parser gave up")?;
    let damage = Damage::of(tree.root_node(), text);
    let mut file = SourceFile::new(language, path, text);
    for candidate in file.walk(tree.root_node()) {
        (language.judge)(&mut file, candidate);
    }
    file.report_routes();
    let mut all = file.facts;
    all.retain(|fact| !damage.touches(fact.start, fact.end));
    all.sort_by_key(|fact| fact.start);
    let unread = damage.first_line().map(|first| {
        let lines = text.split('\n').zip(1..).filter(|(_, at)| damage.touches(*at, *at));
        (first, lines.map(|(line, _)| line).collect::<Vec<_>>().join("\n"))
    });
    Ok(Facts { all, unread })
}

/// Among a language's receivers: any variable.
pub const ANY_RECEIVER: &str = "*";

/// How the kinds of node end whose names, in a pattern, are used and not bound.
const BINDING_NOTHING: [&str; 7] = [
    "expression",
    "attribute",
    "subscript",
    "call",
    "type",
    "type_annotation",
    "scoped_identifier",
];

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

pub struct SourceFile<'a> {
    language: &'static Language,
    pub path: &'a str,
    text: &'a str,
    scopes: Vec<Range<usize>>,
    bindings: HashMap<&'a str, Vec<Binding<'a>>>,
    /// What each field of an object is given, by the field's name.
    fields: HashMap<&'a str, Vec<Node<'a>>>,
    routes: routes::Routes<'a>,
    facts: Vec<Fact>,
}

impl<'a> SourceFile<'a> {
    pub fn new(language: &'static Language, path: &'a str, text: &'a str) -> Self {
        Self {
            language,
            path,
            text,
            scopes: Vec::new(),
            bindings: HashMap::new(),
            fields: HashMap::new(),
            routes: routes::Routes::default(),
            facts: Vec::new(),
        }
    }

    /// Gathers the bindings, and gives the nodes that are left to judge.
    fn walk(&mut self, root: Node<'a>) -> Vec<Node<'a>> {
        let mut candidates = Vec::new();
        let mut cursor = root.walk();
        loop {
            let node = cursor.node();
            if !node.is_error() && cursor.goto_first_child() {
                let kind = node.kind();
                while self.scopes.pop_if(|scope| scope.end <= node.start_byte()).is_some() {}
                if self.language.scopes.contains(&kind) || self.language.functions.contains(&kind) {
                    self.scopes.push(node.byte_range());
                }
                if (self.language.gather)(self, node, kind) {
                    candidates.push(node);
                }
                continue;
            }
            while !cursor.goto_next_sibling() {
                if !cursor.goto_parent() {
                    return candidates;
                }
            }
        }
    }

    pub fn text(&self, node: Node) -> &'a str {
        self.text.get(node.byte_range()).unwrap_or_default()
    }

    pub fn text_of(&self, node: Node, name: &str) -> Option<&'a str> {
        field(node, name).map(|part| self.text(part))
    }

    /// The two sides of `object.member` or `module::item`.
    pub fn member(&self, node: Node<'a>) -> Option<(Node<'a>, &'a str)> {
        let [_, object, name] =
            self.language.members.iter().find(|[kind, ..]| *kind == node.kind())?;
        field(node, object).zip(self.text_of(node, name))
    }

    /// The value of a string that has neither escapes nor interpolation.
    pub fn literal(&self, node: Node) -> Option<&'a str> {
        let kind = node.kind();
        if !matches!(kind, "string" | "template_string" | "encapsed_string")
            && !kind.ends_with("string_literal")
        {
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
        self.member(field(call, "function")?)
    }

    /// The last word of what a call calls, cheaply.
    pub fn called(&self, call: Node) -> &'a str {
        let callee = call.child(0).map_or("", |callee| self.text(callee));
        callee.rsplit(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap_or_default()
    }

    pub fn bind_function(&mut self, function: Node<'a>) {
        if let Some(name) = field(function, "name") {
            self.bind(self.text(name), name, Meaning::Function(function));
        }
    }

    pub fn bind(&mut self, name: &'a str, at: Node, meaning: Meaning<'a>) {
        // A function's name belongs to the scope around it.
        let mut enclosing = self.scopes.iter().rev();
        if matches!(meaning, Meaning::Function(_)) {
            enclosing.next();
        }
        let scope = enclosing.next().cloned().unwrap_or(0..usize::MAX);
        self.bindings.entry(name).or_default().push(Binding {
            scope,
            from: at.end_byte(),
            meaning,
        });
    }

    /// Binds a plain name to its value, and the names in any other pattern to nothing known.
    pub fn assign(&mut self, pattern: Option<Node<'a>>, value: Option<Node<'a>>) {
        let Some(pattern) = pattern else { return };
        // A field of Go has its type, and needs no value.
        if !self.language.receivers.contains(&ANY_RECEIVER) {
            self.set_field(self.own_field(pattern), value);
        }
        if let Some(value) = value
            && pattern.kind() == "identifier"
        {
            return self.bind(self.text(pattern), value, Meaning::Value(value));
        }
        let binds =
            |node: Node| !BINDING_NOTHING.iter().any(|ending| node.kind().ends_with(ending));
        for name in identifiers(pattern, binds) {
            self.bind(self.text(name), value.unwrap_or(name), Meaning::Unknown);
        }
    }

    pub fn set_field(&mut self, name: Option<&'a str>, value: Option<Node<'a>>) {
        if let Some((name, value)) = name.zip(value) {
            self.fields.entry(name).or_default().push(value);
        }
    }

    /// The name of the field, if the node is one of the method's own object.
    fn own_field(&self, node: Node<'a>) -> Option<&'a str> {
        let (object, name) = self.member(node)?;
        let is_variable =
            || matches!(self.meaning(object), Some(Meaning::Unknown | Meaning::Value(_)));
        let receivers = self.language.receivers;
        let is_own = receivers.contains(&self.text(object))
            || receivers.contains(&ANY_RECEIVER) && is_variable();
        if is_own { Some(name) } else { None }
    }

    /// What the field holds, if the file gives it one value and no other.
    fn field_value(&self, node: Node<'a>) -> Option<Node<'a>> {
        let [only] = self.fields.get(self.own_field(node)?)?[..] else { return None };
        Some(only)
    }

    pub fn is_field_from_elsewhere(&self, node: Node<'a>) -> bool {
        self.own_field(node).is_some_and(|name| !self.fields.contains_key(name))
    }

    /// What a name means where it stands. `None` if the file does not bind it there.
    pub fn meaning(&self, name: Node) -> Option<&Meaning<'a>> {
        let at = name.start_byte();
        let may_shadow = self.language.shadows;
        let visible = self.bindings.get(self.text(name))?.iter().filter(|binding| {
            let is_item = matches!(binding.meaning, Meaning::Imported(_) | Meaning::Function(_));
            binding.scope.contains(&at) && (!may_shadow || is_item || binding.from <= at)
        });
        // The innermost scope, and in it the latest binding.
        let nearest =
            visible.clone().min_by_key(|binding| (binding.scope.len(), Reverse(binding.from)))?;
        let agrees = |other: &Binding| match (&other.meaning, &nearest.meaning) {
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
            if let Some((object, name)) = self.member(node) {
                names.push(name);
                node = object;
                continue;
            }
            let root = if node.kind() == "identifier" {
                match self.meaning(node) {
                    Some(Meaning::Value(aliased)) => {
                        node = *aliased;
                        continue;
                    }
                    Some(Meaning::Imported(name)) => name,
                    Some(_) => return None,
                    None => self.text(node),
                }
            } else {
                (self.language.resolve)(self, node)?
            };
            names.push(root);
            names.reverse();
            return Some(names.join("."));
        }
        None
    }

    pub fn imports(&mut self, module: &str, at: Node) {
        self.state([self.path, "imports", module], at);
    }

    pub fn reads(&mut self, variable: &str, at: Node) {
        if !variable.is_empty() && !variable.contains(char::is_whitespace) {
            self.state([&format!("env:{variable}"), "read_by", self.path], at);
        }
    }

    /// The call reads the variable that its first argument names.
    pub fn reads_argument(&mut self, call: Node<'a>) -> Option<()> {
        self.reads(self.literal(*arguments(call).first()?)?, call);
        Some(())
    }

    fn state(&mut self, [subject, predicate, object]: [&str; 3], at: Node) {
        // Text that no claim can hold yields nothing.
        if let Ok(claim) = Claim::new(subject, predicate, object) {
            let (start, end) = lines_of(at);
            self.facts.push(Fact { claim, start, end });
        }
    }
}

pub fn field<'a>(node: Node<'a>, name: &str) -> Option<Node<'a>> {
    node.child_by_field_name(name)
}

pub fn child_of_kind<'a>(node: Node<'a>, kind: &str) -> Option<Node<'a>> {
    node.named_children(&mut node.walk()).find(|child| child.kind() == kind)
}

/// Counted from 1. A directive of the preprocessor takes in the line feed after it.
pub fn lines_of(node: Node) -> (u32, u32) {
    let start = node.start_position();
    let end = node.end_position();
    let is_past = end.column == 0 && end.row > start.row && node.kind().starts_with("preproc");
    let last_row = if is_past { end.row - 1 } else { end.row };
    (start.row as u32 + 1, last_row as u32 + 1)
}

/// The named children, without comments.
pub fn parts(node: Node) -> Vec<Node> {
    node.named_children(&mut node.walk()).filter(|child| !child.is_extra()).collect()
}

pub fn arguments(call: Node) -> Vec<Node> {
    field(call, "arguments").map(parts).unwrap_or_default()
}

/// The identifiers at or below a node, without entering the nodes that `enters` refuses.
fn identifiers(node: Node, enters: impl Fn(Node) -> bool) -> Vec<Node> {
    let mut found = Vec::new();
    let mut pending = vec![node];
    while let Some(node) = pending.pop() {
        if matches!(node.kind(), "identifier" | "shorthand_property_identifier_pattern") {
            found.push(node);
        } else if node.child_count() > 0 && enters(node) {
            pending.extend(parts(node));
        }
    }
    found
}
