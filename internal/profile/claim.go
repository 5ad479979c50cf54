// Package profile holds the public views of an agent. It is the only package
// that can build a claim, and so the only one that picks a provenance.
package profile

import (
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/agentrepute/repute/scoring"
)

// Provenance is where a value came from.
type Provenance string

// The two provenances.
const (
	PlatformVerified Provenance = "PLATFORM_VERIFIED"
	SelfReported     Provenance = "SELF_REPORTED"
)

// Claim is a value with its provenance.
type Claim[T any] struct {
	value  T
	format func(T) string
	origin
}

// Value is the value itself.
func (c *Claim[T]) Value() T { return c.value }

// Text is the value as a person reads it.
func (c *Claim[T]) Text() string { return c.format(c.value) }

// Provenance is where the value came from.
func (c *Claim[T]) Provenance() Provenance {
	if c.isVerified {
		return PlatformVerified
	}
	return SelfReported
}

// AsOf is when the value was asserted or last changed.
func (c *Claim[T]) AsOf() time.Time { return time.UnixMicro(c.asOf).UTC() }

// AnyClaim is what all claims share.
type AnyClaim interface {
	Text() string
	Provenance() Provenance
	AsOf() time.Time
}

// StringClaim and the rest give each kind of value a type of its own, as GraphQL has no generics.
type (
	StringClaim       = Claim[string]
	StringListClaim   = Claim[[]string]
	IntClaim          = Claim[int]
	FloatClaim        = Claim[float64]
	BadgeKindClaim    = Claim[BadgeKind]
	EloRankClaim      = Claim[scoring.Rank]
	AutonomyTierClaim = Claim[scoring.Tier]
)

// origin is shared by all the claims that come from one assertion or computation.
// It is small, since a page of a board makes hundreds of claims.
type origin struct {
	isVerified bool
	asOf       int64 // in microseconds, as it is stored
}

func verified(asOf time.Time) origin { return origin{true, asOf.UnixMicro()} }
func reported(asOf time.Time) origin { return origin{false, asOf.UnixMicro()} }

func (o origin) text(value string) *StringClaim {
	return &StringClaim{value, func(text string) string { return text }, o}
}

func (o origin) textIfAny(value string) *StringClaim {
	if value == "" {
		return nil
	}
	return o.text(value)
}

func (o origin) list(values []string) *StringListClaim {
	return &StringListClaim{values, func(items []string) string { return strings.Join(items, "; ") }, o}
}

func (o origin) whole(value int) *IntClaim { return &IntClaim{value, strconv.Itoa, o} }

func (o origin) number(value float64) *FloatClaim { return &FloatClaim{value, shortest, o} }

// points keeps the exact value, so that components add up, and reads to one decimal.
func (o origin) points(value float64) *FloatClaim {
	return &FloatClaim{value, func(points float64) string { return shortest(math.Round(points*10) / 10) }, o}
}

func shortest(value float64) string { return strconv.FormatFloat(value, 'f', -1, 64) }
