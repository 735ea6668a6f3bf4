-- The browsers that are paired with `tess serve`. Only a browser has its token.
CREATE TABLE devices (
    name TEXT PRIMARY KEY,
    digest TEXT NOT NULL UNIQUE,
    paired REAL NOT NULL,
    seen REAL NOT NULL
);
