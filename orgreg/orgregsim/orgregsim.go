// Package orgregsim simulates Orgreg's API.
package orgregsim

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"

	"dfoimport/internal/gateway"
)

// Key is the API key that the simulator takes.
const Key = "simulated-orgreg-key"

// Unit is one unit. Its keys are those of the example profiles.
type Unit struct {
	ID, DFOID          int
	Stedkode, Name     string
	ValidFrom, ValidTo string
}

// Orgreg is the simulator. It is safe for concurrent use.
type Orgreg struct {
	mu    sync.Mutex
	units []Unit
}

var faculties = []string{"Humanities", "Law", "Medicine", "Natural Sciences", "Social Sciences", "Education"}

// Units returns six faculties, with stedkoder from 110000 to 160900. Their DFØ ids count from 10000001.
func Units() []Unit {
	var units []Unit
	for i, faculty := range faculties {
		for department := range 10 {
			name := fmt.Sprintf("%s, department %d", faculty, department)
			if department == 0 {
				name = "Faculty of " + faculty
			}
			id := len(units) + 1
			stedkode := fmt.Sprintf("%d%02d00", 11+i, department)
			unit := Unit{ID: id, DFOID: 10000000 + id, Stedkode: stedkode, Name: name, ValidFrom: "2020-01-01"}
			units = append(units, unit)
		}
	}
	return units
}

// New returns a simulator that has Units.
func New() *Orgreg { return &Orgreg{units: Units()} }

// Set replaces all units.
func (o *Orgreg) Set(units []Unit) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.units = slices.Clone(units)
}

// unitJSON has a key from a test system first, which a reader must pass over.
const unitJSON = `{"ouId":%d,"hierarchy":"main","parent":0,"children":[],"tags":[],
 "validFrom":%q,"validTo":%q,"name":{"eng":%q},"externalKeys":[
 {"sourceSystem":"dfo_sap-test","type":"dfo_org_id","value":"%d"},
 {"sourceSystem":"dfo_sap","type":"dfo_org_id","value":"%d"},
 {"sourceSystem":"sap","type":"legacy_stedkode","value":%q}]}`

// Listing returns units as the API lists them.
func Listing(units []Unit) string {
	objects := make([]string, len(units))
	for i, u := range units {
		objects[i] = fmt.Sprintf(unitJSON, u.ID, u.ValidFrom, u.ValidTo, u.Name, u.DFOID+1, u.DFOID, u.Stedkode)
	}
	return "[" + strings.Join(objects, ",\n") + "]"
}

func (o *Orgreg) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	switch {
	case r.Header.Get(gateway.KeyHeader) != Key:
		w.WriteHeader(http.StatusUnauthorized)
	case !strings.HasSuffix(r.URL.Path, "/v3/ou"):
		http.NotFound(w, r)
	default:
		o.mu.Lock()
		defer o.mu.Unlock()
		w.Header().Set("Content-Type", "application/json")
		_, _ = fmt.Fprint(w, Listing(o.units))
	}
}
