package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Comparison is how a run is held against its baseline.
// +kubebuilder:validation:Enum=Paired;Unpaired
type Comparison string

// The comparisons.
const (
	ComparisonPaired   Comparison = "Paired"
	ComparisonUnpaired Comparison = "Unpaired"
)

// QualityGateSpec holds the rules for one system. An edit decides again, from stored scores, the runs that have not passed.
// +kubebuilder:validation:XValidation:rule="has(self.rules) || has(self.drift)",message="a gate needs rules, drift, or both"
type QualityGateSpec struct {
	// minCases is the fewest scored cases on which the gate passes a run. Defaults to 100, or 20 for a Smoke dataset.
	// Whatever it is, each rule needs 20 scored cases of its own.
	// +optional
	// +kubebuilder:validation:Minimum=1
	MinCases int `json:"minCases,omitempty"`

	// rules must all hold. Two more apply unless a rule here, with no category, sets a max for their metric:
	// error_rate at most 0.01 and, with a judge, no_answer_rate at most 0.20.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=24
	Rules []Rule `json:"rules,omitempty"`

	// datasets names the EvalDatasets that the gate accepts. Left out, it accepts any.
	// +optional
	// +listType=set
	// +kubebuilder:validation:MaxItems=32
	// +kubebuilder:validation:items:MaxLength=253
	Datasets []string `json:"datasets,omitempty"`

	// comparison is Paired (the default: case by case) or Unpaired, for production logs whose questions differ from run to run.
	// +optional
	Comparison Comparison `json:"comparison,omitempty"`

	// baseline pins the run that maxDrop and maxRise compare with.
	// +optional
	Baseline *BaselinePin `json:"baseline,omitempty"`

	// drift watches the runs of each EvalSchedule that names this gate.
	// +optional
	Drift *DriftSpec `json:"drift,omitempty"`

	// alertLabels are added to every alert of this gate, such as {team: search}.
	// +optional
	// +kubebuilder:validation:MaxProperties=8
	// +kubebuilder:validation:XValidation:rule="self.all(k, k.matches('^[a-zA-Z][a-zA-Z0-9_]*$'))",message="a label name starts with a letter and holds only letters, digits and _"
	// +kubebuilder:validation:XValidation:rule="self.all(k, !(k in ['alertname', 'severity', 'namespace', 'gate', 'schedule', 'alert', 'description', 'job', 'instance', 'pod']))",message="alertname, severity, namespace, gate, schedule, alert, description, job, instance and pod are set by Ragauge or Prometheus; choose another name"
	AlertLabels map[string]string `json:"alertLabels,omitempty"`
}

// Rule bounds one metric, or its change from the baseline. Thresholds are in the metric's own unit: 0.03 is three points.
// +kubebuilder:validation:XValidation:rule="has(self.min) || has(self.max) || has(self.maxDrop) || has(self.maxRise)",message="a rule needs min, max, maxDrop or maxRise"
// +kubebuilder:validation:XValidation:rule="!has(self.min) || !has(self.max) || self.min <= self.max",message="min exceeds max, so the rule can never hold"
type Rule struct {
	// metric, such as hit@5 or faithfulness.
	// +required
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=48
	Metric string `json:"metric"`

	// category limits the rule to the cases of one category. A sample is topped up to serve it.
	// +optional
	// +kubebuilder:validation:MaxLength=128
	Category string `json:"category,omitempty"`

	// min is the lowest value that passes.
	// +optional
	Min *float64 `json:"min,omitempty"`

	// max is the highest value that passes.
	// +optional
	Max *float64 `json:"max,omitempty"`

	// maxDrop is how far the value may fall below the baseline's. A larger drop is Failed, or Inconclusive if chance could explain it.
	// +optional
	// +kubebuilder:validation:Minimum=0
	MaxDrop *float64 `json:"maxDrop,omitempty"`

	// maxRise is how far the value may climb above the baseline's, for metrics where lower is better.
	// +optional
	// +kubebuilder:validation:Minimum=0
	MaxRise *float64 `json:"maxRise,omitempty"`

	// warnOnly reports a broken rule without changing the verdict.
	// +optional
	WarnOnly bool `json:"warnOnly,omitempty"`
}

// BaselinePin names a baseline run.
type BaselinePin struct {
	// run is the name of a completed run. It becomes the baseline for its dataset, and for its schedule's drift.
	// +required
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	Run string `json:"run"`
}

// DriftSpec says when quality counts as having sunk.
type DriftSpec struct {
	// rules compare each scheduled run with the schedule's baseline. Recovery needs a change under half of the threshold.
	// +required
	// +listType=atomic
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=8
	// +kubebuilder:validation:XValidation:rule="self.all(r, !has(r.min) && !has(r.max))",message="drift rules take maxDrop or maxRise; put min and max in spec.rules"
	Rules []Rule `json:"rules"`

	// staleAfter raises an alert when a schedule has had no conclusive run for this long, such as 36h.
	// +optional
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:Pattern=`^([0-9]{1,5}(\.[0-9]+)?h|[0-9]{1,7}(\.[0-9]+)?(ms|s|m)){1,4}$`
	StaleAfter *metav1.Duration `json:"staleAfter,omitempty"`
}

