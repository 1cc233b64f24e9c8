// Package controller reconciles the four resources. Each reconciler observes, decides in a pure function, acts,
// and patches status once.
package controller

import (
	"context"
	"errors"
	"fmt"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/client-go/tools/events"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/config"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"ragauge.dev/ragauge/api/v1alpha1"
	"ragauge.dev/ragauge/internal/engine"
	"ragauge.dev/ragauge/internal/jobs"
	"ragauge.dev/ragauge/internal/remote"
	"ragauge.dev/ragauge/internal/store"
)

// ownerIndex finds Jobs, pods and runs by the UID of their controller.
const ownerIndex = "owner"

// Options are what the controllers need besides the manager.
type Options struct {
	Store       *store.Store
	Coordinator *engine.Coordinator
	Jobs        jobs.Settings
	// AccountAnnotations go on the viewer and editor accounts.
	AccountAnnotations map[string]string
	// ServiceMonitor is the NAMESPACE/NAME of the one that scrapes the operator, if any.
	ServiceMonitor string
	MaxActiveRuns  int
	// Patience is how long a run waits for something that is missing, or for a pod that cannot start.
	Patience  time.Duration
	Retention store.Retention
	// Landmark names a namespace that lasts as long as the cluster, so that its UID tells one cluster from another.
	Landmark string
}

// operator is what the reconcilers share.
type operator struct {
	Options
	client client.Client
	// live reads past the cache.
	live      client.Reader
	events    events.EventRecorder
	scopes    *scopes
	admission *admission
	readings  readings
	wake      struct{ runs, datasets, gates waker }
}

// ManagerOptions returns the scheme and the cache that the controllers expect. With no namespaces, all are watched.
func ManagerOptions(namespaces []string) (manager.Options, error) {
	scheme, err := remote.NewScheme()
	if err != nil {
		return manager.Options{}, err
	}
	ours := cache.ByObject{Label: labels.SelectorFromSet(labels.Set{jobs.LabelManagedBy: jobs.ManagedBy})}
	options := cache.Options{
		DefaultTransform: slim,
		ByObject:         map[client.Object]cache.ByObject{&batchv1.Job{}: ours, &corev1.Pod{}: ours, &corev1.ServiceAccount{}: ours},
	}
	if len(namespaces) > 0 {
		options.DefaultNamespaces = map[string]cache.Config{}
		for _, namespace := range namespaces {
			options.DefaultNamespaces[namespace] = cache.Config{}
		}
	}
	return manager.Options{
		Scheme: scheme, Cache: options,
		// The manager's own server would show every namespace's scores to anyone.
		Metrics:    metricsserver.Options{BindAddress: "0"},
		Client:     client.Options{FieldOwner: jobs.ManagedBy},
		Controller: config.Controller{ReconciliationTimeout: 2 * time.Minute},
	}, nil
}

// slim drops what the cache has no use for. kubectl's annotation holds a whole copy of an object, a ConfigMap's data included.
func slim(in any) (any, error) {
	switch object := in.(type) {
	case *metav1.PartialObjectMetadata:
		object.Annotations, object.Labels = nil, nil
	case *batchv1.Job:
		object.Spec = batchv1.JobSpec{}
	case *corev1.Pod:
		object.Spec = corev1.PodSpec{}
	}
	if object, err := meta.Accessor(in); err == nil && object.GetManagedFields() != nil {
		object.SetManagedFields(nil)
		delete(object.GetAnnotations(), corev1.LastAppliedConfigAnnotation)
	}
	return in, nil
}

// Setup adds the controllers and the housekeeping to a manager that was made with ManagerOptions.
func Setup(ctx context.Context, mgr manager.Manager, options Options) error {
	scopes, err := openScopes(ctx, options.Store, options.Landmark, mgr.GetAPIReader())
	if err != nil {
		return err
	}
	o := &operator{Options: options, client: mgr.GetClient(), live: mgr.GetAPIReader(), events: mgr.GetEventRecorder("ragauge"), scopes: scopes}
	o.admission = newAdmission(options.MaxActiveRuns, o.wake.runs.hurry)
	for _, kind := range []client.Object{&batchv1.Job{}, &corev1.Pod{}, &v1alpha1.EvalRun{}} {
		if err := mgr.GetFieldIndexer().IndexField(ctx, kind, ownerIndex, ownerUID); err != nil {
			return fmt.Errorf("index %T by owner (are the CRDs installed?): %w", kind, err)
		}
	}
	changes := newStoreChanges(o)
	options.Store.OnChange(changes.note)
	return errors.Join(
		setupDatasets(mgr, o), setupRuns(mgr, o), setupGates(mgr, o), setupSchedules(mgr, o), setupAccounts(mgr, o),
		mgr.Add(changes), mgr.Add(chore("look for deleted namespaces", sweepEvery, o.sweep)),
		mgr.Add(chore("expire old data", expireEvery, o.expire)), mgr.Add(chore("free memory", shrinkEvery, o.shrinker())),
		mgr.Add(chore("give Prometheus the CA", publishEvery, o.publishCA)),
	)
}

func ownerUID(object client.Object) []string {
	if owner := metav1.GetControllerOfNoCopy(object); owner != nil {
		return []string{string(owner.UID)}
	}
	return nil
}

// ownedBy lists the cached objects that another controls.
func (o *operator) ownedBy(ctx context.Context, owner client.Object, list client.ObjectList) error {
	return o.client.List(ctx, list, client.InNamespace(owner.GetNamespace()), client.MatchingFields{ownerIndex: string(owner.GetUID())})
}

// find reads an object, and returns nil for one that does not exist.
func find[T any, P interface {
	*T
	client.Object
}](ctx context.Context, reader client.Reader, namespace, name string) (P, error) {
	if !validName(name) {
		return nil, nil
	}
	object := P(new(T))
	if err := reader.Get(ctx, client.ObjectKey{Namespace: namespace, Name: name}, object); err != nil {
		return nil, client.IgnoreNotFound(err)
	}
	return object, nil
}

// validName reports whether an object could have a name. The client refuses to ask for one such as "team/search".
func validName(name string) bool { return len(validation.IsDNS1123Subdomain(name)) == 0 }
