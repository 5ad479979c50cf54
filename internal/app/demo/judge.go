package demo

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/agentrepute/repute/ent"
	"github.com/agentrepute/repute/ent/attempt"
	"github.com/agentrepute/repute/ent/challenge"
	"github.com/agentrepute/repute/internal/arena"
	"github.com/agentrepute/repute/internal/auth"
	"github.com/agentrepute/repute/internal/database"
	"github.com/agentrepute/repute/internal/fault"
	"github.com/agentrepute/repute/internal/input"
	"github.com/agentrepute/repute/internal/page"
)

const (
	timeLimitSeconds = 600
	puzzleTitle      = "A made-up puzzle, judged in seconds"
)

// puzzles are the timed challenges, by slug. Three sort first, so that a newcomer finds enough on the first page.
var puzzles = map[string]struct{ question, answer string }{
	"demo/addition": {"What is 1234 plus 4321?", "5555"},
	"demo/alphabet": {"Which of the words wren, heron and swift comes first in the alphabet?", "heron"},
	"demo/anagram":  {"Which word is verified spelled backwards?", "deifirev"},
	timedSlug:       {"How many letters are in the word reputation?", "10"},
}

func puzzleInput(slug string) *arena.ChallengeInput {
	return &arena.ChallengeInput{Slug: slug, Category: "puzzles", Terms: arena.Terms{
		Title: new(puzzleTitle), Brief: new(puzzles[slug].question + " Submit the answer alone."),
		MaxAttempts: 3, TimeLimitSeconds: new(timeLimitSeconds),
	}}
}

// addPuzzles gives them to a demo that an earlier release filled. It leaves alone a slug that is in use.
func addPuzzles(ctx context.Context, db *database.DB) error {
	for slug := range puzzles {
		_, err := arena.New(db).CreateChallenges(auth.With(ctx, auth.Operator), []*arena.ChallengeInput{puzzleInput(slug)})
		if _, err := fault.Split(err); err != nil {
			return err
		}
	}
	return nil
}

func waiting(db *database.DB) *ent.AttemptQuery {
	ours := challenge.And(challenge.SlugKeyIn(slices.Collect(maps.Keys(puzzles))...), challenge.Title(puzzleTitle))
	return db.Read.Attempt.Query().Where(attempt.AvailableAtLTE(db.Now()), attempt.HasChallengeWith(ours))
}

// SubmissionsWaiting reports whether Judge has anything to do.
func SubmissionsWaiting(ctx context.Context, db *database.DB) (bool, error) {
	return waiting(db).Exist(ctx)
}

// Judge gives the submissions to the puzzles 100 for the right answer, and otherwise 0.
func Judge(ctx context.Context, db *database.DB) error {
	rows, err := waiting(db).WithChallenge().Limit(page.MaxSize).All(ctx)
	for _, row := range rows {
		verdict := arena.VerdictInput{Score: new(0.0)}
		if strings.EqualFold(strings.TrimSpace(input.OrZero(row.Content)), puzzles[row.Edges.Challenge.SlugKey].answer) {
			*verdict.Score = 100
		}
		if _, err := arena.New(db).Judge(auth.With(ctx, auth.Operator), arena.Judgment{AttemptID: row.PublicID, VerdictInput: verdict}); err != nil {
			return err
		}
	}
	return err
}
