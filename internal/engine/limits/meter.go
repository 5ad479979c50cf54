package limits

import (
	"bytes"
	"context"
	"io"
	"sync"
)

// bytesPerCost is roughly what a field's view takes until the reply is written.
const bytesPerCost = 300

// Meter holds one request to the limits: it waits in a Gate's queues for the memory of the body and of the
// estimated work, and then counts what is really written. One that has been refused a place holds nothing.
type Meter struct {
	gate     *Gate
	tenant   string
	held     []*part
	estimate Estimate

	mutex          sync.Mutex // root fields are written at once
	bytes, surplus int
	hasGrown       bool
	stopped        error
}

// part is what a Meter holds of a pool.
type part struct {
	pool   *pool
	amount int
}

func (p *part) keep(amount int) {
	if spare := p.amount - amount; spare > 0 {
		p.pool.Release(int64(spare))
		p.amount = amount
	}
}

// Meter returns one that gets only a tenant's share of each queue. The empty tenant may take it all.
func (g *Gate) Meter(tenant string) *Meter { return &Meter{gate: g, tenant: tenant} }

// Turn waits for the tenant's one turn in a queue, which lasts until the returned function is called.
func (m *Meter) Turn(ctx context.Context, in *Queue) (func(), error) {
	turn := m.gate.Meter(m.tenant)
	return turn.Release, turn.take(ctx, in, 1)
}

// Read returns a body of the declared length, which is negative if unknown.
// Its place in the queue stands for what is decoded from it too.
func (m *Meter) Read(ctx context.Context, body io.Reader, length int64) ([]byte, error) {
	if length > MaxBodyBytes {
		return nil, ErrLargeBody
	}
	text := bytes.NewBuffer(make([]byte, 0, min(max(length, 0), smallBody)+bytes.MinRead))
	if _, err := text.ReadFrom(io.LimitReader(body, smallBody+1)); err != nil || text.Len() <= smallBody {
		return text.Bytes(), err
	}

	if length < 0 {
		length = MaxBodyBytes
	}
	if err := m.take(ctx, bodies, int(length)); err != nil {
		return nil, err
	}
	text.Grow(int(length) - text.Len() + bytes.MinRead + 1)
	_, err := text.ReadFrom(io.LimitReader(body, int64(MaxBodyBytes+1-text.Len())))
	if text.Len() > MaxBodyBytes {
		err = ErrLargeBody
	}
	if err != nil {
		m.Release()
		return nil, err
	}
	for _, held := range m.held {
		held.keep(text.Len())
	}
	return text.Bytes(), nil
}

// Start waits until there is memory for an operation, and counts from zero.
func (m *Meter) Start(ctx context.Context, estimate Estimate) error {
	m.estimate, m.bytes, m.surplus, m.hasGrown, m.stopped = estimate, 0, 0, false, nil
	switch work := memory(estimate.Cost, estimate.Bytes); {
	case work <= tinyWork:
		return nil
	case work <= smallWork:
		return m.take(ctx, small, work)
	case work <= mediumWork:
		return m.take(ctx, medium, work)
	default:
		return m.take(ctx, large, min(work, largeWork))
	}
}

func memory(cost, bytes int) int { return cost*bytesPerCost + 2*bytes }

// Count adds bytes of the reply, and cost beyond the estimate. Once it has returned an error, it always does.
func (m *Meter) Count(ctx context.Context, bytes, surplus int) error {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if m.stopped != nil {
		return m.stopped
	}
	m.bytes += bytes
	m.surplus += surplus
	extra := memory(m.surplus, max(m.bytes-m.estimate.Bytes, 0))
	switch {
	case m.estimate.Cost+m.surplus > m.estimate.MaxCost:
		m.stopped = Exceeded("with all of its categories, months, costs and compared results, the reply",
			m.estimate.MaxCost, "in cost; ask for fewer agents, fields or comparisons")
	case m.bytes > m.estimate.MaxBytes:
		m.stopped = Exceeded("the reply", m.estimate.MaxBytes, "bytes; ask for smaller pages or fewer long texts")
	case !m.hasGrown && extra > max(memory(m.estimate.Cost, m.estimate.Bytes), smallWork): // it may double at once
		m.hasGrown, m.stopped = true, m.take(ctx, grown, MaxReplyBytes)
	}
	return m.stopped
}

// Counted returns the sums of what Count was given, and its error. The operation must have run.
func (m *Meter) Counted() (bytes, surplus int, err error) { return m.bytes, m.surplus, m.stopped }

// Keep gives back all but the memory of a reply.
func (m *Meter) Keep(reply int) {
	for _, held := range m.held {
		if held.pool.queue == bodies {
			held.keep(0)
		}
		held.keep(min(reply, MaxReplyBytes))
	}
}

// HandOver returns a Meter that holds all that this one did.
func (m *Meter) HandOver() *Meter {
	next := m.gate.Meter(m.tenant)
	next.held, m.held = m.held, nil
	return next
}

// Release gives back everything.
func (m *Meter) Release() {
	for _, held := range m.held {
		held.keep(0)
		m.gate.leave(held.pool)
	}
	m.held = nil
}

// take waits for a part of a queue. What is larger than a share takes all of it.
func (m *Meter) take(ctx context.Context, queue *Queue, amount int) (err error) {
	if m.tenant != "" {
		err = m.acquire(ctx, m.gate.join(poolKey{queue, m.tenant}, queue.share), min(amount, queue.share))
	}
	if err == nil && queue.budget > 0 {
		err = m.acquire(ctx, m.gate.join(poolKey{queue, ""}, queue.budget), amount)
	}
	return err
}

func (m *Meter) acquire(ctx context.Context, from *pool, amount int) error {
	if !from.TryAcquire(int64(amount)) {
		ctx, cancel := context.WithTimeout(ctx, RequestTimeout)
		defer cancel()
		if from.Acquire(ctx, int64(amount)) != nil {
			m.gate.leave(from)
			m.Release()
			return ErrBusy
		}
	}
	m.held = append(m.held, &part{from, amount})
	return nil
}
