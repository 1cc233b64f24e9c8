package gate

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"ragauge.dev/ragauge/api/v1alpha1"
	"ragauge.dev/ragauge/internal/metric"
)

func constant(value float64) func(int) float64 { return func(int) float64 { return value } }
func ramp(step float64) func(int) float64      { return func(i int) float64 { return step * float64(i+1) } }

type verdictCase struct {
	name    string
	in      Input
	want    v1alpha1.Verdict
	message string
}

func checkVerdicts(t *testing.T, tests []verdictCase) {
	t.Helper()
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			got, _ := follow(test.in)
			if got.Verdict != test.want || !strings.Contains(got.Message, test.message) {
				t.Errorf("got %s: %s\nwant %s: %s", got.Verdict, got.Message, test.want, test.message)
			}
			if _, err := json.Marshal(got); err != nil {
				t.Errorf("a figure is not finite: %v", err)
			}
		})
	}
}

func TestFloors(t *testing.T) {
	const latency, tokens = "latency_p95_ms", "tokens_per_query"
	floor := atLeast(hit, 0.8)
	checkVerdicts(t, []verdictCase{
		{"a broken floor names its figures", hits(hit, 167, 225).under(floor), failed, "hit@5 is 0.74, below 0.80"},
		{"on the whole set the value decides", hits(hit, 81, 100).under(floor), passed, "every rule holds"},
		{"a value equal to its floor holds despite rounding", scores(faith, 300, ramp(1.0/300)).under(atLeast(faith, 301.0/600)), passed, ""},
		{"a sum that rounds down holds too", scores(faith, 100, func(i int) float64 { return 0.1 + 0.6*float64(i%2) }).under(atLeast(faith, 0.4)), passed, ""},
		{"a near miss shows enough digits", hits(hit, 7999, 10000).under(floor), failed, "0.7999, below 0.80"},
		{"failed cases that cannot matter do not", hits(hit, 180, 200).state(0, 10, metric.Failed).under(floor), passed, ""},
		{"failed cases that could matter leave it open", hits(hit, 164, 200).state(0, 10, metric.Failed).under(floor), inconclusive, "10 cases failed"},
		{"broken even at their best", hits(hit, 120, 200).state(0, 10, metric.Failed).under(floor), failed, "below 0.80"},
		{"a run that mostly failed never passes", hits(faith, 200, 200).state(20, 200, metric.Failed).under(atLeast(faith, 0.05)), inconclusive, "only 20 of 200"},
		{"too few cases neither pass", hits(hit, 99, 99).under(floor), inconclusive, "the gate needs 100"},
		{"nor fail", hits(hit, 0, 99).under(floor), inconclusive, "the gate needs 100"},
		{"a smoke set needs only 20", hits(hit, 20, 20).under(floor).with(func(in *Input) { in.Tier = v1alpha1.TierSmoke }), passed, ""},
		{"a rule needs 20 scored", hits(hit, 200, 200).state(19, 200, metric.NotApplicable).under(floor), inconclusive, "scored on 19 cases"},
		{"drafts do not count", hits(hit, 100, 200).drafts(100, 200).under(floor), passed, ""},
		{"a rule reads only its category", hits(hit, 170, 200).category(150, 200, "billing").under(floor, in("billing", floor)), failed, "hit@5 in billing is 0.40"},
		{"a warn-only rule changes nothing", hits(hit, 0, 100).under(warnOnly(floor)), passed, "only warn"},
		{"a metric that was not measured", hits(hit, 100, 100).under(atLeast("mrr", 0.5)), inconclusive, "mrr was not measured"},

		{"1% of errors may pass a retrieval rule", hits(hit, 180, 200).down(0, 2).under(floor), passed, ""},
		{"and a latency rule", scores(latency, 200, ramp(10)).down(0, 2).under(atMost(latency, 2000)), passed, ""},
		{"and a rule on an unbounded mean", scores(tokens, 200, ramp(10)).down(0, 2).under(atMost(tokens, 1100)), passed, ""},
		{"a failed case counts as the most tokens seen", scores(tokens, 200, ramp(10)).down(0, 2).under(atMost(tokens, 1020)), inconclusive, "2 cases failed"},
		{"a failed case counts as endlessly slow", scores(latency, 200, ramp(1)).down(0, 20).under(atMost(latency, 1e6), atMost(metric.ErrorRate, 0.5)), inconclusive, "20 cases failed"},
		{"a broken ceiling", scores(latency, 101, ramp(100)).under(atMost(latency, 2000)), failed, "latency_p95_ms is 9600, above 2000"},
		{"a small cost keeps its digits", scores("cost_per_query", 100, constant(0.00003)).under(atMost("cost_per_query", 0.00002)), failed, "0.000030, above 0.000020"},

		{"more errors break the built-in rule", hits(hit, 200, 200).down(0, 3).under(floor), failed, "error_rate is 0.015, above 0.01"},
		{"even when few cases are left", hits(hit, 150, 150).down(0, 75).under(floor), failed, "error_rate is 0.50"},
		{"a gate may override it", hits(hit, 200, 200).down(0, 3).under(floor, atMost(metric.ErrorRate, 0.05)), passed, ""},
		{"an earlier warning leaves it in force", hits(hit, 200, 200).down(0, 3).under(floor, warnOnly(atMost(metric.ErrorRate, 0.005))), failed, "above 0.01"},
		{"a warning in its place does not", hits(hit, 200, 200).down(0, 3).under(floor, warnOnly(atMost(metric.ErrorRate, 0.01))), passed, ""},
		{"a rule on one category does not", hits(hit, 200, 200).category(0, 100, "a").down(0, 3).under(in("a", atMost(metric.ErrorRate, 0.05))), failed, ""},
		{"a system that declines too often fails", hits(metric.NoAnswerRate, 21, 100).under(), failed, "no_answer_rate is 0.21, above 0.20"},
		{"a set with no normal case has no such rule", hits(metric.NoAnswerRate, 0, 100).state(0, 100, metric.NotApplicable).under(), passed, ""},

		{"with no gate 1% may fail", Input{Scores: hits(hit, 0, 100).down(0, 1).Table}, passed, "99 of 100"},
		{"and no more", Input{Scores: hits(hit, 100, 100).down(0, 2).Table}, inconclusive, "2 of 100 cases failed"},
		{"with no gate and no case", Input{Scores: hits(hit, 0, 0).Table}, inconclusive, "no case"},
	})
}

