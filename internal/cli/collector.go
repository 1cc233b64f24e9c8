package cli

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
)

// pace says how much garbage may gather between two collections: so many bytes, within bounds in percent of the live heap.
// Go's own pace is always 100%.
type pace struct {
	bytes, least, most uint64
}

var (
	// runPace keeps the scores of a large run from counting twice.
	runPace = pace{bytes: 12 << 20, least: 25, most: 100}
	// readPace suits commands that stream every case's text and keep little of it.
	readPace = pace{bytes: 64 << 20, least: 100, most: 200}
)

func (p pace) percent(live uint64) int {
	return int(min(max(100*p.bytes/max(live, 1), p.least), p.most))
}

// keep holds the collector to the pace until stop is called. A GOGC that the user has set stands.
func (p pace) keep() (stop func()) {
	if os.Getenv("GOGC") != "" {
		return func() {}
	}
	var mu sync.Mutex
	stopped, before := false, debug.SetGCPercent(p.percent(liveHeap()))
	afterEachCollection(func() bool {
		mu.Lock()
		defer mu.Unlock()
		if !stopped {
			debug.SetGCPercent(p.percent(liveHeap()))
		}
		return !stopped
	})
	return func() {
		mu.Lock()
		defer mu.Unlock()
		stopped = true
		debug.SetGCPercent(before)
	}
}

// afterEachCollection calls again until it returns false.
func afterEachCollection(again func() bool) {
	runtime.AddCleanup(new(*int), func(again func() bool) {
		if again() {
			afterEachCollection(again)
		}
	}, again)
}

func liveHeap() uint64 {
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}
