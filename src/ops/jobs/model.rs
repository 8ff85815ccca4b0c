//! Having `lore.modelCommand` answer a prompt.

use std::io::{self, Write};
use std::process::{ExitStatus, Stdio};

use super::capture::Capture;
use super::ledger::Ledger;
use crate::error::{Error, IoContext, Result};
use crate::harness::job;
use crate::memory::Memory;
use crate::support::text::{count, excerpt};
use crate::support::{dates, process};

const LONGEST_ANSWER: u64 = 1 << 20;
/// Some harnesses print all their progress on stderr.
const LONGEST_COMPLAINT: u64 = 16 << 20;

/// The first line ends the whole group when our end of its pipe closes, even if we were killed.
/// The last keeps the shell from giving its process, and so its name, to the command.
const WRAPPER: &str = r#"exec 3<&0; { read -r _ <&3; rm -f "$2"; kill -KILL 0; } &
sh -c "$1" <"$2" 3<&-
exit $?"#;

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
    let ModelOutput { status, answer, complaint, is_too_long } =
        run(memory, command, prompt).doing(|| "run `lore.modelCommand`".into())?;
    let how = match status {
        _ if is_too_long => format!(
            "printed more than {} MiB of answer or {} MiB on stderr",
            LONGEST_ANSWER >> 20,
            LONGEST_COMPLAINT >> 20
        ),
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
    is_too_long: bool,
}

fn run(memory: &Memory, command: &str, prompt: &str) -> io::Result<ModelOutput> {
    let mut input = tempfile::NamedTempFile::new()?;
    input.write_all(prompt.as_bytes())?;
    let mut shell = crate::git::shell();
    shell.args(["-c", WRAPPER, job::SHELL_NAME, command]).arg(input.path());
    shell.current_dir(memory.top());
    shell.env(job::VARIABLE, "1").env("LORE_SESSION", "job");
    shell.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = process::spawn_group(&mut shell)?;
    let lifeline = child.stdin.take();
    let stdout = Capture::start(child.stdout.take(), LONGEST_ANSWER)?;
    let stderr = Capture::start(child.stderr.take(), LONGEST_COMPLAINT)?;
    let overflows = || stdout.overflows() || stderr.overflows();
    let status = process::wait_unless(child, memory.git.settings().model_timeout, overflows)?;
    drop(lifeline);
    let answer = stdout.finish();
    let complaint = stderr.finish();
    Ok(ModelOutput { status, answer, complaint, is_too_long: overflows() })
}
