package tables

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/lib/pq"

	"dfoimport/hrimport/cerebrum/plan"
	"dfoimport/internal/postgres"
)

// lockPatience is how long a write waits for another job's lock. It is short, since finding the one person
// among a batch takes a wait for each halving of it.
const lockPatience = "25ms"

// Apply writes the plans with their log entries and mail tasks: all of them, or none. After a refusal that
// postgres.IsRefusal knows, the transaction can go on.
func (t *Tx) Apply(ctx context.Context, plans []*plan.Plan) error {
	if len(plans) == 0 {
		return nil
	}
	if _, err := t.tx.ExecContext(ctx, `SAVEPOINT attempt; SET LOCAL lock_timeout = '`+lockPatience+`'`); err != nil {
		return err
	}
	err := t.apply(ctx, plans)
	if err == nil {
		_, err = t.tx.ExecContext(ctx, `SET LOCAL lock_timeout = DEFAULT`)
	}
	if !postgres.IsRefusal(err) {
		return err
	}
	if _, rollbackErr := t.tx.ExecContext(ctx, `ROLLBACK TO attempt`); rollbackErr != nil {
		return errors.Join(errors.New("take back a refused write"), rollbackErr)
	}
	return err
}

// lockable are the tables whose rows a write updates, with their columns for the person.
var lockable = map[string]string{
	"person_info": "person_id", "person_name": "person_id", "person_affiliation_source": "person_id",
	"account_type": "person_id", "entity_external_id": "entity_id", "entity_language_name": "entity_id",
}

// Locked returns those of the persons on whose rows another transaction holds a lock.
func (t *Tx) Locked(ctx context.Context, persons []int64) ([]int64, error) {
	var locked []int64
	for table, person := range lockable {
		found, err := postgres.Select[int64](ctx, t.tx, fmt.Sprintf(`
			WITH free AS MATERIALIZED (SELECT %[2]s FROM %[1]s WHERE %[2]s = ANY ($1) FOR NO KEY UPDATE SKIP LOCKED)
			SELECT %[2]s FROM %[1]s WHERE %[2]s = ANY ($1) EXCEPT ALL SELECT * FROM free`, table, person), pq.Int64Array(persons))
		if err != nil {
			return nil, fmt.Errorf("look for locked persons: %w", err)
		}
		locked = append(locked, found...)
	}
	return locked, nil
}

// NumberNewPersons gives each person who is to be created an entity id.
func (t *Tx) NumberNewPersons(ctx context.Context, plans []*plan.Plan) error {
	var unnumbered []*plan.Person
	for _, p := range plans {
		if p.Person.ID == 0 {
			unnumbered = append(unnumbered, p.Person)
		}
	}
	ids, err := postgres.Select[int64](ctx, t.tx,
		`SELECT nextval('entity_id_seq') FROM generate_series(1, $1)`, len(unnumbered))
	if err != nil {
		return fmt.Errorf("draw entity ids: %w", err)
	}
	for i, person := range unnumbered {
		person.ID = ids[i]
	}
	return nil
}

func (t *Tx) apply(ctx context.Context, plans []*plan.Plan) error {
	groups, err := t.ensureGroups(ctx, plans)
	if err != nil {
		return err
	}
	var rows [statementCount]postgres.Columns
	logs := logRows{tx: t}
	for _, p := range plans {
		if err := t.movePrecedences(ctx, p); err != nil {
			return err
		}
		t.addRows(&rows, p, groups)
		logs.add(t.entries(p, groups))
	}
	for _, name := range slices.Sorted(maps.Keys(groups)) {
		logs.add(groups.takeEntries(name))
	}

	for i := range rows {
		if err := rows[i].Exec(ctx, t.tx, statements[i]); err != nil {
			return fmt.Errorf("write persons: %w", err)
		}
	}
	if err := t.queueMailTasks(ctx, plans); err != nil {
		return fmt.Errorf("queue mail tasks: %w", err)
	}
	return logs.write(ctx)
}

