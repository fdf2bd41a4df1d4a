package cerebrum

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/jmoiron/sqlx"

	"dfoimport/hrimport/legacy"
	"dfoimport/intermediate"
	"dfoimport/internal/calendar"
	"dfoimport/internal/lenient"
	"dfoimport/internal/postgres"
)

// legacyMainPrecedence is what the XML import gives a main position.
const legacyMainPrecedence = 50

// readOnly runs work on one unchanging view of the database.
func readOnly(ctx context.Context, db *sqlx.DB, work func(*sqlx.Tx) error) error {
	tx, err := db.BeginTxx(ctx, &sql.TxOptions{Isolation: sql.LevelRepeatableRead, ReadOnly: true})
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // Nothing was written.
	return work(tx)
}

// ReadSnapshot reads everyone whom a source system has, in one read-only snapshot.
func ReadSnapshot(ctx context.Context, config Config, source string, day calendar.Date) (*legacy.Snapshot, error) {
	db, err := postgres.Open(config.Database)
	if err != nil {
		return nil, err
	}
	defer db.Close()
	snapshot := &legacy.Snapshot{Kind: legacy.CerebrumSAP, Grace: legacy.Window, Units: map[intermediate.Stedkode]bool{}}
	number, reservations := legacyNumber, config.LegacyReservationGroup
	if source == OurSource {
		snapshot.Kind, number, reservations = legacy.CerebrumDFO, employeeNumber, config.ReservationGroup
	}
	snapshot.NoReservations, snapshot.NoLeaders = reservations == "", config.LeaderGroupPrefix == ""
	err = readOnly(ctx, db, func(tx *sqlx.Tx) error {
		s, err := readSite(ctx, tx, config)
		if err != nil {
			return err
		}
		for stedkode := range s.byStedkode {
			snapshot.Units[stedkode] = true
		}
		var hasGroup bool
		var ids []int64
		err = cmp.Or(
			tx.QueryRowContext(ctx, `SELECT now(), EXISTS (SELECT FROM entity_name WHERE (value_domain, entity_name) = ($1, $2))`,
				s.code(domains, "group_names"), reservations).Scan(&snapshot.Taken, &hasGroup),
			tx.SelectContext(ctx, &ids, `
				SELECT entity_id FROM entity_external_id WHERE (source_system, id_type) = ($1, $2)
				UNION SELECT person_id FROM person_affiliation_source WHERE source_system = $1 AND `+isLive+` ORDER BY 1`,
				s.code(sources, source), s.code(idTypes, number)))
		if err != nil {
			return err
		}
		if len(ids) == 0 {
			return fmt.Errorf("nobody has the source system %s", source)
		}
		if !hasGroup && reservations != "" {
			snapshot.Warning = fmt.Sprintf("Cerebrum has no group %s, so lost reservations cannot be found: name the right one in the configuration.", reservations)
		}
		for batch := range slices.Chunk(ids, 5000) {
			people, err := s.readPeople(ctx, tx, batch, false)
			if err != nil {
				return err
			}
			for _, id := range batch {
				person := s.legacyPerson(people[id], source, day)
				person.Number = cmp.Or(people[id].ids[sourced{source, number}], fmt.Sprint("entity-", id))
				person.Reserved = slices.Contains(people[id].groups, string(reservations))
				snapshot.People = append(snapshot.People, person)
			}
		}
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("cannot read Cerebrum: %w", err)
	}
	return snapshot, nil
}

func (s *site) legacyPerson(p *person, source string, day calendar.Date) *legacy.Person {
	out := &legacy.Person{Record: intermediate.Record{
		Date: day, BirthDate: p.birthDate, Gender: intermediate.Gender(p.gender),
		FirstName: lenient.Clean(p.names[sourced{source, firstName}]), LastName: lenient.Clean(p.names[sourced{source, lastName}]),
	}}
	out.IDs.NationalID, _ = intermediate.NationalIDDigits(p.ids[sourced{source, nationalID}])
	out.IDs.Passport = lenient.Clean(p.ids[sourced{source, passport}])
	if initials := p.names[sourced{source, "INITIALS"}]; initials != "" {
		out.Dropped = append(out.Dropped, legacy.Dropped{Field: "INITIALS", Value: initials})
	}
	for _, c := range p.contacts {
		if c.source == source {
			out.AddContact(c.kind, lenient.Clean(c.value))
		}
	}
	for _, title := range slices.SortedFunc(maps.Keys(p.titles), compareSlots) {
		out.AddTitle(title.Name, title.Language, lenient.Clean(p.titles[title]))
	}
	for _, a := range p.live(source) {
		out.Active = true
		out.Affiliations = append(out.Affiliations, intermediate.Affiliation{
			Role: a.role(), Stedkode: s.stedkoder[a.Unit], Active: true, Main: source == LegacySource && a.precedence == legacyMainPrecedence,
		})
	}
	for _, group := range p.groups {
		if s.isLeaderGroup(group) {
			out.LeaderOf = append(out.LeaderOf, intermediate.Stedkode(strings.TrimPrefix(group, string(s.LeaderGroupPrefix))))
		}
	}
	return out
}
