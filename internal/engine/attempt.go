package engine

import (
	"context"
	"errors"
	"sync"
	"time"

	"ragauge.dev/ragauge/api/v1alpha1"
	"ragauge.dev/ragauge/internal/store"
)

// drainTime is how long an attempt that ends early waits for its workers to hand in what they finished.
const drainTime = 3 * time.Second

var errDropped = errors.New("the attempt was dropped")

// Attempt is one run at work, or its stored ending.
type Attempt struct {
	coordinator *Coordinator
	scope       *store.Scope
	snapshot    store.Snapshot
	meter       *meter
	stop        context.CancelCauseFunc
	// ready closes when the board is filled, so that results from before a restart find their tasks.
	ready     chan struct{}
	markReady func()
	done      chan struct{}
	// record belongs to the goroutine that conducts the attempt, but for the fields that are fixed at its start.
	record *store.Record
	// planned is the draw that planning made, until that goroutine takes it.
	planned draw

	mu      sync.Mutex
	request Request
	result  v1alpha1.RunResult
	board   *board
	passes  map[int]*pass
	joined  bool
	over    bool
	// changed closes, and is replaced, whenever the board changes.
	changed chan struct{}
}

func endedAttempt(result v1alpha1.RunResult) *Attempt {
	a := &Attempt{result: result, over: true, done: make(chan struct{}), stop: func(error) {}}
	a.ready = a.done
	close(a.done)
	return a
}

// Result is the attempt's progress, or its ending.
func (a *Attempt) Result() v1alpha1.RunResult {
	a.mu.Lock()
	defer a.mu.Unlock()
	result := *a.result.DeepCopy()
	if !result.Phase.Ended() {
		own := a.passes[ownPass]
		result.Cases.Scored, result.Cases.Failed, result.Usage = own.scored, own.failed, a.meter.spent()
		result.Cases.Total = max(result.Cases.Total, own.scored+own.failed)
	}
	return result
}

// Done closes when the attempt has ended or was dropped.
func (a *Attempt) Done() <-chan struct{} { return a.done }

// Joined reports whether any worker has called.
func (a *Attempt) Joined() bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.joined
}

// Halt ends the attempt early, and returns once that is stored.
func (a *Attempt) Halt(reason, message string) {
	a.stop(&Halt{Reason: reason, Message: message})
	<-a.done
}

// update applies a request's limits and gate to the running attempt.
func (a *Attempt) update(request Request) {
	a.mu.Lock()
	a.request = request
	a.mu.Unlock()
	a.meter.setLimits(limitsOf(&request.Spec, request.DailyBudget))
}

func (a *Attempt) currentRequest() Request {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.request
}

// announce wakes all who wait on the board. The caller holds mu.
func (a *Attempt) announce() {
	close(a.changed)
	a.changed = make(chan struct{})
}

// waitUntil blocks until a condition on the board holds. The condition runs under mu.
func (a *Attempt) waitUntil(ctx context.Context, holds func() bool) error {
	for {
		a.mu.Lock()
		met, changed := holds(), a.changed
		a.mu.Unlock()
		if met {
			return nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// run conducts the attempt to its end.
func (a *Attempt) run(ctx context.Context) {
	c := &conductor{attempt: a, live: true}
	err := c.conduct(ctx)
	a.stop(nil)
	ctx = context.WithoutCancel(ctx)
	dropped := errors.Is(err, errDropped) || errors.Is(err, errClosed)
	a.close(ctx, err != nil && !dropped, errors.Is(err, errClosed))
	if err != nil && !dropped {
		c.endEarly(ctx, err)
	}
	if !dropped {
		a.mu.Lock()
		a.result = a.record.Result
		a.mu.Unlock()
	}
	a.coordinator.forget(a)
	close(a.done)
}

// close turns workers away. When the coordinator itself is closing, permits stay in the store for its successor.
func (a *Attempt) close(ctx context.Context, drain, restarting bool) {
	refusal := ErrOver
	if restarting {
		refusal = errClosed
	}
	a.meter.refuse(refusal)
	a.mu.Lock()
	a.over = true
	a.announce()
	a.mu.Unlock()
	a.markReady()
	if drain {
		patience, cancel := context.WithTimeout(ctx, drainTime)
		defer cancel()
		_ = a.waitUntil(patience, func() bool { return len(a.board.workers) == 0 }) // a silent worker is not waited for
	}
	if !restarting {
		_ = a.meter.abandon(ctx, func(string) bool { return true }) // unsettled, they still count against the budget
	}
}
