package console

import (
	"io"

	"dfoimport/hrimport/ops"
	"dfoimport/intermediate"
	"dfoimport/internal/calendar"
	"dfoimport/internal/table"
)

type auditPage struct {
	Rows  []auditRow
	Pager pager
}

type auditRow struct {
	ops.AuditEntry
	Shown []intermediate.ID
}

func (v *visit) readAudit(limit, sample int) (ops.Page[ops.AuditEntry], error) {
	filter := ops.AuditFilter{
		Who:    ops.Who{IDs: fields(v, "id", intermediate.ParseID)},
		User:   v.text("user"),
		Action: v.text("action"),
		Since:  field(v, "since", calendar.ParseSince),
		Until:  field(v, "until", calendar.ParseUntil),
		Number: field(v, "operation", parseNumber),
		Below:  field(v, "before", parseNumber),
		Limit:  limit,
		Sample: sample,
	}
	if v.mistake != nil {
		return ops.Page[ops.AuditEntry]{}, v.mistake
	}
	return v.Service.Audit(v.ctx, v.actor, filter)
}

func (v *visit) audit() error {
	found, err := v.readAudit(pageSize, 10*aFew)
	if err != nil {
		return err
	}
	var page auditPage
	for _, entry := range found.Rows {
		page.Rows = append(page.Rows, auditRow{AuditEntry: entry, Shown: entry.Employees[:min(aFew, len(entry.Employees))]})
	}
	if found.HasMore {
		page.Pager = v.olderThan(found.Rows[pageSize-1].Number)
	}
	return show(v, "audit", "Audit", page)
}

// auditCSV has a row for each employee in each operation, since a spreadsheet's cell cannot hold them all.
func (v *visit) auditCSV() error {
	found, err := v.readAudit(0, 0)
	if err != nil {
		return err
	}
	return v.download("audit", func(w io.Writer) error {
		out := table.NewWriter(w, "at", "user", "as", "action", "detail", "why", "id")
		for _, e := range found.Rows {
			employees := e.Employees
			if len(employees) == 0 {
				employees = []intermediate.ID{0}
			}
			for _, id := range employees {
				out.Write(calendar.Clock(e.At), e.User, e.As, e.Action, e.Detail, e.Why, id.String())
			}
		}
		return out.Close()
	})
}
