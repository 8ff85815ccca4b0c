-- Format 1. Times are milliseconds since 1970, and empty text means unknown.
CREATE TABLE sessions (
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
CREATE INDEX sessions_by_project ON sessions (project);

CREATE TABLE messages (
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
CREATE INDEX messages_in_order ON messages (session, thread, position, time, rewound);

-- How far each transcript has been read.
CREATE TABLE bookmarks (path BLOB NOT NULL, source TEXT NOT NULL, json TEXT NOT NULL, PRIMARY KEY (path, source));
CREATE TABLE forgotten (source TEXT NOT NULL, id TEXT NOT NULL, PRIMARY KEY (source, id));
-- By these a fork's copy of a forgotten session is known.
CREATE TABLE forgotten_turns (source TEXT NOT NULL, id TEXT NOT NULL, turn TEXT NOT NULL, PRIMARY KEY (source, id, turn));
CREATE TABLE assessments (session INTEGER PRIMARY KEY, json TEXT NOT NULL);

-- Rows that were replaced or rewound, until the index has dropped them.
CREATE TABLE withdrawn (row INTEGER PRIMARY KEY);
-- An index made under another `epoch` is built anew.
CREATE TABLE counters (name TEXT PRIMARY KEY, value INTEGER NOT NULL);
INSERT INTO counters VALUES ('last_row', 0), ('epoch', random());
