//! The settings that we read, checked once when a repository is opened.

use std::path::{Path, PathBuf};
use std::time::Duration;

use gix::bstr::{BStr, BString, ByteSlice};
use gix::config::file::Metadata;
use gix::config::{Boolean, Integer, KeyRef, Source};

use super::Sharing;
use crate::error::{Error, Result};
use crate::support::files::RealPath;
use crate::support::text::{excerpt, shell_word};

const SHARED_REPOSITORY: &str = "core.sharedRepository";

#[derive(Debug, Clone)]
pub struct Settings {
    /// `lore.allow`, from this clone's own configuration only.
    pub allow: Vec<String>,
    pub auto_curate: Option<bool>,
    pub auto_ingest: bool,
    pub auto_propose: bool,
    pub auto_sync: bool,
    pub check_timeout: Duration,
    pub default_branch: Option<String>,
    pub guard: bool,
    /// A percentage.
    pub holdout: f64,
    /// Set by `init`: `true`, or `false` after `--no-hooks`.
    pub hooks: Option<bool>,
    pub index_sessions: bool,
    pub lock_timeout: Option<Duration>,
    pub log_reads: bool,
    /// A percentage.
    pub max_stale: f64,
    /// From the user's or this clone's configuration only.
    pub model_command: Option<String>,
    pub model_jobs_per_day: usize,
    pub model_timeout: Duration,
    pub network_timeout: Duration,
    pub remote: Option<String>,
    /// A full ref name.
    pub remote_ref: Option<String>,
    pub require_scale: bool,
    pub require_signed: bool,

