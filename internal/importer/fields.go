package importer

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/agentrepute/repute/internal/importer/table"
)

// field is something that a row can say.
type field int

const (
	agentField field = iota
	challengeField
	categoryField
	scoreField
	completedAtField
	keyField
	environmentField
	organizationField
	modelNameField
	frameworkField
	versionField
	costField
	fieldCount
)

var fieldNames = [fieldCount]string{
	"agent", "challenge", "category", "score", "completed_at", "key",
	"environment", "organization", "model_name", "framework", "version", "cost_usd",
}

func (f field) String() string { return fieldNames[f] }

func (f field) required() bool { return f <= scoreField }

// source is where a field's text comes from: literal text around the cells of
// some columns. A field that is one column has two empty literals.
type source struct {
	literals []string // one more than names
	names    []string
	flag     string // the flag that chose it, if any
}

func columnSource(name, flag string) source {
	return source{literals: []string{"", ""}, names: []string{name}, flag: flag}
}

var placeholder = regexp.MustCompile(`\{([^{}]+)\}`)

func templateSource(template, flag string) source {
	s := source{literals: placeholder.Split(template, -1), flag: flag}
	for _, match := range placeholder.FindAllStringSubmatch(template, -1) {
		s.names = append(s.names, match[1])
	}
	return s
}

// template writes the source as --set would.
func (s source) template() string {
	var text strings.Builder
	text.WriteString(s.literals[0])
	for i, name := range s.names {
		text.WriteString("{" + name + "}" + s.literals[i+1])
	}
	return text.String()
}

// chooseSources gives each field the column of its own name, unless a flag says otherwise.
func chooseSources(options Options) ([fieldCount]source, error) {
	var sources [fieldCount]source
	for f, name := range fieldNames {
		sources[f] = columnSource(name, "")
	}
	assign := func(flag, argument string, parse func(value, flag string) source) error {
		name, value, _ := strings.Cut(argument, "=")
		flag += " " + table.Quote(argument)
		f := slices.IndexFunc(fieldNames[:], func(known string) bool { return table.Fold(known) == table.Fold(name) })
		switch value = strings.TrimSpace(value); {
		case f < 0 || value == "":
			return fmt.Errorf("%s must be FIELD=VALUE, where FIELD is one of %s", flag, strings.Join(fieldNames[:], ", "))
		case sources[f].flag != "":
			return fmt.Errorf("%s and %s both give the %s; keep one", sources[f].flag, flag, field(f))
		}
		sources[f] = parse(value, flag)
		if strings.ContainsAny(strings.Join(sources[f].literals, ""), "{}") {
			return fmt.Errorf("%s has a brace that does not enclose a column's name", flag)
		}
		return nil
	}
	for _, argument := range options.Map {
		if err := assign("--map", argument, columnSource); err != nil {
			return sources, err
		}
	}
	for _, argument := range options.Set {
		if err := assign("--set", argument, templateSource); err != nil {
			return sources, err
		}
	}
	return sources, nil
}
