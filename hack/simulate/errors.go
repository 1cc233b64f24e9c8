package main

import (
	"fmt"
	"math/rand/v2"

	"ragauge.dev/ragauge/api/v1alpha1"
	"ragauge.dev/ragauge/internal/gate"
)

// erring samples a good system whose target fails on some cases. It returns how often the run passes, and its mean calls.
func erring(cases, errors, size, trials int, random *rand.Rand) (passed share, asked, judged float64) {
	spec := &v1alpha1.QualityGateSpec{Rules: []v1alpha1.Rule{{Metric: metricNames[0], Min: new(0.5)}}}
	w := newWorld(usual.with(func(s *system) { s.cases, s.errors = cases, errors }), random)
	for range trials {
		decision, reach := w.decide(gate.Input{Spec: spec, Scores: w.newRun(), Sample: &v1alpha1.Sample{Size: size}})
		passed.add(decision.Verdict == v1alpha1.VerdictPassed)
		asked += float64(reach.All) / float64(trials)
		judged += float64(reach.OfJudge().All) / float64(trials)
	}
	return passed, asked, judged
}

func errorsTable(effort float64, seed uint64) table {
	t := table{
		title:  "The built-in error_rate rule",
		header: []string{"Set", "Sample", "No errors: asked", "Judged", "0.5% errors: Passed", "1.1%: Passed", "2%: Passed"},
	}
	for i, run := range []struct{ cases, size int }{{1000, 100}, {1000, 200}, {10_000, 200}} {
		random := newRandom(seed, i)
		_, asked, judged := erring(run.cases, 0, run.size, scaled(100, effort), random)
		row := []string{fmt.Sprint(run.cases), fmt.Sprint(run.size), fmt.Sprintf("%.0f", asked), fmt.Sprintf("%.0f", judged)}
		for _, perMille := range []int{5, 11, 20} {
			passed, _, _ := erring(run.cases, run.cases*perMille/1000, run.size, scaled(2000, effort), random)
			row = append(row, passed.String())
		}
		t.add(row...)
	}
	return t
}
