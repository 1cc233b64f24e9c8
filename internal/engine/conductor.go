package engine

import (
	"context"
	"errors"
	"slices"

	"ragauge.dev/ragauge/internal/gate"
	"ragauge.dev/ragauge/internal/metric"
	"ragauge.dev/ragauge/internal/store"
)

// errMoved says that the gate, a baseline or the series changed while the run was being decided.
var errMoved = errors.New("what the run is compared with has changed")

// conductor takes an attempt through its looks at the gate. It keeps nothing that it cannot work out again from stored
// scores, so after a restart it replays the same looks and stops at the first case that is missing.
type conductor struct {
	attempt *Attempt
	// live is false when an ended run is decided again, with no workers to ask.
	live bool

	request Request
	drawn   draw
	against *references
	input   gate.Input
	reach   gate.Reach
	// looked is the last decision on a complete reach.
	looked *gate.Decision
	// fresh says that the judge has moved, so both sides are judged past the cache.
	fresh, audited bool
	notes          []string
}

func (c *conductor) conduct(ctx context.Context) error {
	for {
		*c = conductor{attempt: c.attempt, live: c.live, request: c.attempt.currentRequest()}
		err := c.prepare(ctx)
		if err == nil {
			err = c.decide(ctx)
		}
		if err == nil {
			err = c.end(ctx)
		}
		if err != nil && ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if !errors.Is(err, errMoved) {
			return err
		}
	}
}

func (c *conductor) prepare(ctx context.Context) (err error) {
	record := c.attempt.record
	if c.drawn, err = c.draw(ctx); err != nil {
		return err
	}
	if c.against, err = c.loadReferences(ctx); err != nil {
		return err
	}
	c.input = c.against.input(c)
	c.drawn.keep(gate.Panel(c.input))
	if !c.live {
		c.reach, c.fresh, c.audited = *record.Plan.Reach, record.Plan.Fresh, true
		return nil
	}
	c.reach = gate.Start(c.input)
	return precheck(c.input)
}

// draw takes the cases that planning drew, the first time, and otherwise draws them again.
func (c *conductor) draw(ctx context.Context) (drawn draw, err error) {
	a := c.attempt
	drawn, a.planned = a.planned, draw{}
	var answered map[int]int
	if target := c.request.Spec.Target; target != nil && target.Replay != nil {
		if answered, err = a.scope.Answered(ctx, a.record.ID); err != nil {
			return draw{}, err
		}
	} else if drawn.table != nil {
		return drawn, nil
	}
	return drawCases(ctx, a.scope, a.record, a.snapshot, answered)
}

// decide looks at the gate until it has nothing more to ask for.
func (c *conductor) decide(ctx context.Context) error {
	for {
		covered := c.reach.Covers(c.drawn.table.Rows)
		if err := c.scoreOwn(ctx, covered); err != nil {
			return err
		}
		for _, baseline := range c.against.stored() {
			if err := c.makeComparable(ctx, baseline, covered); err != nil {
				return err
			}
		}
		if err := c.loadLatestPass(ctx); err != nil {
			return err
		}
		c.looked = new(gate.Decide(c.input, c.reach))
		// The judge is checked before more is spent on its word.
		if !c.audited && (len(c.looked.Blamed) > 0 || c.against.series.State.JudgeDrifting) {
			if err := c.audit(ctx, covered); err != nil {
				return err
			}
			if c.fresh {
				continue
			}
		}
		if c.looked.Next == nil || !c.live {
			return nil
		}
		c.reach = *c.looked.Next
	}
}

// scoreOwn scores the run's own cases within reach.
func (c *conductor) scoreOwn(ctx context.Context, covered []int) error {
	a := c.attempt
	a.mu.Lock()
	a.result.Cases.Total = len(covered)
	own := a.passes[ownPass]
	a.mu.Unlock()
	c.spareJudge(own, covered)
	if err := c.score(ctx, own, &c.drawn, covered); err != nil {
		return err
	}
	a.mu.Lock()
	halt := own.outage(c.request.Spec.Target.Asked(), true, a.result.LastError)
	a.mu.Unlock()
	if halt != nil {
		return halt
	}
	// Once a run has ended, its fresh scores are its own.
	if !c.fresh || !c.live {
		return nil
	}
	fresh, err := a.passOver(ctx, a.record, true)
	if err != nil {
		return err
	}
	c.spareJudge(fresh, covered)
	return c.score(ctx, fresh, &c.drawn, covered)
}

