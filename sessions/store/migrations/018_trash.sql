-- Large folders that hold nothing of worth, and that the service has yet to delete.
CREATE TABLE trash (path BLOB PRIMARY KEY);
