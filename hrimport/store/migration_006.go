package store

import (
	"context"
	"database/sql"

	"github.com/pressly/goose/v3"

	"dfoimport/intermediate"
	"dfoimport/internal/postgres"
)

// refoldNames lets a search for Paal or Oystein find those who were stored before it could. SQL cannot fold
// names as we do.
var refoldNames = goose.NewGoMigration(6, &goose.GoFunc{RunTx: refold}, nil)

func refold(ctx context.Context, tx *sql.Tx) error {
	rows, err := tx.QueryContext(ctx, `SELECT id, name FROM people`)
	if err != nil {
		return err
	}
	defer rows.Close()
	var folded postgres.Columns
	for rows.Next() {
		var id int64
		var name string
		if err := rows.Scan(&id, &name); err != nil {
			return err
		}
		folded.Add(id, intermediate.FoldName(name))
	}
	if err := rows.Err(); err != nil {
		return err
	}
	return folded.Exec(ctx, tx, `
		UPDATE people p SET folded_name = f.name FROM unnest($1::bigint[], $2::text[]) AS f (id, name)
		WHERE p.id = f.id AND p.folded_name <> f.name`)
}
