package main

import (
	"fmt"
	"math/rand/v2"

	"ragauge.dev/ragauge/api/v1alpha1"
	"ragauge.dev/ragauge/internal/gate"
	"ragauge.dev/ragauge/internal/metric"
)

// erring samples a good system whose target fails on so many cases. It returns how often the run passes, and the mean cases scored.
func erring(errors, size int, writtenOut bool, trials int, random *rand.Rand) (passed share, cases float64) {
	spec := &v1alpha1.QualityGateSpec{Rules: []v1alpha1.Rule{{Metric: metricNames[0], Min: new(0.5)}}}
	if writtenOut {
		spec.Rules = append(spec.Rules, v1alpha1.Rule{Metric: metric.ErrorRate, Max: new(0.01)})
	}
	w := newWorld(usual.with(func(s *system) { s.errors = errors }), random)
	for range trials {
		decision, scored := w.decide(gate.Input{Spec: spec, Scores: w.newRun(), Sample: &v1alpha1.Sample{Size: size}})
		passed.add(decision.Verdict == v1alpha1.VerdictPassed)
		cases += float64(scored) / float64(trials)
	}
	return passed, cases
}

func errorsTable(effort float64, seed uint64) table {
	t := table{
		title:  "error_rate at most 0.01, on a sample of 1,000 cases",
		header: []string{"Rule", "No errors: mean cases", "1.1% errors: Passed", "2%: Passed", "3%: Passed", "5%: Passed"},
	}
	for i, rule := range []struct {
		name       string
		size       int
		writtenOut bool
	}{{"Built in, from 100", 100, false}, {"Built in, from 200", 200, false}, {"Written out, from 200", 200, true}} {
		random := newRandom(seed, i)
		_, cases := erring(0, rule.size, rule.writtenOut, scaled(100, effort), random)
		row := []string{rule.name, fmt.Sprintf("%.0f", cases)}
		for _, errors := range []int{11, 20, 30, 50} {
			passed, _ := erring(errors, rule.size, rule.writtenOut, scaled(2000, effort), random)
			row = append(row, passed.String())
		}
		t.add(row...)
	}
	return t
}
