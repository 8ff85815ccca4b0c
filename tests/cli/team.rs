//! A remote on disk, and the clones that share it.

use std::os::unix::fs::PermissionsExt;

use crate::shorthand::words;
use crate::world::{Output, Repo, World};

pub const MAIN: &str = "refs/lore/main";
pub const PORT: &str = "port is 3000 active";

pub struct Team {
    pub root: Repo,
    pub remote: Repo,
    /// The clone that started the project.
    pub dev: Repo,
}

impl Team {
    /// The remote has the code, a `.lore.md` and memory, which holds `PORT`.
    pub fn new() -> Self {
        let team = Self::unshared();
        team.dev.sync();
        team
    }

    /// The same, but memory has never been pushed.
    pub fn unshared() -> Self {
        Self::found(World::new().dir("team"), "init -q")
    }

    /// Makes both repositories with the given `git init`.
    pub fn found(root: Repo, init: &str) -> Self {
        root.plain(&format!("{init} --bare remote.git"));
        root.plain(&format!("{init} dev"));
        let (remote, dev) = (root.in_dir("remote.git"), root.in_dir("dev"));
        remote.plain("config uploadpack.allowFilter true");
        dev.git(&["remote", "add", "origin", &remote.url()]);
        dev.write("src/server.js", "const PORT = 3000;\n");
        dev.commit_all("Add a server");
        dev.typed("init --no-hooks").success();
        dev.teach("port is 3000");
        dev.publish_file();
        Self { root, remote, dev }
    }

    pub fn clone_with(&self, options: &str, name: &str) -> Repo {
        self.root.git(&[&["clone"], &words(options)[..], &[&self.remote.url(), name]].concat());
        self.root.in_dir(name)
    }

    pub fn plain_clone(&self, name: &str) -> Repo {
        self.clone_with("-q", name)
    }

    /// A clone in which `init` has run.
    pub fn member(&self, name: &str) -> Repo {
        let member = self.plain_clone(name);
        member.typed("init").success();
        member
    }

    pub fn empty_remote(&self, name: &str) -> Repo {
        self.root.git(&["init", "-q", "--bare", name]);
        self.root.in_dir(name)
    }

    pub fn while_unreachable<T>(&self, work: impl FnOnce() -> T) -> T {
        let away = self.root.dir.join("away");
        std::fs::rename(&self.remote.dir, &away).unwrap();
        let result = work();
        std::fs::rename(away, &self.remote.dir).unwrap();
        result
    }
}

impl Repo {
    pub fn url(&self) -> String {
        format!("file://{}", self.dir.display())
    }

    /// Runs a git command whose arguments hold no spaces. It must succeed.
    #[track_caller]
    pub fn plain(&self, line: &str) -> String {
        self.git(&words(line))
    }

    pub fn try_plain(&self, line: &str) -> Output {
        self.run("git", &words(line), "")
    }

    #[track_caller]
    pub fn sync(&self) -> Output {
        self.typed("sync").success()
    }

    #[track_caller]
    pub fn tip(&self, revision: &str) -> String {
        self.git(&["rev-parse", "--verify", revision])
    }

    pub fn ref_names(&self) -> Vec<String> {
        self.plain("for-each-ref --format=%(refname)").lines().map(str::to_owned).collect()
    }

    pub fn has(&self, path: &str) -> bool {
        self.dir.join(path).exists()
    }

    pub fn script(&self, path: &str, body: &str) {
        self.write(path, format!("#!/bin/sh\n{body}\n"));
        std::fs::set_permissions(self.dir.join(path), PermissionsExt::from_mode(0o755)).unwrap();
    }

    /// Exports memory, and pushes the file with the current branch.
    pub fn publish_file(&self) {
        self.typed("export").success();
        self.commit_all("Export memory");
        self.plain("push -q -u origin HEAD");
    }

    /// The same place, with a log of every git command that runs there.
    pub fn traced(&self) -> Self {
        self.with_env("GIT_TRACE", self.dir.join("../trace").to_str().unwrap())
    }

    pub fn traced_pushes(&self) -> usize {
        self.read("../trace").matches("built-in: git push").count()
    }
}

impl Output {
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(self.stdout.contains(text), "expected `{text}` on stdout:\n{self}");
        self
    }

    #[track_caller]
    pub fn notes(self, text: &str) -> Self {
        assert!(self.stderr.contains(text), "expected `{text}` on stderr:\n{self}");
        self
    }
}
