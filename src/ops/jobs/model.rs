//! Having `lore.modelCommand` answer a prompt.

use std::io::{self, Read, Seek, Write};
use std::process::{ExitStatus, Stdio};

use super::ledger::Ledger;
use crate::error::{Error, IoContext, Result};
use crate::harness::JOB_VARIABLE;
use crate::memory::Memory;
use crate::support::text::{count, excerpt};
use crate::support::{dates, process};

const LONGEST_ANSWER: u64 = 1 << 20;

/// The first line ends the whole group when our end of its pipe closes, even if we were killed.
const WRAPPER: &str = r#"exec 3<&0; { read -r _ <&3; rm -f "$2"; kill -KILL 0; } &
sh -c "$1" <"$2" 3<&-"#;

pub fn runs_left(memory: &Memory) -> Result<usize> {
    let runs = runs_today(memory, &Ledger::read(memory)?);
    Ok(memory.git.settings().model_jobs_per_day.saturating_sub(runs))
}

fn runs_today(memory: &Memory, ledger: &Ledger) -> usize {
    let (day, runs) = &ledger.runs;
    if *day == today(memory) { *runs } else { 0 }
}

pub fn require_runs(memory: &Memory, needed: usize) -> Result<()> {
    if runs_left(memory)? >= needed {
        return Ok(());
    }
    let cap = count(memory.git.settings().model_jobs_per_day, "job");
    Err(Error::denied(format!("this would pass the daily cap of {cap}"))
        .with_hint("go on tomorrow, or raise `lore.modelJobsPerDay`"))
}

fn today(memory: &Memory) -> String {
    dates::day(&dates::format(memory.now)).to_owned()
}

/// The caller holds the turn. A run that fails counts too, since it may have been paid for.
pub fn ask(memory: &Memory, command: &str, prompt: &str) -> Result<String> {
    require_runs(memory, 1)?;
    Ledger::update(memory, |ledger| ledger.runs = (today(memory), runs_today(memory, ledger) + 1))?;
    let ModelOutput { status, answer, complaint } =
        run(memory, command, prompt).doing(|| "run `lore.modelCommand`".into())?;
    let how = match status {
        Some(status) if status.success() => return Ok(answer),
        Some(status) => {
            format!("failed ({status}): {}", excerpt(&format!("{complaint} {answer}"), 300))
        }
        None => format!(
            "ran past the limit of {} s (`lore.modelTimeout`)",
            memory.git.settings().model_timeout.as_secs()
        ),
    };
    Err(Error::input(format!("`lore.modelCommand` {how}"))
        .with_hint("nothing was changed, so the job can be run again"))
}

struct ModelOutput {
    /// `None` if it ran out of time.
    status: Option<ExitStatus>,
    answer: String,
    complaint: String,
}

/// Its stdout and stderr go to files, which a process that lingers cannot keep us waiting on.
fn run(memory: &Memory, command: &str, prompt: &str) -> io::Result<ModelOutput> {
    let mut input = tempfile::NamedTempFile::new()?;
    input.write_all(prompt.as_bytes())?;
    let stdout = tempfile::tempfile()?;
    let stderr = tempfile::tempfile()?;
    let mut shell = crate::git::shell();
    shell.args(["-c", WRAPPER, "sh", command]).arg(input.path());
    shell.current_dir(memory.git.work_tree().unwrap_or(&memory.current_dir));
    shell.env(JOB_VARIABLE, "1").env("LORE_SESSION", "job");
    shell.stdin(Stdio::piped()).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?);
    let mut child = process::spawn_group(&mut shell)?;
    let lifeline = child.stdin.take();
    let status = process::wait_at_most(child, memory.git.settings().model_timeout)?;
    drop(lifeline);
    Ok(ModelOutput { status, answer: read_back(stdout)?, complaint: read_back(stderr)? })
}

fn read_back(mut file: std::fs::File) -> io::Result<String> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.take(LONGEST_ANSWER).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
