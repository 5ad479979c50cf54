package live

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/agentrepute/repute/internal/auth"
	"github.com/agentrepute/repute/internal/database"
	"github.com/agentrepute/repute/internal/page"
	"github.com/agentrepute/repute/internal/profile"
)

// boardInterval is the least time between two pages for one subscriber.
const boardInterval = time.Second

// Boards polls the first pages of leaderboards, one at a time, so that it never takes more than one connection.
type Boards struct {
	directory *profile.Directory
	watchers  watchers[boardWatcher]
}

// topic is a page as one kind of caller sees it. Only subscribers of the same topic share reads.
type topic struct {
	Choice  profile.BoardChoice
	First   *int
	Manages bool
}

type boardWatcher struct {
	topic
	feed  *Feed
	since time.Time
	seen  *atomic.Uint64 // the revision of the last update; nil until there is one
}

// NewBoards returns Boards, which sends changes once it Runs.
func NewBoards(directory *profile.Directory) *Boards { return &Boards{directory: directory} }

// Watch sends a board's first page now and after each change, until the context ends.
// During an outage the first state comes late, from a poll.
func (b *Boards) Watch(ctx context.Context, feed *Feed, choice profile.BoardChoice, first *int) error {
	w := &boardWatcher{topic: topic{choice, first, auth.From(ctx).Manages()}, feed: feed}
	if err := b.catchUp(ctx, w.topic, []*boardWatcher{w}); err != nil && !database.IsOutage(err) {
		return err
	}
	key, _ := json.Marshal(w.topic) // strings and numbers only
	feed.Topic, w.since = string(key), time.Now()
	b.watchers.add(ctx, feed.Topic, w)
	return nil
}

// Run polls until the context ends.
func (b *Boards) Run(ctx context.Context, logger *slog.Logger) {
	database.Poll(ctx, logger, "live leaderboards are paused", boardInterval, b.poll)
}

func (b *Boards) poll(ctx context.Context) (failure error) {
	for _, group := range b.watchers.byKey() {
		err := b.catchUp(ctx, group[0].topic, group)
		if database.IsOutage(err) {
			return err
		}
		failure = cmp.Or(failure, err) // which holds up no other board
	}
	return failure
}

// catchUp reads no more of a page than tells whether it has changed. If that fails other than
// for an outage, the update still goes out, and its rendering tells the subscribers why.
func (b *Boards) catchUp(ctx context.Context, t topic, group []*boardWatcher) error {
	var revision uint64
	err := t.read(ctx, func(ctx context.Context) (err error) {
		revision, err = b.directory.BoardRevision(ctx, t.Choice, t.First)
		return err
	})
	if database.IsOutage(err) {
		return err
	}
	update, seen := b.newUpdate(t, revision)
	for _, w := range group {
		if w.seen == nil || w.seen.Load() != revision && time.Since(w.since) >= boardInterval {
			w.seen = seen
			w.feed.send(update)
		}
	}
	return err
}

// newUpdate leaves the whole page to be read by the first rendering, which the engine limits and charges for.
// The board may have changed again by then, so that read corrects the revision.
func (b *Boards) newUpdate(t topic, revision uint64) (*Update, *atomic.Uint64) {
	var (
		mutex sync.Mutex
		whole *profile.Leaderboard
		seen  = new(atomic.Uint64)
	)
	seen.Store(revision)
	return &Update{Key: rand.Text(), Value: func(ctx context.Context) (any, error) {
		mutex.Lock()
		defer mutex.Unlock()
		if whole != nil {
			return whole, nil
		}
		err := t.read(ctx, func(ctx context.Context) error {
			read, err := b.directory.Leaderboard(ctx, t.Choice, nil, page.TwoWayRequest{First: t.First})
			if err != nil {
				return err
			}
			revision, err := read.Revision(ctx)
			if err == nil {
				whole = read
				seen.Store(revision)
			}
			return err
		})
		return whole, err
	}}, seen
}

// read runs a read as the topic's kind of caller.
func (t topic) read(ctx context.Context, read func(context.Context) error) error {
	var reader auth.Caller
	if t.Manages {
		reader = auth.Operator
	}
	return bounded(read)(auth.With(ctx, reader))
}
