package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"ragauge.dev/ragauge/api/v1alpha1"
	"ragauge.dev/ragauge/internal/blame"
	"ragauge.dev/ragauge/internal/result"
)

// print lays the report out for a terminal or as Markdown.
func (r *Report) print(p printer) {
	var fault fact
	if r.Fault != nil {
		fault = fact{r.faultLabel(), faultSentence(r.Fault)}
	}
	printResult(p, r.RunResult, fault, r.baselineName())
	if r.BadCases > 0 {
		p.heading(fmt.Sprintf("Bad cases: %d of %d", r.BadCases, len(r.scores.Rows)) + r.UnjudgedNote())
		p.table(r.causesTable())
	}
	if len(r.Worst) > 0 {
		p.heading("Worst cases")
		p.list(r.worstItems())
	}
	if len(r.Feedback) > 0 {
		p.heading(feedbackHeading)
		p.table(r.feedbackTable())
	}
	if judge := r.judgeFacts(); len(judge) > 0 {
		p.heading("The judge")
		p.facts(judge)
	}
	if r.Study != nil {
		r.printStudy(p)
	}
}

const (
	feedbackHeading = "How the judge's scores track users' feedback"
	agesHeading     = "Older against newer cases"
)

func (r *Report) printStudy(p printer) {
	if len(r.Groups) > 0 {
		p.heading("Largest groups of bad cases")
		items := make([]item, len(r.Groups))
		for i, group := range r.Groups {
			items[i].text = count(group.Cases, "case") + ": " + group.title()
			for _, query := range group.Examples {
				items[i].quotes = append(items[i].quotes, fact{Value: query})
			}
		}
		p.list(items)
	}
	if len(r.Categories) > 0 {
		p.heading(r.categoriesHeading())
		p.table(r.categoriesTable())
	}
	if r.Ages != nil {
		p.heading(agesHeading)
		p.paragraph(r.Ages.reading())
		if len(r.Ages.Metrics) > 0 {
			p.table(r.Ages.table())
		}
	}
	p.heading("Release checklist")
	items := make([]item, len(r.Checklist))
	for i, check := range r.Checklist {
		items[i] = item{standing: string(check.State), text: joinFilled(": ", check.Name, check.Detail)}
	}
	p.list(items)
	p.heading("Provenance")
	p.facts(r.provenance())
}

// baselineName tells a stored baseline from the other attempts of its name, as all the nights of a local series have one.
func (r *Report) baselineName() string {
	if r.baseline == nil {
		return r.Provenance.Baseline
	}
	var started string
	if at := r.baseline.Result.Provenance.RunAt; at != nil {
		started = " of " + Moment(at.Time)
	}
	return r.baseline.Name + ", attempt " + r.baseline.Attempt + started
}

// faultLabel blames a layer only for a run that failed.
func (r *Report) faultLabel() string {
	if r.Verdict == v1alpha1.VerdictFailed {
		return "Layer at fault"
	}
	return "Layer to watch"
}

func (r *Report) causesTable() table {
	t := table{Head: []string{"Cause", "Layer", "Cases", "Of all"}, Words: 2}
	for i, cause := range r.Causes {
		row := []string{string(cause.Cause), cmp.Or(cause.Layer, absent), strconv.Itoa(cause.Cases), share(cause.Cases, len(r.scores.Rows))}
		if cause.Change != nil {
			row = append(row, growth(*cause.Change))
			if i == 0 {
				t.Head = append(t.Head, "Since baseline")
			}
		}
		t.add(row...)
	}
	return t
}

func (r *Report) worstItems() []item {
	items := make([]item, len(r.Worst))
	for i, worst := range r.Worst {
		items[i] = item{
			text:   worst.ID + prefixed(" in ", worst.Category) + prefixed(": ", string(worst.Cause)) + prefixed("; ", hiddenWords(worst.Hidden)),
			quotes: filled(fact{"", worst.Query}, fact{"error", worst.Error}),
		}
	}
	return items
}

func hiddenWords(hidden string) string {
	switch hidden {
	case "":
		return ""
	case result.HiddenExpired:
		return "its text has expired"
	}
	return "its text is hidden, because the set is blind"
}

func (g Group) title() string {
	title := string(g.Cause) + prefixed(" in ", g.Category)
	if len(g.Wording) > 0 {
		title += `, asking about "` + strings.Join(g.Wording, `", "`) + `"`
	}
	return title
}

func (r *Report) categoriesHeading() string {
	if r.MoreCategories > 0 {
		return fmt.Sprintf("Categories: the %d with the most bad cases, of %d", len(r.Categories), len(r.Categories)+r.MoreCategories)
	}
	return "Categories"
}

