-- +goose Up

CREATE TABLE cutover_units (
    prefix     text PRIMARY KEY,
    state      text NOT NULL,
    after_days integer NOT NULL
);

-- unit is the stedkode by which the person was enrolled. trail is JSON: what an undo needs.
CREATE TABLE enrolments (
    person           bigint PRIMARY KEY REFERENCES people ON DELETE CASCADE,
    unit             text NOT NULL,
    trail            text,
    entity_id        bigint NOT NULL DEFAULT 0,
    deceased         boolean NOT NULL DEFAULT false,
    maintained_since timestamptz
) WITH (fillfactor = 70);

-- Every changed record waits here, whatever the configuration. A writer that is not to touch the person
-- leaves the row, with its own cerebrum.write added to declined_by, for one that has another.
CREATE TABLE cerebrum_queue (
    person      bigint PRIMARY KEY,
    ticket      bigint NOT NULL DEFAULT nextval('tickets'),
    due_at      timestamptz NOT NULL DEFAULT now(),
    declined_by text[] NOT NULL DEFAULT '{}',
    has_case    boolean NOT NULL DEFAULT false
) WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 1000);
CREATE INDEX ON cerebrum_queue (due_at);
