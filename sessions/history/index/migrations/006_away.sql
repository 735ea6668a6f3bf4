-- Its file still exists, but not where its agent now keeps them, as under another CLAUDE_CONFIG_DIR. It is not listed.
ALTER TABLE documents ADD COLUMN away INTEGER NOT NULL DEFAULT 0;
