package cerebrum_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"testing"

	"dfoimport/dfo/dfosim"
	"dfoimport/dfo/dfotest"
	"dfoimport/hrimport"
	"dfoimport/hrimport/cerebrum/plan"
	"dfoimport/hrimport/ops"
	"dfoimport/intermediate"
	. "dfoimport/internal/testenv"
	"dfoimport/orgreg/orgregsim"
)

// human is the truth that the systems describe more or less well. No two share a first name or a birth date.
type human struct {
	first, last string
	born        int
	nationalID  string
	// number is the employee number that is now theirs, or 0.
	number intermediate.ID
	// lostNumber is one that DFØ has given to another, without ever saying that they left.
	lostNumber intermediate.ID
}

// world changes DFØ, Orgreg and Cerebrum at random, and knows what is true.
type world struct {
	*fixture
	random     *rand.Rand
	humans     []*human
	lastNumber intermediate.ID
	// hidden has the units that Cerebrum lacks, and unlinked those that Orgreg does.
	hidden   map[int]func()
	unlinked map[int]bool
	// stalled is the employee whose fetch fails, or whose rows are locked, during one step.
	stalled intermediate.ID
	resume  func()
}

const unitCount = 5

// TestNothingWrongReachesCerebrum holds three promises after each step: what is unknown takes nothing away and
// gives nothing back; nobody's data lands on another, and nobody is made twice; one person's trouble delays no other.
func TestNothingWrongReachesCerebrum(t *testing.T) {
	for seed := range uint64(4) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			w := newWorld(t, seed)
			changes := []func(*human){
				w.hire, w.hire, w.hire, w.move, w.move, w.leave, w.marry, w.mistypeID, w.emptyID, w.reuseNumber,
				w.toggleGap, w.toggleCerebrumUnit, w.toggleOrgregUnit, w.failFetch, w.lockRows, w.answerTruly, w.answerTruly,
			}
			for step := 0; step < 50 && !t.Failed(); step++ {
				before := w.liveUnits()
				for range 3 {
					changes[w.random.IntN(len(changes))](w.humans[w.random.IntN(len(w.humans))])
				}
				w.settle()
				w.check(step, before)
				w.resume()
				w.stalled, w.resume = 0, func() {}
			}
		})
	}
}

func newWorld(t *testing.T, seed uint64) *world {
	w := &world{fixture: newFixture(t), random: rand.New(rand.NewPCG(seed, 0)), hidden: map[int]func(){}, unlinked: map[int]bool{}, resume: func() {}}
	w.DFO.Remove(1)
	for i, first := range strings.Fields("Åsne Bjørnar Cecilie Dávvet Eldrid Fredrik Gunhild Håvard Kjersti Oddny") {
		h := &human{first: first, last: "Prøvestad", born: i * 100, nationalID: dfosim.NationalID(born.Add(i*100), 0)}
		w.humans = append(w.humans, h)
		switch i % 3 {
		case 1:
			w.student(h.first, h.last, born.Add(h.born).String(), h.nationalID)
		case 2: // Known by another id.
			w.student(h.first, h.last, born.Add(h.born).String(), dfosim.NationalID(born.Add(h.born), 1))
		}
	}
	return w
}

func (w *world) anyUnit() int { return 10000001 + w.random.IntN(unitCount) }

func (h *human) describe(e *employee) {
	e.FirstName, e.LastName, e.BirthDate, e.NationalID = h.first, h.last, born.Add(h.born), h.nationalID
}

func (w *world) hire(h *human) {
	if h.number != 0 || h.lostNumber != 0 {
		return
	}
	w.lastNumber++
	h.number = w.lastNumber
	e := dfosim.Hire(h.number)
	h.describe(&e)
	e.Main[0].Unit = w.anyUnit()
	w.DFO.Put(e)
	if w.random.IntN(3) == 0 {
		w.mistypeID(h)
	}
}

func (w *world) move(h *human) { w.DFO.Change(h.number, at(w.anyUnit())) }

func (w *world) leave(h *human) {
	if h.number != w.stalled {
		w.DFO.Change(h.number, leaving)
		h.number = 0
	}
}

// marry waits until Cerebrum has the employee: a new surname together with a new id cannot be recognised.
func (w *world) marry(h *human) {
	if h.number != 0 && w.Holder(h.number) == w.personOf(h) && len(w.casesOf(h.number)) == 0 {
		w.DFO.Change(h.number, func(e *employee) { e.LastName = "Prøvestad Gift" })
	}
}

func (w *world) mistypeID(h *human) {
	w.DFO.Change(h.number, func(e *employee) { e.NationalID = w.humans[w.random.IntN(len(w.humans))].nationalID })
}

func (w *world) emptyID(h *human) {
	w.DFO.Change(h.number, func(e *employee) { e.NationalID, e.Passport = "", fmt.Sprint("X", h.born) })
}

func (w *world) reuseNumber(h *human) {
	other := w.humans[w.random.IntN(len(w.humans))]
	if h.number == 0 || other.number != 0 || other.lostNumber != 0 || w.random.IntN(2) == 0 {
		return
	}
	w.DFO.Change(h.number, func(e *employee) {
		other.describe(e)
		e.Passport = ""
	})
	other.number, h.lostNumber, h.number = h.number, h.number, 0
}

func (w *world) toggleGap(h *human) {
	w.DFO.Change(h.number, func(e *employee) { e.Main[0].Vacant = !e.Main[0].Vacant })
}

