// Command newmigration writes the SQL that takes the committed migrations to the ent schema, for both dialects.
// It writes nothing if they agree. Run it from the repository's root:
//
//	go run ./internal/database/newmigration NAME postgres://...
//
// The URL names an empty scratch database, which is left empty.
package main

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"

	"entgo.io/ent/dialect"
	entsql "entgo.io/ent/dialect/sql"
	"entgo.io/ent/dialect/sql/schema"
	_ "github.com/lib/pq"
	"github.com/pressly/goose/v3"
	_ "modernc.org/sqlite"

	"github.com/agentrepute/repute/ent/migrate"
)

type target struct{ folder, driver, dialect, address, prepare string }

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: newmigration NAME postgres://...")
	}
	for _, t := range []target{
		{"sqlite", "sqlite", dialect.SQLite, ":memory:", "PRAGMA foreign_keys = on"},
		{"postgres", "postgres", dialect.Postgres, os.Args[2], "CREATE SCHEMA newmigration; SET search_path = newmigration"},
	} {
		if err := t.write(context.Background(), os.Args[1]); err != nil {
			log.Fatalf("%s: %v", t.folder, err)
		}
	}
}

func (t target) write(ctx context.Context, name string) (err error) {
	db, err := sql.Open(t.driver, t.address)
	if err != nil {
		return err
	}
	defer db.Close()
	db.SetMaxOpenConns(1) // the scratch space belongs to one connection
	if _, err := db.ExecContext(ctx, t.prepare); err != nil {
		return err
	}
	if t.dialect == dialect.Postgres {
		defer func() {
			_, dropErr := db.ExecContext(ctx, "DROP SCHEMA newmigration CASCADE")
			err = errors.Join(err, dropErr)
		}()
	}

	folder := filepath.Join("internal", "database", "migrations", t.folder)
	applied, err := t.replay(ctx, db, folder)
	if err != nil {
		return err
	}
	var changes strings.Builder
	err = migrate.NewSchema(entsql.OpenDB(t.dialect, db)).
		WriteTo(ctx, &changes, schema.WithDropColumn(true), schema.WithDropIndex(true))
	if err != nil {
		return err
	}
	statements := withoutPragmas(changes.String())
	if statements == "" {
		return nil
	}
	file := filepath.Join(folder, fmt.Sprintf("%04d_%s.sql", applied+1, name))
	fmt.Println(file)
	return os.WriteFile(file, []byte("-- +goose Up\n"+statements), 0o644) //nolint:gosec // source code, named by its author
}

func (t target) replay(ctx context.Context, db *sql.DB, folder string) (int, error) {
	provider, err := goose.NewProvider(goose.Dialect(t.dialect), db, os.DirFS(folder))
	if errors.Is(err, goose.ErrNoMigrations) {
		return 0, nil
	}
	if err != nil {
		return 0, err
	}
	applied, err := provider.Up(ctx)
	return len(applied), err
}

// withoutPragmas drops ent's switching of foreign keys, which does nothing inside goose's transaction.
func withoutPragmas(script string) string {
	var kept strings.Builder
	for line := range strings.Lines(script) {
		if !strings.HasPrefix(line, "PRAGMA foreign_keys") {
			kept.WriteString(line)
		}
	}
	return kept.String()
}
