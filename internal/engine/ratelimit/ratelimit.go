// Package ratelimit shares a replica among its clients: requests a minute, registrations an hour, and open streams.
package ratelimit

import (
	"math"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/agentrepute/repute/internal/auth"
	"github.com/agentrepute/repute/internal/engine/limits"
	"github.com/agentrepute/repute/internal/engine/lru"
	"github.com/agentrepute/repute/internal/fault"
)

// The allowances that no flag changes.
const (
	RegistrationsPerHour = 30
	StreamsPerClient     = 200
	// VettedFactor multiplies the requests and streams of a reader, judge or admin token.
	VettedFactor = 10
	// CostPerRequest is the cost of an operation that counts as one more request.
	CostPerRequest = 10_000
)

// memory bounds each table of buckets. A client that drops out of it starts afresh.
const (
	memory      = 8 << 20
	bucketBytes = 128
)

// Refusal is a RATE_LIMITED fault, with the time until the allowance covers what was refused.
type Refusal struct {
	Seconds int
	fault   *fault.Error
}

func (r *Refusal) Error() string { return r.fault.Error() }

func (r *Refusal) Unwrap() error { return r.fault }

// Limiter keeps a token bucket for each client. A full bucket holds a whole period's allowance.
type Limiter struct {
	perMinute int
	now       func() time.Time

	mutex                   sync.Mutex
	requests, registrations *lru.Cache[key, *rate.Limiter]
	streams                 map[key]int
	allStreams              int
}

// New returns a Limiter. With no requests a minute, it limits only the streams of all clients together.
func New(perMinute int, now func() time.Time) *Limiter {
	return &Limiter{
		perMinute: perMinute, now: now, streams: map[key]int{},
		requests: lru.New[key, *rate.Limiter](memory), registrations: lru.New[key, *rate.Limiter](memory),
	}
}

// Request counts a request, before anything is known of it.
func (l *Limiter) Request(client Client) error {
	if l.perMinute == 0 {
		return nil
	}
	return l.take(l.requests, client.key(), 0, 1, allowance{scaled(l.perMinute, client), time.Minute, "requests a minute"})
}

// Operation counts what an operation takes beyond its request, so that aliases gain nothing.
func (l *Limiter) Operation(client Client, estimate limits.Estimate) error {
	if l.perMinute == 0 {
		return nil
	}
	requests := allowance{scaled(l.perMinute, client), time.Minute, "requests a minute"}
	extra := max(estimate.Mutations-1, min(estimate.Cost/CostPerRequest, requests.count-1))
	if extra >= requests.count {
		// Waiting would not help.
		return limits.Exceeded("the number of mutations", requests.count, requests.units)
	}
	if err := l.take(l.requests, client.key(), 1, extra, requests); err != nil || client.Role == auth.Admin {
		return err
	}
	registrant := client.network() // or each new agent could register more
	if client.Vetted() {
		registrant = client.key()
	}
	return l.take(l.registrations, registrant, 0, estimate.Hashings,
		allowance{RegistrationsPerHour, time.Hour, "registrations and recovery secrets an hour"})
}

// OpenStream counts a socket or a subscription, until the returned function is called.
func (l *Limiter) OpenStream(client Client) (func(), error) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	owner := client.key()
	if most := scaled(StreamsPerClient, client); l.perMinute > 0 && l.streams[owner] >= most {
		return nil, limits.Exceeded("this client", most, "open subscriptions and sockets")
	}
	if l.allStreams >= limits.MaxStreams {
		return nil, limits.Exceeded("the server", limits.MaxStreams, "open subscriptions and sockets")
	}
	l.streams[owner]++
	l.allStreams++
	return func() {
		l.mutex.Lock()
		defer l.mutex.Unlock()
		l.allStreams--
		if l.streams[owner]--; l.streams[owner] == 0 {
			delete(l.streams, owner)
		}
	}, nil
}

// OpenStreams is the number of sockets and subscriptions.
func (l *Limiter) OpenStreams() int {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return l.allStreams
}

func scaled(count int, client Client) int {
	if client.Vetted() {
		return count * VettedFactor
	}
	return count
}

type allowance struct {
	count  int
	period time.Duration
	units  string
}

// take counts against an allowance. What was counted earlier in the request will count again on its retry.
func (l *Limiter) take(buckets *lru.Cache[key, *rate.Limiter], owner key, earlier, count int, a allowance) error {
	if count == 0 {
		return nil
	}
	l.mutex.Lock()
	defer l.mutex.Unlock()
	bucket, known := buckets.Get(owner)
	if !known {
		bucket = rate.NewLimiter(rate.Limit(float64(a.count)/a.period.Seconds()), a.count)
		buckets.Put(owner, bucket, bucketBytes)
	}
	now := l.now()
	if bucket.AllowN(now, count) {
		return nil
	}
	missing := float64(earlier+count) - bucket.TokensAt(now)
	seconds := max(1, int(math.Ceil(missing/float64(bucket.Limit()))))
	return &Refusal{seconds, fault.New(fault.RateLimited, "over the rate limit of %d %s; try again in %d s", a.count, a.units, seconds)}
}
