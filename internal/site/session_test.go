package site_test

import (
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentrepute/repute/internal/account"
	"github.com/agentrepute/repute/internal/app"
	"github.com/agentrepute/repute/internal/auth"
	"github.com/agentrepute/repute/internal/testing/apitest"
	"github.com/agentrepute/repute/internal/testing/databasetest"
)

func TestOwnersJudgesAndAdminsSignInWithTheirTokens(t *testing.T) {
	apitest.Each(t, func(t *testing.T, site *apitest.Site) {
		p := newPerson(t, site)
		assert.Equal(t, "/sign-in?next=%2Faccount%2Ftokens", p.open("/account/tokens").at)
		for token, want := range map[string]string{
			"repute_TYPO":              "unknown, expired or revoked",
			site.Register("ada").Token: "needs an owner, judge or admin token",
			site.Issue(account.TokenRequest{Role: auth.Reader}).Token: "needs an owner, judge or admin token",
		} {
			refused := p.post("/sign-in", "do", "token", "token", token)
			assert.Contains(t, refused.problem(), want)
			assert.NotContains(t, refused.text, token)
		}
		assert.Empty(t, p.cookies())

		back := p.post("/sign-in?next=/account/tokens", "token", " "+site.CreateOwner("Grace").Token+"\n")
		assert.Equal(t, []string{"/account/tokens", "no-store"}, []string{back.at, back.header.Get("Cache-Control")})
		assert.Equal(t, "Grace", p.name())

		assert.Contains(t, p.signIn(site.Judge).open("/account").text, "signed in as a judge")
		assert.Contains(t, p.signIn(site.Admin).open("/account").text, "signed in as an admin")
		assert.Equal(t, "/account", p.post("/account/agents/ada", "do", "delete", "confirm", "ada").at)
		assert.Empty(t, p.post("/account", "do", "register", "handle", "new").secret())
		assert.Equal(t, `["ada"]`, site.Admin.Must(`{ agents { nodes { handle } } }`).Get("agents.nodes.#.handle").Raw)
		assert.Equal(t, 1, site.DB.Read.Session.Query().CountX(t.Context()), "each sign-in ends the browser's last")
	}, behindProxy)
}

func TestASessionWorksOnEachReplicaUntilItEnds(t *testing.T) {
	apitest.Each(t, func(t *testing.T, site *apitest.Site) {
		replica, copied := apitest.Start(t, site.Address, behindProxy), newPerson(t, site)
		for handle, end := range map[string]func(*person, *apitest.Client){
			"signs-out": func(p *person, owner *apitest.Client) {
				assert.Contains(t, p.post("/sign-out").text, "You are signed out")
				assert.Empty(t, p.cookies())
				assert.NotEmpty(t, owner.TokenID(), "the token goes on working")
			},
			"revoked": func(_ *person, owner *apitest.Client) {
				owner.Must(`mutation { revokeToken(id: "` + owner.TokenID() + `") { userErrors { message } } }`)
			},
			"erased": func(*person, *apitest.Client) {
				site.Admin.Must(apitest.DeleteOwnerMutation, apitest.Vars{"handle": "erased"})
			},
			"expires": func(*person, *apitest.Client) { replica.SetTime(site.Now().Add(14 * 24 * time.Hour)) },
		} {
			owner := site.CreateOwner(handle)
			p := newPerson(t, site).signIn(owner)
			replica.SetTime(site.Now().Add(14*24*time.Hour - time.Second))
			copied.server = replica.URL
			copied.header.Set("Cookie", p.cookies()[0].String())
			assert.Equal(t, handle, copied.name())
			end(p, owner)
			assert.Equal(t, "Sign in", copied.name(), handle)
			assert.Equal(t, http.StatusUnauthorized, copied.post("/account", "do", "register", "handle", "late").status)
		}
	}, behindProxy)
}

