//go:build linux

package main

import (
	"context"
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"net/url"
	"path"
	"time"

	"github.com/agentrepute/repute/internal/snapshot/board"
)

const growthFactor = 10

var growthReads = []struct {
	name, query, marker string
	times               int
	variables           func(handle string) vars
}{
	{"profile", queryOf("profile", "repute"), `"elo":`, 1, func(handle string) vars { return vars{"handle": handle} }},
	{
		"percentile", `query($handle: String!) { agent(handle: $handle) { usage { percentile { value } } } }`, `"value":`, 1,
		func(handle string) vars { return vars{"handle": handle} },
	},
	{
		"search", `query($text: String) { agents(search: $text, first: 20) { nodes { handle displayName { value } } } }`, `"handle":`, 20,
		func(string) vars { return vars{"text": fmt.Sprintf("bot %03d", rand.IntN(agentCount/100))} },
	},
	{
		"word search", `query($text: String) { agents(search: $text, first: 20) { nodes { handle displayName { value } } } }`, `"handle":`, 20,
		func(string) vars { return vars{"text": fmt.Sprintf("%04d", rand.IntN(agentCount/100))} },
	},
	{"site", `{ site { agentCount verifiedAgentCount challengeCount completionCount } }`, `"agentCount":`, 1, noVariables},
	{"models", `{ models { nodes { name agentCount } } }`, `"name":`, 20, noVariables},
	{"frameworks", `{ frameworks { nodes { name agentCount } } }`, `"name":`, 10, noVariables},
	{"category", `{ category(name: "debugging") { agentCount } }`, `"agentCount":`, 1, noVariables},
	{
		"filtered", `query($filter: BoardFilter) { leaderboard(board: USAGE, filter: $filter, first: 20) { edges { position { value } node { handle } } } }`, `"handle":`, 20,
		func(string) vars {
			return vars{"filter": vars{"modelName": fmt.Sprint("model-", rand.IntN(20)), "framework": fmt.Sprint("framework-", rand.IntN(10))}}
		},
	},
	{
		// The page is short at the bottom of the board, so its marker is a cursor that only an empty page lacks.
		"around", `query($handle: String) { leaderboard(board: USAGE, around: $handle) { pageInfo { startCursor } edges { position { value } node { handle } } } }`, `"startCursor":"`, 1,
		func(handle string) vars { return vars{"handle": handle} },
	},
	{
		"backwards", `query($before: String) { leaderboard(board: USAGE, last: 20, before: $before) { edges { position { value } node { handle } } } }`, `"handle":`, 20,
		func(handle string) vars { return vars{"before": deepCursor(handle)} },
	},
	{
		"deep page", `query($after: String) { leaderboard(board: USAGE, first: 20, after: $after) { edges { position { value } node { handle } } } }`, `"handle":`, 20,
		func(handle string) vars { return vars{"after": deepCursor(handle)} },
	},
}

// deepCursor is in the lower half of the usage board, in the middle of a tie.
func deepCursor(handle string) string {
	key := board.SortKey(board.ScoreOf(float64(1000+rand.IntN(400))), handle)
	return base64.RawURLEncoding.EncodeToString([]byte("USAGE \n" + key))
}

func noVariables(string) vars { return vars{} }

// measureGrowth times reads one at a time, by turns in the database and in a copy whose agents are multiplied.
func (b *bench) measureGrowth(ctx context.Context) error {
	original, err := url.Parse(b.Postgres)
	if err != nil {
		return err
	}
	grown, err := b.createDatabase(ctx, "grown", "TEMPLATE", path.Base(original.Path))
	if err != nil {
		return err
	}
	if err := multiply(ctx, grown, growthFactor, publicTables); err != nil {
		return err
	}
	var servers [2]*server
	for i, address := range []string{b.Postgres, grown} {
		if servers[i], err = b.startRepute(ctx, address, false); err != nil {
			return err
		}
		defer servers[i].stop()
	}

	fmt.Printf("\n%-11s %14d %14d %8s\n", "median ms", agentCount, agentCount*growthFactor, "growth")
	for _, read := range growthReads {
		var entrants []entrant
		for i, copies := range []int{1, growthFactor} {
			variables := func(n int) vars { return read.variables(handleOfAnyCopy(n, copies)) }
			work, err := b.newWorkload(read.query, agentCount, variables, read.marker, read.times)
			if err != nil {
				return err
			}
			entrants = append(entrants, entrant{read.name, servers[i], work})
		}
		rounds, err := byTurns(ctx, entrants, 1+b.rounds, 1, 2*time.Second)
		if err != nil {
			return err
		}
		before, after := medianOf(rounds[0][1:]).median, medianOf(rounds[1][1:]).median // the first warms up
		fmt.Printf("%-11s %14.3f %14.3f %8.2f\n", read.name, before, after, after/before)
	}
	return nil
}

func handleOfAnyCopy(n, copies int) string {
	if nth := rand.IntN(copies); nth > 0 {
		return fmt.Sprint(handleOf(n), "-", nth)
	}
	return handleOf(n)
}
