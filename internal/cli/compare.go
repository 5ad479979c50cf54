package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/alecthomas/kong"
	"github.com/go-json-experiment/json"

	"github.com/agentrepute/repute/internal/comparer"
	"github.com/agentrepute/repute/internal/importer/problem"
)

// errWorse is no failure, but has an exit status of its own.
var errWorse = errors.New("the candidate is significantly worse")

type compareCommand struct {
	Baseline       string `arg:"" help:"The earlier run: a harness's output, a table, or - for standard input."`
	Candidate      string `arg:"" help:"The new run. The flags for reading apply to both."`
	BaselineAgent  string `placeholder:"NAME" help:"The baseline's agent, if its files have several."`
	CandidateAgent string `placeholder:"NAME" help:"The candidate's agent, if its files have several."`
	JSON           bool   `help:"Print one JSON object, with every task that changed."`

	Layout  importLayout   `embed:"" group:"Reading the files"`
	Answers compareAnswers `embed:"" group:"Settling doubts"`
}

type compareAnswers struct {
	readingAnswers
	Run    string   `placeholder:"'{file}'" help:"Count each file in a folder as another trial."`
	Accept []string `enum:"${compareDoubts}" placeholder:"NAME" help:"Compare in spite of this kind of doubt: ${enum}."`
}

func (c *compareCommand) Validate() error { return c.Answers.check() }

func (c *compareCommand) Run(ctx context.Context, streams Streams, typed *kong.Context) error {
	options := c.Answers.options(c.Layout, c.Answers.Run, c.Answers.Accept)
	options.Stdin = streams.In
	baseline := comparer.Source{Path: c.Baseline, Agent: c.BaselineAgent}
	candidate := comparer.Source{Path: c.Candidate, Agent: c.CandidateAgent}
	comparison, err := comparer.Compare(ctx, baseline, candidate, options)
	if list, ok := errors.AsType[*problem.List](err); ok {
		return fmt.Errorf("cannot compare these runs:%s", describeProblems(list, typed))
	} else if ctx.Err() != nil {
		return errors.New("interrupted")
	} else if err != nil {
		return err
	}

	report := []byte(describeComparison(comparison))
	if c.JSON {
		if report, err = json.Marshal(comparison); err != nil {
			return err
		}
	}
	if err := streams.say("%s", report); err != nil || comparison.Verdict != comparer.Worse {
		return err
	}
	return errWorse
}
