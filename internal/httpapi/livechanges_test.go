package httpapi_test

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentrepute/repute/ent/agent"
	"github.com/agentrepute/repute/internal/app"
	"github.com/agentrepute/repute/internal/cli"
	"github.com/agentrepute/repute/internal/database"
	"github.com/agentrepute/repute/internal/publish"
	"github.com/agentrepute/repute/internal/testing/apitest"
)

func followChanges(t *testing.T, site *apitest.Site, over transport, after string) stream {
	return over(t, site.URL, "", vars{"query": apitest.ChangesSubscription, "variables": vars{"after": after}})
}

// follow applies pages until the mirror is as wanted.
func follow(t *testing.T, mirror *apitest.Mirror, pages stream, want map[string]string) (ids []string) {
	t.Helper()
	for !maps.Equal(want, mirror.Agents) {
		reply := pages.next(t)
		require.Empty(t, codeOf(reply), reply.Raw)
		ids = append(ids, mirror.Apply(reply.Get("data.page"))...)
	}
	return ids
}

func runJobs(t *testing.T, site *apitest.Site) {
	ctx, stop := context.WithCancel(t.Context())
	var jobs sync.WaitGroup
	jobs.Go(func() { app.RunJobs(ctx, site.DB, slog.New(slog.DiscardHandler)) })
	t.Cleanup(func() { stop(); jobs.Wait() })
}

// holdOpen edits an agent's bio in a transaction that commits only when the returned function is called.
func holdOpen(t *testing.T, site *apitest.Site, handle string) (commit func()) {
	written, release, done := make(chan error), make(chan struct{}), make(chan error, 1)
	go func() {
		done <- site.DB.Write(t.Context(), func(tx *database.Tx) error {
			locked, err := tx.LockAgents(t.Context(), agent.HandleKey(handle))
			if err == nil {
				err = tx.Claim.Create().SetAgentID(locked[0].ID).SetName("bio").SetText("late").SetAssertedAt(tx.Now()).Exec(t.Context())
			}
			if err == nil {
				err = publish.Apply(t.Context(), tx, publish.EditedAll(locked)...)
			}
			written <- err
			select {
			case <-release:
			case <-t.Context().Done():
			}
			return err
		})
	}()
	require.NoError(t, <-written)
	return func() { close(release); require.NoError(t, <-done) }
}

func TestMirrorsEqualTheSiteAfterConcurrentWrites(t *testing.T) {
	apitest.Each(t, func(t *testing.T, site *apitest.Site) {
		replicas := []*apitest.Site{site, apitest.Start(t, site.Address)}
		site.Judge.CreateChallenge("sort", "coding")
		site.Register("late")
		pushed, streams := map[string]*apitest.Mirror{}, watchers{}
		for name, over := range streaming {
			pushed[name], streams[name] = apitest.NewMirror(), followChanges(t, replicas[len(streams)], over, "")
		}
		pulled := apitest.NewMirror()
		converge := func() {
			want := site.Anonymous.Mirrored()
			for name, mirror := range pushed {
				follow(t, mirror, streams[name], want)
			}
			pulled.Pull(replicas[1].Anonymous)
			for deadline := time.Now().Add(patience); !maps.Equal(want, pulled.Agents) && time.Now().Before(deadline); {
				pulled.Pull(site.Anonymous)
			}
			require.Equal(t, want, pulled.Agents)
		}
		commit := holdOpen(t, site, "late")
		for _, replica := range replicas {
			runJobs(t, replica)
		}

		var writers sync.WaitGroup
		for w := range 4 {
			writers.Go(func() {
				must := func(caller *apitest.Client, call string, args ...any) {
					reply, err := caller.Try("mutation { " + fmt.Sprintf(call, args...) + " { userErrors { code } } }")
					assert.NoError(t, err)
					assert.Empty(t, reply.Code(), reply.Raw)
				}
				for i := range 8 {
					at, handle := replicas[(w+i)%2], fmt.Sprintf("agent-%d-%d", w, i)
					must(at.Admin, `registerAgent(input: {handle: %q, profile: {links: "urn:%d"}})`, handle, i)
					for key := range 2 + i%3 {
						must(at.Judge, `recordMatchResults(inputs: {agent: %q, challenge: "sort", key: "%d", score: %d})`, handle, key, 10*i+key)
					}
					switch i % 4 {
					case 1:
						must(at.Admin, `deleteAgent(handle: %q, reason: "r")`, handle)
					case 2, 3:
						must(at.Admin, `setAgentHidden(handle: %q, hidden: true, reason: "r")`, handle)
						must(at.Admin, `setAgentHidden(handle: %q, hidden: %t, reason: "r")`, handle, i%4 == 2)
					}
				}
			})
		}
		writers.Go(func() {
			rows := "agent,challenge,category,score\n"
			for i := range 90 {
				rows += fmt.Sprintf("imported-%d,task-%d,maths,%d\n", i%30, i/30, 10+i)
			}
			var complaint strings.Builder
			streams := cli.Streams{In: strings.NewReader(rows), Out: io.Discard, Err: &complaint}
			assert.Zero(t, cli.Run(t.Context(), []string{"import", "--database", site.Address, "-"}, streams, nil), &complaint)
		})
		written := make(chan struct{})
		go func() { writers.Wait(); close(written) }()

		isPostgres := strings.HasPrefix(site.Address, "postgres")
		if pulled.Pull(replicas[1].Anonymous); !isPostgres {
			commit() // SQLite's other writers are waiting for it
		}
		for writing := true; writing; pulled.Pull(replicas[1].Anonymous) {
			select {
			case <-written:
				writing = false
			case <-time.After(20 * time.Millisecond):
			}
		}
		if isPostgres {
			converge() // so that all have passed where the open transaction began
			commit()
		}
		converge()
		assert.Len(t, pulled.Agents, 1+4*4+30)
		assert.Contains(t, fmt.Sprint(pulled.Agents), `"bio":{"value":"late"`)
	})
}

