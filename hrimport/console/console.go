// Package console is the web front end, for the help desk, HR and the operator. It parses a request, calls ops, and
// shows the result. Who may see or do what is for ops to say.
package console

import (
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"net/http"
	"strings"
	"time"

	"dfoimport/hrimport"
	"dfoimport/hrimport/ops"
	"dfoimport/intermediate"
)

const (
	// maxForm has room for a mended message of the largest size.
	maxForm = 4 << 20
	// pagePatience keeps a database that hangs from hanging the browser.
	pagePatience = 20 * time.Second
	policy       = "default-src 'none'; style-src 'self'; img-src data:"
	framePolicy  = "; frame-ancestors 'none'; base-uri 'none'; form-action 'self'"
)

// Options are what a console is made from.
type Options struct {
	Config
	Service     *ops.Service
	Institution string
	// Starter is whom the link signs in, if there is no provider.
	Starter ops.Actor
	// Advise words an action that only the command line can take.
	Advise func(text string, action hrimport.Action) string
}

// Console is an http.Handler.
type Console struct {
	Options
	handler  http.Handler
	sessions *sessions
	provider *provider
	link     link
}

// New needs the Config's URL also if there is no provider.
func New(options Options) *Console {
	options.URL = strings.TrimSuffix(options.URL, "/")
	c := &Console{Options: options, sessions: newSessions()}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /console.css", serveStyle)
	if c.HasProvider() {
		c.provider = &provider{Provider: c.Provider, redirectURL: c.URL + "/callback"}
		mux.Handle("GET /sign-in", c.open((*visit).beginSignIn))
		mux.Handle("GET /callback", c.open((*visit).finishSignIn))
	} else {
		c.link.key = rand.Text()
		mux.Handle("GET /enter", c.open((*visit).enterByLink))
	}
	for pattern, handle := range routes {
		mux.Handle(pattern, c.guarded(handle))
	}
	c.handler = http.NewCrossOriginProtection().Handler(mux)
	return c
}

// handler is what one route does. Its error is shown as a page, or cuts short a download that has begun.
type handler func(*visit) error

// routes are those that need a sign-in.
var routes = map[string]handler{
	"/":              (*visit).noSuchPage,
	"GET /{$}":       (*visit).start,
	"POST /filter":   (*visit).applyFilter,
	"POST /sign-out": (*visit).signOut,

	"GET /changes":     (*visit).changes,
	"GET /changes.csv": (*visit).changesCSV,

	"POST /search":                 (*visit).search,
	"GET /people":                  (*visit).matches,
	"GET /people.csv":              (*visit).matchesCSV,
	"GET /people/{id}":             (*visit).person,
	"GET /people/{id}/history.csv": (*visit).historyCSV,
	"POST /people/{id}/fetch":      (*visit).fetch,
	"POST /people/{id}/reveal":     (*visit).reveal,

	"GET /cases":         (*visit).cases,
	"GET /cases.csv":     (*visit).casesCSV,
	"POST /cases/take":   (*visit).takeCases,
	"POST /cases/leave":  (*visit).leaveCases,
	"POST /cases/next":   (*visit).takeNextCase,
	"POST /cases/answer": (*visit).answerCase,
	"GET /cases/close":   (*visit).confirmClose,
	"POST /cases/close":  (*visit).closeCases,

	"GET /holds":          (*visit).holds,
	"GET /holds.csv":      (*visit).holdsCSV,
	"GET /holds/release":  (*visit).confirmRelease,
	"POST /holds/release": (*visit).release,

	"GET /messages":                (*visit).messages,
	"GET /messages.csv":            (*visit).messagesCSV,
	"GET /messages/{number}":       (*visit).message,
	"POST /messages/{number}/mend": (*visit).mend,
	"GET /messages/replay":         (*visit).confirmReplay,
	"POST /messages/replay":        (*visit).replay,
	"GET /messages/dismiss":        (*visit).confirmDismiss,
	"POST /messages/dismiss":       (*visit).dismiss,

	"GET /upcoming":     (*visit).upcoming,
	"GET /upcoming.csv": (*visit).upcomingCSV,

	"GET /comparison":         (*visit).comparison,
	"GET /comparison.csv":     (*visit).comparisonCSV,
	"GET /comparison/report":  (*visit).comparisonReport,
	"GET /comparison/accept":  (*visit).confirmAccept,
	"POST /comparison/accept": (*visit).accept,

	"GET /audit":     (*visit).audit,
	"GET /audit.csv": (*visit).auditCSV,
}

