package alert

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"

	"ragauge.dev/ragauge/api/v1alpha1"
)

// spendWarning is the share of a daily budget that raises an alert. Calls are reserved before they are made, so spending
// stops short of the cap itself.
const spendWarning = 0.8

// noSchedule labels the alerts about a canary or a one-off run. With no label at all, Grafana could give them the text of a
// schedule's alert, because it pairs series whose labels include one another.
const noSchedule = "(none)"

const judgeMoved = "The baseline's answers were judged afresh, and their scores moved"

// outages maps the reasons for which a run could not measure anything to their alerts.
var outages = map[string]kind{
	v1alpha1.ReasonTargetUnavailable: targetUnavailable,
	v1alpha1.ReasonTargetMismatch:    targetUnavailable,
	v1alpha1.ReasonJudgeUnavailable:  judgeUnavailable,
	v1alpha1.ReasonBaselineLost:      baselineLost,
}

// alerts gathers what fires at one moment.
type alerts struct {
	now  time.Time
	list []firing
}

// firing lists the alerts whose conditions hold.
func (s *snapshot) firing() []firing {
	a := &alerts{now: s.now}
	gates, ungated := s.watched()
	for _, gate := range gates {
		a.checkUnscheduledRun(gate)
		a.checkStaleness(gate)
		for _, schedule := range gate.schedules {
			a.checkSchedule(gate.subject(schedule.Name), schedule.state)
			a.checkFailure(gate.subject(schedule.Name), schedule.EvalSchedule)
			a.checkSpend(gate.subject(schedule.Name), schedule.EvalSchedule)
		}
	}
	for _, schedule := range ungated {
		about := subject{namespace: schedule.Namespace, schedule: schedule.Name}
		a.checkFailure(about, schedule)
		a.checkSpend(about, schedule)
	}
	if s.storeErr != nil {
		a.raise(storeUnavailable, subject{}, s.now, sentence(s.storeErr.Error()), "To see why: ragauge doctor")
	}
	return a.list
}

func (a *alerts) raise(k kind, about subject, since time.Time, sentences ...string) {
	sentences = slices.DeleteFunc(sentences, func(text string) bool { return text == "" })
	a.list = append(a.list, firing{kind: k, subject: about, since: since, description: strings.Join(sentences, " ")})
}

func (a *alerts) checkSchedule(about subject, state v1alpha1.ScheduleState) {
	a.checkOutage(about, state.Latest, scheduleField(about, "latest"))

	run, field := state.Conclusive, scheduleField(about, "conclusive")
	if state.Drift == v1alpha1.DriftUnconfirmed {
		run, field = state.Latest, scheduleField(about, "latest")
	}
	if run == nil {
		return
	}
	since := run.Time.Time
	if state.Since != nil {
		since = state.Since.Time
	}
	switch state.Drift {
	case v1alpha1.DriftDrifting:
		a.raiseFinding(drift, about, since, state.Message, run, field)
	case v1alpha1.DriftUnconfirmed:
		a.raiseFinding(driftUnconfirmed, about, since, state.Message, run, field)
	}
	if state.JudgeDrifting {
		a.raiseFinding(judgeDrift, about, run.Time.Time, judgeMoved, run, field)
	}
	// One cause, one alert: while quality is drifting, a broken floor is no further news.
	if last := state.Conclusive; state.Drift != v1alpha1.DriftDrifting && brokeRule(last) {
		a.raiseFinding(gateFailed, about, last.Time.Time, last.Message, last, scheduleField(about, "conclusive"))
	}
}

// checkUnscheduledRun looks at the gate's latest run if that was a canary or a one-off.
func (a *alerts) checkUnscheduledRun(gate watchedGate) {
	run, about := gate.Status.LatestUnscheduled(), gate.subject(noSchedule)
	if run == nil {
		return
	}
	a.checkOutage(about, run, "latest")
	if brokeRule(run) {
		a.raiseFinding(gateFailed, about, run.Time.Time, run.Message, run, "latest")
	}
	raisedBySchedule := slices.ContainsFunc(gate.Status.Schedules, func(state v1alpha1.ScheduleState) bool { return state.JudgeDrifting })
	if run.JudgeDrifting && !raisedBySchedule {
		a.raiseFinding(judgeDrift, about, run.Time.Time, judgeMoved, run, "latest")
	}
}

func brokeRule(run *v1alpha1.RunBrief) bool {
	return run != nil && run.Verdict == v1alpha1.VerdictFailed && run.Reason != v1alpha1.ReasonDrifting
}

// checkOutage leaves the run's message out: it may quote a reply, and alerts are read outside the namespace.
func (a *alerts) checkOutage(about subject, run *v1alpha1.RunBrief, field string) {
	if run == nil {
		return
	}
	if k, found := outages[run.Reason]; found {
		a.raise(k, about, run.Time.Time, measuredNothing(run), "To see why: "+statusCommand(about, field+".message"))
	}
}

