package console

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"dfoimport/hrimport"
	"dfoimport/hrimport/ops"
	"dfoimport/intermediate"
	"dfoimport/internal/table"
	"dfoimport/internal/words"
)

// visit is one request.
type visit struct {
	*Console
	ctx context.Context
	w   http.ResponseWriter
	r   *http.Request

	token string
	actor ops.Actor
	// mistake is the first field that could not be read. Look at it before the fields are used.
	mistake error
	// status is 200 if it is 0.
	status     int
	hasWritten bool
}

func (v *visit) text(name string) string { return strings.TrimSpace(v.r.Form.Get(name)) }

func (v *visit) intent() ops.Intent { return ops.Intent{Why: v.text("why")} }

// field returns the zero value for one that is empty, or has a mistake.
func field[T any](v *visit, name string, parse func(string) (T, error)) (value T) {
	if text := v.text(name); text != "" {
		return parsed(v, name, text, parse)
	}
	return value
}

// fields is for one that may have several values, with spaces or commas between them.
func fields[T any](v *visit, name string, parse func(string) (T, error)) (values []T) {
	all := strings.Join(v.r.Form[name], " ")
	for text := range strings.FieldsSeq(strings.ReplaceAll(all, ",", " ")) {
		values = append(values, parsed(v, name, text, parse))
	}
	return values
}

func parsed[T any](v *visit, name, text string, parse func(string) (T, error)) T {
	value, err := parse(text)
	if err != nil && v.mistake == nil {
		v.mistake = hrimport.Refuse(hrimport.Invalid, "%s: %v", name, err)
	}
	return value
}

func (v *visit) units() []string { return fields(v, "unit", intermediate.ParsePrefix) }

func parseNumber(text string) (int64, error) {
	number, err := strconv.ParseInt(text, 10, 64)
	if err != nil || number < 1 {
		return 0, errors.New("must be a whole number above 0")
	}
	return number, nil
}

func oneOf[T ~string](choices []T) func(string) (T, error) {
	return func(text string) (T, error) {
		if !slices.Contains(choices, T(text)) {
			return "", errors.New("must be one of " + words.Join(choices, ", "))
		}
		return T(text), nil
	}
}

var localAddress = regexp.MustCompile(`^/([a-z]|$)`)

// redirect stays within the console, whatever it is given.
func (v *visit) redirect(address string) error {
	if !localAddress.MatchString(address) {
		address = "/"
	}
	v.w.Header().Set("Location", address)
	v.w.WriteHeader(http.StatusSeeOther)
	return nil
}

// done ends an action. The next page says what came of it.
func (v *visit) done(address, format string, args ...any) error {
	return v.conclude(address, outcome{Text: fmt.Sprintf(format, args...)})
}

func (v *visit) conclude(address string, result outcome) error {
	v.sessions.swapOutcome(v.token, &result)
	return v.redirect(address)
}

// applyFilter gives a filter its address. The form is posted, so that a national id that is typed into it never
// reaches the browser's history or a proxy's log.
func (v *visit) applyFilter() error {
	query := url.Values{}
	for name := range v.r.PostForm {
		value := v.text(name)
		if intermediate.Scrub(value) != value {
			return hrimport.Refuse(hrimport.Invalid, "a filter takes no national id. Search for the person, and use their employee number")
		}
		if name != "list" && value != "" {
			query.Set(name, value)
		}
	}
	return v.redirect(addressOf(v.text("list"), query))
}

// addressOf takes a name, a value, a name, and so on, to change in the query. An empty value takes the name away.
func addressOf(path string, query url.Values, changes ...string) string {
	changed := url.Values{}
	maps.Copy(changed, query)
	for pair := range slices.Chunk(changes, 2) {
		changed.Del(pair[0])
		if pair[1] != "" {
			changed.Set(pair[0], pair[1])
		}
	}
	return strings.TrimSuffix(path+"?"+changed.Encode(), "?")
}

// sameFilter returns another path with this request's filter, from the beginning of the list.
func (v *visit) sameFilter(path string, changes ...string) string {
	return addressOf(path, v.r.URL.Query(), slices.Concat([]string{"page", "", "before", ""}, changes)...)
}

// download sends a table.
func (v *visit) download(name string, write func(io.Writer) error) error {
	v.w.Header().Set("Content-Type", "text/csv; charset=utf-8")
	v.w.Header().Set("Content-Disposition", `attachment; filename="`+name+`.csv"`)
	v.hasWritten = true
	return write(v.w)
}

func downloadRows[T any](v *visit, name string, header []string, rows []T, cells func(T) []string) error {
	return v.download(name, func(w io.Writer) error {
		out := table.NewWriter(w, header...)
		for _, row := range rows {
			out.Write(cells(row)...)
		}
		return out.Close()
	})
}

const pageSize = 100

// pager has the addresses of the pages beside this one, where there are any.
type pager struct{ Previous, Next string }

// pageNumber counts from 1.
func (v *visit) pageNumber() int { return int(min(max(field(v, "page", parseNumber), 1), 1_000_000)) }

// pageOf returns the page of a list that the request asks for, or the last one.
func pageOf[T any](v *visit, all []T) ([]T, pager) {
	number := min(v.pageNumber(), (len(all)-1)/pageSize+1)
	var p pager
	if number > 1 {
		p.Previous = v.sameFilter(v.r.URL.Path, "page", strconv.Itoa(number-1))
	}
	if len(all) > number*pageSize {
		p.Next = v.sameFilter(v.r.URL.Path, "page", strconv.Itoa(number+1))
	}
	return all[(number-1)*pageSize : min(number*pageSize, len(all))], p
}

// olderThan is the pager of a list that goes on below a number.
func (v *visit) olderThan(number int64) pager {
	return pager{Next: v.sameFilter(v.r.URL.Path, "before", strconv.FormatInt(number, 10))}
}
