// Package demosearch is a small RAG system for the demo and the tests: BM25, and cited answers made of the passages' own sentences.
// It can be made worse on purpose, and gives the same reply to the same request. It is no part of the product.
package demosearch

import (
	"bytes"
	"cmp"
	_ "embed"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
)

// BM25's usual parameters.
const (
	k1 = 1.2
	b  = 0.75
)

//go:embed corpus.jsonl
var sampleCorpus []byte

// Document is one line of a corpus in BEIR's layout.
type Document struct {
	ID    string `json:"_id"`
	Title string `json:"title"`
	Text  string `json:"text"`
}

// SampleCorpus is the help centre of Quillfern, an invented invoicing product.
func SampleCorpus() []Document {
	documents, err := ReadCorpus(bytes.NewReader(sampleCorpus))
	if err != nil {
		panic(err)
	}
	return documents
}

// ReadCorpus reads one JSON object a line, each with _id, text and an optional title.
func ReadCorpus(file io.Reader) ([]Document, error) {
	var documents []Document
	for decoder := json.NewDecoder(file); decoder.More(); {
		var document Document
		if err := decoder.Decode(&document); err != nil {
			return nil, fmt.Errorf("document %d: %w", len(documents)+1, err)
		}
		if document.ID == "" {
			return nil, fmt.Errorf("document %d has no _id", len(documents)+1)
		}
		documents = append(documents, document)
	}
	if len(documents) == 0 {
		return nil, fmt.Errorf(`the corpus is empty; write one {"_id": …, "text": …} a line`)
	}
	return documents, nil
}

// Source is a passage that a search found.
type Source struct {
	ID    string  `json:"id"`
	Doc   string  `json:"doc"`
	Text  string  `json:"text"`
	Score float64 `json:"score"`
}

type posting struct{ chunk, count int }

type index struct {
	chunks     []Source
	lengths    []int
	meanLength float64
	postings   map[string][]posting
}

// newIndex cuts documents into chunks named DOC#1, DOC#2 and so on. With 0 words a chunk, each stays whole and keeps its id.
func newIndex(documents []Document, chunkWords int) *index {
	x := &index{postings: map[string][]posting{}}
	for _, document := range documents {
		if chunkWords == 0 {
			x.add(document.ID, document, document.Text)
			continue
		}
		for i, text := range chunks(document.Text, chunkWords) {
			x.add(document.ID+"#"+strconv.Itoa(i+1), document, text)
		}
	}
	x.meanLength /= float64(len(x.chunks))
	return x
}

// chunks ends each chunk at the first sentence end after so many words.
func chunks(text string, words int) []string {
	var all, current []string
	count := 0
	for _, sentence := range sentences(text) {
		current, count = append(current, sentence), count+countWords(sentence)
		if count >= words {
			all, current, count = append(all, strings.Join(current, " ")), nil, 0
		}
	}
	if current != nil {
		all = append(all, strings.Join(current, " "))
	}
	return all
}

func (x *index) add(id string, document Document, text string) {
	words := terms(document.Title + " " + text)
	counts := map[string]int{}
	for _, term := range words {
		counts[term]++
	}
	for term, count := range counts {
		x.postings[term] = append(x.postings[term], posting{len(x.chunks), count})
	}
	x.chunks, x.lengths = append(x.chunks, Source{ID: id, Doc: document.ID, Text: text}), append(x.lengths, len(words))
	x.meanLength += float64(len(words))
}

func (x *index) idf(term string) float64 {
	holding := float64(len(x.postings[term]))
	return math.Log(1 + (float64(len(x.chunks))-holding+0.5)/(holding+0.5))
}

// search returns the best chunks of the documents that are kept.
func (x *index) search(question []string, count int, keep func(doc string) bool) []Source {
	scores := map[int]float64{}
	for _, term := range question {
		idf := x.idf(term)
		for _, p := range x.postings[term] {
			tf := float64(p.count)
			scores[p.chunk] += idf * tf * (k1 + 1) / (tf + k1*(1-b+b*float64(x.lengths[p.chunk])/x.meanLength))
		}
	}
	found := []Source{}
	for chunk, score := range scores {
		if source := x.chunks[chunk]; keep(source.Doc) {
			source.Score = math.Round(score*1e4) / 1e4
			found = append(found, source)
		}
	}
	slices.SortFunc(found, func(a, b Source) int { return cmp.Or(cmp.Compare(b.Score, a.Score), strings.Compare(a.ID, b.ID)) })
	return found[:min(count, len(found))]
}
