package dfo_test

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"dfoimport/dfo"
	"dfoimport/dfo/dfosim"
	"dfoimport/dfo/dfotest"
	"dfoimport/intermediate"
	"dfoimport/internal/calendar"
	"dfoimport/internal/gateway"
	. "dfoimport/internal/testenv"
)

var today = calendar.MustParse("2027-01-04")

func connect(t *testing.T, simulator *dfotest.DFO, adjust ...func(*dfo.Config)) *dfo.Client {
	t.Helper()
	server := httptest.NewServer(simulator)
	t.Cleanup(server.Close)
	config := dfotest.Config(server.URL + "/lonn/v1/")
	for _, change := range adjust {
		change(&config)
	}
	return dfo.NewClient(config, Must(dfotest.Profile("university"))(t))
}

func TestFetchAsksForBothDaysWithEachResourcesKey(t *testing.T) {
	mover := dfosim.Hire(1)
	mover.Main = append(mover.Main, dfosim.Job{Position: 2, Start: today.Add(3)})
	mover.Secondary = []dfosim.Job{{Position: 3}, {Position: 3}, {Position: 99999999}}
	simulator := dfotest.New(mover)
	var mu sync.Mutex
	var seen []string
	simulator.SetFault(func(w http.ResponseWriter, r dfotest.Request) bool {
		mu.Lock()
		defer mu.Unlock()
		seen = append(seen, r.HTTP.URL.Path+" "+r.HTTP.Header.Get("Dato")+" "+r.HTTP.Header.Get(gateway.KeyHeader))
		simulator.Respond(w, r.Question)
		return true
	})
	client := connect(t, simulator, func(c *dfo.Config) {
		c.APIKey, c.Positions = "a", dfo.Endpoint{Path: "/other/stillinger/v2/", APIKey: "b"}
	})
	Must(client.Fetch(t.Context(), 1, today))(t)
	slices.Sort(seen)
	Equal(t, "requests", seen, []string{
		"/lonn/v1/ansatte/v2/1 2027-01-04 a", "/lonn/v1/ansatte/v2/1 2027-01-10 a", "/lonn/v1/other/stillinger/v2/2 2027-01-10 b",
		"/lonn/v1/other/stillinger/v2/3 2027-01-04 b", "/lonn/v1/other/stillinger/v2/30000001 2027-01-04 b",
	})
}

func TestOnlyDFOsOwn404MeansGone(t *testing.T) {
	simulator := dfotest.New(dfosim.Hire(1))
	client := connect(t, simulator, func(c *dfo.Config) { c.Timeout = time.Second })
	Equal(t, "an unknown id is gone", Must(client.Fetch(t.Context(), 2, today))(t).IsGone(), true)
	simulator.SetFault(dfotest.Answer(404, `{"standard": {"faultText": "IKKE ANSATT 00000001"}}`))
	Equal(t, "a longer text is gone", Must(client.Fetch(t.Context(), 1, today))(t).IsGone(), true)

	one := dfosim.Hire(1).JSON(today)
	for want, faults := range map[string][]dfotest.Fault{
		"not DFØ's own": {
			dfotest.Answer(404, `{"message": "No context-path"}`), dfotest.Answer(404, `{"standard": {"faultText": "UBESATT STILLING"}}`),
			dfotest.Answer(404, `{"standard": {"faultText": "IKKE ANSATT"}}`, 30000001),
			func(w http.ResponseWriter, _ dfotest.Request) bool {
				http.Error(w, `{"standard": {"faultText": "IKKE ANSATT"}}`, http.StatusNotFound)
				return true
			},
		},
		"exactly that one": {
			dfotest.Answer(200, `{"ansatt": []}`), dfotest.Answer(200, `{"ansatt": [null]}`), dfotest.Answer(200, `{"ansatt": [`+one+`,`+one+`]}`),
			dfotest.Answer(200, `{"ansatt": `+dfosim.Hire(2).JSON(today)+`}`), dfotest.Answer(200, `{"stilling": []}`, 30000001),
		},
		`with the key "ansatt"`: {dfotest.Answer(200, `{}`)},
		"not JSON":              {dfotest.Answer(200, `<html>Log in</html>`)},
		"cut short":             {dfotest.Answer(200, `{"ansatt": [`+one)},
		"limit of 4 MiB":        {dfotest.Answer(200, strings.Repeat(" ", 5<<20))},
		"answered 401":          {dfotest.Answer(401, `{"standard": {"faultText": "IKKE ANSATT"}}`)},
		"no whole answer":       {dfotest.Drip, dfotest.Latency(time.Hour)},
		"answered 302": {func(w http.ResponseWriter, r dfotest.Request) bool {
			http.Redirect(w, r.HTTP, "/login", http.StatusFound)
			return true
		}},
		"as of 2027-01-10: answered 500": {func(w http.ResponseWriter, r dfotest.Request) bool {
			return r.Day != today && dfotest.Answer(500, "")(w, r)
		}},
	} {
		for _, fault := range faults {
			simulator.SetFault(fault)
			_, err := client.Fetch(t.Context(), 1, today)
			Fails(t, err, want)
			Lacks(t, err.Error(), dfosim.Hire(1).NationalID, dfosim.Key)
		}
	}
}

