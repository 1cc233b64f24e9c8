package metric

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"ragauge.dev/ragauge/api/v1alpha1"
	"ragauge.dev/ragauge/internal/dataset"
	"ragauge.dev/ragauge/internal/judge"
)

// answered has the inputs of every judged metric; a test may add fields after it.
const answered = `{"query":"When?","history":[{"role":"user","content":"Hi"}],"reference_answer":"At seven.","answer":"At seven.","contexts":[{"text":"At seven."}]`

func goodFindings() *judge.Findings {
	return &judge.Findings{
		Claims: []judge.Claim{claim(judge.Supported, judge.Citation{Supports: true})}, ReferenceSupport: checks(true), Passages: checks(true),
		Declined: rating(0), KeyFacts: checks(true), Facets: checks(true), Relevancy: rating(1), Correctness: rating(1), Redundancy: rating(0),
		Quality: rating(5), TaskSuccess: rating(1), Retention: rating(1), Rubrics: map[string]judge.Rating{"tone": {Value: 1}},
	}
}

func TestJudgedMetrics(t *testing.T) {
	type want = map[string]float64
	decline := func(f *judge.Findings) { f.Declined = rating(1) }
	mixedClaims := func(f *judge.Findings) {
		f.Claims = []judge.Claim{
			claim(judge.Supported, judge.Citation{Supports: true}, judge.Citation{Passage: 1}), claim(judge.Supported),
			claim(judge.Summarised), claim(judge.Unsupported, judge.Citation{Passage: -1}), claim(judge.NotFactual),
		}
	}
	for name, test := range map[string]struct {
		fields    string
		tolerance int
		change    func(*judge.Findings)
		want      want
	}{
		"each reads its own finding": {change: func(f *judge.Findings) {
			f.ReferenceSupport, f.Passages, f.KeyFacts, f.Facets = checks(true, false), checks(true, false, false, false), checks(true, true, true, false), checks(false)
			f.Relevancy, f.Correctness, f.Redundancy, f.Quality = rating(0.1), rating(0.2), rating(0.3), rating(4)
			f.TaskSuccess, f.Retention, f.Recovery = rating(0.4), rating(0.6), rating(0.7)
		}, want: want{
			"context_recall": 0.5, "context_relevance": 0.25, "completeness": 0.75, "coverage": 0, "answer_relevancy": 0.1, "correctness": 0.2,
			"redundancy": 0.3, "answer_quality": 4, "task_success": 0.4, "context_retention": 0.6, "topic_recovery": 0.7, "tone": 1,
			"no_answer_rate": 0, "abstention_accuracy": na, "hallucination_rate": 0,
		}},
		"claims": {change: mixedClaims, want: want{
			"faithfulness": 0.5, "hallucination_rate": 1, "cited_hallucination_rate": 1, "uncited_hallucination_rate": 1,
			"citation_accuracy": 1. / 3, "citation_coverage": 0.25,
		}},
		"a tolerance of 1 lets summaries pass": {tolerance: 1, change: mixedClaims, want: want{"faithfulness": 0.75, "uncited_hallucination_rate": 0}},
		"advice alone has no faithfulness": {
			change: func(f *judge.Findings) { f.Claims = []judge.Claim{claim(judge.NotFactual)} },
			want:   want{"faithfulness": na, "hallucination_rate": na, "citation_accuracy": na, "topic_recovery": na},
		},
		"declining a normal case is worst": {change: decline, want: want{
			"faithfulness": na, "citation_accuracy": na, "answer_relevancy": 0, "completeness": 0, "redundancy": 1, "answer_quality": 1, "tone": 0,
			"task_success": 0, "no_answer_rate": 1, "context_recall": 1,
		}},
		"a blank answer declines": {
			fields: `,"answer":" "`, change: func(f *judge.Findings) { *f = judge.Findings{} },
			want: want{"no_answer_rate": 1, "answer_relevancy": 0, "faithfulness": na, "context_retention": 0},
		},
		"declining an unanswerable case is right": {fields: `,"kind":"unanswerable"`, change: decline, want: want{
			"abstention_accuracy": 1, "task_success": 1, "no_answer_rate": na, "answer_relevancy": na, "faithfulness": na, "context_recall": na, "token_f1": na,
		}},
		"answering an ambiguous case is wrong": {
			fields: `,"kind":"ambiguous"`, want: want{"abstention_accuracy": 0, "task_success": 0, "no_answer_rate": na, "faithfulness": 1},
		},
		"the evidence call failed": {
			change: func(f *judge.Findings) { f.Failed = judge.AspectClaims | judge.AspectReferenceSupport },
			want:   want{"faithfulness": failed, "context_recall": failed, "answer_relevancy": 1, "error_rate": 0},
		},
		"with the answer call failed, a refusal cannot be ruled out": {
			change: func(f *judge.Findings) { f.Failed, f.Declined = judge.AspectDeclined|judge.AspectRelevancy, nil },
			want:   want{"faithfulness": failed, "answer_relevancy": failed, "no_answer_rate": failed, "context_recall": 1},
		},
		"what is missing or out of range is no score": {
			change: func(f *judge.Findings) {
				f.Relevancy, f.KeyFacts, f.Quality, f.FailedRubrics = nil, nil, rating(88213), []string{"tone"}
			},
			want: want{"answer_relevancy": failed, "completeness": failed, "answer_quality": failed, "tone": failed},
		},
		"blank passages are no evidence": {fields: `,"contexts":[{"text":" "}]`, want: want{"context_recall": 0, "context_relevance": 0}},
		"earlier passages are":           {fields: `,"contexts":[],"history":[{"contexts":[{"text":"At seven."}]}]`, want: want{"context_recall": 1, "context_relevance": na}},
		"the target failed": {fields: `,"answer":null,"error":"HTTP 500"`, want: want{
			"error_rate": 1, "faithfulness": failed, "completeness": failed, "latency_p95_ms": failed, "no_answer_rate": failed, "mrr": na, "abstention_accuracy": na,
		}},
	} {
		t.Run(name, func(t *testing.T) {
			findings := goodFindings()
			if test.change != nil {
				test.change(findings)
			}
			spec := &v1alpha1.RunSpec{Judge: chatJudge(), Rubrics: []v1alpha1.Rubric{{Name: "tone"}}}
			spec.Scoring.HallucinationTolerance = test.tolerance
			expect(t, spec, parse(t, answered+test.fields+"}"), findings, test.want)
		})
	}
}

