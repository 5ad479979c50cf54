package input

import (
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/agentrepute/repute/internal/fault"
)

// The longest texts, in characters.
const (
	MaxName     = 100
	MaxKey      = 200
	MaxBio      = 500
	MaxURL      = 2000
	MaxLongText = 5000
)

// Printable refuses broken UTF-8, and control characters other than tabs and line ends.
func Printable(text string) error {
	if !utf8.ValidString(text) {
		return errors.New("must be valid UTF-8")
	}
	for _, r := range text {
		if unicode.IsControl(r) && r != '\t' && r != '\n' && r != '\r' {
			return fmt.Errorf("must not contain the control character %U", r)
		}
	}
	return nil
}

// Text checks and trims text that may be blank.
func Text(text *string, limit int) error {
	if err := Printable(*text); err != nil {
		return err
	}
	*text = strings.TrimSpace(*text)
	if length := utf8.RuneCountInString(*text); length > limit {
		return fmt.Errorf("must be at most %d characters, not %d", limit, length)
	}
	return nil
}

// Required is Text that must not be blank.
func Required(text *string, limit int) error {
	if err := Text(text, limit); err != nil {
		return err
	}
	if *text == "" {
		return errors.New("must not be blank")
	}
	return nil
}

// Optional is Text that may be absent; blank text becomes absent.
func Optional(text **string, limit int) error {
	if *text == nil {
		return nil
	}
	tidy := **text
	err := Text(&tidy, limit)
	*text = &tidy
	if tidy == "" {
		*text = nil
	}
	return err
}

// Reason checks and trims the argument that says why something is done.
func Reason(reason *string) error { return fault.Check(Required(reason, MaxLongText), "reason") }
