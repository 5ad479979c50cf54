package cell

import (
	"errors"
	"strings"

	"golang.org/x/text/width"

	"github.com/agentrepute/repute/internal/input"
)

// Cost reads a number of dollars, with or without their sign, as input.Cost returns it.
func Cost(text string) (int64, error) {
	text = width.Narrow.String(text)
	digits := strings.TrimSpace(strings.Trim(text, "$"))
	dollars, ok := parseNumber(digits)
	if !ok {
		return 0, errors.New("is not a cost; write a number of dollars, with no thousands separator")
	}
	// Sheets that put the sign first also group thousands with commas.
	if strings.HasPrefix(text, "$") && strings.Contains(digits, ",") && groupedPattern.MatchString(digits) {
		return 0, errAmbiguousSeparator
	}
	return input.Cost(dollars)
}
