package cli_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentrepute/repute/internal/importer"
	"github.com/agentrepute/repute/internal/testing/apitest"
)

func TestAnImportReleasesAfterEachAgentsLastRow(t *testing.T) {
	apitest.Each(t, func(t *testing.T, site *apitest.Site) {
		repute := operator{t, site.Address}
		assert.Equal(t, "Disclosure is now BLOCKS.\n", repute.must("disclosure", "blocks"))
		status, _, complaint := repute.run("disclosure", "off")
		assert.Equal(t, 2, status)
		assert.Contains(t, complaint, "immediate")

		// The rows that do not count come last, and so can fill a transaction alone.
		var rows strings.Builder
		rows.WriteString("agent,challenge,category,score,completed_at,environment\n")
		for i := range 700 {
			fmt.Fprintf(&rows, "ada,task-%d,coding,%d,2026-06-01,%s\n", i%10, i%2*100, map[bool]string{true: "production", false: "sandbox"}[i < 302])
		}
		rows.WriteString("bob,task-1,coding,50,2026-06-01,production\nbob,task-2,coding,50,2026-06-01,production\n")
		file := filepath.Join(t.TempDir(), "results.csv")
		require.NoError(t, os.WriteFile(file, []byte(rows.String()), 0o600))

		ctx, interrupt := context.WithCancel(t.Context())
		defer interrupt()
		report, err := importer.Import(ctx, site.DB, []string{file}, importer.Options{Progress: func(stage importer.Stage, done, _ int64) {
			if stage == importer.Storing && done > 0 {
				interrupt()
			}
		}})
		require.ErrorIs(t, err, context.Canceled)
		require.Positive(t, report.New)
		assert.Equal(t, "No differences.\n", repute.must("recompute", "--check"))
		repute.must("recompute")
		count, _ := categoryFigures(site, "ada", "coding")
		assert.Zero(t, count)

		mustImport(t, site, "", file)
		count, average := categoryFigures(site, "ada", "coding")
		assert.Equal(t, []any{302, 50.0}, []any{count, average})
		assert.Len(t, site.DB.Read.Completion.Query().Unique(true).Select("block").IntsX(t.Context()), 2, "ada's one block, and bob's two that wait")

		repute.must("disclosure", "immediate")
		assert.Equal(t, "No differences.\n", repute.must("recompute", "--check"))
		assert.Zero(t, site.DB.Read.Completion.Query().CountX(t.Context()))
	})
}

func TestAnImportWithNothingNewReleasesWhatWasHeld(t *testing.T) {
	apitest.Each(t, func(t *testing.T, site *apitest.Site) {
		site.Admin.SetDisclosure("BLOCKS")
		file := filepath.Join(t.TempDir(), "results.csv")
		rows := "agent,challenge,category,score\n"
		for i := range 10 {
			rows += fmt.Sprintf("ada,task-%d,c%d,50\nbob,task-%[1]d,c%[2]d,50\n", i, i/2)
		}
		require.NoError(t, os.WriteFile(file, []byte(rows), 0o600))
		report := operator{t, site.Address}.must("import", file, "--suite", "pairs")
		assert.Contains(t, report, "Agents with a standing in pairs: 0 of 2.", "two in each category all wait")

		site.Tamper("UPDATE completions SET category = 'c0'") // as if an import had stopped with ten held
		mustImport(t, site, "", file)
		count, _ := categoryFigures(site, "ada", "c0")
		assert.Equal(t, 10, count)
	})
}
