package dataset

import (
	"bytes"
	"cmp"
	"io"
	"os"
	"slices"
	"time"

	"ragauge.dev/ragauge/api/v1alpha1"
	"ragauge.dev/ragauge/internal/dataset/text"
)

// File is a named stream of bytes. Open may be called more than once.
type File struct {
	Name string
	Open func() (io.ReadCloser, error)
}

// FileAt is the file at a path.
func FileAt(path string) File {
	return File{Name: path, Open: func() (io.ReadCloser, error) { return os.Open(path) }}
}

// FileOf is a file held in memory.
func FileOf(name string, data []byte) File {
	return File{Name: name, Open: func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(data)), nil }}
}

// read opens the file as text for the length of one call.
func (f File) read(encoding string, use func(*text.Reader) error) error {
	stream, err := f.Open()
	if err != nil {
		return err
	}
	defer stream.Close()
	reader, err := text.NewReader(stream, encoding)
	if err != nil {
		return err
	}
	return use(reader)
}

// Input says which files make up a dataset and how to read them.
type Input struct {
	// Cases are read in order, as one set.
	Cases                  []File
	Qrels, Ranking, Corpus *File
	// Predictions holds what the system did, a record for each case in the cases' order.
	Predictions *File
	// Columns maps a field to the file's own column, or to a nested key such as metadata.domain. An empty name leaves the field out.
	Columns         map[string]string
	Sheet, Encoding string
	// ListSeparator splits a list that is written as one text.
	ListSeparator string
	Redact        *v1alpha1.Redaction
	// Against are other sets. A question that one of them also asks gets a warning.
	Against []File
	// Examples is how many cases a warning names; 5 by default.
	Examples int
}

// Inherit fills in what the input leaves open from an EvalDataset's. Its own settings win, and its redaction only adds.
func (in *Input) Inherit(from Input) {
	if len(in.Cases) == 0 {
		in.Cases = from.Cases
	}
	in.Qrels, in.Ranking = cmp.Or(in.Qrels, from.Qrels), cmp.Or(in.Ranking, from.Ranking)
	in.Corpus, in.Predictions = cmp.Or(in.Corpus, from.Corpus), cmp.Or(in.Predictions, from.Predictions)
	in.Sheet, in.Encoding, in.ListSeparator = cmp.Or(in.Sheet, from.Sheet), cmp.Or(in.Encoding, from.Encoding), cmp.Or(in.ListSeparator, from.ListSeparator)
	columns := map[string]string{}
	for _, layer := range []map[string]string{from.Columns, in.Columns} {
		for field, column := range layer {
			columns[canonicalField(field)] = column
		}
	}
	if in.Columns = columns; in.Redact != nil && from.Redact != nil {
		in.Redact = &v1alpha1.Redaction{Builtin: union(from.Redact.Builtin, in.Redact.Builtin), Patterns: union(from.Redact.Patterns, in.Redact.Patterns)}
	}
	in.Redact = cmp.Or(in.Redact, from.Redact)
}

func union(first, more []string) []string {
	return slices.Concat(first, slices.DeleteFunc(slices.Clone(more), func(item string) bool { return slices.Contains(first, item) }))
}

// SettingsOf returns how an EvalDataset's files are read, without the files.
func SettingsOf(spec *v1alpha1.EvalDatasetSpec) Input {
	return Input{Columns: spec.Columns, Sheet: spec.Sheet, Encoding: spec.Encoding, ListSeparator: spec.ListSeparator, Redact: spec.Redact}
}

// Summary describes a dataset without its text.
type Summary struct {
	// Digest is the SHA-256 of the cases as JSON Lines, so it does not depend on the file's format.
	Digest string `json:"digest"`
	Cases  int    `json:"cases"`
	// Drafts counts the model-labelled cases that no person has confirmed.
	Drafts int `json:"drafts,omitempty"`
	// Shape names the tool whose layout the file has, if any.
	Shape string `json:"shape,omitempty"`
	// Columns says which column each field was read from.
	Columns map[string]string `json:"columns,omitempty"`
	// Unknown lists the columns that are kept without being read.
	Unknown []string `json:"unknownColumns,omitempty"`
	// Newest is the latest created_at.
	Newest     time.Time      `json:"newest,omitzero"`
	Grades     map[string]int `json:"grades,omitempty"`
	Categories map[string]int `json:"categories,omitempty"`
	Kinds      map[string]int `json:"kinds,omitempty"`
	Warnings   []string       `json:"warnings,omitempty"`
	// Errorless says that no case records an error. A stored summary that does not say so is not taken to.
	Errorless bool `json:"errorless,omitempty"`
	// Fields is the union over all cases.
	Fields Fields              `json:"fields"`
	Redact *v1alpha1.Redaction `json:"redact,omitempty"`
}
