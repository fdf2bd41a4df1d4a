package e2e

import (
	"fmt"
	"net/http"
	"net/http/cookiejar"
	"strings"
	"syscall"
	"testing"

	"github.com/oauth2-proxy/mockoidc"

	"dfoimport/cmd/internal/sandbox"
	"dfoimport/dfo/dfosim"
	"dfoimport/dfo/dfotest"
	"dfoimport/hrimport/cerebrum/cerebrumtest"
	"dfoimport/hrimport/compare/legacy/legacysim"
	"dfoimport/hrimport/console/consoletest"
	"dfoimport/hrimport/store"
	"dfoimport/intermediate"
	"dfoimport/internal/servers"
	. "dfoimport/internal/testenv"
	"dfoimport/internal/testenv/browser"
)

// desk is a browser at the console of a running installation.
type desk struct {
	*installation
	*browser.Page
	t        *testing.T
	url      string
	cerebrum *cerebrumtest.Cerebrum
}

// newDesk signs in through a provider, as an operator.
func newDesk(t *testing.T) *desk {
	provider := consoletest.NewProvider(t)
	address, _ := servers.FreeAddress()
	d := &desk{t: t, url: "http://" + address, cerebrum: cerebrumtest.New(t, PlainDatabase(t))}
	settings := "brake: {limit: 0}\n" + consoleSettings(address, provider) + cerebrumSettings(d.cerebrum.URL, "[11]") + "\n"
	d.installation = install(t, &sandbox.Sandbox{Settings: settings})
	d.awaitReady(d.launch())
	d.startConsoleAt(address)

	d.Page = browser.New(t)
	d.Visit(d.url + "/holds")
	d.inspect("the sign-in")
	provider.QueueUser(consoletest.User{Name: "kari@example.org"})
	d.Follow("main a")
	Equal(t, "after the sign-in", d.Text("h1"), "Holds")
	return d
}

func consoleSettings(address string, provider *mockoidc.MockOIDC) string {
	return fmt.Sprintf(`console:
  url: http://%s
  provider: {issuer: %q, client_id: %q, client_secret: %q}
  users:
    kari@example.org: {role: operator}
    dekan@example.org: {role: operator, units: [11]}
`, address, provider.Issuer(), provider.ClientID, "plaintext:"+provider.ClientSecret)
}

func (i *installation) startConsoleAt(address string) {
	i.startConsole("--listen", address, "--require-provider")
	Eventually(i.tb, "the console listens", func() bool {
		response, err := http.Get("http://" + address)
		return err == nil && response.Body.Close() == nil
	})
}

func TestWithoutAProviderTheConsoleIsOnlyForWhoeverStartsIt(t *testing.T) {
	t.Parallel()
	i := install(t, &sandbox.Sandbox{})
	for _, flag := range []string{"--require-provider", "--listen=0.0.0.0:0", "--listen=:0"} {
		_, err := i.Run(t.Context(), "console", flag)
		Fails(t, err, "exit status 2", "no console.provider")
	}
	link := i.startConsole("--listen", "127.0.0.1:0")
	for _, want := range []int{http.StatusOK, http.StatusForbidden} {
		response, err := (&http.Client{Jar: Must(cookiejar.New(nil))(t)}).Get(link)
		Check(t, err)
		Check(t, response.Body.Close())
		Equal(t, "the link", response.StatusCode, want)
	}
}

func (i *installation) startConsole(args ...string) (link string) {
	console, link, err := i.StartConsole(i.tb.Context(), args...)
	Check(i.tb, err)
	i.tb.Cleanup(func() { Check(i.tb, console.Stop(syscall.SIGTERM)) })
	return link
}

// inspect tests the page for access by keyboard and by axe-core, on a desktop and on a phone.
func (d *desk) inspect(what string) {
	d.t.Helper()
	d.RequireTabOrder(what)
	for _, width := range []int64{390, 1280} {
		d.Resize(width, 900)
		d.RequireFit(fmt.Sprint(what, " at ", width))
		d.RequireAccessible(fmt.Sprint(what, " at ", width))
	}
}

