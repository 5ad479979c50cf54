package database

import (
	"context"
	"fmt"
	"log/slog"
)

// checkEncoding refuses to settle in a PostgreSQL database that is not UTF-8. One in use may go on, with a warning.
func checkEncoding(ctx context.Context, s source, logger *slog.Logger) error {
	if !s.isPostgres() {
		return nil
	}
	pool, err := s.openForTask("")
	if err != nil {
		return err
	}
	defer pool.Close()
	var encoding string
	var inUse bool
	query := "SELECT current_setting('server_encoding'), to_regclass('" + versionTable + "') IS NOT NULL"
	err = pool.QueryRowContext(ctx, query).Scan(&encoding, &inUse)
	if err != nil || encoding == "UTF8" {
		return err
	}
	if !inUse {
		return fmt.Errorf("the database's encoding is %s; create one with ENCODING 'UTF8' TEMPLATE template0", encoding)
	}
	logger.WarnContext(ctx, "the database is not UTF-8, so some text may fail; move to one that is with repute copy",
		"encoding", encoding)
	return nil
}
