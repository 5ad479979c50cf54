package cli

import (
	"cmp"
	"context"
	"errors"

	"github.com/agentrepute/repute/internal/database"
	"github.com/agentrepute/repute/internal/demo"
)

const demoDatabase = "repute-demo.db"

// Serve is the flags of the server.
type Serve struct {
	Listen       string `default:"127.0.0.1:8080" help:"The address to listen on."`
	Database     string `placeholder:"FILE|URL" help:"A SQLite file or a postgres:// URL (default: repute.db, or repute-demo.db with --demo)."`
	PoolSize     int    `default:"10" help:"The most database connections to hold."`
	Demo         bool   `help:"Fill an empty database with made-up agents."`
	Registration string `default:"open" enum:"open,closed" help:"Whether anyone may register an agent (open) or only admins (closed)."`
}

// Run hands over to the server.
func (s *Serve) Run(ctx context.Context, streams Streams, serve ServeFunc) error {
	return serve(ctx, s, streams)
}

func (s *Serve) address() string {
	if s.Demo {
		return cmp.Or(s.Database, demoDatabase)
	}
	return cmp.Or(s.Database, defaultDatabase)
}

// Open opens the server's database, and fills it for a demo.
func (s *Serve) Open(ctx context.Context) (*database.DB, error) {
	db, err := database.Open(ctx, database.Options{Address: s.address(), PoolSize: s.PoolSize})
	if err != nil || !s.Demo {
		return db, err
	}
	if err := demo.Fill(ctx, db); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}
