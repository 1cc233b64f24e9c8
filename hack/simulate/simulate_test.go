package main

import (
	"strings"
	"testing"
)

func TestDriftMeetsItsTargets(t *testing.T) {
	random := newRandom(1, 0)
	quiet := staySteady(usualWatch, 0, 10, random)
	if quiet.alerts > 1 || quiet.extraCases > 0.25 {
		t.Errorf("quiet nights: %.1f false alerts a year, %.0f%% more cases", quiet.alerts, 100*quiet.extraCases)
	}
	if quiet.plainAlerts < 3 {
		t.Errorf("the plain rule gives only %.1f false alerts a year, so the simulation has lost its noise", quiet.plainAlerts)
	}
	if ten, _ := waitForAlert(usualWatch, sudden(0.10), 1, 300, random); ten.sameNight().value() < 0.95 {
		t.Errorf("a 10-point drop alerts the same night %v of the time", ten.sameNight())
	}
	if five, _ := waitForAlert(usualWatch, sudden(0.05), 2, 400, random); five.median() > 2 {
		t.Error("a 5-point drop takes over 2 nights at the median")
	}
}

func TestReleaseGatesMeetTheirTargets(t *testing.T) {
	random := newRandom(1, 0)
	for _, margin := range []float64{0, hair} {
		if differs, _ := sampled(samplings[0], margin, 1500, random); differs.value() > 0.02 {
			t.Errorf("at a margin of %g a sample differs from the whole set %v of the time", margin, differs)
		}
	}
	for _, margin := range []float64{0.05, -0.05} {
		if _, cases := sampled(samplings[0], margin, 100, random); cases > 500 {
			t.Errorf("at a margin of %g a run needs %.0f cases", margin, cases)
		}
	}
	if same, worse := release(usual, 0, 200, random), release(usual, 0.10, 200, random); same.blocked.yes > 0 || worse.passed.yes > 0 {
		t.Errorf("unchanged is blocked %v of the time; 10 points down passes %v", same.blocked, worse.passed)
	}
}

func TestTheBuiltInErrorRuleKeepsTheRiskOfAnyOther(t *testing.T) {
	if passed, _, _ := erring(1000, 11, 100, 500, newRandom(1, 0)); passed.value() > 0.02 {
		t.Errorf("1.1%% of errors pass %v of the time", passed)
	}
}

func TestIntervalsCoverTheTruth(t *testing.T) {
	for i, p := range probes {
		if got := p.coverage(200, 3000, newRandom(1, i)); got.value() < 0.93 || got.value() > 0.97 {
			t.Errorf("%s: %v", p.name, got)
		}
	}
}

func TestASeedFixesEveryTable(t *testing.T) {
	for _, each := range tables {
		first, second := each.make(0.01, 7).String(), each.make(0.01, 7).String()
		if first != second || strings.Contains(first, "NaN") {
			t.Errorf("%s:\n%s\nthen\n%s", each.name, first, second)
		}
	}
}
