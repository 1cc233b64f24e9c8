package controller

import (
	"cmp"
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"ragauge.dev/ragauge/api/v1alpha1"
	"ragauge.dev/ragauge/internal/engine"
	"ragauge.dev/ragauge/internal/gate"
	"ragauge.dev/ragauge/internal/result"
)

// runPlan is a run's next status and, unless it is to do no work, what to ask of the coordinator.
type runPlan struct {
	status  *v1alpha1.EvalRunStatus
	request *engine.Request
	// review says that the attempt has ended, and needs no place among the active runs unless it goes on.
	review bool
	// verdictOnly says that it must not go on, because what the run would now measure is something else.
	verdictOnly bool
	// lostJob says what became of a Job that had to be replaced.
	lostJob   string
	wakeAfter time.Duration
}

// obstacle is what keeps a run from working.
type obstacle struct{ reason, message string }

func blocked(reason, format string, args ...any) *obstacle {
	return &obstacle{reason, fmt.Sprintf(format, args...)}
}

func decideRun(run *v1alpha1.EvalRun, seen *runView, now time.Time, patience time.Duration) *runPlan {
	plan := &runPlan{status: run.Status.DeepCopy()}
	switch course := courseOf(run, seen); course {
	case courseRest:
		return plan
	case courseAwaitGate:
		return &runPlan{}
	case courseReview:
		plan.planReview(run, seen)
		return plan
	case courseNewAttempt, courseRetry:
		plan.status = nextAttempt(run, seen, course == courseRetry)
	case courseGoOn:
		plan.status.Attempt.Joined = seen.underWay()
		// One apply may bring the run before its cases. Until a worker has called, nothing is lost by taking the newer ones.
		if pinned := plan.status.Provenance.DatasetDigest; pinned != "" && seen.dataset.usable() && seen.dataset.snapshot.Digest != pinned {
			plan.status = nextAttempt(run, seen, false)
		}
	}

	if run.Spec.Suspend || seen.spec != nil && seen.spec.Suspend {
		plan.idle(v1alpha1.PhaseSuspended, v1alpha1.ReasonSuspended, "suspended; finished cases are kept")
		return plan
	}
	if found := seen.obstacle(run, plan.status); found != nil {
		// What is known to be in progress may take as long as the run itself.
		if found.reason == v1alpha1.ReasonRolloutInProgress || found.reason == v1alpha1.ReasonDatasetReading {
			patience = seen.spec.DeadlineOrDefault()
		}
		plan.block(run, found, now, patience)
		return plan
	}
	snapshot := result.Dataset{Name: seen.spec.DatasetRef.Name, Digest: plan.status.Provenance.DatasetDigest}
	if !plan.status.Attempt.Joined {
		snapshot, plan.status.Attempt.StaleSnapshot = seen.dataset.snapshot, seen.dataset.failure != ""
	}
	plan.ask(run, seen, snapshot)
	return plan
}

// planReview leaves the ending as it is when the store no longer has its scores.
func (p *runPlan) planReview(run *v1alpha1.EvalRun, seen *runView) {
	if seen.ended == nil {
		return
	}
	p.review = true
	p.verdictOnly = !seen.resolved() || seen.measures() != run.Status.Attempt.Measures
	if p.verdictOnly && (seen.gate == nil || seen.gate.Name != seen.ended.Gate || run.Status.Reason == v1alpha1.ReasonBudgetReached) {
		return
	}
	p.ask(run, seen, seen.ended.Dataset)
	p.request.Resume = mended(run)
	if p.verdictOnly {
		p.request.Spec = seen.ended.Spec
	}
}

func (p *runPlan) ask(run *v1alpha1.EvalRun, seen *runView, snapshot result.Dataset) {
	p.status.Attempt.Terms = seen.terms()
	p.request = &engine.Request{
		Scope: seen.scope, Name: run.Name, Attempt: p.status.Provenance.Attempt, Spec: *seen.spec,
		Dataset: snapshot, DailyBudget: seen.dailyBudget(), Keep: p.status.Attempt.Keeps,
	}
	if seen.gate != nil {
		p.request.Gate = &engine.Gate{Name: seen.gate.Name, Spec: seen.gate.Spec, Recorded: seen.gate.Status.Baselines}
		// The run that is to become the baseline cannot be held against itself.
		if pin := seen.gate.Spec.Baseline; pin != nil && pin.Run == run.Name {
			p.request.Gate.Spec.Baseline = nil
		}
	}
	if seen.schedule != nil {
		p.request.Template = seen.schedule.Name
		if scheduleOf(run) != nil {
			p.request.Series = seen.schedule.Name
		}
	}
}

