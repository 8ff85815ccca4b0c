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
struct Place {
    nested: Option<String>,
    member: Option<String>,
    collection: Option<String>,
}

impl Place {
    fn at(path: Option<String>) -> Self {
        Self { nested: path, ..Self::default() }
    }
}

pub fn draw<'a>(file: &mut File<'a>, call: Node<'a>) {
    let mut pending =
        Vec::from_iter(field(call, "block").map(|it| (it, Place::at(Some(String::new())))));
    while let Some((node, place)) = pending.pop() {
        let inner = match node.kind() {
            "call" => statement(file, node, &place).zip(field(node, "block")),
            "do_block" | "block" | "body_statement" | "block_body" | "if" | "unless" | "then"
            | "else" | "if_modifier" | "unless_modifier" => {
                pending.extend(parts(node).into_iter().rev().map(|part| (part, place.clone())));
                None
            }
            _ => None,
        };
        pending.extend(inner.map(|(place, block)| (block, place)));
    }
}

/// Notes the call's own routes, and gives the place of those in its block.
fn statement<'a>(file: &mut File<'a>, call: Node<'a>, place: &Place) -> Option<Place> {
    let name = file.text_of(call, "method").filter(|_| field(call, "receiver").is_none())?;
    if OBSCURING.iter().any(|key| option(file, call, key).is_some()) {
        return None;
    }
    let first = arguments(call).first().copied();
    let own = option(file, call, "path").or(first.filter(|it| it.kind() != "pair"));
    let own = own.map_or(Some(""), |path| word(file, path));
    let below = || Some(format!("{}/{}", place.nested.as_ref()?, own?));
    match name {
        "namespace" | "scope" => Some(Place::at(below())),
        "member" => Some(Place::at(place.member.clone())),
        "collection" => Some(Place::at(place.collection.clone())),
        "resources" | "resource" => resource(file, call, below()?),
        _ if TRANSPARENT.contains(&name) => Some(place.clone()),
        "root" => {
            file.serves("GET", &[place.nested.as_ref()?], call);
            None
        }
        _ => {
            let verbs =
                if name == "match" { words(file, option(file, call, "via")?)? } else { vec![name] };
            let prefix = match option(file, call, "on").map(|on| word(file, on)) {
                None => &place.nested,
                Some(Some("member")) => &place.member,
                Some(Some("collection")) => &place.collection,
                _ => return None,
            };
            let path = first.map(|it| field(it, "key").unwrap_or(it));
            let path = word(file, option(file, call, "path").or(path)?)?;
            for verb in verbs {
                let verb = if verb == "all" { ANY_METHOD } else { http_method(verb)? };
                file.serves(verb, &[prefix.as_ref()?, path], call);
            }
            None
        }
    }
}

fn resource<'a>(file: &mut File<'a>, call: Node<'a>, collection: String) -> Option<Place> {
    let is_plural = file.text_of(call, "method") == Some("resources");
    let listed = |key| option(file, call, key).map_or(Some(None), |it| words(file, it).map(Some));
    let (only, except) = (listed("only")?, listed("except")?.unwrap_or_default());
    let id = option(file, call, "param").map_or(Some("id"), |it| word(file, it))?;
    let member = if is_plural { format!("{collection}/:{id}") } else { collection.clone() };
    for (action, verb, is_of_member, end) in ACTIONS {
        let is_drawn =
            only.as_ref().is_none_or(|only| only.contains(&action)) && !except.contains(&action);
        if is_drawn && (is_plural || action != "index") {
            file.serves(verb, &[if is_of_member { &member } else { &collection }, end], call);
        }
    }
    let nested = match is_plural {
        true => singular(word(file, *arguments(call).first()?)?)
            .map(|one| format!("{collection}/:{one}_{id}")),
        false => Some(collection.clone()),
    };
    Some(Place { nested, member: Some(member), collection: Some(collection) })
}

/// Only where English leaves no doubt.
fn singular(plural: &str) -> Option<String> {
    let is_irregular = [
        "ses", "xes", "zes", "hes", "ves", "oes", "us", "ss", "is", "ices", "news", "series",
        "vies",
    ];
    let stem =
        plural.strip_suffix('s').filter(|_| !is_irregular.iter().any(|it| plural.ends_with(it)))?;
    Some(stem.strip_suffix("ie").map_or_else(|| stem.to_owned(), |root| format!("{root}y")))
}

fn option<'a>(file: &File<'a>, call: Node<'a>, key: &str) -> Option<Node<'a>> {
    let is_it = |pair: &Node| {
        file.text_of(*pair, "key").is_some_and(|it| it.trim_start_matches(':') == key)
    };
    field(arguments(call).into_iter().find(is_it)?, "value")
}

fn word<'a>(file: &File<'a>, node: Node<'a>) -> Option<&'a str> {
    match node.kind() {
        "simple_symbol" | "bare_symbol" | "bare_string" => {
            Some(file.text(node).trim_start_matches(':'))
        }
        _ => file.literal(node),
    }
}

fn words<'a>(file: &File<'a>, node: Node<'a>) -> Option<Vec<&'a str>> {
    let items = if node.kind().ends_with("array") { parts(node) } else { vec![node] };
    items.into_iter().map(|item| word(file, item)).collect()
}
