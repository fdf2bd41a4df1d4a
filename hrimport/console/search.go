package console

import (
	"net/url"
	"strconv"
	"strings"
	"unicode"

	"dfoimport/hrimport/ops"
	"dfoimport/intermediate"
	"dfoimport/internal/words"
)

// search goes straight to the person if there is only one.
func (v *visit) search() error {
	text := v.text("q")
	found, err := v.Service.Find(v.ctx, v.actor, ops.FindRequest{Text: text, Limit: pageSize})
	switch {
	case err != nil:
		return err
	case len(found.Rows) == 1:
		return v.redirect("/people/" + found.Rows[0].ID.String())
	case !strings.ContainsFunc(text, unicode.IsDigit):
		return v.redirect(addressOf("/people", nil, "q", text))
	}
	// It may be a national id or a passport number, so the address has those who were found instead.
	query := url.Values{}
	for _, match := range found.Rows {
		query.Add("id", match.ID.String())
	}
	return v.redirect(addressOf("/people", query))
}

type matchesPage struct {
	Rows  []ops.Match
	Pager pager
}

func (v *visit) readMatches(limit int) ([]ops.Match, error) {
	ids := fields(v, "id", intermediate.ParseID)
	switch {
	case v.mistake != nil:
		return nil, v.mistake
	case len(ids) > 0:
		return v.Service.Matches(v.ctx, v.actor, ids)
	}
	found, err := v.Service.Find(v.ctx, v.actor, ops.FindRequest{Text: v.text("q"), Limit: limit})
	return found.Rows, err
}

func (v *visit) matches() error {
	all, err := v.readMatches(v.pageNumber()*pageSize + 1)
	if err != nil {
		return err
	}
	var page matchesPage
	page.Rows, page.Pager = pageOf(v, all)
	return show(v, "matches", "People found", page)
}

func (v *visit) matchesCSV() error {
	all, err := v.readMatches(0)
	if err != nil {
		return err
	}
	return downloadRows(v, "people", []string{"id", "name", "born", "active", "units"}, all, func(m ops.Match) []string {
		return []string{m.ID.String(), m.Name, m.BirthDate.String(), strconv.FormatBool(m.Active), words.Join(m.Units, " ")}
	})
}
