package gate

import (
	"strings"
	"testing"

	"ragauge.dev/ragauge/api/v1alpha1"
	"ragauge.dev/ragauge/internal/metric"
)

const (
	learning    = v1alpha1.DriftLearning
	stable      = v1alpha1.DriftStable
	unconfirmed = v1alpha1.DriftUnconfirmed
	drifting    = v1alpha1.DriftDrifting
)

// series carries a Watch from run to run, as the store does.
type series struct {
	spec   v1alpha1.QualityGateSpec
	sample *v1alpha1.Sample
	watch  Watch
}

func watching(sample *v1alpha1.Sample, rules ...rule) *series {
	return &series{spec: v1alpha1.QualityGateSpec{Drift: &v1alpha1.DriftSpec{Rules: rules}}, sample: sample}
}

func (s *series) run(r run) (Decision, Reach) {
	watch := s.watch
	// A capped sample could not prove a target's error rate, so its answers are on file.
	decision, reach := follow(Input{Spec: &s.spec, Sample: s.sample, Scores: r.Table, Watch: &watch, Errorless: s.sample != nil && s.sample.Max > 0})
	if decision.MovesDrift {
		s.watch.Before, s.watch.Memory = decision.Drift, decision.Memory
		if s.watch.Baseline == nil {
			s.watch.Baseline = r.baseline()
		}
	}
	return decision, reach
}

// lower is a set of 1,000 cases that scores so many points under 0.90, evenly along its order.
func lower(points int) run {
	return scores(faith, 1000, func(i int) float64 {
		if place := i * 37 % 100; place < 10+points {
			return 0
		}
		return 1
	})
}

type night struct {
	run     run
	drift   v1alpha1.Drift
	verdict v1alpha1.Verdict
	// still says that the run must not move the series.
	still bool
	// cases is checked unless it is 0.
	cases int
}

func TestDrift(t *testing.T) {
	sample, capped := &v1alpha1.Sample{Size: 200}, &v1alpha1.Sample{Size: 200, Max: 200}
	first := night{run: lower(0), drift: learning, verdict: passed, cases: 1000}
	alert := night{run: lower(20), drift: drifting, verdict: failed, cases: 200}
	small := func(good int) run { return hits(faith, good, 100) }
	for _, test := range []struct {
		name   string
		sample *v1alpha1.Sample
		nights []night
	}{
		{"a quiet night stops at its sample", sample, []night{first, {run: lower(2), drift: stable, verdict: passed, cases: 200}}},
		{"a suspicious one goes on before it fires", sample, []night{first, {run: lower(6), drift: drifting, verdict: failed, cases: 1000}}},
		{"slow decline adds up against the fixed baseline", sample, []night{
			first, {run: lower(2), drift: stable, verdict: passed}, {run: lower(4), drift: stable, verdict: passed},
			{run: lower(5), drift: stable, verdict: passed}, {run: lower(6), drift: drifting, verdict: failed},
		}},
		{"recovery needs under half of the threshold", sample, []night{
			first, alert, {run: lower(4), drift: drifting, verdict: failed}, {run: lower(3), drift: drifting, verdict: failed},
			{run: lower(2), drift: stable, verdict: passed}, {run: lower(4), drift: stable, verdict: passed},
		}},
		{"a sample that cannot go on is unconfirmed, until it has said the same three times", capped, []night{
			first, {run: lower(7), drift: unconfirmed, verdict: inconclusive}, {run: lower(0), drift: stable, verdict: passed},
			{run: lower(7), drift: unconfirmed, verdict: inconclusive}, {run: lower(7), drift: unconfirmed, verdict: inconclusive},
			{run: lower(7), drift: drifting, verdict: failed},
		}},
		{"and recovers the same way", capped, []night{
			first, alert, {run: lower(1), drift: drifting, verdict: failed}, {run: lower(1), drift: drifting, verdict: failed},
			{run: lower(1), drift: stable, verdict: passed},
		}},
		{"a small set needs more than a few cases", nil, []night{
			{run: small(90), drift: learning, verdict: passed}, {run: small(83), drift: unconfirmed, verdict: inconclusive},
			{run: small(75), drift: drifting, verdict: failed}, {run: small(90), drift: stable, verdict: passed},
		}},
		{"an outage is neither drift nor recovery", sample, []night{
			first, {run: lower(0), drift: stable, verdict: passed},
			{run: lower(0).down(0, 90), drift: stable, verdict: failed, still: true},
			{run: lower(0).state(0, 1000, metric.Failed), drift: stable, verdict: inconclusive, still: true},
			alert,
			{run: lower(0).state(0, 90, metric.Failed), drift: drifting, verdict: inconclusive, still: true},
			{run: lower(20).down(0, 1000), drift: drifting, verdict: failed, still: true},
		}},
		{"nor does it become the baseline", sample, []night{
			{run: lower(0).state(0, 100, metric.Failed), drift: learning, verdict: inconclusive, still: true}, first,
		}},
	} {
		t.Run(test.name, func(t *testing.T) {
			s := watching(test.sample, maxDrop(faith, 0.05))
			for i, want := range test.nights {
				got, reach := s.run(want.run)
				if got.Drift != want.drift || got.Verdict != want.verdict || got.MovesDrift == want.still || want.cases > 0 && reach.OfJudge().All != want.cases {
					t.Fatalf("night %d: %s, %s, moves %v, on %d cases (%s); want %s, %s",
						i+1, got.Drift, got.Verdict, got.MovesDrift, reach.All, got.Message, want.drift, want.verdict)
				}
			}
		})
	}
}

