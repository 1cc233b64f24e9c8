package controller

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"ragauge.dev/ragauge/api/v1alpha1"
	"ragauge.dev/ragauge/internal/jobs"
	cron "ragauge.dev/ragauge/internal/schedule"
	"ragauge.dev/ragauge/internal/target"
)

// schedulePlan is a schedule's next status, and what to do for it.
type schedulePlan struct {
	status *v1alpha1.EvalScheduleStatus
	state  state
	// create is the run of the slot that is due, and replace the runs that make way for it.
	create  *v1alpha1.EvalRun
	replace []*v1alpha1.EvalRun
	// prune is deleted only once the status is written.
	prune     []*v1alpha1.EvalRun
	wakeAfter time.Duration
}

// decideSchedule takes the schedule's own runs.
func decideSchedule(schedule *v1alpha1.EvalSchedule, runs []v1alpha1.EvalRun, now time.Time) *schedulePlan {
	plan := &schedulePlan{status: schedule.Status.DeepCopy()}
	active := plan.reviewRuns(schedule, runs)
	plan.status.NextScheduleTime = nil
	spec := &schedule.Spec

	var slots *cron.Schedule
	var err error
	if spec.Schedule != "" {
		slots, err = cron.Parse(spec.Schedule, spec.TimeZone)
	}
	if asked := spec.RunTemplate.Spec.Target; err == nil && asked.Asked() {
		err = target.Validate(asked)
	}
	switch {
	case schedule.Unreadable() != nil:
		plan.state = stalled(v1alpha1.ReasonInvalidSpec, "%v", schedule.Unreadable())
	case err != nil:
		plan.state = stalled(v1alpha1.ReasonInvalidSchedule, "%v", err)
	case slots == nil:
		plan.state = ready(v1alpha1.ReasonOnDemand, "a template, for runs that name it in templateRef")
	case spec.Suspend:
		plan.state = ready(v1alpha1.ReasonSuspended, "no slot starts while the schedule is suspended")
	default:
		plan.planSlot(schedule, slots, active, now)
	}
	return plan
}

func (p *schedulePlan) planSlot(schedule *v1alpha1.EvalSchedule, slots *cron.Schedule, active []*v1alpha1.EvalRun, now time.Time) {
	spec, since := &schedule.Spec, schedule.CreationTimestamp.Time
	if p.status.LastScheduleTime != nil {
		since = p.status.LastScheduleTime.Time
	}
	due, next := slots.Slots(since, now)
	if !next.IsZero() {
		p.status.NextScheduleTime, p.wakeAfter = &metav1.Time{Time: next}, next.Sub(now)
	}
	p.state = ready(v1alpha1.ReasonScheduled, "a run is created at each slot")
	switch slot := due.UTC().Format(time.RFC3339); {
	case due.IsZero():
	case spec.StartingDeadlineSeconds != nil && now.Sub(due).Seconds() > float64(*spec.StartingDeadlineSeconds):
		p.state = ready(v1alpha1.ReasonSlotMissed, "the slot of %s could not start within startingDeadlineSeconds", slot)
	case len(active) > 0 && spec.ConcurrencyPolicy == v1alpha1.ConcurrencyForbid:
		p.state = ready(v1alpha1.ReasonSlotPostponed, "the slot of %s waits for run %s to end", slot, active[0].Name)
	default:
		p.create = scheduledRun(schedule, due)
		if spec.ConcurrencyPolicy == v1alpha1.ConcurrencyReplace {
			p.replace = active
		}
	}
}

// started records that the planned run now exists.
func (p *schedulePlan) started() {
	if p.replace != nil {
		p.status.Active = nil
	}
	p.status.Active, p.status.LastScheduleTime = append(p.status.Active, p.create.Name), &metav1.Time{Time: slotOf(p.create)}
}

