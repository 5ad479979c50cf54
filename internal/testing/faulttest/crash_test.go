//go:build faults

package faulttest

import (
	"net/http"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentrepute/repute/internal/database"
	"github.com/agentrepute/repute/internal/testing/databasetest"
)

func TestKillUnderLoadLosesNothingAcknowledged(t *testing.T) {
	databasetest.Each(t, func(t *testing.T, address string) {
		s := serve(t, address)
		l := newLedger(t, address, s)
		for round := range 20 {
			wait := l.load(s)
			l.awaitMore(10)
			time.Sleep(time.Duration(round) * 700 * time.Microsecond) // to hit a different moment of a transaction
			s.kill()
			wait()
			s = serve(t, address)
		}
		l.audit(s)
	})
}

func TestSIGTERMDrains(t *testing.T) {
	databasetest.Each(t, func(t *testing.T, address string) {
		s := serve(t, address)
		l := newLedger(t, address, s)
		events := subscribe(t, s, l.token)
		db, err := database.Open(t.Context(), database.Options{Address: address})
		require.NoError(t, err)
		defer db.Close()

		// The test's own lock keeps a request in flight until the server has begun to stop.
		answered := make(chan bool, 1)
		require.NoError(t, db.Write(t.Context(), func(tx *database.Tx) error {
			_, err := tx.LockAgents(t.Context())
			go func() {
				_, acknowledged := l.write(s)
				answered <- acknowledged
			}()
			time.Sleep(time.Second)
			require.NoError(t, s.cmd.Process.Signal(syscall.SIGTERM))
			require.Eventually(t, func() bool { return s.status("/readyz") != http.StatusOK }, patience, tick)
			require.Empty(t, answered)
			return err
		}))
		assert.True(t, <-answered, "the request in flight was dropped")
		require.NoError(t, s.cmd.Wait())
		for range events { // until the stream ends
		}
		l.audit(serve(t, address))
	})
}
