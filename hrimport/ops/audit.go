package ops

import (
	"context"
	"strings"
)

// Audit returns who did what, newest first.
func (s *Service) Audit(ctx context.Context, actor Actor, filter AuditFilter) (Page[AuditEntry], error) {
	if err := actor.require(Operator); err != nil {
		return Page[AuditEntry]{}, err
	}
	filter.Who = actor.within(filter.Who)
	return readPage(filter.Limit, func(limit int) ([]AuditEntry, error) {
		filter.Limit = limit
		entries, err := s.Store.AuditLog(ctx, filter)
		for i, entry := range entries {
			// These name cases and legacy numbers, which may be another unit's.
			namesOthers := strings.HasPrefix(entry.Action, "cases ") || strings.HasPrefix(entry.Action, "compare ")
			if namesOthers && len(actor.Units) > 0 {
				entries[i].Detail = ""
			}
		}
		return entries, err
	})
}
