package httpapi

import (
	"cmp"
	"net/http"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/agentrepute/repute/internal/database"
	"github.com/agentrepute/repute/internal/engine/telemetry"
)

// metrics counts for Prometheus. Every label's values come from the server's own code or schema.
type metrics struct {
	registry   *prometheus.Registry
	requests   *prometheus.CounterVec
	durations  *prometheus.HistogramVec
	operations *prometheus.CounterVec
	cacheHits  prometheus.Counter
}

func newMetrics(db *database.DB, openStreams func() int) *metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector())
	registry.MustRegister(collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	metric := promauto.With(prometheus.WrapRegistererWithPrefix("repute_", registry))
	gauge := func(name, help string, read func() int) {
		metric.NewGaugeFunc(prometheus.GaugeOpts{Name: name, Help: help}, func() float64 { return float64(read()) })
	}
	counter := func(name, help string, read func() float64) {
		metric.NewCounterFunc(prometheus.CounterOpts{Name: name, Help: help}, read)
	}

	gauge("open_streams", "Open subscriptions and WebSockets.", openStreams)
	gauge("database_connections_open", "Connections in the pool.", func() int { return db.PoolStats().OpenConnections })
	gauge("database_connections_in_use", "Connections that are busy.", func() int { return db.PoolStats().InUse })
	counter("database_wait_seconds_total", "Time spent waiting for a connection.",
		func() float64 { return db.PoolStats().WaitDuration.Seconds() })
	counter("database_statements_total", "SQL statements run.", func() float64 { return float64(db.Statements()) })
	return &metrics{
		registry: registry,
		requests: metric.NewCounterVec(prometheus.CounterOpts{
			Name: "requests_total", Help: "Finished requests.",
		}, []string{"route", "status"}),
		durations: metric.NewHistogramVec(prometheus.HistogramOpts{
			Name: "request_duration_seconds", Help: "Time from a request's headers to the end of its reply.",
			Buckets: []float64{.0005, .001, .0025, .005, .01, .025, .05, .1, .25, .5, 1, 2.5, 10},
		}, []string{"route"}),
		operations: metric.NewCounterVec(prometheus.CounterOpts{
			Name: "operations_total", Help: "GraphQL operations and refusals, by first field and first error code.",
		}, []string{"field", "code"}),
		cacheHits: metric.NewCounter(prometheus.CounterOpts{
			Name: "reply_cache_hits_total", Help: "Replies that came from the reply cache.",
		}),
	}
}

// count records a finished request.
func (m *metrics) count(request *telemetry.Request) {
	m.requests.WithLabelValues(request.Route, strconv.Itoa(request.Status)).Inc()
	m.durations.WithLabelValues(request.Route).Observe(time.Since(request.Started).Seconds())
	if request.Field != "" || request.Code != "" {
		m.operations.WithLabelValues(cmp.Or(request.Field, "none"), cmp.Or(request.Code, "OK")).Inc()
	}
	if request.Cached {
		m.cacheHits.Inc()
	}
}

// Metrics serves GET /metrics, for a listener of its own.
func (a *API) Metrics() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", promhttp.HandlerFor(a.metrics.registry, promhttp.HandlerOpts{}))
	return mux
}