// spareJudge marks the covered rows that no rule of the judge's reads.
func (c *conductor) spareJudge(p *pass, covered []int) {
	if c.reach.Judged == 0 {
		return
	}
	judged := c.reach.OfJudge().Covers(c.drawn.table.Rows)
	c.attempt.mu.Lock()
	defer c.attempt.mu.Unlock()
	for _, row := range covered {
		if _, found := slices.BinarySearch(judged, row); !found {
			p.outcomes[c.drawn.positions[row]].unjudged = true
		}
	}
}

// score has a pass cover the given rows of a draw, and fills the draw's table from it.
// The rows come in their seeded order, so the first judge.maxCases of them are a random sample.
func (c *conductor) score(ctx context.Context, p *pass, d *draw, rows []int) error {
	a, judge := c.attempt, c.request.Spec.Judge
	positions := make([]int, len(rows))
	a.mu.Lock()
	for i, row := range rows {
		if positions[i] = d.positions[row]; judge != nil && judge.MaxCases > 0 && i >= judge.MaxCases {
			p.outcomes[positions[i]].unjudged = true
		}
	}
	a.mu.Unlock()
	if judge == nil && !c.request.Spec.Target.Asked() {
		slices.Sort(positions) // nothing can stop such a run half way, and the store is faster in its own order
	}
	if c.live {
		if err := a.await(ctx, p, positions); err != nil {
			return err
		}
	}
	return a.fill(ctx, p, d)
}

// audit judges some of each baseline's answers past the cache. If the scores moved, it is the judge that changed.
func (c *conductor) audit(ctx context.Context, covered []int) error {
	c.audited = true
	if c.request.Gate.File != nil {
		c.notes = append(c.notes, "the judge was not checked for drift, because a baseline file holds no answers")
	}
	for _, baseline := range c.against.stored() {
		p, err := c.attempt.passOver(ctx, baseline.record, true)
		if err != nil {
			return err
		}
		before := baseline.view.Scores
		rows := slices.DeleteFunc(c.counterparts(baseline, covered), func(row int) bool { return !hasJudgedScore(before, row) })
		rows = rows[:min(len(rows), gate.AuditCases)]
		again := c.rescorable(baseline)
		if err := c.score(ctx, p, &again, rows); err != nil {
			return err
		}
		// Testing only the metrics at stake leaves the test more power.
		metrics := c.looked.Blamed
		if len(metrics) == 0 {
			metrics = baseline.compared
		}
		if moved, message := gate.JudgeMoved(before, excerpt(again.table, rows, metrics)); moved {
			c.fresh, c.notes = true, append(c.notes, message)
			break
		}
	}
	return nil
}

func excerpt(table *metric.Table, rows []int, metrics []string) *metric.Table {
	part := &metric.Table{Fingerprints: table.Fingerprints}
	part.Metrics = slices.DeleteFunc(slices.Clone(table.Metrics), func(name string) bool { return !slices.Contains(metrics, name) })
	var columns []int
	for _, name := range part.Metrics {
		columns = append(columns, table.Column(name))
	}
	for _, index := range rows {
		row := table.Rows[index]
		if row.Scored() {
			row.Scores = row.Scores.Only(columns)
		}
		part.Rows = append(part.Rows, row)
	}
	return part
}

func hasJudgedScore(table *metric.Table, row int) bool {
	for column, score := range table.Rows[row].Scores.All() {
		if score.State == metric.Scored && table.Fingerprints[table.Metrics[column]] != "" {
			return true
		}
	}
	return false
}

// freshPass names the pass whose scores replace the run's own at its end.
func (c *conductor) freshPass() store.Ending {
	if c.fresh && c.live {
		return store.Ending{FreshPass: ownFreshPass}
	}
	return store.Ending{}
}
