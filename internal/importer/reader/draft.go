package reader

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/agentrepute/repute/internal/importer/cell"
	"github.com/agentrepute/repute/internal/importer/problem"
	"github.com/agentrepute/repute/internal/importer/table"
	"github.com/agentrepute/repute/internal/input"
	"github.com/agentrepute/repute/scoring"
)

// draft is a row being read, with everything that is wrong with it.
type draft struct {
	*reader
	file   *File
	cells  table.Row
	row    *Row
	faults []*problem.Problem

	agent, challenge, organization Entity // the last has no key for a public challenge
	dated                          bool   // it has a time, though perhaps an undecided one
}

// newDraft reads all but the score and the time, which a harness's row does not give as text.
func (r *reader) newDraft(f *File, cells table.Row) *draft {
	row := &Row{File: f, Extra: noExtra}
	row.line, row.row = int32(cells.Place.Line), int32(cells.Place.Row) //nolint:gosec // only for messages
	d := &draft{reader: r, file: f, cells: cells, row: row}
	if id := f.exportedAs(cells); id != "" {
		row.Extra = &Extra{ExportedAs: id}
		d.agent.givenLabel = d.exportedLabel(cell.DisplayNameColumn)
		d.challenge.givenLabel = d.exportedLabel(cell.TitleColumn)
	}
	d.read(AgentField, OrganizationField, ChallengeField, CategoryField, keyField, environmentField, CostField)
	d.read(ProfileFields[:]...)
	return d
}

func (d *draft) exportedLabel(column string) string {
	written := d.cells.Cell(slices.Index(d.file.header.Columns, column)).Text
	label, err := cell.Unescape(written)
	if err := cmp.Or(err, input.Text(&label, input.MaxName)); err != nil {
		d.faults = append(d.faults, explain(written, err).At(d.cells.Place, column))
	}
	return label
}

// read sets some fields from their text, and notes what is wrong with it.
func (d *draft) read(fields ...Field) {
	for _, field := range fields {
		switch text, p := d.file.text(field, d.cells); {
		case p != nil:
			d.addFault(field, p)
		case text != "" || field == ScoreField:
			d.note(field, text, d.set(field, text))
		case field.required():
			d.note(field, "", fmt.Errorf("the %s is blank; fill it in, or remove the row if it is not a result", field))
		}
	}
}

// note adds the error about a field's text, if there is one.
func (d *draft) note(field Field, text string, err error) {
	if err != nil {
		d.addFault(field, explain(text, err).At(d.cells.Place, d.file.label(field)))
	}
}

func (d *draft) addFault(field Field, p *problem.Problem) {
	if field == CostField { // a result is worth having without its cost
		p.Doubt = problem.Cost
		d.Doubt(p)
	} else {
		d.faults = append(d.faults, p)
	}
}

func (d *draft) set(field Field, text string) (err error) {
	switch field {
	case AgentField:
		return d.agent.setName(field, text)
	case OrganizationField:
		return d.organization.setName(field, text)
	case ChallengeField:
		return d.challenge.setChallengeName(text, &d.organization)
	case CategoryField:
		if d.row.ExportedAs == "" {
			text, err = cell.Name(text)
		}
		d.challenge.Category = text
		return cmp.Or(err, input.Category(&d.challenge.Category))
	case ScoreField:
		return d.setScore(text)
	case completedAtField:
		return d.setDate(text)
	case keyField:
		d.row.key = strings.Clone(text) // a cell would keep its whole line in memory
		return input.Text(&d.row.key, input.MaxKey-utf8.RuneCountInString(d.file.KeyPrefix))
	case environmentField:
		d.row.Sandbox = strings.EqualFold(text, "sandbox")
		if d.row.Sandbox || strings.EqualFold(text, "production") || strings.EqualFold(text, "prod") {
			return nil
		}
		return problem.New("is neither production nor sandbox").
			Fix("If the column means something else", "--ignore", "environment")
	case EvidenceField:
		return d.setEvidence(text)
	case CostField:
		cost, err := cell.Cost(text)
		if err == nil {
			d.row.Cost = &cost
		}
		return err
	default:
		i := slices.Index(ProfileFields[:], field)
		d.agent.Profile[i] = text
		return input.Text(&d.agent.Profile[i], input.MaxName)
	}
}

// setScore takes a blank text for a result with no verdict.
func (d *draft) setScore(text string) (err error) {
	score, given := (*scoring.Score)(nil), false
	if len(d.values) > 0 {
		score, given = d.values[canonical(text)]
	}
	switch {
	case given:
		d.row.Score = score
	case d.row.ExportedAs != "" && text != "":
		d.row.Score, _, err = parseScore(text, 100)
	case text != "":
		d.row.Score, d.row.plain, err = parseScore(text, d.scale())
	case d.options.Missing == MissingZero:
		d.row.Score = new(scoring.Score)
	case d.options.Missing == "":
		return problem.New("the score is blank or N/A").
			Fix("If the agent failed", "--missing", "zero").
			Fix("If the harness did", "--missing", "errored")
	}
	return err
}

// parseScore is cell.Score, with nil for an errored result.
func parseScore(text string, scale float64) (_ *scoring.Score, plain *float64, _ error) {
	if strings.EqualFold(text, string(MissingErrored)) {
		return nil, nil, nil
	}
	score, plain, err := cell.Score(text, scale)
	return &score, plain, err
}

func (d *draft) scale() float64 {
	if d.file.Log != nil {
		return cmp.Or(d.options.Scale, 1)
	}
	return cmp.Or(d.options.Scale, 100)
}

// finish reports the row's faults. It returns the row with its entities registered, or nil if a field was unreadable.
func (d *draft) finish() *Row {
	if d.faults != nil {
		d.problems.Add(d.faults...)
		return nil
	}
	public := !d.row.Sandbox && d.organization.Key == ""
	d.agent.Public, d.challenge.Public = public, public
	if !public && d.agent.Profile != (Profile{}) {
		d.agent.Profile = Profile{}
		d.WithheldProfiles.Add(d.cells.Place)
	}
	d.row.Agent = d.register(&d.agent)
	if d.organization.Key != "" {
		d.challenge.Organization = d.register(&d.organization)
	}
	d.row.Challenge = d.register(&d.challenge)
	d.problems.Add(d.faults...) // those of contradicting an earlier row
	return d.row
}
