package main

import (
	"fmt"
	"math/rand/v2"
	"net/url"
	"path"
)

// growthFactor is what queries/multiply.sql multiplies the agents by.
const growthFactor = 10

// measureGrowth times reads one at a time, by turns in a site and in a copy whose agents are multiplied.
func (b *bench) measureGrowth() {
	fmt.Printf("| Read | Binary | %d agents | %d agents | Growth |\n", b.Agents, b.Agents*growthFactor)
	for _, binary := range b.Repute {
		original := b.fullSite(binary)
		grown := original
		grown.database = b.createDatabase(path.Base(must(url.Parse(original.database)).Path))
		execute(grown.database, queryFile("multiply.sql"))
		grown.vacuum()

		flags := []string{"--rate-limit=0", "--reply-cache=false"}
		small, large := original.serve(flags...), grown.serve(flags...)
		largeReads := b.growthReads(large, growthFactor)
		for n, work := range b.growthReads(small, 1) {
			samples := b.byTurns([]target{{small, work}, {large, largeReads[n]}}, 1)
			before, after := samples[0].median, samples[1].median
			fmt.Printf("| %s | %s | %.2f ms | %.2f ms | %.2f |\n", work.name, small.name, before, after, after/before)
		}
		small.stop()
		large.stop()
	}
}

func usageBoard(variable, arguments string) string {
	return `query(` + variable + `) {
		leaderboard(board: USAGE, ` + arguments + `) { edges { position { value } node { handle } } } }`
}

func (b *bench) growthReads(s *server, copies int) []read {
	const (
		percentile = `query($handle: String!) { agent(handle: $handle) { usage { percentile { value } } } }`
		search     = `query($text: String) {
			agents(search: $text, first: 20) { nodes { handle displayName { value } } } }`
		totals = `{ site { agentCount verifiedAgentCount challengeCount completionCount } }`
		around = `query($handle: String) { leaderboard(board: USAGE, around: $handle) {
			pageInfo { startCursor hasNextPage } edges { position { value } node { handle } } } }`
		row = `"handle":`
	)
	anyCopy := func(n int) vars {
		if nth := rand.IntN(copies); nth > 0 {
			return vars{"handle": fmt.Sprint(handleOf(n), "-", nth)}
		}
		return byHandle(n)
	}
	text := func(format string) func(int) vars {
		return func(n int) vars { return vars{"text": fmt.Sprintf(format, n%(b.Agents/100))} }
	}
	filter := func(n int) vars {
		model, framework := fmt.Sprint("model-", n%models), fmt.Sprint("framework-", n/models%frameworks)
		return vars{"filter": vars{"modelName": model, "framework": framework}}
	}
	var cursors []string // in the lower half of the board, with a full page on either side
	for len(cursors) < 200 {
		page := must(s.post(around, anyCopy(rand.IntN(b.Agents)))).Get("leaderboard")
		if page.Get("pageInfo.hasNextPage").Bool() && int(page.Get("edges.0.position.value").Int()) > b.Agents/2 {
			cursors = append(cursors, page.Get("pageInfo.startCursor").Str)
		}
	}
	cursor := func(n int) vars { return vars{"cursor": cursors[n%len(cursors)]} }

	return []read{
		{"profile", `"elo":`, 1, asking(queryFile("profile.repute.graphql"), anyCopy)},
		{"percentile", `"value":`, 1, asking(percentile, anyCopy)},
		{"name search", row, 20, asking(search, text("bot %03d"))},
		{"word search", row, 20, asking(search, text("%04d"))},
		{"site", `"agentCount":`, 1, asking(totals, nil)},
		{"models", `"name":`, models, asking(`{ models { nodes { name agentCount } } }`, nil)},
		{"frameworks", `"name":`, frameworks, asking(`{ frameworks { nodes { name agentCount } } }`, nil)},
		{"category", `"agentCount":`, 1, asking(`{ category(name: "debugging") { agentCount } }`, nil)},
		{"filtered board", row, 20, asking(usageBoard("$filter: BoardFilter", "first: 20, filter: $filter"), filter)},
		{"around", `"startCursor":"`, 1, asking(around, anyCopy)}, // the page is short at the bottom of the board
		{"forwards", row, 20, asking(usageBoard("$cursor: String", "first: 20, after: $cursor"), cursor)},
		{"backwards", row, 20, asking(usageBoard("$cursor: String", "last: 20, before: $cursor"), cursor)},
	}
}
