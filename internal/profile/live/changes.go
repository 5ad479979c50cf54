package live

import (
	"context"
	"log/slog"
	"sync/atomic"

	"github.com/agentrepute/repute/internal/database"
	"github.com/agentrepute/repute/internal/fault"
	"github.com/agentrepute/repute/internal/page"
	"github.com/agentrepute/repute/internal/profile"
)

// Changes polls the end of the change feed, in one statement for all subscribers.
type Changes struct {
	directory *profile.Directory
	watchers  watchers[changeWatcher]
}

type changeWatcher struct {
	feed       *Feed
	next       page.Request
	waitsAfter atomic.Pointer[int] // the number of its last change; nil while a page is on its way
}

// NewChanges returns Changes, which sends new ones once it Runs.
func NewChanges(directory *profile.Directory) *Changes { return &Changes{directory: directory} }

// Watch sends the page that is asked for, and each that follows it, until the context ends.
func (c *Changes) Watch(ctx context.Context, feed *Feed, request page.Request) error {
	if request.First != nil && (*request.First < 1 || *request.First > page.MaxSize) {
		return fault.New(fault.BadUserInput, "first must be from 1 to %d", page.MaxSize)
	}
	w := &changeWatcher{feed: feed, next: request}
	c.send(w)
	c.watchers.add(ctx, "", w)
	return nil
}

// send moves the cursor only once the page is sent, so a slow subscriber misses nothing and holds no more than that.
func (c *Changes) send(w *changeWatcher) {
	var read *profile.AgentChangeConnection
	w.waitsAfter.Store(nil)
	w.feed.send(&Update{
		Value: func(ctx context.Context) (_ any, err error) {
			read, err = c.directory.Changes(ctx, w.next)
			return read, err
		},
		Sent: func() {
			w.next.After = new(read.Cursor)
			if read.PageInfo.HasNextPage {
				c.send(w)
			} else {
				w.waitsAfter.Store(new(read.Number))
			}
		},
	})
}

// Run polls until the context ends.
func (c *Changes) Run(ctx context.Context, logger *slog.Logger) {
	database.Poll(ctx, logger, "pushes of the change feed are paused", pollInterval, bounded(c.catchUp))
}

func (c *Changes) catchUp(ctx context.Context) error {
	waiting := map[*changeWatcher]int{}
	for _, w := range c.watchers.byKey()[""] {
		if number := w.waitsAfter.Load(); number != nil {
			waiting[w] = *number
		}
	}
	if len(waiting) == 0 {
		return nil
	}
	latest, err := c.directory.LatestChange(ctx)
	for w, number := range waiting {
		if err == nil && number != latest { // which is lower if a backup was restored; the read then says so
			c.send(w)
		}
	}
	return err
}
