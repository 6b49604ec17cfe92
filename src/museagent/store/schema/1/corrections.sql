-- The user's corrections, applied in order of id. The rows of one step are undone together.
CREATE TABLE corrections (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    step TEXT NOT NULL,
    digest TEXT NOT NULL, -- of the file that has the bar
    slot TEXT NOT NULL, -- that file's path without its suffix, which a replacement shares
    data TEXT NOT NULL -- JSON: where the bar is, and what it should be
);
