// Package reporttest makes real runs, and drives a real browser, for the tests of reports and pages.
// The runs are judged by the stand-in, so they test plumbing and say nothing of any judge's quality.
package reporttest

import (
	"cmp"
	"net/http/httptest"
	"testing"

	"ragauge.dev/ragauge/api/v1alpha1"
	"ragauge.dev/ragauge/internal/dataset"
	"ragauge.dev/ragauge/internal/engine"
	"ragauge.dev/ragauge/internal/outbound"
	"ragauge.dev/ragauge/internal/result"
	"ragauge.dev/ragauge/internal/store"
	"ragauge.dev/ragauge/internal/testkit"
	"ragauge.dev/ragauge/internal/testkit/standin"
)

// Lab is a store with an engine and a stand-in judge.
type Lab struct {
	*store.Scope
	Store *store.Store
	// Judge is the stand-in.
	Judge *v1alpha1.JudgeSpec

	t           testing.TB
	coordinator *engine.Coordinator
}

// NewLab returns an empty lab that lasts as long as the test.
func NewLab(t testing.TB) *Lab {
	t.Helper()
	opened, err := store.Open(t.Context(), t.TempDir())
	testkit.Must(t, err)
	lab := &Lab{Scope: opened.Scope(store.Local), Store: opened, t: t, coordinator: engine.NewCoordinator(opened, engine.Options{})}
	lab.Judge = lab.NewJudge("stand-in", standin.Options{})
	t.Cleanup(func() {
		lab.coordinator.Close()
		testkit.Must(t, opened.Close())
	})
	return lab
}

// NewJudge starts another stand-in.
func (l *Lab) NewJudge(name string, options standin.Options) *v1alpha1.JudgeSpec {
	server := httptest.NewServer(standin.Handler(options))
	l.t.Cleanup(server.Close)
	return &v1alpha1.JudgeSpec{Model: v1alpha1.Model{BaseURL: server.URL + "/v1", Name: name, Price: &v1alpha1.Price{Input: 0.15, Output: 0.6}}}
}

// Run says what to run.
type Run struct {
	Name  string
	Cases []dataset.Case
	Spec  v1alpha1.RunSpec
	// Dataset is named support unless it has a name.
	Dataset result.Dataset
	// Rules make a gate named release.
	Rules []v1alpha1.Rule
}

// Evaluate stores the cases and runs them to a verdict.
func (l *Lab) Evaluate(run Run) v1alpha1.RunResult {
	l.t.Helper()
	ctx := l.t.Context()
	var lines []byte
	for i := range run.Cases {
		line, err := dataset.Encode(&run.Cases[i])
		testkit.Must(l.t, err)
		lines = append(append(lines, line...), '\n')
	}
	run.Dataset.Name = cmp.Or(run.Dataset.Name, "support")
	upload := store.Upload{Name: run.Dataset.Name, Version: run.Dataset.Version, Blind: run.Dataset.Tier == v1alpha1.TierBlind}
	stored, err := l.PutDataset(ctx, upload, func(yield func(*dataset.Case, []byte) error) (dataset.Summary, error) {
		return dataset.ReadEncoded(dataset.Input{Cases: []dataset.File{dataset.FileOf("cases.jsonl", lines)}}, yield)
	})
	testkit.Must(l.t, err)
	run.Dataset.Digest, run.Spec.DatasetRef = stored.Summary.Digest, &v1alpha1.Ref{Name: run.Dataset.Name}

	request := engine.Request{
		Scope: store.Local, Name: run.Name, Spec: run.Spec, Dataset: run.Dataset,
		Attempt: engine.AttemptID(run.Name, &run.Spec, run.Dataset.Digest),
	}
	if run.Rules != nil {
		request.Gate = &engine.Gate{Name: "release", Spec: v1alpha1.QualityGateSpec{MinCases: 20, Rules: run.Rules}}
	}
	attempt, err := l.coordinator.Start(ctx, request)
	testkit.Must(l.t, err)
	testkit.Must(l.t, engine.Work(ctx, attempt, outbound.LaptopKeys()))
	<-attempt.Done()
	return attempt.Result()
}
