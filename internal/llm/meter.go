// Package llm calls model providers: chat, embeddings and NLI, with their retries, quirks and prices.
package llm

import (
	"context"
	"time"
)

// Meter admits each request. It holds the cache, and the concurrency, rate and budget that all workers share.
type Meter interface {
	// Admit waits until the call may be made, or returns its cached reply. An error ends the work on the case
	// without failing it: pass it up unchanged.
	Admit(ctx context.Context, call Call) (Ticket, error)
}

// Call describes one request before it is sent.
type Call struct {
	// Key is the cache key: a hash of endpoint, final request, repeat number and salt. Empty skips the cache.
	Key string `json:"key,omitempty"`
	// Most is an upper bound on what the request can use. It is reserved from the budget.
	Most Spend `json:"most"`
	// Likely is the best estimate, used for tokensPerMinute.
	Likely Spend `json:"likely"`
}

// Lost is the outcome of a call whose reply never came.
func (c *Call) Lost() Outcome { return Outcome{Spent: c.Likely, Unmetered: true, Lost: true} }

// Spend is tokens and their cost.
type Spend struct {
	InputTokens  int64   `json:"in,omitempty"`
	OutputTokens int64   `json:"out,omitempty"`
	Cost         float64 `json:"cost,omitempty"`
}

// Tokens counts prompt and reply together.
func (s Spend) Tokens() int64 { return s.InputTokens + s.OutputTokens }

// Plus adds two amounts.
func (s Spend) Plus(other Spend) Spend {
	return Spend{s.InputTokens + other.InputTokens, s.OutputTokens + other.OutputTokens, s.Cost + other.Cost}
}

// Ticket is a cached reply, or leave to send one request.
type Ticket struct {
	// Cached is the stored reply. When it is set there is nothing to send or settle.
	Cached []byte
	// Settle must be called exactly once after the request, however it ended. Treat its error as Admit's.
	Settle func(Outcome) error
}

// Outcome is how a request ended.
type Outcome struct {
	Spent Spend `json:"spent"`
	// Unmetered says that Spent is an estimate, because the provider reported no usage or the reply was lost.
	Unmetered bool `json:"unmetered,omitempty"`
	// Lost says that the reply never came, though the provider may have charged for it. Under a budget it counts at its most.
	Lost bool `json:"lost,omitempty"`
	// Reply is cached under the call's key. It is set only once the reply has proved valid.
	Reply []byte `json:"reply,omitempty"`
	// BackOff holds back every worker's next call, after a rate limit.
	BackOff time.Duration `json:"backOff,omitempty"`
}
