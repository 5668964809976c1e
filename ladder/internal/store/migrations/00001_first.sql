-- One text serves SQLite and PostgreSQL. Times are milliseconds since 1970.
-- +goose Up

CREATE TABLE secrets (name TEXT PRIMARY KEY, value TEXT NOT NULL);

-- Which instance tends the queue, and since when some instance has done so without a break.
CREATE TABLE duty (instance TEXT NOT NULL, renewed BIGINT NOT NULL, awake BIGINT NOT NULL);
INSERT INTO duty VALUES ('', 0, 0);

CREATE TABLE accounts (
    id       TEXT PRIMARY KEY,
    name     TEXT NOT NULL DEFAULT '',
    name_key TEXT UNIQUE,
    password TEXT NOT NULL DEFAULT '', -- an argon2id hash
    proof    TEXT UNIQUE,              -- "device:" and a key's digest, or "steam:" and an id
    ban      TEXT NOT NULL DEFAULT '', -- the reason, if it is banned
    created  BIGINT NOT NULL
);

-- Tokens are stored as digests.
CREATE TABLE sessions (
    id      TEXT PRIMARY KEY,
    account TEXT NOT NULL REFERENCES accounts,
    way     TEXT NOT NULL, -- of signing in: password, device or steam
    token   TEXT NOT NULL UNIQUE,
    refresh TEXT NOT NULL,
    salt    TEXT NOT NULL, -- from which, with a refresh token, the next tokens follow
    began   BIGINT NOT NULL,
    issued  BIGINT NOT NULL
);
CREATE INDEX sessions_of_account ON sessions (account);
CREATE INDEX sessions_by_age ON sessions (issued);

-- What has been used up: attempts at a password, Steam's tickets, and others' patience. A row is void from its time on.
CREATE TABLE spent (what TEXT PRIMARY KEY, until BIGINT NOT NULL);
CREATE INDEX spent_by_age ON spent (until);

CREATE TABLE tickets (
    id         TEXT PRIMARY KEY,
    account    TEXT NOT NULL REFERENCES accounts,
    name       TEXT NOT NULL,
    mode       TEXT NOT NULL,
    version    TEXT NOT NULL, -- of the game, if the client said
    rating     BIGINT NOT NULL,
    pings      TEXT NOT NULL, -- JSON
    party      TEXT NOT NULL,
    party_size BIGINT NOT NULL,
    state      TEXT NOT NULL CHECK (state IN ('waiting', 'matched', 'ended')),
    match_id   TEXT,
    reason     TEXT NOT NULL DEFAULT '',
    revision   BIGINT NOT NULL DEFAULT 1,
    since      BIGINT NOT NULL,
    seen       BIGINT NOT NULL
);
-- This is why nobody is in two matches.
CREATE UNIQUE INDEX one_ticket_each ON tickets (account) WHERE state <> 'ended';
CREATE INDEX tickets_by_state ON tickets (state, seen);
CREATE INDEX tickets_of_party ON tickets (party) WHERE state <> 'ended';

CREATE TABLE servers (
    id           TEXT PRIMARY KEY,
    token        TEXT NOT NULL UNIQUE,
    registration TEXT NOT NULL, -- JSON
    beating      BOOLEAN NOT NULL DEFAULT FALSE,
    draining     BOOLEAN NOT NULL DEFAULT FALSE,
    seen         BIGINT NOT NULL,
    failures     BIGINT NOT NULL DEFAULT 0, -- matches in a row that it could not play
    failed       BIGINT NOT NULL DEFAULT 0  -- when the last was
);

-- The other columns repeat what queries need of doc.
CREATE TABLE matches (
    id     TEXT PRIMARY KEY,
    mode   TEXT NOT NULL,
    state  TEXT NOT NULL,
    server TEXT,   -- while it takes up a place there
    due    BIGINT, -- until it is over
    vacant BIGINT NOT NULL,
    doc    TEXT NOT NULL
);
CREATE INDEX matches_by_due ON matches (due) WHERE due IS NOT NULL;
CREATE INDEX matches_by_state ON matches (state, mode, due) WHERE due IS NOT NULL;
CREATE INDEX matches_of_server ON matches (server) WHERE server IS NOT NULL;

CREATE TABLE recordings (match_id TEXT PRIMARY KEY REFERENCES matches, stored BIGINT NOT NULL, data BYTEA NOT NULL);
CREATE INDEX recordings_by_age ON recordings (stored);

CREATE TABLE history (
    account  TEXT NOT NULL REFERENCES accounts,
    ended    BIGINT NOT NULL,
    match_id TEXT NOT NULL REFERENCES matches,
    PRIMARY KEY (account, ended, match_id)
);

CREATE TABLE records (
    account    TEXT NOT NULL REFERENCES accounts,
    mode       TEXT NOT NULL,
    rated      BOOLEAN NOT NULL,
    rating     DOUBLE PRECISION NOT NULL,
    deviation  DOUBLE PRECISION NOT NULL,
    volatility DOUBLE PRECISION NOT NULL,
    points     BIGINT, -- the rounded rating, while it is on the leaderboard
    matches    BIGINT NOT NULL,
    wins       BIGINT NOT NULL,
    draws      BIGINT NOT NULL,
    losses     BIGINT NOT NULL,
    leaves     BIGINT NOT NULL,
    played     BIGINT NOT NULL,
    PRIMARY KEY (account, mode)
);
CREATE INDEX leaderboard ON records (mode, points, account) WHERE points IS NOT NULL;

-- How many players have each number of points. A rank is a sum over these few rows, however many play.
CREATE TABLE tallies (mode TEXT NOT NULL, points BIGINT NOT NULL, players BIGINT NOT NULL, PRIMARY KEY (mode, points));
