// Package draft proposes a profile from what DFØ and Orgreg hold, and from what the legacy import made of the same
// people. It does no I/O.
package draft

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"dfoimport/dfo"
	"dfoimport/hrimport/compare/legacy"
	"dfoimport/intermediate"
	"dfoimport/internal/calendar"
	"dfoimport/orgreg"
)

// Input is what to draft from.
type Input struct {
	Day       calendar.Date
	Employees []dfo.Listed
	Units     []orgreg.Unit
	// Keys are proposed if they are zero.
	Keys orgreg.Keys
	// Legacy is nil if there is none. Then no affiliation is proposed.
	Legacy *legacy.Snapshot
}

// Draft is a profile's rules, each with its head count.
type Draft struct {
	Keys orgreg.Keys
	// RivalKeys fit as the DFØ id just as well as the one that is proposed.
	RivalKeys []orgreg.KeyType
	// OrgregKeys are all the kinds of key that the units have.
	OrgregKeys []orgreg.KeyCount

	Groups, Codes, Categories, PersonalTitles []Entry
	// Paired counts the people whom the legacy side has too.
	Paired int
}

// Entry is one group, code, category or personal title.
type Entry struct {
	Key    string
	People int
	// Name is DFØ's own.
	Name string
	// Affiliation is TYPE/status, none, or "" for no proposal.
	Affiliation string
	Title       intermediate.Title
	// Category is the one that most holders of a code have.
	Category string
	// Check says why a person should look at it, if they should.
	Check string
}

// none is the affiliation of a position that gives none.
const none = "none"

// Propose fails only if Orgreg's keys cannot be told.
func Propose(in Input) (*Draft, error) {
	d := &Draft{Keys: in.Keys, OrgregKeys: orgreg.CountKeys(in.Units)}
	if d.Keys == (orgreg.Keys{}) {
		var err error
		if d.Keys, d.RivalKeys, err = proposeKeys(d.OrgregKeys, in); err != nil {
			return nil, err
		}
	}
	evidence := gather(in, orgreg.NewIndex(in.Units, d.Keys, in.Day))
	d.Paired = evidence.paired

	d.Groups = proposeGroups(evidence.postings)
	// What a group decides says nothing of the code or the category.
	decided := map[string]bool{}
	for _, group := range d.Groups {
		decided[group.Key] = group.Affiliation != ""
	}
	for i, p := range evidence.postings {
		if decided[p.Group] {
			evidence.postings[i].given = ""
		}
	}
	d.Categories = proposeCategories(evidence.postings)
	d.Codes = proposeCodes(evidence.postings, d.Categories)
	d.PersonalTitles = proposePersonalTitles(evidence.titles)
	return d, nil
}

// votes counts values. It does not count "".
type votes map[string]int

func (v votes) add(value string) {
	if value != "" {
		v[value]++
	}
}

func (v votes) total() int {
	total := 0
	for _, count := range v {
		total += count
	}
	return total
}

// winner is "" if there are no votes. The first in the alphabet wins a tie.
func (v votes) winner() string {
	winner := ""
	for _, value := range slices.Sorted(maps.Keys(v)) {
		if v[value] > v[winner] {
			winner = value
		}
	}
	return winner
}

// doubt says how far the winner is from having every vote, or is "".
func (v votes) doubt() string {
	if len(v) < 2 {
		return ""
	}
	return fmt.Sprintf("the legacy import gave %s to only %d of %d", v.winner(), v[v.winner()], v.total())
}

// tally returns the votes for one value among some postings.
func tally(postings []posting, value func(posting) string) votes {
	v := votes{}
	for _, p := range postings {
		v.add(value(p))
	}
	return v
}

func givenTo(p posting) string { return p.given }

