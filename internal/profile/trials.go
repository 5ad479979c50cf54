package profile

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/agentrepute/repute/ent"
	entsnapshot "github.com/agentrepute/repute/ent/snapshot"
	"github.com/agentrepute/repute/ent/suitemember"
	"github.com/agentrepute/repute/internal/auth"
	"github.com/agentrepute/repute/internal/database"
	"github.com/agentrepute/repute/internal/fault"
	"github.com/agentrepute/repute/internal/input"
	"github.com/agentrepute/repute/internal/page"
	"github.com/agentrepute/repute/scoring"
)

// Trial is one counted result in a suite.
type Trial struct {
	Agent          *Agent
	ChallengeID    string
	Number         int
	Score, CostUSD *FloatClaim
	EvidenceURL    *StringClaim
}

// Trials lists the counted results of an agent, of a challenge, or of both.
// It returns nil if the suite keeps them from its reader.
func (d *Directory) Trials(
	ctx context.Context, in *Suite, agent, challenge *string, request page.Request,
) (*page.Connection[*Trial], error) {
	if agent == nil && challenge == nil {
		return nil, fault.New(fault.BadUserInput, "agent or challenge must be given")
	}
	window, err := request.Window(fmt.Sprint("trials ", in.ID, agent == nil))
	if err != nil || !in.showsAllResults() && !in.Reader.KeepsAgents() {
		return nil, err
	}
	l, none := d.newLoader(auth.With(ctx, in.Reader)), &page.Connection[*Trial]{}
	if agent == nil {
		id, err := d.db.Read.SuiteMember.Query().
			Where(suitemember.SuiteID(in.rowID), suitemember.SlugKey(input.Key(*challenge))).
			Select(suitemember.FieldChallengeID).Int(ctx)
		if err != nil {
			return none, ent.MaskNotFound(err)
		}
		return l.trials(ctx, in, pairs{query: boardPairs + in.onlyShown(), id: id, suite: in.key()}, window)
	}

	of, err := d.Agent(auth.With(ctx, in.Reader), *agent)
	if err != nil || !in.showsAllResults() && (of == nil || !in.showsResultsOf(of.row)) {
		return nil, err
	}
	if standing, err := in.shownStanding(ctx, of); standing == nil || err != nil {
		return none, err
	}
	members := pairs{query: memberPairs, id: of.row.ID, suite: in.rowID}
	if challenge != nil {
		members.only = new(input.Key(*challenge))
	}
	return l.trials(ctx, in, members, window)
}

// pairs is the agents and challenges of a list, one of which is fixed. An index orders them by a key.
type pairs struct {
	query string // of the pairs from the key $1 on
	id    int    // $2: the fixed agent's or challenge's
	suite any    // $3
	only  *string
}

const (
	memberPairs = `SELECT slug_key AS key, CAST($2 AS bigint) AS agent_id, challenge_id
		FROM suite_members WHERE suite_id = $3 AND slug_key >= $1`
	boardPairs = `SELECT sort_key AS key, agent_id, CAST($2 AS bigint) AS challenge_id
		FROM board_entries WHERE board = 'SUITE' AND category = $3 AND sort_key >= $1`
)

// trialRow is a counted completion. Its pair's key and its number among the pair's trials make its cursor.
type trialRow struct {
	key                 string
	number, id, agentID int
	challengeID         string
	score               scoring.Score
	cost                *int64
	completedAt         int64
	evidenceURL         *string
}

func trialKey(number int, key string) string { return fmt.Sprint(number, " ", key) }

// trials cuts a page from at most page.MaxScan pairs.
func (l *loader) trials(
	ctx context.Context, in *Suite, of pairs, window page.Window,
) (*page.Connection[*Trial], error) {
	text, from, _ := strings.Cut(cmp.Or(window.After, "0"), " ")
	done, err := strconv.Atoi(text)
	if err != nil {
		return nil, page.ErrBadCursor
	}
	first, last, scannedTo := from, lastRune, ""
	if of.only != nil {
		first, last = max(from, *of.only), *of.only
	} else {
		probe := fmt.Sprintf("SELECT key FROM (%s) AS p ORDER BY key LIMIT 1 OFFSET %d", of.query, page.MaxScan-1)
		err = database.EachRow(ctx, l.directory.db.Read, probe, []any{from, of.id, of.suite}, []any{&last},
			func() { scannedTo = trialKey(in.Trials, last) })
	}
	if err != nil {
		return nil, err
	}
	// Trials are numbered here, so the page's first and last pairs must be read whole.
	rows, err := l.trialRows(ctx, in, of, first, last, window.Limit()+2*in.Trials)
	if err != nil {
		return nil, err
	}
	rows = slices.DeleteFunc(rows, func(row trialRow) bool { return row.key == from && row.number <= done })
	cut := page.Of(window, rows, func(row trialRow) (string, trialRow) { return trialKey(row.number, row.key), row })

	ids := slices.Compact(each(cut.Nodes(), func(row trialRow) int { return row.agentID }))
	views, err := l.read(ctx, entsnapshot.IDIn(ids...))
	agents := indexBy(views, func(agent *Agent) int { return agent.row.ID })
	return page.Convert(cut.ScannedTo(window, scannedTo), func(row trialRow) (*Trial, bool) {
		agent := agents[row.agentID]
		return row.view(agent), agent != nil && agent.Reputation().GuardedStats() != nil
	}), err
}

func (l *loader) trialRows(
	ctx context.Context, in *Suite, of pairs, first, last string, limit int,
) (rows []trialRow, _ error) {
	db := l.directory.db
	query := `SELECT p.key, c.id, c.agent_id, h.public_id, c.score, c.cost, c.completed_at, r.evidence_url
		FROM (` + of.query + `) AS p` +
		db.Lookup("completions", "c", "c.agent_id = p.agent_id AND c.challenge_id = p.challenge_id AND "+counts("$4")) +
		db.Lookup("match_results", "r", "r.attempt_id = c.id AND r.void_reason IS NULL") +
		db.Lookup("challenges", "h", "h.id = c.challenge_id") +
		"WHERE p.key <= $5 ORDER BY p.key LIMIT $6"
	var row trialRow
	fields := []any{
		&row.key, &row.id, &row.agentID, &row.challengeID, &row.score, &row.cost, &row.completedAt, &row.evidenceURL,
	}
	err := database.EachRow(ctx, db.Read, query, []any{first, of.id, of.suite, in.rowID, last, limit}, fields,
		func() { rows = append(rows, row) })
	slices.SortFunc(rows, func(a, b trialRow) int {
		return cmp.Or(cmp.Compare(a.key, b.key), cmp.Compare(a.completedAt, b.completedAt), cmp.Compare(a.id, b.id))
	})
	for i := range rows {
		if rows[i].number = 1; i > 0 && rows[i-1].key == rows[i].key {
			rows[i].number += rows[i-1].number
		}
	}
	return rows, err
}

func (row trialRow) view(of *Agent) *Trial {
	from := verified(time.UnixMicro(row.completedAt))
	view := &Trial{
		Agent: of, ChallengeID: row.challengeID, Number: row.number, Score: from.number(row.score.Points()),
		EvidenceURL: from.textIfAny(input.OrZero(row.evidenceURL)),
	}
	if row.cost != nil {
		view.CostUSD = from.number(input.Dollars(*row.cost))
	}
	return view
}
