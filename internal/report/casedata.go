package report

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"fmt"
	"io"
	"slices"
	"sync"

	json "github.com/goccy/go-json"
	"github.com/klauspost/compress/gzip"

	"ragauge.dev/ragauge/internal/dataset"
	"ragauge.dev/ragauge/internal/judge"
	"ragauge.dev/ragauge/internal/metric"
	"ragauge.dev/ragauge/internal/result"
)

const (
	// chunkCases is how many cases the page unpacks to open one.
	chunkCases = 50
	// chunksAtOnce are encoded while the next cases are read.
	chunksAtOnce = 4
	// A page of up to plainCases stays plain text; a larger one would be too large to pass around.
	plainCases = 1000
	// ranksShown bounds a deep ranking; relevant results below it are still listed.
	ranksShown = 30
	// Past its plainCases worst cases, a page cuts the passages of a case that has over longPassages bytes of them
	// to openingColumns each. With passages of 1,000 words, 10,000 cases would otherwise make a page that no browser opens.
	longPassages, openingColumns = 8 << 10, 300
)

// caseRow is what the page needs to list, filter and sort a case.
type caseRow struct {
	ID       string       `json:"id"`
	Query    string       `json:"query"`
	Category string       `json:"category,omitempty"`
	Cause    metric.Cause `json:"cause,omitempty"`
	Failed   bool         `json:"failed,omitempty"`
	Unjudged bool         `json:"unjudged,omitempty"`
	Hidden   string       `json:"hidden,omitempty"`
	Badness  float32      `json:"badness"`
	// Shortened says that the page holds only the openings of its passages.
	Shortened bool `json:"shortened,omitempty"`
	// Scores follow the run's metrics: a number, "failed", or null where the metric does not apply.
	Scores []any `json:"scores"`
}

// caseDetail is what a run adds to a case.
type caseDetail struct {
	Ranking []rankedPassage `json:"ranking,omitempty"`
	// Results counts the whole ranking.
	Results int             `json:"results"`
	Missed  []string        `json:"missed,omitempty"`
	Judge   *judge.Findings `json:"judge,omitempty"`
	Error   string          `json:"error,omitempty"`
}

// rankedPassage has no text of its own: the case's contexts hold it.
type rankedPassage struct {
	metric.Ranked
	Rank int `json:"rank"`
}

// caseWriter streams cases into a page as data for templates/cases.js. Markup for each would cost the writer
// and the browser many times more, for cases that nobody opens.
type caseWriter struct {
	report *Report
	out    io.Writer
	// badness and amongWorst follow the report's rows, of which next is the one to come.
	badness    []float32
	amongWorst []bool
	next       int
	chunk      []pageCase
	// encoding holds the chunks on their way, oldest first.
	encoding []chan encodedChunk
}

type encodedChunk struct {
	markup []byte
	err    error
}

// pageCase is a case with what the whole table says of it.
type pageCase struct {
	*result.Case
	badness              float32
	amongWorst, unjudged bool
}

func (r *Report) newCaseWriter(out io.Writer) *caseWriter {
	rows, badness := r.scores.Rows, metric.Badness(r.scores)
	w := &caseWriter{report: r, out: out, badness: make([]float32, len(rows)), amongWorst: make([]bool, len(rows))}
	order := make([]int, len(rows))
	for i, row := range rows {
		order[i], w.badness[i] = i, float32(badness(row))
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Or(cmp.Compare(w.badness[b], w.badness[a]), a-b) })
	for _, i := range order[:min(len(order), plainCases)] {
		w.amongWorst[i] = true
	}
	return w
}

func (w *caseWriter) add(c *result.Case) error {
	entry := pageCase{Case: c}
	// A run that is going on has new cases by now.
	if rows := w.report.scores.Rows; w.next < len(rows) && rows[w.next].ID == c.Case.ID {
		entry.badness, entry.amongWorst, entry.unjudged = w.badness[w.next], w.amongWorst[w.next], rows[w.next].Unjudged()
		w.next++
	}
	if w.chunk = append(w.chunk, entry); len(w.chunk) < chunkCases {
		return nil
	}
	return w.send(chunksAtOnce)
}

// close writes what is left.
func (w *caseWriter) close() error { return w.send(0) }

// send starts to encode the cases added so far, and writes chunks until only so many are on their way.
func (w *caseWriter) send(leave int) error {
	if chunk := w.chunk; len(chunk) > 0 {
		done := make(chan encodedChunk, 1)
		w.chunk, w.encoding = nil, append(w.encoding, done)
		go func() {
			markup, err := w.encode(chunk)
			done <- encodedChunk{markup, err}
		}()
	}
	for ; len(w.encoding) > leave; w.encoding = w.encoding[1:] {
		oldest := <-w.encoding[0]
		if oldest.err != nil {
			return oldest.err
		}
		if _, err := w.out.Write(oldest.markup); err != nil {
			return err
		}
	}
	return nil
}

