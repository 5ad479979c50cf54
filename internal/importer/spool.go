package importer

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"

	_ "modernc.org/sqlite" // the spool's storage

	"github.com/agentrepute/repute/internal/importer/table"
	"github.com/agentrepute/repute/scoring"
)

// spool keeps a file's results on disk, to number, compare and group them in flat memory.
// It is a nameless SQLite database, which vanishes with the process however that ends.
type spool struct {
	db       *sql.DB
	insert   *sql.Stmt
	entities *registry
	length   int
	// named says that some result has a key or a task of its own, which another could repeat.
	named bool
}

const createSpool = `
	PRAGMA journal_mode = OFF;
	PRAGMA cache_size = -8000;
	BEGIN; -- never committed: there is nothing to keep
	CREATE TABLE incoming (line, row, agent, challenge, sandbox, score, time, key, task, public, cost);`

// sealSpool numbers the results that nothing else tells apart, and groups all by
// agent, in the file's order. Public ones lead, so that an agent is created along with one.
const sealSpool = `
	CREATE TABLE results AS
	SELECT *, row_number() OVER (PARTITION BY agent, challenge, sandbox, key, iif(key = '', time, NULL) ORDER BY rowid) AS number
	FROM incoming ORDER BY agent, public DESC, rowid;
	DROP TABLE incoming;`

const selectClashes = `
	SELECT later.line, later.row, first.line, first.row, iif(later.key = '', later.task, '')
	FROM results later CROSS JOIN results first USING (agent, challenge, sandbox, key)
	WHERE later.number > 1 AND later.key <> '' AND first.number = 1
		AND (later.score IS NOT first.score OR later.time IS NOT NULL AND later.time IS NOT first.time)
	UNION ALL
	SELECT max(line), max(row), min(line), min(row), task FROM results
	WHERE task <> '' AND key = '' GROUP BY agent, challenge, task HAVING count(*) > 1
	ORDER BY 1, 2 LIMIT ?`

const selectRepeatsWithOtherCost = `
	SELECT later.line, later.row, first.line, first.row
	FROM results later CROSS JOIN results first USING (agent, challenge, sandbox, key)
	WHERE later.number > 1 AND later.key <> '' AND first.number = 1 AND later.cost IS NOT NULL AND later.cost IS NOT first.cost
	ORDER BY 1, 2`

func openSpool(ctx context.Context) (_ *spool, err error) {
	s := &spool{}
	if s.db, err = sql.Open("sqlite", ""); err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			err = errors.Join(err, s.close())
		}
	}()
	s.db.SetMaxOpenConns(1) // a second connection would be a second database
	if _, err = s.db.ExecContext(ctx, createSpool); err != nil {
		return nil, err
	}
	if s.insert, err = s.db.PrepareContext(ctx, `INSERT INTO incoming VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`); err != nil {
		return nil, err
	}
	s.entities, err = newRegistry(ctx, s.db)
	return s, err
}

func (s *spool) close() error { return s.db.Close() }

// brief is for statements too short to interrupt, since watching a context would double their cost.
func brief(ctx context.Context) context.Context { return context.WithoutCancel(ctx) }

// spoolError keeps a full temporary disk from passing for a full database.
func spoolError(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("write the import's temporary file, whose folder TMPDIR can name: %w", err)
}

func (s *spool) add(ctx context.Context, r result) error {
	var score, microseconds any
	if r.score != nil {
		score = int64(*r.score)
	}
	if r.completedAt != nil {
		microseconds = r.completedAt.UnixMicro()
	}
	s.length++
	s.named = s.named || r.key != "" || r.task != ""
	_, err := s.insert.ExecContext(brief(ctx),
		r.place.Line, r.place.Row, r.agent.key, r.challenge.key, r.sandbox, score, microseconds, r.key, r.task, r.agent.public, r.cost)
	return spoolError(err)
}

// seal ends the adding of results, and readies them for reading.
func (s *spool) seal(ctx context.Context) error {
	_, err := s.db.ExecContext(ctx, sealSpool+createSuiteTables)
	return spoolError(err)
}

// clash is two rows that claim to be the same result: by their key, or by their task if that is set.
type clash struct {
	first, later table.Place
	task         string
}

func (s *spool) clashes(ctx context.Context, limit int) ([]clash, error) {
	if !s.named {
		return nil, nil
	}
	return collect(ctx, s.db, func(rows *sql.Rows) (c clash, err error) {
		err = rows.Scan(&c.later.Line, &c.later.Row, &c.first.Line, &c.first.Row, &c.task)
		return c, err
	}, selectClashes, limit)
}

func (s *spool) eachRepeatWithOtherCost(ctx context.Context, visit func(clash)) error {
	if !s.named {
		return nil
	}
	return each(ctx, s.db, func(rows *sql.Rows) error {
		var c clash
		err := rows.Scan(&c.later.Line, &c.later.Row, &c.first.Line, &c.first.Row)
		visit(c)
		return err
	}, selectRepeatsWithOtherCost)
}

// spooled is a result as it leaves the spool. Its agent and challenge are keys of the registry.
type spooled struct {
	place            table.Place
	agent, challenge string
	sandbox          bool
	score            *scoring.Score
	cost             *int64
	completedAt      *time.Time
	key              string
	number           int
}

// chunk returns up to limit results, after the first offset.
func (s *spool) chunk(ctx context.Context, offset, limit int) ([]spooled, error) {
	return collect(brief(ctx), s.db, func(rows *sql.Rows) (r spooled, err error) {
		var score, microseconds sql.NullInt64
		err = rows.Scan(&r.place.Line, &r.place.Row, &r.agent, &r.challenge, &r.sandbox, &score, &microseconds, &r.key, &r.number, &r.cost)
		if score.Valid {
			r.score = new(scoring.Score(score.Int64))
		}
		if microseconds.Valid {
			r.completedAt = new(time.UnixMicro(microseconds.Int64).UTC())
		}
		return r, err
	}, `SELECT line, row, agent, challenge, sandbox, score, time, key, number, cost FROM results WHERE rowid > ? ORDER BY rowid LIMIT ?`, offset, limit)
}

func collect[T any](ctx context.Context, db *sql.DB, scan func(*sql.Rows) (T, error), query string, args ...any) (all []T, err error) {
	err = each(ctx, db, func(rows *sql.Rows) error {
		item, err := scan(rows)
		all = append(all, item)
		return err
	}, query, args...)
	return all, err
}

// each holds the spool's only connection, so visit must not use the spool.
func each(ctx context.Context, db *sql.DB, visit func(*sql.Rows) error, query string, args ...any) (err error) {
	rows, err := db.QueryContext(ctx, query, args...)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, rows.Close()) }()
	for rows.Next() {
		if err := visit(rows); err != nil {
			return err
		}
	}
	return rows.Err()
}
