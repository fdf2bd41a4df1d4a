-- The tables of Cerebrum 0.9.23 that an HR import touches, with their constraints.

CREATE SEQUENCE entity_id_seq;
CREATE SEQUENCE change_log_seq;
CREATE SEQUENCE audit_log_seq;
CREATE SEQUENCE events_seq;
CREATE SEQUENCE event_log_seq;

-- No two installations have the same code numbers, so no two test databases do.
CREATE SEQUENCE code_seq;
SELECT setval('code_seq', 1 + (random() * 800000)::int);

CREATE PROCEDURE code_table(name text, codes text, more text DEFAULT '') LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE format('CREATE TABLE %I (code numeric(6) PRIMARY KEY, code_str varchar(32) NOT NULL UNIQUE, description varchar(512) NOT NULL %s)', name, more);
    EXECUTE format('INSERT INTO %I SELECT nextval(''code_seq''), c, c FROM unnest(string_to_array($1, '' '')) c ORDER BY random()', name) USING codes;
END $$;

CREATE FUNCTION code(name text, code_str text) RETURNS numeric STABLE LANGUAGE plpgsql AS $$
DECLARE found numeric;
BEGIN
    EXECUTE format('SELECT code FROM %I WHERE code_str = $1', name || '_code') INTO STRICT found USING code_str;
    RETURN found;
END $$;

CALL code_table('entity_type_code', 'person ou group account');
CALL code_table('authoritative_system_code', 'DFO_SAP SAP Cached Override Manual FS GREG ORGREG');
CALL code_table('entity_external_id_code', 'DFO_PID NO_BIRTHNO PASSNR NO_SAPNO FEIDE_ID DFO_OU_ID ORGREG_OU_ID NO_SKO',
                ', entity_type numeric(6) REFERENCES entity_type_code, UNIQUE (code, entity_type)');
UPDATE entity_external_id_code SET entity_type = code('entity_type', CASE WHEN code_str ~ 'OU_ID|SKO' THEN 'ou' ELSE 'person' END);
CALL code_table('person_name_code', 'FIRST LAST FULL INITIALS WORKTITLE PERSONALTITLE');
CALL code_table('entity_name_code', 'WORKTITLE PERSONALTITLE');
CALL code_table('language_code', 'nb nn en');
CALL code_table('contact_info_code', 'PHONE MOBILE PRIVATEMOBILE PRIVMOBVISIBLE FAX');
CALL code_table('gender_code', 'M F X');
CALL code_table('person_affiliation_code', 'ANSATT TILKNYTTET STUDENT');
CALL code_table('group_type_code', 'internal-group affiliation-group manual-group');
CALL code_table('group_visibility_code', 'A I');
CALL code_table('value_domain_code', 'group_names account_names');
CALL code_table('spread_code', 'exchange_acc@uni LDAP_person AD_account', ', entity_type numeric(6) REFERENCES entity_type_code');
CALL code_table('target_system_code', 'Exchange');

CREATE TABLE person_aff_status_code (
    affiliation numeric(6) NOT NULL REFERENCES person_affiliation_code,
    status      numeric(6) PRIMARY KEY,
    status_str  varchar(16) NOT NULL,
    description varchar(512) NOT NULL,
    UNIQUE (affiliation, status), UNIQUE (affiliation, status_str)
);
INSERT INTO person_aff_status_code
SELECT code('person_affiliation', split_part(s, '/', 1)), nextval('code_seq'), split_part(s, '/', 2), s
FROM unnest('{ANSATT/vitenskapelig, ANSATT/tekadm, ANSATT/bilag, TILKNYTTET/bilag, TILKNYTTET/ekst_partner, TILKNYTTET/emeritus,
              TILKNYTTET/gjesteforsker, STUDENT/aktiv}'::text[]) s ORDER BY random();

