package store_test

import (
	"testing"
	"time"

	"dfoimport/hrimport"
	"dfoimport/hrimport/store"
	"dfoimport/intermediate"
	. "dfoimport/internal/testenv"
)

const permit = "all"

func (f *fixture) queue(ids ...intermediate.ID) []store.Write {
	f.t.Helper()
	Check(f.t, f.store.QueueWrites(f.t.Context(), ids, 0))
	return f.due()
}

func (f *fixture) due() []store.Write { return Must(f.store.DueWrites(f.t.Context(), permit, 9))(f.t) }

func (f *fixture) finish(batch ...store.Finished) {
	f.t.Helper()
	Check(f.t, f.store.FinishWrites(f.t.Context(), permit, batch))
}

func TestARecordThatChangesDuringItsWriteIsWrittenAgain(t *testing.T) {
	f := newFixture(t)
	read := f.queue(1, 2)
	f.queue(1)
	f.finish(store.Finished{Write: read[0]}, store.Finished{Write: read[1]})
	Equal(t, "still queued", Query[int](t, f.url, `SELECT person FROM cerebrum_queue`), []int{1})
}

func TestAnOlderBatchPutsNoClosedCaseBack(t *testing.T) {
	f := newFixture(t)
	older := f.queue(1)[0]
	newer := f.due()[0]
	f.finish(store.Finished{Write: newer})
	f.finish(store.Finished{Write: older, Cases: []hrimport.Case{{Cause: "cerebrum-missing-unit", Subject: "110000"}}, RetryIn: time.Minute})
	Equal(t, "cases", Query[string](t, f.url, `SELECT cause FROM cases`), nil)
}
