//! The routes that a Rails application draws.

use tree_sitter::Node;

use crate::code::lang::file::*;

/// Each action of a resource: its verb, whether it is about one member, and the end of its path.
const ACTIONS: [(&str, &str, bool, &str); 8] = [
    ("index", "GET", false, ""),
    ("create", "POST", false, ""),
    ("new", "GET", false, "new"),
    ("show", "GET", true, ""),
    ("edit", "GET", true, "edit"),
    ("update", "PATCH", true, ""),
    ("update", "PUT", true, ""),
    ("destroy", "DELETE", true, ""),
];
/// Blocks that leave the paths in them as they are.
const TRANSPARENT: [&str; 6] =
    ["constraints", "defaults", "controller", "authenticate", "authenticated", "unauthenticated"];
/// With any of these, the paths do not follow from the call alone.
const OBSCURING: [&str; 3] = ["shallow", "path_names", "concerns"];

/// Where the routes of a block go. `None` where that is not known.
#[derive(Clone, Default)]
struct Prefixes {
    nested: Option<String>,
    member: Option<String>,
    collection: Option<String>,
}

impl Prefixes {
    fn at(path: Option<String>) -> Self {
        Self { nested: path, ..Self::default() }
    }
}

pub fn draw<'a>(file: &mut SourceFile<'a>, call: Node<'a>) {
    let Some(block) = field(call, "block") else { return };
    let mut pending = vec![(block, Prefixes::at(Some(String::new())))];
    while let Some((node, prefixes)) = pending.pop() {
        match node.kind() {
            "call" => {
                let inner = statement(file, node, &prefixes);
                pending.extend(field(node, "block").zip(inner));
            }
            "do_block" | "block" | "body_statement" | "block_body" | "if" | "unless" | "then"
            | "else" | "if_modifier" | "unless_modifier" => {
                pending.extend(parts(node).into_iter().rev().map(|part| (part, prefixes.clone())));
            }
            _ => {}
        }
    }
}

/// Notes the call's own routes, and gives the prefixes of those in its block.
fn statement<'a>(
    file: &mut SourceFile<'a>,
    call: Node<'a>,
    prefixes: &Prefixes,
) -> Option<Prefixes> {
    let name = file.text_of(call, "method")?;
    let is_obscured = OBSCURING.iter().any(|key| option(file, call, key).is_some());
    if field(call, "receiver").is_some() || is_obscured {
        return None;
    }
    let first = arguments(call).first().copied();
    let own = option(file, call, "path").or(first.filter(|first| first.kind() != "pair"));
    let own = own.map_or(Some(""), |path| word(file, path));
    let below = || Some(format!("{}/{}", prefixes.nested.as_ref()?, own?));
    match name {
        "namespace" | "scope" => Some(Prefixes::at(below())),
        "member" => Some(Prefixes::at(prefixes.member.clone())),
        "collection" => Some(Prefixes::at(prefixes.collection.clone())),
        "resources" | "resource" => resource(file, call, below()?),
        _ if TRANSPARENT.contains(&name) => Some(prefixes.clone()),
        "root" => {
            file.serves("GET", &[prefixes.nested.as_ref()?], call);
            None
        }
        _ => {
            route(file, call, name, prefixes);
            None
        }
    }
}

/// Notes the routes of `get "path"`, `match "path", via: …` and their like.
fn route<'a>(
    file: &mut SourceFile<'a>,
    call: Node<'a>,
    name: &str,
    prefixes: &Prefixes,
) -> Option<()> {
    let verbs = if name == "match" { words(file, option(file, call, "via")?)? } else { vec![name] };
    let prefix = match option(file, call, "on") {
        None => &prefixes.nested,
        Some(on) => match word(file, on)? {
            "member" => &prefixes.member,
            "collection" => &prefixes.collection,
            _ => return None,
        },
    };
    // The path is a key in `get "path" => "controller#action"`.
    let first = arguments(call).first().map(|first| field(*first, "key").unwrap_or(*first));
    let path = word(file, option(file, call, "path").or(first)?)?;
    for verb in verbs {
        let verb = if verb == "all" { ANY_METHOD } else { http_method(verb)? };
        file.serves(verb, &[prefix.as_ref()?, path], call);
    }
    Some(())
}

fn resource<'a>(file: &mut SourceFile<'a>, call: Node<'a>, collection: String) -> Option<Prefixes> {
    let is_plural = file.text_of(call, "method") == Some("resources");
    let only = match option(file, call, "only") {
        Some(list) => Some(words(file, list)?),
        None => None,
    };
    let except = match option(file, call, "except") {
        Some(list) => words(file, list)?,
        None => Vec::new(),
    };
    let id = match option(file, call, "param") {
        Some(name) => word(file, name)?,
        None => "id",
    };
    let member = if is_plural { format!("{collection}/:{id}") } else { collection.clone() };
    for (action, verb, is_of_member, end) in ACTIONS {
        let is_drawn =
            only.as_ref().is_none_or(|only| only.contains(&action)) && !except.contains(&action);
        if is_drawn && (is_plural || action != "index") {
            file.serves(verb, &[if is_of_member { &member } else { &collection }, end], call);
        }
    }
    let nested = if is_plural {
        let name = word(file, *arguments(call).first()?)?;
        singular(name).map(|one| format!("{collection}/:{one}_{id}"))
    } else {
        Some(collection.clone())
    };
    Some(Prefixes { nested, member: Some(member), collection: Some(collection) })
}

/// Only where English leaves no doubt.
fn singular(plural: &str) -> Option<String> {
    const IRREGULAR: [&str; 13] = [
        "ses", "xes", "zes", "hes", "ves", "oes", "us", "ss", "is", "ices", "news", "series",
        "vies",
    ];
    if IRREGULAR.iter().any(|ending| plural.ends_with(ending)) {
        return None;
    }
    match plural.strip_suffix("ies") {
        Some(root) => Some(format!("{root}y")),
        None => plural.strip_suffix('s').map(str::to_owned),
    }
}

fn option<'a>(file: &SourceFile<'a>, call: Node<'a>, key: &str) -> Option<Node<'a>> {
    let has_key = |pair: &Node| {
        file.text_of(*pair, "key").is_some_and(|written| written.trim_start_matches(':') == key)
    };
    field(arguments(call).into_iter().find(has_key)?, "value")
}

fn word<'a>(file: &SourceFile<'a>, node: Node<'a>) -> Option<&'a str> {
    match node.kind() {
        "simple_symbol" | "bare_symbol" | "bare_string" => {
            Some(file.text(node).trim_start_matches(':'))
        }
        _ => file.literal(node),
    }
}

fn words<'a>(file: &SourceFile<'a>, node: Node<'a>) -> Option<Vec<&'a str>> {
    let items = if node.kind().ends_with("array") { parts(node) } else { vec![node] };
    items.into_iter().map(|item| word(file, item)).collect()
}
