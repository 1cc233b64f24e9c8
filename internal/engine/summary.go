package engine

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"ragauge.dev/ragauge/api/v1alpha1"
	"ragauge.dev/ragauge/internal/blame"
	"ragauge.dev/ragauge/internal/gate"
	"ragauge.dev/ragauge/internal/metric"
	"ragauge.dev/ragauge/internal/store"
)

const maxDatasetWarnings = 3

// summarise returns a copy of the attempt's record with all of its result but the verdict.
func (c *conductor) summarise(ctx context.Context, decision gate.Decision) *store.Record {
	a := c.attempt
	record := *a.record
	recordRequest(&record, &c.request)
	result := a.Result()
	result.Rules, result.Notes = decision.Rules, slices.Concat(decision.Notes, c.notes, c.drawn.notes, c.warnings())
	stampEnd(&result.Provenance)
	if table := c.drawn.table; table != nil {
		// A category's top-up would skew the metrics over all cases.
		sample := *table
		sample.Rows = table.Rows[:min(c.reach.All, len(table.Rows))]
		before := c.baselineScores(ctx)
		result.Metrics, result.TopCause = gate.Summarise(&sample), c.topCause(decision.Rules, before)
		gate.AddChanges(result.Metrics, before, &sample)
		if result.Cases.Total < c.drawn.available {
			result.Cases.Available = c.drawn.available
		}
	}
	record.Result = result
	c.noteBaseline(&record)
	return &record
}

// topCause names what the report will name, so that status, alert and report agree.
func (c *conductor) topCause(rules []v1alpha1.RuleResult, before *metric.Table) *v1alpha1.CauseCount {
	scored := *c.drawn.table
	if unscored := func(row metric.Row) bool { return !row.Scored() }; slices.ContainsFunc(scored.Rows, unscored) {
		scored.Rows = slices.DeleteFunc(slices.Clone(scored.Rows), unscored)
	}
	return blame.Assign(rules, &scored, before).TopCause()
}

// baselineScores returns the main baseline's scores on all of this run's metrics, or nil.
func (c *conductor) baselineScores(ctx context.Context) *metric.Table {
	if b := c.against.main(); b != nil {
		before, _, err := c.attempt.scope.Table(ctx, b.record, c.drawn.table.Metrics)
		if err != nil {
			return nil // the verdict does not rest on them
		}
		return before
	}
	if file := c.input.Baseline; file != nil {
		return file.Scores
	}
	return nil
}

func (c *conductor) warnings() []string {
	a := c.attempt
	warnings := slices.Clone(a.snapshot.Summary.Warnings)
	if warnings = warnings[:min(len(warnings), maxDatasetWarnings)]; a.snapshot.Blind {
		warnings = nil // they quote the file
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	if repeated := a.passes[ownPass].signs[SignRepeatedIDs]; repeated > 0 {
		warnings = append(warnings, fmt.Sprintf("in %d cases a result occurs twice; only its first place earns credit", repeated))
	}
	return warnings
}

// noteBaseline records which run this one was compared with, and what besides quality differs from it.
func (c *conductor) noteBaseline(record *store.Record) {
	if c.request.Gate != nil && c.request.Gate.File != nil {
		record.Result.Provenance.Baseline = c.request.Gate.File.Run
	}
	b := c.against.main()
	if b == nil {
		return
	}
	record.BaselineAttempt, record.Result.Provenance.Baseline = b.record.Attempt, b.record.Name
	before, now := b.record.Result.Provenance, record.Result.Provenance
	var changes []string
	differs := func(what, before, now string) {
		if before != now {
			changes = append(changes, fmt.Sprintf("%s %s → %s", what, cmp.Or(before, "none"), cmp.Or(now, "none")))
		}
	}
	differs("revision", before.Revision, now.Revision)
	differs("dataset", datasetLabel(before), datasetLabel(now))
	differs("judge", before.JudgeModel, now.JudgeModel)
	record.Plan.Changed = strings.Join(changes, "; ")
}

func datasetLabel(p v1alpha1.Provenance) string {
	digest := strings.TrimPrefix(p.DatasetDigest, "sha256:")
	return strings.TrimSpace(fmt.Sprintf("%s (%.8s)", p.DatasetVersion, digest))
}
