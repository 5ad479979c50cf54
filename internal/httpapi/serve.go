package httpapi

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"time"

	"github.com/agentrepute/repute/internal/engine/limits"
)

// drainTimeout outlasts any request that is running, and ends before the 30 s after which Kubernetes kills.
const drainTimeout = limits.RequestTimeout + 5*time.Second

// Serve answers on a listener until the context that New was given ends, and then lets open requests finish.
func (a *API) Serve(listener net.Listener) error { return a.serve(listener, a) }

// ServeMetrics is Serve for the metrics.
func (a *API) ServeMetrics(listener net.Listener) error {
	if isLoopback(listener.Addr().String()) {
		return a.serve(listener, a.guardHost(a.Metrics()))
	}
	return a.serve(listener, a.Metrics())
}

func (a *API) serve(listener net.Listener, handler http.Handler) error {
	server := &http.Server{
		Handler:           handler,
		MaxHeaderBytes:    limits.MaxHeaderBytes,
		ReadHeaderTimeout: limits.HeaderTimeout,
		ReadTimeout:       limits.ReadTimeout,
		WriteTimeout:      limits.RequestTimeout + limits.WriteTimeout,
		IdleTimeout:       limits.IdleTimeout,
		ErrorLog:          slog.NewLogLogger(a.Engine.Logger.Handler(), slog.LevelWarn),
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-a.running.Done():
	}

	drain, cancel := context.WithTimeout(context.WithoutCancel(a.running), drainTimeout)
	defer cancel()
	if err := server.Shutdown(drain); errors.Is(err, context.DeadlineExceeded) {
		a.Engine.Logger.WarnContext(drain, "closed connections that did not finish in time")
	}
	if handler == a {
		go func() { a.sockets.Wait(); cancel() }() // Shutdown does not know of them
		<-drain.Done()
	}
	return server.Close()
}
