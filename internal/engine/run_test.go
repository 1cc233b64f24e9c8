package engine_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"ragauge.dev/ragauge/api/v1alpha1"
	"ragauge.dev/ragauge/internal/engine"
	"ragauge.dev/ragauge/internal/llm"
	"ragauge.dev/ragauge/internal/testkit/standin"
)

func steady(metrics []v1alpha1.MetricResult) []v1alpha1.MetricResult {
	return slices.DeleteFunc(slices.Clone(metrics), func(m v1alpha1.MetricResult) bool { return strings.HasSuffix(m.Name, "_ms") })
}

func TestScoresDoNotDependOnWorkersAndASecondRunIsFree(t *testing.T) {
	w := newWorld(t, true, standin.Options{})
	w.badEvery.Store(5)
	set := w.dataset("support", 300, "")
	gate := withRules(v1alpha1.Rule{Metric: "hit@5", Min: new(0.7)})
	one := w.run(w.request("one", set, gate, withSample(100)))
	four := w.run(w.request("four", set, gate, withSample(100), func(r *engine.Request) { r.Spec.Workers = 4 }))

	w.expect(one, v1alpha1.VerdictPassed, v1alpha1.ReasonPassed)
	if diff := cmp.Diff(steady(one.Metrics), steady(four.Metrics)) + cmp.Diff(one.Cases, four.Cases); diff != "" {
		t.Error(diff)
	}
	if calls := int64(w.judge.Stats().Calls); one.Usage.JudgeCalls != calls || calls != 2*100 || one.Cases.Total <= 100 {
		t.Errorf("the judge saw %d calls; the first run counted %+v for %+v", calls, one.Usage, one.Cases)
	}
	if u := four.Usage; u.JudgeCalls != 0 || u.InputTokens != 0 || u.CachedCalls != one.Usage.JudgeCalls || u.SavedTokens != one.Usage.InputTokens+one.Usage.OutputTokens {
		t.Errorf("the second run's usage is %+v after %+v", u, one.Usage)
	}
}

func TestBudgetHoldsOverEightWorkersAndGoesOnWhenRaised(t *testing.T) {
	w := newWorld(t, true, standin.Options{Latency: 2 * time.Millisecond})
	const budget = 20000
	request := w.request("capped", w.dataset("support", 120, ""), func(r *engine.Request) {
		r.Spec.Workers, r.Spec.Budget = 8, &v1alpha1.Budget{MaxTokens: new(int64(budget))}
	})
	stopped := w.run(request)
	w.expect(stopped, v1alpha1.VerdictInconclusive, v1alpha1.ReasonBudgetReached)
	stats := w.judge.Stats()
	if used := stats.PromptTokens + stats.CompletionTokens; used > budget || used < budget/2 || stopped.Cases.Scored == 0 {
		t.Errorf("the judge billed %d of %d tokens for %+v", used, budget, stopped.Cases)
	}
	w.expect(w.start(request).Result(), v1alpha1.VerdictInconclusive, v1alpha1.ReasonBudgetReached)

	request.Spec.Budget = nil
	finished := w.run(request)
	w.expect(finished, v1alpha1.VerdictPassed, v1alpha1.ReasonPassed)
	if stats := w.judge.Stats(); stats.Repeats != 0 || stats.PeakConcurrency > 8 || finished.Cases.Scored != 120 {
		t.Errorf("%d calls were paid twice, %d were in flight, and the cases are %+v", stats.Repeats, stats.PeakConcurrency, finished.Cases)
	}
}

