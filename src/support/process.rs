//! Other processes: children that must end in time, and the ones that started this one.

use std::io;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

const TIME_TO_TIDY: Duration = Duration::from_millis(500);

static IS_OWN_PROGRAM: AtomicBool = AtomicBool::new(false);

pub fn mark_as_own_program() {
    IS_OWN_PROGRAM.store(true, Ordering::Relaxed);
}

/// This program, if it is `git-lore` and not another that uses the library.
pub fn own_program() -> Option<PathBuf> {
    std::env::current_exe().ok().filter(|_| IS_OWN_PROGRAM.load(Ordering::Relaxed))
}

/// Starts the command in a process group of its own, so that all it starts can be stopped with it.
pub fn spawn_group(command: &mut Command) -> io::Result<Child> {
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(command, 0);
    command.spawn()
}

/// Starts a command that outlives this process, and holds none of its pipes.
pub fn spawn_detached(command: &mut Command) -> io::Result<Child> {
    spawn_group(command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()))
}

/// The exit status, or `None` if the limit passed and the group was killed.
pub fn wait_at_most(mut child: Child, limit: Duration) -> io::Result<Option<ExitStatus>> {
    if let Some(status) = exit_within(&mut child, limit)? {
        return Ok(Some(status));
    }
    if cfg!(unix) {
        // Asked first, git removes its locks and its temporary pack.
        signal_group(&child, "TERM");
        exit_within(&mut child, TIME_TO_TIDY)?;
        signal_group(&child, "KILL");
    }
    // It has usually ended by now.
    let _ = child.kill();
    child.wait()?;
    Ok(None)
}

fn exit_within(child: &mut Child, limit: Duration) -> io::Result<Option<ExitStatus>> {
    let started = Instant::now();
    while started.elapsed() < limit {
        if let Some(status) = child.try_wait()? {
            return Ok(Some(status));
        }
        std::thread::sleep(
            (started.elapsed() / 20).clamp(Duration::from_micros(500), Duration::from_millis(50)),
        );
    }
    Ok(None)
}

/// The shell's `kill` reaches a group; the standard library's does not. It fails if the group has
/// ended.
fn signal_group(leader: &Child, signal: &str) {
    let _ = Command::new("sh")
        .args(["-c", &format!("kill -{signal} -{}", leader.id())])
        .stderr(Stdio::null())
        .status();
}

/// A process as `/proc` describes it where there is one, and else `ps`. Either can lack it at any
/// time, since it may have ended or be another user's.
pub struct Process {
    pub id: u32,
    parent: u32,
    pub name: String,
    pub started: String,
}

/// This process's parent, then its parent, and so on, for a few steps.
pub fn ancestors() -> impl Iterator<Item = Process> {
    let own = Process::find(std::process::id());
    std::iter::successors(own, |process| Process::find(process.parent)).skip(1).take(12)
}

pub fn ancestor_command_lines() -> impl Iterator<Item = Vec<String>> {
    ancestors().map_while(|process| {
        Some(match proc_file(process.id, "cmdline") {
            Some(words) => words.split_terminator('\0').map(str::to_owned).collect(),
            None => ps(process.id, &["args"])?,
        })
    })
}

impl Process {
    fn find(id: u32) -> Option<Self> {
        let (parent, name, started) = if Path::new("/proc/self/stat").exists() {
            let stat = proc_file(id, "stat")?;
            let (name, fields) = stat.split_once('(')?.1.rsplit_once(')')?;
            let fields: Vec<&str> = fields.split_whitespace().collect();
            (fields.get(1)?.parse(), name.into(), fields.get(19)?.to_string())
        } else {
            let words = ps(id, &["ppid", "lstart", "comm"])?;
            let name = words.last()?.rsplit('/').next()?.trim_start_matches('-');
            (words.first()?.parse(), name.into(), words.get(1..6)?.join("-"))
        };
        Some(Self { id, parent: parent.ok()?, name, started })
    }
}

fn proc_file(id: u32, name: &str) -> Option<String> {
    Some(String::from_utf8_lossy(&std::fs::read(format!("/proc/{id}/{name}")).ok()?).into())
}

fn ps(id: u32, columns: &[&str]) -> Option<Vec<String>> {
    let mut ps = Command::new("ps");
    for column in columns {
        ps.args(["-o", &format!("{column}=")]);
    }
    let listing = ps.args(["-p", &id.to_string()]).env("LC_ALL", "C").env("TZ", "UTC").output();
    Some(
        String::from_utf8_lossy(&listing.ok()?.stdout).split_whitespace().map(Into::into).collect(),
    )
}
