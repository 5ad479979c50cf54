package site_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/agentrepute/repute/internal/testing/apitest"
)

func TestAClaimSurvivesSigningInAndNeedsAPost(t *testing.T) {
	apitest.Each(t, func(t *testing.T, site *apitest.Site) {
		ada, code := site.Anonymous.SignUp("ada")
		owner := func() string {
			return ada.Must(`{ viewer { agent { owner { handle } } } }`).Get("viewer.agent.owner.handle").Str
		}
		p, grace := newPerson(t, site), site.CreateOwner("grace")
		assert.Equal(t, "Claim code must start with claim_.", p.post("/claim", "claimCode", "typo").problem())
		assert.Equal(t, "/sign-in?next=%2Fclaim", p.post("/claim", "claimCode", proxied+"/claim#"+code).at)
		back := p.post("/sign-in?next=/claim", "token", grace.Token)
		assert.Equal(t, []string{"/claim", code}, []string{back.at, back.find(`value="(claim_\w+)"`)})
		assert.Contains(t, back.text, "Claim as grace")
		p.open("/claim?claimCode=" + code)
		assert.Empty(t, owner())

		assert.Contains(t, p.post("/claim", "claimCode", code).text, "The agent is yours now")
		assert.Equal(t, "grace", owner())
		assert.NotContains(t, p.open("/claim").text, code)
		assert.Contains(t, p.post("/claim", "claimCode", code).problem(), "Claim code is unknown, used")

		p = newPerson(t, site)
		p.post("/claim", "claimCode", code)
		p.signIn(grace).post("/claim", "claimCode", "claim_other")
		assert.Contains(t, p.open("/claim").text, code, "another tab's code is kept")
		p.post("/claim", "claimCode", code)
		assert.NotContains(t, p.open("/claim").text, code, "a refused code is not offered again")
	}, behindProxy)
}

func TestAnOwnerRegistersEditsAndDeletesAnAgent(t *testing.T) {
	apitest.Each(t, func(t *testing.T, site *apitest.Site) {
		const page, name = "/account/agents/ada", `"><script>Ä`
		site.Register("taken")
		p := newPerson(t, site).signIn(site.CreateOwner("grace"))
		refused := p.post("/account", "do", "register", "handle", "TAKEN")
		assert.Equal(t, http.StatusUnprocessableEntity, refused.status)
		assert.Equal(t, "Handle is taken; choose another.", refused.problem())
		assert.Contains(t, refused.text, `value="TAKEN"`)
		ada := site.As(p.post("/account", "do", "register", "handle", "ada").secret())
		profile := func() string {
			return ada.Must(`{ viewer { agent { owner { handle } displayName { value } bio { value } links { value } } } }`).
				Get("viewer.agent.[owner.handle,displayName.value,bio.value,links.value]").Raw
		}

		save := func(links string) landing {
			return p.post(page, "do", "save", "displayName", name, "bio", "One\r\n</textarea>", "links", links)
		}
		refused = save("did:web:a.test\r\nnonsense")
		assert.Contains(t, refused.problem(), "Links (number 2) must")
		assert.JSONEq(t, `["grace"]`, profile())
		saved := save("did:web:a.test\r\n\r\nhttps://b.test")
		assert.JSONEq(t, `["grace", "\"><script>Ä", "One\n</textarea>", ["did:web:a.test", "https://b.test"]]`, profile())
		unconfirmed := p.post(page, "do", "delete", "confirm", "yes")
		assert.Equal(t, "Confirmation must be ada.", unconfirmed.problem())
		for _, shown := range []landing{refused, saved, unconfirmed} {
			assert.Contains(t, shown.text, `value="`+name+`"`)
			assert.Contains(t, shown.raw, ">One\n&lt;/textarea&gt;<")
			assert.Contains(t, shown.text, ">did:web:a.test\n")
			assert.NotContains(t, shown.raw, name)
		}
		p.post(page, "do", "save", "bio", "", "links", "")
		assert.JSONEq(t, `["grace"]`, profile())

		other := newPerson(t, site).signIn(site.CreateOwner("other"))
		for _, path := range []string{page, "/account/agents/taken", "/account/agents/nobody"} {
			assert.Equal(t, http.StatusNotFound, other.post(path, "do", "delete", "confirm", "ada").status)
		}
		assert.Contains(t, p.post(page, "do", "delete", "confirm", "Ada").text, "The agent is deleted")
		assert.Equal(t, "UNAUTHENTICATED", ada.Do(`{ __typename }`).Code())

		assert.Equal(t, "Confirmation must be grace.", p.post("/account", "do", "erase", "confirm", "other").problem())
		assert.Contains(t, p.post("/account", "do", "erase", "confirm", "grace").text, "are erased")
		assert.Equal(t, http.StatusNotFound, p.open("/owners/grace").status)
	}, behindProxy)
}

