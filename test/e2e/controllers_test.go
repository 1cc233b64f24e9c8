//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"ragauge.dev/ragauge/internal/testkit"
)

const image = "{.spec.template.spec.containers[0].image}"

func (m team) asJSON(text string) string {
	m.Helper()
	data, err := yaml.YAMLToJSON([]byte(text))
	m.must(err)
	return string(data)
}

func TestWithArgoRollouts(t *testing.T) {
	const page = "rollouts/argo-rollouts.md"
	m := newTeam(t, "argo-rollouts")
	bin := m.programs("argo-rollouts", "manifests/crds/*-crd.yaml")
	t.Setenv("PATH", bin+":"+os.Getenv("PATH"))
	m.control("http://127.0.0.1:PORT/healthz", "rollouts-controller --leader-elect=false --healthzPort PORT --metricsPort 0")
	ends := func(phase, revision string) {
		t.Helper()
		m.eventually("the rollout to be seen", func() (bool, any) {
			seen := strings.Fields(m.kubectl("get", "rollout/search", "-o", "jsonpath={.metadata.generation} {.status.observedGeneration}"))
			return len(seen) == 2 && seen[0] == seen[1], seen
		})
		m.shows("rollout/search", "{.status.phase}", phase)
		stable := m.kubectl("get", "rollout/search", "-o", "jsonpath={.status.stableRS}")
		m.shows("replicaset/search-"+stable, image, m.images+"/search:"+revision)
	}
	release := func(revision string) {
		m.sh("kubectl argo rollouts set image search search=" + m.images + "/search:" + revision)
	}

	m.start()
	m.sh(m.block(page, "kubectl apply"))
	m.sh("kubectl apply -f config/rollouts/argo-rollouts/rollout.yaml")
	ends("Healthy", first)
	step := strings.Trim(m.asJSON(m.block(page, "templateName")), "[]")
	m.kubectl("patch", "rollout/search", "--type", "json", "--patch", `[{"op": "replace", "path": "/spec/strategy/canary/steps/1", "value": `+step+`}]`)
	release(good)
	ends("Healthy", good)
	release(dropped)
	ends("Degraded", good)
	m.sh(m.block(page, "retry rollout"))
	m.shows("rollout/search", "{.status.phase}", "Healthy")
	ends("Healthy", dropped)

	// With no gate the run waits, so it is still there to be cancelled.
	m.kubectl("delete", "qualitygate/release")
	release(hotfix)
	waiting := `{.items[?(@.status.phase=="Pending")].spec.templateRef.name}`
	m.shows("evalruns", waiting, "canary")
	m.sh(m.block(page, "--full"))
	m.shows("evalruns", waiting, "")
	ends("Healthy", hotfix)
}

func TestWithFlagger(t *testing.T) {
	const page = "rollouts/flagger.md"
	m := newTeam(t, "flagger")
	m.must(installChart("flagger.enabled=true"))
	t.Cleanup(func() { m.must(installChart()) })
	m.control("http://127.0.0.1:PORT/healthz", m.programs("flagger", "artifacts/flagger/crd.yaml")+
		"/flagger -kubeconfig $KUBECONFIG -mesh-provider kubernetes -metrics-server http://127.0.0.1:PORT -control-loop-interval 2s -port PORT")
	serves := func(phase, revision string) {
		t.Helper()
		m.shows("deployment/search-primary", image, m.images+"/search:"+revision)
		m.shows("canary/search", "{.status.phase}", phase)
	}
	release := func(revision string) {
		m.kubectl("set", "image", "deployment/search", "search="+m.images+"/search:"+revision)
	}

	m.start()
	m.sh("cd config/rollouts; kubectl apply -f flux/base/search.yaml -f flagger/template.yaml; sed 's/30s/3s/' flagger/canary.yaml | kubectl apply -f -")
	m.kubectl("patch", "canary/search", "--type", "merge", "--patch", `{"spec": {"analysis": `+m.asJSON(m.block(page, "webhooks:"))+`}}`)
	serves("Initialized", first)
	release(good)
	serves("Succeeded", good)
	release(dropped)
	serves("Failed", good)
	m.shows("evalruns", "{.items[*].status.verdict}", "Failed")
	m.sh(m.block(page, "skipAnalysis"))
	release(hotfix)
	serves("Succeeded", hotfix)
}

// flux runs the source controller and one other, and returns their namespace.
func (m team) flux(other, flags string) namespace {
	m.Helper()
	storage := testkit.FreeAddress(m)
	start := func(name, flags string) {
		m.control("http://127.0.0.1:PORT/readyz", m.programs("flux-"+name, "config/crd/bases/*.yaml")+"/"+name+"-controller --metrics-addr 0 --health-addr 127.0.0.1:PORT "+flags)
	}
	start("source", "--storage-path "+m.TempDir()+" --storage-addr "+storage+" --storage-adv-addr "+storage)
	start(other, flags)
	m.kubectl("create", "namespace", "flux-system")
	// Its objects have finalizers, so it must be gone before the controllers are.
	m.Cleanup(func() { m.kubectl("delete", "namespace", "flux-system") })
	return namespace{m.T, "flux-system"}
}

