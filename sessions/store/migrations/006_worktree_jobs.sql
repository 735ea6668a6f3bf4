-- The installing of a worktree's dependencies, until it has succeeded.
CREATE TABLE installs (
    path TEXT PRIMARY KEY REFERENCES worktrees (path) ON DELETE CASCADE,
    stage TEXT NOT NULL, -- waiting, running or failed
    detail TEXT NOT NULL, -- the command, or what went wrong
    start TEXT NOT NULL, -- the folder that the spawn came from
    pid INTEGER NOT NULL,
    since REAL NOT NULL
);

-- Kept work that has yet to be backed up or trimmed, and when to try.
CREATE TABLE untidy (
    id TEXT PRIMARY KEY,
    due REAL NOT NULL
);
INSERT INTO untidy SELECT id, 0 FROM kept;
