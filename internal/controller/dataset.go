package controller

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"ragauge.dev/ragauge/api/v1alpha1"
	cases "ragauge.dev/ragauge/internal/dataset"
	"ragauge.dev/ragauge/internal/source"
	"ragauge.dev/ragauge/internal/store"
)

// datasets reconciles EvalDatasets.
type datasets struct{ *operator }

func setupDatasets(mgr manager.Manager, o *operator) error {
	readers := handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, configMap client.Object) []reconcile.Request {
		return matching(ctx, o.client, &v1alpha1.EvalDatasetList{}, configMap.GetNamespace(), func(dataset *v1alpha1.EvalDataset) bool {
			return slices.ContainsFunc(dataset.Spec.Sources(), func(s *v1alpha1.Source) bool {
				return s.ConfigMap != nil && s.ConfigMap.Name == configMap.GetName()
			})
		})
	})
	return builder.ControllerManagedBy(mgr).For(&v1alpha1.EvalDataset{}).Owns(&batchv1.Job{}).
		WatchesMetadata(&corev1.ConfigMap{}, readers).
		WatchesRawSource(&o.wake.datasets).
		WithOptions(controller.Options{MaxConcurrentReconciles: 2}).
		Complete(datasets{o})
}

// Reconcile also sees deleted datasets, which the runs that wait for them must hear of.
func (r datasets) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	dataset, err := find[v1alpha1.EvalDataset](ctx, r.client, request.Namespace, request.Name)
	if err != nil {
		return reconcile.Result{}, err
	}
	if dataset == nil || dataset.DeletionTimestamp != nil {
		r.readings.byDataset.Delete(request.NamespacedName)
		r.wakeRuns(ctx, request.NamespacedName)
		return reconcile.Result{}, nil
	}
	now := time.Now()
	scope, err := r.scopes.of(ctx, dataset)
	if err != nil {
		return reconcile.Result{}, err
	}
	seen, err := r.observe(ctx, dataset, scope, now)
	if err != nil {
		return reconcile.Result{}, err
	}
	plan, err := r.act(ctx, dataset, scope, seen, now)
	if err != nil {
		return reconcile.Result{}, err
	}
	if r.readings.put(request.NamespacedName, plan.reading) {
		r.wakeRuns(ctx, request.NamespacedName)
	}

	after := dataset.DeepCopy()
	after.Status = datasetStatus(dataset, seen, plan, now)
	if written, err := r.patchStatus(ctx, after, &dataset.Status, &after.Status); !written {
		return reconcile.Result{}, err
	}
	r.announce(after, &dataset.Status.Observed, &after.Status.Observed)
	for _, job := range seen.jobs {
		if !slices.Contains(plan.keepJobs, job.Name) {
			err = errors.Join(err, r.remove(ctx, job.Job))
		}
	}
	if err != nil {
		return reconcile.Result{}, err
	}
	return reconcile.Result{RequeueAfter: plan.wakeAfter}, nil
}

func (r datasets) wakeRuns(ctx context.Context, key client.ObjectKey) {
	r.wake.runs.add(matching(ctx, r.client, &v1alpha1.EvalRunList{}, key.Namespace, func(run *v1alpha1.EvalRun) bool { return useDataset(run, key.Name) })...)
}

func (r datasets) observe(ctx context.Context, dataset *v1alpha1.EvalDataset, scope string, now time.Time) (seen *datasetView, err error) {
	seen = &datasetView{}
	if seen.fingerprint, seen.missingConfigMap, err = fingerprintOf(ctx, r.client, dataset); err != nil {
		return nil, err
	}
	// Jobs come before the store, so that one that has ended is never seen without its upload.
	var owned batchv1.JobList
	if err := r.ownedBy(ctx, dataset, &owned); err != nil {
		return nil, err
	}
	for i := range owned.Items {
		job, err := r.viewJob(ctx, &owned.Items[i], now)
		if err != nil {
			return nil, err
		}
		seen.jobs = append(seen.jobs, job)
	}
	// Bad data need not be read again until it is edited.
	last := r.readings.get(client.ObjectKeyFromObject(dataset))
	if last.fingerprint == seen.fingerprint && last.invalid {
		seen.failed = &obstacle{v1alpha1.ReasonInvalidData, last.failure}
	}
	if err := dataset.Unreadable(); err != nil {
		seen.failed = blocked(v1alpha1.ReasonInvalidSpec, "%v", err)
	}
	seen.stored, err = r.storedDataset(ctx, scope, dataset.Name)
	return seen, err
}

