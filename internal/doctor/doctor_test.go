package doctor_test

import (
	"errors"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"ragauge.dev/ragauge/api/v1alpha1"
	"ragauge.dev/ragauge/internal/doctor"
	"ragauge.dev/ragauge/internal/remote"
	"ragauge.dev/ragauge/internal/server/servertest"
	"ragauge.dev/ragauge/internal/testkit"
)

const home = "ragauge-system"

var must = testkit.Must

func TestMain(m *testing.M) {
	defer servertest.Stop()
	m.Run()
}

func object(t *testing.T, manifest string) *unstructured.Unstructured {
	object := &unstructured.Unstructured{}
	must(t, yaml.Unmarshal([]byte(manifest), object))
	return object
}

// expect checks one finding, given as its level and a part of its text.
func expect(t *testing.T, cluster *remote.Cluster, check string, level doctor.Level, text string) {
	t.Helper()
	for _, got := range doctor.Examine(t.Context(), cluster) {
		if (got.Level == doctor.Fail || got.Level == doctor.Warn) && got.Fix == "" {
			t.Errorf("%+v names no fix", got)
		}
		if got.Check == check {
			if got.Level != level || !strings.Contains(got.Detail+got.Fix, text) {
				t.Errorf("got %+v, want %s with %q", got, level, text)
			}
			return
		}
	}
	t.Errorf("there is no check %q", check)
}

func TestEachFaultIsNamedUntilItIsMended(t *testing.T) {
	api, ctx := servertest.NewAPI(t), t.Context()
	token := api.Admin(t)
	cluster := api.Cluster(t, api.Served(t).Name, token)
	expect(t, cluster, "CRDs", doctor.OK, "all four")
	expect(t, cluster, "results API", doctor.OK, "the service proxy")
	expect(t, cluster, "operator", doctor.Fail, "install the chart")

	api.Add(t, "", &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: home}})
	api.Add(t, home, object(t, `
apiVersion: apps/v1
kind: Deployment
metadata: {name: ragauge, labels: &labels {app.kubernetes.io/name: ragauge, app.kubernetes.io/component: operator}}
spec:
  selector: {matchLabels: *labels}
  template:
    metadata: {labels: *labels}
    spec: {containers: [{name: operator, image: ragauge}], volumes: [{name: store, persistentVolumeClaim: {claimName: ragauge}}]}`),
		object(t, `{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: ragauge}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}`))
	expect(t, cluster, "operator", doctor.Fail, "is not ready")
	expect(t, cluster, "volume", doctor.Fail, "store.storageClassName")

	meta := metav1.ObjectMeta{Namespace: home, Name: "ragauge"}
	must(t, api.Status().Patch(ctx, &appsv1.Deployment{ObjectMeta: meta}, client.RawPatch(client.Merge.Type(), []byte(`{"status":{"replicas":1,"readyReplicas":1}}`))))
	must(t, api.Status().Patch(ctx, &corev1.PersistentVolumeClaim{ObjectMeta: meta}, client.RawPatch(client.Merge.Type(), []byte(`{"status":{"phase":"Bound"}}`))))
	expect(t, cluster, "operator", doctor.OK, "is ready")
	expect(t, cluster, "volume", doctor.OK, "is bound")

	expect(t, cluster, "alerts", doctor.Warn, "alerts.mode")
	api.Server.RecordPush(errors.New("connection refused"))
	expect(t, cluster, "alerts", doctor.Fail, "connection refused")
	api.Server.RecordPush(nil)
	expect(t, cluster, "alerts", doctor.OK, "reached every Alertmanager")

	api.Stop()
	expect(t, cluster, "results API", doctor.Fail, "no endpoints available")

	empty := api.Cluster(t, api.Namespace(t).Name, token)
	expect(t, empty, "namespace", doctor.Warn, "no Ragauge resource yet")
	api.Add(t, empty.Namespace, object(t, `{apiVersion: ragauge.dev/v1alpha1, kind: EvalDataset, metadata: {name: a}, spec: {source: {pushed: {}}}}`))
	expect(t, empty, "namespace", doctor.Fail, "`namespaces`")
}

