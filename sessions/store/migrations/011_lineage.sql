-- Each agent that a session descends from by spawns. No foreign key: what was drawn stays drawn.
CREATE TABLE lineage (
    session TEXT NOT NULL,
    ancestor TEXT NOT NULL,
    draws INTEGER NOT NULL DEFAULT 1,  -- what the session spends counts against the ancestor's budget
    usd REAL NOT NULL DEFAULT 0,       -- and this much has
    PRIMARY KEY (session, ancestor)
);
CREATE INDEX lineage_ancestor ON lineage (ancestor);

-- How far the tokens in one of a session's transcripts have been counted.
CREATE TABLE tallies (
    session TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
    file TEXT NOT NULL,
    position INTEGER NOT NULL,
    PRIMARY KEY (session, file)
);

-- The dollars charged for each reply, because a transcript repeats a reply as it grows.
CREATE TABLE replies_counted (
    session TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
    reply TEXT NOT NULL,
    usd REAL NOT NULL,
    PRIMARY KEY (session, reply)
) WITHOUT ROWID;

-- By how much the count from transcripts is ahead of the agent's own report, or behind it. The larger is charged.
ALTER TABLE meters ADD COLUMN lead REAL NOT NULL DEFAULT 0;
-- A model that was used and had no price.
ALTER TABLE meters ADD COLUMN unpriced TEXT NOT NULL DEFAULT '';
-- Replies from before this time are not the session's to pay, or have been counted.
ALTER TABLE meters RENAME COLUMN position TO since;
UPDATE meters SET since = (SELECT event_at FROM sessions WHERE id = session);

-- A model's prices, as JSON, looked up once a day.
CREATE TABLE rates (
    model TEXT PRIMARY KEY,
    day TEXT NOT NULL,
    rates TEXT NOT NULL
);
