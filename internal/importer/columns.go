package importer

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/agentrepute/repute/internal/importer/cell"
	"github.com/agentrepute/repute/internal/importer/table"
)

var (
	wordStart = regexp.MustCompile(`(\p{Ll})(\p{Lu})`)
	// privacyWords mark a column that may say that its rows are not for the public.
	privacyWords = regexp.MustCompile(`(^|[^a-z])(is)?(priva(te|cy)|public|publish|visib[a-z]*|confidential[a-z]*|internal|secret|hidden|` +
		`sandbox[a-z]*|envs?|envir[a-z]*|prod|production|staging|orgs?|organi[sz]a[a-z]*|tenant)($|[^a-z])|^is.?test$`)
	// lookalikes are other people's names for a field, folded. They are only ever suggested.
	lookalikes = map[field]*regexp.Regexp{
		agentField:       regexp.MustCompile(`^(agent|model|system|bot|handle)(name|id)?$`),
		challengeField:   regexp.MustCompile(`^(challenge|task|instance|problem|question|sample|test)(name|id|slug)?$`),
		categoryField:    regexp.MustCompile(`^(category|benchmark|suite|dataset|domain)(name)?$`),
		scoreField:       regexp.MustCompile(`score|^(is)?(reward|resolved|passed|success|correct|result|verdict|grade|points|value)$`),
		completedAtField: regexp.MustCompile(`^(date|datetime|timestamp|completed)$|(ended|finished|created)at$`),
	}
)

// columns connects a table's columns to fields. JSON rows can bring new columns at any time.
type columns struct {
	sources [fieldCount]source
	ignore  []string
	table   *table.Table

	// read holds, for each field and each name in its source, the columns of that name.
	read     [fieldCount][][]int
	bound    int   // how many of the table's columns have been seen
	unread   []int // the columns that no field reads
	suspects []int // those of them that look like privacy
}

func newColumns(sources [fieldCount]source, ignore []string, t *table.Table) *columns {
	c := &columns{sources: sources, ignore: ignore, table: t}
	for f, source := range sources {
		c.read[f] = make([][]int, len(source.names))
	}
	c.bind()
	return c
}

// wantedColumns are the names that the header should have some of.
func wantedColumns(sources [fieldCount]source, ignore []string) []string {
	var names []string
	for _, source := range sources {
		for _, name := range source.names {
			if source.flag != "" || !named(ignore, name) {
				names = append(names, name)
			}
		}
	}
	return names
}

func sameColumn(a, b string) bool {
	return a == b || table.Fold(a) != "" && table.Fold(a) == table.Fold(b)
}

func named(names []string, name string) bool {
	return slices.ContainsFunc(names, func(other string) bool { return sameColumn(other, name) })
}

// bind takes in the columns that are new since the last call.
func (c *columns) bind() {
	for ; c.bound < len(c.table.Columns); c.bound++ {
		name, used := c.table.Columns[c.bound], false
		for f, source := range c.sources {
			for i, wanted := range source.names {
				if sameColumn(wanted, name) && (source.flag != "" || !named(c.ignore, name)) {
					c.read[f][i], used = append(c.read[f][i], c.bound), true
				}
			}
		}
		if !used && name != "" {
			c.unread = append(c.unread, c.bound)
			if c.suspect(name) {
				c.suspects = append(c.suspects, c.bound)
			}
		}
	}
}

// suspect reports whether leaving a column unread could publish what it marks as private.
func (c *columns) suspect(name string) bool {
	for _, f := range []field{environmentField, organizationField} {
		if sameColumn(name, f.String()) && c.sources[f].flag != "" {
			return false // the flag replaces it
		}
	}
	return !named(c.ignore, name) && privacyWords.MatchString(strings.ToLower(wordStart.ReplaceAllString(name, "$1 $2")))
}

func privacyProblem(place table.Place, name string) *table.Problem {
	return &table.Problem{Place: place, Column: name, Cause: fmt.Sprintf(
		"this may say that results are private or from a sandbox, and it would not be read; "+
			"use it with --map environment=COLUMN or --map organization=COLUMN, or pass over it with --ignore %s", table.Quote(name))}
}

// raised returns a problem for each suspect column in which the row is the first to have a value.
func (c *columns) raised(row table.Row) (problems []*table.Problem) {
	c.suspects = slices.DeleteFunc(c.suspects, func(column int) bool {
		value := row.Cell(column)
		if cell.Blank(value.Text) && !value.Nested {
			return false
		}
		problems = append(problems, privacyProblem(row.Place, c.table.Columns[column]))
		return true
	})
	return problems
}