func TestUnderABudgetALostReplyCountsAtItsMost(t *testing.T) {
	w := newWorld(t, true, standin.Options{})
	attempt := w.start(w.request("lossy", w.dataset("support", 1, ""), func(r *engine.Request) {
		r.Spec.Budget = &v1alpha1.Budget{MaxTokens: new(int64(1000))}
	}))
	call := &llm.Call{Most: llm.Spend{InputTokens: 600}, Likely: llm.Spend{InputTokens: 100}}
	permit, err := attempt.Admit(t.Context(), engine.Claim{Worker: "w", Serial: 1, Judge: call})
	if err := errors.Join(err, attempt.Settle(t.Context(), engine.Receipt{Worker: "w", Serial: 1, Outcome: call.Lost()})); err != nil || !permit.Granted {
		t.Fatalf("%+v, %v", permit, err)
	}
	if permit, _ := attempt.Admit(t.Context(), engine.Claim{Worker: "w", Serial: 2, Judge: call}); permit.Granted {
		t.Error("a second call was let through, though the two could cost 1,200")
	}
	w.expect(w.ending(attempt), v1alpha1.VerdictInconclusive, v1alpha1.ReasonBudgetReached)
}

func TestDailyBudgetCoversAllRunsOfATemplateAcrossARestart(t *testing.T) {
	w := newWorld(t, true, standin.Options{})
	set := w.dataset("support", 30, "")
	const budget = 30000
	var reasons []string
	for _, model := range []string{"a", "b", "c", "d"} {
		reasons = append(reasons, w.run(w.request(model, set, func(r *engine.Request) {
			r.Template, r.DailyBudget, r.Spec.Judge.Name = "nightly", &v1alpha1.Budget{MaxTokens: new(int64(budget))}, model
		})).Reason)
		w.close()
		w.open()
	}
	stats := w.judge.Stats()
	if used := stats.PromptTokens + stats.CompletionTokens; used > budget || reasons[0] != v1alpha1.ReasonPassed || reasons[3] != v1alpha1.ReasonBudgetReached {
		t.Errorf("the judge billed %d of %d tokens, and the runs ended %v", used, budget, reasons)
	}
}

func TestRateLimitHoldsOverWorkers(t *testing.T) {
	w := newWorld(t, true, standin.Options{})
	started := time.Now()
	w.run(w.request("paced", w.dataset("support", 20, ""), func(r *engine.Request) { r.Spec.Workers, r.Spec.Judge.RequestsPerMinute = 4, 3000 }))
	if calls, allowed := w.judge.Stats().Calls, int(time.Since(started)/(20*time.Millisecond))+1; calls != 40 || calls > allowed {
		t.Errorf("the judge saw %d calls in a time that allows %d", calls, allowed)
	}
}

// relay is a link that, like a pod's, waits while there is no coordinator.
type relay struct {
	attempt atomic.Pointer[engine.Attempt]
	cut     atomic.Bool
}

func retry[T any](ctx context.Context, r *relay, call func(*engine.Attempt) (T, error)) (value T, err error) {
	for ctx.Err() == nil {
		if r.cut.Load() {
			return value, errors.New("killed")
		}
		if value, err = call(r.attempt.Load()); err == nil || errors.Is(err, engine.ErrOver) {
			return value, err
		}
		time.Sleep(5 * time.Millisecond)
	}
	return value, ctx.Err()
}

func (r *relay) Join(ctx context.Context) (engine.Assignment, error) {
	return r.attempt.Load().Join(ctx)
}

func (r *relay) Sync(ctx context.Context, report engine.Report) (engine.Batch, error) {
	return retry(ctx, r, func(a *engine.Attempt) (engine.Batch, error) {
		if len(report.Results) > 0 && len(report.Results)%2 == 0 { // as if the first reply had been lost
			if _, err := a.Sync(ctx, engine.Report{Worker: report.Worker, Results: report.Results, Holding: report.Holding}); err != nil {
				return engine.Batch{}, err
			}
		}
		return a.Sync(ctx, report)
	})
}

func (r *relay) Admit(ctx context.Context, claim engine.Claim) (engine.Permit, error) {
	return retry(ctx, r, func(a *engine.Attempt) (engine.Permit, error) { return a.Admit(ctx, claim) })
}

func (r *relay) Settle(ctx context.Context, receipt engine.Receipt) error {
	_, err := retry(ctx, r, func(a *engine.Attempt) (any, error) {
		return nil, errors.Join(a.Settle(ctx, receipt), a.Settle(ctx, receipt))
	})
	return err
}

