// Command newmigration writes the SQL that takes the committed migrations to the ent schema, for both dialects.
// It writes nothing if they agree. Run it from the repository's root, after go generate ./ent:
//
//	go run ./internal/database/newmigration NAME postgres://...
//
// It works in a scratch schema of that PostgreSQL database, and drops it again.
package main

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"entgo.io/ent/dialect"
	entsql "entgo.io/ent/dialect/sql"
	"entgo.io/ent/dialect/sql/schema"
	_ "github.com/lib/pq"
	"github.com/pressly/goose/v3"
	_ "modernc.org/sqlite"

	"github.com/agentrepute/repute/ent/migrate"
)

type target struct{ driver, dialect, address, prepare string }

func (t target) folder() string { return filepath.Join("internal", "database", "migrations", t.driver) }

func main() {
	log.SetFlags(0)
	if len(os.Args) != 3 || !regexp.MustCompile(`^\w+$`).MatchString(os.Args[1]) {
		log.Fatal("usage: newmigration name_of_change postgres://...")
	}
	if err := write(context.Background(), os.Args[1], os.Args[2]); err != nil {
		log.Fatal(err)
	}
}

// write adds a file for every dialect if any needs one, so that their version numbers stay in step.
func write(ctx context.Context, name, postgres string) error {
	targets := []target{
		{"sqlite", dialect.SQLite, ":memory:", "PRAGMA foreign_keys = on"},
		{"postgres", dialect.Postgres, postgres, "CREATE SCHEMA newmigration; SET search_path = newmigration"},
	}
	files, scripts := make([]string, len(targets)), make([]string, len(targets))
	for i, t := range targets {
		history, err := t.history()
		if err != nil {
			return err
		}
		changes, err := t.changes(ctx)
		if err != nil {
			return fmt.Errorf("%s: %w", t.driver, err)
		}
		files[i] = filepath.Join(t.folder(), fmt.Sprintf("%04d_%s.sql", len(history)+1, name))
		scripts[i] = essential(changes, strings.Join(history, ""))
	}
	if strings.Join(scripts, "") == "" {
		return nil
	}
	for i, file := range files {
		//nolint:gosec // source code, named by its author
		if err := os.WriteFile(file, []byte("-- +goose Up\n"+scripts[i]), 0o644); err != nil {
			return err
		}
		fmt.Println(file)
	}
	return nil
}

// history returns the text of each migration so far.
func (t target) history() ([]string, error) {
	files, err := filepath.Glob(filepath.Join(t.folder(), "*.sql"))
	if err != nil {
		return nil, err
	}
	scripts := make([]string, len(files))
	for i, file := range files {
		script, err := os.ReadFile(file)
		if err != nil {
			return nil, err
		}
		scripts[i] = string(script)
	}
	return scripts, nil
}

// changes is what ent would run on a database that has had the migrations so far.
func (t target) changes(ctx context.Context) (_ string, err error) {
	db, err := sql.Open(t.driver, t.address)
	if err != nil {
		return "", err
	}
	defer db.Close()
	db.SetMaxOpenConns(1) // the scratch space belongs to one connection
	if _, err := db.ExecContext(ctx, t.prepare); err != nil {
		return "", err
	}
	if t.dialect == dialect.Postgres {
		defer func() {
			_, dropErr := db.ExecContext(ctx, "DROP SCHEMA newmigration CASCADE")
			err = errors.Join(err, dropErr)
		}()
	}
	provider, err := goose.NewProvider(goose.Dialect(t.dialect), db, os.DirFS(t.folder()))
	if err != nil {
		return "", err
	}
	if _, err := provider.Up(ctx); err != nil {
		return "", err
	}
	var script strings.Builder
	err = migrate.NewSchema(entsql.OpenDB(t.dialect, db)).
		WriteTo(ctx, &script, schema.WithDropColumn(true), schema.WithDropIndex(true))
	return script.String(), err
}

var createIndex = regexp.MustCompile(`(?m)^CREATE (?:UNIQUE )?INDEX ("\w+") .*\n`)

// essential drops the statements that would do nothing: the switching of foreign keys, which has no effect inside
// goose's transaction, and the remaking of an unchanged index, which ent asks for because PostgreSQL rewords its WHERE.
func essential(script, history string) string {
	latest := map[string]string{}
	for _, match := range createIndex.FindAllStringSubmatch(history, -1) {
		latest[match[1]] = match[0]
	}
	for name, create := range latest {
		if drop := "DROP INDEX " + name + ";\n"; strings.Contains(script, drop) && strings.Contains(script, create) {
			script = strings.NewReplacer(drop, "", create, "").Replace(script)
		}
	}
	return strings.Join(slices.DeleteFunc(slices.Collect(strings.Lines(script)), func(line string) bool {
		return strings.HasPrefix(line, "PRAGMA foreign_keys")
	}), "")
}
