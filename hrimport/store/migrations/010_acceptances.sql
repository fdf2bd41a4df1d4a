-- +goose Up

-- result is a compare.Result. Only the latest run for each kind of legacy side and unit has one.
ALTER TABLE comparisons ADD COLUMN result bytea;

-- employee is 0 for someone whom only the legacy side has, and legacy_id is empty for someone whom only DFØ has.
CREATE TABLE acceptances (
    employee     bigint NOT NULL,
    legacy_id    text NOT NULL,
    reason       text NOT NULL,
    fingerprint  text NOT NULL,
    name         text NOT NULL,
    units        text[] NOT NULL,
    legacy_value text NOT NULL,
    dfo_value    text NOT NULL,
    why          text NOT NULL,
    expires      date NOT NULL,
    accepted_by  text NOT NULL,
    accepted_at  timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (employee, legacy_id, reason, fingerprint)
);
