package controller

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"ragauge.dev/ragauge/internal/remote"
	"ragauge.dev/ragauge/internal/server/servertest"
)

func TestTheServiceMonitorChangesWhenItsCADoes(t *testing.T) {
	t.Parallel()
	kube := servertest.Shared(t)
	kube.InstallKinds(t, serviceMonitorKind)
	namespace := kube.Namespace(t).Name
	configMap := parse[corev1.ConfigMap](t, `metadata: {name: ragauge-ca}`)
	monitor := parse[unstructured.Unstructured](t, `{apiVersion: monitoring.coreos.com/v1, kind: ServiceMonitor, metadata: {name: ragauge}}`)
	kube.Add(t, namespace, configMap, monitor)

	config, verbs := rest.AnonymousClientConfig(kube.Config), []string{"get", "patch"}
	config.BearerToken = kube.User(t, namespace, "operator",
		rbacv1.PolicyRule{APIGroups: []string{""}, Resources: []string{"configmaps"}, Verbs: verbs},
		rbacv1.PolicyRule{APIGroups: []string{serviceMonitorKind.Group}, Resources: []string{"servicemonitors"}, Verbs: verbs})
	own, err := remote.NewCluster(config, namespace)
	must(t, err)

	o := &operator{client: own, live: own, Options: Options{ServiceMonitor: namespace + "/ragauge"}}
	for _, step := range []struct {
		ca      string
		changes bool
	}{{"one", true}, {"one", false}, {"two", true}} {
		before := monitor.GetResourceVersion()
		o.AccountAnnotations = map[string]string{remote.AnnotationCA: step.ca}
		must(t, o.publishCA(t.Context()))
		must(t, kube.Get(t.Context(), client.ObjectKeyFromObject(configMap), configMap))
		must(t, kube.Get(t.Context(), client.ObjectKeyFromObject(monitor), monitor))
		if changed := monitor.GetResourceVersion() != before; configMap.Data[caKey] != step.ca || changed != step.changes {
			t.Errorf("%+v: the ConfigMap holds %q, and the monitor changed: %v", step, configMap.Data, changed)
		}
	}
}
