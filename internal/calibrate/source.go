// Package calibrate holds a judge against people's labels, and picks the cases for people to label.
package calibrate

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"ragauge.dev/ragauge/internal/gate"
	"ragauge.dev/ragauge/internal/metric"
	"ragauge.dev/ragauge/internal/result"
)

// ClaimMetric is the metric that labels on single claims speak of.
const ClaimMetric = "faithfulness"

// source is a run that has judged scores, with its labels.
type source struct {
	archive result.Archive
	run     result.Run
	table   *metric.Table
	labels  []result.Label
	// judged names the run's judged metrics.
	judged []string
	// clusters is nil when every case stands alone.
	clusters []int32
}

func load(ctx context.Context, archive result.Archive, name string) (*source, error) {
	run, err := archive.Run(ctx, name)
	if err != nil {
		return nil, err
	}
	// From here on the attempt names it, since "latest" may move.
	s := &source{archive: archive, run: run}
	if s.table, err = archive.Scores(ctx, run.Attempt); err != nil {
		return nil, err
	}
	if s.labels, err = archive.Labels(ctx, run.Attempt); err != nil {
		return nil, err
	}
	s.judged, s.clusters = judgedMetrics(s.table), gate.Clusters(s.table.Rows)
	return s, nil
}

func judgedMetrics(table *metric.Table) []string {
	return slices.DeleteFunc(slices.Clone(table.Metrics), func(name string) bool { return !metric.Describe(name).Judged })
}

// check refuses a run with no judged metric, and any name that is not one of them.
func (s *source) check(names ...string) error {
	if len(s.judged) == 0 {
		return fmt.Errorf("run %s has no judged metric, so there is no judge to check; run it with a judge", s.run.Name)
	}
	for _, name := range names {
		if !slices.Contains(s.judged, name) {
			return fmt.Errorf("%.60q is no judged metric of run %s; use one of %s", name, s.run.Name, strings.Join(s.judged, ", "))
		}
	}
	return nil
}

func (s *source) clusterOf(row int) int32 {
	if s.clusters == nil {
		return int32(row)
	}
	return s.clusters[row]
}
