package report

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"

	"ragauge.dev/ragauge/internal/blame"
	"ragauge.dev/ragauge/internal/metric"
	"ragauge.dev/ragauge/internal/result"
)

// Flip is a case that went from good to bad or back, or whose leading metric moved by over half of its range.
type Flip struct {
	ID    string `json:"case_id"`
	Query string `json:"query,omitempty"`
	// Moved is better or worse.
	Moved  string `json:"moved"`
	Before Side   `json:"before"`
	After  Side   `json:"after"`

	size float64
}

// Side is a flipped case in one run.
type Side struct {
	Cause  metric.Cause `json:"cause,omitempty"`
	Answer *string      `json:"answer,omitempty"`
	// Results are the ids of the first search results.
	Results []string `json:"results,omitempty"`
	// Scores are the leading metrics'.
	Scores map[string]float64 `json:"scores"`
	Error  string             `json:"error,omitempty"`
	Hidden string             `json:"hidden,omitempty"`
}

const resultsShown = 5

// findFlips counts the flipped cases and reads the largest of each direction.
func (p *Pair) findFlips(ctx context.Context, archive result.Archive, leads []string, shown int) error {
	if !p.Fair {
		return nil
	}
	moved := p.mover(leads)
	flips := map[string][]Flip{}
	wasBad, isBad := metric.Badness(p.before.scores), metric.Badness(p.after.scores)
	for before, after := range metric.SameIDs(p.before.scores, p.after.scores) {
		if way := moved(before, after); way != "" {
			size := math.Abs(isBad(after) - wasBad(before))
			flips[way] = append(flips[way], Flip{ID: after.ID, Moved: way, size: size})
		}
	}
	p.BetterCases, p.WorseCases = len(flips[better]), len(flips[worse])
	var ids []string
	for _, way := range []string{worse, better} {
		slices.SortFunc(flips[way], func(a, b Flip) int { return cmp.Or(cmp.Compare(b.size, a.size), cmp.Compare(a.ID, b.ID)) })
		for _, flip := range flips[way][:min(len(flips[way]), shown)] {
			p.Flips, ids = append(p.Flips, flip), append(ids, flip.ID)
		}
	}
	before, err := readCases(ctx, archive, p.before.Attempt, ids)
	if err != nil {
		return err
	}
	after, err := readCases(ctx, archive, p.after.Attempt, ids)
	for i, id := range ids {
		flip := &p.Flips[i]
		flip.Query = cmp.Or(after[id].Case.Query, before[id].Case.Query)
		flip.Before, flip.After = newSide(before[id], leads), newSide(after[id], leads)
	}
	return err
}

// mover returns the test of whether a case flipped, and which way.
func (p *Pair) mover(leads []string) func(before, after metric.Row) string {
	a, b := p.before.scores, p.after.scores
	// A run that measures more, or has another judge, finds other causes in the same answers.
	byCause := metric.SeesAll(a, b) && metric.SeesAll(b, a)
	type lead struct {
		metric.Definition
		inA, inB int
	}
	var compared []lead
	for _, d := range p.Differences {
		if slices.Contains(leads, d.Metric) {
			compared = append(compared, lead{metric.Describe(d.Metric), a.Column(d.Metric), b.Column(d.Metric)})
		}
	}
	ways, same := map[bool]string{true: better, false: worse}, metric.SameCase(a, b)
	return func(before, after metric.Row) string {
		known := blame.CauseOf(before) != blame.NotScored && blame.CauseOf(after) != blame.NotScored
		if byCause && known && (before.Cause == "") != (after.Cause == "") && same(before, after) {
			return ways[after.Cause == ""]
		}
		for _, d := range compared {
			then, now := before.Scores.At(d.inA), after.Scores.At(d.inB)
			paired := then.State == metric.Scored && now.State == metric.Scored && then.Pair == now.Pair
			if paired && math.Abs(now.Value-then.Value) > (d.Max-d.Min)/2 {
				return ways[now.Value > then.Value != d.LowerIsBetter]
			}
		}
		return ""
	}
}

func newSide(c result.Case, leads []string) Side {
	side := Side{Cause: caseCause(&c), Answer: c.Case.Answer, Scores: maps.Clone(c.Scores), Error: c.Error, Hidden: c.Hidden}
	maps.DeleteFunc(side.Scores, func(name string, _ float64) bool { return !slices.Contains(leads, name) })
	side.Results = c.Case.RetrievedIDs
	if side.Results == nil {
		side.Results = c.Case.ContextIDs
	}
	side.Results = side.Results[:min(len(side.Results), resultsShown)]
	return side
}
