package database

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"

	"github.com/pressly/goose/v3"
)

// Migrations go forward only, and a released one is never edited. See newmigration.
//
//go:embed migrations
var migrations embed.FS

// migrationLock is the PostgreSQL advisory lock that lets one replica migrate at a time.
const migrationLock = 0x726570757465

func (s source) gooseDialect() (goose.Dialect, string) {
	if s.isPostgres() {
		return goose.DialectPostgres, "migrations/postgres"
	}
	return goose.DialectSQLite3, "migrations/sqlite"
}

func migrationsOf(s source) fs.FS {
	_, folder := s.gooseDialect()
	files, _ := fs.Sub(migrations, folder) // fails only on an invalid path
	return files
}

// migrate uses connections of its own. SQLite's have foreign keys off, because
// a table rebuild would otherwise delete child rows and report success.
func migrate(ctx context.Context, s source, files fs.FS) error {
	connector, err := s.connector(sqliteMigrating)
	if err != nil {
		return err
	}
	pool := sql.OpenDB(connector)
	defer pool.Close()

	if s.isPostgres() {
		// A transaction's lock ends with it, also behind a pooler.
		lock, err := pool.BeginTx(ctx, nil)
		if err != nil {
			return err
		}
		defer func() { _ = lock.Rollback() }()
		if _, err := lock.ExecContext(ctx, "SELECT pg_advisory_xact_lock($1)", int64(migrationLock)); err != nil {
			return err
		}
		return applyPending(ctx, s, pool, files)
	}
	// SQLite has no such lock. A process that loses the race fails harmlessly, and finds the work done.
	for try := 1; ; try++ {
		err := applyPending(ctx, s, pool, files)
		if err == nil || try == maxTries || errors.Is(err, errBrokenReferences) {
			return err
		}
		if err := sleep(ctx, 5*turnLength); err != nil {
			return err
		}
	}
}

var errBrokenReferences = errors.New("a migration left rows that refer to nothing; restore the backup")

func applyPending(ctx context.Context, s source, pool *sql.DB, files fs.FS) error {
	dialect, _ := s.gooseDialect()
	provider, err := goose.NewProvider(dialect, pool, files)
	if err != nil {
		return err
	}
	stored, known, err := provider.GetVersions(ctx)
	if err != nil || stored == known {
		return err
	}
	if stored > known {
		return fmt.Errorf("the database has schema version %d, and this release knows only up to %d; use a newer release of repute", stored, known)
	}
	if _, err := provider.Up(ctx); err != nil || s.isPostgres() {
		return err
	}
	var broken int
	if err := pool.QueryRowContext(ctx, "SELECT count(*) FROM pragma_foreign_key_check").Scan(&broken); err != nil {
		return err
	}
	if broken > 0 {
		return errBrokenReferences
	}
	return nil
}
