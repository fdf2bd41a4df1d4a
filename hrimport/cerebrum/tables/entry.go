package tables

import (
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"dfoimport/hrimport/cerebrum/plan"
)

var loggedChanges = []plan.ChangeType{
	plan.EntityCreate, plan.PersonCreate, plan.PersonModify,
	plan.IDAdd, plan.IDModify, plan.IDRemove,
	plan.NameAdd, plan.NameModify, plan.NameRemove,
	plan.TitleAdd, plan.TitleModify, plan.TitleRemove,
	plan.ContactAdd, plan.ContactRemove,
	plan.PlaceAdd, plan.AffiliationAdd, plan.AffiliationRemove,
	plan.GroupCreate, plan.GroupModify, plan.MemberAdd, plan.MemberRemove,
	plan.AccountTypeAdd, plan.AccountTypeModify,
}

// entry is one change as Cerebrum's logs tell it.
type entry struct {
	change               plan.ChangeType
	subject, destination *plan.Entity
	params               params
	// verb is "" for a change that gives no event.
	verb       verb
	attributes []string
}

type verb string

const (
	create verb = "create"
	add    verb = "add"
	modify verb = "modify"
	remove verb = "remove"
)

// params is a change's parameters, whose keys and types differ for each type of change.
type params map[string]jsontext.Value

func number[T int | int64](n T) jsontext.Value { return strconv.AppendInt(nil, int64(n), 10) }

func text(s string) jsontext.Value {
	quoted, _ := jsontext.AppendQuote(nil, s) // A bad byte is replaced.
	return quoted
}

func textOrNull(s string) jsontext.Value {
	if s == "" {
		return jsontext.Value("null")
	}
	return text(s)
}

// The misspelling is Cerebrum's, and its subscribers expect it.
var personAttributes = []string{"exportID", "birthDate", "gender", "description", "deseasedDate"}

// entries returns all that one plan logs, in Cerebrum's order.
func (t *Tx) entries(p *plan.Plan, groups groupsByName) []entry {
	reservations := string(t.settings.ReservationGroup)
	entries := make([]entry, 0, len(p.Changes))
	for _, c := range p.Changes {
		if !c.Type.IsLogged() {
			continue
		}
		// Cerebrum ensures the reservation group after the affiliations, and any other just before it is joined.
		if c.Type == plan.MemberAdd || c.Type == plan.MemberRemove || c.Account != nil {
			entries = append(entries, groups.takeEntries(reservations)...)
			entries = append(entries, groups.takeEntries(c.Kind)...)
		}
		entries = append(entries, t.entry(&p.Person.Entity, c, groups))
	}
	return append(entries, groups.takeEntries(reservations)...)
}

func (t *Tx) entry(person *plan.Entity, c plan.Change, groups groupsByName) entry {
	e := entry{change: c.Type, subject: person, params: params{}, verb: modify}
	switch c.Type {
	case plan.EntityCreate:
		e.verb = ""
	case plan.PersonCreate:
		e.verb = create
		e.attributes = personAttributes
	case plan.PersonModify:
		e.attributes = personAttributes
	case plan.IDAdd, plan.IDModify, plan.IDRemove:
		t.describeID(&e, c)
	case plan.NameAdd, plan.NameModify, plan.NameRemove:
		t.describeName(&e, c)
	case plan.TitleAdd, plan.TitleModify, plan.TitleRemove:
		t.describeTitle(&e, c)
	case plan.ContactAdd, plan.ContactRemove:
		t.describeContact(&e, c)
	case plan.PlaceAdd, plan.AffiliationAdd, plan.AffiliationRemove:
		t.describeAffiliation(&e, c)
	case plan.AccountTypeAdd, plan.AccountTypeModify:
		t.describeAccountType(&e, c)
	case plan.MemberAdd, plan.MemberRemove:
		e.subject = &groups[c.Kind].Entity
		e.destination = person
		e.attributes = []string{"member"}
		e.verb = add
		if c.Type == plan.MemberRemove {
			e.verb = remove
		}
	}
	return e
}

// logCode logs a code as its number, and its name under a second key.
func (t *Tx) logCode(e *entry, key, nameKey string, table codeTable, name string) {
	e.params[key] = number(t.code(table, name))
	e.params[nameKey] = text(name)
}

func (t *Tx) describeID(e *entry, c plan.Change) {
	t.logCode(e, "id_type", "id_type_str", idTypes, c.Kind)
	t.logCode(e, "src", "src_str", sources, c.Source)
	if c.Type != plan.IDRemove {
		e.params["value"] = text(c.New)
	}
	switch c.Kind {
	case plan.NationalID:
		e.attributes = []string{"nationalIdNumber"}
	case plan.Passport:
		e.attributes = []string{"passNumber"}
	default:
		e.attributes = []string{strings.ToUpper(c.Kind[:1]) + strings.ToLower(c.Kind[1:])}
	}
}

func (t *Tx) describeName(e *entry, c plan.Change) {
	t.logCode(e, "name_variant", "name_variant_str", nameVariants, c.Kind)
	t.logCode(e, "src", "src_str", sources, c.Source)
	if c.Type != plan.NameRemove {
		e.params["name"] = text(c.New)
	}
	e.attributes = []string{"name"}
	if c.Source != plan.CachedSource {
		e.verb = ""
	}
}

// describeTitle has Cerebrum's three forms, which differ for no reason that we know.
func (t *Tx) describeTitle(e *entry, c plan.Change) {
	t.logCode(e, "name_variant", "name_variant_str", titleKinds, c.Kind)
	t.logCode(e, "name_language", "name_language_str", languages, c.Language)
	e.params["name"] = textOrNull(c.New)
	e.attributes = []string{"title"}
	switch c.Type {
	case plan.TitleModify:
		delete(e.params, "name_variant_str")
		delete(e.params, "name_language_str")
	case plan.TitleRemove:
		e.params["name_variant"] = text(c.Kind)
		e.params["name_language"] = text(c.Language)
	}
}

func (t *Tx) describeContact(e *entry, c plan.Change) {
	t.logCode(e, "type", "type_str", contactTypes, c.Kind)
	t.logCode(e, "src", "src_str", sources, c.Source)
	if c.Type == plan.ContactAdd {
		e.params["value"] = text(c.New)
	}
	e.attributes = []string{"phone"}
	if strings.Contains(c.Kind, "MOB") {
		e.attributes = []string{"cellPhone"}
	}
}

func (t *Tx) describeAffiliation(e *entry, c plan.Change) {
	a := c.Affiliation
	t.logCode(e, "affiliation", "affiliationstr", affiliations, a.Type)
	e.params["ou_id"] = number(a.Unit)
	e.attributes = []string{"affiliation"}
	if c.Type != plan.PlaceAdd {
		t.logCode(e, "source", "sourcestr", sources, a.Source)
		t.logCode(e, "status", "statusstr", statuses, a.Role().String())
	}
}

func (t *Tx) describeAccountType(e *entry, c plan.Change) {
	e.subject = &c.Account.Entity
	e.attributes = []string{"accountType"}
	if c.Type == plan.AccountTypeModify {
		e.params["old_pri"] = number(c.OldNumber)
		e.params["new_pri"] = number(c.NewNumber)
		return
	}
	t.logCode(e, "affiliation", "aff_str", affiliations, c.Affiliation.Type)
	e.params["ou_id"] = number(c.Affiliation.Unit)
	e.params["priority"] = number(c.NewNumber)
}
