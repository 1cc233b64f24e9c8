// Package laptop runs an evaluation in one process, with the coordinator and the worker that a cluster uses.
package laptop

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"ragauge.dev/ragauge/api/v1alpha1"
	"ragauge.dev/ragauge/internal/engine"
	"ragauge.dev/ragauge/internal/outbound"
	"ragauge.dev/ragauge/internal/result"
	"ragauge.dev/ragauge/internal/store"
)

const (
	// Series is the name of the one series that a store's runs form when no schedule gives another.
	Series = "local"

	progressEvery = 100 * time.Millisecond
	// resumeWithin keeps answers that a live system gave long ago out of today's run.
	resumeWithin = 24 * time.Hour
)

// Identify gives a request its attempt and name: those of the same command's unfinished run, unless fresh is set, or new ones.
func Identify(ctx context.Context, s *store.Store, request *engine.Request, fresh bool) error {
	scope := s.Scope(store.Local)
	request.Scope = store.Local
	command := fmt.Sprint(request.Name, "\x00", request.Dataset.Digest, "\x00", request.Keep)
	var last store.Record
	for count := 0; ; count++ {
		request.Attempt = engine.AttemptID(command, &request.Spec, strconv.Itoa(count))
		record, err := scope.Record(ctx, request.Attempt)
		if errors.Is(err, result.ErrNotFound) {
			break
		}
		if err != nil {
			return err
		}
		last = record
	}
	if last.ID != 0 && !fresh && resumes(&last, request) {
		request.Name, request.Attempt, request.Resume = last.Name, last.Attempt, true
		return nil
	}
	number, err := scope.NextRunNumber(ctx)
	request.Name = cmp.Or(request.Name, fmt.Sprint("run-", number))
	return err
}

func resumes(last *store.Record, request *engine.Request) bool {
	if request.Spec.Target.Asked() && time.Since(last.Started) > resumeWithin {
		return false
	}
	return engine.Resumable(last.Result) && request.Continues(last)
}

// Run takes an identified request to its ending. When ctx ends, the run stops as Interrupted and keeps what is finished.
func Run(ctx context.Context, s *store.Store, request engine.Request, progress func(v1alpha1.RunResult)) (v1alpha1.RunResult, error) {
	coordinator := engine.NewCoordinator(s, engine.Options{})
	defer coordinator.Close()
	request.Spec.Workers = 1
	attempt, err := coordinator.Start(ctx, request)
	if err != nil {
		return v1alpha1.RunResult{}, err
	}
	deadline := request.Spec.DeadlineOrDefault()
	working, cancel := context.WithTimeout(ctx, deadline)
	defer cancel()
	left := make(chan error, 1)
	go func() { left <- engine.Work(working, attempt, outbound.LaptopKeys()) }()

	tick := time.NewTicker(progressEvery)
	defer tick.Stop()
	for {
		select {
		case <-tick.C:
			progress(attempt.Result())
		case err := <-left:
			switch {
			case ctx.Err() != nil:
				attempt.Halt(v1alpha1.ReasonInterrupted, "interrupted; run the same command again to go on")
			case working.Err() != nil:
				attempt.Halt(v1alpha1.ReasonDeadlineExceeded, fmt.Sprintf("the deadline of %s has passed; run the same command again to go on", deadline))
			case err != nil:
				attempt.Halt(v1alpha1.ReasonStoreUnavailable, err.Error())
			}
			<-attempt.Done()
			return attempt.Result(), nil
		}
	}
}

// Again returns the request for a new attempt of a stored run, on the same snapshot.
func Again(ctx context.Context, s *store.Store, run string, failedOnly bool) (engine.Request, error) {
	record, err := s.Scope(store.Local).Record(ctx, run)
	if err != nil {
		return engine.Request{}, err
	}
	request := engine.Request{
		Name: record.Name, Spec: record.Spec, Dataset: record.Dataset, Series: record.Series,
		Template: record.Plan.Template, DailyBudget: record.Plan.DailyBudget,
	}
	flag := "--fresh"
	if failedOnly {
		request.Keep, flag = record.Attempt, "--keep "+record.Attempt
	}
	if record.Plan.Partial {
		return request, fmt.Errorf("run %s had a header value, a URL query or a baseline file, which the store does not keep; repeat its `ragauge run` command with %s", run, flag)
	}
	if record.GateSpec != nil {
		request.Gate = &engine.Gate{Name: record.Gate, Spec: *record.GateSpec}
	}
	return request, Identify(ctx, s, &request, true)
}
