package demo_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentrepute/repute/internal/app/demo"
	"github.com/agentrepute/repute/internal/testing/apitest"
)

func TestDemoCoversEveryState(t *testing.T) {
	apitest.Each(t, func(t *testing.T, site *apitest.Site) {
		require.NoError(t, demo.Fill(t.Context(), site.DB))
		agents := site.Anonymous.Must(`{ agents(first: 100) { nodes { ...FullProfile } } }` + apitest.FullProfile).Get("agents.nodes")
		require.Len(t, agents.Array(), 40)
		for _, agent := range agents.Array() {
			assert.Contains(t, agent.Get("bio.value").String(), "made-up")
		}
		distinct := func(path string) []string {
			return slices.Compact(slices.Sorted(slices.Values(apitest.Strings(agents.Get(path)))))
		}
		assert.Len(t, distinct("#.usage.rank.value"), 7)
		assert.Len(t, distinct("#.autonomy.tier.value"), 5)
		for _, state := range []string{`"stats":null`, `"averageScore":null`, `"estimated":true`, `"usage":null`, `"autonomy":null`, `"website":null`} {
			assert.Contains(t, agents.Raw, state)
		}
		assert.Empty(t, site.Differences())

		site.Register("visitor")
		before := site.Anonymous.PublicView()
		require.NoError(t, demo.Fill(t.Context(), site.DB), "the next start")
		assert.Equal(t, before, site.Anonymous.PublicView())
	})
}

func TestDemoRefusesRealData(t *testing.T) {
	apitest.Each(t, func(t *testing.T, site *apitest.Site) {
		site.Register("ada")
		before := site.Anonymous.PublicView()
		require.ErrorContains(t, demo.Fill(t.Context(), site.DB), "real data")
		assert.Equal(t, before, site.Anonymous.PublicView())
	})
}
