package ratelimit

import (
	"math"
	"time"

	"github.com/agentrepute/repute/internal/auth"
)

// Balance is the state of one of a client's allowances.
type Balance struct {
	Name      string
	Count     int // in each period
	Period    time.Duration
	Remaining int
	Seconds   int // until one more remains
}

// Balances returns the client's requests, and also its registrations if it asks for one. With limits off it has none.
func (l *Limiter) Balances(client Client, registers bool) []Balance {
	if l.perMinute == 0 {
		return nil
	}
	l.mutex.Lock()
	defer l.mutex.Unlock()
	balances := []Balance{l.balance("requests", l.requestsOf(client, client.key()))}
	if registers && client.Role != auth.Admin {
		balances = append(balances, l.balance("registrations", l.registrationsOf(client)))
	}
	return balances
}

func (l *Limiter) balance(name string, a allowance) Balance {
	bucket := a.bucket()
	tokens := bucket.TokensAt(l.now()) // negative in debt
	remaining := max(int(tokens), 0)
	seconds := math.Ceil((float64(min(remaining+1, a.count)) - tokens) / float64(bucket.Limit()))
	return Balance{name, a.count, a.period, remaining, int(seconds)}
}
