package store

import (
	"bytes"
	"context"
	"database/sql"
	"errors"
	"time"

	"ragauge.dev/ragauge/api/v1alpha1"
	"ragauge.dev/ragauge/internal/llm"
)

// Account is what spending is booked to. Run is 0 outside a run.
type Account struct {
	Run                     int64
	Gate, Template, Dataset string
}

// Permit is a request in flight.
type Permit struct {
	Worker string
	Serial int64
	Day    string
	// Call is nil for a request to the target.
	Call *llm.Call
}

// Settlement is all that the end of one request changes, written as one.
type Settlement struct {
	// Permit is removed, if it was stored.
	Permit *Permit
	Usage  v1alpha1.Usage
	// Reply is cached under Key. With a Key and no Reply, the cached one counts as used now.
	Key   string
	Reply []byte
	// Answers are the target's, for the case at Position.
	Position int
	Answers  []byte
}

// Cached is a stored judge reply, with what it cost when it was made.
type Cached struct {
	Reply  []byte
	Tokens int64
	Cost   float64
	UsedAt time.Time
}

// Day names the UTC day of a time.
func Day(at time.Time) string { return at.UTC().Format(time.DateOnly) }

// Cached looks a judge reply up. Its Reply is nil when there is none.
func (sc *Scope) Cached(ctx context.Context, key string) (Cached, error) {
	var c Cached
	var used int64
	err := sc.store.lookups.do(func() error {
		return sc.store.read(ctx).row("SELECT body, tokens, cost, used_at FROM replies WHERE hash = ?", sc.hash([]byte(key))).
			Scan(&c.Reply, &c.Tokens, &c.Cost, &used)
	})
	if errors.Is(err, sql.ErrNoRows) {
		return Cached{}, nil
	}
	if err == nil {
		c.UsedAt = time.Unix(0, used)
		err = unpack(c.Reply, func(text []byte) error {
			c.Reply = bytes.Clone(text)
			return nil
		})
	}
	return c, err
}

// PutPermit records a request before it is sent.
func (sc *Scope) PutPermit(ctx context.Context, run int64, permit Permit) error {
	var most llm.Spend
	if permit.Call != nil {
		most = permit.Call.Most
	}
	return sc.store.writer.write(ctx, func(t *tx) error {
		return t.exec("INSERT INTO permits VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING",
			run, permit.Worker, permit.Serial, permit.Day, most.Tokens(), most.Cost, asJSON{permit.Call})
	})
}

// Permits lists a run's requests that were never settled.
func (sc *Scope) Permits(ctx context.Context, run int64) ([]Permit, error) {
	return collect(sc.store.read(ctx), func(row scanner, p *Permit) error {
		return row.Scan(&p.Worker, &p.Serial, &p.Day, asJSON{&p.Call})
	}, "SELECT worker, serial, day, call FROM permits WHERE run = ?", run)
}

// Settle queues a settlement, and calls done, which must not block, once it is stored. Flush hurries it.
func (sc *Scope) Settle(account Account, s Settlement, done func(error)) {
	if s.Reply != nil {
		s.Reply = pack(s.Reply)
	}
	sc.store.writer.later(func(t *tx) error {
		var err error
		if s.Permit != nil {
			err = t.exec("DELETE FROM permits WHERE run = ? AND worker = ? AND serial = ?", account.Run, s.Permit.Worker, s.Permit.Serial)
		}
		return errors.Join(err, sc.book(t, account, s.Usage), sc.cache(t, account, s), sc.putAnswers(t, account.Run, s))
	}, done)
}

// Flush waits until all that was queued is stored.
func (sc *Scope) Flush(ctx context.Context) error {
	return sc.store.writer.write(ctx, func(*tx) error { return nil })
}

func (sc *Scope) book(t *tx, account Account, u v1alpha1.Usage) error {
	if u.JudgeCalls+u.CachedCalls == 0 {
		return nil
	}
	return t.exec(`INSERT INTO spending VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (run, day, template) DO UPDATE SET
		calls = calls + excluded.calls, cached_calls = cached_calls + excluded.cached_calls, unmetered = unmetered + excluded.unmetered,
		input_tokens = input_tokens + excluded.input_tokens, output_tokens = output_tokens + excluded.output_tokens, cost = cost + excluded.cost,
		saved_tokens = saved_tokens + excluded.saved_tokens, saved_cost = saved_cost + excluded.saved_cost`,
		account.Run, Day(time.Now()), sc.id, account.Gate, account.Template,
		u.JudgeCalls, u.CachedCalls, u.UnmeteredCalls, u.InputTokens, u.OutputTokens, costOf(u), u.SavedTokens, u.SavedCost)
}

