package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/equality"

	"ragauge.dev/ragauge/api/v1alpha1"
	"ragauge.dev/ragauge/internal/gate"
	"ragauge.dev/ragauge/internal/metric"
	"ragauge.dev/ragauge/internal/result"
	"ragauge.dev/ragauge/internal/store"
)

// references are what a run is held against.
type references struct {
	standing
	rules, drift *baseline
	// latestPass has no scores until the first look, since until then they would only take up memory.
	latestPass    *gate.Baseline
	latestPassRun store.Record
}

// standing is the part of the references that others can change while the run goes on.
type standing struct {
	rulesRun, driftRun *store.Record
	series             store.Series
}

// baseline is a stored run as the gate sees it.
type baseline struct {
	record *store.Record
	// own holds the scores that it was stored with.
	own draw
	// view is handed to the gate. Its scores are replaced when the answers are judged again.
	view *gate.Baseline
	// compared are the metrics that rules compare with it.
	compared []string
}

func (c *conductor) loadStanding(ctx context.Context) (s standing, err error) {
	a, record := c.attempt, c.attempt.record
	if c.request.Gate == nil {
		return s, nil
	}
	find := func(key store.BaselineKey) (*store.Record, error) {
		key.Gate = c.request.Gate.Name
		found, err := a.scope.BaselineRecord(ctx, key)
		if errors.Is(err, result.ErrNotFound) || found.ID == record.ID {
			return nil, nil
		}
		return &found, err
	}
	if s.rulesRun, err = find(store.BaselineKey{Dataset: record.Dataset.Name}); err != nil || record.Series == "" {
		return s, err
	}
	if s.driftRun, err = find(store.BaselineKey{Series: record.Series}); err != nil {
		return s, err
	}
	s.series, err = a.scope.Series(ctx, c.request.Gate.Name, record.Series)
	return s, err
}

func (s *standing) equal(other *standing) bool {
	id := func(record *store.Record) int64 { return cmp.Or(record, &store.Record{}).ID }
	return id(s.rulesRun) == id(other.rulesRun) && id(s.driftRun) == id(other.driftRun) && equality.Semantic.DeepEqual(s.series, other.series)
}

func (c *conductor) loadReferences(ctx context.Context) (*references, error) {
	s, err := c.loadStanding(ctx)
	r := &references{standing: s}
	if err != nil || c.request.Gate == nil {
		return r, err
	}
	spec := &c.request.Gate.Spec
	if c.request.Gate.File == nil {
		if r.rules, err = c.loadBaseline(ctx, s.rulesRun, gate.Compared(spec.Rules)); err != nil {
			return nil, err
		}
	}
	if c.request.watched() {
		if r.drift, err = c.loadBaseline(ctx, s.driftRun, gate.Compared(spec.Drift.Rules)); err != nil {
			return nil, err
		}
	}
	passed, err := c.attempt.scope.LatestPass(ctx, c.request.Gate.Name, c.attempt.record.Dataset.Name)
	if errors.Is(err, result.ErrNotFound) {
		return r, nil
	}
	if err != nil {
		return nil, err
	}
	r.latestPass, r.latestPassRun = &gate.Baseline{Run: passed.Name, Attempt: passed.Attempt}, passed
	return r, nil
}

// loadLatestPass skips the baseline itself, of which the gate has nothing more to note.
func (c *conductor) loadLatestPass(ctx context.Context) (err error) {
	if r := c.against; r.latestPass != nil && r.latestPass.Scores == nil && !c.input.Baseline.Is(r.latestPass) {
		r.latestPass.Scores, _, err = c.attempt.scope.Table(ctx, &r.latestPassRun, gate.Metrics(&c.request.Gate.Spec))
	}
	return err
}

func (c *conductor) loadBaseline(ctx context.Context, record *store.Record, metrics []string) (*baseline, error) {
	if record == nil {
		return nil, nil
	}
	table, positions, err := c.attempt.scope.Table(ctx, record, metrics)
	return &baseline{
		record: record, own: draw{table: table, positions: positions}, view: &gate.Baseline{Run: record.Name, Attempt: record.Attempt, Scores: table}, compared: metrics,
	}, err
}

// main is the baseline that the run's record names, or nil.
func (r *references) main() *baseline {
	if r == nil {
		return nil
	}
	return cmp.Or(r.drift, r.rules)
}

// stored lists the baselines that rules read and whose answers the store holds.
func (r *references) stored() []*baseline {
	return slices.DeleteFunc([]*baseline{r.rules, r.drift}, func(b *baseline) bool { return b == nil || len(b.compared) == 0 })
}

