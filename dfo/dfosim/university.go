// Package dfosim simulates DFØ's API, as far as public descriptions establish it, with an invented
// university of any size. It fits the example profile named university.
package dfosim

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"dfoimport/intermediate"
	"dfoimport/internal/calendar"
	"dfoimport/orgreg/orgregsim"
)

// FirstID is the lowest employee number of an invented university.
const FirstID intermediate.ID = 100001

// Position codes and categories that the example profile knows.
const (
	Professor  = 20001013
	Adviser    = 20001364
	Researcher = 20001109 // Is left to the category.

	Administrative = 50000001
	Academic       = 50000002
)

// Employee is all that the simulator knows of a person.
type Employee struct {
	ID                           intermediate.ID
	FirstName, LastName          string
	NationalID, Passport         string
	BirthDate                    calendar.Date
	Gender, Title                string
	Phone, Mobile, PrivateMobile string
	Leader, Reserved             bool
	Start, End                   calendar.Date
	// Main holds the main positions in order. Each lasts until the next one starts.
	Main      []Job
	Secondary []Job
	// Raw replaces fields of the answer by other JSON. With "" a field is left out.
	Raw map[string]string
}

// Job is a position and the employee's period in it. Only a secondary job has an end, and only a main one a group.
type Job struct {
	Position        intermediate.ID
	Code, Category  int
	Unit            int
	Start, End      calendar.Date
	Group, Subgroup int
	// Vacant makes DFØ answer UBESATT STILLING for the position.
	Vacant bool
	Raw    map[string]string
}

func (e Employee) clone() *Employee {
	e.Main = slices.Clone(e.Main)
	e.Secondary = slices.Clone(e.Secondary)
	return &e
}

// Hire returns a professor who has been at the first unit since 2020, with no end date.
func Hire(id intermediate.ID) Employee {
	// The birth date and the serial number both follow from the id, so no two share a national id.
	const birthDates = 18000
	born := calendar.New(1950, time.January, 1).Add(int(id % birthDates))
	start := calendar.New(2020, time.January, 1)
	job := Job{
		Position: 30000000 + id, Code: Professor, Category: Academic, Unit: 10000001,
		Start: start, Group: 1, Subgroup: 1,
	}
	return Employee{
		ID: id, FirstName: "Ingvild", LastName: "Prøvestad", Gender: "F", Phone: "22 00 00 01",
		BirthDate: born, NationalID: NationalID(born, int(id/birthDates)),
		Start: start, Main: []Job{job},
	}
}

// NationalID returns the nth id for a birth date. It has valid check digits, but 50 added to the month,
// so it is never issued.
func NationalID(born calendar.Date, n int) string {
	year, month, day := born.Midnight().Date()
	for serial := 100; ; serial++ {
		id, isValid := intermediate.WithCheckDigits(fmt.Sprintf("%02d%02d%02d%03d", day, month+50, year%100, serial))
		if !isValid {
			continue
		}
		if n == 0 {
			return id
		}
		n--
	}
}

var (
	firstNames = []string{
		"Åsne", "Bjørnar", "Cecilie", "Dávvet", "Eldrid", "Fredrik", "Gunhild", "Håvard",
		"Inés", "Jørund", "Kjersti", "Lars Erik", "Mei", "Njål", "Oddny", "Pål",
	}
	nameStarts = []string{"Dikt", "Fabel", "Fiksjon", "Liksom", "Prøve", "Skisse", "Tenke", "Test", "Utkast", "Øve"}
	nameEnds   = []string{"bakken", "berg", "dal", "haug", "li", "myr", "rud", "sæter", "vik", "ås"}
	codes      = []int{20001011, Professor, 20001017, 20001065, 20001087, Researcher, Adviser}
)

// Invent returns the same people for the same arguments: most of them permanent, some on contracts, some
// about to start, move or leave.
func Invent(size int, seed uint64, today calendar.Date) []Employee {
	random := rand.New(rand.NewPCG(seed, 0)) //nolint:gosec // Seeded on purpose.
	i := inventor{random: random, units: orgregsim.Units(), today: today}
	employees := make([]Employee, size)
	for n := range employees {
		employee := Hire(FirstID + intermediate.ID(n))
		i.inventPerson(&employee)
		i.inventEmployment(&employee)
		employees[n] = employee
	}
	return employees
}

type inventor struct {
	random *rand.Rand
	units  []orgregsim.Unit
	today  calendar.Date
}

func (i inventor) chance(percent int) bool { return i.random.IntN(100) < percent }

func (i inventor) pick(from ...string) string { return from[i.random.IntN(len(from))] }

func (i inventor) job(position intermediate.ID, start calendar.Date) Job {
	return Job{
		Position: position, Code: codes[i.random.IntN(len(codes))], Category: Academic,
		Unit: i.units[i.random.IntN(len(i.units))].DFOID, Start: start, Group: 1, Subgroup: 1,
	}
}

func (i inventor) inventPerson(e *Employee) {
	e.FirstName = i.pick(firstNames...)
	e.LastName = i.pick(nameStarts...) + i.pick(nameEnds...)
	e.Gender = i.pick("F", "M")
	e.Phone = fmt.Sprintf("2%07d", i.random.IntN(1e7))
	e.Mobile = fmt.Sprintf("+47 9%07d", i.random.IntN(1e7))
	e.Leader = i.chance(4)
	e.Reserved = i.chance(10)
	if i.chance(8) {
		e.Title = i.pick("Inst.leder", "Lab.ansv.")
	}
	if i.chance(4) {
		e.NationalID = ""
		e.Passport = fmt.Sprintf("X%07d", e.ID)
		e.PrivateMobile = fmt.Sprintf("+46 70 %07d", i.random.IntN(1e7))
	}
}

func (i inventor) inventEmployment(e *Employee) {
	e.Start = i.today.Add(-30 - i.random.IntN(5000))
	if i.chance(3) {
		e.Start = i.today.Add(1 + i.random.IntN(40))
	}
	if i.chance(30) {
		e.End = max(e.Start, i.today.Add(-10)).Add(i.random.IntN(1200))
	}
	e.Main = []Job{i.job(30000000+e.ID, e.Start)}
	if i.chance(4) { // A guest or an emeritus.
		e.Main[0].Group = 9
		e.Main[0].Subgroup = 93 + i.random.IntN(3)
	}
	if e.Start < i.today && e.End.IsZero() && i.chance(1) {
		e.Main = append(e.Main, i.job(50000000+e.ID, i.today.Add(1+i.random.IntN(20))))
	}
	if i.chance(15) {
		e.Secondary = []Job{i.job(40000000+e.ID, e.Start)}
		e.Secondary[0].End = e.End
	}
}

// MainOn returns the main job that DFØ shows on a day.
func (e Employee) MainOn(day calendar.Date) (job Job) {
	for i, candidate := range e.Main {
		if i == 0 || candidate.Start <= day {
			job = candidate
		}
	}
	return job
}

// IsVisibleOn reports whether DFØ shows the employee, which it does until 30 days after the last day.
func (e Employee) IsVisibleOn(day calendar.Date) bool { return day.Within(0, e.End.Add(30)) }
