//go:build faults

package faulttest

import (
	"fmt"
	"net"
	"net/http"
	"os/exec"
	"path/filepath"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentrepute/repute/internal/testing/databasetest"
)

// cluster is a PostgreSQL server of the test's own.
type cluster struct {
	address, folder string
	port            int
	owner           *syscall.SysProcAttr
	t               *testing.T
}

func newCluster(t *testing.T) *cluster {
	t.Helper()
	return startCluster(t, func(c *cluster) {
		run(t, c.control("initdb", "-o", "--username=postgres --auth=trust --encoding=UTF8 --no-locale --no-sync"))
	})
}

func startCluster(t *testing.T, fill func(*cluster)) *cluster {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	c := &cluster{port: listener.Addr().(*net.TCPAddr).Port, t: t}
	c.address = "postgres://postgres@" + c.host() + "/postgres?sslmode=disable"
	c.folder, c.owner = sharedFolder(t, "postgres")
	fill(c)
	require.NoError(t, listener.Close())
	c.start()
	t.Cleanup(func() { _ = c.control("stop", "--mode=immediate").Run() })
	return c
}

func (c *cluster) host() string { return fmt.Sprint("127.0.0.1:", c.port) }

func (c *cluster) control(args ...string) *exec.Cmd { return c.program("pg_ctl", args...) }

func (c *cluster) program(name string, args ...string) *exec.Cmd {
	c.t.Helper()
	program, err := exec.LookPath(name)
	if debian, _ := filepath.Glob("/usr/lib/postgresql/*/bin/" + name); err != nil {
		require.NotEmpty(c.t, debian, "these tests need PostgreSQL's %s on PATH", name)
		program = debian[len(debian)-1]
	}
	cmd := exec.Command(program, append(args, "--pgdata=data")...)
	cmd.Dir, cmd.SysProcAttr = c.folder, c.owner
	return cmd
}

func (c *cluster) start() {
	c.t.Helper()
	run(c.t, c.control("start", "--log=log", "-o", fmt.Sprintf("-h 127.0.0.1 -p %d -k ''", c.port)))
}

// assertUnavailable checks what each kind of caller is told during an outage.
func assertUnavailable(t *testing.T, s *server, l *ledger) {
	t.Helper()
	var callers sync.WaitGroup
	callers.Go(func() {
		reply, _ := l.write(s)
		assert.Equal(t, "UNAVAILABLE", reply.Code(), reply.Raw)
	})
	callers.Go(func() {
		reply, err := s.as("").Try(`{ agent(handle: "bob") { handle } }`)
		assert.NoError(t, err)
		assert.Equal(t, "UNAVAILABLE", reply.Code(), reply.Raw)
		assert.NotContains(t, reply.Raw, "127.0.0.1")
	})
	assert.Equal(t, http.StatusServiceUnavailable, s.status("/readyz"))
	assert.Equal(t, http.StatusOK, s.status("/healthz"))
	callers.Wait()
}

func TestPostgresRestart(t *testing.T) {
	t.Parallel()
	postgres := newCluster(t)
	s := serve(t, postgres.address)
	l := newLedger(t, postgres.address, s)
	events := subscribe(t, s, l.token)

	for _, mode := range []string{"fast", "immediate"} { // a shutdown, then a crash
		wait := l.load(s)
		l.awaitMore(10)
		run(t, postgres.control("stop", "--mode="+mode))
		for _, refusal := range wait() {
			assert.Equal(t, "UNAVAILABLE", refusal.Code(), refusal.Raw)
		}
		assertUnavailable(t, s, l)
		assert.Contains(t, refused(t, command(postgres.address)), "the database cannot be reached")

		postgres.start()
		l.eventuallyWrite(s)
		assert.Equal(t, http.StatusOK, s.status("/readyz"))
		l.audit(s)
		events.await(t, l.count())
	}
}

// connectTimeout is the default of connect_timeout.
const connectTimeout = 5 * time.Second

func TestDeadNetwork(t *testing.T) {
	t.Parallel()
	address := databasetest.Postgres(t)
	link := databasetest.NewLink(t, address)
	s := serve(t, link.Address)
	l := newLedger(t, address, s)
	events := subscribe(t, s, l.token)

	wait := l.load(s)
	l.awaitMore(10)
	link.Kill()
	assertUnavailable(t, s, l)
	for _, refusal := range wait() {
		assert.Equal(t, "UNAVAILABLE", refusal.Code(), refusal.Raw)
	}

	link.Mend()
	l.eventuallyWrite(s)
	// An admin reads through the jobs' connections, where an attempt to connect may still be timing out.
	lastFailure := time.Now()
	require.Eventually(t, func() bool {
		if reply, err := s.as(l.token).Try(`{ pendingJobCount }`); err != nil || reply.Code() != "" {
			lastFailure = time.Now()
		}
		return time.Since(lastFailure) > connectTimeout
	}, patience, tick)
	l.audit(s)
	events.await(t, l.count())
}
