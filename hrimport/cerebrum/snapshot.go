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
		Kind:           r.kind,
		Grace:          legacy.Window,
		Units:          map[intermediate.Stedkode]bool{},
		NoReservations: r.reservationGroup == "",
		NoLeaders:      tx.Site.Settings.LeaderGroupPrefix == "",
	}
	for _, stedkode := range tx.Site.Units.Stedkoder() {
		snapshot.Units[stedkode] = true
	}
	var err error
	if snapshot.Taken, err = tx.Now(ctx); err != nil {
		return nil, err
	}
	hasGroup, err := tx.HasGroup(ctx, r.reservationGroup)
	if err != nil {
		return nil, err
	}
	if !hasGroup && r.reservationGroup != "" {
		snapshot.Warning = fmt.Sprintf("Cerebrum has no group %s, so lost reservations cannot be found: "+
			"name the right one in the configuration.", r.reservationGroup)
	}

	ids, err := tx.PersonsOf(ctx, r.source, r.numberType)
	if err != nil {
		return nil, err
	}
	if len(ids) == 0 {
		return nil, fmt.Errorf("nobody has the source system %s", r.source)
	}
	err = eachPerson(ctx, tx, ids, func(person *plan.Person) {
		snapshot.People = append(snapshot.People, r.convert(person, tx.Site))
	})
	return snapshot, err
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
		out.Active = true
		out.Affiliations = append(out.Affiliations, intermediate.Affiliation{
			Role:     a.Role(),
			Stedkode: site.Units.Stedkode(a.Unit),
			Active:   true,
			Main:     r.source == plan.LegacySource && a.Precedence == legacyMainPrecedence,
		})
	}
	for _, group := range person.Groups {
		if site.Settings.IsLeaderGroup(group) {
			stedkode := strings.TrimPrefix(group, string(site.Settings.LeaderGroupPrefix))
			out.LeaderOf = append(out.LeaderOf, intermediate.Stedkode(stedkode))
		}
	}
	return out
}
