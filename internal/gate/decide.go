package gate

import (
	"cmp"
	"fmt"
	"slices"

	"ragauge.dev/ragauge/api/v1alpha1"
	"ragauge.dev/ragauge/internal/metric"
)

// clearDropRisk is the chance that noise alone earns a metric the note on a drop against the latest pass.
const clearDropRisk = 0.005

// Decide gives the verdict on the rows within reach, and says how much further to go if that could change it.
func Decide(in Input, reach Reach) Decision {
	if in.Spec == nil {
		return decideUngated(in.Scores.Rows, reach)
	}
	l := newLook(in, reach)
	scored, lost := l.count()
	enough := scored >= in.minCases()

	var trials []*trial
	for _, rule := range in.Spec.Rules {
		trials = append(trials, l.tryRule(rule).closed())
	}
	for _, rule := range in.builtInRules() {
		if t := l.tryBuiltIn(rule); t != nil {
			trials = append(trials, t.closed())
		}
	}
	var decision Decision
	trials = append(trials, l.watchDrift(&decision, enough)...)

	decision.report(trials)
	// Failed cases cannot rescue a rule that is broken with each at its best, but they do not count towards a pass.
	if broken := decision.Reason == v1alpha1.ReasonRuleBroken && scored+lost >= in.minCases(); !enough && !broken {
		decision.Verdict, decision.Reason = inconclusive, v1alpha1.ReasonUndecided
		decision.Message = fmt.Sprintf("only %d of %s were scored, and the gate needs %d", scored, cases(scored+lost), in.minCases())
		decision.Blamed = nil
	}
	decision.Founds = in.foundsRules() && enough && !slices.ContainsFunc(trials, func(t *trial) bool {
		return !t.result.Drift && !t.result.WarnOnly && t.result.Verdict != passed
	})
	judgeDone := enough && !slices.ContainsFunc(trials, func(t *trial) bool {
		return t.scope.judged && !t.result.WarnOnly && (t.goOn || t.result.Verdict == inconclusive)
	})
	decision.Next = l.next(l.openScopes(&decision, trials, !enough && lost <= scored), judgeDone)
	decision.Notes = append(decision.Notes, l.remarks(&decision)...)
	return decision
}

// count counts the cases within reach that the gate counts: those with no failure, and those with one.
func (l *look) count() (scored, lost int) {
	for _, position := range l.covered {
		switch row := &l.Scores.Rows[position]; {
		case row.Draft || !row.Scored():
		case row.Failed():
			lost++
		default:
			scored++
		}
	}
	return scored, lost
}

// report fills in what follows from the rules' results alone.
func (d *Decision) report(trials []*trial) {
	var broken, drifting, undecided []string
	holding := 0
	for _, t := range trials {
		result := t.result
		d.Rules, d.Notes = append(d.Rules, result), append(d.Notes, t.notes...)
		if t.blames && !result.WarnOnly && !slices.Contains(d.Blamed, result.Metric) {
			d.Blamed = append(d.Blamed, result.Metric)
		}
		switch {
		case result.Verdict == passed:
			holding++
		case result.WarnOnly:
			d.Notes = append(d.Notes, "warning: "+result.Message)
		case result.Verdict == inconclusive:
			undecided = append(undecided, result.Message)
		case result.Drift:
			drifting = append(drifting, result.Message)
		default:
			broken = append(broken, result.Message)
		}
	}
	switch {
	case len(broken) > 0:
		d.Verdict, d.Reason, d.Message = failed, v1alpha1.ReasonRuleBroken, sentence(append(broken, drifting...))
	case len(drifting) > 0:
		d.Verdict, d.Reason, d.Message = failed, v1alpha1.ReasonDrifting, sentence(drifting)
	case len(undecided) > 0:
		d.Verdict, d.Reason, d.Message = inconclusive, v1alpha1.ReasonUndecided, sentence(undecided)
	case holding < len(trials):
		d.Verdict, d.Reason, d.Message = passed, v1alpha1.ReasonPassed, "every rule holds, except those that only warn"
	default:
		d.Verdict, d.Reason, d.Message = passed, v1alpha1.ReasonPassed, "every rule holds"
	}
}

