//go:build e2e

package e2e

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/yaml"

	"ragauge.dev/ragauge/api/v1alpha1"
	"ragauge.dev/ragauge/internal/testkit"
	"ragauge.dev/ragauge/internal/testkit/standin"
	"ragauge.dev/ragauge/test/monitoring"
)

func TestDriftAlertFiresAndResolves(t *testing.T) {
	t.Parallel()
	scrapeConfigs := newNamespace(t).scrapeConfigs()
	c := startCranfield(t)
	c.dataset("blind", "tier: Blind, "+cranfieldFiles)
	pushed := monitoring.StartAlertmanager(t, pushAddress)
	ruled := monitoring.StartAlertmanager(t, testkit.FreeAddress(t))
	prometheus := monitoring.StartPrometheus(t, scrapeConfigs, chartFile(t, "prometheus-rules.yaml"), ruled)
	driftAlert := func(alertmanager monitoring.Alertmanager, want int) (alerts []monitoring.Alert) {
		t.Helper()
		c.eventually("the drift alert to come or go", func() (bool, any) {
			alerts = alertmanager.Alerts(t, `namespace="`+c.name+`"`)
			return len(alerts) == want, alerts
		})
		return alerts
	}
	awaitDrift := func(want v1alpha1.Drift) *v1alpha1.QualityGate {
		t.Helper()
		return await(c.namespace, "production", "to be "+string(want), func(gate *v1alpha1.QualityGate) bool {
			return len(gate.Status.Schedules) == 1 && gate.Status.Schedules[0].Drift == want
		})
	}

	_, judge := c.startJudge(standin.Options{})
	c.gate("production", "alertLabels: {team: search}, drift: {rules: [{metric: hit@5, maxDrop: 0.05}]}, "+
		"rules: [{metric: hit@5, min: 0.1}, {metric: latency_p95_ms, max: 60000}]")
	c.schedule("nightly", `schedule: "@every 5s", dailyBudget: {maxCost: 100, maxTokens: 1000000000}, runTemplate: {spec: `+
		`{datasetRef: {name: blind}, gateRef: {name: production}, sample: {size: 100}, target: %s, judge: %s}}`, c.target(), judge)
	awaitDrift(v1alpha1.DriftStable)
	driftAlert(pushed, 0)

	c.worsen("recall")
	if gate := awaitDrift(v1alpha1.DriftDrifting); !meta.IsStatusConditionTrue(gate.Status.Conditions, v1alpha1.ConditionDrifting) {
		t.Errorf("Drifting is not true in %+v", gate.Status.Conditions)
	}
	wantLabels := map[string]string{
		"alertname": "RagaugeDrift", "severity": "critical", "job": "ragauge",
		"namespace": c.name, "gate": "production", "schedule": "nightly", "team": "search",
	}
	var description string
	for _, alertmanager := range []monitoring.Alertmanager{pushed, ruled} {
		alert := driftAlert(alertmanager, 1)[0]
		if diff := cmp.Diff(wantLabels, alert.Labels); diff != "" {
			t.Error(diff)
		}
		description = alert.Annotations["description"]
		c.contains(description, "hit@5", "Since 20", "To see why: ")
	}
	t.Log(description)
	_, command, _ := strings.Cut(description, "To see why: ")
	c.contains(c.exits(0, run("", "sh", "-c", command)), "hit@5", "Failed", "not retrieved", "its text is hidden")
	c.contains(c.kubectl("get", "events", "--field-selector", "involvedObject.kind=QualityGate"), "Drifting")
	c.checkGrafanaAlerts(prometheus)
	c.checkDashboard(prometheus)

	c.contains(c.exits(0, run("", "sh", "-c", command+" --unblind 3 2>&1")), "Unblinded the worst 3")

	c.worsen("none")
	awaitDrift(v1alpha1.DriftStable)
	driftAlert(pushed, 0)
	driftAlert(ruled, 0)
}

