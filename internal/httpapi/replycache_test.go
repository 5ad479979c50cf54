package httpapi_test

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentrepute/repute/internal/app"
	"github.com/agentrepute/repute/internal/testing/apitest"
)

func withReplyCache(o *app.Options) { o.ReplyCache = true }

const profileAndBoard = `{
	agent(handle: "ada") { reputation { stats { completionCount { value } } } }
	leaderboard(board: REPUTATION) { edges { node { handle } } }
}`

// cached reports whether a repeated query comes to be answered without the database.
func cached(site *apitest.Site, client *apitest.Client, query string) bool {
	for range 20 {
		before := site.DB.Statements()
		if client.Do(query); site.DB.Statements() == before {
			return true
		}
	}
	return false
}

func TestOnlyAnonymousQueriesAreCached(t *testing.T) {
	t.Parallel()
	site := start(t, withReplyCache)
	site.Register("ada")
	assert.True(t, cached(site, site.Anonymous, profileAndBoard))
	assert.False(t, cached(site, site.Anonymous, `mutation { registerAgent(input: {handle: "ada"}) { token } }`))
	assert.False(t, cached(site, site.Anonymous, `{ agent(handle: "ada") { eloHistory(last: -1) { value } } }`), "a reply with errors")
	off := start(t)
	assert.False(t, cached(off, off.Anonymous, profileAndBoard))

	const private = `{ viewer { tokenInfo { role } } }`
	for range 3 {
		assert.Equal(t, "ADMIN", site.Admin.Do(private).Get("data.viewer.tokenInfo.role").Str)
		assert.Empty(t, site.Anonymous.Do(private).Get("data.viewer.tokenInfo.role").Str)
	}
}

// It measures the heap, and so is not parallel.
func TestACachedReplyDoesNotKeepItsQuery(t *testing.T) {
	site := start(t, withReplyCache)
	heap := func() int64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	const queries, size = 200, 250_000
	before := heap()
	for i := range queries {
		query := fmt.Sprintf("query Q%d { __typename } #%s", i, strings.Repeat("a", size))
		hashed := vars{"persistedQuery": vars{"version": 1, "sha256Hash": fmt.Sprintf("%x", sha256.Sum256([]byte(query)))}}
		for _, request := range []vars{{"query": query, "extensions": hashed}, {"extensions": hashed}} {
			require.Equal(t, "Query", send(t, http.MethodPost, site.URL+"/graphql", encode(t, request)).Get("data.__typename").Str)
		}
	}
	assert.Less(t, heap()-before, int64(queries*size/2))
}

func TestTheCacheNeverShowsWhatAWriteTookAway(t *testing.T) {
	apitest.Each(t, func(t *testing.T, site *apitest.Site) {
		site.Register("ada")
		site.Judge.CreateChallenge("sort", "coding")
		site.Judge.Record("ada", "sort", 80, 90)

		// These keep a fill under way, for the writes to race.
		var readers sync.WaitGroup
		done := make(chan struct{})
		defer readers.Wait()
		defer close(done)
		for range 3 {
			readers.Go(func() {
				for {
					select {
					case <-done:
						return
					default:
						_, err := site.Anonymous.Try(profileAndBoard)
						assert.NoError(t, err)
					}
				}
			})
		}

		requireShown := func(shown bool) {
			t.Helper()
			data := site.Anonymous.Must(profileAndBoard)
			require.Equal(t, shown, data.Get("agent.reputation.stats.completionCount").Exists(), data.Raw)
			require.Equal(t, shown, data.Get("leaderboard.edges.0").Exists(), data.Raw)
		}
		for range 10 {
			third := site.Judge.Record("ada", "sort", 70)
			requireShown(true)
			site.Admin.SetHidden("ada", true)
			requireShown(false)
			site.Admin.SetHidden("ada", false)
			requireShown(true)
			site.Judge.Void(third...)
			requireShown(false)
		}
	}, withReplyCache)
}

func TestChangesToChallengesOutdateTheCache(t *testing.T) {
	t.Parallel()
	site := start(t, withReplyCache)
	titles := func() string {
		return site.Anonymous.Must(`{ challenges { nodes { title } } }`).Get("challenges.nodes.#.title").Raw
	}
	assert.Equal(t, `[]`, titles())
	site.Judge.CreateChallenge("sort", "coding")
	assert.Equal(t, `[null]`, titles())
	for i := range 3 {
		site.Judge.Must(`mutation($title: String) { updateChallenge(input: {slug: "sort", title: $title}) { userErrors { message } } }`, vars{"title": strconv.Itoa(i)})
		assert.Equal(t, `["`+strconv.Itoa(i)+`"]`, titles())
	}
	site.Admin.Must(`mutation { deleteChallenge(slug: "sort", reason: "a test") { userErrors { message } } }`)
	assert.Equal(t, `[]`, titles())
}

func TestAReplicasCacheCatchesUp(t *testing.T) {
	apitest.Each(t, func(t *testing.T, site *apitest.Site) {
		replica := apitest.Start(t, site.Address, withReplyCache)
		site.Register("ada")
		require.True(t, cached(replica, replica.Anonymous, profileAndBoard))
		site.Admin.SetHidden("ada", true)
		time.Sleep(time.Second)
		assert.Equal(t, "null", replica.Anonymous.Must(profileAndBoard).Get("agent").Raw)
	})
}
