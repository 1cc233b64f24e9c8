package gate

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"ragauge.dev/ragauge/internal/metric"
)

const (
	baselineFormat = "ragauge.dev/baseline/v1"
	// maxBaselineBytes is room for a million cases.
	maxBaselineBytes = 512 << 20
	exportHint       = "write one with `ragauge baseline export`"
)

// baselineHeader is a baseline file's first line.
type baselineHeader struct {
	Format       string            `json:"format"`
	Run          string            `json:"run"`
	Attempt      string            `json:"attempt,omitempty"`
	Cases        int               `json:"cases"`
	Metrics      []string          `json:"metrics"`
	Fingerprints map[string]string `json:"fingerprints,omitempty"`
}

// baselineCase is each further line. Scores and Pairs follow the header's metrics.
type baselineCase struct {
	ID       string `json:"id"`
	Category string `json:"category,omitempty"`
	Cluster  string `json:"cluster,omitempty"`
	Draft    bool   `json:"draft,omitempty"`
	// Cause tells a later run which of its causes are new.
	Cause metric.Cause `json:"cause,omitempty"`
	// Scores holds numbers, null for not applicable, "failed" and "unjudged".
	Scores []any `json:"scores"`
	// Pairs are hexadecimal; an empty one repeats the one before it.
	Pairs []string `json:"pairs"`
}

// WriteBaseline writes a baseline as JSON Lines with no text of any case. The cases are sorted, so that a new baseline makes a small diff.
func WriteBaseline(out io.Writer, baseline *Baseline) error {
	table := baseline.Scores
	positions := scoredRows(table)
	slices.SortFunc(positions, func(a, b int) int { return cmp.Compare(table.Rows[a].ID, table.Rows[b].ID) })

	buffered := bufio.NewWriter(out)
	encoder := json.NewEncoder(buffered)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(baselineHeader{
		Format: baselineFormat, Run: baseline.Run, Attempt: baseline.Attempt,
		Cases: len(positions), Metrics: table.Metrics, Fingerprints: table.Fingerprints,
	})
	for i := 0; err == nil && i < len(positions); i++ {
		err = encoder.Encode(caseOf(&table.Rows[positions[i]]))
	}
	if err = cmp.Or(err, buffered.Flush()); err != nil {
		return fmt.Errorf("write the baseline: %w", err)
	}
	return nil
}

func caseOf(row *metric.Row) baselineCase {
	line := baselineCase{
		ID: row.ID, Category: row.Category, Draft: row.Draft, Cause: row.Cause,
		Scores: make([]any, row.Scores.Len()), Pairs: make([]string, row.Scores.Len()),
	}
	if row.Cluster != row.ID {
		line.Cluster = row.Cluster
	}
	var pair uint32
	for i, score := range row.Scores.All() {
		switch score.State {
		case metric.Scored:
			line.Scores[i] = score.Value
		case metric.Failed:
			line.Scores[i] = "failed"
		case metric.Unjudged:
			line.Scores[i] = "unjudged"
		}
		if i == 0 || score.Pair != pair {
			pair, line.Pairs[i] = score.Pair, strconv.FormatUint(uint64(score.Pair), 16)
		}
	}
	return line
}

// ReadBaseline reads what WriteBaseline wrote.
func ReadBaseline(in io.Reader) (*Baseline, error) {
	// PowerShell's > writes UTF-16, with a byte order mark.
	limited := &io.LimitedReader{R: transform.NewReader(in, unicode.BOMOverride(transform.Nop)), N: maxBaselineBytes}
	decoder := json.NewDecoder(limited)
	var header baselineHeader
	if err := decoder.Decode(&header); err != nil || header.Format == "" {
		return nil, errors.New("not a baseline file; " + exportHint)
	}
	if header.Format != baselineFormat {
		return nil, fmt.Errorf("the baseline's format is %.60q, and this version reads %q; %s", header.Format, baselineFormat, exportHint)
	}
	table := &metric.Table{Metrics: header.Metrics, Fingerprints: header.Fingerprints}
	definitions := make([]metric.Definition, len(header.Metrics))
	for i, name := range header.Metrics {
		definitions[i] = metric.Describe(name)
	}
	for seen := map[string]bool{}; ; {
		var line baselineCase
		var row metric.Row
		err := decoder.Decode(&line)
		if limited.N == 0 {
			return nil, fmt.Errorf("the baseline is larger than %d MiB", maxBaselineBytes>>20)
		}
		if errors.Is(err, io.EOF) {
			break
		}
		if err == nil {
			row, err = line.row(definitions)
		}
		if err == nil && seen[row.ID] {
			err = fmt.Errorf("the id %.60q is repeated", row.ID)
		}
		if err != nil {
			return nil, fmt.Errorf("line %d of the baseline: %w; %s", len(table.Rows)+2, err, exportHint)
		}
		seen[row.ID], table.Rows = true, append(table.Rows, row)
	}
	if len(table.Rows) != header.Cases {
		return nil, fmt.Errorf("the baseline holds %s, and its first line says %d; %s", cases(len(table.Rows)), header.Cases, exportHint)
	}
	return &Baseline{Run: header.Run, Attempt: header.Attempt, Scores: table, FromFile: true}, nil
}

func (c baselineCase) row(definitions []metric.Definition) (metric.Row, error) {
	if c.ID == "" || len(c.Scores) != len(definitions) || len(c.Pairs) != len(definitions) {
		return metric.Row{}, fmt.Errorf("a case needs an id, %d scores and as many pairs", len(definitions))
	}
	scores := make([]metric.Score, len(c.Scores))
	var pair uint64
	for i, written := range c.Scores {
		if i == 0 || c.Pairs[i] != "" {
			var err error
			if pair, err = strconv.ParseUint(c.Pairs[i], 16, 32); err != nil {
				return metric.Row{}, fmt.Errorf("the pair %.20q is no hexadecimal number", c.Pairs[i])
			}
		}
		score := metric.Score{Pair: uint32(pair)}
		switch value, isNumber := written.(float64); {
		case isNumber && !exceeds(definitions[i].Min, value) && !exceeds(value, definitions[i].Max):
			score.State, score.Value = metric.Scored, value
		case written == "failed":
			score.State = metric.Failed
		case written == "unjudged":
			score.State = metric.Unjudged
		case written != nil:
			return metric.Row{}, fmt.Errorf("%.20s is no score of %s", fmt.Sprint(written), definitions[i].Name)
		}
		scores[i] = score
	}
	return metric.Row{ID: c.ID, Category: c.Category, Cluster: c.Cluster, Draft: c.Draft, Cause: c.Cause, Scores: metric.Pack(scores...)}, nil
}
