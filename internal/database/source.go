package database

import (
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"entgo.io/ent/dialect"
	"github.com/lib/pq"
	"modernc.org/sqlite"
)

// SQLite's settings for each use. Writers wait only briefly here and retry in
// begin, because SQLite's own back-off ignores the context and sleeps through short turns.
const (
	sqliteCommon    = "_time_format=sqlite&_txlock=immediate"
	sqliteMigrating = "_pragma=busy_timeout(30000)&_pragma=foreign_keys(0)&_pragma=journal_mode(wal)"
	sqliteReading   = "_pragma=busy_timeout(5000)&_pragma=query_only(1)"
	sqliteWriting   = "_pragma=busy_timeout(3)&_pragma=foreign_keys(1)&_pragma=synchronous(full)&_pragma=secure_delete(1)&_pragma=cache_size(-16000)&_pragma=temp_store(memory)&_pragma=wal_autocheckpoint(4000)"
)

var (
	// cutCredentials matches a URL in which part of the password would be read, and printed, as the host or path.
	cutCredentials = regexp.MustCompile(`[/?#].*@`)
	// connectionString matches what is meant for a server, and may hold a password, but would pass for a file's name.
	connectionString = regexp.MustCompile(`^postgres(ql)?:|(^|\s)(host|user|password|dbname)\s*=|:[^/\\]*@`)
)

// source is where a database is.
type source struct {
	dialect string
	address string
	url     *url.URL
}

func parseSource(address string) (source, error) {
	scheme, rest, isURL := strings.Cut(address, "://")
	switch {
	case scheme == "postgres" && isURL, scheme == "postgresql" && isURL:
		parsed, err := url.Parse(address)
		if err != nil || cutCredentials.MatchString(rest) {
			// The parser's own error would print the password.
			return source{}, errors.New("the PostgreSQL URL is malformed; percent-encode special characters (/ ? # @ %) in the password and options")
		}
		query := parsed.Query()
		if !query.Has("connect_timeout") {
			query.Set("connect_timeout", "5")
		}
		parsed.RawQuery = query.Encode()
		return source{dialect: dialect.Postgres, address: address, url: parsed}, nil
	case isURL, address == "", address == ":memory:", connectionString.MatchString(address):
		return source{}, errors.New("the database must be a SQLite file or a postgres:// URL")
	}
	path, err := filepath.Abs(address)
	if err != nil {
		return source{}, err
	}
	// A URI's path starts with a slash on Windows too.
	uri := &url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}
	return source{dialect: dialect.SQLite, address: address, url: uri}, nil
}

func (s source) isPostgres() bool { return s.dialect == dialect.Postgres }

func (s source) String() string {
	if !s.isPostgres() {
		return s.address
	}
	shown := *s.url
	shown.RawQuery = "" // may hold a password too
	return shown.Redacted()
}

func (s source) connector(sqliteSettings string) (driver.Connector, error) {
	if s.isPostgres() {
		return pq.NewConnector(s.url.String())
	}
	return sqlite.NewConnector(s.url.String() + "?" + sqliteCommon + "&" + sqliteSettings)
}

// pools opens the connections. SQLite takes one writer at a time, so its
// writers queue for a single connection and never hold up its readers.
func (s source) pools(size int) (reader, writer *sql.DB, err error) {
	if reader, err = s.pool(sqliteReading, size); err != nil || s.isPostgres() {
		return reader, reader, err
	}
	writer, err = s.pool(sqliteWriting, 1)
	return reader, writer, err
}

func (s source) pool(sqliteSettings string, size int) (*sql.DB, error) {
	connector, err := s.connector(sqliteSettings)
	if err != nil {
		return nil, fmt.Errorf("read the address: %w", err)
	}
	connector = preparingConnector{connector}
	if s.isPostgres() {
		connector = boundedConnector{s.url.String()} // prepares too
	}
	pool := sql.OpenDB(connector)
	pool.SetMaxOpenConns(size)
	pool.SetMaxIdleConns(size)
	return pool, nil
}

// MustExist refuses the address of a SQLite file that Open would have to create.
func MustExist(address string) error {
	s, err := parseSource(address)
	if err != nil || s.isPostgres() {
		return err
	}
	if _, err := os.Stat(address); err != nil {
		return fmt.Errorf("no database to open (check --database): %w", err)
	}
	return nil
}
