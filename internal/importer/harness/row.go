package harness

import (
	"crypto/sha256"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/agentrepute/repute/internal/importer/cell"
	"github.com/agentrepute/repute/internal/importer/table"
	"github.com/agentrepute/repute/internal/input"
)

// The scores that are not numbers.
const (
	passed  = "true"
	failed  = "false"
	errored = "errored"
)

// maxPart is the longest task or key. It leaves room for a prefix, such as that of --run.
const maxPart = 150

var columns = []string{
	"agent", "challenge", "category", "score", "completed_at", "key", "cost_usd", "model_name", "framework", "version",
	"task", "trial", "scorer", "filter",
}

// row is one score of one trial. What the harness does not say is empty.
type row struct {
	line                      int
	framework, version, model string
	benchmark, task, trial    string
	// key tells the trial from the agent's others at the same task.
	key                   string
	score, scorer, filter string
	completedAt, cost     string
}

// cells follow the order of columns. Agents, challenges and keys are stored for good, so their forms must never change.
func (r row) cells(format string) []table.Cell {
	agent := shorten(strings.TrimSpace(r.framework+" "+r.model), input.MaxName)
	benchmark, task := shorten(r.benchmark, input.MaxName), slug(r.task)
	var challenge, key string
	if benchmark != "" && task != "" {
		challenge = shorten(slug(benchmark)+"/"+task, input.MaxSlug)
	}
	if r.key != "" {
		key = shorten(format+":"+r.key, maxPart)
	}
	texts := [...]string{
		agent, challenge, benchmark, r.score, unlessAhead(r.completedAt), key, r.cost,
		shorten(r.model, input.MaxName), shorten(r.framework, input.MaxName), shorten(r.version, input.MaxName),
		task, r.trial, r.scorer, r.filter,
	}
	cells := make([]table.Cell, len(texts))
	for i, text := range texts {
		cells[i].Text = strings.TrimSpace(text)
	}
	return cells
}

// slug spells a name as part of a slug. A digest keeps apart names that differ only in what is lost, as test[<] and test[>] do.
func slug(name string) string {
	if name == "" {
		return ""
	}
	spelled := cell.Slug("", name)
	if spelled == name && len(name) <= maxPart {
		return name
	}
	return withDigest(spelled, name, maxPart)
}

func shorten(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return withDigest(text, text, limit)
}

func withDigest(text, whole string, limit int) string {
	suffix := "-" + digest(whole)
	return strings.ToValidUTF8(text[:min(len(text), limit-len(suffix))], "") + suffix
}

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return fmt.Sprintf("%x", sum[:5])
}

// unlessAhead drops a time with no zone that may be recent local time.
func unlessAhead(text string) string {
	if moment, err := time.Parse("2006-01-02T15:04:05", text); err == nil && cell.MayBeLocal(moment, time.Now()) {
		return ""
	}
	return text
}

// cost is a sum of dollars, which is empty until a part of it is known.
type cost struct {
	dollars float64
	known   bool
}

func (c *cost) add(dollars *float64) {
	if dollars != nil {
		c.dollars, c.known = c.dollars+*dollars, true
	}
}

func (c cost) String() string {
	if !c.known {
		return ""
	}
	return strconv.FormatFloat(c.dollars, 'f', -1, 64)
}
