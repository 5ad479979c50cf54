package database_test

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentrepute/repute/internal/database"
	"github.com/agentrepute/repute/internal/testing/databasetest"
)

var (
	chore = database.Lease{Name: "chore"}
	// leaseStart is where the clocks of the lease tests stand still.
	leaseStart = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
)

// openAt is a process whose clock stands at so long after leaseStart.
func openAt(t *testing.T, address string, after time.Duration) *database.DB {
	t.Helper()
	db, err := database.Open(t.Context(), database.Options{Address: address, Clock: func() time.Time { return leaseStart.Add(after) }})
	require.NoError(t, err)
	t.Cleanup(func() { _ = db.Close() })
	return db
}

func noWork(context.Context) error { return nil }

// hold takes the lease until release is called or the lease is lost. Then ended gives TryLease's error.
func hold(t *testing.T, db *database.DB) (release func(), ended <-chan error) {
	t.Helper()
	held, released, result := make(chan struct{}), make(chan struct{}), make(chan error, 1)
	go func() {
		result <- db.TryLease(t.Context(), chore, func(ctx context.Context) error {
			close(held)
			select {
			case <-released:
				return nil
			case <-ctx.Done():
				return ctx.Err()
			}
		})
	}()
	select {
	case <-held:
	case err := <-result:
		require.FailNow(t, "the lease was not taken", err)
	}
	return func() { close(released) }, result
}

func TestOneOfManyGetsALease(t *testing.T) {
	databasetest.Each(t, func(t *testing.T, address string) {
		const rivals = 8
		processes := []*database.DB{openAt(t, address, 0), openAt(t, address, 0)}
		var answered, ended sync.WaitGroup
		var winners atomic.Int32
		answered.Add(rivals)
		for i := range rivals {
			ended.Go(func() {
				err := processes[i%2].TryLease(t.Context(), chore, func(context.Context) error {
					winners.Add(1)
					answered.Done()
					answered.Wait()
					return nil
				})
				if err != nil {
					assert.ErrorIs(t, err, database.ErrLeased)
					answered.Done()
				}
			})
		}
		ended.Wait()
		assert.EqualValues(t, 1, winners.Load())
	})
}

func TestALeaseCoversOnlyItsNameAndItsWork(t *testing.T) {
	databasetest.Each(t, func(t *testing.T, address string) {
		db, failure := openAt(t, address, 0), errors.New("the work failed")
		err := db.TryLease(t.Context(), chore, func(ctx context.Context) error {
			assert.NoError(t, db.TryLease(ctx, database.Lease{Name: "other"}, noWork))
			return failure
		})
		require.ErrorIs(t, err, failure)
		assert.NoError(t, db.TryLease(t.Context(), chore, noWork))
	})
}

func TestAnExpiredLeaseIsTakenOver(t *testing.T) {
	databasetest.Each(t, func(t *testing.T, address string) {
		early, late := openAt(t, address, 6*time.Second-time.Microsecond), openAt(t, address, 6*time.Second)
		_, lost := hold(t, openAt(t, address, 0))
		require.ErrorIs(t, early.TryLease(t.Context(), chore, noWork), database.ErrLeased)

		release, ended := hold(t, late)
		require.ErrorIs(t, <-lost, database.ErrLeased, "the loser's work ends, and it is told why")
		require.ErrorIs(t, late.TryLease(t.Context(), chore, noWork), database.ErrLeased, "the loser released the winner's lease")
		release()
		assert.NoError(t, <-ended)
	})
}

func TestWorkRenewsItsLease(t *testing.T) {
	databasetest.Each(t, func(t *testing.T, address string) {
		var passed atomic.Int64
		db, err := database.Open(t.Context(), database.Options{Address: address, Clock: func() time.Time { return leaseStart.Add(time.Duration(passed.Load())) }})
		require.NoError(t, err)
		defer db.Close()
		release, ended := hold(t, db)
		passed.Store(int64(time.Hour))
		require.Eventually(t, func() bool { return db.Read.Lease.Query().OnlyX(t.Context()).ExpiresAt.After(db.Now()) }, time.Minute, 20*time.Millisecond)
		require.ErrorIs(t, db.TryLease(t.Context(), chore, noWork), database.ErrLeased)
		release()
		assert.NoError(t, <-ended)
	})
}

func TestATransactionMayOutlastItsLeaseOnSQLite(t *testing.T) {
	t.Parallel()
	db := openAt(t, databasetest.SQLite(t), 0)
	assert.NoError(t, db.TryLease(t.Context(), chore, func(ctx context.Context) error {
		// A renewal is due after 2 seconds, and a lease lasts 6.
		return db.Write(ctx, func(*database.Tx) error { return database.Sleep(ctx, 9*time.Second) })
	}))
}

func TestThePauseGrowsWithTheWork(t *testing.T) {
	databasetest.Each(t, func(t *testing.T, address string) {
		const work = 20 * time.Millisecond
		paused, db, began := database.Lease{Name: "paused", Pause: 1000}, openAt(t, address, 0), time.Now()
		require.NoError(t, db.TryLease(t.Context(), paused, func(context.Context) error { time.Sleep(work); return nil }))
		atMost := time.Since(began)
		require.ErrorIs(t, openAt(t, address, 1000*work-time.Microsecond).TryLease(t.Context(), paused, noWork), database.ErrLeased)
		assert.NoError(t, openAt(t, address, 1000*atMost).TryLease(t.Context(), paused, noWork))
	})
}

func TestAwaitLeaseSkipsThePause(t *testing.T) {
	databasetest.Each(t, func(t *testing.T, address string) {
		paused, db := database.Lease{Name: "paused", Pause: 9}, openAt(t, address, 0)
		require.NoError(t, db.TryLease(t.Context(), paused, noWork))
		require.ErrorIs(t, db.TryLease(t.Context(), paused, noWork), database.ErrLeased)
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		assert.NoError(t, db.AwaitLease(ctx, paused, noWork))
	})
}

func TestAwaitLeaseWaitsForTheHolder(t *testing.T) {
	databasetest.Each(t, func(t *testing.T, address string) {
		db := openAt(t, address, 0)
		release, ended := hold(t, db)
		var released atomic.Bool
		time.AfterFunc(300*time.Millisecond, func() { released.Store(true); release() })
		require.NoError(t, db.AwaitLease(t.Context(), chore, func(context.Context) error {
			assert.True(t, released.Load())
			return nil
		}))
		assert.NoError(t, <-ended)
	})
}
