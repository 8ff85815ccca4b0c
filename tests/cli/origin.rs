//! A bare remote, its clones, and ways to look for text that should be gone.

use std::path::Path;

use crate::shorthand::words;
use crate::world::{Repo, World};

pub const MAIN: &str = "refs/lore/main";

pub struct Origin {
    pub bare: Repo,
    config: Vec<String>,
}

impl Origin {
    /// A remote with some code, and a first clone that has pushed an empty memory.
    pub fn start() -> (Self, Repo) {
        Self::start_with(&[])
    }

    /// Each `KEY=VALUE` is set in every clone.
    pub fn start_with(config: &[&str]) -> (Self, Repo) {
        let bare = World::new().dir("origin.git");
        bare.git(&words("init -q --bare"));
        let origin = Self {
            bare,
            config: config.iter().map(|setting| format!("--config={setting}")).collect(),
        };
        let first = origin.plain_clone("first", &[]);
        first.write(
            "src/server.js",
            "const PORT = 3000;\nconst ADMIN_PORT = 8080;\nlisten(PORT);\n",
        );
        first.commit_all("Add a server");
        first.git(&words("push -q -u origin main"));
        first.typed("init").success();
        first.typed("sync").success();
        (origin, first)
    }

    pub fn without_memory(world: World) -> Self {
        let bare = world.dir("origin.git");
        bare.git(&words("init -q --bare"));
        Self { bare, config: Vec::new() }
    }

    pub fn plain_clone(&self, name: &str, options: &[&str]) -> Repo {
        let (repo, url) =
            (self.bare.world.dir(name), format!("file://{}", self.bare.dir.display()));
        let config: Vec<&str> = self.config.iter().map(String::as_str).collect();
        repo.git(&[&["clone", "-q"], options, &config, &[&url, "."]].concat());
        repo
    }

    pub fn join(&self, name: &str) -> Repo {
        let repo = self.plain_clone(name, &[]);
        repo.typed("init").success();
        repo
    }

    pub fn while_offline(&self, work: impl FnOnce()) {
        let away = self.bare.dir.with_extension("away");
        std::fs::rename(&self.bare.dir, &away).unwrap();
        work();
        std::fs::rename(&away, &self.bare.dir).unwrap();
    }

    /// Whether anything that the remote hands out holds the text.
    pub fn serves(&self, text: &str) -> bool {
        self.served().contains(text)
    }

    /// The content of every object that the remote hands out.
    pub fn served(&self) -> String {
        let listing = self.bare.git(&words("rev-list --all --objects --no-object-names"));
        self.bare.run("git", &["cat-file", "--batch"], listing + "\n").success().stdout
    }
}

/// Where the clone keeps the text: in any object, reachable or not, or in any file of its git directory.
pub fn traces(repo: &Repo, text: &str) -> Vec<String> {
    let mut found = Vec::new();
    if repo.git(&words("cat-file --batch-all-objects --batch")).contains(text) {
        found.push("an object".to_owned());
    }
    files_holding(&repo.dir.join(".git"), text, &mut found);
    found
}

fn files_holding(path: &Path, text: &str, found: &mut Vec<String>) {
    if path.is_dir() {
        std::fs::read_dir(path)
            .unwrap()
            .for_each(|entry| files_holding(&entry.unwrap().path(), text, found));
    } else if String::from_utf8_lossy(&std::fs::read(path).unwrap()).contains(text) {
        found.push(path.display().to_string());
    }
}

#[track_caller]
pub fn assert_sound(repo: &Repo) {
    repo.git(&words("fsck --strict"));
    repo.typed("fsck").success();
}

/// Makes the clone sign with a new SSH key, which the whole world trusts if `is_trusted`.
pub fn sign_with_new_key(repo: &Repo, is_trusted: bool) {
    repo.run("ssh-keygen", &["-q", "-t", "ed25519", "-N", "", "-f", ".git/key"], "").success();
    let key = repo.dir.join(".git/key");
    for (name, value) in [
        ("gpg.format", "ssh"),
        ("commit.gpgSign", "true"),
        ("user.signingKey", key.to_str().unwrap()),
    ] {
        repo.git(&["config", name, value]);
    }
    let signers = repo.world.dir("home").dir.join("signers");
    let mut listing = std::fs::read_to_string(&signers).unwrap_or_default();
    if is_trusted {
        listing += &format!("dev@example.com {}", repo.read(".git/key.pub"));
    }
    std::fs::write(&signers, listing).unwrap();
    repo.git(&["config", "--global", "gpg.ssh.allowedSignersFile", signers.to_str().unwrap()]);
}
