//! A settings file on disk, and the receipt from which `--remove` gives back its exact bytes.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::error::{Error, IoContext, Result};
use crate::git::{Sharing, StateFile};
use crate::memory::Memory;
use crate::support::files::{self, OnPath, RealPath};
use crate::support::text::short_hash;

pub struct SettingsFile {
    /// As it is shown.
    pub name: String,
    path: PathBuf,
    /// `None` if there is no such file.
    pub text: Option<String>,
    top: PathBuf,
    /// The nearest directory that exists, or the file itself.
    existing: PathBuf,
    receipt_path: PathBuf,
    sharing: Sharing,
}

/// An edit can reflow the text around it, which taking our entries out again would not undo.
#[derive(Serialize, Deserialize)]
pub struct Receipt {
    pub before: Option<String>,
    pub after: String,
    /// How deep below the top the directories went that were there before.
    existing_depth: usize,
}

impl SettingsFile {
    pub fn read(memory: &Memory, top: &Path, name: &str) -> Result<Self> {
        let git = &memory.git;
        let path = top.join(name);
        let existing =
            path.ancestors().find(|part| part.symlink_metadata().is_ok()).unwrap_or(top).to_owned();
        let name = if memory.is_global() { from_home(&path) } else { name.to_owned() };
        // A checkout can make any part of the path a link to anywhere. The user's own links are trusted.
        let is_inside =
            |real: PathBuf| real.starts_with(top) && !real.starts_with(top.join(".git"));
        if !memory.is_global() && !existing.real_path().is_ok_and(is_inside) {
            return Err(Error::input(format!(
                "{name}: a link on this path leads out of the work tree"
            ))
            .with_hint("replace the link, or name only the other harnesses"));
        }
        let text = read_text(&path, &name)?;
        // A harness's own folder may have to be made too.
        let top = if memory.is_global() { top.ancestors().last().unwrap_or(top) } else { top };
        let key = short_hash(path.as_os_str().as_encoded_bytes(), 32);
        Ok(Self {
            name,
            text,
            top: top.to_owned(),
            path,
            existing,
            receipt_path: git.state_path(StateFile::SetupReceipts).join(key),
            sharing: git.sharing(),
        })
    }

    /// The same for two names that links lead to one folder.
    pub fn identity(&self) -> PathBuf {
        let real = |folder: &Path| {
            Some(folder.real_path().ok()?.join(self.path.strip_prefix(folder).ok()?))
        };
        self.path.ancestors().skip(1).find_map(real).unwrap_or_else(|| self.path.clone())
    }

    pub fn receipt(&self) -> Result<Option<Receipt>> {
        let json = files::read_if_present(&self.receipt_path).on("read", &self.receipt_path)?;
        // A damaged receipt costs only the exact bytes: our entries are still found and taken out.
        Ok(json.and_then(|json| serde_json::from_slice(&json).ok()))
    }

    /// How deep the directories go that were not made for this file.
    pub fn kept_depth(&self) -> Result<usize> {
        Ok(self.receipt()?.map_or(0, |receipt| receipt.existing_depth))
    }

    pub fn install(&self, text: &str) -> Result<()> {
        let earlier = self.receipt()?.filter(|receipt| Some(&receipt.after) == self.text.as_ref());
        let existing_depth = self.existing.components().count() - self.top.components().count();
        // A second installation keeps what the file was before the first.
        let receipt = match earlier {
            Some(earlier) => Receipt { after: text.to_owned(), ..earlier },
            None => Receipt { before: self.text.clone(), after: text.to_owned(), existing_depth },
        };
        // Settings can hold tokens. A temporary file is readable by its owner alone, and stays so.
        let keep = || {
            self.sharing
                .create_dir_all(self.receipt_path.parent().unwrap_or(&self.receipt_path))?;
            files::replace(&self.receipt_path, &serde_json::to_vec(&receipt)?, None)
        };
        keep().on("write", &self.receipt_path)?;
        self.write(text)
    }

    /// Writes what is left without our entries, or deletes the file and the directories made for
    /// it.
    pub fn uninstall(&self, text: Option<&str>) -> Result<()> {
        if let Some(text) = text {
            self.write(text)?;
        } else {
            let path = &self.path;
            std::fs::remove_file(path).doing(|| format!("remove {}", self.name))?;
            let kept = self.top.components().count() + self.kept_depth()?;
            for directory in path.ancestors().skip(1) {
                // Only an empty directory can be removed.
                if directory.components().count() <= kept || std::fs::remove_dir(directory).is_err()
                {
                    break;
                }
            }
        }
        files::remove(&self.receipt_path).on("remove", &self.receipt_path)
    }

    fn write(&self, text: &str) -> Result<()> {
        let path = &self.path;
        std::fs::create_dir_all(path.parent().unwrap_or(&self.top))
            .and_then(|()| files::save(path, text))
            .doing(|| format!("write {}", self.name))
    }
}

/// The path with `~` for the home directory.
fn from_home(path: &Path) -> String {
    let home = std::env::home_dir().unwrap_or_default();
    match path.strip_prefix(home) {
        Ok(below) => format!("~/{}", below.display()),
        Err(_) => path.display().to_string(),
    }
}

/// `None` if there is no such file.
fn read_text(path: &Path, name: &str) -> Result<Option<String>> {
    let Some(bytes) = files::read_if_present(path).doing(|| format!("read {name}"))? else {
        return Ok(None);
    };
    match String::from_utf8(bytes) {
        Ok(text) if !text.contains('\0') => Ok(Some(text)),
        _ => Err(Error::input(format!("{name}: not UTF-8 text"))
            .with_hint("save it as UTF-8; nothing was changed")),
    }
}
