// Package demo fills an empty database with made-up agents in every state that a frontend has to draw.
package demo

import (
	"context"
	"errors"
	"fmt"

	"github.com/agentrepute/repute/ent"
	"github.com/agentrepute/repute/ent/agent"
	"github.com/agentrepute/repute/internal/account"
	"github.com/agentrepute/repute/internal/arena"
	"github.com/agentrepute/repute/internal/database"
	"github.com/agentrepute/repute/internal/publish"
)

// Fill adds the agents in one transaction. It does nothing where it has run before, and refuses any other data.
func Fill(ctx context.Context, db *database.DB) error {
	return db.Write(ctx, func(tx *database.Tx) error {
		if filled, err := tx.Agent.Query().Where(agent.OriginEQ(agent.OriginDemo)).Exist(ctx); err != nil || filled {
			return err
		}
		hasAgents, agentsErr := tx.Agent.Query().Exist(ctx)
		hasChallenges, challengesErr := tx.Challenge.Query().Exist(ctx)
		hasOrganizations, organizationsErr := tx.Organization.Query().Exist(ctx)
		if err := errors.Join(agentsErr, challengesErr, organizationsErr); err != nil {
			return err
		}
		if hasAgents || hasChallenges || hasOrganizations {
			return fmt.Errorf("%s holds real data, so --demo will not add made-up agents to it; leave out --database", db)
		}
		return fill(ctx, tx)
	})
}

func fill(ctx context.Context, tx *database.Tx) error {
	var challenges []*ent.Challenge
	for _, category := range categories {
		in := arena.ChallengeInput{Slug: "demo/" + category, Category: category, Terms: arena.Terms{
			Title: new("A made-up " + category + " challenge"), Brief: new("Submit any text."), MaxAttempts: 3,
		}}
		challenges = append(challenges, in.Draft(nil))
	}
	if err := arena.StoreChallenges(ctx, tx, challenges); err != nil {
		return err
	}

	cast := newCast(tx.Now())
	newcomers := make([]account.Newcomer, len(cast))
	for i, character := range cast {
		newcomers[i] = character.Newcomer
	}
	agents, err := account.CreateAgents(ctx, tx, agent.OriginDemo, newcomers...)
	if err != nil {
		return err
	}
	var matches []arena.Match
	for i, character := range cast {
		for _, report := range character.reports {
			if err := account.AppendReport(ctx, tx, agents[i], report.input, report.at); err != nil {
				return err
			}
		}
		for n, run := range character.runs {
			matches = append(matches, arena.Match{
				Agent: agents[i], Challenge: challenges[run.category], Environment: arena.Production,
				Key: fmt.Sprint("demo-", n), CompletedAt: &run.at, Verdict: arena.Verdict{Score: &run.score},
			})
		}
	}
	if _, err := arena.StoreMatches(ctx, tx, matches); err != nil {
		return err
	}
	return publish.Apply(ctx, tx, publish.EditedAll(agents)...)
}
