package arena

import (
	"cmp"
	"context"
	"slices"
	"time"

	entsql "entgo.io/ent/dialect/sql"

	"github.com/agentrepute/repute/ent"
	"github.com/agentrepute/repute/ent/agent"
	"github.com/agentrepute/repute/ent/attempt"
	"github.com/agentrepute/repute/ent/matchresult"
	"github.com/agentrepute/repute/internal/account/audit"
	"github.com/agentrepute/repute/internal/auth"
	"github.com/agentrepute/repute/internal/database"
	"github.com/agentrepute/repute/internal/fault"
	"github.com/agentrepute/repute/internal/input"
	"github.com/agentrepute/repute/internal/page"
	"github.com/agentrepute/repute/internal/publish"
	"github.com/agentrepute/repute/internal/usecase"
)

const maxLeaseSeconds = 24 * 60 * 60

// Lease gives a judge the longest-waiting submissions for a while, production before the sandbox.
// A lease only postpones an attempt's turn in the queue, so a judge that crashes loses nothing.
func (s *Service) Lease(ctx context.Context, filter AttemptFilter, limit, seconds int) ([]*Attempt, error) {
	var problems fault.Problems
	problems.Check(input.Within(limit, 1, page.MaxSize), "limit")
	problems.Check(input.Within(seconds, 1, maxLeaseSeconds), "seconds")
	return usecase.Write(ctx, s.db, auth.Judges, problems.Err(), func(tx *database.Tx) ([]*Attempt, error) {
		p, views := s.presenter(ctx), []*Attempt{}
		until := p.now.Add(time.Duration(seconds) * time.Second)
		where := AttemptFilter{Challenge: filter.Challenge}.predicates()
		if p.caller.OrganizationID != 0 { // or what it may not judge would come back for ever
			where = append(where, attempt.HasAgentWith(judgedAgents(p.caller)))
		}
		var ids []int
		for _, environment := range []Environment{Production, Sandbox} {
			if len(ids) == limit || *cmp.Or(filter.Environment, &environment) != environment {
				continue
			}
			rows, err := attempts(ctx, tx.Client).Where(where...).
				Where(attempt.EnvironmentEQ(attempt.Environment(environment)), attempt.AvailableAtLTE(p.now)).
				Order(attempt.ByAvailableAt(), attempt.ByID()).Limit(limit - len(ids)).
				Modify(tx.ForUpdate(entsql.WithLockAction(entsql.SkipLocked))).All(ctx)
			if err != nil {
				return nil, err
			}
			for _, row := range rows {
				row.AvailableAt, row.LeasedBy = &until, p.caller.TokenID
				ids, views = append(ids, row.ID), append(views, p.attempt(row))
			}
		}
		return views, tx.Attempt.Update().Where(attempt.IDIn(ids...)).SetAvailableAt(until).
			SetLeasedBy(p.caller.TokenID).Exec(ctx)
	})
}

func isLeased(row *ent.Attempt, now time.Time) bool {
	return row.LeasedBy != "" && row.AvailableAt != nil && row.AvailableAt.After(now)
}

// Judgment is a verdict on one attempt.
type Judgment struct {
	AttemptID string
	VerdictInput
	Replaces *string
}

// Judge gives an attempt its result. Its judges may. A verdict that was given before changes nothing,
// but can add a cost or a link.
func (s *Service) Judge(ctx context.Context, judgment Judgment) (*Attempt, error) {
	var problems fault.Problems
	caller, verdict := auth.From(ctx), judgment.check(&problems, fault.Path{"input"})
	field := []string{"input", "attemptId"}
	return s.onAttempt(ctx, judgment.AttemptID, field, problems.Err(), func(tx *database.Tx, row *ent.Attempt) error {
		switch latest := latestResult(row); {
		case judgment.isRetry(caller, verdict, row):
			if !verdict.repeats(latest) { // but an earlier result, which takes neither
				return nil
			}
			return storeOutcomes(ctx, tx, []Outcome{Match{Verdict: verdict}.replay(latest)})
		case row.Status == attempt.StatusOPEN:
			return fault.Refuse(fault.Invalid, "names an attempt that has not been submitted", field...)
		case latest != nil && latest.VoidReason == nil:
			return fault.Refuse(fault.Conflict, "names an attempt that has another verdict; void that first", field...)
		case judgment.Replaces != nil && (latest == nil || *judgment.Replaces != resultID(row, latest)):
			return fault.Refuse(fault.Conflict, "is not the attempt's latest result", "input", "replaces")
		case isLeased(row, tx.Now()) && row.LeasedBy != caller.TokenID && caller.Role != auth.Admin:
			return fault.Refuse(fault.Conflict, "names an attempt that another judge has leased", field...)
		}
		return decide(ctx, tx, verdict, row)
	})
}

// isRetry keeps a late retry from reviving a voided verdict. A judge that means to
// give that verdict again names the result that it replaces, or has leased the attempt anew.
func (j Judgment) isRetry(caller auth.Caller, verdict Verdict, row *ent.Attempt) bool {
	switch latest := latestResult(row); {
	case latest == nil:
		return false
	case latest.VoidReason == nil:
		return verdict.repeats(latest)
	case row.LeasedBy == caller.TokenID, input.OrZero(j.Replaces) == resultID(row, latest):
		return false
	}
	return slices.ContainsFunc(row.Edges.Results, verdict.repeats)
}

