package tables

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/lib/pq"

	"dfoimport/hrimport/cerebrum/plan"
	"dfoimport/internal/postgres"
)

// PeopleWithAccounts is People with all that a write needs: accounts, places, employments and spreads too.
func (t *Tx) PeopleWithAccounts(ctx context.Context, ids []int64) (map[int64]*plan.Person, error) {
	found, err := t.People(ctx, ids)
	if err != nil || len(found) == 0 {
		return found, err
	}
	if err := t.readPlaces(ctx, found); err != nil {
		return nil, fmt.Errorf("read persons' places: %w", err)
	}
	if t.settings.WritesEmployments() {
		if err := t.readEmployments(ctx, found); err != nil {
			return nil, fmt.Errorf("read employments: %w", err)
		}
	}
	accounts, err := t.readAccounts(ctx, found)
	if err != nil {
		return nil, fmt.Errorf("read accounts: %w", err)
	}
	if err := t.readAccountTypes(ctx, found, accounts); err != nil {
		return nil, fmt.Errorf("read account types: %w", err)
	}

	entities := map[int64]*plan.Entity{}
	for id, person := range found {
		entities[id] = &person.Entity
	}
	for id, account := range accounts {
		entities[id] = &account.Entity
	}
	return found, t.readSpreads(ctx, entities)
}

func (t *Tx) readPlaces(ctx context.Context, found people) error {
	type row struct {
		Person, Unit int64
		Kind         int
	}
	rows, err := postgres.Select[row](ctx, t.tx, `
		SELECT person_id AS person, ou_id AS unit, affiliation AS kind
		FROM person_affiliation WHERE person_id = ANY ($1)`, found.ids())
	for _, row := range rows {
		person := found[row.Person]
		person.Places = append(person.Places, plan.Place{Unit: row.Unit, Type: t.name(affiliations, row.Kind)})
	}
	return err
}

func (t *Tx) readAccounts(ctx context.Context, found people) (map[int64]*plan.Account, error) {
	type row struct {
		Person, Account int64
		Name            string
		Expired         bool
	}
	// Cerebrum's index on the owner begins with the owner's type.
	rows, err := postgres.Select[row](ctx, t.tx, `
		SELECT owner_id AS person, account_id AS account, coalesce(entity_name, '') AS name,
		       coalesce(expire_date <= now(), false) AS expired
		FROM account_info LEFT JOIN entity_name ON (entity_id, value_domain) = (account_id, $2)
		WHERE owner_type = $3 AND owner_id = ANY ($1) ORDER BY account_id`,
		found.ids(), t.code(domains, accountNames), t.code(entityTypes, "person"))
	accounts := map[int64]*plan.Account{}
	for _, row := range rows {
		account := &plan.Account{Entity: plan.Entity{ID: row.Account, Kind: "account", Name: row.Name}, Expired: row.Expired}
		accounts[row.Account] = account
		found[row.Person].Accounts = append(found[row.Person].Accounts, account)
	}
	return accounts, err
}

func (t *Tx) readAccountTypes(ctx context.Context, found people, accounts map[int64]*plan.Account) error {
	type row struct {
		Account, Unit  int64
		Kind, Priority int
	}
	rows, err := postgres.Select[row](ctx, t.tx, `
		SELECT account_id AS account, ou_id AS unit, affiliation AS kind, priority
		FROM account_type WHERE person_id = ANY ($1) ORDER BY priority`, found.ids())
	for _, row := range rows {
		account := accounts[row.Account]
		if account == nil {
			continue // It was made after we read the accounts.
		}
		place := plan.Place{Unit: row.Unit, Type: t.name(affiliations, row.Kind)}
		account.Types = append(account.Types, plan.AccountType{Place: place, Priority: row.Priority})
	}
	return err
}

func (t *Tx) readSpreads(ctx context.Context, entities map[int64]*plan.Entity) error {
	type row struct {
		Entity int64
		Spread int
	}
	rows, err := postgres.Select[row](ctx, t.tx, `
		SELECT entity_id AS entity, spread FROM entity_spread WHERE entity_id = ANY ($1) ORDER BY spread`,
		pq.Int64Array(slices.Collect(maps.Keys(entities))))
	if err != nil {
		return fmt.Errorf("read spreads: %w", err)
	}
	for _, row := range rows {
		entity := entities[row.Entity]
		entity.Spreads = append(entity.Spreads, t.name(spreads, row.Spread))
	}
	return nil
}
