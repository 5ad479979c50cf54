// Package exporter writes the results that are not voided, in a form that the importer reads back exactly.
package exporter

import (
	"bufio"
	"cmp"
	"context"
	"database/sql"
	"io"
	"time"

	"github.com/tidwall/gjson"

	"github.com/agentrepute/repute/internal/database"
	"github.com/agentrepute/repute/internal/importer/cell"
	"github.com/agentrepute/repute/internal/input"
	"github.com/agentrepute/repute/internal/snapshot"
	"github.com/agentrepute/repute/scoring"
)

// Options say what to write.
type Options struct {
	JSON             bool // JSON Lines, and not CSV
	Private, Sandbox bool
}

// Report counts the attempts. One that is left out counts under its first reason, in the order of the fields.
type Report struct {
	Exported int
	// NoResult is those that are open, unjudged or voided, or in a run that is being deleted.
	NoResult, Hidden, Retired, Private, Sandbox int
}

// selectAttempts goes in the order of arrival, which settles a suite's trials. It skips what a job has yet to erase.
// SQLite keeps the order of a CROSS JOIN, and so sorts nothing.
const selectAttempts = `
	SELECT r.id IS NOT NULL AND NOT coalesce(runs.deleted, FALSE), g.state = 'hidden', c.retired,
		c.organization_id IS NOT NULL, a.public_id, coalesce(a.key, a.public_id), lower(a.environment), g.handle,
		c.slug, c.category, coalesce(c.title, ''), r.score, r.cost, r.completed_at, coalesce(s.texts, '{}'),
		coalesce(r.evidence_url, '')
	FROM attempts AS a CROSS JOIN agents AS g CROSS JOIN challenges AS c
	LEFT JOIN snapshots AS s ON s.id = a.agent_id
	LEFT JOIN match_results AS r ON r.attempt_id = a.id AND r.void_reason IS NULL
	LEFT JOIN runs ON runs.id = r.run_id
	WHERE g.id = a.agent_id AND c.id = a.challenge_id AND NOT (g.state = 'deleted' AND (
		c.organization_id IS NULL OR g.id IN (SELECT subject_id FROM jobs WHERE kind = 'erase_agent')))
	ORDER BY a.id`

// attempt is a row of selectAttempts.
type attempt struct {
	stands, hidden, retired, private                    bool
	id, key, environment, handle, slug, category, title string
	score                                               *scoring.Score
	cost                                                *int64
	completedAt                                         sql.NullTime
	texts, evidenceURL                                  string
}

func (a *attempt) fields() []any {
	return []any{
		&a.stands, &a.hidden, &a.retired, &a.private, &a.id, &a.key, &a.environment, &a.handle,
		&a.slug, &a.category, &a.title, &a.score, &a.cost, &a.completedAt, &a.texts, &a.evidenceURL,
	}
}

func (a *attempt) sandbox() bool { return a.environment == "sandbox" }

var columns = []string{
	"agent", "challenge", "category", "score", "completed_at", "cost_usd", "key", "environment",
	cell.DisplayNameColumn, "model_name", "framework", "version", cell.TitleColumn, cell.AttemptColumn, "evidence_url",
}

// values has a string or a float64 for each of the columns. An empty string is no value.
func (a *attempt) values() []any {
	var score, cost any = "errored", ""
	if a.score != nil {
		score = a.score.Points()
	}
	if a.cost != nil {
		cost = input.Dollars(*a.cost)
	}
	text := func(field snapshot.TextField) string {
		if a.private || a.sandbox() { // an import takes no profile text from such a row
			return ""
		}
		return gjson.Get(a.texts, string(field)).Get("value").Str
	}
	return []any{
		a.handle, a.slug, a.category, score, a.completedAt.Time.UTC().Format(time.RFC3339Nano), cost, a.key,
		a.environment, text(snapshot.DisplayName), text(snapshot.ModelName), text(snapshot.Framework),
		text(snapshot.Version), a.title, a.id, a.evidenceURL,
	}
}

// Export streams the results as of one moment. It holds one in memory at a time.
func Export(ctx context.Context, db *database.DB, to io.Writer, options Options) (report Report, err error) {
	tx, err := db.BeginLongRead(ctx)
	if err != nil {
		return report, err
	}
	defer func() { _ = tx.Rollback() }()
	rows, err := tx.QueryContext(ctx, selectAttempts)
	if err != nil {
		return report, err
	}
	defer rows.Close()

	out := bufio.NewWriter(to)
	write := jsonWriter(out)
	if !options.JSON {
		write, err = csvWriter(out)
	}
	var next attempt
	for fields := next.fields(); err == nil && rows.Next(); {
		if err = rows.Scan(fields...); err == nil && report.admit(&next, options) {
			err = write(next.values())
		}
	}
	if err = cmp.Or(err, rows.Err()); err != nil {
		return report, err
	}
	return report, out.Flush()
}

// admit counts an attempt, and reports whether to export it.
func (r *Report) admit(a *attempt, options Options) bool {
	switch {
	case !a.stands:
		r.NoResult++
	case a.hidden: // an import would publish the agent
		r.Hidden++
	case a.retired: // and would make the challenge count
		r.Retired++
	case a.private && !options.Private:
		r.Private++
	case a.sandbox() && !options.Sandbox:
		r.Sandbox++
	default:
		r.Exported++
		return true
	}
	return false
}
