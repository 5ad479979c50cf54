package database

import (
	"context"
	"regexp"
	"strings"

	"go.opentelemetry.io/otel/trace"

	"github.com/agentrepute/repute/internal/tracing"
)

// maxSpanText cuts bulk statements short.
const maxSpanText = 2000

var (
	asClient = []trace.SpanStartOption{trace.WithSpanKind(trace.SpanKindClient)}
	// literal is a string, even one that was cut short, or a number that is no part of a name or a parameter.
	literal = regexp.MustCompile(`'[^']*'?|([^\w$])\d[\d.]*`)
)

// statementSpan times a statement, with its wait for a connection. A query's ends when its rows can be read.
type statementSpan struct{ span trace.Span }

func (db *DB) startSpan(ctx context.Context, statement string) statementSpan {
	_, span := tracing.Child(ctx, "statement", asClient...)
	if span.IsRecording() {
		text := strings.ToValidUTF8(statement[:min(len(statement), maxSpanText)], "")
		text = strings.Join(strings.Fields(literal.ReplaceAllString(text, "$1?")), " ")
		verb, _, _ := strings.Cut(text, " ")
		span.SetName(verb)
		system := "sqlite"
		if db.source.isPostgres() {
			system = "postgresql"
		}
		tracing.SetText(span, "db.system.name", system)
		tracing.SetText(span, "db.query.text", text)
	}
	return statementSpan{span}
}

// end passes the statement's error on.
func (s statementSpan) end(err error) error {
	if err != nil {
		tracing.Fail(s.span, "_OTHER") // OpenTelemetry's name for an error of no known kind
	}
	s.span.End()
	return err
}
