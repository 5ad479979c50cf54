//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

const steadyWritesPerSecond = 20

const recordMutation = `mutation($inputs: [MatchResultInput!]!) { recordMatchResults(inputs: $inputs) { results { id } userErrors { message } } }`

func randomMatch() (agent, challenge string) {
	return handleOf(rand.IntN(agentCount)), challengeOf(rand.IntN(challengeCount))
}

// record stores new results of one agent with one mutation, and returns the milliseconds it took.
func (s *server) record(ctx context.Context, agent, challenge string, count int) (float64, error) {
	inputs := make([]vars, count)
	for i := range inputs {
		inputs[i] = vars{"agent": agent, "challenge": challenge, "key": fmt.Sprint(rand.Uint64()), "score": rand.IntN(101)}
	}
	start := time.Now()
	_, err := s.post(ctx, recordMutation, vars{"inputs": inputs})
	return time.Since(start).Seconds() * 1000, err
}

// writeSteadily records results at a fixed rate, however slow the replies, until stop returns their latencies.
func (s *server) writeSteadily(ctx context.Context, next func() (agent, challenge string)) (stop func() ([]float64, error)) {
	var (
		writes    errgroup.Group
		mutex     sync.Mutex
		latencies []float64
	)
	ticker, done := time.NewTicker(time.Second/steadyWritesPerSecond), make(chan struct{})
	writes.Go(func() error {
		defer ticker.Stop()
		for {
			select {
			case <-done:
				return nil
			case <-ticker.C:
			}
			writes.Go(func() error {
				agent, challenge := next()
				latency, err := s.record(ctx, agent, challenge, 1)
				mutex.Lock()
				defer mutex.Unlock()
				latencies = append(latencies, latency)
				return err
			})
		}
	})
	return func() ([]float64, error) {
		close(done)
		err := writes.Wait()
		return latencies, err
	}
}

func (b *bench) measureWrites(ctx context.Context) error {
	repute, err := b.startRepute(ctx, b.Postgres, true)
	if err != nil {
		return err
	}
	defer repute.stop()
	var rates []float64
	for range b.rounds {
		var writers errgroup.Group
		var written atomic.Int64
		start := time.Now()
		for range connections {
			writers.Go(func() error {
				for time.Since(start) < b.round {
					agent, challenge := randomMatch()
					if _, err := repute.record(ctx, agent, challenge, 1); err != nil {
						return err
					}
					written.Add(1)
				}
				return nil
			})
		}
		if err := writers.Wait(); err != nil {
			return err
		}
		rates = append(rates, float64(written.Load())/time.Since(start).Seconds())
	}
	fmt.Printf("\nsingle-result mutations: %.0f/s\n", quantile(rates, 0.5))
	return measureHistoryCost(ctx, repute)
}

// measureHistoryCost records in turn for agents with about 10 results and for one with 100,000.
func measureHistoryCost(ctx context.Context, repute *server) error {
	veteran := handleOf(0)
	for batch := range 100 {
		if _, err := repute.record(ctx, veteran, challengeOf(batch%len(categories)), 1000); err != nil {
			return err
		}
	}
	var short, long []float64
	for range 500 {
		novice, _ := randomMatch()
		a, errA := repute.record(ctx, novice, challengeOf(0), 1)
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
