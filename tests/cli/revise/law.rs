//! The law, over every field and every front end. `LORE_REVISE_SEEDS` gives a longer run.

use serde_json::{Value, json};

use super::{answer_merge, id_of, lower_the_limit, merge_job, note_with, project_with_limiter};
#[cfg(feature = "ui")]
use crate::browser::Browser;
use crate::mcp::Client;
use crate::shorthand::columns;
use crate::world::Repo;

const TITLE: &str = "Rate limit";
const NEW_TITLE: &str = "Throttling";
const TYPO: &str = "clinet";
const MENDED: &str = "client";

#[derive(Debug, Clone, Copy, PartialEq)]
enum Evidence {
    Lines,
    Symbol,
    WholeFile,
    NamedFile,
    Nothing,
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Code {
    Unchanged,
    Changed,
    /// Changed, and an agent has renewed the note for everyone.
    Renewed,
}

/// A note, and what has happened to it before it is revised.
#[derive(Debug, Clone)]
struct Case {
    evidence: Evidence,
    code: Code,
    flags: Vec<[&'static str; 2]>,
    is_pinned: bool,
    is_discussed: bool,
}

impl Case {
    /// The first seed gives a stale note that has everything.
    fn new(seed: u64, salt: &str) -> Self {
        let salt =
            salt.bytes().fold(0_u64, |sum, byte| sum.wrapping_mul(31).wrapping_add(byte.into()));
        let mut random = fastrand::Rng::with_seed(seed ^ salt);
        let mut flags = vec![
            ["--when", "requests are refused"],
            ["--falsifier", "a burst gets through"],
            ["--on", "command:make deploy"],
            ["--scale", "subsystem"],
            ["--valid-from", "2020-01-01"],
            ["--until", if seed % 4 == 3 { "2021-01-01" } else { "2099-01-01" }],
            ["--file", "src/"],
            ["--test", "true"],
        ];
        if seed == 0 {
            let evidence = Evidence::Lines;
            return Self {
                evidence,
                code: Code::Changed,
                flags,
                is_pinned: true,
                is_discussed: true,
            };
        }
        flags.retain(|_| random.bool());
        let kinds = [
            Evidence::Lines,
            Evidence::Symbol,
            Evidence::WholeFile,
            Evidence::NamedFile,
            Evidence::Nothing,
        ];
        Self {
            evidence: random.choice(kinds).unwrap(),
            code: random.choice([Code::Unchanged, Code::Changed, Code::Renewed]).unwrap(),
            flags,
            is_pinned: random.bool(),
            is_discussed: random.bool(),
        }
    }

    fn text(&self) -> String {
        let place = if self.evidence == Evidence::NamedFile { " in `src/limiter.py`" } else { "" };
        format!(
            "## Rule\n\nThe limiter{place} counts the hits of each {TYPO} apart from the others."
        )
    }

    fn write(&self, repo: &Repo, title: &str) -> String {
        let text = self.text();
        let mut args = vec![title, "gotcha", &text];
        args.extend(self.flags.iter().flatten());
        args.extend(match self.evidence {
            Evidence::Lines => &["--file", "src/limiter.py:1-3"][..],
            Evidence::Symbol => &["--file", "src/limiter.py#allow"],
            Evidence::WholeFile => &["--file", "src/limiter.py"],
            Evidence::NamedFile | Evidence::Nothing => &[],
        });
        repo.with_env("GIT_AUTHOR_NAME", "First Teacher").learn(&args)
    }

