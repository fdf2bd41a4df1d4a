package dfotest

import (
	"bufio"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"dfoimport/intermediate"
	"dfoimport/internal/calendar"
	"dfoimport/internal/gateway"
	"dfoimport/internal/health"
)

// Key is the API key that the simulator takes.
const Key = "simulated-dfo-key"

// DFO is the simulator. It is safe for concurrent use.
type DFO struct {
	Requests atomic.Int64

	mu        sync.RWMutex
	employees map[intermediate.ID]*Employee
	holders   map[intermediate.ID][]intermediate.ID
	fault     Fault
}

// Request is what a Fault is asked about. ID is 0 for a listing.
type Request struct {
	*http.Request
	// Resource is "ansatte" or "stillinger".
	Resource string
	ID       intermediate.ID
	Day      calendar.Date
}

// Fault sees each request first, and reports whether it has answered it.
type Fault func(http.ResponseWriter, Request) bool

// Latency delays every answer.
func Latency(delay time.Duration) Fault {
	return func(_ http.ResponseWriter, r Request) bool { return !health.Sleep(r.Context(), delay) }
}

// Answer gives every request, or those for some ids, this status and body.
func Answer(status int, body string, ids ...intermediate.ID) Fault {
	return func(w http.ResponseWriter, r Request) bool {
		if len(ids) > 0 && !slices.Contains(ids, r.ID) {
			return false
		}
		respond(w, status, body)
		return true
	}
}

// Drip sends a blank now and then, and never ends the answer.
func Drip(w http.ResponseWriter, r Request) bool {
	for health.Sleep(r.Context(), 50*time.Millisecond) {
		_, _ = io.WriteString(w, " ")
		_ = http.NewResponseController(w).Flush()
	}
	return true
}

// New returns a simulator with these employees.
func New(employees ...Employee) *DFO {
	d := &DFO{employees: map[intermediate.ID]*Employee{}, holders: map[intermediate.ID][]intermediate.ID{}}
	d.Put(employees...)
	return d
}

// SetFault replaces the fault. With nil there is none.
func (d *DFO) SetFault(fault Fault) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.fault = fault
}

// Put adds or replaces employees.
func (d *DFO) Put(employees ...Employee) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, e := range employees {
		e.Main, e.Secondary = slices.Clone(e.Main), slices.Clone(e.Secondary)
		d.employees[e.ID] = &e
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
	e := *d.employees[id]
	e.Main, e.Secondary = slices.Clone(e.Main), slices.Clone(e.Secondary)
	return e, true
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
	d.Requests.Add(1)
	prefix, suffix, versioned := strings.Cut(r.URL.Path, "/v2")
	request := Request{Request: r, Resource: prefix[strings.LastIndex(prefix, "/")+1:], Day: calendar.Of(time.Now())}
	request.ID, _ = intermediate.ParseID(strings.TrimPrefix(suffix, "/"))
	if day, err := calendar.Parse(r.Header.Get("Dato")); err == nil {
		request.Day = day
	}
	d.mu.RLock()
	fault := d.fault
	d.mu.RUnlock()
	switch {
	case fault != nil && fault(w, request):
	case r.Header.Get(gateway.KeyHeader) != Key:
		respond(w, http.StatusUnauthorized, `{"message":"Unauthorized"}`)
	case !versioned || (request.Resource != "ansatte" && request.Resource != "stillinger"):
		respond(w, http.StatusNotFound, `{"message":"No context-path matches the request URI."}`)
	default:
		d.Respond(w, request)
	}
}

// Respond gives the faultless answer to a request.
func (d *DFO) Respond(w http.ResponseWriter, r Request) {
	if r.ID == 0 {
		w.Header().Set("Content-Type", "application/json")
		_ = d.WriteListing(w, r.Resource, r.Day)
		return
	}
	envelope, absence := describe(r.Resource)
	if object := d.object(r.Resource, r.ID, r.Day); object == "" {
		respond(w, http.StatusNotFound, `{"standard":{"faultText":"`+absence+`"}}`)
	} else if r.ID%11 == 0 {
		respond(w, http.StatusOK, `{"`+envelope+`":`+object+`}`)
	} else {
		respond(w, http.StatusOK, `{"`+envelope+`":[`+object+`]}`)
	}
}

// WriteListing writes all of "ansatte" or "stillinger" as of a day.
func (d *DFO) WriteListing(w io.Writer, resource string, day calendar.Date) error {
	d.mu.RLock()
	ids := slices.Sorted(maps.Keys(d.holders))
	if resource == "ansatte" {
		ids = slices.Sorted(maps.Keys(d.employees))
	}
	d.mu.RUnlock()
	out := bufio.NewWriterSize(w, 64<<10)
	envelope, _ := describe(resource)
	fmt.Fprintf(out, `{"%s":[`, envelope)
	separator := "\n"
	for _, id := range ids {
		if object := d.object(resource, id, day); object != "" {
			fmt.Fprint(out, separator, object)
			separator = ",\n"
		}
	}
	fmt.Fprint(out, "]}\n")
	return out.Flush()
}

func describe(resource string) (envelope, absence string) {
	if resource == "ansatte" {
		return "ansatt", "IKKE ANSATT"
	}
	return "stilling", "UBESATT STILLING"
}

func (d *DFO) object(resource string, id intermediate.ID, day calendar.Date) string {
	d.mu.RLock()
	defer d.mu.RUnlock()
	if resource == "ansatte" {
		if e := d.employees[id]; e != nil && e.IsVisibleOn(day) {
			return e.JSON(day)
		}
		return ""
	}
	var position Job
	var holders []string
	for _, holder := range d.holders[id] {
		if e := d.employees[holder]; e != nil && e.IsVisibleOn(day) {
			for _, job := range slices.Concat(e.Main, e.Secondary) {
				if job.Position == id && !job.Vacant {
					position, holders = job, append(holders, holderJSON(e, job))
				}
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
