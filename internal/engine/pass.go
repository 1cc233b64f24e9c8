package engine

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"ragauge.dev/ragauge/api/v1alpha1"
	"ragauge.dev/ragauge/internal/metric"
	"ragauge.dev/ragauge/internal/store"
)

// A pass's number is stored with its results. Those over a baseline's answers are numbered from that run's id.
const (
	ownPass      = 0
	ownFreshPass = 1
)

const (
	// deadAfter is how many cases may fail, with none answered, before an endpoint counts as down.
	deadAfter = 20
	// diedAfter is how many cases in a row may fail on a judge that had answered.
	diedAfter = 50
)

// pass is one scoring of one run's answers with the attempt's judge.
type pass struct {
	number int
	// source is the run whose cases and answers are scored.
	source *store.Record
	// salt is set when cached replies from other runs must not be used.
	salt string

	// The rest is guarded by the attempt's mu.
	// outcomes has a place for each case of the source's snapshot.
	outcomes       []outcome
	scored, failed int
	signs          map[Signs]int
	// judgeStreak counts the latest cases in a row on which the judge failed.
	judgeStreak int
	doubt       string
}

// outcome holds no scores: the store has them, and only a look at the gate needs them.
type outcome struct {
	done bool
	// unjudged marks a case outside the judged sample.
	unjudged bool
}

func (p *pass) add(r store.Result) {
	p.outcomes[r.Position].done = true
	signs := Signs(r.Signs)
	if signs&(SignTargetFailed|SignJudgeFailed) != 0 {
		p.failed++
	} else {
		p.scored++
	}
	for sign := SignTargetFailed; sign <= signs; sign <<= 1 {
		if signs&sign != 0 {
			p.signs[sign]++
		}
	}
	if signs&SignJudgeAnswered != 0 {
		p.judgeStreak = 0
	} else if signs&SignJudgeFailed != 0 {
		p.judgeStreak++
	}
}

// outage tells a broken set-up from a bad system. Until the pass is complete it needs more evidence.
func (p *pass) outage(asked, complete bool, lastError string) *Halt {
	enough := deadAfter
	if complete {
		enough = 1
	}
	switch {
	case complete && p.signs[SignPathsProven] == 0 && p.signs[SignPathsDoubted] > 0:
		return &Halt{v1alpha1.ReasonTargetMismatch, cmp.Or(p.doubt, "a path of target.response matched in no reply; see one with `ragauge run --probe`")}
	case asked && p.signs[SignTargetAnswered] == 0 && p.signs[SignTargetFailed] >= enough:
		return &Halt{v1alpha1.ReasonTargetUnavailable, "the target never answered: " + lastError}
	case p.signs[SignJudgeAnswered] == 0 && p.signs[SignJudgeFailed] >= enough:
		return &Halt{v1alpha1.ReasonJudgeUnavailable, "the judge never gave a usable reply: " + lastError}
	case p.judgeStreak >= diedAfter:
		return &Halt{v1alpha1.ReasonJudgeUnavailable, fmt.Sprintf("the judge failed on %d cases in a row: %s", diedAfter, lastError)}
	case complete && p.signs[SignIDsCompared] > 0 && p.signs[SignIDsMatched] == 0:
		return &Halt{v1alpha1.ReasonTargetMismatch, fmt.Sprintf("in %d cases no retrieved id matched any label, so the two probably name passages differently; "+
			"compare them with `ragauge run --probe`, or label by reference_docs or reference_contexts", p.signs[SignIDsCompared])}
	}
	return nil
}

// passOver returns the pass over a run's answers, with the results that the store already has.
func (a *Attempt) passOver(ctx context.Context, source *store.Record, fresh bool) (*pass, error) {
	p := &pass{source: source, signs: map[Signs]int{}}
	if source.ID != a.record.ID {
		p.number = 2 * int(source.ID)
	}
	if fresh {
		p.number, p.salt = p.number+1, a.record.Attempt
	}
	a.mu.Lock()
	known := a.passes[p.number]
	a.mu.Unlock()
	if known != nil {
		return known, nil
	}
	snapshot := a.snapshot
	if source.Snapshot != snapshot.ID {
		var err error
		if snapshot, err = a.scope.Snapshot(ctx, source.Dataset.Digest); err != nil {
			return nil, err
		}
	}
	p.outcomes = make([]outcome, snapshot.Summary.Cases)
	if err := a.scope.Results(ctx, a.record.ID, p.number, p.add); err != nil {
		return nil, err
	}
	p.judgeStreak = 0 // stored results come by position, not by time
	a.mu.Lock()
	defer a.mu.Unlock()
	a.passes[p.number] = p
	return p, nil
}

// await has workers score the positions that a pass still lacks. It takes the slice over.
func (a *Attempt) await(ctx context.Context, p *pass, positions []int) error {
	a.mu.Lock()
	a.board.post(p.number, slices.DeleteFunc(positions, func(position int) bool { return p.outcomes[position].done }))
	posted := a.board.unfinished > 0
	a.announce()
	a.mu.Unlock()
	if posted {
		a.markReady()
	}
	return a.waitUntil(ctx, func() bool { return a.board.unfinished == 0 })
}

// fill gives each row of a draw the scores that a pass has stored for its position, or none.
func (a *Attempt) fill(ctx context.Context, p *pass, d *draw) error {
	rows := make([]*metric.Row, len(p.outcomes))
	for i, position := range d.positions {
		rows[position] = &d.table.Rows[i]
		rows[position].Scores, rows[position].Cause = metric.Scores{}, ""
	}
	return a.scope.Results(ctx, a.record.ID, p.number, func(r store.Result) {
		if row := rows[r.Position]; row != nil {
			row.Scores, row.Cause = r.Scores, r.Cause
		}
	})
}
