package replycache_test

import (
	"context"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/agentrepute/repute/internal/engine/replycache"
)

type fixture struct {
	*replycache.Cache[string]
	changes atomic.Uint64
}

func inBubble(t *testing.T, test func(*testing.T, *fixture)) {
	synctest.Test(t, func(t *testing.T) {
		f := &fixture{}
		f.Cache = replycache.New[string](f.changes.Load)
		test(t, f)
	})
}

// ask makes a request whose own fill would give the reply after a while. It returns once the request is under way.
func (f *fixture) ask(reply string, after time.Duration, size int) <-chan string {
	answer := make(chan string, 1)
	go func() {
		answer <- f.Fill(context.Background(), "key", func() (string, int) {
			time.Sleep(after)
			return reply, size
		})
	}()
	synctest.Wait()
	return answer
}

const moment = replycache.MaxAge / 10

func TestRequestsShareAFill(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		first, second := f.ask("first", moment, 1), f.ask("second", 0, 1)
		assert.Equal(t, "first", <-first)
		assert.Equal(t, "first", <-second)
		assert.Equal(t, "first", <-f.ask("third", 0, 1))
	})
}

func TestAWriteOutdatesTheFillThatItRaces(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		slow := f.ask("before", moment, 1)
		f.changes.Add(1)
		<-slow
		_, found := f.Get(t.Context(), "key")
		assert.False(t, found)
	})
}

func TestARequestAfterAWriteJoinsNoEarlierFill(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		slow := f.ask("before", moment, 1)
		f.changes.Add(1)
		assert.Equal(t, "after", <-f.ask("after", 0, 1))
		<-slow
		assert.Equal(t, "after", <-f.ask("later", 0, 1), "the slow fill must not displace the newer one")
	})
}

func TestAgeCountsFromTheStartOfTheFill(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		<-f.ask("old", replycache.MaxAge-moment, 1)
		assert.Equal(t, "old", <-f.ask("new", 0, 1))
		time.Sleep(moment)
		assert.Equal(t, "new", <-f.ask("new", 0, 1))
	})
}

func TestAFailedFillIsNotShared(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		failed, waiting := f.ask("cancelled", moment, 0), f.ask("own", 0, 1)
		assert.Equal(t, "cancelled", <-failed)
		assert.Equal(t, "own", <-waiting)
	})
}
