package controller

import (
	"errors"
	"net/http/httptest"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"ragauge.dev/ragauge/api/v1alpha1"
	"ragauge.dev/ragauge/internal/testkit/standin"
)

const (
	plainRun = `spec: {datasetRef: {name: cases}, metrics: [hit@1]}`
	gatedRun = `spec: {datasetRef: {name: cases}, metrics: [hit@1], gateRef: {name: release}}`
	floor    = `spec: {minCases: 20, rules: [{metric: hit@1, min: %v}]}`
)

func impatient(c *cluster) { c.options.Patience = 2 * time.Second }

func wantEnding(t testing.TB, run *v1alpha1.EvalRun, verdict v1alpha1.Verdict, reason string) {
	t.Helper()
	s := &run.Status
	passed := verdict == v1alpha1.VerdictPassed
	isReady, isStalled := condition(&s.Observed, v1alpha1.ConditionReady), condition(&s.Observed, v1alpha1.ConditionStalled)
	if s.Verdict != verdict || s.Reason != reason || (isReady.Status == metav1.ConditionTrue) != passed ||
		(isStalled.Status == metav1.ConditionTrue) == passed || condition(&s.Observed, v1alpha1.ConditionReconciling).Type != "" {
		t.Fatalf("want %s, %s; got %s, %s: %s\n%+v", verdict, reason, s.Verdict, s.Reason, s.Message, s.Conditions)
	}
}

// This one watches every namespace, so it runs before the others start.
func TestARunPassesAndTheOperatorThenRests(t *testing.T) {
	c := newClusterAlone(t, func(c *cluster) { c.watch = nil })
	c.edit("Namespace", c.namespace.Name, `metadata: {labels: {pod-security.kubernetes.io/enforce: restricted}}`)
	c.create("EvalRun", "search", gatedRun)
	c.run("search", v1alpha1.PhasePending, v1alpha1.ReasonGateNotFound)
	c.create("QualityGate", "release", floor, 0.8)
	c.run("search", v1alpha1.PhasePending, v1alpha1.ReasonDatasetNotFound)
	c.createDataset("cases", 40, 36)

	run := c.starting("search")
	job := c.jobs(1)[0]
	if !metav1.IsControlledBy(&job, run) || job.Labels[v1alpha1.LabelAttempt] != run.Status.Provenance.Attempt {
		t.Errorf("the Job is not the attempt's: %+v", job.ObjectMeta)
	}
	c.addPod(&job, `{running: {}}`) // Pod Security must admit it
	run = c.work("search")
	wantEnding(t, run, v1alpha1.VerdictPassed, v1alpha1.ReasonPassed)
	if run.Status.Progress != "40/40" || *run.Status.Metrics[0].Value != 0.9 || len(run.Finalizers) > 0 {
		t.Errorf("got %+v", run.Status)
	}
	await(c, "release", func(g *v1alpha1.QualityGate) bool {
		return condition(&g.Status.Observed, v1alpha1.ConditionPassing).Status == metav1.ConditionTrue
	})
	c.awaitEvent("search", v1alpha1.ReasonPassed)
	c.dataset("cases", v1alpha1.ReasonSnapshotReady)
	await(c, v1alpha1.EditorAccount, func(*corev1.ServiceAccount) bool { return true })
	account := await(c, v1alpha1.ViewerAccount, func(a *corev1.ServiceAccount) bool { return a.Annotations["ragauge.dev/ca"] == "one" })

	c.stop()
	c.writes.Store(0)
	c.start()
	time.Sleep(1500 * time.Millisecond) // only waiting can show that nothing happens
	if writes := c.writes.Load(); writes > 0 {
		t.Errorf("a restarted operator with nothing to do made %d writes", writes)
	}

	must(t, c.kube.Delete(t.Context(), account))
	await(c, v1alpha1.ViewerAccount, func(a *corev1.ServiceAccount) bool { return a.UID != account.UID })
	c.options.AccountAnnotations = map[string]string{"ragauge.dev/ca": "two"}
	c.restart()
	await(c, v1alpha1.EditorAccount, func(a *corev1.ServiceAccount) bool { return a.Annotations["ragauge.dev/ca"] == "two" })
}