// workspace is reused from chunk to chunk, since a compressor is costly to make.
type workspace struct {
	details, packed bytes.Buffer
	packer          *gzip.Writer
}

var workspaces = sync.Pool{New: func() any {
	packer, _ := gzip.NewWriterLevel(nil, gzip.BestSpeed) // fails only for an unknown level
	return &workspace{packer: packer}
}}

// encode makes a chunk's two script elements. No "<" gets into either, so no text can end one.
func (w *caseWriter) encode(chunk []pageCase) ([]byte, error) {
	space := workspaces.Get().(*workspace)
	defer workspaces.Put(space)
	space.details.Reset()
	rows, encoder := make([]caseRow, len(chunk)), json.NewEncoder(&space.details)
	for i, entry := range chunk {
		// The detail comes first, since quotes are matched against the whole passages.
		c, detail := entry.Case, w.detail(entry.Case)
		rows[i] = w.row(c)
		rows[i].Unjudged = entry.unjudged
		rows[i].Badness, rows[i].Shortened = entry.badness, !entry.amongWorst && shortenPassages(c.Case.Contexts)
		line, err := datasetLine(c)
		if err != nil {
			return nil, err
		}
		space.details.Write(line)
		space.details.WriteByte('\n')
		if err := encoder.Encode(detail); err != nil {
			return nil, err
		}
	}
	listed, err := json.Marshal(rows)
	if err != nil {
		return nil, err
	}
	markup := fmt.Appendf(nil, "<script class=\"rows\" type=\"application/json\">%s</script>\n<script type=\"text/plain\"", listed)
	if len(w.badness) <= plainCases {
		return fmt.Appendf(markup, ">%s</script>\n", bytes.ReplaceAll(space.details.Bytes(), []byte("<"), []byte(`\u003c`))), nil
	}
	space.packed.Reset()
	space.packer.Reset(&space.packed)
	_, _ = space.packer.Write(space.details.Bytes()) // Close returns its error
	err = space.packer.Close()
	markup = base64.StdEncoding.AppendEncode(append(markup, " data-gzip>"...), space.packed.Bytes())
	return append(markup, "</script>\n"...), err
}

// shortenPassages cuts long passages in place, and reports whether it did.
func shortenPassages(passages []dataset.Passage) bool {
	size := 0
	for _, passage := range passages {
		size += len(passage.Text)
	}
	if size <= longPassages {
		return false
	}
	cut := false
	for i, passage := range passages {
		passages[i].Text = shorten(passage.Text, openingColumns)
		cut = cut || passages[i].Text != passage.Text
	}
	return cut
}

func (w *caseWriter) row(c *result.Case) caseRow {
	table := w.report.scores
	row := caseRow{
		ID: c.Case.ID, Query: shorten(c.Case.Query, quoteWidth), Category: c.Case.Category, Cause: caseCause(c),
		Failed: len(c.Failed) > 0, Hidden: c.Hidden, Scores: make([]any, len(table.Metrics)),
	}
	for i, name := range table.Metrics {
		if value, ok := c.Scores[name]; ok {
			row.Scores[i] = float32(value)
		} else if slices.Contains(c.Failed, name) {
			row.Scores[i] = "failed"
		}
	}
	return row
}

func (w *caseWriter) detail(c *result.Case) *caseDetail {
	scoring := w.report.run.Spec.Scoring
	ranking := metric.Ranking(&c.Case, scoring)
	detail := &caseDetail{Results: len(ranking), Judge: c.Judge, Error: c.Error}
	found := map[string]bool{}
	for i, ranked := range ranking {
		if ranked.Relevant {
			found[ranked.ID], found[ranked.Doc] = true, true
		}
		if i < ranksShown || ranked.Relevant || ranked.Reached {
			ranked.Text = ""
			detail.Ranking = append(detail.Ranking, rankedPassage{ranked, i + 1})
		}
	}
	if c.Case.RetrievedIDs == nil && !slices.ContainsFunc(ranking, func(r metric.Ranked) bool { return r.ID != "" }) {
		return detail
	}
	for id, grade := range c.Case.Relevance {
		if grade >= max(scoring.RelevanceLevel, 1) && !found[id] && c.Case.DeepRanks[id] == 0 {
			detail.Missed = append(detail.Missed, id)
		}
	}
	slices.Sort(detail.Missed)
	return detail
}
