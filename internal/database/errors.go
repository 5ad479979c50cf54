package database

import (
	"database/sql/driver"
	"errors"
	"net"
	"os"
	"strings"

	"github.com/lib/pq"
	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"github.com/agentrepute/repute/internal/fault"
)

// ErrSilent is for a socket or a bounded read that timed out. It has no cause, so that it stands even when the
// request is out of time as well: a server that was merely slow would have answered the request to cancel.
var ErrSilent = fault.New(fault.Unavailable, "the database does not answer; try again")

// errNoConnection marks every failure to connect to a database that has been open, as to a standby.
var errNoConnection = errors.New("connect")

// Classify turns an outage of the database into an UNAVAILABLE fault. Other errors pass unchanged.
func Classify(err error) error {
	if _, done := errors.AsType[*fault.Error](err); done || err == nil {
		return err
	}
	if errors.Is(err, os.ErrDeadlineExceeded) {
		return ErrSilent
	}
	if reason := outage(err); reason != "" {
		return &fault.Error{Code: fault.Unavailable, Message: reason, Cause: err}
	}
	return err
}

// IsOutage reports whether err is, or classifies as, an UNAVAILABLE fault.
func IsOutage(err error) bool {
	known, ok := errors.AsType[*fault.Error](Classify(err))
	return ok && known.Code == fault.Unavailable
}

func outage(err error) string {
	lite, state := sqliteCode(err), postgresState(err)
	_, network := errors.AsType[*net.OpError](err)
	switch {
	case lite == sqlite3.SQLITE_FULL, state == "53100":
		return "the database's disk is full"
	case lite == sqlite3.SQLITE_READONLY, state == "25006":
		return "the database is read-only"
	case lite == sqlite3.SQLITE_IOERR:
		return "the database's disk failed or is full"
	case lite == sqlite3.SQLITE_CANTOPEN:
		return "the database file cannot be opened; check that its folder exists and is writable"
	case lite == sqlite3.SQLITE_BUSY, strings.HasPrefix(state, "53"), strings.HasPrefix(state, "40"):
		return "the database is busy; try again"
	case state == "57014", state == "55P03": // statement_timeout, lock_timeout
		return "the database cancelled the statement; try again"
	case strings.HasPrefix(state, "08"), endsSession(state), network, errors.Is(err, errNoConnection),
		errors.Is(err, driver.ErrBadConn): // lib/pq's error for an EOF. A bare EOF is a decoder's, and no outage.
		return "the database cannot be reached; try again"
	}
	return ""
}

// endsSession reports whether the server closes the connection with this state, as at a shutdown or an idle time-out.
// lib/pq tells that only by the word FATAL, which lc_messages may translate.
func endsSession(state string) bool {
	// idle_in_transaction_session_timeout, transaction_timeout
	return state == "25P03" || state == "25P04" || strings.HasPrefix(state, "57P")
}

// ErrLostRace makes Write run its work again. It is for a race that no constraint catches.
var ErrLostRace = fault.New(fault.Unavailable, "the database is busy; try again")

// lostRace reports whether a concurrent transaction got in the way. Only PostgreSQL has those.
func lostRace(err error) bool {
	switch postgresState(err) {
	case "23503", "23505", "40001", "40P01": // foreign key, unique, serialization, deadlock
		return true
	}
	return errors.Is(err, ErrLostRace)
}

// isStale reports whether a connection would fail in the same way for good, where a new one may not:
// its session has ended, its server is read-only, or a table has changed under a prepared statement.
func isStale(err error) bool {
	pg, ok := errors.AsType[*pq.Error](err)
	// The routine tells "cached plan must not change result type" in any language.
	return ok && (endsSession(pg.SQLState()) || pg.Code == "25006" ||
		pg.Code == "0A000" && pg.Routine == "RevalidateCachedQuery")
}

func isBusy(err error) bool { return sqliteCode(err) == sqlite3.SQLITE_BUSY }

func isNotDatabase(err error) bool { return sqliteCode(err) == sqlite3.SQLITE_NOTADB }

func sqliteCode(err error) int {
	if lite, ok := errors.AsType[*sqlite.Error](err); ok {
		return lite.Code() & 0xff // without the extended part
	}
	return sqlite3.SQLITE_OK
}

func postgresState(err error) string {
	if pg, ok := errors.AsType[*pq.Error](err); ok {
		return pg.SQLState()
	}
	return ""
}
