package profile

import (
	"cmp"
	"context"

	"github.com/agentrepute/repute/ent"
	"github.com/agentrepute/repute/ent/predicate"
	"github.com/agentrepute/repute/ent/suite"
	"github.com/agentrepute/repute/internal/auth"
	"github.com/agentrepute/repute/internal/database"
	"github.com/agentrepute/repute/internal/input"
	"github.com/agentrepute/repute/internal/page"
	"github.com/agentrepute/repute/internal/publicid"
)

// Suite is a fixed list of challenges with a board.
type Suite struct {
	ID, Slug       string
	Title          *string
	ChallengeCount int
	Trials         int
	MinCoverage    float64
	Published      bool
	ShowsResults   bool
	// Reader is whom the view was made for, which decides what it leads to.
	Reader auth.Caller

	rowID  int
	boards *suiteBoards
}

// NewSuite returns the view of a row that the caller has written. It needs no Directory, since an import has none.
func NewSuite(ctx context.Context, db *database.DB, row *ent.Suite) *Suite {
	return NewDirectory(db).newLoader(ctx).newSuites([]*ent.Suite{row})[0]
}

// newSuites returns views that read their boards together.
func (l *loader) newSuites(rows []*ent.Suite) []*Suite {
	boards := &suiteBoards{directory: l.directory, reader: l.reader}
	return each(rows, func(row *ent.Suite) *Suite {
		if row.State == suite.StateReady {
			boards.keys = append(boards.keys, row.SlugKey)
		}
		return &Suite{
			ID: row.PublicID, Slug: row.Slug, Title: row.Title, ChallengeCount: row.Size, Trials: row.Trials,
			MinCoverage: row.MinCoverage, Published: row.Published, ShowsResults: row.ShowsResults,
			Reader: l.reader, rowID: row.ID, boards: boards,
		}
	})
}

func (s *Suite) key() string { return input.Key(s.Slug) }

// VisibleSuites matches the suites that have been counted and are published, or that the caller manages.
func VisibleSuites(caller auth.Caller) predicate.Suite {
	if caller.Manages() {
		return suite.StateEQ(suite.StateReady)
	}
	return suite.And(suite.StateEQ(suite.StateReady), suite.Published(true))
}

func (l *loader) suites() *ent.SuiteQuery {
	return l.directory.db.Read.Suite.Query().Where(VisibleSuites(l.reader))
}

// suite returns nil if the reader can see none with this slug key.
func (l *loader) suite(ctx context.Context, key string) (*Suite, error) {
	return l.suitesByKey.load(key, func() (*Suite, error) {
		rows, err := l.suites().Where(suite.SlugKey(key)).All(ctx)
		return cmp.Or(l.newSuites(rows)...), err
	})
}

// Suite returns the suite with this slug, or nil.
func (d *Directory) Suite(ctx context.Context, slug string) (*Suite, error) {
	return d.newLoader(ctx).suite(ctx, input.Key(slug))
}

// SuitesByID returns those of the suites that the caller can see, by id.
func (d *Directory) SuitesByID(ctx context.Context, ids []string) (map[string]*Suite, error) {
	l := d.newLoader(ctx)
	rows, err := l.suites().Where(suite.PublicIDIn(each(ids, publicid.Suite.Lookup)...)).All(ctx)
	return indexBy(l.newSuites(rows), func(s *Suite) string { return s.ID }), err
}

// Suites lists those that the caller can see, by slug.
func (d *Directory) Suites(ctx context.Context, request page.Request) (*page.Connection[*Suite], error) {
	window, err := request.Window("suites")
	if err != nil {
		return nil, err
	}
	l := d.newLoader(ctx)
	rows, err := l.suites().Where(suite.SlugKeyGT(window.After)).Order(suite.BySlugKey()).Limit(window.Limit()).All(ctx)
	return page.Of(window, l.newSuites(rows), func(s *Suite) (string, *Suite) { return s.key(), s }), err
}
