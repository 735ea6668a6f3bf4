-- Every conversation is read afresh, for the files that it changed, its commits and its pull requests.
UPDATE documents SET modified = NULL;
UPDATE readings SET state = json_set(CAST(state AS TEXT), '$.fingerprint', -1);

-- Changes with any document. It is random, so that an index that was begun again never repeats one.
CREATE TABLE version (mark INTEGER NOT NULL);
INSERT INTO version VALUES (random());
CREATE TRIGGER added AFTER INSERT ON documents BEGIN UPDATE version SET mark = random(); END;
CREATE TRIGGER changed AFTER UPDATE ON documents BEGIN UPDATE version SET mark = random(); END;
CREATE TRIGGER removed AFTER DELETE ON documents BEGIN UPDATE version SET mark = random(); END;

-- The words of a passage that has a vector, one by one: see models/embedding/reranker.py.
CREATE TABLE sketches (passage INTEGER PRIMARY KEY, sketch BLOB NOT NULL);
