package jobs

import (
	"encoding/json"
	"flag"
	"path/filepath"
	"strings"
	"testing"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/yaml"

	"ragauge.dev/ragauge/api/v1alpha1"
	"ragauge.dev/ragauge/internal/testkit"
)

var update = flag.Bool("update", false, "rewrite the golden files")

func parse[T any](t *testing.T, text string) *T {
	t.Helper()
	value := new(T)
	if err := yaml.UnmarshalStrict([]byte(text), value); err != nil {
		t.Fatal(err)
	}
	return value
}

func settings() *Settings {
	return &Settings{Image: "ragauge:1", TokenPath: "/var/run/secrets/ragauge.dev/token", Env: []corev1.EnvVar{{Name: "API", Value: "https://api"}}}
}

func golden(t *testing.T, name string, job *batchv1.Job) {
	t.Helper()
	got, err := yaml.Marshal(job)
	testkit.Must(t, err)
	testkit.Golden(t, filepath.Join("testdata", name+".yaml"), string(got), *update)
}

func TestWorker(t *testing.T) {
	run := parse[v1alpha1.EvalRun](t, `
metadata: {name: search, namespace: team, uid: u1}
spec:
  workers: 4
  judge: {baseURL: "https://llm", model: m, apiKeySecretRef: {name: judge, key: KEY}}
  target: {openai: {baseURL: "https://app", model: m, apiKeySecretRef: {name: judge, key: KEY}}}
  pod:
    labels: {team: search, ragauge.dev/attempt: other, app.kubernetes.io/managed-by: other}
    annotations: {sidecar.istio.io/nativeSidecar: "false"}
    nodeSelector: {pool: eval}
    affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: zone}]}}
    resources: {limits: {memory: 100M}}
    tolerations: [{key: own, operator: Exists}]`)
	s := settings()
	s.Defaults = *parse[v1alpha1.PodOptions](t, `
labels: {team: platform, cost: shared}
nodeSelector: {pool: batch, os: linux}
priorityClassName: low
imagePullSecrets: [{name: registry}]
tolerations: [{key: default, operator: Exists}]`)
	golden(t, "worker", s.Worker(run, &run.Spec.RunSpec, "search-abc-1", "abc", time.Hour))
}

func TestFetch(t *testing.T) {
	dataset := parse[v1alpha1.EvalDataset](t, `
metadata: {name: support, namespace: team, uid: u2}
spec:
  source: {http: {url: "https://files/cases", headers: [{name: Authorization, secretKeyRef: {name: files, key: token}}]}}
  qrels: {volume: {claimName: data, path: qrels}}
  ranking: {volume: {claimName: data, path: run}}
  corpus: {configMap: {name: corpus, key: corpus.jsonl}}
  pod: {serviceAccountName: reader}`)
	job, err := settings().Fetch(dataset, "support-abc")
	if err != nil {
		t.Fatal(err)
	}
	golden(t, "fetch", job)
}

func TestTheKubeletFindsNothingToExpandInASpec(t *testing.T) {
	dataset := &v1alpha1.EvalDataset{Spec: v1alpha1.EvalDatasetSpec{ChangeNote: `$(API) \$$`}}
	job, err := settings().Fetch(dataset, "a")
	if err != nil {
		t.Fatal(err)
	}
	env := job.Spec.Template.Spec.Containers[0].Env
	value := env[len(env)-1].Value
	var read v1alpha1.EvalDatasetSpec
	if err := json.Unmarshal([]byte(value), &read); err != nil || strings.Contains(value, "$") || read.ChangeNote != dataset.Spec.ChangeNote {
		t.Errorf("%s reads as %q, %v", value, read.ChangeNote, err)
	}
}

func TestASpecTooLargeForAVariableIsRefused(t *testing.T) {
	inline := &v1alpha1.JSON{Raw: []byte(`"` + strings.Repeat("x", maxVariableBytes) + `"`)}
	_, err := settings().Fetch(&v1alpha1.EvalDataset{Spec: v1alpha1.EvalDatasetSpec{Source: &v1alpha1.Source{Inline: inline}}}, "a")
	if err == nil || !strings.Contains(err.Error(), "ConfigMap") {
		t.Errorf("got %v", err)
	}
}

func TestNameIsALabelForAnyOwner(t *testing.T) {
	for _, owner := range []string{"a", "uid.metric.1", strings.Repeat("a", 253), strings.Repeat("a.", 100) + "a"} {
		for _, suffix := range []string{"0123456789-1", "0123456789-10"} {
			name := Name(owner, suffix)
			if problems := validation.IsDNS1123Label(name); problems != nil || !strings.HasSuffix(name, suffix) {
				t.Errorf("%s: %v", name, problems)
			}
		}
	}
}
