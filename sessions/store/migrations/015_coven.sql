-- Messages that wait for a session of the Coven daemon, which has no row in `sessions`.
CREATE TABLE coven_messages (
    id INTEGER PRIMARY KEY,
    socket TEXT NOT NULL,
    session TEXT NOT NULL,
    text TEXT NOT NULL,
    shown INTEGER  -- NULL until it is pasted; then how often its words showed above the box before that
);
