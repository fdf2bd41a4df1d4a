package cerebrum

import (
	"fmt"
	"strings"

	"dfoimport/intermediate"
)

// changeType is Cerebrum's name for a kind of change.
type changeType string

const (
	entityCreate      changeType = "entity:create"
	personCreate      changeType = "person:create"
	personModify      changeType = "person:modify"
	idAdd             changeType = "entity_external_id:add"
	idModify          changeType = "entity_external_id:modify"
	idRemove          changeType = "entity_external_id:remove"
	nameAdd           changeType = "person_name:add"
	nameModify        changeType = "person_name:modify"
	nameRemove        changeType = "person_name:remove"
	titleAdd          changeType = "entity_name:add" // A group's name is logged as this too.
	titleModify       changeType = "entity_name:modify"
	titleRemove       changeType = "entity_name:remove"
	contactAdd        changeType = "entity_cinfo:add"
	contactRemove     changeType = "entity_cinfo:remove"
	placeAdd          changeType = "person_aff:add"
	affiliationAdd    changeType = "person_aff_src:add"
	affiliationRemove changeType = "person_aff_src:remove"
	groupCreate       changeType = "group:create"
	groupModify       changeType = "group:modify"
	memberAdd         changeType = "group_member:add"
	memberRemove      changeType = "group_member:remove"
	accountTypeAdd    changeType = "account_type:add"
	accountTypeModify changeType = "account_type:modify"

	// precedenceMove is ours, and is not logged.
	precedenceMove changeType = "precedence:move"
)

var loggedChanges = []changeType{
	entityCreate, personCreate, personModify, idAdd, idModify, idRemove, nameAdd, nameModify, nameRemove, titleAdd, titleModify, titleRemove,
	contactAdd, contactRemove, placeAdd, affiliationAdd, affiliationRemove, groupCreate, groupModify, memberAdd, memberRemove,
	accountTypeAdd, accountTypeModify,
}

// change is one row to write, and so one log entry. Which fields are set depends on its type.
type change struct {
	is changeType
	// kind is the id type, name variant, title kind, contact type or group.
	sourced
	language string
	old, new string
	// affiliation.precedence is the priority of an account type, and oldNumber what either was before.
	affiliation sourceAffiliation
	oldNumber   int
	account     *account
}

// byPresence picks the type for a value that comes, changes or goes.
func byPresence(old, value string, add, modify, remove changeType) changeType {
	switch {
	case old == "":
		return add
	case value == "":
		return remove
	}
	return modify
}

// describe returns the changes for people to read, with national ids hidden.
func (s *site) describe(changes []change) (described []intermediate.Change) {
	for _, c := range changes {
		category, _, _ := strings.Cut(string(c.is), ":")
		out := intermediate.Change{Field: strings.Join(strings.Fields(strings.Join([]string{category, c.source, c.kind, c.language}, " ")), " "), Old: c.old, New: c.new}
		at := fmt.Sprintf("%s@%s", c.affiliation.role(), s.stedkoder[c.affiliation.Unit])
		switch c.is {
		case entityCreate, placeAdd:
			continue
		case affiliationAdd:
			out = intermediate.Change{Field: "affiliation " + c.affiliation.source, New: at}
		case affiliationRemove:
			out = intermediate.Change{Field: "affiliation " + c.affiliation.source, Old: at}
		case precedenceMove, accountTypeAdd, accountTypeModify:
			out = intermediate.Change{Field: category + " " + at, New: fmt.Sprint(c.affiliation.precedence)}
			if c.is != accountTypeAdd {
				out.Old = fmt.Sprint(c.oldNumber)
			}
		default:
			if c.kind == nationalID || c.kind == passport {
				out.Old, out.New = intermediate.Mask(c.old), intermediate.Mask(c.new)
			}
		}
		described = append(described, out)
	}
	return described
}
