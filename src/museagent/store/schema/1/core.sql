-- What was read or heard, so that nothing is perceived twice.
CREATE TABLE perceptions (
    key TEXT PRIMARY KEY, -- of the files' content, and what was asked of them
    version TEXT NOT NULL, -- of the reader or engine, and of the stored layout
    data BLOB NOT NULL
);

CREATE TABLE conversations (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    updated TEXT NOT NULL -- ISO 8601, UTC
);

CREATE TABLE turns (
    id INTEGER PRIMARY KEY,
    conversation INTEGER NOT NULL REFERENCES conversations ON DELETE CASCADE,
    question TEXT NOT NULL,
    files TEXT NOT NULL, -- JSON: the paths attached when it was asked
    reply TEXT NOT NULL, -- JSON, as `ask --json` prints it
    focus TEXT NOT NULL -- JSON: what a follow-up question inherits
);

CREATE INDEX turns_by_conversation ON turns (conversation, id);
