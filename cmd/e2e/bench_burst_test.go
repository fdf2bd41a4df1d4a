package e2e

import (
	"io"
	"net/http"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"dfoimport/cmd/internal/sandbox"
	"dfoimport/dfo/dfosim"
	"dfoimport/dfo/dfotest"
	"dfoimport/intermediate"
	"dfoimport/internal/gateway"
	. "dfoimport/internal/testenv"
)

// downloadListings is the baseline of a sync and of a burst. It fetches the four one after another.
func (i *installation) downloadListings() {
	for _, resource := range []string{"ansatte", "stillinger", "ansatte", "stillinger"} {
		request := Must(http.NewRequest(http.MethodGet, i.GatewayURL+"/lonn/v1/"+resource+"/v2", nil))(i.tb)
		request.Header.Set(gateway.KeyHeader, dfosim.Key)
		response, err := http.DefaultClient.Do(request)
		Check(i.tb, err)
		Must(io.Copy(io.Discard, response.Body))(i.tb)
		Check(i.tb, response.Body.Close())
	}
}

type burstCase struct {
	name                  string
	people, perSecond     int
	latency, listingDelay time.Duration
}

func (c burstCase) fault(onListing func()) dfotest.Fault {
	limit := dfotest.RateLimit(c.perSecond)
	return func(w http.ResponseWriter, r dfotest.Request) bool {
		if c.perSecond > 0 && limit(w, r) {
			return true
		}
		if r.ID == 0 {
			onListing()
			return dfotest.Latency(c.latency+c.listingDelay)(w, r)
		}
		return dfotest.Latency(c.latency)(w, r)
	}
}

// BenchmarkBurst announces everyone twice. The first time they are new. The second time nothing has changed,
// so that a second look follows. Each time runs from the daemon's start until no work is left.
func BenchmarkBurst(b *testing.B) {
	for _, c := range []burstCase{
		{name: "200ms", people: 20_000, latency: 200 * time.Millisecond},
		{name: "200ms-and-5s-listings", people: 20_000, latency: 200 * time.Millisecond, listingDelay: 5 * time.Second},
		{name: "10-a-second", people: 10_000, latency: 20 * time.Millisecond, perSecond: 10},
		{name: "100000", people: 100_000, latency: 20 * time.Millisecond},
	} {
		b.Run(c.name, func(b *testing.B) {
			employees := invent(c.people)
			i := install(b, &sandbox.Sandbox{DFO: dfotest.New(employees...), DFOSettings: "  concurrency: 64"})
			baseline(b, "bare-download-of-listings", i.downloadListings)
			for round, name := range []string{"new", "unchanged"} {
				figures := i.timeBurst(c, employees, intermediate.ID(round+1))
				b.Run(name, func(b *testing.B) { report(b, figures) })
			}
		})
	}
}

// timeBurst also announces one new hire, as soon as the listings are asked for.
func (i *installation) timeBurst(c burstCase, employees []dfosim.Employee, newHire intermediate.ID) map[string]float64 {
	var isListingAsked atomic.Bool
	i.DFO.SetFault(c.fault(func() { isListingAsked.Store(true) }))
	i.DFO.Requests.Store(0)
	daemon, start := i.backlog(events(employees))

	Eventually(i.tb, "the listings are asked for", isListingAsked.Load)
	i.DFO.Put(dfosim.Hire(newHire))
	sent := time.Now()
	i.publish(sandbox.Event(newHire))
	stored := i.counter(`SELECT count(*) FROM fetches WHERE id = $1`)
	poll(20*time.Millisecond, func() bool { return stored(newHire) == 1 })
	oneMessage := time.Since(sent)

	hasWork := i.counter(`SELECT count(*) FROM (SELECT FROM work LIMIT 1) w`)
	poll(100*time.Millisecond, func() bool {
		return hasWork() == 0 && metric(i.tb, daemon, `dfoimport_messages_total{state="accepted"}`) > float64(c.people)
	})
	seconds := time.Since(start).Seconds()

	// The minute until the second look is skipped.
	Exec(i.tb, i.Database, `UPDATE second_looks SET due_at = now()`)
	looking := time.Now()
	hasLooks := i.counter(`SELECT count(*) FROM (SELECT FROM second_looks UNION ALL SELECT FROM work LIMIT 1) w`)
	poll(100*time.Millisecond, func() bool { return hasLooks() == 0 })

	figures := map[string]float64{
		"s":             seconds,
		"people/s":      float64(c.people) / seconds,
		"requests-each": float64(i.DFO.Requests.Load()) / float64(c.people),
		"s-one-message": oneMessage.Seconds(),
		"s-second-look": time.Since(looking).Seconds(),
		"MB":            peakMB(daemon.Process.Pid),
	}
	Check(i.tb, daemon.Stop(syscall.SIGTERM))
	return figures
}
