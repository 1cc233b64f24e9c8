package gate

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"ragauge.dev/ragauge/api/v1alpha1"
	"ragauge.dev/ragauge/internal/metric"
	"ragauge.dev/ragauge/internal/stats"
)

const (
	passed       = v1alpha1.VerdictPassed
	failed       = v1alpha1.VerdictFailed
	inconclusive = v1alpha1.VerdictInconclusive

	// maxFailedInBaseline is the share of failed cases past which a run is too incomplete to become a baseline.
	maxFailedInBaseline = 0.05
	maxWorse            = 5
)

// finding is how one bound came out.
type finding struct {
	verdict v1alpha1.Verdict
	message string
	// goOn says that more cases could change it.
	goOn bool
}

// trial is one rule being decided.
type trial struct {
	*look
	result v1alpha1.RuleResult
	scope  *scope
	now    readings
	value  evidence
	words  words

	goOn bool
	// paired is the scope of a paired comparison, which is narrower against a sampled baseline.
	paired *scope
	// blames says that a judged metric fails or alerts against a baseline.
	blames bool
	notes  []string
}

// open gathers a rule's scores. Where fewer than the least number are scored, the rule is decided already, and ready is false.
func (l *look) open(rule v1alpha1.Rule, least int) (t *trial, ready bool) {
	t = &trial{look: l, result: v1alpha1.RuleResult{Rule: rule}, words: wordsFor(rule)}
	t.scope = l.scope(selection{category: rule.Category, judged: metric.Describe(rule.Metric).Judged})
	if l.Scores.Column(rule.Metric) < 0 {
		t.record(finding{verdict: inconclusive, message: t.words.subject + " was not measured by this run; run it again"})
		return t, false
	}
	t.now = read(l.Scores, rule.Metric, t.scope.positions, l.clusters)
	t.value = weigh(&t.now, t.scope, t.now.unjudged, func(sample stats.Sample) stats.Estimate { return stats.Of(sample, t.now.scale) })
	if rule.Metric == metric.ErrorRate && l.Errorless {
		t.value.fraction = 1
	}
	if t.result.Cases = len(t.now.values); t.result.Cases > 0 {
		t.result.Value = new(t.now.scale.Round(t.value.seen.Value()))
	}
	if t.result.Cases < least {
		t.record(finding{
			verdict: inconclusive, message: t.words.tooFew(t.result.Cases, t.value.failed, least),
			goOn: t.value.canGrow && t.value.failed <= t.result.Cases,
		})
		return t, false
	}
	return t, true
}

// closed lets go of a decided rule's scores, so that many rules take no more memory than one.
func (t *trial) closed() *trial {
	t.now, t.value = readings{}, evidence{}
	return t
}

// record adds a finding to the rule's result, in which the gravest verdict stands.
func (t *trial) record(f finding) {
	t.goOn = t.goOn || f.goOn
	switch gravity, standing := gravityOf(f.verdict), gravityOf(t.result.Verdict); {
	case gravity > standing:
		t.result.Verdict, t.result.Message = f.verdict, f.message
	case gravity == standing:
		t.result.Message += "; " + f.message
	}
}

func gravityOf(verdict v1alpha1.Verdict) int {
	return slices.Index([]v1alpha1.Verdict{passed, inconclusive, failed}, verdict)
}

// tryRule decides one of the gate's own rules.
func (l *look) tryRule(rule v1alpha1.Rule) *trial {
	t, ready := l.open(rule, MinScored)
	if !ready {
		return t
	}
	for _, b := range boundsOf(rule) {
		if b.relative {
			t.record(t.tryChange(b))
			continue
		}
		f := t.tryValue(b)
		t.record(f)
		t.noteDetectable(t.value.seen.Interval(stats.Tail95), t.value)
		if f.verdict != passed {
			t.listWorse(&t.now, nil, b)
		}
	}
	return t
}

// tryBuiltIn decides a rule that every gate has. It is nil where the metric applies to no case.
// The user never asked for these rules, so few cases are no reason for them to hold a run up.
func (l *look) tryBuiltIn(rule v1alpha1.Rule) *trial {
	t, ready := l.open(rule, 1)
	if !ready {
		if t.value.failed == 0 {
			return nil
		}
		return t
	}
	b := boundsOf(rule)[0]
	f := t.tryValue(b)
	t.record(f)
	if f.verdict != passed {
		t.listWorse(&t.now, nil, b)
	}
	return t
}

func (t *trial) tryValue(b bound) finding {
	where := b.settle(t.value, b.limit(), riskAt(t.value, len(t.Spec.Rules)))
	return finding{verdict: verdictOf(where), message: t.words.value(b, t.value, where), goOn: where == open && t.value.canGrow}
}

func verdictOf(where standing) v1alpha1.Verdict {
	switch where {
	case within:
		return passed
	case past:
		return failed
	default:
		return inconclusive
	}
}