func TestTheCookieWorksOnlyForPages(t *testing.T) {
	apitest.Each(t, func(t *testing.T, site *apitest.Site) {
		grace := site.CreateOwner("grace")
		p := newPerson(t, site).signIn(grace)
		cookie := p.cookies()[0]
		assert.Equal(t, "UNAUTHENTICATED", site.As(cookie.Value).Do(`{ viewer { hidden } }`).Code())
		assert.Equal(t, http.StatusUnauthorized, site.As(cookie.Value).CallTool("viewer", apitest.Vars{}).Status)
		assert.JSONEq(t, `{"data": {"viewer": null}}`, p.open("/graphql?query="+url.QueryEscape("{viewer{hidden}}")).raw)
		assert.Equal(t, newPerson(t, site).open("/owners/grace").raw, p.open("/owners/grace").raw)

		stranger := newPerson(t, site)
		stranger.header.Set("Cookie", cookie.Name+"="+grace.Token)
		assert.Equal(t, "Sign in", stranger.name(), "nor is a token a cookie")
	}, behindProxy)
}

func TestTheCookieFitsThePublicURL(t *testing.T) {
	t.Parallel()
	for public, want := range map[string]string{
		"https://repute.test":       `^__Host-repute_session=\w+; Path=/; Max-Age=1209600; HttpOnly; Secure; SameSite=Lax$`,
		"https://repute.test/bench": `^repute_session=\w+; Path=/bench/; Max-Age=1209600; HttpOnly; Secure; SameSite=Lax$`,
		"http://repute.test":        `^repute_session=\w+; Path=/; Max-Age=1209600; HttpOnly; SameSite=Lax$`,
	} {
		site := apitest.Start(t, databasetest.SQLite(t), func(options *app.Options) { options.PublicURL = public })
		p, token := newPerson(t, site), site.CreateOwner("grace").Token
		p.public = public
		assert.Equal(t, "Sign in", p.name())
		assert.Regexp(t, want, p.once(func() landing { return p.post("/sign-in", "token", token) }).header.Get("Set-Cookie"))
		assert.Equal(t, "grace", p.name())
	}
}

func TestSigningInLeadsToNoOtherSite(t *testing.T) {
	t.Parallel()
	site := apitest.Start(t, databasetest.SQLite(t), behindProxy)
	p := newPerson(t, site)
	for _, next := range []string{"https://a.test", "//a.test", `/\a.test`, "/\t/a.test", "/..//a.test", "a.test", "/a\nb"} {
		led := p.once(func() landing { return p.post("/sign-in?next="+url.QueryEscape(next), "token", site.Judge.Token) })
		assert.Equal(t, "/account", led.header.Get("Location"), next)
	}
}

func TestAFormMustBeWholeAndFromThisSite(t *testing.T) {
	t.Parallel()
	site := apitest.Start(t, databasetest.SQLite(t), behindProxy)
	p := newPerson(t, site).signIn(site.CreateOwner("grace"))
	for _, header := range []http.Header{
		{"Sec-Fetch-Site": {"cross-site"}}, {"Sec-Fetch-Site": {"same-site"}}, {"Origin": {"https://a.test"}}, {"Origin": {"null"}},
	} {
		p.header = header
		for _, path := range []string{"/account", "/account/tokens", "/account/agents/a", "/claim", "/sign-in", "/sign-up", "/sign-out"} {
			assert.Equal(t, http.StatusForbidden, p.post(path, "do", "erase", "confirm", "grace").status, path)
		}
	}
	p.header = http.Header{"Origin": {proxied}}
	p.open("/account?do=erase&confirm=grace")
	p.open("/sign-out")
	assert.Equal(t, http.StatusRequestEntityTooLarge, p.post("/account", "handle", strings.Repeat("a", 300<<10)).status)
	for _, body := range []string{"handle=%zz", "handle=%ff"} {
		assert.Equal(t, http.StatusBadRequest, p.send(http.MethodPost, "/account", "do=register&"+body).status)
	}
	require.Equal(t, "grace", p.name())
	assert.NotEmpty(t, p.post("/account", "do", "register", "handle", "ada").secret())
}
