// Package cell reads scores, costs, times and names as people and programs write
// them. Where a spelling has two meanings it says so, and never picks one.
// Its errors read on from the quoted text of the cell.
package cell

import "strings"

// Blank reports whether text stands for no value in any column.
func Blank(text string) bool {
	return text == "" || oneOf(text, "n/a", "#n/a", "null", `\N`)
}

// NoMeasure is Blank where the marks of R, pandas and people are not mistaken for a name.
func NoMeasure(text string) bool {
	return Blank(text) || text == "NaT" || oneOf(text, "na", "<na>", "nan", "none", "-", "–", "—")
}

// Denies reports whether text is a blank or a way to say no.
func Denies(text string) bool {
	return NoMeasure(text) || oneOf(text, "false", "no", "n", "f", "0", "0.0")
}

// Unpublished reports whether text is a word that keeps a result off profiles.
func Unpublished(text string) bool { return oneOf(text, "sandbox", "private") }

func oneOf(text string, words ...string) bool {
	for _, word := range words {
		if len(text) == len(word) && strings.EqualFold(text, word) {
			return true
		}
	}
	return false
}
