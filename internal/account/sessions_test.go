package account_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/agentrepute/repute/internal/account"
	"github.com/agentrepute/repute/internal/auth"
	"github.com/agentrepute/repute/internal/testing/apitest"
)

func TestFirstSignInsAtOnceMakeOneOwner(t *testing.T) {
	apitest.Each(t, func(t *testing.T, site *apitest.Site) {
		accounts := account.New(site.DB)
		var browsers errgroup.Group
		for i := range 4 {
			browsers.Go(func() error {
				pending, err := accounts.SignIn(t.Context(), auth.Identity{Issuer: "https://id.example", Subject: "7"})
				if err == nil && pending.NeedsHandle {
					_, err = accounts.SignUp(t.Context(), pending.Secret, fmt.Sprint("name", i))
				}
				return err
			})
		}
		require.NoError(t, browsers.Wait())
		assert.Len(t, column(t, site, "SELECT handle FROM owners"), 1)
		assert.Len(t, column(t, site, "SELECT hash FROM sessions WHERE token_id IS NOT NULL"), 4)
	})
}

func TestExpiredSessionsGoWithTheTokensIssuedForThem(t *testing.T) {
	apitest.Each(t, func(t *testing.T, site *apitest.Site) {
		ctx, accounts, grace := t.Context(), account.New(site.DB), site.CreateOwner("grace")
		caller, err := accounts.Authenticate(ctx, grace.Token)
		require.NoError(t, err)
		_, err = accounts.StartSession(auth.With(ctx, caller))
		require.NoError(t, err)
		var pending account.Session
		for _, subject := range []string{"left", "stayed"} {
			pending, err = accounts.SignIn(ctx, auth.Identity{Issuer: "https://id.example", Subject: subject})
			require.NoError(t, err)
		}
		_, err = accounts.SignUp(ctx, pending.Secret, "alice")
		require.NoError(t, err)

		sweepAfter := func(wait time.Duration) []string {
			site.Advance(wait)
			due, err := account.SessionsExpired(ctx, site.DB)
			require.NoError(t, err)
			require.True(t, due)
			require.NoError(t, account.EndExpiredSessions(ctx, site.DB))
			return column(t, site, "SELECT subject FROM sessions ORDER BY id")
		}
		assert.Equal(t, []string{"", "stayed"}, sweepAfter(30*time.Minute))
		assert.Empty(t, sweepAfter(14*24*time.Hour))
		owners := site.Admin.Must(`{ tokens(role: OWNER) { nodes { ownerHandle } } }`).Get("tokens.nodes.#.ownerHandle")
		assert.Equal(t, `["grace"]`, owners.Raw)
		assert.True(t, works(grace))
	})
}
