-- A lease for a session's browser, on one origin.
CREATE TABLE origin_leases (
    session TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
    host TEXT NOT NULL,
    port INTEGER NOT NULL,
    expires REAL NOT NULL,
    PRIMARY KEY (session, host, port)
);
