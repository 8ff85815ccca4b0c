//! Fetching and pushing through the `git` binary, which carries the user's SSH, proxy and
//! credentials.
//!
//! The flags switch off every setting that would make these commands touch more than the named
//! refs.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Read, Seek};
use std::process::{Command, Output, Stdio};
use std::time::Duration;

use super::landing::Landing;
use super::process::without_credentials;
use super::ref_update::Reflog;
use super::{Git, Oid, process};
use crate::error::{Error, ErrorKind, IoContext, Result};
use crate::support::process::{spawn_group, wait_at_most};

/// Git's "infinite" depth would also deepen the code of a shallow clone; one less does not.
const ALL_HISTORY: &str = "--depth=2147483646";
/// Each lost race means that another fetch or push in this clone has moved the same ref.
const FETCH_ATTEMPTS: usize = 50;
/// How often a fetch starts again because `git gc` took its pack away.
const MOST_COLLISIONS: usize = 4;

/// A remote, and whether somebody is there to answer a prompt.
#[derive(Clone, Copy)]
pub struct Connection<'a> {
    pub git: &'a Git,
    /// A remote's name, or a URL.
    pub remote: &'a str,
    /// With a limit, nothing prompts, and git is stopped when the time is up.
    pub unattended: Option<Duration>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Depth {
    New,
    /// Also the history that a shallow fetch cut off.
    Uncut,
    /// Everything again, for objects that a filter left out.
    Again,
}

/// How servers say that another push held the ref.
const BUSY: [&str; 4] = ["cannot lock", "failed to lock", ".lock'", "failed to update ref"];

pub enum Pushed {
    Done,
    /// The remote answered, and left its ref as it was. The error has git's words, for a person.
    Rejected(Rejection, Error),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Rejection {
    /// A lost race if the remote's ref has moved, and otherwise a refusal. Only a fetch can tell.
    Outrun,
    /// Another push held the ref's lock.
    Busy,
    /// A hook of the remote declined, so another try is of no use.
    Declined,
}

/// Why a fetch failed.
enum FetchFailure<'a> {
    NoSuchRef(&'a str),
    /// `git gc --prune=now` deletes even the file that a pack is arriving in.
    PackPruned,
    Other,
}

impl<'a> FetchFailure<'a> {
    fn read(said: &'a str) -> Self {
        match said.lines().find_map(|line| line.strip_prefix("fatal: couldn't find remote ref ")) {
            Some(name) => Self::NoSuchRef(name),
            None if said.contains("objects/pack") && said.contains("No such file") => {
                Self::PackPruned
            }
            None => Self::Other,
        }
    }
}

impl Connection<'_> {
    /// Fetches each remote ref into its local name, or into no ref if that is empty.
    /// Returns the remote refs that do not exist.
    pub fn fetch(&self, wanted: &[(String, String)], depth: Depth) -> Result<Vec<String>> {
        for _ in 0..FETCH_ATTEMPTS {
            let packs = self.git.pack_names();
            let missing = self.fetch_once(wanted, depth)?;
            self.git.adopt_packs_since(&packs);
            if let Some(missing) = missing {
                return Ok(missing);
            }
        }
        Err(self.failure("fetch from", "other commands keep moving the refs that it fetches into"))
    }

    /// `None` if it lost a race for a ref.
    fn fetch_once(&self, wanted: &[(String, String)], depth: Depth) -> Result<Option<Vec<String>>> {
        let before = self.local_values(wanted)?;
        let landing = Landing::new(self.git)?;
        let (missing, printed) = self.fetch_packed(wanted, depth, &landing)?;
        let is_settled = self.move_refs(&before, landing.arrivals(&printed)?)?;
        Ok(if is_settled { Some(missing) } else { None })
    }

    fn local_values(&self, wanted: &[(String, String)]) -> Result<HashMap<String, Oid>> {
        let mut values = HashMap::new();
        for (_, ours) in wanted.iter().filter(|(_, ours)| !ours.is_empty()) {
            if let Some(folder) = ours.strip_suffix('*') {
                for (name, id) in self.git.refs_under(folder)? {
                    values.insert(format!("{folder}{name}"), id);
                }
            } else if let Some(id) = self.git.read_ref(ours)? {
                values.insert(ours.clone(), id);
            }
        }
        Ok(values)
    }

