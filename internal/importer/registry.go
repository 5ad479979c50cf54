package importer

import (
	"context"
	"database/sql"
	"errors"
	"strings"
)

// maxCachedEntities bounds the registry's memory at about 10 MB.
const maxCachedEntities = 25_000

// registry holds each entity that a file names, in the spool and behind a cache.
type registry struct {
	load, save *sql.Stmt
	cache      map[entityKey]entity
}

type entityKey struct {
	kind field
	key  string
}

const createRegistry = `
	CREATE TABLE entities (kind, key, id, name, line, row, category, public, model_name, framework, version, disagreement, counted,
		PRIMARY KEY (kind, key)) WITHOUT ROWID`

func newRegistry(ctx context.Context, db *sql.DB) (_ *registry, err error) {
	r := &registry{cache: map[entityKey]entity{}}
	if _, err = db.ExecContext(ctx, createRegistry); err != nil {
		return nil, err
	}
	if r.load, err = db.PrepareContext(ctx, `SELECT * FROM entities WHERE kind = ? AND key = ?`); err != nil {
		return nil, err
	}
	r.save, err = db.PrepareContext(ctx, `REPLACE INTO entities VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`)
	return r, err
}

// columns points at an entity's fields, in the order of the table's columns.
func (e *entity) columns() []any {
	return []any{
		&e.kind, &e.key, &e.id, &e.name, &e.place.Line, &e.place.Row, &e.category,
		&e.public, &e.profile[0], &e.profile[1], &e.profile[2], &e.disagreement, &e.counted,
	}
}

func (r *registry) get(ctx context.Context, kind field, key string) (entity, error) {
	if e, cached := r.cache[entityKey{kind, key}]; cached {
		return e, nil
	}
	var e entity
	if err := r.load.QueryRowContext(brief(ctx), kind, key).Scan(e.columns()...); err != nil {
		return entity{}, err
	}
	r.remember(e)
	return e, nil
}

// intern returns the entity that is known by e's key, which is e itself if none was.
func (r *registry) intern(ctx context.Context, e entity) (entity, error) {
	known, err := r.get(ctx, e.kind, e.key)
	if errors.Is(err, sql.ErrNoRows) {
		return e, r.update(ctx, e)
	}
	return known, err
}

func (r *registry) update(ctx context.Context, e entity) error {
	for _, column := range e.columns() {
		if text, ok := column.(*string); ok {
			*text = strings.Clone(*text) // a cell would keep its whole row in memory
		}
	}
	r.remember(e)
	_, err := r.save.ExecContext(brief(ctx), e.columns()...)
	return spoolError(err)
}

func (r *registry) remember(e entity) {
	if len(r.cache) == maxCachedEntities {
		clear(r.cache)
	}
	r.cache[entityKey{e.kind, e.key}] = e
}
