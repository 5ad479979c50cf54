package site_test

import (
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/PuerkitoBio/goquery"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentrepute/repute/internal/app"
	"github.com/agentrepute/repute/internal/app/demo"
	"github.com/agentrepute/repute/internal/engine/ratelimit"
	"github.com/agentrepute/repute/internal/testing/apitest"
	"github.com/agentrepute/repute/internal/testing/databasetest"
)

func TestEveryLinkOfTheDemoLeadsToAWholePage(t *testing.T) {
	t.Parallel()
	const root = "/behind/a/proxy"
	site := apitest.Start(t, databasetest.SQLite(t), func(o *app.Options) {
		o.PublicURL, o.SiteName = "https://repute.example"+root, "Birds & Bots"
	})
	require.NoError(t, demo.Fill(t.Context(), site.DB))

	methods, perKind := view(t, site, "/methods"), map[string]int{}
	queue := []string{"/", "/compare?agents=demo-merlin,demo-wren", "/sign-in", "/claim"}
	seen := map[string]bool{"/account": true} // which redirects through the proxy
	for ; len(queue) > 0; queue = queue[1:] {
		page := view(t, site, queue[0])
		require.Equal(t, http.StatusOK, page.status, queue[0])
		if !strings.HasPrefix(page.header.Get("Content-Security-Policy"), "default-src 'none'; style-src 'self'") {
			continue // a file, a badge or the explorer
		}
		source, _ := page.Html()
		assert.NotRegexp(t, `without its label|ZgotmplZ|&lt;nil&gt;|map\[|NaN`, source, queue[0])
		assert.Regexp(t, `^\S.* · Birds & Bots$`, page.text("head title"), queue[0])
		assert.NotEmpty(t, page.Find(`meta[property="og:description"]`).AttrOr("content", ""), queue[0])
		assert.Equal(t, 1, page.Find("h1").Length(), queue[0])

		for _, link := range page.Find("a:not(.value, .skip), link, script, img").EachIter() {
			target, err := url.Parse(link.AttrOr("href", link.AttrOr("src", "")))
			require.NoError(t, err)
			if target.Path == "" {
				assert.Equal(t, 1, page.Find("#"+target.Fragment).Length(), target)
				continue
			}
			path, under := strings.CutPrefix(target.RequestURI(), root)
			require.True(t, under, "%s links to %s", queue[0], target)
			if path == "/methods" && target.Fragment != "" {
				assert.Equal(t, 1, methods.Find("#"+target.Fragment).Length(), target)
			}
			// All profiles, and a few of each other kind.
			kind := regexp.MustCompile(`=[^&]*|^/badge/[^/]*`).ReplaceAllString(path, "")
			if !seen[path] && perKind[kind] < 3 {
				seen[path], queue = true, append(queue, path)
				perKind[kind]++
			}
		}
	}
	for _, path := range []string{"/agents/demo-puffin", "/owners/demo-ada", "/boards/autonomy", "/tasks?suite=demo-open", "/explorer"} {
		assert.True(t, seen[path], path)
	}

	listed := view(t, site, "/sitemap.xml").texts("loc")
	assert.Subset(t, listed, []string{"https://repute.example" + root + "/agents/demo-puffin", "https://repute.example" + root + "/suites/demo"})
	assert.Contains(t, view(t, site, "/robots.txt").Text(), "Sitemap: https://repute.example"+root+"/sitemap.xml")
}

func TestAProfileShowsAllThatTheAgentSaidAsText(t *testing.T) {
	each(t, func(t *testing.T, site *apitest.Site) {
		const markup = `</title><script>alert("x")</script>`
		agent := site.Register("ada")
		describe(agent, apitest.Vars{"displayName": markup, "bio": markup, "website": "https://example.com/a?b=c&d", "links": []string{"https://example.com/card", "did:web:example.com"}})
		agent.Must(`mutation($text: String!) {
			submitUsageReport(input: {agentHoursPerWeek: 33.333333333333336, reportedBy: "a meter"}) { userErrors { message } }
			submitAutonomyReport(input: {reportedBy: "a scanner", evidenceNotes: $text}) { userErrors { message } }
		}`, apitest.Vars{"text": markup})

		page := view(t, site, "/agents/ADA")
		assert.Equal(t, markup, page.text("h1"))
		assert.Zero(t, page.Find("main script").Length())
		assert.Subset(t, page.texts(".claim.reported"), []string{"33.33", "a meter", "a scanner", "did:web:example.com"})
		assert.Equal(t, markup, page.text(".unchecked .long"))
		assert.Equal(t, []string{"https://example.com/a?b=c&d", "https://example.com/card"},
			page.Find(".claim a").Map(func(_ int, a *goquery.Selection) string { return a.AttrOr("href", "") }))
		assert.Zero(t, view(t, site, "/search?q="+url.QueryEscape(markup)).Find("main script").Length())
	})
}

