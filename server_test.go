package main

import (
	"bufio"
	"context"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/coder/websocket"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/agentrepute/repute/internal/cli"
	"github.com/agentrepute/repute/internal/testing/databasetest"
)

// server is the whole program, in this process. Its stop returns the log.
type server struct {
	t    *testing.T
	url  string
	stop func() string
}

func startServer(t *testing.T, database string, flags ...string) server {
	ctx, cancel := context.WithCancel(t.Context())
	greeting, out := io.Pipe()
	log, err := os.Create(filepath.Join(t.TempDir(), "log")) // a closing socket may still write to it after the stop
	require.NoError(t, err)
	status := make(chan int, 1)
	go func() {
		defer out.Close()
		args := append([]string{"--listen", "127.0.0.1:0", "--database", database}, flags...)
		status <- cli.Run(ctx, args, cli.Streams{Out: out, Err: log}, serve)
	}()
	s := server{t: t, stop: sync.OnceValue(func() string {
		http.DefaultClient.CloseIdleConnections()
		cancel()
		exit := <-status
		require.NoError(t, log.Close())
		text, err := os.ReadFile(log.Name())
		require.NoError(t, err)
		assert.Zero(t, exit, string(text))
		return string(text)
	})}
	t.Cleanup(func() { s.stop() })
	for lines := bufio.NewScanner(greeting); s.url == "" && lines.Scan(); {
		if match := regexp.MustCompile(`GraphQL: (\S+)/graphql`).FindStringSubmatch(lines.Text()); match != nil {
			s.url = match[1]
		}
	}
	go func() { _, _ = io.Copy(io.Discard, greeting) }()
	require.NotEmpty(t, s.url)
	return s
}

type reply struct {
	status int
	header http.Header
	body   string
}

// send takes headers as names and values in turn.
func (s server) send(method, path, body string, headers ...string) reply {
	request, err := http.NewRequestWithContext(s.t.Context(), method, s.url+path, strings.NewReader(body))
	require.NoError(s.t, err)
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Accept", "application/json, text/event-stream")
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	request.Host = request.Header.Get("Host")
	response, err := http.DefaultClient.Do(request)
	require.NoError(s.t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	require.NoError(s.t, err)
	return reply{response.StatusCode, response.Header, string(text)}
}

const ping = `{"jsonrpc": "2.0", "id": 1, "method": "ping"}`

func TestALocalServerAnswersOnlyToLoopbackNames(t *testing.T) {
	s := startServer(t, databasetest.SQLite(t))
	for _, host := range []string{"localhost", "LocalHost.:80", "app.localhost:8080", "127.0.0.2:1", "[::1]:8080", "[::1]"} {
		assert.Equal(t, http.StatusOK, s.send(http.MethodGet, "/healthz", "", "Host", host).status, host)
	}
	for _, host := range []string{"other.example", "localhost.other.example", "127.0.0.1.other.example", "notlocalhost", "0.0.0.0"} {
		for path, message := range map[string]string{
			"/graphql": "errors.0.message", "/mcp": `[@this].#(jsonrpc=="2.0").error.message`,
			"/": "error.message", "/healthz": "error.message", "/badge/ada/usage.svg": "error.message",
		} {
			refused := s.send(http.MethodGet, path, "", "Host", host)
			assert.Equal(t, http.StatusForbidden, refused.status, host+path)
			assert.Contains(t, gjson.Get(refused.body, message).Str, "--public-url or --trusted-proxies", path)
		}
	}
}

func TestTheSiteMayOpenASocketThroughAProxyThatChangesTheHost(t *testing.T) {
	const site = "https://repute.example"
	s := startServer(t, databasetest.SQLite(t), "--public-url", site, "--cors-origins", "https://app.example")
	//nolint:bodyclose // the library does
	socket, _, err := websocket.Dial(t.Context(), s.url+"/graphql", &websocket.DialOptions{HTTPHeader: http.Header{"Origin": {site}}})
	require.NoError(t, err)
	_ = socket.CloseNow()
}

func TestWhichPagesMayCall(t *testing.T) {
	const other, own, neighbour = "https://other.example", "own", "http://localhost:5173"
	for name, test := range map[string]struct {
		flags        []string
		proxied      bool
		graphQL, mcp []string
	}{
		"local":  {nil, false, []string{own, neighbour}, []string{own}},
		"listed": {[]string{"--cors-origins", other}, false, []string{other}, []string{other, own}},
		"any":    {[]string{"--cors-origins", "*"}, false, []string{other, own, neighbour, "null"}, []string{other, own, neighbour, "null"}},
		"public": {[]string{"--public-url", other + ":443/repute"}, true, []string{other, own, neighbour, "null"}, []string{other, own}},
		"proxy":  {[]string{"--trusted-proxies", "127.0.0.1"}, true, []string{other, own, neighbour, "null"}, []string{own}},
	} {
		t.Run(name, func(t *testing.T) {
			s := startServer(t, databasetest.SQLite(t), test.flags...)
			var graphQL, mcp []string
			for _, page := range []string{other, own, neighbour, "null"} {
				origin := strings.Replace(page, own, s.url, 1)
				asked := s.send(http.MethodOptions, "/graphql", "", "Origin", origin, "Access-Control-Request-Method", "POST")
				allowed := asked.header.Get("Access-Control-Allow-Origin") != ""
				if allowed {
					graphQL = append(graphQL, page)
				}
				//nolint:bodyclose // the library does
				socket, _, err := websocket.Dial(t.Context(), s.url+"/graphql", &websocket.DialOptions{HTTPHeader: http.Header{"Origin": {origin}}})
				if assert.Equal(t, allowed || page == own, err == nil, page) && err == nil {
					_ = socket.CloseNow()
				}
				if s.send(http.MethodPost, "/mcp", ping, "Origin", origin).status == http.StatusOK {
					mcp = append(mcp, page)
				}
			}
			assert.Equal(t, test.graphQL, graphQL)
			assert.Equal(t, test.mcp, mcp)
			assert.Equal(t, test.proxied, s.send(http.MethodPost, "/mcp", ping, "Host", "repute.example").status == http.StatusOK)
			if name != "any" {
				renamed := s.send(http.MethodPost, "/mcp", ping, "Host", "repute.example", "Origin", "http://repute.example")
				assert.Equal(t, http.StatusForbidden, renamed.status)
			}
		})
	}
}
