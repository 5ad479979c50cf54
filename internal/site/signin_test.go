package site_test

import (
	"crypto/ed25519"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"log/slog"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentrepute/repute/internal/account"
	"github.com/agentrepute/repute/internal/app"
	"github.com/agentrepute/repute/internal/auth/provider"
	"github.com/agentrepute/repute/internal/engine/ratelimit"
	"github.com/agentrepute/repute/internal/testing/apitest"
	"github.com/agentrepute/repute/internal/testing/databasetest"
)

const signUpPage = "/sign-up?next=%2Faccount"

func withGitHub(t *testing.T, test func(*testing.T, *apitest.Site, *gitHub), options ...apitest.Option) {
	t.Parallel()
	databasetest.Each(t, func(t *testing.T, address string) {
		hub := newGitHub(t)
		hub.use(1001, "octo")
		test(t, apitest.Start(t, address, append([]apitest.Option{hub.option}, options...)...), hub)
	})
}

func (p *person) signUp(handle string) *person {
	p.t.Helper()
	require.Equal(p.t, signUpPage, p.open("/sign-in/github").at)
	require.Equal(p.t, "/account", p.post("/sign-up", "handle", handle).at)
	return p
}

// callback begins a sign-in, and returns where GitHub sends the browser back to.
func (p *person) callback() string {
	p.client.CheckRedirect = func(next *http.Request, _ []*http.Request) error {
		if strings.HasSuffix(next.URL.Path, "/callback") {
			return http.ErrUseLastResponse
		}
		return nil
	}
	defer func() { p.client.CheckRedirect = nil }()
	return strings.TrimPrefix(p.open("/sign-in/github").header.Get("Location"), proxied)
}

func storedOwners(t *testing.T, site *apitest.Site) string {
	return fmt.Sprint(site.DB.Read.Owner.Query().AllX(t.Context()), site.DB.Read.Session.Query().AllX(t.Context()))
}

func TestAPersonChoosesAHandleOnceAndIsKnownByID(t *testing.T) {
	withGitHub(t, func(t *testing.T, site *apitest.Site, hub *gitHub) {
		site.CreateOwner("the-boss")
		p := newPerson(t, site)
		link := p.open("/account/tokens").find(`href="(.*?)">Sign in with GitHub`)
		choosing := p.open(link)
		assert.Equal(t, "Sign in", p.name(), "a session without a handle acts as nobody")
		action := choosing.find(`action="(.*?)"`)
		for handle, want := range map[string]string{"a b": "must be 2 to 64", "THE-BOSS": "is taken", "the_boss": "is taken"} {
			refused := p.post(action, "handle", handle)
			assert.Contains(t, refused.problem(), "Handle "+want)
			assert.Contains(t, refused.text, `value="`+handle+`"`)
		}
		replayed := newPerson(t, site)
		replayed.header.Set("Cookie", p.cookies()[0].String())
		assert.Contains(t, p.post(action, "handle", "Grace").text, "Browser sign-in")
		assert.Contains(t, replayed.post(action, "handle", "twice").problem(), "has expired")
		assert.NotContains(t, storedOwners(t, site), "octo")
		assert.Contains(t, storedOwners(t, site), "issuer="+hub.URL+", subject=1001")
		assert.Equal(t, `[{"subject":"Grace"},{"subject":"the-boss"}]`,
			site.Admin.Must(`{ auditLog(action: OWNER_CREATED) { nodes { subject } } }`).Get("auditLog.nodes").Raw)

		p.post("/sign-out")
		assert.Equal(t, "[]", site.Admin.Must(`{ tokens(owner: "grace") { nodes { id } } }`).Get("tokens.nodes").Raw)
		hub.use(1001, "renamed")
		p.server = site.Restored(hub.option).URL
		p.open("/sign-in/github")
		assert.Equal(t, "Grace", p.name())
		hub.use(1002, "octo")
		assert.Equal(t, signUpPage, p.open("/sign-in/github").at, "whoever takes the login over is someone else")
	})
}

