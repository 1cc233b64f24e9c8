package gate

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"ragauge.dev/ragauge/api/v1alpha1"
	"ragauge.dev/ragauge/internal/metric"
)

// evenly spreads good cases so that every first part of the set has about the same share.
func evenly(name string, percent, count int) run {
	return scores(name, count, func(i int) float64 { return float64((i+1)*percent/100 - i*percent/100) })
}

func TestSampleGoesOnOnlyWhileItMatters(t *testing.T) {
	floor := atLeast(hit, 0.8)
	for _, test := range []struct {
		name  string
		in    Input
		want  v1alpha1.Verdict
		cases int
	}{
		{"far above the floor, with no error on file", evenly(hit, 95, 1000).under(floor).sampled(200, 0).errorless(), passed, 200},
		{"a target must also prove its error rate", evenly(hit, 95, 1000).under(floor).sampled(200, 0), passed, 450},
		{"far below it", evenly(hit, 60, 1000).under(floor).sampled(200, 0), failed, 200},
		{"five points above", evenly(hit, 85, 1000).under(floor).sampled(200, 0), passed, 450},
		{"on the floor, to the whole set", evenly(hit, 80, 1000).under(floor).sampled(200, 0), passed, 1000},
		{"never past sample.max", evenly(hit, 81, 1000).under(floor).sampled(200, 400), inconclusive, 400},
		{"at least to minCases", evenly(hit, 100, 1000).under(floor).sampled(10, 0).errorless(), passed, 100},
		{"a warn-only rule draws nothing", evenly(hit, 80, 1000).under(warnOnly(floor)).sampled(200, 0).errorless(), passed, 200},
		{"a broken rule ends the open ones", evenly(hit, 80, 1000).under(floor, atLeast(hit, 0.99)).sampled(200, 0), failed, 200},
		{"one error makes that take longer", evenly(hit, 99, 1000).down(5, 6).under(floor).sampled(200, 0), passed, 675},
		{"and a capped run cannot pass it unproved", evenly(hit, 99, 1000).down(5, 6).under(floor).sampled(200, 200), inconclusive, 200},
		{"nor with errors over the limit", evenly(hit, 99, 1000).down(5, 8).under(floor).sampled(200, 200), inconclusive, 200},
		{"a gate's own error rule must be proved", evenly(hit, 99, 1000).under(atMost(metric.ErrorRate, 0.01)).sampled(200, 200), inconclusive, 200},
		{"a judge that is down is not given more", evenly(faith, 90, 1000).state(0, 1000, metric.Failed).under(atLeast(faith, 0.8)).sampled(200, 0), inconclusive, 200},
		{"a judged sample decides when it is clear", evenly(faith, 95, 1000).state(200, 1000, metric.Unjudged).under(atLeast(faith, 0.8)), passed, 1000},
		{"and is never taken for the whole set", evenly(faith, 81, 1000).state(200, 1000, metric.Unjudged).under(atLeast(faith, 0.8)), inconclusive, 1000},
		{"nor does drawing more help it", evenly(faith, 81, 1000).state(150, 1000, metric.Unjudged).under(atLeast(faith, 0.8)).sampled(200, 0), inconclusive, 200},
		{"an unchanged system clears maxDrop at once", evenly(hit, 80, 1000).under(maxDrop(hit, 0.05)).against(evenly(hit, 80, 1000)).sampled(200, 0).errorless(), passed, 200},
		{"with no gate a sample stays one", Input{Scores: evenly(hit, 80, 1000).Table}.sampled(50, 0), passed, 50},
	} {
		got, reach := follow(test.in)
		if got.Verdict != test.want || reach.All != test.cases {
			t.Errorf("%s: %s on %d cases (%s), want %s on %d", test.name, got.Verdict, reach.All, got.Message, test.want, test.cases)
		}
	}
}

