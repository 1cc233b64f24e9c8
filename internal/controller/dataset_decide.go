package controller

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"ragauge.dev/ragauge/api/v1alpha1"
	"ragauge.dev/ragauge/internal/jobs"
	"ragauge.dev/ragauge/internal/remote"
	"ragauge.dev/ragauge/internal/result"
	"ragauge.dev/ragauge/internal/source"
	"ragauge.dev/ragauge/internal/store"
)

const (
	shortestRefresh = 10 * time.Second
	// A failed fetch is tried again after firstRefetch, and then after twice as long each time.
	firstRefetch, longestRefetch = 30 * time.Second, time.Hour

	shownCategories, shownWarnings = 50, 20
)

// datasetView is everything that is decided on about a dataset.
type datasetView struct {
	fingerprint, missingConfigMap string
	// stored is nil when the store holds no dataset of this name.
	stored *store.Dataset
	jobs   []*jobView
	// failed is why reading this fingerprint in the operator, or creating its Job, has failed.
	failed *obstacle
}

// datasetPlan is a dataset's next status, and what to do for it.
type datasetPlan struct {
	state   state
	reading reading
	// read asks for the sources to be read in the operator, and createJob for a Job of that name.
	read      bool
	createJob string
	keepJobs  []string
	wakeAfter time.Duration
}

// current reports whether the stored snapshot was read from the sources as they are. A Job's name holds the fingerprint.
func (v *datasetView) current(dataset *v1alpha1.EvalDataset) bool {
	if v.stored != nil && dataset.Spec.Pushed() {
		return v.stored.Origin == remote.OriginPush
	}
	return v.stored != nil && strings.Contains(v.stored.Origin, v.fingerprint)
}

// lastGood is nil when what is stored came from an earlier dataset of the same name.
func (v *datasetView) lastGood(dataset *v1alpha1.EvalDataset) *store.Dataset {
	if v.current(dataset) || dataset.Status.Digest != "" {
		return v.stored
	}
	return nil
}

func decideDataset(dataset *v1alpha1.EvalDataset, seen *datasetView, now time.Time, patience time.Duration) *datasetPlan {
	plan := &datasetPlan{state: progressing(v1alpha1.ReasonFetching, "reading the source")}
	current := seen.current(dataset)
	if current {
		plan.state = ready(v1alpha1.ReasonSnapshotReady, "%d cases", seen.stored.Summary.Cases)
	}
	good := seen.lastGood(dataset)
	// Cases that were stored before a rule of redaction was added must reach no judge.
	usable := good != nil && good.Summary.Redact.Covers(dataset.Spec.Redact)
	switch {
	case dataset.Spec.Pushed() && !current:
		plan.state = progressing(v1alpha1.ReasonAwaitingPush, "the store has no pushed cases; send them with ragauge dataset push")
		usable = false
	case dataset.Spec.Pushed() && !usable:
		plan.state = progressing(v1alpha1.ReasonAwaitingPush, "the pushed cases were not redacted as spec.redact asks; push them again")
	case dataset.Spec.Pushed():
	case seen.missingConfigMap != "":
		plan.state = stalled(v1alpha1.ReasonConfigMapNotFound, "ConfigMap %q does not exist; create it or correct the source", seen.missingConfigMap)
	case source.NeedsJob(&dataset.Spec):
		plan.planFetch(dataset, seen, now, patience)
	default:
		plan.read = !current && seen.failed == nil
	}
	if seen.failed != nil {
		plan.state, plan.createJob = stalled(seen.failed.reason, "%s", seen.failed.message), ""
		if seen.failed.reason != v1alpha1.ReasonInvalidData {
			plan.wakeAfter = firstRefetch
		}
	}

	plan.reading = reading{fingerprint: seen.fingerprint, invalid: seen.failed != nil && seen.failed.reason == v1alpha1.ReasonInvalidData}
	broken := plan.state.ready == metav1.ConditionFalse
	if broken || plan.state.reason == v1alpha1.ReasonAwaitingPush {
		plan.reading.failure = plan.state.message
	}
	if usable && (current || broken) {
		plan.reading.snapshot = result.Dataset{
			Name: dataset.Name, Digest: good.Summary.Digest, Version: good.Versions[0].Version, Owner: dataset.Spec.Owner, Tier: dataset.Spec.Tier,
		}
	}
	if broken && good != nil {
		plan.state.message = clip(plan.state.message, maxMessageBytes-100) + " (the last good snapshot is kept)"
	}
	return plan
}