func TestCasesWithNoFindings(t *testing.T) {
	spec, broken := &v1alpha1.RunSpec{Judge: chatJudge()}, parse(t, `{"error":"down"}`)
	expect(t, spec, parse(t, answered+"}"), nil, map[string]float64{"faithfulness": unjudged, "exact_match": 1})
	expect(t, spec, broken, nil, map[string]float64{"faithfulness": unjudged, "error_rate": 1})
	expect(t, spec, broken, &judge.Findings{}, map[string]float64{"faithfulness": failed})
}

func TestMetricsThatNeedNoJudge(t *testing.T) {
	type want = map[string]float64
	const weather = `"tools":[{"name":"weather","parameters":{"type":"object","required":["days"],"properties":{"days":{"type":"integer"}}}}]`
	spec := &v1alpha1.RunSpec{Target: &v1alpha1.TargetSpec{Price: &v1alpha1.Price{Input: 1, Output: 10}}}
	for line, want := range map[string]want{
		`{"answer":"The Ferry, at 7 [1].","reference_answer":"ferry at 7"}`:          {"exact_match": 1, "token_f1": 1},
		`{"answer":"It costs 1.5","reference_answer":"It costs 15"}`:                 {"exact_match": 0, "token_f1": 2. / 3},
		`{"answer":"A","reference_answer":"B","reference_answers":["a"]}`:            {"exact_match": 1},
		`{"answer":"七点出发。","reference_answer":"七点"}`:                                 {"token_f1": 2. / 3},
		`{"answer":"","reference_answer":"x"}`:                                       {"token_f1": 0},
		`{"latency_ms":120,"first_token_ms":30}`:                                     {"latency_p50_ms": 120, "first_token_p95_ms": 30, "tokens_per_query": na},
		`{"usage":{"input_tokens":1000,"output_tokens":100}}`:                        {"tokens_per_query": 1100, "cost_per_query": 0.002},
		`{"usage":{"input_tokens":1000,"cost":0.5}}`:                                 {"cost_per_query": 0.5},
		`{"clicked_ids":["a"],"feedback":"corrected"}`:                               {"citation_click_rate": 1, "feedback_rate": 1, "positive_feedback_rate": 0},
		`{"query":"a row of a log"}`:                                                 {"citation_click_rate": 0, "feedback_rate": 0, "positive_feedback_rate": na},
		`{"feedback":"up"}`:                                                          {"positive_feedback_rate": 1},
		`{"expected_tools":[],"tool_calls":[],` + weather + `}`:                      {"tool_accuracy": 1, "tool_call_validity": na},
		`{"expected_tools":[{"name":"a"}],"tool_calls":[{"name":"b"},{"name":"a"}]}`: {"tool_accuracy": 0.5},
		`{"expected_tools":[{"name":"a"},{"name":"a","arguments":{"n":1}}],"tool_calls":[{"name":"a","arguments":{"n":1.0}},{"name":"a"}]}`: {
			"tool_accuracy": 1,
		},
		`{"expected_tools":[{"name":"a","arguments":{"id":9007199254740993}}],"tool_calls":[{"name":"a","arguments":{"id":9007199254740992}}]}`: {
			"tool_accuracy": 0,
		},
		`{"expected_tools":[{"name":"a","arguments":{"u":{"$oneOf":["m",""]},"n":{"$oneOf":[1,2]}}}],"tool_calls":[{"name":"a","arguments":{"n":2}}]}`: {
			"tool_accuracy": 1,
		},
		`{` + weather + `,"tool_calls":[{"name":"weather","arguments":{"days":2}},{"name":"weather","arguments":{"days":"2"}},` +
			`{"name":"weather","arguments":"{days"},{"name":"weather"},{"name":"other"}]}`: {"tool_call_validity": 0.2},
		`{"tools":[{"name":"a","parameters":{"$ref":"other.json"}}],"tool_calls":[{"name":"a"}]}`: {"tool_call_validity": na},
	} {
		t.Run(line, func(t *testing.T) { expect(t, spec, parse(t, line), nil, want) })
	}
}

