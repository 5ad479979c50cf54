package graph

import (
	"context"
	"errors"
	"log/slog"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"github.com/agentrepute/repute/internal/database"
	"github.com/agentrepute/repute/internal/fault"
)

// ErrorPresenter gives every error a code, and logs the causes that it does not show.
func ErrorPresenter(logger *slog.Logger) graphql.ErrorPresenterFunc {
	return func(ctx context.Context, err error) *gqlerror.Error {
		located := graphql.DefaultErrorPresenter(ctx, err)
		if located.Extensions["code"] != nil {
			return located // gqlgen's own, from parsing or validation
		}
		var public *fault.Error
		field := graphql.GetFieldContext(ctx).Path()
		if len(located.Path) > len(field) {
			// The path goes on into an argument that gqlgen could not read.
			public = fault.New(fault.BadUserInput, "%s %s", located.Path[len(field):], located.Message)
		} else {
			public = PublicFault(ctx, logger, err)
		}
		return &gqlerror.Error{
			Message: public.Message, Path: field, Locations: located.Locations,
			Extensions: map[string]any{"code": public.Code},
		}
	}
}

// PublicFault returns what a caller may know of an error, and logs the rest.
func PublicFault(ctx context.Context, logger *slog.Logger, err error) *fault.Error {
	if problems, ok := errors.AsType[fault.Problems](err); ok {
		return fault.New(fault.BadUserInput, "%v", problems)
	}
	known, ok := errors.AsType[*fault.Error](database.Classify(err))
	if !ok {
		known = &fault.Error{Code: fault.Internal, Message: "internal error", Cause: err}
	}
	if known.Cause != nil {
		logger.ErrorContext(ctx, known.Message, "error", known.Cause)
	}
	return known
}
