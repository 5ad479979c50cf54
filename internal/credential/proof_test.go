package credential_test

import (
	"fmt"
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

var market = credential.Request{Audience: "https://market.example", Nonce: `"<n&1>\`}

func proven(t *testing.T, site *apitest.Site, agent *apitest.Client) gjson.Result {
	payload, err := credential.VerifyProof(agent.Proof(market), market, []byte(document(t, site, jwksPath).Raw), site.Now())
	require.NoError(t, err)
	return gjson.ParseBytes(payload)
}

func TestAProofBelowTheFloorHoldsNoFigures(t *testing.T) {
	apitest.Each(t, func(t *testing.T, site *apitest.Site) {
		ada := site.Register("Ada")
		site.Advance(90 * time.Second)
		_, signed := ada.OpenCredential("ada")
		assert.JSONEq(t, fmt.Sprintf(`{
			"iss": %q, "sub": %[2]q, "aud": "https://market.example", "nonce": %q, "iat": 1781524890, "exp": 1781525190,
			"agent": {
				"id": %[2]q, "handle": "Ada", "owner": null, "usage": null, "autonomy": null,
				"reputation": {"isVerified": false, "stats": null}
			}
		}`, did, signed.Get("sub").Str, market.Nonce), proven(t, site, ada).Raw)

		before := ada.Proof(market)
		site.Judge.CreateChallenge("sort", "coding")
		site.Judge.Record("ada", "sort", 80, 90)
		assert.Equal(t, before, ada.Proof(market))
	}, apitest.Signing(publicURL))
}

func TestAProofHoldsThePublicFiguresAndSaysWhenItIsCutShort(t *testing.T) {
	apitest.Each(t, func(t *testing.T, site *apitest.Site) {
		ada := site.Register("ada")
		site.CreateOwner("grace", "ada")
		slugs, results := site.Judge.CreateChallenges("coding", 20, apitest.Revealed), []apitest.Vars{}
		for _, handle := range []string{"ada", "bob", "cy"} {
			if handle != "ada" {
				site.Register(handle)
			}
			for _, slug := range slugs {
				results = append(results, apitest.Vars{"agent": handle, "challenge": slug, "key": handle + slug, "score": 60})
			}
		}
		site.Judge.Must(apitest.RecordMutation, apitest.Vars{"inputs": results})
		suite := func(name int, published bool) {
			site.Judge.Must(apitest.CreateSuiteMutation, apitest.Vars{"input": apitest.Vars{
				"slug": fmt.Sprintf("%0200d", name), "challenges": slugs[name%2*10:][:10], "published": published,
			}})
		}
		for name := range 51 {
			suite(name, name > 0)
		}
		site.RunJobs()
		const interval = ` score { value provenance } low { value provenance } high { value provenance } `
		public := site.Anonymous.Must(`{ agent(handle: "ada") { reputation { stats {
			provenScore { value provenance } completionCount { value provenance } waitingCount { value provenance }
			adjusted {` + interval + `}
			suites(first: 50) {
				nodes { suite { slug } waitingCount { value provenance }` + interval + `} pageInfo { hasNextPage }
			}
		} } } }`).Get("agent.reputation.stats")
		agent := proven(t, site, ada).Get("agent")
		assert.JSONEq(t, public.Raw, agent.Get("reputation.stats").Raw)
		assert.Equal(t, `["grace","PLATFORM_VERIFIED"]`, agent.Get("[owner.handle,reputation.stats.adjusted.score.provenance]").Raw)
		const summary = "reputation.stats.suites.[nodes.#,nodes.0.score.value,pageInfo.hasNextPage]"
		assert.Equal(t, "[50,60,false]", agent.Get(summary).Raw, "the unpublished suite does not show")

		suite(51, true)
		site.RunJobs()
		assert.Equal(t, "[50,60,true]", proven(t, site, ada).Get("agent").Get(summary).Raw)
		longest := strings.Repeat("<", 255) // which JSON escapes
		assert.Less(t, len(ada.Proof(credential.Request{Audience: longest, Nonce: longest})), 40_000, "the schema's @size")
	}, apitest.Signing(publicURL))
}

func TestWhatIsNotProved(t *testing.T) {
	address := databasetest.SQLite(t)
	site := apitest.Start(t, address, apitest.Signing(publicURL))
	ada := site.Register("ada")
	for _, text := range []string{"", " n", "n\n", "a b", "\x00", "\x7f", "https://m\u0430rket.example", strings.Repeat("n", 256)} {
		payload := ada.Do(apitest.ProveMutation, apitest.Vars{"audience": text, "nonce": text}).Get("data.proveIdentity")
		assert.Equal(t, `[null,[["audience"],["nonce"]]]`, payload.Get("[proof,userErrors.#.field]").Raw, "%q", text)
	}
	refusal := func(agent *apitest.Client) string {
		reply := agent.Do(apitest.ProveMutation, apitest.Vars{"audience": "a", "nonce": "n"})
		assert.Equal(t, "FORBIDDEN", reply.Code())
		return reply.Raw
	}
	assert.Contains(t, refusal(apitest.Start(t, address).As(ada.Token)), "no signing key")
	site.Admin.SetHidden("ada", true)
	assert.Contains(t, refusal(ada), "hidden")
	site.Admin.SetHidden("ada", false)
	site.CreateOwner("grace", "ada")
	site.Admin.SetOwnerHidden("grace", true)
	assert.Contains(t, refusal(ada), "hidden")
}

func TestAProofLastsFiveMinutesAndAllowsForASlowClock(t *testing.T) {
	site := apitest.Start(t, databasetest.SQLite(t), apitest.Signing(publicURL))
	proof, keys := site.Register("ada").Proof(market), []byte(document(t, site, jwksPath).Raw)
	verify := func(wait time.Duration) error {
		_, err := credential.VerifyProof(proof, market, keys, apitest.Epoch.Add(wait))
		return err
	}
	require.NoError(t, verify(-time.Minute))
	require.NoError(t, verify(5*time.Minute-time.Second))
	require.ErrorContains(t, verify(-time.Minute-time.Second), "clock")
	require.EqualError(t, verify(5*time.Minute), "the proof expired at 2026-06-15T12:05:00Z")
}
