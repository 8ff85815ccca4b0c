//! Derived claims asking nothing of people.

use crate::pair::Pair;
use crate::review::queue;
use crate::world::Repo;

fn ingested() -> Pair {
    let pair = Pair::reviewing("before");
    pair.ann.write("requirements.txt", "left==1.0\n");
    pair.ann.write("app.py", "import left\n");
    pair.ann.commit_all("Depend");
    pair.ann.change("ingest");
    pair.ann.plain("push -q");
    pair
}

fn is_due(repo: &Repo) -> bool {
    repo.json(&["status"])["ingest_due"] == true
}

#[test]
fn a_bump_fails_no_gate_with_a_base_and_waits_for_ingest_not_for_review() {
    let Pair { ann, .. } = ingested();
    ann.plain("switch -q -c bump");
    ann.write("requirements.txt", "left==1.1\n");
    ann.commit_all("Bump");
    ann.typed("verify --strict --base main").success();
    ann.typed("verify --strict").exits(3);
    assert!(queue(&ann, &[]).is_empty() && !is_due(&ann));
    assert_eq!(
        crate::shorthand::columns(&ann.json(&["stats"])["never_read"], "subject"),
        ["policy:review", "port"]
    );
}

#[test]
fn status_asks_for_ingest_exactly_while_it_would_change_something() {
    let Pair { ann, .. } = ingested();
    for (path, text, changes) in [
        ("app.py", "import left\nprint(1)\n", false),
        ("tool.py", "import right\n", true),
        ("app.py", "print(1)\n", true),
        ("notes.txt", "import nothing\n", false),
    ] {
        ann.write(path, text);
        ann.commit_all("Change");
        assert_eq!(is_due(&ann), changes, "{text}");
        assert_eq!(ann.json(&["ingest"])["commit"].is_string(), changes, "{text}");
        assert!(!is_due(&ann));
    }
}

#[test]
fn a_sync_ingests_what_is_committed_on_the_default_branch_if_it_is_set_to() {
    let Pair { ann, bob, .. } = ingested();
    ann.plain("config lore.autoIngest true");
    let dependencies = |repo: &Repo| {
        Vec::from_iter(repo.live().into_iter().filter(|it| it.contains("depends_on")))
    };
    ann.plain("switch -q -c bump");
    ann.write("requirements.txt", "left==1.1\n");
    ann.commit_all("Bump");
    ann.sync();
    assert_eq!(dependencies(&ann), ["requirements.txt depends_on left ==1.0 active"]);

    ann.plain("switch -q main");
    ann.plain("merge -q bump");
    ann.plain("push -q --no-verify origin main");
    ann.write("requirements.txt", "left==1.1\nsecret-plan==2\n");
    ann.agent().sync().notes("derived notes follow the code: 2 notes changed");
    bob.sync();
    assert_eq!(dependencies(&bob), ["requirements.txt depends_on left ==1.1 active"]);
}

#[test]
fn a_reader_can_leave_them_out_and_a_team_can_switch_a_kind_off() {
    let pair @ Pair { ann, bob, .. } = &ingested();
    assert_eq!(ann.ask("list --no-derived", "subject"), ["policy:review", "port"]);
    assert_eq!((ann.finds("left").len(), ann.ask("search left --no-derived", "id").len()), (2, 0));

    ann.refuses(&["policy", "derive", "improts", "off"], "no kind of derived claim");
    ann.change("policy derive imports off");
    bob.plain("pull -q");
    pair.sync();
    assert!(bob.json(&["ingest"])["commit"].is_null());
    assert_eq!(bob.finds("left"), ["requirements.txt"]);
    bob.typed("policy").says("derive imports off");

    assert!(!is_due(bob));
    bob.change("policy derive imports on");
    assert!(is_due(bob));
    assert_eq!(bob.ask("ingest", "predicate object"), ["imports left"]);
}
