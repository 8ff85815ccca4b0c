//! Which branches a `git push` sends, by its command line. The user's own hook has used up the list
//! that git gives.

use crate::git::{Git, Oid};
use crate::ops::door::Underway;

/// Options whose value is the next argument.
const TAKE_A_VALUE: [&str; 6] =
    ["-o", "--push-option", "--repo", "--receive-pack", "--exec", "--recurse-submodules"];

/// `push_args` start with the word `push`. In doubt a branch is left out, and goes with the next push.
pub fn underway(git: &Git, remote: &str, push_args: &[String]) -> Underway {
    let mut options = Vec::new();
    let mut operands = Vec::new();
    let mut args = push_args.iter().skip(1).map(String::as_str);
    while let Some(arg) = args.next() {
        if TAKE_A_VALUE.contains(&arg) {
            args.next();
        } else if arg.starts_with('-') {
            options.push(arg);
        } else {
            operands.push(arg);
        }
    }
    let has = |names: &[&str]| options.iter().any(|option| names.contains(option));
    // The first operand is the remote.
    let refspecs = operands.get(1..).unwrap_or_default();
    let branches = if has(&["-d", "--delete"]) {
        Vec::new()
    } else if has(&["--all", "--branches"]) {
        git.refs_under("refs/heads/").unwrap_or_default()
    } else if !refspecs.is_empty() {
        refspecs.iter().filter_map(|refspec| branch_of(git, refspec)).collect()
    } else if has(&["--tags"]) || push_args.is_empty() || !pushes_current_branch(git, remote) {
        Vec::new()
    } else {
        Vec::from_iter(branch_of(git, "HEAD"))
    };
    Underway { remote: remote.to_owned(), branches }
}

fn pushes_current_branch(git: &Git, remote: &str) -> bool {
    git.config(&format!("remote.{remote}.push")).is_none()
        && git.config("push.default").as_deref() != Some("matching")
}

fn branch_of(git: &Git, refspec: &str) -> Option<(String, Oid)> {
    let refspec = refspec.trim_start_matches('+');
    let (source, destination) = refspec.split_once(':').unwrap_or((refspec, refspec));
    if source.is_empty() {
        return None;
    }
    let name = match destination {
        "HEAD" | "@" => git.current_branch()?,
        name => name.trim_start_matches("refs/heads/").to_owned(),
    };
    Some((name, git.resolve_commit(source)?))
}
