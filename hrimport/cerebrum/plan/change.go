package plan

import (
	"fmt"
	"strconv"
	"strings"

	"dfoimport/intermediate"
)

// ChangeType is Cerebrum's name for a kind of change.
type ChangeType string

// The types of change.
const (
	EntityCreate      ChangeType = "entity:create"
	PersonCreate      ChangeType = "person:create"
	PersonModify      ChangeType = "person:modify"
	IDAdd             ChangeType = "entity_external_id:add"
	IDModify          ChangeType = "entity_external_id:modify"
	IDRemove          ChangeType = "entity_external_id:remove"
	NameAdd           ChangeType = "person_name:add"
	NameModify        ChangeType = "person_name:modify"
	NameRemove        ChangeType = "person_name:remove"
	TitleAdd          ChangeType = "entity_name:add" // A group's name is logged as this too.
	TitleModify       ChangeType = "entity_name:modify"
	TitleRemove       ChangeType = "entity_name:remove"
	ContactAdd        ChangeType = "entity_cinfo:add"
	ContactRemove     ChangeType = "entity_cinfo:remove"
	PlaceAdd          ChangeType = "person_aff:add"
	AffiliationAdd    ChangeType = "person_aff_src:add"
	AffiliationRemove ChangeType = "person_aff_src:remove"
	GroupCreate       ChangeType = "group:create"
	GroupModify       ChangeType = "group:modify"
	MemberAdd         ChangeType = "group_member:add"
	MemberRemove      ChangeType = "group_member:remove"
	AccountTypeAdd    ChangeType = "account_type:add"
	AccountTypeModify ChangeType = "account_type:modify"

	// These are our own names, for what Cerebrum does not log.
	PrecedenceMove   ChangeType = "precedence:move"
	EmploymentSet    ChangeType = "employment:set"
	EmploymentRemove ChangeType = "employment:remove"
)

// IsLogged reports whether Cerebrum logs this type of change.
func (t ChangeType) IsLogged() bool {
	return t != PrecedenceMove && t != EmploymentSet && t != EmploymentRemove
}

// Change is one row to write, and so one log entry. Which fields are set depends on its type.
type Change struct {
	Type ChangeType
	// Sourced has the id type, name variant, kind of title, contact type or group as its Kind.
	Sourced
	Language string
	Old, New string

	Affiliation Affiliation
	Account     *Account
	Employment  *Employment
	// OldNumber and NewNumber are a precedence, or the priority of an account type.
	OldNumber, NewNumber int
}

// Describe writes an affiliation as TYPE/status@stedkode.
func (s *Site) Describe(a Affiliation) string {
	return fmt.Sprintf("%s@%s", a.Role(), s.Units.Stedkode(a.Unit))
}

// DescribeChanges returns the changes for people to read, with national ids hidden.
func (s *Site) DescribeChanges(changes []Change) []intermediate.Change {
	var described []intermediate.Change
	for _, change := range changes {
		// These two always come with another change, which says more.
		if change.Type != EntityCreate && change.Type != PlaceAdd {
			described = append(described, s.describeChange(change))
		}
	}
	return described
}

func (s *Site) describeChange(c Change) intermediate.Change {
	category, _, _ := strings.Cut(string(c.Type), ":")
	at := s.Describe(c.Affiliation)
	switch c.Type {
	case AffiliationAdd:
		return intermediate.Change{Field: "affiliation " + c.Affiliation.Source, New: at}
	case AffiliationRemove:
		return intermediate.Change{Field: "affiliation " + c.Affiliation.Source, Old: at}
	case EmploymentSet, EmploymentRemove:
		field := fmt.Sprintf("employment %s@%s", c.Employment.Description, s.Units.Stedkode(c.Employment.Unit))
		return intermediate.Change{Field: field, Old: c.Old, New: c.New}
	case AccountTypeAdd:
		return intermediate.Change{Field: category + " " + at, New: strconv.Itoa(c.NewNumber)}
	case AccountTypeModify, PrecedenceMove:
		return intermediate.Change{Field: category + " " + at, Old: strconv.Itoa(c.OldNumber), New: strconv.Itoa(c.NewNumber)}
	}

	words := strings.Fields(category + " " + c.Source + " " + c.Kind + " " + c.Language)
	described := intermediate.Change{Field: strings.Join(words, " "), Old: c.Old, New: c.New}
	if c.Kind == NationalID || c.Kind == Passport || c.Kind == intermediate.PrivateMobile {
		described.Old = intermediate.Mask(c.Old)
		described.New = intermediate.Mask(c.New)
	}
	return described
}
