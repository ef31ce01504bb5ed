-- Times are Unix milliseconds, and durations microseconds. Every row belongs to
-- a project, so that one database can serve many; a project's own has only 0.

CREATE TABLE runs (
    seq            $SERIAL,
    project        BIGINT NOT NULL,
    id             TEXT NOT NULL,
    source         TEXT NOT NULL,
    framework      TEXT NOT NULL,
    ci_provider    TEXT NOT NULL,
    branch         TEXT NOT NULL,
    commit_sha     TEXT NOT NULL,
    tree           BIGINT NOT NULL,
    dirty          BOOLEAN NOT NULL,
    is_partial     BOOLEAN NOT NULL,
    outage         BOOLEAN NOT NULL,
    green          BOOLEAN NOT NULL,
    started_at     BIGINT NOT NULL,
    duration       BIGINT NOT NULL,
    total          BIGINT NOT NULL,
    passed         BIGINT NOT NULL,
    failed         BIGINT NOT NULL,
    skipped        BIGINT NOT NULL,
    flaky          BIGINT NOT NULL,
    health         DOUBLE PRECISION NOT NULL,
    -- The formats that its coverage was read from, or '' if it has none.
    coverage       TEXT NOT NULL,
    UNIQUE (project, id)
);
CREATE INDEX runs_by_time ON runs (project, started_at, seq);
CREATE INDEX runs_by_branch ON runs (project, branch, started_at, seq);
CREATE INDEX runs_without_tests ON runs (project, started_at) WHERE total = 0;

-- The id is a hash of the project, file, name and variant.
CREATE TABLE tests (
    id      BIGINT PRIMARY KEY,
    project BIGINT NOT NULL,
    file    TEXT NOT NULL,
    name    TEXT NOT NULL,
    variant TEXT NOT NULL,
    label   TEXT NOT NULL
) $CLUSTERED;

-- The key starts with the run, so that a new run is appended and costs the same
-- however many came before.
CREATE TABLE results (
    run      BIGINT NOT NULL,
    test     BIGINT NOT NULL,
    status   SMALLINT NOT NULL,
    duration BIGINT NOT NULL,
    PRIMARY KEY (run, test)
) $CLUSTERED;

-- One row for each result that failed or passed on a retry, and for each
-- failure outside a test, which has no result.
CREATE TABLE failures (
    run     BIGINT NOT NULL,
    test    BIGINT NOT NULL,
    retries BIGINT NOT NULL,
    class   TEXT NOT NULL,
    cluster TEXT NOT NULL,
    kind    TEXT NOT NULL,
    message TEXT NOT NULL,
    detail  TEXT NOT NULL,
    PRIMARY KEY (run, test)
);

CREATE TABLE clusters (
    run        BIGINT NOT NULL,
    id         TEXT NOT NULL,
    pattern    TEXT NOT NULL,
    location   TEXT NOT NULL,
    similarity DOUBLE PRECISION NOT NULL,
    suspects   TEXT NOT NULL,
    PRIMARY KEY (run, id)
);
CREATE INDEX clusters_by_id ON clusters (id, run);

CREATE TABLE coverage (
    run               BIGINT NOT NULL,
    path              TEXT NOT NULL,
    lines_covered     BIGINT NOT NULL,
    lines_total       BIGINT NOT NULL,
    branches_covered  BIGINT NOT NULL,
    branches_total    BIGINT NOT NULL,
    functions_covered BIGINT NOT NULL,
    functions_total   BIGINT NOT NULL,
    PRIMARY KEY (run, path)
) $CLUSTERED;

-- One row for each test that has failed lately. Questions about flakiness read
-- this table alone, so their cost does not grow with the results.
CREATE TABLE standings (
    test         BIGINT PRIMARY KEY,
    project      BIGINT NOT NULL,
    seen_at      BIGINT NOT NULL,
    flaky_until  BIGINT NOT NULL,
    failure_rate DOUBLE PRECISION NOT NULL,
    record       $BYTES NOT NULL
);
CREATE INDEX standings_by_flag ON standings (project, flaky_until, failure_rate, test);

-- The files that a run tested: a commit, and edits to it.
CREATE TABLE trees (
    project    BIGINT NOT NULL,
    id         BIGINT NOT NULL,
    commit_sha TEXT NOT NULL,
    git_tree   TEXT NOT NULL,
    PRIMARY KEY (project, id)
);
CREATE TABLE edits (
    project   BIGINT NOT NULL,
    tree      BIGINT NOT NULL,
    path      TEXT NOT NULL,
    blob_id   TEXT NOT NULL,
    mode      BIGINT NOT NULL,
    untracked BOOLEAN NOT NULL,
    PRIMARY KEY (project, tree, path)
) $CLUSTERED;
CREATE TABLE blobs (
    project BIGINT NOT NULL,
    id      TEXT NOT NULL,
    content $BYTES NOT NULL,
    PRIMARY KEY (project, id)
);

CREATE TABLE issues (
    project      BIGINT NOT NULL,
    number       BIGINT NOT NULL,
    is_open      BOOLEAN NOT NULL,
    test         BIGINT NOT NULL,
    anchor       SMALLINT NOT NULL,
    branch       TEXT NOT NULL,
    kind         TEXT NOT NULL,
    failures     BIGINT NOT NULL,
    reopened     BIGINT NOT NULL,
    first_at     BIGINT NOT NULL,
    first_commit TEXT NOT NULL,
    last_at      BIGINT NOT NULL,
    last_commit  TEXT NOT NULL,
    last_tree    BIGINT NOT NULL,
    cluster      TEXT NOT NULL,
    error        TEXT NOT NULL,
    location     TEXT NOT NULL,
    excerpt      TEXT NOT NULL,
    -- JSON, or ''.
    suspects     TEXT NOT NULL,
    fix          TEXT NOT NULL,
    PRIMARY KEY (project, number)
);
CREATE INDEX open_issues ON issues (project, test) WHERE is_open;
