//! Finding and reading the files of other stores.

use std::path::{Path, PathBuf};

use super::disk::{commits, existing, read_below, read_text_if_present};
use super::formats::{Credit, Reading, Remark, agent_lore, lore_store};
use super::{claim_database, follow, instruction_files, notes};
use crate::code::anchors::paths;
use crate::error::{Error, Result};
use crate::git::{Commit, Git, project_of};
use crate::memory::{Change, Memory};
use crate::store::{CLIENT_TRAILER, SESSION_TRAILER};
use crate::support::dates;

const PROJECT_TRAILER: &str = "Lore-Project";

/// Where another tool keeps its notes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ForeignStore {
    Instructions,
    AgentLore,
    LoreStore,
    AutoMemory,
    ClaimDatabase,
}

/// Imports another store's notes. Without a path, looks where that tool keeps them.
pub fn import_from(
    memory: &Memory,
    source: ForeignStore,
    path: Option<&Path>,
    variable: &dyn Fn(&str) -> Option<PathBuf>,
) -> Result<Change> {
    let home = variable("HOME").or_else(|| variable("USERPROFILE")).unwrap_or_default();
    let given_or = |default: PathBuf| existing(&memory.current_dir.join(path.unwrap_or(&default)));
    match source {
        ForeignStore::Instructions => {
            let mut reading = instruction_files::read(memory, path)?;
            follow::leave_out_unmerged(memory, &mut reading)?;
            notes::import_notes(memory, "instructions", reading)
        }
        ForeignStore::AutoMemory => {
            let project = project_of(memory.top()).unwrap_or_else(|| memory.top().to_owned());
            let name = project.to_string_lossy().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
            let base = variable("CLAUDE_CONFIG_DIR").unwrap_or(home.join(".claude"));
            let folder = given_or(base.join("projects").join(name).join("memory"))?;
            let reading = instruction_files::read_auto_memory(&folder)?;
            notes::import_notes(memory, "instructions", reading)
        }
        ForeignStore::ClaimDatabase => {
            let file = given_or(memory.top().join(claim_database::USUAL_PATH))?;
            notes::import_notes(memory, "claims-db", claim_database::read(&file)?)
        }
        ForeignStore::AgentLore => {
            let default =
                variable("AGENT_LORE_KB").unwrap_or(home.join(".local/share/agent-lore/kb"));
            notes::import_notes(memory, "agent-lore", read_agent_lore(memory, &given_or(default)?)?)
        }
        ForeignStore::LoreStore => {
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
        base.filter(|(_, root)| start.starts_with(root) && *root != memory.top())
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
            && !name.split('/').any(|part| part.starts_with('.'))
    };
    let files = read_below(root, &is_page, &mut notices)?;
    let mut reading = agent_lore::read(&files, |name| root.join(name).starts_with(start));
    let is_whole_base = start == root;
    let is_here = |project: &str| {
        Path::new(project).starts_with(memory.top())
            || Path::new(project).file_name() == memory.top().file_name()
    };
    reading.notes.retain_mut(|note| {
        let commits = commits(git, &git.line_origins(&note.file));
        let projects: Vec<&str> =
            commits.iter().filter_map(|commit| commit.trailer(PROJECT_TRAILER)).collect();
        let is_from_elsewhere = !projects.is_empty() && !projects.into_iter().any(is_here);
        if is_whole_base && is_from_elsewhere {
            notices.push(format!(
                "skipped {}: it was written in another project; name it to import it",
                note.file
            ));
            return false;
        }
        let mut credits = commits.iter().map(session_credit);
        note.credit = credits.next().unwrap_or_default();
        let edits = credits.map(|credit| Remark::comment("edited the page".into(), credit));
        note.remarks.splice(..0, edits);
        true
    });
    if is_whole_base && root.join(agent_lore::SESSIONS).exists() {
        notices.push("left out sessions/, whose pages hold host names and command lines".into());
    }
    reading.notices.extend(notices);
    Ok(reading)
}

/// The directory below `repos` that the other tool uses for this project.
fn lore_store_in(memory: &Memory, repos: &Path) -> Result<PathBuf> {
    let config = read_text_if_present(&memory.top().join(".lore.config"))?;
    if let Some(name) = config.lines().find_map(configured_name) {
        return Ok(repos.join(name));
    }
    let project = memory.top().file_name().unwrap_or_default().to_string_lossy();
    let local = repos.join(format!("local/{project}"));
    let Some(name) = name_from_origin(memory) else { return Ok(local) };
    let by_origin = repos.join(name);
    // It stays with the local one if the origin was added later.
    Ok(if by_origin.exists() || !local.exists() { by_origin } else { local })
}

/// The name in a line like `repo = "NAME"`.
fn configured_name(line: &str) -> Option<&str> {
    let value = line.trim().strip_prefix("repo")?.trim_start().strip_prefix(['=', ':'])?;
    let name = value.trim().trim_matches('"');
    if paths::is_contained(name) { Some(name) } else { None }
}

/// The host and path of the origin's URL.
fn name_from_origin(memory: &Memory) -> Option<String> {
    let url = memory.project_git().config("remote.origin.url")?.to_lowercase();
    let place = url.rsplit("://").next()?.rsplit('@').next()?;
    Some(place.trim_matches('/').trim_end_matches(".git").replace(':', "/"))
}

fn read_lore_store(root: &Path) -> Result<Reading> {
    let manifest = read_text_if_present(&root.join(lore_store::MANIFEST))?;
    // A manifest that is no JSON names no version, and is refused below.
    let manifest: serde_json::Value = serde_json::from_str(&manifest).unwrap_or_default();
    if manifest["format_version"].as_u64() != Some(lore_store::FORMAT_VERSION) {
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
