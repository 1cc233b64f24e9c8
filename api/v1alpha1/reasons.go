package v1alpha1

// ReasonInvalidSpec says of any kind that one of its fields, or one of a run's schedule, cannot be read.
const ReasonInvalidSpec = "InvalidSpec"

// Reasons of an EvalRun that has not ended. Those that name an obstacle also end it, in Error, when the obstacle stays.
const (
	// ReasonQueued: the operator already works on as many runs as it admits.
	ReasonQueued = "Queued"
	// ReasonStarting: the run is admitted, and no worker has called yet.
	ReasonStarting = "Starting"
	// ReasonRunning: workers are scoring cases.
	ReasonRunning = "Running"
	// ReasonSuspended: spec.suspend is set, on a run or on a schedule.
	ReasonSuspended = "Suspended"
	// ReasonTemplateNotFound: templateRef names no EvalSchedule.
	ReasonTemplateNotFound = "TemplateNotFound"
	// ReasonDatasetNotFound: datasetRef names no EvalDataset.
	ReasonDatasetNotFound = "DatasetNotFound"
	// ReasonDatasetReading: the dataset's present source has not been read yet.
	ReasonDatasetReading = "DatasetReading"
	// ReasonDatasetNotReady: the dataset has no snapshot that this run may use.
	ReasonDatasetNotReady = "DatasetNotReady"
	// ReasonGateNotFound: gateRef names no QualityGate.
	ReasonGateNotFound = "GateNotFound"
	// ReasonGateNotReady: the gate is invalid, or its pinned baseline is not in place.
	ReasonGateNotReady = "GateNotReady"
	// ReasonWorkloadNotFound: target.workloadRef names no Deployment.
	ReasonWorkloadNotFound = "WorkloadNotFound"
	// ReasonRolloutInProgress: pods of an older revision of the Deployment may still answer.
	ReasonRolloutInProgress = "RolloutInProgress"
	// ReasonRolloutStuck: the Deployment passed its progress deadline, or has no replicas.
	ReasonRolloutStuck = "RolloutStuck"
	// ReasonRevisionMismatch: the Deployment runs another revision than spec.revision.
	ReasonRevisionMismatch = "RevisionMismatch"
	// ReasonPodCannotStart: no pod of the Job works, for want of a Secret, an image, quota, a node or an account.
	ReasonPodCannotStart = "PodCannotStart"
	// ReasonJobFailed: the workers cannot run, or their Job failed or was deleted too often.
	ReasonJobFailed = "JobFailed"
)

// Reasons of an EvalDataset.
const (
	// ReasonSnapshotReady: the snapshot holds what the source held when it was last read.
	ReasonSnapshotReady = "SnapshotReady"
	// ReasonFetching: a Job is reading the source.
	ReasonFetching = "Fetching"
	// ReasonAwaitingPush: the cases are to come from `ragauge dataset push`.
	ReasonAwaitingPush = "AwaitingPush"
	// ReasonConfigMapNotFound: a ConfigMap that a source names does not exist.
	ReasonConfigMapNotFound = "ConfigMapNotFound"
	// ReasonInvalidData: the source holds no valid set of cases.
	ReasonInvalidData = "InvalidData"
	// ReasonFetchFailed: the Job could not get the source.
	ReasonFetchFailed = "FetchFailed"
)

// Reasons of a QualityGate. Passing takes the reason of the latest run, and Drifting the state of drift.
const (
	// ReasonWatching: the gate is valid.
	ReasonWatching = "Watching"
	// ReasonInvalidGate: a rule can never work as written.
	ReasonInvalidGate = "InvalidGate"
	// ReasonBaselineNotPinned: baseline.run names no run that can be a baseline.
	ReasonBaselineNotPinned = "BaselineNotPinned"
	// ReasonNoRuns: no run has ended yet.
	ReasonNoRuns = "NoRuns"
	// ReasonNotWatched: the gate has no drift rules.
	ReasonNotWatched = "NotWatched"
	// ReasonJudgeMoved: the judge scores the baseline's answers differently than before.
	ReasonJudgeMoved = "JudgeMoved"
	// ReasonJudgeSteady: no check has found the judge to have moved.
	ReasonJudgeSteady = "JudgeSteady"
	// ReasonRecovered is the reason of the Event that follows the end of a drift.
	ReasonRecovered = "Recovered"
)

// Reasons of an EvalSchedule.
const (
	// ReasonScheduled: runs are created at each slot.
	ReasonScheduled = "Scheduled"
	// ReasonOnDemand: there is no schedule, so this is a template.
	ReasonOnDemand = "OnDemand"
	// ReasonInvalidSchedule: the cron expression, the time zone or the template's target is wrong.
	ReasonInvalidSchedule = "InvalidSchedule"
	// ReasonRunRefused: the API server refused the run of a slot.
	ReasonRunRefused = "RunRefused"
	// ReasonSlotPostponed: a slot waits for the run before it.
	ReasonSlotPostponed = "SlotPostponed"
	// ReasonSlotMissed: the latest slot could not start within startingDeadlineSeconds.
	ReasonSlotMissed = "SlotMissed"
	// ReasonRunCreated is the reason of the Event for each scheduled run.
	ReasonRunCreated = "RunCreated"
)

// Labels and annotations that the operator reads or writes.
const (
	// LabelOneOff, set to "true" on an EvalRun, keeps it from starting again by itself once it has ended.
	// A run with an owner or a generateName is treated the same.
	LabelOneOff = "ragauge.dev/one-off"
	// AnnotationRevision on a Deployment's pod template names its revision, in place of the image's tag.
	AnnotationRevision = "ragauge.dev/revision"
	// AnnotationSlot on a scheduled run holds the time of its slot.
	AnnotationSlot = "ragauge.dev/scheduled-at"
)
