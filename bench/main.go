//go:build linux

// Command bench takes the measurements in docs/performance.md. Start it with bench/run.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/alecthomas/kong"

	"github.com/agentrepute/repute/internal/account"
	"github.com/agentrepute/repute/internal/auth"
	"github.com/agentrepute/repute/internal/database"
)

const (
	resultsPerAgent = 10
	// timeLimit makes sure that a run stops by itself.
	timeLimit = 45 * time.Minute
)

// agentCount is lowered by --quick.
var agentCount = 100_000

type bench struct {
	Postgres string `required:"" help:"The URL of an empty database."`
	Repute   string `required:"" help:"The binary to measure."`
	Scratch  string `required:"" help:"A folder for temporary files."`
	Quick    bool   `help:"Measure only the three ratios, on 30,000 agents and in shorter rounds."`

	rounds int
	round  time.Duration
}

func main() {
	b := &bench{rounds: 5, round: 6 * time.Second}
	command := kong.Parse(b)
	if b.Quick {
		agentCount, b.rounds, b.round = 30_000, 3, 4*time.Second
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	ctx, cancel := context.WithTimeout(ctx, timeLimit)
	defer cancel()
	command.FatalIfErrorf(b.run(ctx))
}

func (b *bench) run(ctx context.Context) error {
	if err := b.load(ctx); err != nil {
		return fmt.Errorf("load: %w", err)
	}
	ratios, err := b.compare(ctx)
	if err != nil {
		return fmt.Errorf("compare: %w", err)
	}
	if !b.Quick {
		for _, measure := range []func(context.Context) error{b.measureWrites, b.measureSQLiteImport, b.measureGrowth} {
			if err := measure(ctx); err != nil {
				return err
			}
		}
	}
	fmt.Println()
	for _, ratio := range ratios {
		fmt.Printf("ratio %s %.2f\n", ratio.name, ratio.value)
	}
	return nil
}

// withDatabase opens a database as the command line does.
func withDatabase(ctx context.Context, address string, work func(context.Context, *database.DB) error) error {
	db, err := database.Open(ctx, database.Options{Address: address})
	if err != nil {
		return err
	}
	defer db.Close()
	return work(auth.With(ctx, auth.Operator), db)
}

func adminToken(ctx context.Context, address string) (token string, err error) {
	err = withDatabase(ctx, address, func(ctx context.Context, db *database.DB) error {
		token, _, err = account.New(db).CreateToken(ctx, account.TokenRequest{Role: auth.Admin})
		return err
	})
	return token, err
}