    fn set_up(&self) -> (Repo, String) {
        let repo = project_with_limiter();
        let id = self.write(&repo, TITLE);
        if self.is_pinned {
            repo.lore(&["edit", &id, "--pin"]).success();
        }
        if self.is_discussed {
            repo.lore(&["talk", &id, "Also behind a proxy?"]).success();
        }
        repo.typed("export --all").success();
        repo.commit_all("Export");
        match (self.code, self.evidence) {
            (Code::Unchanged, _) => {}
            (_, Evidence::NamedFile) => {
                repo.git(&["rm", "-q", "src/limiter.py"]);
                repo.commit_all("Drop the limiter");
            }
            _ => lower_the_limit(&repo),
        }
        if self.code == Code::Renewed {
            repo.typed("policy review after").success();
            repo.as_agent("checker").typed("verify --accept").success();
        }
        (repo, id)
    }
}

/// All that a note has, but for its id, its words and its tier.
fn all_but_the_words(repo: &Repo, claim: &Value) -> Value {
    let id = id_of(claim);
    let mut kept = claim.clone();
    for named in ["id", "subject", "object", "tier"] {
        kept.as_object_mut().unwrap().remove(named);
    }
    kept["cue"] = repo.json(&["show", id])["when"].clone();
    kept["discussion"] = columns(&repo.json(&["talk", id])["comments"], "text").into();
    let blamed = &repo.json(&["blame", id])["claims"][0];
    kept["origin"] = blamed.get("origin").unwrap_or(&blamed["events"][0])["author"].clone();
    kept
}

fn seeds() -> std::ops::Range<u64> {
    0..std::env::var("LORE_REVISE_SEEDS").map_or(4, |seeds| seeds.parse().unwrap())
}

/// `revise` gets the note's id and its mended text, and leaves the note so or under a new title.
fn keeps_everything(name: &str, revise: impl Fn(&Repo, &str, &str)) {
    for seed in seeds() {
        let case = Case::new(seed, name);
        let (repo, id) = case.set_up();
        let before = all_but_the_words(&repo, &note_with(&repo, TYPO));
        revise(&repo, &id, &case.text().replace(TYPO, MENDED));
        let revised = note_with(&repo, "counts the hits");
        assert_ne!(id_of(&revised), id, "seed {seed}: {case:?}");
        assert_eq!(all_but_the_words(&repo, &revised), before, "seed {seed}: {case:?}");
        assert!(before["origin"].as_str().unwrap().starts_with("First Teacher"));
    }
}

fn accept_all_of(repo: &Repo, agent: &str) {
    let review = ["--json", "review", "--agent", agent];
    for item in repo.lore(&review).success().json()["items"].as_array().unwrap() {
        if ["draft", "retraction"].contains(&item["kind"].as_str().unwrap()) {
            repo.lore(&["approve", id_of(&item["claims"][0]), "--agent", agent]).success();
        }
    }
}

/// Brings any note up in review.
fn ask_for_removal(repo: &Repo, id: &str) {
    repo.as_agent("doubter").lore(&["retract", id]).success();
}

fn edit_the_file(repo: &Repo, from: &str, to: &str) {
    repo.write(".lore.md", repo.read(".lore.md").replace(from, to));
}

#[test]
fn by_a_replacement() {
    keeps_everything("replace", |repo, id, _| {
        repo.lore(&["edit", id, "--replace", TYPO, MENDED]).success();
    });
}

#[test]
fn by_a_section() {
    keeps_everything("section", |repo, id, text| {
        repo.lore(&["edit", id, "--section", "Rule", text.lines().last().unwrap()]).success();
    });
}

#[test]
fn by_supersede() {
    keeps_everything("supersede", |repo, id, text| {
        repo.lore(&["supersede", id, text]).success();
    });
}

#[test]
fn by_an_agents_supersede() {
    keeps_everything("agent", |repo, id, text| {
        repo.as_agent("scout").lore(&["supersede", id, text]).success();
        accept_all_of(repo, "scout");
    });
}

#[test]
fn by_rename() {
    keeps_everything("rename", |repo, id, _| {
        repo.lore(&["rename", id, NEW_TITLE]).success();
    });
}

#[test]
fn by_an_edit_over_mcp() {
    keeps_everything("mcp", |repo, id, _| {
        let replacements = json!([{"old": TYPO, "new": MENDED}]);
        let blanks =
            json!({"id": id, "replacements": replacements, "section": "", "text": "", "when": ""});
        Client::new(repo).call("memory_edit", blanks);
        accept_all_of(repo, "scout");
    });
}

#[test]
fn by_a_new_title_over_mcp() {
    keeps_everything("mcp title", |repo, id, _| {
        Client::new(repo).call("memory_edit", json!({"id": id, "title": NEW_TITLE}));
        accept_all_of(repo, "scout");
    });
}

#[test]
fn by_an_edit_in_review() {
    keeps_everything("review", |repo, id, _| {
        ask_for_removal(repo, id);
        let editing = repo.with_env("GIT_EDITOR", &format!("sed -i s/{TYPO}/{MENDED}/"));
        editing.run("git-lore", &["review"], "e\nq\n").success();
    });
}

#[cfg(feature = "ui")]
#[test]
fn by_an_edit_on_its_page() {
    keeps_everything("page", |repo, id, text| {
        let browser = Browser::open(repo);
        let seen = browser.field(&format!("/note?id={id}"), "seen");
        browser.submit(&[("action", "edit"), ("id", id), ("seen", &seen), ("text", text)]);
    });
}

#[cfg(feature = "ui")]
#[test]
fn by_an_edit_on_its_card() {
    keeps_everything("card", |repo, id, text| {
        ask_for_removal(repo, id);
        let browser = Browser::open(repo);
        let question = browser.field("/review", "question");
        browser.submit(&[("action", "reword"), ("question", &question), ("text", text)]);
    });
}

#[test]
fn by_a_rewording_in_the_file() {
    keeps_everything("file", |repo, _, _| {
        edit_the_file(repo, TYPO, MENDED);
        repo.typed("import").success();
    });
}

#[test]
fn by_a_committed_new_title_in_the_file() {
    keeps_everything("file title", |repo, _, _| {
        edit_the_file(repo, TITLE, NEW_TITLE);
        repo.commit_all("Retitle");
        repo.typed("import").success();
    });
}

#[test]
fn by_an_agents_rewording_in_the_file() {
    keeps_everything("agent's file", |repo, _, _| {
        edit_the_file(repo, TYPO, MENDED);
        repo.as_agent("scout").typed("import").success();
        accept_all_of(repo, "scout");
    });
}

#[test]
fn by_the_curators_merge() {
    for seed in seeds() {
        let mut case = Case { code: Code::Unchanged, ..Case::new(seed, "merge") };
        case.flags.retain(|flag| *flag != ["--until", "2021-01-01"]);
        let (repo, _) = case.set_up();
        let before = all_but_the_words(&repo, &note_with(&repo, TYPO));
        Case { is_pinned: false, ..case.clone() }.write(&repo, "Rate limiter");
        answer_merge(&repo, &merge_job(&repo).unwrap(), &case.text().replace(TYPO, MENDED));
        accept_all_of(&repo, "scout");
        let merged = note_with(&repo, "counts the hits");
        assert_eq!(all_but_the_words(&repo, &merged), before, "seed {seed}: {case:?}");
    }
}

/// A renewal names the evidence, and nothing else.
fn renews_and_keeps_all_else(name: &str, renew: impl Fn(&Repo, &str)) {
    for seed in seeds() {
        let mut case =
            Case { code: Code::Changed, evidence: Evidence::Lines, ..Case::new(seed, name) };
        case.flags.retain(|flag| *flag != ["--until", "2021-01-01"]);
        let (repo, id) = case.set_up();
        let mut expected = all_but_the_words(&repo, &note_with(&repo, TYPO));
        assert_eq!(expected["freshness"], "stale");
        renew(&repo, &id);
        let renewed = all_but_the_words(&repo, &note_with(&repo, TYPO));
        assert_eq!(renewed["freshness"], "fresh", "seed {seed}: {case:?}");
        for named in ["freshness", "evidence"] {
            expected[named] = renewed[named].clone();
        }
        assert_eq!(renewed, expected, "seed {seed}: {case:?}");
    }
}

#[test]
fn by_accepting_the_changed_code() {
    renews_and_keeps_all_else("accept", |repo, id| {
        repo.lore(&["verify", "--accept", id]).success();
    });
}

#[test]
fn by_an_approval_in_review() {
    renews_and_keeps_all_else("still true", |repo, _| {
        repo.run("git-lore", &["review"], "a\n").success();
    });
}

#[test]
fn by_an_agents_renewal() {
    renews_and_keeps_all_else("renewal", |repo, id| {
        repo.as_agent("checker").lore(&["verify", "--accept", id]).success();
        repo.typed("approve --renewals").success();
    });
}
