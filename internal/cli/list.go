package cli

import (
	"encoding"
	"strings"
	"unicode"

	"github.com/alecthomas/kong"
)

// list is a flag whose items are separated by commas, spaces or both. kong would keep the spaces.
type list[T any, P interface {
	*T
	encoding.TextUnmarshaler
}] []T

// Decode adds the items of one value, since the flag may be repeated.
func (l *list[T, P]) Decode(ctx *kong.DecodeContext) error {
	var text string
	if err := ctx.Scan.PopValueInto("list", &text); err != nil {
		return err
	}
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == ',' || unicode.IsSpace(r) }) {
		var item T
		if err := P(&item).UnmarshalText([]byte(word)); err != nil {
			return err
		}
		*l = append(*l, item)
	}
	return nil
}
