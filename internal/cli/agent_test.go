package cli_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentrepute/repute/internal/testing/apitest"
)

func TestRenameCommand(t *testing.T) {
	apitest.Each(t, func(t *testing.T, site *apitest.Site) {
		repute := operator{t, site.Address}
		site.Register("ada")
		site.Register("handle")
		for want, args := range map[string][]string{
			`"handle" is taken; choose another, or release it first if a deleted agent holds it`: {"ada", "handle"},
			`"no\x1bbody" names no agent`: {"no\x1bbody", "eve"},
			`--reason must not be blank`:  {"ada", "eve", "--reason", " "},
		} {
			status, _, stderr := repute.run(append([]string{"agent", "rename"}, args...)...)
			assert.Equal(t, 1, status)
			assert.Equal(t, "repute: "+want+"\n", stderr)
		}
		assert.Equal(t, "Renamed ada to eve.\n", repute.must("agent", "rename", "ada", "eve"))
		repute.must("agent", "rename", "eve", "Zoe", "--reason", "a typo")
		assert.JSONEq(t, `{"agent": {"handle": "Zoe"}, "auditLog": {"nodes": [{"actor": "admin (command line)", "reason": "a typo"}]}}`,
			site.Admin.Must(`{ agent(handle: "ada") { handle } auditLog(first: 1) { nodes { actor reason } } }`).Raw)
	})
}

func TestAFileImportsAgainAfterARenameOrAnEdit(t *testing.T) {
	apitest.Each(t, func(t *testing.T, site *apitest.Site) {
		repute := operator{t, site.Address}
		fileOf := func(agent string) string {
			file := filepath.Join(t.TempDir(), "results.csv")
			require.NoError(t, os.WriteFile(file, []byte("agent,challenge,category,score\n"+agent+",sort,coding,50\n"), 0o600))
			return file
		}
		byName, byHandle := fileOf("Wren (high)"), fileOf("wren-high")
		repute.must("import", byName)
		edit := func(displayName string) {
			site.Admin.Must(`mutation($name: String) { updateImportedProfile(handle: "wren-high", input: {displayName: $name}, reason: "r") {
				userErrors { message } } }`, apitest.Vars{"name": displayName})
		}
		for _, change := range []func(){
			func() { site.Admin.Rename("wren-high", "Wren-High") },
			func() { site.Admin.Rename("wren-high", "robin") },
			func() { edit("Wren [high]") },
			func() { edit("") },
		} {
			change()
			for _, file := range []string{byName, byHandle} {
				assert.Contains(t, repute.must("import", file), "1 already present")
			}
			_, _, stderr := repute.run("import", fileOf("Wren {high}"))
			assert.Contains(t, stderr, "would merge")
		}
	})
}
