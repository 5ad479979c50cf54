package arena

import (
	"context"
	"errors"
	"slices"
	"time"

	entsql "entgo.io/ent/dialect/sql"

	"github.com/agentrepute/repute/ent"
	"github.com/agentrepute/repute/ent/attempt"
	"github.com/agentrepute/repute/ent/matchresult"
	"github.com/agentrepute/repute/internal/database"
	"github.com/agentrepute/repute/internal/publicid"
	"github.com/agentrepute/repute/internal/publish"
)

// Match is a checked match with its retry key. The API and the importer both store these.
type Match struct {
	Agent       *ent.Agent // one pointer per agent
	NewAgent    bool       // the agent is new in this transaction, so nothing is stored under any key
	Challenge   *ent.Challenge
	Environment Environment
	Key         string
	CompletedAt *time.Time // nil is now, and matches any stored time
	Verdict
}

// OutcomeKind is how a match relates to what came before it.
type OutcomeKind int

// The kinds of outcome.
const (
	Fresh    OutcomeKind = iota
	Replay               // its key was used with the same content
	AddsCost             // a Replay, with a cost that the stored result lacks
	Conflict             // its key was used with other content
)

// Outcome is what becomes of a match. Result is the first one under its key, with its attempt.
type Outcome struct {
	Kind   OutcomeKind
	Result *ent.MatchResult
}

// ErrConflict means that nothing was stored because an Outcome is a Conflict.
var ErrConflict = errors.New("a key was used with other content")

type matchKey struct {
	challengeID, agentID int
	environment          Environment
	key                  string
}

func (m Match) key() matchKey { return matchKey{m.Challenge.ID, m.Agent.ID, m.Environment, m.Key} }

// CompareMatches sets each match against the stored ones and those before it in the list. It writes nothing.
func CompareMatches(ctx context.Context, client *ent.Client, matches []Match, now time.Time) ([]Outcome, error) {
	first, err := firstResults(ctx, client, matches)
	if err != nil {
		return nil, err
	}
	outcomes, newID := make([]Outcome, len(matches)), publicid.Attempt.Series()
	for i, match := range matches {
		result, seen := first[match.key()]
		switch {
		case !seen:
			result = match.draft(newID(), now)
			first[match.key()] = result
		case match.repeats(result) && (match.CompletedAt == nil || match.CompletedAt.Equal(result.CompletedAt)):
			outcomes[i].Kind = Replay
			if match.addsCost(result) {
				result.Cost = match.Cost
				if result.ID != 0 { // or else it is Fresh in this list
					outcomes[i].Kind = AddsCost
				}
			}
		default:
			outcomes[i].Kind = Conflict
		}
		result.Edges.Attempt.Edges = ent.AttemptEdges{Agent: match.Agent, Challenge: match.Challenge}
		outcomes[i].Result = result
	}
	return outcomes, nil
}

func (m Match) draft(id string, now time.Time) *ent.MatchResult {
	result := &ent.MatchResult{Number: 1, Score: m.Score, Lanes: m.Lanes, Cost: m.Cost, CompletedAt: now}
	if m.CompletedAt != nil {
		result.CompletedAt = *m.CompletedAt
	}
	result.Edges.Attempt = &ent.Attempt{
		PublicID: id, AgentID: m.Agent.ID, ChallengeID: m.Challenge.ID,
		Environment: attempt.Environment(m.Environment), Key: &m.Key, Status: m.status(), EnteredAt: now,
	}
	return result
}

// StoreMatches stores the new matches of locked agents and publishes them, so it is the transaction's last step.
func StoreMatches(ctx context.Context, tx *database.Tx, matches []Match) ([]Outcome, error) {
	outcomes, err := CompareMatches(ctx, tx.Client, matches, tx.Now())
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(outcomes, func(o Outcome) bool { return o.Kind == Conflict }) {
		return outcomes, ErrConflict
	}
	var fresh []*ent.MatchResult
	var changes []publish.Change
	for _, outcome := range outcomes {
		switch result := outcome.Result; outcome.Kind {
		case Fresh:
			fresh = append(fresh, result)
			changes = append(changes, publish.Entered{Attempt: result.Edges.Attempt}, publish.Judged{MatchResult: result})
		case AddsCost:
			more, err := storeCost(ctx, tx, result)
			if err != nil {
				return nil, err
			}
			changes = append(changes, more...)
		case Replay, Conflict:
		}
	}
	if err := insertAttempts(ctx, tx, fresh); err != nil {
		return nil, err
	}
	if err := insertResults(ctx, tx, fresh...); err != nil {
		return nil, err
	}
	return outcomes, publish.Apply(ctx, tx, changes...)
}

// insertAttempts stores the results' attempts, and points each result at its own.
func insertAttempts(ctx context.Context, tx *database.Tx, results []*ent.MatchResult) error {
	rows := make([][]any, len(results))
	for i, result := range results {
		a := result.Edges.Attempt
		rows[i] = []any{a.PublicID, a.AgentID, a.ChallengeID, string(a.Environment), *a.Key, string(a.Status), a.EnteredAt}
	}
	ids, err := tx.InsertForIDs(ctx, attempt.Table, []string{
		attempt.FieldPublicID, attempt.FieldAgentID, attempt.FieldChallengeID, attempt.FieldEnvironment,
		attempt.FieldKey, attempt.FieldStatus, attempt.FieldEnteredAt,
	}, rows)
	for i, id := range ids {
		results[i].AttemptID = id
	}
	return err
}

// firstResults returns the first result stored under each of the matches' keys, with its attempt.
func firstResults(ctx context.Context, client *ent.Client, matches []Match) (map[matchKey]*ent.MatchResult, error) {
	first := make(map[matchKey]*ent.MatchResult, len(matches))
	mayExist := slices.DeleteFunc(slices.Clone(matches), func(m Match) bool { return m.NewAgent })
	for chunk := range database.Batches(mayExist) {
		stored, err := client.Attempt.Query().Where(keyedAs(chunk)).
			WithResults(func(q *ent.MatchResultQuery) { q.Where(matchresult.Number(1)) }).All(ctx)
		if err != nil {
			return nil, err
		}
		for _, row := range stored {
			if len(row.Edges.Results) == 0 {
				continue // its agent is being erased, and this read holds no lock
			}
			result := row.Edges.Results[0]
			result.Edges.Attempt = row
			first[matchKey{row.ChallengeID, row.AgentID, Environment(row.Environment), *row.Key}] = result
		}
	}
	return first, nil
}

// keyedAs matches by the whole unique index, so that its cost does not depend on any agent's history.
func keyedAs(matches []Match) func(*entsql.Selector) {
	return func(s *entsql.Selector) {
		s.Where(entsql.P(func(b *entsql.Builder) {
			b.WriteString(s.C("id") + ` IN (SELECT (SELECT id FROM attempts AS a WHERE a.challenge_id = k.column1 AND a.agent_id = k.column2
				AND a.environment = k.column3 AND a.key = k.column4) FROM (VALUES `)
			for i, match := range matches {
				if i > 0 {
					b.Comma()
				}
				b.WriteString("(CAST(").Arg(match.Challenge.ID).WriteString(" AS bigint), CAST(").Arg(match.Agent.ID).
					WriteString(" AS bigint), ").Args(string(match.Environment), match.Key).WriteString(")")
			}
			b.WriteString(") AS k)")
		}))
	}
}
