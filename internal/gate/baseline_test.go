package gate

import (
	"bytes"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"ragauge.dev/ragauge/internal/metric"
)

func written(t testing.TB, baseline *Baseline) string {
	t.Helper()
	var file bytes.Buffer
	if err := WriteBaseline(&file, baseline); err != nil {
		t.Fatal(err)
	}
	return file.String()
}

func varied() run {
	set := scores(faith, 6, ramp(1.0/7)).state(1, 2, metric.Failed).state(2, 3, metric.NotApplicable).state(3, 4, metric.Unjudged).set(1, 4, 0).
		category(0, 2, "账单").drafts(5, 6).clustered(2)
	set.Fingerprints = map[string]string{faith: "abc"}
	set.edit(4, 5, rescore(func(scores []metric.Score) { scores[1].Pair = 7 }))
	set.Rows[0].Cause = metric.CauseUnfaithful
	return set
}

func TestBaselineFileKeepsEveryScoreInAFixedOrder(t *testing.T) {
	file := written(t, varied().shuffled(1).baseline())
	want := varied().baseline()
	want.FromFile = true
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(file)
	for _, saved := range []string{file, "\ufeff" + strings.ReplaceAll(file, "\n", "\r\n"), utf16} {
		got, err := ReadBaseline(strings.NewReader(saved))
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%v (-want +got):\n%s", err, diff)
		}
	}
	if lines := strings.Count(file, "\n"); lines != 7 {
		t.Errorf("%d lines for a header and 6 cases", lines)
	}
}

func TestBadBaselineFiles(t *testing.T) {
	good := written(t, hits(faith, 1, 2).baseline())
	lines := strings.SplitAfter(good, "\n")
	for file, want := range map[string]string{
		"":                                          "not a baseline file",
		`{"query":"a dataset"}`:                     "not a baseline file",
		strings.Replace(good, "/v1", "/v9", 1):      "this version reads",
		lines[0] + lines[1]:                         "holds 1 case, and its first line says 2",
		lines[0] + lines[1] + lines[1]:              `line 3 of the baseline: the id "q0000" is repeated`,
		lines[0] + "<<<<<<< HEAD\n" + lines[1]:      "line 2 of the baseline",
		strings.Replace(good, "[1,0]", "[80,0]", 1): "80 is no score of faithfulness",
		strings.Replace(good, "[1,0]", "[{},0]", 1): "is no score",
		strings.Replace(good, "[1,0]", "[1]", 1):    "2 scores",
		strings.Replace(good, `"7"`, `"z"`, 1):      "hexadecimal",
	} {
		_, err := ReadBaseline(strings.NewReader(file))
		checkError(t, want, err, want)
	}
}

func TestAnUnusableBaselineFileIsFoundBeforeTheRun(t *testing.T) {
	foreign := hits(faith, 90, 100)
	foreign.Fingerprints = map[string]string{faith: "other"}
	for name, test := range map[string]struct {
		rule rule
		file run
		want string
	}{
		"a fitting file":             {maxDrop(faith, 0.1), hits(faith, 90, 100), ""},
		"another judge":              {maxDrop(faith, 0.1), foreign, "another judge, prompt or setting scored faithfulness"},
		"which only a warning reads": {warnOnly(maxDrop(faith, 0.1)), foreign, ""},
		"another metric":             {maxDrop(faith, 0.1), hits(hit, 90, 100), "no scores of faithfulness"},
		"another dataset":            {maxDrop(faith, 0.1), hits(faith, 90, 100).edit(0, 100, func(row *metric.Row) { row.ID += "x" }), "none of this dataset's case ids"},
	} {
		input := hits(faith, 90, 100).under(test.rule).against(test.file)
		checkError(t, name+", from the store", Precheck(input), "")
		input.Baseline.FromFile = true
		checkError(t, name, Precheck(input), test.want)
	}
}

func FuzzReadBaseline(f *testing.F) {
	f.Add(written(f, varied().baseline()))
	f.Add(written(f, hits(faith, 20, 25).baseline()))
	f.Fuzz(func(t *testing.T, file string) {
		baseline, err := ReadBaseline(strings.NewReader(file))
		if err != nil {
			return
		}
		follow(hits(faith, 20, 25).under(maxDrop(faith, 0.1)).with(func(in *Input) { in.Baseline = baseline }))
		if _, err := ReadBaseline(strings.NewReader(written(t, baseline))); err != nil {
			t.Errorf("what was read cannot be written and read again: %v", err)
		}
	})
}
