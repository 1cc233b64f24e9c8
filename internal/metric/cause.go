package metric

import (
	"math"
	"slices"

	"ragauge.dev/ragauge/api/v1alpha1"
	"ragauge.dev/ragauge/internal/dataset"
	"ragauge.dev/ragauge/internal/judge"
)

// The causes. Their texts are stored, and shown as they are.
const (
	CauseSystemError     Cause = "system error"
	CauseAmbiguous       Cause = "ambiguous question"
	CauseMaterialMissing Cause = "material missing"
	CauseBadRewrite      Cause = "question rewritten badly"
	CauseNotRetrieved    Cause = "not retrieved"
	CauseLostInReranking Cause = "lost in reranking"
	CauseUnfaithful      Cause = "unfaithful"
	CauseWrongCitation   Cause = "wrong citation"
	CauseOffQuestion     Cause = "off the question"
	CauseIncomplete      Cause = "incomplete"
)

type causeEntry struct {
	cause   Cause
	layer   Layer
	meaning string
}

// causes are in the order in which they are looked for.
var causes = []causeEntry{
	{CauseSystemError, LayerExperience, "The system failed to answer."},
	{CauseAmbiguous, LayerTask, "An ambiguous question was answered instead of asked back."},
	{CauseMaterialMissing, LayerRetrieval, "The corpus lacks the answer: the labels mark nothing as relevant, every relevant passage " +
		"reached the model and holds under half of the reference, an unanswerable question was answered, or a case with no labels was declined."},
	{CauseBadRewrite, LayerRetrieval, "The search missed, and the rewritten query shares under half of its words with the question."},
	{CauseNotRetrieved, LayerRetrieval, "Nothing relevant was found, or it ranked too low, or the passages hold under half of the reference."},
	{CauseLostInReranking, LayerContext, "A relevant result was found, and a reranker or filter kept it from the model."},
	{CauseUnfaithful, LayerFact, "The answer has a claim that the passages do not support."},
	{CauseWrongCitation, LayerFact, "A citation names a passage that does not support its claim, or none."},
	{CauseOffQuestion, LayerAnswer, "The answer misses the question, or forgets the conversation."},
	{CauseIncomplete, LayerAnswer, "The answer declines a normal question, fails its task, or has half or less of what was expected."},
}

func (c Cause) entry() causeEntry {
	if i := slices.IndexFunc(causes, func(e causeEntry) bool { return e.cause == c }); i >= 0 {
		return causes[i]
	}
	return causeEntry{}
}

// Layer is where the cause lies, or "" for a good case.
func (c Cause) Layer() Layer { return c.entry().layer }

// Meaning says in a sentence when a case gets this cause.
func (c Cause) Meaning() string { return c.entry().meaning }

// TopCause is the most common cause, of equals the earliest, or nil when no case is bad.
func TopCause(rows []Row) *v1alpha1.CauseCount {
	counts := map[Cause]int{}
	for _, row := range rows {
		counts[row.Cause]++
	}
	top := slices.MaxFunc(causes, func(a, b causeEntry) int { return counts[a.cause] - counts[b.cause] })
	if counts[top.cause] == 0 {
		return nil
	}
	return &v1alpha1.CauseCount{Cause: string(top.cause), Layer: string(top.layer), Cases: counts[top.cause]}
}

// Badness returns what ranks a table's cases, worst highest: the mean distance of the bounded scores from their best,
// from 0 to 1, plus 1 for a case with a cause. A failed score counts as worst.
func Badness(table *Table) func(Row) float64 {
	definitions := make([]Definition, len(table.Metrics))
	for i, name := range table.Metrics {
		definitions[i] = Describe(name)
	}
	return func(row Row) float64 {
		var sum, count float64
		for i, score := range row.Scores.All() {
			switch d := &definitions[i]; {
			case !d.Bounded():
			case score.State == Scored:
				sum, count = sum+math.Abs(score.Value-d.Best())/(d.Max-d.Min), count+1
			case score.State == Failed:
				sum, count = sum+1, count+1
			}
		}
		return scoredIf(row.Cause != "").value + ratio(sum, count)
	}
}

// cause names the earliest layer that is broken, since those after it worked on bad input.
func (s *subject) cause(cutoff int) Cause {
	if s.Error != "" {
		return CauseSystemError
	}
	if !s.normal() {
		return s.causeOfAnswering()
	}
	if cause := s.searchCause(cutoff); cause != "" {
		return cause
	}
	if cause := s.answerCause(); cause != "" {
		return cause
	}
	// The model saw a relevant passage, from so far down that hit@k counts a miss.
	if s.graded != nil && firstRelevant(s.graded.results) > cutoff {
		return CauseNotRetrieved
	}
	return ""
}