func TestWorkersRideOutARestartAndRepeatedMessagesCountOnce(t *testing.T) {
	w := newWorld(t, true, standin.Options{})
	release := w.holdJudge(120)
	request := w.request("restarted", w.dataset("support", 150, ""), func(r *engine.Request) { r.Spec.Workers = 2 })
	link, left := new(relay), make(chan struct{})
	link.attempt.Store(w.start(request))
	go func() {
		defer close(left)
		w.work(t.Context(), link, 2)
	}()
	w.waitFor("some cases", func() bool { return link.attempt.Load().Result().Cases.Scored > 30 })
	w.close()
	release()
	w.open()
	link.attempt.Store(w.start(request))
	<-left

	ended, stats := w.ending(link.attempt.Load()), w.judge.Stats()
	w.expect(ended, v1alpha1.VerdictPassed, v1alpha1.ReasonPassed)
	if ended.Cases.Scored != 150 || stats.Calls != 300 || ended.Usage.JudgeCalls != 300 || w.asked.Load() != 150 || stats.PeakConcurrency > 8 {
		t.Errorf("cases %+v, usage %+v; the judge saw %d calls, %d at once, and the system %d", ended.Cases, ended.Usage, stats.Calls, stats.PeakConcurrency, w.asked.Load())
	}
}

func TestCasesOfAKilledWorkerGoToAnother(t *testing.T) {
	w := newWorld(t, true, standin.Options{})
	release := w.holdJudge(100)
	attempt := w.start(w.request("killed", w.dataset("support", 100, "")))
	link := new(relay)
	link.attempt.Store(attempt)
	life, kill := context.WithCancel(t.Context())
	go func() {
		w.waitFor("some cases", func() bool { return attempt.Result().Cases.Scored > 20 })
		link.cut.Store(true)
		kill()
		release()
	}()
	w.work(life, link, 1)
	w.work(t.Context(), attempt, 1)

	ended := w.ending(attempt)
	w.expect(ended, v1alpha1.VerdictPassed, v1alpha1.ReasonPassed)
	if again := w.judge.Stats().Calls - 200; ended.Cases.Scored != 100 || again > 8 || w.asked.Load() > 100+8 {
		t.Errorf("cases %+v; %d judge calls were made again, and the system was asked %d times", ended.Cases, again, w.asked.Load())
	}
}

func TestDroppingARunStopsItsSpendingAndKeepsItsCases(t *testing.T) {
	w := newWorld(t, false, standin.Options{})
	release := w.holdJudge(100)
	request := w.request("suspended", w.dataset("support", 200, ""))
	attempt := w.start(request)
	go func() {
		w.waitFor("some cases", func() bool { return attempt.Result().Cases.Scored > 20 })
		w.coordinator.Drop("ns", request.Attempt)
		release()
	}()
	w.work(t.Context(), attempt, 1)
	if dropped := w.ending(attempt); dropped.Phase.Ended() || w.judge.Stats().Calls >= 400 {
		t.Fatalf("the dropped run is %s after %d calls", dropped.Phase, w.judge.Stats().Calls)
	}
	if ended := w.run(request); ended.Cases.Scored != 200 || w.judge.Stats().Calls > 400+8 {
		t.Errorf("cases %+v after %d calls", ended.Cases, w.judge.Stats().Calls)
	}
}

