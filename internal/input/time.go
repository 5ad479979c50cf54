package input

import (
	"errors"
	"time"
)

// maxClockSkew is how far a caller's clock may run ahead of the server's.
const maxClockSkew = 5 * time.Minute

// Stored is a time as both databases keep it: in UTC, to the microsecond.
func Stored(t time.Time) time.Time {
	return t.UTC().Truncate(time.Microsecond)
}

// NotFuture checks the time of something that has happened. It may be absent.
func NotFuture(t *time.Time, now time.Time) error {
	if t == nil {
		return nil
	}
	*t = Stored(*t)
	if t.After(now.Add(maxClockSkew)) {
		return errors.New("must be at most 5 minutes ahead of the server's clock")
	}
	return nil
}

// CompletedAt checks the time of a match. Before 1970 it is an unset value in disguise.
func CompletedAt(t *time.Time, now time.Time) error {
	if t != nil && t.Unix() < 0 {
		return errors.New("must not be before 1970")
	}
	return NotFuture(t, now)
}
