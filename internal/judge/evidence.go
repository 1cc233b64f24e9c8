package judge

import (
	"slices"
	"strconv"
	"strings"

	"ragauge.dev/ragauge/internal/dataset"
)

const noEvidence = "There is no passage with any text."

// evidenceForm asks what the passages support. With no text in them, it fills in the findings itself.
func evidenceForm(needs Needs, c *dataset.Case, reference []statement, findings *Findings) form {
	f := form{call: callEvidence, c: c}
	if c.Contexts == nil {
		return f
	}
	f.passages = passagesOf(c)
	if needs.Aspects&(AspectClaims|AspectCitations) != 0 {
		for i, s := range splitStatements(answerOf(c), newSources(c.Contexts, needs.Scoring)) {
			f.addClaim(needs, "A"+strconv.Itoa(i+1), s, findings)
		}
	}
	if needs.Aspects&AspectReferenceSupport != 0 {
		f.addReference(reference, findings)
	}
	if needs.Aspects&AspectPassages != 0 {
		f.addPassages(findings)
	}
	if !slices.ContainsFunc(f.passages, func(text string) bool { return !isBlank(text) }) {
		f.decideWithoutEvidence()
	}
	if !isBlank(answerOf(c)) {
		f.questions = append(f.questions, rubricQuestions(needs.Rubrics, true, findings)...)
	}
	return f
}

func passagesOf(c *dataset.Case) []string {
	passages := make([]string, len(c.Contexts))
	for i, passage := range c.Contexts {
		passages[i] = textOf(passage)
	}
	if len(c.History) == 0 {
		return passages
	}
	seen := map[string]bool{}
	for _, text := range passages {
		seen[text] = true
	}
	for _, turn := range c.History {
		for _, passage := range turn.Contexts {
			if text := textOf(passage); !seen[text] {
				seen[text] = true
				passages = append(passages, text)
			}
		}
	}
	return passages
}

// textOf puts the title first, since the system's model saw it too.
func textOf(passage dataset.Passage) string {
	if isBlank(passage.Text) || strings.HasPrefix(passage.Text, passage.Title) {
		return passage.Text
	}
	return passage.Title + "\n" + passage.Text
}

func (f *form) addClaim(needs Needs, id string, s statement, findings *Findings) {
	contexts := len(f.c.Contexts)
	claim := Claim{Text: answerOf(f.c)[s.start:s.end], Start: s.start, End: s.end, Citations: s.citations}
	aspect := AspectClaims
	if needs.Aspects&AspectCitations != 0 {
		// Citations hang on claims, so they fail together even where no citation needs a question.
		aspect |= AspectCitations
	}
	f.questions = append(f.questions, question{id: id, aspect: aspect, scale: supportScale, text: s.plain, record: func(v verdict) {
		claim.Support, claim.Reason, claim.Confidence = Support(supportScale.labels[v.label]), v.reason, v.confidence
		for _, number := range v.passages {
			if number <= contexts {
				claim.Passages = append(claim.Passages, number-1)
			}
		}
		findings.Claims = append(findings.Claims, claim)
	}})
	if needs.Aspects&AspectCitations == 0 {
		return
	}
	for i, citation := range s.citations {
		if citation.Passage < 0 || isBlank(f.passages[citation.Passage]) {
			continue
		}
		number := citation.Passage + 1
		f.questions = append(f.questions, question{
			id: id + "@" + strconv.Itoa(number), aspect: AspectCitations, scale: citationScale, text: s.plain, passage: number,
			record: func(v verdict) { s.citations[i].Supports = v.label == labelSupported },
		})
	}
}

// addReference leaves out of the findings the statements that hold no fact, unless the reference has no others.
func (f *form) addReference(reference []statement, findings *Findings) {
	var empty []Check
	for i, s := range reference {
		f.questions = append(f.questions, question{
			id: "R" + strconv.Itoa(i+1), aspect: AspectReferenceSupport, scale: supportScale, text: s.plain,
			record: func(v verdict) {
				if v.label == labelNotFactual {
					empty = append(empty, v.check(s.plain, len(v.passages) > 0))
				} else {
					findings.ReferenceSupport = append(findings.ReferenceSupport, v.check(s.plain, v.label != labelUnsupported))
				}
				if len(empty) == len(reference) {
					findings.ReferenceSupport = empty
				}
			},
		})
	}
}

func (f *form) addPassages(findings *Findings) {
	count := len(f.c.Contexts)
	start := func() {
		if findings.Passages == nil {
			findings.Passages = slices.Repeat([]Check{{Reason: "The passage is blank."}}, count)
		}
	}
	asked := len(f.questions)
	for i, text := range f.passages[:count] {
		if !isBlank(text) {
			f.questions = append(f.questions, question{id: "P" + strconv.Itoa(i+1), aspect: AspectPassages, scale: yesOrNo, record: func(v verdict) {
				start()
				findings.Passages[i] = v.check("", v.label == labelYes)
			}})
		}
	}
	if len(f.questions) == asked {
		start()
	}
}

// decideWithoutEvidence answers every question so far. They can only be about statements, since a blank passage gets none.
func (f *form) decideWithoutEvidence() {
	for _, q := range f.questions {
		v, decided := verdictByRule(q)
		if !decided {
			v = verdict{label: labelUnsupported, reason: noEvidence}
		}
		q.record(v)
	}
	f.questions = nil
}