func TestEditingAGateDecidesAgainWithNoJob(t *testing.T) {
	c := newCluster(t)
	c.createDataset("cases", 40, 28)
	c.create("QualityGate", "release", floor, 0.8)
	c.create("EvalSchedule", "template", `spec: {runTemplate: {%s}}`, gatedRun)
	c.create("EvalRun", "search", `spec: {templateRef: {name: template}, revision: v1}`)
	failed := c.work("search")
	wantEnding(t, failed, v1alpha1.VerdictFailed, v1alpha1.ReasonRuleBroken)

	c.edit("EvalSchedule", "template", `spec: {runTemplate: {spec: {metrics: [mrr]}}}`)
	c.edit("QualityGate", "release", floor, 0.6)
	passed := c.run("search", v1alpha1.PhaseCompleted, v1alpha1.ReasonPassed)
	if passed.Status.Provenance.Attempt != failed.Status.Provenance.Attempt || passed.Status.Attempt.Jobs != 1 || passed.Status.Provenance.Revision != "v1" {
		t.Errorf("the run was made again: %+v", passed.Status)
	}
}

func TestAnEditOrARerunIsANewAttemptWithNoOldVerdict(t *testing.T) {
	c := newCluster(t)
	c.createDataset("cases", 30, 30)
	c.create("EvalRun", "search", plainRun)
	first := c.work("search")

	c.edit("EvalRun", "search", `metadata: {annotations: {ragauge.dev/rerun: again, ragauge.dev/rerun-from: %q}}`, first.Status.Provenance.Attempt)
	await(c, "search", func(r *v1alpha1.EvalRun) bool { return r.Status.Attempt.Keeps == first.Status.Provenance.Attempt })
	c.run("search", v1alpha1.PhaseCompleted, v1alpha1.ReasonPassed) // no case had failed, so no worker is needed

	c.edit("EvalRun", "search", `spec: {revision: v2}`)
	third := await(c, "search", func(r *v1alpha1.EvalRun) bool { return r.Status.ObservedGeneration == r.Generation })
	if s := third.Status; s.Verdict != "" || s.Metrics != nil || s.Attempt.Keeps != "" || s.Attempt.Number != 3 {
		t.Errorf("the new generation shows the old attempt: %+v", s)
	}
	c.jobs(1)
}

func TestARunWaitsForCasesThatCameWithIt(t *testing.T) {
	c := newCluster(t)
	c.createDataset("cases", 30, 30)
	c.dataset("cases", v1alpha1.ReasonSnapshotReady)
	c.edit("ConfigMap", "cases", `data: {cases.jsonl: %q}`, recorded(31, 31))
	c.create("EvalRun", "search", plainRun)
	edited := await(c, "cases", func(d *v1alpha1.EvalDataset) bool { return d.Status.Cases == 31 })
	if s := c.starting("search").Status; s.Provenance.DatasetDigest != edited.Status.Digest || s.Attempt.Number != 1 {
		t.Errorf("attempt %d took snapshot %s", s.Attempt.Number, s.Provenance.DatasetDigest)
	}

	// The run may also come first in the file.
	c.edit("ConfigMap", "cases", `data: {cases.jsonl: %q}`, recorded(32, 32))
	await(c, "search", func(r *v1alpha1.EvalRun) bool { return r.Status.Attempt.Number == 2 })
	done := c.work("search")
	if done.Status.Cases.Total != 32 {
		t.Errorf("the run scored %d cases", done.Status.Cases.Total)
	}

	c.edit("ConfigMap", "cases", `data: {cases.jsonl: "{\"query\": \"a\"}\n{broken\n"}`)
	c.create("EvalRun", "later", plainRun)
	wantIn(t, c.run("later", v1alpha1.PhasePending, v1alpha1.ReasonDatasetNotReady).Status.Message, "cases.jsonl:2")
	if again := c.run("search", v1alpha1.PhaseCompleted, v1alpha1.ReasonPassed); again.ResourceVersion != done.ResourceVersion {
		t.Errorf("a change of the dataset touched a finished run: %+v", again.Status)
	}
}

func TestWhatStaysMissingIsAnErrorUntilItAppears(t *testing.T) {
	c := newCluster(t, impatient)
	c.create("EvalRun", "search", plainRun)
	c.create("EvalRun", "templated", `spec: {templateRef: {name: no/such}}`)
	wantEnding(t, c.run("search", v1alpha1.PhaseError, v1alpha1.ReasonDatasetNotFound), v1alpha1.VerdictInconclusive, v1alpha1.ReasonDatasetNotFound)
	c.run("templated", v1alpha1.PhaseError, v1alpha1.ReasonTemplateNotFound)
	c.createDataset("cases", 30, 30)
	wantEnding(t, c.work("search"), v1alpha1.VerdictPassed, v1alpha1.ReasonPassed)
}