// planFetch keeps its state in Jobs. One round of them lasts until an upload, and its last failed Job stays as the
// record that the source is broken.
func (p *datasetPlan) planFetch(dataset *v1alpha1.EvalDataset, seen *datasetView, now time.Time, patience time.Duration) {
	var readAt time.Time
	if seen.stored != nil {
		readAt = seen.stored.ReadAt
	}
	round := fmt.Sprintf("%s-%s-", seen.fingerprint, hashOf(readAt.Unix(), readAt.Nanosecond())[:5])
	var active, failed *jobView
	tries := 0
	for _, job := range seen.jobs {
		_, suffix, ours := strings.Cut(job.Name, round)
		try, _ := strconv.Atoi(suffix)
		switch ended := ending(job.Job) != nil; {
		case !ours && !ended && seen.stored != nil && job.Name == seen.stored.Origin:
			p.keepJobs = append(p.keepJobs, job.Name) // it has uploaded, and is about to exit
		case ours && !ended:
			active = job
		case ours && try > tries:
			failed, tries = job, try
		}
	}

	var due time.Time
	interval := longestRefetch
	if dataset.Spec.RefreshInterval != nil {
		interval = max(dataset.Spec.RefreshInterval.Duration, shortestRefresh)
	}
	switch {
	case failed != nil:
		p.state, p.keepJobs = stalled(v1alpha1.ReasonFetchFailed, "%s", failed.failure()), append(p.keepJobs, failed.Name)
		if failed.lastExitCode == jobs.ExitInvalidData {
			p.state.reason = v1alpha1.ReasonInvalidData
		}
		due = ending(failed.Job).LastTransitionTime.Add(min(firstRefetch<<min(tries-1, 10), longestRefetch, interval))
	case seen.current(dataset) && dataset.Spec.RefreshInterval == nil:
		return
	case seen.current(dataset):
		due = readAt.Add(interval)
	}
	switch {
	case active != nil:
		p.watchFetch(active, now, patience)
	case now.Before(due):
		p.wakeAfter = due.Sub(now)
	default:
		p.createJob = jobs.Name(dataset.Name, round+strconv.Itoa(tries+1))
		p.keepJobs, p.wakeAfter = append(p.keepJobs, p.createJob), retryEvery
	}
}

func (p *datasetPlan) watchFetch(job *jobView, now time.Time, patience time.Duration) {
	p.keepJobs, p.wakeAfter = append(p.keepJobs, job.Name), retryEvery
	if job.trouble == "" {
		return
	}
	describe := progressing
	if p.state.ready == metav1.ConditionFalse || now.Sub(job.CreationTimestamp.Time) >= patience {
		describe = stalled
	}
	p.state = describe(v1alpha1.ReasonPodCannotStart, "the pod that reads the source cannot start: %s", job.trouble)
}

func datasetStatus(dataset *v1alpha1.EvalDataset, seen *datasetView, plan *datasetPlan, now time.Time) v1alpha1.EvalDatasetStatus {
	status := v1alpha1.EvalDatasetStatus{Observed: *dataset.Status.Observed.DeepCopy()}
	setState(&status.Observed, dataset.Generation, plan.state, now)
	good := seen.lastGood(dataset)
	if good == nil {
		return status
	}
	summary := &good.Summary
	status.Digest, status.Cases, status.Versions, status.Columns = summary.Digest, summary.Cases, good.Versions, summary.Columns
	status.Grades, status.Kinds, status.Categories = largest(summary.Grades), summary.Kinds, largest(summary.Categories)
	warnings := summary.Warnings[:min(len(summary.Warnings), shownWarnings)]
	if dataset.Spec.Tier == v1alpha1.TierBlind && len(warnings) > 0 {
		warnings = []string{"reading gave warnings, which are hidden because they may quote blind cases; ragauge dataset check shows them"}
	}
	for _, warning := range slices.Concat(warnings, summary.Advice(dataset.Spec.Tier, now)) {
		status.Warnings = append(status.Warnings, clip(warning, maxMessageBytes))
	}
	if source.NeedsJob(&dataset.Spec) {
		status.LastFetchTime = &metav1.Time{Time: good.ReadAt}
	}
	return status
}

func largest(counts map[string]int) map[string]int {
	names := slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) })
	kept := map[string]int{}
	for _, name := range names[:min(len(names), shownCategories)] {
		kept[clip(name, 128)] += counts[name]
	}
	return kept
}
