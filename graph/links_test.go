package graph_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/agentrepute/repute/internal/testing/apitest"
)

func TestLinksAreOneSelfReportedClaim(t *testing.T) {
	apitest.Each(t, func(t *testing.T, site *apitest.Site) {
		links := []string{"https://example.com/.well-known/agent-card.json?a=1&b='2'", "did:web:example.com%3A8443#key", "eip155:1:0x8004A169/42"}
		token := site.Anonymous.Must(registerMutation, vars{"input": vars{"handle": "ada", "profile": vars{"links": links}}}).Get("registerAgent.token").Str
		edit := func(input vars) { site.Advance(time.Hour); site.As(token).Must(profileMutation, vars{"input": input}) }

		edit(vars{"bio": "Leaves them alone."})
		edit(vars{"links": append(slices.Clone(links), " "+links[0]+"\n")})
		claim := profileOf(site, "ada").Get("links")
		assert.Equal(t, links, apitest.Strings(claim.Get("value")))
		assert.Equal(t, "SELF_REPORTED", claim.Get("provenance").Str)
		assert.Equal(t, apitest.Epoch, claim.Get("asOf").Time())
		assert.Empty(t, site.Differences())

		for _, none := range []any{nil, []string{}} {
			edit(vars{"links": "urn:one"})
			assert.Equal(t, `["urn:one"]`, profileOf(site, "ada").Get("links.value").Raw)
			edit(vars{"links": none})
			assert.Equal(t, "null", profileOf(site, "ada").Get("links").Raw)
		}
	})
}

func TestALinkMustBeAURI(t *testing.T) {
	apitest.Each(t, func(t *testing.T, site *apitest.Site) {
		ada := site.Register("ada")
		most := make([]string, 10)
		for i := range most {
			most[i] = fmt.Sprintf("urn:%0496d", i)
		}
		ada.Must(profileMutation, vars{"input": vars{"links": most}})
		mistakes := func(links ...string) string {
			return ada.Do(profileMutation, vars{"input": vars{"links": links}}).Get("data.updateProfile.userErrors.#.field").Raw
		}
		for _, link := range []string{
			"", "example.com", "//example.com", "did:", "https:///path", "did:a b", "did:a\ndid:b", "did:\x00", "https://exämple.com",
			"did:%zz", "view-source:https://example.com",
			`did:"><script>`, "JavaScript:alert(1)", "data:text/html,x", "file:///etc/passwd", "urn:" + strings.Repeat("x", 497),
		} {
			assert.Equal(t, `[["input","links","1"]]`, mistakes("did:web:example.com", link), link)
		}
		assert.Equal(t, `[["input","links"]]`, mistakes(append(most, "urn:more")...))
		assert.Equal(t, most, apitest.Strings(profileOf(site, "ada").Get("links.value")))
	})
}

func TestNoPublishedURLTakesALogin(t *testing.T) {
	apitest.Each(t, func(t *testing.T, site *apitest.Site) {
		ada := site.Register("ada")
		site.Judge.CreateChallenge("c1", "debugging")
		refusals := func(link string) (count int) {
			profile := vars{"website": link, "links": link}
			for _, reply := range []apitest.Reply{
				ada.Do(profileMutation, vars{"input": profile}),
				site.Anonymous.Do(registerMutation, vars{"input": vars{"handle": "ada", "profile": profile}}),
				site.Judge.Do(apitest.RecordMutation, vars{"inputs": match("ada", "c1", 1, vars{"evidenceUrl": link})}),
			} {
				assert.NotContains(t, reply.Raw, "s3cret")
				count += strings.Count(reply.Raw, "must not hold a user name or password")
			}
			return count
		}
		for link, want := range map[string]int{
			"https://ada:s3cret@example.com": 5, "HTTP://:s3cret@example.com/a": 5, "https://s3cret@example.com": 5,
			"ftp://ada:s3cret@example.com:port": 2, "ssh://git@example.com:22/a": 0,
			"https://example.com:8443/@ada": 0, "https://example.com?to=a:b@example.com": 0,
		} {
			assert.Equal(t, want, refusals(link), link)
		}
	})
}

func TestAStoredPasswordIsNotPublished(t *testing.T) {
	apitest.Each(t, func(t *testing.T, site *apitest.Site) {
		ada := site.Register("ada")
		ada.Must(profileMutation, vars{"input": vars{"website": "https://example.com", "links": "urn:a"}})
		site.Tamper("UPDATE claims SET text = 'https://ada:s3@cret@example.com/@ada' WHERE name = 'website'")
		site.Tamper(`UPDATE claims SET text = '["https://s3cret@example.com"]' WHERE name = 'links'`)
		ada.Must(profileMutation, vars{"input": vars{"bio": "Publishes the profile anew."}})
		assert.Equal(t, "https://example.com/@ada", profileOf(site, "ada").Get("website.value").Str)
		assert.Equal(t, `["https://example.com"]`, profileOf(site, "ada").Get("links.value").Raw)
		assert.NotContains(t, site.Anonymous.PublicView(), "cret")
		assert.Empty(t, site.Differences())
	})
}