    /// False if a ref has moved elsewhere since the fetch began, so that what arrived may be the
    /// older value.
    fn move_refs(
        &self,
        before: &HashMap<String, Oid>,
        mut arrivals: Vec<(String, Oid)>,
    ) -> Result<bool> {
        arrivals.retain(|(name, new)| before.get(name) != Some(new));
        if arrivals.is_empty() {
            return Ok(true);
        }
        let writer = self.git.writer()?;
        let mut is_settled = true;
        for (name, new) in arrivals {
            let old = before.get(&name).copied();
            let is_moved = writer.move_ref(&name, old, new, "lore: fetch", Reflog::IfPresent)?;
            if !is_moved && self.git.read_ref(&name)? != Some(new) {
                is_settled = false;
            }
        }
        Ok(is_settled)
    }

    /// Returns the refs that the remote lacks, and what git printed.
    ///
    /// What arrives stays a pack: loose objects would pile up, and `git gc` could prune them before
    /// the ref moves.
    fn fetch_packed(
        &self,
        wanted: &[(String, String)],
        depth: Depth,
        landing: &Landing<'_>,
    ) -> Result<(Vec<String>, Vec<u8>)> {
        let mut missing: Vec<String> = Vec::new();
        let mut collisions = 0;
        let private =
            |ours: &str| if ours.is_empty() { String::new() } else { landing.private_name(ours) };
        while missing.len() < wanted.len() {
            let mut command = self.git.command_line(
                "-c fetch.unpackLimit=1 -c core.logAllRefUpdates=false fetch --refmap= --no-tags \
                 --no-prune --no-write-fetch-head --no-recurse-submodules --no-auto-maintenance \
                 --no-write-commit-graph --no-filter",
            );
            command.args(landing.fetch_options());
            command.args(match depth {
                Depth::New => None,
                Depth::Uncut => Some(ALL_HISTORY),
                Depth::Again => Some("--refetch"),
            });
            command.args(["--", self.remote]);
            for (theirs, ours) in wanted {
                if !missing.contains(theirs) {
                    command.arg(format!("+{theirs}:{}", private(ours)));
                }
            }
            let output = self.run(command)?;
            if output.status.success() {
                return Ok((missing, output.stdout));
            }
            let said = String::from_utf8_lossy(&output.stderr);
            match FetchFailure::read(&said) {
                FetchFailure::NoSuchRef(name) if !missing.iter().any(|known| known == name) => {
                    missing.push(name.to_owned())
                }
                FetchFailure::PackPruned if collisions < MOST_COLLISIONS => collisions += 1,
                _ => return Err(self.failure("fetch from", &said)),
            }
        }
        Ok((missing, Vec::new()))
    }

    /// What the remote's ref holds, without fetching it.
    pub fn peek(&self, name: &str) -> Result<Option<Oid>> {
        let listing = self.list(["ls-remote", "--", self.remote, name])?;
        Ok(listing
            .lines()
            .find_map(|line| line.strip_suffix(name)?.strip_suffix('\t')?.parse().ok()))
    }

    /// The remote's branches by their short names, without fetching any.
    pub fn branches(&self) -> Result<Vec<(String, Oid)>> {
        let listing = self.list(["ls-remote", "--heads", "--", self.remote])?;
        let branch = |line: &str| {
            let (tip, name) = line.split_once("\trefs/heads/")?;
            Some((name.to_owned(), tip.parse().ok()?))
        };
        Ok(listing.lines().filter_map(branch).collect())
    }

    fn list(&self, args: [&str; 4]) -> Result<String> {
        let output = self.run(self.git.command(args))?;
        if !output.status.success() {
            return Err(self.failure("reach", &String::from_utf8_lossy(&output.stderr)));
        }
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    }

    /// Pushes the commit as a fast-forward, or with `replacing` over exactly that commit.
    pub fn push(&self, commit: Oid, name: &str, replacing: Option<Oid>) -> Result<Pushed> {
        let mut command = self.git.command(None::<&str>);
        if self.git.remotes().iter().any(|known| known == self.remote) {
            // The refspecs keep git from locking a tracking ref, which the caller moves.
            // A negative one works here only beside an exact one.
            for setting in
                ["mirror=false".to_owned(), format!("fetch={name}"), format!("fetch=^{name}")]
            {
                command.args(["-c", &format!("remote.{}.{setting}", self.remote)]);
            }
        }
        // Without `--no-verify`, the pre-push hook would start this push again.
        command.args(
            "push --porcelain --no-verify --no-follow-tags --recurse-submodules=no".split(' '),
        );
        command.args(replacing.map(|old| format!("--force-with-lease={name}:{old}")));
        command.args(["--", self.remote, &format!("{commit}:{name}")]);
        let output = self.run(command)?;
        if output.status.success() {
            return Ok(Pushed::Done);
        }
        let listing = String::from_utf8_lossy(&output.stdout);
        let verdict = listing
            .lines()
            .find_map(|line| line.strip_prefix("!\t")?.split_once('\t'))
            .map(|(_, verdict)| verdict);
        let said =
            format!("{}\n{}", verdict.unwrap_or_default(), String::from_utf8_lossy(&output.stderr));
        let error = self.failure("push to", &said);
        let rejection = match verdict {
            None => return Err(error),
            Some(verdict) if verdict.contains("hook declined") => Rejection::Declined,
            Some(_) if BUSY.iter().any(|words| said.contains(words)) => Rejection::Busy,
            Some(_) => Rejection::Outrun,
        };
        Ok(Pushed::Rejected(rejection, error))
    }

