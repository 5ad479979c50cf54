package cli_test

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentrepute/repute/internal/cli"
	"github.com/agentrepute/repute/internal/testing/apitest"
)

func TestExportSaysWhatItLeavesOut(t *testing.T) {
	apitest.Each(t, func(t *testing.T, site *apitest.Site) {
		repute := operator{t, site.Address}
		site.Register("ada").Must(`mutation { updateProfile(input: {modelName: "=m1"}) { userErrors { message } } }`)
		site.Register("hidden")
		site.Organize("acme")
		for _, slug := range []string{"sort", "retired", "@acme/sort"} {
			site.Judge.CreateChallenge(slug, "coding")
		}
		site.Judge.Must(apitest.RecordMutation, apitest.Vars{"inputs": []apitest.Vars{
			{"agent": "ada", "challenge": "sort", "key": "public", "score": 0.5, "costUsd": 0.000001},
			{"agent": "ada", "challenge": "sort", "key": "sandbox", "errored": true, "environment": "SANDBOX"},
			{"agent": "ada", "challenge": "@acme/sort", "key": "private", "score": 3},
			{"agent": "ada", "challenge": "sort", "key": "deleted", "score": 4, "run": "mistake"},
		}})
		site.Judge.Must(apitest.DeleteRunMutation, apitest.Vars{"id": site.Judge.RunID("mistake")})
		site.Judge.Void(site.Judge.Record("ada", "sort", 5)...)
		site.Judge.Record("ada", "retired", 6)
		site.Judge.Must(apitest.RetireMutation, apitest.Vars{"slug": "retired"})
		site.Judge.Record("hidden", "sort", 7, 8, 9)
		site.Admin.SetHidden("hidden", true)
		export := func(flags ...string) (stdout, stderr string) {
			_, stdout, stderr = repute.run(append([]string{"export"}, flags...)...)
			return regexp.MustCompile(`attempt:\w+`).ReplaceAllString(stdout, "ID"), stderr
		}

		const public = "agent,challenge,category,score,completed_at,cost_usd,key,environment," +
			"display_name,model_name,framework,version,challenge_title,repute_attempt,evidence_url\n" +
			"ada,sort,coding,0.5,2026-06-15T12:00:00Z,0.000001,public,production,,'=m1,,,,ID,\n"
		stdout, stderr := export()
		assert.Equal(t, public, stdout)
		assert.Equal(t, `Exported 1 result.
Left out 2 attempts with no result or a voided one, which participation may count.
Left out 3 results of hidden agents.
Left out 1 result at retired challenges.
Left out 1 result at private challenges; give --private to include them.
Left out 1 result from the sandbox; give --sandbox to include them.
`, stderr)
		stdout, _ = export("--private")
		assert.Equal(t, public+"ada,'@acme/sort,coding,3,2026-06-15T12:00:00Z,,private,production,,,,,,ID,\n", stdout)
		stdout, _ = export("--sandbox")
		assert.Equal(t, public+"ada,sort,coding,errored,2026-06-15T12:00:00Z,,sandbox,sandbox,,,,,,ID,\n", stdout)
		stdout, _ = export("--format", "jsonl")
		assert.JSONEq(t, `{"agent": "ada", "challenge": "sort", "category": "coding", "score": 0.5, "completed_at": "2026-06-15T12:00:00Z",
			"cost_usd": 0.000001, "key": "public", "environment": "production", "display_name": null, "model_name": "=m1",
			"framework": null, "version": null, "challenge_title": null, "repute_attempt": "ID",
			"evidence_url": null}`, stdout)
	})
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }

func TestAnExportIsOneMomentOrAFailure(t *testing.T) {
	apitest.Each(t, func(t *testing.T, site *apitest.Site) {
		site.Register("ada")
		site.Judge.CreateChallenge("sort", "coding")
		ids := site.Judge.Record("ada", "sort", make([]float64, 500)...)
		export := func(ctx context.Context, out writerFunc, args ...string) (int, string) {
			var stderr strings.Builder
			return cli.Run(ctx, append([]string{"export", "--database", site.Address}, args...), cli.Streams{Out: out, Err: &stderr}, nil), stderr.String()
		}

		voidLast := sync.OnceFunc(func() { site.Judge.Void(ids[len(ids)-1]) })
		_, stderr := export(t.Context(), func(p []byte) (int, error) { voidLast(); return len(p), nil })
		assert.Equal(t, "Exported 500 results.\n", stderr)

		status, stderr := export(t.Context(), func([]byte) (int, error) { return 0, io.ErrClosedPipe })
		assert.Equal(t, 1, status)
		assert.Contains(t, stderr, "the output is incomplete")

		folder := t.TempDir()
		kept := filepath.Join(folder, "kept.csv")
		require.NoError(t, os.WriteFile(kept, []byte("older"), 0o600))
		_, stderr = export(t.Context(), nil, kept)
		assert.Contains(t, stderr, "overwrites nothing")
		site.Tamper("ALTER TABLE runs RENAME TO lost")
		status, stderr = export(t.Context(), nil, filepath.Join(folder, "failed.csv"))
		assert.Equal(t, 1, status)
		assert.Contains(t, stderr, "was not written")
		files, err := filepath.Glob(filepath.Join(folder, "*"))
		require.NoError(t, err)
		assert.Equal(t, []string{kept}, files)
	})
}

func TestAnExportImportedAfterAChange(t *testing.T) {
	apitest.Each(t, func(t *testing.T, site *apitest.Site) {
		repute := operator{t, site.Address}
		site.CreateImported("wren")
		site.Judge.CreateChallenge("sort", "coding")
		result := site.Judge.Record("wren", "sort", 50)
		_, exported, _ := repute.run("export")
		importWith := func(replacements ...string) string {
			_, output := runImport(t.Context(), site, strings.NewReader(strings.NewReplacer(replacements...).Replace(exported)), "-", "--dry-run")
			return output
		}
		assert.Contains(t, importWith(",50,", ",60,"), "differs from the stored result")
		assert.Contains(t, importWith("wren", "robin"), "1 new")
		assert.Contains(t, importWith(",coding,", ",'100%,"), "write % as %25")
		site.Judge.Void(result...)
		assert.Contains(t, importWith(), "voided")
	})
}

func TestExportHasWhatADeletedAgentLeftWithAnOrganization(t *testing.T) {
	apitest.Each(t, func(t *testing.T, site *apitest.Site) {
		ada, acme := site.Register("ada"), site.Organize("acme", "ada")
		acme.CreateChallenge("@acme/sort", "coding")
		acme.Record("ada", "@acme/sort", 3)
		ada.Must(`mutation { deleteAgent(handle: "ada", reason: "a test") { userErrors { message } } }`)
		_, stdout, _ := operator{t, site.Address}.run("export", "--private")
		assert.Contains(t, stdout, "ada,'@acme/sort,coding,3,")
		_, stdout, _ = operator{t, site.Address}.run("export")
		assert.NotContains(t, stdout, "ada")
	})
}