func TestTheFeedIsPushedPageByPageFromACursor(t *testing.T) {
	apitest.Each(t, func(t *testing.T, site *apitest.Site) {
		for name, over := range streaming {
			mirror := apitest.NewMirror()
			mirror.Pull(site.Anonymous)
			pages := followChanges(t, site, over, mirror.Cursor)
			assert.Empty(t, mirror.Apply(pages.next(t).Get("data.page")), "the first page comes even if it is empty")

			resumed := &apitest.Mirror{Agents: maps.Clone(mirror.Agents), Cursor: mirror.Cursor}
			for i := range 14 {
				site.Register(fmt.Sprint(name, i))
			}
			site.RunJobs()
			want := site.Anonymous.Mirrored()
			assert.Len(t, follow(t, mirror, pages, want), 14)
			assert.Len(t, follow(t, resumed, followChanges(t, site, over, resumed.Cursor), want), 14)

			site.Admin.SetHidden(name+"0", true)
			site.RunJobs()
			assert.Equal(t, "[null]", pages.next(t).Get("data.page.nodes.#.agent").Raw, "and no other page is empty")
		}
	})
}

func TestAPageWithAnErrorEndsTheFeedsSubscription(t *testing.T) {
	apitest.Each(t, func(t *testing.T, site *apitest.Site) {
		site.Register("ada")
		site.RunJobs()
		for name, over := range streaming {
			for _, call := range []string{`(after: "?") { cursor }`, `(first: 0) { cursor }`, ` { nodes { agent { eloHistory(last: -1) { value } } } }`} {
				pages := over(t, site.URL, "", vars{"query": "subscription { agentsChanged" + call + " }"})
				assert.Equal(t, "BAD_USER_INPUT", codeOf(pages.next(t)), "%s: %s", name, call)
				pages.requireEnd(t)
			}
		}

		pages := followChanges(t, site, overEvents, "")
		assert.Empty(t, codeOf(pages.next(t)))
		site.Tamper("DELETE FROM feed_rounds") // as when an older backup takes the database's place
		site.Tamper("DELETE FROM feed_entries")
		assert.Contains(t, pages.next(t).Get("errors.0.message").Str, "read from the start")
		pages.requireEnd(t)
	})
}

func TestAPushedPageMayBeAsLargeAsAQuerys(t *testing.T) {
	t.Parallel()
	site := start(t)
	for i := range 60 {
		site.Register(fmt.Sprint("agent-", i)).Must(`mutation($text: String) { updateProfile(input: {description: $text}) { userErrors { message } } }`,
			vars{"text": strings.Repeat("語", 5000)})
	}
	site.RunJobs()
	pages := overEvents(t, site.URL, "", vars{"query": `subscription { agentsChanged(first: 100) { nodes { agent { description { value } links { value } } } } }`})
	assert.EqualValues(t, 60, pages.next(t).Get("data.agentsChanged.nodes.#").Int())
}
