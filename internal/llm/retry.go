package llm

import (
	"context"
	"fmt"
	"math/rand/v2"
	"sync"
	"time"

	"ragauge.dev/ragauge/internal/outbound"
)

const (
	// A call is given up after this much trouble. A passing error counts 1 and a timeout 2.
	maxStrikes = 4
	// While the endpoint answers other calls, this much more is forgiven, so that a flaky judge fails no case.
	maxForgiven  = 6
	firstPause   = 250 * time.Millisecond
	longestPause = 30 * time.Second
	maxThrottled = 10 * time.Minute
	// After this many refusals in a row, a provider's very short waits are no longer taken at their word.
	trustedWaits   = 20
	deadAfterCalls = 50
	deadAfterTime  = 30 * time.Second
)

// operation is one logical call, which may take several requests.
type operation interface {
	// next describes the coming request.
	next() Call
	// restore takes the result from a cached reply.
	restore(cached []byte) error
	send(ctx context.Context) (Outcome, *problem)
}

// perform sends requests, each under its own ticket, until the operation has its result or is given up.
func (e *endpoint) perform(ctx context.Context, op operation) error {
	tries := attempts{endpoint: e}
	for useCache := true; ; {
		call := op.next()
		if !useCache {
			call.Key = ""
		}
		ticket, err := e.meter.Admit(ctx, call)
		if err != nil {
			return err
		}
		if ticket.Cached != nil {
			if op.restore(ticket.Cached) == nil {
				return nil
			}
			useCache = false
			continue
		}
		outcome, trouble := op.send(ctx)
		if trouble != nil && trouble.lost {
			outcome = call.Lost()
		}
		var pause time.Duration
		var ending error
		if trouble == nil {
			e.health.answered()
		} else if ending = ctx.Err(); ending == nil {
			pause, outcome.BackOff, ending = tries.after(trouble)
		}
		if err := ticket.Settle(outcome); err != nil {
			return err
		}
		if trouble == nil || ending != nil {
			return ending
		}
		if err := outbound.Sleep(ctx, pause); err != nil {
			return err
		}
	}
}

// attempts counts one operation's troubles.
type attempts struct {
	*endpoint
	strikes, forgiven int
	struckAt          time.Time
	throttles         int
	// waited is the back-off asked for since the endpoint last answered any call, at answeredAt.
	waited     time.Duration
	answeredAt time.Time
}

// after says how long this call pauses, how long every call does, or with what error this one ends.
func (a *attempts) after(trouble *problem) (pause, backOff time.Duration, ending error) {
	switch trouble.action {
	case actionResend:
		return 0, 0, nil
	case actionWait:
		backOff, ending = a.throttled(trouble)
		return 0, backOff, ending
	case actionRetry:
		pause, ending = a.struck(trouble)
		return pause, 0, ending
	case actionStop:
		return 0, 0, a.fatal(trouble.message)
	case actionFail, actionRefused:
	}
	return 0, 0, &CallError{Message: trouble.message, cause: trouble.cause}
}

// throttled waits for as long as other calls get through. An endpoint that lets none through has run out of something.
func (a *attempts) throttled(trouble *problem) (time.Duration, error) {
	if last := a.health.lastAnswer(); !last.Equal(a.answeredAt) {
		a.answeredAt, a.waited, a.throttles = last, 0, 0
	}
	wait := trouble.wait
	if wait <= 0 {
		wait = growingPause(a.throttles)
	} else if a.throttles >= trustedWaits {
		wait = max(wait, growingPause(a.throttles-trustedWaits))
	}
	a.throttles++
	if a.waited += wait; a.waited > maxThrottled {
		return 0, a.fatal(fmt.Sprintf("its rate limit does not lift within %s; check the account's quota and billing: %s", maxThrottled, trouble.message))
	}
	return wait, nil
}

func (a *attempts) struck(trouble *problem) (time.Duration, error) {
	pause := max(growingPause(a.strikes), min(trouble.wait, longestPause))
	strikes, weight := 1, 1
	if trouble.timedOut {
		strikes, weight = 2, 10 // so that a judge that hangs is found dead in one round of calls
	}
	if a.strikes > 0 && a.forgiven < maxForgiven && a.health.lastAnswer().After(a.struckAt) {
		a.forgiven += strikes
	} else {
		a.strikes += strikes
	}
	a.struckAt = time.Now()
	if a.strikes < maxStrikes {
		return pause, nil
	}
	if a.health.gaveUp(weight, trouble.unreachable) {
		return 0, a.fatal("it does not answer; check that it is up and that baseURL is right: " + trouble.message)
	}
	return 0, &CallError{Message: "gave up after retries: " + trouble.message}
}

func (e *endpoint) fatal(message string) error {
	return &FatalError{Message: e.keys.Mask(fmt.Sprintf("model %s at %s: %s", e.model.Name, e.base, message))}
}

func growingPause(earlier int) time.Duration {
	pause := min(firstPause<<min(earlier, 10), longestPause)
	return pause - rand.N(pause/4)
}

// health tells an endpoint that is down from one that fails now and then.
type health struct {
	mu   sync.Mutex
	last time.Time
	// failures counts the calls given up since last.
	failures int
}

func (h *health) answered() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.last, h.failures = time.Now(), 0
}

func (h *health) lastAnswer() time.Time {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.last
}

// gaveUp records a failed call and reports whether the endpoint now counts as down.
func (h *health) gaveUp(weight int, unreachable bool) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.failures += weight
	return (unreachable && h.last.IsZero()) || (h.failures >= deadAfterCalls && time.Since(h.last) > deadAfterTime)
}
