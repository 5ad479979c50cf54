package site

import (
	"cmp"
	"errors"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"
)

const suitesPerComparison = 20

// verdict says which of two agents leads by one measure, and whether the gap is real.
type verdict struct {
	Leader      string // a handle
	Level, Real bool
	Waits       bool // the other's score may be low only because results wait for a block
}

func (v *visit) compare() error {
	var handles []string
	for handle := range strings.SplitSeq(strings.Join(v.query["agents"], ","), ",") {
		if handle = strings.Trim(handle, "@ "); handle != "" {
			handles = append(handles, handle)
		}
	}
	if len(handles) > 2 {
		return failure{http.StatusBadRequest, "Compare two agents at a time, by their handles."}
	}
	handles = append(handles, "", "")[:2]
	data, err := v.readComparison(handles[0], handles[1])
	if err != nil {
		return err
	}
	a, b := data.Get("a.handle").Str, data.Get("b.handle").Str
	extra := object{"asked": handles}
	if a == "" || b == "" || a == b {
		return v.show("compare", data, extra)
	}

	suites := map[string]*verdict{}
	for _, suite := range data.Get("shared.reputation.stats.suites.nodes.#.suite").Array() {
		if found := judge(a, b, suite.Get("a"), suite.Get("b")); found != nil {
			if paired := suite.Get("comparison"); paired.IsObject() {
				found.Real = paired.Get("leader.handle").Str == found.Leader
			}
			suites[suite.Get("slug").Str] = found
		}
	}
	first, second := data.Get("a.reputation.stats"), data.Get("b.reputation.stats")
	extra["bySuite"], extra["frontSuite"] = suites, chooseBoard(data).Suite
	extra["byAdjusted"] = judge(a, b, first.Get("adjusted"), second.Get("adjusted"))
	extra["byProven"] = judge(a, b, first, second)
	return v.show("compare", data, extra)
}

// readComparison falls back to one suite a page, as a few of the largest would pass the cost limit together.
func (v *visit) readComparison(a, b string) (gjson.Result, error) {
	variables := object{
		"a": a, "b": b, "featured": v.FeaturedSuite, "size": suitesPerComparison, "after": optional(v.param("after")),
	}
	data, err := v.run("compare", variables)
	if refused, ok := errors.AsType[failure](err); ok && refused.status == http.StatusBadRequest {
		variables["size"] = 1
		return v.run("compare", variables)
	}
	return data, err
}

// judge compares two objects that have a score, and may have an interval. It returns nil if either is null.
func judge(a, b string, first, second gjson.Result) *verdict {
	if !first.IsObject() || !second.IsObject() {
		return nil
	}
	order := cmp.Compare(first.Get("score.score").Num, second.Get("score.score").Num)
	if order < 0 {
		a, first, second = b, second, first
	}
	apart := first.Get("low.score").Num > second.Get("high.score").Num
	waits := second.Get("waitingCount.text").Int() > 0
	return &verdict{Leader: a, Level: order == 0, Real: apart && !waits, Waits: waits}
}
