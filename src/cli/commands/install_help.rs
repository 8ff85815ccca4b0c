use std::path::{Path, PathBuf};

use clap_complete::Shell;

use super::prelude::*;
use crate::cli::manual::{self, Page};
use crate::error::{Error, IoContext};

/// Install the man pages and shell completions for this user
///
/// After this, `git lore --help` and `git lore <TAB>` work. Man pages go to `share/man` beside the
/// directory of this binary, where `man` looks by itself.
#[derive(clap::Args)]
pub struct Args {
    /// Write DIR/man and DIR/completions instead, for packaging
    #[arg(long, value_name = "DIR")]
    to: Option<PathBuf>,
}

pub fn run(ui: &mut Terminal, args: Args) -> Result<Exit> {
    let [man, bash, zsh, fish] = match &args.to {
        Some(top) => {
            ["man", "completions", "completions", "completions"].map(|name| top.join(name))
        }
        None => user_directories()?,
    };
    write_pages(&man, &manual::man_pages().doing(|| "render the man pages".into())?)?;
    for (directory, shell) in [(&bash, Shell::Bash), (&zsh, Shell::Zsh), (&fish, Shell::Fish)] {
        write_pages(directory, &[manual::completion(shell)])?;
    }
    if args.to.is_none() {
        write_pages(&fish.with_file_name("conf.d"), &[manual::fish_bridge()])?;
    }
    let places = [("man", &man), ("bash", &bash), ("zsh", &zsh), ("fish", &fish)]
        .map(|(name, path)| (name, path.display().to_string()));
    ui.report(&std::collections::BTreeMap::from(places.clone()), |ui, _| {
        for (name, path) in &places {
            ui.line(format_args!("{name:4} {path}"));
        }
    });
    if args.to.is_none() {
        ui.notice(format!(
            "open a new shell; for zsh, put `fpath+=({})` before `compinit`",
            zsh.display()
        ));
    }
    Ok(Exit::Done)
}

fn user_directories() -> Result<[PathBuf; 4]> {
    let home = std::env::home_dir().ok_or_else(|| {
        Error::input("there is no home directory").with_hint("set HOME, or use `--to DIR`")
    })?;
    let base = |variable: &str, default: &str| {
        std::env::var_os(variable)
            .filter(|value| !value.is_empty())
            .map_or(home.join(default), PathBuf::from)
    };
    let data = base("XDG_DATA_HOME", ".local/share");
    let config = base("XDG_CONFIG_HOME", ".config");
    let on_path =
        std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default()).find(|directory| {
            directory.join("git-lore").with_extension(std::env::consts::EXE_EXTENSION).is_file()
        });
    let beside_binary =
        on_path.as_deref().and_then(Path::parent).map(|prefix| prefix.join("share/man/man1"));
    // Where that cannot be written, the user's own directory serves.
    let man = beside_binary.filter(|directory| {
        std::fs::create_dir_all(directory).is_ok() && tempfile::tempfile_in(directory).is_ok()
    });
    Ok([
        man.unwrap_or(data.join("man/man1")),
        data.join("bash-completion/completions"),
        data.join("zsh/site-functions"),
        config.join("fish/completions"),
    ])
}

fn write_pages(directory: &Path, pages: &[Page]) -> Result<()> {
    let action = || format!("write to {}", directory.display());
    std::fs::create_dir_all(directory).doing(action)?;
    for page in pages {
        std::fs::write(directory.join(&page.file_name), &page.content).doing(action)?;
    }
    Ok(())
}
