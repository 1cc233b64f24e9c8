package calibrate

import (
	"maps"
	"slices"

	"ragauge.dev/ragauge/internal/gate"
	"ragauge.dev/ragauge/internal/stats"
)

const (
	// minInCategory is the fewest labelled answers on which a category's bias is shown.
	minInCategory = 5
	// nearlyAll is the share of a run's scored cases that, once labelled, is as good as a random sample.
	nearlyAll = 0.99
)

// Bias is how far the judge's scores lie above people's on the same answers.
type Bias struct {
	// Category is empty for all answers.
	Category   string       `json:"category,omitempty"`
	Answers    int          `json:"answers"`
	Judge      float64      `json:"judge"`
	People     float64      `json:"people"`
	Difference stats.Figure `json:"difference"`
}

// Correction is what people would have given the whole run.
type Correction struct {
	// Reported is the metric as the run reports it.
	Reported float64 `json:"reported"`
	// Verdicts says that people gave only yes or no. Judge and Corrected are then shares of answers with a yes;
	// otherwise Judge is Reported.
	Verdicts  bool         `json:"verdicts"`
	Judge     float64      `json:"judge"`
	Corrected stats.Figure `json:"corrected"`
	// Labelled counts the randomly drawn answers that it rests on, of Cases.
	Labelled int `json:"labelled"`
	Cases    int `json:"cases"`
}

// bias leaves out the answers picked for being doubtful, unless there are no others.
func (s study) bias(answers []*labelled) []Bias {
	convert, _ := s.view(answers)
	if fair := slices.DeleteFunc(slices.Clone(answers), func(item *labelled) bool { return item.origin() == FromPicked }); len(fair) > 0 {
		answers = fair
	}
	groups := map[string][]*labelled{}
	for _, item := range answers {
		if category := s.table.Rows[item.row].Category; category != "" {
			groups[category] = append(groups[category], item)
		}
	}
	maps.DeleteFunc(groups, func(_ string, items []*labelled) bool { return len(items) < minInCategory })
	groups[""] = answers

	scale := gate.ScaleOf(s.name)
	var list []Bias
	for _, category := range slices.Sorted(maps.Keys(groups)) {
		var people, judge stats.Sample
		for _, item := range groups[category] {
			people.Add(meanOf(item.votes()), s.clusterOf(item.row))
			judge.Add(convert(item.score), s.clusterOf(item.row))
		}
		list = append(list, Bias{
			Category: category, Answers: len(people.Values), Difference: stats.FigureOf(stats.Paired(people, judge, scale)),
			Judge: scale.Round(meanOf(judge.Values)), People: scale.Round(meanOf(people.Values)),
		})
	}
	return list
}

func (s study) correct(answers []*labelled, assumeRandom bool) *Correction {
	convert, verdicts := s.view(answers)
	var raw []float64
	var scores stats.Sample
	column := s.table.Column(s.name)
	for i := range s.table.Rows {
		if score, ok := s.table.Rows[i].Value(column); ok {
			raw = append(raw, score)
			scores.Add(convert(score), s.clusterOf(i))
		}
	}
	inDataset := len(slices.DeleteFunc(slices.Clone(answers), func(item *labelled) bool { return !item.inDataset() }))
	trustDataset := assumeRandom || float64(inDataset) >= nearlyAll*float64(len(raw))
	var truth, guesses []float64
	for _, item := range answers {
		if item.origin() == FromAudit || trustDataset && item.inDataset() {
			truth, guesses = append(truth, meanOf(item.votes())), append(guesses, convert(item.score))
		}
	}
	if len(truth) < minLabels {
		fix := "label the random sample of `ragauge review`"
		if !trustDataset && inDataset >= minLabels {
			fix = "pass --assume-random if the dataset's labelled cases were drawn at random, or " + fix
		}
		s.note("no corrected value, since that needs %d labelled answers drawn at random and there are %d; %s", minLabels, len(truth), fix)
		return nil
	}
	scale := gate.ScaleOf(s.name)
	return &Correction{
		Reported: scale.Round(meanOf(raw)), Verdicts: verdicts, Judge: scale.Round(meanOf(scores.Values)),
		Corrected: stats.Correct(scores, truth, guesses, scale), Labelled: len(truth), Cases: len(raw),
	}
}
