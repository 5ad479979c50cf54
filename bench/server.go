//go:build linux

package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/tidwall/gjson"
)

// server is a process that the benchmark started on a loopback port.
type server struct {
	url, token, log string
	process         *exec.Cmd
}

var client = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: connections}, Timeout: time.Minute}

// startRepute runs it with every limit on but the rate limit.
func (b *bench) startRepute(ctx context.Context, address string, replyCache bool) (*server, error) {
	token, err := prepare(ctx, address)
	if err != nil {
		return nil, err
	}
	return b.serveRepute(ctx, b.Repute, address, token, replyCache)
}

func (b *bench) serveRepute(ctx context.Context, binary, address, token string, replyCache bool) (*server, error) {
	return b.start(ctx, token, func(port string) []string {
		return []string{binary, "--listen", "127.0.0.1:" + port, "--database", address, "--rate-limit", "0", fmt.Sprint("--reply-cache=", replyCache)}
	})
}

// twoWorkers runs the script after it in Node's cluster mode, for which PostGraphile 5 has no flag.
const twoWorkers = `cluster.setupPrimary({exec: process.argv[1], args: process.argv.slice(2), execArgv: process.execArgv.slice(0, 1)})
cluster.fork(); cluster.fork()`

// postGraphiles is the command of each version, after node and its heap's size.
var postGraphiles = []struct {
	name    string
	command []string
}{
	{"PostGraphile 4", []string{
		"bench/postgraphile/v4/node_modules/postgraphile/cli.js", "--cluster-workers", "2",
		"--dynamic-json", "--disable-query-log", "--disable-graphiql", "--disable-default-mutations",
	}},
	{"PostGraphile 5", []string{
		"--eval", twoWorkers, "bench/postgraphile/v5/node_modules/.bin/postgraphile",
		"--preset", "postgraphile/presets/amber,../../../preset.json", // from its own folder
	}},
}

func (b *bench) startPostGraphile(ctx context.Context, command []string) (*server, error) {
	return b.start(ctx, "", func(port string) []string {
		return slices.Concat([]string{"node", "--max-semi-space-size=64"}, command, []string{"--connection", b.Postgres, "--host", "127.0.0.1", "--port", port})
	})
}

func (b *bench) start(ctx context.Context, token string, command func(port string) []string) (*server, error) {
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	_, port, _ := net.SplitHostPort(free.Addr().String())
	log, err := os.CreateTemp(b.Scratch, "log")
	if err = errors.Join(err, free.Close()); err != nil {
		return nil, err
	}
	defer log.Close()

	args := command(port)
	s := &server{url: "http://127.0.0.1:" + port + "/graphql", token: token, log: log.Name(), process: exec.Command(args[0], args[1:]...)}
	s.process.Env = append(os.Environ(), "NODE_ENV=production", "GRAPHILE_ENV=production", "GRAPHILE_TURBO=1")
	s.process.Stdout, s.process.Stderr = log, log
	s.process.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} // so that stop reaches its workers
	if err := s.process.Start(); err != nil {
		return nil, err
	}
	for range 300 {
		if _, err = s.post(ctx, "{ __typename }", nil); err == nil {
			return s, nil
		}
		time.Sleep(100 * time.Millisecond)
	}
	s.stop()
	output, _ := os.ReadFile(log.Name())
	return nil, fmt.Errorf("%s did not start: %w\n%s", args[0], err, output)
}

func (s *server) stop() {
	_ = syscall.Kill(-s.process.Process.Pid, syscall.SIGKILL)
	_ = s.process.Wait()
}

var peakMemoryLine = regexp.MustCompile(`VmHWM:\s+(\d+) kB`)

// peakMemory adds up the peak resident megabytes of the process and its workers.
func (s *server) peakMemory() int {
	pid := s.process.Process.Pid
	workers, _ := os.ReadFile(fmt.Sprintf("/proc/%d/task/%[1]d/children", pid))
	total := 0
	for _, id := range append(strings.Fields(string(workers)), strconv.Itoa(pid)) {
		status, _ := fs.ReadFile(os.DirFS("/proc"), id+"/status")
		if match := peakMemoryLine.FindSubmatch(status); match != nil {
			kilobytes, _ := strconv.Atoi(string(match[1]))
			total += kilobytes
		}
	}
	return total / 1000
}

// processorSeconds is the time that the process has spent on a core.
func (s *server) processorSeconds() float64 {
	const ticksPerSecond, user, system = 100, 13, 14
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", s.process.Process.Pid))
	fields := strings.Fields(string(stat))
	inUser, _ := strconv.ParseFloat(fields[user], 64)
	inSystem, _ := strconv.ParseFloat(fields[system], 64)
	return (inUser + inSystem) / ticksPerSecond
}

type vars = map[string]any

func requestBody(query string, variables vars) []byte {
	body, _ := json.Marshal(vars{"query": query, "variables": variables}) // of plain values only
	return body
}

// post returns the data of a request that must succeed. Only mutations carry the token.
func (s *server) post(ctx context.Context, query string, variables vars) (gjson.Result, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, s.url, bytes.NewReader(requestBody(query, variables)))
	if err != nil {
		return gjson.Result{}, err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Accept-Encoding", "identity")
	if strings.HasPrefix(query, "mutation") {
		request.Header.Set("Authorization", "Bearer "+s.token)
	}
	response, err := client.Do(request)
	if err != nil {
		return gjson.Result{}, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	reply := gjson.ParseBytes(body)
	if err == nil && !succeeded(reply) {
		err = fmt.Errorf("bad reply: %.500s", body)
	}
	return reply.Get("data"), err
}

func succeeded(reply gjson.Result) bool {
	return reply.Get("data").IsObject() && !reply.Get("errors").Exists() && !reply.Get("data.*.userErrors.0").Exists()
}
