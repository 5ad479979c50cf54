package graph_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/agentrepute/repute/ent/facet"
	"github.com/agentrepute/repute/internal/testing/apitest"
)

func search(t *testing.T, site *apitest.Site, text string, more ...vars) []string {
	t.Helper()
	return walk(t, site, searchQuery, merged(vars{"search": text}, more...), "node.handle")
}

func TestSearchFindsAWordInsideAName(t *testing.T) {
	apitest.Each(t, func(t *testing.T, site *apitest.Site) {
		for handle, name := range map[string]string{
			"acme-maple-7b": "", "named": "acme/Maple-7B", "maple": "", "zz": "Maple Leaf", "twice": "a maples, a maple", "sugarmaple": "",
			"wide": "[bêta] 評判・Straße—हिन्दी", "long": "0 w1 w2 w3 w4 w5 w6 w7 w8 w9 w10 w11 w12 w13",
		} {
			site.Register(handle).Must(profileMutation, vars{"input": vars{"displayName": name}})
		}
		for text, want := range map[string][]string{
			"MAPLE":     {"maple", "zz", "twice", "acme-maple-7b", "named"},
			"maple-7":   {"acme-maple-7b", "named"},
			"7b":        {"acme-maple-7b", "named"},
			"aple":      {},
			"-7b":       {},
			"[":         {"wide"},
			"7B  acme":  {"acme-maple-7b", "named"},
			"leaf, zz":  {"zz"},
			"a maple":   {"twice", "acme-maple-7b", "named"},
			"maple oak": {},
			"हि bêta":   {"wide"},
			"w13 w12":   {},
			"%_":        {},
			"bêta":      {"wide"},
			"strasse":   {"wide"},
			"हि":        {"wide"},
			"दी":        {}, // a mark ends no word
			"w12 w13":   {"long"},
			"w13":       {},
		} {
			for _, size := range []int{1, 2, 100} {
				assert.Equal(t, want, search(t, site, text, vars{"first": size}), "%q by %d", text, size)
			}
		}
	})
}

func TestSearchListsEachAgentOnce(t *testing.T) {
	apitest.Each(t, func(t *testing.T, site *apitest.Site) {
		random, words := rand.New(rand.NewPCG(1, 1)), []string{"a", "ab", "abc", "b", "ba"}
		name := func() string {
			return words[random.IntN(5)] + "-" + words[random.IntN(5)] + "-" + words[random.IntN(5)]
		}
		type profile struct{ handle, name, model string }
		var profiles []profile
		for i := range 30 {
			p := profile{fmt.Sprint(name(), ".", i), name(), fmt.Sprint("m", random.IntN(2))}
			site.Register(p.handle).Must(profileMutation, vars{"input": vars{"displayName": p.name, "modelName": p.model}})
			profiles = append(profiles, p)
		}
		slices.SortFunc(profiles, func(a, b profile) int { return strings.Compare(a.handle, b.handle) })

		for _, text := range append(words, "a-", "ab-b", "1", "ba abc", "b/1 ab") {
			several := regexp.MustCompile(`\w+`).FindAllString(text, -1)
			for model, filter := range map[string]any{"": nil, "m1": vars{"modelName": "m1", "verified": false}} {
				var byHandle, byName, byWord, byWords []string
				for _, p := range profiles {
					lacks := func(start string) bool { return !regexp.MustCompile(`\b` + start).MatchString(p.handle + "|" + p.name) }
					switch {
					case model != "" && p.model != model:
					case strings.HasPrefix(p.handle, text):
						byHandle = append(byHandle, p.handle)
					case strings.HasPrefix(p.name, text):
						byName = append(byName, p.handle)
					case !lacks(text):
						byWord = append(byWord, p.handle)
					case len(several) > 1 && !slices.ContainsFunc(several, lacks):
						byWords = append(byWords, p.handle)
					}
				}
				got := search(t, site, text, vars{"filter": filter, "first": 100})
				assert.Equal(t, got, search(t, site, text, vars{"filter": filter, "first": 2}), text)
				if assert.ElementsMatch(t, slices.Concat(byHandle, byName, byWord, byWords), got, text) {
					assert.True(t, slices.Equal(byHandle, got[:len(byHandle)]), text)
					assert.ElementsMatch(t, byWords, got[len(got)-len(byWords):], text)
					assert.ElementsMatch(t, byWord, got[len(byHandle)+len(byName):][:len(byWord)], text)
				}
			}
		}
	})
}

func TestWordsFollowTheirAgent(t *testing.T) {
	apitest.Each(t, func(t *testing.T, site *apitest.Site) {
		found := func() string {
			return fmt.Sprint(search(t, site, "oak"), search(t, site, "elm"), search(t, site, "fir"))
		}
		agent := site.Register("an-oak")
		agent.Must(profileMutation, vars{"input": vars{"displayName": "The Elm"}})
		assert.Equal(t, "[an-oak] [an-oak] []", found())
		site.Admin.Rename("an-oak", "a-fir")
		assert.Equal(t, "[] [a-fir] [a-fir]", found())
		site.Admin.SetHidden("a-fir", true)
		assert.Equal(t, "[] [] []", found())
		site.Admin.SetHidden("a-fir", false)
		assert.Equal(t, "[] [a-fir] [a-fir]", found())
		agent.Must(profileMutation, vars{"input": vars{"displayName": nil, "modelName": "m"}})
		assert.Equal(t, "[] [] [a-fir]", found())
		assert.Empty(t, site.Differences())

		site.Admin.Must(eraseMutation, vars{"handle": "a-fir"})
		assert.Zero(t, site.DB.Read.SearchWord.Query().CountX(t.Context()))
		assert.False(t, site.DB.Read.Facet.Query().Where(facet.NameKey("m")).ExistX(t.Context()))
	})
}

func TestWordsAndTotalsCostAResultNoStatement(t *testing.T) {
	apitest.Each(t, func(t *testing.T, site *apitest.Site) {
		site.Judge.CreateChallenge("sort", "coding")
		site.Register("an-oak").Must(profileMutation, vars{"input": vars{"displayName": "The Elm", "modelName": "m", "framework": "f"}})
		site.Judge.Record("an-oak", "sort", 10, 20, 30)
		var mutex sync.Mutex
		var statements strings.Builder
		site.DB.Trace(func(query string, _ []any) {
			mutex.Lock()
			defer mutex.Unlock()
			statements.WriteString(query)
		})
		site.Judge.Record("an-oak", "sort", 90)
		assert.NotContains(t, statements.String(), "search_words")
		assert.Len(t, regexp.MustCompile("(INTO|FROM|UPDATE) .(score_counts|totals|facets)").FindAllString(statements.String(), -1), 1)
	})
}
