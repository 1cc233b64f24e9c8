package engine_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"ragauge.dev/ragauge/api/v1alpha1"
	"ragauge.dev/ragauge/internal/dataset"
	"ragauge.dev/ragauge/internal/engine"
	"ragauge.dev/ragauge/internal/outbound"
	"ragauge.dev/ragauge/internal/result"
	"ragauge.dev/ragauge/internal/store"
	"ragauge.dev/ragauge/internal/testkit"
	"ragauge.dev/ragauge/internal/testkit/standin"
)

// world is a store, a coordinator, a stand-in judge and a system whose quality a test sets.
type world struct {
	*testing.T
	dir         string
	store       *store.Store
	scope       *store.Scope
	coordinator *engine.Coordinator
	options     engine.Options
	judge       *standin.Server
	judgeURL    string
	systemURL   string
	// badEvery makes every so-manieth case miss its passage and invent its answer; 0 makes none.
	badEvery, asked atomic.Int64
}

func newWorld(t *testing.T, cluster bool, judge standin.Options) *world {
	t.Parallel()
	w := &world{T: t, dir: t.TempDir(), options: engine.Options{Cluster: cluster}, judge: standin.New(judge)}
	judgeServer, system := httptest.NewServer(w.judge), httptest.NewServer(http.HandlerFunc(w.answer))
	w.judgeURL, w.systemURL = judgeServer.URL+"/v1", system.URL
	w.open()
	t.Cleanup(func() {
		w.close()
		judgeServer.Close()
		system.Close()
	})
	return w
}

func (w *world) open() {
	var err error
	if w.store, err = store.Open(w.Context(), w.dir); err != nil {
		w.Fatal(err)
	}
	w.scope, w.coordinator = w.store.Scope("ns"), engine.NewCoordinator(w.store, w.options)
}

func (w *world) close() {
	w.coordinator.Close()
	if err := w.store.Close(); err != nil {
		w.Error(err)
	}
}

// holdJudge makes later requests use a judge that answers so many calls, and the rest only once released.
func (w *world) holdJudge(calls int64) (release func()) {
	held, release := testkit.HoldAfter(calls, w.judge)
	server := httptest.NewServer(held)
	w.Cleanup(server.Close)
	w.Cleanup(release)
	w.judgeURL = server.URL + "/v1"
	return release
}

func fact(number int) string {
	return fmt.Sprintf("The ferry on route r%d leaves from pier p%d.", number, number)
}

func (w *world) answer(out http.ResponseWriter, r *http.Request) {
	w.asked.Add(1)
	var request struct{ Question string }
	var number int
	_ = json.NewDecoder(r.Body).Decode(&request)
	_, _ = fmt.Sscanf(request.Question, "Where does the ferry on route r%d", &number)
	id, answer := fmt.Sprint("d", number), fact(number)
	if every := w.badEvery.Load(); every > 0 && int64(number)%every == 0 {
		id, answer = "other", fmt.Sprintf("Bananas cost %d zloty whenever penguins juggle.", number)
	}
	_ = json.NewEncoder(out).Encode(map[string]any{"answer": answer, "ids": []string{id}, "texts": []string{fact(number)}})
}

func (w *world) dataset(name string, cases int, tier v1alpha1.Tier) result.Dataset {
	w.Helper()
	var file strings.Builder
	for i := range cases {
		fmt.Fprintf(&file, `{"case_id":"c%d","query":"Where does the ferry on route r%d leave from?","reference_ids":["d%d"],"category":"%s"}`+"\n",
			i, i, i, []string{"billing", "travel", "travel", "travel", "travel", "travel", "travel"}[i%7])
	}
	return w.put(name, file.String(), tier)
}

func (w *world) put(name, lines string, tier v1alpha1.Tier) result.Dataset {
	w.Helper()
	in := dataset.Input{Cases: []dataset.File{dataset.FileOf("cases.jsonl", []byte(lines))}}
	stored, err := w.scope.PutDataset(w.Context(), store.Upload{Name: name, Blind: tier == v1alpha1.TierBlind},
		func(yield func(*dataset.Case, []byte) error) (dataset.Summary, error) {
			return dataset.ReadEncoded(in, yield)
		})
	if err != nil {
		w.Fatal(err)
	}
	return result.Dataset{Name: name, Digest: stored.Summary.Digest, Tier: tier}
}

