package site

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/agentrepute/repute/internal/account"
	"github.com/agentrepute/repute/internal/auth"
	"github.com/agentrepute/repute/internal/auth/provider"
	"github.com/agentrepute/repute/internal/engine/limits"
)

const flowLife = 30 * time.Minute

var errNoProvider = notFound("This site has no such way to sign in.")

func (v *visit) signIn() error {
	if v.r.Method == http.MethodPost {
		if session, err := v.sessionOf(v.form.Get("token")); v.accepted(err) {
			return v.begin(session, v.param("next"))
		}
	}
	return v.showSignIn(v.param("next"), nil)
}

func (v *visit) sessionOf(token string) (account.Session, error) {
	client, err := v.engine.Admit(v.r.Context(), "Bearer "+token)
	if err != nil {
		return account.Session{}, err
	}
	return v.engine.Accounts.StartSession(auth.With(v.r.Context(), client.Caller))
}

// showSignIn takes the reason why signing in with a provider has failed, if it has.
func (v *visit) showSignIn(next string, err error) error {
	v.accepted(err)
	v.form.Del("token") // a secret, which no page repeats
	return v.showForm("sign-in", object{"next": destination(next)})
}

// namedProvider is the provider in the address, or nil.
func (v *visit) namedProvider() *provider.Provider {
	i := slices.IndexFunc(v.Providers, func(p *provider.Provider) bool { return p.Slug == v.r.PathValue("provider") })
	if i < 0 {
		return nil
	}
	return v.Providers[i]
}

func (v *visit) flow(p *provider.Provider, verifier string) provider.Flow {
	return provider.Flow{Verifier: verifier, CallbackURL: v.PublicURL + "/sign-in/" + p.Slug + "/callback"}
}

// leaveForProvider follows a link, since the content security policy lets no form lead to another site.
func (v *visit) leaveForProvider() error {
	p, next := v.namedProvider(), destination(v.param("next"))
	if p == nil {
		return errNoProvider
	}
	flow := v.flow(p, provider.NewVerifier())
	address, err := p.URL(v.r.Context(), flow)
	if err != nil {
		return v.showSignIn(next, v.providerFailed(p, err))
	}
	v.setCookie(flowCookie(flow.State()), flow.Verifier+":"+next, flowLife)
	return v.redirect(address)
}

func (v *visit) returnFromProvider() error {
	p := v.namedProvider()
	if p == nil {
		return errNoProvider
	}
	verifier, next, _ := strings.Cut(v.cookie(v.r, flowCookie(v.param("state"))), ":")
	session, err := v.finish(p, v.flow(p, verifier))
	if err != nil {
		return v.showSignIn(next, err)
	}
	return v.begin(session, next)
}

func (v *visit) finish(p *provider.Provider, flow provider.Flow) (none account.Session, _ error) {
	if flow.Verifier == "" || v.param("state") != flow.State() {
		return none, failure{http.StatusBadRequest,
			"This sign-in has expired, or did not begin in this browser at " + v.PublicURL + ". Try again."}
	}
	v.clearCookie(flowCookie(flow.State()))
	if refusal := v.param("error"); refusal == "access_denied" {
		return none, failure{http.StatusForbidden, "Signing in was cancelled or refused at " + p.Name + "."}
	} else if refusal != "" {
		return none, v.providerFailed(p, fmt.Errorf("the provider sent the error %.60q", refusal))
	}
	identity, err := p.Identify(v.r.Context(), flow, v.param("code"))
	if err != nil {
		return none, v.providerFailed(p, err)
	}
	return v.engine.Accounts.SignIn(v.r.Context(), identity)
}

func (v *visit) providerFailed(p *provider.Provider, err error) error {
	// As text, or the log would blank what it quotes, such as an issuer that does not match.
	cause := fmt.Sprintf("%.500s", err)
	v.engine.Logger.WarnContext(v.r.Context(), "sign-in failed", "provider", p.Slug, "error", cause)
	return failure{http.StatusBadGateway, "Signing in with " + p.Name + " did not work. Try again."}
}

// signUp asks for a handle, at a person's first sign-in.
func (v *visit) signUp() error {
	pending, next := v.cookie(v.r, sessionCookie), destination(v.param("next"))
	switch {
	case pending == "":
		return v.detour("sign-in", next)
	case !v.call.Anonymous():
		return v.redirect(v.root + next)
	}
	oneRegistration := limits.Estimate{Hashings: 1}
	if v.r.Method == http.MethodPost && v.accepted(v.engine.Rates.Operation(v.call.Client, oneRegistration)) {
		if session, err := v.engine.Accounts.SignUp(v.r.Context(), pending, v.form.Get("handle")); v.accepted(err) {
			return v.begin(session, next)
		}
	}
	return v.showForm("sign-up", object{"next": next})
}