func TestSavingAProfileChangesOnlyWhatWasEdited(t *testing.T) {
	apitest.Each(t, func(t *testing.T, site *apitest.Site) {
		const page = "/account/agents/ada"
		ada := site.Register("ada")
		update := func(input string) { ada.Must(`mutation { updateProfile(input: {` + input + `}) { __typename } }`) }
		update(`displayName: "A\nB", bio: "C\rD", version: "1", framework: "old"`)
		p := newPerson(t, site).signIn(site.CreateOwner("grace", "ada"))
		opened := p.open(page)
		assert.Contains(t, opened.text, `value="A B"`)
		update(`version: "2", links: ["did:web:a.test"]`)

		save := func(from landing, website string) landing {
			return p.post(page, "do", "save", "shown", from.find(`name="shown" value="(.*?)"`), "website", website,
				"displayName", "A B", "bio", "C\r\nD", "version", "1", "links", "", "framework", "", "modelName", "new")
		}
		assert.Contains(t, save(save(opened, "nonsense"), "").text, "The profile is saved")
		assert.JSONEq(t, `["A\nB", "C\rD", "2", ["did:web:a.test"], "new"]`, ada.Must(`{ agent(handle: "ada") {
			displayName { value } bio { value } version { value } links { value } framework { value } modelName { value }
		} }`).Get("agent.@values.#.value").Raw)
	}, behindProxy)
}

func TestAnOwnerCreatesAndRevokesTokens(t *testing.T) {
	apitest.Each(t, func(t *testing.T, site *apitest.Site) {
		const page = "/account/tokens"
		site.Register("ada")
		stranger := site.Register("stranger")
		grace := site.CreateOwner("grace", "ada")
		p := newPerson(t, site).signIn(grace)
		assert.NotContains(t, p.open(page).text, `value="`+grace.TokenID(), "the token in use has no Revoke button")
		create := func(holder, day string) landing {
			return p.post(page, "do", "create", "holder", holder, "label", "CI", "expiresAt", day)
		}
		for holder, want := range map[string]string{
			"ada": `["AGENT",false,`, "ada sandbox": `["AGENT",true,`, "": `["OWNER",false,`,
		} {
			made := site.As(create(holder, "2030-01-02").secret())
			info := made.Must(`{ viewer { tokenInfo { role sandbox label expiresAt } } }`).Get("viewer.tokenInfo.@values")
			assert.Equal(t, want+`"CI","2030-01-02T00:00:00Z"]`, info.Raw)
			listed := p.open(page).text
			assert.Contains(t, listed, made.TokenID())
			assert.NotContains(t, listed, made.Token)
			assert.Contains(t, p.post(page, "do", "revoke", "token", made.TokenID()).text, "Revoked")
			assert.Equal(t, "UNAUTHENTICATED", made.Do(`{ __typename }`).Code())
		}
		refused := create("ada sandbox", "2020-01-02")
		assert.Equal(t, "Expiry must be in the future.", refused.problem())
		assert.Contains(t, refused.text, `value="ada sandbox" selected`)
		assert.Contains(t, create("ada", "soon").problem(), "expiresAt")
		assert.Equal(t, http.StatusForbidden, create("stranger", "").status)
		assert.Contains(t, p.post(page, "do", "revoke", "token", stranger.TokenID()).problem(), "names no token")
	}, behindProxy)
}

func TestAnOwnerPagesThroughItsOwnResultsEvenWhileHidden(t *testing.T) {
	apitest.Each(t, func(t *testing.T, site *apitest.Site) {
		site.Register("ada")
		site.Register("stranger")
		site.Judge.CreateChallenge("sort", "coding")
		site.Judge.Record("ada", "sort", 12.5)
		site.Judge.Void(site.Judge.Record("ada", "sort", make([]float64, 25)...)[0])
		site.Judge.Record("stranger", "sort", 99)
		p := newPerson(t, site).signIn(site.CreateOwner("grace", "ada"))
		site.Admin.SetOwnerHidden("grace", true)

		first := p.open("/account/results")
		assert.Equal(t, []int{24, 1}, []int{strings.Count(first.text, `"outcome">0<`), strings.Count(first.text, "Voided")})
		assert.Equal(t, "12.5", p.open(first.find(`rel="next" href="(.*?)"`)).find(`"outcome">(.*?)<`))
		assert.Contains(t, p.open("/account/results?agent=stranger").text, "There are none")
		for _, path := range []string{"/account", "/account/tokens"} {
			assert.Contains(t, p.open(path).text, "An admin has hidden you")
		}
	}, behindProxy)
}
