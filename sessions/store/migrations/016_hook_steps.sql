-- What a call of a hook has counted so far, in case that call is run again.
CREATE TABLE hook_steps (
    call TEXT NOT NULL,
    step TEXT NOT NULL,
    at REAL NOT NULL,
    PRIMARY KEY (call, step)
) WITHOUT ROWID;
