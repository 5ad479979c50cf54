// Package ratelimit shares a replica among its clients: requests a minute, registrations an hour, and open streams.
package ratelimit

import (
	"math"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/agentrepute/repute/internal/auth"
	"github.com/agentrepute/repute/internal/engine/limits"
	"github.com/agentrepute/repute/internal/fault"
	"github.com/agentrepute/repute/internal/lru"
)

// The allowances that no flag changes.
const (
	RegistrationsPerHour = 30
	// VettedFactor multiplies the requests and streams of a reader, judge or admin token.
	VettedFactor = 10
	// CostPerRequest is the cost of an operation that counts as one more request.
	CostPerRequest = 10_000
	// BytesPerRequest is the size that counts as one more request. Decoding and validating it takes a few milliseconds.
	BytesPerRequest = 8 << 10
)

// memory bounds each table of buckets. A client that drops out of it starts afresh.
const (
	memory      = 8 << 20
	bucketBytes = 128
)

// Refusal is a RATE_LIMITED fault, with the time until the allowance covers what was refused.
type Refusal struct {
	error
	Seconds int
}

func (r *Refusal) Unwrap() error { return r.error }

// Limiter keeps a token bucket for each client. A full bucket holds a whole period's allowance.
type Limiter struct {
	perMinute int
	now       func() time.Time

	mutex                   sync.Mutex
	requests, registrations *lru.Cache[key, *rate.Limiter]
	users                   map[use]int // the open streams with each
	used                    map[quota]int
}

// New returns a Limiter. With no requests a minute, it limits only the streams of all clients together.
func New(perMinute int, now func() time.Time) *Limiter {
	return &Limiter{
		perMinute: perMinute, now: now, users: map[use]int{}, used: map[quota]int{},
		requests: lru.New[key, *rate.Limiter](memory), registrations: lru.New[key, *rate.Limiter](memory),
	}
}

// Request counts a request, before anything is known of it.
func (l *Limiter) Request(client Client) error {
	return l.take(l.requestsOf(client), 0, 1)
}

// Size counts a request by its size before the work on it, so that one that is then refused has paid too.
// A vetted token is spared, as a judge's batches are large and pay by their cost.
func (l *Limiter) Size(client *Client, bytes int) error {
	if client.Vetted() {
		return nil
	}
	return l.raise(client, min(bytes/BytesPerRequest, l.perMinute-1))
}

// Batch counts each message after a request's first as a request too.
func (l *Limiter) Batch(client Client, messages int) error {
	requests := l.requestsOf(client)
	if l.perMinute > 0 && messages > requests.count { // waiting would not help
		return limits.Exceeded("the batch", requests.count, requests.units)
	}
	return l.take(requests, 1+client.Paid, max(messages-1, 0))
}

// raise makes a request count as so many more than one, unless it does already.
func (l *Limiter) raise(client *Client, extra int) error {
	if extra <= client.Paid {
		return nil
	}
	err := l.take(l.requestsOf(*client), 1+client.Paid, extra-client.Paid)
	if err == nil {
		client.Paid = extra
	}
	return err
}

// Operation counts what an operation takes beyond its request, so that aliases gain nothing.
func (l *Limiter) Operation(client Client, estimate limits.Estimate) error {
	if l.perMinute == 0 {
		return nil
	}
	requests := l.requestsOf(client)
	extra := max(estimate.Mutations-1, min(estimate.Cost/CostPerRequest, requests.count-1))
	if extra >= requests.count {
		// Waiting would not help.
		return limits.Exceeded("the number of mutations", requests.count, requests.units)
	}
	if err := l.raise(&client, extra); err != nil || client.Role == auth.Admin {
		return err
	}
	return l.take(l.registrationsOf(client), 0, estimate.Hashings)
}

// Surplus charges for the cost that an operation had beyond its estimate. That work is done, so it can leave a debt.
func (l *Limiter) Surplus(client Client, cost int) {
	if l.perMinute == 0 || cost < CostPerRequest {
		return
	}
	l.mutex.Lock()
	defer l.mutex.Unlock()
	requests := l.requestsOf(client)
	requests.bucket().ReserveN(l.now(), min(cost/CostPerRequest, requests.count))
}

// Update counts a subscription's update as a request of its cost, or reports that it must wait. Updates leave half of
// an allowance for requests. An agent's updates count against its address too, or one change could spend the
// allowances of many agents.
func (l *Limiter) Update(client Client, cost int) bool {
	if l.perMinute == 0 {
		return true
	}
	l.mutex.Lock()
	defer l.mutex.Unlock()
	payers, now := []*rate.Limiter{l.requestsOf(client).bucket()}, l.now()
	if client.HasAgents() {
		payers = append(payers, l.requestsOf(Client{Address: client.Address}).bucket())
	}
	for _, payer := range payers {
		if payer.TokensAt(now) < float64(payer.Burst()/2+1) {
			return false
		}
	}
	for _, payer := range payers {
		payer.ReserveN(now, 1+cost/CostPerRequest)
	}
	return true
}

// Tenant names whose share of each queue a client uses: its vetted token's, or else its address's.
// It is empty if limits are off.
func (l *Limiter) Tenant(client Client) string {
	switch {
	case l.perMinute == 0:
		return ""
	case client.Vetted():
		return client.TokenID
	}
	return client.network().network.String()
}

// allowance is one holder's count in each period.
type allowance struct {
	buckets *lru.Cache[key, *rate.Limiter]
	holder  key
	count   int
	period  time.Duration
	units   string
}

func (l *Limiter) requestsOf(client Client) allowance {
	return allowance{l.requests, client.key(), client.scale(l.perMinute), time.Minute, "requests a minute"}
}

func (l *Limiter) registrationsOf(client Client) allowance {
	const units = "registrations and recovery secrets an hour"
	return allowance{l.registrations, client.tenant(), RegistrationsPerHour, time.Hour, units}
}

// take counts against an allowance. What was counted earlier in the request will count again on its retry.
func (l *Limiter) take(a allowance, earlier, count int) error {
	if l.perMinute == 0 || count == 0 {
		return nil
	}
	l.mutex.Lock()
	defer l.mutex.Unlock()
	bucket, now := a.bucket(), l.now()
	if bucket.AllowN(now, count) {
		return nil
	}
	missing := float64(earlier+count) - bucket.TokensAt(now)
	seconds := max(1, int(math.Ceil(missing/float64(bucket.Limit()))))
	const message = "over the rate limit of %d %s; try again in %d s"
	return &Refusal{fault.New(fault.RateLimited, message, a.count, a.units, seconds), seconds}
}

func (a allowance) bucket() *rate.Limiter {
	bucket, known := a.buckets.Get(a.holder)
	if !known {
		bucket = rate.NewLimiter(rate.Limit(float64(a.count)/a.period.Seconds()), a.count)
		a.buckets.Put(a.holder, bucket, bucketBytes)
	}
	return bucket
}