// scrapeConfigs prepares for a plain Prometheus as the manual says, and returns its job.
func (n namespace) scrapeConfigs() string {
	n.Helper()
	n.gate("any", "rules: [{metric: hit@5, min: 0.1}]") // the operator makes its accounts only where it has work
	n.awaitAccount()
	n.kubectl("create", "serviceaccount", "prometheus")
	ca := filepath.Join(n.TempDir(), "ca.crt")
	n.follow("alerts.md", "clusterrolebinding", "prometheus-ragauge", n.name, "monitoring:", n.name+":", "-n search", "-n "+n.name, "ragauge-ca.crt", ca)
	return n.block("alerts.md", "scrape_configs", "ragauge-ca.crt", ca,
		"/var/run/secrets/kubernetes.io/serviceaccount/token", n.writeFile("token", n.token("prometheus")))
}

func chartFile(t *testing.T, name string) string {
	t.Helper()
	return filepath.Join(testkit.Root(t), "charts", "ragauge", "files", name)
}

// checkGrafanaAlerts runs every query of the provisioning file. Only those for drift may find this namespace.
func (n namespace) checkGrafanaAlerts(prometheus monitoring.Prometheus) {
	var file struct {
		Groups []struct {
			Rules []struct {
				Title string
				Data  []struct{ Model struct{ Expr string } }
			}
		}
	}
	data, err := os.ReadFile(chartFile(n.T, "grafana-alerts.yaml"))
	n.must(err)
	n.must(yaml.Unmarshal(data, &file))
	var found []string
	for _, rule := range file.Groups[0].Rules {
		for _, query := range rule.Data {
			if query.Model.Expr == "" {
				continue
			}
			for _, labels := range prometheus.Query(n, query.Model.Expr) {
				if labels["namespace"] == n.name || labels["namespace"] == "" {
					found = append(found, rule.Title)
				}
			}
		}
	}
	if diff := cmp.Diff([]string{"RagaugeDrift", "RagaugeDrift"}, found); diff != "" {
		n.Errorf("want the condition and the text of one alert:\n%s", diff)
	}
}

var labelValues = regexp.MustCompile(`^label_values\((.*), \w+\)$`)

// checkDashboard runs every query of the dashboard, with its variables set as Grafana would. Each must find something, if not
// in every layer then in one.
func (n namespace) checkDashboard(prometheus monitoring.Prometheus) {
	var board struct {
		Templating struct {
			List []struct{ Name, Type, Query string }
		}
		Panels []struct {
			Title, Repeat string
			Targets       []struct{ Expr, LegendFormat string }
		}
	}
	data, err := os.ReadFile(chartFile(n.T, "dashboard.json"))
	n.must(err)
	n.must(json.Unmarshal(data, &board))

	// A step of a second in place of a minute lets a Prometheus that has just started see an increase.
	values := []string{"$namespace", n.name, "$gate", "production", "$schedule", "nightly", "$__rate_interval", "1m", "[1d:1m]", "[5m:1s]"}
	for _, variable := range board.Templating.List {
		if variable.Type != "query" {
			continue
		}
		metrics := []string{"none"}
		for _, labels := range prometheus.Query(n, strings.NewReplacer(values...).Replace(labelValues.FindStringSubmatch(variable.Query)[1])) {
			metrics = append(metrics, labels["metric"])
		}
		// A replacer takes the first pair that fits, so the values above stay.
		values = append(values, "$"+variable.Name, strings.Join(metrics, "|"))
	}
	series, queries := map[string]int{}, 0
	for _, panel := range board.Panels {
		if panel.Repeat != "" {
			panel.Title = "a layer"
		}
		for _, target := range panel.Targets {
			series[panel.Title+": "+target.LegendFormat] += len(prometheus.Query(n, strings.NewReplacer(values...).Replace(target.Expr)))
			queries++
		}
	}
	n.Logf("ran %d dashboard queries", queries)
	if queries == 0 {
		n.Error("the dashboard has no queries")
	}
	for name, count := range series {
		if count == 0 {
			n.Errorf("the dashboard's %q is empty", name)
		}
	}
}
