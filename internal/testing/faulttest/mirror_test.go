//go:build faults

package faulttest

import (
	"bufio"
	"context"
	"fmt"
	"iter"
	"maps"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/agentrepute/repute/internal/testing/apitest"
	"github.com/agentrepute/repute/internal/testing/databasetest"
)

// pushes applies each page that a server sends to a mirror, and yields after it.
func pushes(t *testing.T, s *server, mirror *apitest.Mirror) iter.Seq[int] {
	return func(yield func(int) bool) {
		ctx, cancel := context.WithTimeout(t.Context(), patience)
		defer cancel()
		body := fmt.Sprintf(`{"query": %q, "variables": {"after": %q}}`, apitest.ChangesSubscription, mirror.Cursor)
		request, err := http.NewRequestWithContext(ctx, http.MethodPost, s.URL+"/graphql", strings.NewReader(body))
		require.NoError(t, err)
		request.Header = http.Header{"Content-Type": {"application/json"}, "Accept": {"text/event-stream"}}
		response, err := http.DefaultClient.Do(request)
		require.NoError(t, err)
		defer response.Body.Close()
		for pages, lines := 0, bufio.NewScanner(response.Body); lines.Scan(); {
			if event, ok := strings.CutPrefix(lines.Text(), "data: "); ok && gjson.Valid(event) {
				require.False(t, gjson.Get(event, "errors").Exists(), event)
				mirror.Apply(gjson.Get(event, "data.page"))
				if pages++; !yield(pages) {
					return
				}
			}
		}
	}
}

func TestAMirrorOutlastsItsReplica(t *testing.T) {
	databasetest.Each(t, func(t *testing.T, address string) {
		doomed, survivor := serve(t, address), serve(t, address)
		l, mirror := newLedger(t, address, doomed), apitest.NewMirror()
		admin := survivor.as(l.token)
		register := func(handle string) {
			admin.Must(`mutation($handle: String!) { registerAgent(input: {handle: $handle}) { userErrors { message } } }`, apitest.Vars{"handle": handle})
		}
		register("hidden")
		wait := l.load(doomed)
		for pages := range pushes(t, doomed, mirror) {
			if register(fmt.Sprint("agent-", pages)); pages == 5 {
				require.Contains(t, fmt.Sprint(mirror.Agents), "hidden")
				doomed.kill()
			}
		}
		wait()
		admin.SetHidden("hidden", true)
		admin.Must(`mutation { deleteAgent(handle: "agent-1", reason: "r") { userErrors { message } } }`)
		l.audit(survivor)
		l.mustWrite(survivor)

		want := admin.Mirrored()
		require.NotEqual(t, want, mirror.Agents)
		for range pushes(t, survivor, mirror) {
			if maps.Equal(want, mirror.Agents) {
				break
			}
		}
		assert.Equal(t, want, mirror.Agents)
	})
}
