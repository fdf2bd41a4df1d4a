-- +goose Up

-- announced means that a producer's event is among the requests. DFØ's API can be behind its own event, so if the
-- fetch finds nothing new, the subject gets a second look.
ALTER TABLE work ADD announced boolean NOT NULL DEFAULT false;

CREATE TABLE second_looks (
    kind    text,
    subject bigint,
    due_at  timestamptz NOT NULL,
    PRIMARY KEY (kind, subject)
) WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 1000);

ALTER TABLE installation ADD sync_listing_error text NOT NULL DEFAULT '';
