CREATE TABLE sessions (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    agent TEXT NOT NULL,
    task TEXT NOT NULL,
    dir TEXT NOT NULL,
    branch TEXT NOT NULL,
    feature TEXT NOT NULL,
    project TEXT NOT NULL,
    tag TEXT NOT NULL,
    owner TEXT NOT NULL,
    model TEXT NOT NULL,
    effort TEXT NOT NULL,
    auto INTEGER NOT NULL,
    readonly INTEGER NOT NULL,
    deploy_deny TEXT NOT NULL,
    budget REAL,
    preamble TEXT NOT NULL,
    extras TEXT NOT NULL,
    created REAL NOT NULL,
    closed REAL NOT NULL,
    stopped INTEGER NOT NULL,
    launch TEXT NOT NULL,
    starting INTEGER NOT NULL,
    socket TEXT NOT NULL,
    pane TEXT NOT NULL,
    pid INTEGER NOT NULL,
    address TEXT NOT NULL,
    conversation TEXT NOT NULL,
    transcript TEXT NOT NULL,
    seen_model TEXT NOT NULL,
    seen_effort TEXT NOT NULL,
    event TEXT NOT NULL,
    event_at REAL NOT NULL,
    asking TEXT NOT NULL,
    dialogs INTEGER NOT NULL,
    turns INTEGER NOT NULL,
    trouble TEXT NOT NULL
);
CREATE UNIQUE INDEX sessions_open ON sessions (name) WHERE NOT closed;

CREATE TABLE replies (
    id INTEGER PRIMARY KEY,
    session TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
    text TEXT NOT NULL
);
CREATE INDEX replies_session ON replies (session);

CREATE TABLE messages (
    id INTEGER PRIMARY KEY,
    session TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
    token TEXT NOT NULL,
    text TEXT NOT NULL,
    stage TEXT NOT NULL,
    staged REAL NOT NULL,
    launch TEXT NOT NULL,
    reason TEXT NOT NULL
);
CREATE INDEX messages_pending ON messages (session) WHERE stage IN ('waiting', 'typed', 'taken');

-- The last running total that an agent reported for one conversation.
CREATE TABLE meters (
    session TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
    conversation TEXT NOT NULL,
    prompted INTEGER NOT NULL DEFAULT 0,
    usd REAL NOT NULL DEFAULT 0,
    position INTEGER NOT NULL DEFAULT 0,
    updated REAL NOT NULL DEFAULT 0,
    PRIMARY KEY (session, conversation)
);

-- No foreign key: money stays spent when its session is forgotten.
CREATE TABLE spend (
    session TEXT NOT NULL,
    day TEXT NOT NULL,
    name TEXT NOT NULL,
    agent TEXT NOT NULL,
    usd REAL NOT NULL,
    unpriced_tokens INTEGER NOT NULL,
    PRIMARY KEY (session, day)
);