    fn run(&self, mut command: Command) -> Result<Output> {
        // Git's messages are read here, and not only shown.
        command.env("LANGUAGE", "en").env("LC_MESSAGES", "C");
        let Some(limit) = self.unattended else { return process::output(command, None) };
        let _span = process::span(&command).entered();
        command.envs([
            ("GIT_TERMINAL_PROMPT", "0"),
            ("GIT_ASKPASS", ""),
            ("SSH_ASKPASS_REQUIRE", "never"),
            ("GCM_INTERACTIVE", "never"),
        ]);
        let has_own_ssh =
            ["GIT_SSH_COMMAND", "GIT_SSH"].iter().any(|name| std::env::var_os(name).is_some());
        if !has_own_ssh && self.git.config("core.sshCommand").is_none() {
            command.env("GIT_SSH_COMMAND", "ssh -o BatchMode=yes");
        }
        let timed_out = || {
            self.failure(
                "reach",
                &format!("no answer within {} s (`lore.networkTimeout`)", limit.as_secs()),
            )
        };
        output_within(&mut command, limit).doing(|| "run git".into())?.ok_or_else(timed_out)
    }

    fn failure(&self, action: &str, said: &str) -> Error {
        let is_advice = |line: &&str| {
            line.is_empty()
                || line.starts_with("hint:")
                || line.starts_with("error: failed to push some refs")
        };
        let reason: String = said
            .lines()
            .map(str::trim)
            .filter(|line| !is_advice(line))
            .map(|line| format!("\n  {line}"))
            .collect();
        Error::new(
            ErrorKind::Remote,
            format!("cannot {action} {}:{reason}", without_credentials(self.remote)),
        )
        .with_hint("memory here is whole; run the command again when that is mended")
    }
}

/// `None` if the time ran out. The output goes to files, since nobody reads a pipe meanwhile.
fn output_within(command: &mut Command, limit: Duration) -> io::Result<Option<Output>> {
    let stdout = tempfile::tempfile()?;
    let stderr = tempfile::tempfile()?;
    command.stdin(Stdio::null()).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?);
    let Some(status) = wait_at_most(spawn_group(command)?, limit)? else { return Ok(None) };
    Ok(Some(Output { status, stdout: read_from_start(stdout)?, stderr: read_from_start(stderr)? }))
}

fn read_from_start(mut file: File) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.read_to_end(&mut bytes)?;
    Ok(bytes)
}

impl Git {
    pub fn remotes(&self) -> Vec<String> {
        self.repo.remote_names().iter().map(ToString::to_string).collect()
    }

    pub fn is_partial_clone(&self) -> bool {
        self.config("extensions.partialClone").is_some() || self.settings.has_promisor
    }

    /// The commits at which a shallow fetch stopped.
    pub fn shallow_commits(&self) -> Vec<Oid> {
        // Git too takes a file that it cannot open for none, and a missing parent then fails the
        // walk.
        process::ids_in(
            &std::fs::read_to_string(self.common_dir.join("shallow")).unwrap_or_default(),
        )
    }

    /// The commits that `tip` has and none of `known` does.
    pub fn commits_beyond(&self, tip: Oid, known: &[Oid]) -> Result<Vec<Oid>> {
        let mut list = self.command(["rev-list", &tip.to_string()]);
        list.args(known.iter().map(|known| format!("^{known}")));
        Ok(process::ids_in(&process::text(list)?))
    }

    /// How many objects of these histories the clone lacks. Nothing is fetched to find out.
    pub fn count_missing(&self, tips: &[Oid]) -> Result<usize> {
        let mut list = self.command_line("rev-list --objects --no-object-names --missing=print");
        list.args(tips.iter().map(Oid::to_string));
        Ok(process::text(list)?.lines().filter(|line| line.starts_with('?')).count())
    }
}
