//! What a team does. A feature that stores something adds a step here.
//!
//! A step keeps to subjects of its own, and ends with `knows`. What only this version can do goes in a loop over
//! `upgraded`, in a step of its own at the end.

use super::Version::{Current, Release};
use super::team::Team;
use crate::shorthand::columns;

macro_rules! steps {
    ($($step:ident),+ $(,)?) => { pub const STEPS: &[(&str, fn(&Team))] = &[$((stringify!($step), $step)),+]; };
}

steps![
    start,
    write_and_sync,
    promote,
    share_an_agents_ref,
    plain_push_and_pull,
    conflict,
    approve_and_retract,
    export_and_import,
    propose,
    revert,
    ingest_and_go_stale,
    notebook,
    purge,
    archive,
    read,
    look_after,
    cues,
    review_afterwards,
];

fn start(team @ Team { ann, bob, .. }: &Team) {
    ann.files.write(
        "src/server.js",
        "const PORT = 3000;\nconst ADMIN_PORT = 8080;\nconst ENGINE = \"sqlite\";\n",
    );
    ann.files.commit_all("Add a server");
    ann.lore("init");
    ann.write("project name demo");
    ann.push_all();
    bob.git("pull -q");
    bob.lore("init");
    team.knows("project", &["name demo active 2"]);
}

fn write_and_sync(team @ Team { ann, bob, .. }: &Team) {
    let old =
        ann.write("runtime node 20 --scale subsystem --falsifier engines --valid-from 2026-01-01 --until 2999-12-31");
    bob.exits(
        0,
        &[
            "write",
            " runtime",
            "gotcha",
            "Cafe\u{301} \"\"\"C:\\\"\r\n\u{202e}設定\u{a0}",
            "--test",
            "true",
        ],
    );
    team.sync();
    bob.lore(&format!("supersede {old} 22"));
    team.sync();
    let note = "gotcha Café \"\"\"C:\\\"\n\u{202e}設定 active 0";
    team.knows("runtime", &[note, "node 22 active 2", "node 20 superseded 2"]);
}

fn promote(team @ Team { ann, bob, .. }: &Team) {
    ann.agent("scout").write("server port 3000 --file src/server.js:1-1");
    bob.agent("builder").write("server port 4000");
    bob.agent("builder").write("server admin_port 8080 --file src/server.js#ADMIN_PORT");
    ann.lore("diff scout");
    ann.lore("promote scout");
    bob.lore("merge builder");
    team.sync();
    team.knows(
        "server",
        &["admin_port 8080 active 1", "port 3000 active 1", "port 4000 superseded 4"],
    );
}

fn share_an_agents_ref(team @ Team { ann, bob, .. }: &Team) {
    ann.agent("Späher").write("admin listens_on 8080 --file src/server.js:2-2");
    ann.lore("sync --agent Späher");
    bob.lore("sync --agent Späher");
    bob.lore("promote Späher");
    team.sync();
    team.knows("admin", &["listens_on 8080 active 1"]);
}

fn plain_push_and_pull(team @ Team { ann, bob, .. }: &Team) {
    for (writer, reader, day) in [(ann, bob, "Tuesday"), (bob, ann, "Friday")] {
        writer.write(&format!("deploy day {day}"));
        writer.push_all();
        reader.git("pull -q");
        assert_eq!(columns(&reader.lore("search deploy")["claims"], "object"), [day]);
    }
    team.knows("deploy", &["day Friday active 2", "day Tuesday superseded 2"]);
}

fn conflict(team @ Team { ann, bob, .. }: &Team) {
    let json = ann.write("logs format json");
    bob.write("logs format text");
    ann.lore("sync");
    bob.exits(2, &["sync"]);
    ann.lore("fetch origin");
    ann.lore("sync --pull");
    team.knows("logs", &["format json contested 2", "format text contested 2"]);
    ann.lore("review");
    ann.lore(&format!("resolve logs format --take {json} --reason tools"));
    team.sync();
    team.knows("logs", &["format json active 2", "format text superseded 2"]);
}

fn approve_and_retract(team @ Team { ann, bob, .. }: &Team) {
    let draft = ann.agent("scout").write("tests runner vitest --told");
    let wrong = ann.write("tests need docker");
    ann.lore("promote scout");
    team.sync();
    bob.lore(&format!("approve {draft}"));
    bob.lore(&format!("retract {wrong} --reason never"));
    team.sync();
    ann.agent("scout").exits(1, &["write", "tests", "need", "docker"]);
    team.knows("tests", &["need docker retracted 2", "runner vitest active 2"]);
}

