package profile

import (
	"context"
	"slices"
	"time"

	"github.com/agentrepute/repute/internal/auth"
	"github.com/agentrepute/repute/internal/database"
	"github.com/agentrepute/repute/scoring"
)

// Comparison is two agents' results in a suite, paired by challenge.
type Comparison struct {
	Difference, Low, High *FloatClaim
	Wins, Losses          *IntClaim
	Leader                *Agent
}

// What reading a suite's challenges and results adds to an operation's cost, in proportion to the time that they take.
const costPerChallenge, resultsPerCost = 2, 2

// Compare returns nil unless the suite's reader may see the results of both agents.
// It first passes the cost of reading those to charge, whose error ends it.
func (d *Directory) Compare(
	ctx context.Context, in *Suite, agent, with string, charge func(context.Context, int) error,
) (*Comparison, error) {
	agents, err := d.Agents(auth.With(ctx, in.Reader), []string{agent, with})
	if err != nil {
		return nil, err
	}
	var changes []time.Time
	results := 0
	for _, one := range agents {
		standing, err := in.shownStanding(ctx, one)
		if standing == nil || err != nil {
			return nil, err
		}
		changes = append(changes, standing.Score.AsOf())
		results += standing.ResultCount.value + standing.WaitingCount.value
	}
	if err := charge(ctx, in.ChallengeCount*costPerChallenge+results/resultsPerCost); err != nil {
		return nil, err
	}
	first, second := agents[0], agents[1]
	differences, err := d.differences(ctx, in, first.row.ID, second.row.ID)
	if err != nil {
		return nil, err
	}
	c, _ := scoring.Compare(differences) // a suite with standings has challenges
	from := verified(slices.MaxFunc(changes, time.Time.Compare))
	return &Comparison{
		Difference: from.number(c.Difference), Low: from.number(c.Low), High: from.number(c.High),
		Wins: from.whole(c.Wins), Losses: from.whole(c.Losses), Leader: map[int]*Agent{1: first, -1: second}[c.Leader],
	}, nil
}

// differences reads both agents in one statement, and so at one moment.
func (d *Directory) differences(ctx context.Context, in *Suite, firstID, secondID int) ([]float64, error) {
	const ofBoth = "c.agent_id IN ($1, $2) AND c.challenge_id = m.challenge_id AND "
	query := `SELECT sum(CASE c.agent_id WHEN $1 THEN score ELSE 0 END - CASE c.agent_id WHEN $2 THEN score ELSE 0 END)
		FROM suite_members AS m` + d.db.Lookup("completions", "c", ofBoth+counts("$3")) +
		"WHERE m.suite_id = $3 GROUP BY m.slug_key"
	differences := make([]float64, 0, in.ChallengeCount)
	var lead scoring.Score
	err := database.EachRow(ctx, d.db.Read, query, []any{firstID, secondID, in.rowID}, []any{&lead}, func() {
		differences = append(differences, lead.Points()/float64(in.Trials))
	})
	unattempted := max(0, in.ChallengeCount-len(differences))
	return append(differences, make([]float64, unattempted)...), err
}
