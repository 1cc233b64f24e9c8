//go:build e2e

package e2e

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"ragauge.dev/ragauge/api/v1alpha1"
	"ragauge.dev/ragauge/internal/testkit/standin"
	"ragauge.dev/ragauge/test/manual"
	"ragauge.dev/ragauge/test/monitoring"
)

// block returns the one piece of code on a page of the manual that holds some text, after replacing pairs of old and new text.
func (n namespace) block(page, holding string, replace ...string) string {
	n.Helper()
	return manual.Find(n, "docs/"+page, holding).Take(n, replace...)
}

func shell(script string) outcome { return run("", "bash", "-euo", "pipefail", "-c", script) }

// follow runs a block of commands, which must all succeed, and returns their output.
func (n namespace) follow(page, holding string, replace ...string) string {
	n.Helper()
	return n.exits(0, shell(n.block(page, holding, replace...)))
}

// Not parallel: it removes Ragauge from the cluster.
func TestInstallForTwoTeamsByTheManual(t *testing.T) {
	search, support, system := namespace{t, "search"}, namespace{t, "support"}, namespace{t, operatorNamespace}
	release := system.publish()
	install := func(more string) {
		system.follow("install.md", "helm install", "dist/", release.dist, "--wait", "--wait"+more)
	}
	release.uninstall()
	t.Cleanup(func() {
		run("", "kubectl", "delete", "namespace", search.name, support.name, "--wait=false")
		release.uninstall()
		system.must(installChart())
	})
	t.Run("the operator outside a pod", release.runOperator)
	install("")
	system.contains(system.kubectl("get", "pods", "-o", "jsonpath={.items[*].status.containerStatuses[*].imageID}"), release.images+"/ragauge@sha256:")
	system.follow("install.md", "create namespace")
	system.follow("install.md", "helm upgrade", "dist/", release.dist)

	// The team's own commands run with no more than the rights that the manual gave it.
	member := search.userIn("search-team")
	asMember := func(page, holding string, replace ...string) outcome {
		return shell("export KUBECONFIG=" + member.kubeconfig + "\n" + search.block(page, holding, replace...))
	}
	canary := &toySearch{}
	template, err := os.ReadFile("config/rollouts/argo-rollouts/template.yaml")
	search.must(err)
	search.exits(0, asMember("rollouts/README.md", "dataset push", "cases.jsonl", search.writeFile("cases.jsonl", toyCases(100)),
		"config/rollouts/argo-rollouts/template.yaml", search.writeFile("template.yaml", strings.Replace(string(template), "http://search-canary", search.serve(canary), 1))))
	search.contains(search.exits(0, asMember("rollouts/README.md", "ragauge submit")), "Passed")
	canary.worse.Store(true)
	search.contains(search.exits(1, asMember("rollouts/README.md", "ragauge submit", "v42", "v43")), "Failed", "hit@5")
	search.refused(support.userIn("support-team").run("", "ragauge", "report", "latest", "-n", search.name), "ask for the role")
	search.contains(search.exits(0, member.run("", "ragauge", "doctor")), "reached by the service proxy")

	// The team's namespace is lost together with Ragauge and its volume.
	backup := filepath.Join(t.TempDir(), "ragauge.backup")
	system.follow("install.md", "store backup", "ragauge.backup", backup)
	search.kubectl("delete", "namespace", search.name)
	release.uninstall()
	install(" --values " + system.writeFile("values.yaml", system.block("install.md", "storageClassName", "registry.example.com", release.images, "gp3", "standard")))
	search.kubectl("create", "namespace", search.name)
	search.kubectl("apply", "-f", "config/rollouts/release.yaml")
	search.awaitAccount()
	restore := func(flags string) outcome {
		system.contains(system.follow("install.md", "store restore", "ragauge.backup", backup, "--store /data", "--store /data"+flags), "search")
		var report outcome
		search.eventually("the operator to answer", func() (bool, any) {
			report = search.ragauge("baseline", "export", "--gate", "release", "--dataset", "support")
			return report.code != 3, report
		})
		return report
	}
	search.refused(restore(""), "baseline of gate")
	search.contains(search.exits(0, restore(" --adopt search")), `"cases":100`)
	search.contains(search.exits(0, search.ragauge("report", "latest")), "v43", "Failed")
	search.passesARun()
}

// passesARun shows that an installation works.
func (n namespace) passesARun() {
	n.Helper()
	n.toyDataset(20)
	n.run("toy", "datasetRef: {name: toy}")
	n.verdict("toy", v1alpha1.VerdictPassed)
}

func TestSchedulesByTheManual(t *testing.T) {
	t.Parallel()
	n := newNamespace(t)
	n.judgeSpec("")
	n.dataset("blind", "source: {inline: %q}", toyCases(100))
	n.gate("production", "rules: [{metric: faithfulness, min: 0.9}]")
	n.apply("%s", n.block("schedules.md", "kind: EvalSchedule",
		"http://search", n.serve(&toySearch{}), "https://llm.example.com", n.serve(standin.New(standin.Options{Key: judgeKey}))))
	n.apply("%s", n.block("schedules.md", "kind: EvalRun"))
	n.verdict("search-v42", v1alpha1.VerdictPassed)
}

