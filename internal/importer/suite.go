package importer

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"

	"github.com/agentrepute/repute/ent"
	"github.com/agentrepute/repute/ent/agent"
	"github.com/agentrepute/repute/ent/suite"
	"github.com/agentrepute/repute/ent/suitemember"
	"github.com/agentrepute/repute/internal/arena"
	"github.com/agentrepute/repute/internal/fault"
	"github.com/agentrepute/repute/internal/importer/table"
	"github.com/agentrepute/repute/internal/input"
	"github.com/agentrepute/repute/internal/publish"
	"github.com/agentrepute/repute/scoring"
)

// createSuiteTables gives the spool the suite's challenges, and a view of the rows that a suite could count.
const createSuiteTables = `
	CREATE TABLE members (challenge PRIMARY KEY) WITHOUT ROWID;
	CREATE TABLE deleted (agent PRIMARY KEY) WITHOUT ROWID;
	CREATE VIEW countable AS SELECT agent, challenge, score FROM results
	WHERE public AND (key = '' OR number = 1) AND agent NOT IN deleted`

// A tie goes to the smaller number, since a missing trial is a 0.
const selectUsualTrials = `
	SELECT coalesce((
		SELECT trials FROM (SELECT count(*) AS trials FROM countable WHERE score IS NOT NULL GROUP BY agent, challenge)
		GROUP BY trials ORDER BY count(*) DESC, trials LIMIT 1), 1)`

// suiteJob is the part of an import that --suite asks for.
type suiteJob struct {
	*job
	slug  string
	rules scoring.SuiteRules
	draft *arena.SuiteInput // nil if the suite exists
}

func newSuiteInput(slug string, challenges []string, trials int) *arena.SuiteInput {
	return &arena.SuiteInput{
		Slug: slug, Challenges: challenges, Trials: trials,
		SuiteTerms: arena.SuiteTerms{MinCoverage: arena.DefaultMinCoverage, Published: true},
	}
}

// explainSuite rewords the API's problems, which name its arguments.
func explainSuite(slug string, err error) error {
	if problems, ok := errors.AsType[fault.Problems](err); ok {
		_, cause, _ := strings.Cut(problems[0].Message, " ")
		return &Refusal{Problems: []*table.Problem{fileProblem("--suite %s %s", table.Quote(slug), cause)}}
	}
	return err
}

// noteDeleted keeps out of the suite the challenges that only skipped rows name.
func (c *chunk) noteDeleted(ctx context.Context) error {
	for key, row := range c.agents {
		if row.State != agent.StateDeleted {
			continue
		}
		if _, err := c.spool.db.ExecContext(ctx, `REPLACE INTO deleted VALUES (?)`, key); err != nil {
			return spoolError(err)
		}
	}
	return nil
}

// planSuite finds the suite, or drafts it from the file. It writes only to the spool.
func (j *job) planSuite(ctx context.Context, slug string) (*suiteJob, error) {
	s := &suiteJob{job: j, slug: slug}
	row, err := s.find(ctx)
	var members []string
	if ent.IsNotFound(err) {
		members, err = s.draftFromFile(ctx)
	} else if err == nil {
		s.slug, s.rules = row.Slug, scoring.SuiteRules{Size: row.Size, Trials: row.Trials, MinCoverage: row.MinCoverage}
		members, err = j.db.Read.SuiteMember.Query().Where(suitemember.SuiteID(row.ID)).Select(suitemember.FieldSlugKey).Strings(ctx)
	}
	if err != nil {
		return nil, err
	}
	for _, key := range members {
		if _, err := j.spool.db.ExecContext(brief(ctx), `INSERT INTO members VALUES (?)`, key); err != nil {
			return nil, spoolError(err)
		}
	}
	return s, nil
}

func (s *suiteJob) isNew() bool { return s != nil && s.draft != nil }

func (s *suiteJob) find(ctx context.Context) (*ent.Suite, error) {
	return s.db.Read.Suite.Query().Where(suite.SlugKey(input.Key(s.slug)), suite.StateNEQ(suite.StateDeleted)).Only(ctx)
}

func (s *suiteJob) draftFromFile(ctx context.Context) (members []string, _ error) {
	var size, trials int
	err := s.spool.db.QueryRowContext(ctx, `SELECT count(DISTINCT challenge), (`+selectUsualTrials+`) FROM countable`).Scan(&size, &trials)
	if err != nil {
		return nil, err
	}
	if size < scoring.MinSuiteSize || size > scoring.MaxSuiteSize {
		return nil, &Refusal{Problems: []*table.Problem{fileProblem(
			"there is no suite %s, and a new one needs %d to %d public challenges with production rows; the file has %d",
			table.Quote(s.slug), scoring.MinSuiteSize, scoring.MaxSuiteSize, size)}}
	}
	members, err = collect(ctx, s.spool.db, func(rows *sql.Rows) (key string, err error) {
		err = rows.Scan(&key)
		return key, err
	}, `SELECT DISTINCT challenge FROM countable`)
	s.draft = newSuiteInput(s.slug, members, min(trials, scoring.MaxSuiteTrials))
	s.rules = scoring.SuiteRules{Size: size, Trials: s.draft.Trials, MinCoverage: s.draft.MinCoverage}
	return members, err
}

// create stores a drafted suite, whose challenges must exist by now.
func (s *suiteJob) create(ctx context.Context) error {
	// A deleted suite keeps its name until its job is done.
	if err := publish.FinishJobs(ctx, s.db); err != nil {
		return fmt.Errorf("finish the pending jobs: %w", err)
	}
	// An interruption must not leave it unknown whether the suite was stored.
	if _, err := arena.New(s.db).CreateSuite(context.WithoutCancel(ctx), *s.draft); err != nil {
		return fmt.Errorf("create the suite: %w", explainSuite(s.slug, err))
	}
	return nil
}
