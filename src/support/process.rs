//! Other processes: children that must end in time, and the ones that started this one.

use std::io;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

const TIME_TO_TIDY: Duration = Duration::from_millis(500);

/// Starts the command in a process group of its own, so that all it starts can be stopped with it.
pub fn spawn_group(command: &mut Command) -> io::Result<Child> {
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(command, 0);
    command.spawn()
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

/// The shell's `kill` reaches a group; the standard library's does not. It fails if the group has ended.
fn signal_group(leader: &Child, signal: &str) {
    let _ = Command::new("sh")
        .args(["-c", &format!("kill -{signal} -{}", leader.id())])
        .stderr(Stdio::null())
        .status();
}

/// The arguments of this process's parent, then of its parent, and so on, for a few steps.
pub fn ancestor_command_lines() -> impl Iterator<Item = Vec<String>> {
    let mut process = describe(std::process::id());
    std::iter::from_fn(move || {
        process = describe(process.as_ref()?.0);
        Some(process.as_ref()?.1.clone())
    })
    .take(12)
}

/// A process's parent and arguments: from `/proc` where there is one, else from `ps`.
fn describe(id: u32) -> Option<(u32, Vec<String>)> {
    if let Ok(status) = std::fs::read_to_string(format!("/proc/{id}/status")) {
        let parent =
            status.lines().find_map(|line| line.strip_prefix("PPid:"))?.trim().parse().ok()?;
        let words = std::fs::read(format!("/proc/{id}/cmdline")).ok()?;
        return Some((
            parent,
            String::from_utf8_lossy(&words).split_terminator('\0').map(str::to_owned).collect(),
        ));
    }
    let listing = Command::new("ps")
        .args(["-o", "ppid=", "-o", "args=", "-p", &id.to_string()])
        .output()
        .ok()?
        .stdout;
    let listing = String::from_utf8_lossy(&listing);
    let mut words = listing.split_whitespace();
    Some((words.next()?.parse().ok()?, words.map(str::to_owned).collect()))
}
