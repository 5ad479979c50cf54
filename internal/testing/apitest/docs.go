package apitest

import (
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"strings"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
)

// RunPage runs a Markdown page's GraphQL examples in order, and returns what they kept.
//
// An example is a fenced graphql block. It must succeed, and is sent without a token, unless
// words after the fence's language, which readers do not see, say otherwise:
//
//	as=NAME         send the token kept as NAME; admin and judge are there from the start
//	keep=NAME:PATH  keep the value at this gjson path of the reply's data; may be repeated
//	fails=CODE      expect this error code or user error code
//	wait=DURATION   first let that much time pass, and do the background work that is due
//	norun           leave it out, as a subscription or a piece of schema must be
//
// Kept values, and those given here, fill the variables of the same name. Two kinds of json
// block may follow an example: "json variables" holds more variables, and "json reply" is what
// the whole reply must be. There, a string that ends in "…" stands for any with that start.
//
//	```graphql as=agent keep=attemptId:enterChallenge.attempt.id
func (s *Site) RunPage(path string, given ...Vars) Vars {
	s.t.Helper()
	kept := extended(Vars{"admin": s.Admin.Token, "judge": s.Judge.Token}, given)
	examples := s.readExamples(path)
	require.NotEmpty(s.t, examples, "%s has no examples", path)
	for _, example := range examples {
		s.runExample(example, kept)
	}
	return kept
}

type example struct {
	place            string
	marks            []string
	query            string
	variables, reply string
}

var fencedBlock = regexp.MustCompile("(?ms)^ *```([^\n]*)\n(.*?)^ *```$")

func (s *Site) readExamples(path string) []*example {
	s.t.Helper()
	page, err := os.ReadFile(path)
	require.NoError(s.t, err)
	text := string(page)

	var examples []*example
	last := &example{}
	for _, at := range fencedBlock.FindAllStringSubmatchIndex(text, -1) {
		language, marks, _ := strings.Cut(text[at[2]:at[3]], " ")
		body := text[at[4]:at[5]]
		switch {
		case language == "graphql":
			place := fmt.Sprintf("%s:%d", path, 1+strings.Count(text[:at[0]], "\n"))
			last = &example{place: place, marks: strings.Fields(marks), query: body, variables: "{}"}
			if marks != "norun" {
				examples = append(examples, last)
			}
		case language == "json" && marks == "variables":
			last.variables = body
		case language == "json" && marks == "reply":
			last.reply = body
		}
	}
	return examples
}

func (s *Site) runExample(e *example, kept Vars) {
	s.t.Helper()
	client, wantCode, keep := s.Anonymous, "", map[string]string{}
	for _, mark := range e.marks {
		switch kind, value, _ := strings.Cut(mark, "="); kind {
		case "as":
			require.Contains(s.t, kept, value, e.place)
			client = s.As(fmt.Sprint(kept[value]))
		case "keep":
			name, path, _ := strings.Cut(value, ":")
			keep[name] = path
		case "fails":
			wantCode = value
		case "wait":
			duration, err := time.ParseDuration(value)
			require.NoError(s.t, err, e.place)
			s.Advance(duration)
			s.RunJobs()
		default:
			require.Failf(s.t, "unknown mark", "%s: %s", e.place, mark)
		}
	}
	var variables Vars
	require.NoError(s.t, json.Unmarshal([]byte(e.variables), &variables), e.place)

	reply := client.Do(e.query, kept, variables)
	require.Equal(s.t, wantCode, reply.Code(), "%s: %s", e.place, reply.Raw)
	if wantCode == "" {
		require.True(s.t, reply.Get("data").IsObject() && !reply.Get("errors").Exists(), "%s: %s", e.place, reply.Raw)
		for field, payload := range reply.Get("data").Map() {
			require.Empty(s.t, payload.Get("userErrors").Array(), "%s: %s", e.place, field)
		}
	}
	if e.reply != "" {
		require.True(s.t, gjson.Valid(e.reply), "%s: the reply is not JSON", e.place)
		shown := gjson.Parse(e.reply).Value()
		require.Equal(s.t, shown, abridge(reply.Value(), shown), e.place)
	}
	for name, path := range keep {
		kept[name] = reply.Get("data." + path).Value()
		require.NotNil(s.t, kept[name], "%s: nothing at %s in %s", e.place, path, reply.Raw)
	}
}

// abridge cuts short the strings of a reply that the page cuts short.
func abridge(actual, shown any) any {
	switch actual := actual.(type) {
	case string:
		text, _ := shown.(string)
		if start, cut := strings.CutSuffix(text, "…"); cut && strings.HasPrefix(actual, start) {
			return text
		}
	case map[string]any:
		fields, _ := shown.(map[string]any)
		for name, value := range actual {
			actual[name] = abridge(value, fields[name])
		}
	case []any:
		items, _ := shown.([]any)
		for i := range min(len(actual), len(items)) {
			actual[i] = abridge(actual[i], items[i])
		}
	}
	return actual
}
