-- The last change to each document, its removal included, so that a process that stays loaded reads only what is new.
-- Marks are random, so that an index that was begun again never repeats one. That of document 0 stands for the index.
CREATE TABLE changes (
    at INTEGER PRIMARY KEY AUTOINCREMENT,
    document INTEGER NOT NULL UNIQUE,
    mark INTEGER NOT NULL DEFAULT (random())
);
INSERT INTO changes (document) SELECT 0 UNION ALL SELECT id FROM documents;

DROP TRIGGER added;
DROP TRIGGER changed;
DROP TRIGGER removed;
DROP TABLE version;
CREATE TRIGGER added AFTER INSERT ON documents BEGIN REPLACE INTO changes (document) VALUES (new.id); END;
CREATE TRIGGER changed AFTER UPDATE ON documents BEGIN REPLACE INTO changes (document) VALUES (new.id); END;
CREATE TRIGGER removed AFTER DELETE ON documents BEGIN REPLACE INTO changes (document) VALUES (old.id); END;
