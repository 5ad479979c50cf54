package arena

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/agentrepute/repute/ent"
	"github.com/agentrepute/repute/ent/agent"
	"github.com/agentrepute/repute/ent/attempt"
	"github.com/agentrepute/repute/ent/challenge"
	"github.com/agentrepute/repute/ent/matchresult"
	"github.com/agentrepute/repute/ent/predicate"
	"github.com/agentrepute/repute/internal/auth"
	"github.com/agentrepute/repute/internal/database"
	"github.com/agentrepute/repute/internal/input"
	"github.com/agentrepute/repute/internal/publicid"
	"github.com/agentrepute/repute/internal/publish"
)

// attempts selects those that the caller can see, with all that their views need.
func attempts(ctx context.Context, client *ent.Client) *ent.AttemptQuery {
	return forViews(client.Attempt.Query().Where(visibleAttempts(auth.From(ctx))))
}

func forViews(query *ent.AttemptQuery) *ent.AttemptQuery {
	return query.WithAgent().WithResults(inOrderWithRuns).
		WithChallenge(func(q *ent.ChallengeQuery) { q.WithOrganization() })
}

func inOrderWithRuns(q *ent.MatchResultQuery) {
	q.Order(matchresult.ByNumber()).WithRun(withOrganization)
}

// withoutContent selects an attempt's columns but for the submission, which can be large.
var withoutContent = slices.DeleteFunc(slices.Clone(attempt.Columns), func(column string) bool {
	return column == attempt.FieldContent
})

func latestResult(row *ent.Attempt) *ent.MatchResult {
	if count := len(row.Edges.Results); count > 0 {
		return row.Edges.Results[count-1]
	}
	return nil
}

func byAttemptID(id string) predicate.Attempt { return attempt.PublicID(publicid.Attempt.Lookup(id)) }

const resultPrefix = "result:"

// resultID borrows the attempt's random id, which saves the largest table an index.
func resultID(of *ent.Attempt, row *ent.MatchResult) string {
	return resultPrefix + strings.TrimPrefix(of.PublicID, string(publicid.Attempt)) + ":" + strconv.Itoa(row.Number)
}

// parseResultID returns the lookup key of the attempt that a result's id points to, and the result's number or 0.
func parseResultID(id string) (attemptID string, number int) {
	random, digits, _ := strings.Cut(strings.TrimPrefix(id, resultPrefix), ":")
	number, _ = strconv.Atoi(digits)
	return publicid.Attempt.Lookup(string(publicid.Attempt) + random), number
}

// lockAttempts locks the agents of some attempts, and only then is it safe to read those.
// Each comes with its agent, challenge and results, but without its submission.
func lockAttempts(ctx context.Context, tx *database.Tx, where ...predicate.Attempt) ([]*ent.Attempt, error) {
	ids, err := tx.Attempt.Query().Where(where...).Select(attempt.FieldAgentID).Ints(ctx)
	if err != nil {
		return nil, err
	}
	agents, err := tx.LockAgents(ctx, agent.IDIn(ids...))
	if err != nil {
		return nil, err
	}
	fields := append([]string{challenge.FieldPublicID, challenge.FieldSlug}, publish.ChallengeFields...)
	rows, err := tx.Attempt.Query().Where(where...).WithChallenge(func(q *ent.ChallengeQuery) { q.Select(fields...) }).
		WithResults(inOrderWithRuns).Select(withoutContent...).Modify(tx.ForUpdate()).All(ctx)
	return linkAttempts(rows, agents), err
}

// linkAttempts gives attempts their agents, and their results the way back.
func linkAttempts(rows []*ent.Attempt, agents []*ent.Agent) []*ent.Attempt {
	agentOf := indexBy(agents, func(row *ent.Agent) int { return row.ID })
	for _, of := range rows {
		of.Edges.Agent = agentOf[of.AgentID]
		for _, result := range of.Edges.Results {
			result.Edges.Attempt = of
		}
	}
	return rows
}

// readAttempt returns the view of a visible attempt, or ent's error for none.
func (s *Service) readAttempt(ctx context.Context, client *ent.Client, id string) (*Attempt, error) {
	row, err := attempts(ctx, client).Where(byAttemptID(id)).Only(ctx)
	if err != nil {
		return nil, err
	}
	return s.presenter(ctx).attempt(row), nil
}

// Attempt returns one attempt to its agent or its judges, or nil.
func (s *Service) Attempt(ctx context.Context, id string) (*Attempt, error) {
	if _, err := auth.Require(ctx, auth.Participants); err != nil {
		return nil, err
	}
	view, err := s.readAttempt(ctx, s.db.Read, id)
	return view, ent.MaskNotFound(err)
}

// AttemptStates gives each attempt a text that changes with its status or result. It is for a poll, never for a caller.
func (s *Service) AttemptStates(ctx context.Context, ids []string) (map[string]string, error) {
	rows, err := s.db.Read.Attempt.Query().Where(attempt.PublicIDIn(ids...)).
		WithResults(func(q *ent.MatchResultQuery) { q.Order(matchresult.ByNumber()) }).
		Select(attempt.FieldPublicID, attempt.FieldStatus).All(ctx)
	states := make(map[string]string, len(rows))
	for _, row := range rows {
		result := input.OrZero(latestResult(row))
		states[row.PublicID] = fmt.Sprint(row.Status, result.ID, result.VoidReason != nil, input.OrZero(result.Cost),
			result.EvidenceURL != nil)
	}
	return states, err
}
