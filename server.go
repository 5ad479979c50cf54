// Command repute serves a GraphQL API for the reputation of AI agents.
package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/agentrepute/repute/internal/cli"
	"github.com/agentrepute/repute/internal/httpapi"
	"github.com/agentrepute/repute/internal/publish"
)

const drainTimeout = 20 * time.Second

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // so that a second signal ends the process at once
	os.Exit(cli.Run(ctx, os.Args[1:], cli.Streams{In: os.Stdin, Out: os.Stdout, Err: os.Stderr}, serve))
}

func serve(ctx context.Context, flags *cli.Serve, streams cli.Streams) error {
	logger := slog.New(slog.NewJSONHandler(streams.Err, nil))
	db, err := flags.Open(ctx)
	if err != nil {
		return err
	}
	defer db.Close()
	upgraded, err := publish.Upgrade(ctx, db)
	if err != nil {
		return fmt.Errorf("rescore with the current models: %w", err)
	}
	if upgraded > 0 {
		logger.InfoContext(ctx, "rescored with the current models", "agents", upgraded)
	}

	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", flags.Listen)
	if err != nil {
		return err
	}
	server := &http.Server{
		Handler:           httpapi.New(ctx, db, httpapi.Options{RegistrationClosed: flags.Registration == "closed", Logger: logger}),
		ReadHeaderTimeout: 10 * time.Second,
	}
	if err := flags.Greet(ctx, streams.Out, db, listener.Addr()); err != nil {
		return err
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	drain, cancel := context.WithTimeout(context.WithoutCancel(ctx), drainTimeout)
	defer cancel()
	return errors.Join(server.Shutdown(drain), server.Close())
}
