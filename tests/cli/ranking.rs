//! What comes first in a search, and what a search says when nothing fits.

use serde_json::{Value, json};

use crate::mcp::Client;
use crate::world::Repo;

pub fn subjects(hits: &Value) -> Vec<&str> {
    hits["claims"].as_array().unwrap().iter().map(|hit| hit["subject"].as_str().unwrap()).collect()
}

#[test]
fn written_notes_come_before_derived_claims_unless_the_query_names_one() {
    let repo = Repo::project();
    repo.write("src/db.js", "const url = process.env.DATABASE_URL;\n");
    repo.commit_all("Read the URL");
    repo.json(&["ingest"]);
    let text = "The pool is small, so a long migration starves the web workers of DATABASE_URL.";
    repo.learn(&["Pool size", "gotcha", text]);
    let ranked = |query| subjects(&repo.json(&["search", query])).join(" | ");
    assert_eq!(ranked("database url"), "Pool size | env:DATABASE_URL");
    assert_eq!(ranked("DATABASE_URL"), "env:DATABASE_URL | Pool size");

    let briefing = repo.lore(&["context", "database url"]).stdout;
    assert!(briefing.contains("Derived from the code") && !briefing.contains("env:"), "{briefing}");
    assert!(repo.lore(&["context", "rename DATABASE_URL"]).stdout.contains("env:DATABASE_URL"));
}

#[test]
fn a_note_scores_alike_in_a_small_global_store_and_a_larger_project() {
    let repo = Repo::project();
    let note = |n| json!({"subject": format!("Topic {n}"), "predicate": "gotcha", "object": "Filler text here."});
    let batch: String = (0..200).map(|n| format!("{}\n", note(n))).collect();
    repo.run("git-lore", &["write", "--batch"], batch).success();
    repo.learn(&["Walrus one", "gotcha", "Filler text here."]);
    repo.learn(&["--global", "Walrus two", "gotcha", "Filler text here."]);
    let hits = repo.json(&["search", "walrus"]);
    let [one, other] = [0, 1].map(|at| hits["claims"][at]["score"].as_f64().unwrap());
    assert!(one / other < 1.05, "{hits}");
}

#[test]
fn near_duplicates_take_one_place_unless_a_number_or_a_negation_differs() {
    let repo = Repo::project();
    let text = "Clear the build cache after switching branches, or stale objects are linked";
    repo.learn(&["Build cache", "gotcha", text]);
    repo.learn(&["The build cache", "pattern", &format!("{text} again")]);
    repo.learn(&["Build cache in CI", "gotcha", &format!("Never {text}")]);
    repo.learn(&["Build cache size", "gotcha", &format!("{text} 3 times")]);
    let hits = repo.json(&["search", "build cache"]);
    assert_eq!(subjects(&hits), ["Build cache", "Build cache in CI", "Build cache size"]);
    assert_eq!(hits["claims"][0]["alike"][0]["subject"], "The build cache");
}

#[test]
fn a_near_duplicate_with_another_value_is_pointed_out_and_never_folded() {
    let repo = Repo::project();
    let text = "Install the packages of the web app with pnpm, or the lock file drifts";
    repo.learn(&["Packages", "gotcha", text]);
    let rival = repo.json(&["write", "Web packages", "gotcha", &text.replace("pnpm", "yarn")]);
    assert_eq!(rival["near_duplicates"][0]["subject"], "Packages");
    assert_eq!(subjects(&repo.json(&["search", "pnpm lock file"])), ["Packages", "Web packages"]);
}