fn export_and_import(team @ Team { ann, bob, .. }: &Team) {
    ann.write("queue broker rabbit");
    ann.lore("export");
    ann.push_all();
    bob.git("pull -q");
    bob.lore("export --check");
    bob.files.write(".lore.md", bob.files.read(".lore.md").replace("rabbit", "nats"));
    bob.files.commit_all("The broker is NATS");
    bob.lore("import");
    // The file travels alone, so each clone imports the edit for itself, and both must write one event.
    bob.git("push -q --no-verify origin main");
    ann.git("pull -q");
    ann.lore("import");
    team.sync();
    assert_eq!(ann.lore("blame queue")["claims"][0]["events"].as_array().unwrap().len(), 1);
    team.knows("queue", &["broker nats active 2", "broker rabbit superseded 2"]);
}

fn propose(team @ Team { ann, bob, .. }: &Team) {
    ann.git("switch -q -c cache");
    ann.agent("scribe").write("cache lifetime 1h");
    ann.agent("scribe").write("cache backend memcached");
    ann.agent("scribe").lore("propose");
    ann.push_all();
    ann.git("switch -q main");
    bob.git("fetch -q");
    team.knows("cache", &["backend memcached draft 4", "lifetime 1h draft 4"]);
    bob.git("merge -q --no-ff --no-edit origin/cache");
    bob.files.write(".lore.md", bob.files.read(".lore.md").replace("memcached", "redis"));
    bob.lore("import --check");
    bob.push_all();
    ann.git("pull -q");
    team.sync();
    team.knows(
        "cache",
        &["backend redis active 2", "backend memcached superseded 4", "lifetime 1h active 2"],
    );
}

fn revert(team @ Team { ann, bob, .. }: &Team) {
    bob.write("database engine postgres");
    team.sync();
    ann.agent("hasty").write("database engine sqlite --file src/server.js:3-3");
    ann.lore("promote hasty");
    let slip = ann.lore("write database pool 500")["commit"].take();
    team.sync();
    bob.lore("revert --session hasty --reason tests");
    bob.lore(&format!("revert {}", slip.as_str().unwrap()));
    team.sync();
    team.knows(
        "database",
        &["engine postgres active 2", "engine sqlite retracted 1", "pool 500 retracted 2"],
    );
}

fn ingest_and_go_stale(team @ Team { ann, bob, .. }: &Team) {
    ann.files.write("Dockerfile", "FROM node:22\n");
    ann.files.write("src/limits.py", "def size():\n    return 10\n");
    ann.files.commit_all("Add an image");
    let id = ann.write("upload limit 10 --file src/limits.py:1-2");
    ann.files.write("src/limits.py", "def size():\n    return 10 * KIB\n");
    ann.push_all();
    bob.git("pull -q");
    bob.exits(3, &["verify", "--strict"]);
    bob.lore(&format!("verify --accept {id}"));
    for member in team.members() {
        member.lore("ingest");
    }
    team.sync();
    ann.lore("verify --strict");
    ann.lore(&format!("verify {id} --held"));
    team.sync();
    team.knows("Dockerfile", &["uses_image node:22 active 1"]);
}

fn notebook(team @ Team { ann, bob, .. }: &Team) {
    let id = ann.write("Shipping pattern #\tShip\nscp\n\n#\tUndo\n[[Rollback]]");
    ann.lore("ontology set owned_by many");
    ann.write("Releases owned_by ops");
    ann.lore("work start uploads --plan retry");
    team.sync();
    bob.write("Releases owned_by web");
    bob.lore("work status uploads done");
    bob.lore("work log uploads jitter");
    bob.lore(&format!("talk {id} Still?"));
    bob.lore(&format!("show {id} --section Ship"));
    let edited = bob.lore(&format!("edit {id} --section Ship rsync"))["claims"][0]["id"].take();
    team.sync();
    ann.lore(&format!("rename {} Releases", edited.as_str().unwrap()));
    team.sync();
    let note = "pattern #\tShip\n\nrsync\n\n#\tUndo\n[[Rollback]] active 2";
    team.knows("Releases", &["owned_by ops active 2", "owned_by web active 2", note]);
}

fn purge(team @ Team { ann, bob, remote, .. }: &Team) {
    ann.write("staging door closed");
    let leaked = ann.write("staging door open-sesame");
    team.sync();
    bob.write("staging region eu");
    ann.lore(&format!("purge --yes {leaked}"));
    team.sync();
    bob.exits(1, &["write", "staging", "door", "open-sesame"]);
    for repo in [&ann.files, &bob.files, remote] {
        assert!(!repo.plain("log --all --patch").contains("open-sesame"), "{}", repo.dir.display());
    }
    team.knows("staging", &["door closed superseded 2", "region eu active 2"]);
}

