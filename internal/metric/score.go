// Package metric defines every metric and scores one case.
package metric

import "slices"

// State says whether a case has a value for a metric.
type State uint8

// The states. The numbers are stored, so they never change.
const (
	// NotApplicable: the case lacks the metric's inputs.
	NotApplicable State = 0
	Scored        State = 1
	// Failed: the judge or the target failed, after retries.
	Failed State = 2
	// Unjudged: the case lies outside the sample that the judge reads.
	Unjudged State = 3
)

// Score is one metric on one case.
type Score struct {
	// Value means something only in the state Scored.
	Value float64
	// Pair hashes the question, its history and the expected fields that the metric reads.
	// Two runs' scores are compared only where case id and Pair are equal.
	Pair  uint32
	State State
}

// Cause is why a case is bad, such as "not retrieved". A good case has none.
type Cause string

// Row is one case without its text.
type Row struct {
	ID       string
	Category string
	// Cluster is shared by the paraphrases of one question. Empty means the case stands alone.
	Cluster string
	// Draft cases are scored and reported, and no gate counts them.
	Draft bool
	// Shared marks, while a run is drawn, a case that its sampled baseline has too.
	Shared bool
	Cause  Cause
	// Scores follow the table's Metrics.
	Scores Scores
}

// Scored reports whether the case has scores yet.
func (r Row) Scored() bool { return r.Scores != Scores{} }

// Failed reports whether the judge or the target failed on the case.
func (r Row) Failed() bool {
	// A target's error fails no score where no metric but error_rate applies.
	return r.Cause == CauseSystemError || r.Scores.has(Failed)
}

// Unjudged reports whether the case lies outside the judged sample, so that having no cause does not make it good.
func (r Row) Unjudged() bool { return r.Scores.has(Unjudged) }

// Table is a run's scores.
type Table struct {
	Metrics []string
	// Fingerprints identify, for each judged metric, the model, parameters and prompt. Only equal ones are compared.
	Fingerprints map[string]string
	Rows         []Row
}

// Column returns a metric's place in each row's Scores, or -1.
func (t *Table) Column(name string) int { return slices.Index(t.Metrics, name) }

// Value returns the row's score in a column, which may be -1, and whether it has one.
func (r Row) Value(column int) (float64, bool) {
	if column < 0 || column >= r.Scores.Len() {
		return 0, false
	}
	if score := r.Scores.At(column); score.State == Scored {
		return score.Value, true
	}
	return 0, false
}
