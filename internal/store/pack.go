package store

import (
	"bytes"
	"crypto/sha256"
	"database/sql"
	"errors"
	"sync"

	json "github.com/goccy/go-json"
	"github.com/klauspost/compress/zstd"

	"ragauge.dev/ragauge/internal/dataset"
	"ragauge.dev/ragauge/internal/judge"
)

// Texts travel between store and workers packed, so the coordinator never has to parse one.

const (
	maxUnpacked = 256 << 20
	// Below this size, building entropy tables costs much and saves little.
	shortText = 1 << 10
)

var (
	encoder, shortEncoder = newEncoder(false), newEncoder(true)
	decoder               = sync.OnceValue(func() *zstd.Decoder {
		return must(zstd.NewReader(nil, zstd.WithDecoderConcurrency(2), zstd.WithDecoderMaxMemory(maxUnpacked)))
	})
)

func newEncoder(noEntropy bool) func() *zstd.Encoder {
	return sync.OnceValue(func() *zstd.Encoder {
		return must(zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(2),
			zstd.WithWindowSize(128<<10), zstd.WithLowerEncoderMem(true), zstd.WithNoEntropyCompression(noEntropy)))
	})
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err) // the options are constants
	}
	return value
}

func pack(text []byte) []byte {
	if len(text) < shortText {
		return shortEncoder().EncodeAll(text, make([]byte, 0, len(text)+32))
	}
	return encoder().EncodeAll(text, make([]byte, 0, len(text)/2+64))
}

func unpack(packed []byte) ([]byte, error) { return decoder().DecodeAll(packed, nil) }

// UnpackCase reads a stored case.
func UnpackCase(packed []byte) (*dataset.Case, error) {
	text, err := unpack(packed)
	if err != nil {
		return nil, err
	}
	return dataset.Decode(text)
}

// PackAnswers packs a target's outputs, one a repeat. They are written as cases, so a recorded case is a valid answer too.
func PackAnswers(outputs []dataset.Output) ([]byte, error) {
	var lines []byte
	for _, output := range outputs {
		line, err := dataset.Encode(&dataset.Case{Output: output})
		if err != nil {
			return nil, err
		}
		lines = append(append(lines, bytes.TrimSpace(line)...), '\n')
	}
	return pack(lines), nil
}

// UnpackAnswers reads what PackAnswers wrote.
func UnpackAnswers(packed []byte) ([]dataset.Output, error) {
	if packed == nil {
		return nil, nil
	}
	text, err := unpack(packed)
	if err != nil {
		return nil, err
	}
	var outputs []dataset.Output
	for line := range bytes.Lines(text) {
		c, err := dataset.Decode(line)
		if err != nil {
			return nil, err
		}
		outputs = append(outputs, c.Output)
	}
	return outputs, nil
}

// WithAnswer returns the case with another output than its recorded one. People's labels were about the recorded one, so they go.
func WithAnswer(c *dataset.Case, output dataset.Output) *dataset.Case {
	answered := *c
	answered.Output, answered.Labels, answered.ClaimLabels = output, nil, nil
	return &answered
}

// PackFindings packs a judge's findings; nil stays nil.
func PackFindings(findings *judge.Findings) ([]byte, error) {
	if findings == nil {
		return nil, nil
	}
	text, err := json.Marshal(findings)
	return pack(text), err
}

func unpackFindings(packed []byte) (*judge.Findings, error) {
	if packed == nil {
		return nil, nil
	}
	text, err := unpack(packed)
	if err != nil {
		return nil, err
	}
	findings := new(judge.Findings)
	return findings, json.Unmarshal(text, findings)
}

func (sc *Scope) hash(data []byte) []byte {
	sum := sha256.New()
	sum.Write([]byte(sc.id + "\x00"))
	sum.Write(data)
	return sum.Sum(nil)[:20]
}

// putText stores a packed text unless the scope has it already, and returns its id. A nil text has none.
func (sc *Scope) putText(t *tx, packed []byte) (sql.NullInt64, error) {
	if packed == nil {
		return sql.NullInt64{}, nil
	}
	hash, id := sc.hash(packed), sql.NullInt64{Valid: true}
	inserted, err := t.result("INSERT INTO texts (scope, hash, body) VALUES (?, ?, ?) ON CONFLICT (hash) DO NOTHING", sc.id, hash, packed)
	if err != nil {
		return id, err
	}
	count, err := inserted.RowsAffected()
	if count == 0 {
		return id, errors.Join(err, t.row("SELECT id FROM texts WHERE hash = ?", hash).Scan(&id))
	}
	id.Int64, err = inserted.LastInsertId()
	return id, err
}
