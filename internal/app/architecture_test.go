package app_test

import (
	"go/ast"
	"go/build"
	"go/parser"
	"go/token"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentrepute/repute/graph"
	"github.com/agentrepute/repute/internal/httpapi"
	"github.com/agentrepute/repute/internal/profile"
)

const module = "github.com/agentrepute/repute/"

var storage = []string{"database/sql", "entgo.io/", module + "ent", module + "internal/database"}

func hasPrefix(path string, prefixes []string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(path, prefix) })
}

func TestImportsGoOneWay(t *testing.T) {
	for pattern, forbidden := range map[string][]string{
		"graph": storage, "graph/generated": storage, "graph/model": storage,
		"internal/site":   append([]string{module + "internal/profile", module + "internal/arena"}, storage...),
		"internal/engine": {"net/http"}, "internal/engine/*": {"net/http"},
	} {
		folders, err := fs.Glob(os.DirFS("../.."), pattern)
		require.NoError(t, err)
		require.NotEmpty(t, folders, pattern)
		for _, folder := range slices.DeleteFunc(folders, func(name string) bool { return filepath.Ext(name) != "" }) {
			pkg, err := build.ImportDir("../../"+folder, 0)
			require.NoError(t, err)
			for _, path := range pkg.Imports {
				assert.False(t, hasPrefix(path, forbidden), "%s imports %s", folder, path)
			}
		}
	}
}

// reachable returns the types that code can get from a value through exported fields and methods.
func reachable(from reflect.Type, seen map[reflect.Type]bool) map[reflect.Type]bool {
	if seen[from] {
		return seen
	}
	seen[from] = true
	for method := range from.Methods() {
		reachable(method.Type, seen)
	}
	switch from.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Array, reflect.Map, reflect.Chan:
		reachable(from.Elem(), seen)
	case reflect.Func:
		for result := range from.Outs() {
			reachable(result, seen)
		}
	case reflect.Struct:
		for _, field := range reflect.VisibleFields(from) {
			if field.IsExported() {
				reachable(field.Type, seen)
			}
		}
	}
	return seen
}

func TestAResolverCannotReachStorage(t *testing.T) {
	storageIn := func(from reflect.Type) (names []string) {
		for found := range reachable(from, map[reflect.Type]bool{}) {
			if hasPrefix(found.PkgPath(), storage) {
				names = append(names, found.String())
			}
		}
		return names
	}
	assert.Empty(t, storageIn(reflect.TypeFor[*graph.Resolver]()))
	assert.Contains(t, storageIn(reflect.TypeFor[httpapi.Parts]()), "database.DB", "the check sees a database where there is one")
}

func TestOnlyTheFloorGuardGivesStats(t *testing.T) {
	stats := reflect.TypeFor[*profile.ReputationStats]()
	var sources []string
	for found := range reachable(reflect.TypeFor[*profile.Directory](), map[reflect.Type]bool{}) {
		assert.False(t, found != stats && found.ConvertibleTo(stats), "%s converts to stats", found)
		for method := range found.Methods() {
			if slices.Contains(slices.Collect(method.Type.Outs()), stats) {
				sources = append(sources, found.String()+"."+method.Name)
			}
		}
	}
	assert.Equal(t, []string{"*profile.Reputation.GuardedStats"}, sources)
}

func TestOnlyPublishWritesSums(t *testing.T) {
	writers := packagesWith(t, func(selector *ast.SelectorExpr) bool {
		name := selector.Sel.Name
		return strings.HasSuffix(name, "Sums") && hasPrefix(name, []string{"Set", "Clear", "Field"})
	})
	assert.Equal(t, map[string]bool{"publish": true}, writers)
}

func TestOnlyTheArenaWritesAttemptsAndResults(t *testing.T) {
	writers := packagesWith(t, func(selector *ast.SelectorExpr) bool {
		table, ok := selector.X.(*ast.SelectorExpr)
		return ok && slices.Contains([]string{"Attempt", "MatchResult", "UsedAttempt"}, table.Sel.Name) &&
			hasPrefix(selector.Sel.Name, []string{"Create", "Update", "Delete"})
	})
	maps.DeleteFunc(writers, func(name string, _ bool) bool { return strings.HasSuffix(name, "_test") })
	assert.Equal(t, map[string]bool{"arena": true, "entries": true, "demo": true}, writers, "the demo makes up a past")
}

// packagesWith returns the names of the packages in which some selector matches.
func packagesWith(t *testing.T, matches func(*ast.SelectorExpr) bool) map[string]bool {
	found := map[string]bool{}
	for _, root := range []string{"../../internal", "../../graph"} {
		require.NoError(t, filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
			if err != nil || !strings.HasSuffix(path, ".go") {
				return err
			}
			file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
			require.NoError(t, err)
			for node := range ast.Preorder(file) {
				if selector, ok := node.(*ast.SelectorExpr); ok && matches(selector) {
					found[file.Name.Name] = true
				}
			}
			return nil
		}))
	}
	return found
}
