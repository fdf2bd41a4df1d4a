package cerebrum

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/jmoiron/sqlx"
	"github.com/lib/pq"

	"dfoimport/intermediate"
	"dfoimport/internal/calendar"
)

// Name variants and title kinds.
const (
	firstName, lastName, fullName = "FIRST", "LAST", "FULL"
	workTitle, personalTitle      = "WORKTITLE", "PERSONALTITLE"
)

// person is the rows that Cerebrum has about someone.
type person struct {
	entity
	birthDate, deceased calendar.Date
	gender              string
	ids, names          map[sourced]string
	contacts            []contact
	titles              values
	affiliations        []sourceAffiliation
	// groups holds only the reservation and leader groups.
	groups []string
	// lookalikes are named as leader groups, but have another type. They are left alone unless they are wanted.
	lookalikes []string

	// These are read only for writing.
	places   []place
	accounts []*account
}

// entity is anything that a log entry can be about.
type entity struct {
	id         int64
	kind, name string
	spreads    []string
}

// sourced is a kind of value from one source system.
type sourced struct{ source, kind string }

type contact struct {
	sourced
	value string
}

// place is what a source can have one status at.
type place struct {
	Unit int64  `json:"ou_id"`
	Type string `json:"affiliation"`
}

type sourceAffiliation struct {
	place
	source, status string
	precedence     int
	live           bool
	confirmed      calendar.Date
}

func (a sourceAffiliation) role() intermediate.Role {
	return intermediate.Role{Type: a.Type, Status: a.status}
}

type account struct {
	entity
	expired bool
	types   []accountType
}

type accountType struct {
	place
	priority int
}

func newPerson(id int64) *person {
	return &person{entity: entity{id: id, kind: "person"}, ids: map[sourced]string{}, names: map[sourced]string{}, titles: values{}}
}

func (p *person) live(source string) []sourceAffiliation {
	return slices.DeleteFunc(slices.Clone(p.affiliations), func(a sourceAffiliation) bool { return !a.live || a.source != source })
}

const isLive = `(deleted_date IS NULL OR deleted_date > now())`

// rowReader runs one query for each table, over a batch of people.
type rowReader struct {
	*site
	ctx    context.Context
	tx     *sqlx.Tx
	people map[int64]*person
	ids    pq.Int64Array
	err    error
}

// read takes a query whose first column is a person's id, and whose $1 is the ids.
func (r *rowReader) read(query string, targets []any, visit func(*person), parameters ...any) {
	var id int64
	if r.err == nil {
		r.err = each(r.ctx, r.tx, query, append([]any{r.ids}, parameters...), append([]any{&id}, targets...), func() { visit(r.people[id]) })
	}
}

func (s *site) readPeople(ctx context.Context, tx *sqlx.Tx, ids []int64, forWriting bool) (map[int64]*person, error) {
	r := &rowReader{site: s, ctx: ctx, tx: tx, people: make(map[int64]*person, len(ids))}
	for _, id := range ids {
		r.people[id] = newPerson(id)
	}
	if r.ids = slices.Sorted(maps.Keys(r.people)); len(ids) > 0 {
		r.readValues()
		if forWriting {
			r.readAccounts()
		}
	}
	return r.people, r.err
}

