package httpapi_test

import (
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/dunglas/httpsfv"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentrepute/repute/internal/app"
	"github.com/agentrepute/repute/internal/credential"
	"github.com/agentrepute/repute/internal/testing/apitest"
)

// allowances parses a structured list, and gives the numbers of each item by its name.
func allowances(t *testing.T, header http.Header, field string) map[string][]int64 {
	list, err := httpsfv.UnmarshalList(header.Values(field))
	require.NoError(t, err)
	found := map[string][]int64{}
	for _, member := range list {
		item := member.(httpsfv.Item)
		for _, key := range map[string][]string{"RateLimit": {"r", "t"}, "RateLimit-Policy": {"q", "w"}}[field] {
			value, _ := item.Params.Get(key)
			found[item.Value.(string)] = append(found[item.Value.(string)], value.(int64))
		}
	}
	return found
}

func (s *pipeSite) headersOf(request *http.Request) http.Header {
	response, err := s.client.Do(request)
	require.NoError(s.t, err)
	defer response.Body.Close()
	return response.Header
}

func TestEachCountedReplySaysWhatIsLeft(t *testing.T) {
	onPipes(t, func(t *testing.T, site *pipeSite) {
		left := int64(30)
		check := func(request *http.Request, charge int64) http.Header {
			t.Helper()
			header := site.headersOf(request)
			left -= charge
			assert.Equal(t, map[string][]int64{"requests": {30, 60}}, allowances(t, header, "RateLimit-Policy"), request.URL)
			assert.Equal(t, map[string][]int64{"requests": {left, 2}}, allowances(t, header, "RateLimit"), request.URL)
			return header
		}
		at := func(path string, sets ...headers) *http.Request {
			return newRequest(t, http.MethodGet, pipeOrigin+path, "", sets...)
		}
		const two = `{ a: __typename b: __typename }`
		first := check(site.request(two, headers{"Origin": "https://app.example"}), 1)
		assert.Equal(t, "2", first.Get("Repute-Cost"))
		assert.Subset(t, strings.Split(strings.ToLower(first.Get("Access-Control-Expose-Headers")), ", "),
			[]string{"ratelimit", "ratelimit-policy", "repute-cost"})
		assert.Equal(t, "2", check(site.request(two), 1).Get("Repute-Cost"))
		assert.Contains(t, site.metrics(), "repute_reply_cache_hits_total 1\n")

		check(site.request(`mutation {`+numbered(3, ` a%d: updateProfile(input: {bio: "%d"}) { userErrors { message } }`)+`}`), 3)
		check(site.request(trivial+strings.Repeat(" ", 16<<10)), 3)
		check(site.request(`{ unknown }`), 1)
		check(site.request(trivial, bearer("unknown")), 1)
		check(site.request(watching("ada"), asEvents), 1)
		check(newRequest(t, http.MethodPost, pipeOrigin+"/mcp", listTools, asMCP), 1)
		check(newRequest(t, http.MethodPost, pipeOrigin+"/mcp", batchOf(3), asMCP), 3)

		for _, path := range []string{"/graphql?query=" + url.QueryEscape(two), "/api/v1/metrics", "/llms.txt"} {
			stored := check(at(path), 1)
			assert.Contains(t, stored.Values("Cache-Control"), `private="RateLimit"`, path)
			if tag := stored.Get("Etag"); tag != "" {
				assert.Equal(t, stored.Get("Repute-Cost"), check(at(path, headers{"If-None-Match": tag}), 1).Get("Repute-Cost"))
			}
		}
		page := site.headersOf(at("/"))
		assert.Equal(t, []string{"no-cache", `private="RateLimit"`}, page.Values("Cache-Control"))
		assert.NotEmpty(t, page.Get("Repute-Cost"))
		assert.Less(t, allowances(t, page, "RateLimit")["requests"][0], left)
		left = allowances(t, page, "RateLimit")["requests"][0]

		for _, path := range []string{"/badge/ada/usage.svg", "/.well-known/jwks.json"} {
			shared := site.headersOf(at(path))
			left--
			assert.Regexp(t, `^max-age=\d+$`, strings.Join(shared.Values("Cache-Control"), ","))
			assert.Empty(t, shared.Get("RateLimit"))
		}
		assert.Empty(t, site.headersOf(at("/readyz")).Get("RateLimit-Policy"))

		for left > 0 {
			check(site.request(trivial), 1)
		}
		assert.Equal(t, "2", check(site.request(trivial), 0).Get("Retry-After"))
		time.Sleep(2 * time.Second)
		assert.Empty(t, check(site.request(trivial), 0).Get("Retry-After"))
	}, rateLimit(30), withReplyCache, func(o *app.Options) {
		o.PublicURL, o.SigningKeys = pipeOrigin, []credential.Key{credential.NewKey()}
	})
}

func TestTheHeadersNameTheAllowancesOfTheCaller(t *testing.T) {
	t.Parallel()
	site := start(t, rateLimit(fewRequests))
	registered := site.Anonymous.Do(registering("ada")).Header
	assert.Equal(t, map[string][]int64{"requests": {3, 60}, "registrations": {30, 3600}}, allowances(t, registered, "RateLimit-Policy"))
	assert.EqualValues(t, 29, allowances(t, registered, "RateLimit")["registrations"][0])
	assert.Equal(t, map[string][]int64{"requests": {30, 60}}, allowances(t, site.Admin.Do(registering("grace")).Header, "RateLimit-Policy"))

	unlimited := start(t).Anonymous.Do(trivial).Header
	assert.Equal(t, []string{"", "", "1"}, []string{unlimited.Get("RateLimit"), unlimited.Get("RateLimit-Policy"), unlimited.Get("Repute-Cost")})
}

func TestATokenAsAnArgumentShowsTheAllowanceThatEndsFirst(t *testing.T) {
	onPipes(t, func(t *testing.T, site *pipeSite) {
		token := site.post(`mutation { registerAgent(input: {handle: "ada"}) { token } }`).Get("data.registerAgent.token").Str
		time.Sleep(time.Minute)
		left := func() int64 {
			call := encode(t, toolCall(1, "list_suites", vars{"token": token, "first": 1}))
			return allowances(t, site.headersOf(newRequest(t, http.MethodPost, pipeOrigin+"/mcp", call, asMCP)), "RateLimit")["requests"][0]
		}
		for range 5 {
			site.headersOf(site.request(trivial))
		}
		assert.EqualValues(t, 30-5-1, left(), "the address's")
		for range 10 {
			site.headersOf(site.request(trivial, bearer(token)))
		}
		assert.EqualValues(t, 30-10-2, left(), "the agent's")
	}, rateLimit(30))
}

func TestTheCostIncludesWhatWasAddedWhileTheOperationRan(t *testing.T) {
	t.Parallel()
	site := start(t, withReplyCache)
	cost := func() int {
		reply := site.Anonymous.Do(`{ suite(slug: "exam") { comparison(agent: "ada", with: "bob") { wins { value } } } }`)
		cost, err := strconv.Atoi(reply.Header.Get("Repute-Cost"))
		require.NoError(t, err)
		return cost
	}
	estimate := cost()
	tasks := site.Judge.CreateChallenges("coding", 10, apitest.Revealed)
	site.CreateSuite(vars{"slug": "exam", "category": "coding", "showsResults": true})
	for _, handle := range []string{"ada", "bob"} {
		site.Register(handle)
		for _, task := range tasks {
			site.Judge.Record(handle, task, 50)
		}
	}
	const added = 10*2 + 20/2 // for the challenges and the results
	assert.Equal(t, []int{estimate + added, estimate + added}, []int{cost(), cost()})
}