func TestBrokenSetUpsEndInErrorAndNeverInScores(t *testing.T) {
	for name, test := range map[string]struct {
		cases  int
		change func(*engine.Request)
		reason string
		says   string
	}{
		"a path that matches nowhere": {3, func(r *engine.Request) { r.Spec.Target.HTTP.Response.RetrievedIDs = "$.hits[*]" }, v1alpha1.ReasonTargetMismatch, "$.hits"},
		"ids that match no label":     {30, func(r *engine.Request) { r.Spec.Target.HTTP.Response.RetrievedIDs = "$.texts[*]" }, v1alpha1.ReasonTargetMismatch, "label"},
		"a target that refuses":       {30, func(r *engine.Request) { r.Spec.Target.HTTP.URL = r.Spec.Judge.BaseURL + "/nothing" }, v1alpha1.ReasonTargetUnavailable, "404"},
		"a refused key":               {30, func(*engine.Request) {}, v1alpha1.ReasonJudgeUnavailable, "key"},
		"a metric with no inputs":     {30, func(r *engine.Request) { r.Spec.Metrics = []string{"context_recall"} }, v1alpha1.ReasonInvalidRun, "reference_answer"},
		"too few cases for the gate":  {30, withRules(v1alpha1.Rule{Metric: "hit@5", Min: new(0.5)}), v1alpha1.ReasonGateUnsatisfiable, "100"},
	} {
		t.Run(name, func(t *testing.T) {
			var judge standin.Options
			if test.reason == v1alpha1.ReasonJudgeUnavailable {
				judge.Key = "another-key"
			}
			w := newWorld(t, true, judge)
			ended := w.run(w.request("broken", w.dataset("support", test.cases, ""), test.change))
			w.expect(ended, v1alpha1.VerdictInconclusive, test.reason)
			if ended.Phase != v1alpha1.PhaseError || !strings.Contains(ended.Message, test.says) {
				t.Errorf("phase %s, message %q; want an Error that names %q", ended.Phase, ended.Message, test.says)
			}
			for _, m := range ended.Metrics {
				if m.Name == "hit@5" && m.Value != nil && *m.Value == 0 {
					t.Errorf("hit@5 is reported as 0")
				}
			}
		})
	}
}

func TestReplayScoresStoredAnswersWithoutAskingTheSystem(t *testing.T) {
	w := newWorld(t, false, standin.Options{})
	w.badEvery.Store(4)
	set := w.dataset("support", 40, "")
	w.run(w.request("first", set, withoutJudge))
	w.badEvery.Store(0)
	replayed := w.run(w.request("again", set, func(r *engine.Request) {
		r.Spec.Target = &v1alpha1.TargetSpec{Replay: &v1alpha1.ReplayTarget{Run: "first"}}
	}))
	if hit, faithful := replayed.Metrics[0], replayed.Metrics[1]; *hit.Value != 0.75 || *faithful.Value != 0.75 || w.asked.Load() != 40 {
		t.Errorf("%s %v and %s %v, after %d questions", hit.Name, *hit.Value, faithful.Name, *faithful.Value, w.asked.Load())
	}
}

func TestAttemptChangesWithWhatIsMeasuredAndNotWithLimits(t *testing.T) {
	spec := func(change func(*v1alpha1.RunSpec)) string {
		s := &v1alpha1.RunSpec{Judge: &v1alpha1.JudgeSpec{Model: v1alpha1.Model{Name: "a"}}}
		change(s)
		return engine.AttemptID("uid", s, "")
	}
	plain := spec(func(*v1alpha1.RunSpec) {})
	limited := spec(func(s *v1alpha1.RunSpec) {
		s.Workers, s.Suspend, s.Judge.Concurrency, s.Budget = 4, true, 2, &v1alpha1.Budget{MaxTokens: new(int64(1))}
	})
	if otherJudge := spec(func(s *v1alpha1.RunSpec) { s.Judge.Name = "b" }); limited != plain || otherJudge == plain {
		t.Errorf("plain %s, with limits %s, with another judge %s", plain, limited, otherJudge)
	}
}

func TestErasingARunningRunEndsIt(t *testing.T) {
	w := newWorld(t, true, standin.Options{})
	release := w.holdJudge(100)
	attempt := w.start(w.request("erased", w.dataset("support", 500, "")))
	go func() {
		defer release()
		w.waitFor("some cases", func() bool { return attempt.Result().Cases.Scored > 0 })
		if err := w.scope.EraseRun(t.Context(), "erased"); err != nil {
			t.Error(err)
		}
	}()
	w.work(t.Context(), attempt, 1)
	w.expect(w.ending(attempt), v1alpha1.VerdictInconclusive, v1alpha1.ReasonStoreUnavailable)
	if err := w.store.Health(); err != nil {
		t.Errorf("the store reads as unhealthy: %v", err)
	}
}
