package controller

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"ragauge.dev/ragauge/api/v1alpha1"
)

// gateView is everything that is decided on about a gate.
type gateView struct {
	stored v1alpha1.GateState
	// schedules holds the EvalSchedules that use the gate, each with its last run if that ended in Error.
	schedules map[string]*v1alpha1.RunBrief
	// invalid says why the rules can never work, and unpinned why baseline.run is not the baseline.
	invalid, unpinned error
}

func (v *gateView) usedBy(schedule string) bool {
	_, ok := v.schedules[schedule]
	return ok
}

func decideGate(gate *v1alpha1.QualityGate, seen *gateView, now time.Time) v1alpha1.QualityGateStatus {
	status := v1alpha1.QualityGateStatus{Observed: *gate.Status.Observed.DeepCopy(), GateState: *seen.stored.DeepCopy()}
	lost := keepLost(&status.GateState, gate.Status.GateState.DeepCopy())
	addErrors(&status.GateState, seen.schedules)
	unused := func(b v1alpha1.BaselineStatus) bool { return b.Schedule != "" && !seen.usedBy(b.Schedule) }
	status.Baselines, lost = slices.DeleteFunc(status.Baselines, unused), slices.DeleteFunc(lost, unused)
	status.Schedules = slices.DeleteFunc(status.Schedules, func(s v1alpha1.ScheduleState) bool { return !seen.usedBy(s.Schedule) })
	for i := range status.Schedules {
		if s := &status.Schedules[i]; gate.Spec.Drift == nil {
			s.Drift, s.Since, s.Message = "", nil, ""
		}
	}

	current := ready(v1alpha1.ReasonWatching, "the rules are valid")
	switch {
	case gate.Unreadable() != nil:
		current = stalled(v1alpha1.ReasonInvalidSpec, "%v", gate.Unreadable())
	case seen.invalid != nil:
		current = stalled(v1alpha1.ReasonInvalidGate, "%v", seen.invalid)
	case len(lost) > 0:
		current = stalled(v1alpha1.ReasonBaselineLost, "the store no longer holds baseline run %s; restore a backup, or set a new one with ragauge baseline set RUN --reason TEXT", lost[0].Run)
	case seen.unpinned != nil:
		current = progressing(v1alpha1.ReasonBaselineNotPinned, "baseline.run: %v", seen.unpinned)
	}
	setState(&status.Observed, gate.Generation, current, now)
	for kind, s := range map[string]state{
		v1alpha1.ConditionPassing:       passing(status.Latest),
		v1alpha1.ConditionDrifting:      drifting(gate, status.Schedules),
		v1alpha1.ConditionJudgeDrifting: judgeDrifting(status.Schedules, status.LatestUnscheduled()),
	} {
		setCondition(&status.Observed, kind, s.ready, s.reason, s.message, now)
	}
	slices.SortFunc(status.Conditions, func(a, b metav1.Condition) int { return cmp.Compare(a.Type, b.Type) })
	return status
}

// addErrors shows the scheduled runs that ended before they reached the store, as for want of their dataset.
func addErrors(state *v1alpha1.GateState, bySchedule map[string]*v1alpha1.RunBrief) {
	for _, schedule := range slices.Sorted(maps.Keys(bySchedule)) {
		run := bySchedule[schedule]
		if run == nil {
			continue
		}
		i := indexOf(state.Schedules, schedule)
		if i < 0 {
			i, state.Schedules = len(state.Schedules), append(state.Schedules, v1alpha1.ScheduleState{Schedule: schedule})
		}
		for _, latest := range []**v1alpha1.RunBrief{&state.Latest, &state.Schedules[i].Latest} {
			if *latest == nil || (*latest).Time.Before(&run.Time) {
				*latest = run
			}
		}
	}
}

func indexOf(states []v1alpha1.ScheduleState, schedule string) int {
	return slices.IndexFunc(states, func(s v1alpha1.ScheduleState) bool { return s.Schedule == schedule })
}

// keepLost carries over the recorded baselines that the store lacks, and returns them. What was known with them stays
// too, since a lost store must not look like a recovery.
func keepLost(state, recorded *v1alpha1.GateState) (lost []v1alpha1.BaselineStatus) {
	for _, old := range recorded.Baselines {
		i := slices.IndexFunc(state.Baselines, func(b v1alpha1.BaselineStatus) bool { return b.Dataset == old.Dataset && b.Schedule == old.Schedule })
		if i < 0 {
			lost = append(lost, old)
		}
	}
	state.Baselines = append(state.Baselines, lost...)
	if len(lost) > 0 {
		state.Latest = cmp.Or(state.Latest, recorded.Latest)
	}
	for _, old := range recorded.Schedules {
		if !slices.ContainsFunc(lost, func(b v1alpha1.BaselineStatus) bool { return b.Schedule == old.Schedule }) {
			continue
		}
		if i := indexOf(state.Schedules, old.Schedule); i >= 0 {
			old.Latest = state.Schedules[i].Latest
			state.Schedules[i] = old
		} else {
			state.Schedules = append(state.Schedules, old)
		}
	}
	return lost
}