func (w *world) toggleCerebrumUnit(*human) {
	for unit, show := range w.hidden {
		show()
		delete(w.hidden, unit)
		return
	}
	unit := w.anyUnit()
	w.hidden[unit] = w.hideUnit(unit)
}

func (w *world) toggleOrgregUnit(*human) {
	if len(w.unlinked) > 0 {
		clear(w.unlinked)
	} else {
		w.unlinked[w.anyUnit()] = true
	}
	w.Orgreg.Set(slices.DeleteFunc(orgregsim.Units(), func(u orgregsim.Unit) bool { return w.unlinked[u.DFOID] }))
}

func (w *world) failFetch(h *human) {
	if h.number != 0 && w.stalled == 0 {
		w.DFO.SetFault(dfotest.Answer(http.StatusInternalServerError, "", h.number))
		w.stalled, w.resume = h.number, func() { w.DFO.SetFault(nil) }
	}
}

func (w *world) lockRows(h *human) {
	if h.number != 0 && w.stalled == 0 {
		w.stalled, w.resume = h.number, w.lock("person_info", w.Holder(h.number))
	}
}

func (w *world) answerTruly(*human) {
	for _, h := range w.humans {
		if h.number == 0 {
			continue
		}
		// An answer is about what DFØ last said, so it waits until that is about this human.
		source, err := w.Store.Source(w.t.Context(), h.number)
		if err != nil || !strings.Contains(string(source.JSON), h.first) {
			continue
		}
		filter := ops.CaseFilter{Who: ops.Who{IDs: []intermediate.ID{h.number}}}
		for _, open := range Must(w.service().Cases(w.t.Context(), operator, filter))(w.t) {
			if open.Cause == hrimport.NumberReused {
				Check(w.t, w.answer(open.Name, ""))
				break
			}
			persons := open.Affected[0].Persons
			if len(persons) == 0 || open.Cause == plan.TwoEmployeeNumbers {
				continue
			}
			person := w.personOf(h)
			if !slices.Contains(strings.Fields(strings.Trim(fmt.Sprint(persons), "[]")), person) {
				person = ""
			}
			Check(w.t, w.answer(open.Name, person))
		}
	}
}

// settle fetches everyone singly, and lets the writer try each case again until nothing more can follow.
func (w *world) settle() {
	var ids []intermediate.ID
	for id := range w.lastNumber {
		ids = append(ids, id+1)
	}
	w.Fetch(ids...)
	w.retry()
	w.retry()
}

func (w *world) casesOf(id intermediate.ID) []string {
	return Query[string](w.t, w.Database, `SELECT cause FROM cases WHERE person = $1 AND cause <> 'cerebrum-id-taken'`, id)
}

func (w *world) personOf(h *human) string {
	return w.Lines(`SELECT coalesce(min(person_id), -1) FROM person_info WHERE birth_date = $1`, born.Add(h.born))[0]
}

// liveUnits returns where each birth date has a live affiliation of ours.
func (w *world) liveUnits() map[string]string {
	units := map[string]string{}
	for _, line := range w.Lines(`
		SELECT birth_date || ' ' || string_agg((fakultet % 50 * 10000 + institutt * 100)::text, ',')
		FROM person_info JOIN person_affiliation_source USING (person_id) JOIN stedkode USING (ou_id)
		WHERE deleted_date IS NULL AND source_system = code('authoritative_system', 'DFO_SAP') GROUP BY birth_date`) {
		day, stedkoder, _ := strings.Cut(line, " ")
		units[day] = stedkoder
	}
	return units
}

func (w *world) check(step int, before map[string]string) {
	people := w.Lines(`SELECT birth_date || ' ' || string_agg(DISTINCT name, ',') FROM person_info JOIN person_name USING (person_id)
		WHERE name_variant = code('person_name', 'FIRST') GROUP BY person_id`)
	unseen := map[string]bool{}
	for _, h := range w.humans {
		unseen[fmt.Sprint(born.Add(h.born), " ", h.first)] = true
	}
	for _, person := range people {
		Equal(w.t, fmt.Sprintf("step %d: %s is one human, and there once; the others are %v", step, person, slices.Sorted(maps.Keys(unseen))), unseen[person], true)
		delete(unseen, person)
	}

	now := w.liveUnits()
	for _, h := range w.humans {
		day := born.Add(h.born).String()
		who := fmt.Sprintf("step %d: %s, number %s,", step, h.first, h.number)
		e, employed := w.DFO.Get(h.number)
		switch {
		case h.lostNumber != 0 && w.stalled == 0 && !slices.ContainsFunc(w.humans, func(o *human) bool { return o.number == h.lostNumber }):
			Equal(w.t, who+" leaves when their old number does", now[day], "")
		case h.lostNumber != 0:
			Equal(w.t, who+" gets nothing back", before[day] == "" && now[day] != "", false)
		case !employed && w.stalled == 0:
			Equal(w.t, who+" has left", now[day], "")
		case !employed:
		case h.number != w.stalled && len(w.casesOf(h.number)) == 0:
			Equal(w.t, who+" is written", now[day], orgregsim.Units()[e.Main[0].Unit-10000001].Stedkode)
		case w.Holder(h.number) == w.personOf(h):
			Equal(w.t, who+" keeps access in trouble", before[day] != "" && now[day] == "", false)
		}
	}
}
