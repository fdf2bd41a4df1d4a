package dfosim

import (
	"bufio"
	"fmt"
	"io"
	"maps"
	"net/http"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"dfoimport/intermediate"
	"dfoimport/internal/calendar"
	"dfoimport/internal/gateway"
)

// Key is the API key that the simulator takes.
const Key = "simulated-dfo-key"

// DFO is the simulator. It is safe for concurrent use.
type DFO struct {
	mu        sync.RWMutex
	employees map[intermediate.ID]*Employee
	holders   map[intermediate.ID][]intermediate.ID
}

// The two things that the API serves.
const (
	Employees = "ansatte"
	Positions = "stillinger"
)

// Question is what a request asks for.
type Question struct {
	// Resource is Employees or Positions. It is empty if the path names neither.
	Resource string
	// ID is 0 for a listing.
	ID  intermediate.ID
	Day calendar.Date
}

// ReadQuestion reads a request's path, and its Dato header.
func ReadQuestion(r *http.Request) Question {
	question := Question{Day: calendar.Of(time.Now())}
	if day, err := calendar.Parse(r.Header.Get("Dato")); err == nil {
		question.Day = day
	}
	prefix, suffix, isVersioned := strings.Cut(r.URL.Path, "/v2")
	resource := path.Base(prefix)
	if isVersioned && (resource == Employees || resource == Positions) {
		question.Resource = resource
	}
	question.ID, _ = intermediate.ParseID(strings.TrimPrefix(suffix, "/"))
	return question
}

// New returns a simulator with these employees.
func New(employees ...Employee) *DFO {
	d := &DFO{employees: map[intermediate.ID]*Employee{}, holders: map[intermediate.ID][]intermediate.ID{}}
	d.Put(employees...)
	return d
}

// Put adds or replaces employees.
func (d *DFO) Put(employees ...Employee) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, e := range employees {
		d.employees[e.ID] = e.clone()
		for _, job := range slices.Concat(e.Main, e.Secondary) {
			if !slices.Contains(d.holders[job.Position], e.ID) {
				d.holders[job.Position] = append(d.holders[job.Position], e.ID)
			}
		}
	}
}

// Get returns a copy of an employee.
func (d *DFO) Get(id intermediate.ID) (Employee, bool) {
	d.mu.RLock()
	defer d.mu.RUnlock()
	if d.employees[id] == nil {
		return Employee{}, false
	}
	return *d.employees[id].clone(), true
}

// Change edits an employee, if there is one.
func (d *DFO) Change(id intermediate.ID, edit func(*Employee)) {
	if e, ok := d.Get(id); ok {
		edit(&e)
		d.Put(e)
	}
}

// Remove makes DFØ answer IKKE ANSATT.
func (d *DFO) Remove(ids ...intermediate.ID) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, id := range ids {
		delete(d.employees, id)
	}
}

func (d *DFO) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	question := ReadQuestion(r)
	switch {
	case r.Header.Get(gateway.KeyHeader) != Key:
		respond(w, http.StatusUnauthorized, `{"message":"Unauthorized"}`)
	case question.Resource == "":
		respond(w, http.StatusNotFound, `{"message":"No context-path matches the request URI."}`)
	default:
		d.Respond(w, question)
	}
}

// Respond answers a question.
func (d *DFO) Respond(w http.ResponseWriter, q Question) {
	if q.ID == 0 {
		w.Header().Set("Content-Type", "application/json")
		_ = d.WriteListing(w, q.Resource, q.Day)
		return
	}
	envelope, absence := describe(q.Resource)
	object := d.object(q.Resource, q.ID, q.Day)
	switch {
	case object == "":
		respond(w, http.StatusNotFound, `{"standard":{"faultText":"`+absence+`"}}`)
	case q.ID%11 == 0: // DFØ has sent a lone object in place of a list.
		respond(w, http.StatusOK, `{"`+envelope+`":`+object+`}`)
	default:
		respond(w, http.StatusOK, `{"`+envelope+`":[`+object+`]}`)
	}
}

// WriteListing writes all Employees or all Positions as of a day.
func (d *DFO) WriteListing(w io.Writer, resource string, day calendar.Date) error {
	out := bufio.NewWriterSize(w, 64<<10)
	envelope, _ := describe(resource)
	fmt.Fprintf(out, `{"%s":[`, envelope)
	separator := "\n"
	for _, id := range d.ids(resource) {
		if object := d.object(resource, id, day); object != "" {
			fmt.Fprint(out, separator, object)
			separator = ",\n"
		}
	}
	fmt.Fprint(out, "]}\n")
	return out.Flush()
}

func (d *DFO) ids(resource string) []intermediate.ID {
	d.mu.RLock()
	defer d.mu.RUnlock()
	if resource == Employees {
		return slices.Sorted(maps.Keys(d.employees))
	}
	return slices.Sorted(maps.Keys(d.holders))
}

func describe(resource string) (envelope, absence string) {
	if resource == Employees {
		return "ansatt", "IKKE ANSATT"
	}
	return "stilling", "UBESATT STILLING"
}

// object returns an employee or a position as JSON, or "" if DFØ does not show it on that day.
func (d *DFO) object(resource string, id intermediate.ID, day calendar.Date) string {
	d.mu.RLock()
	defer d.mu.RUnlock()
	if resource == Positions {
		return d.position(id, day)
	}
	employee := d.employees[id]
	if employee == nil || !employee.IsVisibleOn(day) {
		return ""
	}
	return employee.JSON(day)
}

func (d *DFO) position(id intermediate.ID, day calendar.Date) string {
	var position Job
	var holders []string
	for _, holder := range d.holders[id] {
		employee := d.employees[holder]
		if employee == nil || !employee.IsVisibleOn(day) {
			continue
		}
		for _, job := range slices.Concat(employee.Main, employee.Secondary) {
			if job.Position == id && !job.Vacant {
				position = job
				holders = append(holders, holderJSON(employee, job))
			}
		}
	}
	if holders == nil {
		return ""
	}
	return position.json(holders)
}

func respond(w http.ResponseWriter, status int, body string) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = io.WriteString(w, body)
}