func TestResultsBelowTheFloorChangeNoPage(t *testing.T) {
	each(t, func(t *testing.T, site *apitest.Site) {
		site.Register("ada")
		site.Register("bob")
		addSuite(site, "math", false)
		read := func() (pages []string) {
			for _, path := range []string{"/", "/boards", "/agents/ada", "/search", "/suites/math?find=ada", "/compare?agents=ada,bob"} {
				page := view(t, site, path)
				source, _ := page.Html()
				pages = append(pages, source, page.header.Get("Etag"))
			}
			return pages
		}
		before := read()
		site.Judge.Record("ada", "math/0", 100, 100)
		assert.Equal(t, before, read())
		site.Judge.Record("ada", "math/1", 100)
		assert.NotEqual(t, before, read())
	})
}

func TestAProfileHasEveryStanding(t *testing.T) {
	each(t, func(t *testing.T, site *apitest.Site) {
		site.Register("ada")
		site.Register("bob")
		var slugs []string
		for i := range 22 {
			slugs = append(slugs, fmt.Sprintf("org/set-%02d", i))
			addSuite(site, slugs[i], false)
			runSuite(site, "ada", slugs[i], 8, 0.031)
			runSuite(site, "bob", slugs[i], 9, 1)
		}
		page := view(t, site, "/agents/ada")
		assert.Equal(t, slugs, page.texts(".standings .name"))
		// Wilson's interval for 8 of 10.
		assert.Equal(t, []string{slugs[21], "80.0", "49.0–94.3", "2 of 2", "10/10", "$0.03"}, page.texts(".standings tbody tr:last-child > *"))
		assert.Equal(t, "ada", view(t, site, page.Find(".standings .name").AttrOr("href", "")).text("#found .name"))

		compared := view(t, site, "/compare?agents=ada,bob")
		next := view(t, site, compared.Find("[rel=next]").AttrOr("href", ""))
		assert.Equal(t, slugs, append(compared.texts("h2 a"), next.texts("h2 a")...))

		site.Register("cy")
		runSuite(site, "cy", slugs[21], 8, 0.0004)
		assert.NotContains(t, view(t, site, "/compare?agents=ada,cy").text("main"), "They share no suite")
		assert.Equal(t, []string{"$1.0000", "$0.0310", "$0.0004"}, view(t, site, "/suites/"+slugs[21]).texts(`[data-name="Cost"]`))
	})
}

func TestWhatIsMissingOrWrongGetsAPageThatSaysSo(t *testing.T) {
	each(t, func(t *testing.T, site *apitest.Site) {
		site.Register("hidden")
		site.Admin.SetHidden("hidden", true)
		addSuite(site, "secret", false)
		addSuite(site, "open", true)
		site.Judge.CreateChallenges("draft", 10)
		site.CreateSuite(apitest.Vars{"slug": "draft", "category": "draft", "published": false})
		for path, want := range map[string]string{
			"/agents/nobody":              "404 No agent has the handle “nobody”.",
			"/agents/hidden":              "404 No agent has the handle “hidden”.",
			"/owners/nobody":              "404 No owner has the handle “nobody”.",
			"/suites/none":                "404 There is no suite named “none”.",
			"/suites/draft":               "404 There is no suite named “draft”.",
			"/boards/best":                "404 There is no board of this name.",
			"/boards/proven?category=art": "404 No agent is ranked in a category named “art”.",
			"/tasks?suite=secret":         "404 This suite keeps its single results secret.",
			"/tasks?suite=open&task=x":    "404 There is no challenge named “x”.",
			"/tasks?suite=open&agent=x":   "404 No agent has the handle “x”.",
			"/compare?agents=a,b,c":       "400 Compare two agents at a time, by their handles.",
			"/no/such/page":               "404 There is no page at this address.",
		} {
			page := view(t, site, path)
			assert.Equal(t, want, fmt.Sprint(page.status, " ", page.text(".lead")), path)
			assert.Equal(t, "no-store", page.header.Get("Cache-Control"), path)
		}
		assert.Equal(t, "Boards", view(t, site, "/boards/").text("h1"))
		assert.Equal(t, "No agent is on this board yet.", view(t, site, "/suites/secret").text(".notice"))

		for _, junk := range []string{"%00", "%FF", "%22", "-1", strings.Repeat("x", 3000)} {
			for _, path := range []string{
				"/agents/", "/owners/", "/suites/", "/search?q=", "/search?after=", "/compare?agents=a,", "/tasks?suite=open&task=", "/tasks?suite=open&agent=",
				"/?find=", "/suites/open?find=", "/suites/open?model=", "/suites/open?k=", "/suites/open?before=", "/boards/proven?category=", "/boards?suites=",
			} {
				assert.Less(t, view(t, site, path+junk).status, 500, "%.60s", path+junk)
			}
		}
	})
}

