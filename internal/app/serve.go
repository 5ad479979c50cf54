package app

import (
	"context"
	"fmt"
	"net"

	"golang.org/x/sync/errgroup"

	"github.com/agentrepute/repute/internal/credential"
	"github.com/agentrepute/repute/internal/database"
	"github.com/agentrepute/repute/internal/publish"
)

// Addresses is where a server listens. Without Metrics it serves none.
type Addresses struct{ API, Metrics string }

// Serve runs a server until the context ends. It calls ready once it listens.
func Serve(ctx context.Context, db *database.DB, options Options, at Addresses, ready func(net.Addr) error) error {
	upgraded, err := publish.Upgrade(ctx, db)
	if err != nil {
		return fmt.Errorf("rescore with the current models: %w", err)
	}
	if upgraded > 0 {
		options.Logger.InfoContext(ctx, "rescored with the current models", "agents", upgraded)
	}

	servers, ctx := errgroup.WithContext(ctx) // if one fails, the other stops
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", at.API)
	if err != nil {
		return err
	}
	options.localURL = LocalURL(listener.Addr())
	options.local = listener.Addr().(*net.TCPAddr).IP.IsLoopback() &&
		options.PublicURL == "" && len(options.TrustedProxies) == 0
	if options.Demo && len(options.SigningKeys) == 0 {
		options.SigningKeys = []credential.Key{credential.NewKey()}
	}
	api := New(ctx, db, options)
	if at.Metrics != "" {
		metrics, err := new(net.ListenConfig).Listen(ctx, "tcp", at.Metrics)
		if err != nil {
			return fmt.Errorf("--metrics-listen: %w", err)
		}
		options.Logger.InfoContext(ctx, "serving metrics", "address", metrics.Addr().String())
		servers.Go(func() error { return api.ServeMetrics(metrics) })
	}
	if err := ready(listener.Addr()); err != nil {
		return err
	}
	servers.Go(func() error { return api.Serve(listener) })
	servers.Go(func() error { RunJobs(ctx, db, options.Logger); return nil })
	if options.Demo {
		servers.Go(func() error { demoJudge.repeat(ctx, db, options.Logger); return nil })
	}
	return servers.Wait()
}

// LocalURL reaches a listener from its own machine.
func LocalURL(address net.Addr) string {
	if tcp, ok := address.(*net.TCPAddr); ok && tcp.IP.IsUnspecified() {
		return fmt.Sprintf("http://localhost:%d", tcp.Port)
	}
	return "http://" + address.String()
}