func TestComparisons(t *testing.T) {
	const latency = "latency_p95_ms"
	base, drop := hits(faith, 180, 200), maxDrop(faith, 0.03)
	reworded := rescore(func(scores []metric.Score) { scores[0].Pair++ })
	renamed := func(row *metric.Row) { row.ID += "-new" }
	unpaired := func(in *Input) { in.Spec.Comparison = v1alpha1.ComparisonUnpaired }
	otherJudge := hits(faith, 180, 200)
	otherJudge.Fingerprints = map[string]string{faith: "other"}
	checkVerdicts(t, []verdictCase{
		{"a clear drop fails", hits(faith, 160, 200).under(drop).against(base), failed, "faithfulness fell by 0.10, from 0.90 to 0.80, more than maxDrop 0.03"},
		{"a drop equal to maxDrop holds", hits(faith, 174, 200).under(drop).against(base), passed, ""},
		{"a drop within the noise is not known", hits(faith, 200, 200).set(0, 28, 0).under(drop).against(base), inconclusive, "chance could explain it"},
		{"paraphrases of two questions prove nothing", hits(faith, 160, 200).clustered(10).under(drop).against(base), inconclusive, "chance"},
		{"failed cases could hide a drop", hits(faith, 180, 200).state(0, 10, metric.Failed).under(drop).against(base), inconclusive, "10 cases failed"},
		{"cases pair whatever their order", base.shuffled(1).under(maxDrop(faith, 0)).against(base), passed, ""},
		{"80% paired is enough", hits(faith, 180, 200).edit(0, 40, reworded).set(0, 40, 0).under(drop).against(base), passed, ""},
		{"less is not", hits(faith, 180, 200).edit(0, 21, reworded).edit(21, 41, renamed).under(drop).against(base), inconclusive, "only 79% of the cases pair"},
		{"a metric that stops applying does not pass", hits(faith, 180, 200).state(0, 150, metric.NotApplicable).under(drop).against(base), inconclusive, "no longer applies to 150"},
		{"another judge's scores are not compared", base.under(drop).against(otherJudge), inconclusive, "another judge"},
		{"nor a metric that the baseline lacks", base.under(drop).against(hits(hit, 1, 200)), inconclusive, "did not measure"},
		{"no baseline is no pass", base.under(drop), inconclusive, "has no baseline"},
		{"unpaired logs compare by their means", hits(faith, 140, 200).edit(0, 200, renamed).under(drop).against(base).with(unpaired), failed, "fell by 0.20"},
		{"and need a larger drop to be sure", hits(faith, 171, 200).edit(0, 200, renamed).under(drop).against(base).with(unpaired), inconclusive, "chance"},
		{"a quantile may rise", scores(latency, 200, ramp(20)).under(maxRise(latency, 500)).against(scores(latency, 200, ramp(10))), failed, "latency_p95_ms rose by 190"},
		{"and still pass with an error", scores(latency, 200, ramp(10)).down(0, 2).under(maxRise(latency, 500)).against(scores(latency, 200, ramp(10))), passed, ""},
		{"a whole set compares with a panel of it", hits(faith, 5000, 5000).under(drop).against(hits(faith, 2000, 2000)), passed, ""},
	})
}

