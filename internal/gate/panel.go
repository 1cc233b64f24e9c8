package gate

import (
	"crypto/sha256"
	"encoding/binary"
	"slices"

	"ragauge.dev/ragauge/internal/metric"
)

const (
	// panelSize is how many cases of a larger set a sampled run covers when it founds a baseline.
	panelSize = 2000
	// panelCategory is how many cases of a named category the panel grows to hold.
	panelCategory = 100
)

// Panel cuts the rows, in their order, to those that the run may draw. A run with no sample covers them all.
func Panel(in Input) []metric.Row {
	rows := in.Scores.Rows
	if in.Sample == nil || in.Spec == nil {
		return rows
	}
	if NeedsBaseline(in.Spec) && !in.unpaired() {
		rows = sharedWith(in.Baseline, rows)
	}
	if len(in.watched()) > 0 && !in.unpaired() {
		rows = sharedWith(in.Watch.Baseline, rows)
	}
	if in.foundsAny() && len(rows) > panelSize {
		rows = in.fixedPanel(rows)
	}
	return rows
}

// overlap is what a baseline's cases are to a run's.
type overlap int

const (
	// anotherSet: few are shared, and the comparison reports a changed dataset, not a verdict on its remains.
	anotherSet overlap = iota
	// aSample serves comparisons, but a floor is never decided on it as if it were the whole set.
	aSample
	// theSet: they are most of it, or a full panel, which stands for all of it.
	theSet
)

// overlapOf takes each row's partner in the baseline.
func overlapOf(baseline *Baseline, partners []int32) overlap {
	shared := 0.0
	for _, partner := range partners {
		if partner >= 0 {
			shared++
		}
	}
	switch {
	case shared < minPaired*float64(min(len(partners), len(baseline.Scores.Rows))):
		return anotherSet
	case shared < minPaired*float64(min(len(partners), panelSize)):
		return aSample
	default:
		return theSet
	}
}

// sharedWith keeps the rows that a baseline has too. Where it was only a sample, it keeps all and marks those.
func sharedWith(baseline *Baseline, rows []metric.Row) []metric.Row {
	if baseline == nil {
		return rows
	}
	partners := metric.Partners(baseline.Scores, &metric.Table{Rows: rows})
	kind := overlapOf(baseline, partners)
	if kind == anotherSet || !slices.Contains(partners, -1) {
		return rows
	}
	var kept []metric.Row
	for i, row := range rows {
		if kind == aSample {
			row.Shared = partners[i] >= 0
		}
		if kind == aSample || partners[i] >= 0 {
			kept = append(kept, row)
		}
	}
	return kept
}

// topsUpShared reports whether Panel has marked any row.
func (in Input) topsUpShared() bool {
	return in.Sample != nil && slices.ContainsFunc(in.Scores.Rows, func(row metric.Row) bool { return row.Shared })
}

// fixedPanel picks by a hash of the id, so that the panel does not depend on the run's seed.
func (in Input) fixedPanel(rows []metric.Row) []metric.Row {
	keys := make([]uint64, len(rows))
	byCategory := map[string][]uint64{}
	named := categoriesOf(in.ownRules())
	var counted []uint64
	for i, row := range rows {
		sum := sha256.Sum256([]byte(row.ID))
		keys[i] = binary.BigEndian.Uint64(sum[:])
		if row.Draft {
			continue
		}
		counted = append(counted, keys[i])
		if slices.Contains(named, row.Category) {
			byCategory[row.Category] = append(byCategory[row.Category], keys[i])
		}
	}
	last := nthKey(counted, max(panelSize, grown(in.minCases())))
	for _, categoryKeys := range byCategory {
		last = max(last, nthKey(categoryKeys, panelCategory))
	}
	var panel []metric.Row
	for i, row := range rows {
		if row.Shared || keys[i] <= last {
			panel = append(panel, row)
		}
	}
	return panel
}

// nthKey is the nth lowest key, or the highest of fewer.
func nthKey(keys []uint64, n int) uint64 {
	if len(keys) == 0 {
		return 0
	}
	slices.Sort(keys)
	return keys[min(n, len(keys))-1]
}
