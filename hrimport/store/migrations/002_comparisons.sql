-- +goose Up

-- run and faults are JSON: compare.Run and a list of compare.KeptFault.
CREATE TABLE comparisons (
    id     bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    ran_at timestamptz NOT NULL DEFAULT now(),
    legacy text NOT NULL,
    unit   text NOT NULL,
    run    text NOT NULL,
    faults text NOT NULL
);