func TestOnlyTheBrowserThatBeganASignInEndsItAndOnlyOnce(t *testing.T) {
	t.Parallel()
	log, err := os.Create(filepath.Join(t.TempDir(), "log"))
	require.NoError(t, err)
	defer log.Close()
	hub := newGitHub(t)
	site := apitest.Start(t, databasetest.SQLite(t), hub.option,
		func(options *app.Options) { options.Logger = slog.New(slog.NewTextHandler(log, nil)) })
	p, other := newPerson(t, site), newPerson(t, site)
	assert.Contains(t, p.open("/sign-in/github").problem(), "cancelled or refused at GitHub")
	assert.Equal(t, http.StatusNotFound, p.open("/sign-in/oidc").status)

	hub.use(1001, "octo")
	callback := p.callback()
	assert.Contains(t, other.open(callback).problem(), "did not begin in this browser")
	own := other.callback()
	assert.Contains(t, other.open(callback).problem(), "did not begin in this browser")
	code := regexp.MustCompile(`code=\w+`)
	swapped := other.open(code.ReplaceAllString(own, code.FindString(newPerson(t, site).callback())))
	assert.Contains(t, swapped.problem(), "did not work", "another's code does not fit the verifier")
	assert.Equal(t, "strict-origin", swapped.header.Get("Referrer-Policy"))

	other.header.Set("Cookie", p.cookies()[0].String())
	assert.Equal(t, signUpPage, p.open(callback).at)
	assert.Equal(t, http.StatusBadRequest, p.open(callback).status)
	assert.Equal(t, http.StatusBadGateway, other.open(callback).status, "GitHub takes a code once")
	hub.user.Store("now", `{"login": "no-id"}`)
	assert.Equal(t, http.StatusBadGateway, p.open("/sign-in/github").status)

	logged, err := os.ReadFile(log.Name())
	require.NoError(t, err)
	assert.Contains(t, string(logged), "bad_verification_code")
	assert.NotRegexp(t, `code[A-Z0-9]{26}|gho_|session_|the-secret`, string(logged))
}

func TestTwoTabsSignInAtOnce(t *testing.T) {
	withGitHub(t, func(t *testing.T, site *apitest.Site, _ *gitHub) {
		p := newPerson(t, site)
		first, second := p.callback(), p.callback()
		assert.Equal(t, signUpPage, p.open(first).at)
		p.post("/sign-up", "handle", "grace")
		assert.Equal(t, "/account", p.open(second).at)
		assert.Len(t, p.cookies(), 1)
	})
}

func TestAnErasedOwnerLeavesNothingReadableAndComesBackCharged(t *testing.T) {
	withGitHub(t, func(t *testing.T, site *apitest.Site, hub *gitHub) {
		site.Judge.CreateChallenge("sort", "coding")
		p := newPerson(t, site).signUp("grace")
		enter := func(handle string) string {
			agent := site.As(p.post("/account", "do", "register", "handle", handle).secret())
			return agent.Do(`mutation { enterChallenge(slug: "sort") { userErrors { code reason } } }`).Reason()
		}
		assert.Empty(t, enter("ada"))
		p.post("/account", "do", "erase", "confirm", "grace")
		assert.NotRegexp(t, `grace|subject=1001|127\.0\.0\.1`, storedOwners(t, site))

		hub.use(1002, "other")
		p.open("/sign-in/github")
		assert.Contains(t, p.post("/sign-up", "handle", "Grace").problem(), "is taken")
		hub.use(1001, "octo")
		p.signUp("grace")
		assert.Equal(t, "ATTEMPTS_USED_UP", enter("bob"))

		site.Admin.SetOwnerHidden("grace", true)
		p.post("/account", "do", "erase", "confirm", "grace")
		const deleted = `{ viewer { hidden owner { deletedAgentCount { value } } } }`
		namesake := site.CreateOwner("grace")
		assert.Equal(t, "[false,0]", namesake.Must(deleted).Get("viewer.[hidden,owner.deletedAgentCount.value]").Raw)
		assert.Contains(t, p.signUp("anew").open("/account").text, "An admin has hidden you")
		site.Admin.SetOwnerHidden("anew", false)
		back := site.As(p.post("/account/tokens", "do", "create").secret())
		assert.Equal(t, "[false,2]", back.Must(deleted).Get("viewer.[hidden,owner.deletedAgentCount.value]").Raw)
	})
}

