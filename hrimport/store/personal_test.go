package store

import (
	"slices"
	"testing"

	. "dfoimport/internal/testenv"
)

func TestEveryTableWithAPersonIsErasedFrom(t *testing.T) {
	t.Parallel()
	url := Database(t)
	s := Must(Open(url))(t)
	t.Cleanup(s.Close)
	Check(t, s.Prepare(t.Context(), Preparation{Institution: "university"}))
	for _, table := range Query[string](t, url, `
		SELECT DISTINCT table_name FROM information_schema.columns JOIN pg_tables ON tablename = table_name
		WHERE table_schema = 'public' AND column_name IN ('person', 'employee', 'subject')`) {
		isListed := slices.ContainsFunc(personalTables, func(p personalTable) bool { return p.name == table })
		Equal(t, table+" is among personalTables", isListed, true)
	}
}