func (d *desk) open(path, what string) {
	d.t.Helper()
	d.Visit(d.url + path)
	d.inspect(what)
}

func (d *desk) shows(selector string, parts ...string) {
	d.t.Helper()
	Contains(d.t, d.Text(selector), parts...)
}

func (d *desk) confirm() {
	d.t.Helper()
	d.Type("[name=why]", "A test")
	d.Enter()
}

// hire has employee 1 in Cerebrum from before, 2 with a namesake there, 3 coming, and 4 and 5 plain.
func (d *desk) hire() {
	var legacy []dfosim.Employee
	for id, name := range map[intermediate.ID]string{1: "Ås", 2: "Prøvestad", 3: "Kommer", 4: "Slutter", 5: "Flytter"} {
		e := dfosim.Hire(id)
		e.LastName = name
		switch id {
		case 1:
			e.End = today().Add(20)
		case 3:
			e.Start = today().Add(12)
		}
		d.DFO.Put(e)
		e.LastName = strings.ReplaceAll(name, "Slutter", "Gammel")
		legacy = append(legacy, e)
	}
	d.cerebrum.AddPerson("id DFO_SAP DFO_PID 1", "account ingvilda exchange_acc@uni", "aff FS STUDENT/aktiv 120000 300")
	d.cerebrum.AddPerson("born 1950-01-03 F", "name Cached FULL Ingvild Prøvestadt")
	d.installation.run("sync")
	d.installation.run("cutover", "apply")
	var dump strings.Builder
	Check(d.t, legacysim.WriteDump(&dump, legacy))
	_, err := d.Run(d.t.Context(), "compare", "--legacy", WriteFile(d.t, d.Dir, "dump.xml", dump.String()))
	Fails(d.t, err, "exit status 3")
}

func TestEachPageOfTheConsoleDoesItsJob(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	for _, path := range []string{"", "cases", "holds", "messages", "upcoming", "comparison", "audit"} {
		d.open("/"+path, "empty "+path)
	}
	d.hire()
	for _, job := range []func(){d.takeACall, d.releaseAHold, d.settleCases, d.mendAMessage, d.acceptADifference, d.lookAround, d.meetFailures} {
		job()
	}
}

func (d *desk) takeACall() {
	d.Visit(d.url)
	d.Type("#q", "ingvilda")
	d.Enter()
	d.inspect("a person")
	d.shows("#verdict", "Active on", "Whose move: nobody")
	d.shows("#sides", "STUDENT/aktiv@120000, from FS", "ingvilda", "***********")

	d.DFO.Change(1, func(e *dfosim.Employee) { e.Mobile = "90000002" })
	d.Follow("#fetch button")
	d.shows("#outcome", "(none) → +4790000002")
	d.shows(".history", "Import by kari@example.org")
	d.inspect("a fetch")
	d.Follow("[name=secret]")
	d.shows("#outcome", dfosim.Hire(1).NationalID)

	d.Visit(d.url)
	d.Type("#q", "ingvild")
	d.Enter()
	d.inspect("several people")
	d.Follow("[href='/people/3']")
	d.shows("#verdict", "Not active yet")
	d.inspect("someone who is coming")
}

func (d *desk) releaseAHold() {
	d.DFO.Remove(4)
	d.DFO.Change(5, func(e *dfosim.Employee) { e.Main[0].Unit = 10000077 })
	d.publish(sandbox.Event(4), sandbox.Event(5), `{"id": "Ola", "uri": "dfo:ansatte"}`, "<b>unreadable</b>")
	d.until("it is held", func(s store.Status) bool { return s.Held > 0 && s.Parked == 2 && s.Cases > 1 })
	d.open("/people/4", "someone who is held")
	d.shows("#sides", "has no such employee")
	d.open("/", "the start")
	d.Follow("#brake a")
	d.inspect("holds")
	d.shows("table", "Ingvild Slutter", "ANSATT")
	d.Follow(".tile .button")
	d.inspect("a confirmation")
	d.shows("h1", "Release 1 hold")
	d.confirm()
	d.shows("main", "The brake holds nothing")
	d.until("it is written", func(s store.Status) bool { return s.Unwritten == 0 })
	Contains(d.t, d.cerebrum.Facts(d.cerebrum.Holder(4), "aff")[0], "ended")
}

