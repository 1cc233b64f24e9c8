package calibrate

import (
	"ragauge.dev/ragauge/internal/gate"
	"ragauge.dev/ragauge/internal/metric"
	"ragauge.dev/ragauge/internal/stats"
)

// minReactions is the fewest liked answers, and the fewest disliked ones, that say anything.
const minReactions = 5

// Tracking says how well one judged metric follows users' feedback.
type Tracking struct {
	Metric string `json:"metric"`
	// Liked and Disliked count the judged cases with each kind of feedback; a correction is a dislike.
	Liked    int `json:"liked"`
	Disliked int `json:"disliked"`
	// WhenLiked and WhenDisliked are the metric's means over them.
	WhenLiked    float64 `json:"whenLiked"`
	WhenDisliked float64 `json:"whenDisliked"`
	// AUC is the chance that a liked answer scores better than a disliked one: 0.5 is no link, 1 a perfect one.
	AUC stats.Figure `json:"auc"`
}

// Reading puts the AUC in words.
func (t Tracking) Reading() string {
	switch {
	case t.AUC.High < 0.5:
		return "runs against feedback"
	case t.AUC.Low <= 0.5:
		return "no clear link"
	case t.AUC.Value < 0.7:
		return "tracks feedback weakly"
	default:
		return "tracks feedback"
	}
}

// Feedback holds each judged metric against positive_feedback_rate, case by case. It reads no text, so it serves blind
// and expired runs too. A metric with under 5 liked or 5 disliked answers is left out.
func Feedback(table *metric.Table) []Tracking {
	feedback := table.Column("positive_feedback_rate")
	var list []Tracking
	for _, name := range judgedMetrics(table) {
		var liked, disliked []float64
		column := table.Column(name)
		for i := range table.Rows {
			score, judged := table.Rows[i].Value(column)
			switch reaction, reacted := table.Rows[i].Value(feedback); {
			case judged && reacted && reaction == 1:
				liked = append(liked, score)
			case judged && reacted:
				disliked = append(disliked, score)
			}
		}
		if min(len(liked), len(disliked)) < minReactions {
			continue
		}
		scale, high, low := gate.ScaleOf(name), liked, disliked
		if metric.Describe(name).LowerIsBetter {
			high, low = low, high
		}
		list = append(list, Tracking{
			Metric: name, Liked: len(liked), Disliked: len(disliked), AUC: stats.Separation(high, low),
			WhenLiked: scale.Round(meanOf(liked)), WhenDisliked: scale.Round(meanOf(disliked)),
		})
	}
	return list
}

func meanOf(values []float64) float64 {
	return stats.Of(stats.Sample{Values: values}, stats.Unit).Value()
}
