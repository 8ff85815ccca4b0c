//! Other processes: children that must end in time, and the ones that started this one.

use std::io;
use std::path::PathBuf;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant, SystemTime};

use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System, UpdateKind};

const TIME_TO_TIDY: Duration = Duration::from_millis(500);
const SHORTEST_PAUSE: Duration = Duration::from_micros(500);
const LONGEST_PAUSE: Duration = Duration::from_millis(50);
const MOST_ANCESTORS: usize = 12;
/// Only against a loop, which ids that have been used again can form.
const LONGEST_LINE: usize = 256;

static IS_OWN_PROGRAM: AtomicBool = AtomicBool::new(false);

/// The running program's file, as it was at the start. An upgrade may replace it later, and the
/// system then gives no usable path for it.
struct Program {
    path: PathBuf,
    modified: Option<SystemTime>,
}

static PROGRAM: LazyLock<Option<Program>> = LazyLock::new(|| {
    let path = std::env::current_exe().ok()?;
    let modified = path.metadata().and_then(|meta| meta.modified()).ok();
    Some(Program { path, modified })
});

pub fn mark_as_own_program() {
    IS_OWN_PROGRAM.store(true, Ordering::Relaxed);
    LazyLock::force(&PROGRAM);
}

/// This program, if it is `git-lore` and not another that uses the library.
pub fn own_program() -> Option<PathBuf> {
    if !IS_OWN_PROGRAM.load(Ordering::Relaxed) {
        return None;
    }
    Some(PROGRAM.as_ref()?.path.clone())
}

pub fn program_date() -> Option<SystemTime> {
    PROGRAM.as_ref()?.modified
}

/// Where a process that stays running was started.
pub struct StartingFolder(Option<PathBuf>);

impl StartingFolder {
    pub fn here() -> Self {
        Self(std::env::current_dir().ok())
    }

    /// A folder that is removed and made again is another one, and the process is still in the old.
    /// While none has the name, the process stays where it is.
    pub fn enter_again(&self) {
        if let Some(path) = &self.0 {
            let _ = std::env::set_current_dir(path);
        }
    }
}

/// Starts the command in a process group of its own, so that all it starts can be stopped with it.
pub fn spawn_group(command: &mut Command) -> io::Result<Child> {
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(command, 0);
    #[cfg(windows)]
    {
        const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;
        std::os::windows::process::CommandExt::creation_flags(command, CREATE_NEW_PROCESS_GROUP);
    }
    command.spawn()
}

/// Starts a command that outlives this process, and holds none of its pipes.
pub fn spawn_detached(command: &mut Command) -> io::Result<Child> {
    spawn_group(command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()))
}

/// The exit status, or `None` if the limit passed and the group was killed.
pub fn wait_at_most(child: Child, limit: Duration) -> io::Result<Option<ExitStatus>> {
    wait_unless(child, limit, || false)
}

/// The same, but the group is also killed as soon as `must_stop` says so.
pub fn wait_unless(
    mut child: Child,
    limit: Duration,
    must_stop: impl Fn() -> bool,
) -> io::Result<Option<ExitStatus>> {
    if let Some(status) = exit_within(&mut child, limit, must_stop)? {
        return Ok(Some(status));
    }
    if cfg!(unix) {
        // Asked first, git removes its locks and its temporary pack.
        signal_group(&child, "TERM");
        exit_within(&mut child, TIME_TO_TIDY, || false)?;
        signal_group(&child, "KILL");
    } else {
        let _ =
            Command::new("taskkill").args(["/T", "/F", "/PID", &child.id().to_string()]).output();
    }
    // It has usually ended by now.
    let _ = child.kill();
    child.wait()?;
    Ok(None)
}

