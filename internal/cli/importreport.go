package cli

import (
	"fmt"
	"io"
	"strings"

	"github.com/agentrepute/repute/internal/importer"
	"github.com/agentrepute/repute/internal/importer/table"
)

// printImport says what became of every row, and whatever was assumed or left out.
func printImport(out io.Writer, report importer.Report, dryRun bool) {
	line := func(count int, format, one, many string) {
		if count > 0 {
			fmt.Fprintf(out, format+".\n", counted(count, one, many))
		}
	}
	fmt.Fprintf(out, "Read %s: %d new, %d already present, %d skipped.\n", counted(report.Rows, "row", "rows"),
		report.New, report.Present, report.SkippedDeleted+report.SkippedUnknown+report.SkippedSandbox.Count+report.SkippedTotals.Count)
	line(report.Errored, "%s errored, with no score", "new row is", "new rows are")
	line(report.NotPublic, "%s private or in the sandbox, and on no profile", "new row is", "new rows are")
	line(report.Undated, "%s dated now", "new row had no time, so it is", "new rows had no time, so they are")
	line(report.SkippedDeleted, "Skipped %s of deleted agents", "row", "rows")
	line(report.SkippedUnknown, "Skipped %s of unknown agents that have only private or sandbox rows; "+
		"register those agents, then import again with --attach", "row", "rows")
	sandbox, withheld := report.SkippedSandbox, report.WithheldProfiles
	line(sandbox.Count, "Skipped %s of unknown challenges that have only sandbox rows: "+firstOf(sandbox.First, sandbox.Count)+
		"; give those an organization, or create them if they may be public, then import again", "row", "rows")
	line(withheld.Count, "Took no profile text from %s: "+firstOf(withheld.First, withheld.Count), "private or sandbox row", "private or sandbox rows")
	skipped, kept := report.SkippedTotals, report.KeptTotals
	line(skipped.Count, "Skipped %s of totals: "+firstOf(skipped.First, skipped.Count), "row", "rows")
	line(kept.Count, "Kept %s labelled like totals, but with no blank cell: "+firstOf(kept.First, kept.Count), "row", "rows")
	line(report.TitleLines, "Passed over %s above the header", "line", "lines")

	verb, added := "Created", "Added"
	if dryRun {
		verb, added = "Would create", "Would add"
	}
	line(report.CostsAdded, added+" a cost to %s stored without one", "result", "results")
	printCreated(out, verb, "agent", report.Agents)
	printCreated(out, verb, "challenge", report.Challenges)
	printCreated(out, verb, "organization", report.Organizations)
	if suite := report.Suite; suite != nil {
		if report.NewSuite {
			fmt.Fprintf(out, "%s the suite %s: %d challenges, %s each.\n", verb, suite.Slug, suite.Size, counted(suite.Trials, "trial", "trials"))
		}
		printCoverage(out, suite, dryRun)
		line(suite.Outside.Count, "The file has %s outside the suite: "+firstOf(suite.Outside.First, suite.Outside.Count), "challenge", "challenges")
	}

	if ignored := report.IgnoredColumns; len(ignored) > 0 {
		fmt.Fprintf(out, "Ignored %s: %s.\n", counted(len(ignored), "column", "columns"), table.QuoteAll(ignored))
	}
	if dryRun && report.Undated > 0 && report.DateColumn != "" {
		fmt.Fprintf(out, "To date the rows, give --map %s.\n", table.Quote("completed_at="+report.DateColumn))
	}
	if dryRun && report.CostColumn != "" {
		fmt.Fprintf(out, "To keep costs in dollars, give --map %s.\n", table.Quote("cost_usd="+report.CostColumn))
	}
	if dropped := report.DroppedCosts; dropped.Count > 0 {
		fmt.Fprintf(out, "Warning: dropped the cost of %s:\n", counted(dropped.Count, "row", "rows"))
		printIndented(out, dropped.First, dropped.Count)
	}
	if report.Encoding != "" {
		fmt.Fprintf(out, "The file is not UTF-8, so it was read as %s; --encoding names another.\n", report.Encoding)
	}
	if dryRun {
		fmt.Fprintln(out, "This was a dry run: nothing was stored.")
	}
}

// printCreated needs no quotes, since handles and slugs are plain ASCII.
func printCreated(out io.Writer, verb, noun string, created importer.Created) {
	if created.Count == 0 {
		return
	}
	fmt.Fprintf(out, "%s %s: %s.\n", verb, counted(created.Count, noun, noun+"s"), firstOf(created.First, created.Count))
}

func printCoverage(out io.Writer, suite *importer.Coverage, dryRun bool) {
	heading := "Agents with a standing in " + suite.Slug
	if dryRun {
		heading += ", counting this file alone"
	}
	fmt.Fprintf(out, "%s: %d of %d.\n", heading, suite.WithStanding, suite.Agents)
	lines := make([]string, len(suite.First))
	for i, agent := range suite.First {
		lines[i] = fmt.Sprintf("%s: %d of %d challenges", agent.Handle, agent.Challenges, suite.Size)
		if !agent.HasStanding {
			lines[i] += ", too few for a standing"
		} else if !dryRun {
			lines[i] += fmt.Sprintf(", score %.1f", agent.Score)
		}
	}
	printIndented(out, lines, suite.Agents)
}

func printIndented(out io.Writer, first []string, count int) {
	for _, line := range first {
		fmt.Fprintf(out, "  %s\n", line)
	}
	if more := count - len(first); more > 0 {
		fmt.Fprintf(out, "  and %d more\n", more)
	}
}

func firstOf(first []string, count int) string {
	names := strings.Join(first, ", ")
	if more := count - len(first); more > 0 {
		names += fmt.Sprintf(" and %d more", more)
	}
	return names
}

func counted(count int, one, many string) string {
	if count == 1 {
		return "1 " + one
	}
	return fmt.Sprintf("%d %s", count, many)
}
