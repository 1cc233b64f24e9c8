package controller

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-logr/logr/funcr"
	authenticationv1 "k8s.io/api/authentication/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/yaml"

	"ragauge.dev/ragauge/api/v1alpha1"
	"ragauge.dev/ragauge/internal/engine"
	"ragauge.dev/ragauge/internal/jobs"
	"ragauge.dev/ragauge/internal/outbound"
	"ragauge.dev/ragauge/internal/server"
	"ragauge.dev/ragauge/internal/server/servertest"
	"ragauge.dev/ragauge/internal/store"
	"ragauge.dev/ragauge/internal/testkit"
)

func TestMain(m *testing.M) {
	defer servertest.Stop()
	m.Run()
}

var must = testkit.Must

// cluster is one namespace with an operator of its own, which has the generated rights and no others.
// There is no kubelet and no Job controller: tests do their work.
type cluster struct {
	*testing.T
	kube      *servertest.Kube
	namespace *corev1.Namespace
	options   Options
	dir       string
	watch     []string
	config    *rest.Config
	// beforeRequest, if set, sees each request of the operator's.
	beforeRequest func(*http.Request)
	// writes counts the operator's requests that are not reads.
	writes atomic.Int64
	// logs holds the operator's distinct lines, whose errors a failed test shows.
	logs sync.Map
	stop func()
}

func newCluster(t *testing.T, changes ...func(*cluster)) *cluster {
	t.Parallel()
	return newClusterAlone(t, changes...)
}

func newClusterAlone(t *testing.T, changes ...func(*cluster)) *cluster {
	c := &cluster{T: t, kube: servertest.Shared(t), dir: t.TempDir()}
	c.namespace = c.kube.Namespace(t)
	t.Cleanup(c.empty)
	c.watch = []string{c.namespace.Name}
	c.options = Options{
		Landmark: c.namespace.Name, MaxActiveRuns: 10, Patience: time.Hour,
		Jobs: jobs.Settings{Image: "ragauge:test", TokenPath: server.TokenPath}, AccountAnnotations: map[string]string{"ragauge.dev/ca": "one"},
	}
	for _, change := range changes {
		change(c)
	}
	text, err := os.ReadFile(filepath.Join(testkit.Root(t), "config", "rbac", "role.yaml"))
	must(t, err)
	role := parse[rbacv1.ClusterRole](t, string(text))
	token := c.kube.User(t, c.namespace.Name, "operator", role.Rules...)
	if c.watch == nil {
		role.Name = c.namespace.Name
		c.kube.Add(t, "", role, &rbacv1.ClusterRoleBinding{
			ObjectMeta: metav1.ObjectMeta{Name: role.Name}, RoleRef: rbacv1.RoleRef{Kind: "ClusterRole", Name: role.Name},
			Subjects: []rbacv1.Subject{{Kind: "ServiceAccount", Namespace: c.namespace.Name, Name: "operator"}},
		})
		token = c.kube.Token(t, c.namespace.Name, "operator", authenticationv1.TokenRequestSpec{})
	}
	c.config = rest.AnonymousClientConfig(c.kube.Config)
	c.config.BearerToken = token
	c.config.Wrap(func(next http.RoundTripper) http.RoundTripper { return watchedTransport{next, c} })
	t.Cleanup(func() {
		for line := range c.logs.Range {
			if t.Failed() && strings.Contains(line.(string), `"error"=`) {
				t.Log(line)
			}
		}
	})
	c.start()
	return c
}

// empty stands in for deleting the namespace, which this API server never finishes. An operator that watches every
// namespace would otherwise take up what earlier tests left.
func (c *cluster) empty() {
	for _, kind := range []client.Object{&v1alpha1.EvalSchedule{}, &v1alpha1.EvalRun{}, &v1alpha1.QualityGate{}, &v1alpha1.EvalDataset{}, &corev1.ServiceAccount{}} {
		must(c, c.kube.DeleteAllOf(context.Background(), kind, client.InNamespace(c.namespace.Name)))
	}
}

type watchedTransport struct {
	next    http.RoundTripper
	cluster *cluster
}

func (w watchedTransport) RoundTrip(r *http.Request) (*http.Response, error) {
	if r.Method != http.MethodGet {
		w.cluster.writes.Add(1)
	}
	if w.cluster.beforeRequest != nil {
		w.cluster.beforeRequest(r)
	}
	return w.next.RoundTrip(r)
}

