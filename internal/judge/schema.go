package judge

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"
)

// reasonSchema holds a reason to the 12 words that the instructions ask for. Left alone, a small model quotes whole sentences.
const reasonSchema = `{"type":"string","maxLength":72}`

// schema is written by hand so that the reason comes before the label. Each scale has an item of its own:
// allowed any label for any id, a small model rates a yes-or-no question 5.
func (f form) schema() json.RawMessage {
	var scales []*scale
	for _, q := range f.questions {
		if !slices.Contains(scales, q.scale) {
			scales = append(scales, q.scale)
		}
	}
	// Statements' ids go without saying. Unless the others are listed, small models count on from the last statement.
	listIDs := len(scales) > 1 || scales[0] != supportScale
	items := make([]string, len(scales))
	for i, s := range scales {
		items[i] = f.itemSchema(s, listIDs)
	}
	item := items[0]
	if len(items) > 1 {
		item = `{"anyOf":[` + strings.Join(items, ",") + `]}`
	}
	least, most := len(f.questions), len(f.questions)
	if f.listsFacets() {
		most += maxListedFacets - 1
	}
	return json.RawMessage(`{"type":"object","properties":{"items":{"type":"array","minItems":` + strconv.Itoa(least) + `,"maxItems":` + strconv.Itoa(most) +
		`,"items":` + item + `}},"required":["items"],"additionalProperties":false}`)
}

func (f form) itemSchema(s *scale, listIDs bool) string {
	var passages, passagesName, ids string
	if f.call == callEvidence {
		// With no end to the list, a small model may repeat one number until its reply is cut.
		most := strconv.Itoa(max(len(f.passages), 10))
		passages, passagesName = `"passages":{"type":"array","maxItems":`+most+`,"items":{"type":"integer"`+f.passageNumbers()+`}},`, `"passages",`
	}
	if listIDs {
		ids = `,"enum":["` + strings.Join(f.idsOn(s), `","`) + `"]`
	}
	return `{"type":"object","properties":{"id":{"type":"string"` + ids + `},"why":` + reasonSchema + `,` + passages +
		`"label":{"type":"string","enum":["` + strings.Join(s.labels, `","`) + `"]}},"required":["id","why",` + passagesName +
		`"label"],"additionalProperties":false}`
}

// passageNumbers spends its tokens only on a second try, when the model may have made a number up.
func (f form) passageNumbers() string {
	var numbers []string
	for i := 0; f.secondTry && i < len(f.passages); i++ {
		if !isBlank(f.passages[i]) {
			numbers = append(numbers, strconv.Itoa(i+1))
		}
	}
	if numbers == nil {
		return ""
	}
	return `,"enum":[` + strings.Join(numbers, ",") + `]`
}

func (f form) idsOn(s *scale) []string {
	var ids []string
	for _, q := range f.questions {
		if q.scale != s {
			continue
		}
		ids = append(ids, q.shownID())
		for n := 2; q.id == openFacets && n <= maxListedFacets; n++ {
			ids = append(ids, openFacets+strconv.Itoa(n))
		}
	}
	return ids
}
