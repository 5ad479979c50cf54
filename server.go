// Command repute serves a GraphQL API for the reputation of AI agents.
package main

import (
	"context"
	"net"
	"os"
	"os/signal"
	"runtime"
	"syscall"

	"github.com/agentrepute/repute/internal/app"
	"github.com/agentrepute/repute/internal/ballast"
	"github.com/agentrepute/repute/internal/cli"
	"github.com/agentrepute/repute/internal/tracing/otlp"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // so that a second signal ends the process at once
	status := cli.Run(ctx, os.Args[1:], cli.Streams{In: os.Stdin, Out: os.Stdout, Err: os.Stderr}, serve)
	runtime.KeepAlive(ballast.Bytes)
	os.Exit(status)
}

func serve(ctx context.Context, flags *cli.Serve, streams cli.Streams) error {
	options, err := flags.Options(streams.Err)
	if err != nil {
		return err
	}
	tracer, stopTracing, err := otlp.Start(ctx, options.Logger)
	if err != nil {
		return err
	}
	defer stopTracing()
	options.Tracer = tracer
	db, err := flags.Open(ctx, options.Logger)
	if err != nil {
		return err
	}
	defer db.Close()
	addresses := app.Addresses{API: flags.Listen, Metrics: flags.MetricsListen}
	return app.Serve(ctx, db, options, addresses, func(address net.Addr) error {
		return flags.Greet(ctx, streams.Out, db, address)
	})
}
