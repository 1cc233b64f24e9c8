//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"ragauge.dev/ragauge/api/v1alpha1"
	"ragauge.dev/ragauge/internal/remote"
	"ragauge.dev/ragauge/internal/testkit/standin"
)

// user is a test account with one of the chart's roles in one namespace.
type user struct{ kubeconfig string }

func (n namespace) newUser(role string) user {
	n.Helper()
	name := "user-" + randomWord()
	n.kubectl("create", "serviceaccount", name)
	n.kubectl("create", "rolebinding", name, "--clusterrole", role, "--serviceaccount", n.name+":"+name)
	return n.userWith(func(login *clientcmdapi.AuthInfo) { login.Token = n.token(name) })
}

// userIn is someone whose only rights are those of a group.
func (n namespace) userIn(group string) user {
	n.Helper()
	return n.userWith(func(login *clientcmdapi.AuthInfo) {
		login.Impersonate, login.ImpersonateGroups = "member", []string{group}
	})
}

// admin may do anything, and has this namespace as the default.
func (n namespace) admin() user { return n.userWith(func(*clientcmdapi.AuthInfo) {}) }

func (n namespace) userWith(change func(*clientcmdapi.AuthInfo)) user {
	n.Helper()
	config, err := clientcmd.LoadFromFile(os.Getenv("KUBECONFIG"))
	n.must(err)
	context := config.Contexts[config.CurrentContext]
	context.Namespace = n.name
	change(config.AuthInfos[context.AuthInfo])
	u := user{n.writeFile("kubeconfig", "")}
	n.must(clientcmd.WriteToFile(*config, u.kubeconfig))
	return u
}

func (u user) run(stdin, program string, args ...string) outcome {
	return run(stdin, program, append(args, "--kubeconfig", u.kubeconfig)...)
}

func (u user) apply(manifest string) outcome { return u.run(manifest, "kubectl", "apply", "-f", "-") }

func (n namespace) token(account string, args ...string) string {
	n.Helper()
	return strings.TrimSpace(n.kubectl(append([]string{"create", "token", account}, args...)...))
}

// refused checks that a command failed, and for the right reason.
func (n namespace) refused(o outcome, reason string) {
	n.Helper()
	if o.code == 0 || !strings.Contains(o.stderr, reason) {
		n.Errorf("%s: want a refusal with %q, got exit %d\n%s%s", o.command, reason, o.code, o.stdout, o.stderr)
	}
}

// awaitAccount returns the viewer's account once the operator has made it.
func (n namespace) awaitAccount() *corev1.ServiceAccount {
	n.Helper()
	return await(n, v1alpha1.ViewerAccount, "to exist", func(*corev1.ServiceAccount) bool { return true })
}

// callAPI calls the results API directly, as a pod would.
func (n namespace) callAPI(token, path string, query remote.Query) (status int, reply string) {
	n.Helper()
	account := n.awaitAccount()
	client, err := rest.HTTPClientFor(&rest.Config{Timeout: patience, TLSClientConfig: rest.TLSClientConfig{CAData: []byte(account.Annotations[remote.AnnotationCA])}})
	n.must(err)
	body, err := json.Marshal(query)
	n.must(err)
	request, err := http.NewRequestWithContext(n.Context(), http.MethodPost, "https://ragauge."+operatorNamespace+".svc"+path, strings.NewReader(string(body)))
	n.must(err)
	request.Header.Set(v1alpha1.TokenHeader, token)
	response, err := client.Do(request)
	n.must(err)
	defer response.Body.Close()
	body, err = io.ReadAll(response.Body)
	n.must(err)
	// A streamed reply has begun with 200 by the time it meets an error.
	var first remote.Frame[json.RawMessage]
	if json.Unmarshal(body, &first) == nil && first.Error != nil {
		return first.Error.Status, string(body)
	}
	return response.StatusCode, string(body)
}

func (n namespace) answers(want int, token, path string, query remote.Query) {
	n.Helper()
	if status, reply := n.callAPI(token, path, query); status != want {
		n.Errorf("%s answers %d, want %d: %.300s", path, status, want, reply)
	}
}

var forResults = []string{"--audience", v1alpha1.TokenAudience}

