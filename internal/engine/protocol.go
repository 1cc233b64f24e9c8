// Package engine runs evaluations. One coordinator decides; any number of workers ask the system and the judge.
package engine

import (
	"context"
	"errors"

	"ragauge.dev/ragauge/api/v1alpha1"
	"ragauge.dev/ragauge/internal/llm"
	"ragauge.dev/ragauge/internal/metric"
)

// ErrOver tells a worker that its attempt takes no more work: it ended, was suspended or was replaced.
var ErrOver = errors.New("the attempt is over")

// Link is a worker's line to the coordinator of its attempt: a function call on a laptop, the results API in a cluster.
// Every call is safe to repeat. Sync and Admit wait up to a few seconds for something to hand out.
type Link interface {
	Join(ctx context.Context) (Assignment, error)
	// Sync returns results, renews the worker's leases and takes new tasks.
	Sync(ctx context.Context, report Report) (Batch, error)
	// Admit asks leave for one request to the judge or the target.
	Admit(ctx context.Context, claim Claim) (Permit, error)
	// Settle gives a permit back, with what it cost and what came of it.
	Settle(ctx context.Context, receipt Receipt) error
}

// Assignment is what a worker needs to know of its attempt.
type Assignment struct {
	Run     string              `json:"run"`
	Spec    v1alpha1.RunSpec    `json:"spec"`
	Metrics []string            `json:"metrics"`
	Redact  *v1alpha1.Redaction `json:"redact,omitempty"`
	// Slots is how many cases one worker keeps in hand.
	Slots int `json:"slots"`
}

// TaskID names one case in one pass over a set of answers.
type TaskID struct {
	Pass     int `json:"pass"`
	Position int `json:"position"`
}

// Task is one leased case.
type Task struct {
	ID TaskID `json:"id"`
	// Case is the packed case.
	Case []byte `json:"case"`
	// Answers are the packed outputs that the target already gave, if any.
	Answers []byte `json:"answers,omitempty"`
	// Ask says that missing answers are to be asked of the target.
	Ask bool `json:"ask,omitempty"`
	// Judge is false for a case outside the judged sample.
	Judge bool `json:"judge,omitempty"`
	// Salt goes into the cache key, to get past replies from earlier runs.
	Salt string `json:"salt,omitempty"`
}

// Result is one finished task.
type Result struct {
	ID     TaskID         `json:"id"`
	Scores []metric.Score `json:"scores"`
	Cause  metric.Cause   `json:"cause,omitempty"`
	// Shown is the repeat of the target's answers that the findings belong to.
	Shown int `json:"shown,omitempty"`
	// Findings are the judge's, packed.
	Findings []byte `json:"findings,omitempty"`
	Signs    Signs  `json:"signs,omitempty"`
	Error    string `json:"error,omitempty"`
	// Doubt says which reply path has not matched yet, and shows a reply's shape.
	Doubt string `json:"doubt,omitempty"`
}

// Signs are facts about a case from which the coordinator tells a broken set-up from a bad system. The bits are stored.
type Signs uint16

// The signs.
const (
	SignTargetFailed Signs = 1 << iota
	SignTargetAnswered
	SignJudgeFailed
	SignJudgeAnswered
	// SignIDsCompared: the case has both labels and results.
	SignIDsCompared
	// SignIDsMatched: at least one result has a label.
	SignIDsMatched
	// SignRepeatedIDs: a result occurs twice.
	SignRepeatedIDs
	// SignPathsProven: each reply path has matched in some reply to this worker. SignPathsDoubted: one has matched in none.
	SignPathsProven
	SignPathsDoubted
)

// Report is what a worker tells the coordinator.
type Report struct {
	Worker  string   `json:"worker"`
	Results []Result `json:"results,omitempty"`
	// Holding lists the tasks still in hand, so that leases outlive a restart of the coordinator.
	Holding []TaskID `json:"holding,omitempty"`
	// Want is how many more tasks it has room for.
	Want int `json:"want,omitempty"`
	// Wait lets the coordinator hold the reply until it has tasks.
	Wait bool `json:"wait,omitempty"`
	// Leaving says that this is the worker's last report, so its leases and permits are free at once.
	Leaving bool `json:"leaving,omitempty"`
	// Halt ends the run: no case can succeed, as with a refused key.
	Halt *Halt `json:"halt,omitempty"`
}

// Halt is why a run ends early.
type Halt struct {
	Reason  string `json:"reason"`
	Message string `json:"message"`
}

func (h *Halt) Error() string { return h.Message }

// Batch is newly leased work.
type Batch struct {
	Tasks []Task `json:"tasks,omitempty"`
}

// Claim asks leave for one request.
type Claim struct {
	Worker string `json:"worker"`
	// Serial is unique within the worker.
	Serial int64 `json:"serial"`
	// Judge is nil for a request to the target.
	Judge *llm.Call `json:"judge,omitempty"`
}

// Permit answers a claim. With neither field set, the worker claims again.
type Permit struct {
	Granted bool   `json:"granted,omitempty"`
	Cached  []byte `json:"cached,omitempty"`
}

// Receipt settles a claim.
type Receipt struct {
	Worker  string      `json:"worker"`
	Serial  int64       `json:"serial"`
	Outcome llm.Outcome `json:"outcome"`
	// Task and Answers store the target's packed outputs before they are judged.
	Task    TaskID `json:"task"`
	Answers []byte `json:"answers,omitempty"`
}
