package main

import (
	"path/filepath"
	"slices"

	"github.com/99designs/gqlgen/codegen/config"
	"github.com/99designs/gqlgen/plugin/federation"
	"github.com/vektah/gqlparser/v2/ast"
)

// subgraph is gqlgen's federation plugin, with the settings that gqlgen.yml cannot give it.
type subgraph struct{ *federation.Federation }

func newSubgraph(settings *config.Config) (subgraph, error) {
	settings.Sources = slices.DeleteFunc(settings.Sources, // the plugin defines the same
		func(source *ast.Source) bool { return filepath.Base(source.Name) == "federation.graphql" })
	inner, err := federation.New(settings.Federation.Version, settings)
	return subgraph{inner}, err
}

func (s subgraph) MutateConfig(settings *config.Config) error {
	delete(settings.Models, "_Service") // which autobind takes for arena.Service
	err := s.Federation.MutateConfig(settings)
	settings.Models["_Any"] = config.TypeMapEntry{Model: []string{settings.Model.ImportPath() + ".Representation"}}
	return err
}
