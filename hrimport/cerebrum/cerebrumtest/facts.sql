-- Lets a test read and write a person's rows as lines of text. Not part of Cerebrum.

CREATE VIEW units AS SELECT ou_id, to_char(fakultet * 10000 + institutt * 100 + avdeling, 'FM000000') AS stedkode FROM stedkode;

CREATE VIEW facts (person, fact) AS
    SELECT person_id, concat_ws(' ', 'born', birth_date, code_str) FROM person_info JOIN gender_code ON code = gender
    UNION ALL
    SELECT entity_id, concat_ws(' ', 'id', s.code_str, t.code_str, external_id) FROM entity_external_id
    JOIN authoritative_system_code s ON s.code = source_system JOIN entity_external_id_code t ON t.code = id_type
    UNION ALL
    SELECT person_id, concat_ws(' ', 'name', s.code_str, v.code_str, name) FROM person_name
    JOIN authoritative_system_code s ON s.code = source_system JOIN person_name_code v ON v.code = name_variant
    UNION ALL
    SELECT entity_id, concat_ws(' ', 'title', v.code_str, l.code_str, name) FROM entity_language_name
    JOIN entity_name_code v ON v.code = name_variant JOIN language_code l ON l.code = name_language
    UNION ALL
    SELECT entity_id, concat_ws(' ', 'phone', s.code_str, t.code_str, contact_pref, contact_value) FROM entity_contact_info
    JOIN authoritative_system_code s ON s.code = source_system JOIN contact_info_code t ON t.code = contact_type
    UNION ALL
    SELECT person_id, concat_ws(' ', 'aff', s.code_str, t.description, stedkode, precedence, CASE WHEN deleted_date IS NOT NULL THEN 'ended' END)
    FROM person_affiliation_source JOIN units USING (ou_id) JOIN person_aff_status_code t USING (status)
    JOIN authoritative_system_code s ON s.code = source_system
    UNION ALL
    SELECT member_id, 'group ' || entity_name FROM group_member JOIN entity_name ON entity_id = group_id
    UNION ALL
    SELECT person_id, concat_ws(' ', 'type', entity_name, code_str, stedkode, priority) FROM account_type
    JOIN units USING (ou_id) JOIN entity_name ON entity_id = account_id JOIN person_affiliation_code ON code = affiliation;

CREATE FUNCTION new_entity(kind text) RETURNS numeric LANGUAGE sql AS
$$ INSERT INTO entity_info VALUES (nextval('entity_id_seq'), code('entity_type', kind)) RETURNING entity_id $$;

CREATE PROCEDURE add_unit(stedkode int, dfo_id text) LANGUAGE plpgsql AS $$
DECLARE unit numeric := new_entity('ou');
BEGIN
    INSERT INTO ou_info VALUES (code('entity_type', 'ou'), unit);
    INSERT INTO stedkode VALUES (unit, 0, 999, stedkode / 10000, stedkode / 100 % 100, stedkode % 100);
    INSERT INTO entity_external_id
    SELECT unit, code('entity_type', 'ou'), code('entity_external_id', 'DFO_OU_ID'), code('authoritative_system', 'ORGREG'), dfo_id WHERE dfo_id <> '';
END $$;

-- Fills Cerebrum with people who resemble no employee, though they are born in the same years.
CREATE PROCEDURE add_students(count int) LANGUAGE plpgsql AS $$
DECLARE
    person_type numeric := code('entity_type', 'person');
    female numeric := code('gender', 'F');
    full_name numeric := code('person_name', 'FULL');
    national_id numeric := code('entity_external_id', 'NO_BIRTHNO');
    cached numeric := code('authoritative_system', 'Cached');
    fs numeric := code('authoritative_system', 'FS');
