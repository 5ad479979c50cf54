package database_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentrepute/repute/internal/database"
	"github.com/agentrepute/repute/internal/testing/databasetest"
)

func TestWaitingWritesShareATransaction(t *testing.T) {
	for name, c := range map[string]struct {
		writes       string // a key and a digit each; 0 is refused, and a capital's caller leaves while it waits
		answers      string
		transactions []string
	}{
		"by key":              {"a1 b2 a3 b4", "a1 b2 a3 b4", []string{"a1 a3", "b2 b4"}},
		"up to eight":         {"a1 a2 a3 a4 a5 a6 a7 a8 a9", "a1 a2 a3 a4 a5 a6 a7 a8 a9", []string{"a1 a2 a3 a4 a5 a6 a7 a8", "a9"}},
		"unless one fails":    {"a1 a0 a3", "a1 refused a3", []string{"a1", "a3"}},
		"or the first leaves": {"A1 a2 a3", "left a2 a3", []string{"a2", "a3"}},
	} {
		t.Run(name, func(t *testing.T) {
			databasetest.Each(t, func(t *testing.T, address string) {
				db, err := database.Open(t.Context(), database.Options{Address: address, PoolSize: 1})
				require.NoError(t, err)
				defer db.Close()
				require.NoError(t, db.Write(t.Context(), func(tx *database.Tx) error {
					_, err := tx.ExecContext(t.Context(), "CREATE TABLE committed (writes text)")
					return err
				}))
				answers := writeBehindAnother(t, db, strings.Fields(c.writes))
				assert.Equal(t, c.answers, strings.Join(answers, " "))
				assert.Equal(t, c.transactions, column(t, db, "SELECT writes FROM committed ORDER BY writes"))
			})
		})
	}
}

// writeBehindAnother queues the writes in order while the one connection is taken.
func writeBehindAnother(t *testing.T, db *database.DB, writes []string) []string {
	t.Helper()
	var commit database.GroupCommit[string, string, string]
	var writers sync.WaitGroup
	answers := make([]string, len(writes))
	work := func(tx *database.Tx, inputs []string) ([]string, error) {
		_, err := tx.ExecContext(t.Context(), "INSERT INTO committed VALUES ($1)", strings.Join(inputs, " "))
		if slices.Contains(inputs, "a0") {
			err = errors.New("refused")
		}
		return inputs, err
	}
	require.NoError(t, db.Write(t.Context(), func(*database.Tx) error {
		leaving, leave := context.WithCancelCause(t.Context())
		defer leave(errors.New("left"))
		for i, write := range writes {
			ctx, key := t.Context(), strings.ToLower(write[:1])
			if key != write[:1] {
				ctx = leaving
			}
			before := commit.Waiting(key)
			writers.Go(func() {
				var err error
				if answers[i], err = commit.Write(ctx, db, key, write, work); err != nil {
					answers[i] = fmt.Sprint(cmp.Or(context.Cause(ctx), err))
				}
			})
			require.Eventually(t, func() bool { return commit.Waiting(key) != before }, time.Minute, time.Millisecond)
		}
		return nil
	}))
	writers.Wait()
	return answers
}

func TestWaitingReadsShareTheirWork(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1)) // so that all of them wait
	db, err := database.Open(t.Context(), database.Options{Address: databasetest.SQLite(t)})
	require.NoError(t, err)
	defer db.Close()

	const reads, refused = 400, 7
	var group database.GroupRead[bool, int, int]
	var readers sync.WaitGroup
	var runs atomic.Int64
	for n := range reads {
		ctx := t.Context()
		if n%2 == 1 {
			ctx = database.WithPriority(ctx)
		}
		readers.Go(func() {
			got, err := group.Read(ctx, db, n%3 == 0, n, func(_ context.Context, inputs []int) (outputs []int, _ error) {
				runs.Add(1)
				for _, input := range inputs {
					assert.Equal(t, n%2, input%2, "a judge's read waits behind no public one")
					assert.Equal(t, n%3 == 0, input%3 == 0, "the keys are equal")
					outputs = append(outputs, -input)
				}
				if slices.Contains(inputs, refused) {
					return outputs, errors.New("refused")
				}
				return outputs, nil
			})
			if n == refused {
				assert.Error(t, err)
			} else if assert.NoError(t, err) {
				assert.Equal(t, -n, got)
			}
		})
	}
	readers.Wait()
	assert.Less(t, runs.Load(), int64(reads/2))
}
