// Package problem is the one way in which an import says what is wrong or in doubt, and how to go on.
package problem

import (
	"cmp"
	"fmt"
	"strings"
)

// Place is where a row is in its file.
type Place struct {
	// File is set by a caller that reads several files.
	File string
	Line int
	// Row numbers JSON rows, many of which may share a line. It is otherwise 0.
	Row int
}

func (p Place) String() string {
	var where []string
	if p.File != "" {
		where = append(where, fmt.Sprintf("%q", p.File)) // in full, as paths often differ only at the end
	}
	switch {
	case p.Line > 0 && p.Row > 0 && p.Row != p.Line:
		where = append(where, fmt.Sprintf("line %d (row %d)", p.Line, p.Row))
	case p.Line > 0:
		where = append(where, fmt.Sprintf("line %d", p.Line))
	case p.Row > 0:
		where = append(where, fmt.Sprintf("row %d", p.Row))
	}
	return strings.Join(where, ", ")
}

// Problem is something that the file's owner must mend or explain.
type Problem struct {
	Place  Place  // no line or row if it concerns the whole file
	Column string // empty if it concerns the whole row
	Cause  string
	Doubt  *Doubt // nil unless --accept can pass it
	Fixes  []Fix
}

// Fix is a change to the command that settles a problem.
type Fix struct {
	// When says what must be true for it to be right, as in "If 1 is a perfect score".
	When string
	// Flags are names and values in turn. A switch has an empty value.
	Flags []string
	// Without names a flag to leave out.
	Without string
	// Paths replace those of the command, if there are any.
	Paths []string
	// Replaces says that it is right only if the earlier imports of the same results are undone.
	Replaces bool
	// Undo are the ids of runs to delete first.
	Undo []string
}

// New returns a problem of a whole file.
func New(format string, args ...any) *Problem { return &Problem{Cause: fmt.Sprintf(format, args...)} }

// OnLine is New for one line.
func OnLine(line int, format string, args ...any) *Problem {
	return New(format, args...).At(Place{Line: line}, "")
}

// In names the problem's file, and leaves the rest of its place as it is.
func (p *Problem) In(file string) *Problem {
	p.Place.File = file
	return p
}

// InColumn says that the problem concerns a whole column.
func (p *Problem) InColumn(column string) *Problem { return p.At(Place{}, column) }

// At says where the problem is.
func (p *Problem) At(place Place, column string) *Problem {
	p.Place, p.Column = place, column
	return p
}

// AddFix adds a way to settle the problem. It returns nothing, since a Problem is an error, which must be used.
func (p *Problem) AddFix(when string, flags ...string) {
	p.Fixes = append(p.Fixes, Fix{When: when, Flags: flags})
}

// Fix is AddFix within an expression.
func (p *Problem) Fix(when string, flags ...string) *Problem {
	p.AddFix(when, flags...)
	return p
}

func (p *Problem) Error() string {
	var where []string
	if p.Place != (Place{}) {
		where = append(where, p.Place.String())
	}
	if p.Column != "" {
		where = append(where, "column "+Quote(p.Column))
	}
	if len(where) == 0 {
		return p.Cause
	}
	return strings.Join(where, ", ") + ": " + p.Cause
}

// Quote makes a file's text safe and short enough for a terminal.
func Quote(text string) string {
	const longest = 80
	if runes := []rune(text); len(runes) > longest {
		text = string(runes[:longest]) + "…"
	}
	return fmt.Sprintf("%q", text)
}

// QuoteAll lists texts for a message, up to a readable number.
func QuoteAll(texts []string) string {
	const most = 30
	var quoted []string
	for _, text := range texts[:min(len(texts), most)] {
		quoted = append(quoted, Quote(text))
	}
	if len(texts) > most {
		quoted = append(quoted, fmt.Sprintf("and %d more", len(texts)-most))
	}
	return cmp.Or(strings.Join(quoted, ", "), "none")
}

// Counted writes a count with the noun's form that fits it.
func Counted(count int, one, many string) string {
	if count == 1 {
		return "1 " + one
	}
	return fmt.Sprintf("%d %s", count, many)
}
