// Package gate turns scores into a verdict. It is pure: the same input always gives the same decision.
package gate

import (
	"cmp"

	"ragauge.dev/ragauge/api/v1alpha1"
	"ragauge.dev/ragauge/internal/metric"
)

// Input is everything that a decision rests on.
type Input struct {
	// Spec is nil for a run with no gate.
	Spec    *v1alpha1.QualityGateSpec
	Dataset string
	Tier    v1alpha1.Tier
	// Sample is nil when the run covers every row.
	Sample *v1alpha1.Sample
	// Scores has a row for every case that the run may draw, in the run's seeded order.
	// Rows outside the current Reach are ignored, whether they have scores or not.
	Scores *metric.Table
	// Errorless says that every answer is on file and none is an error, so error_rate is known for the whole set.
	Errorless bool

	// Baseline serves maxDrop and maxRise; nil when there is none.
	Baseline *Baseline
	// Founding says that, with no Baseline, this run becomes it if it meets the floors, as in a cluster.
	// Otherwise a rule that needs a baseline is Inconclusive.
	Founding bool
	// LatestPass only adds a note.
	LatestPass *Baseline

	// Watch is nil unless the run is one of a series whose drift the gate watches.
	Watch *Watch
}

// Baseline is an earlier run's scores.
type Baseline struct {
	// Run is its name, which other attempts may have too.
	Run, Attempt string
	Scores       *metric.Table
	// FromFile says that its answers are not at hand, so it cannot be scored again as this run scores.
	FromFile bool
}

// Is reports whether two baselines are one run. b may be nil.
func (b *Baseline) Is(other *Baseline) bool {
	return b != nil && b.Run == other.Run && b.Attempt == other.Attempt
}

// Watch is where a series stood before this run.
type Watch struct {
	// Baseline is nil for the first run of the series, which becomes it.
	Baseline *Baseline
	Before   v1alpha1.Drift
	// Memory is what the last conclusive run's Decision left.
	Memory []byte
}

// Reach is how far a run has gone: the first All rows, and the first so many rows of each category that a rule names.
// Rules over all cases read only the first All rows, so that a top-up does not skew them.
// The cases of a sampled baseline are topped up like a category, under sharedKey.
type Reach struct {
	All        int            `json:"all"`
	Categories map[string]int `json:"categories,omitempty"`
	// Judged is what All was when the judge's work ended; the rows after that serve rules that need no judge. It is 0 until then.
	Judged int `json:"judged,omitempty"`
	// Look counts the decisions made before this one.
	Look int `json:"look"`
}

// sharedKey, alone or before a category, is no category's name.
const sharedKey = "\x00"

// OfJudge is the part of the reach that the judge reads.
func (r Reach) OfJudge() Reach {
	r.All = cmp.Or(r.Judged, r.All)
	return r
}

// Covers lists, in order, the positions of the rows within reach.
func (r Reach) Covers(rows []metric.Row) []int {
	positions := make([]int, 0, min(r.All, len(rows)))
	seen := make(map[string]int, len(r.Categories))
	toppedUp := func(key string) bool {
		wanted, named := r.Categories[key]
		if named {
			seen[key]++
		}
		return named && seen[key] <= wanted
	}
	for position := range rows {
		row := &rows[position]
		// Every top-up has to count the row, so none is skipped.
		wanted := toppedUp(row.Category)
		wanted = row.Shared && toppedUp(sharedKey) || wanted
		wanted = row.Shared && row.Category != "" && toppedUp(sharedKey+row.Category) || wanted
		if position < r.All || wanted {
			positions = append(positions, position)
		}
	}
	return positions
}

// Decision is the outcome of one look. It is complete even when Next is set: it is then the ending of a run that cannot go on.
type Decision struct {
	Verdict v1alpha1.Verdict
	Reason  string
	Message string
	Rules   []v1alpha1.RuleResult
	Notes   []string

	// Next is set when more cases could settle an open rule or a suspicion of drift.
	Next *Reach
	// Blamed names the judged metrics that are about to fail or alert against a baseline, so the judge must be checked first.
	Blamed []string
	// Founds says that this run becomes the baseline for the gate's rules.
	Founds bool

	// Drift is empty without a Watch.
	Drift v1alpha1.Drift
	// DriftMessage says which metric moved, from what to what.
	DriftMessage string
	// MovesDrift is false when the run says nothing about drift, as after an outage; the series then stays as it was.
	// With no Watch.Baseline, true makes this run the baseline.
	MovesDrift bool
	// Memory is handed to the next run of the series.
	Memory []byte
}
