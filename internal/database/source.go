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
	"modernc.org/sqlite"
)

// SQLite's settings for each use. Writers wait only briefly here and retry in
// begin, because SQLite's own back-off ignores the context and sleeps through short turns.
const (
	sqliteCommon    = "_time_format=sqlite&_txlock=immediate"
	sqliteMigrating = "_pragma=busy_timeout(30000)&_pragma=foreign_keys(0)&_pragma=journal_mode(wal)"
	sqliteReading   = "_pragma=busy_timeout(5000)&_pragma=query_only(1)"
	sqliteWriting   = "_pragma=busy_timeout(3)&_pragma=foreign_keys(1)&_pragma=synchronous(full)" +
		"&_pragma=secure_delete(1)&_pragma=cache_size(-16000)" +
		"&_pragma=temp_store(memory)&_pragma=wal_autocheckpoint(4000)"
)

// connectionString matches what is meant for a server, and may hold a password, but would pass for a file's name.
var connectionString = regexp.MustCompile(`^postgres(ql)?:|(^|\s)(host|user|password|dbname)\s*=|:[^/\\]*@`)

// source is where a database is.
type source struct {
	dialect  string
	address  string
	url      *url.URL
	silences *silences
}

func parseSource(address string) (source, error) {
	scheme, _, isURL := strings.Cut(address, "://")
	switch {
	case scheme == "postgres" && isURL, scheme == "postgresql" && isURL:
		parsed, err := parsePostgresURL(address)
		if err != nil {
			return source{}, err
		}
		return source{dialect: dialect.Postgres, address: address, url: parsed, silences: &silences{}}, nil
	case isURL, address == "", address == ":memory:", connectionString.MatchString(address):
		return source{}, errors.New("the database must be a SQLite file or a postgres:// URL")
	}
	path, err := filepath.Abs(address)
	if err != nil {
		return source{}, err
	}
	// A URI's path starts with a slash on Windows too.
	uri := &url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}
	return source{dialect: dialect.SQLite, address: address, url: uri, silences: &silences{}}, nil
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

func (s source) sqliteAddress(settings string) string {
	return s.url.String() + "?" + sqliteCommon + "&" + settings
}

// openForTask returns connections outside the pools, for one task that may take long, such as migrating.
func (s source) openForTask(sqliteSettings string) (*sql.DB, error) {
	if !s.isPostgres() {
		return sql.Open("sqlite", s.sqliteAddress(sqliteSettings))
	}
	bounded, err := postgresConnector(*s.url)
	if err != nil {
		return nil, err
	}
	plain, err := bounded.plain(keepaliveDialer{&bounded.dialer})
	if err != nil {
		return nil, err
	}
	return sql.OpenDB(patientConnector{plain}), nil
}

// pooledConnector makes connections that last, and so keep their statements prepared.
func (s source) pooledConnector(sqliteSettings string) (driver.Connector, error) {
	if s.isPostgres() {
		bounded, err := postgresConnector(*s.url) // prepares too
		bounded.silences = s.silences
		return bounded, err
	}
	connector, err := sqlite.NewConnector(s.sqliteAddress(sqliteSettings))
	return preparingConnector{connector}, err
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
