package alert

import (
	"context"
	"errors"
	"flag"
	"strings"
	"testing"

	"github.com/go-logr/logr"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/common/expfmt"

	"ragauge.dev/ragauge/api/v1alpha1"
	"ragauge.dev/ragauge/internal/testkit"
)

var update = flag.Bool("update", false, "rewrite the golden files")

func (w world) observe(context.Context) (*snapshot, error) { return w.snapshot, nil }

func scrapeText(t *testing.T, observe observer) string {
	t.Helper()
	registry := prometheus.NewPedanticRegistry()
	registry.MustRegister(collector{observe: observe, log: logr.Discard()})
	families, err := registry.Gather()
	if err != nil {
		t.Fatal(err)
	}
	var text strings.Builder
	for _, family := range families {
		if family.GetName() == buildSeries.name {
			continue
		}
		if _, err := expfmt.MetricFamilyToText(&text, family); err != nil {
			t.Fatal(err)
		}
	}
	return text.String()
}

func busyWorld() world {
	w := newWorld(noon)
	w.drifts()
	w.spends("2027-01-02", 900)
	w.gate.Spec.AlertLabels = map[string]string{"team": "search \"and\"\nfind"}
	w.gate.Spec.Rules = []v1alpha1.Rule{
		{Metric: "hit@5", Min: new(0.7)}, {Metric: "hit@5", Min: new(0.6)}, {Metric: "latency_p95_ms", Max: new(2000.0), WarnOnly: true},
	}
	w.gate.Status.Usage = v1alpha1.Usage{JudgeCalls: 450, CachedCalls: 20, InputTokens: 301000, OutputTokens: 42000, Cost: new(0.07)}
	w.state.Metrics = []v1alpha1.MetricResult{{Name: "hit@5", Value: new(0.71), Low: new(0.65), High: new(0.77)}, {Name: "faithfulness"}}
	w.state.Rules = []v1alpha1.RuleResult{{Rule: w.gate.Spec.Drift.Rules[0], Drift: true, Baseline: new(0.84)}}
	return w
}

func TestSeries(t *testing.T) {
	got := scrapeText(t, busyWorld().observe)
	testkit.Golden(t, "testdata/series.txt", got, *update)
	if strings.Contains(got, "nightly-2") {
		t.Error("a series carries the name of a run")
	}
}

func TestUnreadableStatusIsNoReport(t *testing.T) {
	if got := scrapeText(t, func(context.Context) (*snapshot, error) { return nil, errors.New("cache not started") }); got != "" {
		t.Errorf("this would read as recovery:\n%s", got)
	}
}
