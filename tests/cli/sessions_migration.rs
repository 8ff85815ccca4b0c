//! The migration of the session store from format 1, in each of its shapes, to format 2.

use std::fs;
use std::time::{Duration, Instant};

use rusqlite::Connection;
use rusqlite::types::Value;

use crate::sessions_kept::{essence, read_without_writing};
use crate::transcript::Transcript;
use crate::world::Repo;

const MIXED: &str = "<ide_selection>pool.rs</ide_selection> Why do uploads hang?";
const INTERRUPTED: &str = "[Request interrupted by user]";
const READS: [&str; 6] = [
    "list",
    "list --source lore-db",
    "timeline",
    "show one",
    "search uploads",
    "search interrupted",
];

/// Who wrote the store.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Shape {
    FirstRelease,
    SecondRelease,
    /// The second release, and then the first, which stored `one` and forgot `gone`.
    Both,
}

const SHAPES: [Shape; 3] = [Shape::FirstRelease, Shape::SecondRelease, Shape::Both];

fn database(repo: &Repo) -> Connection {
    Connection::open(repo.session_store().join("sessions.db")).unwrap()
}

fn number(repo: &Repo, sql: &str) -> i64 {
    database(repo).query_row(sql, [], |row| row.get(0)).unwrap()
}

fn format(repo: &Repo) -> i64 {
    number(repo, "PRAGMA user_version")
}

fn rows(repo: &Repo, sql: &str) -> Vec<Vec<Value>> {
    let database = database(repo);
    let mut statement = database.prepare(sql).unwrap();
    let columns = statement.column_count();
    let rows = statement.query_map([], |row| (0..columns).map(|at| row.get(at)).collect());
    rows.unwrap().map(Result::unwrap).collect()
}

fn tables(repo: &Repo) -> Vec<Vec<Value>> {
    rows(repo, "SELECT name, sql FROM sqlite_schema WHERE type != 'trigger' ORDER BY name")
}

fn answers(repo: &Repo) -> Vec<String> {
    READS.iter().map(|line| essence(repo, repo.sessions(line))).collect()
}

/// A store in format 1, and what it must answer. Its transcripts are gone.
fn old_store(shape: Shape) -> (Repo, Vec<String>) {
    let repo = Repo::project();
    Transcript::new(&repo, "two").user("Retry later").save();
    repo.sessions("index");
    let row_before_one = number(&repo, "SELECT max(row) FROM messages");
    Transcript::new(&repo, "one").user(INTERRUPTED).user(MIXED).say("The pool.").save();
    repo.sessions("index");
    let expected = answers(&repo);
    if shape == Shape::Both {
        Transcript::new(&repo, "gone").user("Private").save();
        repo.sessions("index");
    }
    fs::remove_dir_all(repo.home().dir.join(".claude")).unwrap();

    let as_first_release = format!(
        "DELETE FROM messages WHERE text LIKE '<ide_selection>%';
        UPDATE messages SET text = '{MIXED}' WHERE text LIKE 'Why%';
        UPDATE messages SET role = 'user' WHERE text = '{INTERRUPTED}';
        UPDATE sessions SET title = '{INTERRUPTED}', messages = 3 WHERE id = 'one';
        UPDATE counters SET value = random() WHERE name = 'epoch';"
    );
    let changes = match shape {
        Shape::FirstRelease => format!(
            "{as_first_release}
            DROP TABLE origins; DROP TABLE forks; DROP TABLE second_hand; DROP TABLE expired;
            DROP TABLE repositories; DROP TABLE checkouts; DROP TABLE placements;"
        ),
        Shape::SecondRelease => {
            "INSERT INTO counters SELECT 'mended', value FROM counters WHERE name = 'last_row';"
                .to_owned()
        }
        Shape::Both => format!(
            "{as_first_release}
            INSERT INTO counters VALUES ('mended', {row_before_one});
            INSERT INTO forks SELECT row FROM sessions WHERE id = 'gone';
            INSERT INTO second_hand SELECT row, '' FROM sessions WHERE id = 'gone';
            INSERT INTO forgotten VALUES ('claude-code', 'gone');
            DELETE FROM messages WHERE text = 'Private';
            DELETE FROM sessions WHERE id = 'gone';"
        ),
    };
    // The index is made while the number is still 2, so that it holds the rows of format 1.
    database(&repo).execute_batch(&changes).unwrap();
    repo.sessions("search uploads --all-projects");
    database(&repo).execute_batch("PRAGMA user_version = 1").unwrap();
    (repo, expected)
}

