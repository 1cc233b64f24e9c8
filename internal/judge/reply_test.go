package judge_test

import (
	"strings"
	"testing"

	"ragauge.dev/ragauge/api/v1alpha1"
	"ragauge.dev/ragauge/internal/judge"
	"ragauge.dev/ragauge/internal/llm"
	"ragauge.dev/ragauge/internal/testkit/ledger"
)

var (
	claimsOnly    = judge.Needs{Aspects: judge.AspectClaims}
	relevancyOnly = judge.Needs{Aspects: judge.AspectRelevancy}
	fourSupported = items("A1=supported", "A2=supported", "A3=supported", "A4=supported")
)

var badReplies = []struct {
	needs          judge.Needs
	reply, mention string
}{
	{claimsOnly, items("A1=supported"), "no item for A2, A3, A4"},
	{claimsOnly, items(), `must be {"items"`},
	{claimsOnly, items("A1=supported", "A1=supported", "A3=supported", "A4=supported"), "A1 comes twice"},
	{claimsOnly, strings.Replace(fourSupported, "A4", "A5", 1), `"A5" is not one of the ids`},
	{claimsOnly, strings.ReplaceAll(fourSupported, "supported", "partly supported"), `not "partly supported"`},
	{claimsOnly, strings.ReplaceAll(fourSupported, "[1]", "[]"), "names no passage"},
	{claimsOnly, strings.ReplaceAll(fourSupported, "[1]", "[3]"), "no such passage"},
	{claimsOnly, "Sorry, I can't assess this.", "no JSON object"},
	{claimsOnly, "Draft: " + strings.ReplaceAll(fourSupported, "supported", "unsupported") + " Final: " + fourSupported, "two JSON objects"},
	{relevancyOnly, "Matches order 88213", "no JSON object"},
	{relevancyOnly, items("relevancy=88213"), "must be 1-5"},
	{relevancyOnly, items("relevancy=-1"), "must be 1-5"},
	{relevancyOnly, `{"items":[{"id":"relevancy","why":"5"}]}`, "must be 1-5"},
}

func TestABadReplyIsAskedAgainAndThenFailsWithNoScore(t *testing.T) {
	for _, tc := range badReplies {
		model, meter := always(tc.reply), &ledger.Meter{}
		got := judgeCase(t, v1alpha1.JudgeSpec{Model: serve(t, model)}, tc.needs, meter, ferryCase())
		if got.Failed != tc.needs.Aspects || got.Claims != nil || got.Relevancy != nil || !strings.Contains(got.Error, tc.mention) {
			t.Errorf("reply %s gave %+v; want a failure that mentions %q", tc.reply, got, tc.mention)
		}
		equal(t, "requests and cached replies", []int{3, 0}, []int{len(model.prompts), len(meter.Cache)})
		equal(t, "raw reply", tc.reply, got.Replies[0].Text)
	}
}

func TestOnlyAFaultyItemIsAskedAgain(t *testing.T) {
	const second = `"id":"A2","why":"because","passages":[1],"label":"supported"`
	for faulty, mention := range map[string]string{
		`"id":"A2","why":"because","passages":[1],"label":"partly supported"`:              `not "partly supported"`,
		`"id":"A2","why":"because","passages":[],"label":"supported"`:                      "names no passage",
		`"id":"A2","why":"because","passages":[3],"label":"supported"`:                     "no such passage",
		`"id":"A2","why":"no passage mentions a cafe","passages":[],"label":"unsupported"`: "copies the example",
	} {
		later := `{"items":[{` + faulty + `}]}`
		model, meter := &scripted{reply: func(_ prompt, earlier int) string {
			if earlier == 0 {
				return strings.Replace(fourSupported, second, faulty, 1)
			}
			return later
		}}, &ledger.Meter{}
		spec := v1alpha1.JudgeSpec{Model: serve(t, model)}

		got := judgeCase(t, spec, claimsOnly, meter, ferryCase())
		if got.Failed != judge.AspectClaims || got.Claims != nil || !strings.Contains(got.Error, mention) {
			t.Errorf("item %s, never mended, gave %+v; want a failure that mentions %q", faulty, got, mention)
		}
		equal(t, "requests", 4, len(model.prompts))

		later = items("A2=summarised")
		got = judgeCase(t, spec, claimsOnly, meter, ferryCase())
		equal(t, "labels", []judge.Support{judge.Supported, judge.Summarised, judge.Supported, judge.Supported}, supports(got))
		equal(t, "findings from the cache", got, judgeCase(t, spec, claimsOnly, meter, ferryCase()))
		equal(t, "requests and raw replies", []int{5, 2}, []int{len(model.prompts), len(got.Replies)})
		if asked := model.prompts[4].user(); !strings.Contains(asked, `"statements":{"A2":"Tickets cost ten euros."}`) {
			t.Errorf("asked again for %s", asked)
		}
	}
}

func TestAFaultyCitationIsAskedAgainWithItsStatement(t *testing.T) {
	model := &scripted{reply: func(_ prompt, earlier int) string {
		return []string{
			items("A1=supported", "A1@1=supported", "A2=supported", "A2@1=maybe", "A3=unsupported", "A4=not_factual"),
			items("A2=supported", "A2@1=unsupported"),
		}[earlier]
	}}
	got := judgeCase(t, v1alpha1.JudgeSpec{Model: serve(t, model)}, judge.Needs{Aspects: judge.AspectCitations}, llm.Unmetered{}, ferryCase())
	equal(t, "error", "", got.Error)
	equal(t, "citations", []bool{true, false}, []bool{got.Claims[0].Citations[0].Supports, got.Claims[1].Citations[0].Supports})
}

