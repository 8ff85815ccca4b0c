//! The list of commands, in groups as `git help` has them.

use clap::{Command, CommandFactory};

use super::Cli;

pub const EXAMPLE: &str = r#"git lore init
git lore write "Tests need a database" gotcha "Start it with make db." --file Makefile:4-6
git lore search "tests fail""#;

/// The everyday commands come first.
pub const GROUPS: [(&str, &str); 9] = [
    ("start in a repository", "init setup"),
    ("record and find notes", "write search context list show status"),
    ("review and share", "review ui promote revert sync policy"),
    ("change notes", "supersede edit rename retract talk ingest curate"),
    ("plan and carry out work", "work retro evolve"),
    ("check and decide", "verify judge approve resolve merge audit export propose import"),
    ("examine history and use", "blame log diff fetch sessions digest wanted stats"),
    ("look after memory", "embeddings ontology allow doctor fsck gc purge deinit install-help"),
    ("run by harnesses", "mcp hook"),
];

/// Each command of a group, with what it does.
pub fn members<'a>(cli: &'a Command, names: &'a str) -> impl Iterator<Item = (&'a str, String)> {
    let about = |name| Some((name, cli.find_subcommand(name)?.get_about()?.to_string()));
    names.split(' ').filter_map(about)
}

pub fn command_line() -> Command {
    let cli = Cli::command();
    let heading = cli.get_styles().get_header();
    let mut list = format!("{heading}Example:{heading:#}\n  {}\n", EXAMPLE.replace('\n', "\n  "));
    for (title, names) in GROUPS {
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
