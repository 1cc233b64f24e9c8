package engine_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"ragauge.dev/ragauge/api/v1alpha1"
	"ragauge.dev/ragauge/internal/engine"
	"ragauge.dev/ragauge/internal/testkit/standin"
)

var faithfulnessHolds = withRules(v1alpha1.Rule{Metric: "faithfulness", MaxDrop: new(0.05)})

func TestFirstRunInAClusterFoundsTheBaselineOnTheWholeSet(t *testing.T) {
	w := newWorld(t, true, standin.Options{})
	set := w.dataset("support", 200, "")
	first := w.run(w.request("first", set, faithfulnessHolds, withSample(100)))
	w.expect(first, v1alpha1.VerdictPassed, v1alpha1.ReasonPassed)
	if baselines := w.state("release").Baselines; first.Cases.Total != 200 || len(baselines) != 1 || baselines[0].Run != "first" {
		t.Fatalf("cases %+v, baselines %+v", first.Cases, baselines)
	}
	w.badEvery.Store(4)
	worse := w.run(w.request("worse", set, faithfulnessHolds, withSample(100)))
	w.expect(worse, v1alpha1.VerdictFailed, v1alpha1.ReasonRuleBroken)
	if worse.JudgeDrifting || worse.Provenance.Baseline != "first" || len(worse.Rules[0].Worse) == 0 {
		t.Errorf("the failed run is %+v", worse)
	}
}

func TestOnALaptopMaxDropNeedsABaselineToBeSet(t *testing.T) {
	w := newWorld(t, false, standin.Options{})
	set := w.dataset("support", 120, "")
	w.expect(w.run(w.request("first", set, faithfulnessHolds)), v1alpha1.VerdictInconclusive, v1alpha1.ReasonUndecided)
	if err := w.scope.SetBaseline(t.Context(), "first", "looks right"); err != nil {
		t.Fatal(err)
	}
	w.expect(w.run(w.request("second", set, faithfulnessHolds)), v1alpha1.VerdictPassed, v1alpha1.ReasonPassed)
}

func TestALostBaselineIsNeverFoundedAnew(t *testing.T) {
	w := newWorld(t, true, standin.Options{})
	ended := w.run(w.request("after-loss", w.dataset("support", 120, ""), faithfulnessHolds, func(r *engine.Request) {
		r.Gate.Recorded = []v1alpha1.BaselineStatus{{Dataset: "support", Run: "last-year"}}
	}))
	w.expect(ended, v1alpha1.VerdictInconclusive, v1alpha1.ReasonBaselineLost)
	if baselines := w.state("release").Baselines; len(baselines) != 0 {
		t.Errorf("baselines are %+v", baselines)
	}
}

func TestAnotherJudgeScoresTheBaselinesAnswersAgain(t *testing.T) {
	w := newWorld(t, true, standin.Options{})
	set := w.dataset("support", 120, "")
	w.run(w.request("first", set, faithfulnessHolds))
	// The new judge supports nothing, so held against the old judge's scores the run would fail.
	w.judge.SetStrictness(2)
	ended := w.run(w.request("second", set, faithfulnessHolds, func(r *engine.Request) { r.Spec.Judge.Name = "stricter" }))
	w.expect(ended, v1alpha1.VerdictPassed, v1alpha1.ReasonPassed)
	if rule := ended.Rules[0]; *rule.Baseline != 0 || *rule.Value != 0 || w.asked.Load() != 240 {
		t.Errorf("rule %+v after %d questions", rule, w.asked.Load())
	}
}

