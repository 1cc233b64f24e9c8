package stats

import (
	"math"
	"slices"
)

// moments is what the intervals of a mean need to know of a sample.
type moments struct {
	n, clusters     int
	mean            float64
	lowest, highest float64
	// squares sums the squared deviations of the cases, clusterSquares those of each cluster's total.
	squares, clusterSquares float64
	// twoValued says that every value is the lowest or the highest.
	twoValued bool
}

func measure(sample Sample) moments {
	values := sample.Values
	m := moments{n: len(values), clusters: len(values), lowest: values[0], highest: values[0], twoValued: true}
	for _, value := range values {
		m.mean += value
		if value < m.lowest {
			m.lowest = value
		} else if value > m.highest {
			m.highest = value
		}
	}
	// A sum of equal values may round to just outside them.
	m.mean = min(max(m.mean/float64(m.n), m.lowest), m.highest)
	for _, value := range values {
		m.squares += (value - m.mean) * (value - m.mean)
		m.twoValued = m.twoValued && (value == m.lowest || value == m.highest)
	}
	m.clusterSquares = m.squares
	if sample.Clusters != nil {
		m.clusters, m.clusterSquares = 0, 0
		for _, total := range clusterTotals(sample, m.mean) {
			m.clusters++
			m.clusterSquares += total * total
		}
	}
	return m
}

// clusterTotals sums each cluster's deviations from a centre.
func clusterTotals(sample Sample, centre float64) []float64 {
	places := make([]int32, slices.Max(sample.Clusters)+1)
	var totals []float64
	for i, cluster := range sample.Clusters {
		if places[cluster] == 0 {
			totals = append(totals, 0)
			places[cluster] = int32(len(totals))
		}
		totals[places[cluster]-1] += sample.Values[i] - centre
	}
	return totals
}

// variance is the cluster-robust variance of the mean. It needs two clusters.
func (m moments) variance() float64 {
	n, clusters := float64(m.n), float64(m.clusters)
	return m.clusterSquares / (n * n) * clusters / (clusters - 1)
}

// cautiousVariance allows for how little a sample says of its clusters when only a rare share of it is bad, or good.
// It adds half a cluster whose cases all agree, and is never surer than a sample with no clusters.
func (m moments) cautiousVariance(rare float64) float64 {
	if m.clusters == m.n {
		return m.variance()
	}
	n, telling := float64(m.n), rare*float64(m.clusters)
	alone := m.squares / (n * n)
	return max(alone, (telling*m.variance()+alone*n/float64(m.clusters)/2)/(telling+0.5))
}

// wholeSet asks how far the set's mean could lie from the sample's if the cases not yet seen held extra ones at an
// extreme. On yes-or-no scores that is Wilson's interval with a continuity correction; on others it stays wide enough
// when the sample happens to show no bad case at all.
func (m moments) wholeSet(lowest, highest, tail, fraction float64) Interval {
	if fraction >= 1 {
		return Interval{Low: m.mean, High: m.mean}
	}
	n, z := float64(m.n), normal(tail)
	k, spread := z*z*(1-fraction)/n, m.squares/n
	towards := func(room float64) float64 {
		if room <= 0 {
			return 0
		}
		// The root of shift² = k·variance, where moving the mean by shift makes the variance
		// (1 - shift/room)·spread + shift·(room - shift).
		b := k * (room - spread/room)
		shift := (b + math.Sqrt(b*b+4*(1+k)*k*spread)) / (2 * (1 + k))
		return min(shift+(highest-lowest)/(2*n), room*(1-fraction))
	}
	return Interval{Low: m.mean - towards(m.mean-lowest), High: m.mean + towards(highest-m.mean)}
}

type mean struct {
	moments
	scale Scale
}

func (m mean) Value() float64 { return m.mean }

// Interval is Wilson's at the effective sample size (Korn and Graubard) for bounded values, and Student's for others.
func (m mean) Interval(tail float64) Interval {
	if !m.scale.Bounded() {
		if m.clusters < 2 {
			return Interval{Low: m.scale.Min, High: m.scale.Max}
		}
		half := student(tail, m.clusters-1) * math.Sqrt(m.variance())
		return Interval{Low: max(m.scale.Min, m.mean-half), High: m.mean + half}
	}
	span := m.scale.Max - m.scale.Min
	share := min(max((m.mean-m.scale.Min)/span, 0), 1)
	size, z := float64(m.clusters), normal(tail)
	yesOrNo := m.twoValued && m.lowest == m.scale.Min && m.highest == m.scale.Max
	if m.clusters > 1 && m.lowest < m.highest && (!yesOrNo || m.clusters < m.n) {
		size = share * (1 - share) * span * span / m.cautiousVariance(min(share, 1-share))
		z = student(tail, m.clusters-1)
	}
	unit := wilson(share, size, z)
	return Interval{Low: m.scale.Min + span*unit.Low, High: m.scale.Min + span*unit.High}
}

func (m mean) WholeSet(tail, fraction float64) Interval {
	highest := m.scale.Max
	if !m.scale.Bounded() {
		highest = m.highest
	}
	whole := m.wholeSet(m.scale.Min, highest, tail, fraction)
	if !m.scale.Bounded() && fraction < 1 {
		// The highest value seen is no true bound, so it must not narrow the interval.
		whole.High = max(whole.High, m.mean+normal(tail)*math.Sqrt(m.squares*(1-fraction))/float64(m.n))
	}
	if m.scale.Bounded() && m.highest == m.scale.Min && fraction < 1 {
		whole.High = min(whole.High, m.mean+(highest-m.mean)*missable(m.n, fraction, tail))
	}
	return whole
}

// missable is the largest share of a set that a sample could miss altogether, with a chance of tail. For a sample with no
// error it is tighter than Wilson's interval, which saves a third of the calls that prove a rate under 1%.
func missable(n int, fraction, tail float64) float64 {
	// Each draw misses all such cases, and each such case escapes all draws; either way of counting overstates the chance.
	return min(1-math.Pow(tail, 1/float64(n)), math.Log(tail)/math.Log1p(-fraction)*fraction/float64(n))
}