func TestTheTutorialEndsInACluster(t *testing.T) {
	t.Parallel()
	n := newNamespace(t)
	r := n.newDesk()
	step := func(holding string) manual.Block { return manual.Find(t, "docs/tutorial.md", holding) }
	r.Run("export LLM_API_KEY=" + judgeKey)
	r.Follow(step("ragauge init"))
	r.Write("eval/nightly.yaml", step("# eval/nightly.yaml").Take(t, "model: stand-in", "model: stand-in\n        apiKeySecretRef: {name: judge, key: LLM_API_KEY}"))
	n.contains(r.Run(step("kubectl create secret").Take(t)), "Passed", "evalschedule.ragauge.dev/nightly", "faithfulness")
}

func (n namespace) newDesk() *manual.Reader {
	n.Helper()
	desk := manual.NewDesk(n.T, n.serve, "KUBECONFIG="+n.admin().kubeconfig)
	desk.Move("-n search", "-n "+n.name)
	return desk
}

// Not parallel: it turns alerts off, as the doctor would miss an Alertmanager, and restores the store.
func TestGuidesAndExamplesOnACluster(t *testing.T) {
	n := newNamespace(t)
	n.must(installChart("alerts.mode=none", "alerts.alertmanagers=null"))
	t.Cleanup(func() { n.must(installChart()) })
	desk := n.newDesk()
	n.gate("release", "rules: [{metric: hit@5, min: 0.7, maxDrop: 0.1}]")
	for _, name := range []string{"release", "nightly"} {
		n.schedule(name, "runTemplate: {spec: {datasetRef: {name: support}, gateRef: {name: release}}}")
	}
	desk.Run("ragauge dataset push support cases.xlsx; ragauge dataset push production-logs log.jsonl")
	for _, name := range []string{"search-v41", "search-v42"} {
		n.run(name, "datasetRef: {name: support}, gateRef: {name: release}")
		n.verdict(name, v1alpha1.VerdictPassed)
	}
	for _, page := range []string{"troubleshooting", "reports", "targets", "running"} {
		t.Run(page, func(t *testing.T) {
			desk.Copy(t).Follow(manual.Read(t, "docs/"+page+".md").In(manual.Cluster)...)
			for name := range strings.FieldsSeq(n.kubectl("get", "evalruns", "-o", "jsonpath={.items[*].metadata.name}")) {
				namespace{t, n.name}.verdict(name, v1alpha1.VerdictPassed)
			}
		})
	}
	operator := manual.Find(t, commandsPage, "ragauge operator")
	for _, b := range manual.Read(t, commandsPage).In(manual.Cluster) {
		if b != operator {
			t.Run(filepath.Base(b.Place), func(t *testing.T) { desk.TryExamples(t, b) })
		}
	}
	desk.Follow(manual.Read(t, "docs/store.md").In(manual.Cluster)...)
	namespace{t, operatorNamespace}.kubectl("rollout", "status", "deploy/ragauge")
}

const commandsPage = "docs/reference/cli.md"

// Not parallel: it changes where alerts go.
func TestAlertsByTheManual(t *testing.T) {
	system, theirs := namespace{t, operatorNamespace}, namespace{t, "monitoring"}
	rules, push := system.block("alerts.md", "mode: prometheusRule"), system.block("alerts.md", "mode: push")
	silence := system.block("alerts.md", "amtool", "http://localhost:9093", "http://"+pushAddress)
	monitoring.Program(t, "amtool")
	upgrade := func(values string) {
		system.exits(0, run(values, "helm", "upgrade", "ragauge", "charts/ragauge", "--namespace", operatorNamespace,
			"--reset-values", "--values", "-", "--set", strings.Join(testImage(), ","), "--wait"))
	}
	t.Cleanup(func() {
		run("", "kubectl", "delete", "namespace", theirs.name, "--wait=false")
		system.must(installChart())
	})
	upgrade(rules)
	system.contains(system.kubectl("get", "servicemonitors,prometheusrules,configmaps", "-l", "release=monitoring", "-o", "name"),
		"servicemonitor.monitoring.coreos.com/ragauge", "prometheusrule.monitoring.coreos.com/ragauge", "configmap/ragauge-dashboard")

	alertmanager := monitoring.StartAlertmanager(t, pushAddress)
	theirs.kubectl("create", "namespace", theirs.name)
	theirs.apply(`{apiVersion: v1, kind: Service, metadata: {name: alertmanager-operated}, spec: {clusterIP: None, ports: [{port: 9093}]}}`)
	theirs.apply(`{apiVersion: discovery.k8s.io/v1, kind: EndpointSlice, addressType: IPv4, ports: [{port: 9093}], endpoints: [{addresses: [%s], conditions: {ready: true}}],
  metadata: {name: alertmanager, labels: {kubernetes.io/service-name: alertmanager-operated}}}`, nodeIP)
	upgrade(push)
	system.eventually("a pushed alert", func() (bool, any) {
		alerts := alertmanager.Alerts(t, `cluster="east"`)
		return len(alerts) > 0, alerts
	})
	id := strings.TrimSpace(system.exits(0, shell(silence)))
	system.eventually("the silence to cover it", func() (bool, any) {
		alerts := alertmanager.Alerts(t, `cluster="east"`)
		return !slices.ContainsFunc(alerts, func(a monitoring.Alert) bool { return !slices.Contains(a.Status.SilencedBy, id) }), alerts
	})
}
