package console_test

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"dfoimport/dfo/dfosim"
	"dfoimport/hrimport/console"
	"dfoimport/hrimport/store"
	. "dfoimport/internal/testenv"
)

type routeCase struct {
	route, request string
	// The statuses for a viewer of another unit, an operator of another unit, a viewer and an operator.
	statuses [4]int
	// names means that those who may see it find someone in faculty 11 by name.
	names bool
}

var (
	forAll       = [4]int{200, 200, 200, 200}
	forTheirUnit = [4]int{404, 404, 200, 200}
	forOperators = [4]int{403, 200, 403, 200}
	forTheirOwn  = [4]int{403, 404, 403, 200}
	// byFilter is for an action on messages, which first looks at them.
	byFilter = [4]int{404, 404, 403, 200}
)

// routeCases are in an order in which each still has something to act on.
var routeCases = []routeCase{
	{"/", "GET /nothing", [4]int{404, 404, 404, 404}, false},
	{"GET /{$}", "GET /", forAll, false},
	{"POST /filter", "POST /filter list=/holds&unit=11&kind=", forAll, true},
	{"GET /changes", "GET /changes", forAll, true},
	{"GET /changes.csv", "GET /changes.csv", forAll, true},
	{"POST /search", "POST /search q=FNR", forTheirUnit, true},
	{"GET /people", "GET /people?q=ingvild", forAll, true},
	{"GET /people.csv", "GET /people.csv?id=1&id=4", forAll, true},
	{"GET /people/{id}", "GET /people/1", forTheirUnit, true},
	{"GET /people/{id}/history.csv", "GET /people/1/history.csv", forTheirUnit, false},
	{"POST /people/{id}/fetch", "POST /people/1/fetch", forTheirUnit, true},
	{"POST /people/{id}/reveal", "POST /people/3/reveal secret=national+id", forTheirOwn, false},
	{"GET /cases", "GET /cases", forAll, true},
	{"GET /cases.csv", "GET /cases.csv?unit=11", forAll, true},
	{"POST /cases/take", "POST /cases/take", forTheirOwn, false},
	{"POST /cases/leave", "POST /cases/leave", forTheirOwn, false},
	{"POST /cases/next", "POST /cases/next", forTheirOwn, false},
	{"POST /cases/answer", "POST /cases/answer?case=unknown-unit:10000077 same=none&why=x", [4]int{403, 404, 403, 400}, false},
	{"GET /cases/close", "GET /cases/close", forTheirOwn, false},
	{"POST /cases/close", "POST /cases/close why=x", forTheirOwn, false},
	{"GET /holds", "GET /holds", forAll, true},
	{"GET /holds.csv", "GET /holds.csv", forAll, true},
	{"GET /holds/release", "GET /holds/release?kind=access", forTheirUnit, true},
	{"POST /holds/release", "POST /holds/release?id=2&through=99999&count=1 why=x", forTheirOwn, false},
	{"GET /messages", "GET /messages", forAll, false},
	{"GET /messages.csv", "GET /messages.csv", forAll, true},
	{"GET /messages/{number}", "GET /messages/PARKED", forTheirUnit, true},
	{"POST /messages/{number}/mend", `POST /messages/PARKED/mend body={"id":1,"uri":"dfo:ansatte"}`, forTheirOwn, false},
	{"GET /messages/dismiss", "GET /messages/dismiss?state=parked", byFilter, false},
	{"POST /messages/dismiss", "POST /messages/dismiss?state=parked why=x", byFilter, false},
	{"GET /messages/replay", "GET /messages/replay?since=1d", byFilter, false},
	{"POST /messages/replay", "POST /messages/replay?since=1d why=x", byFilter, false},
	{"GET /upcoming", "GET /upcoming", forAll, true},
	{"GET /upcoming.csv", "GET /upcoming.csv?unit=11", forAll, true},
	{"GET /comparison", "GET /comparison", forAll, true},
	{"GET /comparison.csv", "GET /comparison.csv", forAll, true},
	{"GET /comparison/report", "GET /comparison/report", forAll, true},
	{"GET /comparison/report", "GET /comparison/report?unit=11", [4]int{403, 403, 200, 200}, true},
	{"GET /comparison/accept", "GET /comparison/accept?DIFFERENCE", [4]int{403, 400, 403, 200}, false},
	{"POST /comparison/accept", "POST /comparison/accept?DIFFERENCE why=x", [4]int{403, 400, 403, 200}, false},
	{"GET /audit", "GET /audit", forOperators, false},
	{"GET /audit.csv", "GET /audit.csv", forOperators, false},
	{"POST /sign-out", "POST /sign-out", [4]int{401, 401, 401, 401}, false},
}

