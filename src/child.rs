//! Child processes that must end in time.

use std::io;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

/// Starts the command in a process group of its own, so that all it starts can be stopped with it.
pub fn spawn_group(command: &mut Command) -> io::Result<Child> {
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(command, 0);
    command.spawn()
}

/// The exit status, or `None` if the limit passed and the group was killed.
pub fn wait_at_most(mut child: Child, limit: Duration) -> io::Result<Option<ExitStatus>> {
    let started = Instant::now();
    while started.elapsed() < limit {
        if let Some(status) = child.try_wait()? {
            return Ok(Some(status));
        }
        std::thread::sleep((started.elapsed() / 20).clamp(Duration::from_micros(500), Duration::from_millis(50)));
    }
    if cfg!(unix) {
        // The shell's `kill` reaches a group; the standard library's does not.
        let _ = Command::new("sh").args(["-c", &format!("kill -9 -{}", child.id())]).stderr(Stdio::null()).status();
    }
    let _ = child.kill();
    child.wait()?;
    Ok(None)
}
