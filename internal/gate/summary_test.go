package gate

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"ragauge.dev/ragauge/api/v1alpha1"
	"ragauge.dev/ragauge/internal/metric"
)

func TestSummarise(t *testing.T) {
	set := hits(hit, 167, 235).state(225, 228, metric.Failed).state(228, 232, metric.NotApplicable).state(232, 234, metric.Unjudged).drafts(0, 5)
	set.Rows[234].Scores = metric.Scores{}
	want := v1alpha1.MetricResult{Name: hit, Value: new(0.7422), Low: new(0.6813), High: new(0.795), Cases: 225, Failed: 3, NotApplicable: 4}
	if diff := cmp.Diff(want, Summarise(set.Table)[0]); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	if got := Summarise(hits(hit, 0, 5).state(0, 5, metric.Failed).Table)[0]; got.Value != nil || got.Failed != 5 {
		t.Errorf("with no scored case: %+v", got)
	}
	if got := Summarise(scores("tokens_per_query", 1, constant(12)).Table)[0]; *got.Value != 12 || got.High != nil {
		t.Errorf("one case gives an unbounded mean an interval: %+v", got)
	}
	alone, together := Summarise(hits(hit, 800, 1000).Table)[0], Summarise(hits(hit, 800, 1000).clustered(10).Table)[0]
	if ratio := (*together.High - *together.Low) / (*alone.High - *alone.Low); ratio < 3 || ratio > 3.4 {
		t.Errorf("ten equal paraphrases widen the interval %.2f times, want about √10", ratio)
	}
}

func TestCompare(t *testing.T) {
	before := hits(faith, 90, 100)
	after := hits(faith, 70, 100).set(99, 100, 1).set(5, 6, 0.5).edit(0, 4, func(row *metric.Row) { row.ID += "-new" })
	got := Compare(before.Table, after.Table)(faith)
	if got.Obstacle != "" || got.Change.High >= 0 || got.Cases != 96 || got.Paired != 0.96 || got.Change.Value != -0.2031 || got.Before != 0.8958 {
		t.Errorf("got %+v", got)
	}
	if shuffled := Compare(before.shuffled(1).Table, after.Table)(faith); shuffled != got {
		t.Errorf("in another order: %+v", shuffled)
	}
	metrics := Summarise(after.Table)
	if AddChanges(metrics, before.Table, after.Table); *metrics[0].Baseline != got.Before || *metrics[0].Change != got.Change {
		t.Errorf("the metric is %+v", metrics[0])
	}
	after.edit(0, 30, rescore(func(scores []metric.Score) { scores[0].Pair++ }))
	if got = Compare(before.Table, after.Table)(faith); !strings.Contains(got.Obstacle, "under 80%") {
		t.Errorf("other questions are compared: %+v", got)
	}
	metrics = Summarise(after.Table)
	if AddChanges(metrics, before.Table, after.Table); *metrics[0].Baseline != 0.9 || metrics[0].Change != nil {
		t.Errorf("with too few pairs the metric is %+v", metrics[0])
	}
	after.Fingerprints = map[string]string{faith: "other"}
	if got = Compare(before.Table, after.Table)(faith); !strings.Contains(got.Obstacle, "different judges") {
		t.Errorf("two judges' scores are compared: %+v", got)
	}
}

func TestJudgeMoved(t *testing.T) {
	before := hits(faith, 180, 200)
	for name, test := range map[string]struct {
		fresh run
		want  string
	}{
		"the same scores":      {hits(faith, 180, 200), ""},
		"noise both ways":      {hits(faith, 200, 200).set(0, 24, 0), ""},
		"a trifle":             {hits(faith, 180, 200).set(0, 180, 0.999), ""},
		"five points stricter": {hits(faith, 170, 200), "faithfulness fell by 0.05, from 0.90 to 0.85, on 200 cases"},
		"more lenient":         {hits(faith, 200, 200), "rose by 0.10"},
		"a judge that is down": {hits(faith, 0, 200).state(0, 200, metric.Failed), ""},
	} {
		if moved, message := JudgeMoved(before.Table, test.fresh.Table); moved != (test.want != "") || !strings.Contains(message, test.want) {
			t.Errorf("%s: %v, %q", name, moved, message)
		}
	}
}
