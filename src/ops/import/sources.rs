//! Finding and reading the files of other stores.

use std::path::{Path, PathBuf};

use super::disk::{commits, existing, read_below, read_text_if_present, top};
use super::formats::{Credit, Reading, Remark, agent_lore, lore_store};
use super::{claim_database, instruction_files, notes};
use crate::error::{Error, Result};
use crate::git::{Commit, Git, project_of};
use crate::memory::{Change, Memory};

use crate::store::{CLIENT_TRAILER, SESSION_TRAILER};
use crate::support::dates;

const PROJECT_TRAILER: &str = "Lore-Project";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Source {
    Instructions,
    AgentLore,
    LoreStore,
    AutoMemory,
    ClaimDatabase,
}

/// Imports another store's notes. Without a path, looks where that tool keeps them.
pub fn import_from(
    memory: &Memory,
    source: Source,
    path: Option<&Path>,
    variable: &dyn Fn(&str) -> Option<PathBuf>,
) -> Result<Change> {
    let home = variable("HOME").or_else(|| variable("USERPROFILE")).unwrap_or_default();
    let given_or = |default: PathBuf| existing(&memory.current_dir.join(path.unwrap_or(&default)));
    match source {
        Source::Instructions => {
            notes::import_notes(memory, "instructions", instruction_files::read(memory, path)?)
        }
        Source::AutoMemory => {
            let project = project_of(top(memory)).unwrap_or_else(|| top(memory).to_owned());
            let name = project.to_string_lossy().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
            let base = variable("CLAUDE_CONFIG_DIR").unwrap_or(home.join(".claude"));
            let folder = given_or(base.join("projects").join(name).join("memory"))?;
            notes::import_notes(
                memory,
                "instructions",
                instruction_files::read_auto_memory(&folder)?,
            )
        }
        Source::ClaimDatabase => {
            let file = given_or(top(memory).join(claim_database::USUAL_PATH))?;
            notes::import_notes(memory, "claims-db", claim_database::read(&file)?)
        }
        Source::AgentLore => {
            let default =
                variable("AGENT_LORE_KB").unwrap_or(home.join(".local/share/agent-lore/kb"));
            notes::import_notes(memory, "agent-lore", read_agent_lore(memory, &given_or(default)?)?)
        }
        Source::LoreStore => {
            let repos = variable("LORE_DATA_DIR").unwrap_or(home.join(".lore")).join("repos");
            let default = match path.map(Path::to_owned).or_else(|| variable("LORE_KNOWLEDGE_DIR"))
            {
                Some(named) => named,
                None => lore_store_in(memory, &repos)?,
            };
            notes::import_notes(memory, "lore-store", read_lore_store(&given_or(default)?)?)
        }
    }
}

/// The whole base gives this project's pages.
/// A page or a folder of it is taken whatever its project.
fn read_agent_lore(memory: &Memory, start: &Path) -> Result<Reading> {
    let directory = if start.is_dir() { start } else { start.parent().unwrap_or(start) };
    // Whatever keeps it from opening, it is refused below.
    let base = Git::discover(directory).ok();
    let base = base.as_ref().and_then(|git| Some((git, git.work_tree()?)));
    let Some((git, root)) =
        base.filter(|(_, root)| start.starts_with(root) && *root != top(memory))
    else {
        return Err(Error::input(format!(
            "{} is not in an agent-lore knowledge base",
            start.display()
        ))
        .with_hint("name the git repository that agent-lore keeps, or a page in it"));
    };
    let mut notices = Vec::new();
    let is_page = |name: &str| {
        let is_text = Path::new(name).extension().is_none_or(|ending| ending == "md");
        is_text
            && !name.starts_with(agent_lore::SESSIONS)
            && !name.split('/').any(|it| it.starts_with('.'))
    };
    let files = read_below(root, &is_page, &mut notices)?;
    let mut reading = agent_lore::read(&files, |name| root.join(name).starts_with(start));
    let is_here = |project: &str| {
        Path::new(project).starts_with(top(memory))
            || Path::new(project).file_name() == top(memory).file_name()
    };
    reading.notes.retain_mut(|note| {
        let commits = commits(git, &git.line_origins(&note.file));
        let projects: Vec<&str> =
            commits.iter().filter_map(|commit| commit.trailer(PROJECT_TRAILER)).collect();
        if start == root && !projects.is_empty() && !projects.into_iter().any(is_here) {
            notices.push(format!(
                "skipped {}: it was written in another project; name it to import it",
                note.file
            ));
            return false;
        }
        let mut credits = commits.iter().map(session_credit);
        note.credit = credits.next().unwrap_or_default();
        note.remarks
            .splice(..0, credits.map(|credit| Remark::comment("edited the page".into(), credit)));
        true
    });
    if start == root && root.join(agent_lore::SESSIONS).exists() {
        notices.push("left out sessions/, whose pages hold host names and command lines".into());
    }
    reading.notices.extend(notices);
    Ok(reading)
}

/// The directory below `repos` that the other tool uses for this project.
fn lore_store_in(memory: &Memory, repos: &Path) -> Result<PathBuf> {
    let config = read_text_if_present(&top(memory).join(".lore.config"))?;
    let configured = config.lines().find_map(|line| {
        let name = line.trim().strip_prefix("repo")?.trim_start().strip_prefix(['=', ':'])?;
        Some(name.trim().trim_matches('"').to_owned())
            .filter(|name| crate::code::anchors::paths::is_contained(name))
    });
    let from_origin = || {
        let url = memory.git.config("remote.origin.url")?.to_lowercase();
        let place = url.rsplit("://").next()?.rsplit('@').next()?;
        Some(place.trim_matches('/').trim_end_matches(".git").replace(':', "/"))
    };
    let local =
        || format!("local/{}", top(memory).file_name().unwrap_or_default().to_string_lossy());
    // It stays with the local one if the origin was added later.
    let is_in_use = |name: &String| repos.join(name).exists() || !repos.join(local()).exists();
    Ok(repos.join(configured.or_else(|| from_origin().filter(is_in_use)).unwrap_or_else(local)))
}

fn read_lore_store(root: &Path) -> Result<Reading> {
    let manifest = read_text_if_present(&root.join(lore_store::MANIFEST))?;
    // A manifest that is no JSON names no version, and is refused below.
    let version =
        serde_json::from_str::<serde_json::Value>(&manifest).unwrap_or_default()["format_version"]
            .as_u64();
    if version != Some(lore_store::FORMAT_VERSION) {
        let wanted =
            format!("{} with format_version {}", lore_store::MANIFEST, lore_store::FORMAT_VERSION);
        return Err(Error::input(format!("{} has no {wanted}", root.display())).with_hint(
            "name the store's directory, the one that holds conventions/ and gotchas/",
        ));
    }
    let mut notices = Vec::new();
    let mut reading = lore_store::read(&read_below(root, &lore_store::is_read, &mut notices)?);
    reading.notices.extend(notices);
    Ok(reading)
}

/// The author's address is left out, since git makes one up from the host's name.
fn session_credit(commit: &Commit) -> Credit {
    Credit {
        author: Some(commit.author.name.clone()),
        agent: commit.trailer(CLIENT_TRAILER).map(str::to_owned),
        session: commit.trailer(SESSION_TRAILER).map(str::to_owned),
        time: Some(dates::format(commit.author.time)),
        ..Credit::default()
    }
}
