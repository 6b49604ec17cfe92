-- One content: a file, or a folder of page images.
CREATE TABLE library_items (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    digest TEXT NOT NULL UNIQUE,
    kind TEXT NOT NULL, -- pages, score, midi or audio
    version TEXT NOT NULL -- of what read and indexed it
);

-- Where an item has been seen. Paths are the file system's bytes, since not every name is text.
CREATE TABLE library_paths (
    id INTEGER PRIMARY KEY,
    path BLOB NOT NULL UNIQUE,
    item INTEGER NOT NULL REFERENCES library_items ON DELETE CASCADE,
    names TEXT NOT NULL, -- JSON: a folder's page images in order; empty for a file
    stamp TEXT NOT NULL -- of sizes and modification times
);
CREATE INDEX library_paths_by_item ON library_paths (item);

CREATE TABLE library_pieces (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    item INTEGER NOT NULL REFERENCES library_items ON DELETE CASCADE,
    position INTEGER NOT NULL, -- within the item
    pinned INTEGER NOT NULL DEFAULT 0, -- the user chose where it starts and ends, or what it is a recording of
    found TEXT NOT NULL, -- JSON: catalogue fields as read
    edits TEXT NOT NULL DEFAULT '{}', -- JSON: the user's values, which win
    key TEXT NOT NULL DEFAULT '',
    meter TEXT NOT NULL DEFAULT '',
    difficulty INTEGER,
    bars INTEGER NOT NULL DEFAULT 0,
    doubtful_bars INTEGER NOT NULL DEFAULT 0,
    pages TEXT NOT NULL DEFAULT '[]', -- JSON: pairs of a file's position and a page in it
    recording_of INTEGER REFERENCES library_pieces ON DELETE SET NULL
);
CREATE INDEX library_pieces_by_item ON library_pieces (item, position);
CREATE INDEX library_recordings ON library_pieces (recording_of);

CREATE TABLE library_scores (
    piece INTEGER PRIMARY KEY REFERENCES library_pieces ON DELETE CASCADE,
    data BLOB NOT NULL -- the score as compressed JSON (see store/lasting.py), or the notes heard in a recording
);

-- What is searched, a byte for each note or chord: see library/tracks.py. The most read columns come first.
CREATE TABLE library_tracks (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    piece INTEGER NOT NULL UNIQUE REFERENCES library_pieces ON DELETE CASCADE,
    version INTEGER NOT NULL,
    size INTEGER NOT NULL,
    tune_size INTEGER NOT NULL,
    pitch BLOB NOT NULL,
    duration BLOB NOT NULL,
    doubt BLOB NOT NULL,
    spacing BLOB NOT NULL,
    degree BLOB NOT NULL,
    spelling BLOB NOT NULL,
    chord BLOB NOT NULL,
    numeral BLOB NOT NULL,
    strokes BLOB NOT NULL,
    layout BLOB NOT NULL
);
CREATE INDEX library_track_sizes ON library_tracks (id, size, piece);

-- Which tracks hold each short run of notes: see library/grams.py. The rowid is that of library_tracks.
CREATE VIRTUAL TABLE library_grams USING fts5 (grams, content='', detail=none, columnsize=0, tokenize=ascii);

-- Catalogue and lyrics without case or accents. The rowid is the piece.
CREATE VIRTUAL TABLE library_words USING fts5 (
    title, composer, opus, movement, arranger, publisher, year, scoring, shelfmark, tags, other, lyrics
);
CREATE VIRTUAL TABLE library_vocabulary USING fts5vocab (library_words, row);
