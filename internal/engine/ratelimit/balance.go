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

// Balances returns the requests of the payer that has the fewest left, as that one refuses first, and also the last
// payer's registrations if it asks for one. With limits off it has none.
func (l *Limiter) Balances(payers []Client, registers bool) []Balance {
	if l.perMinute == 0 || len(payers) == 0 {
		return nil
	}
	l.mutex.Lock()
	defer l.mutex.Unlock()
	balances := make([]Balance, 1)
	for i, payer := range payers {
		if b := l.balance("requests", l.requestsOf(payer)); i == 0 || b.Remaining < balances[0].Remaining {
			balances[0] = b
		}
	}
	if last := payers[len(payers)-1]; registers && last.Role != auth.Admin {
		balances = append(balances, l.balance("registrations", l.registrationsOf(last)))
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
