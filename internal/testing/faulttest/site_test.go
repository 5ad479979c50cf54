//go:build faults

package faulttest

import (
	"bufio"
	"crypto/rand"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/agentrepute/repute/internal/testing/apitest"
)

var handles = []string{"ada", "bob", "cy"}

// ledger sends batches of one result per agent, and remembers what a client may rely on.
type ledger struct {
	address, token string
	t              *testing.T

	mutex        sync.Mutex
	acknowledged []string // keys
	doubtful     []string
}

// newLedger fills a site with a challenge and agents that stand above the floor.
func newLedger(t *testing.T, address string, s *server) *ledger {
	t.Helper()
	l := &ledger{address: address, token: run(t, command(address, "token", "create", "--role", "admin")), t: t}
	admin := s.as(l.token)
	admin.CreateChallenge("sort", "coding")
	for _, handle := range handles {
		admin.Must(`mutation($handle: String!) { registerAgent(input: {handle: $handle}) { userErrors { message } } }`, apitest.Vars{"handle": handle})
	}
	for range 3 {
		l.mustWrite(s)
	}
	return l
}

func batch(key string) apitest.Vars {
	inputs := make([]apitest.Vars, len(handles))
	for i, handle := range handles {
		inputs[i] = apitest.Vars{"agent": handle, "challenge": "sort", "key": key, "score": int(key[i]) % 100}
	}
	return apitest.Vars{"inputs": inputs}
}

// write sends a new batch. Any goroutine may call it.
func (l *ledger) write(s *server) (reply apitest.Reply, acknowledged bool) {
	key := rand.Text()
	reply, err := s.as(l.token).Try(apitest.RecordMutation, batch(key))
	acknowledged = err == nil && reply.Get("data.recordMatchResults.results.0.id").Exists()
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if acknowledged {
		l.acknowledged = append(l.acknowledged, key)
	} else {
		l.doubtful = append(l.doubtful, key)
	}
	return reply, acknowledged
}

func (l *ledger) mustWrite(s *server) {
	l.t.Helper()
	reply, acknowledged := l.write(s)
	require.True(l.t, acknowledged, reply.Raw)
}

// eventuallyWrite keeps trying through an outage, during which the only error may be UNAVAILABLE.
func (l *ledger) eventuallyWrite(s *server) {
	l.t.Helper()
	require.Eventually(l.t, func() bool {
		reply, acknowledged := l.write(s)
		if !acknowledged {
			assert.Equal(l.t, "UNAVAILABLE", reply.Code(), reply.Raw)
		}
		return acknowledged
	}, patience, tick)
}

// load writes from several clients, each until it is first refused. The returned function waits, and gives the refusals.
func (l *ledger) load(s *server) func() []apitest.Reply {
	refusals := make([]apitest.Reply, 4)
	var clients sync.WaitGroup
	for i := range refusals {
		clients.Go(func() {
			for acknowledged := true; acknowledged; {
				refusals[i], acknowledged = l.write(s)
			}
		})
	}
	return func() []apitest.Reply {
		clients.Wait()
		return refusals
	}
}

func (l *ledger) count() int {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return len(l.acknowledged)
}

// awaitMore returns once some more batches have been acknowledged.
func (l *ledger) awaitMore(batches int) {
	l.t.Helper()
	goal := l.count() + batches
	require.Eventually(l.t, func() bool { return l.count() >= goal }, patience, time.Millisecond)
}

// audit checks that every acknowledged batch is stored, that no batch is stored in part,
// that sending the doubtful ones again doubles nothing, and that derived data matches the record.
func (l *ledger) audit(s *server) {
	l.t.Helper()
	admin, stored := s.as(l.token), map[string]int{}
	for after, more := any(nil), true; more; {
		page := admin.Must(`query($after: String) { attempts(first: 100, after: $after, status: JUDGED) { nodes { key } pageInfo { hasNextPage endCursor } } }`,
			apitest.Vars{"after": after}).Get("attempts")
		for _, key := range apitest.Strings(page.Get("nodes.#.key")) {
			stored[key]++
		}
		after, more = page.Get("pageInfo.endCursor").String(), page.Get("pageInfo.hasNextPage").Bool()
	}
	for _, key := range l.acknowledged {
		require.Equal(l.t, len(handles), stored[key], "an acknowledged batch is lost")
	}
	for _, key := range l.doubtful {
		require.Contains(l.t, []int{0, len(handles)}, stored[key], "a batch is stored in part")
		admin.Must(apitest.RecordMutation, batch(key))
	}
	l.acknowledged, l.doubtful = append(l.acknowledged, l.doubtful...), nil
	for _, handle := range handles {
		assert.Equal(l.t, l.count(), completions(admin.Must(fmt.Sprintf("{ agent(handle: %q) %s }", handle, selectCompletions)).Get("agent")))
	}
	assert.Equal(l.t, "No differences.", run(l.t, command(l.address, "recompute", "--check")))
}

const selectCompletions = "{ reputation { stats { completionCount { value } } } }"

func completions(agent gjson.Result) int {
	return int(agent.Get("reputation.stats.completionCount.value").Int())
}

// subscription holds the completion counts that a server has sent of the first agent. It is closed when the stream ends.
type subscription chan int

func subscribe(t *testing.T, s *server, token string) subscription {
	t.Helper()
	body := fmt.Sprintf(`{"query": %q}`, fmt.Sprintf("subscription { agentUpdated(handle: %q) %s }", handles[0], selectCompletions))
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, s.URL+"/graphql", strings.NewReader(body))
	require.NoError(t, err)
	request.Header = http.Header{"Content-Type": {"application/json"}, "Accept": {"text/event-stream"}, "Authorization": {"Bearer " + token}}
	response, err := http.DefaultClient.Do(request) //nolint:bodyclose // the reader below does
	require.NoError(t, err)

	counts := make(subscription, 1000)
	go func() {
		defer close(counts)
		defer response.Body.Close()
		for lines := bufio.NewScanner(response.Body); lines.Scan(); {
			if event, ok := strings.CutPrefix(lines.Text(), "data: "); ok {
				counts <- completions(gjson.Get(event, "data.agentUpdated"))
			}
		}
	}()
	counts.await(t, 1)
	return counts
}

// await returns at the first event with at least so many completions.
func (s subscription) await(t *testing.T, atLeast int) {
	t.Helper()
	for timeout := time.After(patience); ; {
		select {
		case count, open := <-s:
			require.True(t, open, "the subscription ended")
			if count >= atLeast {
				return
			}
		case <-timeout:
			require.FailNow(t, "no event came", "waiting for %d completions", atLeast)
		}
	}
}

// status is a route's HTTP status, or 0 if the server does not answer.
func (s *server) status(path string) int {
	response, err := (&http.Client{Timeout: patience}).Get(s.URL + path)
	if err != nil {
		return 0
	}
	defer response.Body.Close()
	return response.StatusCode
}
