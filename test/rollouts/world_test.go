// Package rollouts holds the samples in config/rollouts to each tool's contract, against the real controllers and API server.
package rollouts

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"ragauge.dev/ragauge/api/v1alpha1"
	"ragauge.dev/ragauge/internal/cli"
	"ragauge.dev/ragauge/internal/controller"
	"ragauge.dev/ragauge/internal/engine"
	"ragauge.dev/ragauge/internal/jobs"
	"ragauge.dev/ragauge/internal/outbound"
	"ragauge.dev/ragauge/internal/server"
	"ragauge.dev/ragauge/internal/server/servertest"
	"ragauge.dev/ragauge/internal/testkit"
)

var must = testkit.Must

func TestMain(m *testing.M) {
	if filepath.Base(os.Args[0]) == "ragauge" {
		os.Exit(cli.Main(os.Args, os.Stdin, os.Stdout, os.Stderr))
	}
	defer servertest.Stop()
	m.Run()
}

func samplePath(t *testing.T, name string) string {
	return filepath.Join(testkit.Root(t), "config", "rollouts", name)
}

// sample reads a file's objects, after replacing pairs of old and new text.
func sample(t *testing.T, name string, replace ...string) []*unstructured.Unstructured {
	t.Helper()
	text, err := os.ReadFile(samplePath(t, name))
	must(t, err)
	return parse(t, []byte(strings.NewReplacer(replace...).Replace(string(text))))
}

func parse(t *testing.T, text []byte) (objects []*unstructured.Unstructured) {
	t.Helper()
	for decoder := yaml.NewYAMLToJSONDecoder(bytes.NewReader(text)); ; {
		object := &unstructured.Unstructured{}
		err := decoder.Decode(&object.Object)
		if errors.Is(err, io.EOF) {
			return objects
		}
		must(t, err)
		objects = append(objects, object)
	}
}

// read fills a value from an object, and fails on a field that the value lacks if strict.
func read[T any](t *testing.T, object map[string]any, strict bool) (value T) {
	t.Helper()
	must(t, runtime.DefaultUnstructuredConverter.FromUnstructuredWithValidation(object, &value, strict))
	return value
}

// search finds each question's passage, unless it is bad.
func search(t *testing.T, bad *atomic.Bool) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var question int
		body, _ := io.ReadAll(r.Body)
		_, rest, _ := strings.Cut(string(body), "question ")
		_, _ = fmt.Sscanf(rest, "%d", &question)
		if bad.Load() && question%2 == 0 {
			question++
		}
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"answer":"an answer","sources":[{"id":"d%d","text":"a passage"}]}`, question)
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func questions() string {
	var file strings.Builder
	for i := range 100 {
		fmt.Fprintf(&file, `{"case_id":"c%[1]d","query":"question %[1]d","reference_ids":["d%[1]d"]}`+"\n", i)
	}
	return file.String()
}

// world is one namespace that holds the samples, with a search system and an operator.
type world struct {
	*servertest.API
	t         *testing.T
	namespace *corev1.Namespace
	bad       atomic.Bool
	url       string
}

func newWorld(t *testing.T) *world {
	w := &world{API: servertest.NewAPI(t), t: t}
	w.namespace, w.url = w.Namespace(t), search(t, &w.bad)
	w.Add(t, w.namespace.Name, &v1alpha1.EvalDataset{
		ObjectMeta: metav1.ObjectMeta{Name: "support"},
		Spec:       v1alpha1.EvalDatasetSpec{Source: &v1alpha1.Source{Inline: &v1alpha1.JSON{Raw: fmt.Appendf(nil, "%q", questions())}}},
	})
	w.apply(sample(t, "release.yaml", "http://search", w.url)...)
	w.apply(sample(t, "waiter-account.yaml")...)
	// Flagger's template is Argo's, with a canaryRef.
	w.apply(sample(t, "argo-rollouts/template.yaml")...)
	w.apply(sample(t, "flagger/template.yaml", "http://search-canary", w.url)...)
	return w
}

func (w *world) apply(objects ...*unstructured.Unstructured) {
	w.t.Helper()
	for _, object := range objects {
		object.SetNamespace(w.namespace.Name)
		must(w.t, w.Apply(w.t.Context(), client.ApplyConfigurationFromUnstructured(object), client.ForceOwnership))
	}
}

// reload returns an object as the API server has it now.
func (w *world) reload(object *unstructured.Unstructured) *unstructured.Unstructured {
	must(w.t, w.Get(w.t.Context(), client.ObjectKeyFromObject(object), object))
	return object
}

// deploy rolls a revision out, as the Deployment controller would report it.
func (w *world) deploy(revision string, bad bool) {
	w.bad.Store(bad)
	object := sample(w.t, "flux/base/search.yaml", "search:v42", "search:"+revision)[0]
	w.apply(object)
	d := read[appsv1.Deployment](w.t, object.Object, false)
	d.Status = appsv1.DeploymentStatus{ObservedGeneration: d.Generation, Replicas: 1, UpdatedReplicas: 1, ReadyReplicas: 1, AvailableReplicas: 1}
	must(w.t, w.Status().Update(w.t.Context(), &d))
}

// operate runs the controllers until stop is called. A run waits for what is missing no longer than patience.
func (w *world) operate(patience time.Duration) (stop func()) {
	t := w.t
	options, err := controller.ManagerOptions([]string{w.namespace.Name})
	must(t, err)
	options.Controller.SkipNameValidation = new(true)
	mgr, err := manager.New(w.Config, options)
	must(t, err)
	must(t, controller.Setup(t.Context(), mgr, controller.Options{
		Store: w.Store, Coordinator: w.Coordinator, Jobs: jobs.Settings{Image: "ragauge", TokenPath: server.TokenPath},
		AccountAnnotations: w.Server.AccountAnnotations(), MaxActiveRuns: 10, Patience: patience, Landmark: "default",
	}))
	must(t, mgr.Add(manager.RunnableFunc(func(ctx context.Context) error { return w.runJobs(ctx, mgr.GetClient()) })))
	ctx, cancel := context.WithCancel(context.Background())
	ended := make(chan error, 1)
	go func() { ended <- mgr.Start(ctx) }()
	stop = sync.OnceFunc(func() {
		cancel()
		must(t, <-ended)
	})
	t.Cleanup(stop)
	return stop
}

// runJobs stands in for the kubelet: it gives each worker Job one worker.
func (w *world) runJobs(ctx context.Context, kube client.Client) error {
	var workers sync.WaitGroup
	defer workers.Wait()
	started := map[types.UID]bool{}
	for ; ctx.Err() == nil; time.Sleep(20 * time.Millisecond) {
		var list batchv1.JobList
		_ = kube.List(ctx, &list, client.HasLabels{v1alpha1.LabelAttempt}) // the next round tries again
		for _, job := range list.Items {
			if attempt, ok := w.Coordinator.Attempt(string(w.namespace.UID), job.Labels[v1alpha1.LabelAttempt]); ok && !started[job.UID] {
				started[job.UID] = true
				workers.Go(func() { _ = engine.Work(ctx, attempt, outbound.PodKeys()) })
			}
		}
	}
	return nil
}