// QualityGateStatus says how the gate's system stands. Ready means valid and watching;
// Passing, Drifting and JudgeDrifting say the rest.
type QualityGateStatus struct {
	Observed  `json:",inline"`
	GateState `json:",inline"`
}

// GateState is what the store knows of a gate.
type GateState struct {
	// baselines lists the runs that others are compared with. A baseline listed here and missing from the store is BaselineLost.
	// +optional
	// +listType=atomic
	Baselines []BaselineStatus `json:"baselines,omitempty"`

	// latest is the run that ended last, scheduled or not.
	// +optional
	Latest *RunBrief `json:"latest,omitempty"`

	// schedules says how each schedule's own runs stand.
	// +optional
	// +listType=atomic
	Schedules []ScheduleState `json:"schedules,omitempty"`

	// usage adds up all the gate's runs.
	// +optional
	Usage Usage `json:"usage,omitzero"`
}

// LatestUnscheduled returns the gate's latest run if that was a canary or a one-off, and else nil.
func (s *GateState) LatestUnscheduled() *RunBrief {
	for _, schedule := range s.Schedules {
		if s.Latest != nil && schedule.Latest != nil && schedule.Latest.Run == s.Latest.Run {
			return nil
		}
	}
	return s.Latest
}

// BaselineStatus is one baseline: for the rules on a dataset, or for the drift of a schedule.
type BaselineStatus struct {
	// dataset is set on a baseline for the gate's rules.
	// +optional
	Dataset string `json:"dataset,omitempty"`

	// schedule is set on a baseline for drift.
	// +optional
	Schedule string `json:"schedule,omitempty"`

	// run names the baseline run.
	// +required
	Run string `json:"run"`

	// reason says why it was set.
	// +optional
	Reason string `json:"reason,omitempty"`

	// setAt is when it was set.
	// +required
	SetAt metav1.Time `json:"setAt"`
}

// RunBrief is a run's ending in short.
type RunBrief struct {
	// run is its name.
	// +required
	Run string `json:"run"`

	// verdict of the run.
	// +required
	Verdict Verdict `json:"verdict"`

	// reason for the verdict.
	// +optional
	Reason string `json:"reason,omitempty"`

	// message says why.
	// +optional
	Message string `json:"message,omitempty"`

	// revision that was measured.
	// +optional
	Revision string `json:"revision,omitempty"`

	// topCause is the cause to look at first.
	// +optional
	TopCause *CauseCount `json:"topCause,omitempty"`

	// changed says what else differs from the baseline: revision, dataset or judge.
	// +optional
	Changed string `json:"changed,omitempty"`

	// judgeDrifting is true when the run found that the judge scores the baseline's answers differently than before.
	// +optional
	JudgeDrifting bool `json:"judgeDrifting,omitempty"`

	// time is when it ended.
	// +required
	Time metav1.Time `json:"time"`
}

// ScheduleState is how one schedule's own runs stand. Only conclusive runs move drift, metrics and rules.
type ScheduleState struct {
	// schedule is the EvalSchedule's name.
	// +required
	Schedule string `json:"schedule"`

	// drift appears when the gate has drift rules.
	// +optional
	Drift Drift `json:"drift,omitempty"`

	// since is when drift took this state.
	// +optional
	Since *metav1.Time `json:"since,omitempty"`

	// message says which metric moved, from what to what.
	// +optional
	Message string `json:"message,omitempty"`

	// judgeDrifting is true while the judge scores the baseline's answers differently than before.
	// +optional
	JudgeDrifting bool `json:"judgeDrifting,omitempty"`

	// latest is the schedule's run that ended last, conclusive or not.
	// +optional
	Latest *RunBrief `json:"latest,omitempty"`

	// conclusive is the schedule's last conclusive run; staleness counts from its time.
	// +optional
	Conclusive *RunBrief `json:"conclusive,omitempty"`

	// metrics are those of the last conclusive run.
	// +optional
	// +listType=atomic
	Metrics []MetricResult `json:"metrics,omitempty"`

	// rules are those of the last conclusive run.
	// +optional
	// +listType=atomic
	Rules []RuleResult `json:"rules,omitempty"`
}

// QualityGate holds the rules that give runs their verdict, and watches scheduled runs for drift.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:categories=ragauge
// +kubebuilder:printcolumn:name=Ready,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name=Passing,type=string,JSONPath=`.status.conditions[?(@.type=="Passing")].status`
// +kubebuilder:printcolumn:name=Drifting,type=string,JSONPath=`.status.conditions[?(@.type=="Drifting")].status`
// +kubebuilder:printcolumn:name=Last run,type=string,JSONPath=`.status.latest.run`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name=Message,type=string,JSONPath=`.status.latest.message`
type QualityGate struct {
	metav1.TypeMeta `json:",inline"`
	// +optional
	metav1.ObjectMeta `json:"metadata,omitzero"`

	// spec holds the rules.
	// +required
	Spec QualityGateSpec `json:"spec"`

	// status says how the system stands.
	// +optional
	// +default={"observedGeneration":-1}
	Status QualityGateStatus `json:"status,omitzero"`

	Decoding `json:"-"`
}

// QualityGateList is a list of QualityGates.
// +kubebuilder:object:root=true
type QualityGateList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitzero"`
	Items           []QualityGate `json:"items"`
}
