package profile

import (
	"context"
	"database/sql"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	entsql "entgo.io/ent/dialect/sql"

	"github.com/agentrepute/repute/ent"
	"github.com/agentrepute/repute/ent/predicate"
	entsnapshot "github.com/agentrepute/repute/ent/snapshot"
	"github.com/agentrepute/repute/internal/auth"
	"github.com/agentrepute/repute/internal/database"
	"github.com/agentrepute/repute/internal/page"
	"github.com/agentrepute/repute/internal/snapshot"
	"github.com/agentrepute/repute/internal/snapshot/board"
)

// scope is what a read has in common with those that its views lead to.
type scope struct {
	directory *Directory
	now       time.Time
	reader    auth.Caller   // the read's caller, and not a view's, since subscribers share views
	stamp     sql.NullInt64 // of the usage histogram, once a row has been read
}

// loader is shared by the views of one read. It loads each thing at most once, for all of its agents,
// when the first of them asks. So a page costs the same number of statements as a single profile.
type loader struct {
	scope
	rows []*ent.Snapshot

	categoriesByName  memo[string, string]
	suitesByKey       memo[string, *Suite]
	entriesByBoard    memo[board.Key, map[int]*ent.BoardEntry]
	standingsByWindow memo[page.Window, map[int][]*SuiteStanding]
	histogramsByBoard memo[board.Key, *board.Histogram]
	totalsByBoard     memo[board.Key, int]
	reportsByRange    memo[reportRange, map[int][]*ent.Report]
	passes            memo[struct{}, map[int]*ent.Agent]
	owners            memo[struct{}, map[int]*Owner]
	agentsByOwner     memo[struct{}, map[int][]*Agent]
}

func (d *Directory) newLoader(ctx context.Context) *loader {
	return &loader{scope: scope{directory: d, now: d.db.Now(), reader: auth.From(ctx)}}
}

// add returns the view of a row, which it keeps.
func (l *loader) add(row *ent.Snapshot) *Agent {
	l.rows = append(l.rows, row)
	return &Agent{row: row, loader: l}
}

// read returns the profiles that match.
func (l *loader) read(ctx context.Context, where predicate.Snapshot) (views []*Agent, err error) {
	err = l.eachRow(ctx, snapshot.Profile, where, func(row *ent.Snapshot) { views = append(views, l.add(new(*row))) })
	return views, err
}

// column is an expression to read beside a snapshot, and the field that it goes to.
type column struct {
	expression string
	field      any
}

// eachRow takes ent's predicates and orders, but scans by itself into one row, as ent's scanning allocates for every
// column. It also reads the usage stamp, so that a profile with its percentile is one statement.
func (l *loader) eachRow(
	ctx context.Context, depth snapshot.Depth, where predicate.Snapshot, visit func(*ent.Snapshot), extra ...column,
) error {
	var next ent.Snapshot
	names, fields := snapshot.Columns(&next, depth)
	list := `"snapshots"."` + strings.Join(names, `", "snapshots"."`) + `"`
	for _, c := range append(extra, column{"coalesce((SELECT stamp FROM usage_stamps WHERE id = 1), 0)", &l.stamp}) {
		list, fields = list+", "+c.expression, append(fields, c.field)
	}
	db := l.directory.db
	selector := db.Builder().SelectExpr(entsql.Raw(list)).From(db.Builder().Table(entsnapshot.Table))
	where(selector)
	query, args := selector.Query()
	return database.EachRow(ctx, db.Read, query, args, fields, func() { visit(&next) })
}

// board checks a caller's choice of board, and finds the category that it means.
func (l *loader) board(ctx context.Context, kind board.Kind, category, suite *string) (board.Key, error) {
	key, err := board.Parse(kind, category, suite)
	if err == nil && category != nil {
		key.Category, err = l.categoriesByName.load(key.Category, func() (string, error) {
			return board.FindCategory(ctx, l.directory.db.Read, key.Category, board.Public)
		})
	}
	return key, err
}

// stamped is what was read, with the usage stamp of the same moment.
type stamped[T any] struct {
	value T
	stamp sql.NullInt64
}

func withStamp[T any](l *loader, value T) stamped[T] { return stamped[T]{value, l.stamp} }

// histogram takes the usage board's from memory, if that is as new as the rows.
func (l *loader) histogram(ctx context.Context, key board.Key) (*board.Histogram, error) {
	return l.histogramsByBoard.load(key, func() (*board.Histogram, error) {
		isStamped := key.Kind == board.Usage && l.stamp.Valid
		if kept := l.directory.usage.Load(); isStamped && kept != nil && kept.stamp == l.stamp {
			return kept.value, nil
		}
		histograms, err := board.LoadHistograms(ctx, l.directory.db.Read, key.Kind, key.Category)
		histogram := histograms[key.Category]
		if isStamped && err == nil {
			l.directory.usage.Store(new(withStamp(l, histogram)))
		}
		return histogram, err
	})
}

// memo keeps what was loaded, but no error: the next caller's context may still be good.
type memo[K comparable, V any] struct {
	mutex  sync.Mutex
	loaded map[K]V
}

func (m *memo[K, V]) load(key K, fetch func() (V, error)) (V, error) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	value, ok := m.loaded[key]
	if ok {
		return value, nil
	}
	value, err := fetch()
	if err == nil {
		if m.loaded == nil {
			m.loaded = map[K]V{}
		}
		m.loaded[key] = value
	}
	return value, err
}

// detail is a JSON column that is decoded when a field first needs it, since aliases can ask for it many times.
// It is one word, as most views never need it. Subscribers that ask at once may each decode it.
type detail[T any] struct{ decoded atomic.Pointer[decoded[T]] }

type decoded[T any] struct {
	value T
	err   error
}

func (d *detail[T]) of(column string) (T, error) {
	kept := d.decoded.Load()
	if kept == nil {
		value, err := snapshot.Decode[T](column)
		kept = &decoded[T]{value, err}
		d.decoded.Store(kept)
	}
	return kept.value, kept.err
}

func each[From, To any](items []From, convert func(From) To) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

func indexBy[Item any, Key comparable](items []Item, key func(Item) Key) map[Key]Item {
	index := make(map[Key]Item, len(items))
	for _, item := range items {
		index[key(item)] = item
	}
	return index
}
