package console_test

import (
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"dfoimport/hrimport/console"
	"dfoimport/hrimport/console/consoletest"
	. "dfoimport/internal/testenv"
)

func TestWhoGetsIn(t *testing.T) {
	f := newFixture(t)
	for user, want := range map[consoletest.User]string{
		{Name: "KARI@example.org"}:               operator + ", operator",
		{Name: viewer, IsOnlyInUserinfo: true}:   viewer + ", viewer",
		{Name: "student@example.org"}:            "has no role here",
		{Name: "\u212aari@example.org"}:          "has no role here",
		{Name: operator, HasOneFactor: true}:     "two factors",
		{Name: operator, Nonce: "another"}:       "for another sign-in",
		{Name: operator, Audience: "another-id"}: "is not valid",
	} {
		c := f.stranger()
		f.provider.QueueUser(user)
		Contains(t, c.do("GET /sign-in").body, want)
		Equal(t, want+": is in", c.do("GET /holds").status == http.StatusOK, strings.Contains(want, ", "))
	}
}

func TestASignInAsksForPKCEAndTwoFactorsAndIsBoundToItsBrowser(t *testing.T) {
	f := newFixture(t)
	c := f.stranger()
	var hops []*url.URL
	c.CheckRedirect = func(next *http.Request, _ []*http.Request) error {
		if hops = append(hops, next.URL); next.URL.Path == "/callback" {
			return http.ErrUseLastResponse
		}
		return nil
	}
	f.provider.QueueUser(consoletest.User{Name: operator})
	c.do("GET /sign-in?then=/holds")
	asked := hops[0].Query()
	Equal(t, "asked for", asked.Get("code_challenge_method")+" "+asked.Get("acr_values"), "S256 urn:mace:feide.no:auth:level:fad08:3")

	callback := "GET " + hops[1].RequestURI()
	Contains(t, f.stranger().do(callback).body, "not begun in this browser")
	Equal(t, "in its own", c.do(callback).address, "/holds")
}

func TestASignInLeadsToNoOtherSite(t *testing.T) {
	f := newFixture(t)
	for _, then := range []string{"//127.0.0.1:1", `/\127.0.0.1:1`, "http://127.0.0.1:1/"} {
		f.provider.QueueUser(consoletest.User{Name: viewer})
		Equal(t, then, f.stranger().do("GET /sign-in?then="+url.QueryEscape(then)).status, http.StatusOK)
	}
}

func TestASessionExpires(t *testing.T) {
	f := newFixture(t)
	idle, busy := f.signIn(viewer), f.signIn(viewer)
	var statuses []int
	for range 11 {
		f.console.MoveClock(59 * time.Minute)
		statuses = append(statuses, busy.do("GET /holds").status)
		if len(statuses) == 2 {
			Equal(t, "after two idle hours", idle.do("GET /holds").status, http.StatusUnauthorized)
		}
	}
	Equal(t, "hour by hour", statuses, append(slices.Repeat([]int{http.StatusOK}, 10), http.StatusUnauthorized))
}

func TestTheLinkWorksOnceAndTheCookieIsStrict(t *testing.T) {
	t.Parallel()
	c := console.New(console.Options{Config: console.Config{URL: "https://console.example.org"}})
	get := func(address string) *httptest.ResponseRecorder {
		recorder := httptest.NewRecorder()
		c.ServeHTTP(recorder, httptest.NewRequest(http.MethodGet, address, nil))
		return recorder
	}
	Equal(t, "no key", get("/enter").Code, http.StatusForbidden)
	Equal(t, "a wrong one", get("/enter?key=guess").Code, http.StatusForbidden)
	Contains(t, get(c.Link()).Header().Get("Set-Cookie"), "__Host-session=", "HttpOnly", "Secure", "SameSite=Lax")
	Equal(t, "again", get(c.Link()).Code, http.StatusForbidden)
}

func TestMistakesInTheConfiguration(t *testing.T) {
	t.Parallel()
	for want, edit := range map[string]func(*console.Config){
		"url: must be":             func(c *console.Config) { c.URL = "http://console.example.org" },
		"provider.issuer: must be": func(c *console.Config) { c.Provider.Issuer = "http://auth.example.org" },
		"provider.acr: may not":    func(c *console.Config) { c.Provider.ACR = "" },
		"client_id: is required":   func(c *console.Config) { c.Provider.ClientID = "" },
		"must have the role":       func(c *console.Config) { c.Users[dean] = console.User{Role: "admin"} },
		"an empty list of units":   func(c *console.Config) { c.Users[dean] = console.User{Role: "viewer", Units: []string{}} },
		"not the first digits":     func(c *console.Config) { c.Users[dean] = console.User{Role: "viewer", Units: []string{""}} },
		"is listed twice":          func(c *console.Config) { c.Users["KARI@example.org"] = users[viewer] },
	} {
		config := console.DefaultConfig()
		config.URL, config.Provider.ClientID, config.Users = "https://console.example.org", "id", maps.Clone(users)
		edit(&config)
		var mistakes []string
		config.Validate(func(key string, err error) { mistakes = append(mistakes, key+": "+err.Error()) })
		Equal(t, "mistakes besides "+want, len(mistakes), 1)
		Contains(t, strings.Join(mistakes, ""), want)
	}
}
