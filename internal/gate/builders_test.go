package gate

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"ragauge.dev/ragauge/api/v1alpha1"
	"ragauge.dev/ragauge/internal/metric"
)

type rule = v1alpha1.Rule

const (
	hit   = "hit@5"
	faith = "faithfulness"
)

// run builds a table with one metric beside error_rate.
type run struct{ *metric.Table }

func scores(name string, count int, value func(i int) float64) run {
	table := &metric.Table{Metrics: []string{name, metric.ErrorRate}, Rows: make([]metric.Row, count)}
	for i := range table.Rows {
		table.Rows[i] = metric.Row{
			ID:     fmt.Sprintf("q%04d", i),
			Scores: metric.Pack(metric.Score{State: metric.Scored, Value: value(i), Pair: 7}, metric.Score{State: metric.Scored}),
		}
	}
	return run{table}
}

// hits scores 1 on the first cases, and 0 on the rest.
func hits(name string, good, count int) run {
	return scores(name, count, func(i int) float64 {
		if i < good {
			return 1
		}
		return 0
	})
}

func (r run) edit(from, to int, change func(*metric.Row)) run {
	for i := from; i < to; i++ {
		change(&r.Rows[i])
	}
	return r
}

// rescore makes an edit of a row from one of its scores.
func rescore(change func([]metric.Score)) func(*metric.Row) {
	return func(row *metric.Row) {
		scores := row.Scores.AppendTo(nil)
		change(scores)
		row.Scores = metric.Pack(scores...)
	}
}

func (r run) state(from, to int, state metric.State) run {
	return r.edit(from, to, rescore(func(scores []metric.Score) { scores[0].State = state }))
}

func (r run) set(from, to int, value float64) run {
	return r.edit(from, to, rescore(func(scores []metric.Score) { scores[0].Value = value }))
}

// down makes the target fail on some cases.
func (r run) down(from, to int) run {
	return r.state(from, to, metric.Failed).edit(from, to, rescore(func(scores []metric.Score) { scores[1].Value = 1 }))
}

func (r run) category(from, to int, name string) run {
	return r.edit(from, to, func(row *metric.Row) { row.Category = name })
}

func (r run) drafts(from, to int) run {
	return r.edit(from, to, func(row *metric.Row) { row.Draft = true })
}

// clustered makes paraphrases of each run of so many cases.
func (r run) clustered(size int) run {
	for i := range r.Rows {
		if i%size > 0 {
			r.Rows[i].Cluster = r.Rows[i-i%size].ID
		}
	}
	return r
}

func (r run) shuffled(seed uint64) run {
	table := *r.Table
	table.Rows = slices.Clone(r.Rows)
	rand.New(rand.NewPCG(seed, 0)).Shuffle(len(table.Rows), func(i, j int) { table.Rows[i], table.Rows[j] = table.Rows[j], table.Rows[i] })
	return run{&table}
}

func (r run) baseline() *Baseline { return &Baseline{Run: "base", Scores: r.Table} }

func (r run) under(rules ...rule) Input {
	return Input{Spec: &v1alpha1.QualityGateSpec{Rules: rules}, Scores: r.Table}
}

func (in Input) with(change func(*Input)) Input {
	change(&in)
	return in
}

func (in Input) against(base run) Input {
	in.Baseline = base.baseline()
	return in
}

func (in Input) sampled(size, most int) Input {
	in.Sample = &v1alpha1.Sample{Size: size, Max: most}
	return in
}

func (in Input) errorless() Input {
	in.Errorless = true
	return in
}

func atLeast(name string, threshold float64) rule { return rule{Metric: name, Min: &threshold} }
func atMost(name string, threshold float64) rule  { return rule{Metric: name, Max: &threshold} }
func maxDrop(name string, threshold float64) rule { return rule{Metric: name, MaxDrop: &threshold} }
func maxRise(name string, threshold float64) rule { return rule{Metric: name, MaxRise: &threshold} }

func in(category string, r rule) rule {
	r.Category = category
	return r
}

func warnOnly(r rule) rule {
	r.WarnOnly = true
	return r
}

// follow goes from look to look as the engine does, and also returns the last reach.
func follow(in Input) (Decision, Reach) {
	for reach := Start(in); ; {
		decision := Decide(in, reach)
		if decision.Next == nil {
			return decision, reach
		}
		reach = *decision.Next
	}
}
