package judge

import (
	"ragauge.dev/ragauge/api/v1alpha1"
	"ragauge.dev/ragauge/internal/dataset"
)

// Split returns a text's statements as claims whose Reason is what the judge would read.
func Split(text string, passages []dataset.Passage, scoring v1alpha1.Scoring) []Claim {
	var claims []Claim
	for _, s := range splitStatements(text, newSources(passages, scoring)) {
		claims = append(claims, Claim{Text: text[s.start:s.end], Start: s.start, End: s.end, Reason: s.plain, Citations: s.citations})
	}
	return claims
}

// ReadEvidence reads a reply to a case's evidence call.
func ReadEvidence(needs Needs, c *dataset.Case, reply []byte) (*Findings, error) {
	findings := &Findings{}
	f := formsFor(needs, c, findings)[0]
	f.secondTry = true // so that any faulty item is an error
	verdicts, err := f.read(reply, nil)
	if err == nil {
		(&filledForm{verdicts: verdicts}).record(f, findings)
	}
	return findings, err
}

var Windows = windows
