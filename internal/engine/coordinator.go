package engine

import (
	"context"
	"errors"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"

	"ragauge.dev/ragauge/api/v1alpha1"
	"ragauge.dev/ragauge/internal/result"
	"ragauge.dev/ragauge/internal/store"
)

// errClosed is what workers hear while the coordinator shuts down. They wait for the next one.
var errClosed = errors.New("the coordinator is restarting")

// Options set up a Coordinator.
type Options struct {
	// Cluster says that workers are pods, which outlive this process, and that a first complete run becomes the baseline.
	Cluster bool
}

// Coordinator holds the running attempts. All that it knows is in the store, so a new one goes on where the last stopped.
type Coordinator struct {
	store   *store.Store
	options Options
	ctx     context.Context
	cancel  context.CancelCauseFunc
	running sync.WaitGroup

	// starting makes Start and Drop take turns; deciding does the same for endings, which move baselines and drift.
	starting, deciding sync.Mutex
	// metering guards every meter and purse.
	metering sync.Mutex
	purses   map[key]*purse

	mu       sync.Mutex
	attempts map[key]*Attempt
}

type key struct{ scope, name string }

// NewCoordinator returns a coordinator with no attempts.
func NewCoordinator(s *store.Store, options Options) *Coordinator {
	ctx, cancel := context.WithCancelCause(context.Background())
	return &Coordinator{store: s, options: options, ctx: ctx, cancel: cancel, purses: map[key]*purse{}, attempts: map[key]*Attempt{}}
}

// Close leaves every attempt as it stands, for the next coordinator.
func (c *Coordinator) Close() {
	c.starting.Lock()
	c.cancel(errClosed)
	c.starting.Unlock()
	c.running.Wait()
}

// Attempt finds a running attempt.
func (c *Coordinator) Attempt(scope, id string) (*Attempt, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	a, ok := c.attempts[key{scope, id}]
	return a, ok
}

// Drop turns an attempt's workers away without ending it. Finished cases stay, and a later Start goes on.
func (c *Coordinator) Drop(scope, id string) {
	if a, ok := c.Attempt(scope, id); ok {
		a.stop(errDropped)
		<-a.done
	}
}

// Start starts an attempt, resumes it, or applies changed limits to it. An ended one comes back as it ended, unless its
// budget was raised (it goes on) or its gate was edited (it is decided again). The error is for store trouble only.
func (c *Coordinator) Start(ctx context.Context, request Request) (*Attempt, error) {
	c.starting.Lock()
	defer c.starting.Unlock()
	if c.ctx.Err() != nil {
		return nil, errClosed
	}
	if a, ok := c.Attempt(request.Scope, request.Attempt); ok {
		a.update(request)
		return a, nil
	}
	scope := c.store.Scope(request.Scope)
	record, err := scope.Record(ctx, request.Attempt)
	if errors.Is(err, result.ErrNotFound) {
		return c.create(ctx, request)
	}
	if err != nil {
		return nil, err
	}

	ended, gateEdited := record.Result, !equality.Semantic.DeepEqual(record.GateSpec, request.gateSpec())
	switch {
	case !ended.Phase.Ended():
		return c.launch(ctx, request, &record, draw{}, true)
	case record.Plan.Metrics == nil && gateEdited:
		return c.create(ctx, request)
	case request.Resume && Resumable(ended), ended.Reason == v1alpha1.ReasonBudgetReached && budgetRaised(&record, &request):
		record.Result = v1alpha1.RunResult{Phase: v1alpha1.PhaseRunning, Provenance: ended.Provenance}
		record.Result.Provenance.EndedAt = nil
		if err := scope.Reopen(ctx, &record, retryFailed); err != nil {
			return nil, err
		}
		return c.launch(ctx, request, &record, draw{}, false)
	case gateEdited && ended.Verdict != v1alpha1.VerdictPassed && ended.Phase == v1alpha1.PhaseCompleted && !Resumable(ended):
		return c.decideAgain(ctx, request, &record)
	default:
		return endedAttempt(ended), nil
	}
}

// retryFailed asks the target again only where it failed itself.
var retryFailed = store.Retry{Ask: uint16(SignTargetFailed), Judge: uint16(SignJudgeFailed)}

// Resumable reports whether a run was cut short by something that can pass, so that its finished cases are worth going on from.
func Resumable(ended v1alpha1.RunResult) bool {
	switch ended.Reason {
	case v1alpha1.ReasonBudgetReached, v1alpha1.ReasonDeadlineExceeded, v1alpha1.ReasonJudgeUnavailable,
		v1alpha1.ReasonStoreUnavailable, v1alpha1.ReasonInterrupted, v1alpha1.ReasonPodCannotStart, v1alpha1.ReasonJobFailed:
		return true
	default:
		return !ended.Phase.Ended()
	}
}

