package store_test

import (
	"errors"
	"sync"
	"testing"

	"dfoimport/hrimport/store"
	"dfoimport/intermediate"
	. "dfoimport/internal/testenv"
)

type id = intermediate.ID

func record(person id, name string, units ...intermediate.Stedkode) store.NewRecord {
	r := &intermediate.Record{Format: intermediate.Format, ID: person, LastName: name}
	for _, unit := range units {
		r.Affiliations = append(r.Affiliations, intermediate.Affiliation{Stedkode: unit})
	}
	return store.NewRecord{Record: r, Source: []byte("{}"), IsNewVersion: true}
}

func (f *fixture) update(person id, change func(*store.Batch) error) error {
	ticket, err := f.store.NextTicket(f.t.Context())
	if err != nil {
		return err
	}
	return f.store.UpdatePeople(f.t.Context(), []store.Fetch{{ID: person, Ticket: ticket}}, change)
}

func (f *fixture) save(records ...store.NewRecord) {
	f.t.Helper()
	for _, next := range records {
		Check(f.t, f.update(next.Record.ID, func(batch *store.Batch) error { return batch.SaveRecord(next) }))
	}
}

func (f *fixture) ids(filter store.PeopleFilter) []id {
	f.t.Helper()
	return Must(f.store.IDs(f.t.Context(), filter))(f.t)
}

func TestNothingIsSavedAfterAnErrorOrInAPreview(t *testing.T) {
	f := newFixture(t)
	Fails(t, f.update(1, func(batch *store.Batch) error {
		Check(t, batch.SaveRecord(record(1, "Dikt")))
		Check(t, batch.Audit(t.Context(), store.Operation{}, nil))
		return errors.New("changed my mind")
	}), "changed my mind")
	Check(t, f.store.PreviewPeople(t.Context(), []store.Fetch{{ID: 1}}, func(batch *store.Batch) error {
		return batch.SaveRecord(record(1, "Dikt"))
	}))
	rows := `SELECT 1 FROM people UNION ALL SELECT 1 FROM fetches UNION ALL SELECT 1 FROM audit`
	Equal(t, "rows", Query[int](t, f.url, rows), nil)
}

func TestUpdatesOfOnePersonSeeEachOther(t *testing.T) {
	f := newFixture(t)
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() {
			err := f.update(1, func(batch *store.Batch) error {
				name := ""
				if stored, err := intermediate.Decode(batch.People[0].Record); err == nil {
					name = stored.LastName
				}
				return batch.SaveRecord(record(1, name+"x"))
			})
			Equal(t, "error", err, nil)
		})
	}
	group.Wait()
	Equal(t, "name", Query[string](t, f.url, `SELECT name FROM people`), []string{"xxxxxxxx"})
}

func TestPeopleAreFoundByPresentAndEarlierUnits(t *testing.T) {
	f := newFixture(t)
	f.save(record(1, "Dikt", "110000"), record(1, "Dikt", "120000", "131100"), record(2, "Dikt", "141100"))
	Equal(t, "now in 11", f.ids(store.PeopleFilter{Who: store.Who{Units: []string{"11"}}}), nil)
	Equal(t, "ever in 11", f.ids(store.PeopleFilter{Who: store.Who{EverIn: []string{"11"}}}), []id{1})
	Equal(t, "now in 13 or 14", f.ids(store.PeopleFilter{Who: store.Who{Units: []string{"13", "1411"}}}), []id{1, 2})
	Equal(t, "a prefix is not a pattern", f.ids(store.PeopleFilter{Who: store.Who{Units: []string{"%"}}}), nil)
}

func TestANameIsFoundHoweverItIsSpelled(t *testing.T) {
	f := newFixture(t)
	f.save(record(1, "Pål Øystein Łukasz"), record(2, "Per"))
	for _, spelling := range []string{"Pål", "pal", "PAAL", "oystein", "Oeystein", "lukasz, pål"} {
		Equal(t, spelling, f.ids(store.PeopleFilter{Text: spelling}), []id{1})
	}
	Equal(t, "no letters", f.ids(store.PeopleFilter{Text: "%"}), nil)
}