func TestAnyNumberNamesALonePassage(t *testing.T) {
	c := ferryCase()
	c.Contexts = c.Contexts[:1]
	got := judgeCase(t, v1alpha1.JudgeSpec{Model: serve(t, always(strings.ReplaceAll(fourSupported, "[1]", "[2,3]")))}, claimsOnly, llm.Unmetered{}, c)
	equal(t, "error", "", got.Error)
	equal(t, "passages", []int{0}, got.Claims[0].Passages)
}

func TestAStatementMayBeAboutTheExamplesSubject(t *testing.T) {
	c := ferryCase()
	c.Answer = new("The ferry leaves at seven. It has a café.")
	reply := `{"items":[{"id":"A1","passages":[1],"label":"supported"},{"id":"A2","why":"no passage mentions a cafe","label":"unsupported"}]}`
	got := judgeCase(t, v1alpha1.JudgeSpec{Model: serve(t, always(reply))}, claimsOnly, llm.Unmetered{}, c)
	equal(t, "labels", []judge.Support{judge.Supported, judge.Unsupported}, supports(got))
}

func TestOnlyTheLabelCountsAndItIsNormalisedOnce(t *testing.T) {
	reply := `{"items":[{"id":"a4","label":"Not factual","passages":[0]},{"id":"A2","why":"only half is supported","passages":[2],"label":"unsupported"},
		{"id":"A1","passages":["P1",1],"label":"Yes."},{"id":"A3","passages":[2],"label":" SUMMARIZED "}]}`
	got := judgeCase(t, v1alpha1.JudgeSpec{Model: serve(t, always(reply))}, claimsOnly, llm.Unmetered{}, ferryCase())
	equal(t, "labels", []judge.Support{judge.Supported, judge.Unsupported, judge.Summarised, judge.NotFactual}, supports(got))
	equal(t, "passages", [][]int{{0}, nil}, [][]int{got.Claims[0].Passages, got.Claims[1].Passages})
	equal(t, "confidence with no logprobs", (*float64)(nil), got.Claims[0].Confidence)
}

func TestOneFailedCallLeavesTheOther(t *testing.T) {
	needs := judge.Needs{Aspects: judge.AspectClaims | judge.AspectRelevancy, Rubrics: []v1alpha1.Rubric{{Name: "tone", Criteria: "Polite."}}}
	got := judgeCase(t, v1alpha1.JudgeSpec{Model: serve(t, always(fourSupported))}, needs, llm.Unmetered{}, ferryCase())
	equal(t, "claims", 4, len(got.Claims))
	equal(t, "failed", judge.AspectRelevancy, got.Failed)
	equal(t, "failed rubrics", []string{"tone"}, got.FailedRubrics)
}

func TestAReferencesLeadInIsNoFactToRecall(t *testing.T) {
	needs := judge.Needs{Aspects: judge.AspectReferenceSupport}
	got := judgeCase(t, v1alpha1.JudgeSpec{Model: serve(t, always(items("R1=not_factual", "R2=supported")))}, needs, llm.Unmetered{}, ferryCase())
	equal(t, "checks", []judge.Check{{Text: "Dogs travel free.", Yes: true, Reason: "because"}}, got.ReferenceSupport)
}

func TestRepeatsVote(t *testing.T) {
	bySeed := func(replies ...string) v1alpha1.JudgeSpec {
		model := serve(t, &scripted{reply: func(p prompt, _ int) string { return replies[p.Seed-7] }})
		model.Seed = new(7)
		return v1alpha1.JudgeSpec{Model: model, Repeats: len(replies)}
	}
	needs := judge.Needs{Aspects: judge.AspectRelevancy | judge.AspectDeclined | judge.AspectCoverage}
	got := judgeCase(t, bySeed(
		items("stance=refuses", "relevancy=5", "F1=yes"),
		items("stance=answers", "relevancy=1", "F1=yes", "F2=no"),
		items("stance=answers", "relevancy=4", "F1=no"),
	), needs, llm.Unmetered{}, ferryCase())
	equal(t, "vote", &judge.Rating{Value: 0, Reason: "because", Confidence: new(2.0 / 3)}, got.Declined)
	equal(t, "median", &judge.Rating{Value: 0.75, Reason: "because", Confidence: new(1.0 / 3)}, got.Relevancy)
	equal(t, "median list of facets", []bool{true, false}, yeses(got.Facets))
	equal(t, "replies", 3, len(got.Replies))

	five := items("relevancy=5")
	equal(t, "one repeat of three lost", judge.Aspect(0), judgeCase(t, bySeed(five, "?", five), relevancyOnly, llm.Unmetered{}, ferryCase()).Failed)
	equal(t, "two lost", judge.AspectRelevancy, judgeCase(t, bySeed(five, "?", "?"), relevancyOnly, llm.Unmetered{}, ferryCase()).Failed)
}

func FuzzReply(f *testing.F) {
	f.Add(fourSupported)
	for _, tc := range badReplies {
		f.Add(tc.reply)
	}
	f.Fuzz(func(t *testing.T, reply string) {
		got, err := judge.ReadEvidence(claimsOnly, ferryCase(), []byte(reply))
		if err == nil && len(got.Claims) != 4 {
			t.Fatalf("accepted with %d of 4 claims", len(got.Claims))
		}
		for _, claim := range got.Claims {
			if claim.Support == judge.Supported && (len(claim.Passages) == 0 || claim.Passages[0] < 0 || claim.Passages[0] > 1) {
				t.Fatalf("support points at %v", claim.Passages)
			}
		}
	})
}
