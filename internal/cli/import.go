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

	"github.com/agentrepute/repute/internal/input"

	"golang.org/x/term"

	"github.com/agentrepute/repute/internal/database"
	"github.com/agentrepute/repute/internal/importer"
	"github.com/agentrepute/repute/internal/importer/cell"
)

type importCommand struct {
	File string `arg:"" help:"CSV, TSV, JSON or JSON Lines, or - for standard input. Columns: agent, challenge, category, score, and optionally completed_at, cost_usd, key, environment, organization, model_name, framework, version."`
	databaseFlag
	Suite  *string `placeholder:"NAME" help:"Create this suite from the file's challenges if it is new, and report how each agent covers it."`
	DryRun bool    `help:"Check the file and report what would happen, but store nothing."`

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
	file, release, err := openInput(ctx, c.File, streams.In)
	if err != nil {
		return explainImport(ctx, err, importer.Report{})
	}
	defer release()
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
		report, err := importer.Import(ctx, db, file, importer.Options{
			Rows: c.Rows, Encoding: c.Encoding, Map: c.Map, Set: c.Set, Ignore: c.Ignore, Run: c.RunName,
			Scale: input.OrZero(c.Scale), DateOrder: input.OrZero(c.DateOrder), Missing: input.OrZero(c.Missing), Totals: input.OrZero(c.Totals),
			Attach: c.Attach, Suite: c.Suite, DryRun: c.DryRun, Progress: progress,
		})
		erase()
		if err != nil {
			return explainImport(ctx, err, report)
		}
		printImport(streams.Out, report, c.DryRun)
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
	if report.NewSuite {
		stored = append(stored, "the suite was created")
	}
	state := "nothing was stored"
	if stored != nil {
		state = strings.Join(stored, " and ") + " first"
	}
	if refusal, ok := errors.AsType[*importer.Refusal](err); ok {
		return fmt.Errorf("cannot import this file; %s:\n  %s", state, strings.ReplaceAll(refusal.Error(), "\n", "\n  "))
	}
	if ctx.Err() != nil {
		err = errors.New("interrupted")
	} else if stored == nil {
		return err
	}
	return fmt.Errorf("%w; %s; run the same command again to finish", err, state)
}

// openInput returns input that can be read more than once, which for a pipe is a temporary copy.
func openInput(ctx context.Context, path string, stdin io.Reader) (content *io.SectionReader, release func(), err error) {
	if path == "-" {
		return copyInput(ctx, stdin)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, nil, err
	}
	if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
		return io.NewSectionReader(file, 0, info.Size()), func() { _ = file.Close() }, nil
	}
	defer file.Close()
	return copyInput(ctx, file)
}

func copyInput(ctx context.Context, pipe io.Reader) (content *io.SectionReader, release func(), err error) {
	file, err := os.CreateTemp("", "repute-import-")
	if err != nil {
		return nil, nil, err
	}
	// Where an open file can be removed, not even a crash leaves the copy behind.
	removed := os.Remove(file.Name()) == nil
	release = func() {
		if _ = file.Close(); !removed {
			_ = os.Remove(file.Name())
		}
	}
	var size int64
	copied := make(chan error, 1)
	go func() { // a read from a pipe cannot be cancelled
		var err error
		size, err = io.Copy(file, pipe)
		copied <- err
	}()
	select {
	case err = <-copied:
	case <-ctx.Done():
	}
	// Ctrl-C also ends the program that writes to the pipe, which must not pass for the end of the file.
	if err = errors.Join(err, ctx.Err()); err != nil {
		release()
		return nil, nil, err
	}
	return io.NewSectionReader(file, 0, size), release, nil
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