func TestTopUpServesACategoryAndSkewsNothing(t *testing.T) {
	// The category lies at the end of the order, and is bad throughout.
	set := hits(hit, 950, 1000).category(950, 1000, "billing")
	input := set.under(atLeast(hit, 0.9), in("billing", atLeast(hit, 0.5))).sampled(100, 0)
	got, reach := follow(input)
	if covered := len(reach.Covers(set.Rows)); got.Verdict != failed || covered != 130 || got.Rules[1].Cases != 30 {
		t.Errorf("%s on %d cases, %d of them in the category", got.Verdict, covered, got.Rules[1].Cases)
	}
	if all := got.Rules[0]; *all.Value != 1 || all.Cases != 100 {
		t.Errorf("the rule on all cases read %d, and got %v", all.Cases, *all.Value)
	}
	if reach := Start(input.sampled(200, 200)); reach.All != 170 || reach.Categories["billing"] != 30 {
		t.Errorf("under a tight cap the run starts with %+v", reach)
	}
}

func TestReachGrowsWithinItsCap(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		count := rapid.IntRange(100, 900).Draw(t, "cases")
		size := rapid.IntRange(1, count).Draw(t, "size")
		most := rapid.IntRange(size, 1000).Draw(t, "max")
		set := evenly(hit, 80, count).category(0, rapid.IntRange(0, count/2).Draw(t, "a"), "a").category(count-40, count, "b").
			shuffled(rapid.Uint64().Draw(t, "seed"))
		floor := atLeast(hit, 0.8)
		input := set.under(floor, in("a", floor), in("b", floor)).sampled(size, most)
		var earlier []int
		for reach := new(Start(input)); reach != nil; reach = Decide(input, *reach).Next {
			covered := reach.Covers(set.Rows)
			dropped := slices.ContainsFunc(earlier, func(position int) bool { return !slices.Contains(covered, position) })
			if len(covered) > most || dropped || reach.Look > 30 {
				t.Fatalf("%+v covers %d cases under a cap of %d; dropped a case: %v", *reach, len(covered), most, dropped)
			}
			earlier = covered
		}
	})
}

func ids(rows []metric.Row) []string {
	var list []string
	for _, row := range rows {
		list = append(list, row.ID)
	}
	return list
}

// drawn leaves the rows that the engine would draw from.
func (in Input) drawn() Input {
	in.Scores = &metric.Table{Metrics: in.Scores.Metrics, Rows: Panel(in)}
	return in
}

func TestASampledBaselineIsNeverTakenForTheWholeSet(t *testing.T) {
	// The baseline has only good cases, and most of them come late in this run's order.
	set := evenly(hit, 75, 1000)
	good := slices.DeleteFunc(slices.Clone(set.Rows), func(row metric.Row) bool { return row.Scores.At(0).Value == 0 })
	base := run{&metric.Table{Metrics: set.Metrics, Rows: good[550:]}}
	for floor, want := range map[float64]v1alpha1.Verdict{0.6: passed, 0.9: failed} {
		got, reach := follow(set.under(atLeast(hit, floor), maxDrop(hit, 0.05)).against(base).sampled(200, 0).drawn())
		if compared := got.Rules[1]; got.Verdict != want || compared.Verdict != passed || *compared.Baseline != 1 || reach.All > 450 {
			t.Errorf("a floor of %g at %+v: %s; %s", floor, reach, got.Message, compared.Message)
		}
	}
}

func TestACategoryIsToppedUpFromASampledBaseline(t *testing.T) {
	set := func() run { return hits(hit, 5000, 5000).category(4000, 5000, "billing") }
	base := run{&metric.Table{Metrics: set().Metrics, Rows: slices.Concat(set().Rows[3000:3300], set().Rows[4900:])}}
	input := set().set(4900, 5000, 0).under(in("billing", maxDrop(hit, 0.05))).against(base).sampled(100, 0).drawn()
	got, reach := follow(input)
	if covered := len(reach.Covers(input.Scores.Rows)); got.Verdict != failed || covered > 1000 {
		t.Errorf("%s after %d cases: %s", got.Verdict, covered, got.Message)
	}
}

