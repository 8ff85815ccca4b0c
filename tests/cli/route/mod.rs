//! A note rides with the code: in `.lore.md`, through a pull request, to every clone.

mod checks;
mod driver;
mod meanwhile;
mod merging;
mod retracted;
mod undoing;
mod writing;

use crate::origin::Origin;
use crate::shorthand::words;
use crate::world::{Repo, World};

const LIMITER: &str =
    "def allow(hits):\n    hits.append(1)\n    limit = 100\n    return len(hits) <= limit\n";
const BURSTS: &str = "Bursts gotcha One-hundred-hits. --file lim.py:3-4 --when throttled";

/// A remote whose only step was one person's `setup`, and a host that merges without `git lore`.
struct Project {
    origin: Origin,
    ann: Repo,
    host: Repo,
}

impl Project {
    fn new() -> Self {
        let origin = Origin::without_memory(World::new());
        let ann = origin.plain_clone("ann", &[]);
        ann.write("lim.py", LIMITER);
        ann.commit_all("Limit hits");
        ann.typed("setup claude-code").success();
        ann.commit_all("Set up git lore");
        ann.git(&words("push -q -u origin main"));
        let host = origin.plain_clone("host", &[]);
        Self { origin, ann, host }
    }

    fn clone(&self, name: &str) -> Repo {
        self.origin.plain_clone(name, &[])
    }

    /// A cloud agent's, on a branch of its own.
    fn throw_away(&self, name: &str) -> Repo {
        let clone = self.origin.plain_clone(name, &["--depth=1"]);
        clone.git(&["switch", "-qc", name]);
        clone
    }

    /// Commits the work tree, and pushes it as the branch `pr`.
    fn open(&self, author: &Repo) {
        author.commit_all("Work");
        author.git(&words("push -qf origin HEAD:refs/heads/pr"));
    }

    /// Edits the pull request's file, as a reviewer does in a browser.
    fn review(&self, edit: impl FnOnce(String) -> String) {
        self.host.git(&words("fetch -q"));
        self.host.git(&words("switch -q --detach origin/pr"));
        let old = self.host.read(".lore.md");
        let new = edit(old.clone());
        assert_ne!(old, new);
        self.host.write(".lore.md", new);
        self.open(&self.host);
    }

    /// Returns the commit that the default branch gains.
    fn merge(&self, how: &str) -> String {
        self.host.git(&words("fetch -q"));
        self.host.git(&words("switch -q --detach origin/main"));
        self.host.git(&["merge", "-q", how, "--no-commit", "origin/pr"]);
        self.host.commit_all("Merge the pull request");
        self.host.git(&words("push -q origin HEAD:main :pr"));
        self.host.git(&words("rev-parse HEAD"))
    }

    /// Takes the author's work to the default branch, and the author too.
    fn land(&self, author: &Repo) -> String {
        self.open(author);
        let merge = self.merge("--squash");
        back_to_main(author);
        merge
    }

    /// With one note, which a throw-away clone has brought.
    fn with_note() -> Self {
        let project = Self::new();
        let cloud = project.throw_away("cloud");
        cloud.as_agent("bot").teach(BURSTS);
        project.open(&cloud);
        project.merge("--squash");
        project
    }
}

fn back_to_main(clone: &Repo) {
    clone.git(&words("switch -q main"));
    clone.git(&words("pull -q"));
}

fn is_clean(clone: &Repo) -> bool {
    clone.git(&words("status --porcelain")).is_empty()
}

fn id_of(clone: &Repo, title: &str) -> String {
    clone.ask(&format!("search {title}"), "id").remove(0)
}

/// The text without the entry that has this title.
fn without(text: &str, title: &str) -> String {
    let blocks = text.split("\n\n").filter(|block| !block.contains(&format!("**{title}**")));
    blocks.collect::<Vec<_>>().join("\n\n")
}
