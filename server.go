// Command repute serves a GraphQL API for the reputation of AI agents.
package main

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/signal"
	"syscall"

	"golang.org/x/sync/errgroup"

	"github.com/agentrepute/repute/internal/cli"
	"github.com/agentrepute/repute/internal/engine/limits"
	"github.com/agentrepute/repute/internal/httpapi"
	"github.com/agentrepute/repute/internal/publish"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // so that a second signal ends the process at once
	go limits.SteerMemory(ctx)
	os.Exit(cli.Run(ctx, os.Args[1:], cli.Streams{In: os.Stdin, Out: os.Stdout, Err: os.Stderr}, serve))
}

func serve(ctx context.Context, flags *cli.Serve, streams cli.Streams) error {
	options := flags.Options(streams.Err)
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
		options.Logger.InfoContext(ctx, "rescored with the current models", "agents", upgraded)
	}

	servers, ctx := errgroup.WithContext(ctx) // if one fails, the other stops
	api := httpapi.New(ctx, db, options)
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", flags.Listen)
	if err != nil {
		return err
	}
	if flags.MetricsListen != "" {
		metrics, err := new(net.ListenConfig).Listen(ctx, "tcp", flags.MetricsListen)
		if err != nil {
			return fmt.Errorf("--metrics-listen: %w", err)
		}
		options.Logger.InfoContext(ctx, "serving metrics", "address", metrics.Addr().String())
		servers.Go(func() error { return api.ServeMetrics(metrics) })
	}
	if err := flags.Greet(ctx, streams.Out, db, listener.Addr()); err != nil {
		return err
	}
	servers.Go(func() error { return api.Serve(listener) })
	return servers.Wait()
}
