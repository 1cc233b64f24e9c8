package calibrate

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"ragauge.dev/ragauge/internal/gate"
	"ragauge.dev/ragauge/internal/judge"
	"ragauge.dev/ragauge/internal/metric"
	"ragauge.dev/ragauge/internal/result"
)

// relabelEvery makes one case in twenty come round again.
const relabelEvery = 20

// ErrNothingToReview reports a run none of whose judged cases may be shown.
var ErrNothingToReview = errors.New("nothing to review")

// QueueOptions say which cases people are asked to label. Start from DefaultQueue.
type QueueOptions struct {
	// Metrics defaults to the judged metrics of the run's gate, else faithfulness, else the first judged one.
	Metrics []string
	// Audit is the size of the random sample; Doubtful is how many of the least confident cases are added to it.
	Audit, Doubtful int
	// Seed picks the random sample. Everyone who uses one seed gets the same cases, so their labels can be compared.
	Seed int64
	// Claims adds an item for each factual claim of an answer.
	Claims bool
	// Labeller leaves out what this person has labelled already. With none, the queue is the same whatever has been labelled.
	Labeller string
}

// DefaultQueue is the queue of `ragauge review` with no flags.
func DefaultQueue() QueueOptions { return QueueOptions{Audit: 100, Doubtful: 50} }

// Item is one label to ask for.
type Item struct {
	Case   *result.Case
	Metric string
	// Claim is empty for a label on the whole answer.
	Claim string
	// Audit says that the case was drawn at random, and Relabel that it is asked for a second time.
	// A labeller should be shown neither, nor the judge's score.
	Audit, Relabel bool
}

// Question says what to label, and on which scale.
func (i Item) Question() string {
	if i.Claim != "" {
		return "Do the passages support this claim? yes or no"
	}
	definition := metric.Describe(i.Metric)
	scale := fmt.Sprintf("a number from %g to %g", definition.Min, definition.Max)
	if definition.Min == 0 && definition.Max == 1 {
		scale = "yes (1), no (0), or a number between"
	}
	if definition.Binary {
		scale = "yes (1) or no (0)"
	}
	return fmt.Sprintf("%s Give %s.", cmp.Or(questions[i.Metric], definition.Formula), scale)
}

// questions put to a person what a metric's formula puts in terms of the judge.
var questions = map[string]string{
	"faithfulness":      "Do the passages support every factual claim of the answer?",
	"citation_accuracy": "Does each cited passage support the claim that cites it?",
	"answer_relevancy":  "Does the answer address the question directly?",
	"completeness":      "Does the answer hold everything that the reference answer says?",
	"correctness":       "Does the answer agree with the reference answer?",
	"redundancy":        "Is the answer repeated or padded?",
	"answer_quality":    "How good is the answer overall?",
	"task_success":      "Did the asker get the key facts, or a clear choice with reasons?",
	"context_retention": "Does the answer keep to what earlier turns established?",
	"topic_recovery":    "Does the answer follow the clarification or the change of topic?",
}

// Label is the label that answers the item.
func (i Item) Label(labeller string, value float64) result.Label {
	return result.Label{
		Case: i.Case.Case.ID, Metric: i.Metric, Claim: i.Claim, Value: value, Labeller: labeller, Audit: i.Audit, Relabel: i.Relabel,
	}
}

// Queue lists what people should label: a random sample and the cases of which the judge was least sure, shuffled together,
// so that labelling any first part of it keeps the sample random; then 5% of those again. Hidden cases are left out.
func Queue(ctx context.Context, archive result.Archive, run string, options QueueOptions) ([]Item, error) {
	s, err := load(ctx, archive, run)
	if err != nil {
		return nil, err
	}
	return s.queue(ctx, options)
}

func (s *source) queue(ctx context.Context, options QueueOptions) ([]Item, error) {
	if err := s.check(options.Metrics...); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrNothingToReview, err)
	}
	if options.Metrics == nil {
		options.Metrics = s.defaultMetrics()
	}
	if options.Claims && !slices.Contains(options.Metrics, ClaimMetric) {
		return nil, errors.New("labels on claims belong to faithfulness; add it to the metrics")
	}
	candidates, err := s.candidates(ctx, options)
	if err != nil {
		return nil, err
	}
	picks := pick(candidates, options)
	if len(picks) == 0 {
		return nil, nil
	}
	ids := make([]string, len(picks))
	for i, p := range picks {
		ids[i] = p.id
	}
	texts := map[string]*result.Case{}
	for c, err := range s.archive.Cases(ctx, s.run.Attempt, ids...) {
		if err != nil {
			return nil, err
		}
		texts[c.Case.ID] = &c
	}
	var items []Item
	for i, p := range slices.Concat(picks, picks[:(len(picks)+relabelEvery-1)/relabelEvery]) {
		if c := texts[p.id]; c != nil {
			items = append(items, itemsOf(Item{Case: c, Audit: p.audit, Relabel: i >= len(picks)}, options)...)
		}
	}
	return s.withoutLabelled(items, options.Labeller), nil
}