func TestRuleResult(t *testing.T) {
	input := hits(faith, 160, 200).set(3, 4, 0.5).under(maxDrop(faith, 0.03)).against(hits(faith, 180, 200))
	decision, _ := follow(input)
	got := decision.Rules[0]
	if diff := cmp.Diff([]string{"q0160", "q0161", "q0162", "q0163", "q0164"}, got.Worse); diff != "" {
		t.Errorf("worse cases (-want +got):\n%s", diff)
	}
	if *got.Value != 0.7975 || *got.Baseline != 0.9 || got.Change.Value != -0.1025 || got.Change.High >= 0 || got.Cases != 200 {
		t.Errorf("figures: value %v, baseline %v, change %+v, cases %d", *got.Value, *got.Baseline, got.Change, got.Cases)
	}
	if *got.Detectable < 0.05 || *got.Detectable > 0.07 || decision.Notes != nil {
		t.Errorf("detectable %v, notes %q", *got.Detectable, decision.Notes)
	}
	if !slices.Equal(decision.Blamed, []string{faith}) {
		t.Errorf("the judge is not to be checked: %v", decision.Blamed)
	}

	input.Tier = v1alpha1.TierBlind
	if decision, _ = follow(input); decision.Rules[0].Worse != nil {
		t.Errorf("a blind set names its cases: %v", decision.Rules[0].Worse)
	}
	if decision, _ = follow(hits(hit, 160, 200).under(maxDrop(hit, 0.09)).against(hits(hit, 180, 200))); decision.Blamed != nil || decision.Notes != nil {
		t.Errorf("a retrieval rule that the set can serve: blames the judge %v, notes %q", decision.Blamed, decision.Notes)
	}
}

func TestWarningOnAThresholdThatNoiseHides(t *testing.T) {
	noisy, base := hits(hit, 200, 200).set(0, 20, 0), hits(hit, 180, 200)
	for threshold, warned := range map[float64]bool{0.03: true, 0.10: false} {
		if got, _ := follow(noisy.under(maxDrop(hit, threshold)).against(base)); hasNote(got, "smaller than this set can detect, about 0.09") != warned {
			t.Errorf("maxDrop %g: notes %q", threshold, got.Notes)
		}
	}
}