func TestPairFollowsOnlyWhatAMetricReads(t *testing.T) {
	names := []string{"mrr", "faithfulness", "completeness", "coverage", "error_rate"}
	scorer := newScorer(t, &v1alpha1.RunSpec{Judge: chatJudge()}, names...)
	base := answered + `,"relevance_map":{"a":1,"b":2}`
	before := scorer.Score(parse(t, base+"}"), goodFindings()).Scores
	for edit, want := range map[string][]string{
		`"answer":"Other.","retrieved_ids":["a"],"category":"c","kind":"normal"`: nil,
		`"error":"down"`:                nil,
		`"relevance_map":{"b":2,"a":1}`: nil,
		`"relevance_map":{"a":2,"b":1}`: {"mrr"},
		`"reference_answer":"At nine."`: {"completeness"},
		`"facets":["time"]`:             {"coverage"},
		`"kind":"ambiguous"`:            {"completeness", "coverage"},
		`"query":"Where?"`:              names,
		`"history":[]`:                  names,
	} {
		var changed []string
		for i, score := range scorer.Score(parse(t, base+","+edit+"}"), nil).Scores {
			if score.Pair != before[i].Pair {
				changed = append(changed, names[i])
			}
		}
		if !slices.Equal(changed, want) {
			t.Errorf("%s unpairs %v, want %v", edit, changed, want)
		}
	}
}

