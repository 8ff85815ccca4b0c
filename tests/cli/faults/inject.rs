//! Running one command while something goes wrong.

use std::collections::{BTreeMap, HashMap};
use std::fs::{self, File};
use std::io::Write;
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant, SystemTime};

use fastrand::Rng;

use crate::world::{Output, Repo};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fault {
    None,
    Kill,
    FullDisk,
    Housekeeping,
    BrokenCache,
}

pub struct Injector {
    chance: Rng,
    fills_the_disk: bool,
    /// How long each command last took, so that kills land anywhere in it.
    durations: HashMap<String, Duration>,
    /// How often each fault met a command. A kill that came too late is not counted.
    pub struck: BTreeMap<Fault, u64>,
}

impl Injector {
    pub fn new(seed: u64, fills_the_disk: bool) -> Self {
        Self {
            chance: Rng::with_seed(!seed),
            fills_the_disk,
            durations: HashMap::new(),
            struck: BTreeMap::new(),
        }
    }

    pub fn run(&mut self, repo: &Repo, args: &[&str], stdin: &str) -> (Fault, Output) {
        let mut chance = self.chance.fork();
        let (roll, usual) = (chance.u8(..12), self.durations.get(args[0]).copied());
        let plain = || repo.run("git-lore", args, stdin);
        let (fault, output) = match (roll, usual) {
            (0..=6, Some(usual)) => {
                let output =
                    killed_after(usual.mul_f64(chance.f64()), chance.bool(), repo, args, stdin);
                (if output.code == -1 { Fault::Kill } else { Fault::None }, output)
            }
            (7, _) if self.fills_the_disk => {
                (Fault::FullDisk, with_disk_full(repo, chance.u64(..12) << 12, plain))
            }
            (7, _) => {
                // Writes fail as on a full disk once any file reaches this many blocks.
                let script =
                    format!("trap '' XFSZ; ulimit -f {}; exec git-lore \"$@\"", chance.u8(..5));
                (Fault::FullDisk, repo.run("sh", &[&["-c", &script, "sh"], args].concat(), stdin))
            }
            (8, _) => (Fault::Housekeeping, during_housekeeping(repo, chance.bool(), plain)),
            (9, _) => {
                break_cache(repo, &mut chance);
                (Fault::BrokenCache, plain())
            }
            _ => {
                let (started, output) = (Instant::now(), plain());
                self.durations.insert(args[0].to_owned(), started.elapsed());
                (Fault::None, output)
            }
        };
        *self.struck.entry(fault).or_default() += 1;
        (fault, output)
    }
}

/// Kills the command alone, or with every git that it has started.
fn killed_after(
    delay: Duration,
    with_children: bool,
    repo: &Repo,
    args: &[&str],
    stdin: &str,
) -> Output {
    // Started ahead, since starting it at the moment would take longer than most commands do.
    let mut killer = Command::new("sh")
        .args(["-c", "read id && kill -9 $id 2>/dev/null"])
        .stdin(Stdio::piped())
        .spawn()
        .unwrap();
    let mut command = repo.command("git-lore");
    command
        .args(args)
        .process_group(0)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    let _ = child.stdin.take().unwrap().write_all(stdin.as_bytes());
    std::thread::sleep(delay);
    writeln!(
        killer.stdin.take().unwrap(),
        "{}{}",
        if with_children { "-" } else { "" },
        child.id()
    )
    .unwrap();
    killer.wait().unwrap();
    let (output, text) = (child.wait_with_output().unwrap(), |bytes: &[u8]| {
        String::from_utf8_lossy(bytes).into_owned()
    });
    Output {
        code: output.status.code().unwrap_or(-1),
        stdout: text(&output.stdout),
        stderr: text(&output.stderr),
    }
}

fn with_disk_full(repo: &Repo, bytes_left: u64, command: impl FnOnce() -> Output) -> Output {
    let mut ballast = tempfile::tempfile_in(repo.home().dir).unwrap();
    let is_full = (0..1 << 14).any(|_| ballast.write_all(&[1; 1 << 16]).is_err());
    assert!(is_full, "TMPDIR has over 1 GiB free; give it a small file system of its own");
    ballast.set_len(ballast.metadata().unwrap().len().saturating_sub(bytes_left)).unwrap();
    command()
}

fn during_housekeeping(repo: &Repo, is_gc: bool, command: impl FnOnce() -> Output) -> Output {
    let args: &[&str] =
        if is_gc { &["gc", "--quiet", "--prune=now"] } else { &["pack-refs", "--all", "--prune"] };
    std::thread::scope(|scope| {
        // Git may give up when a ref moves under it; the command must not.
        scope.spawn(|| repo.run("git", args, ""));
        command()
    })
}

fn break_cache(repo: &Repo, chance: &mut Rng) {
    let cache = repo.dir.join(".git/lore/cache");
    let files = walkdir::WalkDir::new(&cache)
        .sort_by_file_name()
        .into_iter()
        .flatten()
        .map(walkdir::DirEntry::into_path);
    let Some(file) = chance.choice(files.filter(|path| path.is_file()).collect::<Vec<_>>()) else {
        return;
    };
    let mut bytes = fs::read(&file).unwrap();
    let at = chance.usize(..=bytes.len());
    match chance.u8(..5) {
        0 => fs::remove_dir_all(cache),
        1 => fs::remove_file(file),
        2 => fs::write(file, &bytes[..at]),
        3 => File::open(file)
            .unwrap()
            .set_modified(SystemTime::now() + Duration::from_secs(300_000_000)),
        _ => {
            bytes.iter_mut().skip(at).take(3).for_each(|byte| *byte ^= chance.u8(1..));
            fs::write(file, bytes)
        }
    }
    .unwrap();
}
