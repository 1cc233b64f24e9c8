package jobs

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"ragauge.dev/ragauge/api/v1alpha1"
	"ragauge.dev/ragauge/internal/outbound"
)

// A mesh proxy that is an ordinary container starts too late for the first request and never exits.
var nativeSidecars = map[string]string{
	"sidecar.istio.io/nativeSidecar":                      "true",
	"config.alpha.linkerd.io/proxy-enable-native-sidecar": "true",
}

// pod builds a pod that runs `ragauge COMMAND` under Pod Security "restricted", with no token for the API server.
func (s *Settings) pod(command string, own *v1alpha1.PodOptions, secrets []v1alpha1.SecretKeyRef, memoryLimit string) *corev1.PodTemplateSpec {
	own = cmp.Or(own, &v1alpha1.PodOptions{})
	resources := cmp.Or(own.Resources, s.Defaults.Resources, &v1alpha1.Resources{
		Requests: v1alpha1.Amounts{CPU: new(resource.MustParse("100m")), Memory: new(resource.MustParse("64Mi"))},
		Limits:   v1alpha1.Amounts{Memory: new(resource.MustParse(memoryLimit))},
	})
	pod := &corev1.PodTemplateSpec{
		ObjectMeta: metav1.ObjectMeta{
			Labels:      merged(s.Defaults.Labels, own.Labels, map[string]string{LabelManagedBy: ManagedBy, LabelComponent: command}),
			Annotations: merged(nativeSidecars, s.Defaults.Annotations, own.Annotations),
		},
		Spec: corev1.PodSpec{
			RestartPolicy:                 corev1.RestartPolicyNever,
			AutomountServiceAccountToken:  new(false),
			EnableServiceLinks:            new(false),
			TerminationGracePeriodSeconds: new(int64(10)),
			ServiceAccountName:            cmp.Or(own.ServiceAccountName, s.Defaults.ServiceAccountName, "default"),
			PriorityClassName:             cmp.Or(own.PriorityClassName, s.Defaults.PriorityClassName),
			Affinity:                      (*corev1.Affinity)(cmp.Or(own.Affinity, s.Defaults.Affinity)),
			NodeSelector:                  merged(s.Defaults.NodeSelector, own.NodeSelector),
			Tolerations:                   slices.Concat(s.Defaults.Tolerations, own.Tolerations),
			ImagePullSecrets:              slices.Concat(s.Defaults.ImagePullSecrets, own.ImagePullSecrets),
			SecurityContext: &corev1.PodSecurityContext{
				RunAsNonRoot:   new(true),
				SeccompProfile: &corev1.SeccompProfile{Type: corev1.SeccompProfileTypeRuntimeDefault},
			},
			Containers: []corev1.Container{{
				Name: Container, Image: s.Image, ImagePullPolicy: s.PullPolicy, Args: []string{command},
				Env:                      slices.Concat(s.Env, memoryEnv(resources), secretEnv(secrets)),
				Resources:                corev1.ResourceRequirements{Requests: resourceList(resources.Requests), Limits: resourceList(resources.Limits)},
				TerminationMessagePolicy: corev1.TerminationMessageFallbackToLogsOnError,
				SecurityContext: &corev1.SecurityContext{
					AllowPrivilegeEscalation: new(false),
					ReadOnlyRootFilesystem:   new(true),
					Capabilities:             &corev1.Capabilities{Drop: []corev1.Capability{"ALL"}},
				},
			}},
		},
	}
	token := &corev1.ServiceAccountTokenProjection{Audience: v1alpha1.TokenAudience, ExpirationSeconds: new(int64(3600)), Path: path.Base(s.TokenPath)}
	mount(pod, corev1.VolumeMount{Name: "token", MountPath: path.Dir(s.TokenPath), ReadOnly: true},
		corev1.VolumeSource{Projected: &corev1.ProjectedVolumeSource{Sources: []corev1.VolumeProjection{{ServiceAccountToken: token}}}})
	return pod
}

func mount(pod *corev1.PodTemplateSpec, at corev1.VolumeMount, source corev1.VolumeSource) {
	pod.Spec.Volumes = append(pod.Spec.Volumes, corev1.Volume{Name: at.Name, VolumeSource: source})
	pod.Spec.Containers[0].VolumeMounts = append(pod.Spec.Containers[0].VolumeMounts, at)
}

// memoryEnv makes Go collect garbage before the kernel ends the pod.
func memoryEnv(resources *v1alpha1.Resources) []corev1.EnvVar {
	limit := resources.Limits.Memory
	if limit == nil || limit.Value() <= 0 {
		return nil
	}
	return []corev1.EnvVar{{Name: "GOMEMLIMIT", Value: strconv.FormatInt(limit.Value()/5*4, 10)}}
}

func secretEnv(refs []v1alpha1.SecretKeyRef) []corev1.EnvVar {
	var env []corev1.EnvVar
	for i, ref := range refs {
		if slices.Contains(refs[:i], ref) {
			continue
		}
		selector := &corev1.SecretKeySelector{LocalObjectReference: corev1.LocalObjectReference{Name: ref.Name}, Key: ref.Key}
		env = append(env, corev1.EnvVar{Name: outbound.PodVariable(ref), ValueFrom: &corev1.EnvVarSource{SecretKeyRef: selector}})
	}
	return env
}

// merged lays maps over each other; the last wins.
func merged(layers ...map[string]string) map[string]string {
	all := map[string]string{}
	for _, layer := range layers {
		maps.Copy(all, layer)
	}
	return all
}

func resourceList(amounts v1alpha1.Amounts) corev1.ResourceList {
	list := corev1.ResourceList{}
	for name, amount := range map[corev1.ResourceName]*resource.Quantity{
		corev1.ResourceCPU: amounts.CPU, corev1.ResourceMemory: amounts.Memory, corev1.ResourceEphemeralStorage: amounts.EphemeralStorage,
	} {
		if amount != nil {
			list[name] = amount.DeepCopy()
		}
	}
	return list
}