func TestRequestsStayWithinTheLimits(t *testing.T) {
	simulator := dfotest.New()
	var inFlight, excess atomic.Int64
	simulator.SetFault(func(w http.ResponseWriter, r dfotest.Request) bool {
		if inFlight.Add(1) > 3 {
			excess.Add(1)
		}
		defer inFlight.Add(-1)
		return dfotest.Latency(20*time.Millisecond)(w, r)
	})
	fetchTwenty := func(client *dfo.Client) {
		var group sync.WaitGroup
		for id := range intermediate.ID(20) {
			group.Go(func() { _, _ = client.Fetch(t.Context(), id+1, today) })
		}
		group.Wait()
	}
	fetchTwenty(connect(t, simulator, func(c *dfo.Config) { c.Concurrency = 3 }))
	Equal(t, "requests beyond the concurrency", excess.Load(), 0)
	Equal(t, "requests", simulator.Requests.Load(), 40)

	start := time.Now()
	fetchTwenty(connect(t, simulator, func(c *dfo.Config) { c.RequestsPerSecond = 100 }))
	Equal(t, "40 requests at 100 a second are spread out", time.Since(start) >= 390*time.Millisecond, true)
}

func TestARequestIsRepeatedAfterAShortRetryAfter(t *testing.T) {
	simulator := dfotest.New(dfosim.Hire(1))
	client := connect(t, simulator)
	simulator.SetFault(func(w http.ResponseWriter, r dfotest.Request) bool {
		simulator.SetFault(nil)
		w.Header().Set("Retry-After", "1")
		return dfotest.Answer(503, "")(w, r)
	})
	start := time.Now()
	Equal(t, "holders", Must(client.Holders(t.Context(), 30000001, today))(t), []intermediate.ID{1})
	Equal(t, "it waited", time.Since(start) >= time.Second, true)
	Equal(t, "holders of a vacant position", Must(client.Holders(t.Context(), 8, today))(t), nil)
}

func TestAKeyForAnotherURLIsNotTakenUp(t *testing.T) {
	client := connect(t, dfotest.New(dfosim.Hire(1)))
	other := dfotest.Config("http://other.invalid")
	other.APIKey = "for another gateway"
	client.TakeKeys(other)
	Must(client.Fetch(t.Context(), 1, today))(t)
}

// endless repeats a text for ever.
type endless string

func (e endless) Read(p []byte) (int, error) {
	return copy(p, strings.Repeat(string(e), len(p)/len(e))), nil
}

func TestAnEndlessListingIsRefusedEarly(t *testing.T) {
	for start, c := range map[string]struct{ repeated, want string }{
		`{"ansatt": [`:                       {"0,", "over 1000 records that cannot be used"},
		`{"ansatt": [{},`:                    {"{},", "over 1000 records that cannot be used"},
		`{"ansatt": [null,`:                  {"null,", "over 500000 elements"},
		`{"ansatt": [{"fornavn": "`:          {"x", "over the limit of 4 MiB"},
		`{"ansatt": [{"tilleggsstilling": [`: {"{},", "over the limit of 4 MiB"},
	} {
		_, err := dfo.ReadEmployees(io.MultiReader(strings.NewReader(start), bufio.NewReader(endless(c.repeated))), &dfo.Profile{})
		Fails(t, err, c.want)
	}
}

func TestASnapshotHoldsOnlyWhatIsUsed(t *testing.T) {
	employee, colleague := dfosim.Hire(1), dfosim.Hire(2)
	colleague.Main, employee.Title = employee.Main, employee.NationalID
	employee.Raw = map[string]string{"annenId": `[{"idType": "05", "idNr": "LICENCE"}, {"idType": "02", "idNr": "X77", "idLand": "SE"}]`, "fdato": "[]"}
	snapshot := Must(connect(t, dfotest.New(employee, colleague)).Fetch(t.Context(), 1, today))(t)
	stored := Must(snapshot.Encode())(t)
	Contains(t, string(stored), employee.NationalID, "X77", "u1@example.org")
	Lacks(t, string(stored), "Skjultgata", "Fabelvik", "prove@example.org", "23000000", "LICENCE", "00000002")
	Equal(t, "decoded and encoded again", string(Must(Must(dfo.DecodeSnapshot(stored))(t).Encode())(t)), string(stored))
	Lacks(t, string(Must(snapshot.Masked().Encode())(t)), employee.NationalID, "X77")
}

func TestABadRecordInAListingCostsOnlyItself(t *testing.T) {
	listing := Must(dfo.ReadEmployees(strings.NewReader(`{"count": 7, "ansatt": [{"id": 1}, null, "text", {"id": "x"}, {"id": 2}, {"id": 2},
		{"id": 3, "fornavn": "A"}, {"id": "003", "fornavn": "B"}]}`), &dfo.Profile{}))(t)
	Equal(t, "ids", listing.IDs(), []intermediate.ID{1, 2})
	Contains(t, fmt.Sprint(listing.Faults), "number 2 is skipped", "number 3 is skipped", "ansatt 3 is skipped: it is listed twice")
}

func TestACensusEqualsSingleFetches(t *testing.T) {
	employees := dfosim.Invent(400, 7, today)
	simulator := dfotest.New(employees...)
	client := connect(t, simulator)
	census := Must(client.Census(t.Context(), today))(t)
	Equal(t, "requests", simulator.Requests.Load(), 4)
	for _, employee := range employees {
		listed, complete := census.Snapshot(employee.ID)
		Equal(t, "complete", complete, true)
		fetched := Must(client.Fetch(t.Context(), employee.ID, today))(t)
		Equal(t, employee.ID.String(), string(Must(listed.Encode())(t)), string(Must(fetched.Encode())(t)))
	}
}
