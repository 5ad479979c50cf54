package site

import (
	"fmt"
	"strconv"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"github.com/agentrepute/repute/scoring"
)

const rowsPerPage = 25

// board names a ranking, as the leaderboard field's arguments do.
type board struct{ Kind, Suite, Category string }

var (
	adjustedBoard = board{Kind: "ADJUSTED"}
	provenBoard   = board{Kind: "REPUTATION"}

	boardsByName = map[string]board{
		"adjusted": adjustedBoard, "proven": provenBoard, "usage": {Kind: "USAGE"}, "autonomy": {Kind: "AUTONOMY"},
	}
)

func suiteBoard(slug string) board { return board{Kind: "SUITE", Suite: slug} }

func (v *visit) namedBoard() error {
	b, ok := boardsByName[v.r.PathValue("name")]
	if !ok {
		return notFound("There is no board of this name.")
	}
	if b == provenBoard {
		b.Category = v.param("category")
	}
	data, err := v.readBoard(b)
	switch {
	case err != nil:
		return err
	case b.Category != "" && !data.Get("category").IsObject():
		return notFound(fmt.Sprintf("No agent is ranked in a category named “%s”.", b.Category))
	}
	return v.showBoard(b, data, false)
}

func (v *visit) suite() error {
	slug := v.r.PathValue("slug")
	if slug == "" {
		return v.redirect(v.link("boards"))
	}
	b := suiteBoard(slug)
	data, err := v.readBoard(b)
	switch {
	case err != nil:
		return err
	case !data.Get("suite").IsObject():
		return noSuite(slug)
	}
	return v.showBoard(b, data, false)
}

func noSuite(slug string) error {
	return notFound(fmt.Sprintf("There is no suite named “%s”.", slug))
}

func (v *visit) readBoard(b board) (gjson.Result, error) {
	variables := object{
		"board": b.Kind, "is" + words(b.Kind): true, "suite": optional(b.Suite), "category": optional(b.Category),
		"name": b.Suite + b.Category, "isCategory": b.Category != "", "featured": v.FeaturedSuite,
		"filter": object{"modelName": optional(v.param("model")), "framework": optional(v.param("framework"))},
		"size":   rowsPerPage, "after": optional(v.param("after")), "k": v.passes(),
	}
	if before := v.param("before"); before != "" {
		variables["before"], variables["last"] = before, rowsPerPage
	}
	if find := strings.TrimPrefix(v.param("find"), "@"); find != "" {
		variables["find"] = find
		return v.run("boardAround", variables)
	}
	return v.run("board", variables)
}

// passes is the k of pass^k.
func (v *visit) passes() int {
	if k, _ := strconv.Atoi(v.param("k")); k > 0 {
		return min(k, scoring.MaxSuiteTrials)
	}
	return 2
}

func (v *visit) showBoard(b board, data gjson.Result, home bool) error {
	// A name that fits one agent is as good as its handle.
	matches := data.Get("matches.nodes").Array()
	if len(matches) == 1 && !data.Get("matches.pageInfo.hasNextPage").Bool() && !data.Get("sought").IsObject() {
		return v.redirect(v.address().With("find", matches[0].Get("handle").Str) + "#found")
	}
	extra := object{
		"home": home, "kind": b.Kind, "found": data.Get("around.edges.#").Int() > 0,
		// A function, since most polls end in a 304 and draw nothing.
		"plots": sync.OnceValue(func() []plot {
			return plots(data.Get("suite.costs").Array(), data.Get("sought.handle").Str)
		}),
	}
	// With one trial, pass^k is only the pass rate.
	if trials := int(data.Get("suite.trials").Int()); trials > 1 && data.Get("suite.showsResults").Bool() {
		if v.passes() > trials {
			return v.redirect(v.address().With("k", strconv.Itoa(trials)))
		}
		extra["k"] = v.passes()
	}
	return v.show("board", data, extra)
}

func (v *visit) boards() error {
	return v.showPlain("boards", object{
		"suites": optional(v.param("suites")), "categories": optional(v.param("categories")),
	})
}
