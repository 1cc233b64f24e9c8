package laptop

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"ragauge.dev/ragauge/api/v1alpha1"
	"ragauge.dev/ragauge/internal/dataset"
	"ragauge.dev/ragauge/internal/engine"
	"ragauge.dev/ragauge/internal/judge"
	"ragauge.dev/ragauge/internal/llm"
	"ragauge.dev/ragauge/internal/metric"
)

// Estimate is what a run would take with an empty cache.
type Estimate struct {
	Cases       int            `json:"cases"`
	Metrics     []string       `json:"metrics"`
	TargetCalls int            `json:"targetCalls"`
	Usage       v1alpha1.Usage `json:"usage"`
	Notes       []string       `json:"notes,omitempty"`
}

// DryRun checks a request and estimates its cost. It calls nobody and stores nothing.
func DryRun(request *engine.Request, in dataset.Input) (Estimate, error) {
	spec := &request.Spec
	// What the judge is asked follows from the fields of all cases, so the file is read twice.
	var cases metric.Table
	summary, err := dataset.Read(in, func(c *dataset.Case) error {
		cases.Rows = append(cases.Rows, metric.Row{ID: strings.Clone(c.ID), Category: strings.Clone(c.Category), Draft: c.Draft})
		return nil
	})
	if err != nil {
		return Estimate{}, err
	}
	if cases.Metrics, cases.Fingerprints, err = request.Measures(spec, summary.Fields); err != nil {
		return Estimate{}, err
	}
	if err := request.Precheck(&cases); err != nil {
		return Estimate{}, err
	}
	e := Estimate{Cases: summary.Cases, Metrics: cases.Metrics}
	if spec.Sample != nil && spec.Sample.Size < e.Cases {
		e.Cases = spec.Sample.Size
		e.Notes = append(e.Notes, "this is for the first sample; an undecided rule makes the run go on, as error_rate does for a target, and a first baseline covers the set")
	}
	repeats := 1
	if spec.Target.Asked() {
		repeats = cmp.Or(spec.Target.Repeats, 1)
		e.TargetCalls = e.Cases * repeats
	}
	if spec.Judge == nil {
		return e, nil
	}

	scorer, err := metric.NewScorer(spec, e.Metrics)
	if err != nil {
		return e, err
	}
	var calls int
	var spend llm.Spend
	var guessed bool
	_, err = dataset.Read(in, func(c *dataset.Case) error {
		if spec.Target != nil && c.Answer == nil && (spec.Target.Asked() || spec.Target.Replay != nil) {
			c.Output, guessed = typicalOutput(), true
		}
		caseCalls, caseSpend := judge.Estimate(*spec.Judge, scorer.Needs(), c)
		calls, spend = calls+caseCalls, spend.Plus(caseSpend)
		return nil
	})
	if guessed {
		e.Notes = append(e.Notes, "the system has not answered yet, so answers of 80 words with five passages of 100 words are assumed")
	}
	share := float64(min(e.Cases, cmp.Or(spec.Judge.MaxCases, e.Cases))*repeats) / float64(summary.Cases)
	scaled := func(total int64) int64 { return int64(math.Round(float64(total) * share)) }
	e.Usage = v1alpha1.Usage{JudgeCalls: scaled(int64(calls)), InputTokens: scaled(spend.InputTokens), OutputTokens: scaled(spend.OutputTokens)}
	if spec.Judge.Price != nil {
		e.Usage.Cost = new(math.Round(spend.Cost*share*1e6) / 1e6)
	}
	return e, err
}

func typicalOutput() dataset.Output {
	const twentyWords = "This sentence stands in for text that the system has not written yet, and is as long as most are. "
	return dataset.Output{
		Answer:   new(strings.Repeat(twentyWords, 4)),
		Contexts: slices.Repeat([]dataset.Passage{{Text: strings.Repeat(twentyWords, 5)}}, 5),
	}
}
