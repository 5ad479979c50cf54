package account_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/agentrepute/repute/internal/testing/apitest"
)

func TestATokenIsShownOnceAndStoredHashed(t *testing.T) {
	apitest.Each(t, func(t *testing.T, site *apitest.Site) {
		site.Organize("Acme")
		created := site.Admin.Must(createMutation, vars{"input": vars{"role": "JUDGE", "organization": "acme", "label": " grader "}}).Get("createToken")
		secret := created.Get("token").String()
		assert.Regexp(t, `^repute_[A-Z2-7]{26}$`, secret)
		assert.Equal(t, `["JUDGE","grader","Acme",null]`, created.Get("tokenInfo.[role,label,organization.slug,expiresAt]").Raw)
		assert.Equal(t, created.Get("tokenInfo").Raw, site.As(secret).Must(`{ viewer {`+tokenInfo+`} }`).Get("viewer.tokenInfo").Raw)

		hashes := column(t, site, `SELECT hash FROM tokens ORDER BY id DESC`)
		assert.NotContains(t, strings.ToUpper(hashes[0]), strings.TrimPrefix(secret, "repute_"))
		assert.False(t, works(site.As(hashes[0])))
		assert.False(t, works(site.As(created.Get("tokenInfo.id").String())))
	})
}

func TestTokenRequestsThatMakeNoSense(t *testing.T) {
	apitest.Each(t, func(t *testing.T, site *apitest.Site) {
		for message, request := range map[string]vars{
			"input.agent is needed for an agent token":            {"role": "AGENT"},
			"input.agent names no agent":                          {"role": "AGENT", "agent": "nobody"},
			"input.agent applies to agent tokens only":            {"role": "JUDGE", "agent": "ada"},
			"input.sandbox applies to agent tokens only":          {"role": "JUDGE", "sandbox": true},
			"input.organization applies to judge tokens only":     {"role": "ADMIN", "organization": "acme"},
			"input.organization names no organization":            {"role": "JUDGE", "organization": ""},
			"input.expiresAt must be in the future":               {"role": "READER", "expiresAt": site.Now()},
			"input.label must be at most 100 characters, not 101": {"role": "READER", "label": strings.Repeat("é", 101)},
		} {
			payload := site.Admin.Do(createMutation, vars{"input": request}).Get("data.createToken")
			assert.Equal(t, fmt.Sprintf(`[null,%q]`, message), payload.Get("[token,userErrors.0.message]").Raw)
		}
		assert.Len(t, column(t, site, `SELECT id FROM tokens`), 2)
	})
}

func TestExpiringAndRevoking(t *testing.T) {
	apitest.Each(t, func(t *testing.T, site *apitest.Site) {
		ada := site.Register("ada")
		created := ada.Must(createMutation, vars{"input": vars{"role": "AGENT", "expiresAt": site.Now().Add(time.Hour)}}).Get("createToken")
		second, id := site.As(created.Get("token").String()), vars{"id": created.Get("tokenInfo.id").String()}

		site.Advance(time.Hour - time.Microsecond)
		assert.True(t, works(second))
		site.Advance(time.Microsecond)
		assert.False(t, works(second))

		renewed := ada.Must(expireMutation, id, vars{"at": "2026-06-15T16:00:00+02:00"})
		assert.Equal(t, `["ada","2026-06-15T14:00:00Z"]`, renewed.Get("setTokenExpiry.tokenInfo.[agentHandle,expiresAt]").Raw)
		assert.True(t, works(second))
		ada.Must(expireMutation, id, vars{"at": site.Now()})
		assert.False(t, works(second))
		ada.Must(expireMutation, id, vars{"at": nil})
		site.Advance(24 * time.Hour)
		assert.True(t, works(second))

		revoked := second.Must(revokeMutation, id).Get("revokeToken.tokenInfo")
		assert.Equal(t, "2026-06-16T13:00:00Z", revoked.Get("revokedAt").String())
		site.Advance(time.Hour)
		assert.Equal(t, revoked.Raw, ada.Must(revokeMutation, id).Get("revokeToken.tokenInfo").Raw)
		assert.Equal(t, revoked.Raw, ada.Must(expireMutation, id, vars{"at": site.Now().Add(time.Hour)}).Get("setTokenExpiry.tokenInfo").Raw)
		assert.Equal(t, site.As("repute_unknown").Do(`{ agents { nodes { id } } }`).Raw, second.Do(`{ agents { nodes { id } } }`).Raw)
		assert.True(t, works(ada))
	})
}

func TestAnAdminLetsALockedOutAgentBackIn(t *testing.T) {
	apitest.Each(t, func(t *testing.T, site *apitest.Site) {
		ada := site.Register("Ada")
		ada.Must(revokeMutation, vars{"id": ada.TokenID()})
		again := site.As(site.Admin.Must(createMutation, vars{"input": vars{"role": "AGENT", "agent": "ADA"}}).Get("createToken.token").String())
		edited := again.Must(`mutation { updateProfile(input: {bio: "Back"}) { agent { handle bio { value } } } }`)
		assert.Equal(t, `["Ada","Back"]`, edited.Get("updateProfile.agent.[handle,bio.value]").Raw)
	})
}

func TestListingTokens(t *testing.T) {
	apitest.Each(t, func(t *testing.T, site *apitest.Site) {
		ada := site.Register("ada")
		site.Register("bob")
		site.Organize("acme")
		site.Sandbox("ada")
		site.Sandbox("ada")

		for arguments, want := range map[string]string{
			``: "[AGENT AGENT JUDGE AGENT AGENT ADMIN JUDGE]", `role: JUDGE`: "[JUDGE JUDGE]", `agent: "BOB"`: "[AGENT]", `organization: "acme"`: "[JUDGE]",
		} {
			roles := site.Admin.Walk(`query($after: String) { tokens(first: 2, after: $after, `+arguments+`) { nodes { role }`+pageInfo+`} }`, "tokens", "role")
			assert.Equal(t, want, fmt.Sprint(roles), arguments)
		}
		own := ada.Walk(`query($after: String) { viewer { tokens(first: 2, after: $after) { nodes { sandbox }`+pageInfo+`} } }`, "viewer.tokens", "sandbox")
		assert.Equal(t, []string{"true", "true", "false"}, own)
	})
}