func TestCRDsOfAnotherVersionAreFound(t *testing.T) {
	api := servertest.NewAPI(t)
	cluster := api.Cluster(t, api.Served(t).Name, api.Admin(t))
	expect(t, cluster, "CRD schemas", doctor.OK, "are those of")

	gates := object(t, `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: qualitygates.ragauge.dev}}`)
	rename := func(from, to string) {
		const fields = "/spec/versions/0/schema/openAPIV3Schema/properties/spec/properties/"
		must(t, api.Patch(t.Context(), gates, client.RawPatch(types.JSONPatchType, []byte(`[{"op": "move", "from": "`+fields+from+`", "path": "`+fields+to+`"}]`))))
	}
	rename("minCases", "leastCases")
	defer rename("leastCases", "minCases")
	expect(t, cluster, "CRD schemas", doctor.Fail, "the CRDs of QualityGate are not those of the operator")
}

func TestWhatAUserMayNotReadIsUnknown(t *testing.T) {
	api := servertest.NewAPI(t)
	name := api.Served(t).Name
	viewer := api.Cluster(t, name, api.User(t, name, "viewer",
		rbacv1.PolicyRule{APIGroups: []string{""}, Resources: []string{"serviceaccounts"}, Verbs: []string{"get"}},
		rbacv1.PolicyRule{APIGroups: []string{""}, Resources: []string{"serviceaccounts/token"}, Verbs: []string{"create"}, ResourceNames: []string{v1alpha1.ViewerAccount}}))
	expect(t, viewer, "rights", doctor.Warn, "you may read results; you may not change results")
	expect(t, viewer, "operator", doctor.Unknown, "cluster admin")
	expect(t, viewer, "results API", doctor.OK, "version")
	expect(t, api.Cluster(t, name, api.User(t, name, "stranger")), "rights", doctor.Fail, "create rolebinding")
}

func TestAPrometheusThatSelectsNothingIsFound(t *testing.T) {
	api := servertest.NewAPI(t)
	monitoring := schema.GroupVersion{Group: "monitoring.coreos.com", Version: "v1"}
	api.InstallKinds(t, monitoring.WithKind("Prometheus"), monitoring.WithKind("PrometheusRule"), monitoring.WithKind("ServiceMonitor"))
	name := api.Served(t).Name
	cluster := api.Cluster(t, name, api.Admin(t))
	add := func(namespace, kind, rest string) {
		added := object(t, `{apiVersion: monitoring.coreos.com/v1, kind: `+kind+`, metadata: {generateName: a, labels: {app.kubernetes.io/name: ragauge}}, `+rest+`}`)
		api.Add(t, namespace, added)
	}
	defer func() {
		must(t, api.DeleteAllOf(t.Context(), object(t, `{apiVersion: monitoring.coreos.com/v1, kind: PrometheusRule}`), client.InNamespace(name)))
	}()

	add(name, "PrometheusRule", "spec: {}")
	add("default", "Prometheus", "spec: {ruleSelector: {}}")
	add("default", "Prometheus", "spec: {ruleSelector: {matchLabels: {release: stack}}, ruleNamespaceSelector: {}}")
	expect(t, cluster, "alerts", doctor.Fail, "no Prometheus selects")
	add(name, "Prometheus", "spec: {ruleSelector: {}}")
	expect(t, cluster, "alerts", doctor.Warn, "no ServiceMonitor")
	add(name, "ServiceMonitor", "spec: {}")
	expect(t, cluster, "alerts", doctor.Fail, "does not select the ServiceMonitor")
	add("default", "Prometheus", "spec: {ruleSelector: {}, ruleNamespaceSelector: {}, serviceMonitorSelector: {}, serviceMonitorNamespaceSelector: {}}")
	expect(t, cluster, "alerts", doctor.OK, "selects the rules and the ServiceMonitor")
}
