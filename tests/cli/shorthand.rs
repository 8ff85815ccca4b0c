//! Short ways to type commands and to read their answers.

use serde_json::Value;

use crate::world::{Output, Repo};

pub fn words(line: &str) -> Vec<&str> {
    line.split(' ').collect()
}

/// The named fields of each object in a list, joined by spaces.
pub fn columns(list: &Value, names: &str) -> Vec<String> {
    let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let row =
        |item: &Value| names.split(' ').map(|name| text(&item[name])).collect::<Vec<_>>().join(" ");
    list.as_array().unwrap().iter().map(row).collect()
}

impl Repo {
    /// Runs a command whose arguments hold no spaces.
    pub fn typed(&self, line: &str) -> Output {
        self.lore(&words(line))
    }

    /// Runs a command that must make a commit, and returns that commit.
    #[track_caller]
    pub fn change(&self, line: &str) -> String {
        self.json(&words(line))["commit"].as_str().expect("a commit").to_owned()
    }

    #[track_caller]
    pub fn teach(&self, line: &str) -> String {
        self.learn(&words(line))
    }

    /// The named fields of the claims that a command answers with.
    #[track_caller]
    pub fn ask(&self, line: &str, fields: &str) -> Vec<String> {
        columns(&self.json(&words(line))["claims"], fields)
    }

    pub fn write_batch(&self, lines: impl IntoIterator<Item = Value>) -> Output {
        let input: String = lines.into_iter().map(|line| format!("{line}\n")).collect();
        self.run("git-lore", &["write", "--batch"], input)
    }

    pub fn all_refs(&self) -> String {
        self.git(&["for-each-ref"])
    }

    /// The command must exit 1, name the cause and the next step, and move no ref.
    #[track_caller]
    pub fn refuses(&self, args: &[&str], cause: &str) -> Output {
        let before = self.all_refs();
        let output = self.lore(args).explains(cause);
        assert_eq!(self.all_refs(), before, "{output}");
        output
    }

    /// Commits on a memory ref with plain git: each path gets the content, or is dropped.
    pub fn commit_by_hand(&self, name: &str, entries: &[(&str, Option<&str>)]) {
        let staged =
            self.with_env("GIT_INDEX_FILE", self.dir.join(".git/by-hand").to_str().unwrap());
        staged.git(&["read-tree", name]);
        for (path, content) in entries {
            match content {
                Some(content) => {
                    let blob = self
                        .run("git", &["hash-object", "-w", "--stdin"], *content)
                        .success()
                        .stdout;
                    staged.git(&[
                        "update-index",
                        "--add",
                        "--cacheinfo",
                        "100644",
                        blob.trim(),
                        path,
                    ])
                }
                None => staged.git(&["update-index", "--force-remove", path]),
            };
        }
        let commit =
            self.git(&["commit-tree", "-p", name, "-m", "By hand", &staged.git(&["write-tree"])]);
        self.git(&["update-ref", name, &commit]);
    }

    /// The first path on a memory ref that ends in the suffix.
    pub fn stored_path(&self, name: &str, suffix: &str) -> String {
        self.git(&["ls-tree", "-r", "--name-only", name])
            .lines()
            .find(|path| path.ends_with(suffix))
            .unwrap()
            .into()
    }
}

impl Output {
    /// Replaces what differs from run to run or from machine to machine, for a snapshot.
    pub fn masking(self, pattern: &str, mask: &str) -> Self {
        let pattern = regex::Regex::new(pattern).unwrap();
        let masked = |text: &str| pattern.replace_all(text, mask).into_owned();
        Self { stdout: masked(&self.stdout), stderr: masked(&self.stderr), ..self }
    }

    /// Drops the space that ends each prompt, which an editor would strip from a snapshot.
    pub fn trimming_prompts(self) -> Self {
        self.masking(" \n", "\n")
    }

    #[track_caller]
    pub fn explains(self, cause: &str) -> Self {
        let is_clear = self.stderr.starts_with("error: ") && self.stderr.contains("\nhint: ");
        assert!(
            is_clear && self.stderr.contains(cause) && self.stdout.is_empty(),
            "expected `{cause}`:\n{self}"
        );
        self.exits(1)
    }
}