func (r *Report) categoriesTable() table {
	names := r.keyMetrics()
	t := table{Head: append([]string{"Category", "Top cause", "Cases", "Bad"}, names...), Words: 2}
	for _, category := range r.Categories {
		row := []string{cmp.Or(category.Name, "(none)"), absent, strconv.Itoa(category.Cases), strconv.Itoa(category.BadCases)}
		if category.TopCause != nil {
			row[1] = category.TopCause.Cause
		}
		for _, name := range names {
			row = append(row, optional(name, Find(category.Metrics, name).Value))
		}
		t.add(row...)
	}
	return t
}

func (r *Report) feedbackTable() table {
	t := table{Head: []string{"Metric", "Reading", "When liked (cases)", "When disliked (cases)", "AUC", "95% interval"}, Words: 2}
	for _, fit := range r.Feedback {
		t.add(fit.Metric, fit.Reading(), over(fit.Metric, fit.WhenLiked, fit.Liked), over(fit.Metric, fit.WhenDisliked, fit.Disliked),
			fmt.Sprintf("%.2f", fit.AUC.Value), fmt.Sprintf("%.2f to %.2f", fit.AUC.Low, fit.AUC.High))
	}
	return t
}

func over(name string, value float64, cases int) string {
	return fmt.Sprintf("%s (%d)", Number(name, value), cases)
}

// judgeFacts say how far the judge's word can be taken, and what it found.
func (r *Report) judgeFacts() []fact {
	if r.run.Spec.Judge == nil {
		return nil
	}
	facts := []fact{{"Last calibrated", r.calibrationLine()}}
	if r.Study != nil && r.Hallucinations != nil {
		h := r.Hallucinations
		facts = append(facts, fact{"Hallucinations", fmt.Sprintf("%d of %s: %d cited, %d uncited",
			h.Cited+h.Uncited, count(h.Claims, "factual claim"), h.Cited, h.Uncited)})
	}
	return facts
}

func (r *Report) calibrationLine() string {
	c := r.Calibration
	if c == nil {
		return "never; label some cases with ragauge review, then run ragauge calibrate"
	}
	var agreement []string
	for _, name := range slices.Sorted(maps.Keys(c.Agreement)) {
		agreement = append(agreement, fmt.Sprintf("%.2f on %s", c.Agreement[name], name))
	}
	return fmt.Sprintf("%s, on %s of run %s", c.Time.UTC().Format(time.DateOnly), count(c.Labels, "label"), c.Run) +
		prefixed("; agreement ", strings.Join(agreement, ", "))
}

func (r *Report) provenance() []fact {
	from, scoring := r.Provenance, r.run.Spec.Scoring
	var info, started, took, queryID string
	if from.TargetInfo != nil {
		info = string(from.TargetInfo.Raw)
	}
	if from.RunAt != nil {
		started = Moment(from.RunAt.Time)
		if from.EndedAt != nil {
			took = from.EndedAt.Sub(from.RunAt.Time).Round(time.Second).String()
		}
	}
	if scoring.DropQueryID {
		queryID = "a result with the case's own id is dropped"
	}
	return filled(
		fact{"Attempt", r.run.Attempt},
		fact{"Started", joinFilled(", took ", started, took)},
		fact{"Dataset", joinFilled(", ", r.run.Dataset.Name, string(r.run.Dataset.Tier), prefixed("digest ", shortDigest(r.run.Dataset.Digest)))},
		fact{"Revision", joinFilled(", ", from.Revision, revisionWords(from))},
		fact{"System", info},
		fact{"Gate", r.run.Gate},
		fact{"Schedule", r.run.Series},
		fact{"Judge", from.JudgeModel},
		fact{"Scoring", joinFilled("; ", fmt.Sprintf("relevant from grade %d; hallucination tolerance %d",
			max(scoring.RelevanceLevel, 1), scoring.HallucinationTolerance), queryID)},
		fact{"Ragauge", from.EvaluatorVersion},
	)
}

func revisionWords(from v1alpha1.Provenance) string {
	if from.RevisionCheck == "" || from.RevisionCheck == "Unverified" {
		return strings.ToLower(from.RevisionCheck)
	}
	return "verified by " + strings.ToLower(from.RevisionCheck)
}

func faultSentence(f *blame.Fault) string {
	return f.Layer + prefixed(", ", string(f.Cause)) + ". " + f.Evidence
}

// UnjudgedNote follows the count of bad cases.
func (r *Report) UnjudgedNote() string {
	if r.UnjudgedCases == 0 {
		return ""
	}
	return fmt.Sprintf(", with %d not judged", r.UnjudgedCases)
}
