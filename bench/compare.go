//go:build linux

package main

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"

	"github.com/agentrepute/repute/internal/database"
)

var (
	//go:embed queries
	queries embed.FS
	//go:embed queries/postgraphile.sql
	postGraphileSetup string
)

func queryOf(work, side string) string {
	text, _ := queries.ReadFile("queries/" + work + "." + side + ".graphql")
	return string(text)
}

type ratio struct {
	name  string
	value float64
}

// contest is one row of the comparison.
type contest struct {
	name, query string
	replyCache  bool // and writes meanwhile
}

// bareProfile leaves out the percentile, which Repute reads from memory and PostGraphile must add up.
var bareProfile = contest{name: "bare", query: "profile"}

func (c contest) queryFor(side string) string {
	if c == bareProfile {
		return regexp.MustCompile(`percentile.*`).ReplaceAllString(queryOf(c.query, side), "")
	}
	return queryOf(c.query, side)
}

func (b *bench) compare(ctx context.Context) ([]ratio, error) {
	err := withDatabase(ctx, b.Postgres, func(ctx context.Context, db *database.DB) error {
		for statement := range strings.SplitSeq(strings.TrimSuffix(postGraphileSetup, ";\n"), ";\n") {
			if _, err := db.Read.ExecContext(ctx, statement); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	postGraphile, err := b.startPostGraphile(ctx)
	if err != nil {
		return nil, err
	}
	defer postGraphile.stop()

	fmt.Printf("\n%-11s %-26s %10s %10s %10s %8s\n", "work", "server", "requests/s", "median ms", "p99 ms", "peak MB")
	var ratios []ratio
	for _, c := range []contest{{"profile", "profile", false}, {"board", "board", false}, {"board-live", "board", true}} {
		value, err := b.hold(ctx, c, postGraphile)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", c.name, err)
		}
		ratios = append(ratios, ratio{c.name, value})
	}
	if !b.Quick {
		_, err = b.hold(ctx, bareProfile, postGraphile)
	}
	return ratios, err
}

// hold runs a contest in interleaved rounds, and returns Repute's median rate over PostGraphile's.
func (b *bench) hold(ctx context.Context, c contest, postGraphile *server) (_ float64, err error) {
	repute, err := b.startRepute(ctx, b.Postgres, c.replyCache)
	if err != nil {
		return 0, err
	}
	defer repute.stop()
	if err := sameValues(ctx, repute, postGraphile); err != nil {
		return 0, err
	}
	sides := []struct {
		label, name string
		server      *server
		work        workload
		rounds      []sample
	}{
		{label: "Repute (no reply cache)", name: "repute", server: repute},
		{label: "PostGraphile", name: "postgraphile", server: postGraphile},
	}
	for i, side := range sides {
		if c.query == "profile" {
			sides[i].work, err = b.newWorkload(c.queryFor(side.name), agentCount, func(n int) vars { return vars{"handle": handleOf(n)} }, `"elo":`, 1)
		} else {
			sides[i].work, err = b.newWorkload(c.queryFor(side.name), 1, func(int) vars { return nil }, `"elo":`, 50)
		}
		if err != nil {
			return 0, err
		}
	}
	if c.replyCache {
		sides[0].label = "Repute (reply cache on)"
		stopWriting := repute.writeSteadily(ctx, randomMatch)
		defer func() {
			_, writeErr := stopWriting()
			err = errors.Join(err, writeErr)
		}()
	}

	for range 1 + b.rounds {
		for i, side := range sides {
			round, err := side.server.drive(ctx, side.work, connections, b.round)
			if err != nil {
				return 0, fmt.Errorf("%s: %w", side.label, err)
			}
			sides[i].rounds = append(sides[i].rounds, round)
		}
	}
	var rates []float64
	for _, side := range sides {
		result := medianOf(side.rounds[1:]) // the first warms up
		fmt.Printf("%-11s %-26s %10.0f %10.1f %10.1f %8d\n", c.name, side.label, result.rate, result.median, result.p99, side.server.peakMemory())
		rates = append(rates, result.rate)
	}
	return rates[0] / rates[1], nil
}

// sameValues checks that the two servers say the same of the board and of some profiles.
func sameValues(ctx context.Context, repute, postGraphile *server) error {
	agree := func(query string, variables vars, ours, theirs string) error {
		a, errA := repute.post(ctx, queryOf(query, "repute"), variables)
		b, errB := postGraphile.post(ctx, queryOf(query, "postgraphile"), variables)
		if err := errors.Join(errA, errB); err != nil {
			return err
		}
		// As text, since PostGraphile sends a bigint as a string.
		if a, b := a.Get(ours), b.Get(theirs); len(a.Array()) == 0 || fmt.Sprint(a.Value()) != fmt.Sprint(b.Value()) {
			return fmt.Errorf("the servers disagree:\n%s\n%s", a.Raw, b.Raw)
		}
		return nil
	}
	err := agree("board", nil,
		"leaderboard.edges.#.node.[handle,displayName.value,reputation.stats.completionCount.value,reputation.stats.consistencyScore.value,usage.elo.value,autonomy.tier.value]",
		"leaderboard.nodes.#.node.[handle,displayName,completions,consistency,elo,tier]")
	for n := 0; n < 100 && err == nil; n++ {
		err = agree("profile", vars{"handle": handleOf(rand.IntN(agentCount))},
			"agent.[id,bio.value,reputation.stats.provenScore.value,reputation.stats.categoryStrengths.#.count.value,usage.components.#.points.value,autonomy.dimensions.#.score.value]",
			"agent.[publicId,texts.bio.value,proven,categories.#.count,usage.components.#.points,autonomy.dimensions.#.score]")
	}
	return err
}
