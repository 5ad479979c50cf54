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

	"github.com/alecthomas/kong"
	"golang.org/x/term"

	"github.com/agentrepute/repute/internal/auth"
	"github.com/agentrepute/repute/internal/importer"
	"github.com/agentrepute/repute/internal/importer/problem"
)

func (c *importCommand) Run(ctx context.Context, streams Streams, typed *kong.Context) error {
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
		target.Database = filepath.Join(folder, defaultDatabase)
		notices = io.Discard
		fmt.Fprintf(streams.Err, "Would create the database %s.\n", c.Database)
	}
	db, err := target.openOrCreate(ctx, notices)
	if err != nil {
		return err
	}
	defer db.Close()

	options := c.options()
	progress, erase := progressOn(streams.Err)
	options.Stdin, options.Progress = streams.In, progress
	report, err := importer.Import(auth.With(ctx, auth.Operator), db, c.Paths, options)
	erase()
	if err != nil {
		return explainImport(ctx, err, report, typed)
	}
	printImport(streams.Out, report, options)
	return nil
}

// explainImport says where a failure leaves the database, and how to go on.
func explainImport(ctx context.Context, err error, report importer.Report, typed *kong.Context) error {
	var stored []string
	if report.New > 0 {
		stored = append(stored, counted(report.New, "new row was", "new rows were")+" stored")
	}
	if report.CostsAdded > 0 {
		stored = append(stored, counted(report.CostsAdded, "cost was", "costs were")+" added")
	}
	if report.LinksAdded > 0 {
		stored = append(stored, counted(report.LinksAdded, "link was", "links were")+" added")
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
	if list, ok := errors.AsType[*problem.List](err); ok {
		return fmt.Errorf("cannot import %s; %s:%s", subject, state, describeProblems(list, typed))
	}
	if ctx.Err() != nil {
		err = errors.New("interrupted")
	} else if stored == nil {
		return err
	}
	return fmt.Errorf("%w; %s; run the same command again to finish", err, state)
}

// progressOn keeps one line of a terminal up to date.
// Elsewhere it adds a line now and then, so that a short import prints none.
func progressOn(out io.Writer) (show func(importer.Stage, int64, int64), erase func()) {
	format, interval := "%s\n", 5*time.Second
	erase = func() {}
	if file, ok := out.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		format, interval = "\r%-14s", 100*time.Millisecond
		erase = func() { fmt.Fprintf(out, "\r%14s\r", "") }
	}
	shown := time.Now()
	show = func(stage importer.Stage, done, total int64) {
		if time.Since(shown) > interval {
			shown = time.Now()
			fmt.Fprintf(out, format, fmt.Sprintf("%s: %d%%", stage, 100*done/total))
		}
	}
	return show, erase
}
