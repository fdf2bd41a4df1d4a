package cerebrum

import (
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// entry is one change as Cerebrum's logs tell it.
type entry struct {
	is                   changeType
	subject, destination *entity
	params               params
	// verb is "" for a change that gives no event.
	verb       verb
	attributes []string
}

type verb string

// The verbs, in the order in which a subject's events are sent.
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
	quoted, _ := jsontext.AppendQuote(nil, s)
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

func (s *site) entry(person *entity, c change, groups groupsByName) entry {
	e := entry{is: c.is, subject: person, params: params{}, verb: modify}
	// coded logs a code as its number, and its name under a second key.
	coded := func(key, nameKey, table, name string) {
		e.params[key], e.params[nameKey] = number(s.code(table, name)), text(name)
	}
	valued := func(key, attribute string) {
		if e.attributes = []string{attribute}; c.new != "" {
			e.params[key] = text(c.new)
		}
	}
	a := c.affiliation
	switch c.is {
	case personCreate:
		e.verb, e.attributes = create, personAttributes
	case personModify:
		e.attributes = personAttributes
	case idAdd, idModify, idRemove:
		coded("id_type", "id_type_str", idTypes, c.kind)
		coded("src", "src_str", sources, c.source)
		valued("value", idAttribute(c.kind))
	case nameAdd, nameModify, nameRemove:
		coded("name_variant", "name_variant_str", nameVariants, c.kind)
		coded("src", "src_str", sources, c.source)
		if valued("name", "name"); c.source != cachedSource {
			e.verb = ""
		}
	case titleAdd, titleModify, titleRemove:
		coded("name_variant", "name_variant_str", titleKinds, c.kind)
		coded("name_language", "name_language_str", languages, c.language)
		if valued("name", "title"); c.is == titleModify {
			delete(e.params, "name_variant_str")
			delete(e.params, "name_language_str")
		} else if c.is == titleRemove {
			e.params["name"], e.params["name_variant"], e.params["name_language"] = textOrNull(""), text(c.kind), text(c.language)
		}
	case contactAdd, contactRemove:
		coded("type", "type_str", contactTypes, c.kind)
		coded("src", "src_str", sources, c.source)
		if valued("value", "phone"); strings.Contains(c.kind, "MOB") {
			e.attributes = []string{"cellPhone"}
		}
	case placeAdd, affiliationAdd, affiliationRemove:
		coded("affiliation", "affiliationstr", affiliations, a.Type)
		if e.params["ou_id"], e.attributes = number(a.Unit), []string{"affiliation"}; c.is != placeAdd {
			coded("source", "sourcestr", sources, a.source)
			coded("status", "statusstr", statuses, a.role().String())
		}
	case memberAdd, memberRemove:
		e.subject, e.destination, e.verb, e.attributes = &groups[c.kind].entity, person, add, []string{"member"}
		if c.is == memberRemove {
			e.verb = remove
		}
	case accountTypeAdd:
		coded("affiliation", "aff_str", affiliations, a.Type)
		e.params["ou_id"], e.params["priority"] = number(a.Unit), number(a.precedence)
		e.subject, e.attributes = &c.account.entity, []string{"accountType"}
	case accountTypeModify:
		e.params["new_pri"], e.params["old_pri"] = number(a.precedence), number(c.oldNumber)
		e.subject, e.attributes = &c.account.entity, []string{"accountType"}
	default:
		e.verb = ""
	}
	return e
}

func idAttribute(kind string) string {
	switch kind {
	case nationalID:
		return "nationalIdNumber"
	case passport:
		return "passNumber"
	}
	return strings.ToUpper(kind[:1]) + strings.ToLower(kind[1:])
}
