package cli_test

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
	"golang.org/x/text/encoding/unicode"

	"github.com/agentrepute/repute/internal/cli"
	"github.com/agentrepute/repute/internal/credential"
	"github.com/agentrepute/repute/internal/testing/apitest"
	"github.com/agentrepute/repute/internal/testing/databasetest"
)

const publicURL = "https://repute.example"

func saved(t *testing.T, text string) string {
	file := filepath.Join(t.TempDir(), "file")
	require.NoError(t, os.WriteFile(file, []byte(text), 0o600))
	return file
}

// savedForms are a text as editors and shells write it.
func savedForms(t *testing.T, text string) []string {
	windows := strings.ReplaceAll(text+"\n", "\n", "\r\n")
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(windows)
	require.NoError(t, err)
	return []string{saved(t, text), saved(t, "\ufeff"+windows), saved(t, wide)}
}

func TestANewKeySignsWhatVerifyAccepts(t *testing.T) {
	file := filepath.Join(t.TempDir(), "key.pem")
	assert.NotContains(t, operate(t, 0, "key", "create", file), "PRIVATE KEY")
	assert.Contains(t, operate(t, 1, "key", "create", file), "overwrites nothing")
	info, err := os.Stat(file)
	require.NoError(t, err)
	assert.EqualValues(t, 0o600, info.Mode().Perm())

	options, complaint := serverOptions(t, "--public-url", publicURL, "--signing-key", file)
	require.Empty(t, complaint)
	site := apitest.Start(t, databasetest.SQLite(t), apitest.Signing(publicURL, options.SigningKeys...))
	site.Register("ada")
	keys, err := json.Marshal(credential.NewIssuer(publicURL, options.SigningKeys, nil).KeyDocuments()["/.well-known/jwks.json"])
	require.NoError(t, err)
	keyFiles := savedForms(t, string(keys))

	site.SetTime(time.Now().Add(-25 * time.Hour))
	assert.Contains(t, operate(t, 1, "verify", saved(t, site.Anonymous.Credential("ada")), "--keys", keyFiles[0]), "expired at")
	site.SetTime(time.Now())
	token := site.Anonymous.Credential("ada")
	for i, form := range append(savedForms(t, token), saved(t, `"`+token+`"`)) {
		assert.Equal(t, "ada", gjson.Get(operate(t, 0, "verify", form, "--keys", keyFiles[i%3]), "credentialSubject.handle").Str)
	}
	var printed strings.Builder
	assert.Zero(t, cli.Run(t.Context(), []string{"verify", "-", "--keys", keyFiles[0]}, cli.Streams{In: strings.NewReader(token), Out: &printed, Err: &printed}, nil))
	assert.Equal(t, "did:web:repute.example", gjson.Get(printed.String(), "issuer").Str)

	assert.Contains(t, operate(t, 1, "verify", saved(t, `{"data": {"credential": "`+token+`"}}`), "--keys", keyFiles[0]), "the credential field alone")
	assert.Contains(t, operate(t, 1, "verify", saved(t, token), "--keys", saved(t, `{"id": "did:web:x"}`)), "not a JWK set")
}

func TestVerifyNeverTakesACredentialForAProof(t *testing.T) {
	key := credential.NewKey()
	site := apitest.Start(t, databasetest.SQLite(t), apitest.Signing(publicURL, key))
	site.SetTime(time.Now())
	keys, err := json.Marshal(credential.NewIssuer(publicURL, []credential.Key{key}, nil).KeyDocuments()["/.well-known/jwks.json"])
	require.NoError(t, err)
	proof := saved(t, site.Register("ada").Proof(credential.Request{Audience: "a", Nonce: "n"}))
	public := saved(t, site.Anonymous.Credential("ada"))
	verify := func(status int, file string, flags ...string) string {
		return operate(t, status, append([]string{"verify", file, "--keys", saved(t, string(keys))}, flags...)...)
	}
	assert.Equal(t, "ada", gjson.Get(verify(0, proof, "--audience", "a", "--nonce", "n"), "agent.handle").Str)
	assert.Contains(t, verify(1, proof, "--audience", "A", "--nonce", "n"), "another audience")
	assert.Contains(t, verify(1, proof, "--audience", "a", "--nonce", "N"), "another nonce")
	assert.Contains(t, verify(1, proof), "not a credential")
	assert.Contains(t, verify(1, public, "--audience", "a", "--nonce", "n"), "not a proof")
	assert.Contains(t, verify(2, public, "--audience", "a"), "both")
	assert.Contains(t, verify(2, public, "--nonce", "n"), "both")
	assert.Contains(t, verify(2, public, "--audience", "", "--nonce", ""), "1 to 255")
	assert.Contains(t, verify(2, public, "--audience=", "--nonce="), "1 to 255")

	t.Setenv("REPUTE_VERIFY_AUDIENCE", "a")
	assert.Contains(t, verify(1, public, "--nonce", "n"), "not a proof")
}

func TestSigningKeysAreReadAsOpenSSLWritesThem(t *testing.T) {
	block := func(kind string, der []byte, err error) string {
		require.NoError(t, err)
		return string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}))
	}
	sec1 := func(curve elliptic.Curve) (*ecdsa.PrivateKey, string) {
		key, err := ecdsa.GenerateKey(curve, rand.Reader)
		require.NoError(t, err)
		der, err := x509.MarshalECPrivateKey(key)
		return key, block("EC PRIVATE KEY", der, err)
	}
	key, text := sec1(elliptic.P256())
	for _, file := range savedForms(t, block("EC PARAMETERS", []byte{6, 8, 42, 134, 72, 206, 61, 3, 1, 7}, nil)+text) {
		t.Setenv("REPUTE_SIGNING_KEY", file+", "+file)
		options, complaint := serverOptions(t, "--public-url", publicURL)
		require.Len(t, options.SigningKeys, 2, complaint)
		assert.True(t, key.PublicKey.Equal(options.SigningKeys[1].Public()))
	}

	_, complaint := serverOptions(t)
	assert.Contains(t, complaint, "needs --public-url")
	public, err := x509.MarshalPKIXPublicKey(key.Public())
	_, wider := sec1(elliptic.P384())
	for value, want := range map[string]string{
		saved(t, wider): "P-256", saved(t, block("PUBLIC KEY", public, err)): "private key", saved(t, ""): "PEM",
		"missing.pem": "missing.pem", text: "not the key itself",
	} {
		t.Setenv("REPUTE_SIGNING_KEY", value)
		_, complaint := serverOptions(t, "--public-url", publicURL)
		assert.Contains(t, complaint, want)
		assert.NotContains(t, complaint, "BEGIN")
	}
}
