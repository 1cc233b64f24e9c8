package server_test

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	authenticationv1 "k8s.io/api/authentication/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"ragauge.dev/ragauge/api/v1alpha1"
	"ragauge.dev/ragauge/internal/dataset"
	"ragauge.dev/ragauge/internal/engine"
	"ragauge.dev/ragauge/internal/jobs"
	"ragauge.dev/ragauge/internal/outbound"
	"ragauge.dev/ragauge/internal/remote"
	"ragauge.dev/ragauge/internal/result"
	"ragauge.dev/ragauge/internal/server"
	"ragauge.dev/ragauge/internal/server/servertest"
	"ragauge.dev/ragauge/internal/store"
	"ragauge.dev/ragauge/internal/testkit"
)

var (
	must     = testkit.Must
	settings = jobs.Settings{Image: "ragauge", TokenPath: server.TokenPath}
)

func TestMain(m *testing.M) {
	defer servertest.Stop()
	m.Run()
}

// team is one served namespace.
type team struct {
	*servertest.API
	t         *testing.T
	namespace *corev1.Namespace
}

func newTeam(t *testing.T, api *servertest.API) *team {
	return &team{API: api, t: t, namespace: api.Served(t)}
}

func (m *team) scope() *store.Scope { return m.Store.Scope(string(m.namespace.UID)) }

func (m *team) token(account string) string {
	return m.Token(m.t, m.namespace.Name, account, authenticationv1.TokenRequestSpec{Audiences: []string{v1alpha1.TokenAudience}})
}

// person may get the tokens of these accounts.
func (m *team) person(name string, accounts ...string) *remote.Cluster {
	return m.Cluster(m.t, m.namespace.Name, m.User(m.t, m.namespace.Name, name,
		rbacv1.PolicyRule{APIGroups: []string{""}, Resources: []string{"serviceaccounts"}, Verbs: []string{"get"}},
		rbacv1.PolicyRule{APIGroups: []string{""}, Resources: []string{"serviceaccounts/token"}, Verbs: []string{"create"}, ResourceNames: accounts}))
}

func (m *team) editor() *remote.Archive {
	archive, err := m.person("eve", v1alpha1.EditorAccount).Open(m.t.Context(), true)
	must(m.t, err)
	m.t.Cleanup(archive.Close)
	return archive
}

// cases has recorded results, of which every fourth misses.
func cases(count int, redaction *v1alpha1.Redaction) remote.Reader {
	var file strings.Builder
	for i := range count {
		fmt.Fprintf(&file, `{"case_id":"c%d","query":"question %d from a@example.com","relevance_map":{"d1":1},"retrieved_ids":["d%d"]}`+"\n", i, i, min(i%4, 1))
	}
	in := dataset.Input{Cases: []dataset.File{dataset.FileOf("cases.jsonl", []byte(file.String()))}, Redact: redaction}
	return func(yield func(*dataset.Case, []byte) error) (dataset.Summary, error) {
		return dataset.ReadEncoded(in, yield)
	}
}

// running is an attempt as the controller leaves it: started, named in the status, and with a Job.
type running struct {
	run     *v1alpha1.EvalRun
	job     *batchv1.Job
	request engine.Request
	attempt *engine.Attempt
}

func (r *running) worker(name, attempt string) *batchv1.Job {
	return settings.Worker(r.run, &r.request.Spec, name, attempt, jobs.FetchDeadline)
}

func (m *team) start(name string, count int, pod *v1alpha1.PodOptions) *running {
	t := m.t
	stored, err := m.scope().PutDataset(t.Context(), store.Upload{Name: "support"}, cases(count, nil))
	must(t, err)
	spec := v1alpha1.RunSpec{DatasetRef: &v1alpha1.Ref{Name: "support"}, Metrics: []string{"hit@5"}, Pod: pod}
	r := &running{run: &v1alpha1.EvalRun{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: v1alpha1.EvalRunSpec{RunSpec: spec}}}
	m.Add(t, m.namespace.Name, r.run)
	r.request = engine.Request{
		Scope: string(m.namespace.UID), Name: name, Attempt: engine.AttemptID(string(r.run.UID), &spec, ""), Spec: spec,
		Dataset: result.Dataset{Name: "support", Digest: stored.Summary.Digest},
		Gate:    &engine.Gate{Name: "release", Spec: v1alpha1.QualityGateSpec{MinCases: 20, Rules: []v1alpha1.Rule{{Metric: "hit@5", Min: new(0.7)}}}},
	}
	r.attempt, err = m.Coordinator.Start(t.Context(), r.request)
	must(t, err)
	r.run.Status.RunResult = v1alpha1.RunResult{Phase: v1alpha1.PhaseRunning, Provenance: v1alpha1.Provenance{Attempt: r.request.Attempt, Dataset: "support"}}
	must(t, m.Status().Update(t.Context(), r.run))
	r.job = r.worker(name, r.request.Attempt)
	m.Add(t, m.namespace.Name, r.job)
	return r
}

func (m *team) pod(job *batchv1.Job, log io.Writer) *remote.Pod {
	pod, err := remote.NewPod(m.URL, m.CA, servertest.File(m.t, "token", m.PodToken(m.t, job)), log)
	must(m.t, err)
	return pod
}

func (m *team) finish(name string, count int) *running {
	r := m.start(name, count, nil)
	must(m.t, engine.Work(m.t.Context(), m.pod(r.job, io.Discard), outbound.PodKeys()))
	<-r.attempt.Done()
	return r
}

// post makes one raw call, and returns its status and body.
func (m *team) post(token, path string, body io.Reader) (int, string) {
	request, err := http.NewRequestWithContext(m.t.Context(), http.MethodPost, m.URL+path, body)
	must(m.t, err)
	request.Header.Set(v1alpha1.TokenHeader, token)
	transport := m.Transport()
	transport.ForceAttemptHTTP2 = true
	defer transport.CloseIdleConnections()
	response, err := transport.RoundTrip(request)
	must(m.t, err)
	defer response.Body.Close()
	reply, err := io.ReadAll(response.Body)
	must(m.t, err)
	return response.StatusCode, string(reply)
}
