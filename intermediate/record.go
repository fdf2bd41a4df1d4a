// Package intermediate is the person record that stands between DFØ and Cerebrum: its fields, its rules
// over time, its differences and its JSON form. It does no I/O.
package intermediate

import (
	"cmp"
	_ "embed"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"dfoimport/internal/calendar"
)

// Format is the version of the record's JSON form.
const Format = 1

// Schema is the JSON Schema of a record.
//
//go:embed schema.json
var Schema string

// Record is one person. Active, NextChange and each affiliation's Active hold for Date; On gives them for
// any other day.
type Record struct {
	Format       int               `json:"format"`
	Institution  string            `json:"institution"`
	ID           ID                `json:"id"`
	Date         calendar.Date     `json:"date"`
	Active       bool              `json:"active"`
	Blocked      Block             `json:"blocked"`
	NextChange   calendar.Date     `json:"next_change"`
	FirstName    string            `json:"first_name"`
	LastName     string            `json:"last_name"`
	BirthDate    calendar.Date     `json:"birth_date"`
	Gender       Gender            `json:"gender"`
	IDs          IDs               `json:"ids"`
	Contacts     Contacts          `json:"contacts"`
	Titles       Titles            `json:"titles"`
	Affiliations []Affiliation     `json:"affiliations"`
	LeaderOf     []Stedkode        `json:"leader_of"`
	Reserved     bool              `json:"reserved"`
	Extra        map[string]string `json:"extra"`
	Problems     []Problem         `json:"problems"`
	// MainPosition is DFØ's main position, whether or not it gives an affiliation.
	MainPosition ID `json:"main_position,omitzero"`
	// RecheckOn holds days on which DFØ's answer is known to change, though no affiliation here does.
	RecheckOn []calendar.Date `json:"recheck_on,omitempty"`
}

// Name returns the first and last name.
func (r *Record) Name() string { return strings.TrimSpace(r.FirstName + " " + r.LastName) }

// Block is a reason why a person has no active affiliation, whatever the dates say.
type Block string

// The reasons for a block. The zero Block is none.
const (
	Gone            Block = "gone"
	NotExternalUser Block = "not-external-user"
)

// Gender is M, F or X.
type Gender string

// The genders that Cerebrum knows.
const (
	Male          Gender = "M"
	Female        Gender = "F"
	UnknownGender Gender = "X"
)

// IDs identify the person, under Cerebrum's names.
type IDs struct {
	Employee   ID     `json:"DFO_PID"`
	NationalID string `json:"NO_BIRTHNO,omitzero"`
	Passport   string `json:"PASSNR,omitzero"`
}

// The kinds of phone, under Cerebrum's names.
const (
	Phone         = "PHONE"
	Mobile        = "MOBILE"
	PrivateMobile = "PRIVATEMOBILE"
)

// Contacts are phone numbers in E.164.
type Contacts struct {
	Phone         string `json:"PHONE,omitzero"`
	Mobile        string `json:"MOBILE,omitzero"`
	PrivateMobile string `json:"PRIVATEMOBILE,omitzero"`
}

// Titles are the title of the main position and the person's own.
type Titles struct {
	Work     Title `json:"WORKTITLE,omitzero"`
	Personal Title `json:"PERSONALTITLE,omitzero"`
}

// Title is a title in Norwegian Bokmål and English.
type Title struct {
	NB string `json:"nb,omitzero"`
	EN string `json:"en,omitzero"`
}

func (t Title) String() string { return strings.Trim(t.NB+" / "+t.EN, " /") }

// IsEmpty reports whether there is no title in either language.
func (t Title) IsEmpty() bool { return t == Title{} }

// The affiliation types that an HR system gives.
const (
	Employed   = "ANSATT"
	Associated = "TILKNYTTET"
)

// Role is an affiliation's type and status, such as ANSATT/tekadm.
type Role struct {
	Type   string `json:"type"`
	Status string `json:"status"`
}

func (r Role) String() string { return r.Type + "/" + r.Status }

// Job is what a position is, and how much of it someone has. A value that DFØ has not given is "".
type Job struct {
	// JobCode is the state's code, such as 1013, and JobTitle DFØ's name for it.
	JobCode  string `json:"job_code,omitzero"`
	JobTitle string `json:"job_title,omitzero"`
	// Percentage has two decimals, such as 20.00.
	Percentage string `json:"percentage,omitzero"`
}

// Or fills what the job lacks from an earlier one in the same position.
func (j Job) Or(earlier Job) Job {
	j.Percentage = cmp.Or(j.Percentage, earlier.Percentage)
	j.JobCode = cmp.Or(j.JobCode, earlier.JobCode)
	if j.JobCode == earlier.JobCode {
		j.JobTitle = cmp.Or(j.JobTitle, earlier.JobTitle)
	}
	return j
}

