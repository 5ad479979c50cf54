// Package directory answers public reads. It reads snapshots and boards, and never asks who is calling.
package directory

import (
	"context"
	"sync/atomic"

	"github.com/agentrepute/repute/ent/predicate"
	"github.com/agentrepute/repute/ent/snapshot"
	"github.com/agentrepute/repute/internal/database"
	"github.com/agentrepute/repute/internal/input"
	"github.com/agentrepute/repute/internal/page"
	"github.com/agentrepute/repute/internal/profile"
	"github.com/agentrepute/repute/internal/publicid"
)

// Directory is the public side of the database.
type Directory struct {
	db    *database.DB
	usage atomic.Pointer[stampedHistogram]
}

// New returns a Directory.
func New(db *database.DB) *Directory { return &Directory{db: db} }

// Agent returns the profile with this handle, or nil.
func (d *Directory) Agent(ctx context.Context, handle string) (*profile.Agent, error) {
	return d.one(ctx, snapshot.HandleKey(input.Key(handle)))
}

// AgentByID returns the profile with this public id, or nil.
func (d *Directory) AgentByID(ctx context.Context, id string) (*profile.Agent, error) {
	return d.one(ctx, snapshot.PublicID(publicid.Agent.Lookup(id)))
}

// AgentByRow returns the profile of a caller's own agent, or nil while it is hidden.
func (d *Directory) AgentByRow(ctx context.Context, rowID int) (*profile.Agent, error) {
	return d.one(ctx, snapshot.ID(rowID))
}

// Agents returns a profile or nil for each handle.
func (d *Directory) Agents(ctx context.Context, handles []string) ([]*profile.Agent, error) {
	if err := input.Batch("handles", len(handles), page.MaxSize); err != nil {
		return nil, err
	}
	return d.many(ctx, handles, input.Key, snapshot.HandleKeyIn, (*profile.Agent).Handle)
}

// AgentsByID returns a profile or nil for each public id.
func (d *Directory) AgentsByID(ctx context.Context, ids []string) ([]*profile.Agent, error) {
	return d.many(ctx, ids, publicid.Agent.Lookup, snapshot.PublicIDIn, (*profile.Agent).ID)
}

// Revisions returns the current revision of each visible agent among the handle keys.
func (d *Directory) Revisions(ctx context.Context, keys []string) (map[string]profile.Revision, error) {
	rows, err := d.db.Read.Snapshot.Query().Where(snapshot.HandleKeyIn(keys...)).
		Select(snapshot.FieldHandleKey, snapshot.FieldPublicID, snapshot.FieldRevision, snapshot.FieldUpdatedAt).All(ctx)
	revisions := make(map[string]profile.Revision, len(rows))
	for _, row := range rows {
		revisions[row.HandleKey] = profile.RevisionOf(row)
	}
	return revisions, err
}

func (d *Directory) one(ctx context.Context, where predicate.Snapshot) (*profile.Agent, error) {
	r := d.newReading()
	if err := r.read(ctx, Whole, where); err != nil || len(r.views) == 0 {
		return nil, err
	}
	return r.views[0], nil
}

func (d *Directory) many(ctx context.Context, names []string, toKey func(string) string,
	in func(...string) predicate.Snapshot, nameOf func(*profile.Agent) string,
) ([]*profile.Agent, error) {
	keys := make([]string, len(names))
	for i, name := range names {
		keys[i] = toKey(name)
	}
	r := d.newReading()
	if err := r.read(ctx, Whole, in(keys...)); err != nil {
		return nil, err
	}
	byKey := make(map[string]*profile.Agent, len(r.views))
	for _, view := range r.views {
		byKey[toKey(nameOf(view))] = view
	}
	found := make([]*profile.Agent, len(keys))
	for i, key := range keys {
		found[i] = byKey[key]
	}
	return found, nil
}
