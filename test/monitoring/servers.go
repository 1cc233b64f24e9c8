package monitoring

import (
	"fmt"
	"net/http"
	"net/url"
	"testing"
	"time"

	"ragauge.dev/ragauge/internal/testkit"
)

// Alertmanager is the address of a running Alertmanager.
type Alertmanager string

// Alert is an alert that an Alertmanager lists.
type Alert struct {
	Labels, Annotations map[string]string
	StartsAt, EndsAt    time.Time
	Status              struct {
		State      string
		SilencedBy []string
	}
}

// StartAlertmanager runs an Alertmanager that notifies nobody.
func StartAlertmanager(tb testing.TB, address string) Alertmanager {
	tb.Helper()
	Serve(tb, "http://"+address+"/-/ready", Program(tb, "prometheus-alertmanager", "alertmanager"),
		"--config.file", writeConfig(tb, "route: {receiver: nobody}\nreceivers: [{name: nobody}]\n"),
		"--storage.path", tb.TempDir(), "--web.listen-address", address, "--cluster.listen-address", "")
	return Alertmanager(address)
}

// URL is where the Alertmanager listens.
func (a Alertmanager) URL() string { return "http://" + string(a) }

// Alerts lists the unresolved alerts, silenced ones included, that match filters such as namespace="search".
func (a Alertmanager) Alerts(tb testing.TB, filters ...string) []Alert {
	tb.Helper()
	var alerts []Alert
	getJSON(tb, a.URL()+"/api/v2/alerts?"+url.Values{"filter": filters}.Encode(), &alerts)
	return alerts
}

// Silence is a silence that an Alertmanager lists.
type Silence struct {
	ID     string
	EndsAt time.Time
}

// Expire ends a silence now, in place of waiting for its end.
func (a Alertmanager) Expire(tb testing.TB, silence Silence) {
	tb.Helper()
	if _, err := call(http.MethodDelete, a.URL()+"/api/v2/silence/"+silence.ID); err != nil {
		tb.Fatal(err)
	}
}

// Silences lists the silences, ended ones included.
func (a Alertmanager) Silences(tb testing.TB) []Silence {
	tb.Helper()
	var silences []Silence
	getJSON(tb, a.URL()+"/api/v2/silences", &silences)
	return silences
}

// Prometheus is the address of a running Prometheus.
type Prometheus string

// StartPrometheus runs the given scrape_configs every second and sends the alerts of a rule file to an Alertmanager.
func StartPrometheus(tb testing.TB, scrapeConfigs, ruleFile string, alertmanager Alertmanager) Prometheus {
	tb.Helper()
	address := testkit.FreeAddress(tb)
	config := writeConfig(tb, fmt.Sprintf(`
global: {scrape_interval: 1s, evaluation_interval: 1s}
rule_files: [%q]
alerting: {alertmanagers: [{static_configs: [{targets: [%q]}]}]}
%s
`, ruleFile, alertmanager, scrapeConfigs))
	Serve(tb, "http://"+address+"/-/ready", Program(tb, "prometheus"),
		"--config.file", config, "--storage.tsdb.path", tb.TempDir(), "--web.listen-address", address, "--rules.alert.resend-delay", "1s")
	return Prometheus(address)
}

// Query returns the labels of each series that an expression gives now.
func (p Prometheus) Query(tb testing.TB, expression string) []map[string]string {
	tb.Helper()
	var reply struct {
		Data struct {
			Result []struct{ Metric map[string]string }
		}
	}
	getJSON(tb, "http://"+string(p)+"/api/v1/query?query="+url.QueryEscape(expression), &reply)
	var series []map[string]string
	for _, result := range reply.Data.Result {
		series = append(series, result.Metric)
	}
	return series
}