    /// `color.lore`, or else `color.ui`.
    pub color: Option<Color>,
    pub gpg_sign: bool,
    pub hooks_path: Option<PathBuf>,
    pub sharing: Sharing,
    pub sparse_checkout: bool,
    /// The remotes with `remote.NAME.mirror`.
    pub mirrors: Vec<String>,
    /// Whether any remote has `remote.NAME.promisor`.
    pub has_promisor: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Color {
    Auto,
    Always,
    Never,
}

impl Settings {
    pub(super) fn read(repo: &gix::Repository) -> Result<Self> {
        let config = ConfigReader(repo);
        let hooks_path = |value: Option<&BStr>| {
            value.and(repo.config_snapshot().trusted_path("core.hooksPath").ok())
        };
        let share = |value: Option<&BStr>| parse_share(value?.to_str().ok()?).ok();
        let whole_number = |value: Option<&BStr>| value?.to_str().ok()?.parse().ok();
        let remote = |value: Option<&BStr>| Some(value?.to_string());
        Ok(Self {
            allow: local_values(repo, "lore.allow"),
            auto_curate: config.flag("lore.autoCurate")?,
            auto_ingest: config.flag("lore.autoIngest")?.unwrap_or(false),
            auto_propose: config.flag("lore.autoPropose")?.unwrap_or(true),
            auto_sync: config.flag("lore.autoSync")?.unwrap_or(false),
            check_timeout: config
                .seconds("lore.checkTimeout", "300")?
                .unwrap_or(Duration::from_secs(300)),
            default_branch: config.branch("lore.defaultBranch", "main")?,
            guard: config.flag("lore.guard")?.unwrap_or(false),
            holdout: config
                .get("lore.holdout", "a percentage from 0 to 100", "20", share)?
                .unwrap_or(0.0),
            hooks: config.flag("lore.hooks")?,
            index_sessions: config.flag("lore.indexSessions")?.unwrap_or(true),
            lock_timeout: config.seconds("lore.lockTimeout", "60")?,
            log_reads: config.flag("lore.logReads")?.unwrap_or(true),
            max_stale: config
                .get("lore.maxStale", "a percentage from 0 to 100", "5%", share)?
                .unwrap_or(0.0),
            model_command: own_value(repo, "lore.modelCommand"),
            model_jobs_per_day: config
                .get("lore.modelJobsPerDay", "a whole number", "20", whole_number)?
                .unwrap_or(20),
            model_timeout: config
                .seconds("lore.modelTimeout", "300")?
                .unwrap_or(Duration::from_secs(300)),
            network_timeout: config
                .seconds("lore.networkTimeout", "10")?
                .unwrap_or(Duration::from_secs(10)),
            remote: config
                .get("lore.remote", "a remote or a URL", "origin", remote)?
                .filter(|name| !name.is_empty()),
            remote_ref: config
                .branch("lore.remoteRef", "refs/heads/lore")?
                .as_deref()
                .map(full_ref_name),
            require_scale: config.flag("lore.requireScale")?.unwrap_or(false),
            require_signed: config.flag("lore.requireSigned")?.unwrap_or(false),
            color: config.color("color.lore")?.or(config.color("color.ui")?),
            gpg_sign: config.flag("commit.gpgSign")?.unwrap_or(false),
            hooks_path: config
                .get("core.hooksPath", "a path that git can expand", ".githooks", hooks_path)?
                .flatten(),
            sharing: config
                .get(
                    SHARED_REPOSITORY,
                    "umask, group, all, or a mode such as 0660",
                    "group",
                    sharing,
                )?
                .unwrap_or_default(),
            sparse_checkout: config.flag("core.sparseCheckout")?.unwrap_or(false),
            mirrors: config.remotes_with("mirror")?,
            has_promisor: !config.remotes_with("promisor")?.is_empty(),
        })
    }
}

pub fn parse_share(given: &str) -> Result<f64, String> {
    match given.trim().trim_end_matches('%').parse() {
        Ok(share) if (0.0..=100.0).contains(&share) => Ok(share),
        _ => Err("give a percentage from 0 to 100".to_owned()),
    }
}

/// Every value of the key in this clone's own configuration file.
pub(super) fn local_values(repo: &gix::Repository, key: &str) -> Vec<String> {
    let is_local = |meta: &Metadata| meta.source == Source::Local;
    let snapshot = repo.config_snapshot();
    snapshot
        .plumbing()
        .strings_filter(key, is_local)
        .unwrap_or_default()
        .iter()
        .map(ToString::to_string)
        .collect()
}

/// The key's last value in a file of the user's or this clone's. An empty one takes others back.
fn own_value(repo: &gix::Repository, key: &str) -> Option<String> {
    let is_own = |meta: &Metadata| {
        matches!(meta.source, Source::User | Source::Git | Source::Local | Source::Worktree)
    };
    let values = repo.config_snapshot().plumbing().strings_filter(key, is_own)?;
    values.last().map(ToString::to_string).filter(|value| !value.trim().is_empty())
}

fn full_ref_name(name: &str) -> String {
    if name.starts_with("refs/") { name.to_owned() } else { format!("refs/heads/{name}") }
}

/// A key without a value is true.
fn boolean(value: Option<&BStr>) -> Option<bool> {
    value.map_or(Some(true), |value| Boolean::try_from(value).ok().map(bool::from))
}

fn sharing(value: Option<&BStr>) -> Option<Sharing> {
    const GROUP: Sharing = Sharing::AtLeast(0o660);
    let word = value.map(ToString::to_string).unwrap_or_default();
    match (word.as_str(), u32::from_str_radix(&word, 8).ok()) {
        ("umask", _) | (_, Some(0)) => Some(Sharing::Umask),
        ("group", _) | (_, Some(1)) => Some(GROUP),
        ("all" | "world" | "everybody", _) | (_, Some(2)) => Some(Sharing::AtLeast(0o664)),
        // The owner must be able to read and write.
        (_, Some(mode)) if mode & 0o600 != 0o600 => None,
        (_, Some(mode)) => Some(Sharing::Exactly(mode & 0o666)),
        _ => boolean(value).map(|is_on| if is_on { GROUP } else { Sharing::Umask }),
    }
}

struct ConfigReader<'a>(&'a gix::Repository);

