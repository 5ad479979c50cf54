package arena

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/agentrepute/repute/ent"
	"github.com/agentrepute/repute/ent/challenge"
	"github.com/agentrepute/repute/internal/account"
	"github.com/agentrepute/repute/internal/auth"
	"github.com/agentrepute/repute/internal/database"
	"github.com/agentrepute/repute/internal/fault"
	"github.com/agentrepute/repute/internal/input"
)

// MatchInput is a match that was run elsewhere, as a judge sends it.
type MatchInput struct {
	Agent, Challenge, Key string
	Environment           Environment
	CompletedAt           *time.Time
	Run                   *string
	VerdictInput

	verdict Verdict // once it is checked
}

// sender is what single results must have in common to share a transaction.
type sender struct {
	auth.Caller
	run string
}

// RecordResults stores finished matches, all or none, and returns their results in order. Their judges may.
func (s *Service) RecordResults(ctx context.Context, inputs []*MatchInput) ([]*Result, error) {
	caller, err := auth.Require(ctx, auth.Judges)
	if err != nil {
		return nil, err
	}
	if err := input.Batch("inputs", len(inputs), input.MaxBatch); err != nil {
		return nil, err
	}
	var problems fault.Problems
	now := s.db.Now()
	for i, in := range inputs {
		at := inputsPath.Item(i)
		problems.Check(input.Required(&in.Key, input.MaxKey), at.To("key")...)
		problems.Check(input.Optional(&in.Run, input.MaxName), at.To("run")...)
		problems.Check(input.CompletedAt(in.CompletedAt, now), at.To("completedAt")...)
		in.verdict = in.check(&problems, at)
	}
	if err := problems.Err(); err != nil {
		return nil, err
	}

	outcomes := make([]Outcome, 1)
	store := func(tx *database.Tx, inputs []*MatchInput) ([]Outcome, error) { return record(ctx, tx, caller, inputs) }
	if len(inputs) == 1 {
		outcomes[0], err = s.singles.Write(ctx, s.db, sender{caller, input.OrZero(inputs[0].Run)}, inputs[0], store)
	} else {
		outcomes, err = database.Writing(ctx, s.db,
			func(tx *database.Tx) ([]Outcome, error) { return store(tx, inputs) })
	}
	if err != nil {
		return nil, err
	}
	p := s.presenter(ctx)
	return collect(outcomes, func(o Outcome) *Result { return p.result(o.Result, o.Result.Edges.Attempt) }), nil
}

func record(ctx context.Context, tx *database.Tx, caller auth.Caller, inputs []*MatchInput) ([]Outcome, error) {
	matches, err := resolveNames(ctx, tx, caller, inputs)
	if err != nil {
		return nil, err
	}
	outcomes, err := CompareMatches(ctx, tx.Client, matches, tx.Now())
	if err := cmp.Or(refuseConflicts(outcomes), err); err != nil {
		return nil, err
	}
	if err := joinRuns(ctx, tx, inputs, outcomes); err != nil {
		return nil, err
	}
	return outcomes, storeOutcomes(ctx, tx, outcomes)
}

const tryAgainLater = "is still being deleted; try again when pendingJobCount is 0"

func refuseConflicts(outcomes []Outcome) error {
	var problems fault.Problems
	for i, outcome := range outcomes {
		if outcome.Kind != Conflict {
			continue
		}
		why := "was used for another result of this agent at this challenge"
		if beingDeleted(outcome.Result.Edges.Attempt) {
			// It may be a run that the caller's pendingJobCount leaves out.
			why = "was used in a run that is still being deleted; try again when that is done"
		}
		problems.Add(fault.Conflict, why, inputsPath.Item(i).To("key")...)
	}
	return problems.Err()
}

// joinRuns puts the fresh results and added costs in the runs that they name.
// A replay stays in its first run, and makes no other.
func joinRuns(ctx context.Context, tx *database.Tx, inputs []*MatchInput, outcomes []Outcome) error {
	joining := map[string][]int{} // indexes, by the run's name
	for i, outcome := range outcomes {
		if name := inputs[i].Run; name != nil && outcome.Kind != Replay {
			joining[*name] = append(joining[*name], i)
		}
	}
	runs := map[int]*ent.Run{} // by id
	// In order, so that two batches that create the same runs cannot deadlock.
	for _, name := range slices.Sorted(maps.Keys(joining)) {
		row, err := EnsureRun(ctx, tx, RunKey{Name: name, OrganizationID: auth.From(ctx).OrganizationID})
		if err == nil && row.OrganizationID != 0 {
			row.Edges.Organization, err = tx.Organization.Get(ctx, row.OrganizationID)
		}
		if errors.Is(err, ErrRunBeingDeleted) {
			return fault.Refuse(fault.Conflict, "names a run that "+tryAgainLater,
				inputsPath.Item(joining[name][0]).To("run")...)
		} else if err != nil {
			return err
		}
		runs[row.ID] = row
		for _, i := range joining[name] {
			if result := outcomes[i].Result; outcomes[i].Kind == AddsCost {
				result.CostRunID = &row.ID
			} else {
				result.RunID, result.Edges.Run = &row.ID, row
				row.ResultCount++
			}
		}
	}
	// So that all results show the same count.
	for _, outcome := range outcomes {
		if in := &outcome.Result.Edges.Run; *in != nil {
			*in = cmp.Or(runs[(*in).ID], *in)
		}
	}
	return nil
}

// resolveNames returns the inputs as matches, with their challenges and agents locked.
func resolveNames(ctx context.Context, tx *database.Tx, caller auth.Caller, inputs []*MatchInput) ([]Match, error) {
	handles, slugs := make([]string, len(inputs)), make([]string, len(inputs))
	for i, in := range inputs {
		handles[i], slugs[i] = input.Key(in.Agent), input.Key(in.Challenge)
	}
	tasks, err := tx.Challenge.Query().Where(challenge.SlugKeyIn(slugs...), visibleChallenges(caller)).
		Order(challenge.ByID()).Modify(tx.ForKeyShare).All(ctx)
	if err != nil {
		return nil, err
	}
	agentOf, err := account.LockByHandles(ctx, tx, handles, account.Living, judgedAgents(caller))
	if err != nil {
		return nil, err
	}
	challengeOf := indexBy(tasks, func(row *ent.Challenge) string { return row.SlugKey })

	noAgent := "names no agent"
	if caller.OrganizationID != 0 {
		noAgent += " in your organization; add it with setOrganizationMember"
	}
	var problems fault.Problems
	matches := make([]Match, len(inputs))
	for i, in := range inputs {
		match := &matches[i]
		*match = Match{Environment: in.Environment, Key: in.Key, CompletedAt: in.CompletedAt, Verdict: in.verdict}
		match.Agent = agentOf[handles[i]]
		if match.Agent == nil {
			problems.Add(fault.NotFound, noAgent, inputsPath.Item(i).To("agent")...)
		}
		match.Challenge = challengeOf[slugs[i]]
		if match.Challenge == nil {
			problems.Add(fault.NotFound, "names no challenge", inputsPath.Item(i).To("challenge")...)
		} else if err := mayJudge(caller, match.Challenge); err != nil {
			return nil, err
		}
	}
	return matches, problems.Err()
}
