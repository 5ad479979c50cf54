// Command released freezes the public surface in the next numbered folder beside this file.
// Run it from the root of the repository, at the commit to be released. Tests compare later code with every folder.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/agentrepute/repute/internal/cli"
)

func main() {
	folder, err := freeze("internal/testing/released")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("Wrote", folder)
}

func releases(parent string) ([]string, error) {
	return filepath.Glob(filepath.Join(parent, "[0-9]*"))
}

func freeze(parent string) (folder string, err error) {
	var schema strings.Builder
	if cli.Run(context.Background(), []string{"schema"}, cli.Streams{Out: &schema, Err: os.Stderr}, nil) != 0 {
		return "", errors.New("repute schema failed")
	}
	scoring, err := loadScoring()
	if err != nil {
		return "", err
	}
	earlier, err := releases(parent)
	if err != nil {
		return "", err
	}
	folder = filepath.Join(parent, strconv.Itoa(len(earlier)+1))
	if err := os.Mkdir(folder, 0o750); err != nil { // which refuses to replace a release
		return "", err
	}
	write := func(name string, lines ...string) error {
		return os.WriteFile(filepath.Join(folder, name), []byte(strings.TrimSpace(strings.Join(lines, "\n"))+"\n"), 0o600)
	}
	return folder, errors.Join(
		write("schema.graphql", schema.String()),
		write("flags.txt", commandLines(cli.Grammar().Node)...),
		write("scoring.txt", packageLines(scoring)...),
	)
}
