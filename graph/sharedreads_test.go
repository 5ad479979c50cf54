package graph_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/agentrepute/repute/internal/testing/apitest"
)

func TestProfileReadsAtOnceEachGetTheirOwnAgentAsItIsNow(t *testing.T) {
	apitest.Each(t, func(t *testing.T, site *apitest.Site) {
		var clients sync.WaitGroup
		for n := range 16 {
			handle := fmt.Sprint("agent-", n)
			agent := site.Register(handle + "-old")
			site.Admin.Rename(handle+"-old", handle)
			clients.Go(func() {
				for round := range 5 {
					bio := fmt.Sprint(handle, " ", round)
					_, err := agent.Try(profileMutation, vars{"input": vars{"bio": bio}})
					assert.NoError(t, err)
					reply, err := site.Anonymous.Try(`query($handle: String!, $upper: String!, $former: String!) {
						a: agent(handle: $handle) { ...bio } b: agent(handle: $upper) { ...bio }
						c: agent(handle: $former) { ...bio } d: agent(handle: "nobody") { ...bio } e: agent(handle: "\u0000") { ...bio }
					} fragment bio on Agent { bio { value } }`, vars{"handle": handle, "upper": strings.ToUpper(handle), "former": handle + "-old"})
					assert.NoError(t, err)
					assert.JSONEq(t, fmt.Sprintf(`{"data": {"a": %[1]s, "b": %[1]s, "c": %[1]s, "d": null, "e": null}}`,
						fmt.Sprintf(`{"bio": {"value": %q}}`, bio)), reply.Raw)
				}
			})
		}
		clients.Wait()
	})
}
