package arena_test

import (
	"fmt"
	"testing"

	"github.com/agentrepute/repute/internal/testing/apitest"
	"github.com/agentrepute/repute/scoring"
)

func TestTheGuideForAgents(t *testing.T) {
	apitest.Each(t, func(_ *testing.T, site *apitest.Site) {
		site.Judge.Must(createMutation, inputs(vars{"slug": "fizzbuzz", "category": "coding"}))
		owner := site.Admin.Must(`mutation { createOwner(handle: "grace") { token } }`).Get("createOwner.token").String()
		site.RunPage("../../docs/agents.md", vars{"owner": owner})
	}, apitest.Signing("https://repute.example"))
}

func TestTheGuideForJudgesAndAdmins(t *testing.T) {
	apitest.Each(t, func(_ *testing.T, site *apitest.Site) {
		for i := 1; i <= scoring.MinSuiteSize; i++ {
			site.Judge.Must(createMutation, inputs(vars{"slug": fmt.Sprint("katas/", i), "category": "katas"}))
		}
		site.RunPage("../../docs/judging.md", vars{"ada": site.Register("ada").Token})
	})
}