// reviewRuns notes what has started and ended, picks the runs to prune, and returns those that have not ended.
func (p *schedulePlan) reviewRuns(schedule *v1alpha1.EvalSchedule, runs []v1alpha1.EvalRun) (active []*v1alpha1.EvalRun) {
	slices.SortFunc(runs, func(a, b v1alpha1.EvalRun) int { return slotOf(&a).Compare(slotOf(&b)) })
	var passed, others []*v1alpha1.EvalRun
	status, last := p.status, &schedule.Status
	status.Active = nil
	for i := range runs {
		run := &runs[i]
		// The operator may have stopped between creating a run and recording it.
		unrecorded := status.LastScheduleTime == nil || slotOf(run).After(status.LastScheduleTime.Time)
		if unrecorded {
			status.LastScheduleTime = &metav1.Time{Time: slotOf(run)}
		}
		switch {
		case run.DeletionTimestamp != nil:
			continue
		case !run.Status.Phase.Ended() || run.Status.ObservedGeneration != run.Generation:
			active, status.Active = append(active, run), append(status.Active, run.Name)
			continue
		case run.Status.Verdict == v1alpha1.VerdictPassed:
			passed = append(passed, run)
		default:
			others = append(others, run)
		}
		// An older run that outlived a pruned one does not become the last again.
		if unrecorded || run.Name == last.LastRun || slices.Contains(last.Active, run.Name) {
			status.LastRun, status.LastVerdict, status.LastError = run.Name, run.Status.Verdict, errorOf(run)
		}
	}
	p.prune = slices.Concat(beyond(passed, schedule.Spec.SuccessfulRunsHistoryLimit), beyond(others, schedule.Spec.FailedRunsHistoryLimit))
	return active
}

// errorOf is nil unless a run has ended in Error.
func errorOf(run *v1alpha1.EvalRun) *v1alpha1.RunBrief {
	s := &run.Status
	if s.Phase != v1alpha1.PhaseError {
		return nil
	}
	return &v1alpha1.RunBrief{
		Run: run.Name, Verdict: s.Verdict, Reason: s.Reason, Message: s.Message, Revision: s.Provenance.Revision,
		Time: *cmp.Or(s.Provenance.EndedAt, &run.CreationTimestamp),
	}
}

func beyond(oldestFirst []*v1alpha1.EvalRun, limit *int32) []*v1alpha1.EvalRun {
	if limit == nil {
		return nil
	}
	return oldestFirst[:max(0, len(oldestFirst)-int(*limit))]
}

func slotOf(run *v1alpha1.EvalRun) time.Time {
	slot, err := time.Parse(time.RFC3339, run.Annotations[v1alpha1.AnnotationSlot])
	if err != nil {
		return run.CreationTimestamp.Time
	}
	return slot
}

// scheduledRun is named after its slot, so that creating it twice makes one run.
func scheduledRun(schedule *v1alpha1.EvalSchedule, slot time.Time) *v1alpha1.EvalRun {
	const maxPrefix = 230
	prefix, suffix := schedule.Name, strconv.FormatInt(slot.Unix()/60, 10)
	if len(prefix) > maxPrefix {
		prefix = strings.TrimRight(prefix[:maxPrefix-11], "-.") + "-" + hashOf(prefix)
	}
	if slot.Second() != 0 {
		suffix += fmt.Sprintf("s%02d", slot.Second())
	}
	template := schedule.Spec.RunTemplate.DeepCopy()
	run := &v1alpha1.EvalRun{
		ObjectMeta: metav1.ObjectMeta{
			Name: prefix + "-" + suffix, Namespace: schedule.Namespace, OwnerReferences: jobs.OwnedBy(schedule, "EvalSchedule"),
			Labels: template.Metadata.Labels, Annotations: template.Metadata.Annotations,
		},
		Spec: v1alpha1.EvalRunSpec{RunSpec: template.Spec},
	}
	metav1.SetMetaDataAnnotation(&run.ObjectMeta, v1alpha1.AnnotationSlot, slot.UTC().Format(time.RFC3339))
	return run
}
