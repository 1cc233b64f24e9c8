package controller

import (
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"ragauge.dev/ragauge/api/v1alpha1"
)

// nextRun lets a suspended schedule start one run, and works it off.
func (c *cluster) nextRun(schedule string) *v1alpha1.EvalRun {
	c.Helper()
	c.edit("EvalSchedule", schedule, `spec: {suspend: false}`)
	name := await(c, schedule, func(s *v1alpha1.EvalSchedule) bool { return len(s.Status.Active) == 1 }).Status.Active[0]
	c.edit("EvalSchedule", schedule, `spec: {suspend: true}`)
	// Were the run to end before the operator has seen that, the next slot would start.
	await(c, schedule, func(s *v1alpha1.EvalSchedule) bool { return says(s, &s.Status.Observed, v1alpha1.ReasonSuspended) })
	run := c.work(name)
	await(c, schedule, func(s *v1alpha1.EvalSchedule) bool {
		return s.Status.LastRun == name && s.Status.LastVerdict == run.Status.Verdict
	})
	return run
}

func (c *cluster) drift(gate string, want v1alpha1.Drift) *v1alpha1.QualityGate {
	c.Helper()
	return await(c, gate, func(g *v1alpha1.QualityGate) bool {
		return condition(&g.Status.Observed, v1alpha1.ConditionDrifting).Reason == string(want)
	})
}

func TestScheduledRunsDriftAndRecover(t *testing.T) {
	c := newCluster(t)
	score := func(hits int) { c.edit("ConfigMap", "cases", `data: {cases.jsonl: %q}`, recorded(120, hits)) }
	c.createDataset("cases", 120, 110)
	c.create("QualityGate", "release", `spec: {drift: {rules: [{metric: hit@1, maxDrop: 0.05}]}}`)
	c.create("EvalSchedule", "nightly", `spec: {schedule: "@every 1s", suspend: true, successfulRunsHistoryLimit: 1, runTemplate: {%s}}`, gatedRun)
	first := c.nextRun("nightly")

	score(50)
	c.create("EvalRun", "canary", `spec: {templateRef: {name: nightly}}`)
	c.work("canary")
	gate := await(c, "release", func(g *v1alpha1.QualityGate) bool { return g.Status.Latest != nil && g.Status.Latest.Run == "canary" })
	if s := gate.Status.Schedules; len(s) != 1 || s[0].Latest.Run != first.Name {
		t.Fatalf("a run from the template moved the series: %+v", s)
	}

	wantEnding(t, c.nextRun("nightly"), v1alpha1.VerdictFailed, v1alpha1.ReasonDrifting)
	c.drift("release", v1alpha1.DriftDrifting)
	c.awaitEvent("release", v1alpha1.ReasonDrifting)
	score(110)
	c.nextRun("nightly")
	c.drift("release", v1alpha1.DriftStable)
	c.awaitEvent("release", v1alpha1.ReasonRecovered)
	c.eventually(func() error {
		run, err := find[v1alpha1.EvalRun](t.Context(), c.kube, first.Namespace, first.Name)
		must(t, err)
		return errorIf(run != nil, "the first run was not pruned")
	})

	score(50)
	c.nextRun("nightly")
	c.drift("release", v1alpha1.DriftDrifting)
	c.loseStore()
	gate = c.gate("release", v1alpha1.ReasonBaselineLost)
	if condition(&gate.Status.Observed, v1alpha1.ConditionDrifting).Status != metav1.ConditionTrue {
		t.Errorf("a lost store looks like a recovery: %+v", gate.Status)
	}
	fresh := c.nextRun("nightly")
	wantEnding(t, fresh, v1alpha1.VerdictInconclusive, v1alpha1.ReasonBaselineLost)
	must(t, c.scope().SetBaseline(t.Context(), fresh.Name, "accepted"))
	c.gate("release", v1alpha1.ReasonWatching)

	c.delete("EvalSchedule", "nightly")
	await(c, "release", func(g *v1alpha1.QualityGate) bool { return len(g.Status.Schedules) == 0 })
}

