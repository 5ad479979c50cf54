//go:build linux

package main

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strconv"
	"strings"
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

// contest is one kind of work in the comparison.
type contest struct {
	name, query string
	replyCache  bool // and writes meanwhile
}

var contests = []contest{
	{"profile", "profile", false}, {"bare", "profile", false}, {"board", "board", false}, {"apollo", "apollo", false}, {"board-live", "board", true},
}

func (c contest) queryFor(side string) string {
	if c.name == "bare" { // Repute reads the percentile from memory, and PostGraphile must add it up
		return regexp.MustCompile(`percentile.*`).ReplaceAllString(queryOf(c.query, side), "")
	}
	return queryOf(c.query, side)
}

// side is one server in a contest.
type side struct {
	*server
	label, dialect string
}

func (b *bench) compare(ctx context.Context) ([]ratio, error) {
	if err := execute(ctx, b.Postgres, strings.Split(strings.TrimSuffix(postGraphileSetup, ";\n"), ";\n")...); err != nil {
		return nil, err
	}
	var peers []side
	for _, version := range postGraphiles {
		peer, err := b.startPostGraphile(ctx, version.command)
		if err != nil {
			return nil, err
		}
		defer peer.stop()
		peers = append(peers, side{peer, version.name, "postgraphile"})
	}

	fmt.Printf("\n%-11s %-26s %10s %10s %10s %8s\n", "work", "server", "requests/s", "median ms", "p99 ms", "peak MB")
	var ratios []ratio
	for _, c := range contests {
		if b.Quick && c.name == "apollo" {
			continue
		}
		value, err := b.hold(ctx, c, peers)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", c.name, err)
		}
		ratios = append(ratios, ratio{c.name, value})
	}
	return ratios, nil
}

// hold runs a contest in interleaved rounds, and returns Repute's median rate over that of the faster peer.
func (b *bench) hold(ctx context.Context, c contest, peers []side) (_ float64, err error) {
	repute, err := b.startRepute(ctx, b.Postgres, c.replyCache)
	if err != nil {
		return 0, err
	}
	defer repute.stop()
	for _, peer := range peers {
		if err := sameValues(ctx, repute, peer.server); err != nil {
			return 0, fmt.Errorf("%s: %w", peer.label, err)
		}
	}
	sides := append([]side{{repute, "Repute (no reply cache)", "repute"}}, peers...)
	switch {
	case c.replyCache:
		sides[0].label = "Repute (reply cache on)"
		stopWriting := repute.writeSteadily(ctx, randomMatch)
		defer func() {
			_, writeErr := stopWriting()
			err = errors.Join(err, writeErr)
		}()
	case c.name == "bare" || c.name == "board":
		data, err := repute.post(ctx, c.queryFor("repute"), vars{"handle": handleOf(0)})
		if err != nil {
			return 0, err
		}
		reply := []byte(`{"data":` + data.Raw + `}`)
		limit := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "application/json")
			w.Header().Set("Content-Length", strconv.Itoa(len(reply)))
			_, _ = w.Write(reply)
		}))
		defer limit.Close()
		sides = append(sides, side{&server{url: limit.URL}, "net/http with fixed bytes", "repute"})
	}

	requests, rows := 1, 50
	if c.query == "profile" {
		requests, rows = agentCount, 1
	}
	var entrants []entrant
	for _, side := range sides {
		work, err := b.newWorkload(c.queryFor(side.dialect), requests, func(n int) vars { return vars{"handle": handleOf(n)} }, `"elo":`, rows)
		if err != nil {
			return 0, err
		}
		entrants = append(entrants, entrant{side.label, side.server, work})
	}
	rounds, err := byTurns(ctx, entrants, 1+b.rounds, connections, b.round)
	if err != nil {
		return 0, err
	}
	var rates []float64
	for i, side := range sides {
		result := medianOf(rounds[i][1:]) // the first warms up
		fmt.Printf("%-11s %-26s %10.0f %10.1f %10.1f", c.name, side.label, result.rate, result.median, result.p99)
		if side.process != nil {
			fmt.Printf(" %8d", side.peakMemory())
		}
		fmt.Println()
		rates = append(rates, result.rate)
	}
	return rates[0] / slices.Max(rates[1:1+len(peers)]), nil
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
