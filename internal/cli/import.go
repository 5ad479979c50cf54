package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/term"

	"github.com/agentrepute/repute/internal/database"
	"github.com/agentrepute/repute/internal/importer"
	"github.com/agentrepute/repute/internal/importer/cell"
	"github.com/agentrepute/repute/internal/importer/harness"
	"github.com/agentrepute/repute/internal/input"
)

type importCommand struct {
	Paths []string `arg:"" name:"path" sep:"none" help:"A harness's output, or a table in CSV, TSV, JSON, JSON Lines, Markdown or .xlsx. Each may be gzipped, a folder, or - for standard input. A table's columns: agent, challenge, category, score, and optionally completed_at, cost_usd, key, environment, organization, model_name, framework, version."`
	databaseFlag
	Suite  *string `placeholder:"SLUG" help:"Create this suite from the files' challenges if it is new, and report how each agent covers it."`
	DryRun bool    `help:"Check the files and report what would happen, but store nothing."`
	Strict bool    `help:"Store nothing if there is a warning."`

	Format   *string  `group:"Reading the file" enum:"inspect,harbor,terminal-bench,swe-bench,lm-eval,junit,tau-bench,openhands" placeholder:"NAME" help:"Read only this harness's files: ${enum}."`
	Sheet    string   `group:"Reading the file" placeholder:"NAME" help:"The sheet of a workbook that has several."`
	Wide     bool     `group:"Reading the file" help:"Read a table that has a column for each task."`
	Where    []string `group:"Reading the file" sep:"none" placeholder:"COLUMN=VALUE" help:"Read only the rows with this value. Repeat it for more values or columns."`
	Values   []string `group:"Reading the file" placeholder:"TEXT=SCORE" help:"What grades mean, as in C=100,I=0,E=errored."`
	Map      []string `group:"Reading the file" sep:"none" placeholder:"FIELD=COLUMN" help:"Read a field from another column, as in score=reward."`
	Set      []string `group:"Reading the file" sep:"none" placeholder:"FIELD=TEXT" help:"Give a field a value, in which {COLUMN} stands for a cell, as in 'challenge=airline/{task_id}'."`
	Ignore   []string `group:"Reading the file" sep:"none" placeholder:"COLUMN" help:"Pass over a column."`
	Rows     string   `group:"Reading the file" placeholder:"KEY" help:"The JSON key that holds the rows."`
	Encoding string   `group:"Reading the file" placeholder:"NAME" help:"The encoding, if it is not Unicode or Windows-1252."`

	RunName   string            `group:"Settling doubts" name:"run" placeholder:"NAME" help:"Name this run, to tell it from an earlier one with the same rows."`
	Missing   *importer.Missing `group:"Settling doubts" enum:"zero,errored" placeholder:"zero|errored" help:"What a blank score means: that the agent failed, or that the harness did."`
	Scale     *float64          `group:"Settling doubts" placeholder:"N" help:"The highest possible score, such as 1 or 100."`
	DateOrder *cell.DateOrder   `group:"Settling doubts" enum:"dmy,mdy" placeholder:"dmy|mdy" help:"Whether 03/04/2026 starts with the day or the month."`
	Totals    *importer.Totals  `group:"Settling doubts" enum:"skip,keep" placeholder:"skip|keep" help:"What to do with rows labelled Total, Average or the like."`
	Attach    bool              `group:"Settling doubts" help:"Allow results for handles that were registered through the API."`
}

func (c *importCommand) Validate() error {
	if c.Scale != nil && *c.Scale == 0 {
		return errors.New("--scale must be above 0")
	}
	return nil
}

func (c *importCommand) Run(ctx context.Context, streams Streams) error {
	for _, path := range c.Paths { // before a mistyped name creates a database
		if _, err := os.Stat(path); err != nil && path != "-" {
			return err
		}
	}
	target, notices := c.databaseFlag, streams.Err
	if c.DryRun && c.isNew() { // an empty stand-in gives the same report
		folder, err := os.MkdirTemp("", "repute-import-")
		if err != nil {
			return err
		}
		defer func() { _ = os.RemoveAll(folder) }()
		target.Database, notices = filepath.Join(folder, defaultDatabase), io.Discard
		fmt.Fprintf(streams.Err, "Would create the database %s.\n", c.Database)
	}
	return target.withNew(ctx, notices, func(ctx context.Context, db *database.DB) error {
		progress, erase := progressOn(streams.Err)
		report, err := importer.Import(ctx, db, c.Paths, importer.Options{
			Stdin: streams.In, Format: harness.Named(input.OrZero(c.Format)), Sheet: c.Sheet, Wide: c.Wide, Where: c.Where, Values: c.Values, Strict: c.Strict,
			Rows: c.Rows, Encoding: c.Encoding, Map: c.Map, Set: c.Set, Ignore: c.Ignore, Run: c.RunName,
			Scale: input.OrZero(c.Scale), DateOrder: input.OrZero(c.DateOrder), Missing: input.OrZero(c.Missing), Totals: input.OrZero(c.Totals),
			Attach: c.Attach, Suite: c.Suite, DryRun: c.DryRun, Progress: progress,
		})
		erase()
		if err != nil {
			return explainImport(ctx, err, report)
		}
		printImport(streams.Out, report, c.DryRun)
		printWarnings(streams.Err, report, c.Database != defaultDatabase)
		return nil
	})
}

// explainImport says where a failure leaves the database, and how to go on.
func explainImport(ctx context.Context, err error, report importer.Report) error {
	var stored []string
	if report.New > 0 {
		stored = append(stored, counted(report.New, "new row was", "new rows were")+" stored")
	}
	if report.CostsAdded > 0 {
		stored = append(stored, counted(report.CostsAdded, "cost was", "costs were")+" added")
	}
	if report.NewSuites > 0 {
		stored = append(stored, counted(report.NewSuites, "suite was", "suites were")+" created")
	}
	state := "nothing was stored"
	if stored != nil {
		state = strings.Join(stored, " and ") + " first"
	}
	subject := "this file"
	if report.Files != 1 {
		subject = "these files"
	}
	if refusal, ok := errors.AsType[*importer.Refusal](err); ok {
		return fmt.Errorf("cannot import %s; %s:\n  %s", subject, state, strings.ReplaceAll(refusal.Error(), "\n", "\n  "))
	}
	if ctx.Err() != nil {
		err = errors.New("interrupted")
	} else if stored == nil {
		return err
	}
	return fmt.Errorf("%w; %s; run the same command again to finish", err, state)
}

// progressOn keeps one line of a terminal up to date. Elsewhere it prints nothing.
func progressOn(out io.Writer) (show func(importer.Stage, int64, int64), erase func()) {
	if file, ok := out.(*os.File); !ok || !term.IsTerminal(int(file.Fd())) {
		return nil, func() {}
	}
	const width = len("Checking: 100%")
	var shown time.Time
	show = func(stage importer.Stage, done, total int64) {
		if time.Since(shown) > 100*time.Millisecond {
			shown = time.Now()
			fmt.Fprintf(out, "\r%-*s", width, fmt.Sprintf("%s: %d%%", stage, 100*done/total))
		}
	}
	return show, func() { fmt.Fprintf(out, "\r%*s\r", width, "") }
}
