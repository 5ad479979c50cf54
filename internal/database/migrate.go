package database

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"

	"github.com/pressly/goose/v3"
	goosedb "github.com/pressly/goose/v3/database"
)

// Migrations go forward only, and a released one is never edited. See newmigration.
//
//go:embed migrations
var migrations embed.FS

const (
	// versionTable lists the applied migrations. Its name also marks a database as Repute's.
	versionTable = "repute_migrations"
	// migrationLock is the PostgreSQL advisory lock that lets one replica migrate at a time.
	migrationLock = 0x726570757465
)

// SchemaVersion is the version to which Open migrates. Migrations are numbered from 1, in step for both dialects.
func SchemaVersion() int {
	files, _ := migrations.ReadDir("migrations/sqlite") // fails only on an invalid path
	return len(files)
}

func migrationsOf(s source) fs.FS {
	folder := "migrations/sqlite"
	if s.isPostgres() {
		folder = "migrations/postgres"
	}
	files, _ := fs.Sub(migrations, folder) // fails only on an invalid path
	return files
}

// migrate uses connections of its own. SQLite's have foreign keys off, because
// a table rebuild would otherwise delete child rows and report success.
func migrate(ctx context.Context, s source, files fs.FS) error {
	pool, err := s.openForTask(sqliteMigrating)
	if err != nil {
		return err
	}
	defer pool.Close()
	if s.isPostgres() {
		return migratePostgres(ctx, pool, files)
	}
	if _, err := inspectFile(ctx, s); err != nil {
		return err
	}
	return migrateSQLite(ctx, pool, files)
}

func migratePostgres(ctx context.Context, pool *sql.DB, files fs.FS) error {
	// A transaction's lock ends with it, also behind a pooler.
	lock, err := pool.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = lock.Rollback() }()
	if _, err := lock.ExecContext(ctx, "SELECT pg_advisory_xact_lock($1)", int64(migrationLock)); err != nil {
		return err
	}
	store, err := goosedb.NewStore(goose.DialectPostgres, versionTable)
	if err != nil {
		return err
	}
	return applyPending(ctx, pool, store, files)
}

// migrateSQLite has no lock to take. A process that loses the race rolls back, and then finds the work done.
func migrateSQLite(ctx context.Context, pool *sql.DB, files fs.FS) error {
	store, err := goosedb.NewStore(goose.DialectSQLite3, versionTable)
	if err != nil {
		return err
	}
	for try := 1; ; try++ {
		err := applyPending(ctx, pool, checkingStore{store}, files)
		if err == nil || try == maxTries || errors.Is(err, errBrokenReferences) {
			return err
		}
		if err := sleep(ctx, 5*turnLength); err != nil {
			return err
		}
	}
}

func applyPending(ctx context.Context, pool *sql.DB, store goosedb.Store, files fs.FS) error {
	provider, err := goose.NewProvider(goose.DialectCustom, pool, files, goose.WithStore(store))
	if err != nil {
		return err
	}
	stored, known, err := provider.GetVersions(ctx)
	if err != nil || stored == known {
		return err
	}
	if stored > known {
		return fmt.Errorf("the database has schema version %d, and this release knows only up to %d; "+
			"use a newer release of repute", stored, known)
	}
	_, err = provider.Up(ctx)
	return err
}

var errBrokenReferences = errors.New("the migration was undone, because it would leave rows that refer to nothing")

// checkingStore has the last word on a SQLite migration: goose records a version inside the migration's transaction.
type checkingStore struct{ goosedb.Store }

func (s checkingStore) Insert(ctx context.Context, tx goosedb.DBTxConn, migration goosedb.InsertRequest) error {
	var repeated, broken bool
	err := tx.QueryRowContext(ctx, `SELECT
		EXISTS (SELECT 1 FROM `+versionTable+` WHERE version_id = ?),
		EXISTS (SELECT 1 FROM pragma_foreign_key_check)`, migration.Version).Scan(&repeated, &broken)
	switch {
	case err != nil:
		return err
	case repeated:
		return errors.New("another process applied the migration first")
	case broken:
		return errBrokenReferences
	}
	return s.Store.Insert(ctx, tx, migration)
}

// inspectFile refuses a SQLite file that is neither empty nor Repute's, and leaves it as it is.
func inspectFile(ctx context.Context, s source) (empty bool, err error) {
	pool, err := s.openForTask(sqliteReading)
	if err != nil {
		return false, err
	}
	defer pool.Close()
	var ours bool
	err = pool.QueryRowContext(ctx, "SELECT count(*) = 0, coalesce(max(name = ?), 0) FROM sqlite_schema", versionTable).
		Scan(&empty, &ours)
	hasOtherTables := err == nil && !empty && !ours
	if isNotDatabase(err) || hasOtherTables {
		return false, errNotRepute
	}
	return empty, err
}

var errNotRepute = errors.New("the file is not a Repute database (check --database)")
