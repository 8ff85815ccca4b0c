//! A log of what was read, kept in this clone's git directory and never in a ref.

use std::fs::{self, OpenOptions};
use std::io::{self, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{ClaimReport, Memory};
use crate::error::Result;
use crate::git::StateFile;
use crate::model::ClaimId;
use crate::secrets;
use crate::support::dates;
use crate::support::files::{self, OnPath};
use crate::support::text::excerpt;

/// The reason of a search that delivered claims and is still unanswered.
pub const ONLY_WEAK: &str = "only weak hits";
/// A log of this size becomes the previous one, and the one before is dropped.
const SIZE_LIMIT: u64 = 2 << 20;
const QUERY_LIMIT: usize = 200;
const CLAIM_LIMIT: usize = 200;

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Read {
    pub time: String,
    /// The command `search`, `context` or `show`, or the hook's `file`, `prompt` or `failure`.
    pub kind: String,
    pub agent: Option<String>,
    pub session: Option<String>,
    pub query: Option<String>,
    pub claims: Vec<ClaimId>,
    /// For each claim, its [`Delivered::form`] and its length.
    pub forms: Vec<String>,
    pub characters: Vec<usize>,
    /// Why no claim was delivered, or none that fits.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub why_none: Option<String>,
}

impl Read {
    pub fn is_unanswered(&self) -> bool {
        self.claims.is_empty() || self.why_none.is_some()
    }
}

/// How much of a claim a reader was given.
#[derive(Debug, Serialize)]
pub struct Delivered {
    pub id: ClaimId,
    /// `full`, `snippet`, `title` or `warning`.
    pub form: &'static str,
    #[serde(skip)]
    pub characters: usize,
}

impl Delivered {
    pub fn in_full(claim: &ClaimReport) -> Self {
        let texts = [&claim.subject, &claim.predicate, &claim.object];
        Self {
            id: claim.id,
            form: "full",
            characters: texts.iter().map(|text| text.chars().count()).sum(),
        }
    }
}

impl Memory {
    /// Notes what was served, or else `why_none`. A read never fails for the sake of its log.
    pub fn log_read(
        &self,
        kind: &str,
        query: Option<&str>,
        delivered: &[Delivered],
        why_none: &str,
    ) {
        if !self.logs_reads() || self.dry_run || crate::harness::job::is_inside() {
            return;
        }
        let agent = self.caller.agent();
        let delivered = &delivered[..delivered.len().min(CLAIM_LIMIT)];
        let is_unanswered = delivered.is_empty() || why_none == ONLY_WEAK;
        let _ = self.append_read(&Read {
            time: dates::format(self.now),
            kind: kind.to_owned(),
            agent: agent.map(|agent| agent.name.clone()),
            session: agent.map(|agent| agent.session.clone()),
            query: query
                .filter(|query| secrets::find(query).is_none())
                .map(|query| excerpt(query, QUERY_LIMIT)),
            claims: delivered.iter().map(|claim| claim.id).collect(),
            forms: delivered.iter().map(|claim| claim.form.to_owned()).collect(),
            characters: delivered.iter().map(|claim| claim.characters).collect(),
            why_none: if is_unanswered { Some(why_none.to_owned()) } else { None },
        });
    }

    pub fn logs_reads(&self) -> bool {
        self.project_git().settings().log_reads
    }

    /// The log, oldest first, without any line that a crash has torn.
    pub fn reads(&self) -> Result<Vec<Read>> {
        let mut reads = Vec::new();
        for path in self.read_logs() {
            let bytes = files::read_if_present(&path).on("read", &path)?.unwrap_or_default();
            let lines = bytes.split(|byte| *byte == b'\n');
            reads.extend(lines.filter_map(|line| serde_json::from_slice::<Read>(line).ok()));
        }
        Ok(reads)
    }

    pub fn forget_reads(&self) -> Result<()> {
        for path in self.read_logs().into_iter().rev() {
            files::remove(&path).on("remove", &path)?;
        }
        Ok(())
    }

    pub fn forget_reads_where(&self, is_doomed: impl Fn(&Read) -> bool) -> Result<()> {
        for path in self.read_logs().into_iter().rev() {
            match blank_lines(&path, &is_doomed) {
                Err(error) if error.kind() == io::ErrorKind::NotFound => {}
                blanked => blanked.on("write", &path)?,
            }
        }
        Ok(())
    }

    /// The earlier one first. Erasing goes backwards, since a reader may rename the later one meanwhile.
    fn read_logs(&self) -> [PathBuf; 2] {
        [StateFile::EarlierReads, StateFile::Reads].map(|name| self.project_git().state_path(name))
    }

    fn append_read(&self, read: &Read) -> io::Result<()> {
        let path = self.project_git().state_path(StateFile::Reads);
        let mut line = serde_json::to_vec(read)?;
        line.push(b'\n');
        // One write in append mode, so that the lines of parallel readers do not mix.
        let mut file = self.project_git().sharing().open(&path, OpenOptions::new().append(true))?;
        file.write_all(&line)?;
        if file.metadata()?.len() > SIZE_LIMIT && fs::metadata(&path)?.len() > SIZE_LIMIT {
            fs::rename(&path, self.project_git().state_path(StateFile::EarlierReads))?;
        }
        Ok(())
    }
}

/// Overwrites lines in place, so that neither a reader that is appending nor a kill costs the
/// others. A torn line goes too, since nothing says whose it is.
fn blank_lines(path: &Path, is_doomed: impl Fn(&Read) -> bool) -> io::Result<()> {
    let mut file = OpenOptions::new().read(true).write(true).open(path)?;
    let mut log = Vec::new();
    io::Read::read_to_end(&mut file, &mut log)?;
    let mut offset = 0;
    for line in log.split(|byte| *byte == b'\n') {
        if !line.trim_ascii().is_empty()
            && serde_json::from_slice(line).map_or(true, |read| is_doomed(&read))
        {
            file.seek(SeekFrom::Start(offset))?;
            file.write_all(&b" ".repeat(line.len()))?;
        }
        offset += line.len() as u64 + 1;
    }
    Ok(())
}
