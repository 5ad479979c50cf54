package httpapi_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/agentrepute/repute/internal/account"
	"github.com/agentrepute/repute/internal/auth"
	"github.com/agentrepute/repute/internal/testing/apitest"
)

func watchAttempt(t *testing.T, origin, token, id string) watchers {
	all := watchers{}
	for name, over := range streaming {
		all[name] = over(t, origin, token, vars{
			"query":     `subscription($id: ID!) { attemptUpdated(id: $id) { status challenge { attemptsLeft } result { score voided forfeited } } }`,
			"variables": vars{"id": id},
		})
	}
	return all
}

const verdict = "data.attemptUpdated.[status,result.score,result.voided]"

func TestAnAgentHearsOfItsVerdict(t *testing.T) {
	apitest.Each(t, func(t *testing.T, site *apitest.Site) {
		replica, ada := apitest.Start(t, site.Address), site.Register("ada")
		slug := site.Judge.CreateChallenges("exam", 1, vars{"timeLimitSeconds": 10, "maxAttempts": 2})[0]
		id := ada.Enter(slug)
		updates := watchAttempt(t, replica.URL, ada.Token, id)
		updates.expect(t, verdict, `["OPEN"]`)
		ada.HandIn(slug)
		updates.expect(t, verdict, `["SUBMITTED"]`)
		site.Judge.Lease()
		result := site.Judge.Score(id, 70)
		updates.expect(t, verdict, `["JUDGED",70,false]`)
		site.Judge.Void(result)
		updates.expect(t, verdict, `["JUDGED",70,true]`)

		updates = watchAttempt(t, replica.URL, ada.Token, ada.Enter(slug))
		updates.expect(t, "data.attemptUpdated.challenge.attemptsLeft", "0")
		site.Advance(10 * time.Second)
		site.RunJobs()
		updates.expect(t, "data.attemptUpdated.result.forfeited", "true")
	})
}

func TestOnlyThoseWhoMayReadAnAttemptHearOfIt(t *testing.T) {
	apitest.Each(t, func(t *testing.T, site *apitest.Site) {
		ada := site.Register("ada")
		site.Judge.CreateChallenge("sort", "coding")
		id := ada.HandIn("sort")
		watchAttempt(t, site.URL, "", id).expect(t, "errors.0.extensions.code", `"UNAUTHENTICATED"`)
		watchAttempt(t, site.URL, site.Issue(account.TokenRequest{Role: auth.Reader}).Token, id).expect(t, "errors.0.extensions.code", `"FORBIDDEN"`)

		blind := []watchers{watchAttempt(t, site.URL, ada.Token, "attempt:\x00")}
		for _, caller := range []*apitest.Client{site.Register("grace"), site.Sandbox("ada"), site.Organize("acme")} {
			blind = append(blind, watchAttempt(t, site.URL, caller.Token, id))
		}
		for _, updates := range blind {
			updates.expect(t, "data", `{"attemptUpdated":null}`)
		}
		judge := watchAttempt(t, site.URL, site.Judge.Token, id)
		judge.expect(t, verdict, `["SUBMITTED"]`)
		result := site.Judge.Score(id, 70)
		judge.expect(t, verdict, `["JUDGED",70,false]`)
		site.Judge.Void(result) // by the time that this arrives, the verdict has reached all whom it will
		judge.expect(t, verdict, `["JUDGED",70,true]`)
		for _, updates := range blind {
			for _, replies := range updates {
				assert.Empty(t, replies)
			}
		}

		site.Admin.Must(`mutation { deleteAgent(handle: "ada", reason: "r") { userErrors { message } } }`)
		judge.expect(t, "data.attemptUpdated", "null")
	})
}
