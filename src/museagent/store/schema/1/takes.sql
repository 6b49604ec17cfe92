CREATE TABLE takes (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    recording_key TEXT NOT NULL, -- of the recording's content
    score_key TEXT NOT NULL, -- of the score's content and pages
    version TEXT NOT NULL, -- of everything else that the grading depends on
    player TEXT NOT NULL,
    date TEXT NOT NULL, -- ISO 8601, local time
    piece TEXT NOT NULL, -- takes under one name are takes of one piece
    sources TEXT NOT NULL, -- JSON: where the recording and the score were
    grading BLOB NOT NULL, -- compressed JSON
    UNIQUE (recording_key, score_key)
);

CREATE INDEX takes_by_piece ON takes (piece, date);

CREATE TABLE dismissed_findings (
    take INTEGER NOT NULL REFERENCES takes ON DELETE CASCADE,
    finding TEXT NOT NULL,
    PRIMARY KEY (take, finding)
);

CREATE TABLE bar_comments (
    take INTEGER NOT NULL REFERENCES takes ON DELETE CASCADE,
    bar INTEGER NOT NULL,
    text TEXT NOT NULL,
    PRIMARY KEY (take, bar)
);