#[test]
fn quotes_find_a_phrase_in_notes_and_in_sessions() {
    let repo = Repo::project();
    let texts = ["closed pool", "La piscine: the pool is\nCLOSED, said a worker after a long wait"];
    let messages = texts.map(|text| json!({"role": "user", "text": text}));
    let session = json!({"source": "x", "session_id": "p", "cwd": repo.dir, "messages": messages});
    repo.run("git-lore", &["sessions", "push"], session.to_string()).success();
    repo.learn(&["Short", "gotcha", texts[0]]);
    repo.learn(&["Long", "gotcha", texts[1]]);

    assert_eq!(subjects(&repo.json(&["search", "\"the pool is closed\""])), ["Long"]);
    assert_eq!(subjects(&repo.json(&["search", "“closed pool” worker"])), ["Short"]);
    assert_eq!(subjects(&repo.json(&["search", "pool \"closed"])), ["Short", "Long"]);
    let missing = repo.lore(&["search", "\"pool closed\""]).success();
    assert!(missing.stdout.contains("Short") && missing.stderr.contains("all that is in quotes"));
    let found = repo.json(&["sessions", "search", "\"the pool is closed\""]);
    assert_eq!((&found["count"], &found["hits"][0]["text"]), (&json!(1), &json!(texts[1])));
    assert_eq!(repo.json(&["sessions", "search", "\"pool closed\""])["count"], 2);
}

#[test]
fn other_forms_of_a_word_find_it_in_the_major_languages() {
    let repo = Repo::project();
    let cases = [
        ("ar", "دَرَسَ الفريق المشكلة", "درس"),
        ("he", "שָׁלוֹם", "שלום"),
        ("ru", "Обновляйте зависимости вручную", "зависимость"),
        ("el", "Οι δοκιμές αποτυγχάνουν", "δοκιμή"),
        ("hi", "लड़कियों ने देखा", "लड़की"),
        ("deu", "Die Tabellen werden mit den Schlüsseln gesperrt", "Schlüssel"),
        ("spa", "Hay que actualizar las dependencias", "actualizamos"),
        ("fra", "Il faut vider les journaux avant le déploiement", "journal"),
        ("ita", "Le migrazioni non sono reversibili", "migrazione"),
        ("por", "Os pedidos falham quando não há sessão", "falhar"),
        ("en", "The tests of José are hanging in the Müller branch", "hangs"),
    ];
    cases.iter().for_each(|(name, text, _)| drop(repo.learn(&[name, "note", text])));
    // Once from the overlay, and once from an index.
    for _ in 0..2 {
        for (name, _, query) in cases {
            assert_eq!(subjects(&repo.json(&["search", query])), [name], "{query}");
        }
        std::fs::remove_dir_all(repo.dir.join(".git/lore/cache")).unwrap();
    }
}

#[test]
fn a_hit_in_a_long_note_names_its_section() {
    let repo = Repo::project();
    let filler = "Nothing of note stands here. ".repeat(40);
    let text =
        format!("# Build\n{filler}\n# Release\n{filler}\n## Signing\nRotate the certificate.");
    repo.learn(&["Handbook", "architecture", &text]);
    assert_eq!(repo.json(&["search", "certificates"])["claims"][0]["section"], "Signing");
    assert_eq!(repo.json(&["search", "handbook"])["claims"][0].get("section"), None);
}

#[test]
fn pages_follow_each_other_to_the_end() {
    let repo = Repo::project();
    (0..7).for_each(|n| drop(repo.learn(&[&format!("service {n}"), "owner", "platform"])));
    let (mut client, mut paged, mut offset) = (Client::new(&repo), Vec::new(), json!(0));
    while !offset.is_null() {
        let page = client
            .call("memory_search", json!({"query": "platform", "limit": 3, "offset": offset}));
        paged.push(subjects(&page).join(","));
        offset = page["next_offset"].clone();
    }
    assert_eq!(paged.len(), 3);
    assert_eq!(paged.join(","), subjects(&repo.json(&["search", "platform"])).join(","));
}

#[test]
fn a_search_with_only_weak_hits_says_so_and_is_wanted_until_a_note_answers_it() {
    let repo = Repo::project();
    repo.learn(&["Release day", "decision", "We deploy on Tuesdays, after the tests have run."]);
    let question = "how do I rotate the signing certificate before a deploy";
    let weak = repo.lore(&["search", question]).success();
    assert!(weak.stdout.contains("Release day") && weak.stderr.contains("no note fits well"));
    assert_eq!(repo.json(&["search", "deploy"]).get("weak"), None);
    assert_eq!(repo.json(&["wanted"])["searches"][0]["query"], question);
    repo.learn(&["Signing certificate", "pattern", "Rotate it in the vault, then deploy."]);
    assert_eq!(repo.json(&["wanted"])["searches"], json!([]));
}
