package blame

import (
	"fmt"
	"testing"

	"ragauge.dev/ragauge/api/v1alpha1"
	"ragauge.dev/ragauge/internal/metric"
)

// run has cases that are incomplete, then some that are not retrieved, and good ones up to the total.
func run(incomplete, missed, total int) *metric.Table {
	table := &metric.Table{Metrics: []string{"completeness"}, Rows: make([]metric.Row, total)}
	for i := range table.Rows {
		row := metric.Row{ID: fmt.Sprint("q", i), Scores: metric.Pack(metric.Score{State: metric.Scored})}
		switch {
		case i < incomplete:
			row.Cause = metric.CauseIncomplete
		case i < incomplete+missed:
			row.Cause = metric.CauseNotRetrieved
		default:
			row.Scores = metric.Pack(metric.Score{State: metric.Scored, Value: 1})
		}
		table.Rows[i] = row
	}
	return table
}

func broken(name string) []v1alpha1.RuleResult {
	return []v1alpha1.RuleResult{{Rule: v1alpha1.Rule{Metric: name, Min: new(0.7)}, Verdict: v1alpha1.VerdictFailed}}
}

func TestTheFaultIsWhatChangedRatherThanWhatIsCommon(t *testing.T) {
	for name, test := range map[string]struct {
		rules  []v1alpha1.RuleResult
		before *metric.Table
		layer  metric.Layer
		cause  metric.Cause
	}{
		"with no baseline, the common cause": {broken("completeness"), nil, metric.LayerAnswer, metric.CauseIncomplete},
		"with one, the new cause":            {broken("completeness"), run(30, 0, 100), metric.LayerRetrieval, metric.CauseNotRetrieved},
		"also when no rule is broken":        {nil, run(30, 0, 100), metric.LayerRetrieval, metric.CauseNotRetrieved},
		"no case explains a slow system":     {broken("latency_p95_ms"), run(30, 0, 100), metric.LayerExperience, ""},
	} {
		if got := Assign(test.rules, run(30, 15, 100), test.before).Fault; got.Layer != string(test.layer) || got.Cause != test.cause {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestCasesOutsideTheJudgedSampleAreNotTakenForGood(t *testing.T) {
	// The judge read 20 incomplete cases and 5 missed ones; the search also missed 25 that it did not read.
	now := run(20, 30, 200)
	for i := 25; i < 200; i++ {
		now.Rows[i].Scores = metric.Pack(metric.Score{State: metric.Unjudged})
	}
	before := run(20, 30, 200)
	for i := 100; i < 200; i++ {
		before.Rows[i].Cause = metric.CauseIncomplete
	}
	got := Assign(nil, now, before)
	if got.Fault.Cause != metric.CauseIncomplete || got.Unjudged != 175 || *got.Causes[1].Change != 0 {
		t.Errorf("%+v, with causes %+v", got.Fault, got.Causes)
	}
}

func BenchmarkAssign(b *testing.B) {
	before, now := run(30_000, 0, 100_000), run(30_000, 15_000, 100_000)
	b.ReportAllocs()
	for b.Loop() {
		Assign(broken("completeness"), now, before)
	}
}
