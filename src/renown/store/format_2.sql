CREATE TABLE labels (
    ticket TEXT PRIMARY KEY,
    row INTEGER NOT NULL,
    brand TEXT NOT NULL,
    label TEXT,
    labelled_at INTEGER
);

CREATE INDEX labels_by_post ON labels (row);

CREATE TABLE corrections (
    row INTEGER NOT NULL,
    brand TEXT NOT NULL,
    label TEXT,
    flag TEXT,
    handled INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (row, brand)
) WITHOUT ROWID;

CREATE TRIGGER marks_go_with_their_post AFTER DELETE ON posts
BEGIN DELETE FROM labels WHERE row = old.row; DELETE FROM corrections WHERE row = old.row; END;

ALTER TABLE posts ADD COLUMN followers INTEGER;

ALTER TABLE posts ADD COLUMN following INTEGER;

ALTER TABLE posts ADD COLUMN author_posts INTEGER;

ALTER TABLE posts ADD COLUMN author_likes INTEGER;

ALTER TABLE posts ADD COLUMN author_since INTEGER;

ALTER TABLE posts ADD COLUMN default_profile INTEGER;

CREATE TABLE health (
    source TEXT PRIMARY KEY,
    state TEXT NOT NULL,
    reason TEXT NOT NULL,
    at INTEGER NOT NULL
);