func (t *trial) tryChange(b bound) finding {
	switch {
	case t.foundsRules():
		return t.tryFounding()
	case t.Baseline == nil:
		return finding{verdict: inconclusive, message: fmt.Sprintf(
			"%s has no baseline for %s; set one with `ragauge baseline set RUN --reason TEXT`, or pass --baseline FILE", t.words.subject, b.field)}
	}
	c, ok := t.against(t.Baseline, b)
	if !ok {
		return t.words.obstacle(c)
	}
	where := b.settle(c.evidence, b.limit(), riskAt(c.evidence, len(t.Spec.Rules)))
	f := finding{verdict: verdictOf(where), message: t.words.change(b, c, where), goOn: where == open && c.canGrow}
	if where == past && !b.beyondNoise(c.evidence, stats.Tail95) {
		f = finding{verdict: inconclusive, message: f.message + ", but chance could explain it" + t.words.noise(c), goOn: c.canGrow}
	}
	if f.verdict != passed {
		t.listChanged(c, b)
	}
	t.blames = t.blames || f.verdict == failed && metric.Describe(t.result.Metric).Judged
	return f
}

// tryFounding decides a comparison in the run that is to become its baseline.
func (t *trial) tryFounding() finding {
	if all := t.result.Cases + t.value.failed; exceeds(float64(t.value.failed)/float64(all), maxFailedInBaseline) {
		return finding{verdict: inconclusive, message: fmt.Sprintf(
			"%s failed on %d of %s, too many for a baseline", t.words.subject, t.value.failed, cases(all))}
	}
	// No later run could fail against it. An empty index, or a reply path into a list that is always empty, would pass for ever.
	if value := t.value.seen.Value(); value == metric.Describe(t.result.Metric).Worst() {
		return finding{verdict: inconclusive, message: fmt.Sprintf(
			"%s is %s on every case and can get no worse, so this run cannot be a baseline; check that the system answers", t.words.subject, t.words.number(value))}
	}
	return finding{verdict: passed, message: fmt.Sprintf(
		"%s is %s, with no baseline yet", t.words.subject, t.words.number(t.value.seen.Value()))}
}

// against compares with a baseline and fills the result's figures in.
func (t *trial) against(baseline *Baseline, b bound) (comparison, bool) {
	c := t.compare(baseline, t.result.Metric, t.scope, &t.now)
	if t.paired = c.scope; c.obstacle != "" {
		return c, false
	}
	scale, interval := t.now.scale, c.seen.Interval(stats.Tail95)
	t.result.Baseline = new(scale.Round(c.before))
	t.result.Change = reported(scale, c.seen.Value(), interval)
	t.noteDetectable(interval, c.evidence)
	// A large change adds to the noise that is measured, and having been detected it needs no warning.
	if detectable := t.result.Detectable; detectable != nil && !interval.ExcludesZero() && exceeds(*detectable, b.threshold) {
		t.notes = append(t.notes, fmt.Sprintf("%s %s on %s is smaller than this set can detect, about %s; add cases or raise %[1]s",
			b.field, t.words.threshold(b.threshold), t.words.subject, t.words.against(*detectable, b.threshold)))
	}
	return c, true
}

func (t *trial) noteDetectable(interval stats.Interval, e evidence) {
	if detectable := t.detectable(interval, e, t.scope); !math.IsInf(detectable, 0) {
		t.result.Detectable = new(t.now.scale.Round(detectable))
	}
}

// reported rounds an estimate for a status. It is nil where an end is unknown, as with a single cluster on an unbounded scale.
func reported(scale stats.Scale, value float64, interval stats.Interval) *v1alpha1.Interval {
	if math.IsInf(interval.Low, 0) || math.IsInf(interval.High, 0) {
		return nil
	}
	return &v1alpha1.Interval{Value: scale.Round(value), Low: scale.Round(interval.Low), High: scale.Round(interval.High)}
}

func (t *trial) listChanged(c comparison, b bound) {
	if c.pairs == nil {
		t.listWorse(&t.now, nil, bound{sign: b.sign, threshold: c.before})
		return
	}
	t.listWorse(&c.pairs.readings, c.pairs.before, b)
}

// listWorse names the cases that lost most since before or, with no before, that lie furthest past the bound.
func (t *trial) listWorse(r *readings, before []float64, b bound) {
	if t.Tier == v1alpha1.TierBlind {
		return
	}
	type harmed struct {
		id   string
		harm float64
	}
	order := func(a, b harmed) int { return cmp.Or(cmp.Compare(b.harm, a.harm), cmp.Compare(a.id, b.id)) }
	var most []harmed
	for i, position := range r.positions {
		from := b.threshold
		if before != nil {
			from = before[i]
		}
		harm := b.sign * (r.values[i] - from)
		if !exceeds(harm, 0) || len(most) == maxWorse && harm < most[maxWorse-1].harm {
			continue
		}
		each := harmed{t.Scores.Rows[position].ID, harm}
		at, _ := slices.BinarySearchFunc(most, each, order)
		most = slices.Insert(most, at, each)[:min(len(most)+1, maxWorse)]
	}
	t.result.Worse = nil
	for _, each := range most {
		t.result.Worse = append(t.result.Worse, each.id)
	}
}
