package gate

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"ragauge.dev/ragauge/api/v1alpha1"
	"ragauge.dev/ragauge/internal/metric"
	"ragauge.dev/ragauge/internal/stats"
)

// Precheck reports, before anything is spent, a gate that this dataset and sample can never satisfy.
func Precheck(in Input) error {
	if in.Spec == nil {
		return nil
	}
	if len(in.Spec.Datasets) > 0 && !slices.Contains(in.Spec.Datasets, in.Dataset) {
		return fmt.Errorf("the gate accepts only the datasets %s, not %q; use one of them, or add it to the gate's datasets",
			strings.Join(in.Spec.Datasets, ", "), in.Dataset)
	}
	counts, drafts := map[string]int{}, 0
	for i := range in.Scores.Rows {
		if row := &in.Scores.Rows[i]; row.Draft {
			drafts++
		} else {
			counts[row.Category]++
		}
	}
	if err := in.checkSize(len(in.Scores.Rows)-drafts, drafts); err != nil {
		return err
	}
	problems := []error{in.checkBaselineFile(), in.checkErrorRate()}
	for _, category := range categoriesOf(binding(in.ownRules())) {
		switch count := counts[category]; {
		case count == 0:
			problems = append(problems, fmt.Errorf("a rule names the category %q, which no case has; the dataset has %s",
				category, listCategories(counts)))
		case count < MinScored:
			problems = append(problems, fmt.Errorf("the category %q has %s, and a rule needs %d; add cases, or make the rule warnOnly",
				category, cases(count), MinScored))
		}
	}
	return errors.Join(problems...)
}

func (in Input) checkSize(counted, drafts int) error {
	needed, fix := in.minCases(), ", or lower minCases (--min-cases)"
	if needed <= MinScored && len(binding(in.ownRules())) > 0 {
		needed, fix = MinScored, fmt.Sprintf(" (no rule is decided on under %d)", MinScored)
	}
	switch {
	case counted < needed && drafts > 0:
		return fmt.Errorf("the gate needs %s and the dataset has %d, besides %d drafts, which do not count; confirm the drafts%s",
			cases(needed), counted, drafts, fix)
	case counted < needed:
		return fmt.Errorf("the gate needs %s and the dataset has %d; add cases%s", cases(needed), counted, fix)
	case in.limit() < needed:
		return fmt.Errorf("the gate needs %s and sample.max is %d; raise it%s", cases(needed), in.limit(), fix)
	}
	return nil
}

// checkErrorRate finds a sample.max under which even a target that never fails could not be shown to meet its rule.
func (in Input) checkErrorRate() error {
	in.Founding, in.Watch = false, nil // a first run ignores the cap, and its user should hear now of what stops the second
	size, all := in.limit(), len(in.Scores.Rows)
	if in.Errorless || size == all {
		return nil
	}
	tail := riskAt(evidence{looks: in.looks(in.firstSize(), all)}, 1).within
	least := stats.Of(stats.Sample{Values: make([]float64, size)}, stats.Unit).WholeSet(tail, float64(size)/float64(all)).High
	for _, rule := range binding(slices.Concat(in.Spec.Rules, in.builtInRules())) {
		if rule.Metric == metric.ErrorRate && rule.Category == "" && rule.Max != nil && exceeds(least, *rule.Max) {
			return fmt.Errorf("sample.max is %d, too few to show that error_rate is at most %g even if no case fails; "+
				"raise it (the extra cases are not judged), or give the gate the rule {metric: error_rate, max: %g}", size, *rule.Max, math.Ceil(least*1000)/1000)
		}
	}
	return nil
}

// binding leaves out the rules that only warn.
func binding(rules []v1alpha1.Rule) []v1alpha1.Rule {
	return slices.DeleteFunc(slices.Clone(rules), func(rule v1alpha1.Rule) bool { return rule.WarnOnly })
}

// checkBaselineFile finds a file that the rules cannot be held against. A stored baseline is scored again instead.
func (in Input) checkBaselineFile() error {
	const fix = "run the trusted revision without --baseline, and write a new file with `ragauge baseline export`"
	compared := Compared(binding(in.Spec.Rules))
	if in.Baseline == nil || !in.Baseline.FromFile || compared == nil {
		return nil
	}
	file := in.Baseline.Scores
	var lacking, foreign []string
	for _, name := range compared {
		if file.Column(name) < 0 {
			lacking = append(lacking, name)
		} else if file.Fingerprints[name] != in.Scores.Fingerprints[name] {
			foreign = append(foreign, name)
		}
	}
	switch {
	case lacking != nil:
		return fmt.Errorf("the baseline file has no scores of %s; %s", strings.Join(lacking, ", "), fix)
	case foreign != nil:
		return fmt.Errorf("another judge, prompt or setting scored %s in the baseline file, and the prompt follows from the run's metrics; "+
			"use the same judge and metrics, or %s", strings.Join(foreign, ", "), fix)
	case !in.unpaired() && !slices.ContainsFunc(metric.Partners(file, in.Scores), func(partner int32) bool { return partner >= 0 }):
		return fmt.Errorf("the baseline file has none of this dataset's case ids; %s", fix)
	}
	return nil
}
