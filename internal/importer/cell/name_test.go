package cell_test

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentrepute/repute/internal/importer/cell"
	"github.com/agentrepute/repute/internal/input"
)

func digest(name string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(name)))[:10] }

// Stored handles came from these rules, so a change here splits agents in two.
func TestDerivedNames(t *testing.T) {
	long := strings.Repeat("a", 70)
	for text, want := range map[string]string{
		"GPT-5.5": "GPT-5.5", "Claude  3.5\u00a0Sonnet": "claude-3.5-sonnet", "José": "jose", "Jose\u0301": "jose", "Straße Ø": "strasse-o", "SÃO": "sao",
		"openai/gpt-4o (high)": "openai-gpt-4o-high", "Ada - v2": "ada-v2", "Ada – v2": "ada-v2", "ＧＰＴ": "gpt", "_bot": "bot",
		"助手": digest("助手"), "助手 A1": "a1-" + digest("助手 a1"), "X": "x-" + digest("x"), long: long[:53] + "-" + digest(long),
	} {
		name, err := cell.Name(text)
		require.NoError(t, err)
		assert.Equal(t, want, cell.Handle(name), text)
	}
	assert.Equal(t, "swe/Task_1", cell.Slug("", "swe/Task_1"))
	assert.Equal(t, "airline/book-a-flight", cell.Slug("", "airline/Book a flight?"))
	assert.Equal(t, "@acme/cafe", cell.Slug("acme", "Café"))
}

func TestDamagedNames(t *testing.T) {
	for _, text := range []string{"Jos\ufffd", "JosÃ©", "itâ€™s", "a\nb", "a\tb", "\x1b[32mada", "<b>ada</b>", "ada&nbsp;", "**ada**", "#REF!"} {
		_, err := cell.Name(text)
		assert.Error(t, err, "%q", text)
	}
}

func FuzzName(f *testing.F) {
	for _, seed := range []string{"Claude 3.5", "José", "助手", "@a/b", "-", "／ x", strings.Repeat("é ", 120)} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		name, err := cell.Name(text)
		if err != nil {
			return
		}
		require.NoError(t, input.Handle(cell.Handle(name)))
		for _, organization := range []string{"", "acme"} {
			owner, err := input.Slug(cell.Slug(organization, name))
			require.NoError(t, err)
			require.Equal(t, organization, owner)
		}
	})
}
