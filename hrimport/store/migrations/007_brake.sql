-- +goose Up

-- A person has one hold for each kind of harm. It gets a new number when it gets worse, so that a list that
-- someone has confirmed does not release what they have not seen.
ALTER TABLE holds
    DROP CONSTRAINT holds_pkey,
    ADD kind      text NOT NULL DEFAULT 'access',
    ADD number    bigint NOT NULL DEFAULT nextval('tickets'),
    ADD old_value text NOT NULL DEFAULT '',
    ADD new_value text NOT NULL DEFAULT '',
    ADD fields    text[] NOT NULL DEFAULT '{}',
    ADD from_day  date,
    ADD all_from_day date;

-- One hold used to stand for both of the first two kinds.
INSERT INTO holds (person, held_at, cause, kind, loss, old_value, new_value)
SELECT person, held_at, cause, 'reservation', 'the reservation against publication', 'reserved', 'public'
FROM holds WHERE loss LIKE '%reservation%';
DELETE FROM holds WHERE kind = 'access' AND loss NOT LIKE '% from %';
UPDATE holds SET
    loss = replace(loss, ', and the reservation against publication', ''),
    old_value = 'as stored', new_value = 'less',
    all_from_day = substring(loss FROM 'all affiliations from (\d{4}-\d\d-\d\d)')::date,
    from_day = (SELECT min(found[1]::date) FROM regexp_matches(loss, '\d{4}-\d\d-\d\d', 'g') found)
WHERE kind = 'access';
ALTER TABLE holds ADD PRIMARY KEY (person, kind), ALTER kind DROP DEFAULT;

ALTER TABLE passed_losses DROP CONSTRAINT passed_losses_pkey, ADD kind text NOT NULL DEFAULT 'access';
ALTER TABLE passed_losses ADD PRIMARY KEY (person, kind), ALTER kind DROP DEFAULT;

-- beats counts a copy's announcements. If it finds fewer than it has made, the database has gone back.
ALTER TABLE daemons
    ADD brake_limit integer NOT NULL DEFAULT 0,
    ADD dfo         text NOT NULL DEFAULT '',
    ADD beats       bigint NOT NULL DEFAULT 0;
DELETE FROM daemons;

ALTER TABLE installation ADD sync_wanted_at timestamptz;

-- The writer will not trust the record until a fetch has a higher ticket than this.
ALTER TABLE cerebrum_queue ADD refetch_after bigint;
-- is_news means that the row was queued by a change in the record.
ALTER TABLE cerebrum_queue ADD is_news boolean NOT NULL DEFAULT false;
