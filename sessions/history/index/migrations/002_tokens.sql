-- Conversations that were read with the tokens of tess's messages in them are read afresh.
CREATE TEMP TABLE marked AS
SELECT DISTINCT rowid >> 22 AS id FROM passages WHERE passages MATCH 'tess' AND text GLOB '*[[]tess:??????]*';
UPDATE documents SET modified = NULL WHERE id IN marked;
UPDATE readings SET state = json_set(CAST(state AS TEXT), '$.fingerprint', -1) WHERE document IN marked;
DROP TABLE marked;
