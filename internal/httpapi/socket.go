package httpapi

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/coder/websocket"

	"github.com/agentrepute/repute/internal/auth"
	"github.com/agentrepute/repute/internal/engine/limits"
	"github.com/agentrepute/repute/internal/engine/ratelimit"
	"github.com/agentrepute/repute/internal/engine/telemetry"
	"github.com/agentrepute/repute/internal/fault"
)

// subprotocol is that of the graphql-ws library.
const subprotocol = "graphql-transport-ws"

// Its close codes.
const (
	closeBadMessage      websocket.StatusCode = 4400
	closeNotInitialized  websocket.StatusCode = 4401
	closeForbidden       websocket.StatusCode = 4403
	closeWrongProtocol   websocket.StatusCode = 4406
	closeInitTimeout     websocket.StatusCode = 4408
	closeDuplicateID     websocket.StatusCode = 4409
	closeInitializedOnce websocket.StatusCode = 4429
)

type message struct {
	ID      string          `json:"id,omitempty"`
	Type    string          `json:"type"`
	Payload json.RawMessage `json:"payload,omitempty"`
}

// socket is one WebSocket. gqlgen's transport lacks the close codes above, accepts an id that is in use, sends
// "complete" after "error", and encodes a shared update again for each subscriber.
type socket struct {
	*API
	conn *websocket.Conn

	// Only the goroutine that reads changes these, before any operation starts.
	client        ratelimit.Client
	authorization string
	closeStream   func()
	initialized   bool
	initTimer     *time.Timer

	mutex      sync.Mutex
	operations map[string]context.CancelFunc
	started    sync.WaitGroup
	closing    bool
}

func (a *API) serveSocket(w http.ResponseWriter, r *http.Request, client ratelimit.Client) error {
	closeStream, err := a.Engine.Rates.OpenHandshake(client)
	if err != nil {
		return withStatus(http.StatusBadRequest, err)
	}
	s := &socket{
		API: a, client: client, closeStream: closeStream, authorization: r.Header.Get("Authorization"),
		operations: map[string]context.CancelFunc{},
	}
	defer func() { s.closeStream() }()
	a.sockets.Add(1)
	defer a.sockets.Done()
	// For any other origin, the library's own check admits only the Host header's, which a proxy may have changed.
	allowed := a.cors.OriginAllowed(r) || r.Header.Get("Origin") == a.publicOrigin
	s.conn, err = websocket.Accept(w, r, &websocket.AcceptOptions{
		Subprotocols: []string{subprotocol}, InsecureSkipVerify: allowed,
	})
	if err == nil { // or else it has answered
		s.serve(r.Context())
	}
	return nil
}

func (s *socket) serve(ctx context.Context) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	telemetry.From(ctx).Route = "websocket"
	defer s.drop()
	if s.conn.Subprotocol() != subprotocol {
		s.close(closeWrongProtocol, "the subprotocol must be "+subprotocol)
		return
	}
	s.conn.SetReadLimit(-1) // the meter reads, and names its limit

	s.initTimer = time.AfterFunc(limits.HeaderTimeout, func() {
		s.close(closeInitTimeout, "connection_init did not come in time")
	})
	defer s.initTimer.Stop()
	defer context.AfterFunc(s.running, func() { s.drain(websocket.StatusGoingAway, "the server is stopping") })()
	go func() {
		keepAlive(ctx, func() error { return s.ping(ctx) })
		s.drop() // the client has stopped reading, or has vanished
	}()

	for s.receive(ctx) {
	}
	cancel()
	s.started.Wait()
}

