package console

import (
	"bytes"
	"cmp"
	"embed"
	"fmt"
	"html/template"
	"io/fs"
	"net/http"
	"net/url"
	"path"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"dfoimport/hrimport"
	"dfoimport/hrimport/compare/report"
	"dfoimport/hrimport/ops"
	"dfoimport/internal/calendar"
	"dfoimport/internal/words"
)

var (
	//go:embed layout.html pages
	sources embed.FS
	//go:embed console.css
	style string

	pages = parsePages()
)

func parsePages() map[string]*template.Template {
	layout := template.Must(template.New("layout.html").Funcs(template.FuncMap{
		"clock":    calendar.Clock,
		"count":    words.Count,
		"people":   words.People,
		"period":   period,
		"sentence": sentence,
		"link":     func(path string, query ...string) string { return addressOf(path, nil, query...) },
	}).ParseFS(sources, "layout.html"))

	files, _ := fs.Glob(sources, "pages/*.html") // It fails only for a bad pattern.
	byName := map[string]*template.Template{}
	for _, file := range files {
		name := strings.TrimSuffix(path.Base(file), ".html")
		byName[name] = template.Must(template.Must(layout.Clone()).ParseFS(sources, file))
	}
	return byName
}

func serveStyle(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Cache-Control", "max-age=600")
	http.ServeContent(w, r, "console.css", time.Time{}, strings.NewReader(report.Look+style))
}

// view is what a template is given: the page's own data, in the frame that all pages have.
type view[T any] struct {
	frame
	Page T
}

type frame struct {
	visit   *visit
	Title   string
	Outcome *outcome
}

// show renders the whole page before it sends any of it.
func show[T any](v *visit, name, title string, page T) error {
	var body bytes.Buffer
	f := frame{visit: v, Title: title, Outcome: v.sessions.swapOutcome(v.token, nil)}
	if err := pages[name].Execute(&body, view[T]{frame: f, Page: page}); err != nil {
		return err
	}
	v.w.Header().Set("Content-Type", "text/html; charset=utf-8")
	v.w.WriteHeader(cmp.Or(v.status, http.StatusOK))
	_, _ = body.WriteTo(v.w) // The browser has left, and there is nobody to tell.
	return nil
}

// Actor has no user before the sign-in.
func (f frame) Actor() ops.Actor { return f.visit.actor }

// Institution is the profile's name for it.
func (f frame) Institution() string { return f.visit.Institution }

// IsOperator decides which buttons are shown, and nothing more.
func (f frame) IsOperator() bool { return f.visit.actor.Role >= ops.Operator }

// Query is the filter, as it was typed.
func (f frame) Query() url.Values { return f.visit.r.URL.Query() }

// With returns another path with the same filter. It takes names and values to change.
func (f frame) With(path string, changes ...string) string {
	return f.visit.sameFilter(path, changes...)
}

// Here is this page's own address.
func (f frame) Here() string { return f.visit.r.URL.RequestURI() }

type tab struct {
	Name, Path string
	IsCurrent  bool
}

// Tabs are the navigation.
func (f frame) Tabs() []tab {
	names := []string{"Cases", "Holds", "Messages", "Upcoming", "Comparison"}
	if f.IsOperator() {
		names = append(names, "Audit")
	}
	here := f.visit.r.URL.Path
	tabs := []tab{{Name: "Start", Path: "/", IsCurrent: here == "/"}}
	for _, name := range names {
		path := "/" + strings.ToLower(name)
		tabs = append(tabs, tab{Name: name, Path: path, IsCurrent: strings.HasPrefix(here, path)})
	}
	return tabs
}

// advice is a text, with a link to where its action is taken if the console has such a place.
type advice struct{ Text, Address, Label string }

// Advice words an action as a link, or else as the command that an operator would run.
func (f frame) Advice(text string, action hrimport.Action) advice {
	a := advice{Text: sentence(text)}
	switch action.Verb {
	case hrimport.Fetch:
		a.Address, a.Label = "/people/"+url.PathEscape(action.Target)+"#fetch", "Go to Fetch now"
	case hrimport.ListCases, hrimport.AnswerCase, hrimport.CloseCase:
		a.Address, a.Label = addressOf("/cases", nil, "case", action.Target), "Go to the cases"
	case hrimport.ListHolds, hrimport.Release:
		a.Address, a.Label = addressOf("/holds", nil, "id", action.Target), "Go to the holds"
	case hrimport.ListFailing:
		a.Address, a.Label = addressOf("/messages", nil, "state", string(hrimport.Pending)), "See what waits"
	default:
		a.Text = f.visit.Advise(a.Text, action)
	}
	return a
}

// Plain is for a text whose action is right beside it.
func (f frame) Plain(text string) advice { return advice{Text: text} }

// piece is a part of an advice's text.
type piece struct {
	Text      string
	IsCommand bool
}

// Pieces sets apart what is between backticks.
func (a advice) Pieces() []piece {
	var pieces []piece
	for i, text := range strings.Split(a.Text, "`") {
		pieces = append(pieces, piece{Text: text, IsCommand: i%2 == 1})
	}
	return pieces
}

func period(from, through calendar.Date) string {
	switch {
	case from.IsZero() && through.IsZero():
		return "without dates"
	case through.IsZero():
		return "from " + from.String()
	case from.IsZero():
		return "through " + through.String()
	}
	return from.String() + " to " + through.String()
}

// sentence makes one of a text that is worded as an error.
func sentence(text string) string {
	if text == "" {
		return ""
	}
	first, size := utf8.DecodeRuneInString(text)
	return fmt.Sprintf("%c%s.", unicode.ToUpper(first), strings.TrimSuffix(text[size:], "."))
}

// confirmation is the page that asks before an action on many.
type confirmation struct {
	Lines []string
	// Action is the address to post to, and Back where to go instead.
	Action, Button, Back string
}
