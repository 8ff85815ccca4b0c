//! What arrives from a remote is checked, and credentials get in by no door.

use serde_json::json;

use crate::origin::{MAIN, Origin, assert_sound, sign_with_new_key, traces};
use crate::shorthand::{columns, words};
use crate::world::Repo;

/// Built from pieces, so that no scanner takes this file for a leak.
fn fake_token() -> String {
    ["ghp", "_", "k3Vq8ZtR1mXw5LpB7nYc2HdF9sJg4AeU6oTi"].concat()
}

/// Commits a well-formed claim with plain git, past the checks of `write`. Returns its id.
fn plant_claim(repo: &Repo, object: &str) -> String {
    let hash = |fields: &[&str]| {
        let framed = fields
            .iter()
            .flat_map(|field| [&(field.len() as u64).to_be_bytes(), field.as_bytes()].concat());
        blake3::hash(&framed.collect::<Vec<u8>>()).to_hex().to_string()
    };
    let (key, id) = (&hash(&["deploy", "uses"])[..32], hash(&["deploy", "uses", object]));
    let claim = format!("subject = \"deploy\"\npredicate = \"uses\"\nobject = \"{object}\"\n");
    plant_event(
        repo,
        key,
        &format!("kind = \"observed\"\nclaim = \"{id}\"\ntier = 2\n"),
        Some((&id, &claim)),
    );
    id
}

fn plant_event(repo: &Repo, key: &str, event: &str, claim: Option<(&str, &str)>) {
    let stem = format!("keys/{}/{}/{key}", &key[..2], &key[2..3]);
    let mut files = vec![(format!("{stem}.{}.event", blake3::hash(event.as_bytes())), event)];
    files.extend(claim.map(|(id, blob)| (format!("{stem}.{id}.claim"), blob)));
    repo.commit_by_hand(
        MAIN,
        &files.iter().map(|(path, blob)| (path.as_str(), Some(*blob))).collect::<Vec<_>>(),
    );
}

/// After the damage is pushed, both `sync` and a plain pull must report it and leave memory alone.
#[track_caller]
fn assert_refused(cause: &str, damage: impl FnOnce(&Repo)) {
    let (origin, sender) = Origin::start();
    sender.teach("server port 3000");
    sender.typed("sync").success();
    let receiver = origin.join("receiver");
    damage(&sender);
    sender.git(&["push", "-q", "--no-verify", "origin", MAIN]);
    let before = receiver.git(&["rev-parse", MAIN]);

    receiver.git(&words("pull -q"));
    let listed = receiver.typed("list").success();
    assert!(listed.stderr.contains(cause), "{listed}");
    let refused = receiver.typed("sync").explains(cause);
    assert!(!refused.stderr.contains(&fake_token()), "{refused}");
    assert_eq!(receiver.git(&["rev-parse", MAIN]), before);
    assert_eq!(receiver.live(), ["server port 3000 active"]);
    receiver.teach("work goes on");
    assert_sound(&receiver);
}

#[test]
fn a_newer_format_is_refused() {
    assert_refused("format", |repo| {
        repo.commit_by_hand(MAIN, &[("format", Some("version = 3\n"))])
    });
}

#[test]
fn contents_that_do_not_match_their_id_are_refused() {
    let stem = format!("keys/00/0/{}.{}", "0".repeat(32), "0".repeat(64));
    let claim = "subject = \"a\"\npredicate = \"b\"\nobject = \"c\"\n";
    for (suffix, blob) in [("claim", claim), ("event", "kind = \"commented\"\n")] {
        assert_refused("match its id", |repo| {
            repo.commit_by_hand(MAIN, &[(&format!("{stem}.{suffix}"), Some(blob))])
        });
    }
}

#[test]
fn what_is_over_a_limit_is_refused() {
    assert_refused("over the limit", |repo| {
        repo.commit_by_hand(MAIN, &[("big", Some(&"x".repeat((8 << 20) + 1)))])
    });
    assert_refused("object", |repo| drop(plant_claim(repo, &"x".repeat((256 << 10) + 1))));
}

#[test]
fn a_dropped_entry_is_refused() {
    assert_refused("drops or alters", |repo| {
        repo.commit_by_hand(MAIN, &[(&repo.stored_path(MAIN, ".event"), None)])
    });
}