func TestTeamsAndRolesKeepToTheirOwn(t *testing.T) {
	t.Parallel()
	a, b := newNamespace(t), newNamespace(t)
	a.toyDataset(20)
	a.readyDataset("toy")
	b.toyDataset(100)
	b.gate("release", "rules: [{metric: hit@5, min: 0.7}]")
	b.run("theirs", "datasetRef: {name: toy}, gateRef: {name: release}")
	attempt := b.verdict("theirs", v1alpha1.VerdictPassed).Provenance.Attempt

	outsider := a.newUser("ragauge-editor")
	a.refused(outsider.run("", "ragauge", "report", "theirs", "-n", b.name), "ask for the role ragauge-viewer")
	tokenOfA := a.token(v1alpha1.EditorAccount, forResults...)
	for _, path := range []string{remote.PathRun, remote.PathScores, remote.PathCases, remote.PathSetBaseline, remote.PathEraseRun} {
		for _, run := range []string{"theirs", attempt} {
			a.answers(http.StatusNotFound, tokenOfA, path, remote.Query{Run: run, Reason: "test"})
		}
	}
	b.answers(http.StatusOK, b.token(v1alpha1.ViewerAccount, forResults...), remote.PathRun, remote.Query{Run: "theirs"})
	b.answers(http.StatusUnauthorized, b.token(v1alpha1.ViewerAccount), remote.PathRun, remote.Query{Run: "theirs"})
	b.answers(http.StatusForbidden, b.token("default", forResults...), remote.PathRun, remote.Query{Run: "theirs"})

	viewer := b.newUser("ragauge-viewer")
	b.contains(b.exits(0, viewer.run("", "ragauge", "report", "theirs")), "hit@5")
	b.refused(viewer.run("", "ragauge", "baseline", "set", "theirs", "--reason", "test"), "ask for the role ragauge-editor")
	b.refused(viewer.run("", "kubectl", "delete", "evalrun/theirs"), "forbidden")
	viewerToken := b.token(v1alpha1.ViewerAccount, forResults...)
	for _, path := range []string{
		remote.PathUnblind, remote.PathSetBaseline, remote.PathAddLabels, remote.PathSaveCalibration, remote.PathEraseRun,
		remote.PathEraseDataset, remote.PathPush, remote.PathSync, remote.PathFetched,
	} {
		b.answers(http.StatusForbidden, viewerToken, path, remote.Query{Run: "theirs", Dataset: "toy", Reason: "test"})
	}
	b.exits(0, b.newUser("ragauge-editor").run("", "ragauge", "baseline", "set", "theirs", "--reason", "test"))

	if b.operatorMay("get", "secrets") || b.operatorMay("list", "secrets") || b.operatorMay("create", "serviceaccounts", "--subresource", "token") {
		t.Error("the operator may read Secrets or get tokens")
	}
}

func TestAnotherPodCannotWriteResults(t *testing.T) {
	t.Parallel()
	n := newNamespace(t)
	_, judge := n.startJudge(standin.Options{Hangs: 1})
	n.toyDataset(20)
	n.run("held", "datasetRef: {name: toy}, judge: %s", judge)
	await(n, "held", "to run", func(run *v1alpha1.EvalRun) bool { return run.Status.Reason == v1alpha1.ReasonRunning })

	// It has the worker's account and its attempt's label, but not its Job.
	attempt := n.kubectl("get", "evalrun/held", "-o", "jsonpath={.status.provenance.attempt}")
	n.apply(`{apiVersion: v1, kind: Pod, metadata: {name: bystander, labels: {%s: %q}}, spec: {
  securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}, terminationGracePeriodSeconds: 0,
  containers: [{name: idle, image: "localhost/busybox:minicluster", securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}}]}}`,
		v1alpha1.LabelAttempt, attempt)
	token := n.token("default", append([]string{"--bound-object-kind", "Pod", "--bound-object-name", "bystander"}, forResults...)...)
	for _, path := range []string{remote.PathJoin, remote.PathSync, remote.PathAdmit, remote.PathSettle, remote.PathFetched, remote.PathRuns} {
		n.answers(http.StatusForbidden, token, path, remote.Query{})
	}
}

func TestWithoutTheRightToCreateJobsOnlyTemplatesRun(t *testing.T) {
	t.Parallel()
	n := newNamespace(t)
	_, judge := n.startJudge(standin.Options{})
	n.toyDataset(20)
	template := fmt.Sprintf("runTemplate: {spec: {datasetRef: {name: toy}, judge: %s}}", judge)
	n.schedule("template", "%s", template)
	n.run("written-out", "datasetRef: {name: toy}, suspend: true")
	pipeline := n.newUser("ragauge-editor")

	n.exits(0, pipeline.run("", "ragauge", "submit", "--from", "template", "--revision", "v42", "--wait"))
	n.exits(0, pipeline.apply(manifest("EvalDataset", "own", "source: {inline: %q}", toyCases(1))))
	n.exits(0, pipeline.apply(manifest("EvalDataset", "pushed", "source: {pushed: {}}")))
	n.exits(0, pipeline.apply(manifest("EvalRun", "templated", "templateRef: {name: template}, suspend: true")))
	n.exits(0, pipeline.run("", "kubectl", "label", "evalrun/written-out", "evalschedule/template", "note=spec-untouched"))

	url := fmt.Sprintf("%q", "http://"+nodeIP+":1/cases.jsonl")
	for _, refused := range []string{
		manifest("EvalRun", "new", "datasetRef: {name: toy}, judge: %s", judge),
		manifest("EvalRun", "templated", "datasetRef: {name: toy}, judge: %s", judge),
		manifest("EvalRun", "written-out", "datasetRef: {name: toy}, judge: %s", judge),
		manifest("EvalSchedule", "new", "%s", template),
		manifest("EvalSchedule", "template", "%s", strings.Replace(template, "/v1", "/v2", 1)),
		manifest("EvalDataset", "new", "source: {http: {url: %s}}", url),
		manifest("EvalDataset", "new", "source: {configMap: {name: settings, key: file}}"),
		manifest("EvalDataset", "own", "source: {inline: %q}, corpus: {http: {url: %s}}", toyCases(1), url),
	} {
		n.refused(pipeline.apply(refused), "needs the right to create Jobs in namespace "+n.name)
	}
	n.refused(pipeline.apply(manifest("EvalRun", "new", "templateRef: {name: template}, judge: %s", judge)), "may set only revision and suspend")

	// Kubernetes' own edit role may create Jobs, and takes in the chart's editor role.
	n.exits(0, n.newUser("edit").apply(manifest("EvalSchedule", "new", "%s", template)))
}
