package metric

import (
	"encoding/json"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestPackedScoresReadBackBitForBit(t *testing.T) {
	share := rapid.Custom(func(t *rapid.T) float64 {
		return float64(rapid.IntRange(0, 30).Draw(t, "items")) / float64(rapid.IntRange(1, 20).Draw(t, "of"))
	})
	values := rapid.OneOf(share, rapid.Float64(), rapid.Just(math.Copysign(0, -1)), rapid.Just(math.Nextafter(0.5, 1)))
	score := rapid.Custom(func(t *rapid.T) Score {
		pair := rapid.SampledFrom([]uint32{0, 7, math.MaxUint32}).Draw(t, "pair")
		return Score{Value: values.Draw(t, "value"), Pair: pair, State: State(rapid.IntRange(0, 3).Draw(t, "state"))}
	})
	same := func(a, b Score) bool { return a == b && math.Signbit(a.Value) == math.Signbit(b.Value) }
	var shelf Shelf
	rapid.Check(t, func(t *rapid.T) {
		want := rapid.SliceOfN(score, 0, 300).Draw(t, "scores")
		row := Row{Scores: shelf.Put(ScoresFrom(Pack(want...).Bytes()).Bytes())}
		shelf.Put(make([]byte, rapid.IntRange(0, 100_000).Draw(t, "next")))
		if got := row.Scores.AppendTo(nil); !row.Scored() || !slices.EqualFunc(got, want, same) {
			t.Fatalf("got %v", got)
		}
		for column := range want {
			if got := row.Scores.At(column); !same(got, want[column]) {
				t.Fatalf("column %d is %v", column, got)
			}
		}
		if row.Failed() != slices.ContainsFunc(want, func(score Score) bool { return score.State == Failed }) {
			t.Fatalf("Failed is %t", row.Failed())
		}
	})
}

func TestScoresTravelAsJSON(t *testing.T) {
	for _, want := range []Scores{{}, Pack(), Pack(Score{Value: 0.123, Pair: 7, State: Scored}, Score{State: Failed})} {
		var got Scores
		text, err := json.Marshal(want)
		if err != nil || json.Unmarshal(text, &got) != nil || got != want {
			t.Errorf("%s came back as %v: %v", text, got.AppendTo(nil), err)
		}
	}
}
