-- The encoder has changed, and its vectors cannot be compared with the earlier one's.
DELETE FROM meanings;
DELETE FROM centres;
DELETE FROM sketches;
UPDATE documents SET encoded = NULL;