const readyReason = `{.status.conditions[?(@.type=="Ready")].reason}`

func TestWithFluxPromoting(t *testing.T) {
	m := newTeam(t, "staging")
	production, flux := m.addNamespace("production"), m.flux("kustomize", "--requeue-dependency 2s")
	m.start()
	url := m.serveGit()
	m.sh("cp -R config/rollouts/flux repo/search")
	m.commit("search/base/search.yaml", first)
	flux.apply("{apiVersion: source.toolkit.fluxcd.io/v1, kind: GitRepository, metadata: {name: flux-system}, spec: {url: %q, ref: {branch: main}, interval: 2s}}", url)
	m.sh("sed 's/retryInterval: 1m/retryInterval: 3s/' config/rollouts/flux/kustomizations.yaml | kubectl apply -f -")
	production.shows("deployment/search", image, m.images+"/search:"+first)
	m.shows("evalrun/search", "{.status.verdict}", "Passed")

	m.commit("search/base/search.yaml", dropped)
	flux.shows("kustomization/search-staging", readyReason, "HealthCheckFailed")
	m.shows("evalrun/search", "{.status.verdict}", "Failed")
	flux.shows("kustomization/search-production", readyReason, "DependencyNotReady")
	m.contains(production.kubectl("get", "deployment/search", "-o", "jsonpath="+image), first)
	m.sh(m.block("rollouts/flux.md", "ragauge rerun"))
	production.shows("deployment/search", image, m.images+"/search:"+dropped)
}

func TestWithFluxInstalling(t *testing.T) {
	m := newTeam(t, "installed-by-flux")
	flux := m.flux("helm", "")
	m.installedBy(func() {
		flux.apply("%s", m.block("install.md", "kind: HelmRelease", "registry.example.com", m.charts))
		flux.shows("helmrelease/ragauge", readyReason, "InstallSucceeded")
	}, func() {
		flux.kubectl("delete", "helmrelease/ragauge")
		m.deleteWhatIsKept()
	})
}

// argoCD runs Argo CD's servers and controller, and points the CLI on PATH at them. It returns their namespace.
func (m team) argoCD() namespace {
	m.Helper()
	program, argo := m.programs("argo-cd", "manifests/crds/*-crd.yaml")+"/cmd", namespace{m.T, "argocd"}
	m.kubectl("create", "namespace", argo.name)
	m.Cleanup(func() { m.kubectl("delete", "namespace", argo.name) })
	for _, object := range []string{"ConfigMap, metadata: {name: argocd-cm", "Secret, metadata: {name: argocd-secret"} {
		argo.apply("{apiVersion: v1, kind: %s, labels: {app.kubernetes.io/part-of: argocd}}}", object)
	}
	redis, repos := testkit.FreeAddress(m), testkit.FreeAddress(m)
	_, redisPort, _ := strings.Cut(redis, ":")
	_, reposPort, _ := strings.Cut(repos, ":")
	cache := exec.CommandContext(m.Context(), m.tool("redis"), "--bind", "127.0.0.1", "--port", redisPort, "--save", "")
	m.must(cache.Start())
	m.Cleanup(func() { _ = cache.Wait() }) // the test's context has killed it

	as := func(name string) string {
		return fmt.Sprintf("KUBECONFIG=%s TMPDIR=%s ARGOCD_FAKE_IN_CLUSTER=true ARGOCD_GPG_ENABLED=false ARGOCD_BINARY_NAME=argocd-%s %s --redis %s ",
			argo.admin().kubeconfig, m.TempDir(), name, program, redis)
	}
	const healthy = "http://127.0.0.1:PORT/healthz"
	m.control(healthy, "ARGOCD_ASK_PASS_SOCK="+m.TempDir()+"/s "+as("repo-server")+"--metrics-port PORT --port "+reposPort)
	api := m.control(healthy, as("server")+"--insecure --disable-auth --address 127.0.0.1 --port PORT --repo-server "+repos)
	m.control(healthy, as("application-controller")+"--metrics-port PORT --repo-server "+repos)

	bin := m.TempDir()
	m.must(os.Symlink(program, bin+"/argocd"))
	m.Setenv("PATH", bin+":"+os.Getenv("PATH"))
	m.Setenv("ARGOCD_OPTS", "--plaintext --config "+bin+"/config --server 127.0.0.1:"+api)
	return argo
}

