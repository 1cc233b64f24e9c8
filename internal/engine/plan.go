package engine

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"ragauge.dev/ragauge/api/v1alpha1"
	"ragauge.dev/ragauge/internal/dataset"
	"ragauge.dev/ragauge/internal/gate"
	"ragauge.dev/ragauge/internal/judge"
	"ragauge.dev/ragauge/internal/metric"
	"ragauge.dev/ragauge/internal/result"
	"ragauge.dev/ragauge/internal/store"
	"ragauge.dev/ragauge/internal/target"
	"ragauge.dev/ragauge/internal/version"
)

// invalid turns an error in what the user asked for into the run's ending.
func invalid(err error) error {
	if err == nil {
		return nil
	}
	return &Halt{Reason: v1alpha1.ReasonInvalidRun, Message: err.Error()}
}

// invalidIfMissing blames the user for naming what the store lacks, and passes other trouble on.
func invalidIfMissing(err error, field string) error {
	if errors.Is(err, result.ErrNotFound) || errors.Is(err, result.ErrRefused) {
		return invalid(fmt.Errorf("%s: %w", field, err))
	}
	return err
}

// plan fixes what a new attempt measures, before anything is paid for. A *Halt says that it can never work.
func plan(ctx context.Context, scope *store.Scope, request *Request) (*store.Record, store.Inheritance, error) {
	var inherit store.Inheritance
	var kept *store.Record
	if request.Keep != "" {
		earlier, err := scope.Record(ctx, request.Keep)
		if err != nil {
			return newRecord(request), inherit, invalidIfMissing(err, "rerun of failed cases")
		}
		kept, request.Dataset = &earlier, earlier.Dataset
	}
	record := newRecord(request)
	snapshot, err := scope.Snapshot(ctx, request.Dataset.Digest)
	if err != nil {
		return record, inherit, invalidIfMissing(err, "dataset "+request.Dataset.Name)
	}
	record.Snapshot = snapshot.ID

	spec, fields := request.Spec, snapshot.Summary.Fields
	if spec.Target != nil && spec.Target.Replay != nil {
		var recorded dataset.Fields
		if inherit, recorded, err = planReplay(ctx, scope, spec.Target.Replay.Run, snapshot); err != nil {
			return record, inherit, invalidIfMissing(err, "target.replay")
		}
		// What can be measured follows from how the answers were got.
		spec.Target, fields = inherit.From.Spec.Target, fields|recorded
	}
	if record.Plan.Metrics, record.Plan.Fingerprints, err = request.Measures(&spec, fields); err != nil {
		return record, inherit, invalid(err)
	}
	if kept != nil {
		if kept.Expired || !slices.Equal(kept.Plan.Metrics, record.Plan.Metrics) || !maps.Equal(kept.Plan.Fingerprints, record.Plan.Fingerprints) {
			return record, inherit, invalid(fmt.Errorf("run %s has expired, or had other metrics or another judge, so its scores cannot be kept; rerun all of it", kept.Name))
		}
		inherit, record.Plan.Seed = store.Inheritance{From: kept, Scores: retryFailed}, kept.Plan.Seed
	}
	if pin := request.gateSpec(); pin != nil && pin.Baseline != nil {
		if err := scope.PinBaseline(ctx, request.Gate.Name, pin.Baseline.Run); err != nil {
			return record, inherit, invalidIfMissing(err, "the gate's baseline.run")
		}
	}
	return record, inherit, nil
}

// planDraw draws a planned attempt's cases, and checks that they can satisfy its gate.
func planDraw(ctx context.Context, scope *store.Scope, request *Request, record *store.Record, inherit store.Inheritance) (draw, error) {
	snapshot, err := scope.Snapshot(ctx, record.Dataset.Digest)
	if err != nil {
		return draw{}, err
	}
	drawn, err := drawCases(ctx, scope, record, snapshot, inherit.Answers)
	if err != nil {
		return draw{}, err
	}
	return drawn, request.Precheck(drawn.table)
}

// Precheck refuses a gate that these cases can never satisfy, whatever baseline the store holds. A run checks again with its own.
func (r *Request) Precheck(cases *metric.Table) error {
	in := gate.Input{Spec: r.gateSpec(), Dataset: r.Dataset.Name, Tier: r.Dataset.Tier, Scores: cases, Founding: true}
	if r.Gate != nil && r.Gate.File != nil {
		in.Baseline = withRealIDs(r.Gate.File, cases.Rows)
	}
	return precheck(in)
}

func precheck(in gate.Input) error {
	if err := gate.Precheck(in); err != nil {
		return &Halt{Reason: v1alpha1.ReasonGateUnsatisfiable, Message: err.Error()}
	}
	return nil
}

