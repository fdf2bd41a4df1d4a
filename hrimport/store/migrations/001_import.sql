-- +goose Up

-- One sequence orders messages, requests and fetches. A fetch draws its ticket before its first request,
-- so it answers every request with a lower ticket, and loses to every fetch with a higher one.
CREATE SEQUENCE tickets;

CREATE TABLE installation (
    singleton        boolean PRIMARY KEY DEFAULT true CHECK (singleton),
    institution      text NOT NULL,
    sync_claimed_at  timestamptz,
    sync_finished_at timestamptz
);

CREATE TABLE daemons (
    id             text PRIMARY KEY,
    host           text NOT NULL,
    started_at     timestamptz NOT NULL DEFAULT now(),
    seen_at        timestamptz NOT NULL DEFAULT now(),
    profile        text NOT NULL,
    cerebrum_write text NOT NULL
);

CREATE TABLE orgreg_replica (
    singleton    boolean PRIMARY KEY DEFAULT true CHECK (singleton),
    version      bigint NOT NULL DEFAULT 0,
    units        text NOT NULL DEFAULT '[]',
    indexed_on   date,
    fetch_ticket bigint NOT NULL DEFAULT 0,
    refreshed_at timestamptz,
    sought_at    timestamptz NOT NULL DEFAULT '-infinity',
    refusal      text NOT NULL DEFAULT '',
    refused_at   timestamptz
);
INSERT INTO orgreg_replica DEFAULT VALUES;

CREATE TABLE journal (
    id           bigint PRIMARY KEY DEFAULT nextval('tickets'),
    received_at  timestamptz NOT NULL DEFAULT now(),
    exchange     text NOT NULL,
    routing_key  text NOT NULL,
    content_type text NOT NULL,
    delayed      boolean NOT NULL,
    body         bytea NOT NULL,
    kind         text NOT NULL,
    subject      bigint NOT NULL,
    nbf          timestamptz,
    state        text NOT NULL,
    reason       text NOT NULL,
    replayed_by  text NOT NULL,
    settled_by   text NOT NULL DEFAULT ''
);
CREATE INDEX ON journal (subject);
CREATE INDEX ON journal (received_at);
CREATE INDEX ON journal (received_at) WHERE NOT delayed AND replayed_by = '' AND routing_key NOT LIKE 'dfoimport.%';
CREATE INDEX ON journal (id) WHERE state = 'parked';

-- What is to be fetched. All waiting requests for a subject are one row.
CREATE TABLE work (
    kind          text,
    subject       bigint,
    first_ticket  bigint NOT NULL,
    last_ticket   bigint NOT NULL,
    requested_at  timestamptz NOT NULL DEFAULT now(),
    cause         text NOT NULL,
    urgent        boolean NOT NULL,
    due_at        timestamptz NOT NULL DEFAULT now(),
    attempts      integer NOT NULL DEFAULT 0,
    failing_since timestamptz,
    last_error    text NOT NULL DEFAULT '',
    lease         bigint,
    lease_urgent  boolean NOT NULL DEFAULT false,
    lease_until   timestamptz NOT NULL DEFAULT '-infinity',
    PRIMARY KEY (kind, subject)
) WITH (fillfactor = 50, autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 1000);
CREATE INDEX ON work (urgent, due_at);
CREATE INDEX ON work (due_at) WHERE attempts > 0;

-- A due time. It becomes work when its message returns, or else at fallback_at.
CREATE TABLE wakeups (
    kind        text,
    subject     bigint,
    due_at      timestamptz,
    fallback_at timestamptz NOT NULL,
    fired_at    timestamptz,
    PRIMARY KEY (kind, subject, due_at)
);
CREATE INDEX ON wakeups (fallback_at) WHERE fired_at IS NULL;

CREATE TABLE outbox (
    id      bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    kind    text NOT NULL,
    subject bigint NOT NULL,
    due_at  timestamptz NOT NULL
);

-- The newest committed fetch of each id, also of one that has no record. Its row is the lock on that person.
CREATE TABLE fetches (
    id         bigint PRIMARY KEY,
    ticket     bigint NOT NULL,
    fetched_at timestamptz NOT NULL
) WITH (fillfactor = 50);

-- record and source are JSON. As text they keep their bytes, and cost no parsing here.
CREATE TABLE people (
    id          bigint PRIMARY KEY,
    national_id text,
    passport    text,
    name        text NOT NULL,
    folded_name text NOT NULL,
    active      boolean NOT NULL,
    current     boolean NOT NULL,
    next_change date,
    created_at  timestamptz NOT NULL DEFAULT now(),
    -- When a change in DFØ last changed the record. A first import, a remap or a date that passes is none.
    changed_at  timestamptz,
    positions   bigint[] NOT NULL,
    org_units   bigint[] NOT NULL,
    record      text NOT NULL,
    source      text NOT NULL
);
CREATE INDEX ON people (national_id) INCLUDE (current, active);
CREATE INDEX ON people (passport) WHERE passport IS NOT NULL;
CREATE INDEX ON people USING gin (positions);

CREATE TABLE versions (
    person     bigint,
    id         bigint GENERATED ALWAYS AS IDENTITY,
    created_at timestamptz NOT NULL DEFAULT now(),
    cause      text NOT NULL,
    record     text NOT NULL,
    source     text NOT NULL,
    PRIMARY KEY (person, id)
);

CREATE TABLE passed_losses (
    person    bigint PRIMARY KEY,
    passed_at timestamptz NOT NULL DEFAULT now()
);

CREATE TABLE holds (
    person  bigint PRIMARY KEY,
    held_at timestamptz NOT NULL DEFAULT now(),
    loss    text NOT NULL,
    cause   text NOT NULL
);

-- Each origin replaces its own rows. person is 0 for someone whom only Cerebrum knows.
CREATE TABLE cases (
    person    bigint,
    origin    text,
    cause     text,
    subject   text,
    detail    text,
    opened_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (person, origin, cause, subject, detail)
);

CREATE TABLE case_owners (
    cause   text,
    subject text,
    owner   text NOT NULL,
    PRIMARY KEY (cause, subject)
);

CREATE VIEW open_cases AS
    SELECT cause, subject, person, detail, opened_at FROM cases
    UNION ALL
    SELECT 'failing', kind, CASE WHEN kind = 'dfo:ansatte' THEN subject ELSE 0 END, last_error, failing_since
    FROM work WHERE failing_since < now() - interval '24 hours'
    UNION ALL
    SELECT 'orgreg-refused', 'list', 0, refusal, refused_at FROM orgreg_replica WHERE refusal <> ''
    UNION ALL
    SELECT 'shared-national-id', min(id) OVER (PARTITION BY national_id)::text, id, '', coalesce(changed_at, created_at)
    FROM people
    WHERE current AND national_id = ANY (ARRAY(
        SELECT national_id FROM people WHERE current AND national_id IS NOT NULL GROUP BY 1 HAVING count(*) > 1));