BEGIN
    SET LOCAL session_replication_role = replica; -- Skips the foreign keys, which take most of the time.
    CREATE TEMPORARY TABLE students ON COMMIT DROP AS SELECT nextval('entity_id_seq') AS id FROM generate_series(1, count);
    INSERT INTO entity_info SELECT id, person_type FROM students;
    INSERT INTO person_info SELECT person_type, id, NULL, date '1945-01-01' + (random() * 23000)::int, female FROM students;
    INSERT INTO person_name SELECT id, full_name, cached, 'Student ' || left(md5(id::text), 8) FROM students;
    INSERT INTO entity_external_id SELECT id, person_type, national_id, fs, '99' || lpad(id::text, 9, '0') FROM students;
END $$;

-- Takes what the view gives, and also "deceased DATE", "spread NAME" and "account NAME SPREAD [expired]".
CREATE PROCEDURE add_fact(p numeric, fact text) LANGUAGE plpgsql AS $$
DECLARE
    w text[] := string_to_array(fact, ' ');
    rest text := array_to_string(w[4:], ' ');
    named numeric := (SELECT entity_id FROM entity_name WHERE entity_name = w[2]);
    unit numeric := (SELECT ou_id FROM units WHERE stedkode = w[4]);
    person_type numeric := code('entity_type', 'person');
BEGIN
    CASE w[1]
    WHEN 'born' THEN
        INSERT INTO person_info VALUES (person_type, p, NULL, w[2]::date, code('gender', w[3]))
        ON CONFLICT (person_id) DO UPDATE SET birth_date = excluded.birth_date, gender = excluded.gender;
    WHEN 'deceased' THEN UPDATE person_info SET deceased_date = w[2]::date WHERE person_id = p;
    WHEN 'spread' THEN INSERT INTO entity_spread VALUES (p, person_type, code('spread', w[2]));
    WHEN 'id' THEN INSERT INTO entity_external_id VALUES (p, person_type, code('entity_external_id', w[3]), code('authoritative_system', w[2]), rest);
    WHEN 'name' THEN INSERT INTO person_name VALUES (p, code('person_name', w[3]), code('authoritative_system', w[2]), rest);
    WHEN 'title' THEN
        INSERT INTO entity_language_name VALUES (p, code('entity_name', w[2]), code('language', w[3]), rest)
        ON CONFLICT (entity_id, name_variant, name_language) DO UPDATE SET name = excluded.name;
    WHEN 'phone' THEN INSERT INTO entity_contact_info VALUES (p, code('authoritative_system', w[2]), code('contact_info', w[3]), w[4]::int, w[5]);
    WHEN 'aff' THEN
        INSERT INTO person_affiliation SELECT p, unit, affiliation FROM person_aff_status_code WHERE description = w[3] ON CONFLICT DO NOTHING;
        INSERT INTO person_affiliation_source
        SELECT p, unit, affiliation, code('authoritative_system', w[2]), status, '2020-01-01', '2020-01-01',
               CASE WHEN w[6] = 'ended' THEN date '2021-01-01' END, NULL, w[5]::int
        FROM person_aff_status_code WHERE description = w[3];
    WHEN 'group' THEN
        IF named IS NULL THEN
            named := new_entity('group');
            INSERT INTO group_info VALUES (code('entity_type', 'group'), named,
                code('group_type', CASE WHEN w[2] ~ '\d{6}$' THEN 'affiliation-group' ELSE 'manual-group' END), 'old', code('group_visibility', 'A'), 2);
            INSERT INTO entity_name VALUES (named, code('value_domain', 'group_names'), w[2]);
        END IF;
        INSERT INTO group_member VALUES (named, person_type, p);
    WHEN 'account' THEN
        named := new_entity('account');
        INSERT INTO account_info VALUES (code('entity_type', 'account'), named, person_type, p, NULL, 2, CASE WHEN w[4] = 'expired' THEN date '2021-01-01' END);
        INSERT INTO entity_name VALUES (named, code('value_domain', 'account_names'), w[2]);
        INSERT INTO entity_spread VALUES (named, code('entity_type', 'account'), code('spread', w[3]));
    WHEN 'type' THEN INSERT INTO account_type VALUES (p, unit, code('person_affiliation', w[3]), named, w[5]::int);
    END CASE;
END $$;
