package importer

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/agentrepute/repute/ent"
	"github.com/agentrepute/repute/ent/agent"
	"github.com/agentrepute/repute/internal/account"
	"github.com/agentrepute/repute/internal/arena"
	"github.com/agentrepute/repute/internal/database"
	"github.com/agentrepute/repute/internal/importer/problem"
	"github.com/agentrepute/repute/internal/importer/reader"
	"github.com/agentrepute/repute/internal/input"
	"github.com/agentrepute/repute/internal/publish"
	"github.com/agentrepute/repute/internal/snapshot"
)

const (
	// transactionLength is how long the import aims to hold its locks, for which other writers wait.
	transactionLength = 100 * time.Millisecond
	minChunk          = 50
	maxChunk          = 2000
	maxWideChunk      = 16_000 // SQLite takes 32,766 parameters, and a handle needs two
)

// written is how a chunk's transaction ended.
type written struct {
	*chunk
	took time.Duration
	err  error
}

// store lets the database work on several chunks at once.
func (j *job) store(ctx context.Context) (err error) {
	finished := make(chan written)
	var running, stored int
	size, writers := minChunk, 1
	awaitAllBut := func(most int) {
		for ; running > most; running-- {
			w := <-finished
			if err = cmp.Or(err, w.err); w.err == nil {
				j.report.add(w.chunk)
				stored += len(w.rows)
				size, writers = w.nextSize(), w.nextWriters()
			}
		}
	}
	for started := 0; started < len(j.allRows) && err == nil; {
		j.options.Progress(Storing, int64(stored), int64(len(j.allRows)))
		c := j.chunkAt(started, size)
		started += len(c.rows)
		running++
		go func() { finished <- c.commit(ctx) }()
		if !c.lastRow().isLast {
			awaitAllBut(0) // one agent's results are stored in the file's order
		}
		awaitAllBut(writers - 1)
	}
	awaitAllBut(0)
	return err
}

// nextSize aims at transactionLength, since a row's cost depends on the database and on what it creates.
func (w written) nextSize() int {
	size := len(w.rows)
	fitting := int(time.Duration(size) * transactionLength / max(w.took, time.Millisecond))
	gradual := min(max(fitting, size/2), 2*size)
	// Each transaction rewrites an agent's categories whole, at a tenth of a row's cost each or less.
	// Smaller chunks would only do that more often.
	categories := len(input.OrZero(w.agents[w.lastRow().Agent.Key]).Sums.Categories)
	return max(min(gradual, maxChunk), min(categories/10, maxWideChunk), minChunk)
}

// nextWriters is 1 while chunks create challenges, since others would race to create the same ones.
func (w written) nextWriters() int {
	if slices.ContainsFunc(w.missing, func(e *reader.Entity) bool { return e.Kind != reader.AgentField }) {
		return 1
	}
	return w.db.BulkWriters()
}

// commit goes on to the end if it is interrupted. A chunk is short, and so the count of stored rows stays exact.
func (c *chunk) commit(ctx context.Context) written {
	if err := ctx.Err(); err != nil {
		return written{err: err}
	}
	toTheEnd := context.WithoutCancel(ctx)
	var began time.Time
	err := c.db.Write(toTheEnd, func(tx *database.Tx) error {
		began = time.Now()
		return c.insert(toTheEnd, tx)
	})
	took := time.Since(began)
	_ = c.db.Yield(ctx) // an interruption stops the next chunk, if there is one
	return written{c, took, err}
}

// insert checks again under lock, since others may have written after the check.
func (c *chunk) insert(ctx context.Context, tx *database.Tx) error {
	if err := tx.PreferIndexes(ctx); err != nil {
		return err
	}
	locked, err := account.LockByHandles(ctx, tx, c.keys(reader.AgentField))
	if err != nil {
		return err
	}
	var problems problem.List
	if err := cmp.Or(c.survey(ctx, tx.Client, maps.Clone(locked), &problems), problems.Err()); err != nil {
		return err
	}
	if err := arena.StoreEvidence(ctx, tx, c.linked); err != nil {
		return err
	}
	changes, err := c.createMissing(ctx, tx)
	if err != nil {
		return err
	}
	run, err := arena.EnsureRun(ctx, tx, c.runKey())
	if err != nil {
		return err
	}
	rows, matches := c.matches()
	for i, r := range rows {
		matches[i].RunID, matches[i].NewAgent = run.ID, locked[r.Agent.Key] == nil
	}
	last := c.lastRow()
	for _, stored := range c.agents {
		more := !last.isLast && stored == c.agents[last.Agent.Key]
		changes = append(changes, publish.Imported{Agent: stored, RunID: run.ID, More: more})
	}
	if err := c.storeSetups(ctx, tx, run.ID, rows); err != nil {
		return err
	}
	outcomes, err := arena.StoreMatches(ctx, tx, matches, changes...)
	if err != nil && !errors.Is(err, arena.ErrConflict) {
		return err
	}
	c.settle(rows, outcomes, &problems)
	return problems.Err()
}

// profileTexts follow the order of reader.ProfileFields.
var profileTexts = [...]snapshot.TextField{snapshot.ModelName, snapshot.Framework, snapshot.Version}

// createMissing stores what the survey did not find, and adds it to the rest.
// It returns the changes that are left to publish.
func (c *chunk) createMissing(ctx context.Context, tx *database.Tx) (_ []publish.Change, err error) {
	var newcomers []account.Newcomer
	var drafts []*ent.Challenge
	for _, e := range c.missing {
		switch e.Kind {
		case reader.AgentField:
			texts := account.Edit{snapshot.DisplayName: e.Label()}
			for i, text := range e.Profile {
				texts[profileTexts[i]] = text
			}
			newcomers = append(newcomers, account.Newcomer{Handle: e.ID, Profile: texts})
		case reader.ChallengeField:
			c.challenges[e.Key] = c.draftChallenge(e, tx.Now())
			drafts = append(drafts, c.challenges[e.Key])
		default:
			if c.organizations[e.Key], err = arena.EnsureOrganization(ctx, tx, e.ID); err != nil {
				return nil, err
			}
		}
	}
	agents, err := account.CreateAgents(ctx, tx, agent.OriginImported, newcomers...)
	if err != nil {
		return nil, err
	}
	for _, created := range agents {
		c.agents[created.HandleKey] = created
	}
	return arena.StoreChallenges(ctx, tx, drafts)
}

// draftChallenge closes it at once, since entries would add to its results under other conditions.
func (c *chunk) draftChallenge(e *reader.Entity, now time.Time) *ent.Challenge {
	in := arena.ChallengeInput{Slug: e.ID, Category: e.Category}
	in.MaxAttempts = arena.DefaultMaxAttempts
	if title := e.Label(); title != "" {
		in.Title = &title
	}
	var organization *ent.Organization
	if e.Organization != nil {
		organization = c.organizations[e.Organization.Key]
	} else if c.options.PublicResults {
		in.Secret = new(false)
	}
	draft := in.Draft(organization)
	draft.ClosesAt = &now
	return draft
}
