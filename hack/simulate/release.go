package main

import (
	"fmt"
	"math/rand/v2"
	"strconv"

	"ragauge.dev/ragauge/api/v1alpha1"
	"ragauge.dev/ragauge/internal/gate"
)

// releases are the outcomes of many runs on the whole set, each against a baseline of its own.
type releases struct{ passed, failed, blocked, plainFailed share }

func release(s system, drop float64, trials int, random *rand.Rand) releases {
	var r releases
	spec := &v1alpha1.QualityGateSpec{Rules: []v1alpha1.Rule{{Metric: metricNames[0], MaxDrop: new(maxDrop)}}}
	for range trials {
		w := newWorld(s, random)
		baseline := w.baseline()
		w.drop = drop
		in := gate.Input{Spec: spec, Baseline: baseline, Scores: w.newRun()}
		decision, _ := w.decide(in)
		r.passed.add(decision.Verdict == v1alpha1.VerdictPassed)
		r.blocked.add(decision.Verdict != v1alpha1.VerdictPassed)
		r.failed.add(decision.Verdict == v1alpha1.VerdictFailed)
		r.plainFailed.add(meanOf(baseline.Scores, 0, s.cases)-meanOf(in.Scores, 0, s.cases) > maxDrop+1e-9)
	}
	return r
}

func releaseTable(effort float64, seed uint64) table {
	t := table{
		title: "A release gate with maxDrop 0.05, on the whole set",
		header: []string{
			"Cases", "Unchanged: blocked", "Unchanged: Failed (plain rule)", "7 points down: Passed", "10 points down: Passed", "10 points down: Failed",
		},
	}
	for i, cases := range []int{100, 200, 500, 1000, 2000} {
		s, random, trials := usual.with(func(s *system) { s.cases = cases }), newRandom(seed, i), scaled(2000, effort)
		same, seven, ten := release(s, 0, trials, random), release(s, 0.07, trials, random), release(s, 0.10, trials, random)
		t.add(strconv.Itoa(cases), same.blocked.String(), fmt.Sprintf("%v (%v)", same.failed, same.plainFailed),
			seven.passed.String(), ten.passed.String(), ten.failed.String())
	}
	return t
}

// sampling is a sampled run whose whole set lies a known distance on the good side of its threshold.
type sampling struct {
	name   string
	system system
	size   int
	// paired tests maxDrop instead of a floor.
	paired bool
}

var samplings = []sampling{
	{"**Floor, score near 0.84, from 200**", usual, 200, false},
	{"Floor, from 100", usual, 100, false},
	{"Floor, score near 0.60", usual.with(func(s *system) { s.level = 0.60 }), 200, false},
	{"Floor, score near 0.94", usual.with(func(s *system) { s.level, s.flips = 0.94, 0.04 }), 200, false},
	{"Floor, graded metric", usual.with(func(s *system) { s.checks = 5 }), 200, false},
	{"Floor, clusters of 10", usual.with(func(s *system) { s.paraphrases = 10 }), 200, false},
	{"maxDrop", usual, 200, true},
}

// sampled holds sampled verdicts against the whole set's. It returns how often they differ, and the mean cases scored.
func sampled(s sampling, margin float64, trials int, random *rand.Rand) (differs share, cases float64) {
	for range trials {
		w := newWorld(s.system, random)
		in := gate.Input{}
		if s.paired {
			in.Baseline, w.drop = w.baseline(), max(maxDrop-margin, 0)
		}
		in.Scores = w.newRun()
		w.score(w.cases)
		whole := meanOf(in.Scores, 0, w.cases)
		rule := v1alpha1.Rule{Metric: metricNames[0], Min: new(whole - margin)}
		if s.paired {
			rule = v1alpha1.Rule{Metric: rule.Metric, MaxDrop: new(max(meanOf(in.Baseline.Scores, 0, w.cases)-whole+margin, 0))}
		}
		in.Spec = &v1alpha1.QualityGateSpec{Rules: []v1alpha1.Rule{rule}}
		onWhole, _ := w.decide(in)
		in.Sample = &v1alpha1.Sample{Size: s.size}
		onSample, reach := w.decide(in)
		differs.add(onSample.Verdict != onWhole.Verdict)
		cases += float64(reach.OfJudge().All) / float64(trials)
	}
	return differs, cases
}

// hair puts the whole set just on the bad side of its threshold, where a sample is most easily wrong.
const hair = -1e-6

func samplingTable(effort float64, seed uint64) table {
	t := table{
		title: "A sample of 1,000 cases against the whole set",
		header: []string{
			"Rule", "Just holds: verdict differs", "Just broken: differs", "1 point broken: differs",
			"5 points clear: mean cases", "5 points broken: mean cases",
		},
	}
	for i, s := range samplings {
		random := newRandom(seed, i)
		holds, _ := sampled(s, 0, scaled(2000, effort), random)
		broken, _ := sampled(s, hair, scaled(2000, effort), random)
		point, _ := sampled(s, -0.01, scaled(1000, effort), random)
		_, above := sampled(s, 0.05, scaled(500, effort), random)
		_, below := sampled(s, -0.05, scaled(500, effort), random)
		t.add(s.name, holds.String(), broken.String(), point.String(), fmt.Sprintf("%.0f", above), fmt.Sprintf("%.0f", below))
	}
	return t
}
