package calibrate

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"strings"
	"testing"

	"ragauge.dev/ragauge/internal/dataset"
	"ragauge.dev/ragauge/internal/judge"
	"ragauge.dev/ragauge/internal/metric"
	"ragauge.dev/ragauge/internal/result"
)

const faith = ClaimMetric

// memory is an archive of one run whose judge's verdicts the test chooses.
type memory struct {
	result.Archive
	run     result.Run
	metrics []string
	cases   []result.Case
	labels  []result.Label
}

// judged makes a run of two-claim answers. The judge finds the second claim unsupported where passes is false.
func judged(count int, passes func(i int) bool) *memory {
	m := &memory{run: result.Run{Name: "v1", Attempt: "attempt-1"}, metrics: []string{"hit@5", faith}}
	for i := range count {
		c := result.Case{
			Case: dataset.Case{ID: fmt.Sprintf("%03d", i), Query: "=When?", Output: dataset.Output{
				Answer: new("It opens at nine. It is free."), Contexts: []dataset.Passage{{Text: "Opens at 9."}},
			}},
			Scores: map[string]float64{faith: 1},
			Judge: &judge.Findings{Claims: []judge.Claim{
				{Text: "It opens at nine.", End: 17, Support: judge.Supported},
				{Text: "It is free.", Start: 18, End: 29, Support: judge.Supported, Confidence: new(0.6 + 0.4*float64(i)/float64(count))},
			}},
		}
		if !passes(i) {
			c.Scores[faith], c.Judge.Claims[1].Support = 0.5, judge.Unsupported
		}
		m.cases = append(m.cases, c)
	}
	return m
}

func (m *memory) Run(context.Context, string) (result.Run, error)        { return m.run, nil }
func (m *memory) Labels(context.Context, string) ([]result.Label, error) { return m.labels, nil }

func (m *memory) AddLabels(_ context.Context, _ string, labels []result.Label) error {
	for _, label := range labels {
		m.labels = append(slices.DeleteFunc(m.labels, func(old result.Label) bool { return keyOf(old) == keyOf(label) }), label)
	}
	return nil
}

func (m *memory) Scores(context.Context, string) (*metric.Table, error) {
	table := &metric.Table{Metrics: m.metrics}
	for _, c := range m.cases {
		scores := make([]metric.Score, len(m.metrics))
		for i, name := range m.metrics {
			if value, ok := c.Scores[name]; ok {
				scores[i] = metric.Score{State: metric.Scored, Value: value}
			}
		}
		table.Rows = append(table.Rows, metric.Row{ID: c.Case.ID, Category: c.Case.Category, Scores: metric.Pack(scores...)})
	}
	return table, nil
}

func (m *memory) Cases(_ context.Context, _ string, ids ...string) iter.Seq2[result.Case, error] {
	return func(yield func(result.Case, error) bool) {
		for _, c := range m.cases {
			if (len(ids) == 0 || slices.Contains(ids, c.Case.ID)) && !yield(c, nil) {
				return
			}
		}
	}
}

func (m *memory) calibrate(t *testing.T, options Options) *Report {
	t.Helper()
	report, err := Calibrate(t.Context(), m, "latest", options)
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func (m *memory) queue(t *testing.T, options QueueOptions) []Item {
	t.Helper()
	items, err := Queue(t.Context(), m, "latest", options)
	if err != nil {
		t.Fatal(err)
	}
	return items
}

func mentions(lines []string, text string) bool {
	return strings.Contains(strings.Join(lines, "\n"), text)
}