// idle makes the plan one of no work, no Job and no verdict.
func (p *runPlan) idle(phase v1alpha1.Phase, reason, message string) {
	s := p.status
	s.Phase, s.Verdict, s.Reason, s.Message = phase, "", reason, message
	s.Rules, s.Drift, s.Provenance.EndedAt = nil, "", nil
	s.StartTime, s.BlockedSince, s.Attempt.Job, s.Attempt.LostJobs = nil, nil, "", 0
	p.request = nil
}

// block keeps the run Pending while an obstacle is young, and then ends it in Error.
func (p *runPlan) block(run *v1alpha1.EvalRun, found *obstacle, now time.Time, patience time.Duration) {
	p.idle(v1alpha1.PhasePending, found.reason, found.message)
	s := p.status
	s.BlockedSince = blockedSince(run, s, found.reason, now)
	end := s.BlockedSince.Add(patience)
	if p.wakeAfter = end.Sub(now); p.wakeAfter <= 0 {
		s.Phase, s.Verdict, s.Provenance.EndedAt = v1alpha1.PhaseError, v1alpha1.VerdictInconclusive, &metav1.Time{Time: end}
	}
}

// blockedSince starts afresh for another obstacle, another attempt or an edit.
func blockedSince(run *v1alpha1.EvalRun, status *v1alpha1.EvalRunStatus, reason string, now time.Time) *metav1.Time {
	last := &run.Status
	if last.BlockedSince != nil && last.Reason == reason && last.Attempt.Number == status.Attempt.Number && last.ObservedGeneration == run.Generation {
		return last.BlockedSince
	}
	return &metav1.Time{Time: now}
}

func (v *runView) obstacle(run *v1alpha1.EvalRun, status *v1alpha1.EvalRunStatus) *obstacle {
	if v.unreadable != nil {
		return v.unreadable
	}
	if v.spec == nil {
		return blocked(v1alpha1.ReasonTemplateNotFound, "EvalSchedule %q does not exist; create it or correct templateRef", run.Spec.TemplateRef.Name)
	}
	if found := v.gateObstacle(run); found != nil {
		return found
	}
	// The gate's controller pins baseline.run, which must come first.
	if v.gate != nil && v.gate.Status.ObservedGeneration != v.gate.Generation && !status.Attempt.Joined {
		return blocked(v1alpha1.ReasonGateNotReady, "QualityGate %q has not been checked yet", v.gate.Name)
	}
	if !status.Attempt.Joined {
		if found := v.datasetObstacle(); found != nil {
			return found
		}
	}
	switch ref := workloadRef(v.spec); {
	case ref == nil:
		return nil
	case v.workload == nil:
		return blocked(v1alpha1.ReasonWorkloadNotFound, "Deployment %q does not exist; create it or correct target.workloadRef", ref.Name)
	case !v.workload.runs(v.spec):
		return blocked(v1alpha1.ReasonRevisionMismatch, "Deployment %q is at revision %q, not %q; deploy that revision, or name it in the pod template's annotation %s",
			ref.Name, v.workload.revisions[0], v.spec.Revision, v1alpha1.AnnotationRevision)
	case status.StartTime != nil:
		// The rollout was complete at admission, and a new one would be a new attempt.
		return nil
	default:
		return v.workload.rollout
	}
}

func (v *runView) gateObstacle(run *v1alpha1.EvalRun) *obstacle {
	if v.spec.GateRef == nil {
		return nil
	}
	if v.gate == nil {
		return blocked(v1alpha1.ReasonGateNotFound, "QualityGate %q does not exist; create it or correct gateRef", v.spec.GateRef.Name)
	}
	if err := cmp.Or(v.gate.Unreadable(), gate.Validate(&v.gate.Spec)); err != nil {
		return blocked(v1alpha1.ReasonGateNotReady, "QualityGate %q: %v", v.gate.Name, err)
	}
	// The run that the gate waits for is let through.
	state, pin := condition(&v.gate.Status.Observed, v1alpha1.ConditionReady), v.gate.Spec.Baseline
	if state.Reason == v1alpha1.ReasonBaselineNotPinned && pin != nil && pin.Run != run.Name {
		return blocked(v1alpha1.ReasonGateNotReady, "QualityGate %q: %s", v.gate.Name, state.Message)
	}
	return nil
}

func (v *runView) datasetObstacle() *obstacle {
	name, asks := v.spec.DatasetRef.Name, v.spec.Target.Asked() || v.spec.Target != nil && v.spec.Target.Replay != nil
	switch d := v.dataset; {
	case d == nil:
		return blocked(v1alpha1.ReasonDatasetNotFound, "EvalDataset %q does not exist; create it or correct datasetRef", name)
	case d.failure != "" && (!d.usable() || !asks):
		// Old questions still test today's system, but old answers do not.
		return blocked(v1alpha1.ReasonDatasetNotReady, "EvalDataset %q: %s", name, d.failure)
	case !d.usable():
		return blocked(v1alpha1.ReasonDatasetReading, "waiting for EvalDataset %q to be read", name)
	default:
		return nil
	}
}
