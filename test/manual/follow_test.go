package manual_test

import (
	"context"
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"mvdan.cc/sh/v3/interp"

	"ragauge.dev/ragauge/internal/testkit"
	"ragauge.dev/ragauge/internal/testkit/standin"
	"ragauge.dev/ragauge/test/manual"
)

// firstSteps are followed in this order, each on what the one before has left.
var firstSteps = []string{"README.md", "docs/tutorial.md", "docs/troubleshooting.md"}

func TestTheFirstStepsCanBeFollowed(t *testing.T) {
	r := manual.NewReader(t)
	for _, path := range firstSteps {
		r.Follow(manual.Read(t, path).In(manual.Laptop)...)
	}
}

func TestTheGuidesCanBeFollowed(t *testing.T) {
	desk := manual.NewDesk(t, func(handler http.Handler) string { return serve(t, handler) })
	desk.Move("./hack/simulate", "./hack/simulate -effort 0.001")
	for _, p := range manual.Pages(t) {
		blocks := p.In(manual.Laptop)
		if len(blocks) == 0 || p.Path == agreementPage || p.Path == "docs/tutorial.md" {
			continue
		}
		t.Run(p.Path, func(t *testing.T) {
			switch {
			case p.Path == "docs/reference/cli.md":
				for _, b := range blocks {
					t.Run(filepath.Base(b.Place), func(t *testing.T) { desk.TryExamples(t, b) })
				}
			case p.Path == "docs/rollouts/github-actions.md":
				r := desk.Copy(t)
				r.Run("mkdir eval && cp gate.yaml eval && { cat eval.yaml; echo '  gateRef: {name: release}'; } > eval/eval.yaml")
				r.Follow(blocks...)
			case !slices.Contains(firstSteps, p.Path):
				desk.Copy(t).Follow(blocks...)
			}
			runFiles(t, desk, blocks)
		})
	}
}

func TestTheSampleMetricIsRealCode(t *testing.T) {
	squeeze := func(code string) string { return strings.Join(strings.Fields(code), " ") }
	sample := manual.Find(t, "docs/extending.md", "Definition:").Take(t)
	if !strings.Contains(squeeze(string(readFile(t, "internal/metric/context.go"))), squeeze(sample)) {
		t.Errorf("internal/metric/context.go no longer holds:\n%s", sample)
	}
}

const agreementPage = "docs/judge-agreement.md"

// The page's two model servers and ragas are stood in for, so this shows that the study runs, and nothing of its figures.
func TestTheStudyOfJudgesCanBeFollowed(t *testing.T) {
	dir := t.TempDir()
	script := manual.Find(t, agreementPage, "./hack/agreement").Take(t,
		"./hack/agreement --data", "./hack/agreement --cache "+dir+" --nli-url "+serve(t, otherServers(""))+" --data",
		"http://127.0.0.1:8080", serve(t, standin.Handler(standin.Options{})),
		"ragas.json", filepath.Join(dir, "ragas.json"))
	r := manual.NewReader(t, "DATA="+testkit.SharedData(t))
	nothing := func(context.Context, []string) error { return nil }
	r.Instead = map[string]interp.ExecHandlerFunc{"llama-server": nothing, "pip": nothing, "python": func(ctx context.Context, args []string) error {
		if !strings.HasSuffix(args[1], "ragas_scores.py") {
			return nil
		}
		return passEveryCase(json.NewDecoder(interp.HandlerCtx(ctx).Stdin), args[2])
	}}
	if output := r.Run(script); !strings.Contains(output, "Only Ragauge agreed with people on") {
		t.Errorf("the study ends with no comparison:\n%s", output)
	}
}

func passEveryCase(cases *json.Decoder, path string) error {
	scores := map[string]int{}
	for cases.More() {
		var c struct {
			ID string `json:"case_id"`
		}
		if err := cases.Decode(&c); err != nil {
			return err
		}
		scores[c.ID] = 1
	}
	data, _ := json.Marshal(scores) // a map of numbers always encodes
	return os.WriteFile(path, data, 0o600)
}
