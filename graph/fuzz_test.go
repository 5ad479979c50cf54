package graph_test

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"net/http"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/agentrepute/repute/internal/account"
	"github.com/agentrepute/repute/internal/app"
	"github.com/agentrepute/repute/internal/auth"
	"github.com/agentrepute/repute/internal/testing/apitest"
	"github.com/agentrepute/repute/internal/testing/databasetest"
)

// FuzzOperations sends generated operations, well and ill typed, as every kind of caller. None may give INTERNAL.
func FuzzOperations(f *testing.F) {
	addresses := []string{databasetest.SQLite(f)}
	if os.Getenv(databasetest.PostgresVariable) != "" {
		addresses = append(addresses, databasetest.Postgres(f))
	}
	var sites []fuzzedSite
	for _, address := range addresses {
		sites = append(sites, newFuzzedSite(f, address))
	}
	for seed := range 200 {
		f.Add(fmt.Sprint(seed))
	}
	f.Fuzz(func(t *testing.T, seed string) {
		for _, site := range sites {
			g := &generator{Rand: rand.New(rand.NewChaCha8(sha256.Sum256([]byte(seed)))), ids: site.ids, variables: vars{}}
			operation := g.operation()
			for role, token := range site.tokens {
				reply := apitest.NewClient(t, site.url, token).Do(operation, g.variables)
				variables, _ := json.Marshal(g.variables)
				require.False(t, reply.Status >= http.StatusInternalServerError || strings.Contains(reply.Raw, `"INTERNAL"`),
					"caller %d\n%s\n%s\n%s\n%s", role, operation, variables, reply.Raw, site.log)
			}
		}
	})
}

type fuzzedSite struct {
	url         string
	tokens, ids []string
	log         *lastLine
}

func newFuzzedSite(f *testing.F, address string) fuzzedSite {
	log := &lastLine{}
	site := apitest.Start(f, address, func(options *app.Options) {
		options.Logger = slog.New(slog.NewTextHandler(log, &slog.HandlerOptions{Level: slog.LevelError}))
	})
	site.Judge.CreateChallenge("c1", "coding")
	site.Register("bo")
	// No generated text names the caller's agent, so its token stays valid.
	agent := site.Register("caller")
	reportElo(agent, 1200)
	ids := append(site.Judge.Record("bo", "c1", 10, 20, 30, 40, 50),
		agent.Must(`mutation { enterChallenge(slug: "c1") { attempt { id } } }`).Get("*.attempt.id").Str,
		site.Anonymous.Must(`{ agent(handle: "bo") { id } }`).Get("agent.id").Str)
	reader := site.Issue(account.TokenRequest{Role: auth.Reader})
	return fuzzedSite{site.URL, []string{"", reader.Token, agent.Token, site.Judge.Token, site.Admin.Token}, ids, log}
}

// lastLine keeps the cause of an INTERNAL error, since F's own log is closed while it fuzzes.
type lastLine struct{ atomic.Value }

func (l *lastLine) Write(line []byte) (int, error) {
	l.Store(string(line))
	return len(line), nil
}

func (l *lastLine) String() string { return fmt.Sprint(l.Load()) }
