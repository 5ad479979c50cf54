//go:build linux

package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"time"
)

const connections = 16

// workload is the requests of one measurement. Each good reply holds the marker so many times.
type workload struct {
	file   string
	marker string
	times  int
}

// newWorkload writes count requests for wrk to choose from at random.
func (b *bench) newWorkload(query string, count int, variables func(int) vars, marker string, times int) (workload, error) {
	var bodies []byte
	for n := range count {
		bodies = append(append(bodies, requestBody(query, variables(n))...), '\n')
	}
	file, err := os.CreateTemp(b.Scratch, "requests")
	if err != nil {
		return workload{}, err
	}
	_, err = file.Write(bodies)
	return workload{file.Name(), marker, times}, errors.Join(err, file.Close())
}

// sample is one round: requests a second, and latencies in milliseconds.
type sample struct{ rate, median, p99 float64 }

func (s *server) drive(ctx context.Context, work workload, connections int, duration time.Duration) (sample, error) {
	output, err := exec.CommandContext(ctx, "wrk", "-t1", fmt.Sprint("-c", connections), fmt.Sprintf("-d%.0fs", duration.Seconds()),
		"--timeout", "10s", "-s", "bench/drive.lua", s.url, "--", work.file, work.marker, strconv.Itoa(work.times)).CombinedOutput()
	if err != nil {
		return sample{}, fmt.Errorf("wrk: %w\n%s", err, output)
	}
	var round sample
	var failed int
	_, result, _ := bytes.Cut(output, []byte("result "))
	if _, err := fmt.Sscan(string(result), &round.rate, &round.median, &round.p99, &failed); err != nil || failed > 0 || round.rate == 0 {
		return sample{}, fmt.Errorf("%d replies were wrong or missing\n%s", failed, output)
	}
	return round, nil
}

// entrant is a server with the requests that it is measured on.
type entrant struct {
	label  string
	server *server
	work   workload
}

// byTurns returns each entrant's rounds. They alternate, so that the machine's drift hits all alike.
func byTurns(ctx context.Context, entrants []entrant, count, connections int, duration time.Duration) ([][]sample, error) {
	rounds := make([][]sample, len(entrants))
	for range count {
		for i, e := range entrants {
			round, err := e.server.drive(ctx, e.work, connections, duration)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", e.label, err)
			}
			rounds[i] = append(rounds[i], round)
		}
	}
	return rounds, nil
}

// medianOf takes each figure's median over the rounds.
func medianOf(rounds []sample) sample {
	var rates, medians, p99s []float64
	for _, round := range rounds {
		rates, medians, p99s = append(rates, round.rate), append(medians, round.median), append(p99s, round.p99)
	}
	return sample{quantile(rates, 0.5), quantile(medians, 0.5), quantile(p99s, 0.5)}
}

func quantile(values []float64, q float64) float64 {
	return slices.Sorted(slices.Values(values))[int(q*float64(len(values)))]
}
