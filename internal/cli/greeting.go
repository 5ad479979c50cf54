package cli

import (
	"context"
	"fmt"
	"io"
	"net"
	"os"
	"regexp"
	"strings"

	"github.com/agentrepute/repute/internal/account"
	"github.com/agentrepute/repute/internal/app"
	"github.com/agentrepute/repute/internal/database"
	"github.com/agentrepute/repute/internal/profile"
)

// Greet says where the server is, and how to make an admin token while there is none.
func (s *Serve) Greet(ctx context.Context, out io.Writer, db *database.DB, address net.Addr) error {
	hasAdmin, err := account.New(db).HasAdmin(ctx)
	if err != nil {
		return err
	}
	fmt.Fprintf(out, "Repute is serving %s\n  Site:    %s/\n  GraphQL: %[2]s/graphql\n  MCP:     %[2]s/mcp\n",
		db, app.LocalURL(address))
	if s.FeaturedSuite != "" {
		suite, err := profile.NewDirectory(db).Suite(ctx, s.FeaturedSuite)
		if err != nil {
			return err
		}
		if suite == nil {
			const warning = "No published suite is named %q, so the front page shows another board until one is.\n"
			fmt.Fprintf(out, warning, s.FeaturedSuite)
		}
	}
	if hasAdmin {
		return nil
	}
	fmt.Fprintf(out, "To make an admin token, run:\n  %s token create --role admin%s\n",
		program(os.Args[0]), s.databaseArgument(db))
	return nil
}

// databaseArgument repeats the choice of database, but never a password.
func (s *Serve) databaseArgument(db *database.DB) string {
	switch {
	case s.Database != "" && s.Database == os.Getenv("REPUTE_DATABASE") && db.HasPassword():
		return ` --database "$REPUTE_DATABASE"`
	case db.HasPassword():
		return " --database " + shellWord(db.String()) + "   # with the password and options put back"
	}
	return " --database " + shellWord(s.address())
}

// program is how the user started this process. Under go run, the path is that of a temporary file.
func program(path string) string {
	if strings.Contains(path, "go-build") {
		return "go run ."
	}
	return shellWord(path)
}

var plainWord = regexp.MustCompile(`^[\w./:@=-]+$`)

func shellWord(word string) string {
	if plainWord.MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
