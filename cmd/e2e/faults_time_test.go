package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"dfoimport/cmd/internal/sandbox"
	"dfoimport/dfo/dfosim"
	"dfoimport/hrimport/store"
	"dfoimport/intermediate"
	. "dfoimport/internal/testenv"
)

// This file has the faults in which time goes wrong.

func (s *storm) restoreBackup() func() {
	return s.goBack(func() func() {
		restore := Backup(s.t, s.Database)
		beats := s.counter(`SELECT max(beats) FROM daemons`)
		atBackup := beats()
		Eventually(s.t, "the backup is no longer the present", func() bool { return beats() > atBackup })
		return restore
	})
}

// failOver swaps the server's files for an older copy of them, as a standby that lags would have.
func (s *storm) failOver() func() {
	data := filepath.Join(s.postgres.Dir, "data")
	standby := filepath.Join(s.postgres.Dir, "standby")
	return s.goBack(func() func() {
		Exec(s.t, s.postgres.URL, `ALTER SYSTEM SET restore_command = 'false'`)
		s.postgres.Kill()
		Check(s.t, exec.Command("cp", "-a", data, standby).Run())
		Check(s.t, s.postgres.Start(s.t.Context()))
		return func() {
			s.postgres.Kill()
			Check(s.t, os.RemoveAll(data))
			Check(s.t, os.Rename(standby, data))
			// Ending a recovery starts a new timeline, as a promotion does.
			Check(s.t, os.WriteFile(filepath.Join(data, "recovery.signal"), nil, 0o644))
			Check(s.t, s.postgres.Start(s.t.Context()))
		}
	})
}

// goBack lets people leave after a copy of the database is made, and then goes back to that copy while fetches
// are under way. The journal loses their messages, so those are not numbered.
func (s *storm) goBack(makeCopy func() (putBack func())) func() {
	s.quiet(func() {
		s.settle()
		putBack := makeCopy()
		var messages []string
		for id := dfosim.FirstID; id < dfosim.FirstID+20; id++ {
			s.DFO.Change(id, func(e *dfosim.Employee) { e.End, e.Secondary = today().Add(-1), nil })
			messages = append(messages, sandbox.Event(id))
		}
		s.publish(messages...)
		Eventually(s.t, "they have left", func() bool { return s.liveAmongFirst(20) == 0 })
		revivals := s.revivals()

		s.publish(messages...)
		wentBack := time.Now()
		putBack()
		s.until("a daemon has synced", func(status store.Status) bool { return status.LastSync.After(wentBack) })
		s.settle()
		Equal(s.t, "leavers who are back in Cerebrum", s.liveAmongFirst(20), 0)
		Equal(s.t, "affiliations given back meanwhile", s.revivals(), revivals)
	})
	return func() {}
}

func (s *storm) liveAmongFirst(count intermediate.ID) int {
	return len(s.cerebrum.Lines(`
		SELECT person_id FROM person_affiliation_source JOIN entity_external_id ON entity_id = person_id
		WHERE deleted_date IS NULL AND id_type = code('entity_external_id', 'DFO_PID') AND external_id < $1`,
		(dfosim.FirstID + count).String()))
}

func (s *storm) revivals() []string {
	return s.cerebrum.Lines(`
		SELECT count(*) FROM change_log JOIN change_type USING (change_type_id)
		WHERE category = 'person_aff_src' AND type <> 'remove'`)
}

func (s *storm) jumpClock() func() {
	SetClock(s.t, s.Database, time.Now().AddDate(0, 0, 200))
	return func() {
		late := s.counter(`SELECT count(*) FROM people WHERE (record::json->>'date')::date > $1`)
		Equal(s.t, "records made for a day that has not come", late(today()), 0)
		SetClock(s.t, s.Database, time.Now())
	}
}
