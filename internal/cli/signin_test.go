package cli_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestSignInFlagsGiveProviders(t *testing.T) {
	t.Setenv("REPUTE_OIDC_CLIENT_SECRET", "hush")
	t.Setenv("REPUTE_GITHUB_CLIENT_SECRET", "hush")
	options, complaint := serverOptions(t, "--public-url=https://repute.example",
		"--oidc-issuer=https://id.example/realm/", "--oidc-client-id=a", "--github-client-id=b")
	require.Len(t, options.Providers, 2, complaint)
	assert.Equal(t, []string{"id.example", "GitHub"}, []string{options.Providers[0].Name, options.Providers[1].Name})
}

func TestHalfOfAProviderIsRefused(t *testing.T) {
	const site, oidc = "--public-url=https://repute.example ", "--oidc-client-id=a --oidc-client-secret=hush "
	for flags, want := range map[string]string{
		site + "--oidc-issuer=https://id.example": "both --oidc-client-id and --oidc-client-secret",
		site + "--github-client-secret=hush":      "both --github-client-id and --github-client-secret",
		site + "--github-url=https://git.example": "both --github-client-id and --github-client-secret",
		site + oidc:                                                "needs --oidc-issuer",
		site + oidc + "--oidc-issuer=id.example":                   "as an https:// URL",
		site + oidc + "--oidc-issuer=http://id.example":            "as an https:// URL",
		site + oidc + "--oidc-issuer=https://user:hush@id.example": "with no user",
		oidc + "--oidc-issuer=http://127.0.0.1:1":                  "needs --public-url",
	} {
		_, complaint := serverOptions(t, strings.Fields(flags)...)
		assert.Contains(t, complaint, want, flags)
		assert.NotContains(t, complaint, "hush")
	}
}
