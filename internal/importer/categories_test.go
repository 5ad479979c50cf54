package importer_test

import (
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
