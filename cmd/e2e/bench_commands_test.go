package e2e

import (
	"cmp"
	"context"
	"encoding/xml"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"dfoimport/cmd/internal/sandbox"
	"dfoimport/dfo/dfosim"
	"dfoimport/dfo/dfotest"
	"dfoimport/hrimport/compare/legacy/legacysim"
	"dfoimport/internal/health"
	. "dfoimport/internal/testenv"
	"dfoimport/internal/testenv/browser"
)

// timed runs a command as a benchmark of its own, and returns the file with its output. The steps build on
// each other, so one that -bench leaves out is still run.
func (i *installation) timed(b *testing.B, name string, people int, args ...string) string {
	path := filepath.Join(i.Dir, name)
	output := Must(os.Create(path))(b)
	defer output.Close()
	var stderr strings.Builder
	command := i.Command(b.Context(), args...)
	command.Stdout, command.Stderr = output, &stderr
	start, memory := time.Now(), 0.0
	Check(b, command.Start())
	stopWatching := Background(b, func(ctx context.Context) {
		for health.Sleep(ctx, 5*time.Millisecond) {
			memory = max(memory, peakMB(command.Process.Pid))
		}
	})
	err := command.Wait()
	seconds := time.Since(start).Seconds()
	if stopWatching(); err != nil && command.ProcessState.ExitCode() != 3 {
		b.Fatalf("%s: %v\n%s", name, err, &stderr)
	}
	figures := map[string]float64{"s": seconds, "MB": memory}
	if people > 0 {
		figures["people/s"] = float64(people) / seconds
	}
	b.Run(name, func(b *testing.B) { report(b, figures) })
	return path
}

// baseline times the least that the command beside it must do.
func baseline(b *testing.B, name string, work func()) {
	start := time.Now()
	work()
	seconds := time.Since(start).Seconds()
	b.Run(name, func(b *testing.B) { report(b, map[string]float64{"s": seconds}) })
}

func forSizes(b *testing.B, run func(*testing.B, []dfosim.Employee)) {
	for _, size := range []int{10_000, 100_000} {
		b.Run(fmt.Sprint(size), func(b *testing.B) { run(b, invent(size)) })
	}
}

func BenchmarkCommands(b *testing.B) {
	forSizes(b, func(b *testing.B, employees []dfosim.Employee) {
		size, someone := len(employees), employees[len(employees)/2]
		i := install(b, &sandbox.Sandbox{DFO: dfotest.New(employees...)})
		records := i.timed(b, "convert", size, i.convertArguments()...)
		baseline(b, "bare-parse-of-listings", func() {
			for _, name := range []string{"ansatte.json", "stillinger.json"} {
				Equal(b, "valid", jsontext.Value(Must(os.ReadFile(filepath.Join(i.Dir, name)))(b)).IsValid(), true)
			}
		})
		baseline(b, "bare-download-of-listings", i.downloadListings)
		i.timed(b, "sync-first", size, "sync")
		i.timed(b, "sync-again", size, "sync")
		i.timed(b, "remap", size, "remap")
		i.timed(b, "check", size, "check")
		i.timed(b, "export", size, "export")
		baseline(b, "bare-select-of-records", func() { Query[string](b, i.Database, `SELECT record FROM people`) })

		var dump strings.Builder
		Check(b, legacysim.WriteDump(&dump, employees))
		legacy := WriteFile(b, i.Dir, "sap2bas.xml", dump.String())
		baseline(b, "bare-parse-of-dump", func() {
			tokens := xml.NewDecoder(strings.NewReader(dump.String()))
			for err := error(nil); err == nil; {
				_, err = tokens.RawToken()
			}
		})
		i.timed(b, "compare-records-json", size, "compare", "--legacy", legacy, "--records", records, "--json")
		page := i.timed(b, "compare-store.html", size, "compare", "--legacy", legacy, "--format", "html")
		timePage(b, page, someone.ID.String())

		i.timed(b, "replay-file", 0, "replay", WriteFile(b, i.Dir, "bodies", strings.Repeat(strings.Join(events(employees), "\n")+"\n", 10)))
		// The daemon would have worked off the replay, and PostgreSQL have vacuumed since.
		Exec(b, i.Database, `TRUNCATE work`)
		Exec(b, i.Database, `VACUUM ANALYZE`)
		i.timed(b, "compare-out", size, "compare", "--legacy", legacy, "--out", filepath.Join(i.Dir, "reports"))
		i.timed(b, "profile-draft", size, "profile", "draft", filepath.Join(i.Dir, "draft"), "--legacy", legacy)
		i.addVersions(9)
		i.timed(b, "history", 0, "history", someone.ID.String())
		i.timed(b, "explain-past", 0, "explain", someone.ID.String(), "--date", today().Add(-45).String())
		i.timed(b, "export-past", size, "export", "--date", today().Add(-45).String())
		i.timed(b, "export-all", 0, "export", "--id", someone.ID.String(), "--all")
		i.timed(b, "upcoming", 0, "upcoming", "--csv")
		i.timed(b, "cases-of-a-unit", 0, "cases", "--unit", "11", "--csv")
		i.timed(b, "status", 0, "status")
		i.timed(b, "explain-number", 0, "explain", someone.ID.String())
		i.timed(b, "explain-national-id", 0, "explain", cmp.Or(someone.NationalID, someone.Passport))
		i.DFO.Change(someone.ID, func(e *dfosim.Employee) { e.LastName = "Enestående" })
		i.timed(b, "import", 0, "import", someone.ID.String())
		i.timed(b, "explain-name", 0, "explain", "enestående")
		i.timed(b, "journal-id", 0, "journal", "--id", someone.ID.String())
		i.timed(b, "journal-error", 0, "journal", "--error", "500")
		i.timed(b, "wakeups", 0, "wakeups")
		i.timed(b, "cases", 0, "cases")
		i.timed(b, "holds", 0, "holds")
	})
}

// addVersions gives everyone some earlier versions, ten days apart.
func (i *installation) addVersions(count int) {
	Exec(i.tb, i.Database, `
		INSERT INTO versions (id, person, created_at, cause, record, source) OVERRIDING SYSTEM VALUE
		SELECT -n, person, created_at - n * interval '10 days', cause, record, source FROM versions, generate_series(1, $1) n
		ON CONFLICT DO NOTHING`, count)
	Exec(i.tb, i.Database, `VACUUM ANALYZE`)
}

func timePage(b *testing.B, path, search string) {
	page := browser.New(b)
	start := time.Now()
	page.Open(path)
	page.Text("#rows summary")
	opened := time.Now()
	page.Type("[name=q]", search)
	Contains(b, page.Text("#rows"), search)
	figures := map[string]float64{
		"s-to-open": opened.Sub(start).Seconds(), "ms-per-key": time.Since(opened).Seconds() * 1000 / float64(len(search)),
		"file-MB": float64(Must(os.Stat(path))(b).Size()) / 1e6,
	}
	b.Run("browser", func(b *testing.B) { report(b, figures) })
}
