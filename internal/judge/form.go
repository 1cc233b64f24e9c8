package judge

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"ragauge.dev/ragauge/api/v1alpha1"
	"ragauge.dev/ragauge/internal/dataset"
)

const (
	callEvidence = "evidence"
	callAnswer   = "answer"
	// A longer list makes models skip items and outgrows their output limits, so it is asked in several calls.
	questionsPerCall = 80
	maxQuestions     = 4000
)

// form is what one call asks about one case.
type form struct {
	call      string
	c         *dataset.Case
	questions []question
	// passages are numbered from 1: the case's contexts, then those of earlier turns. Blank ones keep their number.
	passages []string
	// partial says that some of the form's questions are asked elsewhere.
	partial bool
	// secondTry says that these are the questions whose items an earlier reply got wrong.
	secondTry bool
}

// question is one item that must come back with a label.
type question struct {
	id     string
	aspect Aspect
	rubric *v1alpha1.Rubric
	scale  *scale
	// text is the statement or facet in question.
	text string
	// passage is the number of the passage that a citation names.
	passage int
	// record writes the verdict into the findings. Questions are recorded in order.
	record func(verdict)
}

// shownID is the id that a model is told. For the open list of facets it is that of the first.
func (q question) shownID() string {
	if q.id == openFacets {
		return openFacets + "1"
	}
	return q.id
}

// verdict is the answer to one question.
type verdict struct {
	// label is a place in the question's scale.
	label int
	// passages are the numbers of those that support a statement.
	passages   []int
	reason     string
	confidence *float64
	// byRule says that code decided, with no model.
	byRule bool
	// unusable says that the reply's item was faulty, and the question must be asked again.
	unusable bool
	// listed holds the facets that the judge listed itself.
	listed []Check
}

func (v verdict) check(text string, yes bool) Check {
	return Check{Text: text, Yes: yes, Reason: v.reason, Confidence: v.confidence}
}

func (f form) aspects() Aspect {
	var all Aspect
	for _, q := range f.questions {
		all |= q.aspect
	}
	return all
}

func (f form) with(questions []question) form {
	f.partial = f.partial || len(questions) < len(f.questions)
	f.questions = questions
	return f
}

func (f form) only(places []int) form {
	questions := make([]question, len(places))
	for i, place := range places {
		questions[i] = f.questions[place]
	}
	return f.with(questions)
}

// askOnly has some of the questions answered, and writes the verdicts at their places.
func (f form) askOnly(places []int, verdicts []verdict, ask func(form) ([]verdict, error)) error {
	if len(places) == 0 {
		return nil
	}
	got, err := ask(f.only(places))
	if err != nil {
		return err
	}
	for i, place := range places {
		verdicts[place] = got[i]
	}
	return nil
}

// placesWhere finds the questions whose verdicts are wanted again. A citation takes its statement along.
func (f form) placesWhere(verdicts []verdict, wanted func(verdict) bool) []int {
	var places []int
	claim := -1
	for i, v := range verdicts {
		if f.questions[i].aspect&AspectClaims != 0 {
			claim = i
		}
		if !wanted(v) {
			continue
		}
		if f.questions[i].aspect == AspectCitations && (len(places) == 0 || places[len(places)-1] < claim) {
			places = append(places, claim)
		}
		places = append(places, i)
	}
	return places
}

// pages cuts a long form, keeping each statement with its citations.
func (f form) pages() []form {
	var pages []form
	for rest := f.questions; len(rest) > 0; {
		end := min(questionsPerCall, len(rest))
		for end < len(rest) && rest[end].aspect == AspectCitations {
			end++
		}
		pages, rest = append(pages, f.with(rest[:end])), rest[end:]
	}
	return pages
}

// scale is the labels that a question may get.
type scale struct {
	labels []string
	// numeric scales are 1 to n. Repeats take their median.
	numeric bool
	// aliases are other words that models use for a label.
	aliases map[string]string
}

// Places in the scales below.
const (
	labelYes = 0
	labelNo  = 1
	// labelNone says that the question does not arise.
	labelNone = 2

	labelSupported   = 0
	labelSummarised  = 1
	labelUnsupported = 2
	labelNotFactual  = 3
)

var (
	yesOrNo = &scale{
		labels:  []string{"yes", "no"},
		aliases: map[string]string{"true": "yes", "false": "no", "supported": "yes", "unsupported": "no", "是": "yes", "否": "no"},
	}
	yesNoOrNone  = &scale{labels: []string{"yes", "no", "none"}, aliases: yesOrNo.aliases}
	supportScale = &scale{
		labels: []string{string(Supported), string(Summarised), string(Unsupported), string(NotFactual)},
		aliases: map[string]string{
			"yes": "supported", "no": "unsupported", "not_supported": "unsupported", "contradicted": "unsupported", "summarized": "summarised",
		},
	}
	// A citation takes the words of the statement before it, which small models would write anyway.
	citationScale = &scale{labels: []string{string(Supported), string(Unsupported)}, aliases: map[string]string{"yes": "supported", "no": "unsupported"}}
	// Not yes or no: weak models lean to yes, and a false refusal spoils every other score of its case.
	stanceScale = &scale{labels: []string{"refuses", "answers"}}
	oneToFive   = numericScale(5)
)

func numericScale(levels int) *scale {
	s := &scale{numeric: true}
	for level := 1; level <= levels; level++ {
		s.labels = append(s.labels, strconv.Itoa(level))
	}
	return s
}

// place compares whole values, whatever their case and the marks around them. It returns -1 for an unknown label.
func (s *scale) place(label string) int {
	if place := slices.Index(s.labels, label); place >= 0 {
		return place
	}
	label = strings.TrimFunc(strings.ToLower(label), func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(`.。!*'"<>`, r) })
	if s.numeric {
		return slices.Index(s.labels, strings.TrimSuffix(label, ".0"))
	}
	label = strings.ReplaceAll(strings.ReplaceAll(label, " ", "_"), "-", "_")
	if known, ok := s.aliases[label]; ok {
		label = known
	}
	return slices.Index(s.labels, label)
}

// fraction turns a label into a number from 0 to 1.
func (s *scale) fraction(label int) float64 {
	switch {
	case s.numeric:
		return float64(label) / float64(len(s.labels)-1)
	case label == labelYes:
		return 1
	}
	return 0
}

func (s *scale) String() string {
	if s.numeric {
		return "1-" + strconv.Itoa(len(s.labels))
	}
	return strings.Join(s.labels, "|")
}

func rubricQuestions(rubrics []v1alpha1.Rubric, needsPassages bool, findings *Findings) []question {
	var questions []question
	for i := range rubrics {
		rubric := &rubrics[i]
		if rubric.NeedsPassages != needsPassages {
			continue
		}
		// The prefix keeps a rubric's name apart from every built-in id.
		q := question{id: "rubric_" + rubric.Name, rubric: rubric, scale: yesOrNo}
		if len(rubric.Levels) > 1 {
			q.scale = numericScale(len(rubric.Levels))
		}
		q.record = func(v verdict) {
			if findings.Rubrics == nil {
				findings.Rubrics = map[string]Rating{}
			}
			findings.Rubrics[rubric.Name] = Rating{Value: q.scale.fraction(v.label), Reason: v.reason, Confidence: v.confidence}
		}
		questions = append(questions, q)
	}
	return questions
}

func isBlank(text string) bool { return strings.TrimSpace(text) == "" }

func answerOf(c *dataset.Case) string {
	if c.Answer == nil {
		return ""
	}
	return *c.Answer
}
