package controller

import (
	"testing"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"ragauge.dev/ragauge/api/v1alpha1"
	cases "ragauge.dev/ragauge/internal/dataset"
	"ragauge.dev/ragauge/internal/remote"
	"ragauge.dev/ragauge/internal/store"
)

// upload does what the results API does for a fetch Job or a push.
func (c *cluster) upload(name, origin string, count int) {
	c.Helper()
	_, err := c.scope().PutDataset(c.Context(), store.Upload{Name: name, Origin: origin}, func(yield func(*cases.Case, []byte) error) (cases.Summary, error) {
		return cases.ReadEncoded(cases.Input{Cases: []cases.File{cases.FileOf("cases.jsonl", []byte(recorded(count, count)))}}, yield)
	})
	must(c, err)
}

func TestAConfigMapGivesVersionsAndMayBreak(t *testing.T) {
	c := newCluster(t)
	c.create("EvalDataset", "cases", `spec: {owner: search, source: {configMap: {name: cases, key: cases.jsonl}}}`)
	c.dataset("cases", v1alpha1.ReasonConfigMapNotFound)
	c.create("ConfigMap", "cases", `data: {other: ""}`)
	wantIn(t, condition(&c.dataset("cases", v1alpha1.ReasonInvalidData).Status.Observed, v1alpha1.ConditionStalled).Message, `no key "cases.jsonl"`)
	c.edit("ConfigMap", "cases", `data: {cases.jsonl: %q}`, recorded(30, 30))
	c.dataset("cases", v1alpha1.ReasonSnapshotReady)

	c.edit("ConfigMap", "cases", `data: {cases.jsonl: %q}`, recorded(32, 29))
	good := await(c, "cases", func(d *v1alpha1.EvalDataset) bool { return d.Status.Cases == 32 })
	if v := good.Status.Versions; len(v) != 2 || v[0].Added != 2 || v[0].Changed != 1 || v[0].Author != "search" {
		t.Errorf("versions: %+v", v)
	}

	c.edit("ConfigMap", "cases", `data: {cases.jsonl: %q}`, recorded(2, 2)+"{broken\n")
	broken := c.dataset("cases", v1alpha1.ReasonInvalidData)
	wantIn(t, condition(&broken.Status.Observed, v1alpha1.ConditionReady).Message, "cases.jsonl:3", "last good snapshot")
	if broken.Status.Digest != good.Status.Digest {
		t.Errorf("the digest became %q", broken.Status.Digest)
	}
	c.edit("EvalDataset", "cases", `spec: {tier: Blind}`)
	c.dataset("cases", v1alpha1.ReasonInvalidData)
	if snapshot, err := c.scope().Snapshot(t.Context(), good.Status.Digest); err != nil || !snapshot.Blind {
		t.Errorf("the snapshot is not blind: %v", err)
	}
}

func TestALostStoreIsReadAgainAndVerdictsStay(t *testing.T) {
	c := newCluster(t)
	c.create("EvalDataset", "cases", `spec: {source: {inline: %q}}`, recorded(40, 28))
	c.create("QualityGate", "release", floor, 0.8)
	c.create("EvalRun", "failed", gatedRun)
	c.work("failed")

	c.loseStore()
	c.edit("QualityGate", "release", floor, 0.6)
	c.create("EvalRun", "next", gatedRun)
	wantEnding(t, c.work("next"), v1alpha1.VerdictPassed, v1alpha1.ReasonPassed)
	wantEnding(t, c.run("failed", v1alpha1.PhaseCompleted, v1alpha1.ReasonRuleBroken), v1alpha1.VerdictFailed, v1alpha1.ReasonRuleBroken)
}

func TestAJobFetchesARemoteSource(t *testing.T) {
	c := newCluster(t)
	c.create("EvalDataset", "cases", `spec: {source: {http: {url: "http://files.invalid/one"}}}`)
	c.create("EvalRun", "search", `spec: {datasetRef: {name: cases}, suspend: true}`)
	dataset, job := c.dataset("cases", v1alpha1.ReasonFetching), &c.jobs(1)[0]
	if !metav1.IsControlledBy(job, dataset) {
		t.Errorf("the Job's owners are %v", job.OwnerReferences)
	}
	c.upload("cases", job.Name, 30)
	if ready := c.dataset("cases", v1alpha1.ReasonSnapshotReady); ready.Status.Cases != 30 || ready.Status.LastFetchTime == nil {
		t.Errorf("got %+v", ready.Status)
	}
	c.failJob(job, batchv1.JobReasonDeadlineExceeded, time.Now()) // how it ends after its upload does not matter
	c.jobs(0)

	c.edit("EvalDataset", "cases", `spec: {source: {http: {url: "http://files.invalid/two"}}}`)
	c.edit("EvalRun", "search", `spec: {suspend: false}`)
	c.run("search", v1alpha1.PhasePending, v1alpha1.ReasonDatasetReading)
	job = &c.jobs(1)[0]
	c.addPod(job, `{terminated: {exitCode: 2, message: "two: 404 Not Found"}}`)
	c.failJob(job, batchv1.JobReasonPodFailurePolicy, time.Now())
	c.restart()
	await(c, "search", func(r *v1alpha1.EvalRun) bool { return r.Status.Message == `EvalDataset "cases": two: 404 Not Found` })
	if broken := c.dataset("cases", v1alpha1.ReasonFetchFailed); broken.Status.Cases != 30 {
		t.Errorf("got %+v", broken.Status)
	}
}

func TestAFetchedFileWithABadLineIsInvalidAndIsFetchedAgain(t *testing.T) {
	c := newCluster(t)
	c.create("EvalDataset", "cases", `spec: {source: {http: {url: "http://files.invalid/one"}}}`)
	job := &c.jobs(1)[0]
	c.addPod(job, `{terminated: {exitCode: 4, message: "one:3: not JSON"}}`)
	c.failJob(job, batchv1.JobReasonPodFailurePolicy, time.Now().Add(-firstRefetch))
	c.restart()
	wantIn(t, condition(&c.dataset("cases", v1alpha1.ReasonInvalidData).Status.Observed, v1alpha1.ConditionReady).Message, "one:3")
	c.jobs(2)
}

func TestAPushedDatasetWaitsForItsCases(t *testing.T) {
	c := newCluster(t)
	c.create("EvalDataset", "cases", `spec: {source: {pushed: {}}}`)
	c.create("EvalRun", "search", plainRun)
	c.dataset("cases", v1alpha1.ReasonAwaitingPush)
	c.upload("cases", remote.OriginPush, 30)
	wantEnding(t, c.work("search"), v1alpha1.VerdictPassed, v1alpha1.ReasonPassed)

	c.edit("EvalDataset", "cases", `spec: {redact: {builtin: [email]}}`)
	c.create("EvalRun", "later", plainRun)
	wantIn(t, c.run("later", v1alpha1.PhasePending, v1alpha1.ReasonDatasetNotReady).Status.Message, "push them again")
}
