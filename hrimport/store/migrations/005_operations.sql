-- +goose Up

-- One row for each transaction that an operator has caused. Those of one operation share its number.
CREATE TABLE audit (
    id        bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    operation bigint NOT NULL,
    at        timestamptz NOT NULL DEFAULT now(),
    real_user text NOT NULL,
    acting_as text NOT NULL,
    action    text NOT NULL,
    detail    text NOT NULL,
    why       text NOT NULL,
    employees bigint[] NOT NULL
);
CREATE INDEX ON audit (operation);

-- The view's own cases become rows, like all others.
INSERT INTO cases (person, origin, cause, subject, detail, opened_at)
SELECT person, CASE cause WHEN 'orgreg-refused' THEN 'orgreg' ELSE 'survey' END, cause, subject, detail, opened_at
FROM open_cases WHERE cause IN ('failing', 'orgreg-refused', 'shared-national-id') ON CONFLICT DO NOTHING;
DROP VIEW open_cases;

-- units are the stedkoder in the record, and ever_units those in any version of it.
ALTER TABLE people ADD units text[] NOT NULL DEFAULT '{}', ADD ever_units text[] NOT NULL DEFAULT '{}';
UPDATE people p SET
    units = ARRAY(SELECT DISTINCT found[1] FROM regexp_matches(p.record, '"stedkode":"(\d{6})"', 'g') found),
    ever_units = ARRAY(
        SELECT DISTINCT found[1] FROM versions v, regexp_matches(v.record, '"stedkode":"(\d{6})"', 'g') found
        WHERE v.person = p.id);
