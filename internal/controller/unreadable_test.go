package controller

import (
	"testing"

	"ragauge.dev/ragauge/api/v1alpha1"
)

func TestAnObjectThatDoesNotDecodeStopsOnlyItself(t *testing.T) {
	const misspelt = `pod: {affinity: {nodeAfinity: {}}}`
	c := newCluster(t)
	c.create("EvalDataset", "logs", `spec: {source: {http: {url: "http://files.invalid"}}, %s}`, misspelt)
	c.create("EvalRun", "misspelt", `spec: {datasetRef: {name: cases}, metrics: [hit@1], %s}`, misspelt)
	c.create("EvalSchedule", "nightly", `spec: {schedule: "@every 1s", runTemplate: {spec: {datasetRef: {name: cases}, %s}}}`, misspelt)
	c.create("EvalRun", "templated", `spec: {templateRef: {name: nightly}}`)
	// The watches may have brought them, and now the lists do.
	c.restart()

	c.createDataset("cases", 30, 30)
	c.create("EvalRun", "search", plainRun)
	wantEnding(t, c.work("search"), v1alpha1.VerdictPassed, v1alpha1.ReasonPassed)

	c.dataset("logs", v1alpha1.ReasonInvalidSpec)
	wantIn(t, c.run("misspelt", v1alpha1.PhasePending, v1alpha1.ReasonInvalidSpec).Status.Message, "spec.pod.affinity.nodeAfinity cannot be read")
	wantIn(t, c.run("templated", v1alpha1.PhasePending, v1alpha1.ReasonInvalidSpec).Status.Message, `EvalSchedule "nightly": spec.runTemplate.spec.pod`)
	schedule := await(c, "nightly", func(s *v1alpha1.EvalSchedule) bool { return says(s, &s.Status.Observed, v1alpha1.ReasonInvalidSpec) })
	if schedule.Status.LastScheduleTime != nil {
		t.Errorf("the schedule started a run: %+v", schedule.Status)
	}

	c.edit("EvalRun", "misspelt", `spec: {pod: null}`)
	wantEnding(t, c.work("misspelt"), v1alpha1.VerdictPassed, v1alpha1.ReasonPassed)

	c.edit("EvalRun", "search", `spec: {%s}`, misspelt)
	if edited := c.run("search", v1alpha1.PhasePending, v1alpha1.ReasonInvalidSpec); edited.Status.Verdict != "" {
		t.Errorf("a pass stands for an edit that cannot be read: %+v", edited.Status)
	}
}

// Today's schema refuses this gate, and an older one may have stored it.
func TestAGateThatDoesNotDecodePassesNothingAndKeepsItsDrift(t *testing.T) {
	s := newScene(t)
	s.seen.gate = parse[v1alpha1.QualityGate](t, `{metadata: {name: release}, spec: {drift: {staleAfter: 2d, rules: [{metric: mrr, maxDrop: 0.1}]}}}`)
	if got := s.decide().describe(); got != "1 Pending GateNotReady" {
		t.Errorf("the run is %s", got)
	}
	status := decideGate(s.seen.gate, &gateView{
		schedules: map[string]*v1alpha1.RunBrief{"nightly": nil},
		stored:    v1alpha1.GateState{Schedules: []v1alpha1.ScheduleState{{Schedule: "nightly", Drift: v1alpha1.DriftDrifting}}},
	}, noon)
	state := condition(&status.Observed, v1alpha1.ConditionStalled)
	if wantIn(t, state.Message, "spec.drift.staleAfter"); state.Reason != v1alpha1.ReasonInvalidSpec || status.Schedules[0].Drift != v1alpha1.DriftDrifting {
		t.Errorf("got %+v", status)
	}
}
