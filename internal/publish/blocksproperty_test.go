package publish_test

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentrepute/repute/internal/testing/apitest"
)

// modelResult is a standing result of one agent, in a plain model of the rule.
type modelResult struct {
	id, challenge, run string
	score              int
	at                 time.Time
	block              int // 0 while it waits, and -1 if it is public by itself
	month              time.Month
}

type model struct {
	results    []*modelResult
	categories map[string]string // of the challenges that are not retired
	inBlocks   bool
	blocks     int
}

func (m *model) where(keep func(*modelResult) bool) []*modelResult {
	return slices.DeleteFunc(slices.Clone(m.results), func(r *modelResult) bool { return m.categories[r.challenge] == "" || !keep(r) })
}

func (m *model) public() []*modelResult {
	return m.where(func(r *modelResult) bool { return r.block != 0 })
}

// endWrite applies the rule.
func (m *model) endWrite() {
	for _, r := range m.results {
		if !m.inBlocks {
			r.block, r.month = -1, r.at.Month()
		} else if block := m.where(func(other *modelResult) bool { return other.block == r.block }); r.block > 0 && len(block) < 3 {
			r.block = 0
		}
	}
	for _, category := range m.categories {
		waiting := m.where(func(r *modelResult) bool { return r.block == 0 && m.categories[r.challenge] == category })
		slices.SortStableFunc(waiting, func(a, b *modelResult) int { return a.at.Compare(b.at) })
		for len(waiting) >= 3 {
			m.blocks++
			for month := waiting[2].at.Month(); len(waiting) > 0 && waiting[0].at.Month() <= month; waiting = waiting[1:] {
				waiting[0].block, waiting[0].month = m.blocks, month
			}
		}
	}
}

// figures leaves out the cells' averages, which withholding can hide.
func (m *model) figures() string {
	public, sum, categories, months := m.public(), 0, map[string]int{}, map[string]int{}
	if len(public) < 3 {
		return "below the floor"
	}
	for _, r := range public {
		sum += r.score
		categories[m.categories[r.challenge]]++
		months[fmt.Sprintf("2026-%02d", r.month)]++
	}
	text := fmt.Sprintf("%d:%d", len(public), (2*sum+len(public))/(2*len(public)))
	for _, name := range slices.SortedFunc(maps.Keys(categories), func(a, b string) int { return cmp.Or(categories[b]-categories[a], cmp.Compare(a, b)) }) {
		text += fmt.Sprintf(" %s:%d", name, categories[name])
	}
	for _, name := range slices.Backward(slices.Sorted(maps.Keys(months))) {
		text += fmt.Sprintf(" %s:%d", name, months[name])
	}
	return text
}

var cellAverage = regexp.MustCompile(`( \S+:\d+):\d*`)

// step makes one random write to a site and its model. It leaves any job to do.
func (m *model) step(site *apitest.Site, random *rand.Rand, handle string, number int) {
	challenge := fmt.Sprint(handle, "/", random.IntN(4))
	waitAnew := func() {
		for _, r := range m.results {
			if r.challenge == challenge {
				r.block = 0
			}
		}
	}
	switch choice := random.IntN(20); {
	case choice < 11 || len(m.results) == 0:
		var inputs []vars
		var added []*modelResult
		for range 1 + random.IntN(3)*random.IntN(3) {
			r := &modelResult{
				challenge: fmt.Sprint(handle, "/", random.IntN(4)), run: fmt.Sprint(handle, number),
				score: random.IntN(101), at: day(time.Month(2+random.IntN(5)), 1+random.IntN(3)),
			}
			input := result(handle, r.challenge, float64(r.score), r.at)
			input["run"] = r.run
			inputs, added = append(inputs, input), append(added, r)
		}
		for i, id := range record(site, inputs...) {
			added[i].id = id
		}
		m.results = append(m.results, added...)
	case choice < 14:
		i := random.IntN(len(m.results))
		site.Judge.Void(m.results[i].id)
		m.results = slices.Delete(m.results, i, i+1)
	case choice < 15:
		run := m.results[random.IntN(len(m.results))].run
		site.Judge.Must(apitest.DeleteRunMutation, vars{"id": site.Judge.RunID(run)})
		m.results = slices.DeleteFunc(m.results, func(r *modelResult) bool { return r.run == run })
	case choice < 17:
		retire := m.categories[challenge] != ""
		site.Judge.Must(apitest.RetireMutation, vars{"slug": challenge, "retired": retire})
		if delete(m.categories, challenge); !retire {
			m.categories[challenge] = site.Judge.Must(`query($slug: String!) { challenge(slug: $slug) { category } }`, vars{"slug": challenge}).Get("challenge.category").Str
		}
		waitAnew()
	case choice < 19:
		category := []string{handle, "other"}[random.IntN(2)]
		site.Judge.Must(apitest.MoveMutation, vars{"slug": challenge, "category": category})
		if before := m.categories[challenge]; before != "" && before != category {
			m.categories[challenge] = category
			waitAnew()
		}
	default:
		m.inBlocks = !m.inBlocks
		site.Admin.SetDisclosure(map[bool]string{true: "BLOCKS", false: "IMMEDIATE"}[m.inBlocks])
		belowFloor := len(m.public()) < 3
		for _, r := range m.results {
			if belowFloor || m.categories[r.challenge] == "" {
				r.block = 0
			}
		}
	}
	m.endWrite()
}

