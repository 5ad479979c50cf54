package httpapi

import (
	"context"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"

	"github.com/agentrepute/repute/internal/engine/telemetry"
	"github.com/agentrepute/repute/internal/tracing"
)

// knownMethods are those that a span may name. A client can make up others.
var knownMethods = []string{http.MethodGet, http.MethodHead, http.MethodPost, http.MethodOptions, http.MethodDelete}

// startSpan joins the caller's trace, for the log's sake even if tracing is off. It leaves out tracestate,
// which is free text.
func (a *API) startSpan(r *http.Request) context.Context {
	ctx := r.Context()
	if parent := r.Header.Get("Traceparent"); parent != "" {
		ctx = propagation.TraceContext{}.Extract(ctx, propagation.MapCarrier{"traceparent": parent})
	}
	if a.Tracer != nil && !isHealthCheck(r.URL.Path) {
		ctx, _ = a.Tracer.Start(ctx, "request", trace.WithSpanKind(trace.SpanKindServer))
	}
	return ctx
}

// startSocketSpan gives an operation a trace of its own, as its socket can stay open for days.
func (a *API) startSocketSpan(ctx context.Context) context.Context {
	if a.Tracer != nil {
		ctx, _ = a.Tracer.Start(ctx, "request", trace.WithSpanKind(trace.SpanKindServer),
			trace.WithNewRoot(), trace.WithLinks(trace.LinkFromContext(ctx)))
	}
	return ctx
}

// endSpan ends the context's span with what the log says of its request. An operation on a socket has no method.
func endSpan(ctx context.Context, method string, request *telemetry.Request) {
	span := trace.SpanFromContext(ctx)
	if !span.IsRecording() {
		return
	}
	if method != "" && !slices.Contains(knownMethods, method) {
		method = "_OTHER"
	}
	span.SetName(strings.TrimSpace(method + " " + request.Route))
	span.SetAttributes(
		attribute.Int("http.response.status_code", request.Status), attribute.Bool("repute.cached", request.Cached),
	)
	tracing.SetText(span, "http.request.method", method)
	tracing.SetText(span, "http.route", request.Route)
	tracing.SetText(span, "graphql.operation.name", request.Name)
	tracing.SetText(span, "repute.request_id", request.ID)
	tracing.SetText(span, "repute.code", request.Code)
	if request.Status >= http.StatusInternalServerError {
		tracing.Fail(span, strconv.Itoa(request.Status))
	}
	span.End()
}
