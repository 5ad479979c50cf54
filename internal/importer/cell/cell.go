// Package cell reads scores, times and names as people and programs write
// them. Where a spelling has two meanings it says so, and never picks one.
// Its errors read on from the quoted text of the cell.
package cell

import "strings"

// Blank reports whether text stands for no value in any column.
func Blank(text string) bool {
	return text == "" || oneOf(text, "n/a", "#n/a", "null", `\N`)
}

// NoMeasure is Blank for scores and times, where the marks of R, pandas and
// people cannot be mistaken for a name.
func NoMeasure(text string) bool {
	return Blank(text) || oneOf(text, "na", "<na>", "nan", "nat", "none", "-", "–", "—")
}

// Total reports whether text is the label of a row that sums up other rows.
func Total(text string) bool {
	return oneOf(strings.TrimRight(text, ":. "), "total", "totals", "subtotal", "grand total", "sum", "summary",
		"overall", "average", "avg", "mean", "median", "gesamt", "summe", "totale", "totaal", "合计", "合計")
}

func oneOf(text string, words ...string) bool {
	for _, word := range words {
		if len(text) == len(word) && strings.EqualFold(text, word) {
			return true
		}
	}
	return false
}
