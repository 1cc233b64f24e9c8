package gate

import (
	"math"
	"slices"

	"ragauge.dev/ragauge/internal/metric"
	"ragauge.dev/ragauge/internal/stats"
)

// endless stands for a failed case at the top of an unbounded scale. Unlike +Inf, it can be interpolated and subtracted.
const endless = 1e100

// readings are one metric's scores on some rows.
type readings struct {
	scale    stats.Scale
	clusters []int32
	// positions and values are those of the scored rows.
	positions []int
	values    []float64
	failed    []int
	// unjudged counts the rows outside the judged sample.
	unjudged int
}

// read collects a metric's scores from the rows at the given positions.
func read(table *metric.Table, name string, positions []int, clusters []int32) (r readings) {
	r.reread(table, name, positions, clusters)
	return r
}

// reread is read into the room of earlier readings.
func (r *readings) reread(table *metric.Table, name string, positions []int, clusters []int32) {
	*r = readings{
		scale: ScaleOf(name), clusters: clusters,
		positions: slices.Grow(r.positions[:0], len(positions)), values: slices.Grow(r.values[:0], len(positions)),
	}
	column := table.Column(name)
	for _, position := range positions {
		r.add(position, table.Rows[position].Scores.At(column))
	}
}

func (r *readings) add(position int, score metric.Score) {
	switch score.State {
	case metric.Scored:
		r.positions, r.values = append(r.positions, position), append(r.values, score.Value)
	case metric.Failed:
		r.failed = append(r.failed, position)
	case metric.Unjudged:
		r.unjudged++
	}
}

func (r *readings) sample() stats.Sample { return sampleOf(r.values, r.positions, r.clusters) }

// filled is the sample with every failed case at one value.
func (r *readings) filled(value float64) stats.Sample {
	values := slices.Concat(r.values, slices.Repeat([]float64{value}, len(r.failed)))
	return sampleOf(values, slices.Concat(r.positions, r.failed), r.clusters)
}

// top is the highest value that a failed case is taken to have. One endless case would make an unbounded mean endless,
// so that a single error blocked every rule on tokens or cost; there it is the highest value seen.
func (r *readings) top() float64 {
	switch {
	case r.scale.Bounded():
		return r.scale.Max
	case r.scale.Quantile > 0:
		return endless
	case len(r.values) == 0:
		return r.scale.Min
	default:
		return slices.Max(r.values)
	}
}

// evidence is what a run's scores say of a value, or of a change.
type evidence struct {
	// seen rests on the scored cases. low and high also count each failed case, at the bottom and at the top of the scale.
	seen, low, high stats.Estimate
	failed          int
	// fraction is the share of the set that was drawn; 1 is the whole set.
	fraction float64
	canGrow  bool
	looks    int
}

// weigh makes the evidence of some readings. skipped counts the rows within reach that are outside the judge's sample.
func weigh(r *readings, s *scope, skipped int, estimate func(stats.Sample) stats.Estimate) evidence {
	e := evidence{
		failed: len(r.failed), fraction: float64(len(s.positions)-skipped) / float64(s.counted),
		// The judge takes the first cases of the order, so once one is left out, drawing more brings it none.
		canGrow: s.canGrow && r.unjudged == 0, looks: s.looks,
	}
	if len(r.values) > 0 {
		e.seen = estimate(r.sample())
	}
	e.low, e.high = e.seen, e.seen
	if e.failed > 0 {
		e.low, e.high = estimate(r.filled(r.scale.Min)), estimate(r.filled(r.top()))
	}
	return e
}

// detectable is the smallest change that the whole set could tell from noise, given the 95% interval on this much of it.
func (l *look) detectable(interval stats.Interval, e evidence, s *scope) float64 {
	drawn := e.fraction
	if l.clusters != nil && drawn < 1 {
		// More paraphrases of the questions already seen add little.
		seen, all := map[int32]bool{}, map[int32]bool{}
		for _, position := range s.positions {
			seen[l.clusters[position]] = true
		}
		for position := range l.Scores.Rows {
			if row := &l.Scores.Rows[position]; !row.Draft && (s.category == "" || row.Category == s.category) {
				all[l.clusters[position]] = true
			}
		}
		drawn = float64(len(seen)) / float64(len(all))
	}
	if !e.canGrow {
		drawn = 1 // this is all that the run will ever see
	}
	return stats.Detectable(interval) * math.Sqrt(drawn)
}
