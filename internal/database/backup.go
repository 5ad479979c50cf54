package database

import (
	"context"
	"errors"
	"fmt"

	"github.com/agentrepute/repute/internal/newfile"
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
	if err := newfile.Write(file, func(draft string) error { return vacuumInto(ctx, s, draft) }); err != nil {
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
	pool, err := s.openForTask(sqliteBackingUp)
	if err != nil {
		return err
	}
	defer pool.Close()
	_, err = pool.ExecContext(ctx, "VACUUM INTO ?", file)
	return err
}