CREATE TABLE change_type (change_type_id numeric(6) PRIMARY KEY, category varchar(32), type varchar(32), msg_string varchar(60));
INSERT INTO change_type
SELECT nextval('code_seq'), category, type, ''
FROM unnest('{entity, person, entity_external_id, person_name, entity_name, entity_cinfo, person_aff, person_aff_src, group, group_member,
              account_type}'::text[]) category, unnest('{create, add, modify, remove}'::text[]) type ORDER BY random();

CREATE TABLE entity_info (
    entity_id numeric(12) PRIMARY KEY, entity_type numeric(6) NOT NULL REFERENCES entity_type_code, created_at timestamptz DEFAULT now(),
    UNIQUE (entity_type, entity_id)
);
CREATE TABLE person_info (
    entity_type numeric(6) NOT NULL, person_id numeric(12) PRIMARY KEY, export_id varchar(16) UNIQUE, birth_date date,
    gender numeric(6) NOT NULL REFERENCES gender_code, deceased_date date CHECK (deceased_date <= now()), description varchar(512),
    FOREIGN KEY (entity_type, person_id) REFERENCES entity_info (entity_type, entity_id)
);
CREATE TABLE entity_external_id (
    entity_id numeric(12), entity_type numeric(6) NOT NULL, id_type numeric(6), source_system numeric(6) REFERENCES authoritative_system_code,
    external_id varchar(256) NOT NULL,
    PRIMARY KEY (entity_id, id_type, source_system), UNIQUE (id_type, source_system, external_id),
    FOREIGN KEY (entity_id, entity_type) REFERENCES entity_info (entity_id, entity_type),
    FOREIGN KEY (id_type, entity_type) REFERENCES entity_external_id_code (code, entity_type)
);
CREATE INDEX ON entity_external_id (external_id);
CREATE TABLE person_name (
    person_id numeric(12) REFERENCES person_info, name_variant numeric(6) REFERENCES person_name_code,
    source_system numeric(6) REFERENCES authoritative_system_code, name varchar(256) NOT NULL,
    PRIMARY KEY (person_id, name_variant, source_system)
);
CREATE TABLE entity_language_name (
    entity_id numeric(12) REFERENCES entity_info, name_variant numeric(6) REFERENCES entity_name_code,
    name_language numeric(6) REFERENCES language_code, name varchar(512) NOT NULL,
    PRIMARY KEY (entity_id, name_variant, name_language)
);
CREATE TABLE entity_contact_info (
    entity_id numeric(12) REFERENCES entity_info, source_system numeric(6) REFERENCES authoritative_system_code,
    contact_type numeric(6) REFERENCES contact_info_code, contact_pref numeric(2) DEFAULT 50, contact_value varchar(255) NOT NULL,
    contact_alias varchar(255), description varchar(512), last_modified timestamp DEFAULT now(),
    PRIMARY KEY (entity_id, source_system, contact_type, contact_pref)
);
CREATE TABLE entity_address (
    entity_id numeric(12) REFERENCES entity_info, source_system numeric(6) REFERENCES authoritative_system_code,
    address_type numeric(6), address_text varchar(256), PRIMARY KEY (entity_id, source_system, address_type)
);
CREATE TABLE ou_info (
    entity_type numeric(6) NOT NULL, ou_id numeric(12) PRIMARY KEY,
    FOREIGN KEY (entity_type, ou_id) REFERENCES entity_info (entity_type, entity_id)
);
CREATE TABLE stedkode (
    ou_id numeric(12) PRIMARY KEY REFERENCES ou_info, landkode numeric(3) NOT NULL, institusjon numeric(5) NOT NULL,
    fakultet numeric(2) NOT NULL, institutt numeric(2) NOT NULL, avdeling numeric(2) NOT NULL,
    UNIQUE (institusjon, fakultet, institutt, avdeling)
);
-- An optional module.
CREATE TABLE person_employment (
    person_id numeric(12) REFERENCES person_info, ou_id numeric(12) REFERENCES ou_info, description varchar(128),
    source_system numeric(6) REFERENCES authoritative_system_code, employment_code varchar(16),
    main_employment char(1) NOT NULL DEFAULT 'T' CHECK (main_employment IN ('T', 'F')), percentage numeric(5, 2) NOT NULL,
    start_date date NOT NULL, end_date date NOT NULL, PRIMARY KEY (person_id, ou_id, description, source_system)
);
CREATE TABLE person_affiliation (
    person_id numeric(12) REFERENCES person_info, ou_id numeric(12) REFERENCES ou_info, affiliation numeric(6) REFERENCES person_affiliation_code,
    PRIMARY KEY (person_id, ou_id, affiliation)
);
CREATE TABLE person_affiliation_source (
    person_id numeric(12), ou_id numeric(12), affiliation numeric(6), source_system numeric(6) REFERENCES authoritative_system_code,
    status numeric(6), create_date date NOT NULL DEFAULT current_date, last_date date NOT NULL DEFAULT current_date, deleted_date date,
    description varchar(512), precedence numeric(6) NOT NULL,
    PRIMARY KEY (person_id, ou_id, affiliation, source_system), UNIQUE (person_id, precedence),
    FOREIGN KEY (person_id, ou_id, affiliation) REFERENCES person_affiliation,
    FOREIGN KEY (affiliation, status) REFERENCES person_aff_status_code (affiliation, status)
);
CREATE TABLE account_info (
    entity_type numeric(6) NOT NULL, account_id numeric(12) PRIMARY KEY, owner_type numeric(6) NOT NULL, owner_id numeric(12) NOT NULL,
    np_type numeric(6), creator_id numeric(12) NOT NULL REFERENCES account_info, expire_date date, description varchar(512),
    UNIQUE (account_id, owner_id),
    FOREIGN KEY (entity_type, account_id) REFERENCES entity_info (entity_type, entity_id),
    FOREIGN KEY (owner_type, owner_id) REFERENCES entity_info (entity_type, entity_id)
);
CREATE INDEX ON account_info (owner_type, owner_id);
CREATE TABLE account_type (
    person_id numeric(12), ou_id numeric(12), affiliation numeric(6), account_id numeric(12), priority numeric(3) NOT NULL,
    PRIMARY KEY (person_id, ou_id, affiliation, account_id), UNIQUE (person_id, priority),
    FOREIGN KEY (person_id, ou_id, affiliation) REFERENCES person_affiliation,
    FOREIGN KEY (account_id, person_id) REFERENCES account_info (account_id, owner_id)
);
CREATE TABLE group_info (
    entity_type numeric(6) NOT NULL, group_id numeric(12) PRIMARY KEY, group_type numeric(6) NOT NULL REFERENCES group_type_code,
    description varchar(512), visibility numeric(6) NOT NULL REFERENCES group_visibility_code,
    creator_id numeric(12) NOT NULL REFERENCES account_info, expire_date date,
    FOREIGN KEY (entity_type, group_id) REFERENCES entity_info (entity_type, entity_id)
);
CREATE TABLE entity_name (
    entity_id numeric(12) REFERENCES entity_info, value_domain numeric(6) REFERENCES value_domain_code, entity_name varchar(256) NOT NULL,
    PRIMARY KEY (entity_id, value_domain), UNIQUE (value_domain, entity_name)
);
CREATE TABLE group_member (
    group_id numeric(12) REFERENCES group_info, member_type numeric(6) NOT NULL, member_id numeric(12),
    PRIMARY KEY (group_id, member_id), CHECK (group_id <> member_id),
    FOREIGN KEY (member_type, member_id) REFERENCES entity_info (entity_type, entity_id)
);
CREATE INDEX ON group_member (member_id);
CREATE TABLE entity_spread (
    entity_id numeric(12) REFERENCES entity_info, entity_type numeric(6) NOT NULL, spread numeric(6) REFERENCES spread_code,
    PRIMARY KEY (entity_id, spread)
);