// causeOfAnswering is for a case that should have been declined.
func (s *subject) causeOfAnswering() Cause {
	switch declined, known := s.declined(); {
	case declined || !known:
		return ""
	case s.Kind == dataset.KindAmbiguous:
		return CauseAmbiguous
	case s.countClaims().unsupported() > 0:
		return CauseUnfaithful
	}
	return CauseMaterialMissing
}

func (s *subject) searchCause(cutoff int) Cause {
	thin := s.findings != nil && (underHalf(checked(s.findings.ReferenceSupport)) ||
		s.graded == nil && len(s.findings.ReferenceSupport) == 0 && atMost(checked(s.findings.Passages), 0))
	g := s.graded
	if g == nil {
		if thin || s.fields&dataset.FieldRetrieved != 0 && s.noResults() {
			return s.missCause()
		}
		return ""
	}
	rank := firstRelevant(g.results)
	_, found := tally(g.results)
	switch {
	case g.relevant == 0:
		return CauseMaterialMissing
	case g.reachKnown && !g.reached && rank > 0 && s.reranked():
		return CauseLostInReranking
	case g.reachKnown && !g.reached, !g.reachKnown && (rank == 0 || rank > cutoff):
		return s.missCause()
	case thin && found == g.relevant && s.allLabelsReached():
		return CauseMaterialMissing
	case thin && s.reranked() && found == g.relevant:
		return CauseLostInReranking
	case thin:
		return s.missCause()
	}
	return ""
}

// allLabelsReached reports whether every result that holds a relevant item, or part of one, was among the passages.
// Finding a chunk of the right document does not show that the document lacks the answer.
func (s *subject) allLabelsReached() bool {
	if len(s.Relevance)+len(s.ReferenceContexts) == 0 {
		return false
	}
	reached := passageIDs(s.Case)
	return s.graded.passagesOnly || s.graded.reachKnown &&
		!slices.ContainsFunc(s.graded.results, func(r gradedResult) bool { return r.found > 0 && !slices.Contains(reached, r.id) })
}

// reranked reports whether the passages are something else than the head of the results. A plain cut-off loses nothing that ranked well.
func (s *subject) reranked() bool {
	reached := passageIDs(s.Case)
	if s.RetrievedIDs == nil || reached == nil || s.graded.passagesOnly {
		return false
	}
	return len(reached) == 0 || len(reached) > len(s.RetrievedIDs) || !slices.Equal(reached, s.RetrievedIDs[:len(reached)])
}

func (s *subject) missCause() Cause {
	if s.RewrittenQuery == "" {
		return CauseNotRetrieved
	}
	distinct := func(words []word) []word {
		slices.Sort(words)
		return slices.Compact(words)
	}
	// A good rewrite keeps the question and adds to it, or keeps only its key words.
	question, rewritten := distinct(appendWords(nil, s.Query)), distinct(appendWords(nil, s.RewrittenQuery))
	conversation := slices.Clone(question)
	for _, turn := range s.History {
		conversation = appendWords(conversation, turn.Content)
	}
	if 2*countShared(question, rewritten) < len(question) && 2*countShared(distinct(conversation), rewritten) < len(rewritten) {
		return CauseBadRewrite
	}
	return CauseNotRetrieved
}

func (s *subject) answerCause() Cause {
	if declined, _ := s.declined(); declined {
		if s.graded == nil && !s.blank() && (s.findings == nil || len(s.findings.ReferenceSupport) == 0) {
			return CauseMaterialMissing
		}
		return CauseIncomplete
	}
	f := s.findings
	if f == nil {
		return ""
	}
	claims := s.countClaims()
	switch {
	case claims.unsupported() > 0:
		return CauseUnfaithful
	case s.asked&^f.Failed&judge.AspectCitations != 0 && claims.goodCitations < claims.citations:
		return CauseWrongCitation
	case underHalf(rated(f.Relevancy)), underHalf(rated(f.Retention)), underHalf(rated(f.Recovery)):
		return CauseOffQuestion
	case atMost(checked(f.KeyFacts), 0.5), atMost(checked(f.Facets), 0.5), underHalf(rated(f.Correctness)), underHalf(rated(f.TaskSuccess)):
		return CauseIncomplete
	}
	return ""
}

func underHalf(r reading) bool { return r.state == Scored && r.value < 0.5 }

func atMost(r reading, limit float64) bool { return r.state == Scored && r.value <= limit }
