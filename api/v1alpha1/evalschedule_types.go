package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// ConcurrencyPolicy says what happens when a slot comes while the last run is still going.
// +kubebuilder:validation:Enum=Allow;Forbid;Replace
type ConcurrencyPolicy string

// The policies, as in CronJob.
const (
	ConcurrencyAllow   ConcurrencyPolicy = "Allow"
	ConcurrencyForbid  ConcurrencyPolicy = "Forbid"
	ConcurrencyReplace ConcurrencyPolicy = "Replace"
)

// EvalScheduleSpec is a run to repeat, or a template to run on demand.
// +kubebuilder:validation:XValidation:rule="!has(self.dailyBudget) || !has(self.dailyBudget.maxCost) || (has(self.runTemplate.spec.judge) && has(self.runTemplate.spec.judge.price) && (!has(self.runTemplate.spec.judge.cascade) || has(self.runTemplate.spec.judge.cascade.price)))",message="dailyBudget.maxCost needs runTemplate.spec.judge.price (and the cascade's); set it, or use dailyBudget.maxTokens"
type EvalScheduleSpec struct {
	// schedule is five cron fields, or a descriptor such as @daily. Left out, this is a template that runs only on demand.
	// +optional
	// +kubebuilder:validation:MaxLength=128
	// +kubebuilder:validation:XValidation:rule="!self.contains('TZ=')",message="put the zone in timeZone, not in schedule"
	Schedule string `json:"schedule,omitempty"`

	// timeZone is an IANA name such as Europe/Berlin. Defaults to UTC. A daily slot runs exactly once on the days that the clocks change.
	// +optional
	// +kubebuilder:validation:MaxLength=64
	TimeZone string `json:"timeZone,omitempty"`

	// suspend stops new slots from starting. Runs that have started go on.
	// +optional
	Suspend bool `json:"suspend,omitempty"`

	// concurrencyPolicy is Forbid (the default: the slot waits for the last run), Allow or Replace.
	// +optional
	// +default="Forbid"
	ConcurrencyPolicy ConcurrencyPolicy `json:"concurrencyPolicy,omitempty"`

	// startingDeadlineSeconds skips a slot that could not start within this time.
	// +optional
	// +kubebuilder:validation:Minimum=1
	StartingDeadlineSeconds *int64 `json:"startingDeadlineSeconds,omitempty"`

	// successfulRunsHistoryLimit is how many passed EvalRuns to keep. Pruned runs stay in the store.
	// +optional
	// +default=3
	// +kubebuilder:validation:Minimum=0
	SuccessfulRunsHistoryLimit *int32 `json:"successfulRunsHistoryLimit,omitempty"`

	// failedRunsHistoryLimit is how many EvalRuns that did not pass to keep. Pruned runs stay in the store.
	// +optional
	// +default=1
	// +kubebuilder:validation:Minimum=0
	FailedRunsHistoryLimit *int32 `json:"failedRunsHistoryLimit,omitempty"`

	// dailyBudget caps the judge's spending per UTC day over all runs made from this schedule or template.
	// +optional
	DailyBudget *Budget `json:"dailyBudget,omitempty"`

	// canaryRef names the one Flagger Canary whose hooks may start this template.
	// +optional
	CanaryRef *Ref `json:"canaryRef,omitempty"`

	// runTemplate is the run to create.
	// +required
	RunTemplate RunTemplate `json:"runTemplate"`
}

// RunTemplate is an EvalRun to be.
type RunTemplate struct {
	// metadata is copied to each scheduled run.
	// +optional
	Metadata TemplateMetadata `json:"metadata,omitzero"`

	// spec says what to measure.
	// +required
	// +kubebuilder:validation:XValidation:rule="has(self.datasetRef)",message="a template needs datasetRef"
	Spec RunSpec `json:"spec"`
}

// TemplateMetadata is the metadata that a template may set.
type TemplateMetadata struct {
	// labels of the run.
	// +optional
	Labels map[string]string `json:"labels,omitempty"`

	// annotations of the run.
	// +optional
	Annotations map[string]string `json:"annotations,omitempty"`
}

// EvalScheduleStatus says what ran and what comes next.
type EvalScheduleStatus struct {
	Observed `json:",inline"`

	// active names the scheduled runs that have not ended.
	// +optional
	// +listType=atomic
	Active []string `json:"active,omitempty"`

	// lastScheduleTime is the latest slot that started.
	// +optional
	LastScheduleTime *metav1.Time `json:"lastScheduleTime,omitempty"`

	// nextScheduleTime is the coming slot.
	// +optional
	NextScheduleTime *metav1.Time `json:"nextScheduleTime,omitempty"`

	// lastRun names the latest scheduled run that ended.
	// +optional
	LastRun string `json:"lastRun,omitempty"`

	// lastVerdict is that run's verdict.
	// +optional
	LastVerdict Verdict `json:"lastVerdict,omitempty"`

	// lastError is set while that run ended in Error, as for want of its dataset or gate.
	// +optional
	LastError *RunBrief `json:"lastError,omitempty"`

	// spent is what runs from this schedule or template spent on the latest UTC day that any ran.
	// +optional
	Spent *DailySpend `json:"spent,omitempty"`
}

// DailySpend is the judge's spending on one UTC day.
type DailySpend struct {
	// day, such as 2027-01-02.
	// +required
	Day string `json:"day"`

	// tokens counts prompt and reply tokens.
	// +required
	Tokens int64 `json:"tokens"`

	// cost is 0 without judge.price.
	// +required
	Cost float64 `json:"cost"`
}

// EvalSchedule creates EvalRuns on a cron schedule, and serves as a template for runs on demand.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:categories=ragauge
// +kubebuilder:printcolumn:name=Schedule,type=string,JSONPath=`.spec.schedule`
// +kubebuilder:printcolumn:name=Dataset,type=string,JSONPath=`.spec.runTemplate.spec.datasetRef.name`
// +kubebuilder:printcolumn:name=Gate,type=string,JSONPath=`.spec.runTemplate.spec.gateRef.name`
// +kubebuilder:printcolumn:name=Ready,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name=Last,type=date,JSONPath=`.status.lastScheduleTime`
// +kubebuilder:printcolumn:name=Verdict,type=string,JSONPath=`.status.lastVerdict`
// +kubebuilder:printcolumn:name=Next,type=string,JSONPath=`.status.nextScheduleTime`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
type EvalSchedule struct {
	metav1.TypeMeta `json:",inline"`
	// +optional
	metav1.ObjectMeta `json:"metadata,omitzero"`

	// spec is the run to repeat, and when.
	// +required
	Spec EvalScheduleSpec `json:"spec"`

	// status says what ran and what comes next.
	// +optional
	// +default={"observedGeneration":-1}
	Status EvalScheduleStatus `json:"status,omitzero"`

	Decoding `json:"-"`
}

// EvalScheduleList is a list of EvalSchedules.
// +kubebuilder:object:root=true
type EvalScheduleList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitzero"`
	Items           []EvalSchedule `json:"items"`
}
