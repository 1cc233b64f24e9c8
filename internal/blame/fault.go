package blame

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"ragauge.dev/ragauge/api/v1alpha1"
	"ragauge.dev/ragauge/internal/metric"
)

// Fault names the layer to look at first.
type Fault struct {
	Layer string       `json:"layer"`
	Cause metric.Cause `json:"cause,omitempty"`
	// Evidence says how the cases point to it.
	Evidence string `json:"evidence"`
}

// findFault looks for what explains the verdict. The most common cause comes last, because a system may have
// always had it: what matters is what grew since the baseline, or what lies behind the broken rules.
func (r *Findings) findFault(rules []v1alpha1.RuleResult) *Fault {
	broken := slices.DeleteFunc(slices.Clone(rules), func(rule v1alpha1.RuleResult) bool {
		return rule.Verdict != v1alpha1.VerdictFailed || rule.WarnOnly
	})
	if len(broken) > 0 {
		if fault := cmp.Or(r.grownCause(broken), r.causeBehind(broken)); fault != nil {
			return fault
		}
		// No case explains it, as when a system only got slower.
		layer := string(metric.Describe(broken[0].Metric).Layer)
		return &Fault{Layer: layer, Evidence: "The broken rule is on " + broken[0].Metric + "."}
	}
	causes := slices.DeleteFunc(slices.Clone(r.Causes), func(c Share) bool { return c.Cause == NotScored })
	if len(causes) == 0 {
		return nil
	}
	rising := slices.MaxFunc(causes, func(a, b Share) int { return cmp.Compare(a.shift.surprise(), b.shift.surprise()) })
	if rising.shift.surprise() >= clearRise {
		return faultOf(rising.Cause, "It explains %d more cases than in the baseline.", *rising.Change)
	}
	if common := mostFirst(r.amongJudged); r.Unjudged > 0 && len(common) > 0 {
		return faultOf(common[0], "It is the most common cause in the judged sample: %d of %d cases.", r.amongJudged[common[0]], len(r.scores.Rows)-r.Unjudged)
	}
	return faultOf(causes[0].Cause, "It is the most common cause: %d of %d bad cases.", causes[0].Cases, r.BadCases)
}

// clearRise, in standard deviations, is a rise that chance gives to any of ten causes about one time in twenty.
const clearRise = 2.6

// surprise is McNemar's statistic: how far the gains outnumber the losses, in standard deviations.
func (s shift) surprise() float64 {
	return float64(s.gained-s.lost) / math.Sqrt(float64(max(s.gained+s.lost, 1)))
}

func faultOf(cause metric.Cause, format string, values ...any) *Fault {
	return &Fault{Layer: string(cause.Layer()), Cause: cause, Evidence: fmt.Sprintf(format, values...)}
}

// grownCause is the most common cause among the cases that score worse than in the baseline under a broken rule,
// counting only causes that are new for their case.
func (r *Findings) grownCause(broken []v1alpha1.RuleResult) *Fault {
	if r.withBaseline == nil {
		return nil
	}
	counts, worse := map[metric.Cause]int{}, 0
	probes := probesFor(broken, r.scores, r.before)
	for before, now := range r.withBaseline {
		if slices.ContainsFunc(probes, func(p probe) bool { return p.worsened(before, now) }) {
			worse++
			if now.Cause != before.Cause && slices.ContainsFunc(probes, func(p probe) bool { return p.explainedBy(now.Cause) }) {
				counts[now.Cause]++
			}
		}
	}
	if len(counts) == 0 {
		return nil
	}
	top := mostFirst(counts)[0]
	return faultOf(top, "It is new in %d of the %d cases that got worse since the baseline.", counts[top], worse)
}

// causeBehind is the most common cause among the cases that pull a broken rule down.
func (r *Findings) causeBehind(broken []v1alpha1.RuleResult) *Fault {
	counts, behind := map[metric.Cause]int{}, 0
	probes := probesFor(broken, r.scores, r.scores)
	for _, row := range r.scores.Rows {
		if slices.ContainsFunc(probes, func(p probe) bool { return p.explainedBy(row.Cause) && p.pullsDown(row) }) {
			counts[row.Cause]++
			behind++
		}
	}
	if behind == 0 {
		return nil
	}
	top := mostFirst(counts)[0]
	return faultOf(top, "It explains %d of the %d bad cases behind the broken rules.", counts[top], behind)
}

// probe reads a broken rule's metric from rows.
type probe struct {
	rule                *v1alpha1.RuleResult
	column, earlyColumn int
	lowerIsBetter       bool
	// layers are the metric's own, and those before it.
	layers []metric.Layer
}

// probesFor leaves out rules on time and cost, which bad answers do not explain.
func probesFor(rules []v1alpha1.RuleResult, now, before *metric.Table) []probe {
	var probes []probe
	for _, rule := range rules {
		if definition := metric.Describe(rule.Metric); now.Column(rule.Metric) >= 0 && definition.Bounded() {
			layers := metric.Layers[:slices.Index(metric.Layers, definition.Layer)+1]
			probes = append(probes, probe{&rule, now.Column(rule.Metric), before.Column(rule.Metric), definition.LowerIsBetter, layers})
		}
	}
	return probes
}

func (p probe) isWorse(row metric.Row, than float64) bool {
	value, ok := row.Value(p.column)
	if !ok || p.rule.Category != "" && p.rule.Category != row.Category {
		return false
	}
	return value != than && value > than == p.lowerIsBetter
}

// explainedBy rules out a cause in a later layer than the rule's: a bad answer does not explain a bad search.
func (p probe) explainedBy(cause metric.Cause) bool {
	return cause == metric.CauseSystemError || cause != "" && slices.Contains(p.layers, cause.Layer())
}

func (p probe) worsened(before, now metric.Row) bool {
	earlier, ok := before.Value(p.earlyColumn)
	return ok && p.isWorse(now, earlier)
}

func (p probe) pullsDown(row metric.Row) bool {
	limit := cmp.Or(p.rule.Min, p.rule.Max, p.rule.Baseline)
	return limit != nil && p.isWorse(row, *limit)
}
