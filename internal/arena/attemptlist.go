package arena

import (
	"context"
	"slices"
	"strconv"

	"entgo.io/ent/dialect"
	entsql "entgo.io/ent/dialect/sql"

	"github.com/agentrepute/repute/ent"
	"github.com/agentrepute/repute/ent/agent"
	"github.com/agentrepute/repute/ent/attempt"
	"github.com/agentrepute/repute/ent/challenge"
	"github.com/agentrepute/repute/ent/matchresult"
	"github.com/agentrepute/repute/ent/predicate"
	"github.com/agentrepute/repute/ent/run"
	"github.com/agentrepute/repute/internal/account"
	"github.com/agentrepute/repute/internal/account/alias"
	"github.com/agentrepute/repute/internal/auth"
	"github.com/agentrepute/repute/internal/database"
	"github.com/agentrepute/repute/internal/input"
	"github.com/agentrepute/repute/internal/page"
	"github.com/agentrepute/repute/internal/publicid"
	"github.com/agentrepute/repute/internal/usecase"
)

// AttemptFilter narrows the queue, or a list of attempts or results.
type AttemptFilter struct {
	Agent, Challenge *string
	Environment      *Environment
	Status           *Status
}

func (f AttemptFilter) predicates() (where []predicate.Attempt) {
	if f.Agent != nil {
		where = append(where, alias.Match(attempt.FieldAgentID, input.Key(*f.Agent)))
	}
	if f.Challenge != nil {
		where = append(where,
			database.RefersTo(attempt.FieldChallengeID, challenge.Table, challenge.SlugKey(input.Key(*f.Challenge))))
	}
	if f.Environment != nil {
		where = append(where, attempt.EnvironmentEQ(attempt.Environment(*f.Environment)))
	}
	if f.Status != nil {
		where = append(where, attempt.StatusEQ(attempt.Status(*f.Status)))
	}
	if f.inSandbox() {
		where = append(where, database.Literal("environment <> 'PRODUCTION'"))
	}
	if f.isUnjudged() {
		where = append(where, unjudged)
	}
	return where
}

var unjudged = database.Literal("status <> 'JUDGED'")

func (f AttemptFilter) inSandbox() bool { return input.OrZero(f.Environment) == Sandbox }

func (f AttemptFilter) isUnjudged() bool {
	return f.Status != nil && *f.Status != Status(attempt.StatusJUDGED)
}

// narrows reports whether the list is of one agent, owner, challenge or organization.
func (f AttemptFilter) narrows(caller auth.Caller) bool {
	return f.Agent != nil || f.Challenge != nil || caller.OrganizationID != 0 || caller.OwnerID != 0
}

// Attempts lists the attempts that a judge can see, newest first.
func (s *Service) Attempts(
	ctx context.Context, filter AttemptFilter, request page.Request,
) (*page.Connection[*Attempt], error) {
	return s.listAttempts(ctx, auth.Judges, filter, request)
}

// OwnAttempts lists the attempts of the caller's agents, newest first.
func (s *Service) OwnAttempts(
	ctx context.Context, filter AttemptFilter, request page.Request,
) (*page.Connection[*Attempt], error) {
	return s.listAttempts(ctx, auth.AgentsAndOwners, filter, request)
}

func (s *Service) listAttempts(
	ctx context.Context, rule auth.Rule, filter AttemptFilter, request page.Request,
) (*page.Connection[*Attempt], error) {
	p := s.presenter(ctx)
	read := func(window page.Window) ([]*ent.Attempt, error) {
		before, err := usecase.RowID(ctx, window, attempts(ctx, s.db.Read).Where(byAttemptID(window.After)).OnlyID)
		if err != nil {
			return nil, err
		}
		query := attempts(ctx, s.db.Read).Where(filter.predicates()...)
		ofAgents := filter.Agent != nil || p.caller.OwnerID != 0
		if ofAgents && filter.Challenge == nil && !filter.isUnjudged() { // which have smaller indexes
			newest, err := s.newestOfAgents(ctx, filter, before, window.Limit())
			if err != nil {
				return nil, err
			}
			query = forViews(s.db.Read.Attempt.Query().Where(newest))
		}
		return query.Modify(usecase.NewestFirst(window, before, filter.narrows(p.caller))).All(ctx)
	}
	return usecase.List(ctx, rule, "attempts", request, read, func(row *ent.Attempt) (string, *Attempt) {
		return row.PublicID, p.attempt(row)
	})
}

