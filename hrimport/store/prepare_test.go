package store_test

import (
	"fmt"
	"sync"
	"testing"

	"dfoimport/hrimport/store"
	. "dfoimport/internal/testenv"
)

func TestADatabaseRefusesAnotherInstitutionAndANewerSchema(t *testing.T) {
	f := newFixture(t)
	Fails(t, f.store.Prepare(t.Context(), store.Preparation{Institution: "college"}), `belongs to the institution "university"`)
	Exec(t, f.url, `INSERT INTO goose_db_version (version_id, is_applied) VALUES (999, true)`)
	Fails(t, f.store.Prepare(t.Context(), store.Preparation{Institution: "university", MayUpgrade: true}), "a newer release")
}

func TestCopiesCanSetUpAnEmptyDatabaseTogether(t *testing.T) {
	t.Parallel()
	url := Database(t)
	var group sync.WaitGroup
	for i := range 4 {
		db := Must(store.Open(url))(t)
		defer db.Close()
		wanted := store.Preparation{Institution: "college", MayUpgrade: i%2 == 0}
		group.Go(func() { Equal(t, "error", fmt.Sprint(db.Prepare(t.Context(), wanted)), "<nil>") })
	}
	group.Wait()
}

func TestAnErrorNamesTheAction(t *testing.T) {
	f := newFixture(t)
	Exec(t, f.url, `DROP TABLE holds`)
	_, err := f.store.Holds(t.Context(), store.HoldFilter{})
	Fails(t, err, "read holds: ")
}
