package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"

	"ragauge.dev/ragauge/internal/metric"
)

// ErrGone reports a run, or cases, that the store no longer has.
var ErrGone = errors.New("the run or its cases have been erased, or have expired; start a new run")

// Result is the scores of one case in one pass.
type Result struct {
	Pass, Position int
	Scores         metric.Scores
	Cause          metric.Cause
	Signs          uint16
	// Shown is the repeat of the target's answers that reports show.
	Shown int
	// Findings are packed. Results reads them as nil.
	Findings []byte
}

// Texts are a case and the answers stored for it, both packed.
type Texts struct {
	Case, Answers []byte
}

// Inheritance is what a new attempt takes over from an earlier one.
type Inheritance struct {
	From *Record
	// Answers maps the new attempt's positions to those of From whose answers it scores again.
	Answers map[int]int
	// Scores, when Answers is nil, takes over whole results, less those to be tried again.
	Scores Retry
}

// Retry picks results by their signs.
type Retry struct {
	// Ask are the signs of a case to be asked again; Judge, of one whose answers stay.
	Ask, Judge uint16
}

func (r Retry) apply(t *tx, run int64) error {
	if err := t.exec("DELETE FROM results WHERE run = ? AND signs & ? <> 0", run, int(r.Ask)); err != nil {
		return err
	}
	return t.exec("UPDATE results SET scores = NULL, findings = NULL, signs = 0 WHERE run = ? AND signs & ? <> 0", run, int(r.Judge))
}

func (i Inheritance) apply(t *tx, run int64) error {
	if i.From == nil {
		return nil
	}
	if i.Answers == nil {
		err := t.exec(`INSERT INTO results SELECT ?, pass, position, scores, cause, signs, shown, answers, findings
			FROM results WHERE run = ? AND pass = 0`, run, i.From.ID)
		if err != nil {
			return err
		}
		return i.Scores.apply(t, run)
	}
	for position, source := range i.Answers {
		// A run on recorded answers stored none of its own: they are in its cases.
		err := t.exec(`INSERT INTO results (run, pass, position, answers) SELECT ?, 0, ?, COALESCE(r.answers, c.text)
			FROM results r JOIN cases c ON c.snapshot = ? AND c.position = r.position WHERE r.run = ? AND r.pass = 0 AND r.position = ?`,
			run, position, i.From.Snapshot, i.From.ID, source)
		if err != nil {
			return err
		}
	}
	return nil
}

