package store

import (
	"context"
	"database/sql"

	"github.com/pressly/goose/v3"

	"dfoimport/intermediate"
	"dfoimport/internal/postgres"
)

// addExtras lets people be found by an extra field. SQL would fail on a record that cannot be read.
var addExtras = goose.NewGoMigration(12, &goose.GoFunc{RunTx: fillExtras}, nil)

func fillExtras(ctx context.Context, tx *sql.Tx) error {
	if _, err := tx.ExecContext(ctx, `ALTER TABLE people ADD extras text NOT NULL DEFAULT ''`); err != nil {
		return err
	}
	rows, err := tx.QueryContext(ctx, `SELECT id, record FROM people`)
	if err != nil {
		return err
	}
	defer rows.Close()
	var extras postgres.Columns
	for rows.Next() {
		var id int64
		var stored []byte
		if err := rows.Scan(&id, &stored); err != nil {
			return err
		}
		if record, err := intermediate.Decode(stored); err == nil && len(record.Extra) > 0 {
			extras.Add(id, searchableExtras(record))
		}
	}
	if err := rows.Err(); err != nil {
		return err
	}
	return extras.Exec(ctx, tx, `
		UPDATE people p SET extras = e.extras FROM unnest($1::bigint[], $2::text[]) AS e (id, extras) WHERE p.id = e.id`)
}
