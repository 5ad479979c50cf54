package main

import (
	"fmt"
	"log"
	"os"
	"os/exec"
	"strings"
)

const connections = 16

// read is a request to measure. Each good reply holds the marker so many times.
type read struct {
	name, marker string
	times        int
	request      func(agent int) string // a body, or the path of a page
}

// asking is a read's request for a query, with variables unless they are nil.
func asking(query string, variables func(agent int) vars) func(int) string {
	return func(agent int) string {
		if variables == nil {
			return string(requestBody(query, nil))
		}
		return string(requestBody(query, variables(agent)))
	}
}

// target is a server with the read that it is measured on.
type target struct {
	*server
	read read
}

// sample is requests a second, and latencies in milliseconds.
type sample struct{ rate, median, p99 float64 }

// byTurns returns each target's medians over the rounds. They alternate, so that the machine's drift hits all alike.
func (b *bench) byTurns(targets []target, connections int) (medians []sample) {
	var files []string
	for _, t := range targets {
		files = append(files, b.requestsFile(t.read))
		b.drive(t, files[len(files)-1], connections) // to warm up
	}
	rounds := make([][]sample, len(targets))
	for range b.Rounds {
		for i, t := range targets {
			rounds[i] = append(rounds[i], b.drive(t, files[i], connections))
		}
	}
	for _, samples := range rounds {
		var rate, median, p99 []float64
		for _, s := range samples {
			rate, median, p99 = append(rate, s.rate), append(median, s.median), append(p99, s.p99)
		}
		medians = append(medians, sample{quantile(rate, 0.5), quantile(median, 0.5), quantile(p99, 0.5)})
	}
	return medians
}

// requestsFile holds a request for each agent, for wrk to choose from at random.
func (b *bench) requestsFile(r read) string {
	file := must(os.CreateTemp(b.Scratch, "requests"))
	defer file.Close()
	count := b.Agents
	if r.request(0) == r.request(1) {
		count = 1
	}
	for n := range count {
		must(fmt.Fprintln(file, r.request(n)))
	}
	return file.Name()
}

func (b *bench) drive(t target, requests string, connections int) (round sample) {
	output := must(exec.Command("wrk", "-t1", fmt.Sprint("-c", connections), fmt.Sprintf("-d%.0fs", b.Round.Seconds()),
		"--timeout", "10s", "-s", "bench/drive.lua", t.origin+"/graphql",
		"--", requests, t.read.marker, fmt.Sprint(t.read.times)).CombinedOutput())
	var failed int
	_, result, _ := strings.Cut(string(output), "result ")
	must(fmt.Sscan(result, &round.rate, &round.median, &round.p99, &failed))
	if failed > 0 || round.rate == 0 {
		log.Fatalf("%s, %s: %d replies were wrong or missing\n%s", t.name, t.read.name, failed, output)
	}
	return round
}
