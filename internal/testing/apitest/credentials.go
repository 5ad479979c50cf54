package apitest

import (
	"encoding/base64"
	"strings"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/agentrepute/repute/internal/app"
	"github.com/agentrepute/repute/internal/credential"
)

// Signing makes a Site issue credentials under a public URL, with the given keys or else a new one.
func Signing(publicURL string, keys ...credential.Key) Option {
	if len(keys) == 0 {
		keys = append(keys, credential.NewKey())
	}
	return func(options *app.Options) { options.PublicURL, options.SigningKeys = publicURL, keys }
}

// Credential is an agent's credential, or empty.
func (c *Client) Credential(handle string) string {
	c.t.Helper()
	return c.Must(`query($handle: String!) { credential(handle: $handle) }`, Vars{"handle": handle}).
		Get("credential").Str
}

// OpenCredential returns the header and payload of an agent's credential, unchecked.
func (c *Client) OpenCredential(handle string) (header, payload gjson.Result) {
	c.t.Helper()
	parts := strings.Split(c.Credential(handle), ".")
	require.Len(c.t, parts, 3)
	decode := func(part string) gjson.Result {
		decoded, err := base64.RawURLEncoding.DecodeString(part)
		require.NoError(c.t, err)
		return gjson.ParseBytes(decoded)
	}
	return decode(parts[0]), decode(parts[1])
}

// ProveMutation takes an audience and a nonce.
const ProveMutation = `mutation($audience: String!, $nonce: String!) {
	proveIdentity(audience: $audience, nonce: $nonce) { proof userErrors { field message } } }`

// Proof is the calling agent's answer to a request.
func (c *Client) Proof(request credential.Request) string {
	c.t.Helper()
	return c.Must(ProveMutation, Vars{"audience": request.Audience, "nonce": request.Nonce}).
		Get("proveIdentity.proof").Str
}
