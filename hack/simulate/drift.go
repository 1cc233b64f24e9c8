package main

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"ragauge.dev/ragauge/api/v1alpha1"
	"ragauge.dev/ragauge/internal/gate"
)

const (
	maxDrop = 0.05
	year    = 365
	// spell is how many nights one baseline is followed for. Baselines differ in luck, so many short spells beat a few long ones.
	spell = 73
	// longestWait is where the wait for an alert is given up.
	longestWait = 30
)

// watch is a nightly schedule.
type watch struct {
	name   string
	system system
	sample v1alpha1.Sample
}

var usualWatch = watch{"**1,000 cases, 200 a night**", usual, v1alpha1.Sample{Size: 200}}

var watches = []watch{
	usualWatch,
	{"4% flips", usual.with(func(s *system) { s.flips = 0.04 }), usualWatch.sample},
	{"20% flips", usual.with(func(s *system) { s.flips = 0.20 }), usualWatch.sample},
	{"score near 0.60", usual.with(func(s *system) { s.level = 0.60 }), usualWatch.sample},
	{"graded metric", usual.with(func(s *system) { s.checks = 5 }), usualWatch.sample},
	{"3 rules", usual.with(func(s *system) { s.metrics = 3 }), usualWatch.sample},
	{"200 cases, all each night", usual.with(func(s *system) { s.cases = 200 }), usualWatch.sample},
	{"500 cases", usual.with(func(s *system) { s.cases = 500 }), usualWatch.sample},
	{"2,000 cases", usual.with(func(s *system) { s.cases = 2000 }), usualWatch.sample},
	{"100 a night", usual, v1alpha1.Sample{Size: 100}},
	{"`max: 400`", usual, v1alpha1.Sample{Size: 200, Max: 400}},
}

// series is one schedule's life, under Ragauge's rule and, on the same first sample, under the plain one.
type series struct {
	*world
	in            gate.Input
	baselineMeans []float64
	// plain says that tonight's sample is more than maxDrop under the baseline's mean.
	plain bool
	// scored counts the cases that the judge read tonight.
	scored int
}

func newSeries(w watch, random *rand.Rand) *series {
	s := &series{world: newWorld(w.system, random)}
	drift := &v1alpha1.DriftSpec{}
	baseline := s.baseline()
	for m, name := range metricNames[:s.metrics] {
		drift.Rules = append(drift.Rules, v1alpha1.Rule{Metric: name, MaxDrop: new(maxDrop)})
		s.baselineMeans = append(s.baselineMeans, meanOf(baseline.Scores, m, s.cases))
	}
	s.in = gate.Input{
		Spec: &v1alpha1.QualityGateSpec{Drift: drift}, Tier: v1alpha1.TierBlind, Sample: &w.sample,
		Watch: &gate.Watch{Baseline: baseline, Before: v1alpha1.DriftLearning},
	}
	return s
}

// night makes one run and returns the state of drift after it.
func (s *series) night() v1alpha1.Drift {
	s.in.Scores = s.newRun()
	decision, reach := s.decide(s.in)
	if decision.MovesDrift {
		s.in.Watch.Before, s.in.Watch.Memory = decision.Drift, decision.Memory
	}
	s.scored, s.plain = reach.OfJudge().All, false
	for m, before := range s.baselineMeans {
		s.plain = s.plain || before-meanOf(s.in.Scores, m, s.in.Sample.Size) > maxDrop
	}
	return s.in.Watch.Before
}

// onsets counts the nights on which an alert starts.
type onsets struct {
	count  int
	firing bool
}

func (o *onsets) see(firing bool) {
	if firing && !o.firing {
		o.count++
	}
	o.firing = firing
}

// steady are the figures of a system that stays at one level. Alerts are by the year.
type steady struct{ alerts, unconfirmed, plainAlerts, extraCases float64 }

func staySteady(w watch, drop float64, years int, random *rand.Rand) steady {
	var figures steady
	perYear := 1 / float64(years)
	for range years * year / spell {
		s := newSeries(w, random)
		s.drop = drop
		var alerts, unconfirmed, plain onsets
		for range spell {
			state := s.night()
			alerts.see(state == v1alpha1.DriftDrifting)
			unconfirmed.see(state == v1alpha1.DriftUnconfirmed)
			plain.see(s.plain)
			figures.extraCases += (float64(s.scored)/float64(w.sample.Size) - 1) * perYear / year
		}
		figures.alerts += float64(alerts.count) * perYear
		figures.unconfirmed += float64(unconfirmed.count) * perYear
		figures.plainAlerts += float64(plain.count) * perYear
	}
	return figures
}