func TestAScheduledRunThatCannotStartShowsOnItsScheduleAndGate(t *testing.T) {
	c := newCluster(t, impatient)
	passing := func(reason string) *v1alpha1.QualityGate {
		t.Helper()
		return await(c, "release", func(g *v1alpha1.QualityGate) bool {
			return condition(&g.Status.Observed, v1alpha1.ConditionPassing).Reason == reason
		})
	}
	c.create("EvalSchedule", "nightly", `spec: {schedule: "@every 1s", runTemplate: {%s}}`, gatedRun)
	await(c, "nightly", func(s *v1alpha1.EvalSchedule) bool {
		return s.Status.LastError != nil && s.Status.LastError.Reason == v1alpha1.ReasonGateNotFound
	})
	c.create("QualityGate", "release", floor, 0.8)
	if s := passing(v1alpha1.ReasonDatasetNotFound).Status.Schedules; len(s) != 1 || s[0].Latest.Reason != v1alpha1.ReasonDatasetNotFound {
		t.Errorf("got %+v", s)
	}

	c.createDataset("cases", 30, 30)
	c.work(await(c, "nightly", func(s *v1alpha1.EvalSchedule) bool {
		if len(s.Status.Active) == 0 {
			return false
		}
		run, err := find[v1alpha1.EvalRun](t.Context(), c.kube, s.Namespace, s.Status.Active[0])
		return err == nil && run != nil && run.Status.Reason == v1alpha1.ReasonStarting
	}).Status.Active[0])
	passing(v1alpha1.ReasonPassed)
	await(c, "nightly", func(s *v1alpha1.EvalSchedule) bool { return s.Status.LastError == nil })
}

func TestRunsWaitForAValidGateAndItsPinnedBaseline(t *testing.T) {
	c := newCluster(t)
	c.createDataset("cases", 120, 110)
	c.create("QualityGate", "release", `spec: {baseline: {run: golden}, rules: [{metric: hit@1, min: 80}]}`)
	c.gate("release", v1alpha1.ReasonInvalidGate)
	c.edit("QualityGate", "release", `spec: {rules: [{metric: hit@1, maxDrop: 0.05}]}`)
	c.create("EvalRun", "next", gatedRun)
	c.gate("release", v1alpha1.ReasonBaselineNotPinned)
	c.run("next", v1alpha1.PhasePending, v1alpha1.ReasonGateNotReady)

	c.create("EvalRun", "golden", gatedRun)
	c.work("golden")
	if baseline := c.work("next").Status.Provenance.Baseline; baseline != "golden" {
		t.Errorf("compared with %q", baseline)
	}
}

func TestAJudgeThatMovedShowsOnTheGateWhicheverRunFoundIt(t *testing.T) {
	found := &v1alpha1.RunBrief{Run: "finder", JudgeDrifting: true}
	for name, test := range map[string]struct {
		stored v1alpha1.GateState
		want   metav1.ConditionStatus
	}{
		"a canary":   {v1alpha1.GateState{Latest: found}, metav1.ConditionTrue},
		"a schedule": {v1alpha1.GateState{Schedules: []v1alpha1.ScheduleState{{Schedule: "nightly", JudgeDrifting: true}}}, metav1.ConditionTrue},
		"a schedule that has a new baseline since": {
			v1alpha1.GateState{Latest: found, Schedules: []v1alpha1.ScheduleState{{Schedule: "nightly", Latest: found}}}, metav1.ConditionFalse,
		},
	} {
		status := decideGate(&v1alpha1.QualityGate{}, &gateView{stored: test.stored, schedules: map[string]*v1alpha1.RunBrief{"nightly": nil}}, noon)
		if got := condition(&status.Observed, v1alpha1.ConditionJudgeDrifting); got.Status != test.want {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}
