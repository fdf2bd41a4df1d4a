-- +goose Up

-- For the changes of a day.
CREATE INDEX ON versions (created_at) INCLUDE (person);

-- For who belongs to a role's units, without reading the records.
CREATE INDEX ON people (id) INCLUDE (ever_units);

-- For who starts or leaves soon.
CREATE INDEX ON people (next_change) WHERE next_change IS NOT NULL;

-- For the few messages that were not simply accepted.
CREATE INDEX ON journal (id) WHERE state <> 'accepted';
CREATE INDEX ON journal (id) WHERE reason <> '';
