package gate

import (
	"maps"
	"slices"
	"sort"

	"ragauge.dev/ragauge/internal/metric"
)

// firstTopUp is how many cases of a named category a sample starts with.
const firstTopUp = 30

// grown is a sample's size at the next look.
func grown(size int) int { return size + max(size/2, 10) }

// limit is the most rows that the run may cover.
func (in Input) limit() int {
	if in.Sample == nil || in.Sample.Max == 0 || in.foundsAny() {
		return len(in.Scores.Rows)
	}
	return min(in.Sample.Max, len(in.Scores.Rows))
}

// firstSize is the number of rows at the first look.
func (in Input) firstSize() int {
	if in.Sample == nil || in.foundsAny() {
		return len(in.Scores.Rows)
	}
	return min(max(in.Sample.Size, in.minCases()), in.limit())
}

// looks counts the looks that a sample starting at first can take before it is the whole pool. They share one chance of error.
func (in Input) looks(first, pool int) int {
	count := 1
	for size := first; size < min(pool, in.limit()); count++ {
		if size = min(grown(size), in.limit()); size >= pool {
			break
		}
	}
	return count
}

// Start is how far a run goes before its first look. Scores holds the rows that Panel kept.
func Start(in Input) Reach {
	wanted := Reach{All: in.firstSize()}
	if wanted.All == len(in.Scores.Rows) {
		return wanted
	}
	for _, category := range categoriesOf(in.ownRules()) {
		wanted = wanted.withCategory(category, firstTopUp)
	}
	if in.topsUpShared() {
		for category, size := range wanted.withCategory("", wanted.All).Categories {
			wanted = wanted.withCategory(sharedKey+category, size)
		}
	}
	// Under a tight cap, rules on categories are served first, and the rest of the sample gives way down to minCases.
	least := Reach{All: min(wanted.All, max(in.minCases(), MinScored))}
	served := in.towards(least, Reach{All: least.All, Categories: wanted.Categories})
	return in.towards(served, Reach{All: wanted.All, Categories: served.Categories})
}

func (r Reach) withCategory(category string, size int) Reach {
	categories := map[string]int{}
	maps.Copy(categories, r.Categories)
	categories[category] = max(size, categories[category])
	r.Categories = categories
	return r
}

// towards goes from one reach to a wider one, as far as sample.max allows.
func (in Input) towards(from, to Reach) Reach {
	fits := func(reach Reach) bool { return len(reach.Covers(in.Scores.Rows)) <= in.limit() }
	if in.limit() == len(in.Scores.Rows) || fits(to) {
		return to
	}
	steps := len(in.Scores.Rows)
	partWay := func(step int) Reach {
		reach := Reach{All: from.All + (to.All-from.All)*step/steps, Judged: to.Judged, Look: to.Look}
		for category, size := range to.Categories {
			start := from.Categories[category]
			reach = reach.withCategory(category, start+(size-start)*step/steps)
		}
		return reach
	}
	return partWay(sort.Search(steps, func(step int) bool { return !fits(partWay(step + 1)) }))
}

// next widens the reach for the given scopes. It is nil when no further row could be scored.
func (l *look) next(open []*scope, judgeDone bool) *Reach {
	from, to := l.reach, l.reach
	to.Look++
	if judgeDone && to.Judged == 0 && l.hasJudge() {
		to.Judged = from.All
	}
	for _, scope := range open {
		size := min(grown(scope.reached), scope.pool)
		if key := scope.topUp(); key == "" {
			to.All = max(to.All, size)
		} else {
			from, to = from.withCategory(key, scope.reached), to.withCategory(key, size)
		}
	}
	if to = l.towards(from, to); to.Judged == to.All {
		to.Judged = 0 // only a category grows, and its cases are few
	}
	if to.All == from.All && maps.Equal(to.Categories, from.Categories) {
		return nil
	}
	return &to
}

func (in Input) hasJudge() bool {
	return slices.ContainsFunc(in.Scores.Metrics, func(name string) bool { return metric.Describe(name).Judged })
}
