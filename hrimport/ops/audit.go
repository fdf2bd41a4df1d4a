package ops

import "context"

// Audit returns who did what, newest first.
func (s *Service) Audit(ctx context.Context, actor Actor, filter AuditFilter) (Page[AuditEntry], error) {
	if err := actor.require(Operator); err != nil {
		return Page[AuditEntry]{}, err
	}
	filter.Who = actor.within(filter.Who)
	return readPage(filter.Limit, func(limit int) ([]AuditEntry, error) {
		filter.Limit = limit
		return s.Store.AuditLog(ctx, filter)
	})
}