// movePrecedences takes a statement for each row, since precedences must be unique after each.
func (t *Tx) movePrecedences(ctx context.Context, p *plan.Plan) error {
	for _, change := range p.Changes {
		if change.Type != plan.PrecedenceMove {
			continue
		}
		a := change.Affiliation
		_, err := t.tx.ExecContext(ctx, `
			UPDATE person_affiliation_source SET precedence = $5
			WHERE (person_id, ou_id, affiliation, source_system) = ($1, $2, $3, $4)`,
			p.Person.ID, a.Unit, t.code(affiliations, a.Type), t.code(sources, a.Source), a.Precedence)
		if err != nil {
			return fmt.Errorf("move a precedence: %w", err)
		}
	}
	return nil
}

func (t *Tx) addRows(rows *[statementCount]postgres.Columns, p *plan.Plan, groups groupsByName) {
	id := p.Person.ID
	personType := t.code(entityTypes, "person")
	for _, c := range p.Changes {
		source := t.code(sources, c.Source)
		a := c.Affiliation
		kind := t.code(affiliations, a.Type)
		switch c.Type {
		case plan.EntityCreate:
			rows[insertEntities].Add(id, personType)
		case plan.PersonCreate:
			rows[insertPersons].Add(id, p.BirthDate, t.code(genders, p.Gender), personType)
		case plan.PersonModify:
			rows[updatePersons].Add(id, p.BirthDate, t.code(genders, p.Gender))
		case plan.IDAdd:
			rows[insertIDs].Add(id, t.code(idTypes, c.Kind), source, c.New, personType)
		case plan.IDModify:
			rows[updateIDs].Add(id, t.code(idTypes, c.Kind), source, c.New)
		case plan.IDRemove:
			rows[deleteIDs].Add(id, t.code(idTypes, c.Kind), source)
		case plan.NameAdd:
			rows[insertNames].Add(id, t.code(nameVariants, c.Kind), source, c.New)
		case plan.NameModify:
			rows[updateNames].Add(id, t.code(nameVariants, c.Kind), source, c.New)
		case plan.NameRemove:
			rows[deleteNames].Add(id, t.code(nameVariants, c.Kind), source)
		case plan.TitleAdd, plan.TitleModify:
			rows[upsertTitles].Add(id, t.code(titleKinds, c.Kind), t.code(languages, c.Language), c.New)
		case plan.TitleRemove:
			rows[deleteTitles].Add(id, t.code(titleKinds, c.Kind), t.code(languages, c.Language))
		case plan.ContactAdd:
			rows[insertContacts].Add(id, t.code(contactTypes, c.Kind), source, c.New)
		case plan.ContactRemove:
			rows[deleteContacts].Add(id, t.code(contactTypes, c.Kind), source)
		case plan.PlaceAdd:
			rows[insertPlaces].Add(id, a.Unit, kind)
		case plan.AffiliationAdd:
			if a.Source == plan.LegacySource {
				rows[reviveAffiliations].Add(id, a.Unit, kind, t.code(sources, a.Source))
				continue
			}
			status := t.code(statuses, a.Role().String())
			rows[upsertAffiliations].Add(id, a.Unit, kind, t.code(sources, a.Source), status, a.Precedence)
		case plan.AffiliationRemove:
			rows[endAffiliations].Add(id, a.Unit, kind, t.code(sources, a.Source))
		case plan.MemberAdd:
			rows[insertMembers].Add(groups[c.Kind].ID, id, personType)
		case plan.MemberRemove:
			rows[deleteMembers].Add(groups[c.Kind].ID, id)
		case plan.AccountTypeAdd, plan.AccountTypeModify:
			rows[upsertAccountTypes].Add(id, a.Unit, kind, c.Account.ID, c.NewNumber)
		case plan.EmploymentRemove:
			rows[deleteEmployments].Add(id, c.Employment.Unit, source, c.Employment.Description)
		case plan.EmploymentSet:
			e := c.Employment
			rows[upsertEmployments].Add(id, e.Unit, source, e.Description, e.Code, e.Main, e.Percentage, e.Start, e.End)
		}
	}
	for _, place := range p.Confirm {
		rows[confirmAffiliations].Add(id, place.Unit, t.code(affiliations, place.Type), t.code(sources, plan.OurSource))
	}
}
