package store_test

import (
	"os"
	"testing"

	"dfoimport/hrimport/store"
	. "dfoimport/internal/testenv"
)

func TestMain(m *testing.M) { os.Exit(Run(m)) }

type fixture struct {
	t     *testing.T
	url   string
	store *store.Store
}

func newFixture(t *testing.T) *fixture {
	t.Helper()
	t.Parallel()
	f := &fixture{t: t, url: Database(t)}
	f.store = Must(store.Open(f.url))(t)
	t.Cleanup(f.store.Close)
	Check(t, f.store.Prepare(t.Context(), store.Preparation{Institution: "university"}))
	return f
}
