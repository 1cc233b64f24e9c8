package judge

import (
	"cmp"
	"context"
	"slices"

	"golang.org/x/sync/errgroup"

	"ragauge.dev/ragauge/api/v1alpha1"
	"ragauge.dev/ragauge/internal/llm"
)

// chatLabeller puts a form to a chat model, once for each repeat.
type chatLabeller struct {
	model   v1alpha1.Model
	client  *llm.Chat
	repeats int
}

// ballot is one repeat's reply.
type ballot struct {
	verdicts []verdict
	replies  []Reply
	err      error
}

func (l chatLabeller) label(ctx context.Context, f form, salt string) ([]verdict, []Reply, error) {
	ballots := make([]ballot, l.repeats)
	var others errgroup.Group
	for repeat := 1; repeat < l.repeats; repeat++ {
		others.Go(func() error { return ballots[repeat].cast(ctx, l, f, salt, repeat) })
	}
	if err := cmp.Or(ballots[0].cast(ctx, l, f, salt, 0), others.Wait()); err != nil {
		return nil, nil, err
	}
	var replies []Reply
	var votes [][]verdict
	var failure error
	for _, b := range ballots {
		replies = append(replies, b.replies...)
		if failure = cmp.Or(failure, b.err); b.err == nil {
			votes = append(votes, b.verdicts)
		}
	}
	// A vote needs most of its repeats.
	if 2*len(votes) <= l.repeats {
		return nil, replies, failure
	}
	return tally(f.questions, votes), replies, nil
}

// cast keeps a failed call in the ballot, and returns only an error that ends the work.
func (b *ballot) cast(ctx context.Context, l chatLabeller, f form, salt string, repeat int) error {
	call := func(f form) (verdicts []verdict, err error) {
		request := f.request()
		request.Salt, request.Repeat = salt, repeat
		request.Accept = func(object []byte, confidence []float64) (err error) {
			verdicts, err = f.read(object, confidence)
			return err
		}
		reply, err := l.client.Ask(ctx, request)
		if reply.Text != "" {
			b.replies = append(b.replies, Reply{Call: f.call, Model: l.model.Name, Mode: reply.Mode, Unpinned: reply.Unpinned, Text: reply.Text})
		}
		return verdicts, err
	}
	if b.verdicts, b.err = call(f); b.err == nil {
		// Only the faulty items are asked again, so that the sound ones are not paid for twice.
		f.secondTry = true
		b.err = f.askOnly(f.placesWhere(b.verdicts, func(v verdict) bool { return v.unusable }), b.verdicts, call)
	}
	if failedCall(b.err) {
		return nil
	}
	return b.err
}

func (l chatLabeller) estimate(f form) (calls int, spend llm.Spend) {
	one := llm.EstimateChat(l.model, f.request())
	for range l.repeats {
		spend = spend.Plus(one)
	}
	return l.repeats, spend
}

func tally(questions []question, votes [][]verdict) []verdict {
	if len(votes) == 1 {
		return votes[0]
	}
	verdicts := make([]verdict, len(questions))
	for i, q := range questions {
		cast := make([]verdict, len(votes))
		for repeat, vote := range votes {
			cast[repeat] = vote[i]
		}
		verdicts[i] = winner(q, cast)
	}
	return verdicts
}

// winner is the median of ratings (the lower of two middles) or the commonest label (the earliest repeat's in a tie).
// Its confidence is its share of the votes, each weighted by its own probability where the provider gave one.
func winner(q question, cast []verdict) verdict {
	position := func(v verdict) float64 { return float64(v.label) }
	if q.id == openFacets {
		// Each repeat lists its own facets, so only the share covered can be compared.
		position = coveredShare
	}
	agreeing := func(with verdict) (count int, weight float64) {
		for _, v := range cast {
			if position(v) == position(with) {
				count++
				weight += *cmp.Or(v.confidence, new(1.0))
			}
		}
		return count, weight
	}
	var chosen verdict
	if q.scale.numeric || q.id == openFacets {
		sorted := slices.SortedStableFunc(slices.Values(cast), func(a, b verdict) int { return cmp.Compare(position(a), position(b)) })
		chosen = sorted[(len(sorted)-1)/2]
	} else {
		most := 0
		for _, v := range cast {
			if count, _ := agreeing(v); count > most {
				chosen, most = v, count
			}
		}
	}
	_, weight := agreeing(chosen)
	chosen.confidence = new(weight / float64(len(cast)))
	for i := range chosen.listed {
		chosen.listed[i].Confidence = cmp.Or(chosen.listed[i].Confidence, chosen.confidence)
	}
	return chosen
}

func coveredShare(v verdict) float64 {
	covered := 0
	for _, facet := range v.listed {
		if facet.Yes {
			covered++
		}
	}
	return float64(covered) / float64(len(v.listed))
}