func (d *desk) settleCases() {
	d.open("/cases", "cases")
	d.Follow("#next")
	d.shows("main", "unknown-unit:10000077", "taken by kari@example.org")
	d.Follow("#next")
	d.shows("main", "cerebrum-may-exist-already:2", "Ingvild Prøvestadt")
	d.inspect("a case")
	d.Click("[name=same][value=none]")
	d.confirm()
	d.shows("#verdict", "Written to Cerebrum")

	Exec(d.t, d.Database, `INSERT INTO cases VALUES (1, 'mail', 'cerebrum-mail-address', 'ingvilda', '')`)
	d.Visit(d.url + "/cases")
	d.Follow(".case [formaction*=leave]")
	Lacks(d.t, d.Text("main"), "taken by")
	d.Visit(d.url + "/cases")
	d.Follow(".case [href*=close]")
	d.confirm()
	d.shows("#outcome", "Closed 1 case")
}

func (d *desk) mendAMessage() {
	d.open("/messages", "messages")
	d.Type("[name=state]", "parked")
	d.Follow("[name=list]")
	Equal(d.t, "the address", d.Evaluate("location.search"), "?state=parked")
	d.Follow("tbody a")
	d.inspect("a parked message")
	d.DFO.Put(dfosim.Hire(6))
	d.Evaluate(`document.querySelector("textarea").value = ""`)
	d.Type("textarea", sandbox.Event(6))
	d.confirm()
	d.until("the mended one is fetched", func(s store.Status) bool { return s.People == 6 && s.Parked == 1 })

	d.Visit(d.url + "/messages?state=parked")
	d.Follow("[href*=dismiss]")
	d.confirm()
	d.shows("main", "Dismissed 1 message", "No message matches")

	d.Visit(d.url + "/messages?since=1h&id=5")
	d.Follow("[href*=replay]")
	d.shows("main", "Replay 1 message?", "would fetch 1 employee")
	d.confirm()
	d.shows("table", "replay by kari@example.org")
}

func (d *desk) acceptADifference() {
	d.open("/comparison", "the comparison")
	d.shows("#answer", "Not ready to switch")
	d.Follow("[href*=last-name-differs].button")
	d.inspect("an acceptance")
	d.confirm()
	d.shows("main", "Accepted last-name-differs for Ingvild Slutter", "Ready to switch")
	d.Follow("[href*=report]")
	d.shows("#rows", "Ingvild Slutter")
	d.RequireAccessible("the report")
}

func (d *desk) lookAround() {
	d.open("/upcoming", "upcoming")
	d.Follow("[href*=starts]")
	d.shows("table", "Ingvild Kommer")
	Lacks(d.t, d.Text("table"), "Ingvild Ås")
	d.Visit(d.url)
	d.Follow(".days li:last-child a")
	d.inspect("changes")
	d.shows("table", "release by kari@example.org")
	d.open("/audit", "the audit log")
	d.shows("table", "reveal national id", "look", "compare accept", "A test")
}

func (d *desk) meetFailures() {
	d.DFO.SetFault(dfotest.Answer(500, ""))
	d.cerebrum.Exec(`ALTER TABLE person_name RENAME TO hidden`)
	d.Visit(d.url + "/people/1")
	d.Follow("#fetch button")
	d.shows("main", "DFØ could not be asked", "Active on", "cannot be read")
	d.inspect("DFØ and Cerebrum down")

	Exec(d.t, d.Database, `ALTER TABLE holds RENAME TO hidden`)
	d.open("/", "the database down")
	d.shows("main", "That did not work")
	d.Follow(".who button")
	d.shows("h1", "Sign in")
}
