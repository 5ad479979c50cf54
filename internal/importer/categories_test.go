package importer_test

import (
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestSpellingsOfACategoryImportAsOne(t *testing.T) {
	eachStore(t, func(t *testing.T, s store) {
		s.load(header+"\nada,a,Straße,50\nbob,a,STRASSE,60\n", options{})
		s.load(header+"\ncy,a,STRASSE,70\ncy,b,STRASSE,80\n", options{})
		results := s.results()
		assert.Len(t, results, 4)
		for _, result := range results {
			assert.Contains(t, result, " straße ")
		}
		assert.Contains(t, s.refuse(header+"\nada,c,\u3164\u2800,50\n", options{}), "has no visible character")
	})
}

func TestAnImportReadsAnAgentsBoardsAndWaitingResultsOnce(t *testing.T) {
	eachStore(t, func(t *testing.T, s store) {
		s.load(manyRows(10, 1, 10), options{Run: "first"})
		var boards, waiting atomic.Int32
		s.db.Trace(func(query string, _ []any) {
			if strings.HasPrefix(query, "SELECT") && strings.Contains(query, "sort_key") &&
				!strings.Contains(query, " AND ") { // not the fit's
				boards.Add(1)
			}
			if strings.Contains(query, "c.block BETWEEN") {
				waiting.Add(1)
			}
		})
		assert.Equal(t, 500, s.load(strings.ReplaceAll(manyRows(500, 1, 500), "task", "more"), options{}).New)
		assert.EqualValues(t, 1, boards.Load())
		assert.EqualValues(t, 1, waiting.Load())
	})
}

func TestAnImportLooksForNothingDerivedOfANewAgent(t *testing.T) {
	eachStore(t, func(t *testing.T, s store) {
		derived := regexp.MustCompile(`FROM .(snapshots|board_entries|search_words|holds). WHERE \S+id. IN `)
		var lookups atomic.Int32
		s.db.Trace(func(query string, _ []any) {
			if derived.MatchString(query) {
				lookups.Add(1)
			}
		})
		s.load(header+"\nada,a,coding,50\nbob,a,coding,60\n", options{})
		assert.Zero(t, lookups.Load())
		s.load(header+"\nada,b,coding,50\n", options{})
		assert.NotZero(t, lookups.Load())
	})
}
