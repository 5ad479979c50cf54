package cli

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/agentrepute/repute/internal/importer/problem"
	"github.com/agentrepute/repute/internal/importer/table"
)

// describeProblems indents the problems on lines of their own, with the commands that would mend them.
func describeProblems(list *problem.List, typed *kong.Context) string {
	text := list.Text(func(fix problem.Fix) [][]string { return amended(typed, fix) })
	return strings.ReplaceAll("\n"+text, "\n", "\n  ")
}

// amended is the command as it was typed, with a fix in place of the flags that it overrides.
// Commands that undo runs come first.
func amended(typed *kong.Context, fix problem.Fix) (commands [][]string) {
	overridden := []string{fix.Without}
	for flag := range slices.Chunk(fix.Flags, 2) {
		overridden = append(overridden, subjectOf(flag[0], flag[1]))
	}
	words := []string{"repute", typed.Selected().Name}
	var database []string
	for _, given := range givenIn(typed) {
		name, texts := "--"+given.Name, textsOf(reflect.Indirect(given.Target))
		switch {
		case given.Flag == nil && fix.Paths != nil:
			words = appendPaths(words, fix.Paths)
		case given.Flag == nil:
			words = appendPaths(words, texts)
		case name == "--database":
			database = []string{name, withoutPasswords(texts[0])}
			words = append(words, database...)
		case given.IsBool():
			if given.Target.Bool() {
				words = append(words, name)
			}
		default:
			for _, text := range texts {
				if !slices.Contains(overridden, subjectOf(name, text)) {
					words = appendFlag(words, name, text)
				}
			}
		}
	}
	for flag := range slices.Chunk(fix.Flags, 2) {
		words = appendFlag(words, flag[0], flag[1])
	}
	for _, id := range fix.Undo {
		commands = append(commands, append([]string{"repute", "run", "delete", id}, database...))
	}
	return append(commands, words)
}

// givenIn lists the arguments and flags of a command line, each once, in the order in which they were typed.
func givenIn(typed *kong.Context) (given []*kong.Value) {
	for _, step := range typed.Path {
		value := step.Positional
		if step.Flag != nil && !step.Resolved {
			value = step.Flag.Value
		}
		if value != nil && !slices.Contains(given, value) {
			given = append(given, value)
		}
	}
	return given
}

// appendPaths keeps a path from passing for a flag.
func appendPaths(words, paths []string) []string {
	for _, path := range paths {
		if path != "-" && strings.HasPrefix(path, "-") {
			path = "./" + path
		}
		words = append(words, path)
	}
	return words
}

// appendFlag keeps a value from passing for another flag.
func appendFlag(words []string, name, value string) []string {
	if strings.HasPrefix(value, "-") {
		return append(words, name+"="+value)
	}
	return append(words, name, value)
}

// subjectOf is the same for two flags of which a command can have only one.
func subjectOf(name, value string) string {
	before, _, _ := strings.Cut(value, "=")
	switch name {
	case "--set", "--map":
		return "field " + table.Key(before)
	case "--where":
		return "column " + table.Key(before)
	case "--ignore", "--accept":
		return name + " " + value
	default:
		return name
	}
}

func textsOf(value reflect.Value) []string {
	if texts, ok := value.Interface().([]string); ok {
		return texts
	}
	return []string{fmt.Sprint(value.Interface())}
}
