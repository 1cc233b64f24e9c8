package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"ragauge.dev/ragauge/api/v1alpha1"
	"ragauge.dev/ragauge/internal/gate"
	"ragauge.dev/ragauge/internal/store"
)

// end stores the last decision as the run's verdict, together with what it does to baselines and drift.
func (c *conductor) end(ctx context.Context) error {
	a := c.attempt
	a.coordinator.deciding.Lock()
	defer a.coordinator.deciding.Unlock()
	now, err := c.loadStanding(ctx)
	if err != nil {
		return err
	}
	latest := a.currentRequest()
	if !now.equal(&c.against.standing) || !equality.Semantic.DeepEqual(latest.gateSpec(), c.request.gateSpec()) {
		return errMoved
	}
	c.request = latest

	decision := c.admitLoss(*c.looked)
	record := c.summarise(ctx, decision)
	result := &record.Result
	result.Phase, result.Verdict, result.Reason, result.Message = v1alpha1.PhaseCompleted, decision.Verdict, decision.Reason, decision.Message
	result.Drift, result.JudgeDrifting = decision.Drift, c.fresh
	record.Plan.Reach, record.Plan.Fresh = &c.reach, c.fresh

	ending := c.freshPass()
	ending.FoundsRules = decision.Founds
	// Deciding an older run again must not rewrite where the series has gone since.
	if last := now.series.State.Latest; record.Series != "" && record.Gate != "" && (c.live || last != nil && last.Run == record.Name) {
		if c.live {
			record.Plan.Before = &store.Series{State: v1alpha1.ScheduleState{Drift: now.series.State.Drift}, Memory: now.series.Memory}
		}
		ending.Series = c.advance(now.series, record, decision)
		ending.FoundsDrift = c.request.watched() && decision.MovesDrift && now.driftRun == nil
	}
	if err := a.scope.End(ctx, record, ending); err != nil {
		return err
	}
	c.adopt(record)
	return nil
}

// adopt makes an ending the attempt's own. The fields that workers' calls read stay as they are.
func (c *conductor) adopt(ended *store.Record) {
	c.attempt.record.Result = ended.Result
}

// admitLoss keeps a run from founding a baseline, or passing, in place of one that the store has lost.
func (c *conductor) admitLoss(decision gate.Decision) gate.Decision {
	rules, drift := c.lost()
	if rules != "" {
		decision.Founds = false
		if len(gate.Compared(c.request.Gate.Spec.Rules)) == 0 {
			rules = ""
		}
	}
	if drift != "" {
		decision.MovesDrift, decision.Drift = false, v1alpha1.DriftUnconfirmed
	}
	if missing := cmp.Or(rules, drift); missing != "" && decision.Verdict != v1alpha1.VerdictFailed {
		decision.Verdict, decision.Reason, decision.Notes = v1alpha1.VerdictInconclusive, v1alpha1.ReasonBaselineLost, nil
		decision.Message = fmt.Sprintf("the store no longer holds baseline %s; restore a backup, or accept this run with `ragauge baseline set %s --reason TEXT`",
			missing, c.attempt.record.Name)
		decision.Rules = slices.DeleteFunc(slices.Clone(decision.Rules), func(r v1alpha1.RuleResult) bool { return r.MaxDrop != nil || r.MaxRise != nil })
	}
	return decision
}

// advance moves a series on by one run.
func (c *conductor) advance(series store.Series, record *store.Record, decision gate.Decision) *store.Series {
	state := &series.State
	state.Latest = record.Brief()
	conclusive := decision.Verdict != v1alpha1.VerdictInconclusive
	if c.request.watched() {
		conclusive = decision.MovesDrift && decision.Drift != v1alpha1.DriftUnconfirmed
		if decision.MovesDrift {
			setDrift(state, decision.Drift, decision.DriftMessage, state.Latest.Time)
			series.Memory = decision.Memory
		}
	} else {
		state.Drift, state.Since, state.Message = "", nil, ""
	}
	if c.audited {
		state.JudgeDrifting = c.fresh
	}
	if conclusive {
		state.Conclusive, state.Metrics, state.Rules = state.Latest, record.Result.Metrics, record.Result.Rules
	}
	return &series
}

func setDrift(state *v1alpha1.ScheduleState, drift v1alpha1.Drift, message string, at metav1.Time) {
	if state.Drift != drift {
		state.Drift, state.Since = drift, &at
	}
	state.Message = message
}

// endEarly stores the ending of a run that could not go on. It is Inconclusive, whatever the looks so far said.
func (c *conductor) endEarly(ctx context.Context, cause error) {
	a := c.attempt
	halt, ok := errors.AsType[*Halt](cause)
	if !ok {
		halt = &Halt{Reason: v1alpha1.ReasonStoreUnavailable, Message: cause.Error()}
	}
	c.request = a.currentRequest()
	if c.drawn.table != nil {
		own, _ := a.passOver(ctx, a.record, false) // loaded at the start
		if err := a.fill(ctx, own, &c.drawn); err != nil {
			c.drawn.table, c.notes = nil, append(c.notes, "the scores so far could not be read: "+err.Error())
		}
	}
	record := c.summarise(ctx, gate.Decision{})
	setEnding(&record.Result, halt)
	if record.Result.Phase == v1alpha1.PhaseError {
		record.Result.TopCause = nil
	}
	if halt.Reason == v1alpha1.ReasonTargetMismatch {
		record.Result.Metrics = nil // they would measure the set-up, not the system
	}
	var suspicion string
	if c.looked != nil && halt.Reason == v1alpha1.ReasonBudgetReached &&
		(c.looked.Drift == v1alpha1.DriftUnconfirmed || c.looked.Drift == v1alpha1.DriftDrifting) {
		suspicion, record.Result.Drift = c.looked.DriftMessage, v1alpha1.DriftUnconfirmed
	}
	a.coordinator.deciding.Lock()
	defer a.coordinator.deciding.Unlock()
	if err := saveInconclusive(ctx, a.scope, record, suspicion); err != nil && halt.Reason != v1alpha1.ReasonStoreUnavailable {
		record.Result.Notes = append(record.Result.Notes, "this ending could not be stored: "+err.Error())
	}
	c.adopt(record)
}

func setEnding(result *v1alpha1.RunResult, halt *Halt) {
	result.Phase, result.Verdict, result.Reason, result.Message = v1alpha1.PhaseError, v1alpha1.VerdictInconclusive, halt.Reason, halt.Message
	if halt.Reason == v1alpha1.ReasonBudgetReached {
		result.Phase = v1alpha1.PhaseCompleted
	}
	stampEnd(&result.Provenance)
}

// stampEnd keeps the time of a run that is decided again.
func stampEnd(provenance *v1alpha1.Provenance) {
	provenance.EndedAt = cmp.Or(provenance.EndedAt, new(metav1.NewTime(time.Now().Truncate(time.Second))))
}

// saveInconclusive stores an early ending. It moves no drift, but a suspicion that could not be followed up is Unconfirmed.
func saveInconclusive(ctx context.Context, scope *store.Scope, record *store.Record, suspicion string) error {
	var ending store.Ending
	if record.Series != "" && record.Gate != "" {
		series, err := scope.Series(ctx, record.Gate, record.Series)
		if err != nil {
			return err
		}
		series.State.Latest = record.Brief()
		if suspicion != "" && series.State.Drift != v1alpha1.DriftDrifting {
			setDrift(&series.State, v1alpha1.DriftUnconfirmed, suspicion, series.State.Latest.Time)
		}
		ending.Series = &series
	}
	return scope.End(ctx, record, ending)
}
