//! Git's own settings hold, and a bad one is an error.

use std::os::unix::fs::MetadataExt;

use serde_json::json;

use crate::origin::Origin;
use crate::shorthand::words;
use crate::world::{Output, Repo, World};

fn hook(repo: &Repo, event: &str) -> Output {
    let payload = json!({"hook_event_name": event, "session_id": "s1", "source": "startup"});
    repo.run("git-lore", &["hook", "claude-code"], payload.to_string()).success()
}

#[test]
fn settings_on_the_command_line_hold_with_the_quoting_and_order_of_git() {
    let repo = Repo::project().with_env("WHO", "From Env").with_env("GIT_CONFIG_COUNT", "1");
    let repo =
        repo.with_env("GIT_CONFIG_KEY_0", "user.name").with_env("GIT_CONFIG_VALUE_0", "Counted");
    repo.home().write("extra", "[user]\nname = Included\n");
    let cases: [(&[&str], &str); 5] = [
        (&[], "Counted"),
        (
            &["-c", "user.name=First", "-c", "USER.Name=O'Neil = \"Bot\"! #1"],
            "O'Neil = \"Bot\"! #1",
        ),
        (&["--config-env", "user.name=WHO"], "From Env"),
        (&["-c", "include.path=~/extra"], "Included"),
        (&["-c", "extensions.refStorage=reftable", "-c", "user.name=Last"], "Last"),
    ];
    for (n, (options, author)) in cases.into_iter().enumerate() {
        for (store, git_dir) in
            [("--json", ".git"), ("--global", "../home/.local/share/git-lore/global.git")]
        {
            repo.git(
                &[options, &["lore", store, "write", &format!("fact{n}"), "is", "new"]].concat(),
            );
            assert_eq!(
                repo.plain(&format!("--git-dir={git_dir} log -1 --format=%an refs/lore/main")),
                author
            );
        }
    }
    repo.try_plain("-c lore.requireScale lore search new").explains("scale");
    repo.plain("-c lore.requireScale -c lore.requireScale= lore search new");
    repo.try_plain("-c commit.gpgSign -c gpg.program=false lore write a is b")
        .explains("cannot sign");
    assert!(!repo.plain("-c lore.allow=anything lore allow").contains("anything"));
}

