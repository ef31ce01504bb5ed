-- A project's footprints, in the form that package footprint gives. The version
-- goes up with each write, so that two writers can tell that they raced.
CREATE TABLE footprints (
    project BIGINT PRIMARY KEY,
    version BIGINT NOT NULL,
    content $BYTES NOT NULL
);

-- The tests that are known to pass on a tree.
CREATE TABLE passes (
    project  BIGINT NOT NULL,
    tree     BIGINT NOT NULL,
    saved_at BIGINT NOT NULL,
    content  $BYTES NOT NULL,
    PRIMARY KEY (project, tree)
);

-- What selection would have chosen, for a run of all tests.
CREATE TABLE audits (
    run               BIGINT PRIMARY KEY,
    tests             BIGINT NOT NULL,
    selected          BIGINT NOT NULL,
    duration          BIGINT NOT NULL,
    selected_duration BIGINT NOT NULL,
    -- The new failures that it would have run.
    caught            BIGINT NOT NULL
);

-- One row for each changed file of a new failure that it would have skipped. It
-- outlives its run, since it selects that test from then on.
CREATE TABLE misses (
    project    BIGINT NOT NULL,
    run        BIGINT NOT NULL,
    test       BIGINT NOT NULL,
    source     TEXT NOT NULL,
    tree       BIGINT NOT NULL,
    commit_sha TEXT NOT NULL,
    seen_at    BIGINT NOT NULL,
    error      TEXT NOT NULL,
    PRIMARY KEY (project, run, test, source)
);
