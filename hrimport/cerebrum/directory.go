package cerebrum

import (
	"context"
	"slices"

	"github.com/jmoiron/sqlx"

	"dfoimport/hrimport/store"
	"dfoimport/intermediate"
	"dfoimport/internal/postgres"
)

type externalID struct{ kind, value string }

// directory is the people that a batch's ids point to, under any source.
type directory struct {
	*site
	holders map[externalID][]int64
	people  map[int64]*person
	// employees has our records for the employee numbers that those people have.
	employees map[string]store.Write
}

func (s *site) lookUp(ctx context.Context, tx *sqlx.Tx, ours *store.Store, jobs []*job) (*directory, error) {
	var wanted postgres.Columns
	for _, j := range jobs {
		for kind, value := range s.externalIDs(j.Record) {
			wanted.Add(s.code(idTypes, kind), value)
		}
	}
	var hits []struct {
		Person int64  `db:"entity_id"`
		Kind   int    `db:"id_type"`
		Value  string `db:"external_id"`
	}
	// OFFSET 0 holds the planner to the index on external_id, which it may not trust while the table grows fast.
	err := wanted.Select(ctx, tx, &hits, `
		SELECT DISTINCT entity_id, id_type, external_id FROM unnest($1::numeric[], $2::text[]) AS wanted (kind, value),
		LATERAL (SELECT * FROM entity_external_id WHERE external_id = value OFFSET 0) AS hit
		WHERE id_type = kind AND entity_type = $3 ORDER BY 1`, s.code(entityTypes, "person"))
	if err != nil {
		return nil, err
	}
	d := &directory{site: s, holders: map[externalID][]int64{}, employees: map[string]store.Write{}}
	var ids []int64
	for _, hit := range hits {
		key := externalID{s.name(idTypes, hit.Kind), hit.Value}
		d.holders[key], ids = append(d.holders[key], hit.Person), append(ids, hit.Person)
	}
	if d.people, err = s.readPeople(ctx, tx, ids, true); err != nil {
		return nil, err
	}

	for _, j := range jobs {
		d.employees[j.ID.String()] = j.Write
	}
	var others []intermediate.ID
	for _, p := range d.people {
		number := p.ids[sourced{OurSource, employeeNumber}]
		if _, known := d.employees[number]; !known {
			if id, err := intermediate.ParseID(number); err == nil {
				others = append(others, id)
			}
		}
	}
	if len(others) == 0 {
		return d, nil
	}
	writes, err := ours.Writes(ctx, others)
	for _, write := range writes {
		d.employees[write.ID.String()] = write
	}
	return d, err
}

// find returns the holder of the employee number, if any, and everyone whom any of the record's ids points to.
func (d *directory) find(record *intermediate.Record) (holder *person, all []int64) {
	numbered := d.holders[externalID{employeeNumber, record.ID.String()}]
	for _, id := range numbered {
		if len(numbered) == 1 || d.people[id].ids[sourced{OurSource, employeeNumber}] == record.ID.String() {
			holder = d.people[id]
		}
	}
	all = slices.Concat(numbered, d.holders[externalID{nationalID, record.IDs.NationalID}], d.holders[externalID{passport, record.IDs.Passport}])
	slices.Sort(all)
	return holder, slices.Compact(all)
}