func (c *Console) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	header := w.Header()
	header.Set("Content-Security-Policy", policy+framePolicy)
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Referrer-Policy", "same-origin")
	header.Set("Cross-Origin-Opener-Policy", "same-origin")
	header.Set("Cross-Origin-Resource-Policy", "same-origin")
	header.Set("Cache-Control", "no-store")
	if c.isSecure() {
		header.Set("Strict-Transport-Security", "max-age=31536000")
	}
	r.Body = http.MaxBytesReader(w, r.Body, maxForm)
	c.handler.ServeHTTP(w, r)
}

func (c *Console) isSecure() bool { return strings.HasPrefix(c.URL, "https:") }

// guarded lets only those through who are signed in.
func (c *Console) guarded(handle handler) http.Handler {
	return c.open(func(v *visit) error {
		v.token = v.cookie(sessionCookie)
		actor, isSignedIn := c.sessions.resume(v.token)
		if !isSignedIn {
			return v.askToSignIn()
		}
		v.actor = actor
		return handle(v)
	})
}

func (c *Console) open(handle handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		ctx, cancel := contextFor(r)
		defer cancel()
		v := &visit{Console: c, ctx: ctx, w: w, r: r}
		if err := r.ParseForm(); err != nil {
			v.fail(hrimport.Refuse(hrimport.Invalid, "the form cannot be read, or is over 4 MiB"))
			return
		}
		if err := handle(v); err != nil {
			v.fail(err)
		}
	})
}

// contextFor lets an action finish though the browser has left, and a download take its time.
func contextFor(r *http.Request) (context.Context, context.CancelFunc) {
	switch {
	case r.Method == http.MethodPost:
		return context.WithTimeout(context.WithoutCancel(r.Context()), time.Hour)
	case strings.HasSuffix(r.URL.Path, ".csv"):
		return context.WithCancel(r.Context())
	}
	return context.WithTimeout(r.Context(), pagePatience)
}

// trouble is the page for a request that was refused, or failed.
type trouble struct {
	ops.Notice
	IsOurs bool
}

var refusals = map[hrimport.Code]struct {
	status int
	title  string
}{
	hrimport.Invalid:   {http.StatusBadRequest, "That will not do"},
	hrimport.NotFound:  {http.StatusNotFound, "Not found"},
	hrimport.Conflict:  {http.StatusConflict, "Nothing was changed"},
	hrimport.Forbidden: {http.StatusForbidden, "Not allowed"},
}

func (v *visit) fail(err error) {
	page := trouble{Notice: ops.Notice{Text: sentence(intermediate.Scrub(err.Error()))}}
	status, title := http.StatusServiceUnavailable, "That did not work"
	if refusal, ok := errors.AsType[*hrimport.Error](err); ok {
		status, title = refusals[refusal.Code].status, refusals[refusal.Code].title
		page.Action = refusal.Remedy
	} else {
		slog.Warn("a request failed", "route", v.r.Pattern, "user", v.actor.User, "error", page.Text)
		page.IsOurs = true
	}
	if v.hasWritten {
		panic(http.ErrAbortHandler) // So that the browser does not take half a download for the whole.
	}
	v.status = status
	if err := show(v, "trouble", title, page); err != nil {
		http.Error(v.w, title, status)
	}
}

func (v *visit) noSuchPage() error {
	return hrimport.Refuse(hrimport.NotFound, "there is no such page")
}