CREATE TABLE change_log (
    tstamp timestamptz NOT NULL DEFAULT now(), change_id numeric(12) PRIMARY KEY, subject_entity numeric(12),
    change_type_id numeric(6) REFERENCES change_type, dest_entity numeric(12), change_params varchar(4000),
    change_by numeric(12) REFERENCES entity_info, change_program varchar(64)
);
CREATE TABLE audit_log (
    record_id numeric(12) PRIMARY KEY, change_type numeric(6) NOT NULL REFERENCES change_type, timestamp timestamptz NOT NULL DEFAULT now(),
    operator numeric(12) NOT NULL, entity numeric(12) NOT NULL, target numeric(12), params jsonb, metadata jsonb
);
CREATE TABLE events (
    event_id numeric(12) PRIMARY KEY, event_type varchar(64) NOT NULL, subject_id numeric(12) NOT NULL, subject_type varchar(64) NOT NULL,
    subject_ident varchar(128) NOT NULL, timestamp timestamptz NOT NULL DEFAULT now(), schedule timestamptz, taken_time timestamptz,
    failed numeric(12) DEFAULT 0, event_data text
);
CREATE TABLE event_log (
    tstamp timestamptz NOT NULL DEFAULT now(), event_id numeric(12) PRIMARY KEY, event_type numeric(6) REFERENCES change_type,
    target_system numeric(12) REFERENCES target_system_code, subject_entity numeric(12), dest_entity numeric(12), taken_time timestamptz,
    failed numeric(12) DEFAULT 0, change_params varchar(4000)
);
CREATE TABLE event_to_target (target_system numeric(6), event_type numeric(6), UNIQUE (target_system, event_type));
INSERT INTO event_to_target
SELECT code('target_system', 'Exchange'), change_type_id FROM change_type WHERE category IN ('person_name', 'account_type', 'group_member');