func TestAJudgeThatMovedIsBlamedInsteadOfTheSystem(t *testing.T) {
	w := newWorld(t, true, standin.Options{})
	set := w.dataset("support", 120, "")
	w.run(w.request("night-1", set, watching("faithfulness")))
	// With the cache gone, the same answers meet a judge that now supports nothing.
	w.run(w.request("scratch", set, withoutJudge))
	if err := w.scope.EraseRun(t.Context(), "scratch"); err != nil {
		t.Fatal(err)
	}
	w.judge.SetStrictness(2)
	ended := w.run(w.request("night-2", set, watching("faithfulness")))
	w.expect(ended, v1alpha1.VerdictPassed, v1alpha1.ReasonPassed)
	if series := w.state("production").Schedules[0]; !ended.JudgeDrifting || !series.JudgeDrifting || series.Drift != v1alpha1.DriftStable {
		t.Fatalf("the run is %+v and the series %+v", ended, series)
	}

	// The judge moves back. What it said meanwhile must not come out of the cache.
	w.judge.SetStrictness(standin.DefaultStrictness)
	ended = w.run(w.request("night-3", set, watching("faithfulness")))
	if series := w.state("production").Schedules[0]; series.JudgeDrifting || *ended.Rules[len(ended.Rules)-1].Value != 1 {
		t.Errorf("the run is %+v and the series %+v", ended, series)
	}
}

func TestDriftFiresHoldsThroughAnOutageAndRecovers(t *testing.T) {
	w := newWorld(t, true, standin.Options{})
	set := w.dataset("blind", 400, v1alpha1.TierBlind)
	down := func(r *engine.Request) { r.Spec.Target.HTTP.URL = w.judgeURL + "/nothing" }
	oneOff := func(r *engine.Request) { r.Series = "" }
	usual := func(*engine.Request) {}
	for night, step := range []struct {
		badEvery int64
		change   func(*engine.Request)
		want     v1alpha1.Drift
	}{
		{0, usual, v1alpha1.DriftLearning},
		{0, usual, v1alpha1.DriftStable},
		{3, oneOff, v1alpha1.DriftStable},
		{3, usual, v1alpha1.DriftDrifting},
		{0, down, v1alpha1.DriftDrifting},
		{0, oneOff, v1alpha1.DriftDrifting},
		{0, usual, v1alpha1.DriftStable},
	} {
		w.badEvery.Store(step.badEvery)
		ended := w.run(w.request(fmt.Sprint("night-", night), set, withoutJudge, withSample(100), watching("hit@5"), step.change))
		w.close() // a restart changes nothing
		w.open()
		if got := w.state("production").Schedules[0].Drift; got != step.want {
			t.Fatalf("night %d: drift is %s, want %s; the run says %s", night, got, step.want, ended.Message)
		}
		for _, rule := range ended.Rules {
			if len(rule.Worse) > 0 {
				t.Errorf("night %d names blind cases: %v", night, rule.Worse)
			}
		}
	}
}

func TestEditingTheGateDecidesAgainFromStoredScores(t *testing.T) {
	w := newWorld(t, true, standin.Options{})
	w.badEvery.Store(4)
	request := w.request("release", w.dataset("support", 120, ""), withoutJudge, withRules(v1alpha1.Rule{Metric: "hit@5", Min: new(0.9)}))
	w.expect(w.run(request), v1alpha1.VerdictFailed, v1alpha1.ReasonRuleBroken)

	withRules(v1alpha1.Rule{Metric: "hit@5", Min: new(0.75)})(&request)
	again := w.start(request).Result()
	w.expect(again, v1alpha1.VerdictPassed, v1alpha1.ReasonPassed)
	if again.Cases.Scored != 120 || w.asked.Load() != 120 {
		t.Errorf("cases %+v after %d questions", again.Cases, w.asked.Load())
	}
	withRules(v1alpha1.Rule{Metric: "hit@5", Min: new(0.99)})(&request)
	w.expect(w.start(request).Result(), v1alpha1.VerdictPassed, v1alpha1.ReasonPassed)
}

