package publish

import (
	"context"
	"maps"
	"slices"

	"github.com/agentrepute/repute/ent"
	"github.com/agentrepute/repute/ent/challenge"
	entsnapshot "github.com/agentrepute/repute/ent/snapshot"
	"github.com/agentrepute/repute/internal/database"
	"github.com/agentrepute/repute/scoring"
)

// agentsPerRead keeps each of the fit's statements short.
const agentsPerRead = 1000

// fitInput numbers agents and challenges in the order of their names, so that the order of arrival changes no figure.
type fitInput struct {
	agentIDs   []int
	challenges []*ent.Challenge
	categories []int
}

// readFitInput holds no lock. Whatever changes while it reads also requests another fit.
// The observations are returned apart, so that they can be freed as soon as the solver has its copy.
func readFitInput(ctx context.Context, client *ent.Client) (in fitInput, _ []scoring.Observation, err error) {
	in.agentIDs, err = client.Snapshot.Query().Where(entsnapshot.CompletionsGTE(scoring.Floor)).Order(entsnapshot.ByHandleKey()).IDs(ctx)
	if err != nil {
		return in, nil, err
	}
	in.challenges, err = client.Challenge.Query().Order(challenge.BySlugKey()).
		Select(challenge.FieldCategory, challenge.FieldOrganizationID, challenge.FieldDifficulty).All(ctx)
	if err != nil {
		return in, nil, err
	}
	agentNumbers, challengeNumbers, categoryNumbers := map[int]int32{}, map[int]int32{}, map[string]int{}
	for _, id := range in.agentIDs {
		agentNumbers[id] = int32(len(agentNumbers)) //nolint:gosec // far fewer than 2³¹
	}
	for i, row := range in.challenges {
		if _, known := categoryNumbers[row.Category]; !known {
			categoryNumbers[row.Category] = i
		}
		challengeNumbers[row.ID], in.categories = int32(i), append(in.categories, categoryNumbers[row.Category])
	}

	var parts [][]scoring.Observation // one growing slice would be copied many times
	var part []scoring.Observation
	var of ent.Attempt
	var sum, count float64
	observe := func() {
		agent, included := agentNumbers[of.AgentID]
		number, known := challengeNumbers[of.ChallengeID]
		if !included || !known {
			return
		}
		if of.Edges.Challenge = in.challenges[number]; eligible(&of) {
			part = append(part, scoring.Observation{Agent: agent, Challenge: number, Score: sum / count / 100})
		}
	}
	for ids := range slices.Chunk(slices.Sorted(maps.Keys(agentNumbers)), agentsPerRead) {
		err := database.EachRow(ctx, client, `
			SELECT a.agent_id, a.challenge_id, a.environment, sum(r.score), count(*)
			FROM attempts AS a JOIN match_results AS r ON r.attempt_id = a.id AND r.void_reason IS NULL
			WHERE a.agent_id BETWEEN $1 AND $2 AND r.score IS NOT NULL
			GROUP BY a.agent_id, a.challenge_id, a.environment`,
			[]any{ids[0], ids[len(ids)-1]}, []any{&of.AgentID, &of.ChallengeID, &of.Environment, &sum, &count}, observe)
		if err != nil {
			return in, nil, err
		}
		parts, part = append(parts, slices.Clone(part)), part[:0]
	}
	return in, slices.Concat(parts...), nil
}
