package site_test

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"sync"
	"testing"

	"golang.org/x/oauth2"

	"github.com/agentrepute/repute/internal/app"
	"github.com/agentrepute/repute/internal/auth/provider"
)

var registered = provider.Client{ID: "the-id", Secret: "the-secret"}

// gitHub stands in for an Enterprise server, as GitHub's "Authorizing OAuth apps" describes its web flow.
type gitHub struct {
	*httptest.Server
	user   sync.Map // under "now": the JSON of whoever is signed in there; without it, they refuse
	grants sync.Map // by code
	tokens sync.Map // their users
}

type grant struct {
	user      any
	challenge string
}

func newGitHub(t *testing.T) *gitHub {
	g, mux := &gitHub{}, http.NewServeMux()
	mux.HandleFunc("GET /login/oauth/authorize", g.authorize)
	mux.HandleFunc("POST /login/oauth/access_token", g.exchange)
	mux.HandleFunc("GET /api/v3/user", func(w http.ResponseWriter, r *http.Request) {
		user, ok := g.tokens.Load(r.Header.Get("Authorization"))
		if !ok {
			w.WriteHeader(http.StatusUnauthorized)
			user = `{"message": "Bad credentials"}`
		}
		fmt.Fprint(w, user)
	})
	g.Server = httptest.NewServer(mux)
	t.Cleanup(g.Close)
	return g
}

func (g *gitHub) option(options *app.Options) {
	server, _ := url.Parse(g.URL)
	options.PublicURL, options.Providers = proxied, append(options.Providers, provider.GitHub(server, registered))
}

func (g *gitHub) use(id int, login string) {
	g.user.Store("now", fmt.Sprintf(`{"id": %d, "login": %q, "email": "%[2]s@mail.test"}`, id, login))
}

const gitHubCallback = proxied + "/sign-in/github/callback"

func (g *gitHub) authorize(w http.ResponseWriter, r *http.Request) {
	if r.FormValue("client_id") != registered.ID || r.FormValue("redirect_uri") != gitHubCallback ||
		r.FormValue("code_challenge_method") != "S256" || r.FormValue("scope") != "" {
		http.NotFound(w, r)
		return
	}
	answer := url.Values{"state": {r.FormValue("state")}}
	if user, ok := g.user.Load("now"); ok {
		answer.Set("code", "code"+rand.Text())
		g.grants.Store(answer.Get("code"), grant{user, r.FormValue("code_challenge")})
	} else {
		answer.Set("error", "access_denied")
	}
	http.Redirect(w, r, gitHubCallback+"?"+answer.Encode(), http.StatusFound)
}

// exchange answers with a form, and with the status 200 even for an error.
func (g *gitHub) exchange(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "application/x-www-form-urlencoded")
	stored, _ := g.grants.LoadAndDelete(r.FormValue("code"))
	switch given, _ := stored.(grant); {
	case r.FormValue("client_id") != registered.ID || r.FormValue("client_secret") != registered.Secret:
		fmt.Fprint(w, "error=incorrect_client_credentials")
	case r.FormValue("redirect_uri") != gitHubCallback:
		fmt.Fprint(w, "error=redirect_uri_mismatch")
	case given.challenge != oauth2.S256ChallengeFromVerifier(r.FormValue("code_verifier")):
		fmt.Fprint(w, "error=bad_verification_code&error_description="+url.QueryEscape(r.FormValue("code")))
	default:
		token := "gho_" + rand.Text()
		g.tokens.Store("Bearer "+token, given.user)
		fmt.Fprint(w, "access_token="+token+"&scope=&token_type=bearer")
	}
}
