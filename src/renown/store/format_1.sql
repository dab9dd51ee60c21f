CREATE TABLE posts (
    row INTEGER PRIMARY KEY AUTOINCREMENT,
    key TEXT NOT NULL,
    brand TEXT NOT NULL,
    id TEXT,
    text TEXT,
    created_at INTEGER,
    author TEXT,
    author_id TEXT,
    language TEXT,
    network TEXT,
    rating REAL,
    link TEXT,
    engagement INTEGER,
    reposts INTEGER,
    audience INTEGER,
    repost INTEGER NOT NULL,
    source TEXT NOT NULL,
    file TEXT,
    line INTEGER,
    flag TEXT,
    hidden INTEGER NOT NULL DEFAULT 0,
    UNIQUE (key, brand)
);

CREATE INDEX posts_by_time ON posts (created_at);

CREATE INDEX posts_by_account ON posts (author_id) WHERE author_id IS NOT NULL;

CREATE INDEX posts_without_text ON posts (key) WHERE text IS NULL;

CREATE TABLE brands (
    name TEXT PRIMARY KEY,
    terms TEXT NOT NULL,
    model TEXT NOT NULL,
    scored_through INTEGER NOT NULL
);

CREATE TABLE scores (
    row INTEGER NOT NULL,
    brand TEXT NOT NULL,
    label TEXT,
    p_negative REAL,
    p_neutral REAL,
    p_positive REAL,
    PRIMARY KEY (row, brand)
) WITHOUT ROWID;

CREATE TRIGGER scores_go_with_their_post AFTER DELETE ON posts
BEGIN DELETE FROM scores WHERE row = old.row; END;

CREATE VIEW mentions AS
SELECT p.key, p.id, datetime(p.created_at / 1000000, 'unixepoch') AS created_at, s.brand, s.label,
       s.p_negative, s.p_neutral, s.p_positive, p.text, p.author, p.network, p.link, p.repost, p.source
FROM scores s JOIN posts p USING (row) WHERE NOT p.hidden;

CREATE TABLE batches (
    fingerprint TEXT PRIMARY KEY,
    file TEXT NOT NULL,
    unreadable INTEGER NOT NULL,
    duplicate INTEGER NOT NULL
);

CREATE TABLE coverage (
    source TEXT NOT NULL,
    start INTEGER NOT NULL,
    end INTEGER NOT NULL
);

CREATE INDEX coverage_by_end ON coverage (source, end);

CREATE TABLE followed (
    source TEXT NOT NULL,
    brand TEXT NOT NULL,
    since INTEGER NOT NULL,
    PRIMARY KEY (source, brand)
);

CREATE TABLE cursors (
    source TEXT PRIMARY KEY,
    state TEXT NOT NULL
);

CREATE TABLE sightings (
    id TEXT NOT NULL,
    source TEXT NOT NULL,
    key TEXT NOT NULL,
    checked_at INTEGER NOT NULL,
    PRIMARY KEY (id, source)
) WITHOUT ROWID;

CREATE INDEX sightings_by_check ON sightings (source, checked_at);

CREATE INDEX sightings_by_key ON sightings (key);

CREATE TABLE spending (
    platform TEXT NOT NULL,
    month TEXT NOT NULL,
    dollars REAL NOT NULL,
    PRIMARY KEY (platform, month)
);

CREATE TABLE forgotten (
    kind TEXT NOT NULL,
    value TEXT NOT NULL,
    PRIMARY KEY (kind, value)
) WITHOUT ROWID;

CREATE TABLE alerts (
    rule TEXT NOT NULL,
    brand TEXT NOT NULL,
    target TEXT NOT NULL,
    sent_at INTEGER NOT NULL,
    PRIMARY KEY (rule, brand, target)
);
