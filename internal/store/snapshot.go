package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"hash/fnv"
	"time"

	"ragauge.dev/ragauge/internal/dataset"
	"ragauge.dev/ragauge/internal/metric"
	"ragauge.dev/ragauge/internal/result"
)

// A snapshot is written in batches of this size, so that other writes get their turn.
const (
	batchBytes = 1 << 20
	batchCases = 2000
)

// Snapshot is an immutable set of cases.
type Snapshot struct {
	ID      int64
	Summary dataset.Summary
	Blind   bool
	// Expired says that the text of its cases is gone.
	Expired bool
}

// Entry is what is known of a case without reading its text.
type Entry struct {
	// Position is the case's place in its snapshot.
	Position  int
	Row       metric.Row
	CreatedAt time.Time
}

// ReadCases streams a dataset's cases, as dataset.ReadEncoded does.
type ReadCases = func(yield func(c *dataset.Case, encoded []byte) error) (dataset.Summary, error)

// Snapshot finds a snapshot by its digest.
func (sc *Scope) Snapshot(ctx context.Context, digest string) (Snapshot, error) {
	return sc.snapshot(sc.store.read(ctx), digest)
}

func (sc *Scope) snapshot(q querier, digest string) (Snapshot, error) {
	var s Snapshot
	err := q.row("SELECT id, summary, blind, expired FROM snapshots WHERE scope = ? AND digest = ?", sc.id, digest).
		Scan(&s.ID, asJSON{&s.Summary}, &s.Blind, &s.Expired)
	return s, notFound(err, "snapshot", digest)
}

// MarkBlind hides a snapshot's cases for good.
func (sc *Scope) MarkBlind(ctx context.Context, digest string) error {
	if snapshot, err := sc.Snapshot(ctx, digest); err != nil || snapshot.Blind {
		return err
	}
	return sc.store.writer.write(ctx, func(t *tx) error {
		return t.exec("UPDATE snapshots SET blind = 1 WHERE scope = ? AND digest = ?", sc.id, digest)
	})
}

// Entries visits a snapshot's cases by position.
func (sc *Scope) Entries(ctx context.Context, snapshot int64, visit func(Entry)) error {
	categories := interner{}
	var e Entry
	var created int64
	return each(sc.store.read(ctx), func(row scanner) error {
		if err := row.Scan(&e.Position, &e.Row.ID, &e.Row.Category, &e.Row.Cluster, &e.Row.Draft, &created); err != nil {
			return err
		}
		if e.Row.Category, e.CreatedAt = categories.intern(e.Row.Category), (time.Time{}); created != 0 {
			e.CreatedAt = time.Unix(0, created)
		}
		visit(e)
		return nil
	}, "SELECT position, case_id, category, cluster, draft, created_at FROM cases WHERE snapshot = ? ORDER BY position", snapshot)
}

type interner map[string]string

func (known interner) intern(text string) string {
	if first, ok := known[text]; ok {
		return first
	}
	known[text] = text
	return text
}

// snapshotWriter fills a snapshot that has no digest yet. It writes one batch while the next is read.
type snapshotWriter struct {
	scope    *Scope
	id       int64
	position int
	batch    []packedCase
	size     int
	writing  chan error
}

type packedCase struct {
	Entry
	// question is a hash of query and history.
	question int64
	text     []byte
}

func (w *snapshotWriter) add(c *dataset.Case, encoded []byte) error {
	question := fnv.New64a()
	question.Write([]byte(c.Query))
	for _, turn := range c.History {
		question.Write([]byte("\x00" + turn.Role + "\x00" + turn.Content))
	}
	row := metric.Row{ID: c.ID, Category: c.Category, Cluster: c.ParaphraseOf, Draft: c.Draft}
	packed := pack(encoded)
	w.batch = append(w.batch, packedCase{Entry{w.position, row, c.CreatedAt}, int64(question.Sum64()), packed})
	w.position++
	if w.size += len(packed); w.size < batchBytes && len(w.batch) < batchCases {
		return nil
	}
	return w.flush()
}