// checkFailure covers whatever keeps a schedule from measuring and has no alert of its own, a missing gate included.
func (a *alerts) checkFailure(about subject, schedule *v1alpha1.EvalSchedule) {
	if schedule.Spec.Schedule == "" || schedule.Spec.Suspend {
		return
	}
	why := fmt.Sprintf("To see why: kubectl describe evalschedule %s -n %s", schedule.Name, schedule.Namespace)
	stalled, run := meta.FindStatusCondition(schedule.Status.Conditions, v1alpha1.ConditionStalled), schedule.Status.LastError
	if stalled != nil {
		a.raise(scheduleFailing, about, stalled.LastTransitionTime.Time, fmt.Sprintf("No run can be created: %s.", stalled.Reason), why)
	} else if run != nil && (about.gate == "" || outages[run.Reason] == kind{}) {
		a.raise(scheduleFailing, about, run.Time.Time, measuredNothing(run), why)
	}
}

func measuredNothing(run *v1alpha1.RunBrief) string {
	return fmt.Sprintf("The run that ended at %s measured nothing: %s.", stamp(run.Time.Time), run.Reason)
}

func (a *alerts) raiseFinding(k kind, about subject, since time.Time, finding string, run *v1alpha1.RunBrief, field string) {
	changed, cause := "", ""
	if run.Changed != "" {
		changed = sentence("Changed since the baseline: " + run.Changed)
	} else if k == drift || k == driftUnconfirmed {
		changed = "Revision, dataset and judge are those of the baseline."
	}
	if top := run.TopCause; top != nil && k != judgeDrift {
		cause = fmt.Sprintf("Top cause: %s (%s, %d cases).", top.Cause, top.Layer, top.Cases)
	}
	a.raise(k, about, since, sentence(finding), "Since "+stamp(since)+".", changed, cause,
		fmt.Sprintf(`To see why: ragauge report -n %s "$(%s)"`, about.namespace, statusCommand(about, field+".run")))
}

func (a *alerts) checkStaleness(gate watchedGate) {
	if gate.Spec.Drift == nil || gate.Spec.Drift.StaleAfter == nil {
		return
	}
	limit, scheduled := gate.Spec.Drift.StaleAfter.Duration, false
	check := func(schedule string, last time.Time, finding string) {
		if due := last.Add(limit); a.now.After(due) {
			a.raise(stale, gate.subject(schedule), due, finding, "To see why: kubectl get evalschedules,evalruns -n "+gate.Namespace)
		}
	}
	for _, schedule := range gate.schedules {
		if schedule.Spec.Schedule == "" {
			continue
		}
		scheduled = true
		last := slices.MaxFunc([]time.Time{gate.CreationTimestamp.Time, schedule.CreationTimestamp.Time}, time.Time.Compare)
		if run := schedule.state.Conclusive; run != nil {
			last = run.Time.Time
		}
		check(schedule.Name, last, fmt.Sprintf("No conclusive run since %s; staleAfter is %s.", stamp(last), limit))
	}
	if !scheduled {
		check("", gate.CreationTimestamp.Time, "The gate watches for drift, but no EvalSchedule with a schedule names it.")
	}
}

func (a *alerts) checkSpend(about subject, schedule *v1alpha1.EvalSchedule) {
	budget, spent := schedule.Spec.DailyBudget, spentToday(schedule, a.now)
	var finding string
	switch {
	case budget == nil || spent.Day == "":
		return
	case budget.MaxCost != nil && spent.Cost >= spendWarning**budget.MaxCost:
		finding = fmt.Sprintf("The judge's cost on %s (UTC) has reached 80%% of the daily budget of %g.", spent.Day, *budget.MaxCost)
	case budget.MaxTokens != nil && float64(spent.Tokens) >= spendWarning*float64(*budget.MaxTokens):
		finding = fmt.Sprintf("The judge's tokens on %s (UTC) have reached 80%% of the daily budget of %d.", spent.Day, *budget.MaxTokens)
	default:
		return
	}
	a.raise(dailySpend, about, a.now, finding, "To see why: kubectl get evalruns -o wide -n "+about.namespace)
}

// statusCommand prints one field of the gate's status. Alerts look a run's name up this way, so that no series carries one.
func statusCommand(about subject, field string) string {
	return fmt.Sprintf("kubectl get qualitygate %s -n %s -o jsonpath='{.status.%s}'", about.gate, about.namespace, field)
}

func scheduleField(about subject, field string) string {
	return fmt.Sprintf(`schedules[?(@.schedule=="%s")].%s`, about.schedule, field)
}

func sentence(text string) string {
	if text == "" {
		return ""
	}
	return strings.TrimSuffix(text, ".") + "."
}

func stamp(t time.Time) string { return t.UTC().Format("2006-01-02 15:04 UTC") }
