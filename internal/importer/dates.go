package importer

import (
	"errors"
	"fmt"
	"time"

	"github.com/agentrepute/repute/internal/importer/cell"
	"github.com/agentrepute/repute/internal/input"
)

// dates reads all of a file's dates in one order of day and month.
type dates struct {
	order cell.DateOrder
	// survey searches the file for a date that settles the order. It is nil once it has run.
	survey func() cell.DateOrder
}

func (d *dates) parse(text string, now time.Time) (moment *time.Time, err error) {
	if cell.NoMeasure(text) {
		return moment, nil
	}
	moment = new(time.Time)
	*moment, err = cell.Time(text, d.order)
	if errors.Is(err, cell.ErrOrderUnknown) && d.survey != nil {
		d.order, d.survey = d.survey(), nil
		*moment, err = cell.Time(text, d.order)
	}
	if errors.Is(err, cell.ErrOrderUnknown) {
		return nil, fmt.Errorf("%w, and no row settles it; give --date-order dmy or --date-order mdy", err)
	}
	if err != nil {
		return nil, err
	}
	return moment, input.CompletedAt(moment, now)
}
