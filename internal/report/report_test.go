package report_test

import (
	"bytes"
	"context"
	"encoding/csv"
	"encoding/json"
	"encoding/xml"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode"

	"github.com/google/go-cmp/cmp"

	"ragauge.dev/ragauge/api/v1alpha1"
	"ragauge.dev/ragauge/internal/blame"
	"ragauge.dev/ragauge/internal/calibrate"
	"ragauge.dev/ragauge/internal/dataset"
	"ragauge.dev/ragauge/internal/metric"
	"ragauge.dev/ragauge/internal/report"
	"ragauge.dev/ragauge/internal/report/reporttest"
	"ragauge.dev/ragauge/internal/result"
	"ragauge.dev/ragauge/internal/testkit"
	"ragauge.dev/ragauge/internal/testkit/standin"
)

var (
	english = reporttest.English
	every   = reporttest.Every
	miss    = reporttest.Miss
	must    = testkit.Must
)

func judged(lab *reporttest.Lab) v1alpha1.RunSpec { return v1alpha1.RunSpec{Judge: lab.Judge} }

func floor(name string, value float64) []v1alpha1.Rule {
	return []v1alpha1.Rule{{Metric: name, Min: &value}}
}

// write builds a report and renders it, so the report has whatever the format reads.
func write(t testing.TB, archive result.Archive, run string, format report.Format, options report.Options) (*report.Report, string) {
	t.Helper()
	built, err := report.Build(t.Context(), archive, run, options)
	must(t, err)
	var out strings.Builder
	must(t, built.Write(t.Context(), &out, format, false))
	return built, out.String()
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

func TestFaultIsWhatExplainsTheVerdictAndNotTheMostCommonCause(t *testing.T) {
	lab := reporttest.NewLab(t)
	always := miss(every(2, 0))
	worse := english.Cases(120, always, english.Invent("", every(4, 1)))
	drop := []v1alpha1.Rule{{Metric: "faithfulness", MaxDrop: new(0.03)}}
	lab.Evaluate(reporttest.Run{Name: "before", Cases: english.Cases(120, always), Spec: judged(lab), Rules: drop})
	must(t, lab.SetBaseline(t.Context(), "before", "test"))

	for name, test := range map[string]struct {
		rules []v1alpha1.Rule
		want  blame.Fault
	}{
		"drop":    {drop, blame.Fault{Layer: "Fact", Cause: metric.CauseUnfaithful}},
		"floor":   {floor("faithfulness", 0.99), blame.Fault{Layer: "Fact", Cause: metric.CauseUnfaithful}},
		"latency": {[]v1alpha1.Rule{{Metric: "latency_p95_ms", Max: new(100.0)}}, blame.Fault{Layer: "Experience"}},
		"no-gate": {nil, blame.Fault{Layer: "Retrieval", Cause: metric.CauseNotRetrieved}},
	} {
		lab.Evaluate(reporttest.Run{Name: name, Cases: worse, Spec: judged(lab), Rules: test.rules})
		built, text := write(t, lab, name, report.FormatText, report.Options{})
		if test.want.Cause != "" && built.TopCause.Cause != string(test.want.Cause) || built.Fault.Layer != test.want.Layer || built.Fault.Cause != test.want.Cause {
			t.Errorf("%s: want the fault %+v, also as the top cause:\n%s", name, test.want, text)
		}
		if test.want.Cause != "" && built.Worst[0].Cause != test.want.Cause {
			t.Errorf("%s: the first case shown is %+v", name, built.Worst[0])
		}
	}
}

type counting struct {
	result.Archive
	read int
}

func (c *counting) Cases(ctx context.Context, run string, ids ...string) iter.Seq2[result.Case, error] {
	return func(yield func(result.Case, error) bool) {
		for found, err := range c.Archive.Cases(ctx, run, ids...) {
			if c.read++; !yield(found, err) {
				return
			}
		}
	}
}

func TestTextReadsOnlyTheCasesThatItShows(t *testing.T) {
	lab := reporttest.NewLab(t)
	for name, want := range map[string]int{"good": 0, "bad": 5} {
		lab.Evaluate(reporttest.Run{Name: name, Cases: english.Cases(60, miss(func(int) bool { return want > 0 }))})
		archive := &counting{Archive: lab}
		if write(t, archive, name, report.FormatText, report.Options{}); archive.read != want {
			t.Errorf("%s: read %d cases, want %d", name, archive.read, want)
		}
	}
}

func TestHallucinationsAndCalibration(t *testing.T) {
	lab := reporttest.NewLab(t)
	lab.Evaluate(reporttest.Run{Name: "r", Spec: judged(lab), Cases: english.Cases(40, english.Invent(" [2]", every(10, 0)), english.Invent("", every(5, 1)))})
	_, text := write(t, lab, "r", report.FormatMarkdown, report.Options{})
	contains(t, text, "12 of 52 factual claims: 4 cited, 8 uncited", "**Last calibrated:** never")

	must(t, lab.SaveCalibration(t.Context(), "r", result.Calibration{
		Run: "r", Time: time.Date(2026, 3, 4, 0, 0, 0, 0, time.UTC), Labels: 80, Agreement: map[string]float64{"faithfulness": 0.9},
	}))
	_, text = write(t, lab, "r", report.FormatText, report.Options{})
	contains(t, text, "2026-03-04, on 80 labels of run r; agreement 0.90 on faithfulness")
}

func TestFeedbackAndModelCutoff(t *testing.T) {
	lab := reporttest.NewLab(t)
	cutoff := time.Date(2025, 6, 30, 0, 0, 0, 0, time.UTC)
	// The last 30 of 60 dated cases are newer, and hallucinate. Users dislike those and 10 of the others.
	lab.Evaluate(reporttest.Run{Name: "r", Spec: judged(lab), Cases: english.Cases(62, english.Invent("", func(i int) bool { return i >= 30 }),
		func(i int, c *dataset.Case) {
			if i < 60 {
				c.CreatedAt, c.Feedback = cutoff.AddDate(0, 0, i-29), map[bool]string{true: "up", false: "down"}[i < 20]
			}
		})})
	built, text := write(t, lab, "r", report.FormatText, report.Options{ModelCutoff: cutoff})
	contains(t, text, "30 cases created up to 2025-06-30, 30 after it, and 2 hidden or with no created_at. The older cases do better.", "tracks feedback")
	for _, name := range []string{"faithfulness", "hallucination_rate"} {
		fit := built.Feedback[slices.IndexFunc(built.Feedback, func(f calibrate.Tracking) bool { return f.Metric == name })]
		if fit.AUC.Value != (30+10.0/2)/40 || fit.Liked != 20 || fit.Disliked != 40 {
			t.Errorf("%s against feedback: %+v", name, fit)
		}
	}
	for _, c := range built.Ages.Metrics {
		if metric.Describe(c.Metric).Layer == metric.LayerRetrieval && c.OlderAre != "" {
			t.Errorf("%s is the same at every age, and is marked: %+v", c.Metric, c)
		}
	}
}

func TestGroupsFindSharedWording(t *testing.T) {
	lab := reporttest.NewLab(t)
	for word, language := range map[string]reporttest.Language{"proxy": english, "代理": reporttest.Chinese} {
		lab.Evaluate(reporttest.Run{Name: "r", Cases: language.Cases(180, miss(func(i int) bool { return i%9 == 1 || i == 4 || i == 5 }))})
		built, _ := write(t, lab, "r", report.FormatJSON, report.Options{})
		if groups := built.Groups; len(groups) != 3 || groups[0].Cases != 20 || !strings.Contains(strings.Join(groups[0].Wording, " "), word) {
			t.Errorf("want 20 cases about %s and two lone ones, got %+v", word, groups)
		}
	}
}

func TestChecklist(t *testing.T) {
	lab := reporttest.NewLab(t)
	kinds := func(i int, c *dataset.Case) {
		c.Kind = map[int]dataset.Kind{0: dataset.KindAmbiguous, 1: dataset.KindUnanswerable}[i]
	}
	careful := judged(lab)
	careful.Revision, careful.Budget = "v1", &v1alpha1.Budget{MaxCost: new(5.0)}
	careful.Target = &v1alpha1.TargetSpec{Info: &v1alpha1.JSON{Raw: []byte(`{"index":"kb"}`)}}
	careless := v1alpha1.RunSpec{Judge: lab.Judge.DeepCopy()}
	careless.Judge.ExtraBody = &v1alpha1.JSON{Raw: []byte(`{"temperature":0.7}`)}
	for want, run := range map[string]reporttest.Run{
		"yes yes yes yes yes yes yes yes yes yes": {
			Spec: careful, Cases: english.Cases(30, kinds), Rules: floor("hit@5", 0.5), Dataset: result.Dataset{Version: "1", Owner: "search team"},
		},
		"no no no no no yes no no no no": {Spec: careless, Cases: english.Cases(30, func(i int, c *dataset.Case) {
			switch i {
			case 0:
				c.Answer = nil
			case 1:
				c.Output = dataset.Output{Error: "timeout"}
			}
		})},
		"no no no yes no yes yes no no no":            {Cases: english.Cases(3), Spec: v1alpha1.RunSpec{Judge: lab.NewJudge("o3-stand-in", standin.Options{})}},
		"no unknown no unknown n/a yes yes n/a no no": {Cases: english.Cases(31), Dataset: result.Dataset{Tier: v1alpha1.TierBlind}},
	} {
		run.Name = "r"
		lab.Evaluate(run)
		built, _ := write(t, lab, "r", report.FormatJSON, report.Options{})
		var states []string
		for _, check := range built.Checklist {
			states = append(states, string(check.State))
		}
		if got := strings.Join(states, " "); got != want {
			t.Errorf("want %s, got %+v", want, built.Checklist)
		}
	}
}

func TestHiddenCasesAreInNoOutput(t *testing.T) {
	lab := reporttest.NewLab(t)
	secret := func(i int, c *dataset.Case) {
		c.ID, c.Query = fmt.Sprint("canary-", i), fmt.Sprint("canary question ", i)
	}
	for name, bad := range map[string]int{"a": 3, "b": 2} {
		lab.Evaluate(reporttest.Run{Name: name, Spec: judged(lab), Rules: floor("hit@5", 0.9),
			Cases: english.Cases(30, secret, miss(every(bad, 0))), Dataset: result.Dataset{Tier: v1alpha1.TierBlind}})
	}
	var all strings.Builder
	for _, format := range report.ReportFormats {
		_, text := write(t, lab, "b", format, report.Options{Full: true})
		all.WriteString(text)
	}
	comparison, err := report.Compare(t.Context(), lab, []string{"a", "b"}, report.CompareOptions{Flips: 5})
	must(t, err)
	for _, format := range report.ComparisonFormats {
		must(t, comparison.Write(&all, format, false))
	}
	writeBadCases(t, &all, lab, "b")
	for _, leak := range []string{"canary", "ninety", "Owners see", "doc-1"} {
		if strings.Contains(all.String(), leak) {
			t.Errorf("%q was shown", leak)
		}
	}
	if len(comparison.Pairs[0].Flips) == 0 {
		t.Error("blind cases did not pair")
	}

	must(t, lab.Unblind(t.Context(), "b", 7))
	if _, text := write(t, lab, "b", report.FormatText, report.Options{Unblinded: 7}); strings.Count(text, "canary question") != 7 {
		t.Errorf("want the 7 unblinded questions in:\n%s", text)
	}
}

const markup = "=1+1 </script><img src=x onerror=alert(1)> <!--<script> [a](b) `c` **d** | \x1b[2J\u009b\a\u202e\n# end"

func withMarkup(i int, c *dataset.Case) {
	c.ID, c.Query, c.Category = fmt.Sprint(markup, i), markup, markup
	c.Answer = new(markup)
	c.Contexts[0].Text = markup
}

func TestUsersTextStaysText(t *testing.T) {
	lab := reporttest.NewLab(t)
	lab.Evaluate(reporttest.Run{Name: "r", Cases: english.Cases(30, miss(every(2, 0)), withMarkup), Rules: floor("hit@5", 0.9)})
	out := map[report.Format]string{}
	for _, format := range report.ReportFormats {
		_, out[format] = write(t, lab, "r", format, report.Options{Full: true})
	}
	for _, format := range []report.Format{report.FormatText, report.FormatMarkdown, report.FormatCSV, report.FormatJUnit} {
		if strings.ContainsFunc(out[format], func(r rune) bool { return unicode.IsControl(r) && r != '\n' }) || !strings.Contains(out[format], "onerror") {
			t.Errorf("%s has a control character, or lost the text: %q", format, out[format])
		}
	}
	contains(t, out[report.FormatMarkdown], "`` =1+1 </script><img src=x", "| =1+1 \\</script\\>\\<img src=x onerror=alert(1)\\> \\<!--\\<script\\> \\[a\\](b) \\`c\\` \\*\\*d\\*\\* \\|")
	if strings.Contains(out[report.FormatHTML], "<img") || strings.Contains(out[report.FormatHTML], "<!--") {
		t.Error("the page has markup from a case")
	}
	rows, err := csv.NewReader(strings.NewReader(out[report.FormatCSV])).ReadAll()
	must(t, err)
	for _, cell := range rows[1][:4] {
		if !strings.HasPrefix(cell, "'=1+1") {
			t.Errorf("a spreadsheet would run %q", cell)
		}
	}
}

func TestCSVTellsNotApplicableFromFailed(t *testing.T) {
	lab := reporttest.NewLab(t)
	lab.Evaluate(reporttest.Run{Name: "r", Spec: v1alpha1.RunSpec{Metrics: []string{"hit@5"}}, Cases: english.Cases(1001, miss(every(4, 3)), func(i int, c *dataset.Case) {
		switch i {
		case 1:
			c.Relevance = nil
		case 2:
			c.Output = dataset.Output{Error: "timeout"}
		}
	})})
	_, text := write(t, lab, "r", report.FormatCSV, report.Options{})
	rows, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	must(t, err)
	var got []string
	for _, row := range rows[1:5] {
		got = append(got, row[slices.Index(rows[0], "hit@5")])
	}
	if diff := cmp.Diff([]string{"1", "", "failed", "0"}, got); diff != "" || len(rows) != 1002 || strings.Count(text, "\ufeff") != 1 {
		t.Errorf("%d rows, %d byte order marks; %s", len(rows), strings.Count(text, "\ufeff"), diff)
	}
}

func TestJUnitIsGreenOnlyForAPass(t *testing.T) {
	lab := reporttest.NewLab(t)
	type counts struct {
		Failures int `xml:"failures,attr"`
		Errors   int `xml:"errors,attr"`
		Skipped  int `xml:"skipped,attr"`
	}
	for name, test := range map[string]struct {
		rule v1alpha1.Rule
		want counts
	}{
		"passed":      {v1alpha1.Rule{Metric: "hit@5", Min: new(0.4)}, counts{}},
		"failed":      {v1alpha1.Rule{Metric: "hit@5", Min: new(0.9)}, counts{Failures: 2}},
		"warned":      {v1alpha1.Rule{Metric: "hit@5", Min: new(0.9), WarnOnly: true}, counts{Skipped: 1}},
		"no-baseline": {v1alpha1.Rule{Metric: "hit@5", MaxDrop: new(0.1)}, counts{Errors: 2}},
	} {
		lab.Evaluate(reporttest.Run{Name: name, Cases: english.Cases(40, miss(every(2, 0))), Rules: []v1alpha1.Rule{test.rule}})
		_, text := write(t, lab, name, report.FormatJUnit, report.Options{})
		var got struct {
			Suite counts `xml:"testsuite"`
		}
		must(t, xml.Unmarshal([]byte(text), &got))
		if got.Suite != test.want {
			t.Errorf("%s: want %+v in:\n%s", name, test.want, text)
		}
	}
}

func TestBadCasesLoadAsADatasetAndResultsKeepRawReplies(t *testing.T) {
	lab := reporttest.NewLab(t)
	cases := english.Cases(12, miss(every(6, 0)), english.Invent("", every(12, 1)))
	lab.Evaluate(reporttest.Run{Name: "r", Spec: judged(lab), Cases: cases})

	var out bytes.Buffer
	writeBadCases(t, &out, lab, "r")
	var got []dataset.Case
	var causes []string
	_, err := dataset.Read(dataset.Input{Cases: []dataset.File{dataset.FileOf("bad.jsonl", out.Bytes())}}, func(c *dataset.Case) error {
		causes, c.Extra = append(causes, string(c.Extra["ragauge_cause"])), nil
		got = append(got, *c)
		return nil
	})
	must(t, err)
	if diff := cmp.Diff([]dataset.Case{cases[0], cases[1], cases[6]}, got); diff != "" {
		t.Error(diff)
	}
	contains(t, strings.Join(causes, ""), `"not retrieved""unfaithful""not retrieved"`)

	out.Reset()
	must(t, report.WriteCases(t.Context(), &out, lab, "r", report.FormatJSONLines))
	lines := slices.Collect(strings.Lines(out.String()))
	var second result.Case
	must(t, json.Unmarshal([]byte(lines[1]), &second))
	if len(lines) != 12 || second.Case.ID != "q1" || second.Scores["faithfulness"] != 0.5 || len(second.Judge.Replies) != 2 {
		t.Errorf("%d lines, the second: %s", len(lines), lines[1])
	}
}

func TestSummary(t *testing.T) {
	run := v1alpha1.RunResult{
		Verdict: v1alpha1.VerdictFailed, Message: "hit@5 is 0.74, below 0.80", Cases: v1alpha1.CaseCounts{Total: 225, Scored: 220, Failed: 5},
		Metrics: []v1alpha1.MetricResult{
			{Name: "faithfulness", NotApplicable: 220, Failed: 5},
			{Name: "hit@5", Value: new(0.7422), Low: new(0.6813), High: new(0.795), Cases: 225},
		},
		Rules:    []v1alpha1.RuleResult{{Rule: v1alpha1.Rule{Metric: "hit@5", Min: new(0.8)}, Verdict: v1alpha1.VerdictFailed, Worse: []string{"7"}}},
		TopCause: &v1alpha1.CauseCount{Cause: "not retrieved", Layer: "Retrieval", Cases: 58},
		Notes:    []string{"a \x1b[31mnote"},
		Usage:    v1alpha1.Usage{JudgeCalls: 50, CachedCalls: 400, InputTokens: 3000, OutputTokens: 400, Cost: new(0.0007), SavedTokens: 27200, SavedCost: 0.0056},
	}
	var plain, coloured strings.Builder
	must(t, report.Summary(&plain, run, false))
	want := `Failed: hit@5 is 0.74, below 0.80

Top cause  not retrieved (Retrieval layer), 58 cases
Cases      220 scored, 5 failed, of 225
Spent      50 calls, 3000 input and 400 output tokens, cost 0.000700
Saved      400 calls from the cache, 27200 tokens, cost 0.00560

Layer      Metric        Value    95% interval  Scored  N/A  Failed
Retrieval  hit@5         0.742  0.681 to 0.795     225    0       0
Fact       faithfulness      -               -       0  220       5

Rules
  Failed  hit@5 at least 0.8: see cases 7

Notes
  - a ` + "\ufffd" + `[31mnote
`
	if diff := cmp.Diff(want, plain.String()); diff != "" {
		t.Error(diff)
	}
	must(t, report.Summary(&coloured, run, true))
	contains(t, coloured.String(), "\x1b[1;31mFailed\x1b[0m: ")
}

func writeBadCases(t *testing.T, w io.Writer, archive result.Archive, run string) {
	t.Helper()
	_, _, err := report.WriteBadCases(t.Context(), w, archive, run)
	must(t, err)
}