func (w *snapshotWriter) flush() error {
	if err := w.wait(); err != nil {
		return err
	}
	batch, done := w.batch, make(chan error, 1)
	w.batch, w.size, w.writing = nil, 0, done
	w.scope.store.writer.later(func(t *tx) error { return w.insert(t, batch) }, func(err error) { done <- err })
	w.scope.store.writer.flush()
	return nil
}

func (w *snapshotWriter) wait() error {
	if w.writing == nil {
		return nil
	}
	defer func() { w.writing = nil }()
	return <-w.writing
}

func (w *snapshotWriter) insert(t *tx, batch []packedCase) error {
	for _, c := range batch {
		text, err := w.scope.putText(t, c.text)
		if err != nil {
			return err
		}
		var created int64
		if !c.CreatedAt.IsZero() {
			created = c.CreatedAt.UnixNano()
		}
		err = t.exec("INSERT INTO cases VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
			w.id, c.Position, c.Row.ID, c.Row.Category, c.Row.Cluster, c.Row.Draft, created, c.question, text)
		if err != nil {
			return err
		}
	}
	return nil
}

// putSnapshot stores what read yields. The digest is known only at the end, so a copy of a known snapshot is dropped then.
func (sc *Scope) putSnapshot(ctx context.Context, blind bool, read ReadCases) (Snapshot, error) {
	w := &snapshotWriter{scope: sc}
	err := sc.store.writer.write(ctx, func(t *tx) (err error) {
		w.id, err = t.insert("INSERT INTO snapshots (scope, used_at) VALUES (?, ?)", sc.id, time.Now().UnixNano())
		return err
	})
	if err != nil {
		return Snapshot{}, err
	}
	summary, err := read(func(c *dataset.Case, encoded []byte) error { return errors.Join(ctx.Err(), w.add(c, encoded)) })
	if err == nil {
		err = w.flush()
	}
	if written := w.wait(); err == nil {
		err = written
	}
	if err == nil {
		err = sc.store.writer.write(ctx, func(t *tx) error { return sc.seal(t, w.id, summary, blind) })
	}
	if err != nil {
		// If this fails too, as on a full disk, Expire takes the leftovers.
		_ = sc.store.writer.write(context.WithoutCancel(ctx), func(t *tx) error {
			return errors.Join(t.exec("DELETE FROM snapshots WHERE id = ?", w.id), t.exec(deleteUnusedTexts))
		})
		return Snapshot{}, err
	}
	return sc.Snapshot(ctx, summary.Digest)
}

func (sc *Scope) seal(t *tx, id int64, summary dataset.Summary, blind bool) error {
	known, err := sc.snapshot(t, summary.Digest)
	switch {
	case errors.Is(err, result.ErrNotFound):
		known.ID, err = id, nil
	case err == nil && known.Expired:
		err = t.execAll([]string{
			"UPDATE cases SET text = (SELECT text FROM cases fresh WHERE fresh.snapshot = ?1 AND fresh.position = cases.position) WHERE snapshot = ?2",
			"DELETE FROM snapshots WHERE id = ?1 AND id <> ?2",
		}, id, known.ID)
	case err == nil:
		err = t.exec("DELETE FROM snapshots WHERE id = ?", id)
	}
	if err != nil {
		return err
	}
	return t.exec("UPDATE snapshots SET digest = ?, summary = ?, blind = ?, expired = 0, used_at = ? WHERE id = ?",
		summary.Digest, asJSON{summary}, blind || known.Blind, time.Now().UnixNano(), known.ID)
}

func notFound(err error, kind, name string) error {
	if errors.Is(err, sql.ErrNoRows) {
		return fmt.Errorf("%s %q %w", kind, name, result.ErrNotFound)
	}
	return err
}