func hasNote(decision Decision, text string) bool {
	return slices.ContainsFunc(decision.Notes, func(note string) bool { return strings.Contains(note, text) })
}

func TestFounding(t *testing.T) {
	rules := []rule{atLeast(faith, 0.8), maxDrop(faith, 0.03)}
	for _, test := range []struct {
		name   string
		in     Input
		want   v1alpha1.Verdict
		founds bool
	}{
		{"the first run that meets the floors", hits(faith, 900, 1000).under(rules...), passed, true},
		{"not one that misses them", hits(faith, 700, 1000).under(rules...), failed, false},
		{"nor one with many failed cases", hits(faith, 1000, 1000).state(0, 100, metric.Failed).under(rules...), inconclusive, false},
	} {
		test.in.Founding = true
		got, reach := follow(test.in.sampled(100, 200))
		if got.Verdict != test.want || got.Founds != test.founds || hasNote(got, "becomes the baseline") != test.founds || reach.All != 1000 {
			t.Errorf("%s: %s, founds %v, on %d cases, notes %q", test.name, got.Verdict, got.Founds, reach.All, got.Notes)
		}
	}
	floorsOnly := hits(faith, 1000, 1000).under(rules[0]).sampled(100, 0).errorless().with(func(in *Input) { in.Founding = true })
	if got, reach := follow(floorsOnly); got.Founds || reach.All != 100 {
		t.Errorf("a gate that compares nothing: founds %v, on %d cases", got.Founds, reach.All)
	}
}

func TestNoteOnTheLatestPass(t *testing.T) {
	for good, noted := range map[int]bool{198: true, 182: false} {
		input := hits(faith, 180, 200).under(maxDrop(faith, 0.05)).against(hits(faith, 180, 200))
		input.LatestPass = &Baseline{Run: "v41", Scores: hits(faith, good, 200).Table}
		if got, _ := follow(input); got.Verdict != passed || hasNote(got, "since the latest pass, v41") != noted {
			t.Errorf("after a pass with %d good: %s, notes %q", good, got.Verdict, got.Notes)
		}
	}
}

func TestALatestPassOfTheBaselinesNameIsStillAnotherRun(t *testing.T) {
	input := hits(faith, 180, 200).under(maxDrop(faith, 0.05)).against(hits(faith, 180, 200))
	input.LatestPass = &Baseline{Run: input.Baseline.Run, Attempt: "later", Scores: hits(faith, 198, 200).Table}
	if got, _ := follow(input); !hasNote(got, "since the latest pass") {
		t.Errorf("notes %q", got.Notes)
	}
}

// A search that returns nothing scores 0, which must fail against a good baseline and never become one.
func TestTheWorstPossibleRunFoundsNoBaseline(t *testing.T) {
	empty, drop := hits(hit, 0, 200), maxDrop(hit, 0.05)
	watched := Input{Spec: &v1alpha1.QualityGateSpec{Drift: &v1alpha1.DriftSpec{Rules: []rule{drop}}}, Scores: empty.Table, Watch: &Watch{}}
	for name, test := range map[string]struct {
		in   Input
		want v1alpha1.Verdict
	}{
		"founding":           {empty.under(drop).with(func(in *Input) { in.Founding = true }), inconclusive},
		"founding for drift": {watched, inconclusive},
		"against a good one": {empty.under(drop).against(hits(hit, 180, 200)), failed},
	} {
		if got, _ := follow(test.in); got.Verdict != test.want || got.Founds || got.MovesDrift {
			t.Errorf("%s: %s: %s; founds %v, moves drift %v", name, got.Verdict, got.Message, got.Founds, got.MovesDrift)
		}
	}
}

