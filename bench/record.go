//go:build linux

package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"sync"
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
