package standin

import (
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"ragauge.dev/ragauge/internal/judge"
)

// A question shares fewer words with a good answer or passage than a statement does with its source.
const questionLeniency = 0.5

var errNotJudging = errors.New(Notice + "; it answers only Ragauge's judging prompts")

// input is what either judging call sends.
type input struct {
	Question, Answer             string
	Passages, Statements, Facets map[string]string
	Citations, Relevance         []string
	// Reference is a text, or its statements by id.
	Reference json.RawMessage
}

type item struct {
	ID         string `json:"id"`
	Why        string `json:"why"`
	Passages   []int  `json:"passages,omitzero"`
	Label      string `json:"label"`
	confidence float64
}

// marking is the state of one call.
type marking struct {
	input
	strictness       float64
	question, answer words
	items            []item
}

func judgeByOverlap(instructions, text string, strictness float64) ([]item, error) {
	m := marking{strictness: strictness}
	// A correction may follow the input.
	if err := json.NewDecoder(strings.NewReader(text)).Decode(&m.input); err != nil {
		return nil, errNotJudging
	}
	m.question, m.answer = wordsOf(m.Question), wordsOf(m.Answer)
	m.checkEvidence()
	reference := m.checkAnswer()
	for line := range strings.Lines(instructions) {
		m.rate(line, reference)
	}
	if len(m.items) == 0 {
		return nil, errNotJudging
	}
	return m.items, nil
}

// add labels an item by whether share reaches bar. The further from the bar, the surer.
func (m *marking) add(id string, share, bar float64, pass, fail string) *item {
	label := fail
	if share >= bar {
		label = pass
	}
	m.items = append(m.items, item{
		ID: id, Label: label, confidence: min(0.55+1.2*math.Abs(share-bar), 0.99),
		Why: "Stand-in judge: " + strconv.Itoa(int(share*100)) + "% of the words overlap.",
	})
	return &m.items[len(m.items)-1]
}

func (m *marking) checkEvidence() {
	passages := make(map[string]words, len(m.Passages))
	for number, text := range m.Passages {
		passages[number] = wordsOf(text)
	}
	numbers := inOrder(m.Passages)
	for _, id := range inOrder(m.Statements) {
		statement := wordsOf(m.Statements[id])
		best, source := 0.0, 0
		for _, number := range numbers {
			if share := statement.shareIn(passages[number]); share > best {
				best = share
				source, _ = strconv.Atoi(number) // a bad number is the client's to refuse
			}
		}
		entry := m.add(id, best, m.strictness, string(judge.Supported), string(judge.Unsupported))
		switch entry.Passages = []int{}; {
		case best >= m.strictness:
			entry.Passages = []int{source}
		case len(statement) == 0 || !judge.SoundsFactual(m.Statements[id]):
			entry.Label = string(judge.NotFactual)
		}
	}
	for _, id := range m.Citations {
		statement, number, _ := strings.Cut(id, "@")
		m.add(id, wordsOf(m.Statements[statement]).shareIn(passages[number]), m.strictness, string(judge.Supported), string(judge.Unsupported)).Passages = []int{}
	}
	for _, id := range m.Relevance {
		m.add(id, m.question.shareIn(passages[strings.TrimPrefix(id, "P")]), m.strictness*questionLeniency, "yes", "no").Passages = []int{}
	}
}

// checkAnswer labels key facts and facets, and returns the reference's words.
func (m *marking) checkAnswer() words {
	var reference string
	var facts map[string]string
	if json.Unmarshal(m.Reference, &facts) != nil {
		_ = json.Unmarshal(m.Reference, &reference) // there may be none
	}
	for _, id := range inOrder(facts) {
		m.add(id, wordsOf(facts[id]).shareIn(m.answer), m.strictness, "yes", "no")
		reference += " " + facts[id]
	}
	for _, id := range inOrder(m.Facets) {
		m.add(id, wordsOf(m.Facets[id]).shareIn(m.answer), m.strictness, "yes", "no")
	}
	return wordsOf(reference)
}

// rate answers a line of the instructions such as "relevancy (1-5): ...".
func (m *marking) rate(line string, reference words) {
	head, meaning, isRating := strings.Cut(line, "): ")
	id, scale, _ := strings.Cut(head, " (")
	if id, _, _ = strings.Cut(id, ","); !isRating || strings.Contains(id, " ") {
		return
	}
	share, bar := m.question.shareIn(m.answer), m.strictness*questionLeniency
	switch {
	case id == "stance":
		m.items = append(m.items, item{ID: id, Why: "Stand-in judge: it looks for stock phrases.", Label: "answers", confidence: 0.95})
		if judge.SoundsLikeRefusal(m.Answer) {
			m.items[len(m.items)-1].Label = "refuses"
		}
		return
	case id == "redundancy":
		share, bar = repeatedShare(m.Answer), 1
	case (id == "correctness" || id == "success") && len(reference) > 0:
		share, bar = reference.shareIn(m.answer), m.strictness
	case strings.HasPrefix(id, "rubric_"):
		share = wordsOf(strings.TrimPrefix(meaning, "the answer meets")).shareIn(m.answer)
	}
	entry := m.add(id, share, bar, "yes", "no")
	if top, err := strconv.Atoi(strings.TrimPrefix(scale, "1-")); err == nil {
		entry.Label = strconv.Itoa(1 + int(min(share/bar, 1)*float64(top-1)))
	}
}

// repeatedShare is the share of a text's sentences that it has said before.
func repeatedShare(text string) float64 {
	said := strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(".!?。！？", r) })
	for i := range said {
		said[i] = strings.TrimSpace(said[i])
	}
	slices.Sort(said)
	total := len(said)
	return float64(total-len(slices.Compact(said))) / float64(max(total, 1))
}

// inOrder sorts ids such as A2 and A10 by letter and number.
func inOrder(texts map[string]string) []string {
	return slices.SortedFunc(maps.Keys(texts), func(a, b string) int {
		return cmp.Or(cmp.Compare(strings.TrimRight(a, "0123456789"), strings.TrimRight(b, "0123456789")), cmp.Compare(len(a), len(b)), cmp.Compare(a, b))
	})
}