#[test]
fn an_entry_moved_aside_without_a_rival_counts_as_dropped() {
    assert_refused("drops or alters", |repo| {
        let path = repo.stored_path(MAIN, ".event");
        let blob = repo.git(&["rev-parse", &format!("{MAIN}:{path}")]);
        let content = repo.git(&["cat-file", "blob", &blob]) + "\n";
        repo.commit_by_hand(MAIN, &[(&path, None), (&format!("{path}~{blob}"), Some(&content))]);
    });
}

#[test]
fn a_credential_is_refused_in_any_field() {
    assert_refused("credential", |repo| drop(plant_claim(repo, &fake_token())));
    for field in ["reason", "author", "field_of_a_later_version"] {
        let event = format!("kind = \"commented\"\n{field} = \"{}\"\n", fake_token());
        assert_refused("credential", |repo| plant_event(repo, &"0".repeat(32), &event, None));
    }
}

#[test]
fn a_refused_credential_can_be_purged_from_the_remote() {
    let (origin, sender) = Origin::start();
    let receiver = origin.join("receiver");
    sender.teach("server port 3000");
    let id = plant_claim(&sender, &fake_token());
    sender.git(&["push", "-q", "origin", MAIN]);
    assert!(receiver.typed("sync").explains(&id[..8]).stderr.contains("git lore purge"));
    receiver.lore(&["purge", "--yes", &id[..8]]).success();
    assert!(!origin.serves(&fake_token()));
    for clone in [receiver, sender] {
        clone.typed("sync").success();
        assert_eq!(traces(&clone, &fake_token()), [""; 0]);
        assert_eq!(clone.live(), ["server port 3000 active"]);
    }
}

#[test]
fn a_rewound_or_deleted_remote_is_reported_and_restored() {
    let (origin, repo) = Origin::start();
    repo.teach("server port 3000");
    repo.typed("sync").success();
    for accident in ["update-ref refs/lore/main refs/lore/main~1", "update-ref -d refs/lore/main"] {
        origin.bare.git(&words(accident));
        let output = repo.typed("sync").success();
        assert!(output.stderr.contains("went backwards"), "{output}");
        assert_eq!(repo.live(), ["server port 3000 active"]);
        assert_eq!(origin.bare.git(&["rev-parse", MAIN]), repo.git(&["rev-parse", MAIN]));
        assert_eq!(repo.typed("sync").success().stderr, "");
    }
}

#[test]
fn blame_shows_the_state_of_each_signature() {
    let (origin, repo) = Origin::start();
    let stranger = origin.join("stranger");
    repo.teach("plain is here");
    sign_with_new_key(&repo, true);
    repo.teach("trusted is here");
    sign_with_new_key(&stranger, false);
    stranger.teach("unknown is here");
    stranger.typed("sync").success();
    repo.typed("sync").success();
    let state = |subject: &str| {
        columns(&repo.json(&["blame", subject])["claims"][0]["events"], "signature").concat()
    };
    assert_eq!(["plain", "trusted", "unknown"].map(state), ["unsigned", "good", "untrusted"]);
    assert!(repo.typed("blame trusted").stdout.contains("[good signature]"));

    repo.teach("altered is here");
    let altered =
        repo.git(&["cat-file", "commit", MAIN]).replace("altered (is)", "something else") + "\n";
    let commit =
        repo.run("git", &words("hash-object -t commit -w --stdin"), altered).success().stdout;
    repo.git(&["update-ref", MAIN, commit.trim()]);
    assert_eq!(state("altered"), "bad");
    repo.git(&words("config --global --unset gpg.ssh.allowedSignersFile"));
    assert_eq!(state("trusted"), "unchecked");
}

#[test]
fn require_signed_admits_only_trusted_signatures() {
    for (key_is_trusted, refusal) in
        [(None, Some("is unsigned")), (Some(false), Some("untrusted")), (Some(true), None)]
    {
        let (origin, sender) = Origin::start();
        let receiver = origin.join("receiver");
        receiver.git(&words("config lore.requireSigned true"));
        key_is_trusted.into_iter().for_each(|is_trusted| sign_with_new_key(&sender, is_trusted));
        sender.teach("server port 3000");
        // A good signature on top must not vouch for what is beneath.
        sender.run("rm", &words("-f .git/key .git/key.pub"), "").success();
        sign_with_new_key(&sender, true);
        sender.teach("admin port 8080");
        sender.typed("sync").success();
        match refusal {
            Some(cause) => {
                receiver.typed("sync").explains(cause);
                receiver.typed("merge origin/main").exits(1);
            }
            None => drop(receiver.typed("sync").success()),
        }
        assert_eq!(receiver.live().len(), if refusal.is_some() { 0 } else { 2 });
    }
}

