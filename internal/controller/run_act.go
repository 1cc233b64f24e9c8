package controller

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"ragauge.dev/ragauge/api/v1alpha1"
	"ragauge.dev/ragauge/internal/jobs"
)

const (
	progressEvery = time.Second
	// retryEvery paces what no watch reports the end of: a full store, a stuck pod, a refusal by the API server.
	retryEvery = 5 * time.Second
)

// act carries out a plan, and completes its status with what came of that.
func (r *runs) act(ctx context.Context, run *v1alpha1.EvalRun, plan *runPlan, owned []batchv1.Job, now time.Time) error {
	queue := func() {
		plan.idle(v1alpha1.PhasePending, v1alpha1.ReasonQueued, fmt.Sprintf("waiting for a place: the operator admits %d runs at a time", r.MaxActiveRuns))
	}
	if plan.request == nil {
		return nil
	}
	if !plan.review && !r.admission.admit(run) {
		queue()
		return nil
	}
	held, err := r.start(ctx, run, plan)
	switch {
	case err != nil && (plan.review || ctx.Err() != nil):
		return fmt.Errorf("start attempt %s: %w", plan.request.Attempt, err)
	case err != nil:
		plan.block(run, storeObstacle(err), now, r.Patience)
		plan.wakeAfter = retryEvery
		return nil
	}

	status, result := plan.status, held.Result()
	if plan.verdictOnly && !result.Phase.Ended() {
		return nil
	}
	takeResult(status, &result)
	status.Provenance.DatasetDigest = cmp.Or(status.Provenance.DatasetDigest, plan.request.Dataset.Digest)
	if plan.review && !status.Phase.Ended() {
		if !r.admission.admit(run) {
			queue()
			return nil
		}
		status.StartTime, status.Attempt.LostJobs = nil, 0
	}
	if status.StartTime == nil {
		status.StartTime = &metav1.Time{Time: now}
	}
	status.Attempt.Joined = status.Attempt.Joined || held.Joined()
	if status.Phase.Ended() {
		return nil
	}
	halt, err := r.supervise(ctx, run, plan, owned, now)
	if halt != nil {
		held.Halt(halt.reason, halt.message)
		takeResult(status, new(held.Result()))
	}
	return err
}

// start asks the coordinator, unless the attempt in hand has just ended: on a full disk, only it knows how.
func (r *runs) start(ctx context.Context, run *v1alpha1.EvalRun, plan *runPlan) (*heldAttempt, error) {
	r.held.dropUnless(client.ObjectKeyFromObject(run), plan.request.Attempt)
	if held := r.held.get(run); held != nil && !plan.review && plan.status.Attempt.Terms == run.Status.Attempt.Terms && held.Result().Phase.Ended() {
		return held, nil
	}
	attempt, err := r.Coordinator.Start(ctx, *plan.request)
	if err != nil {
		return nil, err
	}
	return r.held.hold(run, plan.request, attempt), nil
}

func storeObstacle(err error) *obstacle {
	return blocked(v1alpha1.ReasonStoreUnavailable, "the operator's store cannot be written: %v", err)
}

// supervise keeps a Job at work for an attempt, and returns the reason to end the attempt, if there is one.
func (r *runs) supervise(ctx context.Context, run *v1alpha1.EvalRun, plan *runPlan, owned []batchv1.Job, now time.Time) (*obstacle, error) {
	status, spec := plan.status, &plan.request.Spec
	left := status.StartTime.Add(spec.DeadlineOrDefault()).Sub(now)
	if left <= 0 {
		return blocked(v1alpha1.ReasonDeadlineExceeded, "no verdict within the deadline of %v; raise spec.deadline to go on", spec.DeadlineOrDefault()), nil
	}
	job, err := r.currentJob(ctx, run, status.Attempt.Job, owned, now)
	if err != nil {
		return nil, err
	}
	next := decideJob(&status.Attempt, job, shapeOf(&r.Jobs, *spec), now)
	if next.halt != "" {
		return blocked(v1alpha1.ReasonJobFailed, "%s", next.halt), nil
	}
	if next.create {
		if next.trouble, err = r.replaceJob(ctx, run, plan, next.lost, left); err != nil {
			return nil, err
		}
	}

	plan.wakeAfter = progressEvery
	status.Phase, status.Reason, status.Message = v1alpha1.PhaseRunning, v1alpha1.ReasonRunning, "scoring cases"
	if !status.Attempt.Joined {
		status.Phase, status.Reason, status.Message = v1alpha1.PhasePending, v1alpha1.ReasonStarting, "waiting for the first worker"
	}
	if next.trouble != "" {
		status.Reason, status.Message = v1alpha1.ReasonPodCannotStart, "a worker pod cannot start: "+next.trouble
		status.BlockedSince = blockedSince(run, status, status.Reason, now)
		if now.Sub(status.BlockedSince.Time) >= r.Patience {
			return blocked(status.Reason, "%s; once that is fixed, use ragauge rerun", status.Message), nil
		}
	} else if err := r.Store.Health(); err != nil {
		full := storeObstacle(err)
		status.Reason, status.Message = full.reason, full.message
	}
	return nil, nil
}

func (r *runs) currentJob(ctx context.Context, run *v1alpha1.EvalRun, name string, owned []batchv1.Job, now time.Time) (*jobView, error) {
	if name == "" {
		return nil, nil
	}
	if i := slices.IndexFunc(owned, func(job batchv1.Job) bool { return job.Name == name }); i >= 0 {
		return r.viewJob(ctx, &owned[i], now)
	}
	// The cache may not have a new Job yet.
	job, err := find[batchv1.Job](ctx, r.live, run.Namespace, name)
	if job == nil {
		return nil, err
	}
	return r.viewJob(ctx, job, now)
}

// replaceJob creates the attempt's next Job. The one before it is deleted once the status names the new one.
func (r *runs) replaceJob(ctx context.Context, run *v1alpha1.EvalRun, plan *runPlan, lost string, left time.Duration) (refusal string, err error) {
	record, request := &plan.status.Attempt, plan.request
	if record.Job = ""; lost != "" {
		record.LostJobs++
	}
	name := jobs.Name(run.Name, fmt.Sprintf("%s-%d", request.Attempt[:10], record.Jobs+1))
	// The Job's own deadline only matters while the operator is away.
	job := r.Jobs.Worker(run, &request.Spec, name, request.Attempt, left+time.Minute)
	job.Annotations = map[string]string{annotationShape: shapeOf(&r.Jobs, request.Spec)}
	if refusal, err = r.createJob(ctx, job); refusal == "" && err == nil {
		record.Job, record.Jobs = name, record.Jobs+1
	}
	plan.lostJob = lost
	return refusal, err
}
