package controller

import (
	"ragauge.dev/ragauge/api/v1alpha1"
	"ragauge.dev/ragauge/internal/engine"
)

// course is what becomes of the attempt in a run's status.
type course int

const (
	// courseRest: its ending stands.
	courseRest course = iota
	// courseAwaitGate: its ending is to be reviewed, once the gate's edit has been checked.
	courseAwaitGate
	// courseReview: the gate or a limit has changed since it ended.
	courseReview
	courseGoOn
	courseNewAttempt
	// courseRetry: the run was mended after an Error that the attempt cannot go on from, so a new attempt takes over its scored cases.
	courseRetry
)

func courseOf(run *v1alpha1.EvalRun, seen *runView) course {
	status := &run.Status
	edited := status.ObservedGeneration != run.Generation
	gaveUp := status.BlockedSince != nil
	switch {
	case status.Attempt.Request != requestHash(run):
		return courseNewAttempt
	case status.Phase.Ended() && edited && run.Unreadable() != nil:
		// What the edit asks for is not known, so no earlier verdict may stand for it.
		return courseNewAttempt
	case status.Phase.Ended() && (!gaveUp || oneOff(run) && !edited):
		return courseAfterEnding(run, seen)
	case seen.resolved() && seen.measures() != status.Attempt.Measures:
		return courseNewAttempt
	default:
		return courseGoOn
	}
}

func courseAfterEnding(run *v1alpha1.EvalRun, seen *runView) course {
	status := &run.Status
	if seen.spec == nil || status.BlockedSince != nil {
		return courseRest
	}
	newTerms := seen.terms() != status.Attempt.Terms
	switch {
	case !oneOff(run) && seen.workload.movedFrom(status.Attempt.Workload) && seen.workload.runs(seen.spec):
		return courseNewAttempt
	case run.Spec.Suspend || status.Verdict == v1alpha1.VerdictPassed:
		return courseRest
	case mended(run) && (!engine.Resumable(status.RunResult) || !seen.resolved() || seen.measures() != status.Attempt.Measures):
		return courseRetry
	case status.Reason == v1alpha1.ReasonInvalidRun || status.Reason == v1alpha1.ReasonGateUnsatisfiable:
		// Nothing was spent, and the gate or the dataset may have been what was wrong.
		if !oneOff(run) && (newTerms || seen.latestDigest != "" && seen.latestDigest != status.Provenance.DatasetDigest) {
			return courseNewAttempt
		}
		return courseRest
	case !newTerms && !mended(run):
		return courseRest
	case seen.gate != nil && seen.gate.Status.ObservedGeneration != seen.gate.Generation:
		return courseAwaitGate
	case seen.gateObstacle(run) != nil:
		return courseRest
	default:
		return courseReview
	}
}

// mended reports whether a run that ended in Error has been edited since, as to raise its deadline or fix its pod.
func mended(run *v1alpha1.EvalRun) bool {
	return run.Status.Phase == v1alpha1.PhaseError && run.Status.ObservedGeneration != run.Generation
}

// oneOff reports whether a run records a moment, as a schedule's or a rollout's does. Such a run never starts again by
// itself, whereas one that is kept in Git follows its Deployment and recovers when what it lacked appears.
func oneOff(run *v1alpha1.EvalRun) bool {
	return len(run.OwnerReferences) > 0 || run.GenerateName != "" || run.Labels[v1alpha1.LabelOneOff] == "true"
}

// requestHash covers what the run asks for by itself, so that an edit of its template is told from an edit of the run.
func requestHash(run *v1alpha1.EvalRun) string {
	spec := &run.Spec.RunSpec
	return hashOf(engine.AttemptID("", spec, run.Annotations[v1alpha1.AnnotationRerun]), run.Spec.TemplateRef, spec.GateRef, spec.Revision, workloadRef(spec))
}

// resolved reports whether it is known what the run would measure.
func (v *runView) resolved() bool {
	return v.spec != nil && (workloadRef(v.spec) == nil || v.workload != nil)
}

func (v *runView) measures() string {
	return hashOf(engine.AttemptID("", v.spec, ""), v.spec.GateRef, v.spec.Revision, v.workload.key())
}

func (v *runView) terms() string {
	var gate *v1alpha1.QualityGateSpec
	if v.gate != nil {
		gate = &v.gate.Spec
	}
	return hashOf(gate, v.spec.Budget, v.dailyBudget())
}

func (v *runView) dailyBudget() *v1alpha1.Budget {
	if v.schedule == nil {
		return nil
	}
	return v.schedule.Spec.DailyBudget
}

// nextAttempt returns the status of a new attempt, in which nothing of the last one's result is left.
func nextAttempt(run *v1alpha1.EvalRun, seen *runView, retry bool) *v1alpha1.EvalRunStatus {
	last := &run.Status
	status := &v1alpha1.EvalRunStatus{
		Observed: *last.Observed.DeepCopy(),
		Attempt:  v1alpha1.AttemptStatus{Number: last.Attempt.Number + 1, Request: requestHash(run)},
	}
	status.Provenance.Run = run.Name
	if !seen.resolved() {
		return status
	}
	record := &status.Attempt
	record.Measures, record.Workload = seen.measures(), seen.workload.key()
	// The number makes a revision that is rolled back to be measured afresh.
	status.Provenance.Attempt = engine.AttemptID(string(run.UID), seen.spec, hashOf(record))
	status.Provenance.Revision = seen.spec.Revision
	// The annotation stays on the run, and must not carry old scores into an attempt that measures something else.
	if record.Measures == last.Attempt.Measures && (retry || run.Annotations[v1alpha1.AnnotationRerunFrom] == last.Provenance.Attempt) {
		record.Keeps = last.Provenance.Attempt
	}
	return status
}
