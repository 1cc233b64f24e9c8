package dataset

import (
	"slices"
	"strings"
)

// Fields is a set of the inputs that a metric may need.
type Fields uint64

// The inputs. The bits are stored, so new ones go at the end.
const (
	FieldQuery Fields = 1 << iota
	FieldAnswer
	// FieldContexts is the texts of the passages that reached the model.
	FieldContexts
	// FieldRetrieved is a ranking of any form: retrieved ids, context ids or contexts.
	FieldRetrieved
	// FieldRelevance is a relevance label of any form: ids, documents or quotes.
	FieldRelevance
	FieldReferenceAnswer
	FieldHistory
	FieldLatency
	FieldFirstToken
	FieldUsage
	FieldCost
	FieldFacets
	FieldExpectedTools
	FieldTools
	FieldToolCalls
	FieldRetrievedIDs
	FieldContextIDs
	FieldClicks
	FieldFeedback
	// FieldAbstention marks a case that is ambiguous or unanswerable.
	FieldAbstention
	FieldLabels
	FieldCreatedAt
	FieldRelevanceIDs
	FieldReferenceDocs
	FieldReferenceContexts
	FieldError
)

var fieldNames = [...]string{
	"query", "answer", "contexts", "retrieved_ids or contexts", "reference_ids, relevance_map, reference_docs or reference_contexts",
	"reference_answer", "history", "latency_ms", "first_token_ms", "usage", "usage.cost", "facets", "expected_tools", "tools", "tool_calls",
	"retrieved_ids", "context_ids", "clicked_ids", "feedback", "kind (ambiguous or unanswerable)", "labels", "created_at",
	"reference_ids or relevance_map", "reference_docs", "reference_contexts", "error",
}

// Has reports whether every one of the wanted fields is in the set.
func (f Fields) Has(wanted Fields) bool { return f&wanted == wanted }

// String lists the fields by the names that users write.
func (f Fields) String() string {
	var names []string
	for bit, name := range fieldNames {
		if f&(1<<bit) != 0 {
			names = append(names, name)
		}
	}
	return strings.Join(names, " and ")
}

func when(present bool, fields Fields) Fields {
	if present {
		return fields
	}
	return 0
}

// Fields returns the inputs that the case has.
func (c *Case) Fields() Fields {
	return c.fields() |
		when(c.Query != "", FieldQuery) |
		when(len(c.Relevance) > 0, FieldRelevance|FieldRelevanceIDs) |
		when(len(c.ReferenceDocs) > 0, FieldRelevance|FieldReferenceDocs) |
		when(len(c.ReferenceContexts) > 0, FieldRelevance|FieldReferenceContexts) |
		when(c.ReferenceAnswer != "", FieldReferenceAnswer) |
		when(slices.ContainsFunc(c.History, func(turn Turn) bool { return turn.Role != "system" }), FieldHistory) |
		when(len(c.Facets) > 0, FieldFacets) |
		when(c.ExpectedTools != nil, FieldExpectedTools) |
		when(len(c.Tools) > 0, FieldTools) |
		when(c.Kind == KindAmbiguous || c.Kind == KindUnanswerable, FieldAbstention) |
		when(len(c.Labels) > 0, FieldLabels) |
		when(!c.CreatedAt.IsZero(), FieldCreatedAt)
}

func (o *Output) fields() Fields {
	// A log may name its sources without quoting them. Held against no text, every claim would be unsupported.
	onlyNamed := len(o.Contexts) > 0 && !slices.ContainsFunc(o.Contexts, func(p Passage) bool { return p.Text != "" || p.Doc == "" })
	return when(o.Answer != nil, FieldAnswer) |
		when(o.Contexts != nil, FieldRetrieved) |
		when(o.Contexts != nil && !onlyNamed, FieldContexts) |
		when(o.RetrievedIDs != nil, FieldRetrievedIDs|FieldRetrieved) |
		when(o.ContextIDs != nil, FieldContextIDs|FieldRetrieved) |
		when(slices.ContainsFunc(o.Contexts, func(p Passage) bool { return p.ID != "" }), FieldContextIDs) |
		when(o.LatencyMS != nil, FieldLatency) |
		when(o.FirstTokenMS != nil, FieldFirstToken) |
		when(o.Usage != nil, FieldUsage) |
		when(o.Usage != nil && o.Usage.Cost != nil, FieldCost) |
		when(o.ToolCalls != nil, FieldToolCalls) |
		when(o.ClickedIDs != nil, FieldClicks) |
		when(o.Feedback != "", FieldFeedback) |
		when(o.Error != "", FieldError)
}