func TestWithArgoCDInstalling(t *testing.T) {
	m := newTeam(t, "installed-by-argo-cd")
	argo := m.argoCD()
	m.installedBy(func() {
		argo.apply("%s", m.block("install.md", "kind: Application", "registry.example.com", m.charts))
		argo.shows("application/ragauge", "{.status.operationState.phase} {.status.sync.status} {.status.health.status}", "Succeeded Synced Healthy")
	}, func() {
		argo.kubectl("delete", "application/ragauge")
		m.deleteWhatIsKept()
	})
}

func TestWithArgoCDHooks(t *testing.T) {
	const page = "rollouts/argo-cd.md"
	for _, hook := range []string{"job", "run"} {
		t.Run(hook, func(t *testing.T) {
			m := newTeam(t, "argo-cd-"+hook)
			argo := m.argoCD()
			if hook == "run" {
				m.sh(m.block(page, "argocd-cm"))
			}
			m.start()
			url := m.serveGit()
			m.sh("cd config/rollouts; cp flux/base/search.yaml waiter-account.yaml argo-cd/postsync-" + hook + ".yaml ../../repo")
			m.commit("search.yaml", first)
			argo.apply(`{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: search}, spec: {project: default,
  source: {repoURL: %q, path: .}, destination: {server: "https://kubernetes.default.svc", namespace: %s}}}`, url, m.name)
			m.sh("argocd app sync search")
			m.shows("evalruns", "{.items[*].status.verdict}", "Passed")

			m.commit("search.yaml", dropped)
			m.refused(shell("argocd app sync search"), "Operation has completed with phase: Failed")
			m.shows("evalruns", "{.items[*].status.verdict}", "Failed")
			m.sh(m.block(page, "baseline set"))

			m.commit("search.yaml", hotfix)
			m.sh(m.block(page, "--resource"))
			m.shows("deployment/search", image, m.images+"/search:"+hotfix)
		})
	}
}

func TestWithKubectlAlone(t *testing.T) {
	m := newTeam(t, "installed-by-kubectl")
	m.installedBy(func() {
		m.exits(0, run("", "kubectl", "apply", "--server-side", "-f", m.dist+"install.yaml"))
		namespace{t, operatorNamespace}.kubectl("rollout", "status", "deploy/ragauge")
	}, func() { m.exits(0, run("", "kubectl", "delete", "-f", m.dist+"install.yaml")) })
}

// This comes last, since Argo CD would be slow to read its large CRDs.
// Argo's executor does not build from its module, so the test creates the run that the controller hands to the executor's pod.
func TestWithArgoWorkflows(t *testing.T) {
	const page = "rollouts/argo-workflows.md"
	m := newTeam(t, "argo-workflows")
	bin := m.programs("argo-workflows", "manifests/base/crds/full/argoproj*.yaml")
	m.kubectl("create", "configmap", "workflow-controller-configmap")
	m.control("http://127.0.0.1:6060/healthz", "LEADER_ELECTION_DISABLE=true DEFAULT_REQUEUE_TIME=1s "+bin+
		"/workflow-controller --kubeconfig "+m.kubeconfig+" --namespaced --executor-image "+m.images+"/argoexec:dev")
	m.start()
	m.sh("kubectl apply -f config/rollouts/flux/base/search.yaml")
	m.sh(m.block(page, "kubectl apply"))

	for i, verdict := range []string{"Passed", "Failed"} {
		revision := []string{good, dropped}[i]
		m.apply(`{apiVersion: argoproj.io/v1alpha1, kind: Workflow, metadata: {name: %s}, spec: {serviceAccountName: ragauge-waiter, entrypoint: main,
  arguments: {parameters: [{name: tag, value: %[1]s}]}, templates: [{name: main, steps: %s}]}}`, revision, m.asJSON(m.block(page, "templateRef")))
		var step struct{ Resource struct{ Manifest string } }
		m.eventually("the executor's pod", func() (bool, any) {
			template := m.kubectl("get", "pods", "-l", "workflows.argoproj.io/workflow="+revision,
				"-o", `jsonpath={.items[*].spec.initContainers[0].env[?(@.name=="ARGO_TEMPLATE")].value}`)
			return json.Unmarshal([]byte(template), &step) == nil, m.kubectl("get", "workflows")
		})
		m.exits(0, run(step.Resource.Manifest, "kubectl", "create", "-n", m.name, "-f", "-", "--as", "system:serviceaccount:"+m.name+":ragauge-waiter"))
		// The run is made before its revision is deployed, and has to wait for it.
		ofRevision := fmt.Sprintf("{.items[?(@.spec.revision==%q)].status.", revision)
		m.shows("evalruns", ofRevision+"phase}", "Pending")
		m.kubectl("set", "image", "deployment/search", "search="+m.images+"/search:"+revision)
		m.shows("evalruns", ofRevision+"verdict}", verdict)
	}
}
