package store

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"ragauge.dev/ragauge/api/v1alpha1"
	"ragauge.dev/ragauge/internal/dataset"
	"ragauge.dev/ragauge/internal/metric"
	"ragauge.dev/ragauge/internal/result"
)

// BenchmarkJudgedRun does the store's part of a judged run. The time a case should not grow with the cases.
func BenchmarkJudgedRun(b *testing.B) {
	for _, cases := range []int{10_000, 100_000} {
		b.Run(fmt.Sprint(cases), func(b *testing.B) {
			for b.Loop() {
				storeJudgedRun(b, cases)
			}
			b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N*cases), "µs/case")
		})
	}
}

func storeJudgedRun(b *testing.B, cases int) {
	ctx, random := b.Context(), rand.NewChaCha8([32]byte{})
	noise := func(size int) []byte {
		text := make([]byte, size)
		_, _ = random.Read(text) // it never fails
		return text
	}
	s, err := Open(ctx, b.TempDir())
	check(b, err)
	defer s.Close()
	scope := s.Scope(Local)
	snapshot, err := scope.putSnapshot(ctx, false, func(yield func(*dataset.Case, []byte) error) (dataset.Summary, error) {
		for i := range cases {
			check(b, yield(&dataset.Case{ID: fmt.Sprint("c", i)}, noise(1700)))
		}
		return dataset.Summary{Digest: "digest", Cases: cases}, nil
	})
	check(b, err)
	record := &Record{Snapshot: snapshot.ID, Run: result.Run{Attempt: "attempt"}}
	check(b, scope.CreateRun(ctx, record, Inheritance{}))
	scores := metric.Pack(slices.Repeat([]metric.Score{{Value: 0.75, State: metric.Scored}}, 26)...)
	for positions := range slices.Chunk(rand.New(random).Perm(cases), 16) {
		_, err := scope.Texts(ctx, record, positions)
		check(b, err)
		var results []Result
		for _, position := range positions {
			for range 2 {
				key := string(noise(32))
				_, err := scope.Cached(ctx, key)
				check(b, err)
				scope.Settle(Account{Run: record.ID}, Settlement{Key: key, Reply: noise(300), Usage: v1alpha1.Usage{JudgeCalls: 1}}, func(error) {})
			}
			results = append(results, Result{Position: position, Scores: scores, Findings: noise(1000)})
		}
		check(b, scope.PutResults(ctx, record.ID, results))
	}
}
