// Package chart_test renders the chart with no cluster.
package chart_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"ragauge.dev/ragauge/internal/testkit"
	"ragauge.dev/ragauge/test/monitoring"
)

func template(t *testing.T, values string) (string, error) {
	t.Helper()
	command := exec.CommandContext(t.Context(), monitoring.Program(t, "helm"), "template", "ragauge",
		filepath.Join(testkit.Root(t), "charts", "ragauge"), "--kube-version", "1.34.0", "--set", "crds.enabled=false", "--values", "-")
	command.Stdin = strings.NewReader(values)
	output, err := command.CombinedOutput()
	return string(output), err
}

// render returns the objects by "Kind/name".
func render(t *testing.T, values string) map[string]*unstructured.Unstructured {
	t.Helper()
	output, err := template(t, values)
	if err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	objects := map[string]*unstructured.Unstructured{}
	for document := range strings.SplitSeq(output, "\n---\n") {
		object := new(unstructured.Unstructured)
		if err := yaml.UnmarshalStrict([]byte(document), &object.Object); err != nil {
			t.Fatalf("%v\n%s", err, document)
		}
		objects[object.GetKind()+"/"+object.GetName()] = object
	}
	return objects
}

func TestEachWayOfAlertingHasEveryAlertForItsOwnJob(t *testing.T) {
	shipped, err := os.ReadFile(filepath.Join(testkit.Root(t), "charts", "ragauge", "files", "prometheus-rules.yaml"))
	if err != nil {
		t.Fatal(err)
	}
	for mode, place := range map[string][]string{
		"prometheusRule": {"PrometheusRule/ragauge", "spec"},
		"prometheusFile": {"ConfigMap/ragauge-alerts", "data", "ragauge.rules.yaml"},
		"grafana":        {"ConfigMap/ragauge-alerts", "data", "ragauge.yaml"},
	} {
		t.Run(mode, func(t *testing.T) {
			object := render(t, "alerts: {mode: "+mode+"}\nmonitoring: {job: east, labels: {release: mine}}")[place[0]]
			if object == nil || object.GetLabels()["release"] != "mine" {
				t.Fatalf("want %s with the given label, got %v", place[0], object)
			}
			rules, _, _ := unstructured.NestedFieldNoCopy(object.Object, place[1:]...)
			text, isFile := rules.(string)
			if !isFile {
				data, _ := yaml.Marshal(rules)
				text = string(data)
			}
			if diff := cmp.Diff(matches(`Ragauge[A-Z][A-Za-z]+`, string(shipped)), matches(`Ragauge[A-Z][A-Za-z]+`, text)); diff != "" {
				t.Error(diff)
			}
			if diff := cmp.Diff([]string{`job="east"`}, matches(`job=\\?"\w+\\?"`, text)); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func matches(pattern, text string) []string {
	return slices.Compact(slices.Sorted(slices.Values(regexp.MustCompile(pattern).FindAllString(text, -1))))
}

func TestBadValuesAreRefused(t *testing.T) {
	for values, want := range map[string]string{
		"alert: {mode: push}":                      "alert",
		"alerts: {mode: email}":                    "prometheusRule",
		"alerts: {mode: push}":                     "go together",
		`alerts: {alertmanagers: ["http://a:93"]}`: "go together",
		"maxActiveRuns: 0":                         "maxActiveRuns",
		"store: {textRetention: 30d}":              "textRetention",
	} {
		if output, err := template(t, values); err == nil || !strings.Contains(output, want) {
			t.Errorf("%s: want a refusal with %q, got %v\n%.300s", values, want, err, output)
		}
	}
}