#[test]
fn every_shape_of_format_1_becomes_a_store_like_a_new_one() {
    let new = Repo::project();
    Transcript::new(&new, "s").user("Hello").save();
    new.sessions("index");
    assert_eq!(format(&new), 2);
    for shape in SHAPES {
        for first_command in ["list", "index"] {
            let (repo, expected) = old_store(shape);
            repo.sessions(first_command);
            assert_eq!(format(&repo), 2, "{shape:?}, {first_command}");
            assert_eq!(answers(&repo), expected, "{shape:?}, {first_command}");
            assert_eq!(tables(&repo), tables(&new));
            assert_eq!(number(&repo, "SELECT count(*) FROM counters WHERE name = 'mended'"), 0);
            let strays = "SELECT count(*) FROM (SELECT session FROM placements UNION SELECT session
                FROM forks UNION SELECT session FROM second_hand EXCEPT SELECT row FROM sessions)";
            assert_eq!(number(&repo, strays), 0);

            Transcript::new(&repo, "three").user("More uploads").save();
            assert_eq!(repo.sessions("index")["messages"], 1);
            let mut found = repo.hits("uploads", "text");
            found.sort();
            assert_eq!(found, ["More uploads", "Why do uploads hang?"]);
        }
    }
}

#[test]
fn a_forgotten_session_stays_forgotten() {
    let (repo, _) = old_store(Shape::Both);
    Transcript::new(&repo, "gone").user("Private").save();
    assert_eq!(repo.sessions("index")["messages"], 0);
}

#[test]
fn text_that_was_mended_or_pushed_whole_is_not_split_again() {
    let (repo, _) = old_store(Shape::SecondRelease);
    let pushed = format!("UPDATE messages SET text = '{MIXED}' WHERE text = 'Retry later'");
    database(&repo).execute_batch(&pushed).unwrap();
    assert_eq!(repo.conversation("two"), [format!("user text: {MIXED}")]);
}

#[test]
fn a_store_of_format_1_is_read_in_a_read_only_home() {
    for shape in [Shape::FirstRelease, Shape::SecondRelease] {
        for has_index in [true, false] {
            let (repo, expected) = old_store(shape);
            if !has_index {
                fs::remove_dir_all(repo.session_store().join("index")).unwrap();
            }
            assert_eq!(read_without_writing(&repo, &READS), expected, "{shape:?}");
            assert_eq!(format(&repo), 1);
        }
    }
}

#[test]
fn parallel_commands_migrate_once() {
    let (repo, expected) = old_store(Shape::FirstRelease);
    let last_row = "SELECT value FROM counters WHERE name = 'last_row'";
    let before = number(&repo, last_row);
    std::thread::scope(|scope| {
        for _ in 0..3 {
            scope.spawn(|| assert_eq!(repo.conversation("one").len(), 4));
            scope.spawn(|| repo.sessions("index"));
        }
    });
    assert_eq!(number(&repo, last_row), before + 3);
    assert_eq!(answers(&repo), expected);
}

#[test]
fn a_killed_migration_holds_up_no_reader_and_leaves_format_1() {
    let (repo, expected) = old_store(Shape::FirstRelease);
    let state = || (format(&repo), tables(&repo), rows(&repo, "SELECT * FROM messages"));
    let before = state();
    // Near its end, the migration writes more than its cache holds, and then never finishes.
    let stall = "CREATE TRIGGER stall BEFORE UPDATE ON counters BEGIN
        INSERT INTO assessments VALUES (0, zeroblob(40000000));
        SELECT (WITH RECURSIVE ever (n) AS (SELECT 1 UNION ALL SELECT n FROM ever)
            SELECT count(*) FROM ever); END";
    database(&repo).execute_batch(stall).unwrap();
    let mut migrator = repo.command("git-lore").args(["sessions", "index"]).spawn().unwrap();
    let log = repo.session_store().join("sessions.db-wal");
    let has_spilled = || log.metadata().is_ok_and(|log| log.len() > 1 << 20);
    let started = Instant::now();
    while !has_spilled() && started.elapsed() < Duration::from_secs(60) {
        std::thread::sleep(Duration::from_millis(10));
    }
    let was_under_way = has_spilled();
    let meanwhile = std::thread::scope(|scope| scope.spawn(|| answers(&repo)).join());
    migrator.kill().unwrap();
    migrator.wait().unwrap();
    assert!(was_under_way);
    assert_eq!(meanwhile.unwrap(), expected);
    assert_eq!(state(), before);

    database(&repo).execute_batch("DROP TRIGGER stall").unwrap();
    assert_eq!(answers(&repo), expected);
    assert_eq!(format(&repo), 2);
}
