//! Taking what names this machine or its user out of the paths in a text.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use crate::git::Git;
use crate::support::files::RealPath;

const SEPARATORS: [char; 2] = ['/', '\\'];
/// What is below these is the same on every machine.
const SYSTEM_FOLDERS: [&str; 9] =
    ["bin", "dev", "etc", "lib", "lib64", "proc", "sbin", "sys", "usr"];
/// What is below these is some machine's own, even if this one no longer has it.
const LOCAL_FOLDERS: [&str; 6] = ["tmp", "mnt", "media", "private", "root", "Volumes"];
const HOME_FOLDERS: [&str; 2] = ["home", "Users"];

/// A path in a work tree becomes relative, one in a home starts with `~`, and any other of the
/// machine keeps only its last name. A route, a URL and a path of the system stay.
pub fn hide<'t>(git: &Git, text: &'t str) -> Cow<'t, str> {
    if !text.contains(SEPARATORS) {
        return Cow::Borrowed(text);
    }
    Cow::Owned(Machine::of(git).hide(text))
}

struct Machine {
    /// The longest is first, since one may lie inside another.
    work_trees: Vec<String>,
    /// As it is named, and as it really is.
    homes: Vec<String>,
}

impl Machine {
    fn of(git: &Git) -> Self {
        let home = std::env::home_dir();
        let real_home = home.as_ref().and_then(|home| home.real_path().ok());
        let mut work_trees = spelled(git.all_work_trees());
        work_trees.sort_by_key(|top| std::cmp::Reverse(top.len()));
        Self { work_trees, homes: spelled(home.into_iter().chain(real_home).collect()) }
    }

    fn hide(&self, text: &str) -> String {
        let mut hidden = String::with_capacity(text.len());
        let mut rest = text;
        while let Some(next) = rest.chars().next() {
            let before = &text[..text.len() - rest.len()];
            let path = rest.strip_prefix("file://").unwrap_or(rest);
            if is_absolute(path)
                && may_precede_path(before)
                && let Some((shown, after)) = self.shorten(path)
            {
                hidden += &shown;
                rest = after;
            } else {
                hidden.push(next);
                rest = &rest[next.len_utf8()..];
            }
        }
        hidden
    }

    /// What to show for the path that the text starts with, and the text after that path.
    fn shorten<'t>(&self, text: &'t str) -> Option<(String, &'t str)> {
        if let Some((inside, after)) = below_any(&self.work_trees, text) {
            let relative = inside.trim_start_matches(SEPARATORS);
            return Some((if relative.is_empty() { "." } else { relative }.to_owned(), after));
        }
        if let Some((inside, after)) = below_any(&self.homes, text) {
            return Some((self.joined("~", &names_in(inside)), after));
        }
        let (path, after) = split_off_path(text);
        let has_drive = !path.starts_with('/');
        let names = names_in(if has_drive { path.get("C:".len()..)? } else { path });
        let [top, second, below @ ..] = &names[..] else { return None };
        let is_here = || Path::new("/").join(top).join(second).exists();
        if HOME_FOLDERS.contains(top) && (!below.is_empty() || *top == "Users" || is_here()) {
            return Some((self.joined("~", below), after));
        }
        if has_drive || LOCAL_FOLDERS.contains(top) || (!SYSTEM_FOLDERS.contains(top) && is_here())
        {
            return Some((self.joined("…", &names[names.len() - 1..]), after));
        }
        None
    }

    fn joined(&self, start: &str, names: &[&str]) -> String {
        let mut path = start.to_owned();
        for name in names {
            path.push('/');
            path += if self.names_user(name) { "…" } else { name };
        }
        path
    }

    /// Some tools name a folder after a whole path, as in `-home-ann-project`.
    fn names_user(&self, name: &str) -> bool {
        self.homes.iter().any(|home| {
            let flattened = home.replace(|c: char| !c.is_ascii_alphanumeric(), "-");
            name.contains(&flattened) || names_in(home).last() == Some(&name)
        })
    }
}

/// Without a separator at the end. The root is left out, since every path is below it.
fn spelled(folders: Vec<PathBuf>) -> Vec<String> {
    let spell = |folder: &PathBuf| folder.to_string_lossy().trim_end_matches(SEPARATORS).to_owned();
    folders.iter().map(spell).filter(|folder| !folder.is_empty()).collect()
}

fn names_in(path: &str) -> Vec<&str> {
    path.split(SEPARATORS).filter(|name| !name.is_empty()).collect()
}

fn is_absolute(text: &str) -> bool {
    match text.as_bytes() {
        [b'/', b'/', ..] => false,
        [b'/', ..] => true,
        [drive, b':', b'\\' | b'/', ..] => drive.is_ascii_uppercase(),
        _ => false,
    }
}

/// Whether a slash after this text starts a path, and does not go on with one or with a URL.
fn may_precede_path(before: &str) -> bool {
    let is_flag =
        matches!(before.as_bytes(), [.., b' ', b'-', letter] if letter.is_ascii_alphabetic());
    is_flag || !before.ends_with(|c: char| c.is_ascii_alphanumeric() || "/.~_-})]…".contains(c))
}

/// The rest of the path, if the text starts with one of the folders, and the text after it.
fn below_any<'t>(folders: &[String], text: &'t str) -> Option<(&'t str, &'t str)> {
    folders.iter().find_map(|folder| {
        let (inside, after) = split_off_path(text.strip_prefix(folder.as_str())?);
        let is_below = inside.is_empty() || inside.starts_with(SEPARATORS);
        if is_below { Some((inside, after)) } else { None }
    })
}

/// The path that a text starts with, without the sentence's full stop, and what follows it.
fn split_off_path(text: &str) -> (&str, &str) {
    let ends_path = |(at, c): &(usize, char)| {
        let is_of_drive = *c == ':' && *at == 1 && !text.starts_with(SEPARATORS);
        c.is_whitespace() || ("\"'`,;:()[]{}<>|".contains(*c) && !is_of_drive)
    };
    let end = text.char_indices().find(ends_path).map_or(text.len(), |(at, _)| at);
    text.split_at(text[..end].trim_end_matches(['.', '!', '?']).len())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_names_a_machine_or_a_user_goes() {
        let machine = Machine {
            work_trees: vec!["/home/ann/my app".into()],
            homes: vec!["/home/ann".into()],
        };
        for (text, hidden) in [
            ("See /home/ann/my app/src/a.rs:12.", "See src/a.rs:12."),
            ("cd '/home/ann/my app' && cc -I/home/ann/inc", "cd '.' && cc -I~/inc"),
            ("(file:///home/ann/a.csv), /home/anna/b", "(~/a.csv), ~/b"),
            ("/home/ann/.tool/-home-ann-app/x", "~/.tool/…/x"),
            (r"C:\Users\Bo\a.txt or D:\acme\b.txt", "~/a.txt or …/b.txt"),
            ("PATH=/Users/bo/bin:/mnt/bos-disk/bin", "PATH=~/bin:…/bin"),
        ] {
            assert_eq!(machine.hide(text), hidden);
            assert_eq!(machine.hide(hidden), hidden);
        }
        let kept = "GET /api/v1/users, /etc/hosts, https://example.com/home/ann/x, a/tmp/b, / é/";
        assert_eq!(machine.hide(kept), kept);
    }
}
