package site

import "github.com/tidwall/gjson"

// home asks for the board that it showed last. The same reply says whether that is still the one to show.
func (v *visit) home() error {
	shown := *v.featured.Load()
	data, err := v.readBoard(shown)
	if err != nil {
		return err
	}
	if chosen := chooseBoard(data); chosen != shown {
		shown = chosen
		v.featured.Store(&chosen)
		if data, err = v.readBoard(shown); err != nil {
			return err
		}
	}
	if shown == provenBoard && data.Get("board.totalCount").Int() == 0 {
		return v.show("empty", data, nil)
	}
	return v.showBoard(shown, data, true)
}

// chooseBoard returns the fairest board that has rows.
func chooseBoard(data gjson.Result) board {
	switch suites := data.Get("suites.nodes").Array(); {
	case data.Get("featured.agentCount").Int() > 0:
		return suiteBoard(data.Get("featured.slug").Str)
	case len(suites) == 1 && suites[0].Get("agentCount").Int() > 0:
		return suiteBoard(suites[0].Get("slug").Str)
	case data.Get("adjusted.totalCount").Int() > 0:
		return adjustedBoard
	}
	return provenBoard
}
