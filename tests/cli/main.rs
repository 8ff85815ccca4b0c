//! Tests of the real binary, each in a sealed world of its own.

mod anchors;
mod answers;
mod architecture;
mod audit;
mod authority;
#[cfg(feature = "ui")]
mod browser;
#[cfg(all(feature = "ui", target_os = "linux"))]
mod browser_guard;
mod caches;
mod checkouts;
mod chores;
mod clone;
mod context;
mod corrections;
mod costs;
mod credentials;
mod cues;
mod curate;
mod delivery;
mod derived;
mod docs;
mod doctor;
mod door;
mod durability;
#[cfg(feature = "embeddings")]
mod embeddings;
mod endings;
mod export;
mod failures;
mod faults;
mod feedback;
mod finding;
mod format;
mod hints;
mod history;
mod hook;
mod hooks;
mod import;
mod incoming;
mod ingest;
mod input;
mod invisible;
mod jobs;
mod judge;
mod laws;
mod layouts;
mod limits;
mod live;
mod loopback;
mod machine_paths;
mod marks;
mod mcp;
mod merge;
mod migrate;
#[cfg(not(any(feature = "embeddings", feature = "more-languages", feature = "ui")))]
mod minimal;
mod notebook;
mod origin;
mod pair;
mod personal;
mod policy;
mod project;
mod propose;
mod purge;
mod purge_final;
mod quiet;
mod ranking;
mod recipe;
mod recorded;
mod recurring;
mod released;
mod renewals;
mod retro;
mod review;
mod revise;
mod route;
mod rules;
mod scope;
mod search;
mod sessions;
mod sessions_kept;
mod sessions_migration;
mod settings;
mod setup;
mod shorthand;
mod surface;
mod sync;
mod tasks;
mod team;
mod trace;
mod transcript;
mod transcript_formats;
mod transcript_history;
mod triggers;
mod trust;
mod world;

#[test]
fn every_test_file_is_registered() {
    let this_file = include_str!("main.rs");
    for entry in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cli")).unwrap() {
        let path = entry.unwrap().path();
        let name = path.file_stem().unwrap().to_str().unwrap();
        assert!(
            name == "main" || this_file.contains(&format!("mod {name};")),
            "add `mod {name};` to main.rs"
        );
    }
}