// Measures checks a spec against the request's gate and the cases' fields, and returns its metrics and their fingerprints.
func (r *Request) Measures(spec *v1alpha1.RunSpec, fields dataset.Fields) ([]string, map[string]string, error) {
	rules := r.gateSpec()
	if spec.Target.Asked() {
		if err := target.Validate(spec.Target); err != nil {
			return nil, nil, err
		}
	}
	if spec.Judge != nil {
		if err := judge.Validate(*spec.Judge); err != nil {
			return nil, nil, err
		}
	}
	if rules != nil {
		if err := gate.Validate(rules); err != nil {
			return nil, nil, err
		}
	}
	metrics, err := metric.Select(spec, fields, gate.Metrics(rules))
	if err != nil {
		return nil, nil, err
	}
	scorer, err := metric.NewScorer(spec, metrics)
	if err != nil {
		return nil, nil, err
	}
	return metrics, scorer.Fingerprints(), nil
}

func newRecord(request *Request) *store.Record {
	spec, now := &request.Spec, time.Now()
	record := &store.Record{
		Started: now,
		Run:     result.Run{Name: request.Name, Attempt: request.Attempt, Dataset: request.Dataset, Series: request.Series},
		Plan:    store.Plan{Seed: seedOf(request), Template: request.Template},
	}
	recordRequest(record, request)
	provenance := v1alpha1.Provenance{
		Run: request.Name, Attempt: request.Attempt, EvaluatorVersion: version.String(), RunAt: new(metav1.NewTime(now.Truncate(time.Second))),
		Dataset: request.Dataset.Name, DatasetVersion: request.Dataset.Version, DatasetDigest: request.Dataset.Digest,
		Revision: spec.Revision, RevisionCheck: revisionCheck(spec),
	}
	if spec.Target != nil {
		provenance.TargetInfo = spec.Target.Info
	}
	if spec.Judge != nil {
		provenance.JudgeModel = spec.Judge.Name
	}
	record.Result = v1alpha1.RunResult{Phase: v1alpha1.PhaseRunning, Provenance: provenance}
	return record
}

// recordRequest notes the parts of a request that may change during an attempt.
func recordRequest(record *store.Record, request *Request) {
	record.Spec, record.Plan.DailyBudget = publicSpec(&request.Spec), request.DailyBudget
	whole := request.Spec
	whole.Pod = nil
	record.Plan.Partial = !equality.Semantic.DeepEqual(whole, record.Spec) || request.Gate != nil && request.Gate.File != nil
	if request.Gate != nil {
		record.Gate, record.GateSpec = request.Gate.Name, &request.Gate.Spec
	}
}

func revisionCheck(spec *v1alpha1.RunSpec) string {
	paths := spec.Target.Paths()
	switch {
	case paths != nil && paths.Revision != "" && spec.Revision != "":
		return RevisionFromResponse
	case spec.Target.Asked() && spec.Target.WorkloadRef != nil:
		return RevisionFromWorkload
	default:
		return RevisionUnverified
	}
}

// seedOf gives each watched run a new order, so that over the nights the whole set is seen.
func seedOf(request *Request) int64 {
	switch sample := request.Spec.Sample; {
	case sample != nil && sample.Seed != nil:
		return *sample.Seed
	case request.watched():
		return int64(rank(0, request.Attempt) >> 12) // small enough to survive JSON readers
	default:
		return 0
	}
}

// planReplay matches this snapshot's cases with the answers that an earlier run got to the same questions.
func planReplay(ctx context.Context, scope *store.Scope, run string, snapshot store.Snapshot) (store.Inheritance, dataset.Fields, error) {
	source, err := scope.Record(ctx, run)
	if err != nil {
		return store.Inheritance{}, 0, err
	}
	inherit := store.Inheritance{From: &source}
	theirs, err := scope.Snapshot(ctx, source.Dataset.Digest)
	switch {
	case err != nil:
		return inherit, 0, err
	case source.Expired || source.Result.Phase != v1alpha1.PhaseCompleted:
		return inherit, 0, fmt.Errorf("%w: run %s has not completed, or its answers have expired; name another", result.ErrRefused, run)
	case theirs.Blind && !snapshot.Blind:
		return inherit, 0, fmt.Errorf("%w: run %s was blind, so its answers can be replayed only on a Blind dataset", result.ErrRefused, run)
	}
	if inherit.Answers, err = scope.SameQuestions(ctx, &source, snapshot.ID); err != nil {
		return inherit, 0, err
	}
	if len(inherit.Answers) == 0 {
		return inherit, 0, fmt.Errorf("%w: run %s answered none of this dataset's questions", result.ErrRefused, run)
	}
	return inherit, theirs.Summary.Fields, nil
}
