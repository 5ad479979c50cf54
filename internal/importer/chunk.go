package importer

import (
	"maps"
	"slices"

	"github.com/agentrepute/repute/ent"
	"github.com/agentrepute/repute/internal/arena"
	"github.com/agentrepute/repute/internal/importer/problem"
	"github.com/agentrepute/repute/internal/importer/reader"
	"github.com/agentrepute/repute/internal/snapshot"
)

// row is one of the files' rows, with what becomes of it.
type row struct {
	*reader.Row
	status       status
	isLast       bool // of its agent
	addsEvidence bool // it is present, but stored without the row's link
}

type status uint8

const (
	isFresh status = iota
	isRetry        // new, in place of an earlier try
	isPresent
	addsCost // present, but stored without the row's cost
	isVoided // present, but it does not count
	isRepeat // of another row
	ofDeletedAgent
	ofUnknownAgent
	atUnknownChallenge
)

func (r *row) isNew() bool { return r.status == isFresh || r.status == isRetry }

func (r *row) isStored() bool {
	return r.status == isPresent || r.status == addsCost || r.status == isVoided
}

func (r *row) hasOtherLink(stored *ent.MatchResult) bool {
	return r.EvidenceURL != nil && stored.EvidenceURL != nil && *r.EvidenceURL != *stored.EvidenceURL
}

// counts reports whether the row is, or will be, a result that can count on a profile.
func (r *row) counts() bool { return r.Public() && r.status != isVoided && (r.isNew() || r.isStored()) }

// chunk is the rows of one transaction, or of one step of the check.
type chunk struct {
	*job
	rows []*row

	// What the last survey found, by key or by id:
	agents        map[string]*ent.Agent
	challenges    map[string]*ent.Challenge
	organizations map[string]*ent.Organization
	texts         map[int]snapshot.Texts // of the agents whose names need comparing
	missing       []*reader.Entity       // what must be created, organizations before their challenges
	linked        []*ent.MatchResult     // exported results that come back with a link
}

// chunkAt takes up to limit rows. It leaves the last agent's to the next chunk, unless they are half of
// this one or more: chunks that share no agent can be stored side by side.
func (j *job) chunkAt(offset, limit int) *chunk {
	rows := j.allRows[offset:min(offset+limit, len(j.allRows))]
	for end := len(rows); end > limit/2; end-- {
		if rows[end-1].isLast {
			return &chunk{job: j, rows: rows[:end]}
		}
	}
	return &chunk{job: j, rows: rows}
}

func (c *chunk) lastRow() *row { return c.rows[len(c.rows)-1] }

// keys are those of the agents or the challenges that the rows name, each once.
func (c *chunk) keys(kind reader.Field) []string {
	keys := map[string]bool{}
	for _, r := range c.rows {
		if kind == reader.AgentField {
			keys[r.Agent.Key] = true
		} else {
			keys[r.Challenge.Key] = true
		}
	}
	return slices.Sorted(maps.Keys(keys))
}

// matches are the rows that may be new and whose agent and challenge exist, in both forms.
func (c *chunk) matches() (rows []*row, matches []arena.Match) {
	for _, r := range c.rows {
		agent, challenge := c.agents[r.Agent.Key], c.challenges[r.Challenge.Key]
		if r.status != isFresh || agent == nil || challenge == nil {
			continue
		}
		rows = append(rows, r)
		matches = append(matches, arena.Match{
			Agent:       agent,
			Challenge:   challenge,
			Environment: r.environment(),
			Key:         r.Key(),
			CompletedAt: r.ExactTime(),
			OtherwiseAt: r.Time(),
			Try:         new(r.Try()),
			Verdict:     arena.Verdict{Score: r.Score, Cost: r.Cost, EvidenceURL: r.EvidenceURL},
		})
	}
	return rows, matches
}

func (r *row) environment() arena.Environment {
	if r.Sandbox {
		return arena.Sandbox
	}
	return arena.Production
}

// settle gives some rows the statuses of their outcomes.
func (c *chunk) settle(rows []*row, outcomes []arena.Outcome, problems *problem.List) {
	for i, outcome := range outcomes {
		if outcome.Kind == arena.Conflict {
			problems.Add(c.conflict(rows[i], outcome.Result))
		}
		rows[i].status, rows[i].addsEvidence = statusOf(outcome), outcome.AddsEvidence
	}
}

func statusOf(outcome arena.Outcome) status {
	switch {
	case outcome.Result.VoidReason != nil && !arena.IsReplaced(outcome.Result):
		return isVoided
	case outcome.Kind == arena.Replay:
		return isPresent
	case outcome.Kind == arena.AddsCost:
		return addsCost
	case outcome.Kind == arena.Replaces:
		return isRetry
	}
	return isFresh
}