// PutResults stores results. The first result for a case stands, so a batch that runs twice counts once.
func (sc *Scope) PutResults(ctx context.Context, run int64, results []Result) error {
	return sc.store.writer.write(ctx, func(t *tx) error {
		for _, r := range results {
			findings, err := sc.putText(t, r.Findings)
			if err != nil {
				return err
			}
			err = t.exec(`INSERT INTO results (run, pass, position, scores, cause, signs, shown, findings) VALUES (?, ?, ?, ?, ?, ?, ?, ?)
				ON CONFLICT (run, pass, position) DO UPDATE SET scores = excluded.scores, cause = excluded.cause, signs = excluded.signs,
				shown = excluded.shown, findings = excluded.findings WHERE results.scores IS NULL`,
				run, r.Pass, r.Position, r.Scores.Bytes(), string(r.Cause), int(r.Signs), r.Shown, findings)
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// Results visits the scored cases of one pass, by position.
func (sc *Scope) Results(ctx context.Context, run int64, pass int, visit func(Result)) error {
	causes := interner{}
	return each(sc.store.read(ctx), func(row scanner) error {
		r := Result{Pass: pass}
		var scores sql.RawBytes
		var cause string
		if err := row.Scan(&r.Position, &scores, &cause, &r.Signs); err != nil {
			return err
		}
		r.Scores, r.Cause = metric.ScoresFrom(scores), metric.Cause(causes.intern(cause))
		visit(r)
		return nil
	}, "SELECT position, scores, cause, signs FROM results WHERE run = ? AND pass = ? AND scores IS NOT NULL ORDER BY position", run, pass)
}

// Texts reads cases of a run, and the answers that it has for them, by position.
func (sc *Scope) Texts(ctx context.Context, record *Record, positions []int) (map[int]Texts, error) {
	texts := make(map[int]Texts, len(positions))
	err := each(sc.store.read(ctx), func(row scanner) error {
		var position int
		var found Texts
		err := row.Scan(&position, &found.Case, &found.Answers)
		texts[position] = found
		return err
	}, `SELECT c.position, t.body, a.body FROM cases c JOIN texts t ON t.id = c.text
		LEFT JOIN results r ON r.run = ? AND r.pass = 0 AND r.position = c.position LEFT JOIN texts a ON a.id = r.answers
		WHERE c.snapshot = ? AND c.position IN `+inList, record.ID, record.Snapshot, asJSON{positions})
	if err == nil && len(texts) < len(positions) {
		err = fmt.Errorf("run %s: %w", record.Name, ErrGone)
	}
	return texts, err
}

// Table returns a run's own scores on those of the metrics that it measured, with their real ids, and each row's position.
func (sc *Scope) Table(ctx context.Context, record *Record, metrics []string) (*metric.Table, []int, error) {
	table := &metric.Table{Fingerprints: record.Plan.Fingerprints}
	var columns []int
	for column, name := range record.Plan.Metrics {
		if slices.Contains(metrics, name) {
			table.Metrics, columns = append(table.Metrics, name), append(columns, column)
		}
	}
	expected := record.Result.Cases.Scored + record.Result.Cases.Failed
	table.Rows = slices.Grow(table.Rows, expected)
	positions, words := slices.Grow([]int(nil), expected), interner{}
	var shelf metric.Shelf
	err := each(sc.store.read(ctx), func(row scanner) error {
		var r metric.Row
		var position int
		var scores sql.RawBytes
		var cause string
		if err := row.Scan(&position, &r.ID, &r.Category, &r.Cluster, &r.Draft, &scores, &cause); err != nil {
			return err
		}
		if len(columns) < len(record.Plan.Metrics) {
			scores = metric.ScoresFrom(scores).Only(columns).Bytes()
		}
		r.Category, r.Cause, r.Scores = words.intern(r.Category), metric.Cause(words.intern(cause)), shelf.Put(scores)
		table.Rows, positions = append(table.Rows, r), append(positions, position)
		return nil
	}, `SELECT r.position, c.case_id, c.category, c.cluster, c.draft, r.scores, r.cause
		FROM results r JOIN cases c ON c.snapshot = ? AND c.position = r.position
		WHERE r.run = ? AND r.pass = 0 AND r.scores IS NOT NULL ORDER BY r.position`, record.Snapshot, record.ID)
	return table, positions, err
}

// SameQuestions maps the positions of a snapshot's cases to those at which a run scored the same id and question.
func (sc *Scope) SameQuestions(ctx context.Context, source *Record, snapshot int64) (map[int]int, error) {
	type question struct {
		id   string
		hash int64
	}
	scored, matched := map[question]int{}, map[int]int{}
	err := each(sc.store.read(ctx), func(row scanner) error {
		var fromSource bool
		var position int
		var q question
		err := row.Scan(&fromSource, &position, &q.id, &q.hash)
		if fromSource {
			scored[q] = position
		} else if earlier, ok := scored[q]; ok {
			matched[position] = earlier
		}
		return err
	}, `SELECT 1, c.position, c.case_id, c.question FROM results r JOIN cases c ON c.snapshot = ? AND c.position = r.position
		WHERE r.run = ? AND r.pass = 0 AND r.scores IS NOT NULL
		UNION ALL SELECT 0, position, case_id, question FROM cases WHERE snapshot = ?`, source.Snapshot, source.ID, snapshot)
	return matched, err
}

// Answered maps each position for which a run has answers to itself, in the form of Inheritance.Answers.
func (sc *Scope) Answered(ctx context.Context, run int64) (map[int]int, error) {
	answered := map[int]int{}
	err := each(sc.store.read(ctx), func(row scanner) error {
		var position int
		err := row.Scan(&position)
		answered[position] = position
		return err
	}, "SELECT position FROM results WHERE run = ? AND pass = 0", run)
	return answered, err
}
