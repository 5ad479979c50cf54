package cli

import (
	"errors"
	"strconv"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/agentrepute/repute/internal/comparer"
	"github.com/agentrepute/repute/internal/importer"
	"github.com/agentrepute/repute/internal/importer/cell"
	"github.com/agentrepute/repute/internal/importer/harness"
	"github.com/agentrepute/repute/internal/importer/problem"
	"github.com/agentrepute/repute/internal/importer/reader"
	"github.com/agentrepute/repute/internal/input"
)

type importCommand struct {
	Paths []string `arg:"" name:"path" sep:"none" help:"${pathHelp}"`
	databaseFlag
	Suite  *string `placeholder:"SLUG" help:"${suiteHelp}"`
	DryRun bool    `help:"Check the files and report what would happen, with each agent's score, but store nothing."`

	PublicResults bool `help:"${publicHelp}"`

	Layout  importLayout  `embed:"" group:"Reading the file"`
	Answers importAnswers `embed:"" group:"Settling doubts"`
}

type importLayout struct {
	Format   *string  `enum:"${formats}" placeholder:"NAME" help:"Read only this harness's files: ${enum}."`
	Sheet    string   `placeholder:"NAME" help:"The sheet of a workbook that has several."`
	Wide     bool     `help:"Read a table that has a column for each task."`
	Where    []string `sep:"none" placeholder:"COLUMN=VALUE" help:"${whereHelp}"`
	Values   []string `placeholder:"TEXT=SCORE" help:"What grades mean, as in C=100,I=0,E=errored."`
	Map      []string `sep:"none" placeholder:"FIELD=COLUMN" help:"${mapHelp}"`
	Set      []string `sep:"none" placeholder:"FIELD=TEXT" help:"${setHelp}"`
	Ignore   []string `sep:"none" placeholder:"COLUMN" help:"Pass over a column."`
	Rows     string   `placeholder:"KEY" help:"The JSON key that holds the rows."`
	Encoding string   `placeholder:"NAME" help:"${encodingHelp}"`
}

type importAnswers struct {
	readingAnswers
	Run    string   `placeholder:"NAME" help:"${runHelp}"`
	Attach bool     `help:"Allow results for handles that were registered through the API."`
	Accept []string `enum:"${doubts}" placeholder:"NAME" help:"Import in spite of this kind of doubt: ${doubts}."`
}

// readingAnswers mean the same to import and to compare.
type readingAnswers struct {
	Missing   *reader.Missing `enum:"zero,errored" placeholder:"zero|errored" help:"${missingHelp}"`
	Scale     string          `placeholder:"N|mixed" help:"${scaleHelp}"`
	DateOrder *cell.DateOrder `enum:"dmy,mdy" placeholder:"dmy|mdy" help:"${dateOrderHelp}"`
	Totals    *reader.Totals  `enum:"skip,keep" placeholder:"skip|keep" help:"${totalsHelp}"`
	Reduce    bool            `help:"${reduceHelp}"`
}

// importHelp holds the flags' lists, and the help that is too long for a tag.
func importHelp() kong.Vars {
	var formats []string
	for _, format := range harness.Formats {
		formats = append(formats, format.Name)
	}
	return kong.Vars{
		"formats":       strings.Join(formats, ","),
		"doubts":        doubtNames(problem.Doubts),
		"compareDoubts": doubtNames(comparer.Doubts),

		"pathHelp": "A harness's output, or a table in CSV, TSV, JSON, JSON Lines, Markdown or .xlsx. " +
			"Each may be gzipped, a folder, or - for standard input. A table's columns: agent, challenge, category, " +
			"score, and optionally completed_at, cost_usd, evidence_url, key, environment, organization, " +
			"model_name, framework, version.",
		"suiteHelp": "Create this suite from the files' challenges if it is new, " +
			"and report how each agent covers it. '{category}' makes one for each.",
		"publicHelp": "Create the public challenges revealed, and the suites so that they show " +
			"each score, cost and link. It cannot be undone.",
		"whereHelp": "Read only the rows with this value. Repeat it for more values or columns.",
		"mapHelp":   "Read a field from another column, as in score=reward.",
		"setHelp": "Give a field a value, in which {COLUMN} stands for a cell, " +
			"as in 'challenge=airline/{task_id}'.",
		"encodingHelp": "The encoding, if it is not UTF-8 and has no byte-order mark, as in windows-1252.",
		"runHelp": "Name this run, to tell it from an earlier one with the same rows. " +
			"'{file}' tells each file from the others.",
		"missingHelp": "What a result with no verdict means: that the agent failed, or that the harness did.",
		"scaleHelp": "The highest possible score, such as 1 or 100. " +
			"With mixed, each table, category and agent has the one that its numbers suggest.",
		"dateOrderHelp": "Whether 03/04/2026 starts with the day or the month.",
		"totalsHelp":    "What to do with rows labelled Total, Average or the like.",
		"reduceHelp":    "Keep one result for each task, combining its trials as Inspect or tau2-bench does.",
	}
}

func doubtNames(doubts []*problem.Doubt) string {
	var names []string
	for _, doubt := range doubts {
		names = append(names, doubt.Name)
	}
	return strings.Join(names, ",")
}

const mixedScale = "mixed"

// scale is 0 unless --scale is a number.
func (a readingAnswers) scale() float64 {
	scale, _ := strconv.ParseFloat(a.Scale, 64)
	return scale
}

func (a readingAnswers) check() error {
	if a.Scale != "" && a.Scale != mixedScale && a.scale() == 0 {
		return errors.New("--scale must be a number above 0, or mixed")
	}
	return nil
}

func (c *importCommand) Validate() error { return c.Answers.check() }

func (c *importCommand) options() importer.Options {
	answers := c.Answers
	return importer.Options{
		Suite:         c.Suite,
		DryRun:        c.DryRun,
		PublicResults: c.PublicResults,
		Attach:        answers.Attach,

		Options: answers.options(c.Layout, answers.Run, answers.Accept),
	}
}

func (a readingAnswers) options(layout importLayout, run string, accept []string) reader.Options {
	return reader.Options{
		Format:    harness.Named(input.OrZero(layout.Format)),
		Sheet:     layout.Sheet,
		Wide:      layout.Wide,
		Where:     layout.Where,
		Values:    layout.Values,
		Map:       layout.Map,
		Set:       layout.Set,
		Ignore:    layout.Ignore,
		Rows:      layout.Rows,
		Encoding:  layout.Encoding,
		Run:       run,
		Missing:   input.OrZero(a.Missing),
		Scale:     a.scale(),
		Mixed:     a.Scale == mixedScale,
		DateOrder: input.OrZero(a.DateOrder),
		Totals:    input.OrZero(a.Totals),
		Reduce:    a.Reduce,
		Accept:    accept,
	}
}
