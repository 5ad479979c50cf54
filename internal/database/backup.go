package database

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

const sqliteBackingUp = "_pragma=busy_timeout(30000)"

// Backup writes a consistent copy of a SQLite database to a new file that only its owner can read.
// Others may write meanwhile. It does not migrate, so any release can back up any schema version.
func Backup(ctx context.Context, address, file string) error {
	s, err := parseSource(address)
	if err != nil {
		return err
	}
	if s.isPostgres() {
		return errors.New("backup is for SQLite; for PostgreSQL, run pg_dump --format=custom --file=FILE URL")
	}
	if target, err := parseSource(file); err != nil || target.isPostgres() {
		return errors.New("the backup must be a file; to move to PostgreSQL, use repute copy")
	}
	if err := MustExist(address); err != nil {
		return err
	}
	if err := writeNew(file, func(draft string) error { return vacuumInto(ctx, s, draft) }); err != nil {
		return fmt.Errorf("back up %s to %s: %w", s, file, Classify(err))
	}
	return nil
}

func vacuumInto(ctx context.Context, s source, file string) error {
	empty, err := inspectFile(ctx, s)
	if err != nil {
		return err
	}
	if empty {
		return errNotRepute
	}
	connector, err := s.connector(sqliteBackingUp)
	if err != nil {
		return err
	}
	pool := sql.OpenDB(connector)
	defer pool.Close()
	_, err = pool.ExecContext(ctx, "VACUUM INTO ?", file)
	return err
}

var errExists = errors.New("the file exists, and a backup overwrites nothing")

// writeNew has fill write a draft, which gets the file's name only when it is complete and on disk.
func writeNew(file string, fill func(draft string) error) error {
	file, err := filepath.Abs(file) // SQLite would take a name that starts with "file:" for a URI
	if err != nil {
		return err
	}
	if _, err := os.Lstat(file); err == nil {
		return errExists
	}
	draft, err := os.CreateTemp(filepath.Dir(file), ".repute-backup-*")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(draft.Name()) }()
	if err := errors.Join(fill(draft.Name()), draft.Sync(), draft.Close()); err != nil {
		return err
	}
	// Unlike a rename, a link fails if the name has been taken since.
	err = os.Link(draft.Name(), file)
	if errors.Is(err, fs.ErrExist) {
		return errExists
	}
	if err != nil { // some file systems have no links
		return os.Rename(draft.Name(), file)
	}
	return nil
}
