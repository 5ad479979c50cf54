package provider

import (
	"context"
	"errors"
	"net/url"
	"sync/atomic"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"github.com/agentrepute/repute/internal/auth"
)

// OIDC returns an OpenID provider. It is first asked when someone signs in, so a server can start while it is down.
func OIDC(issuer *url.URL, client Client) *Provider {
	return &Provider{"oidc", issuer.Hostname(), client, &openID{issuer: issuer.String()}}
}

type openID struct {
	issuer     string
	discovered atomic.Pointer[oidc.Provider]
}

func (o *openID) config(ctx context.Context) (oauth2.Config, error) {
	if o.discovered.Load() == nil {
		discovered, err := oidc.NewProvider(ctx, o.issuer)
		if err != nil {
			return oauth2.Config{}, err
		}
		o.discovered.Store(discovered)
	}
	return oauth2.Config{Endpoint: o.discovered.Load().Endpoint(), Scopes: []string{oidc.ScopeOpenID}}, nil
}

func (o *openID) identify(
	ctx context.Context, config oauth2.Config, token *oauth2.Token, nonce string,
) (auth.Identity, error) {
	signed, _ := token.Extra("id_token").(string)
	claims, err := o.discovered.Load().Verifier(&oidc.Config{ClientID: config.ClientID}).Verify(ctx, signed)
	switch {
	case err != nil:
		return auth.Identity{}, err
	case claims.Nonce != nonce:
		return auth.Identity{}, errors.New("the ID token has another sign-in's nonce")
	case claims.Subject == "":
		return auth.Identity{}, errors.New("the ID token has no subject")
	}
	return auth.Identity{Issuer: o.issuer, Subject: claims.Subject}, nil
}
