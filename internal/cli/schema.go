package cli

import "github.com/agentrepute/repute/graph"

type schemaCommand struct{}

func (schemaCommand) Run(streams Streams) error {
	graph.PrintSchema(streams.Out)
	return nil
}