func costOf(u v1alpha1.Usage) float64 {
	if u.Cost == nil {
		return 0
	}
	return *u.Cost
}

func (sc *Scope) cache(t *tx, account Account, s Settlement) error {
	switch {
	case s.Key == "":
		return nil
	case s.Reply == nil:
		return t.exec("UPDATE replies SET used_at = ? WHERE hash = ?", time.Now().UnixNano(), sc.hash([]byte(s.Key)))
	default:
		return t.exec("INSERT INTO replies (hash, scope, dataset, tokens, cost, used_at, body) VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING",
			sc.hash([]byte(s.Key)), sc.id, account.Dataset, s.Usage.InputTokens+s.Usage.OutputTokens, costOf(s.Usage), time.Now().UnixNano(), s.Reply)
	}
}

func (sc *Scope) putAnswers(t *tx, run int64, s Settlement) error {
	answers, err := sc.putText(t, s.Answers)
	if err != nil || !answers.Valid {
		return err
	}
	return t.exec(`INSERT INTO results (run, pass, position, answers) VALUES (?, 0, ?, ?)
		ON CONFLICT (run, pass, position) DO UPDATE SET answers = excluded.answers WHERE results.scores IS NULL OR results.answers IS NULL`,
		run, s.Position, answers)
}

// Usage adds up what a run has spent. Its Cost is never nil.
func (sc *Scope) Usage(ctx context.Context, run int64) (v1alpha1.Usage, error) {
	return sc.usage(ctx, "run = ?", run)
}

func (sc *Scope) usage(ctx context.Context, condition string, args ...any) (v1alpha1.Usage, error) {
	u := v1alpha1.Usage{Cost: new(0.0)}
	err := sc.store.read(ctx).row(`SELECT COALESCE(SUM(calls), 0), COALESCE(SUM(cached_calls), 0), COALESCE(SUM(unmetered), 0),
		COALESCE(SUM(input_tokens), 0), COALESCE(SUM(output_tokens), 0), COALESCE(SUM(cost), 0), COALESCE(SUM(saved_tokens), 0),
		COALESCE(SUM(saved_cost), 0) FROM spending WHERE `+condition, args...).
		Scan(&u.JudgeCalls, &u.CachedCalls, &u.UnmeteredCalls, &u.InputTokens, &u.OutputTokens, u.Cost, &u.SavedTokens, &u.SavedCost)
	return u, err
}

// Spent returns what a template's runs spent on the latest day that any ran, or nil.
func (sc *Scope) Spent(ctx context.Context, template string) (*v1alpha1.DailySpend, error) {
	var spent v1alpha1.DailySpend
	err := sc.store.read(ctx).row(`SELECT day, SUM(input_tokens + output_tokens), SUM(cost) FROM spending
		WHERE scope = ? AND template = ? GROUP BY day ORDER BY day DESC LIMIT 1`, sc.id, template).Scan(&spent.Day, &spent.Tokens, &spent.Cost)
	if errors.Is(err, sql.ErrNoRows) {
		return nil, nil
	}
	return &spent, err
}

// Committed returns what a template's runs have spent on a day, plus the most that their unsettled requests can cost.
func (sc *Scope) Committed(ctx context.Context, template, day string) (llm.Spend, error) {
	var spend llm.Spend
	err := sc.store.read(ctx).row(`SELECT COALESCE(SUM(tokens), 0), COALESCE(SUM(cost), 0) FROM (
		SELECT input_tokens + output_tokens AS tokens, cost FROM spending WHERE scope = ?1 AND template = ?2 AND day = ?3
		UNION ALL SELECT p.tokens, p.cost FROM permits p JOIN runs r ON r.id = p.run
		WHERE r.scope = ?1 AND r.plan ->> 'template' = ?2 AND p.day = ?3)`, sc.id, template, day).Scan(&spend.InputTokens, &spend.Cost)
	return spend, err
}