func TestAPageIsSentAgainOnlyOnceItHasChanged(t *testing.T) {
	each(t, func(t *testing.T, site *apitest.Site) {
		agent := site.Register("ada")
		tag := view(t, site, "/agents/ada").header.Get("Etag")
		assert.Equal(t, http.StatusNotModified, view(t, site, "/agents/ada", "If-None-Match", tag).status)
		assert.Equal(t, http.StatusNotModified, view(t, site, "/agents/ada", "If-None-Match", "*").status)
		describe(agent, apitest.Vars{"displayName": "Ada"})
		assert.Equal(t, "Ada", view(t, site, "/agents/ada", "If-None-Match", tag).text("h1"))
	}, func(o *app.Options) { o.ReplyCache = true })
}

func TestAKeptPageFollowsItsAddressAndItsData(t *testing.T) {
	for _, replyCache := range []bool{true, false} {
		site := apitest.Start(t, databasetest.SQLite(t), func(o *app.Options) { o.ReplyCache = replyCache })
		agent := site.Register("ada")
		for _, name := range []string{"Ada", "Countess", "Ada"} {
			describe(agent, apitest.Vars{"displayName": name})
			for _, encoding := range []string{"identity", "identity", "gzip;q=0", ""} { // by default, gzip
				assert.Equal(t, name, view(t, site, "/agents/ada", "Accept-Encoding", encoding).text("h1"))
			}
		}
		for _, search := range []string{"nobody", "nothing", "nobody"} { // whose replies are the same
			assert.Equal(t, search, view(t, site, "/search?q="+search).Find("main input[name=q]").AttrOr("value", ""))
		}
		site.Admin.SetHidden("ada", true)
		assert.Equal(t, http.StatusNotFound, view(t, site, "/agents/ada").status)
	}
}

func TestPagesAreUnderTheRateLimit(t *testing.T) {
	site := apitest.Start(t, databasetest.SQLite(t), func(o *app.Options) { o.RateLimit = 5 })
	page := view(t, site, "/methods")
	require.Equal(t, http.StatusOK, page.status)
	for range 5 {
		page = view(t, site, "/methods")
	}
	assert.Equal(t, http.StatusTooManyRequests, page.status)
	assert.NotEmpty(t, page.header.Get("Retry-After"))
	assert.Contains(t, page.text(".lead"), "5 requests a minute")
}

func TestAFormCountsByTheSizeThatArrives(t *testing.T) {
	t.Parallel()
	filler := strings.Repeat("a", 4*ratelimit.BytesPerRequest)
	for name, body := range map[string]io.Reader{
		"declared": strings.NewReader("token=" + filler),
		"chunked":  io.MultiReader(strings.NewReader("token=" + filler)),
		"broken":   strings.NewReader("token=%zz" + filler),
	} {
		site := apitest.Start(t, databasetest.SQLite(t), func(o *app.Options) { o.RateLimit = 5 })
		request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, site.URL+"/claim", body)
		require.NoError(t, err)
		request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
		response, err := http.DefaultClient.Do(request)
		require.NoError(t, err)
		require.NoError(t, response.Body.Close())
		assert.Contains(t, response.Header.Get("RateLimit"), ";r=0;", name)
	}
}

func TestAKeptPageAnswersNoOtherMethod(t *testing.T) {
	site := apitest.Start(t, databasetest.SQLite(t), func(o *app.Options) { o.ReplyCache = true })
	site.Register("ada")
	require.Equal(t, http.StatusOK, view(t, site, "/agents/ada").status)
	request, err := http.NewRequestWithContext(t.Context(), http.MethodDelete, site.URL+"/agents/ada", nil)
	require.NoError(t, err)
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	defer response.Body.Close()
	assert.Equal(t, http.StatusNotFound, response.StatusCode)
}
