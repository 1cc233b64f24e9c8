package controller

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"ragauge.dev/ragauge/api/v1alpha1"
	"ragauge.dev/ragauge/internal/result"
)

// runView is everything that is decided on about a run. What does not exist is nil.
type runView struct {
	// spec has its template resolved and its revision filled in.
	spec *v1alpha1.RunSpec
	// unreadable says why there is no spec, where the run or its schedule has a field that does not decode.
	unreadable *obstacle
	// schedule is the run's template, or the schedule that made it.
	schedule *v1alpha1.EvalSchedule
	gate     *v1alpha1.QualityGate
	workload *workload
	// latestDigest is that of the dataset's snapshot, as far as the operator knows without asking.
	latestDigest string

	// The rest is not looked at for a run whose ending stands.
	scope string
	// recorded says that the store holds the attempt in the run's status, and joined that one of its workers has called.
	recorded, joined bool
	// ended is the store's record, for a run whose ending is reviewed.
	ended *result.Run
	// dataset is not looked at either once the attempt is under way.
	dataset *reading
}

// scheduleOf returns the reference to the schedule whose own run this is, or nil.
func scheduleOf(run *v1alpha1.EvalRun) *metav1.OwnerReference {
	owner := metav1.GetControllerOfNoCopy(run)
	if owner == nil || owner.Kind != "EvalSchedule" || owner.APIVersion != v1alpha1.GroupVersion.String() || run.Spec.TemplateRef != nil {
		return nil
	}
	return owner
}

// scheduleName names the run's template or the schedule that made it; "" for neither.
func scheduleName(run *v1alpha1.EvalRun) string {
	if owner := scheduleOf(run); owner != nil {
		return owner.Name
	}
	return cmp.Or(run.Spec.TemplateRef, &v1alpha1.Ref{}).Name
}

func (r *runs) observe(ctx context.Context, run *v1alpha1.EvalRun) (*runView, error) {
	seen := &runView{}
	if err := r.resolve(ctx, run, seen); err != nil {
		return nil, err
	}
	course := courseOf(run, seen)
	if seen.spec == nil || course == courseRest || course == courseAwaitGate {
		return seen, nil
	}
	var err error
	if seen.scope, err = r.scopes.of(ctx, run); err != nil {
		return nil, err
	}
	if course == courseGoOn || course == courseReview {
		if err := r.observeAttempt(ctx, run, seen); err != nil {
			return nil, err
		}
	}
	if course != courseReview && !seen.underWay() {
		seen.dataset, err = r.currentReading(ctx, seen.scope, run.Namespace, seen.spec.DatasetRef.Name)
	}
	return seen, err
}

func (v *runView) underWay() bool { return v.recorded && v.joined }

// resolve follows the run's references.
func (r *runs) resolve(ctx context.Context, run *v1alpha1.EvalRun, seen *runView) (err error) {
	if run.Faults != nil {
		seen.unreadable = blocked(v1alpha1.ReasonInvalidSpec, "%v", run.Unreadable())
		return nil
	}
	spec := run.Spec.RunSpec
	if ref := run.Spec.TemplateRef; ref != nil {
		// An edit of the template may have come in the same apply as the run.
		reader := client.Reader(r.client)
		if run.Status.ObservedGeneration != run.Generation {
			reader = r.live
		}
		if seen.schedule, err = find[v1alpha1.EvalSchedule](ctx, reader, run.Namespace, ref.Name); seen.schedule == nil {
			return err
		}
		spec = seen.schedule.Spec.RunTemplate.Spec
		spec.Revision, spec.Suspend = cmp.Or(run.Spec.Revision, spec.Revision), run.Spec.Suspend || spec.Suspend
	} else if owner := scheduleOf(run); owner != nil {
		if seen.schedule, err = find[v1alpha1.EvalSchedule](ctx, r.client, run.Namespace, owner.Name); err != nil {
			return err
		}
		if seen.schedule != nil && seen.schedule.UID != owner.UID {
			seen.schedule = nil
		}
	}
	if s := seen.schedule; s != nil && s.Faults != nil {
		seen.unreadable = blocked(v1alpha1.ReasonInvalidSpec, "EvalSchedule %q: %v", s.Name, s.Unreadable())
		return nil
	}
	seen.spec = &spec
	seen.latestDigest = r.readings.get(client.ObjectKey{Namespace: run.Namespace, Name: spec.DatasetRef.Name}).snapshot.Digest
	if spec.GateRef != nil {
		if seen.gate, err = find[v1alpha1.QualityGate](ctx, r.client, run.Namespace, spec.GateRef.Name); err != nil {
			return err
		}
	}
	if ref := workloadRef(&spec); ref != nil {
		deployment, err := find[appsv1.Deployment](ctx, r.live, run.Namespace, ref.Name)
		if deployment == nil {
			return err
		}
		seen.workload = readWorkload(deployment)
		spec.Revision = cmp.Or(spec.Revision, seen.workload.revision(spec.Target))
	}
	return nil
}

func workloadRef(spec *v1alpha1.RunSpec) *v1alpha1.Ref {
	if spec.Target == nil {
		return nil
	}
	return spec.Target.WorkloadRef
}

func (r *runs) observeAttempt(ctx context.Context, run *v1alpha1.EvalRun, seen *runView) error {
	id := run.Status.Provenance.Attempt
	seen.joined = run.Status.Attempt.Joined
	if held := r.held.get(run); held != nil && held.id == id && !run.Status.Phase.Ended() {
		seen.recorded, seen.joined = true, seen.joined || held.Joined()
		return nil
	}
	if id == "" {
		return nil
	}
	record, err := r.Store.Scope(seen.scope).Run(ctx, id)
	if errors.Is(err, result.ErrNotFound) {
		return nil
	}
	if err != nil {
		return fmt.Errorf("read attempt %s from the store: %w", id, err)
	}
	seen.recorded, seen.ended = true, &record
	return nil
}
