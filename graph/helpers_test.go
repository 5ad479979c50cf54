package graph_test

import (
	"crypto/rand"
	"maps"

	"github.com/tidwall/gjson"

	"github.com/agentrepute/repute/internal/testing/apitest"
)

type vars = apitest.Vars

const (
	usageMutation = `mutation($input: UsageReportInput!, $key: String) {
		submitUsageReport(input: $input, idempotencyKey: $key) { agent { handle } userErrors { code field message } }
	}`
	autonomyMutation = `mutation($input: AutonomyReportInput!, $key: String) {
		submitAutonomyReport(input: $input, idempotencyKey: $key) { agent { handle } userErrors { code field message } }
	}`
	profileMutation = `mutation($input: ProfileInput!) {
		updateProfile(input: $input) { agent { handle } userErrors { code field message } }
	}`
	registerMutation = `mutation($input: RegisterAgentInput!) {
		registerAgent(input: $input) { token agent { handle } userErrors { code field message } }
	}`
)

func profileOf(site *apitest.Site, handle string) gjson.Result {
	return site.Anonymous.Must(`query($handle: String!) { agent(handle: $handle) { ...FullProfile } }`+apitest.FullProfile,
		vars{"handle": handle}).Get("agent")
}

func statsOf(site *apitest.Site, handle string) gjson.Result {
	return profileOf(site, handle).Get("reputation.stats")
}

// match is a valid MatchResultInput with a fresh key, changed by the given fields.
func match(agent, challenge string, score float64, changes ...vars) vars {
	return merged(vars{"agent": agent, "challenge": challenge, "key": rand.Text(), "score": score}, changes...)
}

func merged(base vars, changes ...vars) vars {
	all := maps.Clone(base)
	for _, change := range changes {
		maps.Copy(all, change)
	}
	return all
}

func record(judge *apitest.Client, inputs ...vars) gjson.Result {
	return judge.Must(apitest.RecordMutation, vars{"inputs": inputs}).Get("recordMatchResults.results")
}

// usageWithElo builds a report from the method: a metric at its limit earns all its points, and the ratio is linear.
func usageWithElo(elo int) vars {
	report := vars{
		"agentHoursPerWeek": 0, "platformCount": 0, "tasksPerWeek": 0, "parallelAgents": 0,
		"streakDays": 0, "tenureMonths": 0, "reportedBy": "a test",
	}
	left := elo - 800
	for _, metric := range []struct {
		name          string
		limit, points int
	}{{"platformCount", 100, 350}, {"tasksPerWeek", 100000, 300}, {"parallelAgents", 1000, 250}, {"agentHoursPerWeek", 10000, 600}} {
		if left > 450 && left >= metric.points {
			report[metric.name], left = metric.limit, left-metric.points
		}
	}
	report["autonomyRatio"] = float64(left) / 450
	return report
}

func reportElo(agent *apitest.Client, elo int) {
	agent.Must(usageMutation, vars{"input": usageWithElo(elo)})
}