func (s *source) defaultMetrics() []string {
	gated := slices.DeleteFunc(gate.Metrics(s.run.GateSpec), func(name string) bool { return !slices.Contains(s.judged, name) })
	switch {
	case len(gated) > 0:
		return gated
	case slices.Contains(s.judged, ClaimMetric):
		return []string{ClaimMetric}
	default:
		return s.judged[:1]
	}
}

// candidate is a case that may be picked. It holds no text, since a run may have a great many.
type candidate struct {
	id         string
	confidence float64
	// draw decides who is in the random sample, and place the order of the queue.
	draw, place uint64
	audit       bool
}

func (s *source) candidates(ctx context.Context, options QueueOptions) ([]candidate, error) {
	var candidates []candidate
	hidden := ""
	for c, err := range s.archive.Cases(ctx, s.run.Attempt) {
		if err != nil {
			return nil, err
		}
		if c.Hidden != "" {
			hidden = c.Hidden
			continue
		}
		if sure, scored := confidenceOf(&c, options.Metrics); scored {
			sum := sha256.Sum256(fmt.Appendf(nil, "%d\x00%s", options.Seed, c.Case.ID))
			candidates = append(candidates, candidate{
				id: c.Case.ID, confidence: sure, draw: binary.BigEndian.Uint64(sum[:]), place: binary.BigEndian.Uint64(sum[8:]),
			})
		}
	}
	switch {
	case len(candidates) > 0:
		return candidates, nil
	case hidden == result.HiddenBlind:
		return nil, fmt.Errorf("%w: the cases of run %s are blind; review a run on another dataset with the same judge", ErrNothingToReview, s.run.Name)
	case hidden == result.HiddenExpired:
		return nil, fmt.Errorf("%w: the text of run %s has expired; review a newer run", ErrNothingToReview, s.run.Name)
	default:
		return nil, fmt.Errorf("%w: run %s scored no case on %s", ErrNothingToReview, s.run.Name, options.Metrics[0])
	}
}

// pick draws the random sample first, from all cases, so that doubt has no say in it.
func pick(candidates []candidate, options QueueOptions) []candidate {
	slices.SortFunc(candidates, func(a, b candidate) int { return cmp.Compare(a.draw, b.draw) })
	audit := min(max(options.Audit, 0), len(candidates))
	for i := range audit {
		candidates[i].audit = true
	}
	slices.SortFunc(candidates[audit:], func(a, b candidate) int {
		return cmp.Or(cmp.Compare(a.confidence, b.confidence), cmp.Compare(a.draw, b.draw))
	})
	picks := candidates[:audit+min(max(options.Doubtful, 0), len(candidates)-audit)]
	slices.SortFunc(picks, func(a, b candidate) int { return cmp.Compare(a.place, b.place) })
	return picks
}

// itemsOf makes a case's items from one that names no metric yet.
func itemsOf(item Item, options QueueOptions) []Item {
	var items []Item
	for _, name := range options.Metrics {
		if _, scored := item.Case.Scores[name]; !scored {
			continue
		}
		item.Metric, item.Claim = name, ""
		items = append(items, item)
		if !options.Claims || name != ClaimMetric || item.Case.Judge == nil {
			continue
		}
		for _, claim := range item.Case.Judge.Claims {
			if item.Claim = claim.Text; claim.Support != judge.NotFactual && claim.Text != "" && !slices.Contains(items, item) {
				items = append(items, item)
			}
		}
	}
	return items
}

func (s *source) withoutLabelled(items []Item, labeller string) []Item {
	stored := s.storedLabels()
	return slices.DeleteFunc(items, func(item Item) bool {
		// A case labelled as a doubtful one and now drawn at random is asked again, or the sample would lack just the hard cases.
		earlier, done := stored[keyOf(item.Label(labeller, 0))]
		return done && labeller != "" && (earlier.Audit || !item.Audit || item.Relabel)
	})
}
