package profile

import (
	"context"
	"sync/atomic"

	"github.com/agentrepute/repute/ent/predicate"
	entsnapshot "github.com/agentrepute/repute/ent/snapshot"
	"github.com/agentrepute/repute/internal/database"
	"github.com/agentrepute/repute/internal/input"
	"github.com/agentrepute/repute/internal/page"
	"github.com/agentrepute/repute/internal/publicid"
	"github.com/agentrepute/repute/internal/snapshot"
)

// Directory answers public reads. It reads snapshots and boards, which are the same for
// every caller, except that managers also see the suites that are not published.
type Directory struct {
	db    *database.DB
	usage atomic.Pointer[stampedHistogram]
}

// NewDirectory returns a Directory.
func NewDirectory(db *database.DB) *Directory { return &Directory{db: db} }

// Agent returns the profile with this handle, or nil.
func (d *Directory) Agent(ctx context.Context, handle string) (*Agent, error) {
	return d.one(ctx, entsnapshot.HandleKey(input.Key(handle)))
}

// AgentByID returns the profile with this public id, or nil.
func (d *Directory) AgentByID(ctx context.Context, id string) (*Agent, error) {
	return d.one(ctx, entsnapshot.PublicID(publicid.Agent.Lookup(id)))
}

// AgentByRow returns the profile of a caller's own agent, or nil while it is hidden.
func (d *Directory) AgentByRow(ctx context.Context, rowID int) (*Agent, error) {
	return d.one(ctx, entsnapshot.ID(rowID))
}

// Agents returns a profile or nil for each handle.
func (d *Directory) Agents(ctx context.Context, handles []string) ([]*Agent, error) {
	if err := input.Batch("handles", len(handles), page.MaxSize); err != nil {
		return nil, err
	}
	return d.many(ctx, handles, input.Key, entsnapshot.HandleKeyIn, (*Agent).Handle)
}

// AgentsByID returns a profile or nil for each public id.
func (d *Directory) AgentsByID(ctx context.Context, ids []string) ([]*Agent, error) {
	return d.many(ctx, ids, publicid.Agent.Lookup, entsnapshot.PublicIDIn, (*Agent).ID)
}

// Revisions returns the current revision of each visible agent among the handle keys.
func (d *Directory) Revisions(ctx context.Context, keys []string) (map[string]Revision, error) {
	rows, err := d.db.Read.Snapshot.Query().Where(entsnapshot.HandleKeyIn(keys...)).
		Select(entsnapshot.FieldHandleKey, entsnapshot.FieldPublicID, entsnapshot.FieldRevision, entsnapshot.FieldUpdatedAt).All(ctx)
	revisions := make(map[string]Revision, len(rows))
	for _, row := range rows {
		revisions[row.HandleKey] = RevisionOf(row)
	}
	return revisions, err
}

func (d *Directory) one(ctx context.Context, where predicate.Snapshot) (*Agent, error) {
	l := d.newLoader(ctx)
	if err := l.read(ctx, snapshot.Profile, where); err != nil || len(l.views) == 0 {
		return nil, err
	}
	return l.views[0], nil
}

func (d *Directory) many(ctx context.Context, names []string, toKey func(string) string,
	in func(...string) predicate.Snapshot, nameOf func(*Agent) string,
) ([]*Agent, error) {
	keys := make([]string, len(names))
	for i, name := range names {
		keys[i] = toKey(name)
	}
	l := d.newLoader(ctx)
	if err := l.read(ctx, snapshot.Profile, in(keys...)); err != nil {
		return nil, err
	}
	byKey := make(map[string]*Agent, len(l.views))
	for _, view := range l.views {
		byKey[toKey(nameOf(view))] = view
	}
	found := make([]*Agent, len(keys))
	for i, key := range keys {
		found[i] = byKey[key]
	}
	return found, nil
}