// waits are the nights until the first alert, one for each trial; 1 is the same night.
type waits []int

func (w waits) sameNight() share {
	var s share
	for _, nights := range w {
		s.add(nights == 1)
	}
	return s
}

func (w waits) median() int { return slices.Sorted(slices.Values(w))[len(w)/2] }

// waitForAlert lets quality sink by drop(night) after one quiet night, for at most limit nights.
func waitForAlert(w watch, drop func(night int) float64, limit, trials int, random *rand.Rand) (ours, plain waits) {
	for range trials {
		s := newSeries(w, random)
		s.night()
		first, plainFirst := limit+1, limit+1
		for night := 1; night <= limit && max(first, plainFirst) > limit; night++ {
			s.drop = drop(night)
			if s.night() == v1alpha1.DriftDrifting {
				first = min(first, night)
			}
			if s.plain {
				plainFirst = min(plainFirst, night)
			}
		}
		ours, plain = append(ours, first), append(plain, plainFirst)
	}
	return ours, plain
}

func sudden(drop float64) func(int) float64 { return func(int) float64 { return drop } }

// waitForRecovery restores a system that has alerted, and counts the nights until it is Stable.
func waitForRecovery(w watch, trials int, random *rand.Rand) waits {
	var all waits
	for range trials {
		s := newSeries(w, random)
		for s.drop = 3 * maxDrop; s.in.Watch.Before != v1alpha1.DriftDrifting; {
			s.night()
		}
		nights := 1
		for s.drop = 0; s.night() != v1alpha1.DriftStable && nights <= longestWait; {
			nights++
		}
		all = append(all, nights)
	}
	return all
}

func driftTable(effort float64, seed uint64) table {
	t := table{
		title: "Drift, with maxDrop 0.05 (the plain rule in brackets)",
		header: []string{
			"Schedule", "False alerts a year", "Unconfirmed a year", "10 points: same night", "5 points: median nights", "Extra judged cases on quiet nights",
		},
	}
	for i, w := range watches {
		random, scale := newRandom(seed, i), effort
		if i == 0 {
			scale *= 5
		}
		quiet := staySteady(w, 0, scaled(20, scale), random)
		ten, plainTen := waitForAlert(w, sudden(0.10), 1, scaled(400, scale), random)
		five, plainFive := waitForAlert(w, sudden(0.05), longestWait, scaled(150, scale), random)
		t.add(w.name, fmt.Sprintf("%.2f (%.1f)", quiet.alerts, quiet.plainAlerts), fmt.Sprintf("%.1f", quiet.unconfirmed),
			fmt.Sprintf("%v (%v)", ten.sameNight(), plainTen.sameNight()),
			fmt.Sprintf("%d (%d)", five.median(), plainFive.median()), fmt.Sprintf("%.0f%%", 100*quiet.extraCases))
	}
	return t
}

func courseTable(effort float64, seed uint64) table {
	t := table{
		title: "Slow decline and recovery (the plain rule in brackets)",
		header: []string{
			"Schedule", "Losing 0.2 points a night: median points lost at the alert", "Staying 5 points down: alerts in 73 nights",
			"Restored: Stable the same night",
		},
	}
	for i, w := range []watch{watches[0], watches[6], watches[10]} {
		random := newRandom(seed, i)
		slow, plainSlow := waitForAlert(w, func(night int) float64 { return 0.002 * float64(night) }, 100, scaled(100, effort), random)
		down := staySteady(w, maxDrop, scaled(10, effort), random)
		t.add(w.name, fmt.Sprintf("%.1f (%.1f)", 0.2*float64(slow.median()), 0.2*float64(plainSlow.median())),
			fmt.Sprintf("%.1f (%.1f)", down.alerts*spell/year, down.plainAlerts*spell/year),
			waitForRecovery(w, scaled(400, effort), random).sameNight().String())
	}
	return t
}
