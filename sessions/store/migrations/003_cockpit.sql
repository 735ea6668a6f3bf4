-- What the cockpit lists besides projects that have sessions, and the sessions that it leaves out.
CREATE TABLE projects (path TEXT PRIMARY KEY);
CREATE TABLE hidden (session TEXT PRIMARY KEY REFERENCES sessions (id) ON DELETE CASCADE);
