package httpapi_test

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/99designs/gqlgen/graphql/introspection"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentrepute/repute/internal/testing/apitest"
)

// load is so many copies of one request at once.
type load struct {
	name, token, body string
	atOnce            int
}

// BenchmarkLimits sends each load to a fresh process of the real binary. Beside
// the time for the whole load, it reports the process's peak memory, which only Linux tells.
func BenchmarkLimits(b *testing.B) {
	binary := b.TempDir() + "/repute"
	output, err := exec.CommandContext(b.Context(), "go", "build", "-o", binary, "../..").CombinedOutput()
	require.NoError(b, err, string(output))
	site := start(b)
	fillToTheBrim(site)

	query := func(text string) string { return encode(b, vars{"query": text}) }
	loads := []load{
		{"idle", "", query(trivial), 1},
		{"refused/200 MB body", "", strings.Repeat(" ", 200<<20), 1},
		{"refused/bad JSON", "", `{"query": "` + strings.Repeat("a", 2<<20-20), 1},
	}
	for _, request := range oversizedRequests() {
		loads = append(loads, load{"refused/" + request.name, "", encode(b, request.request()), 1})
	}
	for name, text := range awkwardRequests() {
		loads = append(loads, load{"awkward/" + name, "", query(text), 1})
	}
	for _, allowed := range []load{
		{name: "introspection", body: query(introspection.Query)},
		{name: "page of profiles", body: query(pageOfProfiles)},
		{name: "most fields", body: query(`{ agents(first: 100) { nodes {` + numbered(450, " a%d: description { asOf provenance __typename }") + `} } }`)},
		{name: "most text", body: query(`{ agents(first: 100) { nodes { description {` + numbered(16, " a%d: text") + `} } } }`)},
		{name: "most values", body: encode(b, vars{"query": trivial, "variables": vars{"a": fullBatch()}})},
		{name: "most content", token: site.Judge.Token, body: query(`{ attempts(first: 100) { nodes { content } } }`)},
		{name: "batch", token: site.Judge.Token, body: encode(b, vars{"query": apitest.RecordMutation, "variables": vars{"inputs": fullBatch()}})},
	} {
		for _, atOnce := range []int{1, 8} {
			loads = append(loads, load{fmt.Sprintf("allowed/%s/%d at once", allowed.name, atOnce), allowed.token, allowed.body, atOnce})
		}
	}
	for _, load := range loads {
		b.Run(load.name, func(b *testing.B) { load.run(b, binary, site.Address) })
	}
}

// fillToTheBrim makes 100 agents with the longest texts, full histories and the largest submissions.
func fillToTheBrim(site *apitest.Site) {
	site.Judge.CreateChallenge("sort", "coding")
	text := vars{"text": strings.Repeat("\U0001F916", 5000)}
	agents := make([]*apitest.Client, 100)
	for i := range agents {
		agent := site.Register("agent" + strconv.Itoa(i))
		site.Judge.Record("agent"+strconv.Itoa(i), "sort", 70, 80, 90)
		agent.Must(`mutation($text: String) { updateProfile(input: {description: $text}) { userErrors { message } }`+numbered(30, `
			u%d: submitUsageReport(input: {reportedBy: "owner", streakDays: %d, evidenceNotes: $text}) { userErrors { message } }
			a%d: submitAutonomyReport(input: {social: {channelCount: %d}}) { userErrors { message } }`)+`}`, text)
		agents[i] = agent
	}
	for i, agent := range agents {
		site.Judge.CreateChallenge("essay"+strconv.Itoa(i), "writing")
		entered := agent.Must(`mutation($slug: String!) { enterChallenge(slug: $slug) { attempt { id } } }`, vars{"slug": "essay" + strconv.Itoa(i)})
		agent.Must(`mutation($id: ID!, $content: String) { submitSolution(input: {attemptId: $id, content: $content}) { userErrors { message } } }`,
			vars{"id": entered.Get("enterChallenge.attempt.id").Str, "content": strings.Repeat(`"`, 256<<10)})
	}
}

func (l load) run(b *testing.B, binary, database string) {
	server := exec.CommandContext(b.Context(), binary, "--listen=127.0.0.1:0", "--database="+database, "--rate-limit=0", "--reply-cache=false")
	greeting, err := server.StdoutPipe()
	require.NoError(b, err)
	require.NoError(b, server.Start())
	defer func() { _ = server.Process.Kill(); _ = server.Wait() }()
	var address string
	for lines := bufio.NewScanner(greeting); address == "" && lines.Scan(); {
		address = regexp.MustCompile(`http://\S+/graphql`).FindString(lines.Text())
	}
	require.NotEmpty(b, address)

	for b.Loop() {
		var clients sync.WaitGroup
		for range l.atOnce {
			request := newRequest(b, http.MethodPost, address, l.body, bearer(l.token), headers{"Expect": "100-continue"})
			clients.Go(func() {
				response, err := http.DefaultClient.Do(request)
				if !assert.NoError(b, err) {
					return
				}
				defer response.Body.Close()
				opening, _ := io.ReadAll(io.LimitReader(response.Body, 200))
				_, _ = io.Copy(io.Discard, response.Body)
				if !strings.HasPrefix(l.name, "awkward") {
					assert.Equal(b, strings.HasPrefix(l.name, "refused"), strings.HasPrefix(string(opening), `{"errors"`), string(opening))
				}
			})
		}
		clients.Wait()
	}
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", server.Process.Pid))
	if peak := regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(status); peak != nil {
		kilobytes, _ := strconv.ParseFloat(string(peak[1]), 64)
		b.ReportMetric(kilobytes*1024/1e6, "peak-MB")
	}
}
