//go:build faults

package faulttest

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentrepute/repute/internal/testing/databasetest"
)

// newStandby starts a streaming copy of the cluster.
func (c *cluster) newStandby() *cluster {
	c.t.Helper()
	return startCluster(c.t, func(standby *cluster) {
		run(c.t, standby.program("pg_basebackup", "--dbname="+c.address, "--write-recovery-conf", "--checkpoint=fast", "--no-sync"))
	})
}

func TestAddressPointsAtAStandbyForAMoment(t *testing.T) {
	t.Parallel()
	primary := newCluster(t)
	link := databasetest.NewLink(t, primary.address)
	s := serve(t, link.Address)
	l := newLedger(t, primary.address, s)
	events := subscribe(t, s, l.token)
	standby := primary.newStandby()

	// A restart ends the connections, and their successors reach the standby.
	link.PointAt(standby.host())
	run(t, primary.control("stop", "--mode=fast"))
	primary.start()
	for range 3 {
		assertUnavailable(t, s, l)
	}
	assert.Contains(t, refused(t, command(link.Address)), "standby")

	link.PointAt(primary.host())
	l.eventuallyWrite(s)
	assert.Equal(t, http.StatusOK, s.status("/readyz"))
	l.audit(s)
	events.await(t, l.count())

	// Of several hosts, the primary is chosen.
	l.mustWrite(serve(t, strings.Replace(primary.address, primary.host(), fmt.Sprint(standby.host(), ",", primary.host()), 1)))

	// A pooler can move a connection that is open, and so past the check for a standby.
	link.HideStandby()
	link.PointAt(standby.host())
	run(t, primary.control("stop", "--mode=fast"))
	primary.start()
	require.Eventually(t, func() bool { return s.status("/readyz") == http.StatusOK }, patience, tick)
	reply, _ := l.write(s)
	assert.Equal(t, "UNAVAILABLE", reply.Code(), reply.Raw)
	link.PointAt(primary.host())
	l.eventuallyWrite(s)
}
