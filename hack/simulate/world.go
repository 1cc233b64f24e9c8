package main

import (
	"math"
	"math/rand/v2"
	"strconv"

	"ragauge.dev/ragauge/internal/gate"
	"ragauge.dev/ragauge/internal/metric"
)

// metricNames are built-in metrics from 0 to 1 for which higher is better; a world uses the first few.
var metricNames = []string{"faithfulness", "answer_relevancy", "completeness", "context_recall", "correctness"}

// system describes a simulated system and its test set.
type system struct {
	cases int
	// level is the true score, and flips the share of yes-or-no checks that differ between two runs.
	level, flips float64
	// checks is how many checks a case's score averages; more than 1 makes a graded metric.
	checks int
	// metrics is the number of independent metrics.
	metrics int
	// paraphrases is the size of each cluster. Its cases are equally hard.
	paraphrases int
	// errors is the number of cases on which the target fails.
	errors int
}

// usual is the system that the targets are stated for.
var usual = system{cases: 1000, level: 0.84, flips: 0.12, checks: 1, metrics: 1, paraphrases: 1}

func (s system) with(change func(*system)) system {
	change(&s)
	return s
}

// world is one test set drawn for a system. Each case has its own chance of passing a check.
type world struct {
	system
	random *rand.Rand
	rows   []metric.Row
	// chances is by case, then by metric; drop lowers the first metric's.
	chances [][]float64
	drop    float64
	order   []int
	// table is reused by every run that is not kept.
	table metric.Table
}

func newWorld(s system, random *rand.Rand) *world {
	w := &world{system: s, random: random, rows: make([]metric.Row, s.cases), chances: make([][]float64, s.cases), order: random.Perm(s.cases)}
	w.table = metric.Table{Metrics: append(metricNames[:s.metrics:s.metrics], "error_rate"), Rows: make([]metric.Row, s.cases)}
	// A steady case always passes or always fails; an unsteady one passes at the true level, so it flips at this rate.
	unsteady := s.flips / (2 * s.level * (1 - s.level))
	for i := range w.rows {
		w.rows[i].ID = strconv.Itoa(i)
		if first := i - i%s.paraphrases; first < i {
			w.rows[i].Cluster, w.chances[i] = w.rows[first].ID, w.chances[first]
			continue
		}
		w.chances[i] = make([]float64, s.metrics)
		for m := range w.chances[i] {
			if w.chances[i][m] = s.level; random.Float64() >= unsteady {
				w.chances[i][m] = w.check(s.level)
			}
		}
	}
	return w
}

func (w *world) check(chance float64) float64 {
	if w.random.Float64() < chance {
		return 1
	}
	return 0
}

// newRun puts the cases in a fresh order, with no scores yet. The table is good until the next call.
func (w *world) newRun() *metric.Table {
	w.random.Shuffle(len(w.order), func(i, j int) { w.order[i], w.order[j] = w.order[j], w.order[i] })
	for position, i := range w.order {
		w.table.Rows[position] = w.rows[i]
	}
	return &w.table
}

// score scores the first rows of the current run that have no scores yet.
func (w *world) score(count int) {
	scores := make([]metric.Score, len(w.table.Metrics))
	for position := range count {
		row := &w.table.Rows[position]
		if row.Scored() {
			continue
		}
		for m, chance := range w.chances[w.order[position]] {
			if m == 0 {
				chance *= 1 - w.drop/w.level
			}
			sum := 0.0
			for range w.checks {
				sum += w.check(chance)
			}
			scores[m] = metric.Score{State: metric.Scored, Value: sum / float64(w.checks)}
		}
		scores[w.metrics] = metric.Score{State: metric.Scored}
		if w.order[position] < w.errors {
			for m := range w.metrics {
				scores[m] = metric.Score{State: metric.Failed}
			}
			scores[w.metrics].Value = 1
		}
		row.Scores = metric.Pack(scores...)
	}
}

// baseline makes a complete run and keeps it.
func (w *world) baseline() *gate.Baseline {
	kept := *w.newRun()
	w.score(w.cases)
	w.table.Rows = make([]metric.Row, w.cases)
	return &gate.Baseline{Run: "baseline", Scores: &kept}
}

// decide does what the engine does: score, ask the gate, and go on while it says so. It also returns how far it went.
func (w *world) decide(in gate.Input) (gate.Decision, gate.Reach) {
	for reach := gate.Start(in); ; {
		w.score(reach.All)
		decision := gate.Decide(in, reach)
		if decision.Next == nil {
			return decision, reach
		}
		reach = *decision.Next
	}
}

// meanOf is a metric's mean over the first rows of a table.
func meanOf(table *metric.Table, column, count int) float64 {
	sum := 0.0
	for _, row := range table.Rows[:count] {
		sum += row.Scores.At(column).Value
	}
	return sum / float64(count)
}

// share counts how often something happened.
type share struct{ yes, all int }

func (s *share) add(happened bool) {
	s.all++
	if happened {
		s.yes++
	}
}

func (s share) value() float64 { return float64(s.yes) / math.Max(float64(s.all), 1) }

func (s share) String() string { return strconv.FormatFloat(100*s.value(), 'f', 1, 64) + "%" }
