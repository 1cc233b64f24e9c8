package v1alpha1

import (
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// EvalRunSpec is a run written out in full, or the name of a template and a revision.
// +kubebuilder:validation:XValidation:rule="has(self.templateRef) != has(self.datasetRef)",message="set either datasetRef or templateRef"
// +kubebuilder:validation:XValidation:rule="!has(self.templateRef) || !(has(self.gateRef) || has(self.sample) || has(self.window) || has(self.metrics) || has(self.rubrics) || has(self.scoring) || has(self.target) || has(self.judge) || has(self.budget) || has(self.workers) || has(self.deadline) || has(self.pod))",message="a run with templateRef may set only revision and suspend; put the rest in the EvalSchedule's runTemplate"
type EvalRunSpec struct {
	// templateRef names an EvalSchedule whose runTemplate this run uses. Such a run never moves the schedule's drift.
	// +optional
	TemplateRef *Ref `json:"templateRef,omitempty"`

	RunSpec `json:",inline"`
}

// RunSpec says what to measure and within which limits. Editing what is measured starts a new attempt;
// editing budget, limits, workers, deadline, pod or suspend lets the attempt go on.
// +kubebuilder:validation:XValidation:rule="!has(self.budget) || !has(self.budget.maxCost) || (has(self.judge) && has(self.judge.price) && (!has(self.judge.cascade) || has(self.judge.cascade.price)))",message="budget.maxCost needs judge.price (and the cascade's); set it, or use budget.maxTokens"
// +kubebuilder:validation:XValidation:rule="!has(self.rubrics) || has(self.judge)",message="rubrics need a judge"
type RunSpec struct {
	// datasetRef names the EvalDataset. An attempt keeps the snapshot that it started with.
	// +optional
	DatasetRef *Ref `json:"datasetRef,omitempty"`

	// gateRef names the QualityGate that gives the verdict. With none, a run passes when at most 1% of its cases failed.
	// +optional
	GateRef *Ref `json:"gateRef,omitempty"`

	// revision identifies the version of the system under test, such as an image tag or a commit.
	// +optional
	// +kubebuilder:validation:MaxLength=253
	Revision string `json:"revision,omitempty"`

	// sample starts on part of the set and goes on only while a rule is undecided.
	// +optional
	Sample *Sample `json:"sample,omitempty"`

	// window keeps only the cases whose created_at lies within this long before the run, such as 24h. Meant for production logs.
	// +optional
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:Pattern=`^([0-9]{1,5}(\.[0-9]+)?h|[0-9]{1,7}(\.[0-9]+)?(ms|s|m)){1,4}$`
	Window *metav1.Duration `json:"window,omitempty"`

	// metrics to measure, such as ndcg@10 or faithfulness. Defaults to what the cases and the judge allow. The gate's are always added.
	// +optional
	// +listType=set
	// +kubebuilder:validation:MaxItems=64
	// +kubebuilder:validation:items:MaxLength=48
	Metrics []string `json:"metrics,omitempty"`

	// rubrics are metrics of your own.
	// +optional
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=8
	Rubrics []Rubric `json:"rubrics,omitempty"`

	// scoring sets the conventions on which tools differ.
	// +optional
	Scoring Scoring `json:"scoring,omitzero"`

	// target is the system under test. Left out, the answers recorded in the dataset are scored.
	// +optional
	Target *TargetSpec `json:"target,omitempty"`

	// judge is the model that reads the answers. Left out, only metrics that need none are measured.
	// +optional
	Judge *JudgeSpec `json:"judge,omitempty"`

	// budget caps the judge's spending. A run that reaches it stops Inconclusive, and goes on when the cap is raised.
	// +optional
	Budget *Budget `json:"budget,omitempty"`

	// workers is the number of pods. Scores do not depend on it. Defaults to 1.
	// +optional
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=64
	Workers int32 `json:"workers,omitempty"`

	// deadline is how long the run may take once admitted, such as 30m. Defaults to 6h. It starts afresh when a run is resumed.
	// +optional
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:Pattern=`^([0-9]{1,5}(\.[0-9]+)?h|[0-9]{1,7}(\.[0-9]+)?(ms|s|m)){1,4}$`
	Deadline *metav1.Duration `json:"deadline,omitempty"`

	// suspend stops the pods and keeps finished cases; set it back to go on.
	// +optional
	Suspend bool `json:"suspend,omitempty"`

	// pod shapes the worker pods, on top of the chart's defaults.
	// +optional
	Pod *PodOptions `json:"pod,omitempty"`
}

// Sample is where a run starts and how far it may go on.
// +kubebuilder:validation:XValidation:rule="!has(self.max) || self.max >= self.size",message="sample.max is below sample.size; raise max or lower size"
type Sample struct {
	// size is the number of cases scored before the first look at the gate.
	// +required
	// +kubebuilder:validation:Minimum=1
	Size int `json:"size"`

	// max caps how far the run goes on. Defaults to the whole set.
	// +optional
	// +kubebuilder:validation:Minimum=1
	Max int `json:"max,omitempty"`

	// seed fixes the order of the cases. Left out, a run that watches drift draws a new order each time, and any other uses 0.
	// +optional
	Seed *int64 `json:"seed,omitempty"`
}

// Resources are what a container asks for, and the most that it may use.
type Resources struct {
	// requests are what the scheduler sets aside.
	// +optional
	Requests Amounts `json:"requests,omitzero"`

	// limits are the most that the container may use.
	// +optional
	Limits Amounts `json:"limits,omitzero"`
}

// Unlike a Pod's, these take no exponent: the time that a quantity takes to decode grows with it, without bound.

// Amounts are quantities as in a Pod's spec, such as 500m or 256Mi.
type Amounts struct {
	// cpu is in cores.
	// +optional
	// +kubebuilder:validation:XIntOrString
	// +kubebuilder:validation:Pattern=`^[0-9]{1,15}(\.[0-9]{1,9})?([KMGT]i|[mkMGT])?$`
	CPU *resource.Quantity `json:"cpu,omitempty"`

	// memory is in bytes.
	// +optional
	// +kubebuilder:validation:XIntOrString
	// +kubebuilder:validation:Pattern=`^[0-9]{1,15}(\.[0-9]{1,9})?([KMGT]i|[mkMGT])?$`
	Memory *resource.Quantity `json:"memory,omitempty"`

	// ephemeral-storage is in bytes. A dataset is downloaded there.
	// +optional
	// +kubebuilder:validation:XIntOrString
	// +kubebuilder:validation:Pattern=`^[0-9]{1,15}(\.[0-9]{1,9})?([KMGT]i|[mkMGT])?$`
	EphemeralStorage *resource.Quantity `json:"ephemeral-storage,omitempty"`
}

// PodOptions shape the pods of a Job, which always run under Pod Security "restricted".
type PodOptions struct {
	// resources of the container. They replace the default: 100m of CPU and 64Mi requested, and a memory limit of 512Mi (1Gi to read a dataset).
	// +optional
	Resources *Resources `json:"resources,omitempty"`

	// nodeSelector limits the nodes that the pods may run on.
	// +optional
	NodeSelector map[string]string `json:"nodeSelector,omitempty"`

	// tolerations let the pods run on tainted nodes.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=32
	Tolerations []corev1.Toleration `json:"tolerations,omitempty"`

	// affinity places the pods, as in a Pod's spec.
	// +optional
	// +kubebuilder:validation:Schemaless
	// +kubebuilder:validation:Type=object
	// +kubebuilder:pruning:PreserveUnknownFields
	Affinity *Affinity `json:"affinity,omitempty"`

	// priorityClassName of the pods.
	// +optional
	// +kubebuilder:validation:MaxLength=253
	PriorityClassName string `json:"priorityClassName,omitempty"`

	// labels are added to the pods.
	// +optional
	Labels map[string]string `json:"labels,omitempty"`

	// annotations are added to the pods.
	// +optional
	Annotations map[string]string `json:"annotations,omitempty"`

	// serviceAccountName is the account that the pods run as. It needs no rights in the cluster.
	// +optional
	// +kubebuilder:validation:MaxLength=253
	ServiceAccountName string `json:"serviceAccountName,omitempty"`

	// imagePullSecrets let the pods pull Ragauge's image from a private registry.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=8
	ImagePullSecrets []corev1.LocalObjectReference `json:"imagePullSecrets,omitempty"`
}

// EvalRunStatus is the run's result so far. Ready=True means passed; any other ending is Stalled=True.
type EvalRunStatus struct {
	Observed  `json:",inline"`
	RunResult `json:",inline"`

	// progress is the cases done over the cases planned so far, such as 120/225.
	// +optional
	Progress string `json:"progress,omitempty"`

	// startTime is when the attempt was admitted; its deadline counts from here.
	// +optional
	StartTime *metav1.Time `json:"startTime,omitempty"`

	// blockedSince is when the obstacle that reason names appeared. A run that stays blocked ends in Error.
	// +optional
	BlockedSince *metav1.Time `json:"blockedSince,omitempty"`

	// attempt is the operator's record of the present attempt, whose id is provenance.attempt.
	// +optional
	Attempt AttemptStatus `json:"attempt,omitzero"`
}

// AttemptStatus lets the operator tell which edits start a new attempt, and go on after a restart.
type AttemptStatus struct {
	// number counts the run's attempts, from 1.
	// +optional
	Number int `json:"number,omitempty"`

	// request is a hash of what the run itself asks for, its rerun annotation included.
	// +optional
	Request string `json:"request,omitempty"`

	// measures is a hash of what is measured, with the template and the workload resolved.
	// +optional
	Measures string `json:"measures,omitempty"`

	// workload is the name of the Deployment that answers, and a hash of its pod template.
	// +optional
	Workload string `json:"workload,omitempty"`

	// terms is a hash of the gate and the budgets that the result was reached under.
	// +optional
	Terms string `json:"terms,omitempty"`

	// keeps names the earlier attempt whose scored cases this one took over.
	// +optional
	Keeps string `json:"keeps,omitempty"`

	// staleSnapshot is true when the dataset's source was broken, so that its last good snapshot was used.
	// +optional
	StaleSnapshot bool `json:"staleSnapshot,omitempty"`

	// joined is true once a worker has called. From then on a change of the dataset does not touch the attempt.
	// +optional
	Joined bool `json:"joined,omitempty"`

	// job names the Job of the workers.
	// +optional
	Job string `json:"job,omitempty"`

	// jobs counts the Jobs made for the attempt.
	// +optional
	Jobs int `json:"jobs,omitempty"`

	// lostJobs counts those that failed or were deleted since the attempt was admitted.
	// +optional
	LostJobs int `json:"lostJobs,omitempty"`
}

// EvalRun measures one revision of a system on one dataset and gives a verdict.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:categories=ragauge
// +kubebuilder:printcolumn:name=Phase,type=string,JSONPath=`.status.phase`
// +kubebuilder:printcolumn:name=Verdict,type=string,JSONPath=`.status.verdict`
// +kubebuilder:printcolumn:name=Cases,type=string,JSONPath=`.status.progress`
// +kubebuilder:printcolumn:name=Revision,type=string,JSONPath=`.status.provenance.revision`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name=Message,type=string,JSONPath=`.status.message`
// +kubebuilder:printcolumn:name=Cause,type=string,priority=1,JSONPath=`.status.topCause.cause`
// +kubebuilder:printcolumn:name=Cost,type=number,priority=1,JSONPath=`.status.usage.cost`
type EvalRun struct {
	metav1.TypeMeta `json:",inline"`
	// +optional
	metav1.ObjectMeta `json:"metadata,omitzero"`

	// spec says what to measure.
	// +required
	Spec EvalRunSpec `json:"spec"`

	// status is the result so far.
	// +optional
	// +default={"observedGeneration":-1}
	Status EvalRunStatus `json:"status,omitzero"`

	Decoding `json:"-"`
}

// EvalRunList is a list of EvalRuns.
// +kubebuilder:object:root=true
type EvalRunList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitzero"`
	Items           []EvalRun `json:"items"`
}

// DeadlineOrDefault is how long the run may take.
func (s *RunSpec) DeadlineOrDefault() time.Duration {
	if s.Deadline == nil {
		return 6 * time.Hour
	}
	return s.Deadline.Duration
}

// SecretRefs lists the keys that the run's workers need.
func (s *RunSpec) SecretRefs() []SecretKeyRef {
	return append(s.Target.secretRefs(), s.Judge.secretRefs()...)
}
