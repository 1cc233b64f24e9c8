package cli

import "testing"

func TestThePaceAllowsFixedGarbageWithinItsBounds(t *testing.T) {
	p := pace{bytes: 10 << 20, least: 25, most: 100}
	for live, want := range map[uint64]int{0: 100, 5 << 20: 100, 20 << 20: 50, 1 << 30: 25} {
		if got := p.percent(live); got != want {
			t.Errorf("with %d bytes live: got %d%%, want %d%%", live, got, want)
		}
	}
}