func (c *cluster) start() {
	options, err := ManagerOptions(c.watch)
	must(c, err)
	options.Controller.SkipNameValidation = new(true)
	options.Logger = funcr.New(func(_, line string) {
		line, _, _ = strings.Cut(line, `"reconcileID"`)
		c.logs.Store(line, true)
	}, funcr.Options{})
	mgr, err := manager.New(c.config, options)
	must(c, err)
	opened, err := store.Open(c.Context(), c.dir)
	must(c, err)
	coordinator := engine.NewCoordinator(opened, engine.Options{Cluster: true})
	c.options.Store, c.options.Coordinator = opened, coordinator
	ctx, cancel := context.WithCancel(context.Background())
	must(c, Setup(ctx, mgr, c.options))
	ended := make(chan error)
	go func() { ended <- mgr.Start(ctx) }()
	c.stop = sync.OnceFunc(func() {
		cancel()
		must(c, <-ended)
		coordinator.Close()
		must(c, opened.Close())
	})
	c.Cleanup(c.stop)
	select {
	case <-mgr.Elected():
	case err := <-ended:
		go func() { ended <- nil }()
		c.Fatal(err)
	}
}

func (c *cluster) restart() {
	c.stop()
	c.start()
}

func (c *cluster) loseStore() {
	c.stop()
	c.dir = c.TempDir()
	c.start()
}

func (c *cluster) scopeID() string {
	c.Helper()
	id, err := c.options.Store.ScopeOf(c.Context(), c.namespace.Name, string(c.namespace.UID))
	must(c, err)
	return id
}

func (c *cluster) scope() *store.Scope { return c.options.Store.Scope(c.scopeID()) }

func parse[T any](t testing.TB, text string) *T {
	t.Helper()
	value := new(T)
	must(t, yaml.UnmarshalStrict([]byte(text), value))
	return value
}

var apiVersions = map[string]string{"Namespace": "v1", "ConfigMap": "v1", "Deployment": "apps/v1"}

func (c *cluster) object(kind, name string) *unstructured.Unstructured {
	object := &unstructured.Unstructured{}
	object.SetAPIVersion(v1alpha1.GroupVersion.String())
	if version, ok := apiVersions[kind]; ok {
		object.SetAPIVersion(version)
	}
	object.SetKind(kind)
	object.SetNamespace(c.namespace.Name)
	object.SetName(name)
	return object
}

// create takes the object's top-level fields, such as "spec: {…}".
func (c *cluster) create(kind, name, format string, args ...any) {
	c.Helper()
	object := c.object(kind, name)
	maps.Copy(object.Object, *parse[map[string]any](c, fmt.Sprintf(format, args...)))
	must(c, c.kube.Create(c.Context(), object, client.FieldValidation(metav1.FieldValidationStrict)))
}

func mergePatch(t testing.TB, format string, args ...any) client.Patch {
	t.Helper()
	data, err := yaml.YAMLToJSON(fmt.Appendf(nil, format, args...))
	must(t, err)
	return client.RawPatch(types.MergePatchType, data)
}

func (c *cluster) edit(kind, name, format string, args ...any) {
	c.Helper()
	must(c, c.kube.Patch(c.Context(), c.object(kind, name), mergePatch(c, format, args...)))
}

func (c *cluster) delete(kind, name string) {
	c.Helper()
	must(c, c.kube.Delete(c.Context(), c.object(kind, name)))
}

// eventually polls until check returns nil.
func (c *cluster) eventually(check func() error) {
	c.Helper()
	for deadline := time.Now().Add(45 * time.Second); ; time.Sleep(25 * time.Millisecond) {
		err := check()
		if err == nil {
			return
		}
		if time.Now().After(deadline) {
			c.Fatal(err)
		}
	}
}

// await returns an object once it passes a test.
func await[T any, P interface {
	*T
	client.Object
}](c *cluster, name string, passes func(P) bool) (object P) {
	c.Helper()
	c.eventually(func() (err error) {
		if object, err = find[T, P](c.Context(), c.kube, c.namespace.Name, name); err == nil && (object == nil || !passes(object)) {
			text, _ := yaml.Marshal(object)
			_, status, _ := strings.Cut(string(text), "\nstatus:")
			err = fmt.Errorf("%T %s did not get there; its status is:%s", object, name, status)
		}
		return err
	})
	return object
}

func says(object client.Object, observed *v1alpha1.Observed, reason string) bool {
	return observed.ObservedGeneration == object.GetGeneration() && condition(observed, v1alpha1.ConditionReady).Reason == reason
}

func (c *cluster) run(name string, phase v1alpha1.Phase, reason string) *v1alpha1.EvalRun {
	c.Helper()
	return await(c, name, func(r *v1alpha1.EvalRun) bool { return r.Status.Phase == phase && says(r, &r.Status.Observed, reason) })
}

func (c *cluster) starting(name string) *v1alpha1.EvalRun {
	c.Helper()
	return c.run(name, v1alpha1.PhasePending, v1alpha1.ReasonStarting)
}