#[test]
fn a_token_gets_in_through_no_field_of_any_command() {
    let (repo, token) = (Repo::project(), fake_token());
    let id = repo.teach("server port 3000");
    repo.as_agent("scout").teach("guess is PLACEHOLDER");
    repo.teach("note says PLACEHOLDER");
    let exported = repo.typed("export --out -").success().stdout;
    repo.write("leaky.md", exported.replace("PLACEHOLDER", &token));
    repo.write("config.txt", format!("key {token}\n"));
    repo.write(&format!("{token}.txt"), "harmless\n");
    for line in [
        "write TOKEN is here",
        "write it TOKEN here",
        "write it is TOKEN",
        "write it is here --falsifier TOKEN",
        "write it is here --test true||TOKEN",
        "write it is here --file config.txt:1-1",
        "write it is here --file config.txt",
        "write it is here --file TOKEN.txt",
        "supersede ID TOKEN",
        "retract ID --reason TOKEN",
        "revert main --reason TOKEN",
        "resolve server port --take ID --reason TOKEN",
        "ontology set TOKEN many",
    ] {
        let output = repo.refuses(
            &words(&line.replace("TOKEN", &token).replace(" ID", &format!(" {id}"))),
            "looks like",
        );
        assert!(!output.stderr.contains(&token), "{line}: {output}");
    }
    for (field, value) in
        [("subject", json!(token)), ("predicate", json!(token)), ("object", json!(token))]
            .into_iter()
            .chain([("files", json!(["config.txt:1-1"]))])
    {
        let mut line = json!({"subject": "it", "predicate": "is", "object": "here"});
        line[field] = value;
        repo.write_batch([line]).explains("looks like");
    }
    repo.as_agent(&token).refuses(&words("write it is here"), "looks like");
    let imported = repo.typed("import leaky.md");
    assert!(imported.stderr.contains("looks like"), "{imported}");
    assert_eq!(traces(&repo, &token), [""; 0]);

    repo.git(&["switch", "-q", "-c", &token]);
    repo.teach("learned on branch");
    assert!(!repo.git(&words("cat-file --batch-all-objects --batch")).contains(&token));
    assert!(!repo.typed("export --all --out -").success().stdout.contains(&token));
}

#[test]
fn commit_ids_are_not_taken_for_secrets() {
    let (origin, repo) = Origin::start();
    let commit = repo.git(&words("rev-parse HEAD"));
    let id = repo.learn(&[&commit, "fixed", &format!("the token refresh, in commit {commit}")]);
    repo.learn(&["claim", "see_also", &id, "--falsifier", &format!("git show {commit}")]);
    repo.typed("sync").success();
    assert_eq!(origin.join("other").live().len(), 2);
}

#[test]
fn what_only_todays_rules_flag_arrives_with_a_warning_and_stays_usable() {
    let (origin, sender) = Origin::start();
    let receiver = origin.join("receiver");
    sender.teach("server port 3000");
    let id =
        plant_claim(&sender, &format!("export DB_PASS={}", crate::credentials::random_value()));
    sender.git(&["push", "-q", "origin", MAIN]);
    let arrived = receiver.typed("sync").success();
    assert!(
        arrived.stderr.contains(&format!("rotate it and run `git lore purge {}", &id[..8])),
        "{arrived}"
    );
    for command in [
        "export",
        "export",
        "import",
        "export --format jsonl --out all.jsonl",
        &format!("retract {id}"),
        "revert HEAD",
        "fsck",
        "sync",
    ] {
        receiver.typed(command).success();
    }
    let other = Repo::project();
    other
        .lore(&["import", "--from", "jsonl", receiver.dir.join("all.jsonl").to_str().unwrap()])
        .success();
    assert_eq!(other.live(), receiver.live());
}
