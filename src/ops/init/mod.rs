//! Setting a clone up to share memory, and taking that out again.

pub mod pre_push;
mod pushed_branches;

use serde::Serialize;

pub use pre_push::push_with_code;

use self::pre_push::Place;
use crate::error::Result;
use crate::git::Git;
use crate::memory::{Change, Memory, Notice, Remote};
use crate::model::policy::Review;
use crate::ops::lorefile::driver;
use crate::ops::sync;
use crate::store::View;
use crate::store::refs::{self, REMOTES};

/// Set by `init`: `true`, or `false` after `--no-hooks`.
const HOOKS_KEY: &str = "lore.hooks";

#[derive(Debug, Default, Serialize)]
pub struct Setup {
    #[serde(flatten)]
    pub change: Change,
    /// What was put into or taken out of this clone's configuration and hooks.
    pub steps: Vec<String>,
}

pub fn has_run(git: &Git) -> bool {
    git.settings().hooks.is_some()
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Hook {
    Install,
    Skip,
}

/// Starts memory, from the remote's if it has any, and makes it travel with plain git.
pub fn init(memory: &Memory, hook: Hook) -> Result<Setup> {
    let with_hooks = hook == Hook::Install;
    let mut setup = Setup::default();
    let had_memory = memory.git.read_ref(refs::MAIN)?.is_some();
    sync::adopt(memory, &mut setup.change.notices)?;
    if !had_memory {
        setup.change.commit = memory.git.read_ref(refs::MAIN)?.map(|id| id.to_string());
    }
    let started = memory.start_main()?;
    setup.change.commit = started.commit.or(setup.change.commit);
    setup.change.commits = started.commits;

    let remote = Remote::for_memory(&memory.git);
    if let Some(remote) = remote.as_ref().filter(|remote| remote.is_configured) {
        setup.steps.extend(ensure_refspec(memory, remote)?);
    }
    if memory.git.work_tree().is_some() && !driver::is_installed(&memory.git)? {
        if !memory.dry_run {
            driver::install(&memory.git)?;
        }
        setup
            .steps
            .push("Set up a merge driver, so that git merges .lore.md entry by entry".to_owned());
    }
    if with_hooks {
        ensure_hook(memory, &mut setup)?;
    }
    if !memory.dry_run && (with_hooks || !has_run(&memory.git)) {
        memory.git.set_config(HOOKS_KEY, &with_hooks.to_string())?;
    }
    let is_by_hand = !has_run(&memory.git) && !crate::ops::lorefile::route::is_open(memory);
    if is_by_hand && View::of_main(&memory.git)?.review()? == Review::Before {
        setup.change.notices.push(Notice::ReviewsBefore);
    }
    setup.change.notices.push(match remote {
        Some(remote) => Notice::AsPublicAs(remote.label()),
        None => Notice::NoRemote,
    });
    Ok(setup)
}

pub fn ensure_refspec(memory: &Memory, remote: &Remote) -> Result<Option<String>> {
    let key = format!("remote.{}.fetch", remote.name);
    let refspec = remote.refspec();
    // A fetch that found memory on a branch has changed the refspec since it was read.
    let present = memory.git.reopen()?.local_config_values(&key);
    if present.contains(&refspec) {
        return Ok(None);
    }
    if !memory.dry_run {
        for old in present.iter().filter(|old| is_our_refspec(old)) {
            memory.git.remove_config(&key, old)?;
        }
        memory.git.add_config(&key, &refspec)?;
    }
    Ok(Some(format!(
        "Added the refspec {refspec} to {key}, so that `git fetch` and `git pull` bring memory"
    )))
}

pub fn ensure_hook(memory: &Memory, setup: &mut Setup) -> Result<()> {
    let place = pre_push::place(&memory.git);
    if pre_push::is_live(&memory.git) {
        return Ok(());
    }
    let offer = |why: String| format!("{why}\n    {}", pre_push::LINE);
    match place {
        Place::Managed(file) => setup.steps.push(offer(format!(
            "Installed no hook, since core.hooksPath is managed elsewhere. For `git push` to \
                carry memory, add this line to {}:",
            memory.shown(&file)
        ))),
        Place::Private(file) => {
            let has_users_hook = file.exists() && !pre_push::is_ours(&file)?;
            let chained = if has_users_hook { "; your own hook runs first, as before" } else { "" };
            setup.steps.push(format!(
                "Installed the hook {}, so that `git push` carries \
                memory{chained}",
                memory.shown(&file)
            ));
            if !memory.dry_run && pre_push::install(&memory.git, &file)? {
                setup.steps.push(offer(
                    "A hook manager may write over it. To be safe, add this \
                    line to that tool's pre-push commands:"
                        .into(),
                ));
            }
        }
    }
    Ok(())
}

/// Takes out all that `init` put in. Memory itself stays.
pub fn deinit(memory: &Memory) -> Result<Setup> {
    let mut setup = Setup::default();
    remove_refspecs(memory, &mut setup)?;
    remove_hooks(memory, &mut setup)?;
    if driver::is_installed(&memory.git)? {
        if !memory.dry_run {
            driver::remove(&memory.git)?;
        }
        setup.steps.push("Removed the merge driver for .lore.md".to_owned());
    }
    if !memory.dry_run && has_run(&memory.git) {
        memory.git.unset_config(HOOKS_KEY)?;
    }
    setup.change.notices.push(Notice::MemoryStays);
    Ok(setup)
}

fn remove_refspecs(memory: &Memory, setup: &mut Setup) -> Result<()> {
    for remote in memory.git.remotes() {
        let key = format!("remote.{remote}.fetch");
        for refspec in
            memory.git.local_config_values(&key).iter().filter(|refspec| is_our_refspec(refspec))
        {
            if !memory.dry_run {
                memory.git.remove_config(&key, refspec)?;
            }
            setup.steps.push(format!("Removed the refspec {refspec} from {key}"));
        }
    }
    Ok(())
}

fn remove_hooks(memory: &Memory, setup: &mut Setup) -> Result<()> {
    let mut files = vec![memory.git.default_hooks_dir().join("pre-push")];
    match pre_push::place(&memory.git) {
        Place::Private(file) if !files.contains(&file) => files.push(file),
        Place::Managed(file) if pre_push::is_live(&memory.git) => {
            setup.change.notices.push(Notice::HookStillCalls(memory.shown(&file)));
        }
        _ => {}
    }
    for file in files {
        let was_ours =
            if memory.dry_run { pre_push::is_ours(&file)? } else { pre_push::remove(&file)? };
        if was_ours {
            setup.steps.push(format!("Removed the hook {}", memory.shown(&file)));
        }
    }
    Ok(())
}

pub fn is_our_refspec(refspec: &str) -> bool {
    refspec.ends_with('*')
        && refspec.split_once(':').is_some_and(|(_, ours)| ours.starts_with(REMOTES))
}
