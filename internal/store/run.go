package store

import (
	"context"
	"errors"
	"time"

	"ragauge.dev/ragauge/api/v1alpha1"
	"ragauge.dev/ragauge/internal/gate"
	"ragauge.dev/ragauge/internal/result"
)

// Record is one attempt as stored.
type Record struct {
	ID       int64
	Snapshot int64
	Started  time.Time
	// Expired says that its answers and findings are gone.
	Expired bool
	result.Run
	Plan Plan
}

// Plan is what an attempt fixed at its start, and what it needs to go on or be decided again.
type Plan struct {
	Metrics      []string          `json:"metrics"`
	Fingerprints map[string]string `json:"fingerprints,omitempty"`
	Seed         int64             `json:"seed"`
	Template     string            `json:"template,omitempty"`
	DailyBudget  *v1alpha1.Budget  `json:"dailyBudget,omitempty"`
	// Partial says that the record lacks something that a rerun needs: a header's value, a URL's query or a baseline file.
	Partial bool `json:"partial,omitempty"`
	// Reach is where the last decision was made.
	Reach *gate.Reach `json:"reach,omitempty"`
	// Fresh says that the run's scores were judged past the cache, and so must its baseline's be.
	Fresh bool `json:"fresh,omitempty"`
	// Before is where the run's series stood when it was decided.
	Before *Series `json:"before,omitempty"`
	// Changed says what else differs from the baseline.
	Changed string `json:"changed,omitempty"`
}

const selectRecord = "SELECT id, snapshot, started_at, expired, record, plan FROM runs "

func scanRecord(row scanner, r *Record) error {
	var started int64
	err := row.Scan(&r.ID, &r.Snapshot, &started, &r.Expired, asJSON{&r.Run}, asJSON{&r.Plan})
	r.Started = time.Unix(0, started)
	return err
}

// Record finds an attempt by its id, or the latest attempt of a name, or "latest".
func (sc *Scope) Record(ctx context.Context, run string) (Record, error) {
	q := sc.store.read(ctx)
	record, err := sc.findRecord(q, run, "attempt = ?", run)
	if errors.Is(err, result.ErrNotFound) {
		record, err = sc.findRecord(q, run, "name = ? ORDER BY id DESC", run)
	}
	if errors.Is(err, result.ErrNotFound) && run == "latest" {
		record, err = sc.findRecord(q, run, "1 = 1 ORDER BY id DESC")
	}
	return record, err
}

// LatestPass finds the run of a gate on a dataset that passed last.
func (sc *Scope) LatestPass(ctx context.Context, gate, dataset string) (Record, error) {
	return sc.findRecord(sc.store.read(ctx), "passed", "gate = ? AND dataset = ? AND verdict = ? ORDER BY ended_at DESC",
		gate, dataset, string(v1alpha1.VerdictPassed))
}

func (sc *Scope) findRecord(q querier, name, condition string, args ...any) (Record, error) {
	var record Record
	err := scanRecord(q.row(selectRecord+"WHERE scope = ? AND "+condition+" LIMIT 1", append([]any{sc.id}, args...)...), &record)
	return record, notFound(err, "run", name)
}

// CreateRun stores a new attempt, with the results that it takes over from another, and sets its ID.
// It replaces a record of the same attempt that never got a plan.
func (sc *Scope) CreateRun(ctx context.Context, record *Record, inherit Inheritance) error {
	return sc.store.writer.write(ctx, func(t *tx) (err error) {
		if err := t.exec("DELETE FROM runs WHERE scope = ? AND attempt = ? AND plan ->> 'metrics' IS NULL", sc.id, record.Attempt); err != nil {
			return err
		}
		record.ID, err = t.insert(`INSERT INTO runs (scope, attempt, name, dataset, gate, snapshot, started_at, record, plan)
			VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)`, sc.id, record.Attempt, record.Name, record.Dataset.Name, record.Gate,
			record.Snapshot, record.Started.UnixNano(), asJSON{record.Run}, asJSON{record.Plan})
		if err != nil {
			return err
		}
		return inherit.apply(t, record.ID)
	})
}

// Reopen lets an ended attempt go on. Results with one of the given signs are dropped, to be tried again.
func (sc *Scope) Reopen(ctx context.Context, record *Record, retry Retry) error {
	return sc.change(ctx, func(t *tx) error {
		return errors.Join(updateRun(t, record, "NULL"), retry.apply(t, record.ID))
	})
}

// Ending is all that the end of an attempt changes, written as one.
type Ending struct {
	// FreshPass, when not 0, replaces the run's own scores and findings.
	FreshPass int
	// FoundsRules and FoundsDrift make the run the first baseline of its kind.
	FoundsRules, FoundsDrift bool
	// Series is the new state of the run's series, if it has one.
	Series *Series
}

// End stores an attempt's result.
func (sc *Scope) End(ctx context.Context, record *Record, ending Ending) error {
	return sc.change(ctx, func(t *tx) error {
		// A run that is decided again keeps its place among the endings.
		err := updateRun(t, record, "COALESCE(ended_at, ?1)")
		if err == nil && ending.FreshPass != 0 {
			err = t.exec(`UPDATE results SET scores = fresh.scores, cause = fresh.cause, signs = fresh.signs, shown = fresh.shown, findings = fresh.findings
				FROM results fresh WHERE results.run = ?1 AND results.pass = 0
				AND fresh.run = ?1 AND fresh.pass = ?2 AND fresh.position = results.position`, record.ID, ending.FreshPass)
		}
		if err == nil && ending.FreshPass != 0 {
			// The judge has moved, so its cached replies would mix two judges in later runs.
			err = t.exec("DELETE FROM replies WHERE scope = ? AND dataset = ?", sc.id, record.Dataset.Name)
		}
		if err == nil && ending.FoundsRules {
			err = sc.putBaseline(t, BaselineKey{Gate: record.Gate, Dataset: record.Dataset.Name}, record.ID, "the first complete run that met the floors", "")
		}
		if err == nil && ending.FoundsDrift {
			err = sc.putBaseline(t, BaselineKey{Gate: record.Gate, Series: record.Series}, record.ID, "the first complete run of the series", "")
		}
		if err == nil && ending.Series != nil {
			err = sc.putSeries(t, record.Gate, *ending.Series)
		}
		return err
	})
}

func updateRun(t *tx, record *Record, endedAt string) error {
	return t.exec("UPDATE runs SET ended_at = "+endedAt+", gate = ?2, verdict = ?3, record = ?4, plan = ?5 WHERE id = ?6",
		time.Now().UnixNano(), record.Gate, string(record.Result.Verdict), asJSON{record.Run}, asJSON{record.Plan}, record.ID)
}

// Brief is the record's ending in short.
func (r *Record) Brief() *v1alpha1.RunBrief {
	return &v1alpha1.RunBrief{
		Run: r.Name, Verdict: r.Result.Verdict, Reason: r.Result.Reason, Message: r.Result.Message,
		Revision: r.Result.Provenance.Revision, TopCause: r.Result.TopCause, Changed: r.Plan.Changed, Time: *r.Result.Provenance.EndedAt,
		JudgeDrifting: r.Result.JudgeDrifting,
	}
}

// NextRunNumber returns a number that no run of the store has had.
func (sc *Scope) NextRunNumber(ctx context.Context) (int64, error) {
	var next int64
	err := sc.store.read(ctx).row("SELECT COALESCE(MAX(id), 0) + 1 FROM runs").Scan(&next)
	return next, err
}
