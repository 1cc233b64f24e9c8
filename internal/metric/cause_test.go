package metric

import (
	"testing"

	"ragauge.dev/ragauge/api/v1alpha1"
	"ragauge.dev/ragauge/internal/judge"
)

func TestCauses(t *testing.T) {
	const labelled = `,"relevance_map":{"a":1},`
	type findings = *judge.Findings
	everythingWrong := func(f findings) { f.Claims, f.Relevancy = []judge.Claim{claim(judge.Unsupported)}, rating(0) }
	thin := func(f findings) { f.ReferenceSupport = checks(false) }
	decline := func(f findings) { f.Declined = rating(1) }
	scorer := newScorer(t, &v1alpha1.RunSpec{Judge: chatJudge()}, "hit@2", "citation_accuracy")
	for _, test := range []struct {
		fields string
		change func(findings)
		want   Cause
	}{
		{labelled + `"retrieved_ids":["a"]`, nil, ""},
		{`,"error":"down"`, nil, CauseSystemError},
		{`,"kind":"ambiguous"`, nil, CauseAmbiguous},
		{`,"kind":"ambiguous"`, decline, ""},
		{`,"kind":"unanswerable"`, nil, CauseMaterialMissing},
		{`,"kind":"unanswerable"`, everythingWrong, CauseUnfaithful},
		{labelled + `"retrieved_ids":["a"]`, thin, CauseMaterialMissing},
		{`,"relevance_map":{"a":0},"retrieved_ids":["a"]`, nil, CauseMaterialMissing},
		{`,"reference_docs":["a"],"retrieved_ids":["a#2"]`, thin, CauseNotRetrieved},
		{labelled + `"retrieved_ids":["b"]`, everythingWrong, CauseNotRetrieved},
		{labelled + `"retrieved_ids":["b","c","a"]`, nil, CauseNotRetrieved},
		{labelled + `"retrieved_ids":["b","a"],"context_ids":["b"]`, nil, CauseNotRetrieved},
		{`,"contexts":[]`, decline, CauseNotRetrieved},
		{"", thin, CauseNotRetrieved},
		{labelled + `"retrieved_ids":["b"],"query":"When does the ferry leave?","rewritten_query":"ferry leave"`, nil, CauseNotRetrieved},
		{labelled + `"retrieved_ids":["b"],"query":"When does the ferry leave?","rewritten_query":"fairy tales"`, nil, CauseBadRewrite},
		{labelled + `"retrieved_ids":["a","b"],"context_ids":["b"]`, everythingWrong, CauseLostInReranking},
		{labelled + `"retrieved_ids":["a"]`, everythingWrong, CauseUnfaithful},
		{"", func(f findings) { f.Claims[0].Citations[0].Supports = false }, CauseWrongCitation},
		{"", func(f findings) { f.Relevancy, f.KeyFacts = rating(0.25), checks(false) }, CauseOffQuestion},
		{"", func(f findings) { f.KeyFacts = checks(true, false) }, CauseIncomplete},
		{labelled + `"retrieved_ids":["a"]`, decline, CauseIncomplete},
		{"", func(f findings) { *f = judge.Findings{Failed: ^judge.Aspect(0)} }, ""},
	} {
		f := goodFindings()
		if test.change != nil {
			test.change(f)
		}
		if got := scorer.Score(parse(t, answered+test.fields+"}"), f).Cause; got != test.want || (got.Layer() == "") != (got == "") {
			t.Errorf("%s: got %q in layer %q, want %q", test.fields, got, got.Layer(), test.want)
		}
	}
}

func TestTopCause(t *testing.T) {
	if top := TopCause([]Row{{}, {}}); top != nil {
		t.Errorf("good cases have the top cause %v", top)
	}
	top := TopCause([]Row{{}, {}, {}, {Cause: CauseUnfaithful}, {Cause: CauseUnfaithful}, {Cause: CauseNotRetrieved}, {Cause: CauseNotRetrieved}, {Cause: CauseSystemError}})
	if want := (v1alpha1.CauseCount{Cause: "not retrieved", Layer: "Retrieval", Cases: 2}); *top != want {
		t.Errorf("got %v, want the earlier of the two commonest", top)
	}
}

func TestBadnessPutsTheWorstFirst(t *testing.T) {
	table := &Table{Metrics: []string{"mrr", "hallucination_rate", "latency_p95_ms"}}
	row := func(cause Cause, mrr, hallucinated float64) Row {
		return Row{Cause: cause, Scores: Pack(Score{Value: mrr, State: Scored}, Score{Value: hallucinated, State: Scored}, Score{Value: 900, State: Scored})}
	}
	last := -1.0
	for i, row := range []Row{row("", 1, 0), row("", 0.5, 0), row(CauseUnfaithful, 1, 1), row(CauseNotRetrieved, 0, 1)} {
		badness := Badness(table)(row)
		if badness <= last {
			t.Errorf("row %d has %v, after %v", i, badness, last)
		}
		last = badness
	}
}
