package cli

import (
	"github.com/vektah/gqlparser/v2/formatter"

	"github.com/agentrepute/repute/graph"
)

type schemaCommand struct{}

func (schemaCommand) Run(streams Streams) error {
	formatter.NewFormatter(streams.Out, formatter.WithIndent("  ")).FormatSchema(graph.NewSchema(nil).Schema())
	return nil
}
