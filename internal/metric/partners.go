package metric

import (
	"iter"
	"slices"
)

// Partners gives, for each row of after, the place in before of the scored row with its id, or -1.
func Partners(before, after *Table) []int32 {
	partners := make([]int32, len(after.Rows))
	var places map[string]int32 // two runs of one dataset need none
	for i := range after.Rows {
		id, place, found := after.Rows[i].ID, int32(i), true
		if i >= len(before.Rows) || before.Rows[i].ID != id {
			if places == nil {
				places = placesByID(before)
			}
			place, found = places[id]
		}
		if partners[i] = place; !found || !before.Rows[place].Scored() {
			partners[i] = -1
		}
	}
	return partners
}

func placesByID(table *Table) map[string]int32 {
	places := make(map[string]int32, len(table.Rows))
	for i := range table.Rows {
		places[table.Rows[i].ID] = int32(i)
	}
	return places
}

// SameIDs yields the scored rows that two tables hold under one id, in the second's order. It can be ranged over again.
func SameIDs(a, b *Table) iter.Seq2[Row, Row] {
	partners := Partners(a, b)
	return func(yield func(Row, Row) bool) {
		for i, place := range partners {
			if place >= 0 && b.Rows[i].Scored() && !yield(a.Rows[place], b.Rows[i]) {
				return
			}
		}
	}
}

// SameCase returns the test of whether two rows have the same question and expectations, for every metric that both have,
// and were both judged or both not.
func SameCase(a, b *Table) func(inA, inB Row) bool {
	columns := make([]int, len(b.Metrics))
	for i, name := range b.Metrics {
		columns[i] = a.Column(name)
	}
	return func(inA, inB Row) bool {
		scoresA := inA.Scores.AppendTo(make([]Score, 0, 64))
		for i, score := range inB.Scores.All() {
			if columns[i] >= 0 && scoresA[columns[i]].Pair != score.Pair {
				return false
			}
		}
		return inA.Unjudged() == inB.Unjudged()
	}
}

// SeesAll reports whether table a has all of b's metrics, from the same judge. A cause that a could not see would look new in b.
func SeesAll(a, b *Table) bool {
	return !slices.ContainsFunc(b.Metrics, func(name string) bool { return a.Column(name) < 0 || a.Fingerprints[name] != b.Fingerprints[name] })
}
