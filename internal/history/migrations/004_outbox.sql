-- The runs that wait to be sent to a hub. One outlives its run's retention.
CREATE TABLE outbox (
    project   BIGINT NOT NULL,
    run       TEXT NOT NULL,
    -- The hub and the project that it was recorded for.
    target    TEXT NOT NULL,
    payload   $BYTES NOT NULL,
    queued_at BIGINT NOT NULL,
    -- How often the hub has refused it, and why it last did.
    refusals  BIGINT NOT NULL,
    error     TEXT NOT NULL,
    PRIMARY KEY (project, run)
);
