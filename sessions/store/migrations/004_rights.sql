-- What an MCP client is bound to. A session belongs to the task that its `owner` names.
CREATE TABLE tasks (
    name TEXT PRIMARY KEY,
    digest TEXT NOT NULL UNIQUE,
    led INTEGER NOT NULL,
    auto INTEGER NOT NULL,
    readonly INTEGER NOT NULL,
    can_deploy INTEGER NOT NULL,
    budget REAL,
    goal TEXT NOT NULL
);

CREATE TABLE leases (
    task TEXT NOT NULL REFERENCES tasks ON DELETE CASCADE,
    session TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
    rights TEXT NOT NULL,
    expires REAL NOT NULL,
    PRIMARY KEY (task, session)
);

-- The dollars that a task gave to a session of its own.
CREATE TABLE allowances (
    task TEXT NOT NULL REFERENCES tasks ON DELETE CASCADE,
    session TEXT NOT NULL,
    usd REAL NOT NULL
);

-- No foreign key: a receipt outlives its task and its session.
CREATE TABLE receipts (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    task TEXT NOT NULL,
    by_user INTEGER NOT NULL,
    action TEXT NOT NULL,
    state TEXT NOT NULL,
    outcome TEXT NOT NULL,
    created REAL NOT NULL,
    settled REAL NOT NULL,
    call TEXT NOT NULL
);
CREATE INDEX receipts_task ON receipts (task);
CREATE INDEX receipts_pending ON receipts (created) WHERE state = 'pending';
