-- +goose Up

-- For the changes of a day.
CREATE INDEX ON versions (created_at) INCLUDE (person);

-- For the few messages that were not simply accepted.
CREATE INDEX ON journal (id) WHERE state <> 'accepted';
CREATE INDEX ON journal (id) WHERE reason <> '';
