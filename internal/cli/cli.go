// Package cli is the command line: flags, their REPUTE_* variables, and each command's output.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/agentrepute/repute/internal/fault"
)

// Streams is a command's standard input, output and error.
type Streams struct {
	In       io.Reader
	Out, Err io.Writer
}

// say prints a line of output.
func (s Streams) say(format string, args ...any) error {
	_, err := fmt.Fprintf(s.Out, format+"\n", args...)
	return err
}

// ServeFunc runs the server until the context ends.
type ServeFunc func(context.Context, *Serve, Streams) error

type commands struct {
	Serve     Serve             `cmd:"" default:"withargs" help:"Serve the API. This is the default command."`
	Token     tokenCommands     `cmd:"" help:"Create, list, expire and revoke tokens."`
	Import    importCommand     `cmd:"" help:"Load match results from a spreadsheet or a harness's log."`
	Export    exportCommand     `cmd:"" help:"Write the results that are not voided, in a form that import reads."`
	Compare   compareCommand    `cmd:"" help:"Compare two runs, and exit with 3 if the second is significantly worse."`
	Runs      runCommands       `cmd:"" name:"run" help:"List runs, and delete them with their results."`
	Challenge challengeCommands `cmd:"" help:"Retire, restore, move and reveal challenges."`
	Agent     agentCommands     `cmd:"" help:"Rename an agent, or change its owner."`
	Owner     ownerCommands     `cmd:"" help:"Create an owner: a person with agents."`
	Key       keyCommands       `cmd:"" help:"Create a key to sign credentials with."`
	Verify    verifyCommand     `cmd:"" help:"Check a credential or proof offline against saved keys, and print it."`
	Recompute recomputeCommand  `cmd:"" help:"Rebuild profiles and boards from the stored reports and results."`
	Backup    backupCommand     `cmd:"" help:"Write a consistent copy of a SQLite database, also while it is served."`
	Copy      copyCommand       `cmd:"" help:"Copy a whole site into an empty PostgreSQL database."`
	Version   versionCommand    `cmd:"" help:"Print the versions of the release, database schema and models."`
	Schema    schemaCommand     `cmd:"" help:"Print the GraphQL schema."`
}

// Exit statuses.
const (
	exitFailure = 1
	exitUsage   = 2
	exitWorse   = 3
)

// password finds one in a URL or a connection string. Usage errors repeat their arguments.
var password = regexp.MustCompile(`(://[^:/@\s]*:)\S*(@)|(password=)[^&\s]*`)

func withoutPasswords(text string) string { return password.ReplaceAllString(text, "${1}${3}xxxxx$2") }

// nameVariables gives every flag a REPUTE_* variable. Outside serve it includes the command,
// as in REPUTE_IMPORT_RUN, so that one left over from another command changes nothing.
func nameVariables(parser *kong.Kong) error {
	for _, command := range parser.Model.Leaves(false) {
		for _, flag := range command.Flags {
			name := command.Path() + " " + flag.Name
			shared := []string{"database", "role", "dry-run", "agents-per-owner"}
			if command.Name == "serve" || slices.Contains(shared, flag.Name) {
				name = flag.Name
			}
			flag.Envs = []string{"REPUTE_" + strings.ToUpper(strings.NewReplacer(" ", "_", "-", "_").Replace(name))}
			flag.Tag.Envs = flag.Envs
		}
	}
	return nil
}

// unsetEmptyVariables makes an empty variable mean none, as templates such as ${NAME:-} intend.
// kong would take it for a value.
func unsetEmptyVariables() {
	for _, variable := range os.Environ() {
		if name, value, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "REPUTE_") && value == "" {
			_ = os.Unsetenv(name) // the name is valid
		}
	}
}

func newParser(options ...kong.Option) *kong.Kong {
	return kong.Must(&commands{}, append(options,
		kong.Name("repute"),
		kong.Description("A GraphQL API for the reputation of AI agents."),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true}),
		kong.PostBuild(nameVariables),
		serveHelp,
		importHelp(),
	)...)
}

// Grammar returns the commands, flags and variables that Run accepts, for comparing with the last release's.
func Grammar() *kong.Application { return newParser().Model }

// Run carries out a command line and returns its exit status.
func Run(ctx context.Context, args []string, streams Streams, serve ServeFunc) int {
	unsetEmptyVariables()
	helped := false
	command, err := newParser(
		kong.Writers(streams.Out, streams.Err),
		kong.Exit(func(int) { helped = true }),
		kong.BindTo(ctx, (*context.Context)(nil)),
		kong.Bind(streams, serve),
	).Parse(args)
	if helped {
		return 0
	}
	if err != nil {
		fmt.Fprintf(streams.Err, "repute: %s (see repute --help)\n", withoutPasswords(err.Error()))
		if len(args) > 0 && args[0] == "compare" { // which promises scripts one status for every error
			return exitFailure
		}
		return exitUsage
	}
	if err := execute(ctx, command, streams); errors.Is(err, errWorse) {
		return exitWorse
	} else if err != nil {
		fmt.Fprintf(streams.Err, "repute: %v\n", err)
		return exitFailure
	}
	return 0
}

var flagNames = strings.NewReplacer("input.expiresAt", "expires-in", "input.", "")

// asTyped rewords problems, which start with the name of an argument of the API.
// That becomes a flag, unless the command line gave its value as an argument.
func asTyped(err error, arguments map[string]string) error {
	problems, err := fault.Split(err)
	for _, problem := range problems {
		field, cause := problem.Parts()
		name := "--" + flagNames.Replace(field)
		if value, ok := arguments[field]; ok {
			name = strconv.Quote(value)
		}
		err = errors.Join(err, errors.New(name+" "+cause))
	}
	return err
}
