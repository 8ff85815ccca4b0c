//! Commit messages: a title, a body that lists what changed, and trailers.

use crate::git::Oid;
use crate::model::Claim;
use crate::model::caller::Agent;
use crate::model::frozen::one_line;
use crate::support::text::excerpt;

pub const AGENT_TRAILER: &str = "Lore-Agent";
pub const SESSION_TRAILER: &str = "Lore-Session";
pub const CLIENT_TRAILER: &str = "Lore-Client";
/// The code branch and commit of a change whose events leave them out.
pub const BRANCH_TRAILER: &str = "Lore-Branch";
pub const CODE_TRAILER: &str = "Lore-Code";
/// The commit that this one was sent in place of, which stays in its writer's clone.
pub const COPY_TRAILER: &str = "Lore-Copy-Of";
/// The commit of main that an agent's ref started from. It spares readers a search for it.
pub(super) const BASE_TRAILER: &str = "Lore-Base";

const LISTED_LINES: usize = 20;
const TITLE_LIMIT: usize = 120;
const LINE_LIMIT: usize = 200;

/// Every piece of text is put on one line, and body lines are bulleted, so none can pass for a
/// trailer.
pub struct Message {
    title: String,
    lines: Vec<String>,
    unlisted: usize,
    pub(super) code_branch: Option<String>,
    code_commit: Option<String>,
}

impl Message {
    pub fn new(title: impl AsRef<str>) -> Self {
        Self {
            title: excerpt(title.as_ref(), TITLE_LIMIT),
            lines: Vec::new(),
            unlisted: 0,
            code_branch: None,
            code_commit: None,
        }
    }

    /// "Verb subject (predicate)" for one claim, else "Verb 3 claims" above a list.
    pub fn about<'a>(verb: &str, claims: impl ExactSizeIterator<Item = &'a Claim>) -> Self {
        let total = claims.len();
        let mut message = Self::new(format!("{verb} {total} notes"));
        for claim in claims.take(LISTED_LINES) {
            if total == 1 {
                message.title = format!(
                    "{verb} {} ({})",
                    excerpt(&claim.subject, 60),
                    excerpt(&claim.predicate, 24)
                );
            }
            message = message.line(format!(
                "{} {} ({})",
                claim.id().short(),
                claim.subject,
                claim.predicate
            ));
        }
        message.unlisted = total.saturating_sub(LISTED_LINES);
        message
    }

    pub fn line(mut self, line: impl AsRef<str>) -> Self {
        if self.lines.len() <= LISTED_LINES {
            self.lines.push(excerpt(line.as_ref(), LINE_LIMIT));
        } else {
            self.unlisted += 1;
        }
        self
    }

    pub fn on_code(self, branch: Option<String>, commit: Option<Oid>) -> Self {
        Self { code_branch: branch, code_commit: commit.map(|commit| commit.to_string()), ..self }
    }

    pub fn title(&self) -> &str {
        &self.title
    }

    /// The same, with the title and each line passed through `reword`.
    pub(super) fn reworded(&self, reword: impl Fn(&str) -> String) -> Self {
        Self {
            title: reword(&self.title),
            lines: self.lines.iter().map(|line| reword(line)).collect(),
            unlisted: self.unlisted,
            code_branch: self.code_branch.clone(),
            code_commit: self.code_commit.clone(),
        }
    }

    /// The title and the body.
    pub fn without_trailers(&self) -> String {
        self.render(None, None)
    }

    pub(super) fn render(&self, agent: Option<&Agent>, base: Option<Oid>) -> String {
        let mut body: String = self.lines.iter().map(|line| format!("- {line}\n")).collect();
        if self.unlisted > 0 {
            body.push_str(&format!("- and {} more\n", self.unlisted));
        }
        let trailers: String = [
            (AGENT_TRAILER, agent.map(|agent| agent.name.clone())),
            (SESSION_TRAILER, agent.map(|agent| agent.session.clone())),
            (CLIENT_TRAILER, agent.and_then(|agent| agent.client.clone())),
            (BRANCH_TRAILER, self.code_branch.clone()),
            (CODE_TRAILER, self.code_commit.clone()),
            (BASE_TRAILER, base.map(|base| base.to_string())),
        ]
        .into_iter()
        .filter_map(|(name, value)| Some(format!("{name}: {}\n", one_line(&value?))))
        .collect();
        let paragraphs = [format!("{}\n", self.title), body, trailers];
        paragraphs
            .into_iter()
            .filter(|paragraph| !paragraph.is_empty())
            .collect::<Vec<_>>()
            .join("\n")
    }
}
