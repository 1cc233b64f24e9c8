package laptop

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"ragauge.dev/ragauge/api/v1alpha1"
	"ragauge.dev/ragauge/internal/dataset"
	"ragauge.dev/ragauge/internal/engine"
	"ragauge.dev/ragauge/internal/result"
	"ragauge.dev/ragauge/internal/store"
	"ragauge.dev/ragauge/internal/testkit"
	"ragauge.dev/ragauge/internal/testkit/demosearch"
	"ragauge.dev/ragauge/internal/testkit/standin"
)

// recorded makes cases of five passages of 100 words, an answer of 80 and a reference of 40.
func recorded(count int) dataset.Input {
	var words []string
	for _, document := range demosearch.SampleCorpus() {
		words = append(words, strings.FieldsFunc(document.Text, func(r rune) bool { return r < 'a' || r > 'z' })...)
	}
	random := rand.New(rand.NewPCG(1, 2))
	text := func(sentences int) string {
		var all strings.Builder
		for range sentences {
			start := random.IntN(len(words) - 20)
			fmt.Fprintf(&all, "A %s. ", strings.Join(words[start:start+19], " "))
		}
		return all.String()
	}
	var file bytes.Buffer
	for i := range count {
		_ = json.NewEncoder(&file).Encode(map[string]any{
			"case_id": i, "query": text(1), "answer": text(4), "reference_answer": text(2),
			"contexts": []string{text(5), text(5), text(5), text(5), text(5)},
		})
	}
	return dataset.Input{Cases: []dataset.File{dataset.FileOf("cases.jsonl", file.Bytes())}}
}

func judgedBy(url string) engine.Request {
	return engine.Request{Dataset: result.Dataset{Name: "data"}, Spec: v1alpha1.RunSpec{
		Metrics: []string{"faithfulness", "answer_relevancy", "context_recall"},
		Judge:   &v1alpha1.JudgeSpec{Model: v1alpha1.Model{BaseURL: url + "/v1", Name: "stand-in"}, Concurrency: 64},
	}}
}

// command does what `ragauge run` does.
func command(ctx context.Context, tb testing.TB, dir string, in dataset.Input, request engine.Request, progress func(v1alpha1.RunResult)) v1alpha1.RunResult {
	tb.Helper()
	check := func(err error) {
		tb.Helper()
		if err != nil {
			tb.Fatal(err)
		}
	}
	s, err := store.Open(ctx, dir)
	check(err)
	defer s.Close()
	stored, err := s.Scope(store.Local).PutDataset(ctx, store.Upload{Name: "data"},
		func(yield func(*dataset.Case, []byte) error) (dataset.Summary, error) {
			return dataset.ReadEncoded(in, yield)
		})
	check(err)
	request.Dataset.Digest = stored.Summary.Digest
	check(Identify(ctx, s, &request, false))
	ended, err := Run(ctx, s, request, progress)
	check(err)
	return ended
}

func TestTheSameCommandGoesOnAfterAnInterruptionAndThenStartsAnew(t *testing.T) {
	judge := standin.New(standin.Options{})
	held, release := testkit.HoldAfter(400, judge)
	server := httptest.NewServer(held)
	defer server.Close()
	defer release()
	dir, in, request := t.TempDir(), recorded(400), judgedBy(server.URL)

	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	stopped := command(ctx, t, dir, in, request, func(r v1alpha1.RunResult) {
		if r.Cases.Scored > 0 {
			interrupt()
			release()
		}
	})
	if stopped.Reason != v1alpha1.ReasonInterrupted || stopped.Verdict != v1alpha1.VerdictInconclusive || stopped.Cases.Scored == 0 {
		t.Fatalf("the interrupted run is %+v", stopped)
	}
	resumed := command(t.Context(), t, dir, in, request, func(v1alpha1.RunResult) {})
	if again := judge.Stats().Calls - 800; resumed.Provenance.Attempt != stopped.Provenance.Attempt || resumed.Cases.Scored != 400 || again > 64 {
		t.Errorf("%d calls were made again, and the resumed run is %+v", again, resumed)
	}
	if next := command(t.Context(), t, dir, in, request, func(v1alpha1.RunResult) {}); next.Provenance.Run != "run-2" || next.Usage.JudgeCalls != 0 {
		t.Errorf("the next run is %+v", next)
	}
}

func TestADryRunIsWithinAFifthOfTheRun(t *testing.T) {
	server := httptest.NewServer(standin.Handler(standin.Options{}))
	defer server.Close()
	in, request := recorded(50), judgedBy(server.URL)
	estimate, err := DryRun(&request, in)
	if err != nil {
		t.Fatal(err)
	}
	guessed, spent := estimate.Usage, command(t.Context(), t, t.TempDir(), in, request, func(v1alpha1.RunResult) {}).Usage
	ratio := float64(guessed.InputTokens+guessed.OutputTokens) / float64(spent.InputTokens+spent.OutputTokens)
	if guessed.JudgeCalls != spent.JudgeCalls || ratio < 0.8 || ratio > 1.2 {
		t.Errorf("estimated %+v, spent %+v", guessed, spent)
	}
}

// BenchmarkJudgedRun takes a judge from STANDIN_URL when it is set, which keeps the judge's own work out of a profile.
func BenchmarkJudgedRun(b *testing.B) {
	url := os.Getenv("STANDIN_URL")
	if url == "" {
		server := httptest.NewServer(standin.Handler(standin.Options{}))
		defer server.Close()
		url = server.URL
	}
	in := recorded(1000)
	for b.Loop() {
		command(b.Context(), b, b.TempDir(), in, judgedBy(url), func(v1alpha1.RunResult) {})
	}
}
