package main

import (
	"cmp"
	"embed"
	"fmt"
	"regexp"
)

//go:embed queries
var queries embed.FS

func queryFile(name string) string { return string(must(queries.ReadFile("queries/" + name))) }

// liveBoard is read with the reply cache on, while results come in.
const liveBoard = "board-live"

func byHandle(n int) vars { return vars{"handle": handleOf(n)} }

// readsOf returns the same reads for either schema, repute or postgraphile.
func readsOf(schema string) []read {
	query := func(name string) string { return queryFile(name + "." + schema + ".graphql") }
	// Repute reads the percentile from memory, and PostGraphile must add it up.
	bare := regexp.MustCompile(`percentile.*`).ReplaceAllString(query("profile"), "")
	return []read{
		{"profile", `"elo":`, 1, asking(query("profile"), byHandle)},
		{"bare", `"elo":`, 1, asking(bare, byHandle)},
		{"board", `"elo":`, 50, asking(query("board"), nil)},
		{"apollo", `"elo":`, 50, asking(query("apollo"), nil)},
		{liveBoard, `"elo":`, 50, asking(query("board"), nil)},
	}
}

// measureReads gives each rate as a ratio to the fastest peer's, or without peers to the first binary's.
func (b *bench) measureReads(versions []postGraphile) {
	var sites []site
	for _, binary := range b.Repute {
		sites = append(sites, b.fullSite(binary))
	}
	peers := sites[0].startPeers(versions)

	fmt.Println("| Work | Server | Requests/s | Median | p99 | Peak memory | Ratio |")
	for n, work := range readsOf("repute") {
		var targets []target
		var writers []func() float64
		for _, s := range sites {
			repute := s.serve("--rate-limit=0", fmt.Sprint("--reply-cache=", work.name == liveBoard))
			targets = append(targets, target{repute, work})
			if work.name == liveBoard {
				writers = append(writers, writeSteadily(func() error { return repute.as(s.admin).recordAny(b.Agents) }))
			}
		}
		for _, peer := range peers {
			targets = append(targets, target{peer, readsOf("postgraphile")[n]})
		}
		printRates(targets, b.byTurns(targets, connections), len(sites))
		for _, stop := range writers {
			stop()
		}
		for _, t := range targets[:len(sites)] {
			t.stop()
		}
	}
}

func printRates(targets []target, samples []sample, firstPeer int) {
	base := 0.0
	for _, peer := range samples[firstPeer:] {
		base = max(base, peer.rate)
	}
	base = cmp.Or(base, samples[0].rate)
	for i, s := range samples {
		fmt.Printf("| %s | %s | %.0f | %.1f ms | %.0f ms | %d MB | %.2f |\n",
			targets[i].read.name, targets[i].name, s.rate, s.median, s.p99, targets[i].peakMemory(), s.rate/base)
	}
}
