//! Man pages and shell completions, generated from the definition of the command line.

use clap::CommandFactory;
use clap_complete::Shell;

use clap_mangen::roff::{Roff, roman};

use super::{Cli, help};

const NAME: &str = "git-lore";

/// Git's bash completion calls `_git_lore` for `git lore <TAB>`, with git's own words in front.
const BASH_BRIDGE: &str = r#"
_git_lore() {
    local at="${__git_cmd_idx:-1}"
    local COMP_WORDS=(git-lore "${words[@]:at+1}")
    local COMP_CWORD=$((cword - at))
    _git__lore git-lore "${COMP_WORDS[COMP_CWORD]}" "${COMP_WORDS[COMP_CWORD-1]}"
    COMPREPLY=("${COMPREPLY[@]/%/ }")
}
"#;

/// Fish 3.6 does not hand `git lore <TAB>` to the completions of `git-lore` by itself.
const FISH_BRIDGE: &str = "complete -c git -n '__fish_git_using_command lore' -a \
    '(__fish_git_complete_custom_command lore)'\n";

pub struct Page {
    pub file_name: String,
    pub content: Vec<u8>,
}

pub fn man_pages() -> std::io::Result<Vec<Page>> {
    let mut command = Cli::command().disable_help_subcommand(true);
    command.build();
    let mut pages = Vec::new();
    let mut pending = vec![command];
    while let Some(command) = pending.pop() {
        pending.extend(command.get_subcommands().filter(|sub| !sub.is_hide_set()).cloned());
        let is_top = command.get_name() == NAME;
        let groups = if is_top { Some(groups(&command)) } else { None };
        // An empty date is left out of the title line, and the fields after it then move up.
        let man = clap_mangen::Man::new(command).date(" ").source(NAME).manual("Git Lore Manual");
        let mut content = Vec::new();
        match groups {
            None => man.render(&mut content)?,
            Some(groups) => {
                man.render_title(&mut content)?;
                man.render_name_section(&mut content)?;
                man.render_synopsis_section(&mut content)?;
                man.render_description_section(&mut content)?;
                groups.to_writer(&mut content)?;
                man.render_options_section(&mut content)?;
                man.render_extra_section(&mut content)?;
                man.render_version_section(&mut content)?;
            }
        }
        pages.push(Page { file_name: man.get_filename(), content });
    }
    Ok(pages)
}

fn groups(cli: &clap::Command) -> Roff {
    let mut roff = Roff::new();
    roff.control("SH", ["EXAMPLE"])
        .control("nf", [])
        .text([roman(help::EXAMPLE)])
        .control("fi", []);
    roff.control("SH", ["COMMANDS"]);
    for (title, names) in help::GROUPS {
        roff.control("SS", [title]);
        for (name, about) in help::members(cli, names) {
            roff.control("TP", []).text([roman(format!("{NAME}-{name}(1)"))]).text([roman(about)]);
        }
    }
    roff
}

/// The completion script, under the name by which the shell looks for it.
pub fn completion(shell: Shell) -> Page {
    let mut content = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), NAME, &mut content);
    let file_name = match shell {
        Shell::Zsh => format!("_{NAME}"),
        Shell::Fish => format!("{NAME}.fish"),
        _ => {
            // clap spells the dash in our name in two ways, so none of its cases for subcommands
            // would match.
            let script =
                String::from_utf8_lossy(&content).replace("git__subcmd__lore", "git__lore");
            content = (script + BASH_BRIDGE).into_bytes();
            NAME.to_owned()
        }
    };
    Page { file_name, content }
}

/// A file for fish's `conf.d`.
pub fn fish_bridge() -> Page {
    Page { file_name: format!("{NAME}.fish"), content: FISH_BRIDGE.into() }
}
