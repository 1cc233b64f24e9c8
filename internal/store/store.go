// Package store keeps snapshots, answers, scores, judge replies, baselines and labels in one SQLite file.
package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"

	_ "modernc.org/sqlite" // the driver
)

// Local is the scope of a store on a laptop.
const Local = "local"

const (
	fileName = "ragauge.db"
	readers  = 4
)

// Store is an open store. Several processes may hold the same one.
type Store struct {
	dir     string
	db      *sql.DB
	writer  *writer
	lookups *lookups

	prepared sync.Map // query → *sql.Stmt

	mu        sync.Mutex
	listeners []func(scope string)
}

// Scope is one namespace's part of a store. Nothing reached through it belongs to another.
type Scope struct {
	store *Store
	id    string
}

// Open opens the store in a folder, creating or migrating it as needed.
func Open(ctx context.Context, dir string) (*Store, error) {
	s, err := open(ctx, dir)
	if err != nil {
		return nil, fmt.Errorf("open the store in %s: %w", dir, explain(err))
	}
	return s, nil
}

func open(ctx context.Context, dir string) (*Store, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	if err := applyRestore(ctx, dir); err != nil {
		return nil, err
	}
	// secure_delete makes erased text leave the file, not only the index.
	// A run writes all over the indexes, so a log of 32 MiB copies each page back once where SQLite's 4 MiB would many times.
	db, err := openFile(filepath.Join(dir, fileName), "busy_timeout(30000)", "foreign_keys(1)", "synchronous(NORMAL)",
		"secure_delete(1)", "temp_store(MEMORY)", "wal_autocheckpoint(8192)", "journal_size_limit(41943040)")
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(readers + 1)
	db.SetMaxIdleConns(readers + 1)
	s := &Store{dir: dir, db: db}
	if s.writer, err = startWriter(ctx, db); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	s.lookups = startLookups()
	if err := s.migrate(ctx); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

func openFile(path string, pragmas ...string) (*sql.DB, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	name := url.URL{
		Scheme:   "file",
		Path:     "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"),
		RawQuery: url.Values{"_pragma": pragmas}.Encode(),
	}
	return sql.Open("sqlite", name.String())
}

// Close writes what is queued and closes the file.
func (s *Store) Close() error {
	s.lookups.stop()
	return errors.Join(s.writer.close(), s.db.Close())
}

// Scope returns one namespace's part. Its id is Local, or comes from ScopeOf.
func (s *Store) Scope(id string) *Scope { return &Scope{store: s, id: id} }

// Health returns the error of the last failed write, until the disk has room again.
func (s *Store) Health() error { return s.writer.health() }

// OnChange calls listener whenever a dataset is put or erased, a baseline is set, or a run ends or is erased.
func (s *Store) OnChange(listener func(scope string)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.listeners = append(s.listeners, listener)
}

// change is a write that listeners hear of.
func (sc *Scope) change(ctx context.Context, work func(*tx) error) error {
	if err := sc.store.writer.write(ctx, work); err != nil {
		return err
	}
	sc.notify()
	return nil
}

func (sc *Scope) notify() {
	sc.store.mu.Lock()
	listeners := sc.store.listeners
	sc.store.mu.Unlock()
	for _, listener := range listeners {
		listener(sc.id)
	}
}
