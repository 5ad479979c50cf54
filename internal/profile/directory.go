package profile

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync/atomic"

	"github.com/agentrepute/repute/ent"
	"github.com/agentrepute/repute/ent/predicate"
	entsnapshot "github.com/agentrepute/repute/ent/snapshot"
	"github.com/agentrepute/repute/internal/account/alias"
	"github.com/agentrepute/repute/internal/database"
	"github.com/agentrepute/repute/internal/input"
	"github.com/agentrepute/repute/internal/lru"
	"github.com/agentrepute/repute/internal/page"
	"github.com/agentrepute/repute/internal/publicid"
	"github.com/agentrepute/repute/internal/snapshot"
	"github.com/agentrepute/repute/internal/snapshot/board"
)

// Directory answers public reads. It reads snapshots and boards, which are the same for
// every caller, except that managers also see the suites that are not published.
type Directory struct {
	db     *database.DB
	usage  atomic.Pointer[stamped[*board.Histogram]]
	listed *lru.Cache[int, *ent.Snapshot] // by id: rows of boards, which views share and never change

	lookups database.GroupRead[struct{}, string, stamped[*ent.Snapshot]] // of handle keys, whoever asks
	pages   database.GroupRead[pageKey, struct{}, stamped[[]listing]]
}

// NewDirectory returns a Directory.
func NewDirectory(db *database.DB) *Directory {
	return &Directory{db: db, listed: lru.New[int, *ent.Snapshot](cacheBytes)}
}

// Agent returns the profile that has or had this handle, or nil.
// Only a former or unknown handle costs a second statement.
func (d *Directory) Agent(ctx context.Context, handle string) (*Agent, error) {
	key := input.Key(handle)
	found, err := d.lookups.Read(ctx, d.db, struct{}{}, key, d.lookUp)
	switch {
	case err != nil:
		return nil, err
	case found.value == nil:
		return d.one(ctx, alias.Match(entsnapshot.FieldID, key))
	}
	l := d.newLoader(ctx) // of its own, since others have other callers
	l.stamp = found.stamp
	return l.add(found.value), nil
}

// lookUp returns the row that has each handle key now, or nil.
func (d *Directory) lookUp(ctx context.Context, keys []string) ([]stamped[*ent.Snapshot], error) {
	l := d.newLoader(ctx)
	rows, err := l.rowsByHandle(ctx, snapshot.Profile, entsnapshot.HandleKeyIn(keys...))
	return each(keys, func(key string) stamped[*ent.Snapshot] { return withStamp(l, rows[key]) }), err
}

// AgentByID returns the profile with this public id, or nil.
func (d *Directory) AgentByID(ctx context.Context, id string) (*Agent, error) {
	return d.one(ctx, entsnapshot.PublicID(publicid.Agent.Lookup(id)))
}

// AgentByRow returns the profile of a caller's own agent, or nil while it is hidden.
func (d *Directory) AgentByRow(ctx context.Context, rowID int) (*Agent, error) {
	return d.one(ctx, entsnapshot.ID(rowID))
}

// Agents returns a profile or nil for each handle, current or former.
func (d *Directory) Agents(ctx context.Context, handles []string) ([]*Agent, error) {
	if err := input.Batch("handles", len(handles), page.MaxSize); err != nil {
		return nil, err
	}
	return d.newLoader(ctx).byHandles(ctx, snapshot.Profile, each(handles, input.Key))
}

// AgentsByEither returns a profile or nil for each id, and for each handle, current or former. They share a loader.
func (d *Directory) AgentsByEither(ctx context.Context, ids, handles []string) (byID, byHandle []*Agent, err error) {
	l := d.newLoader(ctx)
	if len(ids) > 0 {
		byID, err = l.read(ctx, entsnapshot.PublicIDIn(each(ids, publicid.Agent.Lookup)...))
	}
	if len(handles) > 0 && err == nil {
		byHandle, err = l.byHandles(ctx, snapshot.Profile, each(handles, input.Key))
	}
	found := indexBy(byID, (*Agent).ID)
	return each(ids, func(id string) *Agent { return found[id] }), byHandle, err
}

// AgentsByID returns the profiles that have these public ids, by id.
func (d *Directory) AgentsByID(ctx context.Context, ids []string) (map[string]*Agent, error) {
	views, err := d.newLoader(ctx).read(ctx, entsnapshot.PublicIDIn(each(ids, publicid.Agent.Lookup)...))
	return indexBy(views, (*Agent).ID), err
}

// Revisions returns the current revision for each handle key.
func (d *Directory) Revisions(ctx context.Context, keys []string) ([]Revision, error) {
	views, err := d.newLoader(ctx).byHandles(ctx, snapshot.Identity, keys)
	return each(views, (*Agent).Revision), err
}

func (d *Directory) one(ctx context.Context, where predicate.Snapshot) (*Agent, error) {
	views, err := d.newLoader(ctx).read(ctx, where)
	return cmp.Or(views...), err
}

// byHandles returns a view or nil for each handle key.
// It looks among former handles only for the keys that are nobody's current one.
func (l *loader) byHandles(ctx context.Context, depth snapshot.Depth, keys []string) ([]*Agent, error) {
	byKey, byID := map[string]*Agent{}, map[int]*Agent{}
	read := func(where predicate.Snapshot) error {
		rows, err := l.rowsByHandle(ctx, depth, where)
		for key, row := range rows {
			byKey[key] = l.add(row)
			byID[row.ID] = byKey[key]
		}
		return err
	}
	if err := read(entsnapshot.HandleKeyIn(keys...)); err != nil {
		return nil, err
	}
	renamed, err := alias.AgentIDs(ctx, l.directory.db.Read,
		slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return byKey[key] != nil }))
	if len(renamed) > 0 {
		err = read(entsnapshot.IDIn(slices.Collect(maps.Values(renamed))...))
	}
	return each(keys, func(key string) *Agent { return cmp.Or(byKey[key], byID[renamed[key]]) }), err
}

// rowsByHandle returns the matching rows by their handle keys.
func (l *loader) rowsByHandle(
	ctx context.Context, depth snapshot.Depth, where predicate.Snapshot,
) (map[string]*ent.Snapshot, error) {
	rows := map[string]*ent.Snapshot{}
	var key string
	err := l.eachRow(ctx, depth, where, func(row *ent.Snapshot) { rows[key] = new(*row) }, column{handleColumn, &key})
	return rows, err
}
