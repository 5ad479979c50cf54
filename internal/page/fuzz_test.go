package page_test

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentrepute/repute/internal/page"
)

func fitsADatabase(key string) bool {
	return key != "" && utf8.ValidString(key) && !strings.ContainsRune(key, 0)
}

func FuzzWindow(f *testing.F) {
	f.Add(20, "YWdlbnRzCmFkYQ")
	f.Add(101, "ada")
	f.Add(-1, "")
	f.Add(2, "")
	f.Add(0, "YWdlbnRzCgA")
	f.Add(100, "YWdlbnRzCv8")
	f.Fuzz(func(t *testing.T, first int, text string) {
		// As a cursor, any text is refused or gives a window that is safe to query with.
		if window, err := (page.Request{First: &first, After: &text}).Window("agents"); err == nil {
			assert.True(t, window.Size == first && first >= 0 && first <= 100)
			assert.Equal(t, text != "", fitsADatabase(window.After), "an empty cursor means the start")
		}

		// As a sort key, it comes back through its cursor, and in its own list only.
		if !fitsADatabase(text) {
			return
		}
		start, err := page.Request{}.Window("agents")
		require.NoError(t, err)
		next := page.Request{After: page.Of(start, []string{text}, func(key string) (string, string) { return key, key }).PageInfo.EndCursor}
		window, err := next.Window("agents")
		require.NoError(t, err)
		assert.Equal(t, text, window.After)
		_, err = next.Window("agent")
		assert.ErrorIs(t, err, page.ErrBadCursor)
	})
}
