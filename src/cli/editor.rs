//! Letting a person change a text in git's editor.

use std::io::{self, IsTerminal};
use std::process::Stdio;

use crate::error::{Error, IoContext, Result};
use crate::ops::{Memory, shell};
use crate::support::files::OnPath;
use crate::support::text::{decode, one_line};

const HINT: &str = "choose an editor with `git config --global core.editor NAME`";

/// The text as the editor left it.
/// The file holds nothing else, since `#` starts a heading in a note.
pub fn edit(memory: &Memory, text: &str) -> Result<String> {
    let editor =
        memory.editor().ok_or_else(|| Error::input("git has no editor to run").with_hint(HINT))?;
    let directory = tempfile::tempdir().doing(|| "make a temporary directory".into())?;
    let path = directory.path().join("LORE_EDITMSG.md");
    std::fs::write(&path, format!("{text}\n")).on("write", &path)?;
    // Piped input holds the answers to later questions.
    let input = if io::stdin().is_terminal() { Stdio::inherit() } else { Stdio::null() };
    let status = shell()
        .args(["-c", &format!("{editor} \"$@\""), &editor])
        .arg(&path)
        .stdin(input)
        .status()
        .doing(|| "run the editor".into())?;
    if !status.success() {
        return Err(Error::input(format!(
            "the editor `{}` failed, so nothing changed",
            one_line(&editor)
        ))
        .with_hint(HINT));
    }
    let edited = std::fs::read(&path).on("read", &path)?;
    decode(&edited).map_err(|error| error.at("the edited text"))
}