CREATE FUNCTION announce() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    PERFORM pg_notify(TG_ARGV[0], NEW.event_id::text);
    RETURN NEW;
END $$;
CREATE TRIGGER announce AFTER INSERT ON events FOR EACH ROW EXECUTE FUNCTION announce('event_publisher');
CREATE TRIGGER announce AFTER INSERT ON event_log FOR EACH ROW EXECUTE FUNCTION announce('Exchange');

CREATE TABLE task_queue (
    queue text CHECK (queue <> ''), key text CHECK (key <> ''), sub text DEFAULT '', iat timestamptz NOT NULL DEFAULT now(),
    nbf timestamptz NOT NULL DEFAULT now(), attempts integer NOT NULL DEFAULT 0, reason text, payload jsonb,
    PRIMARY KEY (queue, sub, key)
);

CREATE TABLE cerebrum_metainfo (name varchar(80) PRIMARY KEY, value varchar(1024) NOT NULL);
INSERT INTO cerebrum_metainfo VALUES
    ('sqlmodule_cerebrum_database_schema_version', '0.9.23'), ('sqlmodule_changelog', '1.6'), ('sqlmodule_auditlog', '1.0'),
    ('sqlmodule_events', '1.1'), ('sqlmodule_eventlog', '1.2'), ('sqlmodule_stedkode', '1.1'), ('sqlmodule_task_queue', '1.1'),
    ('sqlmodule_employment', '1.0');

INSERT INTO entity_info VALUES (nextval('entity_id_seq'), code('entity_type', 'group')), (nextval('entity_id_seq'), code('entity_type', 'account'));
INSERT INTO account_info VALUES (code('entity_type', 'account'), 2, code('entity_type', 'group'), 1, 1, 2);
INSERT INTO group_info VALUES (code('entity_type', 'group'), 1, code('group_type', 'internal-group'), NULL, code('group_visibility', 'A'), 2);
INSERT INTO entity_name VALUES (1, code('value_domain', 'group_names'), 'bootstrap_group'), (2, code('value_domain', 'account_names'), 'bootstrap_account');
