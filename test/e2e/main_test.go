//go:build e2e

// Package e2e tests the image and the chart on a real cluster. Run it with `make e2e`.
//
// The tests run on the cluster's network, so pods reach the servers that they start. Each has a namespace of its own and
// calls t.Parallel, except those that disturb the operator.
package e2e

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/go-logr/logr"
	"sigs.k8s.io/controller-runtime/pkg/client/config"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"ragauge.dev/ragauge/internal/remote"
	"ragauge.dev/ragauge/test/manual"
)

const operatorNamespace = "ragauge-system"

var (
	// cluster acts as the administrator.
	cluster *remote.Cluster
	// nodeIP is where pods reach the servers of a test.
	nodeIP = os.Getenv("MINICLUSTER_NODE_IP")
	// pushAddress is where the operator pushes alerts. Only the test of alerts listens there.
	pushAddress = nodeIP + ":9093"
)

func TestMain(m *testing.M) {
	if err := setUp(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(manual.Main(m, ".", manual.Cluster, manual.Controllers))
}

func setUp() error {
	if nodeIP == "" {
		return errors.New("these tests change the cluster that they run on; start them with `make e2e`")
	}
	log.SetLogger(logr.Discard())
	restConfig, err := config.GetConfig()
	if err != nil {
		return err
	}
	if cluster, err = remote.NewCluster(restConfig, operatorNamespace); err != nil {
		return err
	}
	if err := installCRDs(`"$(hack/tool prometheus-crds)"/*_{servicemonitors,prometheusrules}.yaml`); err != nil {
		return err
	}
	return installChart()
}

// installCRDs takes a pattern of files for the shell.
func installCRDs(files string) error {
	return shell(`printf -- '--filename=%s\n' ` + files + ` | xargs kubectl apply --server-side
		established() { kubectl get crds -o 'jsonpath={range .items[*]}={.status.conditions[?(@.type=="Established")].status}{"\n"}{end}'; }
		while [[ $(established | sort -u) != =True ]]; do sleep 0.2; done`).err()
}

// testImage holds the chart's values for the image that the cluster was given.
func testImage() []string {
	return []string{"image.tag=" + os.Getenv("VERSION"), "image.pullPolicy=Never"}
}

// installChart installs or upgrades the release, with more values if given, and always restarts the operator.
func installChart(values ...string) error {
	if err := run("", "kubectl", "apply", "-f", "config/default/namespace.yaml").err(); err != nil {
		return err
	}
	values = slices.Concat(testImage(), []string{
		"operator.podAnnotations.restart=r" + randomWord(), "monitoring.serviceMonitor.enabled=true",
		"alerts.mode=push", "alerts.alertmanagers={http://" + pushAddress + "}",
		// The node has two cores for every test's pods together.
		"podDefaults.resources.requests.cpu=10m", "podDefaults.resources.limits.memory=128Mi",
	}, values)
	return run("", "helm", "upgrade", "--install", "ragauge", "charts/ragauge", "--namespace", operatorNamespace,
		"--reset-values", "--wait", "--timeout", "3m", "--set", strings.Join(values, ",")).err()
}