impl ConfigReader<'_> {
    fn flag(&self, key: &str) -> Result<Option<bool>> {
        self.get(key, "true or false", "true", boolean)
    }

    /// The remotes for which `remote.NAME.FLAG` is on.
    fn remotes_with(&self, flag: &str) -> Result<Vec<String>> {
        let mut remotes = Vec::new();
        for remote in self.0.remote_names().iter().map(ToString::to_string) {
            if self.flag(&format!("remote.{remote}.{flag}"))? == Some(true) {
                remotes.push(remote);
            }
        }
        Ok(remotes)
    }

    fn seconds(&self, key: &str, example: &str) -> Result<Option<Duration>> {
        let parse =
            |value: Option<&BStr>| Integer::from_bytes(value?).ok().map(Duration::from_secs);
        self.get(key, "a whole number of seconds", example, parse)
    }

    /// An empty value takes back one that another file has set.
    fn branch(&self, key: &str, example: &str) -> Result<Option<String>> {
        let is_valid = |name: &str| {
            gix::validate::reference::name(full_ref_name(name).as_str().into()).is_ok()
        };
        let parse = |value: Option<&BStr>| {
            Some(value?.to_string()).filter(|name| name.is_empty() || is_valid(name))
        };
        Ok(self
            .get(key, "the name of a branch or ref", example, parse)?
            .filter(|name| !name.is_empty()))
    }

    fn color(&self, key: &str) -> Result<Option<Color>> {
        self.get(key, "auto, always or never", "auto", |value| {
            match value.map(|word| word.to_lowercase()).as_deref() {
                Some(b"auto") => Some(Color::Auto),
                Some(b"always") => Some(Color::Always),
                Some(b"never") => Some(Color::Never),
                _ => boolean(value).map(|is_on| if is_on { Color::Auto } else { Color::Never }),
            }
        })
    }

    /// The key's last value, which is an error if `parse` makes nothing of it.
    fn get<T>(
        &self,
        key: &str,
        expected: &str,
        example: &str,
        parse: impl FnOnce(Option<&BStr>) -> Option<T>,
    ) -> Result<Option<T>> {
        let Some((value, origin)) = self.last(key) else { return Ok(None) };
        if let Some(parsed) = parse(value.as_ref().map(|value| value.as_bstr())) {
            return Ok(Some(parsed));
        }
        let found = match value {
            Some(value) => format!("is `{}`", excerpt(&value.to_string(), 80)),
            None => "has no value".to_owned(),
        };
        Err(Error::input(format!("bad setting: {key} {found}, and must be {expected}"))
            .with_hint(self.how_to_mend(key, example, &origin)))
    }

    fn last(&self, key: &str) -> Option<(Option<BString>, Metadata)> {
        let key = KeyRef::parse_unvalidated(key.into())?;
        let snapshot = self.0.config_snapshot();
        let sections = snapshot.plumbing().sections_by_name(key.section_name)?;
        sections
            .filter(|section| section.header().subsection_name() == key.subsection_name)
            .filter_map(|section| {
                Some((section.value_implicit(key.value_name)?, section.meta().clone()))
            })
            .last()
    }

    fn how_to_mend(&self, key: &str, example: &str, origin: &Metadata) -> String {
        let Some(path) = origin.path.as_deref() else {
            return format!(
                "it comes from `git -c` or a GIT_CONFIG variable; \
                 give it like `git -c {key}={example} lore`"
            );
        };
        let named = |path: &Path| {
            let path = path.real_path().unwrap_or_else(|_| path.to_owned());
            format!("--file {} ", shell_word(&path.to_string_lossy()))
        };
        let file = match (origin.source, origin.level) {
            (Source::Local, 0) if !self.0.is_bare() => String::new(),
            (Source::User, 0) => "--global ".to_owned(),
            _ => named(path),
        };
        // Git itself writes no file while this one is bad.
        let before =
            if key == SHARED_REPOSITORY { format!("-c {key}={example} ") } else { String::new() };
        format!(
            "set it like `git {before}config {file}--replace-all {} {example}`",
            shell_word(key)
        )
    }
}
