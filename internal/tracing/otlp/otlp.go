// Package otlp sends spans to a collector, as OpenTelemetry's environment variables say.
package otlp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/go-logr/logr/funcr"
	"github.com/tidwall/gjson"
	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	"go.opentelemetry.io/otel/sdk/resource"
	sdk "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/trace"

	"github.com/agentrepute/repute/internal/tracing"
)

// flushTimeout fits between the end of the server's drain and the 30 s after which Kubernetes kills.
const flushTimeout = 3 * time.Second

// Start returns a tracer, which is nil unless the environment asks for one, and a function that sends its last spans.
func Start(ctx context.Context, logger *slog.Logger) (tracer trace.Tracer, stop func(), err error) {
	endpoint, err := chosenEndpoint()
	if endpoint == "" || err != nil {
		return nil, func() {}, err
	}
	warn := func(err error) { logger.Warn("tracing failed", "error", err) }
	otel.SetErrorHandler(otel.ErrorHandlerFunc(warn))
	otel.SetLogger(funcr.NewJSON(func(line string) { // which would quote a bad header, and so a secret
		logger.Warn("ignored a bad OTEL_ variable", "step", gjson.Get(line, "msg").Str)
	}, funcr.Options{}))

	service, err := resource.New(ctx, resource.WithAttributes(attribute.String("service.name", "repute")),
		resource.WithTelemetrySDK(), resource.WithFromEnv())
	if err != nil {
		return nil, nil, fmt.Errorf("OTEL_RESOURCE_ATTRIBUTES: %w", err)
	}
	exporter, err := otlptracehttp.New(ctx, otlptracehttp.WithEndpointURL(endpoint))
	if err != nil {
		return nil, nil, fmt.Errorf("start tracing: %w", err)
	}
	// A panic's text can quote a user.
	provider := sdk.NewTracerProvider(sdk.WithBatcher(exporter), sdk.WithResource(service), sdk.WithoutPanicRecording())
	return provider.Tracer(tracing.Scope), func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), flushTimeout)
		defer cancel()
		if err := provider.Shutdown(ctx); err != nil {
			warn(err)
		}
	}, nil
}

// chosenEndpoint is empty if tracing is off. It refuses what the exporter would replace with a default.
func chosenEndpoint() (string, error) {
	choice := func(name string) string { return strings.ToLower(setting(name)) }
	exporter := choice("TRACES_EXPORTER")
	base, endpoint := setting("EXPORTER_OTLP_ENDPOINT"), setting("EXPORTER_OTLP_TRACES_ENDPOINT")
	protocol := cmp.Or(choice("EXPORTER_OTLP_TRACES_PROTOCOL"), choice("EXPORTER_OTLP_PROTOCOL"))
	switch {
	case choice("SDK_DISABLED") == "true", exporter == "none", exporter+base+endpoint == "":
		return "", nil
	case exporter != "" && exporter != "otlp":
		return "", fmt.Errorf("OTEL_TRACES_EXPORTER must be otlp or none, not %q", exporter)
	case protocol != "" && protocol != "http/protobuf" && protocol != "http/json":
		return "", fmt.Errorf("OTEL_EXPORTER_OTLP_PROTOCOL must be http/protobuf or http/json, not %q; "+
			"collectors take those on port 4318", protocol)
	}
	endpoint = cmp.Or(endpoint, strings.TrimSuffix(cmp.Or(base, "http://localhost:4318"), "/")+"/v1/traces")
	if u, err := url.Parse(endpoint); err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return "", errors.New("OTEL_EXPORTER_OTLP_ENDPOINT must be a URL such as http://localhost:4318")
	}
	return endpoint, nil
}

func setting(name string) string { return strings.TrimSpace(os.Getenv("OTEL_" + name)) }
