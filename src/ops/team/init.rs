//! Setting a clone up to share memory, and taking that out again.

use serde::Serialize;

use super::hook::{self, Place};
use super::{Remote, Startup};
use crate::error::Result;
use crate::git::Git;
use crate::ops::file::driver;
use crate::ops::{Change, Lore};
use crate::store::refs::{self, REMOTES};

/// Set by `init`: `true`, or `false` after `--no-hooks`.
pub const HOOKS_KEY: &str = "lore.hooks";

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

impl Lore {
    /// Starts memory, from the remote's if it has any, and makes it travel with plain git.
    pub fn init(&self, with_hooks: bool) -> Result<Setup> {
        let mut setup = Setup::default();
        let had_memory = self.git.read_ref(refs::MAIN)?.is_some();
        if !had_memory {
            self.first_fetch(Startup::Full, &mut setup.change.notices)?;
            setup.change.commit = self.git.read_ref(refs::MAIN)?.map(|id| id.to_string());
        }
        let started = self.start_main()?;
        setup.change.commit = started.commit.or(setup.change.commit);
        setup.change.commits = started.commits;

        let remote = Remote::for_memory(&self.git);
        if let Some(remote) = remote.as_ref().filter(|remote| remote.is_configured) {
            setup.steps.extend(self.ensure_refspec(remote)?);
        }
        if self.git.work_tree().is_some() && !driver::is_installed(&self.git)? {
            if !self.dry_run {
                driver::install(&self.git)?;
            }
            setup.steps.push("Set up a merge driver, so that git merges .lore.md entry by entry".to_owned());
        }
        if with_hooks {
            self.ensure_hook(&mut setup)?;
        }
        if !self.dry_run && (with_hooks || !has_run(&self.git)) {
            self.git.set_config(HOOKS_KEY, &with_hooks.to_string())?;
        }
        setup.change.notices.push(match remote {
            Some(remote) => format!("memory that is pushed is as public as {}: whoever can fetch from there can read it", remote.label()),
            None => "there is no remote yet; after adding one, run `git lore init` again. Memory will be as public as that remote".to_owned(),
        });
        Ok(setup)
    }

    pub(super) fn ensure_refspec(&self, remote: &Remote) -> Result<Option<String>> {
        let (key, refspec) = (format!("remote.{}.fetch", remote.name), remote.refspec());
        let present = self.git.local_config_values(&key);
        if present.contains(&refspec) {
            return Ok(None);
        }
        if !self.dry_run {
            present.iter().filter(|old| is_our_refspec(old)).try_for_each(|old| self.git.remove_config(&key, old))?;
            self.git.add_config(&key, &refspec)?;
        }
        Ok(Some(format!("Added the refspec {refspec} to {key}, so that `git fetch` and `git pull` bring memory")))
    }

    pub(super) fn ensure_hook(&self, setup: &mut Setup) -> Result<()> {
        let offer = |why: String| format!("{why}\n    {}", hook::LINE);
        match hook::place(&self.git) {
            _ if hook::is_live(&self.git) => {}
            Place::Managed(file) => setup.steps.push(offer(format!(
                "Installed no hook, since core.hooksPath is managed elsewhere. For `git push` to carry memory, add this line to {}:",
                self.shown(&file)
            ))),
            Place::Private(file) => {
                let chained = if file.exists() && !hook::is_ours(&file)? { "; your own hook runs first, as before" } else { "" };
                setup.steps.push(format!("Installed the hook {}, so that `git push` carries memory{chained}", self.shown(&file)));
                if !self.dry_run && hook::install(&self.git, &file)? {
                    setup.steps.push(offer("A hook manager may write over it. To be safe, add this line to that tool's pre-push commands:".into()));
                }
            }
        }
        Ok(())
    }

    /// Takes out all that `init` put in. Memory itself stays.
    pub fn deinit(&self) -> Result<Setup> {
        let mut setup = Setup::default();
        for remote in self.git.remotes() {
            let key = format!("remote.{remote}.fetch");
            for refspec in self.git.local_config_values(&key).iter().filter(|refspec| is_our_refspec(refspec)) {
                if !self.dry_run {
                    self.git.remove_config(&key, refspec)?;
                }
                setup.steps.push(format!("Removed the refspec {refspec} from {key}"));
            }
        }
        let mut files = vec![self.git.default_hooks_dir().join("pre-push")];
        match hook::place(&self.git) {
            Place::Private(file) if !files.contains(&file) => files.push(file),
            Place::Managed(file) if hook::is_live(&self.git) => {
                setup
                    .change
                    .notices
                    .push(format!("{} still calls git lore; that line is yours to remove", self.shown(&file)));
            }
            _ => {}
        }
        for file in files {
            if if self.dry_run { hook::is_ours(&file)? } else { hook::remove(&file)? } {
                setup.steps.push(format!("Removed the hook {}", self.shown(&file)));
            }
        }
        if driver::is_installed(&self.git)? {
            if !self.dry_run {
                driver::remove(&self.git)?;
            }
            setup.steps.push("Removed the merge driver for .lore.md".to_owned());
        }
        if !self.dry_run && has_run(&self.git) {
            self.git.unset_config(HOOKS_KEY)?;
        }
        setup.change.notices.push("memory stays on refs/lore/, and `git lore sync` still works".to_owned());
        Ok(setup)
    }
}

pub(super) fn is_our_refspec(refspec: &str) -> bool {
    refspec.ends_with('*') && refspec.split_once(':').is_some_and(|(_, ours)| ours.starts_with(REMOTES))
}