func TestClosedRegistrationAdmitsOnlyKnownPeople(t *testing.T) {
	withGitHub(t, func(t *testing.T, site *apitest.Site, hub *gitHub) {
		closed := apitest.Start(t, site.Address, hub.option, func(options *app.Options) { options.Registration = account.Closed })
		known, late := newPerson(t, site).signUp("grace"), newPerson(t, site)
		known.server = closed.URL
		assert.Equal(t, "/account", known.open("/sign-in/github").at)
		assert.Contains(t, known.post("/account", "do", "register", "handle", "ada").problem(), "registration is closed")
		hub.use(1002, "late")
		late.open("/sign-in/github")
		late.server = closed.URL
		assert.Contains(t, late.post("/sign-up", "handle", "late").problem(), "registration is closed")
		assert.Contains(t, late.open("/sign-in/github").problem(), "registration is closed")
	})
}

func TestChoosingAHandleCountsAsARegistrationAndMustBeSoon(t *testing.T) {
	withGitHub(t, func(t *testing.T, site *apitest.Site, _ *gitHub) {
		p := newPerson(t, site)
		p.open("/sign-in/github")
		site.Advance(30 * time.Minute)
		for range ratelimit.RegistrationsPerHour {
			assert.Contains(t, p.post("/sign-up", "handle", "grace").problem(), "has expired")
		}
		limited := p.post("/sign-up", "handle", "grace")
		assert.Equal(t, http.StatusTooManyRequests, limited.status)
		assert.Contains(t, limited.text, `value="grace"`)
	}, func(options *app.Options) { options.RateLimit = 1200 })
}

// The browser tests use a real provider. This one issues the ID tokens that a real one would not.
func TestAnIDTokenMustBeForThisSignIn(t *testing.T) {
	t.Parallel()
	public, key, err := ed25519.GenerateKey(nil)
	require.NoError(t, err)
	encode, mux := base64.RawURLEncoding.EncodeToString, http.NewServeMux()
	server := httptest.NewServer(mux)
	defer server.Close()
	issuer, _ := url.Parse(server.URL)
	p := newPerson(t, apitest.Start(t, databasetest.SQLite(t), behindProxy, func(options *app.Options) {
		options.Providers = []*provider.Provider{provider.OIDC(issuer, registered)}
	}))
	assert.Contains(t, p.open("/sign-in/oidc").problem(), "did not work", "the provider is not up yet")

	var changes atomic.Pointer[apitest.Vars]
	mux.HandleFunc("/.well-known/openid-configuration", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `{"issuer": "%s", "authorization_endpoint": "%[1]s/auth", "token_endpoint": "%[1]s/token",
			"jwks_uri": "%[1]s/keys", "id_token_signing_alg_values_supported": ["EdDSA"]}`, server.URL)
	})
	mux.HandleFunc("/keys", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `{"keys": [{"kty": "OKP", "crv": "Ed25519", "x": %q}]}`, encode(public))
	})
	mux.HandleFunc("/auth", func(w http.ResponseWriter, r *http.Request) { // the code carries the nonce
		answer := url.Values{"state": {r.FormValue("state")}, "code": {r.FormValue("nonce")}}
		http.Redirect(w, r, proxied+"/sign-in/oidc/callback?"+answer.Encode(), http.StatusFound)
	})
	mux.HandleFunc("/token", func(w http.ResponseWriter, r *http.Request) {
		claims := apitest.Vars{
			"iss": server.URL, "aud": registered.ID, "sub": "7", "nonce": r.FormValue("code"), "exp": time.Now().Unix() + 3600,
		}
		maps.Copy(claims, *changes.Load())
		payload, _ := json.Marshal(claims)
		signed := encode([]byte(`{"alg":"EdDSA"}`)) + "." + encode(payload)
		signature := ed25519.Sign(key, []byte(signed))
		if claims["forged"] != nil {
			signature[0]++
		}
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"access_token": "a", "id_token": "%s.%s"}`, signed, encode(signature))
	})
	for _, wrong := range []apitest.Vars{
		{"nonce": "old"}, {"aud": "another"}, {"iss": "https://a.test"}, {"exp": 1}, {"sub": ""}, {"forged": true},
	} {
		changes.Store(&wrong)
		assert.Equal(t, http.StatusBadGateway, p.open("/sign-in/oidc").status, wrong)
	}
	changes.Store(&apitest.Vars{})
	assert.Equal(t, signUpPage, p.open("/sign-in/oidc").at)
}
