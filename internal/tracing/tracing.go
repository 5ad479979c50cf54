// Package tracing adds spans below a request's. It keeps no state: where the context's span does not record, as when
// tracing is off, it does nothing.
package tracing

import (
	"context"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/trace"
	"go.opentelemetry.io/otel/trace/noop"
)

// Scope names Repute's tracer.
const Scope = "github.com/agentrepute/repute"

// Child starts a span below the context's.
func Child(ctx context.Context, name string, options ...trace.SpanStartOption) (context.Context, trace.Span) {
	parent := trace.SpanFromContext(ctx)
	if !parent.IsRecording() {
		return ctx, noop.Span{}
	}
	return parent.TracerProvider().Tracer(Scope).Start(ctx, name, options...)
}

// WithoutChildren returns a context that keeps its trace's id, and in which Child starts no span.
func WithoutChildren(ctx context.Context) context.Context {
	return trace.ContextWithSpanContext(ctx, trace.SpanContextFromContext(ctx))
}

// SetText sets an attribute, unless it is empty.
func SetText(span trace.Span, key, text string) {
	if text != "" {
		span.SetAttributes(attribute.String(key, text))
	}
}

// Fail marks a span as failed. It takes a code, as an error's text can quote a user.
func Fail(span trace.Span, code string) {
	span.SetStatus(codes.Error, "")
	SetText(span, "error.type", code)
}
