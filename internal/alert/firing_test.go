package alert

import (
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"ragauge.dev/ragauge/api/v1alpha1"
)

var noon = time.Date(2027, 1, 2, 12, 0, 0, 0, time.UTC)

// world is one gate with one nightly schedule, all well until a test says otherwise.
type world struct {
	*snapshot
	gate     *v1alpha1.QualityGate
	schedule *v1alpha1.EvalSchedule
	state    *v1alpha1.ScheduleState
}

func newWorld(now time.Time) world {
	w := world{snapshot: &snapshot{now: now, gates: make([]v1alpha1.QualityGate, 1), schedules: make([]v1alpha1.EvalSchedule, 1)}}
	w.gate, w.schedule = &w.gates[0], &w.schedules[0]
	created := metav1.NewTime(now.Add(-100 * time.Hour))
	w.gate.ObjectMeta = metav1.ObjectMeta{Namespace: "search", Name: "production", CreationTimestamp: created}
	w.gate.Spec.Drift = &v1alpha1.DriftSpec{
		Rules: []v1alpha1.Rule{{Metric: "hit@5", MaxDrop: new(0.05)}}, StaleAfter: &metav1.Duration{Duration: 36 * time.Hour},
	}
	w.gate.Status.Schedules = []v1alpha1.ScheduleState{{Schedule: "nightly", Drift: v1alpha1.DriftStable}}
	w.state = &w.gate.Status.Schedules[0]
	w.schedule.ObjectMeta = metav1.ObjectMeta{Namespace: "search", Name: "nightly", CreationTimestamp: created}
	w.schedule.Spec.Schedule, w.schedule.Spec.RunTemplate.Spec.GateRef = "@daily", &v1alpha1.Ref{Name: "production"}
	w.scheduledRun("nightly-1", v1alpha1.VerdictPassed, v1alpha1.ReasonPassed)
	return w
}

func (w world) oneOffRun(name string, verdict v1alpha1.Verdict, reason string) {
	w.gate.Status.Latest = &v1alpha1.RunBrief{Run: name, Verdict: verdict, Reason: reason, Time: metav1.NewTime(w.now.Add(-10 * time.Hour))}
}

func (w world) scheduledRun(name string, verdict v1alpha1.Verdict, reason string) {
	w.oneOffRun(name, verdict, reason)
	w.state.Latest = w.gate.Status.Latest
	if verdict != v1alpha1.VerdictInconclusive {
		w.state.Conclusive = w.state.Latest
	}
}

func (w world) errs(reason string) {
	w.scheduledRun("nightly-2", v1alpha1.VerdictInconclusive, reason)
	w.schedule.Status.LastError = w.state.Latest
}

func (w world) drifts() {
	w.scheduledRun("nightly-2", v1alpha1.VerdictFailed, v1alpha1.ReasonDrifting)
	w.state.Drift, w.state.Message = v1alpha1.DriftDrifting, "hit@5 fell from 0.84 to 0.71"
	w.state.Since = new(metav1.NewTime(w.now.Add(-34 * time.Hour)))
}

func (w world) spends(day string, tokens int64) {
	w.schedule.Spec.DailyBudget = &v1alpha1.Budget{MaxTokens: new(int64(1000))}
	w.schedule.Status.Spent = &v1alpha1.DailySpend{Day: day, Tokens: tokens}
}

