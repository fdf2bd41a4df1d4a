package e2e

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"dfoimport/cmd/internal/sandbox"
	"dfoimport/dfo/dfosim"
	"dfoimport/dfo/dfotest"
	"dfoimport/hrimport/compare/legacy/legacysim"
	"dfoimport/hrimport/console/consoletest"
	"dfoimport/internal/servers"
	. "dfoimport/internal/testenv"
)

func BenchmarkConsole(b *testing.B) {
	employees := invent(100_000)
	provider := consoletest.NewProvider(b)
	address, _ := servers.FreeAddress()
	i := install(b, &sandbox.Sandbox{DFO: dfotest.New(employees...), Settings: consoleSettings(address, provider)})
	i.fillForTheConsole(employees)
	i.startConsoleAt(address)

	someone := Query[string](b, i.Database, `SELECT max(id) FROM people WHERE units[1] LIKE '11%'`)[0]
	record := employees[len(employees)/2]
	for _, user := range []string{"kari", "dekan"} {
		client := &http.Client{Jar: Must(cookiejar.New(nil))(b)}
		provider.QueueUser(consoletest.User{Name: user + "@example.org"})
		timeRequest(b, client, "http://"+address+"/sign-in")
		for _, page := range []string{
			"", "people/" + someone, "people?q=" + url.QueryEscape(record.LastName), "changes", "cases", "cases?unit=11",
			"holds", "messages", "messages?id=" + someone, "messages?state=parked", "messages?state=pending", "messages?error=json",
			"messages?until=1h", "upcoming", "audit", "audit?id=" + someone, "comparison",
		} {
			var times []float64
			for range 5 {
				times = append(times, timeRequest(b, client, "http://"+address+"/"+page))
			}
			slices.Sort(times)
			name := fmt.Sprint(user, "/", cmp.Or(strings.ReplaceAll(page, "/", "-"), "start"))
			b.Run(name, func(b *testing.B) { report(b, map[string]float64{"median-ms": times[2], "max-ms": times[4]}) })
		}
	}
}

// fillForTheConsole gives everyone ten messages and ten versions. A hundredth are held, and as many have a case.
func (i *installation) fillForTheConsole(employees []dfosim.Employee) {
	i.run("sync")
	var dump strings.Builder
	Check(i.tb, legacysim.WriteDump(&dump, employees))
	_, _ = i.Run(i.tb.Context(), "compare", "--legacy", WriteFile(i.tb, i.Dir, "dump.xml", dump.String())) // Ready or not.
	i.run("replay", WriteFile(i.tb, i.Dir, "bodies", strings.Repeat(strings.Join(events(employees), "\n")+"\n", 10)))
	for n := 0; n < len(employees); n += 100 {
		i.DFO.Remove(employees[n].ID)
		i.DFO.Change(employees[n+1].ID, func(e *dfosim.Employee) { e.Main[0].Unit = 10000100 + n%30 })
	}
	_, _ = i.Run(i.tb.Context(), "sync") // It ends with holds.
	Exec(i.tb, i.Database, `TRUNCATE work; UPDATE journal SET state = 'parked', reason = 'not JSON' WHERE id % 10000 = 0`)
	i.addVersions(9)
}

func timeRequest(b *testing.B, client *http.Client, address string) (milliseconds float64) {
	start := time.Now()
	response, err := client.Get(address)
	Check(b, err)
	defer response.Body.Close()
	Must(io.Copy(io.Discard, response.Body))(b)
	Equal(b, address, response.StatusCode, http.StatusOK)
	return time.Since(start).Seconds() * 1000
}