func TestDriftHasItsOwnReason(t *testing.T) {
	s := watching(nil, maxDrop(faith, 0.05))
	s.run(lower(0))
	got, _ := s.run(lower(10))
	if got.Reason != v1alpha1.ReasonDrifting || got.Blamed == nil || !strings.Contains(got.DriftMessage, "from 0.90 to 0.80") || !got.Rules[1].Drift {
		t.Errorf("%s: %s; blames the judge: %v", got.Reason, got.DriftMessage, got.Blamed)
	}
	s.spec.Rules = []rule{atLeast(faith, 0.85)}
	if got, _ = s.run(lower(10)); got.Reason != v1alpha1.ReasonRuleBroken || got.Drift != drifting {
		t.Errorf("with a broken floor too: %s, %s", got.Reason, got.Drift)
	}
}

func TestDriftMemory(t *testing.T) {
	drifted := func() *series {
		s := watching(nil, maxDrop(faith, 0.05))
		s.run(lower(0))
		s.run(lower(10))
		return s
	}
	for name, test := range map[string]struct {
		change func(*series)
		want   v1alpha1.Drift
	}{
		"losing it is no recovery":   {func(s *series) { s.watch.Memory = nil }, drifting},
		"a new baseline starts anew": {func(s *series) { s.watch.Baseline.Run = "accepted" }, stable},
		"so does an edited rule":     {func(s *series) { s.spec.Drift.Rules = []rule{maxDrop(faith, 0.06)} }, stable},
	} {
		s := drifted()
		test.change(s)
		if got, _ := s.run(lower(4)); got.Drift != test.want {
			t.Errorf("%s: got %s", name, got.Drift)
		}
	}
}

func TestDriftRulesThatDoNotCount(t *testing.T) {
	s := watching(nil, warnOnly(maxDrop(faith, 0.05)))
	s.run(lower(0))
	if got, _ := s.run(lower(20)); got.Drift != stable || got.Verdict != passed || !hasNote(got, "warning: faithfulness fell by 0.20") {
		t.Errorf("warn-only: %s, %s, notes %q", got.Drift, got.Verdict, got.Notes)
	}
	spec := &watching(nil, maxDrop(faith, 0.05)).spec
	if got, _ := follow(Input{Spec: spec, Scores: lower(50).Table}); got.Drift != "" || got.MovesDrift || got.Verdict != passed {
		t.Errorf("outside a series: %s, %s", got.Drift, got.Verdict)
	}
	if got, _ := follow(Input{Spec: spec, Scores: lower(0).down(0, 50).Table}); got.Verdict != failed {
		t.Errorf("outside a series the built-in rules do not apply: %s", got.Message)
	}
}
