package judge

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"slices"

	"ragauge.dev/ragauge/api/v1alpha1"
	"ragauge.dev/ragauge/internal/dataset"
)

// method must change whenever splitting, citation finding, windowing or voting does. Prompts are hashed by themselves.
const method = "2"

// Fingerprint identifies how an aspect, or else the named rubric, is judged: the models, their parameters and the prompt of the call
// that serves it. Addresses, keys, prices and limits are no part of it.
func Fingerprint(spec v1alpha1.JudgeSpec, needs Needs, aspect Aspect, rubric string) string {
	hash := sha256.New()
	fmt.Fprintln(hash, method, max(spec.Repeats, 1))
	describeModel(hash, spec.Model)
	if spec.Cascade != nil {
		describeModel(hash, spec.Cascade.Model)
		fmt.Fprintln(hash, cmp.Or(spec.Cascade.MinConfidence, defaultMinConfidence))
	}
	if aspect&(AspectClaims|AspectCitations) != 0 {
		fmt.Fprintln(hash, newSources(nil, needs.Scoring).base)
	}
	if aspect&AspectDeclined != 0 {
		fmt.Fprintln(hash, needs.Aspects&(AspectClaims|AspectCitations) != 0) // claims can overrule a refusal
	}
	if at := slices.IndexFunc(needs.Rubrics, func(r v1alpha1.Rubric) bool { return r.Name == rubric }); at >= 0 {
		if aspect = answerAspects; needs.Rubrics[at].NeedsPassages {
			aspect = evidenceAspects
		}
	}
	// An NLI model has no prompt, and judges each statement by itself.
	if spec.Kind != v1alpha1.ModelNLI || (spec.Cascade != nil && spec.Cascade.Kind != v1alpha1.ModelNLI) {
		describePrompts(hash, needs, aspect)
	}
	return hex.EncodeToString(hash.Sum(nil)[:8])
}

func describeModel(w io.Writer, model v1alpha1.Model) {
	if model.Kind == v1alpha1.ModelNLI {
		fmt.Fprintf(w, "NLI %q %q %v\n", model.Name, model.EntailmentLabel, cmp.Or(model.MinEntailment, defaultMinEntailment))
		return
	}
	var extra map[string]any
	if model.ExtraBody != nil {
		_ = json.Unmarshal(model.ExtraBody.Raw, &extra) // New refuses a body that is no object
	}
	fmt.Fprintf(w, "Chat %q %v", model.Name, extra) // maps print in key order
	if model.Seed != nil {
		fmt.Fprint(w, " seed ", *model.Seed)
	}
	fmt.Fprintln(w)
}

// describePrompts writes the requests for a made-up case that has every input, with its facets and without.
func describePrompts(w io.Writer, needs Needs, aspect Aspect) {
	passages := []dataset.Passage{{Text: "Passage."}}
	c := dataset.Case{
		Query: "Question?", History: []dataset.Turn{{Role: "user", Content: "Earlier."}}, Task: dataset.TaskDecision,
		ReferenceAnswer: "Reference.", OtherAnswers: []string{"Other."},
		Output: dataset.Output{Answer: new("Answer [ID:0]."), Contexts: passages},
	}
	for _, c.Facets = range [][]string{nil, {"Facet"}} {
		for _, f := range formsFor(needs, &c, &Findings{}) {
			serves := (f.call == callEvidence && aspect&evidenceAspects != 0) || (f.call == callAnswer && aspect&answerAspects != 0)
			if serves && len(f.questions) > 0 {
				request := f.request()
				fmt.Fprintf(w, "%q %q %s\n", request.System, request.User, request.Schema)
			}
		}
	}
}
