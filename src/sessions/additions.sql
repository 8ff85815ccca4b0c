-- Tables that release 0.1.0 neither makes nor reads. It may remove a session that they name.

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
