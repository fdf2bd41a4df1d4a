package cerebrum_test

import (
	"fmt"
	"net/url"
	"testing"

	"dfoimport/hrimport/cerebrum"
	"dfoimport/hrimport/compare/legacy"
	. "dfoimport/internal/testenv"
)

func TestASnapshotSaysWhatItCannotKnow(t *testing.T) {
	f := newCutover(t)
	person := f.fromSAP()
	read := func() *legacy.Snapshot { return Must(cerebrum.ReadSnapshot(t.Context(), f.config, "SAP", 1))(t) }
	Equal(t, "without the group", read().Reservations, legacy.ReservationsUnknown)
	Contains(t, fmt.Sprint(read().Obstacles), "no group SAP-elektroniske-reservasjoner")
	f.Add(person, legacyReservations)
	Equal(t, "with the group", read().Obstacles, nil)
	Equal(t, "added", read().People[0].Origins[0].Added.String(), "2020-01-01")

	f.Exec(`INSERT INTO entity_address VALUES ($1, code('authoritative_system', 'SAP'), 1, 'Skjultgata 7')`, person)
	f.Exec(`INSERT INTO person_employment SELECT $1, min(ou_id), 'Professor', code('authoritative_system', 'SAP'),
		'1013', 'T', 100, '2020-01-01', '9999-12-31' FROM ou_info`, person)
	Equal(t, "dropped", read().People[0].Dropped, []legacy.Dropped{legacy.DroppedAddress, legacy.DroppedEmployment})
	f.Exec(`DROP TABLE person_employment`)
	Equal(t, "without that module", fmt.Sprint(read().People[0].Dropped, read().Notes), "[{address an address}] []")

	f.Exec(`CREATE ROLE snapshot_reader LOGIN PASSWORD 'reader'; GRANT SELECT ON ALL TABLES IN SCHEMA public TO snapshot_reader;
		REVOKE SELECT ON entity_address FROM snapshot_reader`)
	address := Must(url.Parse(f.config.Database))(t)
	address.User = url.UserPassword("snapshot_reader", "reader")
	f.config.Database = address.String()
	Contains(t, fmt.Sprint(read().Notes), "entity_address", "unknown how many")
}
