package manifest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"ragauge.dev/ragauge/api/v1alpha1"
	"ragauge.dev/ragauge/internal/testkit"
)

// The controller's tests put the same samples through a real API server.
func TestSamplesAreJudgedAsTheAPIServerJudgesThem(t *testing.T) {
	samples, _ := filepath.Glob(filepath.Join(testkit.Root(t), "api/v1alpha1/testdata/*/*.yaml"))
	if len(samples) == 0 {
		t.Fatal("no samples")
	}
	for _, sample := range samples {
		t.Run(filepath.Base(sample), func(t *testing.T) {
			text, err := os.ReadFile(sample)
			if err != nil {
				t.Fatal(err)
			}
			first, _, _ := strings.Cut(string(text), "\n")
			want, invalid := strings.CutPrefix(first, "# error: ")
			if _, err := Load([]string{sample}, nil); invalid != (err != nil) || invalid && !strings.Contains(err.Error(), want) {
				t.Errorf("got %v; the sample starts %q", err, first)
			}
		})
	}
}

const template = `apiVersion: ragauge.dev/v1alpha1
kind: EvalSchedule
metadata: {name: nightly}
spec:
  runTemplate: {spec: {datasetRef: {name: support}, gateRef: {name: release}, revision: old}}
---
apiVersion: ragauge.dev/v1alpha1
kind: QualityGate
metadata: {name: release}
spec: {rules: [{metric: hit@5, min: 1}]}
---
apiVersion: apps/v1
kind: Deployment
---
apiVersion: ragauge.dev/v1alpha1
kind: EvalRun
metadata: {name: canary}
spec: {templateRef: {name: nightly}, revision: v2}
`

func pick(t *testing.T) *Evaluation {
	t.Helper()
	set, err := Load([]string{"-"}, strings.NewReader(template))
	if err != nil {
		t.Fatal(err)
	}
	e, err := set.Pick("")
	if err != nil {
		t.Fatal(err)
	}
	return e
}

func TestARunTakesItsTemplateAndSettings(t *testing.T) {
	e := pick(t)
	if e.Name != "canary" || e.Spec.Revision != "v2" || e.Spec.DatasetRef.Name != "support" || *e.Gate.Spec.Rules[0].Min != 1 {
		t.Fatalf("picked %+v", e)
	}
	err := e.Override([]string{
		"revision=1.10", "spec.sample.size=50", "metrics=mrr,map", "gate.rules[0].min=0.5",
		"target.http.url=http://localhost/ask?a=b", "target.http.body.q={{query}}", "target.http.body.k=3", "target.http.response.answer=$.text",
	})
	if err != nil {
		t.Fatal(err)
	}
	if s := e.Spec; s.Revision != "1.10" || s.Sample.Size != 50 || len(s.Metrics) != 2 || *e.Gate.Spec.Rules[0].Min != 0.5 ||
		string(s.Target.HTTP.Body.Raw) != `{"k":3,"q":"{{query}}"}` {
		t.Errorf("the spec is %+v, with the body %s", s, s.Target.HTTP.Body.Raw)
	}
}

func TestBadSettingsNameTheirCause(t *testing.T) {
	for setting, want := range map[string]string{
		"sampel.size=5":         `unknown field "spec.sampel"; the fields there are budget,`,
		"workers=0":             "spec.workers: Invalid value: 0: should be greater than or equal to 1",
		"budget.maxCost=5":      "needs judge.price",
		"gate.rules[3].min=1":   "a list of 1",
		"gate.rules[0].min=80%": "write it as 0.8",
		"dataset.tier=Blind":    "no EvalDataset",
		"gateRef.name=other":    `QualityGate "other" is in none`,
		"revision":              "PATH=VALUE",
	} {
		if err := pick(t).Override([]string{setting}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", setting, err, want)
		}
	}
}

func TestAnEvaluationMadeInCodeTakesSettings(t *testing.T) {
	picked := pick(t)
	e := &Evaluation{Spec: picked.Spec, Gate: picked.Gate}
	if err := e.Override([]string{"revision=v3", "gate.minCases=30"}); err != nil || e.Spec.Revision != "v3" || e.Gate.Spec.MinCases != 30 {
		t.Errorf("got %+v, %v", e, err)
	}
	if err := new(Evaluation).Override(nil); err != nil {
		t.Error(err)
	}
}

func TestARunForAClusterTakesSettings(t *testing.T) {
	run := &v1alpha1.EvalRun{Spec: v1alpha1.EvalRunSpec{RunSpec: pick(t).Spec}}
	run.GenerateName, run.Labels = "canary-", map[string]string{"team": "search"}
	if err := OverrideRun(run, []string{"sample.size=50"}); err != nil || run.Spec.Sample.Size != 50 || run.GenerateName != "canary-" || len(run.Labels) != 1 {
		t.Errorf("got %+v, %v", run, err)
	}
	if err := OverrideRun(run, []string{"gate.minCases=1"}); err == nil || !strings.Contains(err.Error(), "kubectl apply") {
		t.Errorf("a setting of the gate: %v", err)
	}
}

func TestManifestsAsToolsSaveThem(t *testing.T) {
	const gate = "{apiVersion: ragauge.dev/v1alpha1, kind: QualityGate, metadata: {name: release}, spec: {rules: [{metric: mrr, min: 1}]}}"
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(template, "\n", "\r\n"))
	for name, text := range map[string]string{
		"PowerShell": utf16, "classic Mac": strings.ReplaceAll(template, "\n", "\r"),
		"Notepad": "\ufeff" + template, "kubectl get": "{apiVersion: v1, kind: List, items: [" + gate + "]}",
	} {
		if set, err := Load([]string{"-"}, strings.NewReader(text)); err != nil || set.Gates["release"] == nil {
			t.Errorf("%s: %v", name, err)
		}
	}
	if _, err := Load([]string{"-"}, strings.NewReader(template+"---\nkind: qualitygate\n")); err == nil || !strings.Contains(err.Error(), "unknown kind") {
		t.Errorf("a gate in lower case: %v", err)
	}
}

func TestASpreadsheetIsPointedToItsFlag(t *testing.T) {
	if _, err := Load([]string{"问题.XLSX"}, nil); err == nil || !strings.Contains(err.Error(), "--data") {
		t.Error(err)
	}
}

func TestAnInvisibleCharacterIsNamed(t *testing.T) {
	if _, err := Load([]string{"-"}, strings.NewReader("spec:\n\trules: []\n")); err == nil || !strings.Contains(err.Error(), "look for a tab") {
		t.Error(err)
	}
}

func TestEveryProblemIsReportedWithItsLine(t *testing.T) {
	broken := strings.NewReplacer("min: 1", "minimum: 1", "kind: EvalRun", "kind: EvalRnu", "revision: old}", "revision: old").Replace(template)
	_, err := Load([]string{"-"}, strings.NewReader(broken))
	for _, want := range []string{"-:1: yaml: line", `-:7: QualityGate "release": unknown field "spec.rules[0].minimum"`, `-:15: unknown kind "EvalRnu"`} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestAFieldThatTheSchemaTakesAndGoCannotHoldIsRefused(t *testing.T) {
	const setting = "pod.affinity={nodeAfinity: {}}"
	if err := pick(t).Override([]string{setting}); err == nil || !strings.Contains(err.Error(), "spec.pod.affinity.nodeAfinity cannot be read") {
		t.Errorf("got %v", err)
	}
}
