//! The list of commands, in groups as `git help` has them.

use std::ffi::OsString;

use clap::{Command, CommandFactory};

use super::Cli;

pub const EXAMPLE: &str = r#"git lore setup
git lore write "Tests need a database" gotcha "Start it with make db." --file Makefile:4-6
git lore search "tests fail""#;

/// The everyday commands come first.
pub const GROUPS: [(&str, &str); 11] = [
    ("start in a project", "setup"),
    ("write and find notes", "write search list show edit retract"),
    ("look after them", "status review blame revert ui"),
    ("share with the team", "init promote approve sync policy export propose import"),
    ("change notes in other ways", "supersede rename talk ingest curate"),
    ("check and decide", "verify judge resolve merge audit"),
    ("examine history", "log diff fetch sessions"),
    ("see what agents get and lack", "context digest wanted stats"),
    ("plan and carry out work", "work retro evolve"),
    ("maintain memory", "embeddings ontology allow doctor fsck gc purge deinit install-help"),
    ("run by harnesses", "mcp hook"),
];
const EVERYDAY_GROUPS: usize = 3;
const MORE: &str =
    "`git lore help -a` lists every command, and `git lore help COMMAND` explains one.";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Listing {
    Everyday,
    All,
}

/// Whether the words are `help -a`, after any general options. Clap's own `help` takes no flag.
pub fn asks_for_all(words: &[OsString]) -> bool {
    let [_program, options @ .., command, flag] = words else { return false };
    let is_option = |word: &OsString| word.as_encoded_bytes().starts_with(b"-");
    command == "help" && (flag == "-a" || flag == "--all") && options.iter().all(is_option)
}

/// Each command of a group, with what it does.
pub fn members<'a>(cli: &'a Command, names: &'a str) -> impl Iterator<Item = (&'a str, String)> {
    let about = |name| Some((name, cli.find_subcommand(name)?.get_about()?.to_string()));
    names.split(' ').filter_map(about)
}

pub fn command_line(listing: Listing) -> Command {
    let mut cli = Cli::command();
    let mut groups = &GROUPS[..];
    if listing == Listing::Everyday {
        cli = cli.after_help(MORE);
        groups = &GROUPS[..EVERYDAY_GROUPS];
    }
    let heading = cli.get_styles().get_header();
    let mut list = format!("{heading}Example:{heading:#}\n  {}\n", EXAMPLE.replace('\n', "\n  "));
    for (title, names) in groups {
        list += &format!("\n{heading}{title}{heading:#}\n");
        list.extend(members(&cli, names).map(|(name, about)| format!("  {name:13}{about}\n")));
    }
    let template = format!(
        "{{about}}\n\n{{usage-heading}} {{usage}}\n\n{list}\n\
        {heading}Options:{heading:#}\n{{options}}{{after-help}}"
    );
    cli.help_template(template)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_command_is_in_one_group() {
        let cli = Cli::command();
        let shown = cli.get_subcommands().filter(|command| !command.is_hide_set());
        let mut commands: Vec<&str> = shown.map(Command::get_name).collect();
        let mut grouped: Vec<&str> =
            GROUPS.iter().flat_map(|(_, names)| names.split(' ')).collect();
        commands.sort();
        grouped.sort();
        assert_eq!(commands, grouped);
    }
}
