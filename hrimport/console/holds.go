package console

import (
	"fmt"
	"io"
	"slices"
	"strconv"

	"dfoimport/hrimport"
	"dfoimport/hrimport/importer"
	"dfoimport/hrimport/ops"
	"dfoimport/intermediate"
	"dfoimport/internal/words"
)

type holdsPage struct {
	Kinds  []hrimport.Kind
	Counts []kindCount
	Rows   []ops.Hold
	Pager  pager
}

// kindCount counts the holds of one kind that match.
type kindCount struct {
	Kind  string
	Holds int
	// Newest is the highest number among them. A release goes no further.
	Newest int64
}

func (v *visit) holdFilter() ops.HoldFilter {
	return ops.HoldFilter{
		Who:     ops.Who{Units: v.units(), IDs: fields(v, "id", intermediate.ParseID)},
		Kinds:   fields(v, "kind", oneOf(hrimport.Kinds())),
		Value:   v.text("value"),
		Through: field(v, "through", parseNumber),
	}
}

func (v *visit) readHolds() ([]ops.Hold, error) {
	filter := v.holdFilter()
	if v.mistake != nil {
		return nil, v.mistake
	}
	return v.Service.Holds(v.ctx, v.actor, filter)
}

func countKinds(holds []ops.Hold) []kindCount {
	var counts []kindCount
	for i, hold := range holds {
		if i == 0 || hold.Kind != holds[i-1].Kind {
			counts = append(counts, kindCount{Kind: string(hold.Kind)})
		}
		count := &counts[len(counts)-1]
		count.Holds++
		count.Newest = max(count.Newest, hold.Number)
	}
	return counts
}

func (v *visit) holds() error {
	all, err := v.readHolds()
	if err != nil {
		return err
	}
	page := holdsPage{Kinds: hrimport.Kinds(), Counts: countKinds(all)}
	page.Rows, page.Pager = pageOf(v, all)
	return show(v, "holds", "Holds", page)
}

func (v *visit) holdsCSV() error {
	all, err := v.readHolds()
	if err != nil {
		return err
	}
	return v.download("holds", func(w io.Writer) error { return ops.WriteHoldList(w, all) })
}

func (v *visit) confirmRelease() error {
	holds, err := v.readHolds()
	if err != nil {
		return err
	}
	counts := countKinds(holds)
	if len(counts) != 1 {
		return hrimport.Refuse(hrimport.NotFound, "those holds are gone, or are not all of one kind").Then(hrimport.ListHolds.Action())
	}
	var names, faculties []string
	for _, hold := range holds {
		names = append(names, hold.Name)
		for _, unit := range hold.Units {
			faculties = append(faculties, intermediate.Stedkode(unit).Faculty())
		}
	}
	slices.Sort(faculties)
	what := words.Count(len(holds), "hold", "holds")
	return show(v, "confirm", fmt.Sprintf("Release %s of the kind %s?", what, counts[0].Kind), confirmation{
		Lines: []string{
			"People: " + words.Some(names, 10) + ".",
			"Faculties: " + words.Some(slices.Compact(faculties), 20) + ".",
			"Each person is fetched afresh, and the change then takes effect. What has come since you saw the list stays held, " +
				"and so does what has got worse.",
		},
		Action: v.sameFilter("/holds/release", "through", fmt.Sprint(counts[0].Newest), "count", strconv.Itoa(len(holds))),
		Button: "Release " + what,
		Back:   v.sameFilter("/holds", "through", ""),
	})
}

func (v *visit) release() error {
	request := ops.ReleaseRequest{Filter: v.holdFilter(), Confirmed: int(field(v, "count", parseNumber))}
	request.Intent = v.intent()
	if v.mistake != nil {
		return v.mistake
	}
	if request.Filter.Through == 0 || request.Confirmed == 0 {
		return hrimport.Refuse(hrimport.Invalid, "a release begins with the list").Then(hrimport.ListHolds.Action())
	}
	released, err := v.Service.Release(v.ctx, v.actor, request)
	if err != nil {
		return err
	}
	result := outcome{Text: "Fetched afresh: " + released.String() + "."}
	if released.Outcomes[importer.Failed] > 0 {
		result.IsBad = true
		result.Text += " Those for whom DFØ did not answer are still held."
	}
	return v.conclude(v.sameFilter("/holds", "through", "", "count", "", "kind", ""), result)
}
