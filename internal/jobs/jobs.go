// Package jobs builds the Jobs that judge cases and fetch datasets. It creates nothing.
package jobs

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"ragauge.dev/ragauge/api/v1alpha1"
)

// What marks the objects that the operator makes.
const (
	LabelManagedBy = "app.kubernetes.io/managed-by"
	ManagedBy      = "ragauge"
	// LabelComponent is "worker" or "fetch".
	LabelComponent = "app.kubernetes.io/component"
	// Container names Ragauge's container among any sidecars.
	Container = "ragauge"
)

// Where a fetch pod finds its input.
const (
	DatasetVariable = "RAGAUGE_DATASET"
	ClaimsDir       = "/data/claims"
	ConfigMapsDir   = "/data/configmaps"
)

const (
	// ExitBadInput is the exit code after which another pod would do no better.
	ExitBadInput = 2
	// ExitInvalidData is the same for a fetch pod that got its file, and found no valid set of cases in it.
	ExitInvalidData = 4
	// FetchDeadline bounds one reading of a dataset.
	FetchDeadline = 30 * time.Minute

	// Linux refuses to start a program with a variable of 128 KiB.
	maxVariableBytes = 120 << 10
)

// Settings are the same for every Job of an installation.
type Settings struct {
	Image      string
	PullPolicy corev1.PullPolicy
	// Env tells a pod where the results API is, and TokenPath where its token is to lie.
	Env       []corev1.EnvVar
	TokenPath string
	Defaults  v1alpha1.PodOptions
}

// Worker builds the Job whose pods work for one attempt, for at most the given time. spec has its template resolved.
func (s *Settings) Worker(run *v1alpha1.EvalRun, spec *v1alpha1.RunSpec, name, attempt string, limit time.Duration) *batchv1.Job {
	pod := s.pod("worker", spec.Pod, spec.SecretRefs(), "512Mi")
	pod.Labels[v1alpha1.LabelAttempt] = attempt
	job := newJob(name, run, "EvalRun", pod, limit)
	job.Labels[v1alpha1.LabelAttempt] = attempt
	// With no completions this is a work queue: any pod that exits 0 has been told that the attempt is over.
	workers := cmp.Or(spec.Workers, 1)
	job.Spec.Parallelism = &workers
	job.Spec.BackoffLimit = new(workers + 2)
	return job
}

// Fetch builds the Job that reads a dataset's sources and uploads its cases.
func (s *Settings) Fetch(dataset *v1alpha1.EvalDataset, name string) (*batchv1.Job, error) {
	spec := dataset.Spec
	spec.Pod = nil
	encoded, err := json.Marshal(spec)
	if err != nil {
		return nil, fmt.Errorf("encode the spec: %w", err)
	}
	// The kubelet would replace $(NAME) with another variable, which may hold a key.
	encoded = bytes.ReplaceAll(encoded, []byte("$"), []byte(`\u0024`))
	if len(encoded) > maxVariableBytes {
		return nil, fmt.Errorf("a spec with an http, s3 or volume source may hold %d KiB; move its inline text to a ConfigMap", maxVariableBytes>>10)
	}

	pod := s.pod("fetch", dataset.Spec.Pod, spec.SecretRefs(), "1Gi")
	container := &pod.Spec.Containers[0]
	container.Env = append(container.Env, corev1.EnvVar{Name: DatasetVariable, Value: string(encoded)})
	mount(pod, corev1.VolumeMount{Name: "tmp", MountPath: "/tmp"}, corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}})
	for i, source := range spec.Sources() {
		mountSource(pod, fmt.Sprint("source-", i), source)
	}
	job := newJob(name, dataset, "EvalDataset", pod, FetchDeadline)
	job.Spec.BackoffLimit = new(int32(1))
	return job, nil
}

func mountSource(pod *corev1.PodTemplateSpec, name string, source *v1alpha1.Source) {
	var dir string
	var volume corev1.VolumeSource
	switch {
	case source.Volume != nil:
		dir = path.Join(ClaimsDir, source.Volume.ClaimName)
		volume.PersistentVolumeClaim = &corev1.PersistentVolumeClaimVolumeSource{ClaimName: source.Volume.ClaimName, ReadOnly: true}
	case source.ConfigMap != nil:
		dir = path.Join(ConfigMapsDir, source.ConfigMap.Name)
		volume.ConfigMap = &corev1.ConfigMapVolumeSource{LocalObjectReference: corev1.LocalObjectReference{Name: source.ConfigMap.Name}}
	default:
		return
	}
	if !slices.ContainsFunc(pod.Spec.Containers[0].VolumeMounts, func(m corev1.VolumeMount) bool { return m.MountPath == dir }) {
		mount(pod, corev1.VolumeMount{Name: name, MountPath: dir, ReadOnly: true}, volume)
	}
}

func newJob(name string, owner metav1.Object, kind string, pod *corev1.PodTemplateSpec, limit time.Duration) *batchv1.Job {
	return &batchv1.Job{
		ObjectMeta: metav1.ObjectMeta{
			Name: name, Namespace: owner.GetNamespace(), OwnerReferences: OwnedBy(owner, kind),
			Labels: map[string]string{LabelManagedBy: ManagedBy, LabelComponent: pod.Labels[LabelComponent]},
		},
		Spec: batchv1.JobSpec{
			ActiveDeadlineSeconds: new(int64(limit / time.Second)),
			Template:              *pod,
			PodFailurePolicy: &batchv1.PodFailurePolicy{Rules: []batchv1.PodFailurePolicyRule{{
				Action:          batchv1.PodFailurePolicyActionIgnore,
				OnPodConditions: []batchv1.PodFailurePolicyOnPodConditionsPattern{{Type: corev1.DisruptionTarget, Status: corev1.ConditionTrue}},
			}, {
				Action: batchv1.PodFailurePolicyActionFailJob,
				OnExitCodes: &batchv1.PodFailurePolicyOnExitCodesRequirement{
					ContainerName: new(Container), Operator: batchv1.PodFailurePolicyOnExitCodesOpIn, Values: []int32{ExitBadInput, ExitInvalidData},
				},
			}}},
		},
	}
}

// OwnedBy makes one of Ragauge's resources the controller of an object. It does not block the owner's deletion,
// which would take the right to its finalizers.
func OwnedBy(owner metav1.Object, kind string) []metav1.OwnerReference {
	return []metav1.OwnerReference{{
		APIVersion: v1alpha1.GroupVersion.String(), Kind: kind, Name: owner.GetName(), UID: owner.GetUID(), Controller: new(true),
	}}
}

// Name joins as much of an owner's name as fits in a DNS label with a suffix, which must be unique by itself.
func Name(owner, suffix string) string {
	owner = strings.ReplaceAll(owner, ".", "-")
	return strings.TrimRight(owner[:min(len(owner), 62-len(suffix))], "-") + "-" + suffix
}
