package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"ragauge.dev/ragauge/api/v1alpha1"
	"ragauge.dev/ragauge/internal/metric"
	"ragauge.dev/ragauge/internal/store"
)

const (
	// offlineSlots is for runs that call nobody: enough cases in hand that a commit is shared by many.
	offlineSlots = 256
	maxLease     = 2048
)

var _ Link = (*Attempt)(nil)

// Join tells a worker what to do.
func (a *Attempt) Join(context.Context) (Assignment, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.over {
		return Assignment{}, a.refusal()
	}
	a.joined = true
	spec := a.request.Spec
	l := limitsOf(&spec, nil)
	slots := offlineSlots
	if calls := l.judgeConcurrency + l.targetConcurrency; calls > 0 {
		workers := max(1, int(spec.Workers))
		slots = (calls + workers - 1) / workers
	}
	return Assignment{Run: a.record.Name, Spec: spec, Metrics: a.record.Plan.Metrics, Redact: a.snapshot.Summary.Redact, Slots: slots}, nil
}

// refusal tells a worker to leave, or to wait for the coordinator's successor.
func (a *Attempt) refusal() error {
	if a.coordinator != nil && a.coordinator.ctx.Err() != nil {
		return errClosed
	}
	return ErrOver
}

// Sync stores a worker's results and leases it new tasks.
func (a *Attempt) Sync(ctx context.Context, report Report) (Batch, error) {
	select {
	case <-a.ready:
	case <-ctx.Done():
		return Batch{}, ctx.Err()
	}
	select {
	case <-a.done:
		return Batch{}, a.refusal()
	default:
	}
	if err := a.take(ctx, report); err != nil {
		return Batch{}, err
	}
	if report.Halt != nil {
		a.stop(report.Halt)
	}
	if err := a.renew(ctx, report); err != nil || report.Leaving {
		return Batch{}, err
	}

	var leased []TaskID
	var over bool
	patience, cancel := context.WithTimeout(ctx, pollTime)
	defer cancel()
	_ = a.waitUntil(patience, func() bool { // running out of patience gives an empty batch
		if over = a.over; !over {
			leased = a.board.lease(report.Worker, min(report.Want, maxLease), time.Now())
		}
		return over || len(leased) > 0 || !report.Wait
	})
	if over {
		return Batch{}, a.refusal()
	}
	tasks, err := a.load(ctx, leased)
	return Batch{Tasks: tasks}, err
}

func (a *Attempt) renew(ctx context.Context, report Report) error {
	a.mu.Lock()
	now, waiting := time.Now(), len(a.board.queue)
	a.joined = true
	a.board.renew(report.Worker, report.Holding, now)
	gone := a.board.expire(now)
	if report.Leaving {
		a.board.dismiss(report.Worker)
		gone = append(gone, report.Worker)
	}
	if len(gone) > 0 || len(a.board.queue) > waiting {
		a.announce()
	}
	a.mu.Unlock()
	if len(gone) == 0 {
		return nil
	}
	return a.meter.abandon(ctx, func(worker string) bool { return slices.Contains(gone, worker) })
}

// take stores results, and only then counts them.
func (a *Attempt) take(ctx context.Context, report Report) error {
	for _, r := range report.Results {
		if len(r.Scores) != len(a.record.Plan.Metrics) || slices.ContainsFunc(r.Scores, malformed) {
			a.stop(&Halt{Reason: v1alpha1.ReasonInvalidRun, Message: "a worker sent scores that do not fit the run; use one version of Ragauge for operator and pods"})
			return ErrOver
		}
	}
	a.mu.Lock()
	accepted := a.board.accept(report.Results)
	a.mu.Unlock()
	if len(accepted) == 0 {
		return nil
	}
	rows := make([]store.Result, len(accepted))
	for i, r := range accepted {
		rows[i] = store.Result{
			Pass: r.ID.Pass, Position: r.ID.Position, Scores: metric.Pack(r.Scores...), Cause: r.Cause,
			Signs: uint16(r.Signs), Shown: r.Shown, Findings: r.Findings,
		}
	}
	err := a.scope.PutResults(context.WithoutCancel(ctx), a.record.ID, rows)

	a.mu.Lock()
	a.board.conclude(accepted, err == nil)
	for i, r := range accepted {
		if err == nil {
			a.passes[r.ID.Pass].add(rows[i])
		}
		a.result.LastError = cmp.Or(r.Error, a.result.LastError)
		a.passes[r.ID.Pass].doubt = cmp.Or(r.Doubt, a.passes[r.ID.Pass].doubt)
	}
	halt := a.passes[ownPass].outage(a.request.Spec.Target.Asked(), false, a.result.LastError)
	a.announce()
	a.mu.Unlock()
	if halt != nil {
		a.stop(halt)
	}
	return a.noted(err)
}

func malformed(score metric.Score) bool {
	return math.IsNaN(score.Value) || math.IsInf(score.Value, 0) || score.State > metric.Unjudged
}

// load reads the texts of leased tasks.
func (a *Attempt) load(ctx context.Context, leased []TaskID) ([]Task, error) {
	byPass := map[int][]int{}
	for _, id := range leased {
		byPass[id.Pass] = append(byPass[id.Pass], id.Position)
	}
	var tasks []Task
	for number, positions := range byPass {
		a.mu.Lock()
		p, ask := a.passes[number], number == ownPass && a.request.Spec.Target.Asked()
		a.mu.Unlock()
		texts, err := a.scope.Texts(ctx, p.source, positions)
		if err != nil {
			return nil, a.noted(err)
		}
		a.mu.Lock()
		for _, position := range positions {
			tasks = append(tasks, Task{
				ID: TaskID{number, position}, Case: texts[position].Case, Answers: texts[position].Answers,
				Ask: ask, Judge: !p.outcomes[position].unjudged, Salt: p.salt,
			})
		}
		a.mu.Unlock()
	}
	return tasks, nil
}

// Admit gives leave for one request, or its cached reply.
func (a *Attempt) Admit(ctx context.Context, claim Claim) (Permit, error) {
	if a.meter == nil {
		return Permit{}, ErrOver
	}
	permit, err := a.meter.admit(ctx, claim)
	if halt, spent := errors.AsType[*Halt](err); spent {
		a.stop(halt)
		err = ErrOver
	}
	return permit, a.noted(err)
}

// Settle takes a permit back.
func (a *Attempt) Settle(ctx context.Context, receipt Receipt) error {
	if a.meter == nil {
		return ErrOver
	}
	return a.noted(a.meter.settle(ctx, receipt))
}

// noted ends a run that was erased under it, and shows a full disk in its status, since workers wait that out in silence.
func (a *Attempt) noted(err error) error {
	if errors.Is(err, store.ErrGone) {
		a.stop(&Halt{Reason: v1alpha1.ReasonStoreUnavailable, Message: err.Error()})
		return ErrOver
	}
	if errors.Is(err, store.ErrFull) {
		a.mu.Lock()
		a.result.LastError = fmt.Sprint("waiting: ", err)
		a.mu.Unlock()
	}
	return err
}
