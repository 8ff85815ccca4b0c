//! Seeded fuzzing of the parsers that this project wrote.
//! `LORE_FUZZ_CASES` and `LORE_FUZZ_SEED` make a long run.

mod mutate;

use serde_json::json;

pub use mutate::{for_mutants, mutated_json};

use crate::code::extract;
use crate::harness::answer;
use crate::harness::payload::Payload;
use crate::model::{Anchor, Byline, Claim, Event, EventId, Observed, Tier, links};
use crate::ops::import::formats;
use crate::ops::notes::batch;
use crate::{loremd, secrets};

const LORE_FILE: &str = "<!-- Managed by git lore. -->\n\n## Long-term Knowledge\n\n### Port\n\n\
    <!-- lore:aee487a7-22df-82f2-aa73-0b16358d1226 -->\n\
    <!-- git-lore: T1 observed -->\n* **server**: 3000\n\n\
    ## Contested\n\n### Gotcha\n\n* **Tests \\* hang**: See [[server|it]].\\\n  \
    More.\n\n  ```sh\n  make\n  ```\n";

#[test]
fn lore_files() {
    for_mutants(&[LORE_FILE], |bytes, _| {
        let text = String::from_utf8_lossy(bytes);
        let _ = loremd::merge(LORE_FILE, &text, &LORE_FILE.replace("3000", "4000"));
        let _ = loremd::merge("", LORE_FILE, &text);
        let Ok(document) = loremd::parse_bytes(bytes) else { return };
        // What was read must survive being written and read again.
        for entry in &document.entries {
            let Claim { subject, predicate, object } = &entry.claim;
            let Ok(claim) = Claim::new(subject, predicate, object) else { continue };
            let marker = loremd::marker::from_hash(&claim.id().0);
            let item = loremd::Item {
                section: entry.section,
                marker,
                claim: claim.clone(),
                details: entry.details.clone().unwrap_or_default(),
            };
            let again =
                loremd::parse(&loremd::render(vec![item], &loremd::Document::default())).unwrap();
            assert_eq!(
                again.entries.iter().map(|entry| &entry.claim).collect::<Vec<_>>(),
                [&claim]
            );
        }
    });
}

#[test]
fn blobs() {
    let text = "a \"b\"\n\"\"\\ \u{1b}é\"";
    let anchor = Anchor {
        path: "a.rs".into(),
        start: Some(10),
        named: true,
        snippet: Some(text.into()),
        ..Anchor::default()
    };
    let observed = Observed {
        tier: Some(Tier::OBSERVED),
        reason: Some(text.replace('\n', "")),
        evidence: vec![anchor; 2],
        ..Observed::default()
    };
    let parents = vec![EventId([1; 32]), EventId([2; 32])];
    let event = Event { parents, ..Event::new(Byline::default(), observed.into()) };
    let seeds = [event.to_blob(), Claim::new("s", "p", text).unwrap().to_blob()]
        .map(|blob| String::from_utf8(blob).unwrap());
    assert_eq!(Event::from_blob(seeds[0].as_bytes()), Ok(event));

    for_mutants(&[&seeds[0], &seeds[1]], |bytes, _| {
        let event = Event::from_blob(bytes);
        let claim = Claim::from_blob(bytes);
        let Ok(text) = std::str::from_utf8(bytes) else {
            return assert!(event.is_err() && claim.is_err());
        };
        let claim =
            Claim { subject: text.into(), predicate: text.replace('\n', ""), object: "o".into() };
        assert_eq!(toml::from_slice(&claim.to_blob()).as_ref(), Ok(&claim));
        assert_eq!(Claim::from_blob(&claim.to_blob()), Ok(claim));
    });
}

#[test]
fn hook_payloads() {
    let input = json!({"file_path": "a", "files": [{"path": "b"}], "patch": "*** Update File: c"});
    let seed = json!({
        "hook_event_name": "PreToolUse", "session_id": "s", "source": "compact",
        "workspace_roots": ["/"], "timestamp": 1, "transcript_path": "rollout-1",
        "tool_name": "Edit", "tool_input": input, "toolArgs": input.to_string(),
    });
    for_mutants(&[""], |_, chance| {
        let payload = Payload(mutated_json(&seed, chance));
        let _ = (
            payload.files(),
            payload.tool(),
            payload.directory(),
            payload.session(),
            payload.transcript_size(),
        );
        let harness = crate::harness::sender_of(&payload, None).unwrap();
        assert!(answer::shaped(harness, &payload, "text").to_string().contains("text"));
    });
}

#[test]
fn batches_notes_and_archives() {
    let object = "token=a1b2c3d4e5f6g7h8i9j0k1";
    let line =
        json!({"subject": "a [[b#c]]", "predicate": "p", "object": object, "files": ["a:1-2"]});
    for_mutants(&[&line.to_string(), LORE_FILE], |bytes, _| {
        let text = String::from_utf8_lossy(bytes);
        assert!(batch::read(bytes).err().is_none_or(|error| error.hint().is_some()));
        assert!(links::links_in(&text).iter().all(|link| text.contains(link.target())));
        assert!(secrets::redact(&text).1 > 0 || secrets::find(&text).is_none());
        let _ = formats::archive::parse(&text);
    });
}

#[test]
fn credentials() {
    let seeds = [
        "| é | password |\n|--|--|\n| db (for é) | `q7Wm2Zr9Lk4T` |\n",
        "**API key** for the “db” (é) is now → q7Wm2Zr9Lk4T&a=b; \
         login: a / q7Wm2Zr9!\n```sh\n- x\n",
        "curl -u a:q7Wm2Zr9Lk4T x://a:q7Wm2Zr9@h \
         \\nsk-ant-q7Wm2Zr9Lk4Tq7Wm2Zr9Lk4T… token = a.b(c)",
    ];
    for_mutants(&seeds, |bytes, _| {
        let text = String::from_utf8_lossy(bytes).into_owned();
        assert!(secrets::redact(&text).1 > 0 || secrets::is_clean(&text));
        // It may not panic, whichever field holds the text.
        secrets::across_fields(&Claim {
            subject: "db".into(),
            predicate: "password".into(),
            object: text.clone(),
        });
        secrets::across_fields(&Claim {
            subject: text.clone(),
            predicate: text.clone(),
            object: text,
        });
    });
}

#[test]
fn build_files() {
    let seeds = [
        "all: a b\n\tmake \\\n\t x\nifdef A\nb:\nendif\n",
        "FROM node:22 AS a\nEXPOSE 80\nCMD [\"a\"]\nRUN <<E\nx\nE\n",
        "module m\nrequire (\n\ta v1 // indirect\n)\nuse ./a\n",
        "# A\na[b]>=1 ; x # c\n-r d\n",
    ];
    let patterns = extract::Patterns::default();
    for_mutants(&seeds, |bytes, _| {
        let text = String::from_utf8_lossy(bytes);
        for path in [
            "Makefile",
            "justfile",
            "Dockerfile",
            "go.mod",
            "go.work",
            "requirements.txt",
            "README.md",
        ] {
            let facts = extract::facts(path, &text, &patterns).unwrap_or_default().all;
            assert!(facts.iter().all(|fact| (1..=fact.end).contains(&fact.start)), "{path}");
        }
    });
}