func (c *cluster) dataset(name, reason string) *v1alpha1.EvalDataset {
	c.Helper()
	return await(c, name, func(d *v1alpha1.EvalDataset) bool { return says(d, &d.Status.Observed, reason) })
}

func (c *cluster) gate(name, reason string) *v1alpha1.QualityGate {
	c.Helper()
	return await(c, name, func(g *v1alpha1.QualityGate) bool { return says(g, &g.Status.Observed, reason) })
}

// work does what the pods of a run's Job would, and returns the run once it has ended.
func (c *cluster) work(name string) *v1alpha1.EvalRun {
	c.Helper()
	var attempt *engine.Attempt
	var id string
	await(c, name, func(r *v1alpha1.EvalRun) (ok bool) {
		id = r.Status.Provenance.Attempt
		attempt, ok = c.options.Coordinator.Attempt(c.scopeID(), id)
		return ok && r.Status.Attempt.Job != "" && r.Status.ObservedGeneration == r.Generation
	})
	must(c, engine.Work(c.Context(), attempt, outbound.PodKeys()))
	return await(c, name, func(r *v1alpha1.EvalRun) bool { return r.Status.Phase.Ended() && r.Status.Provenance.Attempt == id })
}

func (c *cluster) held(run *v1alpha1.EvalRun) bool {
	_, ok := c.options.Coordinator.Attempt(c.scopeID(), run.Status.Provenance.Attempt)
	return ok
}

// jobs waits until there are so many Jobs.
func (c *cluster) jobs(count int) []batchv1.Job {
	c.Helper()
	var list batchv1.JobList
	c.eventually(func() error {
		if err := c.kube.List(c.Context(), &list, client.InNamespace(c.namespace.Name)); err != nil || len(list.Items) == count {
			return err
		}
		return fmt.Errorf("there are %d Jobs, not %d", len(list.Items), count)
	})
	return list.Items
}

func (c *cluster) job(name string) *batchv1.Job {
	c.Helper()
	return await(c, name, func(*batchv1.Job) bool { return true })
}

// addPod gives a Job a pod whose container is in the given state.
func (c *cluster) addPod(job *batchv1.Job, state string) {
	c.Helper()
	pod := &corev1.Pod{ObjectMeta: *job.Spec.Template.ObjectMeta.DeepCopy(), Spec: job.Spec.Template.Spec}
	pod.GenerateName = job.Name + "-"
	pod.OwnerReferences = []metav1.OwnerReference{*metav1.NewControllerRef(job, batchv1.SchemeGroupVersion.WithKind("Job"))}
	c.kube.Add(c, job.Namespace, pod)
	must(c, c.kube.Status().Patch(c.Context(), pod, mergePatch(c, `status: {containerStatuses: [{name: ragauge, image: i, imageID: i, state: %s}]}`, state)))
}

func (c *cluster) failJob(job *batchv1.Job, reason string, at time.Time) {
	c.Helper()
	must(c, c.kube.Status().Patch(c.Context(), job, mergePatch(c, `status: {startTime: %q, conditions: [
		{type: FailureTarget, status: "True", reason: %[2]s, lastTransitionTime: %[1]q}, {type: Failed, status: "True", reason: %[2]s, lastTransitionTime: %[1]q}]}`,
		at.Format(time.RFC3339), reason)))
}

func (c *cluster) awaitEvent(about, reason string) {
	c.Helper()
	c.eventually(func() error {
		var list corev1.EventList
		must(c, c.kube.List(c.Context(), &list, client.InNamespace(c.namespace.Name)))
		if slices.ContainsFunc(list.Items, func(e corev1.Event) bool { return e.InvolvedObject.Name == about && e.Reason == reason }) {
			return nil
		}
		return fmt.Errorf("%s has no Event %s", about, reason)
	})
}

// recorded returns cases with recorded results, of which the first so many are hits.
func recorded(count, hits int) string {
	var text strings.Builder
	for i := range count {
		found := "other"
		if i < hits {
			found = fmt.Sprint("d", i)
		}
		fmt.Fprintf(&text, `{"case_id": "c%d", "query": "question %[1]d", "reference_ids": ["d%[1]d"], "retrieved_ids": [%q], "answer": "It is number %[1]d.", "contexts": ["It is number %[1]d."]}`+"\n", i, found)
	}
	return text.String()
}

func (c *cluster) createDataset(name string, count, hits int) {
	c.Helper()
	c.create("ConfigMap", name, `data: {cases.jsonl: %q}`, recorded(count, hits))
	c.create("EvalDataset", name, `spec: {source: {configMap: {name: %s, key: cases.jsonl}}}`, name)
}

func wantIn(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q lacks %q", text, part)
		}
	}
}
