package publicid_test

import (
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/agentrepute/repute/internal/publicid"
)

func FuzzLookup(f *testing.F) {
	for _, seed := range []string{
		publicid.Agent.New(), publicid.Token.New(), "agent:", "agent:aaaaaaaaa\x00aaaaaaaaaa", "agent:aaaaaaaaaéaaaaaaaaa", "agent:AAAAAAAAAAAAAAAAAAAA",
	} {
		f.Add(seed)
	}
	form := regexp.MustCompile(`^agent:[a-z2-7]{20}$`)
	f.Fuzz(func(t *testing.T, id string) {
		assert.Equal(t, form.MatchString(id), publicid.Agent.Matches(id))
		assert.Equal(t, form.FindString(id), publicid.Agent.Lookup(id))
	})
}