func TestASampleProvesItsErrorRateWithoutTheJudge(t *testing.T) {
	good := func() run { return evenly(faith, 95, 1000) }
	sample := func(r run, most int) Input { return r.under(atLeast(faith, 0.8)).sampled(200, most) }
	for name, test := range map[string]struct {
		input       Input
		want        v1alpha1.Verdict
		all, judged int
	}{
		"no error":                 {sample(good(), 0), passed, 450, 200},
		"errors past the sample":   {sample(good().down(200, 220), 0), failed, 300, 200},
		"a file with no error":     {sample(good(), 200).errorless(), passed, 200, 200},
		"a cap that is enough":     {sample(good(), 400), passed, 400, 200},
		"a judged rule still open": {sample(evenly(faith, 81, 1000), 0), passed, 1000, 1000},
	} {
		if err := Precheck(test.input); err != nil {
			t.Errorf("%s: %v", name, err)
		}
		if got, reach := follow(test.input); got.Verdict != test.want || reach.All != test.all || reach.OfJudge().All != test.judged {
			t.Errorf("%s: %s at %+v: %s", name, got.Verdict, reach, got.Message)
		}
	}
}

func TestACapTooLowForTheErrorRuleNamesARuleThatItCanMeet(t *testing.T) {
	set := evenly(hit, 95, 1000)
	first := set.under(maxDrop(hit, 0.05)).sampled(200, 200).with(func(in *Input) { in.Founding = true })
	if err := Precheck(first); err == nil || !strings.Contains(err.Error(), "{metric: error_rate, max: 0.018}") {
		t.Fatal(err)
	}
	advised := set.under(atMost(metric.ErrorRate, 0.018)).sampled(200, 200)
	if got, _ := follow(advised); Precheck(advised) != nil || got.Verdict != passed {
		t.Errorf("%v; %s", Precheck(advised), got.Message)
	}
}

func TestPanel(t *testing.T) {
	set, drop := hits(hit, 5000, 5000), maxDrop(hit, 0.05)
	founding := func(r run, rules ...rule) Input {
		return r.under(rules...).sampled(200, 0).with(func(in *Input) { in.Founding = true })
	}
	panel := Panel(founding(set, drop))
	other := ids(Panel(founding(set.shuffled(1), drop)))
	if len(panel) != panelSize || !slices.Equal(ids(panel), slices.Sorted(slices.Values(other))) || slices.IsSorted(other) {
		t.Errorf("the panel has %d cases, depends on the order, or does not keep it", len(panel))
	}
	base := run{&metric.Table{Metrics: set.Metrics, Rows: panel}}
	if later := Panel(set.under(drop).against(base).sampled(200, 0)); !slices.Equal(ids(later), ids(panel)) {
		t.Errorf("a later sample draws from %d cases", len(later))
	}

	rare := hits(hit, 5000, 5000).category(0, 40, "rare")
	if kept := Panel(founding(rare, in("rare", drop))); !slices.Equal(ids(kept[:40]), ids(rare.Rows[:40])) {
		t.Error("the panel lacks cases of a small category that a rule names")
	}
	replaced := hits(hit, 5000, 5000).edit(0, 2500, func(row *metric.Row) { row.ID += "-new" })
	for name, input := range map[string]Input{
		"a run with no sample":         set.under(drop).against(base),
		"a gate with only floors":      founding(set, atLeast(hit, 0.5)).against(base),
		"a dataset that was half new":  replaced.under(drop).against(set).sampled(200, 0),
		"a comparison that is no pair": set.under(drop).against(base).sampled(200, 0).with(func(in *Input) { in.Spec.Comparison = v1alpha1.ComparisonUnpaired }),
	} {
		if got := len(Panel(input)); got != 5000 {
			t.Errorf("%s is cut to %d cases", name, got)
		}
	}
}
