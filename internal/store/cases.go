package store

import (
	"context"
	"database/sql"
	"fmt"
	"iter"
	"slices"
	"sync"

	"ragauge.dev/ragauge/internal/dataset"
	"ragauge.dev/ragauge/internal/metric"
	"ragauge.dev/ragauge/internal/result"
)

const (
	// Cases are read a page at a time, so that a slow reader holds no connection.
	pageSize = 32
	// pagesAhead are read and unpacked while the caller works on the one before.
	pagesAhead = 2
)

// Cases returns a run's cases with their text; with ids, only those.
func (sc *Scope) Cases(ctx context.Context, run string, ids ...string) iter.Seq2[result.Case, error] {
	return func(yield func(result.Case, error) bool) {
		v, err := sc.view(ctx, run)
		var positions []int
		if err == nil {
			positions, err = sc.positionsOf(ctx, v, ids)
		}
		if err != nil {
			yield(result.Case{}, err)
			return
		}
		for page := range sc.pages(ctx, v, positions) {
			if page.err != nil {
				yield(result.Case{}, page.err)
				return
			}
			for _, c := range page.cases {
				if !yield(c, nil) {
					return
				}
			}
		}
	}
}

// positionsOf finds the scored cases that people know by these ids, or all of them.
func (sc *Scope) positionsOf(ctx context.Context, v *view, ids []string) ([]int, error) {
	if len(ids) == 0 {
		return collect(sc.store.read(ctx), func(row scanner, position *int) error { return row.Scan(position) },
			"SELECT position FROM results WHERE run = ? AND pass = 0 AND scores IS NOT NULL ORDER BY position", v.record.ID)
	}
	wanted := make(map[string]bool, len(ids))
	for _, id := range ids {
		wanted[id] = true
	}
	var positions []int
	// SQL cannot work out an alias, so a blind set's ids all come here.
	err := each(sc.store.read(ctx), func(row scanner) error {
		var position int
		var id string
		err := row.Scan(&position, &id)
		if wanted[v.shown(id)] {
			positions = append(positions, position)
		}
		return err
	}, `SELECT c.position, c.case_id FROM cases c CROSS JOIN results r ON r.run = ? AND r.pass = 0 AND r.position = c.position
		WHERE c.snapshot = ? AND (? OR c.case_id IN `+inList+`) AND r.scores IS NOT NULL ORDER BY c.position`,
		v.record.ID, v.record.Snapshot, v.blind, asJSON{ids})
	return positions, err
}

type page struct {
	cases []result.Case
	err   error
}

// pages yields the cases at the positions, in order. No read outlives it.
func (sc *Scope) pages(ctx context.Context, v *view, positions []int) iter.Seq[page] {
	return func(yield func(page) bool) {
		var reading sync.WaitGroup
		defer reading.Wait()
		var coming []chan page
		for some := range slices.Chunk(positions, pageSize) {
			done := make(chan page, 1)
			reading.Go(func() {
				cases, err := sc.readPage(ctx, v, some)
				done <- page{cases, err}
			})
			if coming = append(coming, done); len(coming) > pagesAhead {
				if !yield(<-coming[0]) {
					return
				}
				coming = coming[1:]
			}
		}
		for _, done := range coming {
			if !yield(<-done) {
				return
			}
		}
	}
}

// storedCase is a case as the store has it.
type storedCase struct {
	id, category, cause string
	draft               bool
	Texts
	findings []byte
	shown    int
}

func (sc *Scope) readPage(ctx context.Context, v *view, positions []int) ([]result.Case, error) {
	cases, stored := make([]result.Case, 0, len(positions)), make([]storedCase, 0, len(positions))
	err := each(sc.store.read(ctx), func(row scanner) error {
		var s storedCase
		var scores sql.RawBytes
		if err := row.Scan(&s.id, &s.category, &s.draft, &scores, &s.cause, &s.Case, &s.Answers, &s.findings, &s.shown); err != nil {
			return err
		}
		cases, stored = append(cases, v.withoutText(&s, scores)), append(stored, s)
		return nil
	}, `SELECT c.case_id, c.category, c.draft, r.scores, r.cause, t.body, a.body, f.body, r.shown FROM results r
		JOIN cases c ON c.snapshot = ? AND c.position = r.position LEFT JOIN texts t ON t.id = c.text
		LEFT JOIN texts a ON a.id = r.answers LEFT JOIN texts f ON f.id = r.findings
		WHERE r.run = ? AND r.pass = 0 AND r.scores IS NOT NULL AND r.position IN `+inList+` ORDER BY r.position`,
		v.record.Snapshot, v.record.ID, asJSON{positions})
	if err == nil && len(cases) < len(positions) {
		err = fmt.Errorf("run %s: %w", v.record.Name, ErrGone)
	}
	// The connection is free again by now.
	for i := 0; i < len(cases) && err == nil; i++ {
		if cases[i].Hidden == "" {
			err = stored[i].addText(&cases[i])
		}
	}
	return cases, err
}

func (v *view) withoutText(s *storedCase, scores []byte) result.Case {
	metrics := v.record.Plan.Metrics
	c := result.Case{
		Case:   dataset.Case{ID: v.shown(s.id), Category: s.category, Draft: s.draft},
		Scores: make(map[string]float64, len(metrics)), Cause: metric.Cause(s.cause), Hidden: v.hidden(s.id),
	}
	for column, score := range metric.ScoresFrom(scores).All() {
		switch name := metrics[column]; score.State {
		case metric.Scored:
			c.Scores[name] = score.Value
		case metric.Failed:
			c.Failed = append(c.Failed, name)
		}
	}
	return c
}

func (s *storedCase) addText(c *result.Case) error {
	if s.Case == nil {
		return ErrGone // it has expired since the run's record was read
	}
	whole, err := UnpackCase(s.Case)
	if err != nil {
		return err
	}
	answers, err := UnpackAnswers(s.Answers)
	if err != nil {
		return err
	}
	if s.shown < len(answers) {
		whole = WithAnswer(whole, answers[s.shown])
	}
	whole.ID = c.Case.ID
	c.Case, c.Error = *whole, whole.Error
	if c.Judge, err = unpackFindings(s.findings); c.Judge != nil && c.Error == "" {
		c.Error = c.Judge.Error
	}
	return err
}
