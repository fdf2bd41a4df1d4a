package tables

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/lib/pq"

	"dfoimport/hrimport/cerebrum/plan"
	"dfoimport/internal/calendar"
	"dfoimport/internal/postgres"
)

// Group types.
const (
	internalGroup    = "internal-group"
	affiliationGroup = "affiliation-group"
)

type groupSettings struct {
	description, kind, visibility string
	expires                       calendar.Date
}

type group struct {
	plan.Entity
	settings groupSettings
	// unlogged has the entries for what was done to the group, until some person's entries take them along.
	unlogged []entry
}

type groupsByName map[string]*group

func (g groupsByName) takeEntries(name string) []entry {
	found := g[name]
	if found == nil {
		return nil
	}
	entries := found.unlogged
	found.unlogged = nil
	return entries
}

func (t *Tx) wantedSettings(group string) groupSettings {
	if t.settings.IsLeaderGroup(group) {
		stedkode := strings.TrimPrefix(group, string(t.settings.LeaderGroupPrefix))
		return groupSettings{description: "Administrerende leder ved " + stedkode, kind: affiliationGroup, visibility: "I"}
	}
	return groupSettings{description: "Employees reserved from publication", kind: internalGroup, visibility: "A"}
}

// ensureGroups returns the groups that the plans concern. Of those that the plans want, it creates the missing
// ones, and resets the settings of those that are ours.
func (t *Tx) ensureGroups(ctx context.Context, plans []*plan.Plan) (groupsByName, error) {
	var wanted, held []string
	for _, p := range plans {
		wanted = append(wanted, p.Groups...)
		held = append(held, p.Person.Groups...)
	}
	slices.Sort(wanted)
	wanted = slices.Compact(wanted)
	groups, err := t.readGroups(ctx, slices.Concat(wanted, held))
	if err != nil {
		return nil, err
	}

	for _, name := range wanted {
		isOurs := name != string(t.settings.LegacyReservationGroup)
		switch {
		case groups[name] == nil:
			groups[name], err = t.createGroup(ctx, name)
		case isOurs && groups[name].settings != t.wantedSettings(name):
			err = t.resetGroup(ctx, groups[name])
		}
		if err != nil {
			return nil, fmt.Errorf("make the group %s: %w", name, err)
		}
	}
	return groups, nil
}

func (t *Tx) readGroups(ctx context.Context, names []string) (groupsByName, error) {
	type row struct {
		ID                int64
		Name, Description string
		Kind, Visibility  int
		Expires           calendar.Date
	}
	rows, err := postgres.Select[row](ctx, t.tx, `
		SELECT group_id AS id, entity_name AS name, coalesce(description, '') AS description, group_type AS kind,
		       visibility, expire_date AS expires
		FROM entity_name JOIN group_info ON group_id = entity_id WHERE value_domain = $1 AND entity_name = ANY ($2)`,
		t.code(domains, groupNames), pq.StringArray(names))
	if err != nil {
		return nil, fmt.Errorf("read groups: %w", err)
	}
	groups := groupsByName{}
	entities := map[int64]*plan.Entity{}
	for _, row := range rows {
		groups[row.Name] = &group{
			Entity: plan.Entity{ID: row.ID, Kind: "group", Name: row.Name},
			settings: groupSettings{
				description: row.Description,
				kind:        t.name(groupTypes, row.Kind),
				visibility:  t.name(visibilities, row.Visibility),
				expires:     row.Expires,
			},
		}
		entities[row.ID] = &groups[row.Name].Entity
	}
	return groups, t.readSpreads(ctx, entities)
}

func (t *Tx) createGroup(ctx context.Context, name string) (*group, error) {
	settings := t.wantedSettings(name)
	domain := t.code(domains, groupNames)
	var id int64
	err := t.tx.GetContext(ctx, &id, `
		WITH entity AS (
			INSERT INTO entity_info (entity_id, entity_type) VALUES (nextval('entity_id_seq'), $1)
			RETURNING entity_id, entity_type
		), details AS (
			INSERT INTO group_info (group_id, entity_type, group_type, description, visibility, creator_id)
			SELECT *, $2, $3, $4, $5 FROM entity
		)
		INSERT INTO entity_name (entity_id, value_domain, entity_name) SELECT entity_id, $6, $7 FROM entity
		RETURNING entity_id`,
		t.code(entityTypes, "group"), t.code(groupTypes, settings.kind), settings.description,
		t.code(visibilities, settings.visibility), t.writing.operator, domain, name)
	if err != nil {
		return nil, err
	}

	// Cerebrum logs the first two entries before the group has its name.
	unnamed := &plan.Entity{ID: id, Kind: "group"}
	created := &group{Entity: plan.Entity{ID: id, Kind: "group", Name: name}}
	naming := params{"domain": number(domain), "domain_str": text(groupNames), "name": text(name)}
	created.unlogged = []entry{
		{change: plan.EntityCreate, subject: unnamed},
		{change: plan.GroupCreate, subject: unnamed, verb: create, attributes: []string{"description"}},
		{change: plan.TitleAdd, subject: &created.Entity, verb: modify, attributes: []string{"identifier"}, params: naming},
	}
	return created, nil
}

func (t *Tx) resetGroup(ctx context.Context, group *group) error {
	old := group.settings
	wanted := t.wantedSettings(group.Name)
	changed := params{}
	note := func(key, before, after string) {
		if before != after {
			changed[key] = textOrNull(before)
		}
	}
	note("old_description", old.description, wanted.description)
	note("old_expire_date", old.expires.String(), "")
	note("old_group_type", old.kind, wanted.kind)
	note("old_visibility", old.visibility, wanted.visibility)
	group.unlogged = []entry{{
		change: plan.GroupModify, subject: &group.Entity, params: changed,
		verb: modify, attributes: slices.Sorted(maps.Keys(changed)),
	}}

	_, err := t.tx.ExecContext(ctx, `
		UPDATE group_info SET description = $2, group_type = $3, visibility = $4, expire_date = NULL WHERE group_id = $1`,
		group.ID, wanted.description, t.code(groupTypes, wanted.kind), t.code(visibilities, wanted.visibility))
	return err
}
