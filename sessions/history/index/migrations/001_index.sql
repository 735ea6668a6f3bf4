-- A conversation or a note. Its id is never used again, so a late write cannot land on another.
CREATE TABLE documents (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    kind TEXT NOT NULL,                 -- the name of its reader
    path TEXT NOT NULL,
    modified REAL,                      -- with size, the source as it was last read to its end
    size INTEGER,
    key TEXT NOT NULL DEFAULT '',
    dir TEXT NOT NULL DEFAULT '',
    branch TEXT NOT NULL DEFAULT '',
    started REAL NOT NULL DEFAULT 0,
    updated REAL NOT NULL DEFAULT 0,
    listed INTEGER NOT NULL DEFAULT 0,
    title TEXT NOT NULL DEFAULT '',
    plain TEXT NOT NULL DEFAULT '',     -- the summary in the session's own words
    written TEXT NOT NULL DEFAULT '',   -- the summary by a model
    passages INTEGER NOT NULL DEFAULT 0,
    encoded INTEGER,                    -- how many passages it had when its vectors were made
    summarized INTEGER,                 -- and when a model was last asked
    UNIQUE (kind, path)
);

CREATE TABLE readings (
    document INTEGER PRIMARY KEY REFERENCES documents ON DELETE CASCADE,
    state TEXT NOT NULL
);

-- A rowid holds the passage's document, place and speaker: see passages.py.
CREATE VIRTUAL TABLE passages USING fts5(text, tokenize = 'porter unicode61 remove_diacritics 2', columnsize = 0);
INSERT INTO passages (passages, rank) VALUES ('automerge', 16);
CREATE VIRTUAL TABLE occurrences USING fts5vocab(passages, instance);
CREATE VIRTUAL TABLE stems USING fts5vocab(passages, row);

-- Vectors are rows of signed bytes. `centre` is their mean, and `passages` their ids as 64-bit numbers.
CREATE TABLE centres (document INTEGER PRIMARY KEY REFERENCES documents ON DELETE CASCADE, centre BLOB NOT NULL);
CREATE TABLE meanings (
    document INTEGER PRIMARY KEY REFERENCES documents ON DELETE CASCADE,
    passages BLOB NOT NULL,
    vectors BLOB NOT NULL
);
