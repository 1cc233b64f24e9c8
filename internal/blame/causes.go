// Package blame finds the cause, and so the layer, behind a run's verdict.
package blame

import (
	"cmp"
	"iter"
	"maps"
	"slices"

	"ragauge.dev/ragauge/api/v1alpha1"
	"ragauge.dev/ragauge/internal/metric"
)

// NotScored stands as the cause of a case that has no other, because the judge failed on it. It lies in no layer.
const NotScored metric.Cause = "could not be judged"

// Cause is empty for a good case.
func Cause(cause metric.Cause, failed bool) metric.Cause {
	if cause == "" && failed {
		return NotScored
	}
	return cause
}

// CauseOf is the Cause of a row.
func CauseOf(row metric.Row) metric.Cause { return Cause(row.Cause, row.Failed()) }

// Share is a cause and the cases that it explains.
type Share struct {
	Cause metric.Cause `json:"cause"`
	Layer string       `json:"layer,omitempty"`
	Cases int          `json:"cases"`
	// Change is how many more cases have this cause than in the baseline, among the cases that both runs hold.
	Change *int `json:"change,omitempty"`

	shift shift
}

// Findings are a run's causes, largest first, and the one to look at.
type Findings struct {
	Causes   []Share
	BadCases int
	// Unjudged counts the cases outside the judged sample.
	Unjudged int
	// Fault is nil when no case is bad and no rule is broken.
	Fault *Fault

	scores, before *metric.Table
	// amongJudged counts causes on the cases in which any could be found.
	amongJudged map[metric.Cause]int
	// withBaseline yields each case that the baseline holds unchanged: its row there, and here.
	// It is nil unless the baseline could have found the same causes.
	withBaseline iter.Seq2[metric.Row, metric.Row]
}

// Assign counts a run's causes and finds the one behind its verdict. before, the baseline's scores, may be nil.
func Assign(rules []v1alpha1.RuleResult, scores, before *metric.Table) *Findings {
	r := &Findings{scores: scores, before: before}
	if before != nil && metric.SeesAll(before, scores) {
		r.withBaseline = unchanged(before, scores)
	}
	r.countCauses()
	r.Fault = r.findFault(rules)
	return r
}

// TopCause is the fault as a run's status holds it, or nil when no case explains the verdict.
func (r *Findings) TopCause() *v1alpha1.CauseCount {
	for _, share := range r.Causes {
		if r.Fault != nil && share.Cause == r.Fault.Cause {
			return &v1alpha1.CauseCount{Cause: string(share.Cause), Layer: share.Layer, Cases: share.Cases, Evidence: r.Fault.Evidence}
		}
	}
	return nil
}

func (r *Findings) countCauses() {
	counts := map[metric.Cause]int{}
	r.amongJudged = map[metric.Cause]int{}
	for _, row := range r.scores.Rows {
		cause := CauseOf(row)
		if cause != "" {
			counts[cause]++
			r.BadCases++
		}
		if row.Unjudged() {
			r.Unjudged++
		} else if cause != "" && cause != NotScored {
			r.amongJudged[cause]++
		}
	}
	shifts := r.causeShifts()
	for _, cause := range mostFirst(counts) {
		entry := Share{Cause: cause, Layer: string(cause.Layer()), Cases: counts[cause]}
		if shifts != nil {
			entry.shift = shifts[cause]
			entry.Change = new(entry.shift.gained - entry.shift.lost)
		}
		r.Causes = append(r.Causes, entry)
	}
}

// shift counts the cases that have gained a cause since the baseline, and those that have lost it.
type shift struct{ gained, lost int }

// causeShifts is nil unless the baseline holds most of this run's cases.
func (r *Findings) causeShifts() map[metric.Cause]shift {
	if r.withBaseline == nil {
		return nil
	}
	shifts, pairs := map[metric.Cause]shift{}, 0
	for before, now := range r.withBaseline {
		if was, is := CauseOf(before), CauseOf(now); was != is {
			shifts[was] = shift{shifts[was].gained, shifts[was].lost + 1}
			shifts[is] = shift{shifts[is].gained + 1, shifts[is].lost}
		}
		pairs++
	}
	if 2*pairs < len(r.scores.Rows)-r.Unjudged {
		return nil
	}
	return shifts
}

func unchanged(before, now *metric.Table) iter.Seq2[metric.Row, metric.Row] {
	pairs, same := metric.SameIDs(before, now), metric.SameCase(before, now)
	return func(yield func(before, now metric.Row) bool) {
		for before, now := range pairs {
			if same(before, now) && !yield(before, now) {
				return
			}
		}
	}
}

// mostFirst orders keys by their count, and equal counts by name.
func mostFirst[K cmp.Ordered](counts map[K]int) []K {
	return slices.SortedFunc(maps.Keys(counts), func(a, b K) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) })
}