#[test]
fn a_bad_setting_is_an_error_and_its_hint_mends_it() {
    let repo = Repo::project();
    repo.plain("remote add origin ../nowhere");
    repo.plain("config lore.requireSigned ture");
    insta::assert_snapshot!(repo.typed("list"), @r"
    --- stderr
    error: bad setting: lore.requireSigned is `ture`, and must be true or false
    hint: set it like `git config --replace-all lore.requireSigned true`
    --- exit 1
    ");
    repo.plain("config lore.requireSigned 0x0");
    repo.plain("config lore.checkTimeout 1k");
    let flags = "lore.hooks lore.indexSessions lore.logReads lore.requireScale commit.gpgSign remote.origin.mirror";
    let others = "lore.checkTimeout lore.networkTimeout lore.lockTimeout lore.maxStale lore.remoteRef lore.defaultBranch \
        color.lore core.sharedRepository";
    for (n, key) in flags.split(' ').chain(others.split(' ')).enumerate() {
        repo.git(&["config", ["--local", "--global"][n % 2], key, "-1 s"]);
        let refusal = repo.typed("list").explains(&format!("{key} is `-1 s`")).stderr;
        repo.run("sh", &["-c", refusal.rsplit('`').nth(1).unwrap()], "").success();
        repo.typed("list").success();
    }
    repo.try_plain("-c lore.networkTimeout=-1 lore list")
        .explains("lore.networkTimeout is `-1`")
        .notes("git -c");
    repo.try_plain("-c lore.remote lore list").explains("lore.remote has no value");
}

#[test]
fn hooks_say_that_a_setting_is_bad_and_stop_nothing() {
    let (origin, repo) = Origin::start();
    repo.plain("config lore.indexSessions flase");
    repo.commit_all("More");
    insta::assert_snapshot!(repo.try_plain("push -q"), @r"
    --- stderr
    git lore: memory was not pushed, and your code push goes on: bad setting: lore.indexSessions is `flase`, and must be true or false
      set it like `git config --replace-all lore.indexSessions true`
    ");
    assert_eq!(origin.bare.tip("main"), repo.tip("main"));
    insta::assert_snapshot!(hook(&repo, "SessionStart"), @r#"
    {"hookSpecificOutput":{"hookEventName":"SessionStart","additionalContext":"git lore could not answer: bad setting: lore.indexSessions is `flase`, and must be true or false. Hint: set it like `git config --replace-all lore.indexSessions true`."}}
    --- stderr
    error: bad setting: lore.indexSessions is `flase`, and must be true or false
    hint: set it like `git config --replace-all lore.indexSessions true`
    "#);
    insta::assert_snapshot!(hook(&repo, "SessionEnd"), @r#"
    {"systemMessage":"git lore could not answer: bad setting: lore.indexSessions is `flase`, and must be true or false. Hint: set it like `git config --replace-all lore.indexSessions true`."}
    --- stderr
    error: bad setting: lore.indexSessions is `flase`, and must be true or false
    hint: set it like `git config --replace-all lore.indexSessions true`
    "#);
}

#[test]
fn init_keeps_what_it_cannot_read_as_text_or_at_all() {
    let repo = World::new().repo("project");
    repo.write(".git/info/attributes", b"caf\xe9 -diff\n");
    repo.typed("init").success();
    repo.typed("deinit").success();
    assert_eq!(std::fs::read(repo.dir.join(".git/info/attributes")).unwrap(), b"caf\xe9 -diff\n");
    repo.run("ln", &["-s", "pre-push", ".git/hooks/pre-push"], "").success();
    repo.typed("init").explains("cannot read $WORLD/project/.git/hooks/pre-push");
    assert!(repo.dir.join(".git/hooks/pre-push").is_symlink());
}

/// Every kind of command that creates something in the git directory. `$1` makes its claims its own.
const EVERYTHING: &str = r#"set -e
git lore init
git lore write "$1" is new --file a.txt:1-1
LORE_SESSION="$1" git lore write "$1" was drafted
seq 70 | sed "s/.*/{\"subject\": \"$1 &\", \"predicate\": \"is\", \"object\": \"bulk\"}/" | git lore write --batch
git lore search bulk
git lore status
echo '{"hook_event_name": "SessionStart", "session_id": "s"}' | git lore hook claude-code
echo '{"hook_event_name": "PreCompact", "session_id": "s"}' | git lore hook claude-code
git lore sync
git lore fetch origin
"#;

fn shared_project(setting: &str, umask: &str) -> Repo {
    let root = World::new().dir("team");
    let script = format!(
        "set -e; umask {umask}; git init -q --bare --template= --shared={setting} origin.git
        git init -q --template= --shared={setting} project; cd project; echo text >a.txt; git add .; git commit -qm Start
        git config lore.indexSessions false; git remote add origin ../origin.git; git push -qu origin main"
    );
    root.run("sh", &["-c", &script], "").success();
    root.in_dir("project")
}

#[test]
fn what_is_created_in_the_git_directory_has_the_modes_that_git_gives() {
    for (setting, umask) in
        [("group", "077"), ("all", "027"), ("0640", "000"), ("false", "002"), ("umask", "077")]
    {
        let repo = shared_project(setting, umask);
        repo.run("sh", &["-c", &format!("umask {umask}; {EVERYTHING}"), "sh", "ann"], "").success();
        let mode = |path: &std::path::Path| repo.dir.join(path).metadata().unwrap().mode() & 0o7777;
        let (file, folder) =
            (mode(".git/refs/heads/main".as_ref()), mode(".git/logs/refs".as_ref()));
        assert!(repo.has(".git/lore/cache/index12/meta.json"));
        for entry in walkdir::WalkDir::new(repo.dir.join(".git")).min_depth(1) {
            let entry = entry.unwrap();
            let name = entry.path().strip_prefix(&repo.dir).unwrap().to_str().unwrap();
            let expected = match name {
                ".git/COMMIT_EDITMSG" => continue,
                _ if entry.file_type().is_dir() => folder,
                ".git/hooks/pre-push" => folder & 0o777,
                _ if name.starts_with(".git/objects/") => file & 0o444,
                _ => file,
            };
            assert_eq!(
                format!("{:o}", mode(entry.path())),
                format!("{expected:o}"),
                "{name}: {setting}, {umask}"
            );
        }
    }
}

#[test]
#[ignore = "needs root, to act as two users"]
fn two_members_of_a_group_take_turns_at_everything() {
    let repo = shared_project("group", "022");
    assert_eq!(repo.dir.metadata().unwrap().uid(), 0, "run this test as root");
    repo.run("sh", &["-c", "chmod 755 ../.. && chgrp -R 4000 .. && mkdir -m 1777 ../homes"], "")
        .success();
    repo.run("cp", &[env!("CARGO_BIN_EXE_git-lore"), "../homes"], "").success();
    let turn = format!(
        r#"umask 077; export HOME="$PWD/../homes/$2" PATH="$PWD/../homes:$PATH"; mkdir -p "$HOME"
        printf '[user]\nname = Dev\nemail = dev@example.com\n[safe]\ndirectory = *\n' >"$HOME/.gitconfig"
        {EVERYTHING}
        git lore purge "$(git lore write "$1" leaked text --json | grep -o '"id":"[^"]*' | head -1 | cut -c7-)" --yes
        git lore search bulk; git lore gc; git gc -q; git lore sync; git lore fsck; git lore deinit"#
    );
    for (n, user) in ["4001", "4002", "4001", "4002"].into_iter().enumerate() {
        let identity = format!("--reuid={user} --regid={user} --groups=4000 sh -c");
        let output = repo.run(
            "setpriv",
            &[&words(&identity)[..], &[&turn, "sh", &format!("turn{n}"), user]].concat(),
            "",
        );
        assert!(!output.to_string().contains("denied"), "{output}");
        output.success();
    }
    // With no file of settings, the command line alone makes another user's repository safe.
    let stranger =
        "--reuid=4002 --regid=4002 --groups=4000 env HOME=/nonexistent ../homes/git-lore list";
    repo.run("setpriv", &words(stranger), "").exits(1).notes("dubious ownership");
    let trusting = repo.with_env("GIT_CONFIG_PARAMETERS", "'safe.directory'='*'");
    trusting.run("setpriv", &words(stranger), "").success().says("turn3");
}