func passing(latest *v1alpha1.RunBrief) state {
	if latest == nil {
		return state{metav1.ConditionUnknown, v1alpha1.ReasonNoRuns, "no run has ended yet"}
	}
	s := state{metav1.ConditionUnknown, cmp.Or(latest.Reason, string(latest.Verdict)), fmt.Sprintf("run %s: %s", latest.Run, latest.Message)}
	switch latest.Verdict {
	case v1alpha1.VerdictPassed:
		s.ready = metav1.ConditionTrue
	case v1alpha1.VerdictFailed:
		s.ready = metav1.ConditionFalse
	}
	return s
}

// drifting reports the worst state among the schedules.
func drifting(gate *v1alpha1.QualityGate, schedules []v1alpha1.ScheduleState) state {
	if gate.Spec.Drift == nil {
		return state{metav1.ConditionFalse, v1alpha1.ReasonNotWatched, "the gate has no drift rules"}
	}
	for _, level := range []struct {
		drift  v1alpha1.Drift
		status metav1.ConditionStatus
	}{
		{v1alpha1.DriftDrifting, metav1.ConditionTrue}, {v1alpha1.DriftUnconfirmed, metav1.ConditionUnknown},
		{v1alpha1.DriftStable, metav1.ConditionFalse}, {v1alpha1.DriftLearning, metav1.ConditionFalse},
	} {
		var messages []string
		for i := range schedules {
			if schedules[i].Drift == level.drift {
				messages = append(messages, driftMessage(&schedules[i]))
			}
		}
		if messages != nil {
			return state{level.status, string(level.drift), strings.Join(messages, "; ")}
		}
	}
	return state{metav1.ConditionFalse, string(v1alpha1.DriftLearning), "no scheduled run has been conclusive yet"}
}

func driftMessage(s *v1alpha1.ScheduleState) string {
	return fmt.Sprintf("schedule %s: %s", s.Schedule, cmp.Or(s.Message, string(s.Drift)))
}

// judgeDrifting takes the gate's latest run too, if no schedule made it.
func judgeDrifting(schedules []v1alpha1.ScheduleState, unscheduled *v1alpha1.RunBrief) state {
	const moved = ": the judge scores the baseline's answers differently than before"
	for _, s := range schedules {
		if s.JudgeDrifting {
			return state{metav1.ConditionTrue, v1alpha1.ReasonJudgeMoved, "schedule " + s.Schedule + moved}
		}
	}
	if unscheduled != nil && unscheduled.JudgeDrifting {
		return state{metav1.ConditionTrue, v1alpha1.ReasonJudgeMoved, "run " + unscheduled.Run + moved}
	}
	return state{metav1.ConditionFalse, v1alpha1.ReasonJudgeSteady, "no check has found the judge to have moved"}
}

// notice is an Event to be.
type notice struct {
	warning         bool
	reason, message string
}

// driftNotices tells of each schedule whose drift, or whose judge, changed state.
func driftNotices(before, after []v1alpha1.ScheduleState) []notice {
	var notices []notice
	for i := range after {
		is, was := &after[i], v1alpha1.ScheduleState{}
		if j := indexOf(before, is.Schedule); j >= 0 {
			was = before[j]
		}
		switch {
		case is.Drift == was.Drift:
		case is.Drift == v1alpha1.DriftDrifting || is.Drift == v1alpha1.DriftUnconfirmed:
			notices = append(notices, notice{true, string(is.Drift), driftMessage(is)})
		case is.Drift == v1alpha1.DriftStable && (was.Drift == v1alpha1.DriftDrifting || was.Drift == v1alpha1.DriftUnconfirmed):
			notices = append(notices, notice{false, v1alpha1.ReasonRecovered, driftMessage(is)})
		}
		if is.JudgeDrifting != was.JudgeDrifting {
			judge := judgeDrifting(after[i:i+1], nil)
			notices = append(notices, notice{is.JudgeDrifting, judge.reason, judge.message})
		}
	}
	return notices
}
