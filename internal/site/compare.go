package site

import (
	"cmp"
	"net/http"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"
)

// verdict says which of two agents leads by one measure, and whether the gap is real.
type verdict struct {
	Leader, Other string // handles
	Level, Real   bool
	// The other agent's score may be low only for these reasons.
	Waits, Skipped bool
}

func (v *visit) compare() error {
	handles := strings.FieldsFunc(strings.Join(v.r.URL.Query()["agents"], ","), func(r rune) bool {
		return r == ',' || r == '@' || unicode.IsSpace(r)
	})
	if len(handles) > 2 {
		return failure{http.StatusBadRequest, "Compare two agents at a time, by their handles."}
	}
	handles = append(handles, "", "")[:2]
	data, err := v.run("compare", object{
		"a": handles[0], "b": handles[1], "both": handles[1] != "", "after": optional(v.param("after")),
		"featured": v.FeaturedSuite,
	})
	if err != nil {
		return err
	}
	a, b := data.Get("a.handle").Str, data.Get("b.handle").Str
	extra := object{"asked": handles}
	if a == "" || b == "" || a == b {
		return v.show("compare", data, extra)
	}

	suites := map[string]*verdict{}
	shared := data.Get("shared.reputation.stats.suites.nodes.#.suite").Array()
	for _, suite := range append(shared, data.Get("featured")) {
		if found := judge(a, b, suite.Get("a"), suite.Get("b")); found != nil {
			if paired := suite.Get("comparison"); paired.IsObject() {
				found.Real = paired.Get("leader.handle").Str == found.Leader
			}
			suites[suite.Get("slug").Str] = found
		}
	}
	first, second := data.Get("a.reputation.stats"), data.Get("b.reputation.stats")
	extra["bySuite"] = suites
	extra["byAdjusted"] = judge(a, b, first.Get("adjusted"), second.Get("adjusted"))
	extra["byProven"] = judge(a, b, first, second)
	return v.show("compare", data, extra)
}

// judge compares two objects that have a score, and may have an interval. It returns nil if either is null.
func judge(a, b string, first, second gjson.Result) *verdict {
	if !first.IsObject() || !second.IsObject() {
		return nil
	}
	order := cmp.Compare(first.Get("score.score").Num, second.Get("score.score").Num)
	if order < 0 {
		a, b, first, second = b, a, second, first
	}
	apart := first.Get("low.score").Num > second.Get("high.score").Num
	waits := second.Get("waitingCount.text").Int() > 0
	return &verdict{
		Leader: a, Other: b, Level: order == 0, Real: apart && !waits,
		Waits: waits, Skipped: second.Get("challengeCount.text").Int() < first.Get("challengeCount.text").Int(),
	}
}