func TestWhatFires(t *testing.T) {
	const failed, inconclusive = v1alpha1.VerdictFailed, v1alpha1.VerdictInconclusive
	for name, test := range map[string]struct {
		change func(world)
		want   []string // alert/schedule
	}{
		"all is well":                       {func(world) {}, nil},
		"drift raises only the drift alert": {world.drifts, []string{"RagaugeDrift/nightly"}},
		"drift that also breaks a floor is one alert": {
			func(w world) { w.drifts(); w.state.Conclusive.Reason = v1alpha1.ReasonRuleBroken }, []string{"RagaugeDrift/nightly"},
		},
		"an outage does not end drift": {
			func(w world) { w.drifts(); w.scheduledRun("nightly-3", inconclusive, v1alpha1.ReasonTargetUnavailable) },
			[]string{"RagaugeDrift/nightly", "RagaugeTargetUnavailable/nightly"},
		},
		"a passing canary does not end drift": {
			func(w world) { w.drifts(); w.oneOffRun("canary", v1alpha1.VerdictPassed, v1alpha1.ReasonPassed) }, []string{"RagaugeDrift/nightly"},
		},
		"unconfirmed drift": {func(w world) { w.state.Drift = v1alpha1.DriftUnconfirmed }, []string{"RagaugeDriftUnconfirmed/nightly"}},
		"judge drift":       {func(w world) { w.state.JudgeDrifting = true }, []string{"RagaugeJudgeDrift/nightly"}},
		"judge drift found by a canary": {
			func(w world) {
				w.oneOffRun("canary", v1alpha1.VerdictPassed, v1alpha1.ReasonPassed)
				w.gate.Status.Latest.JudgeDrifting = true
			},
			[]string{"RagaugeJudgeDrift/(none)"},
		},
		"a scheduled run that breaks a rule alerts once": {
			func(w world) { w.scheduledRun("nightly-2", failed, v1alpha1.ReasonRuleBroken) }, []string{"RagaugeGateFailed/nightly"},
		},
		"a canary that breaks a rule": {func(w world) { w.oneOffRun("canary", failed, v1alpha1.ReasonRuleBroken) }, []string{"RagaugeGateFailed/(none)"}},
		"a judge with no credit": {
			func(w world) { w.oneOffRun("canary", inconclusive, v1alpha1.ReasonJudgeUnavailable) }, []string{"RagaugeJudgeUnavailable/(none)"},
		},
		"a lost baseline": {
			func(w world) { w.scheduledRun("nightly-2", inconclusive, v1alpha1.ReasonBaselineLost) }, []string{"RagaugeBaselineLost/nightly"},
		},
		"a missing dataset":                 {func(w world) { w.errs(v1alpha1.ReasonDatasetNotFound) }, []string{"RagaugeScheduleFailing/nightly"}},
		"a missing gate":                    {func(w world) { w.errs(v1alpha1.ReasonGateNotFound); w.gates = nil }, []string{"RagaugeScheduleFailing/nightly"}},
		"an error with an alert of its own": {func(w world) { w.errs(v1alpha1.ReasonJudgeUnavailable) }, []string{"RagaugeJudgeUnavailable/nightly"}},
		"the same with no gate":             {func(w world) { w.errs(v1alpha1.ReasonJudgeUnavailable); w.gates = nil }, []string{"RagaugeScheduleFailing/nightly"}},
		"an error before a suspension":      {func(w world) { w.errs(v1alpha1.ReasonDatasetNotFound); w.schedule.Spec.Suspend = true }, nil},
		"a schedule that cannot create runs": {
			func(w world) { w.schedule.Status.Conditions = []metav1.Condition{{Type: v1alpha1.ConditionStalled}} }, []string{"RagaugeScheduleFailing/nightly"},
		},
		"just inside staleAfter":       {func(w world) { w.now = w.now.Add(26 * time.Hour) }, nil},
		"just past staleAfter":         {func(w world) { w.now = w.now.Add(26*time.Hour + time.Second) }, []string{"RagaugeStale/nightly"}},
		"a schedule that never ran":    {func(w world) { w.gate.Status = v1alpha1.QualityGateStatus{} }, []string{"RagaugeStale/nightly"}},
		"a new schedule is given time": {func(w world) { w.state.Conclusive, w.schedule.CreationTimestamp.Time = nil, w.now }, nil},
		"a deleted schedule takes its drift along, and leaves the gate unwatched": {
			func(w world) { w.drifts(); w.schedules = nil }, []string{"RagaugeStale/"},
		},
		"a schedule of another namespace does not count": {func(w world) { w.schedule.Namespace = "other" }, []string{"RagaugeStale/"}},
		"spending under the mark":                        {func(w world) { w.spends("2027-01-02", 799) }, nil},
		"spending at the mark":                           {func(w world) { w.spends("2027-01-02", 800) }, []string{"RagaugeDailySpend/nightly"}},
		"yesterday's spending":                           {func(w world) { w.spends("2027-01-01", 1000) }, nil},
		"spending with no gate":                          {func(w world) { w.spends("2027-01-02", 900); w.gates = nil }, []string{"RagaugeDailySpend/nightly"}},
		"a full disk":                                    {func(w world) { w.storeErr = errors.New("the disk is full") }, []string{"RagaugeStoreUnavailable/"}},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(noon)
			test.change(w)
			var got []string
			for _, alert := range w.firing() {
				got = append(got, alert.name+"/"+alert.schedule)
			}
			slices.Sort(got)
			if diff := cmp.Diff(test.want, got); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestDriftAlertTellsTheWholeStory(t *testing.T) {
	w := newWorld(noon)
	w.drifts()
	w.state.Conclusive.Changed = "revision v41 to v42"
	w.state.Conclusive.TopCause = &v1alpha1.CauseCount{Cause: "not retrieved", Layer: "Retrieval", Cases: 31}
	w.gate.Spec.AlertLabels = map[string]string{"team": "search", "namespace": "payments", "severity": "none", "empty": ""}

	alert := w.firing()[0]
	want := "hit@5 fell from 0.84 to 0.71. Since 2027-01-01 02:00 UTC. Changed since the baseline: revision v41 to v42. " +
		"Top cause: not retrieved (Retrieval, 31 cases). To see why: ragauge report -n search " +
		`"$(kubectl get qualitygate production -n search -o jsonpath='{.status.schedules[?(@.schedule=="nightly")].conclusive.run}')"`
	if diff := cmp.Diff(want, alert.description); diff != "" {
		t.Error(diff)
	}
	if diff := cmp.Diff(map[string]string{"namespace": "search", "gate": "production", "schedule": "nightly", "team": "search"}, alert.labels()); diff != "" {
		t.Error(diff)
	}
}
