package metric

import (
	"crypto/sha256"
	"fmt"
	"math"
	"slices"
	"strings"

	"ragauge.dev/ragauge/api/v1alpha1"
	"ragauge.dev/ragauge/internal/dataset"
	"ragauge.dev/ragauge/internal/judge"
)

// defaultCutoff is how far down a relevant result still counts as found, in a run that measures no hit@k.
const defaultCutoff = 10

// Scorer scores cases on a fixed list of metrics. It is safe for concurrent use.
type Scorer struct {
	spec    *v1alpha1.RunSpec
	entries []entry
	needs   judge.Needs
	// cutoff is the smallest k of the run's hit@k.
	cutoff int
}

// Outcome is one case on all of a run's metrics.
type Outcome struct {
	// Scores follow the names that the Scorer was given.
	Scores []Score
	Cause  Cause
	// IDsCompared says that the case has results, and labels that name ids or documents.
	IDsCompared bool
	// IDsMatched says that at least one of those results has a label, of any grade.
	IDsMatched bool
	// RepeatedIDs says that a result, or its document, occurs twice; only the first earned credit.
	RepeatedIDs bool
}

// NewScorer returns a scorer for the names that Select gave.
func NewScorer(spec *v1alpha1.RunSpec, names []string) (*Scorer, error) {
	s := &Scorer{spec: spec, needs: judge.Needs{Scoring: spec.Scoring}}
	var cutoffs []int
	for _, name := range names {
		e, err := lookup(name, spec.Rubrics)
		if err != nil {
			return nil, err
		}
		s.entries = append(s.entries, e)
		if !e.rubric {
			s.needs.Aspects |= e.aspect
		}
		if e.onDecline != ignoreDecline {
			s.needs.Aspects |= judge.Supports(spec.Judge) & judge.AspectDeclined
		}
		if strings.HasPrefix(name, "hit@") {
			cutoffs = append(cutoffs, e.k)
		}
	}
	for _, rubric := range spec.Rubrics {
		if slices.Contains(names, rubric.Name) {
			s.needs.Rubrics = append(s.needs.Rubrics, rubric)
		}
	}
	s.cutoff = defaultCutoff
	if len(cutoffs) > 0 {
		s.cutoff = slices.Min(cutoffs)
	}
	return s, nil
}

// Needs is what the judge must be asked.
func (s *Scorer) Needs() judge.Needs { return s.needs }

// Fingerprints identifies, for each metric on which the judge bears, all that its value rests on besides the case.
func (s *Scorer) Fingerprints() map[string]string {
	prints := map[string]string{}
	for _, e := range s.entries {
		var basis string
		switch {
		case s.spec.Judge == nil:
			continue
		case e.rubric:
			basis = judge.Fingerprint(*s.spec.Judge, s.needs, 0, e.Name)
		case e.Judged:
			basis = judge.Fingerprint(*s.spec.Judge, s.needs, e.aspect, "")
		}
		if e.onDecline != ignoreDecline && s.needs.Aspects&judge.AspectDeclined != 0 {
			basis += judge.Fingerprint(*s.spec.Judge, s.needs, judge.AspectDeclined, "")
		}
		if e.Layer == LayerFact {
			basis += fmt.Sprint("/", s.spec.Scoring.HallucinationTolerance)
		}
		if basis != "" {
			sum := sha256.Sum256([]byte(basis))
			prints[e.Name] = fmt.Sprintf("%x", sum[:8])
		}
	}
	return prints
}

// Score scores one case. findings is nil with no judge, or for a case outside the judged sample. For one within it on which the
// target failed, findings is empty.
func (s *Scorer) Score(c *dataset.Case, findings *judge.Findings) Outcome {
	sub := s.subjectOf(c, findings)
	defer sub.release()
	pairs := newPairing(c, s.spec.Scoring)
	outcome := Outcome{Scores: make([]Score, len(s.entries)), Cause: sub.cause(s.cutoff)}
	for i := range s.entries {
		e := &s.entries[i]
		read := s.read(e, sub)
		outcome.Scores[i] = Score{Value: read.value, State: read.state, Pair: pairs.hash(e)}
	}
	if graded := sub.graded; graded != nil {
		outcome.IDsCompared = graded.byName && len(graded.results) > 0
		outcome.IDsMatched = graded.byName && graded.labelled
		outcome.RepeatedIDs = graded.repeated
	}
	return outcome
}

// WhyNot says why a metric has no value for a case, or "" if it has one. The metric need not be one of the Scorer's.
func (s *Scorer) WhyNot(metric string, c *dataset.Case, findings *judge.Findings) string {
	e, err := lookup(metric, s.spec.Rubrics)
	if err != nil {
		return err.Error()
	}
	sub := s.subjectOf(c, findings)
	defer sub.release()
	if in := sub.lacks(&e); in != nil {
		return "the case has no " + in.name
	}
	if e.Judged && s.spec.Judge == nil {
		return "no judge is set"
	}
	if judge.Supports(s.spec.Judge)&e.aspect != e.aspect {
		return "an NLI judge cannot rate it"
	}
	return s.read(&e, sub).why
}

func (s *Scorer) read(e *entry, sub *subject) reading {
	switch {
	case sub.lacks(e) != nil:
		return notApplicable("the case lacks an input")
	case e.normalOnly && !sub.normal():
		return notApplicable("declining is right for this kind of question")
	case e.Judged && sub.findings == nil && (sub.Error == "" || s.spec.Judge != nil):
		return reading{state: Unjudged, why: "the case lies outside the judged sample"}
	case sub.Error != "" && e.Name != ErrorRate:
		return reading{state: Failed, why: "the target failed"}
	}
	read, decided := sub.byDecline(e)
	if !decided {
		read = e.measure(sub, e.k)
	}
	// Nothing that is stored may break a mean or a bound.
	if read.state == Scored && (!(read.value >= e.Min && read.value <= e.Max) || math.IsInf(read.value, 0)) {
		return reading{state: Failed, why: fmt.Sprintf("%v is outside the metric's range", read.value)}
	}
	return read
}
