package database

import (
	"context"
	"errors"
	"net"
	"os"
	"sync/atomic"
)

// silences counts the times that PostgreSQL has stopped answering on an open connection.
// What one connection finds out in this way is likely true of the others, in every pool.
type silences struct{ atomic.Uint64 }

// explain blames the database, and not the request, if time ran out while it was silent,
// as it does in the queue for a connection. The count is from before the wait.
func (s *silences) explain(err error, count uint64) error {
	if errors.Is(err, context.DeadlineExceeded) && s.Load() != count {
		return ErrSilent
	}
	return err
}

// reportingSocket tells when a read times out, which lib/pq does not always pass on.
type reportingSocket struct {
	net.Conn
	silences *silences // nil while connecting
}

func (s *reportingSocket) Read(buffer []byte) (int, error) {
	n, err := s.Conn.Read(buffer)
	if s.silences != nil && errors.Is(err, os.ErrDeadlineExceeded) {
		s.silences.Add(1)
	}
	return n, err
}
