-- +goose Up

-- While reserved_until lies ahead, one copy is settling from DFØ's listings the work whose last ticket is below
-- reserved_below. No burst begins before paused_until. listing_time is in nanoseconds.
CREATE TABLE bursts (
    singleton      boolean PRIMARY KEY DEFAULT true CHECK (singleton),
    reservation    bigint NOT NULL DEFAULT 0,
    reserved_below bigint NOT NULL DEFAULT 0,
    reserved_until timestamptz NOT NULL DEFAULT '-infinity',
    paused_until   timestamptz NOT NULL DEFAULT '-infinity',
    listing_time   bigint NOT NULL DEFAULT 0
);
INSERT INTO bursts DEFAULT VALUES;