fn exit_within(
    child: &mut Child,
    limit: Duration,
    must_stop: impl Fn() -> bool,
) -> io::Result<Option<ExitStatus>> {
    let started = Instant::now();
    while started.elapsed() < limit && !must_stop() {
        if let Some(status) = child.try_wait()? {
            return Ok(Some(status));
        }
        // Noticing the end late then adds at most a twentieth to the wait.
        let pause = started.elapsed() / 20;
        std::thread::sleep(pause.clamp(SHORTEST_PAUSE, LONGEST_PAUSE));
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

pub struct Process {
    pub id: u32,
    /// Without `.exe`.
    pub name: String,
    /// It tells this process from a later one with the same id.
    pub started: u64,
    pub arguments: Vec<String>,
}

/// This process's parent, then its parent, and so on, for a few steps. The line may end early,
/// since a process may have ended or be another user's.
pub fn ancestors() -> impl Iterator<Item = Process> {
    line_of_ancestors().take(MOST_ANCESTORS)
}

/// For a process that lives long. glibc gives each thread a heap and keeps what they free, and only
/// a variable that is set from the start makes it stop. Does not return if it has to set that.
pub fn restart_with_one_heap() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    if std::env::var_os("MALLOC_ARENA_MAX").is_none()
        && let Some(program) = own_program()
    {
        use std::os::unix::process::CommandExt;
        let mut arguments = std::env::args_os();
        let mut command = Command::new(program);
        command.arg0(arguments.next().unwrap_or_default()).args(arguments);
        command.env("MALLOC_ARENA_MAX", "1").env("MALLOC_MMAP_THRESHOLD_", "1048576");
        // If that fails, this process goes on as it is.
        let _ = command.exec();
    }
}

/// Whether a process with this argument started this one, however many stand between them.
pub fn descends_from(argument: &str) -> bool {
    if !cfg!(target_os = "linux") {
        let mut line = line_of_ancestors().take(LONGEST_LINE);
        return line.any(|process| process.arguments.iter().any(|word| word == argument));
    }
    let has_argument = |id: u32| {
        let words = std::fs::read(format!("/proc/{id}/cmdline")).unwrap_or_default();
        words.split(|byte| *byte == 0).any(|word| word == argument.as_bytes())
    };
    let mut id = std::process::id();
    for _ in 0..LONGEST_LINE {
        let Some((parent, group)) = parent_and_group(id) else { break };
        // An orphan has lost its parent, and is still in its group.
        if has_argument(parent) || group != parent && group != id && has_argument(group) {
            return true;
        }
        id = parent;
    }
    false
}

/// sysinfo does not give a process's group.
fn parent_and_group(id: u32) -> Option<(u32, u32)> {
    let status = std::fs::read(format!("/proc/{id}/stat")).ok()?;
    let status = String::from_utf8_lossy(&status);
    let (_, after_name) = status.rsplit_once(')')?;
    let mut after_state = after_name.split_whitespace().skip(1);
    let parent = after_state.next()?.parse().ok()?;
    let group = after_state.next()?.parse().ok()?;
    Some((parent, group))
}

fn line_of_ancestors() -> impl Iterator<Item = Process> {
    let mut system = System::new().ok();
    let mut next = Some(Pid::from_u32(std::process::id()));
    // Linux counts from the boot, whose date moves whenever the clock is set.
    let epoch = if cfg!(target_os = "linux") { System::boot_time().unwrap_or_default() } else { 0 };
    let line = std::iter::from_fn(move || {
        let system = system.as_mut()?;
        let id = next?;
        let wanted = ProcessRefreshKind::nothing().without_tasks().with_cmd(UpdateKind::Always);
        system.refresh_processes_specifics(ProcessesToUpdate::Some(&[id]), false, wanted);
        let process = system.process(id)?;
        next = process.parent();
        Some(Process {
            id: id.as_u32(),
            name: process.name().to_string_lossy().trim_end_matches(".exe").to_owned(),
            started: process.start_time().saturating_sub(epoch),
            arguments: process
                .cmd()
                .iter()
                .map(|word| word.to_string_lossy().into_owned())
                .collect(),
        })
    });
    line.skip(1)
}
