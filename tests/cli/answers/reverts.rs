//! A revert reaches every copy of what it undoes.

use crate::origin::Origin;
use crate::shorthand::words;
use crate::world::Repo;

const NOTHING: [&str; 0] = [];
const PORT: &str = "server port 3000 --file src/server.js:1";
const ADMIN: &str = "admin port 8080 --file src/server.js:2";

fn sync(clones: &[&Repo]) {
    for clone in clones {
        clone.typed("sync").success();
    }
}

#[test]
fn a_sessions_revert_reaches_its_writers_clone_and_can_be_reverted() {
    let (origin, reviewer) = Origin::start();
    let writer = origin.join("writer");
    let bot = writer.as_agent("bot");
    writer.git(&words("switch -qc work"));
    bot.teach(PORT);
    bot.typed("propose").success();
    writer.commit_all("Propose");
    writer.git(&words("push -q origin work"));
    bot.teach(ADMIN);
    sync(&[&writer, &reviewer]);

    let revert = reviewer.change("revert --session bot");
    sync(&[&reviewer, &writer]);
    assert_eq!(bot.live(), NOTHING);
    writer.typed("promote bot").success();
    assert_eq!(writer.live(), NOTHING);

    reviewer.change(&format!("revert {revert}"));
    sync(&[&reviewer, &writer, &reviewer]);
    assert_eq!(reviewer.live(), ["admin port 8080 active", "server port 3000 active"]);
}

#[test]
fn what_arrives_after_the_revert_is_undone_and_new_work_is_not() {
    for is_revert_pushed_first in [true, false] {
        let (origin, reviewer) = Origin::start();
        let writer = origin.join("writer");
        let bot = writer.as_agent("bot");
        bot.teach(PORT);
        writer.change("promote bot");
        sync(&[&writer, &reviewer]);
        bot.teach(ADMIN);
        writer.change("promote bot");

        reviewer.change("revert --session bot");
        if is_revert_pushed_first {
            sync(&[&reviewer]);
        }
        sync(&[&writer, &reviewer]);
        assert_eq!(reviewer.live(), NOTHING);

        sync(&[&writer]);
        bot.teach("db engine sqlite");
        reviewer.teach("cache size large");
        sync(&[&reviewer, &writer]);
        assert_eq!(bot.live(), ["cache size large active", "db engine sqlite draft"]);
    }
}

#[test]
fn a_teammates_agent_of_the_same_name_keeps_its_work() {
    let (origin, first) = Origin::start();
    let second = origin.join("second").with_env("GIT_AUTHOR_EMAIL", "second@example.com");
    first.as_agent("bot").teach(PORT);
    first.change("promote bot");
    second.as_agent("bot").teach(ADMIN);
    first.change("revert --session bot");
    sync(&[&first, &second]);
    assert_eq!(second.as_agent("bot").live(), ["admin port 8080 active"]);
}

#[test]
fn a_proposal_and_its_original_are_reverted_together() {
    for is_proposal_named in [true, false] {
        let repo = Repo::project();
        let bot = repo.as_agent("bot");
        repo.git(&words("switch -qc work"));
        let written = bot.change(&format!("write {PORT}"));
        let proposed = bot.change("propose");
        repo.change(&format!("revert {}", if is_proposal_named { proposed } else { written }));
        assert_eq!(bot.live(), NOTHING);
        repo.typed("promote bot").success();
        assert_eq!(repo.live(), NOTHING);
    }
}
