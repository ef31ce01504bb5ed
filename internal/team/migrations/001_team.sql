-- Times are Unix milliseconds. Of a key, a session, a link or a device's code, only
-- a hash is stored. An id that does not apply is ''.

CREATE TABLE secrets (
    name  TEXT PRIMARY KEY,
    value TEXT NOT NULL
);

CREATE TABLE users (
    id         TEXT PRIMARY KEY,
    email      TEXT NOT NULL UNIQUE,
    name       TEXT NOT NULL,
    password   TEXT NOT NULL,
    -- The provider's issuer and its name for the user, or ''.
    subject    TEXT NOT NULL,
    is_admin   BOOLEAN NOT NULL,
    created_at BIGINT NOT NULL
);
CREATE UNIQUE INDEX users_by_subject ON users (subject) WHERE subject <> '';

CREATE TABLE organizations (
    id         TEXT PRIMARY KEY,
    name       TEXT NOT NULL,
    slug       TEXT NOT NULL UNIQUE,
    created_at BIGINT NOT NULL
);

CREATE TABLE members (
    user_id      TEXT NOT NULL,
    organization TEXT NOT NULL,
    role         TEXT NOT NULL,
    PRIMARY KEY (user_id, organization)
);

-- The history knows a project by its seq. One that was deleted has no
-- organization, until all that it held is gone.
CREATE TABLE projects (
    seq            $SERIAL,
    id             TEXT NOT NULL UNIQUE,
    organization   TEXT NOT NULL,
    name           TEXT NOT NULL,
    description    TEXT NOT NULL,
    default_branch TEXT NOT NULL,
    retention_days BIGINT NOT NULL,
    created_at     BIGINT NOT NULL,
    updated_at     BIGINT NOT NULL
);

-- A key with a user reaches no further than that user does now.
CREATE TABLE api_keys (
    id         TEXT PRIMARY KEY,
    hash       TEXT NOT NULL UNIQUE,
    hint       TEXT NOT NULL,
    name       TEXT NOT NULL,
    user_id    TEXT NOT NULL,
    project    TEXT NOT NULL,
    scope      TEXT NOT NULL,
    -- A workflow's key has its binding, and the commit that it runs on.
    binding    TEXT NOT NULL,
    commit_sha TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    expires_at BIGINT NOT NULL,
    used_at    BIGINT NOT NULL
);

CREATE TABLE sessions (
    hash       TEXT PRIMARY KEY,
    user_id    TEXT NOT NULL,
    expires_at BIGINT NOT NULL
);

-- The links that work once: to set the hub up, to join, and to set a password.
CREATE TABLE links (
    id           TEXT PRIMARY KEY,
    hash         TEXT NOT NULL UNIQUE,
    purpose      TEXT NOT NULL,
    email        TEXT NOT NULL,
    organization TEXT NOT NULL,
    role         TEXT NOT NULL,
    expires_at   BIGINT NOT NULL
);

CREATE TABLE devices (
    hash       TEXT PRIMARY KEY,
    user_code  TEXT NOT NULL UNIQUE,
    scope      TEXT NOT NULL,
    status     TEXT NOT NULL,
    user_id    TEXT NOT NULL,
    project    TEXT NOT NULL,
    polled_at  BIGINT NOT NULL,
    expires_at BIGINT NOT NULL
);

CREATE TABLE bindings (
    id            TEXT PRIMARY KEY,
    project       TEXT NOT NULL,
    issuer        TEXT NOT NULL,
    repository_id TEXT NOT NULL,
    label         TEXT NOT NULL,
    allows_forks  BOOLEAN NOT NULL,
    UNIQUE (issuer, repository_id, project)
);

CREATE TABLE attempts (
    subject    TEXT PRIMARY KEY,
    tries      BIGINT NOT NULL,
    expires_at BIGINT NOT NULL
);

-- An upload has the id of the run that it becomes.
CREATE TABLE uploads (
    seq          $SERIAL,
    project      BIGINT NOT NULL,
    id           TEXT NOT NULL,
    status       TEXT NOT NULL,
    -- Set if it waits to be finalized, and does not end with its first file.
    is_session   BOOLEAN NOT NULL,
    commit_sha   TEXT NOT NULL,
    branch       TEXT NOT NULL,
    -- JSON, or ''.
    tags         TEXT NOT NULL,
    message      TEXT NOT NULL,
    failed_files BIGINT NOT NULL,
    -- It goes up with each change of the files.
    revision     BIGINT NOT NULL,
    created_at   BIGINT NOT NULL,
    updated_at   BIGINT NOT NULL,
    UNIQUE (project, id)
);
CREATE INDEX uploads_by_time ON uploads (project, created_at, seq);

CREATE TABLE upload_files (
    upload   BIGINT NOT NULL,
    id       TEXT NOT NULL,
    name     TEXT NOT NULL,
    size     BIGINT NOT NULL,
    complete BOOLEAN NOT NULL,
    PRIMARY KEY (upload, id)
);
CREATE UNIQUE INDEX files_by_name ON upload_files (upload, name);

-- A file is its chunks, each a stretch of a blob. The files of one request share a blob.
CREATE TABLE chunks (
    upload   BIGINT NOT NULL,
    file     TEXT NOT NULL,
    number   BIGINT NOT NULL,
    blob_key TEXT NOT NULL,
    start    BIGINT NOT NULL,
    size     BIGINT NOT NULL,
    etag     TEXT NOT NULL,
    PRIMARY KEY (upload, file, number)
);

CREATE TABLE shared_footprints (
    project    BIGINT NOT NULL,
    commit_sha TEXT NOT NULL,
    blob_key   TEXT NOT NULL,
    saved_at   BIGINT NOT NULL,
    PRIMARY KEY (project, commit_sha)
);
