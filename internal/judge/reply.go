package judge

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

var errShape = errors.New(`it must be {"items":[...]} with id, why and label in each item`)

// leastMeant is the probability under which a label is not the model's own. It meant some other word, and the server's grammar
// put an allowed one in its place: a "highly relevant" answer is then rated 1.
const leastMeant = 0.02

// item is one entry of a reply.
type item struct {
	ID       word   `json:"id"`
	Why      string `json:"why"`
	Passages []word `json:"passages"`
	Label    word   `json:"label"`
	// confidence is the probability of the label.
	confidence *float64
}

// word is a string, or a number or boolean that a model left unquoted.
type word string

func (w *word) UnmarshalJSON(data []byte) error {
	if data[0] != '"' {
		*w = word(data)
		return nil
	}
	if !slices.Contains(data, '\\') {
		*w = word(data[1 : len(data)-1])
		return nil
	}
	return json.Unmarshal(data, (*string)(w))
}

// read matches a reply's items to the questions by id. An id that is missing, repeated or unknown is an error, worded for the model
// to correct. So is a faulty item, unless another is sound and this is the first try: then its verdict is only marked unusable.
// confidence has one value an item, after any from the model's reasoning.
func (f form) read(reply []byte, confidence []float64) ([]verdict, error) {
	var body struct {
		Items []item `json:"items"`
	}
	if err := json.Unmarshal(reply, &body); err != nil || len(body.Items) == 0 {
		return nil, errShape
	}
	places, err := f.match(body.Items)
	if err != nil {
		return nil, err
	}
	verdicts := make([]verdict, len(f.questions))
	var faults []error
	skipped := len(confidence) - len(body.Items)
	for i, entry := range body.Items {
		if skipped >= 0 {
			entry.confidence = &confidence[skipped+i]
		}
		at := places[i]
		v, err := f.verdictOf(f.questions[at], entry)
		switch {
		case err != nil:
			faults, verdicts[at].unusable = append(faults, err), true
		case f.questions[at].id == openFacets:
			verdicts[at] = verdicts[at].withFacet(v)
		default:
			verdicts[at] = v
		}
	}
	if len(faults) > 0 && (f.secondTry || len(faults) == len(body.Items)) {
		return nil, faults[0]
	}
	return verdicts, nil
}

// match returns the place of each item's question.
func (f form) match(items []item) ([]int, error) {
	places := make([]int, len(items))
	seen := make(map[string]bool, len(items))
	for i, entry := range items {
		id := strings.ToUpper(strings.TrimSpace(string(entry.ID)))
		switch places[i] = f.find(id); {
		case places[i] < 0:
			return nil, fmt.Errorf("%q is not one of the ids %s", shorten(string(entry.ID)), idsOf(f.questions))
		case seen[id]:
			return nil, fmt.Errorf("id %s comes twice; give one item for each of %s", entry.ID, idsOf(f.questions))
		}
		seen[id] = true
	}
	var missing []question
	for place, q := range f.questions {
		if !slices.Contains(places, place) {
			missing = append(missing, q)
		}
	}
	if len(missing) > 0 {
		return nil, fmt.Errorf("it has no item for %s", idsOf(missing))
	}
	return places, nil
}

func (f form) find(id string) int {
	number, isFacet := strings.CutPrefix(id, openFacets)
	if n, err := strconv.Atoi(number); isFacet && err == nil && n >= 1 && n <= maxListedFacets && f.listsFacets() {
		id = openFacets
	}
	return slices.IndexFunc(f.questions, func(q question) bool { return strings.EqualFold(q.id, id) })
}

func (f form) verdictOf(q question, entry item) (verdict, error) {
	v := verdict{label: q.scale.place(string(entry.Label)), reason: entry.Why, confidence: entry.confidence}
	switch {
	case v.label < 0:
		return v, fmt.Errorf("the label of %s must be %s, not %q", entry.ID, q.scale, shorten(string(entry.Label)))
	case v.confidence != nil && *v.confidence < leastMeant:
		return v, fmt.Errorf("the label of %s must be exactly one of %s, and fit its reason", entry.ID, strings.Join(q.scale.labels, ", "))
	case q.copiesExample(entry.Why):
		return v, fmt.Errorf("the item for %s copies the example; judge the statement %s itself", q.id, q.id)
	case q.scale != supportScale || v.label == labelUnsupported:
		return v, nil
	}
	for _, name := range entry.Passages {
		number, err := strconv.Atoi(strings.TrimPrefix(string(name), "P"))
		if err == nil && number > 1 && len(f.passages) == 1 {
			number = 1 // small models count the paragraphs of a lone passage
		}
		exists := err == nil && number >= 1 && number <= len(f.passages) && !isBlank(f.passages[number-1])
		switch {
		case !exists && v.label != labelNotFactual:
			return v, fmt.Errorf("%s names passage %q, and there is no such passage", q.id, shorten(string(name)))
		case exists && !slices.Contains(v.passages, number):
			v.passages = append(v.passages, number)
		}
	}
	if len(v.passages) == 0 && v.label != labelNotFactual {
		return v, fmt.Errorf("%s is labelled %s and names no passage; name one or change the label", q.id, q.scale.labels[v.label])
	}
	return v, nil
}

// copiesExample finds an item that a small model took from the instructions, label and all, without a look at the statement.
func (q question) copiesExample(reason string) bool {
	example, shown := exampleItems[q.id]
	return shown && strings.Contains(reason, example.words) && !strings.Contains(strings.ToLower(q.text), example.subject)
}

// withFacet adds to a list of facets, which is as sure as its least sure entry.
func (v verdict) withFacet(facet verdict) verdict {
	if len(v.listed) == 0 || (facet.confidence != nil && *facet.confidence < *v.confidence) {
		v.confidence = facet.confidence
	}
	v.listed = append(v.listed, Check{Text: facet.reason, Yes: facet.label == labelYes, Confidence: facet.confidence})
	return v
}

func idsOf(questions []question) string {
	ids := make([]string, len(questions))
	for i, q := range questions {
		ids[i] = q.shownID()
	}
	return strings.Join(ids, ", ")
}

// shorten bounds, and disarms, a model's own words before they go back into a prompt.
func shorten(text string) string {
	const most = 24
	return strings.Map(func(r rune) rune {
		if r == '<' || r == '[' {
			return -1
		}
		return r
	}, strings.ToValidUTF8(text[:min(len(text), most)], ""))
}
