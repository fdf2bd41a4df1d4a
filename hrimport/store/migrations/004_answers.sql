-- +goose Up

-- The persons in Cerebrum whom the employee in a case may be.
ALTER TABLE cases ADD persons bigint[] NOT NULL DEFAULT '{}';

-- An operator's word on whether an employee is a person in Cerebrum. about is JSON: an intermediate.Identity.
CREATE TABLE answers (
    employee    bigint REFERENCES people ON DELETE CASCADE,
    entity_id   bigint,
    same        boolean NOT NULL,
    withdrawn   boolean NOT NULL DEFAULT false,
    about       text NOT NULL,
    answered_by text NOT NULL,
    why         text NOT NULL,
    answered_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (employee, entity_id)
);
