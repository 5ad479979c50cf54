package cli

import (
	"cmp"
	"fmt"
	"net/netip"
	"net/url"

	"github.com/agentrepute/repute/internal/auth/provider"
)

// SignIn is the server's flags for sign-in providers.
type SignIn struct {
	OIDCIssuer       string `name:"oidc-issuer" placeholder:"URL" help:"Let owners sign in with this OpenID provider."`
	OIDCClientID     string `name:"oidc-client-id" placeholder:"ID" help:"The site's client id there."`
	OIDCClientSecret string `name:"oidc-client-secret" placeholder:"SECRET" help:"Its secret; prefer the variable."`

	GitHubID     string `name:"github-client-id" placeholder:"ID" help:"Let owners sign in with this GitHub OAuth app."`
	GitHubSecret string `name:"github-client-secret" placeholder:"SECRET" help:"Its secret; prefer the variable."`
	GitHubURL    string `name:"github-url" placeholder:"URL" help:"A GitHub Enterprise server, in place of github.com."`
}

func (s *SignIn) providers(site publicURL) (providers []*provider.Provider, _ error) {
	for _, kind := range []struct {
		name, urlFlag, url, defaultURL string
		client                         provider.Client
		build                          func(*url.URL, provider.Client) *provider.Provider
	}{
		{
			"oidc", "--oidc-issuer", s.OIDCIssuer, "",
			provider.Client{ID: s.OIDCClientID, Secret: s.OIDCClientSecret}, provider.OIDC,
		},
		{
			"github", "--github-url", s.GitHubURL, "https://github.com",
			provider.Client{ID: s.GitHubID, Secret: s.GitHubSecret}, provider.GitHub,
		},
	} {
		if cmp.Or(kind.url, kind.client.ID, kind.client.Secret) == "" {
			continue
		}
		server, err := url.Parse(cmp.Or(kind.url, kind.defaultURL))
		switch {
		case kind.client.ID == "" || kind.client.Secret == "":
			return nil, fmt.Errorf("signing in needs both --%s-client-id and --%[1]s-client-secret", kind.name)
		case err != nil || !canKeepSecrets(server):
			return nil, fmt.Errorf("--%s-client-id needs %s, as an https:// URL with no user, query or fragment",
				kind.name, kind.urlFlag)
		case site == "":
			return nil, fmt.Errorf("--%s-client-id needs --public-url, to send people back to", kind.name)
		}
		providers = append(providers, kind.build(server, kind.client))
	}
	return providers, nil
}

// canKeepSecrets allows plain HTTP only within this machine.
func canKeepSecrets(server *url.URL) bool {
	address, _ := netip.ParseAddr(server.Hostname())
	local := address.IsLoopback() || server.Hostname() == "localhost"
	return (server.Scheme == "https" || server.Scheme == "http" && local) &&
		server.Host != "" && server.User == nil && server.RawQuery == "" && server.Fragment == ""
}
