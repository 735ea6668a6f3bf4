CREATE TABLE worktrees (
    feature TEXT NOT NULL COLLATE NOCASE,
    repo TEXT NOT NULL,
    source TEXT NOT NULL,
    path TEXT NOT NULL UNIQUE,
    branch TEXT NOT NULL,
    base TEXT NOT NULL,
    port INTEGER NOT NULL UNIQUE,
    own_branch INTEGER NOT NULL, -- tess made the branch, and so may delete it
    PRIMARY KEY (feature, repo)
);

-- Every repository that a worktree was made from, so that it can be named from any folder.
CREATE TABLE repos (
    source TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    used REAL NOT NULL
);

-- What the work in a session's folder amounts to, so that listing sessions runs no git.
CREATE TABLE changes (
    dir TEXT PRIMARY KEY,
    files INTEGER NOT NULL DEFAULT 0,
    added INTEGER NOT NULL DEFAULT 0,
    removed INTEGER NOT NULL DEFAULT 0,
    commits INTEGER NOT NULL DEFAULT 0,
    behind INTEGER NOT NULL DEFAULT 0,
    dirty INTEGER NOT NULL DEFAULT 0,
    due REAL NOT NULL DEFAULT 0 -- when it should be measured again
);

CREATE TABLE touched (
    project TEXT NOT NULL,
    path TEXT NOT NULL,
    dir TEXT NOT NULL REFERENCES changes ON DELETE CASCADE,
    PRIMARY KEY (project, path, dir)
) WITHOUT ROWID;
CREATE INDEX touched_by_dir ON touched (dir);

-- Features that were torn down and can be reopened. `record` is JSON.
CREATE TABLE kept (
    id TEXT PRIMARY KEY,
    feature TEXT NOT NULL COLLATE NOCASE,
    closed REAL NOT NULL,
    record TEXT NOT NULL
);
CREATE INDEX kept_by_feature ON kept (feature);

CREATE TABLE trust (
    project TEXT NOT NULL,
    what TEXT NOT NULL,
    digest TEXT NOT NULL,
    PRIMARY KEY (project, what)
);

-- The last commit of a worktree to pass its tests, and the last one pushed.
CREATE TABLE shipped (
    path TEXT PRIMARY KEY,
    tested TEXT NOT NULL DEFAULT '',
    command TEXT NOT NULL DEFAULT '',
    pushed TEXT NOT NULL DEFAULT ''
);
