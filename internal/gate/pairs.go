package gate

import (
	"fmt"
	"slices"

	"ragauge.dev/ragauge/internal/metric"
	"ragauge.dev/ragauge/internal/stats"
)

// minPaired is the share of cases that must pair for a comparison to count.
const minPaired = 0.8

// pairs are one metric's scores on the cases that two runs share. The readings are the later run's.
type pairs struct {
	readings
	// before follows positions, beforeFailed follows failed.
	before, beforeFailed []float64
	// candidates counts the cases to which the metric applies in either run; matched, those of them that pair.
	candidates, matched int
	// lost is how many more of the matched cases the metric has stopped applying to than started.
	lost int
	// skipped counts the cases that either run's judge left out.
	skipped int
}

// pair matches the rows of after at the given positions with their partners in before, where Pair is equal.
func pair(before, after *metric.Table, partners []int32, name string, positions []int, clusters []int32) *pairs {
	p := &pairs{readings: readings{
		scale: ScaleOf(name), clusters: clusters,
		positions: make([]int, 0, len(positions)), values: make([]float64, 0, len(positions)),
	}, before: make([]float64, 0, len(positions))}
	beforeColumn, afterColumn := before.Column(name), after.Column(name)
	for _, position := range positions {
		var then metric.Score
		now, partner := after.Rows[position].Scores.At(afterColumn), partners[position]
		if partner >= 0 {
			then = before.Rows[partner].Scores.At(beforeColumn)
		}
		p.match(position, then, now, partner >= 0 && then.Pair == now.Pair && then.State != metric.Failed)
	}
	return p
}

func (p *pairs) match(position int, then, now metric.Score, same bool) {
	if now.State == metric.Unjudged {
		p.unjudged++
	}
	if now.State == metric.Unjudged || then.State == metric.Unjudged {
		p.skipped++
		return
	}
	if now.State == metric.NotApplicable && then.State != metric.Scored {
		return
	}
	p.candidates++
	if !same {
		return
	}
	p.matched++
	switch {
	case then.State == metric.NotApplicable:
		p.lost--
	case now.State == metric.NotApplicable:
		p.lost++
	case now.State == metric.Failed:
		p.failed, p.beforeFailed = append(p.failed, position), append(p.beforeFailed, then.Value)
	default:
		p.add(position, now)
		p.before = append(p.before, then.Value)
	}
}

func (p *pairs) share() float64 { return float64(p.matched) / float64(max(p.candidates, 1)) }

// change estimates the difference from before, for a sample of the scored cases, alone or followed by the failed ones.
func (p *pairs) change(after stats.Sample) stats.Estimate {
	before := stats.Sample{Values: p.before, Clusters: after.Clusters}
	if len(after.Values) > len(p.before) {
		before.Values = slices.Concat(p.before, p.beforeFailed)
	}
	return stats.Paired(before, after, p.scale)
}

func (p *pairs) beforeValue() float64 {
	return stats.Of(stats.Sample{Values: p.before}, p.scale).Value()
}

// comparison is a rule's metric held against a baseline.
type comparison struct {
	evidence
	// obstacle says why the two cannot be compared; the other fields are then unset, but for canGrow.
	obstacle string
	before   float64
	// pairs and their scope are nil for an unpaired comparison.
	pairs *pairs
	scope *scope
}

// incomparable says why two runs' scores on a metric cannot be compared at all, or is empty.
func incomparable(before, after *metric.Table, name string) string {
	switch {
	case before.Column(name) < 0:
		return "the baseline did not measure it; set a newer run as the baseline"
	case before.Fingerprints[name] != after.Fingerprints[name]:
		return "another judge, prompt or setting scored the baseline; set a newer run as the baseline"
	}
	return ""
}

func (l *look) compare(baseline *Baseline, name string, s *scope, now *readings) comparison {
	if obstacle := incomparable(baseline.Scores, l.Scores, name); obstacle != "" {
		return comparison{obstacle: obstacle}
	}
	if l.unpaired() {
		return compareUnpaired(baseline.Scores, name, s, now)
	}
	partners := l.partners(baseline.Scores)
	if l.topsUpShared() && overlapOf(baseline, partners) == aSample {
		s = l.scope(selection{category: s.category, judged: s.judged, shared: true})
	}
	p := pair(baseline.Scores, l.Scores, partners, name, s.positions, l.clusters)
	c := comparison{evidence: weigh(&p.readings, s, p.skipped, p.change), pairs: p, scope: s}
	share, compared := p.share()/l.pairable(baseline), len(p.values)+len(p.failed)
	switch {
	case exceeds(minPaired, share):
		c.obstacle = fmt.Sprintf("only %s of the cases pair with the baseline's, and 80%% must; "+
			"set a new baseline, or comparison: Unpaired if the questions differ from run to run", percent(share))
		// A sample may fall short of the share by chance.
		c.canGrow = c.canGrow && share > minPaired-0.1
	case exceeds(minPaired*float64(compared+p.lost), float64(compared)):
		c.obstacle = fmt.Sprintf("it no longer applies to %d of the %d cases that the baseline scored", p.lost, compared+p.lost)
	case len(p.values) < MinScored:
		c.obstacle = fmt.Sprintf("only %d are scored in both runs, and a rule needs %s", len(p.values), cases(MinScored))
	default:
		c.before = p.beforeValue()
	}
	return c
}

// pairable is the share of the run's cases that can be expected to pair: all, unless the baseline is a panel of a larger set.
func (in Input) pairable(baseline *Baseline) float64 {
	if size := len(baseline.Scores.Rows); size >= panelSize && size < len(in.Scores.Rows) {
		return float64(size) / float64(len(in.Scores.Rows))
	}
	return 1
}

func compareUnpaired(baseline *metric.Table, name string, s *scope, now *readings) comparison {
	positions := slices.DeleteFunc(scoredRows(baseline), func(position int) bool {
		row := &baseline.Rows[position]
		return row.Draft || s.category != "" && row.Category != s.category
	})
	then := read(baseline, name, positions, Clusters(baseline.Rows))
	if len(then.values) < MinScored {
		return comparison{obstacle: fmt.Sprintf("the baseline scored only %s, and a rule needs %d", cases(len(then.values)), MinScored)}
	}
	before := stats.Of(then.sample(), then.scale)
	change := func(after stats.Sample) stats.Estimate { return stats.Unpaired(before, stats.Of(after, now.scale)) }
	return comparison{evidence: weigh(now, s, now.unjudged, change), before: before.Value()}
}

// scoredRows lists the positions of the rows that have scores.
func scoredRows(table *metric.Table) []int {
	positions := make([]int, 0, len(table.Rows))
	for position := range table.Rows {
		if table.Rows[position].Scored() {
			positions = append(positions, position)
		}
	}
	return positions
}
