package credential_test

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/agentrepute/repute/internal/credential"
	"github.com/agentrepute/repute/internal/testing/apitest"
	"github.com/agentrepute/repute/internal/testing/databasetest"
)

const (
	publicURL = "https://repute.example:8443"
	did       = "did:web:repute.example%3A8443"
	jwksPath  = "/.well-known/jwks.json"
	didPath   = "/.well-known/did.json"
)

// document is empty if the site does not serve it.
func document(t *testing.T, site *apitest.Site, path string) gjson.Result {
	response, err := http.Get(site.URL + path)
	require.NoError(t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	if response.StatusCode == http.StatusNotFound {
		return gjson.Result{}
	}
	return gjson.ParseBytes(body)
}

func TestACredentialSignsEachValueWithItsProvenance(t *testing.T) {
	apitest.Each(t, func(t *testing.T, site *apitest.Site) {
		ada := site.Register("Ada")
		site.Judge.CreateChallenge("sort", "coding")
		site.Judge.Record("ada", "sort", 80, 90)
		site.Advance(59 * time.Minute)
		id := publicURL + "/api/v1/agents/" + site.Anonymous.Must(`{ agent(handle: "ada") { id } }`).Get("agent.id").Str + "/reputation"

		header, payload := site.Anonymous.OpenCredential("ADA")
		key := document(t, site, jwksPath).Get("keys.0")
		thumbprint := sha256.Sum256(fmt.Appendf(nil, `{"crv":"P-256","kty":"EC","x":%s,"y":%s}`, key.Get("x").Raw, key.Get("y").Raw)) // RFC 7638
		assert.JSONEq(t, `{"alg": "ES256", "typ": "vc+jwt", "kid": "`+did+"#"+base64.RawURLEncoding.EncodeToString(thumbprint[:])+`"}`, header.Raw)
		assert.JSONEq(t, fmt.Sprintf(`{
			"@context": ["https://www.w3.org/ns/credentials/v2", "https://www.w3.org/ns/credentials/undefined-terms/v2"],
			"type": ["VerifiableCredential", "AgentReputationCredential"],
			"issuer": %[1]q, "iss": %[1]q, "sub": %[2]q,
			"validFrom": "2026-06-15T12:00:00Z", "validUntil": "2026-06-16T12:00:00Z", "iat": 1781524800, "exp": 1781611200,
			"credentialSubject": {"id": %[2]q, "handle": "Ada", "reputation": {"isVerified": false, "stats": null}, "usage": null, "autonomy": null}
		}`, did, id), payload.Raw)
		assert.NotEmpty(t, document(t, site, strings.TrimPrefix(id, publicURL)).Raw)

		site.Judge.Record("ada", "sort", 70)
		site.Judge.Record("ada", "sort", 0)
		ada.ReportBoth(2)
		_, payload = site.Anonymous.OpenCredential("ada")
		profile := site.Anonymous.Must(`{ agent(handle: "ada") {
			handle
			reputation { isVerified stats {
				provenScore { value provenance } completionCount { value provenance } waitingCount { value provenance }
			} }
			usage { elo { value provenance } rank { value provenance } }
			autonomy { overallScore { value provenance } tier { value provenance } }
		} }`).Get("agent").Raw
		assert.JSONEq(t, `{"id": "`+id+`", `+profile[1:], payload.Get("credentialSubject").Raw)
		assert.Equal(t, `["PLATFORM_VERIFIED","SELF_REPORTED"]`, payload.Get("credentialSubject.[reputation.stats.provenScore.provenance,usage.elo.provenance]").Raw)
		// The Wilson bound for a mean of 80 over 3. The fourth score waits.
		assert.Equal(t, "[28.8,4,1]",
			payload.Get("credentialSubject.reputation.stats.[provenScore.value,completionCount.value,waitingCount.value]").Raw)

		site.Admin.SetHidden("ada", true)
		assert.Equal(t, `{"hidden":null,"unknown":null}`, site.Admin.Must(`{ hidden: credential(handle: "ada") unknown: credential(handle: "?") }`).Raw)
	}, apitest.Signing(publicURL))
}

func TestTheSameProfileGivesTheSameBytesWithinAnHour(t *testing.T) {
	signing := apitest.Signing(publicURL)
	apitest.Each(t, func(t *testing.T, site *apitest.Site) {
		site.Register("ada").ReportBoth(1)
		first := site.Anonymous.Credential("ada")
		site.Register("bob").ReportBoth(2)
		site.Advance(time.Hour - time.Second)
		assert.Equal(t, first, site.Admin.Credential("ada"))
		assert.Equal(t, first, apitest.Start(t, site.Address, signing).Anonymous.Credential("ada"))
		site.Advance(time.Second)
		assert.NotEqual(t, first, site.Anonymous.Credential("ada"))
	}, signing)
}

func TestWithoutAKeyNothingIsSignedOrPublished(t *testing.T) {
	site := apitest.Start(t, databasetest.SQLite(t))
	site.Register("ada")
	assert.Equal(t, `{"credential":null}`, site.Anonymous.Must(`{ credential(handle: "ada") }`).Raw)
	assert.Empty(t, document(t, site, jwksPath).Raw+document(t, site, didPath).Raw)
}

func TestASiteUnderAPathHasItsOwnDID(t *testing.T) {
	site := apitest.Start(t, databasetest.SQLite(t), apitest.Signing("https://example.com/a/repute"))
	assert.Equal(t, "did:web:example.com:a:repute", document(t, site, "/did.json").Get("id").Str)
}

func TestVerifyAcrossARotation(t *testing.T) {
	address, old, next := databasetest.SQLite(t), credential.NewKey(), credential.NewKey()
	before, during, after := apitest.Start(t, address, apitest.Signing(publicURL, old)),
		apitest.Start(t, address, apitest.Signing(publicURL, next, old, next)), apitest.Start(t, address, apitest.Signing(publicURL, next))
	before.Register("ada")
	before.Register("bob")
	verify := func(token string, keysOf *apitest.Site, wait time.Duration) error {
		_, err := credential.Verify(token, []byte(document(t, keysOf, jwksPath).Raw), apitest.Epoch.Add(wait))
		return err
	}
	token := before.Anonymous.Credential("ada")
	require.NoError(t, verify(token, during, 24*time.Hour-time.Second))
	require.NoError(t, verify(during.Anonymous.Credential("ada"), after, 0))
	require.ErrorContains(t, verify(token, after, 0), "not in the set")
	require.EqualError(t, verify(token, during, 24*time.Hour), "the credential expired at 2026-06-16T12:00:00Z")
	require.ErrorContains(t, verify(token, during, -time.Hour), "future")

	parts, bobs := strings.Split(token, "."), strings.Split(before.Anonymous.Credential("bob"), ".")
	require.ErrorContains(t, verify(parts[0]+"."+bobs[1]+"."+parts[2], during, 0), "altered")
	unsigned := base64.RawURLEncoding.EncodeToString([]byte(`{"alg":"none","typ":"vc+jwt"}`))
	require.ErrorContains(t, verify(unsigned+"."+parts[1]+".", during, 0), "not a credential")

	keys, described := document(t, during, jwksPath), document(t, during, didPath)
	assert.EqualValues(t, 2, keys.Get("keys.#").Int())
	for _, kind := range []string{"JsonWebKey", "JsonWebKey2020"} {
		assert.JSONEq(t, keys.Get("keys").Raw, described.Get(`verificationMethod.#(type=="`+kind+`")#.publicKeyJwk`).Raw)
	}
	assert.JSONEq(t, keys.Get("keys.#.kid").Raw, described.Get(`verificationMethod.#(type=="JsonWebKey")#.id`).Raw)
	assert.JSONEq(t, described.Get("verificationMethod.#.id").Raw, described.Get("assertionMethod").Raw)
	assert.Equal(t, []string{"alg", "crv", "kid", "kty", "use", "x", "y"}, slices.Sorted(maps.Keys(keys.Get("keys.0").Map())), "nothing private")
}
