//! The `git-lore` binary.

fn main() -> std::process::ExitCode {
    git_lore::run_command_line()
}
