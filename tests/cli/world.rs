//! A sealed world: a throw-away home, a cleared environment, a fixed identity and a clock that ticks
//! once for each command, so that commit ids are the same on every run.

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering};

use serde_json::Value;

/// 2026-01-01T00:00:00Z.
const START: i64 = 1_767_225_600;

/// A folder of files that other programs wrote, which the repository does not hold.
pub fn samples(kind: &str) -> PathBuf {
    let top = std::env::var_os("GIT_LORE_SAMPLES").expect("GIT_LORE_SAMPLES is not set");
    Path::new(&top).join(kind)
}

#[derive(Clone)]
pub struct World {
    _directory: Arc<tempfile::TempDir>,
    root: PathBuf,
    clock: Arc<AtomicI64>,
}

/// A directory in a world, and who is typing there.
#[derive(Clone)]
pub struct Repo {
    pub world: World,
    pub dir: PathBuf,
    variables: BTreeMap<String, String>,
}

/// How a command ended. It displays as a transcript, for snapshots.
#[derive(Debug)]
pub struct Output {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl World {
    pub fn new() -> Self {
        let directory = tempfile::tempdir().unwrap();
        let root = directory.path().canonicalize().unwrap();
        std::fs::create_dir(root.join("home")).unwrap();
        let config = "[user]\nname = Dev\nemail = dev@example.com\n[init]\ndefaultBranch = main\n[gc]\nauto = 0\n";
        // A clone's first command asks its remote, and some tests give one the address of a host.
        let sealed = "[protocol \"https\"]\nallow = never\n[protocol \"ssh\"]\nallow = never\n";
        std::fs::write(root.join("home/.gitconfig"), [config, sealed].concat()).unwrap();
        Self { _directory: Arc::new(directory), root, clock: Arc::new(AtomicI64::new(START)) }
    }

    /// A directory that is no repository yet.
    pub fn dir(&self, name: &str) -> Repo {
        let dir = self.root.join(name);
        std::fs::create_dir_all(&dir).unwrap();
        Repo { world: self.clone(), dir, variables: BTreeMap::new() }
    }

    /// A repository without commits.
    pub fn repo(&self, name: &str) -> Repo {
        let repo = self.dir(name);
        repo.git(&["init", "-q"]);
        repo
    }
}

impl Repo {
    /// A repository with `src/server.js` committed and its memory started.
    pub fn project() -> Self {
        let repo = World::new().repo("project");
        repo.write(
            "src/server.js",
            "const PORT = 3000;\nconst ADMIN_PORT = 8080;\nlisten(PORT);\n",
        );
        repo.commit_all("Add a server");
        repo.lore(&["init"]).success();
        repo
    }

    pub fn with_env(&self, name: &str, value: &str) -> Self {
        let mut repo = self.clone();
        repo.variables.insert(name.into(), value.into());
        repo
    }

    pub fn home(&self) -> Self {
        self.world.dir("home")
    }

    pub fn as_agent(&self, name: &str) -> Self {
        self.with_env("LORE_SESSION", name)
    }

    pub fn in_dir(&self, path: impl AsRef<Path>) -> Self {
        Self { dir: self.dir.join(path), ..self.clone() }
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        let path = self.dir.join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
    }

    pub fn read(&self, path: &str) -> String {
        std::fs::read_to_string(self.dir.join(path)).unwrap()
    }

    pub fn commit_all(&self, message: &str) {
        self.git(&["add", "-A"]);
        self.git(&["commit", "-q", "--allow-empty", "-m", message]);
    }

    /// Any program, sealed in, with the binary under test first on its path.
    pub fn command(&self, program: &str) -> Command {
        // As in the benchmarks, GIT_LORE may name another build.
        let binary = std::env::var_os("GIT_LORE").unwrap_or(env!("CARGO_BIN_EXE_git-lore").into());
        let binary_dir = Path::new(&binary).parent().unwrap().to_owned();
        let inherited = std::env::var_os("PATH").unwrap();
        let path =
            std::env::join_paths([binary_dir].into_iter().chain(std::env::split_paths(&inherited)))
                .unwrap();
        let date = format!("{} +0000", self.world.clock.fetch_add(1, Ordering::SeqCst));
        let mut command = Command::new(program);
        command
            .current_dir(&self.dir)
            .env_clear()
            .env("PATH", path)
            .env("HOME", self.world.root.join("home"));
        command.env("GIT_CONFIG_NOSYSTEM", "1").env("GIT_CEILING_DIRECTORIES", &self.world.root);
        command
            .env("GIT_AUTHOR_DATE", &date)
            .env("GIT_COMMITTER_DATE", &date)
            .envs(&self.variables);
        command
    }

    pub fn run(&self, program: &str, args: &[&str], stdin: impl Into<Vec<u8>>) -> Output {
        let output = assert_cmd::Command::from_std(self.command(program))
            .args(args)
            .write_stdin(stdin)
            .output()
            .unwrap();
        let text = |bytes: Vec<u8>| {
            String::from_utf8_lossy(&bytes).replace(self.world.root.to_str().unwrap(), "$WORLD")
        };
        let output = Output {
            code: output.status.code().unwrap_or(-1),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        };
        assert!(!output.stderr.contains("panicked at"), "{output}");
        output
    }

    /// Runs git, which must succeed, and returns what it printed.
    #[track_caller]
    pub fn git(&self, args: &[&str]) -> String {
        self.run("git", args, "").success().stdout.trim_end().to_owned()
    }

    pub fn lore(&self, args: &[&str]) -> Output {
        self.run("git-lore", args, "")
    }

    /// Runs a command with `--json`, which must succeed.
    #[track_caller]
    pub fn json(&self, args: &[&str]) -> Value {
        self.lore(&[&["--json"], args].concat()).success().json()
    }

    /// Runs `write` and returns the id of the claim.
    #[track_caller]
    pub fn learn(&self, args: &[&str]) -> String {
        self.json(&[&["write"], args].concat())["claims"][0]["id"].as_str().unwrap().to_owned()
    }

    /// The live claims as `subject predicate object state`.
    #[track_caller]
    pub fn live(&self) -> Vec<String> {
        let describe = |claim: &Value| {
            ["subject", "predicate", "object", "state"]
                .map(|field| claim[field].as_str().unwrap())
                .join(" ")
        };
        self.json(&["list"])["claims"].as_array().unwrap().iter().map(describe).collect()
    }
}

impl Output {
    #[track_caller]
    pub fn success(self) -> Self {
        self.exits(0)
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "{self}");
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}:\n{self}"))
    }
}

impl fmt::Display for Output {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.stdout)?;
        if !self.stderr.is_empty() {
            write!(f, "--- stderr\n{}", self.stderr)?;
        }
        if self.code != 0 {
            writeln!(f, "--- exit {}", self.code)?;
        }
        Ok(())
    }
}
