package console_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/oauth2-proxy/mockoidc"

	"dfoimport/dfo/dfosim"
	"dfoimport/hrimport"
	"dfoimport/hrimport/compare/legacy/legacysim"
	"dfoimport/hrimport/console"
	"dfoimport/hrimport/console/consoletest"
	"dfoimport/hrimport/importer/importertest"
	"dfoimport/hrimport/ops"
	"dfoimport/intermediate"
	"dfoimport/internal/calendar"
	"dfoimport/internal/message"
	. "dfoimport/internal/testenv"
)

func TestMain(m *testing.M) { os.Exit(Run(m)) }

// The users. Everyone who has something to show is in faculty 11.
const (
	operator = "kari@example.org"
	viewer   = "ola@example.org"
	outsider = "viewer-of-12@example.org"
	dean     = "operator-of-12@example.org"
)

var users = map[string]console.User{
	operator: {Role: "operator"},
	viewer:   {Role: "viewer"},
	outsider: {Role: "viewer", Units: []string{"12"}},
	dean:     {Role: "operator", Units: []string{"12"}},
}

// surname is that of everyone in faculty 11. It would run if it were not kept as text.
const surname = `Hemmelig<script>alert(1)</script>`

type fixture struct {
	*importertest.Site
	t        *testing.T
	service  *ops.Service
	console  *console.Console
	provider *mockoidc.MockOIDC
	url      string
}

func newFixture(t *testing.T) *fixture {
	t.Helper()
	t.Parallel()
	f := &fixture{Site: importertest.New(t, 4), t: t, provider: consoletest.NewProvider(t)}
	f.service = &ops.Service{Store: f.Store, Importer: f.Importer, IsLongRunning: true}
	server := httptest.NewUnstartedServer(nil)
	f.url = "http://" + server.Listener.Addr().String()
	config := console.DefaultConfig()
	config.URL, config.Users = f.url, users
	config.Provider.Issuer = f.provider.Issuer()
	config.Provider.ClientID, config.Provider.ClientSecret = f.provider.ClientID, f.provider.ClientSecret
	config.Validate(func(key string, err error) { t.Errorf("%s: %v", key, err) })
	f.console = console.New(console.Options{Config: config, Service: f.service, Advise: func(text string, _ hrimport.Action) string { return text }})
	server.Config.Handler = f.console
	server.Start()
	t.Cleanup(server.Close)
	return f
}

// fill gives every page something about faculty 11: 1 ends soon and differs, 2 is held, and 3 has cases.
func (f *fixture) fill() {
	ctx, root := f.t.Context(), ops.Actor{User: "root", Role: ops.Operator}
	for id := range intermediate.ID(3) {
		f.DFO.Change(id+1, func(e *dfosim.Employee) { e.LastName, e.PrivateMobile = surname, "99887766" })
	}
	f.DFO.Change(1, func(e *dfosim.Employee) { e.End = calendar.Of(time.Now()).Add(5) })
	f.DFO.Change(4, func(e *dfosim.Employee) { e.Main[0].Unit = 10000011 })
	f.Sync()
	var dump strings.Builder
	Check(f.t, legacysim.WriteDump(&dump, []dfosim.Employee{dfosim.Hire(1)}))
	legacy := ops.LegacySide{Location: WriteFile(f.t, f.t.TempDir(), "dump.xml", dump.String())}
	for range 2 { // So that the report has a trend.
		Must(f.service.Compare(ctx, root, ops.CompareRequest{Legacy: legacy}))(f.t)
	}

	f.Importer.BrakeLimit = 0
	f.DFO.Remove(2)
	f.DFO.Change(3, func(e *dfosim.Employee) { e.Main[0].Unit = 10000077 })
	f.Sync()
	Exec(f.t, f.Database, `INSERT INTO cases VALUES (3, 'mail', 'cerebrum-mail-address', 'hemmelig', '')`)
	body := fmt.Appendf(nil, `{"id": 1, "uri": "dfo:ansatte", "nbf": "soon", "fnr": %q, "name": %q}`, dfosim.Hire(1).NationalID, surname)
	Check(f.t, f.Importer.Accept(ctx, []message.Message{{Body: body}, {Body: body}}))
}

// client is a browser that runs nothing.
type client struct {
	*http.Client
	f *fixture
}

type answer struct {
	status        int
	address, body string
	header        http.Header
}

func (f *fixture) stranger() *client {
	return &client{Client: &http.Client{Jar: Must(cookiejar.New(nil))(f.t)}, f: f}
}

func (f *fixture) signIn(name string) *client {
	f.t.Helper()
	c := f.stranger()
	f.provider.QueueUser(consoletest.User{Name: name})
	Equal(f.t, "signing in", c.do("GET /sign-in").status, http.StatusOK)
	return c
}

// do takes a method and an address, and perhaps a form after them.
func (c *client) do(line string, headers ...string) answer {
	t := c.f.t
	t.Helper()
	parts := append(strings.SplitN(line, " ", 3), "")
	request := Must(http.NewRequestWithContext(t.Context(), parts[0], c.f.url+parts[1], strings.NewReader(parts[2])))(t)
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	if len(headers) > 0 {
		request.Header.Set(headers[0], headers[1])
	}
	response, err := c.Do(request)
	Check(t, err)
	defer response.Body.Close()
	body := Must(io.ReadAll(response.Body))(t)
	return answer{status: response.StatusCode, address: response.Request.URL.RequestURI(), body: string(body), header: response.Header}
}

func (f *fixture) number(query string) string { return Query[string](f.t, f.Database, query)[0] }
