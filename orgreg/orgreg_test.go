package orgreg_test

import (
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"dfoimport/internal/calendar"
	. "dfoimport/internal/testenv"
	"dfoimport/orgreg"
	"dfoimport/orgreg/orgregsim"
)

var (
	keys  = orgreg.Keys{DFOID: orgreg.KeyType{SourceSystem: "dfo_sap", Type: "dfo_org_id"}, Stedkode: orgreg.KeyType{SourceSystem: "sap", Type: "legacy_stedkode"}}
	today = calendar.MustParse("2027-01-04")
)

func read(t *testing.T, units ...orgregsim.Unit) []orgreg.Unit {
	t.Helper()
	read, _, err := orgreg.ReadUnits(strings.NewReader(orgregsim.Listing(units)))
	Check(t, err)
	return read
}

func TestIndex(t *testing.T) {
	units := read(t,
		orgregsim.Unit{DFOID: 10, Stedkode: "20200"},
		orgregsim.Unit{DFOID: 20, Stedkode: "110000", ValidTo: "2026-12-31"}, orgregsim.Unit{DFOID: 20, Stedkode: "120000", ValidFrom: "2027-01-01"},
		orgregsim.Unit{DFOID: 30, Stedkode: "110000"}, orgregsim.Unit{DFOID: 30, Stedkode: "120000"},
		orgregsim.Unit{DFOID: 40, Stedkode: "130000"}, orgregsim.Unit{DFOID: 40, Stedkode: "130000"},
		orgregsim.Unit{DFOID: 50}, orgregsim.Unit{DFOID: 60, Stedkode: "1234567"},
		orgregsim.Unit{DFOID: 70, Stedkode: "140000", ValidTo: "2020-01-01"},
		orgregsim.Unit{DFOID: 80, Stedkode: "150000", ValidFrom: "1.1.2020"}, orgregsim.Unit{DFOID: 80, Stedkode: "160000"},
	)
	index := orgreg.NewIndex(units, keys, today)
	Equal(t, "index", index, orgreg.Index{"10": "020200", "20": "120000", "40": "130000", "70": "140000", "80": "160000"})
	Equal(t, "changed since last year", orgreg.NewIndex(units, keys, today.Add(-30)).Changed(index), []string{"20"})
}

func TestASuccessorHasTheDayThatItSharesWithItsPredecessor(t *testing.T) {
	units := read(t,
		orgregsim.Unit{DFOID: 20, Stedkode: "110000", ValidTo: today.String()},
		orgregsim.Unit{DFOID: 20, Stedkode: "120000", ValidFrom: today.String()},
	)
	Equal(t, "the day before", orgreg.NewIndex(units, keys, today.Add(-1))["20"], "110000")
	Equal(t, "that day", orgreg.NewIndex(units, keys, today)["20"], "120000")
}

func TestABadUnitCostsOnlyItself(t *testing.T) {
	units, faults, err := orgreg.ReadUnits(strings.NewReader(`[null, 7, {"ouId": 2, "validFrom": "01.05.2021", "tags": "any", "name": {"nob": "Enhet"},
		"externalKeys": [null, {"sourceSystem": "dfo_sap", "type": "dfo_org_id", "value": 10}, {"sourceSystem": "sap", "type": "legacy_stedkode", "value": 50100}]}]`))
	Check(t, err)
	Equal(t, "faults", len(faults), 2)
	Equal(t, "index", orgreg.NewIndex(units, keys, today), orgreg.Index{"10": "050100"})
	Equal(t, "names", orgreg.Names(units, keys), map[string]string{"050100": "Enhet"})
}

func TestCheckReplacement(t *testing.T) {
	all := orgregsim.Units()
	current := read(t, all...)
	Check(t, orgreg.CheckReplacement(current, read(t, all[6:]...), keys, today))
	Fails(t, orgreg.CheckReplacement(current, read(t, all[7:]...), keys, today), "lost 7 of 60")
	Fails(t, orgreg.CheckReplacement(nil, nil, keys, today), "empty")
	Fails(t, orgreg.CheckReplacement(nil, current, orgreg.Keys{}, today), "orgreg_keys", "dfo_sap/dfo_org_id, sap/legacy_stedkode")

	stripped := slices.Clone(all)
	for i := range 7 {
		stripped[i].Stedkode = ""
	}
	Fails(t, orgreg.CheckReplacement(current, read(t, stripped...), keys, today), "7 of 60 units have lost")
}

func TestClient(t *testing.T) {
	server := httptest.NewServer(orgregsim.New())
	defer server.Close()
	units, _, err := orgreg.NewClient(orgreg.Config{URL: server.URL + "/", APIKey: orgregsim.Key}).Units(t.Context())
	Check(t, err)
	Equal(t, "units", len(units), 60)
	_, _, err = orgreg.NewClient(orgreg.Config{URL: server.URL, APIKey: "wrong"}).Units(t.Context())
	Fails(t, err, "401")
}

func FuzzReadUnits(f *testing.F) {
	f.Add(orgregsim.Listing(orgregsim.Units()[:2]))
	f.Fuzz(func(t *testing.T, listing string) {
		units, _, _ := orgreg.ReadUnits(strings.NewReader(listing))
		for _, stedkode := range orgreg.NewIndex(units, keys, today) {
			if len(stedkode) != 6 || strings.Trim(stedkode, "0123456789") != "" {
				t.Errorf("stedkode %q", stedkode)
			}
		}
	})
}