func TestAPodThatCannotStartSaysWhyAndEndsTheRun(t *testing.T) {
	c := newCluster(t, impatient)
	c.createDataset("cases", 30, 30)
	c.create("EvalRun", "secret", plainRun)
	c.create("EvalRun", "account", plainRun)
	c.addPod(c.job(c.starting("secret").Status.Attempt.Job), `{waiting: {reason: CreateContainerConfigError, message: 'secret "judge" not found'}}`)
	job := c.job(c.starting("account").Status.Attempt.Job)
	c.kube.Add(t, job.Namespace, &corev1.Event{
		ObjectMeta: metav1.ObjectMeta{Name: "refusal"}, InvolvedObject: corev1.ObjectReference{Kind: "Job", Namespace: job.Namespace, Name: job.Name, UID: job.UID},
		Type: corev1.EventTypeWarning, Reason: "FailedCreate", Message: `serviceaccount "reader" not found`,
	})
	wantIn(t, c.run("secret", v1alpha1.PhaseError, v1alpha1.ReasonPodCannotStart).Status.Message, `secret "judge" not found`)
	wantIn(t, c.run("account", v1alpha1.PhaseError, v1alpha1.ReasonPodCannotStart).Status.Message, `serviceaccount "reader" not found`)
	c.jobs(0)

	c.edit("EvalRun", "account", `spec: {pod: {labels: {"not a label": x}}}`)
	wantIn(t, c.run("account", v1alpha1.PhaseError, v1alpha1.ReasonPodCannotStart).Status.Message, "not a label")
	c.edit("EvalRun", "account", `spec: {pod: {labels: null, affinity: {nodeAffinity: [ssd]}}}`)
	wantIn(t, c.run("account", v1alpha1.PhaseError, v1alpha1.ReasonInvalidSpec).Status.Message, "spec.pod.affinity.nodeAffinity")
	c.edit("EvalRun", "account", `spec: {pod: {affinity: null, serviceAccountName: other}}`)
	wantEnding(t, c.work("account"), v1alpha1.VerdictPassed, v1alpha1.ReasonPassed)
}

func TestALostJobIsReplacedABoundedNumberOfTimes(t *testing.T) {
	c := newCluster(t)
	c.createDataset("cases", 30, 30)
	c.create("EvalRun", "search", plainRun)
	for n := 1; n <= maxLostJobs+1; n++ {
		job := c.job(await(c, "search", func(r *v1alpha1.EvalRun) bool { return r.Status.Attempt.Jobs == n }).Status.Attempt.Job)
		if n%2 == 1 {
			must(t, c.kube.Delete(t.Context(), job, client.PropagationPolicy(metav1.DeletePropagationBackground)))
			continue
		}
		c.failJob(job, batchv1.JobReasonBackoffLimitExceeded, time.Now())
	}
	run := c.run("search", v1alpha1.PhaseError, v1alpha1.ReasonJobFailed)
	wantIn(t, run.Status.Message, "gave up after 4 Jobs")
	c.eventually(func() error { return errorIf(c.held(run), "the coordinator still holds the attempt") })
}

func TestSuspendRestartAndDelete(t *testing.T) {
	c := newCluster(t)
	c.createDataset("cases", 30, 30)
	c.create("EvalRun", "search", plainRun)
	first := c.starting("search")

	c.edit("EvalRun", "search", `spec: {suspend: true}`)
	c.run("search", v1alpha1.PhaseSuspended, v1alpha1.ReasonSuspended)
	if c.jobs(0); c.held(first) {
		t.Error("a suspended run may still spend")
	}
	c.edit("EvalRun", "search", `spec: {suspend: false, workers: 3}`)
	c.starting("search")
	if job := c.jobs(1)[0]; *job.Spec.Parallelism != 3 {
		t.Errorf("the Job has %d pods", *job.Spec.Parallelism)
	}

	attempt, _ := c.options.Coordinator.Attempt(string(c.namespace.UID), first.Status.Provenance.Attempt)
	_, err := attempt.Join(t.Context())
	must(t, err)
	running := c.run("search", v1alpha1.PhaseRunning, v1alpha1.ReasonRunning)
	c.delete("EvalDataset", "cases") // the attempt has its snapshot
	c.restart()
	c.eventually(func() error { return errorIf(!c.held(first), "the attempt was not resumed") })
	if again := c.run("search", v1alpha1.PhaseRunning, v1alpha1.ReasonRunning); again.Status.Attempt != running.Status.Attempt || !again.Status.StartTime.Equal(running.Status.StartTime) {
		t.Errorf("a restart changed %+v to %+v", running.Status, again.Status)
	}

	c.delete("EvalRun", "search")
	c.eventually(func() error { return errorIf(c.held(first), "a deleted run may still spend") })
}

func errorIf(wrong bool, message string) error {
	if wrong {
		return errors.New(message)
	}
	return nil
}

