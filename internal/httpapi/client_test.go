package httpapi_test

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"io"
	"log/slog"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/agentrepute/repute/internal/app"
	"github.com/agentrepute/repute/internal/testing/apitest"
)

// patience is how long a test waits for something that must happen.
const patience = 30 * time.Second

type (
	vars    = apitest.Vars
	headers = map[string]string
)

// start is a site on SQLite, for what does not depend on the database.
func start(t testing.TB, options ...apitest.Option) *apitest.Site {
	return apitest.Start(t, t.TempDir()+"/site.db", options...)
}

func encode(t testing.TB, value any) string {
	text, err := json.Marshal(value)
	require.NoError(t, err)
	return string(text)
}

func bearer(token string) headers {
	if token == "" {
		return headers{}
	}
	return headers{"Authorization": "Bearer " + token}
}

func newRequest(t testing.TB, method, address, body string, sets ...headers) *http.Request {
	request, err := http.NewRequestWithContext(t.Context(), method, address, strings.NewReader(body))
	require.NoError(t, err)
	request.Header.Set("Content-Type", "application/json")
	for _, set := range sets {
		for name, value := range set {
			request.Header.Set(name, value)
		}
	}
	return request
}

func send(t testing.TB, method, address, body string, sets ...headers) apitest.Reply {
	t.Helper()
	response, err := http.DefaultClient.Do(newRequest(t, method, address, body, sets...))
	require.NoError(t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	result := gjson.ParseBytes(text)
	result.Raw = string(text)
	return apitest.Reply{Result: result, Status: response.StatusCode, Header: response.Header}
}

func post(t testing.TB, site *apitest.Site, query string, sets ...headers) apitest.Reply {
	t.Helper()
	return send(t, http.MethodPost, site.URL+"/graphql", encode(t, vars{"query": query}), sets...)
}

func get(t testing.TB, site *apitest.Site, query string, sets ...headers) apitest.Reply {
	t.Helper()
	return send(t, http.MethodGet, site.URL+"/graphql?query="+url.QueryEscape(query), "", sets...)
}

// stream is the replies to one operation. It is closed when the operation ends.
type stream <-chan gjson.Result

func (s stream) next(t testing.TB) gjson.Result {
	t.Helper()
	select {
	case reply, open := <-s:
		require.True(t, open, "the stream has ended")
		return reply
	case <-time.After(patience):
		require.FailNow(t, "no reply came")
		return gjson.Result{}
	}
}

func (s stream) requireEnd(t testing.TB) {
	t.Helper()
	select {
	case reply, open := <-s:
		require.False(t, open, reply.Raw)
	case <-time.After(patience):
		require.FailNow(t, "the stream goes on")
	}
}

type transport func(t testing.TB, origin, token string, request vars) stream

var (
	streaming     = map[string]transport{"SSE": overEvents, "WebSocket": overSocket}
	allTransports = map[string]transport{"POST": overPost, "GET": overGet, "SSE": overEvents, "WebSocket": overSocket}
)

func single(reply apitest.Reply) stream {
	replies := make(chan gjson.Result, 1)
	replies <- reply.Result
	close(replies)
	return replies
}

func overPost(t testing.TB, origin, token string, request vars) stream {
	return single(send(t, http.MethodPost, origin+"/graphql", encode(t, request), bearer(token)))
}

func overGet(t testing.TB, origin, token string, request vars) stream {
	parameters := url.Values{}
	for name, value := range request {
		text, isText := value.(string)
		if !isText {
			text = encode(t, value)
		}
		parameters.Set(name, text)
	}
	return single(send(t, http.MethodGet, origin+"/graphql?"+parameters.Encode(), "", bearer(token)))
}

func overEvents(t testing.TB, origin, token string, request vars) stream {
	//nolint:bodyclose // the goroutine does
	response, err := http.DefaultClient.Do(newRequest(t, http.MethodPost, origin+"/graphql", encode(t, request),
		bearer(token), headers{"Accept": "text/event-stream"}))
	require.NoError(t, err)
	replies := make(chan gjson.Result, 100)
	go func() {
		defer close(replies)
		defer response.Body.Close()
		lines := bufio.NewScanner(response.Body)
		for lines.Buffer(nil, 64<<20); lines.Scan(); {
			if data, ok := strings.CutPrefix(lines.Text(), "data: "); ok || response.StatusCode != http.StatusOK {
				replies <- gjson.Parse(data)
			}
		}
	}()
	return replies
}

func overSocket(t testing.TB, origin, token string, request vars) stream {
	socket := connect(t, origin, token)
	socket.send(vars{"id": "1", "type": "subscribe", "payload": request})
	replies := make(chan gjson.Result, 100)
	go func() {
		defer close(replies)
		for {
			_, text, err := socket.Read(t.Context())
			switch message := gjson.ParseBytes(text); {
			case err != nil, message.Get("type").Str == "complete":
				return
			case message.Get("type").Str == "error":
				replies <- gjson.Parse(`{"errors":` + message.Get("payload").Raw + `}`)
				return
			default:
				replies <- message.Get("payload")
			}
		}
	}()
	return replies
}

type socket struct {
	*websocket.Conn
	t testing.TB
}

func tryDial(t testing.TB, origin string, options websocket.DialOptions) (socket, error) {
	options.Subprotocols = []string{"graphql-transport-ws"}
	conn, _, err := websocket.Dial(t.Context(), origin+"/graphql", &options) //nolint:bodyclose // the library does
	if err == nil {
		conn.SetReadLimit(-1)
		t.Cleanup(func() { _ = conn.CloseNow() })
	}
	return socket{conn, t}, err
}

func dial(t testing.TB, origin string) socket {
	s, err := tryDial(t, origin, websocket.DialOptions{})
	require.NoError(t, err)
	return s
}

func connect(t testing.TB, origin, token string) socket { return dial(t, origin).initialize(token) }

func (s socket) initialize(token string) socket {
	s.send(vars{"type": "connection_init", "payload": bearer(token)})
	require.Equal(s.t, "connection_ack", s.receive().Get("type").Str)
	return s
}

func (s socket) send(message any) { require.NoError(s.t, wsjson.Write(s.t.Context(), s.Conn, message)) }

func (s socket) subscribe(id, query string) {
	s.send(vars{"id": id, "type": "subscribe", "payload": vars{"query": query}})
}

func (s socket) receive() gjson.Result {
	s.t.Helper()
	ctx, cancel := context.WithTimeout(s.t.Context(), patience)
	defer cancel()
	_, text, err := s.Read(ctx)
	require.NoError(s.t, err)
	return gjson.ParseBytes(text)
}

// closeCode reads until the server closes the socket.
func (s socket) closeCode() websocket.StatusCode {
	ctx, cancel := context.WithTimeout(s.t.Context(), patience)
	defer cancel()
	for {
		if _, _, err := s.Read(ctx); err != nil {
			return websocket.CloseStatus(err)
		}
	}
}

func codeOf(reply gjson.Result) string { return reply.Get("errors.0.extensions.code").Str }

// logbook collects a site's log.
type logbook struct {
	mutex sync.Mutex
	text  bytes.Buffer
}

func (l *logbook) option(options *app.Options) {
	options.Logger = slog.New(slog.NewJSONHandler(l, nil))
}

func (l *logbook) Write(line []byte) (int, error) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return l.text.Write(line)
}

func (l *logbook) String() string {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return l.text.String()
}

// request waits for the line that ends a request.
func (l *logbook) request(t testing.TB, id string) (line gjson.Result) {
	t.Helper()
	require.Eventually(t, func() bool {
		line = gjson.Get(l.String(), `..#(request_id=="`+id+`")#|#(msg=="request")`)
		return line.Exists()
	}, patience, time.Millisecond)
	return line
}
