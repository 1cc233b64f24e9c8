package engine

import (
	"context"
	"errors"
	"math"
	"time"

	"ragauge.dev/ragauge/api/v1alpha1"
	"ragauge.dev/ragauge/internal/llm"
	"ragauge.dev/ragauge/internal/store"
)

// settle books a receipt. A repeated one books nothing.
func (m *meter) settle(ctx context.Context, receipt Receipt) error {
	settlement := store.Settlement{Position: receipt.Task.Position, Answers: receipt.Answers}
	m.mu.Lock()
	h, capped := m.open[claimKey{receipt.Worker, receipt.Serial}], m.limits.capped()
	m.mu.Unlock()
	if h == nil {
		return m.writeNow(ctx, settlement)
	}
	h.settling.Lock()
	defer h.settling.Unlock()
	if h.settled {
		return nil
	}
	outcome := receipt.Outcome
	if h.Call != nil {
		if outcome.Lost && capped {
			outcome.Spent = h.Call.Most
		}
		settlement.Usage = usageOf(outcome)
		if outcome.Reply != nil {
			settlement.Key, settlement.Reply = h.Call.Key, outcome.Reply
		}
	}
	if h.stored {
		settlement.Permit = &h.Permit
		if err := m.writeNow(ctx, settlement); err != nil {
			return err
		}
		m.disown(h.cacheKey())
	} else {
		m.scope.Settle(m.account, settlement, func(err error) {
			m.disown(h.cacheKey())
			if err != nil {
				m.refuse(err)
			}
		})
	}
	h.settled = true
	m.release(h, outcome, settlement.Usage)
	return nil
}

func (m *meter) writeNow(ctx context.Context, settlement store.Settlement) error {
	done := make(chan error, 1)
	m.scope.Settle(m.account, settlement, func(err error) { done <- err })
	_ = m.scope.Flush(context.WithoutCancel(ctx)) // done has the error that matters
	return <-done
}

func (m *meter) release(h *hold, outcome llm.Outcome, usage v1alpha1.Usage) {
	m.mu.Lock()
	defer m.mu.Unlock()
	delete(m.open, h.key())
	m.laneOf(h).inFlight--
	if h.Call != nil {
		now := time.Now()
		addUsage(&m.usage, usage)
		m.run.settle(h.Call.Most, outcome.Spent)
		m.daily.settle(h.Call.Most, outcome.Spent)
		m.pace.tokens = after(m.pace.tokens, now, outcome.Spent.Tokens()-h.Call.Likely.Tokens(), m.limits.tokensPerMinute)
		if until := now.Add(outcome.BackOff); until.After(m.pace.backOff) {
			m.pace.backOff = until
		}
	}
	m.dispatch()
}

// abandon settles the permits of workers that are gone.
func (m *meter) abandon(ctx context.Context, gone func(worker string) bool) error {
	var receipts []Receipt
	m.mu.Lock()
	for _, h := range m.open {
		if !gone(h.Worker) {
			continue
		}
		receipt := Receipt{Worker: h.Worker, Serial: h.Serial}
		if h.Call != nil {
			receipt.Outcome = h.Call.Lost()
		}
		receipts = append(receipts, receipt)
	}
	m.mu.Unlock()
	var errs []error
	for _, receipt := range receipts {
		errs = append(errs, m.settle(ctx, receipt))
	}
	return errors.Join(errs...)
}

func usageOf(outcome llm.Outcome) v1alpha1.Usage {
	usage := v1alpha1.Usage{
		JudgeCalls: 1, InputTokens: outcome.Spent.InputTokens, OutputTokens: outcome.Spent.OutputTokens, Cost: &outcome.Spent.Cost,
	}
	if outcome.Unmetered {
		usage.UnmeteredCalls = 1
	}
	return usage
}

// addUsage adds all but the cost, which the purse keeps.
func addUsage(total *v1alpha1.Usage, more v1alpha1.Usage) {
	total.JudgeCalls += more.JudgeCalls
	total.CachedCalls += more.CachedCalls
	total.UnmeteredCalls += more.UnmeteredCalls
	total.InputTokens += more.InputTokens
	total.OutputTokens += more.OutputTokens
	total.SavedTokens += more.SavedTokens
	total.SavedCost += more.SavedCost
}

func roundCost(cost float64) float64 { return math.Round(cost*1e8) / 1e8 }