func (r *references) input(c *conductor) gate.Input {
	a, record := c.attempt, c.attempt.record
	in := gate.Input{
		Spec: c.request.gateSpec(), Dataset: record.Dataset.Name, Tier: record.Dataset.Tier, Sample: c.request.Spec.Sample,
		Scores: c.drawn.table, Founding: a.coordinator.options.Cluster, LatestPass: r.latestPass,
	}
	if target := c.request.Spec.Target; !target.Asked() && (target == nil || target.Replay == nil) {
		in.Errorless = a.snapshot.Summary.Errorless
	}
	if a.snapshot.Blind {
		in.Tier = v1alpha1.TierBlind // blindness sticks to the snapshot
	}
	switch {
	case r.rules != nil:
		in.Baseline = r.rules.view
	case c.request.Gate != nil && c.request.Gate.File != nil:
		in.Baseline = withRealIDs(c.request.Gate.File, c.drawn.table.Rows)
	}
	if c.request.watched() {
		before := &r.series
		if !c.live && record.Plan.Before != nil {
			before = record.Plan.Before
		}
		if in.Watch = (&gate.Watch{Before: before.State.Drift, Memory: before.Memory}); r.drift != nil {
			in.Watch.Baseline = r.drift.view
		}
	}
	return in
}

// withRealIDs undoes the aliases in a baseline file that was exported from a blind run.
func withRealIDs(file *gate.Baseline, rows []metric.Row) *gate.Baseline {
	ids := make(map[string]string, len(rows))
	for _, row := range rows {
		ids[store.Alias(row.ID)] = row.ID
	}
	table := *file.Scores
	table.Rows = slices.Clone(table.Rows)
	for i, row := range table.Rows {
		table.Rows[i].ID = cmp.Or(ids[row.ID], row.ID)
	}
	return &gate.Baseline{Run: file.Run, Attempt: file.Attempt, Scores: &table, FromFile: true}
}

// lost names a baseline that the gate's status records, that this run needs, and that the store no longer holds.
func (c *conductor) lost() (rules, drift string) {
	if c.request.Gate == nil {
		return "", ""
	}
	record := c.attempt.record
	for _, recorded := range c.request.Gate.Recorded {
		if recorded.Run == record.Name && !c.live {
			continue
		}
		if recorded.Dataset == record.Dataset.Name && c.against.rulesRun == nil {
			rules = recorded.Run
		}
		if c.request.watched() && recorded.Schedule == record.Series && c.against.driftRun == nil {
			drift = recorded.Run
		}
	}
	return rules, drift
}

// makeComparable scores a baseline's answers again when its stored scores come from another judge, prompt or convention.
func (c *conductor) makeComparable(ctx context.Context, b *baseline, covered []int) error {
	ours := c.attempt.record
	differs := func(name string) bool {
		return slices.Contains(ours.Plan.Metrics, name) && (b.own.table.Column(name) < 0 || b.own.table.Fingerprints[name] != ours.Plan.Fingerprints[name])
	}
	otherJudge := slices.ContainsFunc(b.compared, differs) || !equality.Semantic.DeepEqual(b.record.Spec.Scoring, ours.Spec.Scoring)
	if !otherJudge && !c.fresh {
		return nil
	}
	p, err := c.attempt.passOver(ctx, b.record, c.fresh)
	if err != nil {
		return err
	}
	again := c.rescorable(b)
	b.view.Scores = again.table
	if note := fmt.Sprintf("the answers of baseline %s were scored again, as this run scores them", b.record.Name); otherJudge && !slices.Contains(c.notes, note) {
		c.notes = append(c.notes, note)
	}
	return c.score(ctx, p, &again, c.counterparts(b, covered))
}

// rescorable is a baseline's cases under this run's metrics, to be filled from a pass.
func (c *conductor) rescorable(b *baseline) draw {
	plan := &c.attempt.record.Plan
	return draw{
		table:     &metric.Table{Metrics: plan.Metrics, Fingerprints: plan.Fingerprints, Rows: slices.Clone(b.own.table.Rows)},
		positions: b.own.positions,
	}
}

// counterparts lists the baseline's rows that stand against the covered ones: the same cases, or as many at random if unpaired.
func (c *conductor) counterparts(b *baseline, covered []int) []int {
	theirs := b.own.table.Rows
	if c.request.Gate.Spec.Comparison == v1alpha1.ComparisonUnpaired {
		rows := make([]int, len(theirs))
		for i := range rows {
			rows[i] = i
		}
		seed := b.record.Plan.Seed // its own order, so that the answers it judged come first and later runs hit the cache
		slices.SortFunc(rows, func(x, y int) int { return cmp.Compare(rank(seed, theirs[x].ID), rank(seed, theirs[y].ID)) })
		return rows[:min(len(rows), len(covered))]
	}
	byID := make(map[string]int, len(theirs))
	for i, row := range theirs {
		byID[row.ID] = i
	}
	var rows []int
	for _, ours := range covered {
		if row, ok := byID[c.drawn.table.Rows[ours].ID]; ok {
			rows = append(rows, row)
		}
	}
	return rows
}