func TestNeedsAndFingerprints(t *testing.T) {
	spec := &v1alpha1.RunSpec{Judge: chatJudge(), Rubrics: []v1alpha1.Rubric{{Name: "tone", Criteria: "polite"}}}
	names := []string{"mrr", "context_recall", "citation_accuracy", "tone"}
	scorer := newScorer(t, spec, names...)
	if got := scorer.Needs(); got.Aspects != judge.AspectReferenceSupport|judge.AspectClaims|judge.AspectCitations|judge.AspectDeclined || len(got.Rubrics) != 1 {
		t.Errorf("needs %+v", got)
	}
	before := scorer.Fingerprints()
	spec.Scoring.HallucinationTolerance = 1
	after := newScorer(t, spec, names...).Fingerprints()
	if len(before) != 3 || after["citation_accuracy"] == before["citation_accuracy"] || after["tone"] != before["tone"] {
		t.Errorf("the tolerance took %v to %v", before, after)
	}
	spec.Rubrics[0].Criteria = "brief"
	if edited := newScorer(t, spec, names...).Fingerprints(); edited["tone"] == after["tone"] || edited["context_recall"] != after["context_recall"] {
		t.Errorf("an edit of the rubric took %v to %v", after, edited)
	}
}

func TestSelect(t *testing.T) {
	const ids = dataset.FieldRelevance | dataset.FieldRelevanceIDs | dataset.FieldRetrieved | dataset.FieldRetrievedIDs
	const texts = dataset.FieldAnswer | dataset.FieldContexts | dataset.FieldRetrieved
	asks := &v1alpha1.TargetSpec{HTTP: &v1alpha1.HTTPTarget{Response: v1alpha1.ResponsePaths{Answer: "$.a"}}}
	nli := chatJudge()
	nli.Kind = v1alpha1.ModelNLI
	for name, test := range map[string]struct {
		spec          v1alpha1.RunSpec
		fields        dataset.Fields
		required      []string
		want, refusal string
	}{
		"ids": {fields: ids, required: []string{"hit@10"}, want: "hit@5 hit@10 mrr ndcg@10 precision@5 recall@10 map no_result_rate error_rate"},
		"named, with a judge and a rubric": {
			spec:   v1alpha1.RunSpec{Metrics: []string{"faithfulness"}, Judge: chatJudge(), Rubrics: []v1alpha1.Rubric{{Name: "tone"}}},
			fields: texts, required: []string{"faithfulness"}, want: "faithfulness tone no_answer_rate error_rate",
		},
		"a target replaces what was recorded": {
			spec: v1alpha1.RunSpec{Target: asks}, fields: ids | dataset.FieldReferenceAnswer | dataset.FieldFeedback,
			want: "token_f1 exact_match error_rate latency_p50_ms latency_p95_ms",
		},
		"first-token time may be asked for": {
			spec: v1alpha1.RunSpec{Target: asks, Metrics: []string{"first_token_p50_ms"}}, want: "error_rate first_token_p50_ms",
		},
		"no reference":    {spec: v1alpha1.RunSpec{Judge: chatJudge()}, fields: texts, required: []string{"context_recall"}, refusal: "context_recall needs reference_answer"},
		"no path":         {spec: v1alpha1.RunSpec{Target: asks}, fields: ids, required: []string{"mrr"}, refusal: "set its response.retrievedIDs"},
		"no judge":        {fields: texts, required: []string{"faithfulness"}, refusal: "faithfulness needs a judge"},
		"an NLI judge":    {spec: v1alpha1.RunSpec{Judge: nli}, fields: texts, required: []string{"answer_quality"}, refusal: "needs a chat model"},
		"ids and no ids":  {fields: texts | dataset.FieldRelevance | dataset.FieldRelevanceIDs, required: []string{"mrr"}, refusal: "cannot match the labels"},
		"only questions":  {refusal: "nothing to measure"},
		"a rubric's name": {spec: v1alpha1.RunSpec{Rubrics: []v1alpha1.Rubric{{Name: "mrr"}}}, fields: ids, refusal: "built-in"},
	} {
		t.Run(name, func(t *testing.T) {
			names, err := Select(&test.spec, test.fields, test.required)
			if got := strings.Join(names, " "); got != test.want || (err != nil) != (test.refusal != "") || err != nil && !strings.Contains(err.Error(), test.refusal) {
				t.Errorf("got %q, %v", got, err)
			}
		})
	}
}

