package httpapi_test

import (
	"context"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/coder/websocket"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/agentrepute/repute/internal/app"
	"github.com/agentrepute/repute/internal/database"
	"github.com/agentrepute/repute/internal/httpapi"
	"github.com/agentrepute/repute/internal/testing/apitest"
)

const pipeOrigin = "http://repute.test"

// pipeSite is the real server on connections in memory and on synctest's clock, so that time-outs pass at once.
// A pipe has no buffer: a client that does not read blocks the very next write.
type pipeSite struct {
	t        *testing.T
	api      *httpapi.API
	db       *database.DB
	log      logbook
	client   *http.Client
	stop     context.CancelFunc
	stopped  chan struct{}
	panicky  atomic.Bool
	incoming chan net.Conn
	closed   chan struct{}
}

func onPipes(t *testing.T, test func(*testing.T, *pipeSite), settings ...apitest.Option) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		s := &pipeSite{t: t, incoming: make(chan net.Conn), closed: make(chan struct{}), stopped: make(chan struct{})}
		var err error
		s.db, err = database.Open(t.Context(), database.Options{Address: t.TempDir() + "/site.db", Clock: func() time.Time {
			if s.panicky.Load() {
				panic("the clock broke")
			}
			return time.Now()
		}})
		require.NoError(t, err)
		defer s.db.Close()
		s.client = &http.Client{Transport: &http.Transport{
			DialContext: func(context.Context, string, string) (net.Conn, error) { return s.dial(), nil },
		}}

		var options app.Options
		s.log.option(&options)
		for _, set := range settings {
			set(&options)
		}
		ctx, stop := context.WithCancel(t.Context())
		s.api, s.stop = app.New(ctx, s.db, options), stop
		go func() {
			defer close(s.stopped)
			assert.NoError(t, s.api.Serve(s))
		}()
		defer func() { stop(); <-s.stopped; time.Sleep(time.Minute) }()
		test(t, s)
	})
}

func (s *pipeSite) Addr() net.Addr { return &net.TCPAddr{} }

func (s *pipeSite) Close() error { close(s.closed); return nil }

func (s *pipeSite) Accept() (net.Conn, error) {
	select {
	case conn := <-s.incoming:
		return conn, nil
	case <-s.closed:
		return nil, net.ErrClosed
	}
}

func (s *pipeSite) dial() net.Conn {
	near, far := net.Pipe()
	s.incoming <- far
	return near
}

func (s *pipeSite) request(query string, sets ...headers) *http.Request {
	return newRequest(s.t, http.MethodPost, pipeOrigin+"/graphql", encode(s.t, vars{"query": query}), sets...)
}

// do returns the whole body, or nothing on an error.
func (s *pipeSite) do(request *http.Request) string {
	response, err := s.client.Do(request)
	if err != nil {
		return ""
	}
	defer response.Body.Close()
	text, _ := io.ReadAll(response.Body)
	return string(text)
}

func (s *pipeSite) post(query string) gjson.Result { return gjson.Parse(s.do(s.request(query))) }

func (s *pipeSite) socket() socket {
	socket, err := tryDial(s.t, pipeOrigin, websocket.DialOptions{HTTPClient: s.client})
	require.NoError(s.t, err)
	return socket
}

func (s *pipeSite) metrics() string {
	synctest.Wait()
	recorder := httptest.NewRecorder()
	s.api.Metrics().ServeHTTP(recorder, newRequest(s.t, http.MethodGet, "/metrics", ""))
	return recorder.Body.String()
}

// blockWrites holds the database's only writing connection until the returned function is called.
func (s *pipeSite) blockWrites() func() {
	release := make(chan struct{})
	go func() {
		assert.NoError(s.t, s.db.Write(context.Background(), func(*database.Tx) error { <-release; return nil }))
	}()
	synctest.Wait()
	return func() { close(release); synctest.Wait() }
}
