package judge

import (
	"cmp"
	"context"

	"ragauge.dev/ragauge/api/v1alpha1"
	"ragauge.dev/ragauge/internal/llm"
)

const defaultMinConfidence = 0.9

// cascade lets a cheap judge decide what it is sure of, and asks the strong one the rest.
type cascade struct {
	cheap, strong labeller
	cheapIsNLI    bool
	minConfidence float64
}

func newCascade(spec v1alpha1.Cascade, cheap, strong labeller) cascade {
	return cascade{cheap, strong, spec.Kind == v1alpha1.ModelNLI, cmp.Or(spec.MinConfidence, defaultMinConfidence)}
}

func (l cascade) label(ctx context.Context, f form, salt string) ([]verdict, []Reply, error) {
	verdicts := make([]verdict, len(f.questions))
	var replies []Reply
	by := func(judge labeller) func(form) ([]verdict, error) {
		return func(part form) ([]verdict, error) {
			got, more, err := judge.label(ctx, part, salt)
			replies = append(replies, more...)
			return got, err
		}
	}
	// When the cheap judge fails on a case, the strong one gets all of it.
	if err := f.askOnly(l.offered(f), verdicts, by(l.cheap)); err != nil && !failedCall(err) {
		return nil, nil, err
	}
	err := f.askOnly(f.placesWhere(verdicts, l.doubts), verdicts, by(l.strong))
	return verdicts, replies, err
}

// offered returns the places of the questions that the cheap judge can answer.
func (l cascade) offered(f form) []int {
	var places []int
	for i, q := range f.questions {
		if !l.cheapIsNLI || q.aspect&nliAspects != 0 {
			places = append(places, i)
		}
	}
	return places
}

func (l cascade) doubts(v verdict) bool {
	return !v.byRule && (v.confidence == nil || *v.confidence < l.minConfidence)
}

func (l cascade) estimate(f form) (calls int, spend llm.Spend) {
	calls, spend = l.strong.estimate(f)
	if places := l.offered(f); len(places) > 0 {
		cheapCalls, cheapSpend := l.cheap.estimate(f.only(places))
		calls, spend = calls+cheapCalls, spend.Plus(cheapSpend)
	}
	return calls, spend
}
