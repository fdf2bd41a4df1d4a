package cerebrum

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/jmoiron/sqlx"
	"github.com/lib/pq"

	"dfoimport/internal/calendar"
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

// group is a group, and the log entries for what was done to it that no person's entries have taken along yet.
type group struct {
	entity
	unlogged []entry
}

type groupsByName map[string]*group

func (g groupsByName) takeEntries(name string) (entries []entry) {
	if group := g[name]; group != nil {
		entries, group.unlogged = group.unlogged, nil
	}
	return entries
}

func (s *site) wantedSettings(group string) groupSettings {
	if s.isLeaderGroup(group) {
		return groupSettings{"Administrerende leder ved " + strings.TrimPrefix(group, string(s.LeaderGroupPrefix)), affiliationGroup, "I", 0}
	}
	return groupSettings{"Employees reserved from publication", internalGroup, "A", 0}
}

// ensureGroups returns the groups that the plans concern. It creates those that are wanted and missing, and
// resets the settings of those that are ours.
func (s *site) ensureGroups(ctx context.Context, tx *sqlx.Tx, jobs []*job) (groupsByName, error) {
	wanted := map[string]bool{}
	for _, j := range jobs {
		for _, group := range j.plan.person.groups {
			if !wanted[group] {
				wanted[group] = false // Only to be found.
			}
		}
		for key, value := range j.plan.target.values {
			if key.Kind == groupSlot && value == member && (j.outcome != Conflict || !slices.Contains(j.plan.person.groups, key.Name)) {
				wanted[key.Name] = true
			}
		}
		if s.ReservationGroup != "" && j.outcome != Conflict {
			wanted[string(s.ReservationGroup)] = true
		}
	}

	groups, byID, settings := groupsByName{}, map[int64]*entity{}, map[string]groupSettings{}
	var id int64
	var name string
	var kind, visibility int
	var present groupSettings
	err := each(ctx, tx, `
		SELECT group_id, entity_name, coalesce(description, ''), group_type, visibility, expire_date
		FROM entity_name JOIN group_info ON group_id = entity_id WHERE value_domain = $1 AND entity_name = ANY ($2)`,
		[]any{s.code(domains, "group_names"), pq.StringArray(slices.Collect(maps.Keys(wanted)))},
		[]any{&id, &name, &present.description, &kind, &visibility, &present.expires}, func() {
			present.kind, present.visibility = s.name(groupTypes, kind), s.name(visibilities, visibility)
			groups[name] = &group{entity: entity{id: id, kind: "group", name: name}}
			byID[id], settings[name] = &groups[name].entity, present
		})
	if err == nil {
		err = s.readSpreads(ctx, tx, byID)
	}

	for _, name := range slices.Sorted(maps.Keys(wanted)) {
		switch {
		case err != nil:
		case groups[name] == nil:
			groups[name], err = s.createGroup(ctx, tx, name)
		case wanted[name] && name != string(s.LegacyReservationGroup) && settings[name] != s.wantedSettings(name):
			err = s.resetGroup(ctx, tx, groups[name], settings[name])
		}
	}
	return groups, err
}

func (s *site) createGroup(ctx context.Context, tx *sqlx.Tx, name string) (*group, error) {
	settings, domain := s.wantedSettings(name), s.code(domains, "group_names")
	unnamed := &entity{kind: "group"}
	err := tx.GetContext(ctx, &unnamed.id, `
		WITH entity AS (
			INSERT INTO entity_info (entity_id, entity_type) VALUES (nextval('entity_id_seq'), $1) RETURNING entity_id, entity_type
		), details AS (
			INSERT INTO group_info (group_id, entity_type, group_type, description, visibility, creator_id) SELECT *, $2, $3, $4, $5 FROM entity
		)
		INSERT INTO entity_name (entity_id, value_domain, entity_name) SELECT entity_id, $6, $7 FROM entity RETURNING entity_id`,
		s.code(entityTypes, "group"), s.code(groupTypes, settings.kind), settings.description, s.code(visibilities, settings.visibility), s.operator, domain, name)
	created := &group{entity: entity{id: unnamed.id, kind: "group", name: name}}
	created.unlogged = []entry{
		{is: entityCreate, subject: unnamed},
		{is: groupCreate, subject: unnamed, verb: create, attributes: []string{"description"}},
		{
			is: titleAdd, subject: &created.entity, verb: modify, attributes: []string{"identifier"},
			params: params{"domain": number(domain), "domain_str": text("group_names"), "name": text(name)},
		},
	}
	return created, err
}

func (s *site) resetGroup(ctx context.Context, tx *sqlx.Tx, group *group, old groupSettings) error {
	settings, changed := s.wantedSettings(group.name), params{}
	note := func(key, before, after string) {
		if before != after {
			changed[key] = textOrNull(before)
		}
	}
	note("old_description", old.description, settings.description)
	note("old_expire_date", old.expires.String(), "")
	note("old_group_type", old.kind, settings.kind)
	note("old_visibility", old.visibility, settings.visibility)
	group.unlogged = []entry{{is: groupModify, subject: &group.entity, params: changed, verb: modify, attributes: slices.Sorted(maps.Keys(changed))}}
	_, err := tx.ExecContext(ctx, `UPDATE group_info SET description = $2, group_type = $3, visibility = $4, expire_date = NULL WHERE group_id = $1`,
		group.id, settings.description, s.code(groupTypes, settings.kind), s.code(visibilities, settings.visibility))
	return err
}
