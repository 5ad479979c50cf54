// Package provider asks an OpenID provider or GitHub who a person is, by OAuth's code flow with PKCE.
package provider

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"time"

	"golang.org/x/oauth2"

	"github.com/agentrepute/repute/internal/auth"
)

const timeout = 10 * time.Second

// Client is a site's registration with a provider.
type Client struct{ ID, Secret string }

// Provider is one way to sign in.
type Provider struct {
	Slug, Name string

	client  Client
	service service
}

// service is what differs between kinds of provider.
type service interface {
	config(context.Context) (oauth2.Config, error)
	identify(ctx context.Context, config oauth2.Config, token *oauth2.Token, nonce string) (auth.Identity, error)
}

// Flow is one attempt to sign in. Only the browser that began it holds its verifier.
type Flow struct{ Verifier, CallbackURL string }

// NewVerifier returns the random secret of a Flow.
func NewVerifier() string { return oauth2.GenerateVerifier() }

// State is what the provider must send back. It differs by callback, so no provider can answer for another.
func (f Flow) State() string { return f.derive("state") }

func (f Flow) derive(purpose string) string {
	return fmt.Sprintf("%x", sha256.Sum256([]byte(purpose+" "+f.CallbackURL+" "+f.Verifier)))
}

// URL is where to send the browser.
func (p *Provider) URL(ctx context.Context, flow Flow) (string, error) {
	config, err := p.config(withTimeouts(ctx), flow)
	return config.AuthCodeURL(flow.State(),
		oauth2.S256ChallengeOption(flow.Verifier), oauth2.SetAuthURLParam("nonce", flow.derive("nonce"))), err
}

// Identify trades the code that the browser brought back for its person's identity. Its errors are safe to log.
func (p *Provider) Identify(ctx context.Context, flow Flow, code string) (auth.Identity, error) {
	ctx = withTimeouts(ctx)
	config, err := p.config(ctx, flow)
	if err != nil {
		return auth.Identity{}, err
	}
	token, err := config.Exchange(ctx, code, oauth2.VerifierOption(flow.Verifier))
	if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok { // whose own text may repeat the code
		err = fmt.Errorf("the token endpoint answered %d %.60q", refusal.Response.StatusCode, refusal.ErrorCode)
	}
	if err != nil {
		return auth.Identity{}, err
	}
	return p.service.identify(ctx, config, token, flow.derive("nonce"))
}

func (p *Provider) config(ctx context.Context, flow Flow) (oauth2.Config, error) {
	config, err := p.service.config(ctx)
	config.ClientID, config.ClientSecret, config.RedirectURL = p.client.ID, p.client.Secret, flow.CallbackURL
	return config, err
}

func withTimeouts(ctx context.Context) context.Context {
	return context.WithValue(ctx, oauth2.HTTPClient, &http.Client{Timeout: timeout})
}
