package cell

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/shopspring/decimal"
	"golang.org/x/text/width"

	"github.com/agentrepute/repute/scoring"
)

// The pattern bounds digits and exponent, and with them the cost of exact arithmetic.
var (
	numberPattern  = regexp.MustCompile(`^[+-]?(\d{1,20}([.,]\d{0,60})?|[.,]\d{1,60})([eE][+-]?\d{1,3})?$`)
	groupedPattern = regexp.MustCompile(`^[1-9]\d{0,2}[.,]\d{3}$`)

	one     = decimal.NewFromInt(1)
	hundred = decimal.NewFromInt(100)
)

// Scores reads the scores of one file.
type Scores struct {
	scale    decimal.Decimal
	stated   bool
	fraction bool // some plain number lies above 0 and at most 1
	aboveOne bool
}

// NewScores reads plain numbers as out of scale. A scale of 0 is unstated, and reads as 100.
func NewScores(scale float64) *Scores {
	if scale == 0 {
		return &Scores{scale: hundred}
	}
	return &Scores{scale: decimal.NewFromFloat(scale), stated: true}
}

// Parse reads a number, a percentage or a verdict.
func (s *Scores) Parse(text string) (scoring.Score, error) {
	text = width.Narrow.String(text)
	switch {
	case oneOf(text, "true", "pass", "passed", "yes"):
		return 100_00, nil
	case oneOf(text, "false", "fail", "failed", "no"):
		return 0, nil
	}
	digits, percent := strings.CutSuffix(text, "%")
	digits = strings.TrimSpace(digits)
	number, ok := parseDecimal(digits)
	if !ok {
		return 0, errors.New("is not a score; write a number, a percentage, true or false, or pass or fail")
	}
	scale := s.scale
	if percent {
		scale = hundred
	}
	if scale.GreaterThanOrEqual(decimal.New(1, 3)) && groupedPattern.MatchString(digits) {
		return 0, errors.New("could have three decimals or a thousands separator; write it without the separator, or add a 0")
	}
	// Floating-point noise, as in 1.0000000000000002, does not put a number out of range.
	rough := number.Round(12)
	if rough.IsNegative() || rough.GreaterThan(scale) {
		return 0, fmt.Errorf("is outside 0 to %s; mend it, or give the highest possible score with --scale", scale)
	}
	if !percent && rough.IsPositive() {
		above := rough.GreaterThan(one)
		s.aboveOne, s.fraction = s.aboveOne || above, s.fraction || !above
	}
	return scoring.Score(number.Shift(4).DivRound(scale, 0).IntPart()), nil
}

func parseDecimal(text string) (decimal.Decimal, bool) {
	if !numberPattern.MatchString(text) {
		return decimal.Zero, false
	}
	number, err := decimal.NewFromString(strings.Replace(text, ",", ".", 1))
	return number, err == nil
}

// ScaleInDoubt reports whether the numbers so far could be out of 1 as well as out of 100.
func (s *Scores) ScaleInDoubt() bool { return !s.stated && s.fraction && !s.aboveOne }
