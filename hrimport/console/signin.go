package console

import (
	"crypto/rand"
	"crypto/subtle"
	"log/slog"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/oauth2"

	"dfoimport/hrimport"
	"dfoimport/hrimport/ops"
)

const (
	sessionCookie = "session"
	attemptCookie = "attempt"
	// attemptLife is how long someone may take at the provider.
	attemptLife = 15 * time.Minute
)

// cookieName keeps other hosts from setting the cookie. On loopback it keeps two consoles' cookies apart.
func (c *Console) cookieName(name string) string {
	if c.isSecure() {
		return "__Host-" + name
	}
	return "dfoimport-" + name + "-" + c.URL[strings.LastIndexAny(c.URL, ":/")+1:]
}

func (v *visit) cookie(name string) string {
	cookie, err := v.r.Cookie(v.cookieName(name))
	if err != nil {
		return ""
	}
	return cookie.Value
}

// setCookie deletes it if life is negative.
func (v *visit) setCookie(name, value string, life time.Duration) {
	//nolint:gosec // It is Secure wherever the console is not on loopback.
	http.SetCookie(v.w, &http.Cookie{
		Name: v.cookieName(name), Value: value, Path: "/", MaxAge: int(life.Seconds()), HttpOnly: true, Secure: v.isSecure(),
		// Strict would lose it on the way back from the provider, and on a link from a ticket.
		SameSite: http.SameSiteLaxMode,
	})
}

// door is the page for someone who is not signed in.
type door struct {
	HasProvider bool
	Then        string
}

func (v *visit) askToSignIn() error {
	page := door{HasProvider: v.HasProvider(), Then: "/"}
	if v.r.Method == http.MethodGet {
		page.Then = v.r.URL.RequestURI()
	}
	v.status = http.StatusUnauthorized
	return show(v, "door", "Sign in", page)
}

func (v *visit) admit(actor ops.Actor, then string) error {
	slog.Info("signed in", "user", actor.User)
	v.sessions.end(v.cookie(sessionCookie))
	v.setCookie(sessionCookie, v.sessions.begin(actor), 0)
	return v.redirect(then)
}

func (v *visit) signOut() error {
	v.sessions.end(v.token)
	v.setCookie(sessionCookie, "", -time.Second)
	return v.redirect("/")
}

// link signs in whoever started a console that has no provider.
type link struct {
	key    string
	isUsed atomic.Bool
}

// Link works once. It is for a console without a provider.
func (c *Console) Link() string { return c.URL + "/enter?key=" + c.link.key }

func (v *visit) enterByLink() error {
	if !isSameSecret(v.text("key"), v.link.key) || v.link.isUsed.Swap(true) {
		return hrimport.Refuse(hrimport.Forbidden, "the link works only once. Start the console again for a new one")
	}
	return v.admit(v.Starter, "/")
}

func isSameSecret(given, wanted string) bool {
	return wanted != "" && subtle.ConstantTimeCompare([]byte(given), []byte(wanted)) == 1
}

// attempt is a sign-in that is under way. The browser keeps it, so that nobody can fill our memory with them.
type attempt struct{ state, nonce, verifier, then string }

func (a attempt) encode() string {
	return url.Values{"state": {a.state}, "nonce": {a.nonce}, "verifier": {a.verifier}, "then": {a.then}}.Encode()
}

func decodeAttempt(cookie string) attempt {
	values, _ := url.ParseQuery(cookie) // What cannot be read matches no state.
	return attempt{state: values.Get("state"), nonce: values.Get("nonce"), verifier: values.Get("verifier"), then: values.Get("then")}
}

func (v *visit) beginSignIn() error {
	begun := attempt{state: rand.Text(), nonce: rand.Text(), verifier: oauth2.GenerateVerifier(), then: v.text("then")}
	address, err := v.provider.signInAddress(v.ctx, begun)
	if err != nil {
		return err
	}
	v.setCookie(attemptCookie, begun.encode(), attemptLife)
	http.Redirect(v.w, v.r, address, http.StatusSeeOther)
	return nil
}

func (v *visit) finishSignIn() error {
	begun := decodeAttempt(v.cookie(attemptCookie))
	v.setCookie(attemptCookie, "", -time.Second)
	if !isSameSecret(v.text("state"), begun.state) {
		return hrimport.Refuse(hrimport.Forbidden, "this sign-in was not begun in this browser, or took too long. Try again")
	}
	if v.text("code") == "" {
		return hrimport.Refuse(hrimport.Forbidden, "the provider did not sign you in")
	}
	id, err := v.provider.identify(v.ctx, begun, v.text("code"))
	if err != nil {
		return err
	}
	actor := v.Config.actor(id)
	if actor.Role == 0 {
		slog.Warn("refused a sign-in", "user", id)
		return hrimport.Refuse(hrimport.Forbidden, "you are %s, who has no role here. Ask whoever runs dfoimport for one", id)
	}
	return v.admit(actor, begun.then)
}