func TestEveryRouteAsEveryone(t *testing.T) {
	f := newFixture(t)
	f.fill()
	fnr := dfosim.Hire(1).NationalID
	placeholders := strings.NewReplacer("FNR", fnr, "PARKED", f.number(`SELECT min(id) FROM journal`),
		"DIFFERENCE", "person=dfo:1&difference=last-name-differs&seen="+f.number(`SELECT max(id) FROM comparisons`))
	stranger := f.stranger()
	names := []string{outsider, dean, viewer, operator}
	clients := map[string]*client{}
	for _, name := range names {
		clients[name] = f.signIn(name)
	}

	tried := map[string]bool{}
	for _, c := range routeCases {
		tried[c.route] = true
		request := placeholders.Replace(c.request)
		got := stranger.do(request)
		Equal(t, request+" as nobody", got.status, http.StatusUnauthorized)
		Lacks(t, got.body, "Hemmelig")
		if strings.HasPrefix(request, "POST") {
			Equal(t, request+" from another site", clients[operator].do(request, "Sec-Fetch-Site", "cross-site").status, http.StatusForbidden)
		}

		for i, name := range names {
			got := clients[name].do(request)
			Equal(t, request+" as "+name, got.status, c.statuses[i])
			Lacks(t, got.address+got.body, fnr, "99887766")
			Contains(t, got.header.Get("Content-Security-Policy"), "default-src 'none'", "frame-ancestors 'none'")
			if !strings.Contains(c.route, ".csv") {
				Lacks(t, got.body, "<script>alert")
			}
			if isOfAnotherUnit := len(users[name].Units) > 0; isOfAnotherUnit || c.names {
				Equal(t, request+" names someone in 11 to "+name, strings.Contains(strings.ToLower(got.body), "hemmelig"), !isOfAnotherUnit)
			}
		}
	}
	for _, route := range console.Routes() {
		Equal(t, route+" is tried", tried[route], true)
	}
	Equal(t, "what those of another unit have done", f.number(`SELECT count(*) FROM audit WHERE real_user LIKE '%-of-12@%'`), "0")
}

func TestTheStartCountsOnlyTheUsersPeople(t *testing.T) {
	f := newFixture(t)
	f.fill()
	Contains(t, f.signIn(viewer).do("GET /").body, "The brake holds", "2 messages", "1 case", "<b>6</b>")
	theirs := f.signIn(outsider).do("GET /").body
	Contains(t, theirs, "No case is open, and no message is parked", "<b>1</b>")
	Lacks(t, theirs, "The brake holds")
}

func TestNoAddressHasANationalID(t *testing.T) {
	f := newFixture(t)
	fnr := dfosim.Hire(1).NationalID
	f.DFO.Change(2, func(e *dfosim.Employee) { e.NationalID = fnr })
	f.Sync()
	c := f.signIn(viewer)
	Equal(t, "two who share one", c.do("POST /search q="+fnr).address, "/people?id=1&id=2")
	refused := c.do("POST /filter list=/holds&value=" + fnr)
	Equal(t, "a filter", refused.address+" "+http.StatusText(refused.status), "/filter Bad Request")
	Equal(t, "a filter for another site", c.do("POST /filter list="+url.QueryEscape("//example.org")).address, "/")
}

func TestARevealedValueIsShownOnceAndAudited(t *testing.T) {
	f := newFixture(t)
	f.fill()
	c := f.signIn(operator)
	shown := c.do("POST /people/1/reveal secret=private+mobile").body
	Contains(t, shown, "99887766")
	Lacks(t, shown, dfosim.Hire(1).NationalID)
	Lacks(t, c.do("GET /people/1").body, "99887766")
	Equal(t, "audited", Query[string](t, f.Database, `SELECT trim(action || ' ' || detail) FROM audit WHERE real_user = $1 ORDER BY id`, operator),
		[]string{"reveal private mobile", "look", "look"})
}

func TestAReleaseTakesNothingThatCameSince(t *testing.T) {
	f := newFixture(t)
	f.fill()
	c := f.signIn(operator)
	shown := f.number(`SELECT max(number) FROM holds`)
	f.DFO.Remove(1)
	f.Sync()
	Contains(t, c.do("GET /holds/release?kind=access&through="+shown).body, "Release 1 hold of the kind access?")
	Equal(t, "more than were counted", c.do("POST /holds/release?kind=access&through=99999&count=1").status, http.StatusConflict)
	Equal(t, "without a confirmation", c.do("POST /holds/release?kind=access").status, http.StatusBadRequest)
	c.do("POST /holds/release?kind=access&count=1&through=" + shown)
	Equal(t, "active", []bool{f.Record(1).Active, f.Record(2).Active}, []bool{true, false})
}

func TestClosingTakesNothingThatCameSince(t *testing.T) {
	f := newFixture(t)
	f.fill()
	c := f.signIn(operator)
	Contains(t, c.do("GET /cases/close").body, `action="/cases/close?count=1"`)
	Exec(t, f.Database, `INSERT INTO cases VALUES (4, 'mail', 'cerebrum-mail-address', 'annen', '')`)
	Equal(t, "status", c.do("POST /cases/close?count=1").status, http.StatusConflict)
}

func TestTakingAllLeavesAColleagueTheirs(t *testing.T) {
	f := newFixture(t)
	f.fill()
	Exec(t, f.Database, `INSERT INTO cases VALUES (4, 'mail', 'cerebrum-mail-address', 'annen', '')`)
	f.signIn(operator).do("POST /cases/take")
	colleague := f.signIn(dean)
	colleague.do("POST /cases/take")
	colleague.do("POST /cases/leave")
	Equal(t, "owners", Query[string](t, f.Database, `SELECT DISTINCT owner FROM case_owners`), []string{operator})
	Lacks(t, colleague.do("GET /audit").body, "unknown-unit")
}

func TestAnAcceptanceIsOfTheComparisonThatWasSeen(t *testing.T) {
	f := newFixture(t)
	f.fill()
	request := "POST /comparison/accept?person=dfo:1&difference=last-name-differs&seen=999999 why=x"
	Equal(t, "status", f.signIn(operator).do(request).status, http.StatusConflict)
}

func TestAConsoleWithAnOldProfileFetchesNobody(t *testing.T) {
	f := newFixture(t)
	f.Sync()
	Must(f.Store.Announce(t.Context(), store.Daemon{ID: "a", Profile: "newer"}))(t)
	refused := f.signIn(viewer).do("POST /people/1/fetch")
	Contains(t, refused.body, "another profile than the console")
}
