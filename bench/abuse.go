//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/99designs/gqlgen/graphql/introspection"

	"github.com/agentrepute/repute/ent/agent"
)

// measureAbuse measures what one abusive address does to everyone else, on a site of its own in each database.
func (b *bench) measureAbuse(ctx context.Context) error {
	postgres, err := b.createDatabase(ctx, "abuse")
	if err := errors.Join(err, b.writeResults(agentCount/copiesOfImport, anyTask)); err != nil {
		return err
	}
	var columns [2][]figure
	for i, address := range []string{postgres, filepath.Join(b.Scratch, "abuse.db")} {
		if err := b.importResults(ctx, b.Repute, address); err != nil {
			return err
		}
		if err := multiply(ctx, address, copiesOfImport, append([]table{{agent.Table, agent.Columns}}, publicTables...)); err != nil {
			return err
		}
		token, err := prepare(ctx, address)
		if err != nil {
			return err
		}
		// The copies have no results, so a fit would rewrite them all.
		err = withoutFits(ctx, address, func(ctx context.Context) (err error) {
			columns[i], err = b.abuseSite(ctx, address, token)
			return err
		})
		if err != nil {
			return err
		}
	}
	fmt.Printf("\n%-40s %18s %18s\n", "under abuse", "PostgreSQL", "SQLite")
	for i, row := range columns[0] {
		fmt.Printf("%-40s %18s %18s\n", row.name, row.value, columns[1][i].value)
	}
	return ctx.Err()
}

type figure struct{ name, value string }

func (b *bench) abuseSite(ctx context.Context, address, token string) ([]figure, error) {
	serve := func(flags ...string) (*server, error) {
		return b.start(ctx, token, func(port string) []string {
			return append([]string{b.Repute, "--listen", "127.0.0.1:" + port, "--database", address}, flags...)
		})
	}
	// Setting up has a server of its own, so that it uses none of the allowances or memory that are measured.
	repute, err := serve("--rate-limit", "0")
	if err != nil {
		return nil, err
	}
	judge, judgeErr := repute.issue(ctx, vars{"role": "JUDGE"})
	abuse, err := newAbuser(ctx, repute)
	repute.stop()
	if err := errors.Join(err, judgeErr); err != nil {
		return nil, err
	}
	if repute, err = serve("--trusted-proxies", "127.0.0.1"); err != nil {
		return nil, err
	}
	defer repute.stop()

	probes, loads := bystanders(ctx, repute, judge), abuse.loads(repute)
	round, cancel := context.WithTimeout(ctx, time.Duration(b.rounds)*b.round)
	defer cancel()
	var running sync.WaitGroup
	for _, t := range slices.Concat(probes, loads) {
		running.Go(func() { t.run(round) })
	}
	running.Wait()

	var figures []figure
	for _, t := range probes {
		figures = append(figures, figure{t.name + ": p99, failed", fmt.Sprintf("%.0f ms, %d/%d", quantile(t.latencies, 0.99), t.failed, len(t.latencies))})
	}
	figures = append(figures, figure{"peak memory", fmt.Sprint(repute.peakMemory(), " MB")})
	for _, t := range loads {
		figures = append(figures, figure{"  not served: " + t.name, fmt.Sprintf("%d/%d", t.failed, len(t.latencies))})
	}
	return figures, nil
}

// bystanders outlive the round, so that the slowest replies are counted too.
func bystanders(ctx context.Context, s *server, judge string) []*traffic {
	as := func(token string) caller { return caller{s.url, "192.0.2.2", token} }
	anyAgent := func() string { return handleOf(rand.IntN(agentCount / copiesOfImport)) }
	return []*traffic{
		{name: "/readyz", every: 100 * time.Millisecond, send: func(context.Context) bool {
			response, err := as("").send(ctx, http.MethodGet, strings.TrimSuffix(s.url, "graphql")+"readyz", "", nil)
			return err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK
		}},
		{name: "small reads", every: 100 * time.Millisecond, send: func(context.Context) bool {
			return as("").ask(ctx, `query($handle: String!) { agent(handle: $handle) { handle reputation { badge { text } } } }`, vars{"handle": anyAgent()})
		}},
		{name: "introspection", every: 500 * time.Millisecond, send: func(context.Context) bool { return as("").ask(ctx, introspection.Query, nil) }},
		{name: "a judge's writes", every: 100 * time.Millisecond, send: func(context.Context) bool {
			match := vars{"agent": anyAgent(), "challenge": challengeOf(rand.IntN(challengeCount)), "key": fmt.Sprint(rand.Uint64()), "score": 50}
			return as(judge).ask(ctx, recordMutation, vars{"inputs": match})
		}},
		{name: "an admin subscribes", every: time.Second, send: func(context.Context) bool {
			ctx, cancel := context.WithTimeout(ctx, client.Timeout)
			defer cancel()
			return as(s.token).subscribe(ctx, watch(anyAgent(), "handle"))
		}},
	}
}
