package judge

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"

	"ragauge.dev/ragauge/internal/dataset"
)

func TestTheSchemaAllowsEachIDOnlyItsOwnLabels(t *testing.T) {
	c := &dataset.Case{Query: "When?", Output: dataset.Output{Answer: new("At nine [1]."), Contexts: []dataset.Passage{{Text: "Nine."}}}}
	forms := formsFor(Needs{Aspects: AspectClaims | AspectCitations | AspectDeclined | AspectRelevancy}, c, &Findings{})
	again := forms[0]
	again.secondTry = true
	const (
		evidence = `{"items":[{"id":%q,"why":"","passages":[1],"label":%q},{"id":%q,"why":"","passages":[1],"label":%q}]}`
		answer   = `{"items":[{"id":%q,"why":"","label":%q},{"id":%q,"why":"","label":%q}]}`
	)
	for _, test := range []struct {
		form  form
		reply string
		valid bool
	}{
		{forms[0], fmt.Sprintf(evidence, "A1", "supported", "A1@1", "unsupported"), true},
		{forms[0], fmt.Sprintf(evidence, "A1", "supported", "A1@1", "summarised"), false},
		{forms[0], fmt.Sprintf(evidence, "A1", "supported", "A2", "supported"), false},
		{again, fmt.Sprintf(evidence, "A1", "supported", "A1@1", "supported"), true},
		{again, strings.ReplaceAll(fmt.Sprintf(evidence, "A1", "supported", "A1@1", "supported"), "[1]", "[2]"), false},
		{forms[1], fmt.Sprintf(answer, "stance", "answers", "relevancy", "5"), true},
		{forms[1], fmt.Sprintf(answer, "stance", "5", "relevancy", "5"), false},
	} {
		var schema jsonschema.Schema
		var reply any
		if err := json.Unmarshal(test.form.schema(), &schema); err != nil || json.Unmarshal([]byte(test.reply), &reply) != nil {
			t.Fatal(err)
		}
		resolved, err := schema.Resolve(nil)
		if err != nil {
			t.Fatal(err)
		}
		if err := resolved.Validate(reply); (err == nil) != test.valid {
			t.Errorf("%s: %v", test.reply, err)
		}
	}
}

func TestALabelThatTheGrammarForcedIsNoVerdict(t *testing.T) {
	c := &dataset.Case{Query: "When?", Output: dataset.Output{Answer: new("At nine.")}}
	f := formsFor(Needs{Aspects: AspectRelevancy}, c, &Findings{})[1]
	for probability, usable := range map[float64]bool{0.0008: false, 0.3: true} {
		_, err := f.read([]byte(`{"items":[{"id":"relevancy","why":"highly relevant","label":"1"}]}`), []float64{probability})
		if (err == nil) != usable {
			t.Errorf("at %v: %v", probability, err)
		}
	}
}