// newestOfAgents matches a page of visible attempts for each agent of a list, by one index range each.
func (s *Service) newestOfAgents(ctx context.Context, f AttemptFilter, before, limit int) (predicate.Attempt, error) {
	caller, agents := auth.From(ctx), s.db.Read.Agent.Query()
	if f.Agent != nil {
		agents.Where(alias.Match(agent.FieldID, input.Key(*f.Agent)))
	}
	if !caller.Judges() {
		agents.Where(account.Own(caller, agent.FieldID))
	}
	ids, err := agents.IDs(ctx)
	f.Agent = nil // or the planner would start from that condition
	where := attempt.And(append(f.predicates(), visibleOfAgent(caller))...)
	return func(s *entsql.Selector) {
		build := entsql.Dialect(s.Dialect())
		pages := build.SelectExpr(entsql.Raw("0")) // no row has this id
		for _, id := range ids {
			own := build.Select(attempt.FieldID).From(build.Table(attempt.Table)).
				OrderBy(entsql.Desc(attempt.FieldAgentID), entsql.Desc(attempt.FieldID)).Limit(limit)
			attempt.And(below(attempt.FieldAgentID, id, before), where)(own)
			pages.UnionAll(build.Select(attempt.FieldID).From(own.As("own")))
		}
		s.Where(entsql.In(s.C(attempt.FieldID), pages))
	}, err
}

// below matches the rows with a value in a column, below an id, through the index on the two.
// Order them by that column first. Given an equality, PostgreSQL would rather walk the whole
// table by id. Given a pair, SQLite would seek by the column alone.
func below(column string, value, before int) func(*entsql.Selector) {
	return func(s *entsql.Selector) {
		if s.Dialect() == dialect.SQLite {
			s.Where(entsql.EQ(s.C(column), value)).Where(entsql.LT(s.C("id"), before))
		} else {
			s.Where(entsql.GTE(s.C(column), value)).Where(entsql.CompositeLT(s.Columns(column, "id"), value, before))
		}
	}
}

// ResultFilter narrows a list of results.
type ResultFilter struct {
	AttemptFilter
	RunID  *string
	Voided *bool
}

// Results lists the verdicts that a judge can see, latest first.
func (s *Service) Results(
	ctx context.Context, filter ResultFilter, request page.Request,
) (*page.Connection[*Result], error) {
	p := s.presenter(ctx)
	read := func(window page.Window) ([]*ent.MatchResult, error) { return s.readResults(ctx, filter, window) }
	return usecase.List(ctx, auth.Judges, "results", request, read, func(row *ent.MatchResult) (string, *Result) {
		view := p.result(row, row.Edges.Attempt)
		return view.ID, view
	})
}

func (s *Service) readResults(ctx context.Context, filter ResultFilter, w page.Window) ([]*ent.MatchResult, error) {
	caller := auth.From(ctx)
	attemptID, number := parseResultID(w.After)
	last := s.db.Read.Attempt.Query().Where(attempt.PublicID(attemptID), visibleAttempts(caller)).
		QueryResults().Where(matchresult.Number(number))
	before, err := usecase.RowID(ctx, w, last.OnlyID)
	if err != nil {
		return nil, err
	}

	query, rest := s.db.Read.MatchResult.Query(), filter.AttemptFilter
	ofAgent := filter.Agent != nil && filter.Challenge == nil // which has a smaller index
	if ofAgent {
		id, err := s.db.Read.Agent.Query().Where(alias.Match(agent.FieldID, input.Key(*filter.Agent))).OnlyID(ctx)
		if err != nil {
			return nil, ent.MaskNotFound(err)
		}
		query.Where(below(matchresult.FieldAgentID, id, before)).Order(ent.Desc(matchresult.FieldAgentID))
		rest.Agent = nil // or the planner would start from that condition
	}
	where := append(rest.predicates(), visibleAttempts(caller))
	narrowed := !ofAgent && (filter.narrows(caller) || filter.inSandbox())
	if narrowed {
		query.Where(database.RefersTo(matchresult.FieldAttemptID, attempt.Table, where...))
	} else if filter.Environment != nil || caller.OrganizationID != 0 {
		query.Where(matchresult.HasAttemptWith(where...))
	}
	if filter.Voided != nil && *filter.Voided {
		query.Where(matchresult.VoidReasonNotNil())
	} else if filter.Voided != nil {
		query.Where(matchresult.VoidReasonIsNil())
	}
	if filter.RunID != nil {
		id, err := s.db.Read.Run.Query().
			Where(run.PublicID(publicid.Run.Lookup(*filter.RunID)), run.Deleted(false), visibleRuns(caller)).OnlyID(ctx)
		if err != nil {
			return nil, ent.MaskNotFound(err)
		}
		if narrowed || ofAgent { // another index picks the rows
			query.Where(database.Literal("run_id + 0 = " + strconv.Itoa(id)))
		} else {
			query.Where(below(matchresult.FieldRunID, id, before)).Order(ent.Desc(matchresult.FieldRunID))
		}
	}
	rows, err := query.
		WithAttempt(func(q *ent.AttemptQuery) { q.WithAgent().WithChallenge().Select(withoutContent...) }).
		WithRun(withOrganization).Modify(usecase.NewestFirst(w, before, narrowed)).All(ctx)
	if slices.ContainsFunc(rows, func(row *ent.MatchResult) bool { return row.Edges.Attempt == nil }) {
		return s.readResults(ctx, filter, w) // an agent or a run was erased between the statements
	}
	return rows, err
}