// text is a field's text in a row. It is empty if any cell that goes into it is blank.
func (c *columns) text(f field, row table.Row) (string, *table.Problem) {
	source := c.sources[f]
	text := source.literals[0]
	for i, candidates := range c.read[f] {
		var value string
		for _, column := range candidates {
			switch next := row.Cell(column); {
			case next.Nested:
				name := c.table.Columns[column]
				return "", &table.Problem{Place: row.Place, Column: name, Cause: fmt.Sprintf(
					"this is a list or an object; name one value in it, as in --map %s", table.Quote(f.String()+"="+name+".NAME"))}
			case cell.Blank(next.Text):
			case value != "" && value != next.Text:
				return "", &table.Problem{Place: row.Place, Column: c.table.Columns[column], Cause: fmt.Sprintf(
					"two columns have this name, and they hold %s and %s; rename one", table.Quote(value), table.Quote(next.Text))}
			default:
				value = next.Text
			}
		}
		if value == "" {
			return "", nil
		}
		text += value + source.literals[i+1]
	}
	return text, nil
}

// label is what a message calls the column of a field.
func (c *columns) label(f field) string {
	if len(c.read[f]) != 1 {
		return f.String()
	}
	if len(c.read[f][0]) == 0 {
		return c.sources[f].names[0]
	}
	return c.table.Columns[c.read[f][0][0]]
}

// totalLabel finds a word such as "Total" where a row's agent or challenge would be, or at its start.
func (c *columns) totalLabel(row table.Row) (column int, found bool) {
	for _, f := range []field{agentField, challengeField} {
		for _, candidates := range c.read[f] {
			for _, column := range candidates {
				if cell.Total(row.Cell(column).Text) {
					return column, true
				}
			}
		}
	}
	startsUnread := c.table.Columns[0] == "" || len(c.unread) > 0 && c.unread[0] == 0
	return 0, startsUnread && cell.Total(row.Cell(0).Text)
}

func (c *columns) names(columns []int) []string {
	var names []string
	for _, column := range columns {
		names = append(names, c.table.Columns[column])
	}
	return names
}

// lookalike is an unread column that may be the field under another name, or "".
func (c *columns) lookalike(f field) string {
	for _, name := range c.names(c.unread) {
		if pattern := lookalikes[f]; pattern != nil && pattern.MatchString(table.Fold(name)) {
			return name
		}
	}
	return ""
}

// complete reports whether the table has every column that a required field or a flag needs.
func (c *columns) complete() bool {
	for f, source := range c.sources {
		if (source.flag != "" || field(f).required()) && slices.ContainsFunc(c.read[f], func(found []int) bool { return found == nil }) {
			return false
		}
	}
	return true
}

// absent explains why the table is not complete.
func (c *columns) absent() (problems []*table.Problem) {
	for f, source := range c.sources {
		for i, name := range source.names {
			switch {
			case len(c.read[f][i]) > 0:
			case source.flag != "":
				problems = append(problems, fileProblem("%s needs a column %s, and there is none", source.flag, table.Quote(name)))
			case field(f).required():
				problems = append(problems, fileProblem("there is no column %q; %s", name, c.adviceFor(field(f))))
			}
		}
	}
	found := slices.DeleteFunc(slices.Clone(c.table.Columns), func(name string) bool { return name == "" })
	if len(c.table.Lists) > 0 {
		return []*table.Problem{fileProblem("this is one JSON object with the keys %s; name the one that holds the rows, as in --rows %s",
			table.QuoteAll(c.keys(found)), table.Quote(c.table.Lists[0]))}
	}
	return append(problems, fileProblem("the columns found are %s", table.QuoteAll(found)))
}

// keys are those of a lone JSON object, which are not its columns if it was read as keyed by task.
func (c *columns) keys(columns []string) []string {
	if c.table.Keyed {
		return c.table.Lists
	}
	return columns
}

func (c *columns) adviceFor(f field) string {
	lookalike := c.lookalike(f)
	advice := "name it with --map " + table.Quote(f.String()+"="+cmp.Or(lookalike, "COLUMN"))
	switch {
	case f == agentField || f == categoryField:
		return advice + fmt.Sprintf(`, or give every row the same with --set "%s=NAME"`, f)
	case f == challengeField && lookalike != "":
		return advice + ", or build it with --set " + table.Quote("challenge=BENCHMARK/{"+lookalike+"}")
	case f == challengeField:
		return advice + ". If each row is a total or an average, export the results behind it instead: one row for each run of each task"
	default:
		return advice
	}
}
