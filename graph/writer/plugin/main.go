// Command plugin runs gqlgen, and has it generate the writers too.
package main

import (
	_ "embed"
	"log"
	"path/filepath"

	"github.com/99designs/gqlgen/api"
	"github.com/99designs/gqlgen/codegen"
	"github.com/99designs/gqlgen/codegen/config"
	"github.com/99designs/gqlgen/codegen/templates"
)

//go:embed writers.gotpl
var source string

type plugin struct{}

func (plugin) Name() string { return "writers" }

func (plugin) GenerateCode(data *codegen.Data) error {
	return templates.Render(templates.Options{
		Template: source, Data: data, GeneratedHeader: true, Packages: data.Config.Packages,
		PackageName: data.Config.Exec.Package,
		Filename:    filepath.Join(data.Config.Exec.DirName, "writers.generated.go"),
	})
}

func main() {
	settings, err := config.LoadConfigFromDefaultLocations()
	if err != nil {
		log.Fatal(err)
	}
	federation, err := newSubgraph(settings)
	if err == nil {
		err = api.Generate(settings, api.ReplacePlugin(federation), api.AddPlugin(plugin{}))
	}
	if err != nil {
		log.Fatal(err)
	}
}
