package snapshot

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// keySeparator comes between a name and the handle that breaks its ties. No text may hold it.
const keySeparator = "\x01"

// MaxWords is how many words inside a handle, and how many inside a display name, a search can start at.
const MaxWords = 12

// Word is the rest of a folded handle or display name, from the start of a word inside it.
type Word struct {
	Key string // orders by that text, then by handle, as a NameKey does
	// Shared is the most leading bytes that the text has in common with the handle, the display
	// name or an earlier Word.
	// A search no longer than that finds the agent there first, so skipping the Word lists each agent once.
	Shared int
}

// Words returns an agent's words in order, without any that no search would list it by. The NameKey may be empty.
func Words(handleKey, nameKey string) (words []Word) {
	name, _, _ := strings.Cut(nameKey, keySeparator)
	texts := slices.Concat(fromEachWord(handleKey), fromEachWord(name))
	slices.Sort(texts)
	previous := ""
	for _, text := range texts {
		shared := max(commonPrefix(text, handleKey), commonPrefix(text, name), commonPrefix(text, previous))
		if shared < len(text) {
			words = append(words, Word{text + keySeparator + handleKey, shared})
		}
		previous = text
	}
	return words
}

// Starts returns the texts whose beginnings a search finds an agent by. The NameKey may be empty.
func Starts(handleKey, nameKey string) []string {
	name, _, _ := strings.Cut(nameKey, keySeparator)
	return slices.Concat([]string{handleKey, name}, fromEachWord(handleKey), fromEachWord(name))
}

// word is what fromEachWord takes for one: a run of letters and digits, with their accents.
var word = regexp.MustCompile(`[\pL\pN][\pL\pN\pM]*`)

// SplitWords returns the words of a text.
func SplitWords(text string) []string { return word.FindAllString(text, -1) }

// fromEachWord leaves out a word at the very start, which the search by prefix finds.
func fromEachWord(name string) (texts []string) {
	afterBreak := false
	for i, r := range name {
		accentsWord := !afterBreak && unicode.IsMark(r)
		inWord := accentsWord || unicode.In(r, unicode.Letter, unicode.Number)
		if inWord && afterBreak && len(texts) < MaxWords {
			texts = append(texts, name[i:])
		}
		afterBreak = !inWord
	}
	return texts
}

func commonPrefix(a, b string) (length int) {
	for length < min(len(a), len(b)) && a[length] == b[length] {
		length++
	}
	return length
}
