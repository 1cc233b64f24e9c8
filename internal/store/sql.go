package store

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"encoding/json"
	"fmt"
)

// querier reads, inside a write or outside of one.
type querier interface {
	rows(query string, args ...any) (*sql.Rows, error)
	row(query string, args ...any) scanner
}

type scanner interface{ Scan(dest ...any) error }

type failedRow struct{ err error }

func (r failedRow) Scan(...any) error { return r.err }

// tx is the writer's connection during a transaction. It takes no context: a write is short, and shares its commit with others.
type tx struct {
	conn     *sql.Conn
	prepared map[string]*sql.Stmt
}

func (t *tx) statement(query string) (*sql.Stmt, error) {
	if statement, ok := t.prepared[query]; ok {
		return statement, nil
	}
	statement, err := t.conn.PrepareContext(context.Background(), query)
	if err == nil {
		t.prepared[query] = statement
	}
	return statement, err
}

func (t *tx) result(query string, args ...any) (sql.Result, error) {
	statement, err := t.statement(query)
	if err != nil {
		return nil, err
	}
	return statement.Exec(args...)
}

func (t *tx) exec(query string, args ...any) error {
	_, err := t.result(query, args...)
	return err
}

// execAll runs statements that take the same numbered arguments.
func (t *tx) execAll(queries []string, args ...any) error {
	for _, query := range queries {
		if err := t.exec(query, args...); err != nil {
			return err
		}
	}
	return nil
}

func (t *tx) insert(query string, args ...any) (int64, error) {
	inserted, err := t.result(query, args...)
	if err != nil {
		return 0, err
	}
	return inserted.LastInsertId()
}

func (t *tx) rows(query string, args ...any) (*sql.Rows, error) {
	return t.conn.QueryContext(context.Background(), query, args...)
}

func (t *tx) row(query string, args ...any) scanner {
	statement, err := t.statement(query)
	if err != nil {
		return failedRow{err}
	}
	return statement.QueryRow(args...)
}

// reader reads what has been committed.
type reader struct {
	ctx   context.Context
	store *Store
}

func (s *Store) read(ctx context.Context) reader { return reader{ctx, s} }

func (r reader) rows(query string, args ...any) (*sql.Rows, error) {
	statement, err := r.statement(query)
	if err != nil {
		return nil, err
	}
	return statement.QueryContext(r.ctx, args...)
}

// row skips the context's watcher, which would cost more than the look-up itself.
func (r reader) row(query string, args ...any) scanner {
	statement, err := r.statement(query)
	if err != nil {
		return failedRow{err}
	}
	return statement.QueryRow(args...)
}

// statement parses a query only once, so a query must hold no values of its own.
func (r reader) statement(query string) (*sql.Stmt, error) {
	if err := r.ctx.Err(); err != nil {
		return nil, err
	}
	cached, ok := r.store.prepared.Load(query)
	if !ok {
		statement, err := r.store.db.PrepareContext(r.ctx, query)
		if err != nil {
			return nil, err
		}
		cached, _ = r.store.prepared.LoadOrStore(query, statement)
	}
	return cached.(*sql.Stmt), nil
}

// each calls visit for every row.
func each(q querier, visit func(scanner) error, query string, args ...any) error {
	rows, err := q.rows(query, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := visit(rows); err != nil {
			return err
		}
	}
	return rows.Err()
}

// collect gathers what scan makes of every row.
func collect[T any](q querier, scan func(scanner, *T) error, query string, args ...any) ([]T, error) {
	var all []T
	err := each(q, func(row scanner) error {
		var zero T
		all = append(all, zero)
		return scan(row, &all[len(all)-1])
	}, query, args...)
	return all, err
}

func scanJSON[T any](row scanner, into *T) error { return row.Scan(asJSON{into}) }

// inList follows IN, and takes a list that is given asJSON.
const inList = "(SELECT value FROM json_each(?))"

// asJSON reads or writes a value as a JSON column.
type asJSON struct{ value any }

func (j asJSON) Value() (driver.Value, error) {
	data, err := json.Marshal(j.value)
	return string(data), err
}

func (j asJSON) Scan(column any) error {
	text, ok := column.(string)
	if !ok {
		return fmt.Errorf("a JSON column holds %T", column)
	}
	return json.Unmarshal([]byte(text), j.value)
}
