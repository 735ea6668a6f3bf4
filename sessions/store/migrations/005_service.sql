-- The moment of each session that a job was last told of, so that a new service does not tell it again.
CREATE TABLE told (
    job TEXT NOT NULL,
    session TEXT NOT NULL,
    moment TEXT NOT NULL,
    PRIMARY KEY (job, session)
) WITHOUT ROWID;

-- The fleet's events that a job has yet to act on.
CREATE TABLE inbox (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    job TEXT NOT NULL,
    key TEXT NOT NULL,
    kind TEXT NOT NULL,
    session TEXT NOT NULL,
    name TEXT NOT NULL,
    sentence TEXT NOT NULL
);