func TestLookupSuggests(t *testing.T) {
	for name, want := range map[string]string{
		"faithfullness": "mean faithfulness?", "NDCG@5": "mean ndcg@5?", "recal@20": "mean recall@20?", "hit_rate": "mean hit@5?", "tnoe": "mean tone?",
		"ndcg": "needs a cut-off", "hit@0": "needs a cut-off", "hit@05": "needs a cut-off", "hit@k": "needs a cut-off", "": "unknown metric",
	} {
		if _, err := Lookup(name, []v1alpha1.Rubric{{Name: "tone"}}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v", name, err)
		}
	}
	if d := Describe("tone"); !d.Judged || d.Binary || d.Worst() != 0 || d.Best() != 1 {
		t.Errorf("a stored rubric is %+v", d)
	}
}

func TestMedian(t *testing.T) {
	repeat := func(cause Cause, values ...float64) Outcome {
		outcome := Outcome{Cause: cause}
		for _, value := range values {
			score := Score{Pair: 7, Value: value, State: Scored}
			if value < 0 {
				score = Score{Pair: 7, State: map[float64]State{failed: Failed, na: NotApplicable}[value]}
			}
			outcome.Scores = append(outcome.Scores, score)
		}
		return outcome
	}
	got, shown := newScorer(t, &v1alpha1.RunSpec{}, "mrr", "map", "token_f1", "latency_p50_ms", ErrorRate).Median([]Outcome{
		repeat(CauseSystemError, failed, failed, failed, 900, 1), repeat(CauseUnfaithful, 0.5, na, failed, 100, 0), repeat("", 1, na, 1, 200, 0),
	})
	if diff := cmp.Diff(repeat(CauseUnfaithful, 0.75, na, failed, 200, 1.0/3), got); diff != "" || shown != 1 {
		t.Errorf("shows repeat %d: %s", shown, diff)
	}
}

func TestARefusalEarnsNothingForItsWords(t *testing.T) {
	c := parse(t, `{"query":"q","reference_answer":"Solo plan costs nine","answer":"Solo plan: no idea"}`)
	spec := &v1alpha1.RunSpec{Judge: chatJudge()}
	expect(t, spec, c, &judge.Findings{Declined: rating(1)}, map[string]float64{"token_f1": 0, "exact_match": 0})
	expect(t, spec, c, &judge.Findings{Declined: rating(0)}, map[string]float64{"token_f1": 0.5})
	expect(t, &v1alpha1.RunSpec{}, c, nil, map[string]float64{"token_f1": 0.5})
	with, without := newScorer(t, spec, "token_f1", "exact_match").Fingerprints(), newScorer(t, &v1alpha1.RunSpec{}, "token_f1").Fingerprints()
	if len(with) != 1 || with["token_f1"] == "" || len(without) != 0 {
		t.Errorf("with a judge the fingerprints are %v, and without %v", with, without)
	}
}

func TestATargetErrorFailsACaseThatNoMetricAppliesTo(t *testing.T) {
	outcome := newScorer(t, &v1alpha1.RunSpec{}, "hit@5", ErrorRate).Score(parse(t, `{"query":"q","error":"HTTP 500"}`), nil)
	if !(Row{Cause: outcome.Cause, Scores: Pack(outcome.Scores...)}).Failed() {
		t.Errorf("got %+v", outcome)
	}
}

func BenchmarkScore(b *testing.B) {
	c := parse(b, answered+`,"relevance_map":{"a":1,"b":2},"retrieved_ids":["c","b","d","e","a"]}`)
	c.Contexts = slices.Repeat([]dataset.Passage{{Text: strings.Repeat("word ", 100)}}, 5)
	c.Answer = new(strings.Repeat("word ", 80))
	spec, findings := &v1alpha1.RunSpec{Judge: chatJudge()}, goodFindings()
	names, err := Select(spec, c.Fields(), nil)
	if err != nil {
		b.Fatal(err)
	}
	scorer := newScorer(b, spec, names...)
	b.ReportAllocs()
	for b.Loop() {
		scorer.Score(c, findings)
	}
}