// openScopes lists the scopes of which more cases could change the verdict, or the state of drift. It may repeat one.
func (l *look) openScopes(decision *Decision, trials []*trial, tooFew bool) []*scope {
	var scopes []*scope
	if all := l.scope(selection{judged: true}); tooFew && all.canGrow && decision.Reason != v1alpha1.ReasonRuleBroken {
		scopes = append(scopes, all)
	}
	// A drift rule that is Failed and still wants cases may yet recover, so it settles nothing.
	runFailed, driftFound := false, false
	for _, t := range trials {
		if t.result.Verdict == failed && !t.result.WarnOnly && decision.Verdict == failed && (!t.result.Drift || !t.goOn) {
			runFailed, driftFound = true, driftFound || t.result.Drift
		}
	}
	// Proving the error rate takes hundreds of calls, which a run that cannot pass is spared.
	cannotPass := slices.ContainsFunc(trials, func(t *trial) bool { return t.result.Verdict != passed && !t.result.WarnOnly && !t.goOn })
	for _, t := range trials {
		moot := t.result.WarnOnly || driftFound || runFailed && !t.result.Drift || cannotPass && t.onlyUnproved()
		if t.goOn && !moot {
			scopes = append(scopes, t.scope, cmp.Or(t.paired, t.scope))
		}
	}
	return scopes
}

// onlyUnproved reports whether this is a rule on errors that has seen none.
func (t *trial) onlyUnproved() bool {
	return t.result.Metric == metric.ErrorRate && t.result.Value != nil && *t.result.Value == 0
}

// remarks are the notes on the run as a whole.
func (l *look) remarks(decision *Decision) []string {
	var notes []string
	if decision.Founds {
		notes = append(notes, "this run becomes the baseline for the gate's rules")
	}
	if decision.MovesDrift && l.Watch.Baseline == nil {
		notes = append(notes, "this run becomes the baseline for drift")
	}
	if l.Watch == nil && len(driftRules(l.Spec)) > 0 {
		notes = append(notes, "the gate's drift rules apply only to a schedule's own runs, and this is not one")
	}
	if l.reach.Judged > 0 {
		judged := len(slices.DeleteFunc(slices.Clone(l.covered), func(position int) bool { return l.Scores.Rows[position].Unjudged() }))
		notes = append(notes, fmt.Sprintf("the judge's rules were settled on %s; the other %d served rules that need no judge", cases(judged), len(l.covered)-judged))
	}
	if all := l.scope(selection{}); all.counted < all.pool {
		notes = append(notes, fmt.Sprintf("the gate does not count the drafts, %d of %s", all.pool-all.counted, cases(all.pool)))
	}
	return append(notes, l.dropsSinceLatestPass()...)
}

// dropsSinceLatestPass notes the metrics that gave back a gain which the baseline knows nothing of.
func (l *look) dropsSinceLatestPass() []string {
	if l.LatestPass == nil || l.Baseline.Is(l.LatestPass) {
		return nil
	}
	var notes []string
	for _, rule := range l.Spec.Rules {
		t, ready := l.open(rule, MinScored)
		if !ready {
			continue
		}
		c := l.compare(l.LatestPass, rule.Metric, t.scope, &t.now)
		if c.obstacle != "" || !(bound{sign: harmSign(rule.Metric)}).beyondNoise(c.evidence, clearDropRisk) {
			continue
		}
		note := fmt.Sprintf("%s, since the latest pass, %s", t.words.movement(c, 0), l.LatestPass.Run)
		if !slices.Contains(notes, note) {
			notes = append(notes, note)
		}
	}
	return notes
}

// harmSign is 1 where a higher score is worse, and -1 where a lower one is.
func harmSign(name string) float64 {
	if metric.Describe(name).LowerIsBetter {
		return 1
	}
	return -1
}

// decideUngated passes a run whose scores can be trusted, whatever they are.
func decideUngated(rows []metric.Row, reach Reach) Decision {
	total, lost := 0, 0
	for _, position := range reach.Covers(rows) {
		if rows[position].Scored() {
			total++
		}
		if rows[position].Failed() {
			lost++
		}
	}
	decision := Decision{Verdict: inconclusive, Reason: v1alpha1.ReasonUndecided}
	switch {
	case total == 0:
		decision.Message = "no case was scored"
	case exceeds(float64(lost)/float64(total), maxFailedRate):
		decision.Message = fmt.Sprintf("%d of %s failed; with no gate, a run passes when at most 1%% do", lost, cases(total))
	default:
		decision.Verdict, decision.Reason = passed, v1alpha1.ReasonPassed
		decision.Message = fmt.Sprintf("scored %d of %s, with no gate to hold them to", total-lost, cases(total))
	}
	return decision
}
