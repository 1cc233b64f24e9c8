package store

import (
	"slices"
	"testing"

	"ragauge.dev/ragauge/internal/metric"
	"ragauge.dev/ragauge/internal/result"
)

func TestScoresOfFormat1AreMigrated(t *testing.T) {
	ctx, dir := t.Context(), t.TempDir()
	s, err := Open(ctx, dir)
	check(t, err)
	want := metric.Pack(metric.Score{State: metric.Scored, Pair: 7, Value: 0.5}, metric.Score{State: metric.Failed, Pair: 256})
	record := &Record{Run: result.Run{Attempt: "old"}, Plan: Plan{Metrics: []string{"mrr", "faithfulness"}}}
	check(t, s.Scope(Local).CreateRun(ctx, record, Inheritance{}))
	check(t, s.Scope(Local).PutResults(ctx, record.ID, []Result{{Position: 0, Scores: want}, {Position: 1, Scores: want}}))
	check(t, s.writer.alone(ctx, "UPDATE results SET scores = x'0107000000000000000000e03f02000100000000000000000000' WHERE position = 0"))
	check(t, s.writer.alone(ctx, "PRAGMA user_version = 1"))
	check(t, s.Close())

	s, err = Open(ctx, dir)
	check(t, err)
	defer s.Close()
	var got []metric.Scores
	check(t, s.Scope(Local).Results(ctx, record.ID, 0, func(r Result) { got = append(got, r.Scores) }))
	if !slices.Equal(got, []metric.Scores{want, want}) {
		t.Errorf("got %q", got)
	}
}