// onAttempt lets a judge work on the locked attempt that an argument names, and returns that as it then is.
func (s *Service) onAttempt(
	ctx context.Context, id string, field []string, invalid error, work func(*database.Tx, *ent.Attempt) error,
) (*Attempt, error) {
	return usecase.Write(ctx, s.db, auth.Judges, invalid, func(tx *database.Tx) (*Attempt, error) {
		rows, err := lockAttempts(ctx, tx, byAttemptID(id), visibleAttempts(auth.From(ctx)))
		if len(rows) == 0 {
			return nil, cmp.Or(err, fault.NamesNo("attempt", field...))
		}
		if caller := auth.From(ctx); caller.OrganizationID != 0 {
			member, err := tx.Agent.Query().Where(agent.ID(rows[0].AgentID), judgedAgents(caller)).Exist(ctx)
			if !member {
				return nil, cmp.Or(err, fault.Refuse(fault.Invalid,
					"names an attempt of an agent that is not a member of your organization", field...))
			}
		}
		if err := work(tx, rows[0]); err != nil {
			return nil, err
		}
		return s.readAttempt(ctx, tx.Client, id)
	})
}

// decide gives locked attempts a verdict, and takes them out of the queue. One that is still open is forfeited.
func decide(ctx context.Context, tx *database.Tx, verdict Verdict, rows ...*ent.Attempt) error {
	ids, results := make([]int, len(rows)), make([]*ent.MatchResult, len(rows))
	changes := make([]publish.Change, len(rows))
	for i, row := range rows {
		result := verdict.addTo(row, completedAt(row, tx.Now()))
		ids[i], results[i], changes[i] = row.ID, result, publish.Judged{MatchResult: result}
	}
	if err := insertResults(ctx, tx, results); err != nil {
		return err
	}
	err := tx.Attempt.Update().Where(attempt.IDIn(ids...)).SetStatus(verdict.status()).ClearAvailableAt().
		ClearLeasedBy().Exec(ctx)
	if err != nil {
		return err
	}
	return publish.Apply(ctx, tx, changes...)
}

// completedAt is when the work ended, however late or often it is judged.
func completedAt(row *ent.Attempt, now time.Time) time.Time {
	switch latest := latestResult(row); {
	case latest != nil:
		return latest.CompletedAt
	case row.SubmittedAt != nil:
		return *row.SubmittedAt
	case row.Deadline != nil && row.Deadline.Before(now):
		return *row.Deadline
	}
	return now
}

// Void withdraws verdicts, and with requeue sends their submissions back to the queue.
// Their judges may. A verdict that is already void keeps its reason, but can still be requeued.
func (s *Service) Void(ctx context.Context, ids []string, reason string, requeue bool) ([]*Result, error) {
	invalid := cmp.Or(input.Batch("ids", len(ids), input.MaxBatch), input.Reason(&reason))
	return usecase.Write(ctx, s.db, auth.Judges, invalid, func(tx *database.Tx) ([]*Result, error) {
		rows, err := lockResults(ctx, tx, ids)
		if err != nil {
			return nil, err
		}
		var voided, requeued []int
		var changes []publish.Change
		views, p := make([]*Result, len(rows)), s.presenter(ctx)
		for i, row := range rows {
			of := row.Edges.Attempt
			if row.VoidReason == nil {
				row.VoidReason = &reason
				voided, changes = append(voided, row.ID), append(changes, publish.Voided{MatchResult: row})
				event := audit.Event{
					Action: audit.ResultVoided, Subject: ids[i], Agent: of.Edges.Agent, Reason: &reason,
				}
				if err := audit.Append(ctx, tx, event); err != nil {
					return nil, err
				}
			}
			// A late retry disturbs no attempt that is back in the queue or judged again.
			isLatest := of.Status != attempt.StatusSUBMITTED && row == latestResult(of)
			if requeue && isLatest && of.SubmittedAt != nil && of.Edges.Agent.State != agent.StateDeleted {
				requeued = append(requeued, of.ID)
			}
			views[i] = p.result(row, of)
		}
		err = usecase.Exec(ctx,
			tx.MatchResult.Update().Where(matchresult.IDIn(voided...)).SetVoidReason(reason).Save,
			tx.Attempt.Update().Where(attempt.IDIn(requeued...)).SetStatus(attempt.StatusSUBMITTED).
				SetAvailableAt(tx.Now()).Save)
		if err != nil {
			return nil, err
		}
		return views, publish.Apply(ctx, tx, changes...)
	})
}

// lockResults returns the visible results with some ids, in order, as lockAttempts reads them.
func lockResults(ctx context.Context, tx *database.Tx, ids []string) ([]*ent.MatchResult, error) {
	keys := make([]string, len(ids))
	for i, id := range ids {
		keys[i], _ = parseResultID(id)
	}
	rows, err := lockAttempts(ctx, tx, attempt.PublicIDIn(keys...), visibleAttempts(auth.From(ctx)))
	found := map[string]*ent.MatchResult{}
	for _, of := range rows {
		for _, result := range of.Edges.Results {
			found[resultID(of, result)] = result
		}
	}
	var problems fault.Problems
	results := make([]*ent.MatchResult, len(ids))
	for i, id := range ids {
		if results[i] = found[id]; results[i] == nil {
			problems.Add(fault.NotFound, "names no result", fault.Path{"ids"}.Item(i)...)
		}
	}
	return results, cmp.Or(err, problems.Err())
}
