-- +goose Up

-- from_own_import means that we took over from Cerebrum's own DFØ import. applied_at is by Cerebrum's clock.
CREATE TABLE takeover (
    singleton       boolean PRIMARY KEY DEFAULT true CHECK (singleton),
    from_own_import boolean NOT NULL,
    applied_at      timestamptz NOT NULL
);
INSERT INTO takeover (from_own_import, applied_at)
SELECT 2 * count(*) FILTER (WHERE strpos(trail, '"inherited":true') > 0) > count(trail), now() FROM enrolments;

-- All that the writers have done, by kind.
CREATE TABLE write_tally (
    deed  text PRIMARY KEY,
    count bigint NOT NULL
);

-- "write: all" used to enrol people whatever their unit's state. Now the state decides, so it is given to those units.
-- It left nobody out. So where someone active is neither enrolled nor queued, an undo was interrupted, and is to finish.
UPDATE cutover_units u SET state = 'enrolled'
WHERE state = 'undone' AND prefix IN (
    SELECT (SELECT prefix FROM cutover_units WHERE starts_with(e.unit, prefix) ORDER BY length(prefix) DESC LIMIT 1)
    FROM (SELECT DISTINCT unit FROM enrolments) e)
AND NOT EXISTS (
    SELECT FROM people p, unnest(p.units) AS unit
    WHERE p.active AND starts_with(unit, u.prefix)
      AND NOT EXISTS (SELECT FROM enrolments WHERE person = p.id)
      AND NOT EXISTS (SELECT FROM cerebrum_queue WHERE person = p.id));
INSERT INTO cutover_units (prefix, state, after_days)
SELECT DISTINCT left(unit, 2), 'enrolled', 0 FROM enrolments e
WHERE unit <> '' AND NOT EXISTS (SELECT FROM cutover_units WHERE starts_with(e.unit, prefix));