func budgetRaised(record *store.Record, request *Request) bool {
	return raised(record.Spec.Budget, request.Spec.Budget) || raised(record.Plan.DailyBudget, request.DailyBudget)
}

func (c *Coordinator) create(ctx context.Context, request Request) (*Attempt, error) {
	scope := c.store.Scope(request.Scope)
	record, inherit, err := plan(ctx, scope, &request)
	var drawn draw
	if err == nil {
		drawn, err = planDraw(ctx, scope, &request, record, inherit)
	}
	invalid, isInvalid := errors.AsType[*Halt](err)
	if err != nil && !isInvalid {
		return nil, err
	}
	if isInvalid {
		record.Plan.Metrics, inherit = nil, store.Inheritance{}
		setEnding(&record.Result, invalid)
		// On a laptop the message is all that is needed. In a cluster the gate and the schedule have to show it.
		if !c.options.Cluster {
			return endedAttempt(record.Result), nil
		}
	}
	if err := scope.CreateRun(ctx, record, inherit); err != nil {
		return nil, err
	}
	if !isInvalid {
		return c.launch(ctx, request, record, drawn, false)
	}
	c.deciding.Lock()
	defer c.deciding.Unlock()
	return endedAttempt(record.Result), saveInconclusive(ctx, scope, record, "")
}

func (c *Coordinator) decideAgain(ctx context.Context, request Request, record *store.Record) (*Attempt, error) {
	a, err := c.newAttempt(ctx, request, record)
	if err != nil {
		return nil, err
	}
	err = (&conductor{attempt: a}).conduct(ctx)
	if _, halted := errors.AsType[*Halt](err); halted {
		return endedAttempt(a.result), nil // the stored scores cannot serve the new gate, so the old verdict stands
	}
	return endedAttempt(record.Result), err
}

func (c *Coordinator) newAttempt(ctx context.Context, request Request, record *store.Record) (*Attempt, error) {
	a := &Attempt{
		coordinator: c, scope: c.store.Scope(request.Scope), record: record, request: request, result: *record.Result.DeepCopy(),
		board: newBoard(), passes: map[int]*pass{}, changed: make(chan struct{}), ready: make(chan struct{}), done: make(chan struct{}),
	}
	a.markReady = sync.OnceFunc(func() { close(a.ready) })
	var err error
	if a.snapshot, err = a.scope.Snapshot(ctx, record.Dataset.Digest); err != nil {
		return nil, err
	}
	_, err = a.passOver(ctx, record, false)
	return a, err
}

func (c *Coordinator) launch(ctx context.Context, request Request, record *store.Record, planned draw, restarted bool) (*Attempt, error) {
	a, err := c.newAttempt(ctx, request, record)
	if err != nil {
		return nil, err
	}
	a.planned = planned
	account := store.Account{Run: record.ID, Gate: record.Gate, Template: record.Plan.Template, Dataset: record.Dataset.Name}
	if a.meter, err = c.newMeter(ctx, request.Scope, account, limitsOf(&request.Spec, request.DailyBudget)); err != nil {
		return nil, err
	}
	holders, err := a.meter.restore(ctx)
	if err != nil {
		return nil, err
	}
	if c.options.Cluster && restarted {
		// Pods that outlived the last coordinator get the time to say which cases they hold.
		a.board.closedUntil = time.Now().Add(graceTime)
		for _, worker := range holders {
			a.board.hear(worker, time.Now())
		}
	} else if err := a.meter.abandon(ctx, func(string) bool { return true }); err != nil {
		return nil, err
	}

	life, stop := context.WithCancelCause(c.ctx)
	a.stop = stop
	c.mu.Lock()
	c.attempts[key{request.Scope, request.Attempt}] = a
	c.mu.Unlock()
	c.running.Go(func() { a.run(life) })
	return a, nil
}

// newMeter is called with starting held, which also guards the map of purses.
func (c *Coordinator) newMeter(ctx context.Context, scope string, account store.Account, l limits) (*meter, error) {
	m := &meter{
		scope: c.store.Scope(scope), account: account, remote: c.options.Cluster, mu: &c.metering, limits: l,
		open: map[claimKey]*hold{}, flying: map[string]chan struct{}{}, daily: c.purses[key{scope, account.Template}],
	}
	if m.daily != nil {
		return m, nil
	}
	m.daily = &purse{day: store.Day(time.Now())}
	if account.Template == "" {
		return m, nil
	}
	var err error
	if m.daily.spent, err = m.scope.Committed(ctx, account.Template, m.daily.day); err == nil {
		c.purses[key{scope, account.Template}] = m.daily
	}
	return m, err
}

func (c *Coordinator) forget(a *Attempt) {
	request := a.currentRequest()
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.attempts, key{request.Scope, request.Attempt})
}