// Affiliation is one period in one position. ActiveFrom and ActiveThrough include the graces.
type Affiliation struct {
	Role
	Stedkode      Stedkode      `json:"stedkode"`
	OrgUnit       ID            `json:"org_unit"`
	Position      ID            `json:"position"`
	Main          bool          `json:"main"`
	Start         calendar.Date `json:"start"`
	End           calendar.Date `json:"end"`
	ActiveFrom    calendar.Date `json:"active_from"`
	ActiveThrough calendar.Date `json:"active_through"`
	Active        bool          `json:"active"`
	// Kept marks an affiliation that stays because DFØ's present data for it has a gap.
	Kept bool `json:"kept"`
	// Held marks an affiliation that stays because the brake holds its loss.
	Held bool `json:"held,omitzero"`
	Job
}

func (a Affiliation) String() string {
	if a.Stedkode == "" {
		return a.Role.String() + "@unknown"
	}
	return a.Role.String() + "@" + string(a.Stedkode)
}

// Remark says what is special about the affiliation, if anything.
func (a Affiliation) Remark() string {
	switch {
	case a.Held:
		return "held by the brake"
	case a.Kept:
		return "kept through a gap in the data"
	case a.Main:
		return "main"
	}
	return ""
}

// Problem is something wrong in the source data. Detail is the code, id or field that it concerns.
type Problem struct {
	Code   ProblemCode `json:"code"`
	Detail string      `json:"detail"`
}

// ProblemCode is a kind of Problem.
type ProblemCode string

// Problems that cost one field.
const (
	UnreadableField      ProblemCode = "unreadable-field"
	UnknownPersonalTitle ProblemCode = "unknown-personal-title"
)

// Problems that leave a position undetermined. They are called gaps.
const (
	UnmappedPosition    ProblemCode = "unmapped-position"
	VacantPosition      ProblemCode = "vacant-position"
	UndatedPosition     ProblemCode = "undated-position"
	UnreadablePosition  ProblemCode = "unreadable-position"
	PositionWithoutUnit ProblemCode = "position-without-unit"
	UnknownUnit         ProblemCode = "unknown-unit"
)

// NumberReused is the problem of a record that stays as it was, since DFØ now describes someone else.
const NumberReused ProblemCode = "number-reused"

// Gaps lists the problems that leave a position undetermined.
var Gaps = []ProblemCode{
	UnmappedPosition, UnknownUnit, VacantPosition, UndatedPosition, UnreadablePosition, PositionWithoutUnit,
}

// ProblemCodes lists them all.
var ProblemCodes = slices.Concat(Gaps, []ProblemCode{UnreadableField, UnknownPersonalTitle, NumberReused})

// IsGap reports whether the problem leaves a position undetermined.
func (c ProblemCode) IsGap() bool { return slices.Contains(Gaps, c) }

// IsInDoubt reports whether the employee number may have been given to someone else.
func (r *Record) IsInDoubt() bool {
	return slices.ContainsFunc(r.Problems, func(p Problem) bool { return p.Code == NumberReused })
}

// HasGap reports whether any of the person's positions is undetermined.
func (r *Record) HasGap() bool {
	return slices.ContainsFunc(r.Problems, func(p Problem) bool { return p.Code.IsGap() })
}

// MarshalJSONTo writes null for no block.
func (b Block) MarshalJSONTo(enc *jsontext.Encoder) error { return stringOrNull(enc, string(b)) }

func stringOrNull(enc *jsontext.Encoder, text string) error {
	if text == "" {
		return enc.WriteToken(jsontext.Null)
	}
	return enc.WriteToken(jsontext.String(text))
}

// Encode returns the record as one line of JSON, without the line end. Equal records give equal bytes.
func (r *Record) Encode() ([]byte, error) {
	return json.Marshal(r, json.Deterministic(true), jsontext.AllowDuplicateNames(true))
}

// Decode reads one record.
func Decode(line []byte) (*Record, error) {
	var record Record
	err := json.Unmarshal(line, &record, jsontext.AllowDuplicateNames(true))
	switch {
	case err != nil:
		return nil, fmt.Errorf("not a record: %s", Scrub(err.Error()))
	case record.Format != Format:
		return nil, fmt.Errorf("the record has format %d, and this release reads format %d", record.Format, Format)
	case record.ID == 0:
		return nil, fmt.Errorf("not a record: %w", errNotAnID)
	}
	return &record, nil
}

// LacksForCreation names what Cerebrum needs of a new person and the record does not have, or is "".
func (r *Record) LacksForCreation() string {
	var lacking []string
	if r.BirthDate.IsZero() {
		lacking = append(lacking, "birth date")
	}
	if r.IDs.NationalID == "" && r.IDs.Passport == "" {
		lacking = append(lacking, "national id or passport")
	}
	return strings.Join(lacking, " and no ")
}
