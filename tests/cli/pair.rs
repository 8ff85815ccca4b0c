//! Two people with a clone and an agent each, who work today.

use crate::team::Team;
use crate::world::Repo;

pub const LIMITER: &str =
    "def allow(hits):\n    hits.append(1)\n    limit = 100\n    return len(hits) <= limit\n";
pub const NOTE: &str = "A refused call still uses quota.";

pub struct Pair {
    pub team: Team,
    pub ann: Repo,
    pub bob: Repo,
}

impl Pair {
    pub fn reviewing(when: &str) -> Self {
        let team = Team::new();
        team.dev.write("lim.py", LIMITER);
        team.dev.typed(&format!("policy review {when}")).success();
        team.dev.publish_file();
        team.dev.sync();
        let [ann, bob] = ["Ann", "Bob"].map(|name| {
            let clone = team.member(name).days_ago(0);
            clone.git(&["config", "user.name", name]);
            clone.git(&["config", "user.email", &format!("{name}@example.com")]);
            clone
        });
        Self { team, ann, bob }
    }

    pub fn sync(&self) {
        for clone in [&self.ann, &self.bob, &self.ann] {
            clone.sync();
        }
    }
}

impl Repo {
    pub fn days_ago(&self, days: i64) -> Self {
        let date = format!("{} +0000", jiff::Timestamp::now().as_second() - days * 86_400);
        self.with_env("GIT_AUTHOR_DATE", &date).with_env("GIT_COMMITTER_DATE", &date)
    }

    /// Both people's agents have this one name.
    pub fn agent(&self) -> Self {
        self.as_agent("claude-code")
    }

    pub fn in_session(&self, session: &str) -> Self {
        self.with_env("CLAUDECODE", "1").with_env("CLAUDE_CODE_SESSION_ID", session)
    }

    #[track_caller]
    pub fn note(&self, title: &str, cited: &str) -> String {
        self.learn(&[title, "gotcha", NOTE, "--file", cited])
    }

    pub fn change_limiter(&self, old: &str, new: &str) {
        self.write("lim.py", self.read("lim.py").replace(old, new));
        self.commit_all("Change the limiter");
    }

    /// The named fields of one claim.
    #[track_caller]
    pub fn shown(&self, id: &str, fields: &str) -> String {
        self.ask(&format!("show {id}"), fields).remove(0)
    }

    #[track_caller]
    pub fn finds(&self, word: &str) -> Vec<String> {
        self.ask(&format!("search {word}"), "subject")
    }
}
