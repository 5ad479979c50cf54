//go:build faults

package faulttest

import (
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentrepute/repute/internal/testing/databasetest"
)

// fillUp writes until the disk refuses, and checks that the site says why and can still be read.
func fillUp(t *testing.T, s *server, l *ledger) {
	t.Helper()
	for _, refusal := range l.load(s)() {
		assert.Equal(t, "UNAVAILABLE", refusal.Code(), refusal.Raw)
		assert.Regexp(t, "disk .*is full", refusal.Get("errors.0.message").String())
	}
	assert.Equal(t, l.count(), completions(s.as(l.token).Must(`{ agent(handle: "ada") `+selectCompletions+` }`).Get("agent")))
}

func TestFullDisk(t *testing.T) {
	t.Parallel()
	disk := t.TempDir()
	if output, err := exec.Command("mount", "-t", "tmpfs", "-o", "size=16m", "tmpfs", disk).CombinedOutput(); err != nil {
		t.Skipf("no right to mount a small disk, so TestFileSizeLimit stands in: %s", output)
	}
	t.Cleanup(func() { run(t, exec.Command("umount", disk)) })
	address, ballast := filepath.Join(disk, "repute.db"), filepath.Join(disk, "ballast")
	s := serve(t, address)
	l := newLedger(t, address, s)

	require.ErrorIs(t, os.WriteFile(ballast, make([]byte, 16<<20), 0o600), syscall.ENOSPC)
	fillUp(t, s, l)
	assert.Contains(t, refused(t, command(address, "backup", filepath.Join(disk, "backup.db"))), "is full")
	left, err := filepath.Glob(filepath.Join(disk, "*backup*"))
	require.NoError(t, err)
	assert.Empty(t, left)

	require.NoError(t, os.Remove(ballast))
	l.mustWrite(s)
	l.audit(s)
}

func TestFileSizeLimit(t *testing.T) {
	t.Parallel()
	address := databasetest.SQLite(t)
	limited := exec.Command("sh", "-c", `ulimit -f 4000 && exec "$0"`, binary) // in blocks of 512 or 1,024 bytes
	limited.Env = command(address).Env
	s := launch(t, limited).listening()
	l := newLedger(t, address, s)
	fillUp(t, s, l)
	s.kill()
	l.audit(serve(t, address))
}

func TestReadOnlyFile(t *testing.T) {
	t.Parallel()
	folder, owner := sharedFolder(t, "nobody")
	address := filepath.Join(folder, "repute.db")
	asOwner := func(args ...string) *exec.Cmd {
		cmd := command(address, args...)
		cmd.SysProcAttr = owner
		return cmd
	}
	stop := func(s *server) {
		require.NoError(t, s.cmd.Process.Signal(syscall.SIGTERM))
		require.NoError(t, s.cmd.Wait())
	}
	s := launch(t, asOwner()).listening()
	l := newLedger(t, address, s)
	stop(s)

	require.NoError(t, os.Chmod(address, 0o400))
	assert.Contains(t, refused(t, asOwner("token", "create", "--role", "judge")), "the database is read-only")
	s = launch(t, asOwner()).listening()
	reply, _ := l.write(s)
	assert.Equal(t, "UNAVAILABLE", reply.Code(), reply.Raw)
	assert.Contains(t, reply.Raw, "the database is read-only")
	assert.Equal(t, l.count(), completions(s.as("").Must(`{ agent(handle: "ada") `+selectCompletions+` }`).Get("agent")))
	stop(s)

	files, err := filepath.Glob(address + "*") // SQLite gives its side files the database's mode
	require.NoError(t, err)
	for _, file := range files {
		require.NoError(t, os.Chmod(file, 0o600))
	}
	l.audit(launch(t, asOwner()).listening())
}

func TestReadOnlyFolder(t *testing.T) {
	t.Parallel()
	folder, owner := sharedFolder(t, "nobody")
	require.NoError(t, os.Chmod(folder, 0o500))
	cmd := command(filepath.Join(folder, "repute.db"))
	cmd.SysProcAttr = owner
	assert.Contains(t, refused(t, cmd), "check that its folder exists and is writable")
}
