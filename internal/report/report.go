// Package report explains a run, or several side by side: what broke, in which layer, and on which questions.
// It reads only through result.Archive, so hidden cases stay hidden in every format.
package report

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"ragauge.dev/ragauge/api/v1alpha1"
	"ragauge.dev/ragauge/internal/blame"
	"ragauge.dev/ragauge/internal/calibrate"
	"ragauge.dev/ragauge/internal/metric"
	"ragauge.dev/ragauge/internal/report/page"
	"ragauge.dev/ragauge/internal/result"
)

// Options shape a report. The zero value is the usual one.
type Options struct {
	// ModelCutoff, when set, compares the cases created up to that time with the newer ones.
	ModelCutoff time.Time
	// Full makes the text format read every case, as the Markdown, JSON and HTML formats do.
	Full bool
	// Unblinded is how many cases Archive.Unblind was asked to reveal. The report lists them as its worst.
	Unblinded int
	// Links lead from a served page to its neighbours.
	Links []page.Link
}

// Report is a run with what explains it. Its JSON form is the run's result with more fields.
type Report struct {
	v1alpha1.RunResult

	// Fault is absent when no case is bad.
	Fault *blame.Fault `json:"fault,omitempty"`
	// BadCases counts the cases that have a cause or could not be scored.
	BadCases int `json:"badCases"`
	// UnjudgedCases lie outside the judged sample, where only a fault of the search or an error shows.
	UnjudgedCases int `json:"unjudgedCases,omitempty"`
	// Causes are ordered from the most common.
	Causes []blame.Share `json:"causes,omitempty"`
	// Categories are those with the most bad cases; MoreCategories counts the rest.
	Categories     []Category `json:"categories,omitempty"`
	MoreCategories int        `json:"moreCategories,omitempty"`
	Worst          []Example  `json:"worst,omitempty"`
	// Feedback says how each judged score tracks users' feedback.
	Feedback    []calibrate.Tracking `json:"feedback,omitempty"`
	Calibration *result.Calibration  `json:"calibration,omitempty"`
	// Study is nil until a format that needs it has read every case.
	*Study

	archive result.Archive
	options Options
	run     result.Run
	scores  *metric.Table
	// baseline is the run that this one was compared with, if the store holds it.
	baseline *result.Run
}

// Build reads a run's record and scores, and the text of its few worst cases.
func Build(ctx context.Context, archive result.Archive, run string, options Options) (*Report, error) {
	record, scores, err := readRun(ctx, archive, run)
	if err != nil {
		return nil, err
	}
	r := &Report{RunResult: record.Result, archive: archive, options: options, run: record, scores: scores}
	before, err := r.readBaseline(ctx)
	if err = cmp.Or(err, r.readCalibration(ctx)); err != nil {
		return nil, err
	}
	findings := blame.Assign(r.Rules, scores, before)
	r.Causes, r.BadCases, r.UnjudgedCases = findings.Causes, findings.BadCases, findings.Unjudged
	switch top := r.TopCause; {
	case r.Phase == v1alpha1.PhaseError: // it is the set-up that needs a look, and the message says where
	case top != nil && before == nil && r.Provenance.Baseline != "": // only the run itself had the baseline's file at hand
		r.Fault = &blame.Fault{Layer: top.Layer, Cause: metric.Cause(top.Cause), Evidence: top.Evidence}
	default:
		r.Fault = findings.Fault
	}
	r.Categories, r.MoreCategories = categories(scores)
	r.Feedback = calibrate.Feedback(scores)
	r.Worst, err = r.readWorst(ctx)
	return r, err
}

// readRun pins a name to one attempt, so that a run started meanwhile cannot mix into the result.
func readRun(ctx context.Context, archive result.Archive, name string) (result.Run, *metric.Table, error) {
	run, err := archive.Run(ctx, name)
	if err != nil {
		return run, nil, err
	}
	scores, err := archive.Scores(ctx, run.Attempt)
	return run, scores, err
}

// readBaseline returns the baseline's scores, or nil.
func (r *Report) readBaseline(ctx context.Context) (*metric.Table, error) {
	attempt := r.run.BaselineAttempt
	if attempt == "" || attempt == r.run.Attempt {
		return nil, nil
	}
	run, scores, err := readRun(ctx, r.archive, attempt)
	switch {
	case errors.Is(err, result.ErrNotFound):
		return nil, nil
	case err != nil:
		return nil, fmt.Errorf("read the baseline: %w", err)
	}
	r.baseline = &run
	return scores, nil
}

func (r *Report) readCalibration(ctx context.Context) error {
	if r.run.Spec.Judge == nil {
		return nil
	}
	switch calibration, err := r.archive.Calibration(ctx, r.run.Attempt); {
	case err == nil:
		r.Calibration = &calibration
	case !errors.Is(err, result.ErrNotFound):
		return fmt.Errorf("read the judge's calibration: %w", err)
	}
	return nil
}

// Write renders the report. Only the text format takes colour.
func (r *Report) Write(ctx context.Context, w io.Writer, format Format, color bool) error {
	if r.needsStudy(format) {
		if err := r.study(ctx, nil); err != nil {
			return err
		}
	}
	return buffered(w, func(out *bufio.Writer) error {
		switch format {
		case FormatText:
			r.print(&terminal{out: out, color: color})
			return nil
		case FormatMarkdown:
			r.print(&markdown{out: out})
			return nil
		case FormatJSON:
			return WriteJSON(out, r)
		case FormatJSONLines, FormatCSV:
			return WriteCases(ctx, out, r.archive, r.run.Attempt, format)
		case FormatJUnit:
			return r.writeJUnit(out)
		case FormatHTML:
			return r.writeHTML(ctx, out)
		}
		return fmt.Errorf("a report has no format %q", format)
	})
}

func (r *Report) needsStudy(format Format) bool {
	asked := r.options.Full || !r.options.ModelCutoff.IsZero()
	return r.Study == nil && (format == FormatMarkdown || format == FormatJSON || format == FormatText && asked)
}

// buffered lets renderers ignore write errors: a bufio.Writer keeps the first one for Flush.
func buffered(w io.Writer, write func(*bufio.Writer) error) error {
	out := bufio.NewWriterSize(w, 64<<10)
	if err := write(out); err != nil {
		return err
	}
	return out.Flush()
}
