package database

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"time"

	"github.com/agentrepute/repute/ent/lease"
)

// leaseLength is how long work stands still after its process dies.
const leaseLength = 6 * time.Second

// ErrLeased means that a lease is held elsewhere, or that its pause has not ended.
var ErrLeased = errors.New("another process holds the lease")

// Lease names work that one process at a time may do.
type Lease struct {
	Name string
	// Pause is how long the next run must wait, as a multiple of this run's length.
	Pause int
}

// TryLease runs work under a lease, or returns ErrLeased. The work's context ends if the lease is lost.
func (db *DB) TryLease(ctx context.Context, l Lease, work func(context.Context) error) error {
	return db.leased(ctx, l, false, work)
}

// AwaitLease is TryLease for commands: it waits for the holder, but not for the pause.
func (db *DB) AwaitLease(ctx context.Context, l Lease, work func(context.Context) error) error {
	for {
		if err := db.leased(ctx, l, true, work); !errors.Is(err, ErrLeased) {
			return err
		}
		if err := sleep(ctx, 10*turnLength); err != nil {
			return err
		}
	}
}

func (db *DB) leased(ctx context.Context, l Lease, skipPause bool, work func(context.Context) error) error {
	holder, began := rand.Text(), time.Now()
	if err := db.acquire(ctx, l.Name, holder, skipPause); err != nil {
		return err
	}
	held, lose := context.WithCancelCause(WithPriority(ctx))
	go func() {
		for sleep(held, leaseLength/3) == nil {
			if err := db.handOver(held, l.Name, holder, holder, leaseLength); err != nil {
				lose(err)
			}
		}
	}()
	err := work(held)
	if err != nil {
		err = cmp.Or(context.Cause(held), err)
	}
	lose(nil)
	release, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
	defer cancel()
	_ = db.handOver(release, l.Name, holder, "", time.Duration(l.Pause)*time.Since(began)) // or else it expires
	return err
}

func (db *DB) acquire(ctx context.Context, name, holder string, skipPause bool) error {
	ctx, cancel := context.WithTimeout(ctx, maxLockWait)
	defer cancel()
	return db.Write(ctx, func(tx *Tx) error {
		return oneRowOrLeased(tx.ExecCount(ctx, `
			INSERT INTO leases (name, holder, expires_at) VALUES ($1, $2, $3)
			ON CONFLICT (name) DO UPDATE SET holder = excluded.holder, expires_at = excluded.expires_at
			WHERE leases.expires_at <= $4 OR ($5 AND leases.holder = '')`,
			name, holder, tx.Now().Add(leaseLength), tx.Now(), skipPause))
	})
}

// handOver renews or releases a lease, if from still holds it.
func (db *DB) handOver(ctx context.Context, name, from, to string, length time.Duration) error {
	// On SQLite it may wait for the work's own transaction. Giving up would undo a long one at every try.
	if db.source.isPostgres() {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, leaseLength) // by then it is lost anyway
		defer cancel()
	}
	return db.Write(ctx, func(tx *Tx) error {
		return oneRowOrLeased(tx.Lease.Update().Where(lease.Name(name), lease.Holder(from)).
			SetHolder(to).SetExpiresAt(tx.Now().Add(length.Truncate(time.Microsecond))).Save(ctx))
	})
}

func oneRowOrLeased(rows int, err error) error {
	if err == nil && rows == 0 {
		return ErrLeased
	}
	return err
}