// receive handles one message, and reports whether to go on.
func (s *socket) receive(ctx context.Context) bool {
	_, reader, err := s.conn.Reader(ctx)
	if err != nil {
		return false
	}
	call := s.Engine.NewCall(s.client)
	defer call.Release()
	tooSlow := time.AfterFunc(limits.ReadTimeout, s.drop)
	text, err := call.Read(ctx, reader, -1)
	tooSlow.Stop()
	if errors.Is(err, limits.ErrLargeBody) {
		return s.refuse(ctx, err)
	}
	if err != nil {
		return s.close(websocket.StatusTryAgainLater, "the message could not be read")
	}
	if err := s.Engine.Rates.Size(&call.Client, len(text)); err != nil { // to answer by its id would take decoding it
		return s.refuse(ctx, err)
	}

	// The payload stays undecoded, so that what is wrong with it ends only its operation.
	var m message
	if json.Unmarshal(text, &m) != nil || len(m.ID) > limits.MaxNameLength {
		return s.close(closeBadMessage, "a message must be a JSON object with a type, and any id a short string")
	}
	switch m.Type {
	case "connection_init":
		return s.initialize(ctx, m.Payload)
	case "ping":
		return s.send("", "pong", nil) == nil
	case "pong":
		return true
	case "subscribe":
		return s.start(ctx, m, call)
	case "complete":
		s.forget(ctx, m.ID)
		return true
	}
	return s.close(closeBadMessage, "unknown message type")
}

func (s *socket) initialize(ctx context.Context, payload []byte) bool {
	if s.initialized {
		return s.close(closeInitializedOnce, "connection_init came twice")
	}
	s.initialized = true
	s.initTimer.Stop()
	var parameters struct { // names match in any letter case
		Authorization string
		Headers       struct{ Authorization string }
	}
	if len(payload) > 0 && json.Unmarshal(payload, &parameters) != nil {
		return s.close(closeBadMessage, "the payload must be an object, and its Authorization a string")
	}
	if given := cmp.Or(parameters.Authorization, parameters.Headers.Authorization); given != "" {
		var err error
		if s.client, err = s.Engine.Admit(ctx, given); err != nil {
			return s.refuse(ctx, err)
		}
		s.authorization = given
	}
	s.closeStream() // to count it anew, now that its client is known
	var err error
	if s.closeStream, err = s.Engine.Rates.OpenStream(s.client, nil); err != nil {
		s.closeStream = func() {}
		return s.refuse(ctx, err)
	}

	guarded := s.Engine.Live.Guard(auth.With(ctx, s.client.Caller))
	context.AfterFunc(guarded, func() {
		if cause := context.Cause(guarded); errors.Is(cause, auth.ErrInvalidToken) {
			s.drain(closeForbidden, string(fault.Unauthenticated)+": "+cause.Error())
		}
	})
	return s.send("", "connection_ack", nil) == nil
}

func (s *socket) ping(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, limits.WriteTimeout)
	defer cancel()
	return s.conn.Ping(ctx)
}

// send closes the socket if the client does not take the message in time. The payload is JSON.
func (s *socket) send(id, kind string, payload []byte) (err error) {
	defer func() {
		if err != nil {
			s.drop()
		}
	}()
	ctx, cancel := context.WithTimeout(context.Background(), limits.WriteTimeout)
	defer cancel()
	head, _ := json.Marshal(message{ID: id, Type: kind}) // strings only
	if payload == nil {
		return s.conn.Write(ctx, websocket.MessageText, head)
	}
	writer, err := s.conn.Writer(ctx, websocket.MessageText)
	if err != nil {
		return err
	}
	for _, part := range [][]byte{append(head[:len(head)-1], `,"payload":`...), payload, []byte("}")} {
		if _, err := writer.Write(part); err != nil {
			return err
		}
	}
	return writer.Close()
}

func (s *socket) drop() { _ = s.conn.CloseNow() }

// refuse closes the socket, and names the error's code.
func (s *socket) refuse(ctx context.Context, err error) bool {
	refusal, code := s.Engine.Refuse(ctx, err), websocket.StatusTryAgainLater
	if refusal.Code() == fault.Unauthenticated {
		code = closeForbidden
	} else if errors.Is(err, limits.ErrLargeBody) {
		code = websocket.StatusMessageTooBig
	}
	return s.close(code, string(refusal.Code())+": "+refusal.Errors[0].Message)
}

// close returns false, for receive to pass on.
func (s *socket) close(code websocket.StatusCode, reason string) bool {
	const maxReasonBytes = 123
	_ = s.conn.Close(code, strings.ToValidUTF8(reason[:min(len(reason), maxReasonBytes)], ""))
	return false
}

// drain closes the socket once its operations have ended. Subscriptions end by themselves, for the same reason.
func (s *socket) drain(code websocket.StatusCode, reason string) {
	s.mutex.Lock()
	s.closing = true
	s.mutex.Unlock()
	s.started.Wait()
	s.close(code, reason)
}
