package gate

import (
	"ragauge.dev/ragauge/api/v1alpha1"
	"ragauge.dev/ragauge/internal/metric"
	"ragauge.dev/ragauge/internal/stats"
)

// Difference is how one metric differs between two runs, on the cases that pair.
type Difference struct {
	// Before and After are the two runs' values over those cases.
	Before float64 `json:"before"`
	After  float64 `json:"after"`
	// Change is After minus Before, with its 95% interval.
	Change v1alpha1.Interval `json:"change"`
	// Cases counts the cases scored in both runs.
	Cases int `json:"cases"`
	// Paired is the share of the second run's cases that pair.
	Paired float64 `json:"paired"`
	// Obstacle says why the runs cannot fairly be compared. The other fields are then unset.
	Obstacle string `json:"-"`
}

// Compare returns what holds run b against run a on a metric, case by case.
func Compare(a, b *metric.Table) func(name string) Difference {
	positions, partners, clusters := scoredRows(b), metric.Partners(a, b), Clusters(b.Rows)
	// A small run may be a sample of a large one, whichever comes first.
	pairable := min(float64(len(a.Rows))/float64(max(len(positions), 1)), 1)
	return func(name string) Difference {
		switch {
		case a.Column(name) < 0 || b.Column(name) < 0:
			return Difference{Obstacle: "not measured by both runs"}
		case a.Fingerprints[name] != b.Fingerprints[name]:
			return Difference{Obstacle: "scored by different judges, prompts or settings"}
		}
		p := pair(a, b, partners, name, positions, clusters)
		switch {
		case len(p.values) == 0:
			return Difference{Obstacle: "no case is scored in both runs"}
		case exceeds(minPaired, p.share()/pairable):
			return Difference{Obstacle: "under 80% of the cases pair: their questions or labels differ, or they failed"}
		}
		change, before := p.change(p.sample()), p.beforeValue()
		return Difference{
			Before: p.scale.Round(before), After: p.scale.Round(before + change.Value()),
			Change: *reported(p.scale, change.Value(), change.Interval(stats.Tail95)),
			Cases:  len(p.values), Paired: stats.Unit.Round(p.share()),
		}
	}
}

// AddChanges gives each of a run's metrics its value in a baseline that measured it alike, and its change where the cases pair.
// baseline may be nil.
func AddChanges(metrics []v1alpha1.MetricResult, baseline, scores *metric.Table) {
	if baseline == nil {
		return
	}
	compare := Compare(baseline, scores)
	for i := range metrics {
		m := &metrics[i]
		if d := compare(m.Name); d.Obstacle == "" {
			m.Baseline, m.Change = new(d.Before), new(d.Change)
		} else if incomparable(baseline, scores, m.Name) == "" {
			positions := scoredRows(baseline)
			then := read(baseline, m.Name, positions, nil)
			m.Baseline = then.summary(m.Name, len(positions)).Value
		}
	}
}