// act reads the sources or starts their Job, and returns the plan that follows from how that went.
func (r datasets) act(ctx context.Context, dataset *v1alpha1.EvalDataset, scope string, seen *datasetView, now time.Time) (plan *datasetPlan, err error) {
	switch plan = decideDataset(dataset, seen, now, r.Patience); {
	case plan.read:
		err = r.read(ctx, dataset, scope, seen)
	case plan.createJob != "":
		seen.failed, err = r.startFetch(ctx, dataset, plan.createJob)
	}
	if err != nil {
		return nil, err
	}
	if good := seen.lastGood(dataset); good != nil && dataset.Spec.Tier == v1alpha1.TierBlind {
		if err := r.Store.Scope(scope).MarkBlind(ctx, good.Summary.Digest); err != nil {
			return nil, fmt.Errorf("mark dataset %s as blind: %w", dataset.Name, err)
		}
	}
	return decideDataset(dataset, seen, now, r.Patience), nil
}

func (r datasets) startFetch(ctx context.Context, dataset *v1alpha1.EvalDataset, name string) (*obstacle, error) {
	job, err := r.Jobs.Fetch(dataset, name)
	if err != nil {
		return blocked(v1alpha1.ReasonInvalidData, "%v", err), nil
	}
	refusal, err := r.createJob(ctx, job)
	if refusal == "" {
		return nil, err
	}
	return blocked(v1alpha1.ReasonPodCannotStart, "the Job that reads the source was refused: %s", refusal), nil
}

// read stores inline and ConfigMap sources, and notes the outcome in the view. Its error is the API server's.
func (r datasets) read(ctx context.Context, dataset *v1alpha1.EvalDataset, scope string, seen *datasetView) error {
	var apiErr, storeErr error
	in, cleanup, badData := source.Open(ctx, &dataset.Spec, source.Env{ConfigMap: func(ctx context.Context, ref v1alpha1.ConfigMapSource) ([]byte, error) {
		var configMap corev1.ConfigMap
		if apiErr = r.live.Get(ctx, client.ObjectKey{Namespace: dataset.Namespace, Name: ref.Name}, &configMap); apiErr != nil {
			return nil, apiErr
		}
		return configMapValue(&configMap, ref.Key)
	}})
	defer cleanup()
	if apiErr != nil {
		return fmt.Errorf("read the ConfigMaps of dataset %s: %w", dataset.Name, apiErr)
	}
	if badData == nil {
		spec := &dataset.Spec
		upload := store.Upload{
			Name: dataset.Name, Version: spec.Version, Author: spec.Owner, Note: spec.ChangeNote, Origin: seen.fingerprint, Blind: spec.Tier == v1alpha1.TierBlind,
		}
		stored, err := r.Store.Scope(scope).PutDataset(ctx, upload, func(yield func(*cases.Case, []byte) error) (summary cases.Summary, _ error) {
			summary, badData = cases.ReadEncoded(in, func(c *cases.Case, encoded []byte) error {
				storeErr = yield(c, encoded)
				return storeErr
			})
			return summary, badData
		})
		if err == nil {
			seen.stored = &stored
			return nil
		}
		if badData == nil || storeErr != nil {
			seen.failed = storeObstacle(err)
			return ctx.Err()
		}
	}
	seen.failed = blocked(v1alpha1.ReasonInvalidData, "%v", badData)
	return nil
}

func configMapValue(configMap *corev1.ConfigMap, key string) ([]byte, error) {
	if text, ok := configMap.Data[key]; ok {
		return []byte(text), nil
	}
	if data, ok := configMap.BinaryData[key]; ok {
		return data, nil
	}
	return nil, fmt.Errorf("ConfigMap %q has no key %q; add it or correct the source", configMap.Name, key)
}
