package cerebrum

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"dfoimport/hrimport"
	"dfoimport/hrimport/cerebrum/plan"
	"dfoimport/hrimport/cerebrum/tables"
	"dfoimport/hrimport/store"
	"dfoimport/intermediate"
)

// Leftover is a live SAP affiliation in a unit where nothing maintains it any more.
type Leftover struct {
	Person      int64                 `json:"person_id"`
	Name        string                `json:"name"`
	Affiliation string                `json:"affiliation"`
	Stedkode    intermediate.Stedkode `json:"stedkode"`
	Why         string                `json:"why"`
	// NeedsAPerson is false if it will end by itself.
	NeedsAPerson bool `json:"needs_a_person"`

	place      plan.Place
	nationalID string
}

// refreshLeftovers brings their cases up to date, and returns them.
func (w *Writer) refreshLeftovers(ctx context.Context) ([]Leftover, error) {
	progress, err := ReadProgress(ctx, w.store)
	if err != nil {
		return nil, err
	}
	var leftovers []Leftover
	err = w.db.Read(ctx, func(tx *tables.Tx) (err error) {
		leftovers, err = w.findLeftovers(ctx, tx, progress.cutover(tx.Site))
		return err
	})
	if err != nil {
		return nil, err
	}

	var cases []hrimport.Case
	for _, l := range leftovers {
		if !l.NeedsAPerson {
			continue
		}
		detail := fmt.Sprintf("person %d %s, %s: %s", l.Person, l.Name, l.Affiliation, l.Why)
		cases = append(cases, hrimport.Case{Cause: plan.Leftover, Subject: string(l.Stedkode), Detail: detail})
	}
	return leftovers, w.store.ReplaceCases(ctx, store.LeftoverOrigin, store.CasesByPerson{0: cases})
}

func (w *Writer) findLeftovers(ctx context.Context, tx *tables.Tx, cutover plan.Cutover) ([]Leftover, error) {
	if len(cutover.RetireAfter) == 0 {
		return nil, nil
	}
	ids, err := tx.LiveAt(ctx, plan.LegacySource, slices.Collect(maps.Keys(cutover.RetireAfter)))
	if err != nil {
		return nil, err
	}
	enrolled, err := w.store.EnrolledIDs(ctx)
	if err != nil {
		return nil, err
	}
	var leftovers []Leftover
	err = eachPerson(ctx, tx, ids, func(person *plan.Person) {
		employee, _ := intermediate.ParseID(person.Number()) // Someone without a number is not enrolled.
		_, isEnrolled := slices.BinarySearch(enrolled, employee)
		leftovers = append(leftovers, leftoversOf(person, isEnrolled, tx.Site, cutover)...)
	})
	if err != nil {
		return nil, err
	}
	return leftovers, w.excuseTheComing(ctx, leftovers)
}

// excuseTheComing is for those whom the legacy import let in earlier than we do.
func (w *Writer) excuseTheComing(ctx context.Context, leftovers []Leftover) error {
	var nationalIDs []string
	for _, l := range leftovers {
		nationalIDs = append(nationalIDs, l.nationalID)
	}
	coming, err := w.store.ComingUnits(ctx, nationalIDs)
	for i, l := range leftovers {
		if l.NeedsAPerson && slices.Contains(coming[l.nationalID], l.Stedkode) {
			leftovers[i].NeedsAPerson = false
			leftovers[i].Why = "DFØ has them coming; ours replaces it when they start"
		}
	}
	return err
}

func leftoversOf(person *plan.Person, isEnrolled bool, site *plan.Site, cutover plan.Cutover) []Leftover {
	var leftovers []Leftover
	for _, a := range person.Live(plan.LegacySource) {
		afterDays, isRetired := cutover.RetireAfter[a.Unit]
		if !isRetired {
			continue
		}
		leftover := Leftover{
			Person:      person.ID,
			Name:        intermediate.Scrub(person.NameFrom(plan.CachedSource)),
			Affiliation: strings.TrimSuffix(a.Role().String(), "/"),
			Stedkode:    site.Units.Stedkode(a.Unit),
			place:       a.Place,
			nationalID:  person.IDs[plan.Sourced{Source: plan.LegacySource, Kind: plan.NationalID}],
		}
		switch {
		case cutover.IsLegacyRunning(a, site.Today):
			leftover.Why = "the legacy import still maintains it"
		case isEnrolled && person.HasHadOursAt(a.Place):
			leftover.Why = fmt.Sprintf("replaced; ends once we have maintained the person for %d days", afterDays)
		default:
			leftover.Why = "nothing replaces it"
			leftover.NeedsAPerson = true
		}
		leftovers = append(leftovers, leftover)
	}
	return leftovers
}

// eachPerson visits persons in the order of ids, and holds only some of them at a time.
func eachPerson(ctx context.Context, tx *tables.Tx, ids []int64, visit func(*plan.Person)) error {
	for batch := range slices.Chunk(ids, 5000) {
		people, err := tx.People(ctx, batch)
		if err != nil {
			return err
		}
		for _, id := range batch {
			if person := people[id]; person != nil {
				visit(person)
			}
		}
	}
	return nil
}