func TestACategoryRuleTopsUpTheSampleWithoutSkewingTheRest(t *testing.T) {
	w := newWorld(t, true, standin.Options{})
	w.badEvery.Store(7) // exactly the billing cases
	ended := w.run(w.request("billing", w.dataset("support", 1400, ""), withoutJudge, withSample(100),
		withRules(v1alpha1.Rule{Metric: "hit@5", Category: "billing", Min: new(0.5)})))
	w.expect(ended, v1alpha1.VerdictFailed, v1alpha1.ReasonRuleBroken)
	if rule, overall := ended.Rules[0], ended.Metrics[0]; rule.Cases < 20 || overall.Cases != 100 || ended.Cases.Total <= 100 || ended.Cases.Total > 200 {
		t.Errorf("the rule has %d cases, the metric %d, the run %+v", rule.Cases, overall.Cases, ended.Cases)
	}
}

func TestASampledRunCanBeTheBaseline(t *testing.T) {
	w := newWorld(t, false, standin.Options{})
	set := w.dataset("support", 600, "")
	w.run(w.request("first", set, withoutJudge, withSample(200), withRules(v1alpha1.Rule{Metric: "hit@5", Min: new(0.5)})))
	if err := w.scope.SetBaseline(t.Context(), "first", "looks right"); err != nil {
		t.Fatal(err)
	}
	ended := w.run(w.request("second", set, withoutJudge, withSample(200), withRules(v1alpha1.Rule{Metric: "hit@5", MaxDrop: new(0.05)})))
	if hit := ended.Metrics[0]; ended.Cases.Total != 450 || ended.Cases.Available != 600 || hit.Baseline == nil || *hit.Baseline != 1 {
		t.Errorf("cases %+v, metric %+v", ended.Cases, hit)
	}
}

func TestTheJudgeRestsWhileASampleProvesItsErrorRate(t *testing.T) {
	w := newWorld(t, false, standin.Options{})
	request := w.request("release", w.dataset("support", 1000, ""), withSample(200), withRules(v1alpha1.Rule{Metric: "faithfulness", Min: new(0.8)}))
	ended := w.run(request)
	w.expect(ended, v1alpha1.VerdictPassed, v1alpha1.ReasonPassed)
	if judged := w.judge.Stats().Calls; w.asked.Load() != 450 || judged != 2*200 || ended.Rules[0].Cases != 200 || ended.Rules[1].Cases != 450 {
		t.Errorf("%d questions and %d judge calls for %+v", w.asked.Load(), judged, ended.Rules)
	}
	if !slices.Contains(ended.Notes, "the judge's rules were settled on 200 cases; the other 250 served rules that need no judge") {
		t.Errorf("notes %q", ended.Notes)
	}

	capped := w.request("capped", request.Dataset, withRules(), func(r *engine.Request) { r.Spec.Sample = &v1alpha1.Sample{Size: 200, Max: 200} })
	if w.expect(w.run(capped), v1alpha1.VerdictInconclusive, v1alpha1.ReasonGateUnsatisfiable); w.asked.Load() != 450 {
		t.Error("a run that could never pass asked the target")
	}
}

func TestOnlyAFileWithNoErrorNeedsNoProofOfItsErrorRate(t *testing.T) {
	w := newWorld(t, false, standin.Options{})
	for name, last := range map[string]string{"clean": "", "erring": `{"case_id":"e","query":"Last?","reference_ids":["d"],"error":"down"}`} {
		var file strings.Builder
		for i := range 999 {
			fmt.Fprintf(&file, `{"case_id":"c%d","query":"Route %[1]d?","reference_ids":["d"],"retrieved_ids":["d"]}`+"\n", i)
		}
		ended := w.run(w.request(name, w.put(name, file.String()+last, ""), withoutJudge, withRules(), withSample(200), func(r *engine.Request) { r.Spec.Target = nil }))
		if w.expect(ended, v1alpha1.VerdictPassed, v1alpha1.ReasonPassed); (ended.Cases.Total == 200) != (last == "") {
			t.Errorf("%s: %+v", name, ended.Cases)
		}
	}
}
