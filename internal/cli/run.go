package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"text/tabwriter"
	"time"

	"github.com/agentrepute/repute/internal/arena"
	"github.com/agentrepute/repute/internal/database"
	"github.com/agentrepute/repute/internal/input"
	"github.com/agentrepute/repute/internal/page"
)

type runCommands struct {
	List   runList   `cmd:"" help:"List runs, newest first."`
	Delete runDelete `cmd:"" help:"Erase runs with their attempts and results, for good."`
}

type runList struct{ onDatabase }

func (c *runList) Run(ctx context.Context, db *database.DB, streams Streams) error {
	runs, err := allPages(func(request page.Request) (*page.Connection[*arena.Run], error) {
		return arena.New(db).Runs(ctx, request)
	})
	if err != nil {
		return err
	}
	table := tabwriter.NewWriter(streams.Out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "ID\tCREATED\tRESULTS\tORGANIZATION\tNAME")
	for _, run := range runs {
		fmt.Fprintf(table, "%s\t%s\t%d\t%s\t%q\n", run.ID, run.CreatedAt.UTC().Format(time.RFC3339), run.ResultCount,
			cmp.Or(input.OrZero(run.Organization).Slug, "-"), run.Name)
	}
	return table.Flush()
}

type runDelete struct {
	correction
	IDs []string `arg:"" name:"id" help:"The runs' ids, from repute run list or an import's report."`
}

func (c *runDelete) Run(ctx context.Context, db *database.DB, streams Streams) error {
	return correct(ctx, db, streams.Out, func(ctx context.Context) (report string, refused error) {
		for _, id := range c.IDs {
			if run, err := arena.New(db).DeleteRun(ctx, id, c.Reason); err != nil {
				refused = errors.Join(refused, fmt.Errorf("%q: %w", id, err))
			} else {
				results := counted(run.ResultCount, "result", "results")
				report += fmt.Sprintf("Deleted the run %q with %s.\n", run.Name, results)
			}
		}
		return report, refused
	})
}