// request asks the system and judges faithfulness; options change it before it gets its attempt.
func (w *world) request(name string, set result.Dataset, options ...func(*engine.Request)) engine.Request {
	request := engine.Request{Scope: "ns", Name: name, Dataset: set, Spec: v1alpha1.RunSpec{
		Metrics: []string{"hit@5", "faithfulness"},
		Target: &v1alpha1.TargetSpec{HTTP: &v1alpha1.HTTPTarget{
			URL: w.systemURL, Body: &v1alpha1.JSON{Raw: []byte(`{"question":"{{query}}"}`)},
			Response: v1alpha1.ResponsePaths{Answer: "$.answer", RetrievedIDs: "$.ids[*]", Contexts: "$.texts[*]"},
		}},
		Judge: &v1alpha1.JudgeSpec{Model: v1alpha1.Model{BaseURL: w.judgeURL, Name: "stand-in"}, Concurrency: 8},
	}}
	for _, option := range options {
		option(&request)
	}
	request.Attempt = engine.AttemptID(name, &request.Spec, "")
	return request
}

func withoutJudge(r *engine.Request) { r.Spec.Judge, r.Spec.Metrics = nil, []string{"hit@5"} }

func withRules(rules ...v1alpha1.Rule) func(*engine.Request) {
	return func(r *engine.Request) {
		r.Gate = &engine.Gate{Name: "release", Spec: v1alpha1.QualityGateSpec{Rules: rules}}
	}
}

func withSample(size int) func(*engine.Request) {
	return func(r *engine.Request) { r.Spec.Sample = &v1alpha1.Sample{Size: size} }
}

func watching(metric string) func(*engine.Request) {
	return func(r *engine.Request) {
		r.Series, r.Template = "nightly", "nightly"
		r.Gate = &engine.Gate{Name: "production", Spec: v1alpha1.QualityGateSpec{
			Drift: &v1alpha1.DriftSpec{Rules: []v1alpha1.Rule{{Metric: metric, MaxDrop: new(0.05)}}},
		}}
	}
}

func (w *world) start(request engine.Request) *engine.Attempt {
	w.Helper()
	attempt, err := w.coordinator.Start(w.Context(), request)
	if err != nil {
		w.Fatal(err)
	}
	return attempt
}

func (w *world) run(request engine.Request) v1alpha1.RunResult {
	w.Helper()
	attempt := w.start(request)
	w.work(w.Context(), attempt, max(1, int(request.Spec.Workers)))
	return w.ending(attempt)
}

func (w *world) work(ctx context.Context, link engine.Link, workers int) {
	var group sync.WaitGroup
	for range workers {
		group.Go(func() {
			if err := engine.Work(ctx, link, outbound.LaptopKeys()); err != nil && ctx.Err() == nil {
				w.Errorf("worker: %v", err)
			}
		})
	}
	group.Wait()
}

func (w *world) ending(attempt *engine.Attempt) v1alpha1.RunResult {
	w.Helper()
	select {
	case <-attempt.Done():
	case <-time.After(time.Minute):
		w.Fatalf("the run did not end: %+v", attempt.Result())
	}
	return attempt.Result()
}

func (w *world) expect(got v1alpha1.RunResult, verdict v1alpha1.Verdict, reason string) {
	w.Helper()
	if got.Verdict != verdict || got.Reason != reason {
		w.Fatalf("%s is %s (%s: %s), want %s (%s)", got.Provenance.Run, got.Verdict, got.Reason, got.Message, verdict, reason)
	}
}

func (w *world) state(gate string) v1alpha1.GateState {
	w.Helper()
	state, err := w.scope.GateState(w.Context(), gate)
	if err != nil {
		w.Fatal(err)
	}
	return state
}

func (w *world) waitFor(what string, holds func() bool) {
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			w.Errorf("gave up waiting for %s", what)
			return
		}
	}
}
