package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/agentrepute/repute/internal/arena"
	"github.com/agentrepute/repute/internal/database"
	"github.com/agentrepute/repute/internal/input"
	"github.com/agentrepute/repute/internal/page"
)

type challengeCommands struct {
	Retire  challengeRetire  `cmd:"" help:"Make challenges count for nobody and take no entries. Results are kept."`
	Restore challengeRestore `cmd:"" help:"Make retired challenges count again."`
	Move    challengeMove    `cmd:"" help:"Move challenges with their results to another category."`
	Reveal  challengeReveal  `cmd:"" help:"Publish challenges' scores singly, not in blocks. It cannot be undone."`
}

type challengeChange struct {
	correction
	Slugs []string `arg:"" name:"slug" help:"The challenges' slugs."`
}

// correctChallenges corrects those that exist, a batch at a time, and prints a line for each.
func correctChallenges(
	ctx context.Context, db *database.DB, out io.Writer,
	slugs []string, change arena.Correction, line func(*arena.Challenge) string,
) error {
	return correct(ctx, db, out, func(ctx context.Context) (string, error) {
		var report strings.Builder
		var refused []error
		for batch := range slices.Chunk(slugs, input.MaxBatch) {
			views, err := arena.New(db).CorrectAll(ctx, batch, change)
			for i, view := range views {
				if view == nil {
					refused = append(refused, fmt.Errorf("%q: %w", batch[i], arena.ErrNoChallenge))
				} else {
					report.WriteString(line(view) + "\n")
				}
			}
			if err := cmp.Or(err, db.Yield(ctx)); err != nil {
				refused = append(refused, err)
				break
			}
		}
		return report.String(), errors.Join(refused...)
	})
}

type challengeRetire struct{ challengeChange }

func (c *challengeRetire) Run(ctx context.Context, db *database.DB, streams Streams) error {
	return correctChallenges(ctx, db, streams.Out, c.Slugs, arena.Correction{Retired: true, Reason: c.Reason},
		func(retired *arena.Challenge) string { return "Retired " + retired.Slug + "." })
}

type challengeRestore struct{ challengeChange }

func (c *challengeRestore) Run(ctx context.Context, db *database.DB, streams Streams) error {
	return correctChallenges(ctx, db, streams.Out, c.Slugs, arena.Correction{Retired: false, Reason: c.Reason},
		func(restored *arena.Challenge) string { return "Restored " + restored.Slug + "." })
}

type challengeMove struct {
	correction
	Slugs []string `arg:"" optional:"" name:"slug" help:"The challenges' slugs."`
	From  *string  `placeholder:"CATEGORY" help:"Move all of this category's public challenges too."`
	To    string   `required:"" placeholder:"CATEGORY" help:"The new category."`
}

func (c *challengeMove) Run(ctx context.Context, db *database.DB, streams Streams) error {
	if c.From != nil {
		found, err := allPages(func(request page.Request) (*page.Connection[*arena.Challenge], error) {
			return arena.New(db).Challenges(ctx, arena.ChallengeFilter{Category: c.From}, request)
		})
		if err != nil {
			return err
		}
		for _, challenge := range found {
			if !strings.HasPrefix(challenge.Slug, "@") { // an organization's categories are its own affair
				c.Slugs = append(c.Slugs, challenge.Slug)
			}
		}
	}
	if len(c.Slugs) == 0 {
		return errors.New("name some challenges, or with --from a category that has some")
	}
	return correctChallenges(ctx, db, streams.Out, c.Slugs, arena.Correction{Category: &c.To, Reason: c.Reason},
		func(moved *arena.Challenge) string { return fmt.Sprintf("Moved %s to %q.", moved.Slug, moved.Category) })
}

type challengeReveal struct {
	correction
	Slugs    []string `arg:"" optional:"" name:"slug" help:"The challenges' slugs, up to 1,000."`
	Category *string  `placeholder:"NAME" help:"Reveal this category's public challenges."`
	Suite    *string  `placeholder:"SLUG" help:"Reveal this suite's challenges."`
	All      bool     `help:"Reveal all public challenges that exist now."`
}

func (c *challengeReveal) Validate() error {
	if !c.selection().IsClear() {
		return errors.New("give exactly one of: slugs, --category, --suite or --all")
	}
	return nil
}

func (c *challengeReveal) Run(ctx context.Context, db *database.DB, streams Streams) error {
	arguments := map[string]string{}
	for i, slug := range c.Slugs {
		arguments["slugs."+strconv.Itoa(i)] = slug
	}
	return correct(ctx, db, streams.Out, func(ctx context.Context) (string, error) {
		count, err := arena.New(db).Reveal(ctx, c.selection(), c.Reason)
		if err != nil {
			return "", asTyped(err, arguments)
		}
		return fmt.Sprintf("Revealed %s.\n", counted(*count, "secret challenge", "secret challenges")), nil
	})
}

func (c *challengeReveal) selection() arena.Selection {
	return arena.Selection{Slugs: c.Slugs, Category: c.Category, Suite: c.Suite, All: c.All}
}
