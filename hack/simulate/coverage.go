package main

import (
	"math"
	"math/rand/v2"

	"ragauge.dev/ragauge/internal/gate"
	"ragauge.dev/ragauge/internal/metric"
)

// probe draws a test set and says whether the 95% interval that Ragauge reports covers the truth.
type probe struct {
	name   string
	covers func(cases int, random *rand.Rand) bool
}

var probes = []probe{
	{"Yes or no, near 0.84", valueCovers(usual)},
	{"Yes or no, near 0.50", valueCovers(usual.with(func(s *system) { s.level = 0.5 }))},
	{"Graded", valueCovers(usual.with(func(s *system) { s.checks = 5 }))},
	{"Clusters of 5", valueCovers(usual.with(func(s *system) { s.paraphrases = 5 }))},
	{"Paired change", changeCovers(usual)},
	{"Paired change, graded", changeCovers(usual.with(func(s *system) { s.checks = 5 }))},
	{"Paired change, clusters of 5", changeCovers(usual.with(func(s *system) { s.paraphrases = 5 }))},
	{"Median latency", logNormalCovers("latency_p50_ms", 1)},
	{"95th percentile of latency", logNormalCovers("latency_p95_ms", math.Exp(1.6448536*spread))},
	{"Mean tokens", logNormalCovers("tokens_per_query", math.Exp(spread*spread/2))},
}

func summaryCovers(table *metric.Table, truth float64) bool {
	result := gate.Summarise(table)[0]
	return *result.Low <= truth && truth <= *result.High
}

func valueCovers(s system) func(int, *rand.Rand) bool {
	return func(cases int, random *rand.Rand) bool {
		s.cases = cases
		return summaryCovers(newWorld(s, random).baseline().Scores, s.level)
	}
}

func changeCovers(s system) func(int, *rand.Rand) bool {
	return func(cases int, random *rand.Rand) bool {
		s.cases = cases
		w := newWorld(s, random)
		before := w.baseline()
		w.drop = maxDrop
		difference := gate.Compare(before.Scores, w.baseline().Scores)(metricNames[0])
		return difference.Change.Low <= -w.drop && -w.drop <= difference.Change.High
	}
}

// spread is the standard deviation of the logarithm of latencies and token counts.
const spread = 0.6

// logNormalCovers takes the truth as a multiple of the median.
func logNormalCovers(name string, truth float64) func(int, *rand.Rand) bool {
	const median = 800
	return func(cases int, random *rand.Rand) bool {
		table := &metric.Table{Metrics: []string{name}, Rows: make([]metric.Row, cases)}
		for i := range table.Rows {
			table.Rows[i].Scores = metric.Pack(metric.Score{State: metric.Scored, Value: median * math.Exp(spread*random.NormFloat64())})
		}
		return summaryCovers(table, median*truth)
	}
}

func (p probe) coverage(cases, trials int, random *rand.Rand) share {
	var covered share
	for range trials {
		covered.add(p.covers(cases, random))
	}
	return covered
}

func coverageTable(effort float64, seed uint64) table {
	t := table{title: "How often a 95% interval covers the truth", header: []string{"Figure", "100 cases", "200 cases", "1,000 cases"}}
	for i, p := range probes {
		random, row := newRandom(seed, i), []string{p.name}
		for _, cases := range []int{100, 200, 1000} {
			row = append(row, p.coverage(cases, scaled(3000, effort), random).String())
		}
		t.add(row...)
	}
	return t
}