fn archive(Team { ann, bob, .. }: &Team) {
    ann.lore("export --format jsonl --out ../memory.jsonl");
    bob.git("init -q ../restored");
    bob.lore("import --from jsonl ../memory.jsonl -C ../restored");
    assert_eq!(
        bob.files.in_dir("../restored").tip("refs/lore/main"),
        ann.files.tip("refs/lore/main")
    );
}

/// It is here for the fields that these commands print.
fn read(Team { ann, bob, .. }: &Team) {
    let lines = "status, search server --explain, context port, blame server, blame logs, log, verify, audit, ontology, \
        allow true, allow, work list, work show, wanted, stats, digest --since 2026-01-01, list --all-agents, fsck";
    let unpromoted = ann.agent("reader").write("reading is pending");
    for line in lines.split(", ") {
        ann.lore(line);
    }
    ann.agent("reader").lore(&format!("retract {unpromoted}"));
    bob.lore("deinit");
    bob.lore("init");
}

fn look_after(team: &Team) {
    for member in team.upgraded() {
        member.lore("doctor --fix");
        member.git("gc -q --prune=now");
    }
    team.sync();
    for member in team.members() {
        member.lore("gc");
        member.lore("doctor");
    }
    team.knows("project", &["name demo active 2"]);
}

/// The release does not read cues, but it must carry, keep and purge them.
fn cues(team @ Team { ann, bob, .. }: &Team) {
    let id = ann.write("mailer engine redis");
    team.sync();
    // Every team must run the same commands, so Ann borrows this version for these.
    let upgraded = Current.at(&ann.files);
    upgraded.json(&["edit", &id, "--when", "walrus"]);
    upgraded.as_agent("scout").learn(&["mailer", "size", "9", "--when", "penguin"]);
    ann.lore("promote scout");
    team.sync();
    let new = bob.write("mailer engine valkey");
    team.sync();
    team.knows(
        "mailer",
        &["engine valkey active 2", "engine redis superseded 2", "size 9 draft 4"],
    );
    assert_eq!(Current.at(&bob.files).json(&["show", &new])["when"], "walrus");
    ann.lore(&format!("purge {id} --yes"));
    team.sync();
    assert!(!team.remote.git(&["log", "-p", "refs/lore/main"]).contains("walrus"));
}

/// The release knows nothing of the policy, of renewals, scopes or pins, and must undo none of them.
fn review_afterwards(team @ Team { ann, bob, .. }: &Team) {
    let (upgraded, old) = (Current.at(&ann.files), Release.at(&bob.files));
    ann.files.write("jobs/retry.py", "def retry():\n    pause = 5\n    return pause\n");
    upgraded.json(&["policy", "review", "after"]);
    ann.push_all();
    let scout = upgraded.as_agent("scout");
    let [kept, wrong] =
        ["kept", "wrong"].map(|it| scout.teach(&format!("jobs {it} yes --file jobs/retry.py:1-1")));
    let renewed = upgraded.teach("jobs renewed yes --file jobs/retry.py:1-3");
    let rule = upgraded.teach("jobs rule yes --file jobs/");
    upgraded.json(&["edit", &rule, "--pin"]);
    ann.files.write("jobs/retry.py", "def retry():\n    pause = 6\n    return pause\n");
    scout.json(&["verify", "--accept", &renewed]);
    ann.push_all();
    bob.git("pull -q");

    assert_eq!([&renewed, &rule].map(|id| old.shown(id, "freshness")), ["stale", "unanchored"]);
    old.json(&["gc", "--ttl-days", "0"]);
    old.json(&["retract", &wrong]);
    assert_eq!(old.shown(&kept, "state"), "retracted");
    old.sync();
    upgraded.sync();
    team.sync();

    let served = Current.at(&bob.files).ask("search jobs", "predicate unreviewed renewed pinned");
    assert!(
        served.contains(&"kept true null null".into())
            && served.contains(&"renewed null true null".into()),
        "{served:?}"
    );
    assert!(served.contains(&"rule null null true".into()), "{served:?}");

    // The versions judge these two differently, and the teams must end alike.
    upgraded.json(&["approve", "--renewals"]);
    assert_eq!(Release.at(&ann.files).shown(&renewed, "freshness"), "fresh");
    ann.lore(&format!("purge {rule} --yes"));
    team.sync();
    assert!(!team.remote.git(&["log", "-p", "refs/lore/main"]).contains("pattern = "));
    team.knows("jobs", &["kept yes draft 4", "renewed yes active 2", "wrong yes retracted 4"]);
}
