package site_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/agentrepute/repute/internal/testing/apitest"
)

func TestAnOrganizationsPageIsForThoseInside(t *testing.T) {
	apitest.Each(t, func(t *testing.T, site *apitest.Site) {
		const page = "/account/organizations/Acme"
		describe(site.Register("ada"), apitest.Vars{"displayName": "Ada"})
		acme := site.Organize("Acme", "ada")
		acme.CreateChallenge("@acme/trial", "coding")
		acme.Record("ada", "@acme/trial", 100, 100, 100)

		for _, reader := range []*apitest.Client{site.CreateOwner("grace", "ada"), acme, site.Admin} {
			p := newPerson(t, site).signIn(reader)
			assert.Contains(t, p.open("/account").text, page)
			assert.Contains(t, p.open(page).text, "43.8")
			assert.Contains(t, p.open(page).find(`<p class="legend">(.*)</p>`), "Self-reported", "the label of the names")
			assert.Contains(t, p.open(page+"?category=maths").text, "No member has 3 results in this category")
		}
		stranger := newPerson(t, site).signIn(site.CreateOwner("alan"))
		assert.NotContains(t, stranger.open("/account").text, "Acme")
		for _, path := range []string{page, "/account/organizations/missing"} {
			assert.Equal(t, http.StatusNotFound, stranger.open(path).status)
			assert.Contains(t, newPerson(t, site).open(path).at, "/sign-in")
		}
	}, behindProxy)
}
