package gate

import (
	"ragauge.dev/ragauge/api/v1alpha1"
	"ragauge.dev/ragauge/internal/metric"
	"ragauge.dev/ragauge/internal/stats"
)

// Summarise gives each metric's value and 95% interval over the rows that have scores, drafts included.
func Summarise(table *metric.Table) []v1alpha1.MetricResult {
	positions, clusters := scoredRows(table), Clusters(table.Rows)
	results := make([]v1alpha1.MetricResult, len(table.Metrics))
	var r readings
	for i, name := range table.Metrics {
		r.reread(table, name, positions, clusters)
		results[i] = r.summary(name, len(positions))
	}
	return results
}

// summary sums up readings that were taken from so many rows.
func (r *readings) summary(name string, rows int) v1alpha1.MetricResult {
	result := v1alpha1.MetricResult{
		Name: name, Cases: len(r.values), Failed: len(r.failed),
		NotApplicable: rows - len(r.values) - len(r.failed) - r.unjudged,
	}
	if len(r.values) == 0 {
		return result
	}
	estimate := stats.Of(r.sample(), r.scale)
	result.Value = new(r.scale.Round(estimate.Value()))
	if interval := reported(r.scale, estimate.Value(), estimate.Interval(stats.Tail95)); interval != nil {
		result.Low, result.High = &interval.Low, &interval.High
	}
	return result
}
