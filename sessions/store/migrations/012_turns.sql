ALTER TABLE sessions ADD COLUMN cut_off INTEGER NOT NULL DEFAULT 0;
ALTER TABLE sessions ADD COLUMN aside INTEGER NOT NULL DEFAULT 0;
ALTER TABLE sessions ADD COLUMN question TEXT NOT NULL DEFAULT '';

-- `before` and `after` are JSON: a checkpoint for each checkout. A turn that ran nothing that can write has neither.
CREATE TABLE turns (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    session TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
    prompt TEXT NOT NULL,
    began REAL NOT NULL,
    ended REAL NOT NULL DEFAULT 0,
    aside INTEGER NOT NULL DEFAULT 0,
    blurred INTEGER NOT NULL DEFAULT 0,
    undone INTEGER NOT NULL DEFAULT 0,
    trouble TEXT NOT NULL DEFAULT '',
    ran TEXT NOT NULL DEFAULT '',
    before TEXT NOT NULL DEFAULT '',
    after TEXT NOT NULL DEFAULT ''
);
CREATE INDEX turns_session ON turns (session);

CREATE TABLE undos (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    session TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
    before TEXT NOT NULL,
    after TEXT NOT NULL
);

-- Standing orders. No foreign key: what became of one is still told after its session has gone.
CREATE TABLE orders (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    session TEXT NOT NULL,
    name TEXT NOT NULL,
    event TEXT NOT NULL,
    past TEXT NOT NULL,
    step TEXT NOT NULL,
    action TEXT NOT NULL,
    cwd TEXT NOT NULL,
    agrees INTEGER NOT NULL,
    state TEXT NOT NULL DEFAULT 'waiting',
    outcome TEXT NOT NULL DEFAULT '',
    told INTEGER NOT NULL DEFAULT 0
);

CREATE TRIGGER orders_end_when_closed AFTER UPDATE OF closed ON sessions WHEN new.closed BEGIN
    UPDATE orders SET state = 'lapsed', outcome = 'its session ended first' WHERE session = old.id AND state = 'waiting';
END;

CREATE TRIGGER orders_end_when_forgotten AFTER DELETE ON sessions BEGIN
    UPDATE orders SET state = 'lapsed', outcome = 'its session ended first' WHERE session = old.id AND state = 'waiting';
END;

CREATE TRIGGER orders_follow_name AFTER UPDATE OF name ON sessions BEGIN
    UPDATE orders SET name = new.name WHERE session = old.id;
END;
