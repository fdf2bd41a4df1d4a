// Package dfotest simulates DFØ's API, as far as public descriptions establish it, with an invented
// university of any size. It fits the example profile named university.
package dfotest

import (
	"fmt"
	"math/rand/v2"
	"time"

	"dfoimport/intermediate"
	"dfoimport/internal/calendar"
	"dfoimport/orgreg/orgregtest"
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

// Hire returns a professor who has been at the first unit since 2020, with no end date.
func Hire(id intermediate.ID) Employee {
	start, born := calendar.New(2020, time.January, 1), calendar.New(1950, time.January, 1).Add(int(id%18000))
	return Employee{
		ID: id, FirstName: "Ingvild", LastName: "Prøvestad", Gender: "F", BirthDate: born, NationalID: NationalID(born, int(id/18000)),
		Phone: "22 00 00 01", Start: start,
		Main: []Job{{Position: 30000000 + id, Code: Professor, Category: Academic, Unit: 10000001, Start: start, Group: 1, Subgroup: 1}},
	}
}

// NationalID returns the nth id for a birth date. It has valid check digits, but 50 added to the month, so it is never issued.
func NationalID(born calendar.Date, n int) string {
	year, month, day := born.Midnight().Date()
	for serial := 100; ; serial++ {
		if id, ok := intermediate.WithCheckDigits(fmt.Sprintf("%02d%02d%02d%03d", day, month+50, year%100, serial)); ok {
			if n--; n < 0 {
				return id
			}
		}
	}
}

var (
	firstNames = []string{"Åsne", "Bjørnar", "Cecilie", "Dávvet", "Eldrid", "Fredrik", "Gunhild", "Håvard", "Inés", "Jørund", "Kjersti", "Lars Erik", "Mei", "Njål", "Oddny", "Pål"}
	nameStarts = []string{"Dikt", "Fabel", "Fiksjon", "Liksom", "Prøve", "Skisse", "Tenke", "Test", "Utkast", "Øve"}
	nameEnds   = []string{"bakken", "berg", "dal", "haug", "li", "myr", "rud", "sæter", "vik", "ås"}
	codes      = []int{20001011, Professor, 20001017, 20001065, 20001087, Researcher, Adviser}
)

// Invent returns the same people for the same arguments: most of them permanent, some on contracts, some
// about to start, move or leave.
func Invent(size int, seed uint64, today calendar.Date) []Employee {
	random := rand.New(rand.NewPCG(seed, 0)) //nolint:gosec // Seeded on purpose.
	chance := func(percent int) bool { return random.IntN(100) < percent }
	pick := func(from []string) string { return from[random.IntN(len(from))] }
	units := orgregtest.Units()
	job := func(position intermediate.ID, start calendar.Date) Job {
		return Job{
			Position: position, Code: codes[random.IntN(len(codes))], Category: Academic,
			Unit: units[random.IntN(len(units))].DFOID, Start: start, Group: 1, Subgroup: 1,
		}
	}
	employees := make([]Employee, size)
	for i := range employees {
		e := Hire(FirstID + intermediate.ID(i))
		e.FirstName, e.LastName, e.Gender = pick(firstNames), pick(nameStarts)+pick(nameEnds), pick([]string{"F", "M"})
		e.Phone, e.Mobile = fmt.Sprintf("2%07d", random.IntN(1e7)), fmt.Sprintf("+47 9%07d", random.IntN(1e7))
		e.Leader, e.Reserved = chance(4), chance(10)
		if chance(8) {
			e.Title = pick([]string{"Inst.leder", "Lab.ansv."})
		}
		if chance(4) {
			e.NationalID, e.Passport, e.PrivateMobile = "", fmt.Sprintf("X%07d", e.ID), fmt.Sprintf("+46 70 %07d", random.IntN(1e7))
		}
		if e.Start = today.Add(-30 - random.IntN(5000)); chance(3) {
			e.Start = today.Add(1 + random.IntN(40))
		}
		if chance(30) {
			e.End = max(e.Start, today.Add(-10)).Add(random.IntN(1200))
		}
		e.Main = []Job{job(30000000+e.ID, e.Start)}
		if chance(4) {
			e.Main[0].Group, e.Main[0].Subgroup = 9, 93+random.IntN(3)
		}
		if e.Start < today && e.End.IsZero() && chance(1) {
			e.Main = append(e.Main, job(50000000+e.ID, today.Add(1+random.IntN(20))))
		}
		if chance(15) {
			e.Secondary = []Job{job(40000000+e.ID, e.Start)}
			e.Secondary[0].End = e.End
		}
		employees[i] = e
	}
	return employees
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
