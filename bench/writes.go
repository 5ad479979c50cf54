//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

const (
	writeRounds    = 3
	importedAgents = 10_000
)

// writeRates is one round of one binary.
type writeRates struct{ imported, p99, single float64 }

// measureWrites runs the baseline and this build by turns, each round in a new database.
func (b *bench) measureWrites(ctx context.Context) error {
	if err := b.writeResults(importedAgents, anyTask); err != nil {
		return err
	}
	fmt.Printf("\n%-11s %-9s %16s %20s %18s\n", "database", "binary", "imported rows/s", "other writes' p99 ms", "single results/s")
	for _, dialect := range []string{"postgres", "sqlite"} {
		var imported, p99, single [2][]float64
		for round := range 2 * writeRounds {
			i, name := round%2, fmt.Sprint("writes", round)
			address, err := filepath.Join(b.Scratch, name+".db"), error(nil)
			if dialect == "postgres" {
				if address, err = b.createDatabase(ctx, name); err != nil {
					return err
				}
			}
			rates, err := b.writeRound(ctx, []string{b.Baseline, b.Repute}[i], address)
			if err != nil {
				return err
			}
			imported[i], p99[i], single[i] = append(imported[i], rates.imported), append(p99[i], rates.p99), append(single[i], rates.single)
		}
		for i, label := range []string{"baseline", "this"} {
			fmt.Printf("%-11s %-9s %16.0f %20.0f %18.0f\n", dialect, label, quantile(imported[i], 0.5), quantile(p99[i], 0.5), quantile(single[i], 0.5))
		}
	}
	return b.measureHistoryCost(ctx)
}

// writeRound imports the results while a server takes other writes, and then sends that server single results.
func (b *bench) writeRound(ctx context.Context, binary, address string) (rates writeRates, err error) {
	token, err := exec.CommandContext(ctx, binary, "token", "create", "--role", "admin", "--database", address).Output()
	if err != nil {
		return rates, err
	}
	repute, err := b.serveRepute(ctx, binary, address, strings.TrimSpace(string(token)), true)
	if err != nil {
		return rates, err
	}
	defer repute.stop()
	_, err = repute.post(ctx, `mutation {
		registerAgent(input: {handle: "bystander"}) { userErrors { message } }
		createChallenges(inputs: {slug: "aside", category: "debugging"}) { userErrors { message } }
	}`, nil)
	if err != nil {
		return rates, err
	}

	stopWriting, start := repute.writeSteadily(ctx, func() (string, string) { return "bystander", "aside" }), time.Now()
	err = b.importResults(ctx, binary, address)
	rates.imported = importedAgents * resultsPerAgent / time.Since(start).Seconds()
	latencies, writeErr := stopWriting()
	if strings.HasPrefix(address, "postgres") {
		err = errors.Join(err, settle(ctx, address))
	}
	if err := errors.Join(err, writeErr); err != nil {
		return rates, err
	}
	rates.p99 = quantile(latencies, 0.99)

	var writers errgroup.Group
	var written atomic.Int64
	start = time.Now()
	for range connections {
		writers.Go(func() error {
			for time.Since(start) < 2*b.round {
				if _, err := repute.record(ctx, handleOf(rand.IntN(importedAgents)), challengeOf(rand.IntN(challengeCount)), 1); err != nil {
					return err
				}
				written.Add(1)
			}
			return nil
		})
	}
	err = writers.Wait()
	rates.single = float64(written.Load()) / time.Since(start).Seconds()
	return rates, err
}

// measureHistoryCost records in turn for agents with about 10 results and for one with 100,000.
func (b *bench) measureHistoryCost(ctx context.Context) error {
	address, err := b.createDatabase(ctx, "history")
	if err = errors.Join(err, b.importResults(ctx, b.Repute, address)); err != nil {
		return err
	}
	repute, err := b.startRepute(ctx, address, true)
	if err != nil {
		return err
	}
	defer repute.stop()
	veteran := handleOf(0)
	for batch := range 100 {
		if _, err := repute.record(ctx, veteran, challengeOf(batch%len(categories)), 1000); err != nil {
			return err
		}
	}
	var short, long []float64
	for range 500 {
		a, errA := repute.record(ctx, handleOf(1+rand.IntN(importedAgents-1)), challengeOf(0), 1)
		b, errB := repute.record(ctx, veteran, challengeOf(0), 1)
		if err := errors.Join(errA, errB); err != nil {
			return err
		}
		short, long = append(short, a), append(long, b)
	}
	fmt.Printf("recording one result: %.2f ms with 10 before it, %.2f ms with 100,000; peak memory %d MB\n",
		quantile(short, 0.5), quantile(long, 0.5), repute.peakMemory())
	return nil
}