func (r *rowReader) readValues() {
	var source, kind, variant int
	var text string
	var born, deceased calendar.Date
	var a sourceAffiliation
	r.read(`SELECT person_id, birth_date, deceased_date, gender FROM person_info WHERE person_id = ANY ($1)`,
		[]any{&born, &deceased, &kind}, func(p *person) { p.birthDate, p.deceased, p.gender = born, deceased, r.name(genders, kind) })
	r.read(`SELECT entity_id, source_system, id_type, external_id FROM entity_external_id WHERE entity_id = ANY ($1)`,
		[]any{&source, &kind, &text}, func(p *person) { p.ids[sourced{r.name(sources, source), r.name(idTypes, kind)}] = text })
	r.read(`SELECT person_id, source_system, name_variant, name FROM person_name WHERE person_id = ANY ($1)`,
		[]any{&source, &kind, &text}, func(p *person) { p.names[sourced{r.name(sources, source), r.name(nameVariants, kind)}] = text })
	r.read(`SELECT entity_id, source_system, contact_type, contact_value FROM entity_contact_info WHERE entity_id = ANY ($1) ORDER BY contact_pref`,
		[]any{&source, &kind, &text}, func(p *person) {
			p.contacts = append(p.contacts, contact{sourced{r.name(sources, source), r.name(contactTypes, kind)}, text})
		})
	r.read(`SELECT entity_id, name_variant, name_language, name FROM entity_language_name WHERE entity_id = ANY ($1) AND name_variant IN ($2, $3)`,
		[]any{&kind, &variant, &text}, func(p *person) {
			p.titles[slot{titleSlot, r.name(titleKinds, kind), r.name(languages, variant)}] = text
		},
		r.code(titleKinds, workTitle), r.code(titleKinds, personalTitle))
	r.read(`SELECT person_id, ou_id, affiliation, source_system, coalesce(status, 0), precedence, `+isLive+`, last_date
	        FROM person_affiliation_source WHERE person_id = ANY ($1) ORDER BY precedence`,
		[]any{&a.Unit, &kind, &source, &variant, &a.precedence, &a.live, &a.confirmed}, func(p *person) {
			a.Type, a.source = r.name(affiliations, kind), r.name(sources, source)
			a.status = strings.TrimPrefix(r.name(statuses, variant), a.Type+"/")
			p.affiliations = append(p.affiliations, a)
		})
	// Expired groups count too.
	r.read(`SELECT member_id, entity_name, group_type FROM group_member JOIN group_info USING (group_id) JOIN entity_name ON entity_id = group_id
	        WHERE member_id = ANY ($1) AND value_domain = $2 AND (entity_name IN ($3, $4) OR ($5 <> '' AND starts_with(entity_name, $5))) ORDER BY 2`,
		[]any{&text, &kind}, func(p *person) {
			if r.isLeaderGroup(text) && r.name(groupTypes, kind) != affiliationGroup {
				p.lookalikes = append(p.lookalikes, text)
			} else {
				p.groups = append(p.groups, text)
			}
		}, r.code(domains, "group_names"), r.ReservationGroup, r.LegacyReservationGroup, r.LeaderGroupPrefix)
}

func (r *rowReader) readAccounts() {
	var unit, id int64
	var kind, priority int
	var name string
	var expired bool
	r.read(`SELECT person_id, ou_id, affiliation FROM person_affiliation WHERE person_id = ANY ($1)`,
		[]any{&unit, &kind}, func(p *person) { p.places = append(p.places, place{unit, r.name(affiliations, kind)}) })

	accounts, entities := map[int64]*account{}, map[int64]*entity{}
	r.read(`SELECT owner_id, account_id, coalesce(entity_name, ''), coalesce(expire_date <= now(), false)
	        FROM account_info LEFT JOIN entity_name ON (entity_id, value_domain) = (account_id, $2) WHERE owner_id = ANY ($1) ORDER BY 2`,
		[]any{&id, &name, &expired}, func(p *person) {
			accounts[id] = &account{entity: entity{id: id, kind: "account", name: name}, expired: expired}
			p.accounts, entities[id] = append(p.accounts, accounts[id]), &accounts[id].entity
		}, r.code(domains, "account_names"))
	r.read(`SELECT person_id, account_id, ou_id, affiliation, priority FROM account_type WHERE person_id = ANY ($1) ORDER BY priority`,
		[]any{&id, &unit, &kind, &priority}, func(*person) {
			if owned := accounts[id]; owned != nil { // Else it was made after the query above.
				owned.types = append(owned.types, accountType{place{unit, r.name(affiliations, kind)}, priority})
			}
		})
	for id, p := range r.people {
		entities[id] = &p.entity
	}
	if r.err == nil {
		r.err = r.readSpreads(r.ctx, r.tx, entities)
	}
}

func (s *site) readSpreads(ctx context.Context, tx *sqlx.Tx, entities map[int64]*entity) error {
	var id int64
	var spread int
	return each(ctx, tx, `SELECT entity_id, spread FROM entity_spread WHERE entity_id = ANY ($1) ORDER BY spread`,
		[]any{pq.Int64Array(slices.Collect(maps.Keys(entities)))}, []any{&id, &spread}, func() {
			entities[id].spreads = append(entities[id].spreads, s.name(spreads, spread))
		})
}
