-- The pull request of a worktree. It outlasts the worktree, so that `reopen` brings it back.
CREATE TABLE pulls (
    path TEXT PRIMARY KEY,
    repository TEXT NOT NULL, -- HOST/OWNER/NAME
    branch TEXT NOT NULL, -- the local one
    remote TEXT NOT NULL, -- where its branch is pushed: a name or a URL
    pushed TEXT NOT NULL, -- the last commit of the worktree that it was given
    pushed_at REAL NOT NULL,
    seen TEXT NOT NULL, -- JSON: all that GitHub last showed
    sent TEXT NOT NULL DEFAULT '[]', -- JSON: the comments that the agent has had
    armed INTEGER NOT NULL DEFAULT 0, -- tess turned auto-merge on, or queued it
    checked REAL NOT NULL DEFAULT 0,
    pause REAL NOT NULL DEFAULT 0,
    trouble TEXT NOT NULL DEFAULT '',
    due REAL NOT NULL DEFAULT 0,
    state TEXT NOT NULL DEFAULT 'open',
    summary TEXT NOT NULL DEFAULT '{}', -- JSON: what a row shows
    shelved INTEGER NOT NULL DEFAULT 0
);

-- The issue that a session was started from.
CREATE TABLE issues (
    session TEXT PRIMARY KEY REFERENCES sessions ON DELETE CASCADE,
    url TEXT NOT NULL
);

-- `state` is the git tree of the files that were tested.
CREATE TABLE test_runs (
    path TEXT NOT NULL,
    state TEXT NOT NULL,
    ran REAL NOT NULL,
    proves INTEGER NOT NULL, -- they passed, on exactly those files
    result TEXT NOT NULL, -- JSON
    log TEXT NOT NULL, -- the failing part
    PRIMARY KEY (path, state)
);

-- How a worktree stood when it was last measured, so that listing sessions runs no git.
CREATE TABLE outlooks (
    path TEXT PRIMARY KEY,
    head TEXT NOT NULL,
    dirty INTEGER NOT NULL,
    state TEXT NOT NULL,
    base TEXT NOT NULL,
    conflicts TEXT NOT NULL, -- JSON
    published TEXT NOT NULL -- the tip of its branch on the remote
);

-- The remote tip at which GitHub was last asked whether a branch has a pull request.
CREATE TABLE sought (
    path TEXT PRIMARY KEY,
    published TEXT NOT NULL,
    due REAL NOT NULL
);

-- What is left to do of a `ship`, by the path of its first worktree.
CREATE TABLE shipments (
    path TEXT PRIMARY KEY,
    stage TEXT NOT NULL,
    note TEXT NOT NULL,
    facts TEXT NOT NULL -- JSON
);

-- The link that a remote other than GitHub printed.
ALTER TABLE shipped ADD COLUMN link TEXT NOT NULL DEFAULT '';

CREATE TRIGGER worktree_gone AFTER DELETE ON worktrees BEGIN
    UPDATE pulls SET shelved = 1 WHERE path = old.path;
    DELETE FROM test_runs WHERE path = old.path;
    DELETE FROM outlooks WHERE path = old.path;
    DELETE FROM sought WHERE path = old.path;
    DELETE FROM shipments WHERE path = old.path;
END;