func drawRun(t *rapid.T, label, name string, count int) run {
	top := min(metric.Describe(name).Max, 3000)
	good := rapid.IntRange(0, count).Draw(t, label+" good")
	seed := rapid.Uint64().Draw(t, label+" seed")
	r := scores(name, count, func(i int) float64 { return top * min(float64(i+1)/float64(count-good+1), 1) }).shuffled(seed)
	return r.state(0, rapid.IntRange(0, count/4).Draw(t, label+" not applicable"), metric.NotApplicable).shuffled(seed + 1)
}

func drawInput(t *rapid.T) Input {
	name := rapid.SampledFrom([]string{faith, "latency_p95_ms"}).Draw(t, "metric")
	count, threshold := rapid.IntRange(0, 400).Draw(t, "cases"), rapid.Float64Range(0, 1).Draw(t, "threshold")
	rules := []rule{atLeast(name, threshold), maxDrop(name, threshold)}
	if name != faith {
		rules = []rule{atMost(name, 3000*threshold), maxRise(name, 3000*threshold)}
	}
	now := drawRun(t, "run", name, count).clustered(rapid.IntRange(1, 500).Draw(t, "paraphrases"))
	return now.under(rapid.SampledFrom(rules).Draw(t, "rule")).against(drawRun(t, "baseline", name, count))
}

func TestOrderChangesNoVerdictOnTheWholeSet(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		input := drawInput(t)
		first, _ := follow(input)
		input.Scores = run{input.Scores}.shuffled(rapid.Uint64().Draw(t, "order")).Table
		second, _ := follow(input)
		if first.Verdict != second.Verdict || !slices.Equal(first.Rules[0].Worse, second.Rules[0].Worse) {
			t.Fatalf("%s: %s, then %s: %s", first.Verdict, first.Message, second.Verdict, second.Message)
		}
	})
}

func TestFailuresNeverTurnIntoAPass(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		input := drawInput(t)
		before, _ := follow(input)
		for i, lost := 0, rapid.IntRange(0, len(input.Scores.Rows)).Draw(t, "lost"); i < lost; i++ {
			if input.Scores.Rows[i].Scores.At(0).State == metric.Scored {
				run{input.Scores}.state(i, i+1, metric.Failed)
			}
		}
		after, _ := follow(input)
		if after.Verdict == passed && before.Verdict != passed || after.Verdict == failed && before.Verdict == passed {
			t.Fatalf("%s: %s became %s: %s", before.Verdict, before.Message, after.Verdict, after.Message)
		}
		if text, err := json.Marshal(after); err != nil || strings.Contains(string(text), "NaN") || strings.Contains(string(text), "Inf") {
			t.Fatalf("a figure is not finite: %v %s", err, text)
		}
	})
}

func BenchmarkDecide(b *testing.B) {
	wide := func(shift int) run {
		r := run{&metric.Table{Rows: make([]metric.Row, 100_000)}}
		for k := range 18 {
			r.Metrics = append(r.Metrics, fmt.Sprintf("ndcg@%d", k+1))
		}
		r.Metrics = append(r.Metrics, "latency_p95_ms", metric.ErrorRate)
		for i := range r.Rows {
			scores := make([]metric.Score, len(r.Metrics))
			for k := range r.Metrics {
				scores[k] = metric.Score{State: metric.Scored, Value: float64((i*7919+k+shift)%1000) / 1e5}
			}
			r.Rows[i] = metric.Row{ID: fmt.Sprint("q", i), Scores: metric.Pack(scores...)}
		}
		return r
	}
	input := wide(0).clustered(10).shuffled(1).under(maxRise("latency_p95_ms", 1)).against(wide(3))
	for _, name := range input.Scores.Metrics[:18] {
		input.Spec.Rules = append(input.Spec.Rules, rule{Metric: name, Min: new(0.5), MaxDrop: new(0.03)})
	}
	b.ReportAllocs()
	for b.Loop() {
		Decide(input, Start(input))
	}
}
