package cerebrum

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"dfoimport/hrimport/cerebrum/plan"
	"dfoimport/hrimport/cerebrum/tables"
	"dfoimport/hrimport/compare/legacy"
	"dfoimport/intermediate"
	"dfoimport/internal/calendar"
	"dfoimport/internal/lenient"
)

// legacyMainPrecedence is what the XML import gives a main position.
const legacyMainPrecedence = 50

// snapshotReader reads one source system's people as the other side of a comparison.
type snapshotReader struct {
	kind legacy.Kind
	// numberType is the id type of the source's employee numbers.
	source, numberType, reservationGroup string
	day                                  calendar.Date
}

// ReadSnapshot reads everyone whom a source system has, in one read-only transaction.
func ReadSnapshot(ctx context.Context, config Config, source string, day calendar.Date) (*legacy.Snapshot, error) {
	reader := snapshotReader{legacy.CerebrumSAP, source, plan.LegacyNumber, string(config.LegacyReservationGroup), day}
	if source == plan.OurSource {
		reader = snapshotReader{legacy.CerebrumDFO, source, plan.EmployeeNumber, string(config.ReservationGroup), day}
	}
	db, err := tables.Open(config.Database, config.Settings)
	if err != nil {
		return nil, err
	}
	defer db.Close()

	var snapshot *legacy.Snapshot
	err = db.Read(ctx, func(tx *tables.Tx) (err error) {
		snapshot, err = reader.read(ctx, tx)
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("cannot read Cerebrum: %w", err)
	}
	return snapshot, nil
}

func (r snapshotReader) read(ctx context.Context, tx *tables.Tx) (*legacy.Snapshot, error) {
	snapshot := &legacy.Snapshot{
		Kind:      r.kind,
		Grace:     legacy.Window,
		Units:     map[intermediate.Stedkode]bool{},
		NoLeaders: tx.Site.Settings.LeaderGroupPrefix == "",
	}
	for _, stedkode := range tx.Site.Units.Stedkoder() {
		snapshot.Units[stedkode] = true
	}
	var err error
	if snapshot.Taken, err = tx.Now(ctx); err != nil {
		return nil, err
	}
	if err := r.checkReservations(ctx, tx, snapshot); err != nil {
		return nil, err
	}
	dropped, err := r.readDropped(ctx, tx, snapshot)
	if err != nil {
		return nil, err
	}

	ids, err := tx.PersonsOf(ctx, r.source, r.numberType)
	if err != nil {
		return nil, err
	}
	if len(ids) == 0 {
		return nil, fmt.Errorf("nobody has the source system %s", r.source)
	}
	err = eachPerson(ctx, tx, ids, func(person *plan.Person) {
		converted := r.convert(person, tx.Site)
		converted.Dropped = append(converted.Dropped, dropped[person.ID]...)
		snapshot.People = append(snapshot.People, converted)
	})
	return snapshot, err
}

func (r snapshotReader) checkReservations(ctx context.Context, tx *tables.Tx, snapshot *legacy.Snapshot) error {
	if r.reservationGroup == "" {
		snapshot.Reservations = legacy.ReservationsNotKept
		snapshot.Notes = append(snapshot.Notes, "Reservations are not compared, since the group is set to off.")
		return nil
	}
	hasGroup, err := tx.HasGroup(ctx, r.reservationGroup)
	if err != nil || hasGroup {
		return err
	}
	snapshot.Reservations = legacy.ReservationsUnknown
	snapshot.Obstacles = append(snapshot.Obstacles, fmt.Sprintf("Cerebrum has no group %s, so lost reservations "+
		"cannot be found: name the right one in the configuration, or set it to off.", r.reservationGroup))
	return nil
}

// readDropped returns what the source maintains for each person in tables that we do not write.
func (r snapshotReader) readDropped(
	ctx context.Context, tx *tables.Tx, snapshot *legacy.Snapshot,
) (map[int64][]legacy.Dropped, error) {
	if r.source == plan.OurSource {
		return map[int64][]legacy.Dropped{}, nil
	}
	byPerson := map[int64][]legacy.Dropped{}
	for _, side := range []struct {
		table   tables.SideTable
		dropped legacy.Dropped
	}{
		{tables.Addresses, legacy.DroppedAddress},
		{tables.Employments, legacy.DroppedEmployment},
	} {
		if side.table == tables.Employments && tx.Site.Settings.WritesEmployments() {
			continue
		}
		ids, isKnown, err := tx.PersonsIn(ctx, side.table, r.source)
		if err != nil {
			return nil, err
		}
		if !isKnown {
			snapshot.Notes = append(snapshot.Notes, fmt.Sprintf("After the switch, nothing maintains %s. It is "+
				"unknown how many people that concerns, since the database user lacks SELECT on it.", side.table.Name))
		}
		for _, id := range ids {
			byPerson[id] = append(byPerson[id], side.dropped)
		}
	}
	return byPerson, nil
}

func (r snapshotReader) convert(person *plan.Person, site *plan.Site) *legacy.Person {
	id := func(kind string) string { return lenient.Clean(person.IDs[plan.Sourced{Source: r.source, Kind: kind}]) }
	name := func(variant string) string {
		return lenient.Clean(person.Names[plan.Sourced{Source: r.source, Kind: variant}])
	}
	out := &legacy.Person{Number: cmp.Or(id(r.numberType), fmt.Sprint("entity-", person.ID))}
	out.Date = r.day
	out.FirstName = name(plan.FirstName)
	out.LastName = name(plan.LastName)
	out.BirthDate = person.BirthDate
	out.Gender = intermediate.Gender(person.Gender)
	out.IDs.NationalID, _ = intermediate.NationalIDDigits(id(plan.NationalID))
	out.IDs.Passport = id(plan.Passport)
	out.Reserved = slices.Contains(person.Groups, r.reservationGroup)
	if initials := name("INITIALS"); initials != "" {
		out.Dropped = append(out.Dropped, legacy.Dropped{Field: "INITIALS", Value: initials})
	}

	for _, contact := range person.Contacts {
		if contact.Source == r.source {
			out.AddContact(contact.Kind, lenient.Clean(contact.Value))
		}
	}
	for _, title := range person.Titles {
		out.AddTitle(title.Kind, title.Language, lenient.Clean(title.Text))
	}
	for _, a := range person.Live(r.source) {
		out.AddAffiliation(intermediate.Affiliation{
			Role:     a.Role(),
			Stedkode: site.Units.Stedkode(a.Unit),
			Active:   true,
			Main:     r.source == plan.LegacySource && a.Precedence == legacyMainPrecedence,
		}, legacy.Origin{Added: a.Created})
	}
	for _, group := range person.Groups {
		if site.Settings.IsLeaderGroup(group) {
			stedkode := strings.TrimPrefix(group, string(site.Settings.LeaderGroupPrefix))
			out.LeaderOf = append(out.LeaderOf, intermediate.Stedkode(stedkode))
		}
	}
	return out
}