// entries makes one for each key that is not "", in order.
func entries(postings []posting, key func(posting) string, propose func(*Entry, []posting)) []Entry {
	byKey := map[string][]posting{}
	for _, p := range postings {
		byKey[key(p)] = append(byKey[key(p)], p)
	}
	delete(byKey, "")
	var all []Entry
	for _, key := range slices.Sorted(maps.Keys(byKey)) {
		people := map[int]bool{}
		for _, p := range byKey[key] {
			people[p.person] = true
		}
		entry := Entry{Key: key, People: len(people)}
		propose(&entry, byKey[key])
		all = append(all, entry)
	}
	return all
}

// proposeGroups lets a group decide only if most in it are not ordinary employees.
func proposeGroups(postings []posting) []Entry {
	return entries(postings, func(p posting) string { return p.Group }, func(entry *Entry, holders []posting) {
		given := tally(holders, givenTo)
		employed := 0
		for _, p := range holders {
			if strings.HasPrefix(p.given, intermediate.Employed+"/") && !strings.HasSuffix(p.given, "/"+legacy.CasualPay) {
				employed++
				delete(given, p.given)
			}
		}
		if given.total() > employed {
			entry.Affiliation = given.winner()
			entry.Check = tally(holders, givenTo).doubt()
		}
	})
}

func proposeCategories(postings []posting) []Entry {
	return entries(postings, func(p posting) string { return p.Category }, func(entry *Entry, holders []posting) {
		given := tally(holders, givenTo)
		delete(given, none) // Someone may be missing from the legacy side for many reasons.
		entry.Name = tally(holders, func(p posting) string { return p.CategoryName }).winner()
		entry.Affiliation = given.winner()
		entry.Check = given.doubt()
		if entry.Affiliation == "" {
			entry.Check = "choose an affiliation"
		}
	})
}

// proposeCodes leaves a code to the category where that fits its holders better.
func proposeCodes(postings []posting, categories []Entry) []Entry {
	byCategory := map[string]string{}
	for _, category := range categories {
		byCategory[category.Key] = category.Affiliation
	}
	return entries(postings, func(p posting) string { return p.Code }, func(entry *Entry, holders []posting) {
		entry.Name = tally(holders, func(p posting) string { return p.JobTitle }).winner()
		entry.Category = tally(holders, func(p posting) string { return p.CategoryName }).winner()
		entry.Title.NB = cmp.Or(entry.Name, tally(holders, func(p posting) string { return p.title.NB }).winner())
		entry.Title.EN = tally(holders, func(p posting) string { return p.title.EN }).winner()

		given := tally(holders, givenTo)
		fitsCategory, hasCategory := 0, 0
		for _, p := range holders {
			if byCategory[p.Category] != "" {
				hasCategory++
			}
			if p.given != "" && p.given == byCategory[p.Category] {
				fitsCategory++
			}
		}
		isNoneDoubtful := given.winner() == none && (len(given) > 1 || given[none] < 3)
		if given[given.winner()] >= fitsCategory && !isNoneDoubtful {
			entry.Affiliation = given.winner()
		}
		switch {
		case entry.Affiliation == "" && hasCategory < len(holders):
			entry.Check = "choose an affiliation, here or for the category"
		case given.winner() == none:
			entry.Check = fmt.Sprintf("the legacy import gave nothing to %d of %d", given[none], given.total())
		default:
			entry.Check = given.doubt()
		}
	})
}

func proposePersonalTitles(titles map[string][]intermediate.Title) []Entry {
	var all []Entry
	for _, written := range slices.Sorted(maps.Keys(titles)) {
		norwegian, english := votes{}, votes{}
		for _, title := range titles[written] {
			norwegian.add(title.NB)
			english.add(title.EN)
		}
		entry := Entry{Key: written, People: len(titles[written]), Check: norwegian.doubt()}
		entry.Title = intermediate.Title{NB: cmp.Or(norwegian.winner(), written), EN: english.winner()}
		if len(norwegian) == 0 {
			entry.Check = "spell it out, if it is short for something"
		}
		all = append(all, entry)
	}
	return all
}