func TestRaisingALimitGoesOnWithTheSameAttempt(t *testing.T) {
	c := newCluster(t)
	judge := httptest.NewServer(standin.Handler(standin.Options{}))
	defer judge.Close()
	c.createDataset("cases", 30, 30)
	c.create("EvalRun", "search", `spec: {datasetRef: {name: cases}, metrics: [faithfulness], judge: {baseURL: "%s/v1", model: m}, budget: {maxTokens: 8000}, deadline: 1ms}`, judge.URL)
	late := c.run("search", v1alpha1.PhaseError, v1alpha1.ReasonDeadlineExceeded)

	c.edit("EvalRun", "search", `spec: {deadline: 1h}`)
	wantEnding(t, c.work("search"), v1alpha1.VerdictInconclusive, v1alpha1.ReasonBudgetReached)

	c.edit("EvalRun", "search", `spec: {budget: {maxTokens: 10000000}}`)
	done := c.work("search")
	wantEnding(t, done, v1alpha1.VerdictPassed, v1alpha1.ReasonPassed)
	if done.Status.Provenance.Attempt != late.Status.Provenance.Attempt || done.Status.Cases.Scored != 30 {
		t.Errorf("got %+v", done.Status)
	}
}

func TestARolloutRunIsAdmittedBeforeAScheduledOne(t *testing.T) {
	c := newCluster(t, func(c *cluster) { c.options.MaxActiveRuns = 1 })
	c.createDataset("cases", 30, 30)
	c.create("EvalRun", "z-first", plainRun)
	c.starting("z-first")
	c.create("EvalSchedule", "nightly", `spec: {schedule: "@every 1s", runTemplate: {%s}}`, plainRun)
	scheduled := await(c, "nightly", func(s *v1alpha1.EvalSchedule) bool { return len(s.Status.Active) == 1 }).Status.Active[0]
	c.run(scheduled, v1alpha1.PhasePending, v1alpha1.ReasonQueued)
	c.create("EvalRun", "rollout", plainRun)
	if queued := c.run("rollout", v1alpha1.PhasePending, v1alpha1.ReasonQueued); queued.Status.StartTime != nil {
		t.Error("the deadline runs in the queue")
	}

	c.work("z-first")
	c.starting("rollout")
	c.run(scheduled, v1alpha1.PhasePending, v1alpha1.ReasonQueued)
	c.delete("EvalRun", "rollout")
	c.starting(scheduled)
}

func TestARunFollowsItsDeployment(t *testing.T) {
	c := newCluster(t)
	const image = `template: {metadata: {labels: {a: b}}, spec: {containers: [{name: app, image: "registry:5000/search:%s"}]}}`
	rollOut := func() {
		d := await(c, "search", func(*appsv1.Deployment) bool { return true })
		d.Status = appsv1.DeploymentStatus{ObservedGeneration: d.Generation, Replicas: 1, UpdatedReplicas: 1, ReadyReplicas: 1, AvailableReplicas: 1}
		must(t, c.kube.Status().Update(t.Context(), d))
	}
	c.createDataset("cases", 30, 30)
	c.create("Deployment", "search", `spec: {selector: {matchLabels: {a: b}}, `+image+`}`, "v1")
	const run = `spec: {datasetRef: {name: cases}, metrics: [hit@1], revision: %q, target: {workloadRef: {name: search}}}`
	for name, revision := range map[string]string{"any": "", "v1": "v1", "v2": "v2"} {
		c.create("EvalRun", name, run, revision)
	}
	c.run("any", v1alpha1.PhasePending, v1alpha1.ReasonRolloutInProgress)
	rollOut()
	wantIn(t, c.work("any").Status.Provenance.Revision, "v1+")
	c.work("v1")
	c.run("v2", v1alpha1.PhasePending, v1alpha1.ReasonRevisionMismatch)

	c.edit("Deployment", "search", `spec: {`+image+`}`, "v2")
	if waiting := c.run("any", v1alpha1.PhasePending, v1alpha1.ReasonRolloutInProgress); waiting.Status.Verdict != "" {
		t.Error("v1's verdict shows for v2")
	}
	rollOut()
	wantIn(t, c.work("any").Status.Provenance.Revision, "v2+")
	wantEnding(t, c.run("v1", v1alpha1.PhaseCompleted, v1alpha1.ReasonPassed), v1alpha1.VerdictPassed, v1alpha1.ReasonPassed)

	started := c.starting("v2")
	c.edit("Deployment", "search", `spec: {`+image+`}`, "v3")
	c.run("v2", v1alpha1.PhasePending, v1alpha1.ReasonRevisionMismatch)
	c.eventually(func() error { return errorIf(c.held(started), "v3's answers would count for v2") })
}
