package controller

import (
	"context"
	"fmt"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"ragauge.dev/ragauge/internal/remote"
)

const (
	publishEvery = time.Minute
	// caKey is where the chart's ServiceMonitor looks, in the ConfigMap of its own name and -ca.
	caKey = "ca.crt"
	// annotationCAVersion on the ServiceMonitor holds that ConfigMap's resourceVersion.
	annotationCAVersion = "ragauge.dev/ca-version"
)

var serviceMonitorKind = schema.GroupVersionKind{Group: "monitoring.coreos.com", Version: "v1", Kind: "ServiceMonitor"}

// publishCA lets Prometheus check the operator's certificate, whose CA is made after the chart is rendered.
// The chart grants the rights to these two objects, since only it knows their names.
func (o *operator) publishCA(ctx context.Context) error {
	if o.ServiceMonitor == "" {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, publishEvery)
	defer cancel()
	namespace, name, _ := strings.Cut(o.ServiceMonitor, "/")

	var configMap corev1.ConfigMap
	if err := o.live.Get(ctx, client.ObjectKey{Namespace: namespace, Name: name + "-ca"}, &configMap); err != nil {
		return fmt.Errorf("read ConfigMap %s-ca: %w", o.ServiceMonitor, err)
	}
	if ca := o.AccountAnnotations[remote.AnnotationCA]; configMap.Data[caKey] != ca {
		patch := client.MergeFrom(configMap.DeepCopy())
		configMap.Data = map[string]string{caKey: ca}
		if err := o.client.Patch(ctx, &configMap, patch); err != nil {
			return fmt.Errorf("write ConfigMap %s-ca: %w", o.ServiceMonitor, err)
		}
	}

	// The Prometheus Operator drops a ServiceMonitor whose CA is missing, and by default looks again only when the monitor changes.
	var monitor metav1.PartialObjectMetadata
	monitor.SetGroupVersionKind(serviceMonitorKind)
	if err := o.live.Get(ctx, client.ObjectKey{Namespace: namespace, Name: name}, &monitor); err != nil {
		return fmt.Errorf("read ServiceMonitor %s: %w", o.ServiceMonitor, err)
	}
	if monitor.Annotations[annotationCAVersion] == configMap.ResourceVersion {
		return nil
	}
	patch := client.MergeFrom(monitor.DeepCopy())
	metav1.SetMetaDataAnnotation(&monitor.ObjectMeta, annotationCAVersion, configMap.ResourceVersion)
	if err := o.client.Patch(ctx, &monitor, patch); err != nil {
		return fmt.Errorf("annotate ServiceMonitor %s: %w", o.ServiceMonitor, err)
	}
	return nil
}
