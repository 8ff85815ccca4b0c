-- Format 2. Times are milliseconds since 1970, and empty text means unknown.
-- The migration runs this too, for the tables that a store of format 1 may lack.
CREATE TABLE IF NOT EXISTS sessions (
    row INTEGER PRIMARY KEY AUTOINCREMENT,
    source TEXT NOT NULL,
    id TEXT NOT NULL,
    parent TEXT NOT NULL DEFAULT '',
    cwd TEXT NOT NULL DEFAULT '',
    project TEXT NOT NULL DEFAULT '',
    title TEXT NOT NULL DEFAULT '',
    started INTEGER NOT NULL DEFAULT 0,
    ended INTEGER NOT NULL DEFAULT 0,
    messages INTEGER NOT NULL DEFAULT 0,
    assessed INTEGER NOT NULL DEFAULT 0,
    UNIQUE (id, source)
);
CREATE INDEX IF NOT EXISTS sessions_by_project ON sessions (project);

CREATE TABLE IF NOT EXISTS messages (
    -- Never used twice: a message whose text changes gets a new row, and keeps its id and position.
    row INTEGER PRIMARY KEY,
    id INTEGER NOT NULL UNIQUE,
    session INTEGER NOT NULL,
    thread TEXT NOT NULL,
    position INTEGER NOT NULL,
    time INTEGER NOT NULL,
    role TEXT NOT NULL,
    kind TEXT NOT NULL,
    turn TEXT NOT NULL,
    branch TEXT NOT NULL,
    agent TEXT NOT NULL,
    skill TEXT NOT NULL,
    model TEXT NOT NULL,
    tool TEXT NOT NULL,
    call TEXT NOT NULL,
    rewound INTEGER NOT NULL,
    text TEXT NOT NULL
);
CREATE INDEX IF NOT EXISTS messages_in_order ON messages (session, thread, position, time, rewound);
CREATE INDEX IF NOT EXISTS prompts ON messages (session, thread) WHERE role = 'user';

-- How far each transcript has been read.
CREATE TABLE IF NOT EXISTS bookmarks (path BLOB NOT NULL, source TEXT NOT NULL, json TEXT NOT NULL, PRIMARY KEY (path, source));
CREATE TABLE IF NOT EXISTS forgotten (source TEXT NOT NULL, id TEXT NOT NULL, PRIMARY KEY (source, id));
-- By these a fork's copy of a forgotten session is known.
CREATE TABLE IF NOT EXISTS forgotten_turns (source TEXT NOT NULL, id TEXT NOT NULL, turn TEXT NOT NULL, PRIMARY KEY (source, id, turn));
CREATE TABLE IF NOT EXISTS assessments (session INTEGER PRIMARY KEY, json TEXT NOT NULL);

-- Which message a fork's copy repeats. It outlives a forgotten session, to keep the copies out.
CREATE TABLE IF NOT EXISTS origins (hash INTEGER PRIMARY KEY, message INTEGER NOT NULL, session INTEGER NOT NULL, born INTEGER NOT NULL);
-- Sessions whose parent was found by such a copy, and which are thus no subagents.
CREATE TABLE IF NOT EXISTS forks (session INTEGER PRIMARY KEY);
-- Conversations that came from another tool's database, and give way to their own transcripts.
CREATE TABLE IF NOT EXISTS second_hand (session INTEGER NOT NULL, thread TEXT NOT NULL, PRIMARY KEY (session, thread));
-- No message of the session up to `ended` is stored again.
CREATE TABLE IF NOT EXISTS expired (source TEXT NOT NULL, id TEXT NOT NULL, ended INTEGER NOT NULL, PRIMARY KEY (source, id));

-- `mark` is of the git directory on its disk, and `known_commit` is one that the repository holds.
CREATE TABLE IF NOT EXISTS repositories (row INTEGER PRIMARY KEY, path TEXT NOT NULL, mark TEXT NOT NULL, known_commit TEXT NOT NULL, remote TEXT NOT NULL);
-- Where a repository or one of its worktrees is, or was.
CREATE TABLE IF NOT EXISTS checkouts (path TEXT PRIMARY KEY, repository INTEGER NOT NULL);
CREATE TABLE IF NOT EXISTS placements (session INTEGER PRIMARY KEY, repository INTEGER NOT NULL);

-- Rows that were replaced or rewound, until the index has dropped them.
CREATE TABLE IF NOT EXISTS withdrawn (row INTEGER PRIMARY KEY);
-- An index made under another `epoch` is built anew.
CREATE TABLE IF NOT EXISTS counters (name TEXT PRIMARY KEY, value INTEGER NOT NULL);
INSERT OR IGNORE INTO counters VALUES ('last_row', 0), ('epoch', random());
