//go:build faults

// Package faulttest runs the built command through crashes, outages and full disks. It needs a Unix:
//
//	go test -tags faults ./internal/testing/faulttest
package faulttest

import (
	"bufio"
	"io"
	"log"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/agentrepute/repute/internal/testing/apitest"
)

// patience bounds each wait for something that has to happen. It is no claim about speed.
const (
	patience = 45 * time.Second
	tick     = 20 * time.Millisecond
)

var binary string

func TestMain(m *testing.M) {
	folder, err := os.MkdirTemp("", "repute-faults-")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(folder)
	binary = filepath.Join(folder, "repute")
	if output, err := exec.Command("go", "build", "-o", binary, "../../..").CombinedOutput(); err != nil {
		log.Panicf("%v: %s", err, output)
	}
	if err := os.Chmod(folder, 0o755); err != nil { // some tests run it as another user
		log.Panic(err)
	}
	m.Run()
}

func command(address string, args ...string) *exec.Cmd {
	cmd := exec.Command(binary, args...)
	cmd.Env = []string{"REPUTE_DATABASE=" + address, "REPUTE_LISTEN=127.0.0.1:0", "REPUTE_RATE_LIMIT=0"}
	return cmd
}

// run returns the output of a command that has to succeed.
func run(t *testing.T, cmd *exec.Cmd) string {
	t.Helper()
	var problems strings.Builder
	cmd.Stderr = &problems
	output, err := cmd.Output()
	require.NoError(t, err, "%s%s", output, &problems)
	return strings.TrimSpace(string(output))
}

// refused returns the output of a command that has to fail.
func refused(t *testing.T, cmd *exec.Cmd) string {
	t.Helper()
	output, err := cmd.CombinedOutput()
	require.EqualError(t, err, "exit status 1", string(output))
	return string(output)
}

// server is a running repute process.
type server struct {
	URL    string
	cmd    *exec.Cmd
	output io.Reader
	logged strings.Builder // read it only once the process has ended
	t      *testing.T
}

// launch starts a server, which ends with the test at the latest. Its log is shown if the test fails.
func launch(t *testing.T, cmd *exec.Cmd) *server {
	t.Helper()
	output, err := cmd.StdoutPipe()
	require.NoError(t, err)
	s := &server{cmd: cmd, output: output, t: t}
	cmd.Stderr = &s.logged
	require.NoError(t, cmd.Start())
	t.Cleanup(func() {
		s.kill()
		if text := s.logged.String(); t.Failed() {
			t.Log(text[max(0, len(text)-3000):])
		}
	})
	return s
}

var endpoint = regexp.MustCompile(`(http://\S+)/graphql`)

// listening waits until the server prints its address.
func (s *server) listening() *server {
	s.t.Helper()
	for lines := bufio.NewScanner(s.output); s.URL == "" && lines.Scan(); {
		if match := endpoint.FindStringSubmatch(lines.Text()); match != nil {
			s.URL = match[1]
		}
	}
	require.NotEmpty(s.t, s.URL, "the server did not start")
	return s
}

func serve(t *testing.T, address string) *server {
	t.Helper()
	return launch(t, command(address)).listening()
}

func (s *server) as(token string) *apitest.Client { return apitest.NewClient(s.t, s.URL, token) }

func (s *server) kill() {
	_ = s.cmd.Process.Kill()
	_ = s.cmd.Wait()
}

// sharedFolder returns a temporary folder of the named user if the tests run as root, and the way to act as that user.
// Root ignores file modes, and PostgreSQL refuses to run as root.
func sharedFolder(t *testing.T, name string) (string, *syscall.SysProcAttr) {
	t.Helper()
	folder, err := os.MkdirTemp("", "repute-faults-")
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, os.RemoveAll(folder)) })
	if os.Geteuid() != 0 {
		return folder, nil
	}
	account, err := user.Lookup(name)
	require.NoError(t, err)
	uid, err := strconv.Atoi(account.Uid)
	require.NoError(t, err)
	gid, err := strconv.Atoi(account.Gid)
	require.NoError(t, err)
	require.NoError(t, os.Chown(folder, uid, gid))
	return folder, &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}}
}
