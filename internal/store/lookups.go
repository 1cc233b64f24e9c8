package store

import "sync"

// lookups runs short reads in turn, on one goroutine. SQLite needs a deep stack, and growing one on each of
// a run's many callers costs more than the read.
type lookups struct {
	reads chan func()
	stop  func()
	// stopped closes when no more reads are taken.
	stopped chan struct{}
}

func startLookups() *lookups {
	l := &lookups{reads: make(chan func()), stopped: make(chan struct{})}
	l.stop = sync.OnceFunc(func() { close(l.stopped) })
	go func() {
		for {
			select {
			case read := <-l.reads:
				read()
			case <-l.stopped:
				return
			}
		}
	}()
	return l
}

func (l *lookups) do(read func() error) error {
	done := make(chan error, 1)
	select {
	case l.reads <- func() { done <- read() }:
		return <-done
	case <-l.stopped:
		return errClosed
	}
}