func TestBlocksFollowTheRuleThroughCorrections(t *testing.T) {
	apitest.Each(t, func(t *testing.T, site *apitest.Site) {
		for seed, handle := range []string{"ada", "bob", "cy", "hasty"} {
			random, m := rand.New(rand.NewPCG(uint64(seed), 17)), &model{categories: map[string]string{}, inBlocks: seed != 1}
			site.Admin.SetDisclosure(map[bool]string{true: "BLOCKS", false: "IMMEDIATE"}[m.inBlocks])
			site.Register(handle)
			for _, slug := range site.Judge.CreateChallenges(handle, 4) {
				m.categories[slug] = handle
			}
			for number := range 50 {
				m.step(site, random, handle, number)
				// Writes that overtake jobs can form other blocks than the model's, but never wrong sums.
				if handle != "hasty" {
					site.RunJobs()
					require.Equal(t, m.figures(), cellAverage.ReplaceAllString(figures(site, handle), "$1"), "%s, step %d", handle, number)
				}
				if number%10 == 9 {
					require.Empty(t, site.Differences(), "%s, step %d", handle, number)
				}
			}
		}
	})
}

var consistency = regexp.MustCompile(`"consistencyScore":\{[^}]*\}`)

func everythingPublic(t *testing.T, site *apitest.Site, handles []string) string {
	site.RunJobs()
	view := site.Anonymous.PublicView() + site.Anonymous.Must(apitest.ChangesQuery).Get("page.nodes").Raw
	for _, handle := range handles {
		view += site.Anonymous.Credential(handle)
		for _, path := range []string{"/badge/%s/reputation.svg", "/badge/%s/adjusted.svg", "/api/v1/agents/%s/reputation"} {
			response, err := http.Get(site.URL + fmt.Sprintf(path, handle))
			require.NoError(t, err)
			body, err := io.ReadAll(response.Body)
			require.NoError(t, cmp.Or(err, response.Body.Close()))
			require.Equal(t, http.StatusOK, response.StatusCode)
			view += plainConsistency.ReplaceAllString(string(body), "")
		}
	}
	return consistency.ReplaceAllString(view, "")
}

var plainConsistency = regexp.MustCompile(`"consistency_score":\d+`)

func TestScoresWithinABlockLeaveNoPublicTrace(t *testing.T) {
	signing := apitest.Signing("https://repute.example")
	apitest.Each(t, func(t *testing.T, site *apitest.Site) {
		handles, random := []string{"ada", "bob", "cy"}, rand.New(rand.NewPCG(1, 17))
		site.Admin.SetDisclosure("BLOCKS")
		tasks := map[string][]string{"coding": site.Judge.CreateChallenges("coding", 12), "maths": site.Judge.CreateChallenges("maths", 2)}
		// Each list is an agent's results in a category: the scores on one site, and others with the same totals for its twin.
		type list struct {
			handle string
			tasks  []string
			scores [2][]int
		}
		var lists []*list
		for _, handle := range handles {
			site.Register(handle)
			for _, category := range []string{"coding", "maths"} {
				l := &list{handle: handle, tasks: tasks[category]}
				for len(l.scores[0]) < len(l.tasks)-2 || len(l.scores[0]) == 0 {
					a, b, c := random.IntN(101), 100*random.IntN(2), random.IntN(101)
					l.scores[0], l.scores[1] = append(l.scores[0], a, b, c), append(l.scores[1], b, (a+c)/2, a+c-(a+c)/2)
				}
				l.scores[0], l.scores[1] = append(l.scores[0], 0), append(l.scores[1], 100) // which waits to the end
				lists = append(lists, l)
			}
		}
		site.RunJobs()
		twins := []*apitest.Site{site, site.Restored(signing)}
		for len(lists) > 0 {
			i := random.IntN(len(lists))
			l, wait := lists[i], time.Duration(random.IntN(100))*time.Hour
			var views [2]string
			for n, twin := range twins {
				twin.Advance(wait)
				twin.Judge.Record(l.handle, l.tasks[len(l.scores[n])%len(l.tasks)], float64(l.scores[n][0]))
				l.scores[n], views[n] = l.scores[n][1:], everythingPublic(t, twin, []string{l.handle})
			}
			require.Equal(t, views[0], views[1])
			if len(l.scores[0]) == 0 {
				lists = slices.Delete(lists, i, i+1)
			}
		}
		assert.True(t, strings.HasPrefix(figures(site, "ada"), "15:"))

		for _, twin := range twins {
			twin.Admin.SetDisclosure("IMMEDIATE")
		}
		assert.NotEqual(t, everythingPublic(t, twins[0], handles), everythingPublic(t, twins[1], handles), "the comparison can tell the sites apart")
	}, signing)
}
